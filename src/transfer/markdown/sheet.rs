//! One file, read as one translation by the front matter that generators share.

use std::{
    io::Read,
    path::{Component, Path, PathBuf},
};

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::Value;

use super::{
    Own,
    front_matter::{self, Fault, FrontMatter, scalar, switch},
    paths,
    tree::Tree,
};
use crate::{
    domain::{
        Kind, Locale, Problem, Time, markdown,
        model::{Id, Object},
    },
    features::articles::IMPORT_ALLOWANCE,
    transfer::{
        BadUtf8, Dates, Import,
        address::check_derived,
        dates::{Dated, instant},
        decoded, html, is_address, last_segment,
        loose_values::field_for,
        report::Place,
        site::{Content, Page, Placing, State, markup::outside_code},
        with_slash,
    },
};

/// The keys that mean something in an export, and so cannot stand for metadata there.
pub const KEYS: &[&str] = &[
    "expiryDate",
    "unpublishDate",
    "headless",
    "password",
    "unlisted",
    "title",
    "slug",
    "lang",
    "locale",
    "language",
    "translationKey",
    "date",
    "pubDate",
    "publishDate",
    "draft",
    "published",
    "tags",
    "tag",
    "categories",
    "category",
    "summary",
    "description",
    "aliases",
    "redirect_from",
    "permalink",
    "url",
    "perene",
    "cover",
    "coverAlt",
];
const COVER_KEYS: &[&str] = &[
    "cover",
    "coverImage",
    "cover_image",
    "heroImage",
    "featured_image",
    "featuredImage",
    "feature_image",
    "image",
    "images",
    "thumbnail",
    "banner",
];
const UPDATE_KEYS: &[&str] = &["lastmod", "modified", "last_modified_at", "updatedDate", "lastUpdated", "updated"];
/// The keys that order siblings. Some hold the number under `order`.
const ORDER_KEYS: &[&str] = &["weight", "sidebar_position", "nav_order", "menu_order", "sidebar", "eleventyNavigation"];
const EXPIRY_KEYS: &[&str] = &["expiryDate", "unpublishDate"];
const PROJECT_FILES: &[&str] = &["README", "CHANGELOG", "CONTRIBUTING", "CODE_OF_CONDUCT", "LICENSE"];

/// Whether an import makes use of a key that it leaves among the front matter.
pub fn is_used_key(key: &str) -> bool {
    [KEYS, COVER_KEYS, UPDATE_KEYS, ORDER_KEYS].iter().copied().flatten().any(|own| own.eq_ignore_ascii_case(key))
}

pub struct Sheet {
    pub file: PathBuf,
    /// The file's path within the site.
    pub path: PathBuf,
    pub front: FrontMatter,
    pub body: String,
    /// The names of markup that was not converted.
    pub left: Vec<String>,
    pub own: Option<Own>,
    lines: Vec<(String, u64)>,
}

/// What a generator's own rules say of a file.
pub struct Facts {
    /// A key that the page shares with its translations.
    pub group: String,
    /// The page's locale, or `None` if its front matter decides.
    pub locale: Option<Locale>,
    pub kind: Kind,
    /// The name that the slug is made from, unless the front matter gives a slug.
    pub name: String,
    pub state: State,
    /// Whether the source itself marks the page as hidden.
    pub is_withheld: bool,
    /// The date to use unless the front matter gives one.
    pub date: Option<Dated>,
    /// The page's addresses on the old site, the main one first.
    pub addresses: Vec<String>,
    pub tags: Vec<String>,
    /// Whether the file is a list or a home page, which without a text is a page only in a tree.
    pub needs_text: bool,
}

impl Facts {
    pub fn new(group: impl Into<String>, name: &str, kind: Kind, addresses: Vec<String>) -> Self {
        let (state, needs_text) = (State::Public, name.is_empty());
        let name = if needs_text { "home" } else { name }.into();
        Self {
            group: group.into(),
            locale: None,
            kind,
            name,
            state,
            is_withheld: false,
            date: None,
            addresses,
            tags: Vec::new(),
            needs_text,
        }
    }

    /// Hides a public page with `state`. A page that is already hidden keeps its first reason.
    pub fn hide_if(&mut self, is_hidden: bool, state: State) {
        self.is_withheld |= is_hidden && state == State::Draft;
        if is_hidden && self.state == State::Public {
            self.state = state;
        }
    }
}

impl Sheet {
    pub fn read(run: &Import, file: &Path, path: &Path) -> Result<Self, Fault> {
        let source = read_text(run, file)?;
        let (mut front, body) = front_matter::split(&source)?;
        let body_line = source[..source.len() - body.len()].matches('\n').count() as u64 + 1;
        let lines = ["title", "slug", "summary", "tags"]
            .map(|key| (key.into(), front.line_of(key)))
            .into_iter()
            .chain([("body".into(), body_line)])
            .collect();
        let own = front.take("perene").map(serde_json::from_value::<Own>).transpose();
        let own = own.map_err(|cause| Fault(front.line_of("perene"), format!("`perene` cannot be read: {cause}.")))?;
        // An exported body is kept byte for byte. In other files CRLF comes from the editor, and comments were not public.
        let body = if own.is_some() { body.to_owned() } else { without_comments(&body.replace("\r\n", "\n")) };
        Ok(Self { file: file.into(), path: path.into(), front, body, left: Vec::new(), own, lines })
    }

    pub fn is_about_the_project(&self) -> bool {
        !self.front.is_present()
            && self.path.file_stem().is_some_and(|stem| PROJECT_FILES.iter().any(|name| stem == *name))
    }

    /// Reads the date from the first of `keys` that is present and is not a boolean.
    pub fn date(&self, dates: Dates, keys: &[&str]) -> Result<Option<Dated>, Fault> {
        let found =
            keys.iter().find_map(|key| Some((key, self.front.peek(key).filter(|text| switch(text).is_none())?)));
        found.map(|(key, text)| dates.read(&text).map_err(|cause| Fault(self.front.line_of(key), cause))).transpose()
    }

    /// Jekyll splits a plural key's text at spaces, and takes a singular one whole.
    pub fn terms(&mut self, plural: &str, singular: &str) -> Result<Vec<String>, Fault> {
        fn several(text: &str) -> Vec<&str> {
            if text.contains(',') { text.split(',').collect() } else { text.split_whitespace().collect() }
        }
        Ok([self.front.list(plural, several)?, self.front.list(singular, one)?].concat())
    }

    /// The page's earlier addresses, as its front matter writes them.
    pub fn aliases(&self) -> Vec<String> {
        ["aliases", "redirect_from"]
            .iter()
            .flat_map(|key| front_matter::texts(self.front.get(key)))
            .filter(|alias| !alias.trim().is_empty())
            .collect()
    }

    /// Returns `None` for a file without text that either needs one or has no title.
    pub fn into_page(mut self, tree: &Tree, mut facts: Facts) -> Result<Option<(Page, Content)>, Fault> {
        let is_typed = self.type_by_folder(tree).is_some();
        let (earlier, has_text) =
            (paths::facts(&self.path), self.own.is_some() || is_typed || !self.body.trim().is_empty());
        let may_be_section = !tree.site.is_plain && !tree.site.is_flat;
        if !has_text && if facts.needs_text { !may_be_section } else { self.front.peek("title").is_none() } {
            return Ok(None);
        }
        facts.addresses.first().map_or(Ok(()), |own| check_derived(own, 1)).map_err(|cause| Fault(1, cause))?;
        let (type_id, values) = self.typed(tree)?;
        let (date, expires_at) = self.publication(tree, &mut facts)?;
        // An export's aliases are whole slugs, and those that someone added to it may be addresses.
        let as_slug = |alias: String| if is_address(&alias) { last_segment(&alias) } else { alias };
        let exported_aliases = self.aliases().into_iter().map(as_slug).collect();
        let old_slugs = Some(self.old_slugs()).filter(|_| self.own.is_none()).unwrap_or(exported_aliases);
        let mut plain = |keys: &[&str]| self.front.text(keys).map(|found| found.map(|(text, _)| text));
        let (title, slug, key) = (plain(&["title"])?, plain(&["slug"])?, plain(&["translationKey"])?);
        let mut summary = plain(&["summary", "description"])?;
        if summary.is_none() && self.own.is_none() && self.front.get("excerpt").is_string() {
            summary = self.front.text(&["excerpt"])?.map(|(text, _)| text);
        }
        let said =
            self.front.text(&["lang", "locale", "language"])?.filter(|_| facts.locale.is_none()).map(|(tag, line)| {
                Locale::parse_leniently(&tag)
                    .map_err(|error| Fault(line, format!("`{tag}` is no language. {}", Problem::from(error))))
            });
        let is_plain = facts.group.is_empty();
        let locale = facts
            .locale
            .or(said.transpose()?)
            .or(earlier.locale.filter(|_| is_plain))
            .unwrap_or(tree.site.default_locale.clone());
        if paths::is_html(&self.path) {
            self.body = html::to_markdown(&self.body).map_err(|cause| Fault(1, cause))?;
        }
        let name = slug.as_deref().map(last_segment).filter(|slug| !slug.is_empty()).unwrap_or(facts.name);
        let old_keys = [format!("/{}", earlier.place), key.clone().unwrap_or(earlier.name)];
        let own_key = (!is_plain).then(|| format!("page {} {locale}", facts.group));
        let kind = match &self.own {
            Some(own) if own.is_page => Kind::Page,
            None if date.is_none() && !tree.site.is_plain => Kind::Page,
            _ => facts.kind,
        };
        facts.tags.retain(|tag| Locale::named_by(tag).is_none_or(|named| named.language() != locale.language()));
        let page = Page {
            group: if is_plain { old_keys[1].clone() } else { key.unwrap_or(facts.group) }.into(),
            keys: own_key.into_iter().chain(old_keys).map(Into::into).collect(),
            state: facts.state,
            type_id,
            is_withheld: facts.is_withheld,
            date: date.map(instant),
            addresses: facts.addresses.iter().map(|address| with_slash(address)).collect(),
            has_text,
            is_original: self.own.as_ref().is_some_and(|own| own.is_default),
            placing: match &self.own {
                Some(own) => own.placing(slug.as_deref().unwrap_or_default()),
                None => {
                    Placing { order: self.order().filter(|_| may_be_section).unwrap_or(i64::MAX), ..Placing::default() }
                }
            },
            ..Page::new(self.file.as_path().into(), locale, kind, name)
        };
        let dated_slug = earlier.dated_slug.filter(|_| slug.is_none() && page.state == State::Public);
        let content = Content {
            title: title.or_else(|| self.take_heading()).filter(|title| !title.trim().is_empty()).unwrap_or_default(),
            summary,
            tags: [self.terms("tags", "tag")?, self.terms("categories", "category")?, facts.tags].concat(),
            old_slugs: old_slugs.into_iter().chain(dated_slug).collect(),
            cover: self.cover(),
            updated_at: self
                .date(tree.dates, UPDATE_KEYS)
                .ok()
                .flatten()
                .filter(|_| self.own.is_none())
                .map(|date| instant(date).0),
            metadata: self
                .own
                .as_mut()
                .and_then(|own| own.metadata.take())
                .or((!self.front.rest.is_empty()).then_some(Value::Object(self.front.rest))),
            values,
            author: None,
            expires_at: expires_at.map(|time| time.0),
            feed_id: None,
            body: self.body,
            left: self.left,
            lines: self.lines,
            own: self.own,
        };
        Ok(Some((page, content)))
    }

    /// The type of the innermost folder that `--type` names. The page that lists a folder is not one of its kind.
    fn type_by_folder(&self, tree: &Tree) -> Option<Id> {
        let stem = self.path.file_name()?.to_str()?.split('.').next()?;
        let own = tree
            .site
            .types
            .iter()
            .filter(|(folder, _)| paths::lies_in(&self.path, folder))
            .max_by_key(|(folder, _)| folder.len());
        own.filter(|(folder, _)| {
            stem != "_index" && !(stem == "index" && self.path.parent().is_some_and(|own| own.ends_with(folder)))
        })
        .map(|(_, id)| *id)
    }

    /// The page's type, and what its front matter has for that. Those keys are no metadata.
    fn typed(&mut self, tree: &Tree) -> Result<(Option<Id>, Object), Fault> {
        let model = tree.run.app.model();
        if let Some(Own { type_name: Some(name), values, .. }) = &mut self.own {
            let own =
                model.article_type(name).map_err(|problem| Fault(self.front.line_of("perene"), problem.to_string()))?;
            return Ok((Some(own.id), std::mem::take(values)));
        }
        let Some(own) = model.type_of(self.type_by_folder(tree)) else { return Ok((None, Object::new())) };
        let nested = ["params", "extra"].into_iter().filter_map(|key| self.front.get(key).as_object()).flatten();
        let mut values = Object::new();
        for (key, value) in nested.chain(&self.front.rest) {
            if let Some(field) = field_for(own, key) {
                self.lines.push((format!("values.{}", field.name), self.front.line_of(key)));
                values.insert(field.name.clone(), value.clone());
            }
        }
        self.front.rest.retain(|key, _| field_for(own, key).is_none() || is_used_key(key) || key == "excerpt");
        Ok((Some(own.id), values))
    }

    /// Settles the page's state, and returns its date and a future expiry. Jekyll's `published` is a boolean, and Hugo's is a date.
    fn publication(&mut self, tree: &Tree, facts: &mut Facts) -> Result<(Option<Dated>, Option<Time>), Fault> {
        if self.front.peek("draft").is_some() && self.front.says("draft").is_none() {
            return Err(Fault(self.front.line_of("draft"), "`draft` must be true or false.".into()));
        }
        facts.hide_if(
            self.front.says("draft") == Some(true) || self.front.says("published") == Some(false),
            State::Draft,
        );
        facts.hide_if(self.front.is_code(), State::Unsure("Its front matter is code, which may hide it."));
        let keys = ["publishDate", "pubDate", "published", "date"];
        let date = self.date(tree.dates, &keys)?;
        let used = keys.into_iter().find(|key| self.front.peek(key).is_some_and(|text| switch(&text).is_none()));
        used.into_iter().chain(["draft", "published"]).for_each(|key| drop(self.front.take(key)));
        let (date, now) = (date.or(facts.date), tree.run.app.clock.now());
        let expiry = self.date(tree.dates, EXPIRY_KEYS)?.map(instant);
        let is_over = expiry.is_some_and(|at| at <= date.map_or(now, instant).max(now));
        facts.hide_if(is_over, State::Draft);
        if self.own.is_some() {
            self.front.take("expiryDate");
        } else {
            facts.hide_if(self.front.take_password(), State::Draft);
        }
        Ok((date, expiry.filter(|_| !is_over)))
    }

    /// The place among its siblings that the front matter gives. A fraction puts a page between two others.
    fn order(&self) -> Option<i64> {
        let values = ORDER_KEYS.iter().map(|key| self.front.get(key)).map(|value| value.get("order").unwrap_or(value));
        let number = values.filter_map(scalar).find_map(|text| text.parse::<f64>().ok())?;
        Some((number * 1000.0) as i64)
    }

    /// The last part of each old address becomes an old slug, for front ends that look up only slugs.
    fn old_slugs(&mut self) -> Vec<String> {
        let own = ["permalink", "url"]
            .iter()
            .filter_map(|key| self.front.get(key).as_str())
            .filter(|address| !address.contains([':', '{']));
        let slugs = self
            .aliases()
            .iter()
            .map(String::as_str)
            .chain(own)
            .map(last_segment)
            .filter(|slug| !slug.is_empty())
            .collect();
        ["aliases", "redirect_from"].iter().for_each(|key| drop(self.front.take(key)));
        slugs
    }

    /// Returns the first heading, and removes it from the body if nothing precedes it and the file is not an export.
    fn take_heading(&mut self) -> Option<String> {
        let title = markdown::first_heading(&self.body)?;
        let first = Parser::new(&self.body).into_offset_iter().next();
        if let Some((Event::Start(Tag::Heading { .. }), range)) = first.filter(|_| self.own.is_none()) {
            self.body = self.body[range.end..].trim_start_matches('\n').into();
        }
        Some(title)
    }

    fn cover(&mut self) -> Option<(String, Option<String>)> {
        if self.own.is_some() {
            self.front.peek("cover").filter(|path| super::is_exported_file(path))?;
            return Some((scalar(&self.front.take("cover")?)?, self.front.take("coverAlt").as_ref().and_then(scalar)));
        }
        COVER_KEYS.iter().map(|key| self.front.get(key)).find_map(|value| {
            let value = value.get(0).unwrap_or(value);
            let path = [value, &value["image"], &value["src"], &value["path"], &value["url"]]
                .into_iter()
                .find_map(Value::as_str)?;
            Some((path.into(), scalar(&value["alt"]).or(self.front.peek("coverAlt")))).filter(|_| !path.is_empty())
        })
    }
}

impl Tree<'_, '_> {
    /// Reads a file as a sheet. Returns `None` after reporting a file that cannot be used.
    pub fn open(&mut self, path: impl AsRef<Path>) -> Option<Sheet> {
        let (path, file) = (path.as_ref(), self.root.join(&path));
        if !self.holds(path) {
            return self.skip(path, "It is a link to a file outside the site's folder.");
        }
        let is_other_markup = !paths::is_markdown(path) && !paths::is_html(path);
        if is_other_markup && !self.is_judged {
            return self.skip(path, "It is not Markdown. Convert it to keep its address.");
        }
        self.opened.insert(path.components().filter(|part| *part != Component::CurDir).collect());
        // Markup that is not read here counts as left, so that the text comes from the built page.
        Sheet::read(self.run, &file, path)
            .map(|sheet| Sheet { left: Vec::from_iter(is_other_markup.then(|| "other markup".into())), ..sheet })
            .inspect_err(|Fault(line, cause)| self.run.report.fail(Place { file: &file, line: *line }, cause))
            .ok()
    }

    pub fn add(&mut self, sheet: Sheet, facts: Result<Facts, Fault>) -> anyhow::Result<()> {
        let (file, path) = (sheet.file.clone(), sheet.path.clone());
        match facts.and_then(|facts| sheet.into_page(self, facts)) {
            Ok(Some((page, content))) => self.site.add(page, &content)?,
            Ok(None) => _ = self.skip::<()>(path, "It has no text, and is no article."),
            Err(Fault(line, cause)) => self.run.report.fail(Place { file: &file, line }, cause),
        }
        Ok(())
    }
}

fn read_text(run: &Import, file: &Path) -> Result<String, Fault> {
    let unreadable = |cause: std::io::Error| Fault(1, format!("This file cannot be read as UTF-8 text: {cause}."));
    let bytes = std::fs::File::open(file).map_err(unreadable)?;
    let max_chars = run.app.config.max_body_chars as usize * IMPORT_ALLOWANCE;
    if bytes.metadata().map_err(unreadable)?.len() > run.max_page_bytes() as u64 {
        return Err(Fault(
            1,
            format!("This file is far longer than {max_chars} characters. Raise PERENE_MAX_BODY_CHARS."),
        ));
    }
    let mut text = String::new();
    decoded(bytes, BadUtf8::Kept).read_to_string(&mut text).map_err(unreadable)?;
    // Old Macs end a line with CR alone.
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
}

fn without_comments(body: &str) -> String {
    outside_code(body, pattern!("<!--"), |_, rest| rest.through(pattern!("-->")).map(|_| String::new()))
}

fn one(text: &str) -> Vec<&str> {
    vec![text]
}
