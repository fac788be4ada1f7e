//! The real generators build sites with their themes, and each built page is compared with what Perene serves.

use std::{fs, process::Command};

use scraper::{Html, Selector};

use super::{at, built::TEMPLATE, import, write};
use crate::support::*;

const TEXT: &str =
    "Water, *hot* but not boiling.\n\n## Steps\n\n1. Warm the pot.\n2. Wait.\n\n```sh\nbrew --slow\n```\n";

fn words(html: &str, content: &str) -> Option<Vec<String>> {
    let page = Html::parse_document(html);
    let text: String = page.select(&Selector::parse(content).unwrap()).next()?.text().collect();
    Some(text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from).collect())
}

/// `content` selects a built page's text. Each of the `count` pages that has one must stay, and no secret may be public.
fn compare(files: &[(&str, &str)], build: &[&str], output: &str, content: &str, count: usize) -> Site {
    let site = Site::with(&["--cache-mb=0", TEMPLATE]);
    let root = site.database.folder.path().join("site");
    write(&root, files);
    succeeds(Command::new(build[0]).args(&build[1..]).env("LANG", "C.UTF-8").current_dir(&root).output().unwrap());
    let (said, mut compared) = (import(&site, &["markdown", "site"]), 0);
    for file in walkdir::WalkDir::new(root.join(output)).into_iter().flatten().filter(|file| file.path().is_file()) {
        let address = format!("/{}", file.path().strip_prefix(root.join(output)).unwrap().display());
        let html = fs::read_to_string(file.path()).unwrap_or_default();
        let Some(shown) = words(&html, content)
            .filter(|_| address.ends_with(".html") && !["/404.html", "/search.html"].contains(&&*address))
        else {
            continue;
        };
        assert!(site.anyone.resolve(&address).starts_with("CURRENT"), "{address}: {said}");
        let ours = at(&site, &address, "title locale html");
        let (heading, language) =
            (text(&ours["title"]), Html::parse_document(&html).root_element().attr("lang").map(String::from));
        let served = [text(&ours["html"]), format!("{heading} {}", text(&ours["html"]))]
            .map(|html| words(&html, "body").unwrap());
        assert!(served.contains(&shown), "{address} shows {shown:?}, and here {ours}");
        assert_eq!(json!(language), ours["locale"], "{address}");
        compared += 1;
    }
    assert_eq!(compared, count, "{said}");
    let public = site.anyone.run("{ articles { nodes { translations { title summary body metadata } } } }").unwrap();
    assert!(!public.to_string().contains("SECRET") && said.contains("and 0 are lost"), "{public} {said}");
    site
}

#[test]
#[ignore = "needs hugo"]
fn hugo() {
    let layout = r#"<html lang="{{ site.Language.Lang }}"><title>{{ .Title }}</title><body>
        <aside>{{ range site.RegularPages }}<a href="{{ .RelPermalink }}">{{ .Title }}</a>{{ end }}</aside>
        <article><h1>{{ .Title }}</h1><small>{{ .ReadingTime }} minutes</small><div class="prose">{{ .Content }}</div></article>"#;
    let config = "disableKinds: [taxonomy, term]\nlanguages: {en: {weight: 1}, fr: {weight: 2}}\nfrontmatter: {publishDate: [embargo, ':default']}\n\
        module: {mounts: [{source: content, target: content, files: ['! staff/**']}, {source: more, target: content/docs}]}";
    let files = [
        ("hugo.yaml", config),
        ("layouts/single.html", layout),
        ("layouts/list.html", layout),
        ("layouts/_shortcodes/box.html", r#"<div class="callout">{{ .Inner | markdownify }} Mind it.</div>"#),
        ("layouts/_shortcodes/staff.html", "{{ $unused := .Inner }}"),
        ("content/_index.md", "Welcome"),
        (
            "content/docs/tea.md",
            &format!("Tea|aliases: [/old/]\nreviewer: SECRET|{TEXT}\n{{{{< box >}}}}Hot.{{{{< /box >}}}}"),
        ),
        ("content/docs/tea.fr.md", "Thé||Eau chaude. {{< staff >}}SECRET{{< /staff >}}"),
        ("more/pots.md", &format!("Pots||{TEXT}")),
        ("content/staff/pay.md", "SECRET pay"),
        ("content/docs/soon.md", "SECRET soon|embargo: 2999-01-01|Words."),
    ];
    let site = compare(&files, &["hugo", "--quiet"], "public", ".prose", 7);
    assert_eq!(site.anyone.resolve("/old/"), "MOVED /docs/tea/");
}

#[test]
#[ignore = "needs jekyll"]
fn jekyll_with_minima() {
    let files = [
        ("_config.yml", "theme: minima\ntitle: Old site\ndefaults: [{scope: {path: ''}, values: {layout: post}}]"),
        ("_data/shop.yml", "price: 90 euros"),
        ("_includes/sign.html", "<p>Yours, the shop</p>"),
        ("index.md", "Start|layout: home|"),
        (
            "_posts/2020-01-02-tea.md",
            &format!(
                "Tea|category: drinks|{TEXT}\nIt costs {{{{ site.data.shop.price }}}}.\n{{: .note}}\n\n{{% include sign.html %}}"
            ),
        ),
        ("about.md", "About|permalink: /about/|We sell tea.{% if false %} SECRET{% endif %}"),
        ("_posts/2999-01-01-later.md", "SECRET later"),
    ];
    compare(&files, &["jekyll", "build", "--quiet", "--disable-disk-cache"], "_site", ".post-content", 2);
}

#[test]
#[ignore = "needs eleventy"]
fn eleventy() {
    let files = [
        (".eleventy.js", "module.exports = (config) => { config.addShortcode('price', () => '<b>90 euros</b>'); };"),
        (
            "in/_includes/page.njk",
            r#"<html lang="{{ lang or 'en' }}"><title>{{ title }}</title><body><h1>{{ title }}</h1><main>{{ content | safe }}</main>"#,
        ),
        ("in/_data/layout.json", r#""page.njk""#),
        ("in/index.md", "Start||Welcome to the shop of tea."),
        ("in/shop/tea.md", &format!("Tea||{TEXT}\nIt costs {{% price %}}.")),
        ("in/fr/shop/tea.md", "Thé|lang: fr\npermalink: '/fr/{{ title.size }}/'|Une eau chaude, mais pas bouillante."),
        ("notes/plans.md", "SECRET plans"),
    ];
    compare(&files, &["eleventy", "--quiet", "--input=in"], "_site", "main", 3);
}

#[test]
#[ignore = "needs mkdocs"]
fn mkdocs_with_each_of_three_themes() {
    for (theme, content) in
        [("mkdocs", "[role=main]"), ("readthedocs", "[itemprop=articleBody]"), ("material", "article")]
    {
        let config = format!(
            "site_name: Old\ntheme: {theme}\nexclude_docs: internal/\nmarkdown_extensions: [admonition, attr_list, fenced_code]"
        );
        let files = [
            ("mkdocs.yml", config.as_str()),
            ("docs/index.md", "Start||# Start\n\nWelcome to the manual of tea."),
            ("docs/guide/README.md", "Guide||# Guide\n\nRead about [tea](tea.md) first of all."),
            ("docs/guide/tea.md", &format!("Tea||# Tea\n\n{TEXT}\n!!! warning \"Careful\"\n    The pot is hot.")),
            ("docs/internal/pay.md", "SECRET pay"),
        ];
        let site = compare(&files, &["mkdocs", "build", "--quiet"], "site", content, 3);
        assert_eq!(at(&site, "/guide/tea/", "parent { title }")["parent"]["title"], "Guide");
    }
}
