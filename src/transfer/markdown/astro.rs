//! Astro and Starlight, by their default conventions, since their configuration is code.

use std::{collections::HashMap, path::Path};

use super::{
    paths,
    sheet::{Facts, Sheet},
    templates,
    tree::{SCRIPTS, Tree, parts},
};
use crate::{
    domain::{Kind, Locale},
    transfer::site::{State, path_of},
};

pub fn read(tree: &mut Tree) -> anyhow::Result<bool> {
    let Some(config) = tree.find(&["astro.config"], SCRIPTS) else { return Ok(false) };
    let [site, base] = ["site", "base"].map(|name| tree.setting(&config, name).unwrap_or_default());
    let base = tree.was_at(&format!("{}/{base}", site.trim_end_matches('/')));
    tree.site.default_locale =
        tree.run.locale_or(tree.setting(&config, "defaultLocale").as_deref().and_then(Locale::named_by));
    tree.mount(&format!("{base}/"), "public");
    ["", "src"].iter().for_each(|folder| tree.mount("/", folder));
    let routes: Vec<_> = tree.files("src/pages")?.into_iter().filter(|path| path.ends_with(".astro")).collect();
    let (settings, mut known) = (tree.text(&config), HashMap::new());
    let has_languages = !settings.contains("starlight(") || settings.contains("locales");
    for path in tree.files("src")?.iter().filter(|path| paths::is_markdown(path.as_ref())) {
        let Some(mut sheet) = tree.open(Path::new("src").join(path)) else { continue };
        let (folders, stem) = parts(path);
        let mut route = |collection: &str| {
            known.entry(collection.to_owned()).or_insert_with(|| route_of(tree, &routes, collection)).clone()
        };
        let (kind, route, within) = match &folders[..] {
            ["pages", within @ ..] => {
                let is_dated = sheet.front.peek("pubDate").or(sheet.front.peek("date")).is_some();
                (if is_dated { Kind::Post } else { Kind::Page }, Some(String::new()), within)
            }
            ["content", "docs", within @ ..] if route("docs").is_none_or(|_| routes.is_empty()) => {
                (Kind::Page, Some(String::new()), within)
            }
            ["content" | "data", collection, within @ ..] => (Kind::Post, route(collection), within),
            other => (Kind::Page, None, other),
        };
        let locale = within.first().and_then(|top| Locale::named_by(top)).filter(|_| has_languages);
        let mut facts =
            facts(&sheet, &folders, within, stem, (kind, locale), [&base, route.as_deref().unwrap_or_default()]);
        facts.hide_if(
            path.split('/').any(|part| part.starts_with('_')) || stem == "404",
            State::Unbuilt("Astro builds no page from it."),
        );
        facts.hide_if(route.is_none(), State::Unsure("No route under src/pages names its collection."));
        sheet.body = templates::mdx(&sheet.body, &sheet.path, &mut sheet.left);
        tree.add(sheet, Ok(facts))?;
    }
    Ok(true)
}

/// Finds the folder of the dynamic route that shows a collection. A site without routes uses the collection's name.
fn route_of(tree: &Tree, routes: &[String], collection: &str) -> Option<String> {
    let names_it = |route: &&String| {
        let text = tree.text(Path::new("src/pages").join(route));
        let is_named = ['"', '\''].iter().any(|quote| text.contains(&format!("{quote}{collection}{quote}")));
        pattern!(r"\[(\.\.\.)?(slug|id)\]").is_match(route)
            && (is_named || route.starts_with(&format!("{collection}/")))
    };
    let found = routes.iter().filter(names_it).max_by_key(|route| route.contains(collection));
    let folder = |route: &String| {
        route
            .split('/')
            .take_while(|part| !part.contains("slug]") && !part.contains("id]"))
            .collect::<Vec<_>>()
            .join("/")
    };
    found.map(folder).or(routes.is_empty().then(|| collection.into()))
}

/// `within` is the tail of `folders` that lies under the file's collection.
fn facts(
    sheet: &Sheet,
    folders: &[&str],
    within: &[&str],
    stem: &str,
    (kind, locale): (Kind, Option<Locale>),
    [base, route]: [&str; 2],
) -> Facts {
    let is_entry = folders.first() != Some(&"pages");
    let id = |part: &&str| {
        if is_entry {
            pattern!(r"[^\p{L}\p{M}\p{N}_ -]").replace_all(part, "").replace(' ', "-").to_lowercase()
        } else {
            (*part).into()
        }
    };
    let mut parts: Vec<_> = within.iter().chain([&stem]).map(id).collect();
    parts.pop_if(|last| last == "index");
    let own = sheet.front.peek("slug").filter(|_| is_entry).unwrap_or(parts.join("/"));
    let language = if locale.is_some() { parts.remove(0) } else { String::new() };
    let own = match pattern!(r"\[[^\]]*\]").replace(route, &language) {
        filled if filled == route => path_of(&[base, route, &own, ""]),
        filled => path_of(&[base, &filled, without_language(&own, &language), ""]),
    };
    let group = [folders[..folders.len() - within.len()].join("/"), parts.join("/")].join("/");
    let name = parts.last().map_or("", |name| paths::without_date(name).map_or(name, |(_, name)| name));
    Facts { locale, ..Facts::new(group, name, kind, vec![own]) }
}

/// Strips a leading language from a path, but only as a whole segment: `english-tips` does not begin with `en`.
fn without_language<'a>(path: &'a str, language: &str) -> &'a str {
    path.strip_prefix(language).filter(|rest| rest.is_empty() || rest.starts_with('/')).unwrap_or(path)
}
