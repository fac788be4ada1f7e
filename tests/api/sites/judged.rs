//! Sites are made from a seed, and the real generators say what each one serves.

use std::{fs, process::Command};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use regex::Regex;

use super::{assert_serves, imported};
use crate::support::*;

const NAMES: &[&str] = &["tea", "Green Tea", "c++", "café", "a_b", "v1.2", "what's-new"];
const DATES: &[&str] =
    &["2020-01-31", "2020-12-31T23:30:00", "2021-03-01T01:00:00+09:00", "2020-02-29 02:00:00", "2999-01-01"];

fn pick(rng: &mut StdRng, all: &[&'static str]) -> &'static str {
    all.choose(rng).unwrap()
}

/// Each page's title is a number, and its layout prints only that.
fn judge(files: Vec<(String, String)>, build: &[&str]) {
    let (site, said) = imported(&files.iter().map(|(name, content)| (&**name, &**content)).collect::<Vec<_>>());
    let root = site.database.folder.path();
    succeeds(
        Command::new(build[0])
            .args(&build[1..])
            .env("LANG", "C.UTF-8")
            .current_dir(root.join("site"))
            .output()
            .unwrap(),
    );
    let (title, mut pages) = (Regex::new(r"^Page \d+").unwrap(), Vec::new());
    for file in walkdir::WalkDir::new(root.join("out")).into_iter().flatten().filter(|file| file.path().is_file()) {
        let address = format!("/{}", file.path().strip_prefix(root.join("out")).unwrap().display());
        pages.extend(
            title.find(&fs::read_to_string(file.path()).unwrap()).map(|title| (address, title.as_str().to_owned())),
        );
    }
    println!("{files:?}\n{said}");
    assert!(pages.len() > 3);
    assert_serves(&site, &pages.iter().map(|(address, title)| (&**address, &**title)).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs hugo"]
fn hugo_builds_what_is_public_here() {
    let patterns = [
        "/:year/:month/:slug/",
        "/:sections/:title/",
        "/n/:year/:yearday/:weekdayname/:slugorcontentbasename/",
        "/:06/:1/:monthname/:section/:contentbasename",
    ];
    for (seed, pattern) in (0..).zip(patterns) {
        let rng = &mut StdRng::seed_from_u64(seed);
        let (in_folder, is_ugly) = (rng.random_bool(0.5), seed == 3);
        let config = format!(
            "timeZone: America/Lima\ndefaultContentLanguageInSubdir: {in_folder}\nuglyURLs: {is_ugly}\ndisableKinds: [taxonomy, term, rss, sitemap, section, home]\n\
             permalinks: {{news: '{pattern}'}}\nlanguages: {{en: {{weight: 1}}, fr: {{weight: 2}}}}"
        );
        let mut files = vec![
            ("hugo.yaml".into(), config),
            ("layouts/_default/single.html".into(), "{{ .Title }}".into()),
            ("content/news/inner/_index.md".into(), "Inner||".into()),
            (
                "content/docs/_index.md".into(),
                "Docs|cascade: [{draft: true, target: {path: '/docs/hidden/**'}}]|".into(),
            ),
        ];
        for number in 0..20 {
            let folder = pick(rng, &["", "news/", "news/", "news/inner/", "news/plain/", "docs/", "docs/hidden/"]);
            let (stem, is_bundle) = (format!("content/{folder}{}{number}x", pick(rng, NAMES)), rng.random_bool(0.3));
            for (at, language) in ["", ".fr"].iter().enumerate().take(rng.random_range(1..=2)) {
                let fronts = [
                    "",
                    "",
                    "",
                    "draft: true",
                    "slug: Own NUMBER",
                    "url: /at/NUMBER/",
                    "expiryDate: 2021-06-01",
                    "build: {render: never}",
                ];
                let front = pick(rng, &fronts).replace("NUMBER", &format!("{number}{at}"));
                let name = format!("{stem}{}{language}.md", if is_bundle { "/index" } else { "" });
                files.push((name, format!("Page {number}{at}|date: {}\n{front}|Words.", pick(rng, DATES))));
            }
            files.extend(is_bundle.then(|| (format!("{stem}/part.md"), format!("Page {number}9"))));
        }
        judge(files, &["hugo", "--quiet", "-d", "../out"]);
    }
}

#[test]
#[ignore = "needs jekyll"]
fn jekyll_builds_what_is_public_here() {
    for (seed, style) in (0..).zip(["date", "pretty", "weekdate", "/:slugified_categories/:short_year/:i_month/:slug"])
    {
        let rng = &mut StdRng::seed_from_u64(seed);
        let config = format!(
            "timezone: America/Lima\npermalink: {style}\nexclude: [old, '*.bak.md']\ncollections: {{docs: {{output: true}}, crew: {{}}}}\n\
             defaults: [{{scope: {{path: ''}}, values: {{layout: a}}}}, {{scope: {{path: quiet}}, values: {{published: false}}}}]"
        );
        let mut files = vec![("_config.yml".into(), config), ("_layouts/a.html".into(), "{{ page.title }}".into())];
        for number in 0..30 {
            let posts =
                ["_posts/2020-05-06-", "_posts/2020-05-06-", "Trips/_posts/sub/2020-1-2-", "_posts/", "_drafts/"];
            let folder = pick(
                rng,
                &[&posts[..], &["", "a/", "_docs/", "_docs/b/", "_crew/", "_own/", "old/", "quiet/"]].concat(),
            );
            let dated = format!("date: {}", pick(rng, &DATES[..4]));
            let fronts = [
                "",
                "",
                &dated,
                &dated,
                "published: false",
                "categories: [Big News, x]",
                "slug: Own NUMBER",
                "permalink: /at/NUMBER/",
            ];
            let front = fronts.choose(rng).unwrap().replace("NUMBER", &number.to_string());
            files.push((
                format!("{folder}{}{number}{}.md", pick(rng, NAMES), pick(rng, &["", "", "", ".bak"])),
                format!("Page {number}|{front}|Words."),
            ));
        }
        judge(files, &["jekyll", "build", "--quiet", "--disable-disk-cache", "-d", "../out"]);
    }
}
