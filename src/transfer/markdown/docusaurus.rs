//! Docusaurus, by its default conventions, since its configuration is code.

use chrono::{NaiveDate, NaiveTime};

use super::{
    front_matter::texts,
    paths,
    sheet::{Facts, Sheet},
    templates,
    tree::{SCRIPTS, Tree, parts},
};
use crate::{
    domain::{Kind, Locale},
    transfer::{
        Dates,
        site::{State, path_of},
    },
};

type Reader = fn(&Sheet, &str, Dates) -> (String, Facts);

pub fn read(tree: &mut Tree) -> anyhow::Result<bool> {
    let Some(config) = tree.find(&["docusaurus.config"], SCRIPTS) else { return Ok(false) };
    let [url, base] = ["url", "baseUrl"].map(|name| tree.setting(&config, name).unwrap_or_default());
    let base = tree.was_at(&format!("{}/{}", url.trim_end_matches('/'), base.trim_start_matches('/')));
    tree.site.default_locale =
        tree.run.locale_or(tree.setting(&config, "defaultLocale").and_then(|tag| Locale::parse_leniently(&tag).ok()));
    tree.mount(&format!("{base}/"), "static");
    ["static", ""].iter().for_each(|folder| tree.mount("/", folder));
    let docs = tree.setting(&config, "routeBasePath");
    if let Some(path) = docs.as_ref().filter(|_| !tree.is_judged) {
        tree.note(&config, &format!("The docs are taken to be at `{path}`."));
    }
    let docs = docs.unwrap_or("docs".into());
    let versions = if tree.holds("versions.json") { texts(&tree.data("versions.json".as_ref())?) } else { Vec::new() };
    let current = if versions.is_empty() { docs.clone() } else { format!("{docs}/next") };
    // Each section has its folder, the folder of its translations, its route and its reader.
    let mut sections: Vec<(String, String, String, Reader)> = vec![
        ("docs".into(), "docs/current".into(), current, doc),
        ("blog".into(), "blog".into(), "blog".into(), post),
        ("src/pages".into(), "pages".into(), String::new(), page),
    ];
    for (at, version) in versions.iter().enumerate() {
        let route = if at == 0 { docs.clone() } else { format!("{docs}/{version}") };
        sections.push((format!("versioned_docs/version-{version}"), format!("docs/version-{version}"), route, doc));
    }
    let mut languages: Vec<_> =
        tree.files("i18n")?.iter().filter_map(|path| Some(path.split_once('/')?.0.to_owned())).collect();
    languages.dedup();
    let (settings, default) = (tree.text(&config), tree.site.default_locale.clone());
    for language in [""].into_iter().chain(languages.iter().map(String::as_str).filter(|own| *own != default.as_str()))
    {
        for (own, translated, route, reader) in &sections {
            let folder = if language.is_empty() {
                own.clone()
            } else {
                format!("i18n/{language}/docusaurus-plugin-content-{translated}")
            };
            for path in tree.files(&folder)?.iter().filter(|path| paths::is_markdown(path.as_ref())) {
                let Some(mut sheet) = tree.open(format!("{folder}/{path}")) else { continue };
                let (place, mut facts) = reader(&sheet, path, tree.dates);
                (facts.group, facts.addresses) =
                    (format!("{own}/{}", path.trim_end_matches('x')), vec![path_of(&[&base, language, route, &place])]);
                facts.locale = Locale::parse_leniently(language).ok().or(Some(default.clone()));
                facts.hide_if(
                    path.split('/').any(|part| part.starts_with('_')),
                    State::Unbuilt("It is a partial, and no page."),
                );
                facts.hide_if(sheet.front.says("unlisted") == Some(true), State::Draft);
                if !language.is_empty() {
                    let is_listed =
                        ['"', '\''].iter().any(|quote| settings.contains(&format!("{quote}{language}{quote}")));
                    facts.hide_if(
                        !tree.holds(format!("{own}/{path}")),
                        State::Unbuilt("Its original is not there, so Docusaurus does not build it."),
                    );
                    facts.hide_if(
                        !is_listed && settings.contains("locales"),
                        State::Unsure("The configuration does not name its language."),
                    );
                }
                sheet.body = templates::mdx(&sheet.body, &sheet.path, &mut sheet.left);
                tree.add(sheet, Ok(facts))?;
            }
        }
    }
    Ok(true)
}

fn doc(sheet: &Sheet, path: &str, _: Dates) -> (String, Facts) {
    // A leading number only sorts the files and is dropped, unless it is a date or a version.
    let unnumbered = |part: &str| match pattern!(r"^\d+[-_.]\d+").is_match(part) {
        true => part.to_owned(),
        false => pattern!(r"^\d+\s*[-_.]+\s*([^-_.\s])").replace(part, "$1").into(),
    };
    let (folders, stem) = parts(path);
    let is_index = ["index", "readme"].iter().chain(folders.last()).any(|name| name.eq_ignore_ascii_case(stem));
    let folder = folders.iter().map(|part| unnumbered(part)).collect::<Vec<_>>().join("/");
    let place = match sheet.front.peek("slug") {
        Some(slug) if slug.starts_with('/') => slug,
        Some(slug) => format!("{folder}/{slug}"),
        None if is_index => folder,
        None => format!("{folder}/{}", sheet.front.peek("id").unwrap_or_else(|| unnumbered(stem))),
    };
    let name = place.rsplit('/').find(|part| !part.is_empty()).unwrap_or("docs");
    (place.clone(), Facts::new("", name, Kind::Page, Vec::new()))
}

fn post(sheet: &Sheet, path: &str, dates: Dates) -> (String, Facts) {
    let plain = pattern!(r"(/index)?\.\w+$").replace(path, "");
    let dated = pattern!(r"^(.*?)(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?(.*)$").captures(&plain).and_then(|found| {
        let day = NaiveDate::parse_from_str(&[&found[2], &found[3], &found[4]].join("-"), "%Y-%m-%d").ok()?;
        Some((day, format!("{}/{}/{}/{}{}", &found[2], &found[3], &found[4], &found[1], &found[5])))
    });
    let (day, place) = dated.unzip();
    let place = sheet.front.peek("slug").or(place).unwrap_or(plain.into());
    let facts = Facts::new("", place.rsplit('/').next().unwrap_or_default(), Kind::Post, Vec::new());
    (place, Facts { date: day.map(|day| dates.local(day.and_time(NaiveTime::MIN))), ..facts })
}

fn page(sheet: &Sheet, path: &str, _: Dates) -> (String, Facts) {
    let place = sheet.front.peek("slug").unwrap_or_else(|| pattern!(r"((^|/)index)?\.\w+$").replace(path, "").into());
    (place.clone(), Facts::new("", place.rsplit('/').next().unwrap_or_default(), Kind::Page, Vec::new()))
}
