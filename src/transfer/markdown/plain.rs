//! A folder without a configuration: an export, a site's content alone, or any Markdown. Files of one name are one article.

use std::{collections::HashSet, path::Path};

use chrono::NaiveTime;

use super::{
    paths,
    sheet::{Facts, Sheet},
    templates,
    tree::{Tree, address, parts},
};
use crate::{domain::Kind, transfer::site::State};

const CONTENT_FOLDERS: &[&str] = &["_posts", "_drafts", "content"];
/// Folders at the top of a site that hold its machinery or its output.
const NOT_CONTENT: &[&str] = &["_site", "_includes", "_layouts", "archetypes", "dist", "layouts", "themes", "vendor"];

pub fn read(tree: &mut Tree) -> anyhow::Result<bool> {
    let is_site = tree.holds("_layouts") || tree.find(&["hugo", "config"], &["toml", "yaml", "yml", "json"]).is_some();
    ["", "static", "public"].iter().for_each(|folder| tree.mount("/", folder));
    for path in tree.files("")? {
        let (folders, stem) = parts(&path);
        let is_content = folders.iter().any(|folder| CONTENT_FOLDERS.contains(folder));
        if is_site && folders.first().is_some_and(|top| NOT_CONTENT.contains(top)) {
            continue;
        }
        if !(paths::is_markdown(path.as_ref()) || is_content && paths::is_other_markup(path.as_ref())) {
            continue;
        }
        let Some(mut sheet) = tree.open(&path) else { continue };
        if stem == "_index" || stem.starts_with("_index.") || sheet.is_about_the_project() {
            tree.skip::<()>(&path, "It describes a folder or the project, and is no article.");
            continue;
        }
        if sheet.own.is_none() {
            sheet.body = templates::convert_what_it_has(&sheet.body, &sheet.path, &mut sheet.left);
        }
        let facts = facts(tree, &path, &sheet);
        tree.add(sheet, Ok(facts))?;
    }
    tell_namesakes_apart(tree);
    Ok(true)
}

fn facts(tree: &Tree, path: &str, sheet: &Sheet) -> Facts {
    let known = paths::facts(Path::new(path));
    let mut facts = Facts::new("", &known.name, Kind::Post, Vec::new());
    (facts.tags, facts.needs_text) = (known.categories, known.place == "index");
    facts.hide_if(
        known.is_draft || sheet.front.says("headless") == Some(true) || sheet.front.says("unlisted") == Some(true),
        State::Draft,
    );
    // An exported file has everything in its front matter, and its name is only a slug.
    if sheet.own.is_none() {
        facts.date = known.date.map(|day| tree.dates.local(day.and_time(NaiveTime::MIN)));
        let own = ["permalink", "url"]
            .iter()
            .filter_map(|key| sheet.front.peek(key))
            .filter(|own| own.starts_with('/') && !own.contains([':', '{']));
        let by_hugo = path.strip_prefix("content/").filter(|_| sheet.front.peek("slug").is_none()).map(|rest| {
            let (folders, stem) = parts(rest);
            address(&[&folders.join("/"), if stem == "index" { "" } else { stem }, ""])
        });
        let by_default = by_hugo.filter(|_| !parts(path).1.contains('.'));
        facts.addresses = own
            .chain(by_default)
            .take(1)
            .chain(sheet.aliases().into_iter().filter(|alias| alias.starts_with('/')))
            .collect();
    }
    facts
}

/// Separates files of one name by their paths, where they would give an article the same language twice.
fn tell_namesakes_apart(tree: &mut Tree) {
    let mut seen = HashSet::new();
    let repeated = tree.site.pages.iter().filter(|&page| !seen.insert((&page.group, &page.locale)));
    let ambiguous: HashSet<_> = repeated.map(|page| page.group.clone()).collect();
    for page in &mut tree.site.pages {
        if ambiguous.contains(&page.group) {
            page.group = page.keys[0].clone();
        } else {
            page.keys.reverse();
        }
    }
}
