use std::{collections::BTreeMap, fs, path::Path, process::Output};

use crate::support::*;

fn write(site: &Site, files: &[(&str, &str)]) {
    for (name, content) in files {
        let path = site.database.folder.path().join("site").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
}

fn import(site: &Site, files: &[(&str, &str)]) -> Output {
    write(site, files);
    site.command(&["import", "markdown", "site", "--unchecked", "--metadata=layout"])
}

fn tree(root: &Path) -> BTreeMap<String, String> {
    let files = walkdir::WalkDir::new(root).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    files
        .map(|file| {
            (
                file.path().strip_prefix(root).unwrap().display().to_string(),
                fs::read_to_string(file.path()).unwrap_or_default(),
            )
        })
        .collect()
}

#[test]
fn jekyll_hugo_and_astro_conventions_mean_what_they_do_there() {
    let site = Site::new();
    let summary = succeeds(import(
        &site,
        &[
            (
                "_posts/2021-05-06-Old_Name.markdown",
                "---\ntitle: Jekyll\ntags: a b\ncategory: Big news\nredirect_from: /x/gone.html\nlayout: post\n---\nJ.",
            ),
            (
                "_posts/2021-05-07-timed.md",
                "---\ntitle: 1984\ndate: 2021-05-07 10:30:00 -0300\npublished: false\n---\nT.",
            ),
            ("_drafts/idea.md", "# An *idea*\n\nI."),
            (
                "content/bundle/index.md",
                "\u{feff}+++\r\nTitle = \"Hugo\"\r\ndate = 2020-01-02T03:04:05+01:00\r\naliases = [\"/old/caf%C3%A9/\"]\r\n+++\r\nH.\r\n",
            ),
            ("content/bundle/index.pt_br.md", "+++\ntitle = \"Pacote\"\nslug = \"pacote\"\n+++\nP."),
            ("content/bundle/index.fr.md", "---\ntitle: Secret\ndraft: true\n---\nS."),
            ("content/no/annet.md", "---\ntitle: Norsk\nlang: no\ntranslationKey: bundle\n---\nN."),
            ("content/_index.md", "---\ntitle: Home\n---\n"),
            ("src/content/blog/es/astro.mdx", "---\rtitle: 'Astro'\rdescription: D.\rpubDate: 'Jul 08 2022'\r---\rA."),
            ("node_modules/x/readme.md", "# No"),
        ],
    ));
    assert!(summary.contains("5 created, 0 updated, 0 unchanged, 1 skipped, 0 failed; 0 files"), "{summary}");
    let tags = json!([{ "name": "a" }, { "name": "b" }, { "name": "Big news" }]);
    let expected = json!({ "slug": "old-name", "publishedAt": "2021-05-06T00:00:00.000Z", "tags": tags, "metadata": { "layout": "post" } });
    for slug in ["old_name", "gone.html"] {
        assert_eq!(site.admin.read_by_slug(slug, "slug publishedAt tags { name } metadata"), expected);
    }
    assert_eq!(
        site.admin.read_by_slug("timed", "title status publishedAt"),
        json!({ "title": "1984", "status": "DRAFT", "publishedAt": "2021-05-07T13:30:00.000Z" })
    );
    assert_eq!(site.admin.read_by_slug("idea", "title status"), json!({ "title": "An idea", "status": "DRAFT" }));
    let hugo = site.admin.read_by_slug("café", "body publishedAt translations { slug locale }");
    assert_eq!([&hugo["body"], &hugo["publishedAt"]], ["H.\n", "2020-01-02T02:04:05.000Z"]);
    assert_eq!(
        [each(&hugo["translations"], "/slug"), each(&hugo["translations"], "/locale")],
        [["bundle", "annet", "pacote"], ["en", "no", "pt-BR"]]
    );
    assert_eq!(
        site.admin.read_by_slug("astro", "locale summary publishedAt"),
        json!({ "locale": "es", "summary": "D.", "publishedAt": "2022-07-08T00:00:00.000Z" })
    );
}

#[test]
fn a_path_says_what_it_does_to_jekyll_and_astro() {
    let site = Site::new();
    let files = [
        ("films/horror/_posts/2014-3-7-short-date.md", "# Jekyll"),
        ("_posts/2015-01-01-in-rst.rst", "<p>Text.</p>"),
        ("src/content/blog/2024-01-31-dated.md", "# Astro"),
        ("src/content/blog/_paused.md", "# Paused"),
        ("src/pages/_parts/piece.md", "# Piece"),
        ("_docs/collected.md", "# Collected"),
        ("404.html", "<p>No post.</p>"),
        ("index.markdown", "---\nlayout: home\n---\n"),
        ("CHANGELOG.md", "# Changes"),
        ("content/over.md", "---\nexpiryDate: 2020-01-01\n---\n# Over"),
    ];
    let run = import(&site, &files);
    assert!(String::from_utf8_lossy(&run.stderr).contains("in-rst.rst:1: skipped: It is not Markdown"));
    assert!(succeeds(run).contains("6 created, 0 updated, 0 unchanged, 3 skipped, 0 failed"));
    assert_eq!(
        site.admin.read_by_slug("short-date", "publishedAt tags { name }"),
        json!({ "publishedAt": "2014-03-07T00:00:00.000Z", "tags": [{ "name": "films" }, { "name": "horror" }] })
    );
    assert_eq!(site.anyone.whereabouts("2024-01-31-dated"), "MOVED dated");
    assert_eq!(site.anyone.titles(json!({})), ["Collected", "Astro", "Jekyll"]);
}

#[test]
fn a_folder_or_suffix_that_only_looks_like_a_language_is_none() {
    let site = Site::new();
    let names = [
        "blog/a.md",
        "api/b.md",
        "src/c.md",
        "my-blog/d.md",
        "art/e.md",
        "js/f.md",
        "node.js.md",
        "pcm/g.md",
        "zh-hans/h.md",
    ];
    succeeds(import(&site, &names.map(|name| (name, "# Title"))));
    let expected =
        json!([{ "locale": "en", "count": 7 }, { "locale": "pcm", "count": 1 }, { "locale": "zh-Hans", "count": 1 }]);
    assert_eq!(site.admin.run("{ locales { locale count } }").unwrap(), expected);
}

#[test]
fn a_bad_file_is_named_with_its_line_and_cause_and_the_rest_go_in() {
    let site = Site::new();
    site.admin.live("Taken");
    let long = format!("---\ntitle: Long\n---\n{}", "x".repeat(500_001));
    let files = [
        ("good.md", "# Good"),
        ("yaml.md", "---\ntitle: Fine\ntags: [a,\n  b: ]]\n---\nText."),
        ("date.md", "---\ntitle: D\ndate: 01/02/2024\n---\nText."),
        ("whole.md", "# Fits"),
        ("fr/whole.md", &long),
        ("taken.md", "# Another"),
        ("empty.md", ""),
        ("open.md", "---\ntitle: Open\n"),
        ("pasted.md", "---\ntitle: Pasted\n\u{a0}draft: true\n---\nText."),
        ("glued.md", "---\ntitle:\u{a0}Glued\n---\nText."),
        ("script.md", "---coffee\n{ draft: true }\n---\nText."),
    ];
    let errors = fails(import(&site, &files));
    for (place, cause) in [
        ("yaml.md:4:", "front matter"),
        ("date.md:3:", "--date-order"),
        ("fr/whole.md:4:", "PERENE_MAX_BODY_CHARS"),
        ("taken.md:1:", "belongs to another article"),
        ("empty.md:1:", "no text"),
        ("open.md:1:", "never closed"),
        ("pasted.md:3:", "no-break space"),
        ("glued.md:2:", "no-break space"),
        ("script.md:1:", "in `coffee`"),
    ] {
        assert!(errors.lines().any(|line| line.contains(place) && line.contains(cause)), "{place} in {errors}");
    }
    assert_eq!(site.admin.titles(json!({})), ["Fits", "Good", "Taken"]);
}

#[test]
fn a_second_run_updates_what_changed_and_leaves_what_was_edited_here() {
    let site = Site::new();
    write(&site, &[("a.md", "# A"), ("b.md", "# B"), ("c.md", "# C")]);
    assert!(
        succeeds(site.command(&["import", "markdown", "site", "--dry-run"])).contains("\ten\tpublished\t\n3 created")
    );
    assert_eq!(site.database.count("articles"), 0);
    succeeds(import(&site, &[]));
    site.admin.update(&text(&site.admin.read_by_slug("c", "id")["id"]), json!({ "body": "Edited here." })).unwrap();
    let again = import(&site, &[("b.md", "---\nslug: moved\n---\n# B"), ("c.md", "# C, changed there")]);
    assert!(String::from_utf8_lossy(&again.stderr).contains("c.md:1: skipped: It was edited in Perene"));
    assert!(succeeds(again).starts_with("0 created, 1 updated, 1 unchanged, 1 skipped, 0 failed"));
    assert_eq!(
        [site.admin.whereabouts("b"), text(&site.admin.read_by_slug("c", "body")["body"])],
        ["MOVED moved", "Edited here."]
    );
}

#[test]
fn an_export_imports_back_to_the_same_and_stays_inside_its_folder() {
    let (site, copy) = (Site::with(&["--demo"]), Site::new());
    let odd = json!({ "title": "no: \"x\" #\n---\n\u{2028}\u{7f}y", "body": "---\r\nb\r\n", "summary": "007", "metadata": { "title": null, "n": 1.5 }, "slug": "index" });
    let id = site.admin.live_with(odd);
    site.admin.mutate("addOldSlug", json!({ "articleId": id, "slug": "..a", "locale": "fr" }), "id").unwrap();
    site.admin
        .upsert(
            &id,
            "de",
            json!({ "title": "𠀀".repeat(80), "metadata": { "when": "2020-01-01", "on": "true", "n": [1] } }),
        )
        .unwrap();
    site.admin.tombstone("hello-world").unwrap();
    site.admin.draft("2024-01-31 release notes");
    site.admin.rename("4", "Still a draft");
    site.admin.publish_at(&site.admin.draft("Later"), &after(HOUR)).unwrap();
    site.admin.live_with(json!({ "title": "𠀀".repeat(80), "defaultLocale": "zh" }));
    site.admin.unpublish(&site.admin.live("Withdrawn")).unwrap();

    succeeds(site.command(&["export", "markdown", "out"]));
    assert!(fails(site.command(&["export", "markdown", "out"])).contains("not empty"));
    let out = site.database.folder.path().join("out");
    let again = succeeds(site.command(&["import", "markdown", "out"]));
    assert!(again.contains("0 created, 0 updated, 24 unchanged"), "{again}");
    succeeds(copy.command(&["import", "markdown", out.to_str().unwrap()]));
    let everything = |site: &Site| {
        let selection = "nodes { status publishedAt defaultLocale tags { name } slugHistory { oldSlug locale tombstoned } \
                         translations { locale slug slugIsCustom title summary body metadata } }";
        let filter = json!({ "filter": { "status": ["DRAFT", "SCHEDULED", "PUBLISHED"] } });
        let mut all: Vec<_> = site.admin.query("articles", filter, selection).unwrap()["nodes"]
            .as_array()
            .unwrap()
            .iter()
            .map(Value::to_string)
            .collect();
        all.sort();
        all
    };
    assert_eq!(everything(&copy), everything(&site));
    copy.admin.publish(&text(&copy.admin.read_by_slug("autumn-menu", "id")["id"])).unwrap();
    assert_eq!(copy.anyone.whereabouts("autumn-menu"), "null");
    for (slug, answer) in [("withdrawn", "GONE"), ("later", "null")] {
        copy.admin.delete(&text(&copy.admin.read_by_slug(slug, "id")["id"]), None).unwrap();
        assert_eq!(copy.anyone.whereabouts(slug), answer);
    }
    assert!(
        tree(&out).keys().all(|path| path.starts_with("media")
            || path == "perene-model.graphql"
            || path.contains("/manual/")
            || path.split(['/', '\\']).count() == 2),
        "{:?}",
        tree(&out).keys()
    );
}

#[test]
fn what_the_old_site_hides_stays_hidden() {
    let site = Site::new();
    let files = [
        ("post.md", "# Post"),
        ("json.md", "---json\n{\"draft\": true}\n---\n# JSON"),
        ("code.md", "---js\nconst title = 'Code';\n---\nText."),
        ("locked.md", "---\npassword: sesame\n---\n# Locked"),
        ("post.fr.md", "---\ndate: 2999-01-01\n---\n# Plus tard"),
        ("_drafts/secret_plan.md", "# Plan"),
        ("themes/dark.md", "{\n\"title\": \"Dark\", \"draft\": true\n}\nText."),
    ];
    assert!(succeeds(import(&site, &files)).starts_with("6 created, 0 updated, 0 unchanged, 0 skipped"));
    assert_eq!(site.anyone.run("{ locales { locale count } }").unwrap(), json!([{ "locale": "en", "count": 1 }]));
    let id = text(&site.admin.read_by_slug("secret-plan", "id")["id"]);
    site.admin.update(&id, json!({ "slug": "news" })).and(site.admin.publish(&id)).unwrap();
    assert_eq!(site.anyone.whereabouts("secret_plan"), "null");
}

#[test]
fn a_second_run_makes_an_alias_public_and_a_changed_translation_up_to_date() {
    let site = Site::new();
    let theme = [("_layouts/page.html", ""), ("themes/x/docs.md", "# Not ours")];
    succeeds(import(
        &site,
        &[("a.md", "---\ndraft: true\n---\n# A"), ("a.fr.md", "---\ndraft: true\n---\n# A"), theme[0], theme[1]],
    ));
    succeeds(import(
        &site,
        &[("a.md", "---\nslug: b\naliases: [/a/]\n---\n# B"), ("a.fr.md", "---\nslug: c\n---\n# C")],
    ));
    assert_eq!(site.anyone.whereabouts_in("a", Some("en")), "MOVED b");
    assert_eq!(
        site.admin.read_by_slug("c", "translation(locale: \"fr\") { outdated }")["translation"]["outdated"],
        false
    );
    assert_eq!(site.database.count("articles"), 1);
}
