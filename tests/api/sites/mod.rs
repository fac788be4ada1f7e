//! Whole sites: nothing hidden is published, every address resolves, and what is left is named.

mod again;
mod built;
mod judged;
mod rights;
mod themes;
mod wordpress;
mod wordpress_hidden;

use std::{fs, path::Path};

use crate::support::*;

const PICTURE: &[u8] = include_bytes!("../media/pictures/palette.png");

/// A file whose name ends in `.png` is a picture. A text is `TITLE`, or `TITLE|FRONT MATTER|BODY`.
fn write(root: &Path, files: &[(&str, &str)]) {
    for (name, content) in files {
        let bytes = match content.splitn(3, '|').collect::<Vec<_>>()[..] {
            _ if name.ends_with(".png") => PICTURE.into(),
            _ if !name.ends_with(".md") && !name.ends_with(".mdx") => content.as_bytes().to_vec(),
            [title, front, body] => format!("---\ntitle: {title}\n{front}\n---\n{body}").into_bytes(),
            _ => format!("---\ntitle: {content}\n---\nWords.").into_bytes(),
        };
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), bytes).unwrap();
    }
}

/// Imports twice. Returns what the first run said.
fn import(site: &Site, words: &[&str]) -> String {
    let [first, second] = [(); 2].map(|()| site.command(&[&["import"], words].concat()));
    assert!(
        String::from_utf8_lossy(&second.stdout).lines().any(|line| line.starts_with("0 created, 0 updated")),
        "{second:?}"
    );
    String::from_utf8_lossy(&first.stderr).into_owned() + &succeeds(first)
}

/// A site by its sources alone, with flat slugs.
fn imported(files: &[(&str, &str)]) -> (Site, String) {
    let site = Site::with(&["--cache-mb=0"]);
    write(&site.database.folder.path().join("site"), files);
    let said = import(&site, &["markdown", "site", "--unchecked", "--flat"]);
    (site, said)
}

fn at(site: &Site, address: &str, selection: &str) -> Value {
    site.anyone.query("resolveUrl", json!({ "url": address }), &format!("article {{ {selection} }}")).unwrap()["article"].clone()
}

/// Each address has its title, and no other title is public.
#[track_caller]
fn assert_serves(site: &Site, expected: &[(&str, &str)]) {
    let found: Vec<_> =
        expected.iter().map(|(address, _)| json!([address, at(site, address, "title")["title"]])).collect();
    assert_eq!(json!(found), json!(expected));
    let all = site.anyone.run("{ articles(first: 100) { nodes { translations { title } } } }").unwrap();
    let public = all["nodes"].as_array().unwrap().iter().flat_map(|article| each(&article["translations"], "/title"));
    assert_eq!(public.filter(|title| expected.iter().all(|(_, own)| own != title)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn hugo() {
    let walk = "Walk|date: 2021-06-01 03:00:00\nlastmod: 2022-01-02T03:04:05Z\nimage: map.png|{{< figure src=\"map.png\" >}} [Rates]({{< ref \"rates\" >}}) {{< tip >}}\n\
        {{< highlight c >}}\n#include <a.h>\n{{< /highlight >}}";
    let (site, said) = imported(&[
        (
            "config/_default/config.yaml",
            "timeZone: Asia/Tokyo\npermalinks: {news: '/:year/:month/:title/'}\nlanguages: {en: {}, de: {}, fr: {}}",
        ),
        ("content/news/walk/index.md", walk),
        ("content/news/walk/map.png", ""),
        ("content/news/walk/jottings.md", "Jottings"),
        ("content/rates.md", "Rates"),
        ("content/rates.de.md", "Preise|date: 2999-01-01|Bald."),
        ("content/rates.fr.md", "Rates||"),
        ("content/shop/rates.md", "Shop rates|build: 42|Words."),
        ("content/staff/_index.md", "Staff|cascade: {draft: true}|"),
        ("content/staff/pay.md", "Pay"),
        ("themes/a/content/sample.md", "Sample"),
    ]);
    assert_serves(
        &site,
        &[("/2021/06/walk/", "Walk"), ("/rates/", "Rates"), ("/fr/rates/", "Rates"), ("/shop/rates/", "Shop rates")],
    );
    assert!(
        said.contains("`shop-rates`") && said.contains("1 files carried, 0 not\nLeft unconverted: {{< tip >}} (1)\n"),
        "{said}"
    );
    let walk = at(&site, "/2021/06/walk/", "publishedAt updatedAt body cover { url }");
    assert_eq!([&walk["publishedAt"], &walk["updatedAt"]], ["2021-05-31T18:00:00.000Z", "2022-01-02T03:04:05.000Z"]);
    for part in [&text(&walk["cover"]["url"]), "[Rates](https://www.example.com/en/rates)", "```c\n#include <a.h>\n```"]
    {
        assert!(text(&walk["body"]).contains(part), "{part} in {walk}");
    }
    assert_eq!(site.anyone.resolve("/2021/06/walk/map.png"), format!("MOVED {}", text(&walk["cover"]["url"])));
    let staged = site.admin.read_by_slug("rates", "stagedTranslations { title applyAt }");
    assert_eq!(staged["stagedTranslations"], json!([{ "title": "Preise", "applyAt": "2998-12-31T15:00:00.000Z" }]));
}

#[test]
fn a_language_of_hugos_is_its_code_where_its_key_names_another() {
    let config = "languageCode: en-us\nlanguages: {en: {}, fr: {}, za: {languageCode: en-ZA}}";
    let (site, _) =
        imported(&[("hugo.yaml", config), ("content/a.md", "A"), ("content/a.fr.md", "B"), ("content/a.za.md", "C")]);
    assert_eq!(each(&at(&site, "/za/a/", "translations { locale }")["translations"], "/locale"), ["en", "en-ZA", "fr"]);
}

#[test]
fn jekyll() {
    let second = "Second|by: A\nby: B\ndate: 2021-02-08 09:00:00 PST|[1]({{ site.baseurl }}{% post_url 2021-02-01-log %}){% comment %}Secret{% endcomment %}\n\n<div markdown=\"1\">\n*Yes*\n</div>";
    let (site, _) = imported(&[
        ("_config.yml", "baseurl: /b"),
        ("_posts/2021-02-01-log.md", "First|excerpt: Short.|Words."),
        ("_posts/2021-02-08-log.md", second),
    ]);
    assert_serves(&site, &[("/b/2021/02/01/log.html", "First"), ("/b/2021/02/08/log.html", "Second")]);
    assert_eq!(at(&site, "/b/2021/02/01/log.html", "slug summary"), json!({ "slug": "log", "summary": "Short." }));
    let second = at(&site, "/b/2021/02/08/log.html", "slug publishedAt body");
    let body = "[1](https://www.example.com/en/log)\n\n<div>\n\n*Yes*\n</div>";
    assert_eq!(second, json!({ "slug": "log-2021-02-08", "publishedAt": "2021-02-08T17:00:00.000Z", "body": body }));
}

#[test]
fn starlight() {
    let (site, _) = imported(&[
        ("astro.config.ts", ""),
        (
            "src/content/docs/index.mdx",
            "Start||import { Tabs } from 'x';\n\n:::tip[Psst]\n[Keys](./use/keys.md)\n:::\n\n```\nimport a from 'b';\n```",
        ),
        ("src/content/docs/pt-br/index.mdx", "Começo"),
        ("src/content/docs/use/keys.md", "Using keys"),
        ("src/content/docs/api/keys.md", "All keys"),
        ("src/content/docs/api/_part.md", "Part"),
    ]);
    assert_serves(
        &site,
        &[("/", "Start"), ("/pt-br/", "Começo"), ("/use/keys/", "Using keys"), ("/api/keys/", "All keys")],
    );
    let body = "<blockquote>\n\n**Psst**\n\n[Keys](https://www.example.com/en/use-keys)\n\n</blockquote>\n\n\n```\nimport a from 'b';\n```";
    assert_eq!(
        at(&site, "/", "body translations { locale }"),
        json!({ "body": body, "translations": [{ "locale": "en" }, { "locale": "pt-BR" }] })
    );
}

#[test]
fn astro_docusaurus_and_eleventy() {
    let route = ("src/pages/news/[...slug].astro", "getCollection('blog')");
    let (site, said) = imported(&[
        ("astro.config.mjs", ""),
        route,
        ("src/content/blog/A b.md", "Post"),
        ("src/content/crew/al.md", "Al"),
    ]);
    assert_serves(&site, &[("/news/a-b/", "Post")]);
    assert!(said.contains("al.md:1: note: No route"), "{said}");
    let (site, _) = imported(&[
        ("docusaurus.config.js", ""),
        ("docs/02-use/01-start.md", "Start"),
        ("docs/02-use/README.md", "Use"),
        ("docs/quiet.md", "Quiet|unlisted: true|Words."),
        ("i18n/fr/docusaurus-plugin-content-docs/current/02-use/01-start.md", "Début"),
        ("blog/2021-03-04-hi/index.md", "Hi"),
    ]);
    assert_serves(
        &site,
        &[
            ("/docs/use/start", "Start"),
            ("/docs/use", "Use"),
            ("/fr/docs/use/start", "Début"),
            ("/blog/2021/03/04/hi", "Hi"),
        ],
    );
    let (site, _) = imported(&[
        (".eleventy.js", "return { dir: { input: 'in' } }"),
        (".eleventyignore", "in/old"),
        ("in/posts/posts.json", r#"{"permalink": "/p/{{ page.fileSlug }}/"}"#),
        ("in/posts/2021-01-01-one.md", "One"),
        ("in/bits/bits.json", r#"{"permalink": false}"#),
        ("in/bits/bit.md", "Bit"),
        ("in/old/old.md", "Old"),
        ("in/_includes/nav.md", "Nav"),
    ]);
    assert_serves(&site, &[("/p/one/", "One")]);
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_folder_is_read() {
    let site = Site::new();
    let root = site.database.folder.path();
    write(root, &[("out.png", ""), ("secret.md", "Secret"), ("site/a.md", "A||![](../out.png) ![](link.png)")]);
    std::os::unix::fs::symlink(root.join("out.png"), root.join("site/link.png")).unwrap();
    std::os::unix::fs::symlink(root.join("secret.md"), root.join("site/link.md")).unwrap();
    assert_eq!(import(&site, &["markdown", "site"]).matches("outside the site's folder").count(), 3);
    assert_eq!([site.database.count("media"), site.database.count("articles")], [0, 1]);
}

#[test]
fn a_run_over_an_earlier_releases_takes_back_what_leaked_and_adds_the_addresses() {
    // Without a configuration, pages get the keys that 563ecd0 gave them.
    let (site, _) =
        imported(&[("content/a/index.md", "Kept"), ("content/a/notes.md", "Leaked"), ("content/b.md", "Edited")]);
    site.admin.update(&text(&site.admin.read_by_slug("b", "id")["id"]), json!({ "title": "Edited here" })).unwrap();
    write(&site.database.folder.path().join("site"), &[("hugo.toml", "baseURL = 'https://a.example/x/'")]);
    import(&site, &["markdown", "site", "--unchecked"]);
    assert_serves(&site, &[("/x/a/", "Kept"), ("/x/b/", "Edited here")]);
    assert_eq!(site.database.count("articles"), 3);
}

#[test]
fn an_export_comes_back_but_for_a_text_that_changed_in_both_places() {
    let site = Site::new();
    let (id, out) = (site.admin.live("Tea"), site.database.folder.path().join("out"));
    site.admin.translate(&id, "fr", "Thé");
    succeeds(site.command(&["export", "markdown", "out"]));
    site.admin.update(&id, json!({ "body": "Here." })).unwrap();
    write(&out, &[("de/tea.md", "Tee")]);
    for (old, new) in [("Text.", "There."), ("There.", "Again.")] {
        for file in ["en/tea.md", "fr/tea.md"].map(|name| out.join(name)) {
            fs::write(&file, fs::read_to_string(&file).unwrap().replace(old, new)).unwrap();
        }
        assert!(import(&site, &["markdown", "out"]).contains("`en` has changed in Perene"));
        assert_eq!(
            each(&site.admin.read(&id, "translations { body }")["translations"], "/body"),
            ["Here.", "Words.", new]
        );
    }
}
