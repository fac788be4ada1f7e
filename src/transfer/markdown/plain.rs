//! A folder that no other reader knows: an export, any Markdown, or another generator's site.

use std::{collections::HashSet, path::Path};

use chrono::NaiveTime;

use super::{
    paths,
    sheet::{Facts, Sheet},
    templates,
    tree::{Tree, parts},
};
use crate::{
    domain::Kind,
    transfer::site::{Page, State, path_of},
};

const CONTENT_FOLDERS: &[&str] = &["_posts", "_drafts", "content"];
/// Folders at the top of a site that hold its machinery or its output.
const NOT_CONTENT: &[&str] = &["_site", "_includes", "_layouts", "archetypes", "dist", "layouts", "themes", "vendor"];

pub fn read(tree: &mut Tree) -> anyhow::Result<bool> {
    let is_site = tree.holds("_layouts") || !tree.site.is_plain;
    let has_docs = tree.find(&["mkdocs"], &["yml", "yaml"]).is_some() && tree.holds("docs");
    ["", "static", "public"].iter().for_each(|folder| tree.mount("/", folder));
    for path in tree.files("")? {
        let (folders, stem) = parts(&path);
        let is_content = folders.iter().any(|folder| CONTENT_FOLDERS.contains(folder));
        if is_site && folders.first().is_some_and(|top| NOT_CONTENT.contains(top))
            || has_docs && !path.starts_with("docs/")
        {
            continue;
        }
        if !(paths::is_markdown(path.as_ref()) || is_content && paths::is_other_markup(path.as_ref())) {
            continue;
        }
        let Some(mut sheet) = tree.open(&path) else { continue };
        let is_no_article = stem == "_index" || stem.starts_with("_index.") || sheet.is_about_the_project();
        if is_no_article && !tree.is_judged {
            tree.skip::<()>(&path, "It describes a folder or the project, and is no article.");
            continue;
        }
        if sheet.own.is_none() {
            sheet.body = templates::convert_what_it_has(&sheet.body, &sheet.path, &mut sheet.left);
        }
        let mut facts = facts(tree, &path, &sheet);
        facts.hide_if(is_no_article, State::Stray);
        tree.add(sheet, Ok(facts))?;
    }
    tell_namesakes_apart(tree);
    Ok(true)
}

/// Reads the Markdown files that the generator is not expected to build, since the built site may have them all the same.
pub fn read_strays(tree: &mut Tree) -> anyhow::Result<()> {
    for path in tree.files("")?.iter().filter(|path| paths::is_markdown(path.as_ref())) {
        let is_new = tree.holds(path) && tree.opened.insert(path.into());
        let Some(mut sheet) =
            is_new.then(|| Sheet::read(tree.run, &tree.root.join(path), path.as_ref()).ok()).flatten()
        else {
            continue;
        };
        sheet.body = templates::convert_what_it_has(&sheet.body, &sheet.path, &mut sheet.left);
        let mut facts = facts(tree, path, &sheet);
        facts.state = State::Stray;
        if let Ok(Some((page, content))) = sheet.into_page(tree, facts) {
            tree.site.add(Page { group: page.keys[0].clone(), ..page }, &content)?;
        }
    }
    Ok(())
}

fn facts(tree: &Tree, path: &str, sheet: &Sheet) -> Facts {
    let known = paths::facts(Path::new(path));
    let mut facts = Facts::new("", &known.name, Kind::Post, Vec::new());
    facts.needs_text = known.place == "index" || known.name == "_index";
    facts.tags = if tree.site.is_plain { known.categories } else { Vec::new() };
    facts.hide_if(sheet.front.says("unlisted") == Some(true) || path.contains("_drafts/"), State::Draft);
    let is_unbuilt = known.is_draft && !facts.needs_text || sheet.front.says("headless") == Some(true);
    facts.hide_if(is_unbuilt, if tree.is_judged { State::Unbuilt("It is not built.") } else { State::Draft });
    // An exported file has everything in its front matter, and its name is only a slug.
    if sheet.own.is_none() {
        facts.date = known.date.map(|day| tree.dates.local(day.and_time(NaiveTime::MIN)));
        let own = ["permalink", "url"]
            .iter()
            .filter_map(|key| sheet.front.peek(key))
            .filter(|own| own.starts_with('/') && !own.contains([':', '{']));
        let by_hugo = path.strip_prefix("content/").filter(|_| sheet.front.peek("slug").is_none()).map(|rest| {
            let (folders, stem) = parts(rest);
            path_of(&[&folders.join("/"), if stem == "index" { "" } else { stem }, ""])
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

/// Files of one name are one article, unless they are a site's or would give it the same language twice.
fn tell_namesakes_apart(tree: &mut Tree) {
    let mut seen = HashSet::new();
    let repeated = tree.site.pages.iter().filter(|&page| !seen.insert((&page.group, &page.locale)));
    let ambiguous: HashSet<_> = repeated.map(|page| page.group.clone()).collect();
    for page in &mut tree.site.pages {
        if ambiguous.contains(&page.group) || !tree.site.is_plain && *page.group == *page.name {
            page.group = page.keys[0].clone();
        } else {
            page.keys.reverse();
        }
    }
}
