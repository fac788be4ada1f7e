//! Jekyll: its posts, pages and collections, and their permalinks.

use std::{collections::HashSet, path::Path};

use chrono::NaiveTime;
use globset::GlobSet;
use regex::Captures;
use serde_json::Value;

use super::{
    front_matter::{Fault, texts},
    paths,
    sheet::{Facts, Sheet},
    templates,
    tree::{MAX_PLACEHOLDERS, Tree, glob, parts},
};
use crate::{
    domain::{Kind, Locale},
    transfer::{
        Dates,
        dates::Dated,
        site::{State, path_of},
    },
};

const STYLES: &[(&str, &str)] = &[
    ("date", "/:categories/:year/:month/:day/:title:output_ext"),
    ("pretty", "/:categories/:year/:month/:day/:title/"),
    ("ordinal", "/:categories/:year/:y_day/:title:output_ext"),
    ("weekdate", "/:categories/:year/W:week/:short_day/:title:output_ext"),
    ("none", "/:categories/:title:output_ext"),
];
const DATE_PLACEHOLDERS: &[(&str, &str)] = &[
    ("year", "%Y"),
    ("short_year", "%y"),
    ("month", "%m"),
    ("i_month", "%-m"),
    ("short_month", "%b"),
    ("long_month", "%B"),
    ("day", "%d"),
    ("i_day", "%-d"),
    ("y_day", "%j"),
    ("w_year", "%G"),
    ("week", "%V"),
    ("w_day", "%u"),
    ("short_day", "%a"),
    ("long_day", "%A"),
    ("hour", "%H"),
    ("minute", "%M"),
    ("second", "%S"),
];
const ALWAYS_EXCLUDED: &[&str] =
    &["vendor/bundle/", "vendor/cache/", "vendor/gems/", "vendor/ruby/", "gemfiles", "_site"];

struct Jekyll {
    config: Value,
    base: String,
    /// The permalink pattern for posts.
    permalink: String,
    /// Each set of `defaults` with the paths that it applies to, highest priority first.
    defaults: Vec<(GlobSet, Value)>,
}

/// What a file is to Jekyll.
struct Entry<'a> {
    /// The file's path under the site's source, without the folder of collections.
    path: &'a str,
    /// `posts`, `drafts`, `pages` or a collection's name.
    kind: &'a str,
    /// For a post, the folders above `_posts`; otherwise those within its collection.
    folders: Vec<&'a str>,
    stem: &'a str,
}

pub fn read(tree: &mut Tree) -> anyhow::Result<bool> {
    let Some(file) = tree.find(&["_config"], &["yml", "yaml", "toml"]) else { return Ok(false) };
    let config = tree.data(&file)?;
    // Hexo's configuration has the same name.
    if ["source_dir", "public_dir"].iter().any(|key| config[key].is_string()) {
        return Ok(false);
    }
    let text = |key: &str| config[key].as_str().unwrap_or_default();
    tree.dates = tree.dates.or_in(config["timezone"].as_str())?;
    tree.site.default_locale = tree
        .run
        .locale_or(["default_lang", "lang", "locale"].iter().find_map(|key| Locale::parse_leniently(text(key)).ok()));
    let (source, base) =
        (Path::new(text("source")), tree.was_at(&format!("{}/{}", text("url").trim_end_matches('/'), text("baseurl"))));
    tree.mount(&format!("{base}/"), source);
    tree.mount("/", source);
    let style = config["permalink"].as_str().unwrap_or("date");
    let permalink = STYLES.iter().find(|(name, _)| *name == style).map_or(style, |(_, pattern)| pattern).into();
    let jekyll = Jekyll { config: config.clone(), base, permalink, defaults: defaults(&config) };
    let (excluded, included) = (
        [texts(&config["exclude"]), ALWAYS_EXCLUDED.iter().map(|&path| path.into()).collect()].concat(),
        texts(&config["include"]),
    );
    let (is_excluded, is_included) = (matcher(&excluded), matcher(&included));
    for path in tree.files(source)? {
        let file = source.join(&path);
        if !paths::is_markdown(&file) && !paths::is_other_markup(&file) || path.starts_with("_site/") {
            continue;
        }
        let within = path
            .strip_prefix(&format!("{}/", text("collections_dir")))
            .filter(|rest| rest.starts_with('_'))
            .unwrap_or(&path);
        let entry = jekyll.entry(within, !text("collections_dir").is_empty() && within == path);
        let is_special = |name: &&str| name.starts_with(['_', '#', '~']) && !included.iter().any(|own| own == name);
        let is_left_out =
            is_excluded(&path) && !is_included(&path) || entry.folders.iter().chain([&entry.stem]).any(is_special);
        if is_left_out && !paths::is_markdown(&file) {
            continue;
        }
        let Some(mut sheet) = tree.open(&file) else { continue };
        let is_post = matches!(entry.kind, "posts" | "drafts");
        let is_template =
            if tree.is_judged { pattern!(r"\{%-? *for ").is_match(&sheet.body) } else { sheet.body.contains("{%") };
        if sheet.is_about_the_project() && !tree.is_judged
            || paths::is_html(&file) && !is_post && (!sheet.front.is_present() || is_template)
            || entry.stem == "404"
        {
            tree.skip::<()>(&file, "It is a template, a plain file or about the project, and no article.");
            continue;
        }
        let is_stray = sheet.is_about_the_project();
        let facts = jekyll
            .facts(tree.dates, &entry, &mut sheet, is_left_out)
            .map(|own| Facts { state: if is_stray { State::Stray } else { own.state }, ..own });
        tree.add(sheet, facts)?;
    }
    Ok(true)
}

/// Sorts the sets of `defaults` by priority: the longest path wins, then a set with a type, then the later set.
fn defaults(config: &Value) -> Vec<(GlobSet, Value)> {
    fn path(set: &Value) -> &str {
        set["scope"]["path"].as_str().unwrap_or_default().trim_matches('/').trim_start_matches('.')
    }
    let mut sets: Vec<_> = config["defaults"].as_array().into_iter().flatten().collect();
    sets.sort_by_key(|set| (path(set).len(), set["scope"]["type"].is_string()));
    sets.into_iter().rev().filter_map(|set| Some((glob(path(set), true)?, set.clone()))).collect()
}

/// Matches paths as Jekyll's `exclude` and `include` do: each entry is a pattern, or the start of a path.
fn matcher(patterns: &[String]) -> impl Fn(&str) -> bool {
    let starts: Vec<_> = patterns
        .iter()
        .map(|pattern| pattern.trim_start_matches("./").trim_start_matches('/'))
        .filter(|start| !start.is_empty())
        .collect();
    let globs: Vec<_> = starts.iter().filter_map(|pattern| glob(pattern.trim_end_matches('/'), false)).collect();
    move |path| {
        starts.iter().any(|start| path.starts_with(start))
            || Path::new(path).ancestors().any(|own| globs.iter().any(|glob| glob.is_match(own)))
    }
}

impl Jekyll {
    fn entry<'a>(&self, path: &'a str, is_outside_collections: bool) -> Entry<'a> {
        let (mut folders, stem) = parts(path);
        let posts = folders.iter().position(|folder| ["_posts", "_drafts"].contains(folder));
        let collection = folders.first().and_then(|top| top.strip_prefix('_')).filter(|name| {
            self.config["collections"].get(name).is_some()
                || texts(&self.config["collections"]).iter().any(|own| own == name)
        });
        let kind = match (posts, collection) {
            _ if is_outside_collections => "pages",
            (Some(at), _) => &folders.split_off(at)[0][1..],
            (_, Some(_)) => &folders.remove(0)[1..],
            _ => "pages",
        };
        Entry { path, kind, folders, stem }
    }

    fn facts(&self, dates: Dates, entry: &Entry, sheet: &mut Sheet, is_left_out: bool) -> Result<Facts, Fault> {
        let had_front_matter = sheet.front.is_present();
        let says_published = !sheet.front.get("published").is_null();
        self.give_defaults(entry, sheet);
        // Jekyll builds a page whatever its defaults say about `published`.
        if entry.kind == "pages" && !says_published {
            sheet.front.take("published");
        }
        let is_post = matches!(entry.kind, "posts" | "drafts");
        let dated = paths::without_date(entry.stem).filter(|_| entry.kind != "pages");
        let name = dated.map_or(entry.stem, |(_, name)| name);
        let named_date = dated.map(|(day, _)| dates.local(day.and_time(NaiveTime::MIN)));
        let above = entry.folders.iter().filter(|_| is_post).map(|&folder| folder.into());
        let categories: Vec<String> = above.chain(sheet.terms("categories", "category")?).collect();
        // YAML reads a full time without quotes or zone as UTC, which can put another day in the address.
        let mut addresses = Vec::new();
        for dates_read in [dates, Dates { zone: None, ..dates }] {
            let has_seconds = sheet.front.peek("date").is_some_and(|text| text.matches(':').count() > 1);
            let date = sheet.date(if has_seconds { dates_read } else { dates }, &["date"])?.or(named_date);
            let own = self.address(entry, name, sheet, &categories, date.map(|date| dates.in_zone(date)));
            let as_file = (!own.ends_with('/') && !own.ends_with(".html")).then(|| format!("{own}.html"));
            addresses
                .extend([own].into_iter().chain(as_file).filter(|own| !addresses.contains(own)).collect::<Vec<_>>());
        }
        addresses.extend(sheet.aliases().iter().map(|alias| path_of(&[&self.base, alias])));
        let name = if name == "index" { entry.folders.last().copied().unwrap_or_default() } else { name };
        let named_group = ["page_id", "ref", "lang-ref"]
            .iter()
            .find_map(|key| sheet.front.peek(key))
            .filter(|_| sheet.front.peek("lang").is_some());
        let by_path = paths::facts(entry.path.as_ref());
        let group = named_group.unwrap_or_else(|| format!("/{}", by_path.place));
        let kind = if is_post { Kind::Post } else { Kind::Page };
        let mut facts = Facts::new(format!("{} {group}", entry.kind), name, kind, addresses);
        facts.locale = by_path.locale.filter(|_| sheet.front.peek("lang").is_none());
        (facts.date, facts.tags) = (named_date, categories);
        let is_written = is_post || entry.kind == "pages" || self.config["collections"][entry.kind]["output"] == true;
        facts.hide_if(is_left_out || entry.kind == "posts" && dated.is_none(), State::Unbuilt("Jekyll leaves it out."));
        facts.hide_if(!is_written, State::Unbuilt("Jekyll builds no pages from its collection."));
        facts.hide_if(
            !sheet.front.get("redirect_to").is_null(),
            State::Unbuilt("It is only a redirect. Set that in Perene."),
        );
        facts.hide_if(entry.kind == "drafts", State::Draft);
        facts.hide_if(
            !is_post && !had_front_matter,
            State::Unsure("It has no front matter, so Jekyll builds it only with a plug-in."),
        );
        if sheet.front.says("render_with_liquid") != Some(false) {
            sheet.body = templates::liquid(&sheet.body, &self.base, &mut sheet.left);
        }
        Ok(facts)
    }

    fn give_defaults(&self, entry: &Entry, sheet: &mut Sheet) {
        let sets = self.defaults.iter().filter(|(path, set)| {
            Path::new(entry.path).ancestors().any(|own| path.is_match(own))
                && set["scope"]["type"].as_str().is_none_or(|kind| kind == entry.kind)
        });
        sets.for_each(|(_, set)| sheet.front.inherit(&set["values"]));
    }

    fn address(&self, entry: &Entry, name: &str, sheet: &Sheet, categories: &[String], date: Option<Dated>) -> String {
        let ending =
            ["/", ":output_ext"].into_iter().find(|ending| self.permalink.ends_with(ending)).unwrap_or_default();
        let pattern = sheet
            .front
            .peek("permalink")
            .or(self.config["collections"][entry.kind]["permalink"].as_str().map(String::from));
        let pattern = pattern.unwrap_or_else(|| match entry.kind {
            "posts" | "drafts" => self.permalink.clone(),
            "pages" if entry.stem == "index" => "/:path/".into(),
            "pages" => format!("/:path/:basename{ending}"),
            _ => format!("/:collection/:path{ending}"),
        });
        let slug = sheet.front.peek("slug").unwrap_or(name.into());
        let hyphenated = |text: &str, others: &regex::Regex| others.replace_all(text, "-").trim_matches('-').to_owned();
        let plain = |text: &str| hyphenated(text, pattern!(r"[^\p{M}\p{L}\p{Nd}]+")).to_lowercase();
        let joined = |change: &dyn Fn(&str) -> String| {
            let mut seen = HashSet::new();
            categories
                .iter()
                .map(|own| change(own))
                .filter(|own| seen.insert(own.clone()))
                .collect::<Vec<_>>()
                .join("/")
        };
        let value = |name: &str| match name {
            "output_ext" => Some(".html".into()),
            "collection" => Some(entry.kind.into()),
            "path" if entry.kind == "pages" => Some(entry.folders.join("/")),
            "path" => Some([&entry.folders[..], &[entry.stem]].concat().join("/")),
            "basename" => Some(entry.stem.into()),
            "name" => Some(plain(entry.stem)),
            "slug" => Some(plain(&slug)),
            "title" => Some(hyphenated(&slug, pattern!(r"[^\p{M}\p{L}\p{Nd}._~!$&'()+,;=@]+"))),
            "categories" => Some(joined(&str::to_lowercase)),
            "slugified_categories" => Some(joined(&plain)),
            _ => DATE_PLACEHOLDERS
                .iter()
                .find(|(own, _)| *own == name)
                .zip(date)
                .map(|((_, format), date)| date.format(format).to_string()),
        };
        let filled = pattern!(r":([a-z]+(?:_[a-z]+)*)").replacen(&pattern, MAX_PLACEHOLDERS, |found: &Captures| {
            value(&found[1]).unwrap_or_else(|| found[0].into())
        });
        path_of(&[&self.base, &filled])
    }
}
