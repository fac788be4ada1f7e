//! The built site decides what is public, where, and with which words. These built pages are written by hand.

use std::fs;

use super::{assert_serves, at, import, write};
use crate::support::*;

pub const TEMPLATE: &str = "--article-url=https://www.example.com/{locale}/{slug}/ en=https://www.example.com/{slug}/";

fn page(language: &str, title: &str, content: &str) -> String {
    format!(
        "<!doctype html><html lang={language}><title>{title} - Old site</title><body><nav><nav>Menu</nav><a href=/>Start</a></nav>\
         <main><h1>{title}</h1><p>Reading time</p><div class=text>{content}</div></main><footer>Small print</footer>"
    )
}

fn built(files: &[(&str, &str)], flags: &[&str]) -> (Site, String) {
    let site = Site::with(&["--cache-mb=0", TEMPLATE]);
    write(&site.database.folder.path().join("site"), files);
    let said = import(&site, &[&["markdown", "site"], flags].concat());
    (site, said)
}

#[test]
fn without_a_built_form_or_with_another_sites_nothing_is_written() {
    let site = Site::new();
    let root = site.database.folder.path();
    write(
        root,
        &[("site/mkdocs.yml", ""), ("site/a.md", "A"), ("site/b.md", "B"), ("site/c.md", "C"), ("other/z.html", "Z")],
    );
    for (flags, cause) in
        [(&[][..], "Run `mkdocs build` there, or name its output"), (&["--built=other"], "comes from these sources")]
    {
        let said = fails(site.command(&[&["import", "markdown", "site"], flags].concat()));
        assert!(said.contains(cause) && said.contains("--built"), "{said}");
    }
    assert_eq!(site.database.count("articles"), 0);
}

#[test]
fn only_what_was_built_is_public_and_only_with_the_words_that_it_showed() {
    let (site, said) = built(
        &[
            ("hugo.toml", ""),
            ("content/open.md", "Open|note: SECRET\ncolour: red|Words for everyone.\n\n<!-- SECRET -->\n"),
            ("public/open/index.html", &page("en", "Open", "<p>Words for everyone.")),
            (
                "content/partly.md",
                "Partly||The first part is for all.\n\nThe SECRET part is not.\n\n[//]: # (SECRET)\n",
            ),
            ("public/partly/index.html", &page("en", "Partly", "<p>The first part is for all.")),
            ("content/unbuilt.md", "SECRET unbuilt"),
            ("content/later.md", "SECRET later|date: 2999-01-01|Words."),
            ("content/draft.md", "SECRET draft|draft: true\nheadless: true|Words."),
            ("public/draft/index.html", &page("en", "SECRET draft", "Words.")),
            ("content/other.md", "SECRET other||These words were never built at that address."),
            ("public/other/index.html", &page("en", "Made by hand", &"<p>Something else entirely.".repeat(20))),
            ("content/trip/index.md", "Trip"),
            ("content/trip/map.png", ""),
            ("content/trip/master.png", ""),
            ("public/trip/index.html", &page("en", "Trip", "Words.")),
            ("public/trip/map.png", ""),
            ("public/tags/index.html", &page("en", "Tags", "")),
            ("public/old/index.html", r#"<meta http-equiv="refresh" content="0; url=../open/#more">"#),
        ],
        &["--metadata=colour", "--report=notes.csv"],
    );
    assert_serves(&site, &[("/open/", "Open"), ("/partly/", "Partly"), ("/trip/", "Trip")]);
    assert!(!site.anyone.run("{ articles { nodes { body metadata } } }").unwrap().to_string().contains("SECRET"));
    assert_eq!(at(&site, "/open/", "metadata")["metadata"], json!({ "colour": "red" }));
    assert_eq!(site.admin.read_by_slug("later", "status")["status"], "DRAFT");
    assert_eq!(["/old/", "/trip/master.png"].map(|url| site.anyone.resolve(url)), ["MOVED /open/#more", "null"]);
    assert!(site.anyone.resolve("/trip/map.png").contains("/media/"));
    for line in [
        "Of 7 addresses, 3 stay as they are, 1 redirect, 1 are listings for the front end to make, and 2 are lost.",
        "makes public: note (1)",
    ] {
        assert!(said.contains(line), "{line} in {said}");
    }
    let notes = fs::read_to_string(site.database.folder.path().join("notes.csv")).unwrap();
    assert!(notes.contains("No source gives `/other/`") && notes.contains("its date is in the future"), "{notes}");
    assert!(
        fails(site.command(&["import", "markdown", "site", "--report=site/content/open.md"]))
            .contains("no earlier report")
    );
}

#[test]
fn an_unknown_generators_pages_are_matched_by_path_title_and_words() {
    let (text, twin) = ("Pour the water slowly, and in circles.", "Both files have these very same words.");
    let (site, said) = built(
        &[
            ("docs/README.md", "Welcome||The first page of the manual."),
            ("out/index.html", &page("en", "Welcome", "The first page of the manual.")),
            ("docs/02-brew/10-kettle.md", &format!("Kettles|weight: 2|{text}")),
            ("out/brew/c++_v1.2/index.html", &page("en", "Kettles", text)),
            ("docs/02-brew/zebra.md", "Start here|weight: 1|Read this page before the others."),
            ("out/brew/zebra/index.html", &page("en", "Start here", "Read this page before the others.")),
            ("translated/zebre.md", "Commencez ici||Lisez cette page avant les autres."),
            ("out/fr/brew/zebra/index.html", &page("fr", "Commencez ici", "Lisez cette page avant les autres.")),
            ("out/fr/brew/c++_v1.2/index.html", &page("fr", "Kettles", text)),
            ("out/brew/index.html", &page("en", "Brewing", "")),
            ("cs/setup.md", "Computer science||How that department is set up."),
            ("out/cs/setup/index.html", &page("en", "Computer science", "How that department is set up.")),
            ("hr/setup.md", "People||How we hire new people."),
            ("out/hr/setup/index.html", &page("en", "People", "How we hire new people.")),
            ("a/one.md", &format!("Twin||{twin}")),
            ("b/two.md", &format!("Twin||{twin}")),
            ("out/twin/index.html", &page("en", "Twin", twin)),
        ],
        &["--built=site/out"],
    );
    for path in ["/", "/brew/", "/brew/zebra/", "/fr/brew/zebra/", "/cs/setup/", "/hr/setup/"] {
        assert_eq!(site.anyone.resolve(path), format!("CURRENT {path}"), "{said}");
    }
    assert_eq!(site.anyone.resolve("/fr/brew/c++_v1.2/"), "FOUND /brew/c%2B%2B_v1.2/");
    assert_eq!(site.anyone.resolve("/twin/"), "null");
    assert_eq!(
        at(&site, "/brew/", "title body children { title kind translations { locale } }"),
        json!({ "title": "Brewing", "body": "", "children": [
            { "title": "Start here", "kind": "PAGE", "translations": [{ "locale": "en" }, { "locale": "fr" }] },
            { "title": "Kettles", "kind": "PAGE", "translations": [{ "locale": "en" }] },
        ] })
    );
    assert!(
        said.contains("PERENE_PAGE_URL='https://www.example.com/{locale}/{slug}/ en=https://www.example.com/{slug}/'"),
        "{said}"
    );
}

#[test]
fn template_markup_becomes_what_it_showed_without_the_themes_wrappers() {
    let content = "<h2 id=cost>Price<a class=headerlink href=#cost>¶</a></h2><p class=lead>The lamp costs <a href=../plain/><b>90</b></a> this week.\
        <div class='admonition tip'><p>Mind the flame.</div><button>Copy</button>\
        <div class=language-sh><table class=lntable><tr><td><pre>1\n2</pre><td><pre><div>lamp <span>--on</span></div><div>a &lt; b</div></pre></table></div>\
        <ul><li><span>One</span><li>Two</ul><img src=/img/lamp.png alt=Lamp width=9>";
    let files = [
        ("mkdocs.yml", ""),
        ("docs/lamp.md", "Lamp||## Price\n\nThe lamp costs {{ price }} this week.\n\n!!! tip\n    Mind the flame."),
        ("site/lamp/index.html", &page("en", "Lamp", content)),
        ("site/img/lamp.png", ""),
        ("docs/plain.md", "Plain||Kept __exactly__ as it was\nwritten."),
        ("site/plain/index.html", &page("en", "Plain", "<p>Kept <b>exactly</b> as it was written.")),
        ("docs/included.md", "Included||--8<-- \"part.txt\""),
        ("site/included/index.html", &page("en", "Included", "<p>From a part.<p id=only>Only this.")),
    ];
    let (site, _) = built(&files, &[]);
    let picture = site.anyone.resolve("/img/lamp.png").replace("MOVED ", "");
    let lamp = format!(
        "## Price {{#cost}}\n\nThe lamp costs [**90**](https://www.example.com/plain/) this week.\n\n> Mind the flame.\n\n\
         ```sh\nlamp --on\na < b\n```\n\n*   One\n*   Two\n\n![Lamp]({picture})"
    );
    let body = |site: &Site, path| text(&at(site, path, "body")["body"]);
    assert_eq!(
        ["/lamp/", "/plain/", "/included/"].map(|path| body(&site, path)),
        [&lamp, "Kept __exactly__ as it was\nwritten.", "From a part.\n\nOnly this."]
    );
    assert_eq!(body(&built(&files, &["--selector=#only"]).0, "/included/"), "Only this.");
}

#[test]
fn an_article_that_an_earlier_import_placed_stays_as_it_was_placed() {
    let files = [
        ("hugo.toml", ""),
        ("content/docs/tea.md", "Tea|date: 2020-01-01\ncolour: red|Words."),
        ("public/docs/tea/index.html", &page("en", "Tea", "Words.")),
        ("public/docs/index.html", &page("en", "Docs", "")),
    ];
    let (site, _) = built(&files, &["--unchecked", "--flat", "--metadata=all"]);
    write(
        &site.database.folder.path().join("site"),
        &[("content/docs/tea.md", "Tea|colour: green\nnote: Private|Words.")],
    );
    import(&site, &["markdown", "site"]);
    assert_eq!(
        at(&site, "/docs/tea/", "slug kind parent { slug } metadata"),
        json!({ "slug": "tea", "kind": "POST", "parent": null, "metadata": { "colour": "green" } })
    );
}

#[test]
fn a_long_text_keeps_its_allowance_and_an_expiry_is_set() {
    let body = "長い".repeat(240_000);
    let (site, _) = built(&[("long.md", &format!("Long|expiryDate: 2099-01-01|{body}"))], &[]);
    assert_eq!(site.anyone.read("1", "expiresAt")["expiresAt"], "2099-01-01T00:00:00.000Z");
    let query = "mutation($body: String) { updateArticle(id: 1, input: {body: $body}) { id } }";
    let escaped = format!(r#"{{"query": "{query}", "variables": {{"body": "{}"}}}}"#, r"\u9577\u3044".repeat(240_001));
    let reply = site.admin.with("content-type", "application/json").send(reqwest::Method::POST, "/graphql", &escaped);
    assert_eq!(reply.json()["data"]["updateArticle"]["id"], "1", "{reply:?}");
}

#[test]
fn notes_with_one_cause_are_counted_with_a_few_examples() {
    let names = Vec::from_iter((0..10).map(|number| (format!("{number}.md"), format!("Page||![](lost/{number}.png)"))));
    let (_, said) = built(&Vec::from_iter(names.iter().map(|(name, content)| (&**name, &**content))), &[]);
    assert!(said.matches("was not carried").count() == 3 && said.contains("10 with this cause in all"), "{said}");
}
