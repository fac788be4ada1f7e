use std::{fs, process::Command};

use super::*;
use crate::console::{Page, sign_in};

fn export(client: &Client, ids: &[&str], version: &str) -> Answer {
    client.query("xliff", json!({ "articleIds": ids, "locale": "de", "version": version }), "")
}

fn import(client: &Client, xliff: &str) -> Answer {
    client.mutate("importXliff", json!({ "xliff": xliff }), "title body values outdated source { version }")
}

/// Gives each source that has no target one in capitals.
fn translated(xliff: &str) -> String {
    let untranslated = Regex::new("<source>([^\n]*?)</source>(<target)?").unwrap();
    let add = |found: &Captures| {
        if found.get(2).is_some() {
            found[0].into()
        } else {
            format!("{}<target>{}</target>", &found[0], capitals(&found[1]))
        }
    };
    untranslated.replace_all(xliff, add).into()
}

#[test]
fn an_agency_translates_words_and_later_only_what_changed() {
    for version in ["V1_2", "V2_0"] {
        let site = Site::new();
        let (id, agency) =
            (coffee(&site), site.account_with("AUTHOR", json!({ "translates": ["de"], "mayPublish": false })));
        let sent = text(&export(&agency, &[&id], version).unwrap());
        assert!(["**", "https:", "mill", "kettle"].iter().all(|markup| !sent.contains(markup)), "{sent}");
        for _ in 0..2 {
            assert_eq!(import(&agency, &translated(&sent)).unwrap()[0]["body"], IN_CAPITALS);
        }
        assert_eq!(
            (tasks(&site), staged(&site, &id, "version")),
            (vec!["SUBMITTED".into()], json!([{ "version": 1 }]))
        );
        apply(&site, &id);

        site.admin.update(&id, json!({ "body": BODY.replace("slowly", "gently") })).unwrap();
        let sent = text(&export(&agency, &[&id], version).unwrap());
        assert_eq!((sent.matches("<source>").count(), sent.matches("state=\"translated\"").count()), (5, 4));
        site.admin.rename(&id, "Tea");
        let back = import(&agency, &translated(&sent)).unwrap()[0].take();
        assert_eq!(
            [&back["body"], &back["outdated"], &back["source"]["version"]],
            [&json!(IN_CAPITALS.replace("SLOWLY", "GENTLY")), &json!(true), &json!(2)]
        );
        assert_eq!(
            [export(&site.account("AUTHOR"), &[&id], version), import(&site.account("AUTHOR"), &sent)]
                .map(|own| own.code()),
            ["FORBIDDEN"; 2]
        );
    }
}

#[test]
fn values_are_units_and_keep_what_is_no_words() {
    let site = Site::new();
    site.admin.set_model(include_str!("../../../src/features/demo/model.graphql")).unwrap();
    let page = site.admin.typed(
        "Landing",
        "Start",
        json!({ "sections": [{ "_type": "Question", "question": "When?", "answer": "*Now*, or\n\nlater" }] }),
    );
    let menu = site.admin.typed(
        "Navigation",
        "Menu",
        json!({ "items": [{ "label": "Up", "items": [{ "label": "Home", "page": page }] }] }),
    );
    let back = import(&site.admin, &translated(&text(&export(&site.admin, &[&page, &menu], "V2_0").unwrap()))).unwrap();
    assert_eq!(
        back[0]["values"],
        json!({ "sections": [{ "_type": "Question", "question": "WHEN?", "answer": "*NOW*, OR\n\nLATER" }] })
    );
    assert_eq!(
        back[1]["values"],
        json!({ "items": [{ "label": "UP", "items": [{ "label": "HOME", "page": page }] }] })
    );
}

#[test]
fn files_are_read_as_tools_save_them() {
    let site = Site::new();
    let id = site.admin.live_with(json!({ "title": "T", "body": "One *two. Three* four." }));
    let one = r#"<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:1.2" xmlns:t="urn:tool" version="1.2"><t:info/>
        <x:file original="perene_1_1_de" target-language="de-DE"><x:body><x:group>
        <x:trans-unit id="title-0"><x:source>T</x:source><t:target>No</t:target><x:target><![CDATA[A <b>]]></x:target></x:trans-unit>
        <x:trans-unit id="body-0"><x:source>One <x:g id="1">two. Three</x:g> four.</x:source><x:alt-trans><x:target>No</x:target></x:alt-trans>
          <x:target>
            <x:mrk mtype="seg" mid="1">Eins <x:bpt id="1">*</x:bpt>zwei.</x:mrk> <x:mrk mtype="seg" mid="2">Drei<x:ept id="1">*</x:ept> vier.</x:mrk>
          </x:target></x:trans-unit></x:group></x:body></x:file></x:xliff>"#;
    let two = r#"<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="de"><file id="perene_1_1_de">
        <unit id="title-0"><segment><source>T</source><target>A &lt;b></target></segment></unit>
        <unit id="body-0"><segment><source>One <sc id="1"/>two.</source><target order="3"><mrk id="m" type="term">Drei</mrk><ec startRef="1"/> vier.</target></segment>
        <ignorable><source> </source></ignorable>
        <segment><source>Three<ec startRef="1"/> four.</source><target order="1">Eins <sc id="1"/>zwei.</target></segment></unit></file></xliff>"#;
    for (xliff, is_wide) in [(one, false), (two, true)] {
        let wide = || {
            "\u{feff}<?xml version=\"1.0\" encoding=\"UTF-16\"?>"
                .encode_utf16()
                .chain(xliff.encode_utf16())
                .flat_map(u16::to_le_bytes)
                .collect()
        };
        fs::write(site.database.folder.path().join("back.xlf"), if is_wide { wide() } else { Vec::from(xliff) })
            .unwrap();
        succeeds(site.command(&["import", "xliff", "back.xlf"]));
        assert_eq!(
            staged(&site, &id, "locale title body"),
            json!([{ "locale": "de", "title": "A <b>", "body": "Eins *zwei. Drei* vier." }])
        );
        site.admin.mutate("discardStagedTranslation", json!({ "articleId": id, "locale": "de" }), "id").unwrap();
    }
    for (bad, cause) in [
        (format!("<!DOCTYPE xliff [<!ENTITY a \"b\">]>{one}"), "DTD"),
        (one.replace("Drei<x:ept id=\"1\">*</x:ept> vier.", ""), "“One two. Three four.” has no translation"),
        (two.replace("<ec startRef=\"1\"/> vier", " vier"), "lacks one of its source's tags"),
        (two.replace("Eins <sc", "<ph id=\"7\"/><sc"), "one that its source lacks"),
        (two.replace("One <sc", "Another site's <sc"), "another site's"),
        (two.replace("_1_1_", "_1_9_"), "Give a version"),
        (two.replace("perene_", "f"), "did not come from Perene"),
        ("<a>".repeat(100_000), "nests deeper"),
        ("Title\tTitel".into(), "not well-formed"),
    ] {
        let refusal = import(&site.admin, &bad);
        assert!(refusal.code() == INVALID && format!("{refusal:?}").contains(cause), "{cause}: {refusal:?}");
    }
}

#[test]
fn the_mutation_takes_all_or_none_and_the_command_and_the_console_what_is_whole() {
    let site = Site::new();
    let ids = [coffee(&site), site.admin.live("Tea"), site.admin.live("Not asked for")];
    for id in &ids[..2] {
        site.admin.mutate("requestTranslation", json!({ "articleId": id, "locale": "de" }), "state").unwrap();
    }
    assert!(
        succeeds(site.command(&["export", "xliff", "all.xlf", "--locale", "DE", "--all"]))
            .starts_with("Wrote 3 articles")
    );
    assert!(
        succeeds(site.command(&["export", "xliff", "de.xlf", "--locale", "de"]))
            .contains("2 articles to de.xlf, with 14 words")
    );
    let (path, browser) = (site.database.folder.path().join("de.xlf"), sign_in(&site, ADMIN));
    assert!(browser.get("/admin/tasks/xliff?locale=Deutsch").body.contains("Words to translate: 14"));
    assert_eq!(browser.get("/admin/tasks/xliff?locale=de&version=1.2").body, fs::read_to_string(&path).unwrap());

    let half = translated(&fs::read_to_string(&path).unwrap()).replace("<target>TEA</target>", "");
    assert!(format!("{:?}", import(&site.admin, &half)).contains("Article 2, “Tea”: “Tea” has no translation."));
    fs::write(&path, &half).unwrap();
    assert!(fails(site.command(&["export", "xliff", "de.xlf", "--locale", "de"])).contains("has translations"));
    assert!(fails(site.command(&["import", "xliff", "de.xlf", "--dry-run"])).contains("Article 2, “Tea”"));
    assert_eq!(tasks(&site), ["REQUESTED"; 2]);
    let form =
        format!("--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"de.xlf\"\r\n\r\n{half}\r\n--b--\r\n");
    let reply = browser.with("content-type", "multipart/form-data; boundary=b").send(
        reqwest::Method::POST,
        "/admin/tasks/xliff",
        &form,
    );
    assert!(Page::of(&browser, reply).html.contains("“Tea” has no translation."));
    assert_eq!(tasks(&site), ["SUBMITTED", "REQUESTED"]);
}

#[test]
#[ignore = "needs translate-toolkit, and the OASIS schemas in TEST_XLIFF_SCHEMAS"]
fn the_oasis_schemas_accept_our_files_and_translate_toolkit_translates_them() {
    let site = Site::new();
    let id = site.admin.live_with(json!({ "title": "Coffee", "body": BODY }));
    for (version, schema) in [("V1_2", "xliff-core-1.2-strict.xsd"), ("V2_0", "xliff-core-2.0.xsd")] {
        let path = site.database.folder.path().join("file.xlf");
        let schema = format!("{}/{schema}", std::env::var("TEST_XLIFF_SCHEMAS").unwrap());
        // The second file has targets too.
        for _ in 0..2 {
            fs::write(&path, text(&export(&site.admin, &[&id], version).unwrap())).unwrap();
            succeeds(
                Command::new("python3").args(["-c", include_str!("judge.py"), &schema]).arg(&path).output().unwrap(),
            );
            assert_eq!(import(&site.admin, &fs::read_to_string(&path).unwrap()).unwrap()[0]["body"], IN_CAPITALS);
            apply(&site, &id);
        }
        site.admin.mutate("deleteTranslation", json!({ "articleId": id, "locale": "de" }), "id").unwrap();
    }
}

#[test]
fn an_imported_text_does_not_inherit_the_time_that_its_importer_approved() {
    let site = Site::new();
    let id = coffee(&site);
    let file = site.admin.query("xliff", json!({ "articleIds": [id], "locale": "de" }), "").unwrap();
    let of_german = |more: &str, value: Value| json!({ "articleId": id, "locale": "de", more: value });
    site.admin
        .mutate("stageTranslation", of_german("input", json!({ "title": "Kaffee", "body": "Gut." })), "title")
        .unwrap();
    site.admin.mutate("scheduleStagedTranslation", of_german("at", after(HOUR).into()), "title").unwrap();
    let xliff = regex::Regex::new("<source>(.*?)</source>")
        .unwrap()
        .replace_all(&text(&file), "$0<target>$1</target>")
        .into_owned();
    site.admin.mutate("importXliff", json!({ "xliff": xliff }), "title").unwrap();
    assert_eq!(staged(&site, &id, "title applyAt"), json!([{ "title": "Coffee", "applyAt": null }]));
}
