//! Hugo: its languages, bundles and cascades.

mod config;
mod permalinks;

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use anyhow::ensure;
use chrono::NaiveTime;
use serde_json::{Value, json};

use super::{
    front_matter::{Fault, texts},
    paths,
    sheet::{Facts, Sheet},
    templates,
    tree::{Tree, glob, parts},
};
use crate::{
    domain::{Kind, Locale},
    transfer::site::{State, path_of},
};

/// Languages are limited because each holds a copy of the configuration.
const MAX_LANGUAGES: usize = 200;

#[derive(Default)]
struct Hugo {
    config: Value,
    /// The whole configuration of each language.
    languages: HashMap<String, Value>,
    default: String,
    base: String,
    /// By language and path, the `cascade` of each list page.
    cascades: HashMap<(String, Vec<String>), Value>,
    /// The folders that have an `index`, and those that have an `_index`.
    bundles: HashSet<Vec<String>>,
    sections: HashSet<Vec<String>>,
}

/// A file among the content.
struct Entry {
    file: String,
    language: String,
    /// The file's folders and name. An index file has only its folders.
    path: Vec<String>,
    is_list: bool,
    is_bundle: bool,
}

pub fn read(tree: &mut Tree) -> anyhow::Result<bool> {
    let Some(config) = config::read(tree)? else { return Ok(false) };
    ensure!(
        config["languages"].as_object().is_none_or(|all| all.len() <= MAX_LANGUAGES),
        "Hugo's configuration names more than {MAX_LANGUAGES} languages"
    );
    let mut hugo = Hugo::new(tree, config);
    let entries = hugo.entries(tree)?;
    if !entries.iter().any(Entry::is_page) {
        return Ok(false);
    }
    tree.dates = tree.dates.or_in(hugo.config["timezone"].as_str())?;
    tree.site.default_locale = tree.run.locale_or(hugo.locale(&hugo.default));
    let configured = hugo.languages.keys().filter(|_| hugo.config["languages"].is_object());
    tree.site.languages = configured.filter_map(|key| Some((key.clone(), hugo.locale(key)?))).collect();
    for folder in texts(&hugo.config["staticdir"]).iter().map(String::as_str).chain(["static", "assets", "content"]) {
        tree.mount(&format!("{}/", hugo.base), folder);
        tree.mount("/", folder);
    }
    hugo.bundles = entries.iter().filter(|entry| entry.is_bundle).map(|entry| entry.path.clone()).collect();
    hugo.sections = entries.iter().filter(|entry| entry.is_list).map(|entry| entry.path.clone()).collect();
    let (mut pages, resources): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| entry.is_page());
    pages.sort_by_key(|entry| (!entry.is_list, entry.path.len()));
    let mut published = HashMap::new();
    for entry in pages {
        let Some(mut sheet) = tree.open(&entry.file) else {
            // The unreadable file's cascade might hide the pages under it, so they count as drafts.
            hugo.cascades.extend(
                entry.is_list.then(|| ((entry.language.clone(), entry.path.clone()), json!({ "draft": true }))),
            );
            continue;
        };
        let facts = hugo.facts(tree, entry, &mut sheet);
        let count = tree.site.pages.len();
        tree.add(sheet, facts)?;
        let now = Some(tree.run.app.clock.now());
        if let Some(page) =
            tree.site.pages.get(count).filter(|page| page.state == State::Public && page.date <= now && entry.is_bundle)
        {
            published.entry(&entry.path[..]).or_insert(page.addresses.first().cloned());
        }
    }
    for entry in resources {
        let bundle =
            (0..entry.path.len()).find_map(|depth| Some((depth, published.get(&entry.path[..depth])?.as_ref()?)));
        let address =
            bundle.map(|(depth, own)| path_of(&[own.trim_end_matches(".html"), &entry.path[depth..].join("/")]));
        tree.site.files.extend(address.map(|address| (tree.root.join(&entry.file), vec![address])));
    }
    Ok(true)
}

impl Entry {
    fn is_page(&self) -> bool {
        paths::is_markdown(self.file.as_ref()) || paths::is_other_markup(self.file.as_ref())
    }

    fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}

impl Hugo {
    fn new(tree: &mut Tree, config: Value) -> Self {
        let default = config["defaultcontentlanguage"].as_str().unwrap_or("en").to_lowercase();
        let mut languages = HashMap::from([(default.clone(), config.clone())]);
        for (name, own) in config["languages"].as_object().into_iter().flatten() {
            config::merge(languages.entry(name.clone()).or_insert(config.clone()), own.clone());
        }
        let base = tree.was_at(config["baseurl"].as_str().unwrap_or_default());
        Self { config, languages, default, base, ..Self::default() }
    }

    /// Finds a language's locale. Its key counts, unless its code names another language, as `en-ZA` does for `za`.
    fn locale(&self, language: &str) -> Option<Locale> {
        let own =
            if self.languages.len() == 1 { &self.languages[language] } else { &self.config["languages"][language] };
        let code = ["languagecode", "locale"].iter().find_map(|key| Locale::parse_leniently(own[key].as_str()?).ok());
        let named = Locale::parse_leniently(language).ok();
        // Hugo's own examples have the code `en-us`, which many sites in other languages keep.
        let is_leftover = self.languages.len() == 1 && code.as_ref().is_some_and(|code| code.as_str() == "en-US");
        named
            .filter(|named| is_leftover || code.as_ref().is_none_or(|code| code.language() == named.language()))
            .or(code)
    }

    fn entries(&self, tree: &Tree) -> anyhow::Result<Vec<Entry>> {
        let mut folders: Vec<(String, String, String)> = Vec::new();
        for mount in self.config["module"]["mounts"].as_array().into_iter().flatten() {
            let language =
                mount["lang"].as_str().or(mount["sites"]["matrix"]["languages"][0].as_str()).unwrap_or(&self.default);
            let places = mount["source"]
                .as_str()
                .zip(mount["target"].as_str().and_then(|target| target.strip_prefix("content")));
            folders.extend(places.map(|(source, under)| (source.into(), under.into(), language.to_lowercase())));
        }
        let mut languages: Vec<_> = self.languages.iter().filter(|_| folders.is_empty()).collect();
        languages.sort_by_key(|(name, _)| (**name != self.default, *name));
        for (language, own) in languages {
            let folder = own["contentdir"].as_str().unwrap_or("content").trim_matches('/');
            if folders.iter().all(|(known, ..)| known != folder) {
                folders.push((folder.into(), String::new(), language.clone()));
            }
        }
        let ignored: Vec<_> =
            texts(&self.config["ignorefiles"]).iter().filter_map(|pattern| regex::Regex::new(pattern).ok()).collect();
        let mut entries = Vec::new();
        for (folder, under, language) in folders.iter().filter(|(.., language)| self.languages.contains_key(language)) {
            for within in tree.files(folder)? {
                let file = format!("{folder}/{within}");
                let is_anothers =
                    folders.iter().any(|(other, ..)| other.len() > folder.len() && Path::new(&file).starts_with(other));
                if !is_anothers
                    && !file.ends_with('~')
                    && !within.starts_with('#')
                    && !ignored.iter().any(|pattern| pattern.is_match(&format!("/{file}")))
                {
                    entries.push(self.entry(file, format!("{under}/{within}").trim_start_matches('/'), language));
                }
            }
        }
        Ok(entries)
    }

    fn entry(&self, file: String, within: &str, language: &str) -> Entry {
        let mut entry = Entry {
            file,
            language: language.into(),
            path: within.split('/').map(String::from).collect(),
            is_list: false,
            is_bundle: false,
        };
        if entry.is_page() {
            let mut stem = parts(within).1;
            if let Some((rest, named)) =
                stem.rsplit_once('.').filter(|(_, last)| self.languages.contains_key(&last.to_lowercase()))
            {
                (stem, entry.language) = (rest, named.to_lowercase());
            }
            entry.path.pop();
            entry.is_list = stem == "_index" || stem == "index" && entry.path.is_empty();
            entry.is_bundle = stem == "index" && !entry.path.is_empty();
            entry.path.extend((!entry.is_list && !entry.is_bundle).then(|| stem.into()));
        }
        entry
    }

    fn facts(&mut self, tree: &Tree, entry: &Entry, sheet: &mut Sheet) -> Result<Facts, Fault> {
        if let Some(cascade) = sheet.front.take("cascade").filter(|_| entry.is_list) {
            self.cascades.insert((entry.language.clone(), entry.path.clone()), cascade);
        }
        let config = &self.languages[&entry.language];
        let kind = match entry.is_list {
            _ if entry.path.is_empty() => "home",
            true => "section",
            false => "page",
        };
        let cascades = (0..=entry.path.len())
            .rev()
            .filter_map(|depth| self.cascades.get(&(entry.language.clone(), entry.path[..depth].to_vec())));
        for cascade in cascades
            .chain([&config["cascade"]])
            .flat_map(|all| all.as_array().map_or(std::slice::from_ref(all), Vec::as_slice))
        {
            inherit(sheet, cascade, entry, kind);
        }
        let dates = tree.dates;
        let named = paths::without_date(entry.name())
            .filter(|_| texts(&config["frontmatter"]["date"]).iter().any(|key| key == ":filename"));
        let named_date = named.map(|(day, _)| dates.local(day.and_time(NaiveTime::MIN)));
        sheet.front.inherit(&json!(named.map(|(_, slug)| json!({ "slug": slug }))));
        let date =
            named_date.or(sheet.date(dates, &["date", "publishDate", "pubDate", "published", "lastmod", "modified"])?);

        let is_in_folder = entry.language != self.default || self.config["defaultcontentlanguageinsubdir"] == true;
        let language =
            if is_in_folder && config["baseurl"] == self.config["baseurl"] { &entry.language[..] } else { "" };
        let above = &entry.path[..entry.path.len() - usize::from(!entry.is_list)];
        let depth =
            (1..=above.len()).rfind(|&depth| depth == 1 || self.sections.contains(&above[..depth])).unwrap_or(0);
        let sections: Vec<_> = above[..depth].iter().map(String::as_str).collect();
        let addresses = permalinks::addresses(config, [&self.base, language], entry, &sections, sheet, date)?;
        if addresses.is_none() && !tree.is_judged {
            tree.note(
                &entry.file,
                "Its pattern in `permalinks` has a part that is not known here, so its old address is not kept.",
            );
        }
        let is_page = entry.is_list || entry.path.len() == 1 || sheet.front.peek("type").as_deref() == Some("page");
        let name = paths::without_date(entry.name()).map_or(entry.name(), |(_, name)| name);
        let mut facts = Facts::new(
            format!("/{}", entry.path.join("/").to_lowercase()),
            name,
            if is_page { Kind::Page } else { Kind::Post },
            addresses.unwrap_or_default(),
        );
        (facts.date, facts.needs_text) = (named_date, entry.is_list);
        facts.locale = if entry.language == self.default {
            Some(tree.site.default_locale.clone())
        } else {
            self.locale(&entry.language)
        };
        self.hide(&mut facts, entry, sheet, kind);
        sheet.body = templates::shortcodes(&sheet.body, &mut sheet.left);
        Ok(facts)
    }

    fn hide(&self, facts: &mut Facts, entry: &Entry, sheet: &Sheet, kind: &str) {
        let config = &self.languages[&entry.language];
        let lists = |key: &str, name: &str| texts(&config[key]).iter().any(|own| own.eq_ignore_ascii_case(name));
        let is_within = (1..entry.path.len()).any(|depth| self.bundles.contains(&entry.path[..depth]));
        let render = ["build", "_build"]
            .iter()
            .map(|key| config::lower_case(sheet.front.get(key).clone())["render"].clone())
            .find(|render| !render.is_null());
        let is_rendered = render.is_none_or(|render| render == true || render == "always")
            && sheet.front.says("headless") != Some(true);
        facts.hide_if(is_within, State::Unbuilt("It is a resource of a bundle, and no page."));
        facts.hide_if(!is_rendered || lists("disablekinds", kind), State::Unbuilt("Hugo builds no page from it."));
        facts.hide_if(config["disabled"] == true || lists("disablelanguages", &entry.language), State::Draft);
        facts.hide_if(facts.locale.is_none(), State::Unsure("Its language has no `languageCode` that is known."));
    }
}

/// Applies a cascade to a page. A condition that cannot be judged counts as met, since it may hide the page.
fn inherit(sheet: &mut Sheet, cascade: &Value, entry: &Entry, kind: &str) {
    let mut values = cascade.as_object().cloned().unwrap_or_default();
    let target =
        config::lower_case(["_target", "target"].iter().find_map(|key| values.shift_remove(*key)).unwrap_or_default());
    let facts = [
        ("path", &*format!("/{}", entry.path.join("/"))),
        ("kind", kind),
        ("lang", &entry.language),
        ("environment", "production"),
    ]
    .map(|(key, own)| {
        target[key]
            .as_str()
            .and_then(|pattern| glob(&pattern.replace("**", "*"), !pattern.contains("**")))
            .is_none_or(|pattern| pattern.is_match(own))
    });
    if facts.iter().all(|holds| *holds) {
        sheet.front.inherit(&values.into());
    }
}
