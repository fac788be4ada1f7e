//! Makes an article of its pages, with their links and files at the new addresses.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::{Value, json};

use super::{
    Content, Page,
    files::{Carried, Files},
    links::Target,
    markup,
    plan::{Article, staged},
    write::Writer,
};
use crate::{
    domain::{
        Action, Kind, Locale, Result, Slug, Tag, Time,
        media::{mentions, with_addresses},
        model::Type,
    },
    features::{
        accounts::ImportAuthor,
        articles::{
            MAX_SUMMARY_CHARS, TextInput, import_survey,
            incoming::{Incoming, IncomingSlug, IncomingText},
        },
    },
    transfer::{
        EMPTY_BODY, Import,
        markdown::{is_exported_file, is_used_key},
    },
};

impl Writer<'_> {
    pub async fn compose(&mut self, run: &Import<'_>, article: &Article) -> anyhow::Result<Incoming> {
        let (original, now) = (&self.site.pages[article.pages[0]], run.app.clock.now());
        let model = run.app.model();
        let own_type = model.type_of(original.type_id);
        let mut incoming = Incoming {
            source: format!("{}{}", self.site.prefix, article.key),
            author: run.author.clone(),
            kind: own_type.and_then(Type::kind).unwrap_or(original.kind),
            type_id: original.type_id,
            parent: article.parent.as_ref().map(|key| format!("{}{key}", self.site.prefix)),
            is_home: original.placing.is_home,
            noindex: original.noindex,
            expires_at: None,
            is_part: !self.site.is_whole && original.keys.len() > 1,
            last_public_slugs: Vec::new(),
            texts: Vec::new(),
            old_slugs: Vec::new(),
            tags: Vec::new(),
            cover_id: None,
            is_draft: !original.is_public(),
            date: original.date,
            may_suffix: self.site.gives_way,
            origin: None,
        };
        let kept_keys = match article.earlier.filter(|_| self.site.is_whole) {
            Some(id) => import_survey::metadata_keys(run.app, id).await?,
            None => HashSet::new(),
        };
        for (at, page) in article.pages.iter().map(|&at| (at, &self.site.pages[at])) {
            let (mut content, mut staged, mut values) = (self.site.content(page)?, staged(original, page, now), None);
            if let Some(own) = own_type {
                let filled = self.fill(run, &article.key, page, own, &content, incoming.texts.is_empty()).await?;
                if !filled.lacking.is_empty() && !incoming.is_draft {
                    let names = filled.lacking.join("`, `").replace("values.", "");
                    run.report.note(
                        page.place(),
                        format!("It lacks `{names}`, which its type requires, and so is not public here."),
                    );
                    if incoming.texts.is_empty() { incoming.is_draft = true } else { staged = Some(None) }
                }
                values = Some(filled.values);
            }
            self.choose_metadata(&mut content, &kept_keys);
            incoming.cover_id =
                incoming.cover_id.or(self.localise(run, page, &mut content).await?.filter(|_| staged.is_none()));
            if incoming.texts.is_empty() {
                incoming.tags = fitting_tags(run, page, &mut content);
                incoming.expires_at = content.expires_at.map(Time);
                if let Some((email, name)) = content.author.take().filter(|_| run.actor.allows(Action::Reassign)) {
                    self.summary.authors.insert(email.clone());
                    incoming.author = ImportAuthor { email, name };
                }
            } else if !content.tags.is_empty() && content.tags != incoming.tags && content.own.is_none() {
                // Tags belong to the article, so a translation's own tags are kept in its metadata.
                keep_in_metadata(&mut content.metadata, "tags", json!(content.tags));
            }
            if content.expires_at.is_some() && content.expires_at.map(Time) != incoming.expires_at {
                run.report.note(
                    page.place(),
                    "It expires apart from its original, which a translation cannot. Withdraw it then.",
                );
            }
            if let Some(long) = content.summary.take_if(|summary| summary.chars().count() > MAX_SUMMARY_CHARS) {
                run.report.note(page.place(), "Its summary is too long, and went to the metadata.");
                keep_in_metadata(&mut content.metadata, "excerpt", long.into());
            }
            self.account_for(run, at, &content, state(original, staged, now));
            let name = self.name_as_old_slug(run, at, article.pages[0], &mut content).filter(|_| staged.is_none());
            let own = content.own.take();
            incoming.old_slugs.extend(own.iter().flat_map(|own| &own.old_slugs).filter_map(|old| {
                Some(IncomingSlug {
                    slug: old.slug.clone(),
                    locale: Locale::parse_leniently(&old.locale).ok()?,
                    public: old.public,
                    tombstoned: old.tombstoned,
                })
            }));
            let old_slugs = content.old_slugs.into_iter().filter(|_| staged.is_none() && incoming.kind != Kind::Data);
            incoming.old_slugs.extend(old_slugs.map(|slug| IncomingSlug {
                slug,
                locale: page.locale.clone(),
                public: true,
                tombstoned: false,
            }));
            // A draft's name is only a working title, so it is not public.
            incoming.old_slugs.extend(name.map(|slug| IncomingSlug {
                slug,
                locale: page.locale.clone(),
                public: original.is_public(),
                tombstoned: false,
            }));
            if let Some(own) = &own {
                incoming.noindex |= own.noindex;
                let last_public = own.last_public_slug.as_deref().and_then(|slug| Slug::parse_old(slug).ok());
                incoming.last_public_slugs.extend(last_public.map(|slug| (page.locale.clone(), slug)));
            }
            let needs_body = content.body.trim().is_empty() && original.kind == Kind::Post && own_type.is_none();
            incoming.origin = incoming.origin.or(own.as_ref().and_then(|own| own.origin.clone()));
            incoming.texts.push(IncomingText {
                locale: page.locale.clone(),
                text: TextInput {
                    title: Some(if content.title.is_empty() { page.name.clone() } else { content.title }),
                    body: Some(if needs_body { EMPTY_BODY.into() } else { content.body }),
                    folder: own.as_ref().map(|own| own.folder.clone()),
                    summary: Some(content.summary),
                    metadata: Some(content.metadata),
                    values,
                    ..Default::default()
                },
                slug: self.plan.slugs[at].clone(),
                slug_is_custom: own.as_ref().is_none_or(|own| own.custom_slug),
                slug_was_public: own.as_ref().is_some_and(|own| own.was_public),
                staged,
                updated_at: content.updated_at.map(Time),
                base: own.and_then(|own| own.base),
                feed_id: content.feed_id,
            });
        }
        Ok(incoming)
    }

    /// The page's name, where its slug differs and the name should still answer. Drops old slugs that others own.
    fn name_as_old_slug(&self, run: &Import, at: usize, original: usize, content: &mut Content) -> Option<String> {
        let (page, planned) = (&self.site.pages[at], &self.plan.slugs[at]);
        let is_free = |old: &String| {
            Slug::parse_old(old).ok().and_then(|old| self.owners.get(&old)).is_none_or(|&owner| owner == original)
        };
        content.old_slugs.retain(is_free);
        let derived = Slug::parse_given(&page.name, &page.locale, run.app.config.slug_style);
        let name = Slug::parse_old(&page.name)
            .ok()
            .filter(|_| page.placing.segment.is_none())?
            .under(&page.placing.prefix)
            .ok()
            .filter(|name| name != planned)?
            .to_string();
        (is_free(&name) && (page.is_public() || derived == Ok(planned.segment()))).then_some(name)
    }

    /// Gives the text its new links and files. Returns the id of its cover.
    pub(super) async fn localise(
        &mut self,
        run: &Import<'_>,
        page: &Page,
        content: &mut Content,
    ) -> Result<Option<i64>> {
        let mut hrefs = BTreeSet::new();
        let metadata = content.metadata.as_ref().filter(|_| content.own.is_some()).map(Value::to_string);
        // An exported text is kept byte for byte, except for the paths to its files.
        if content.own.is_some() {
            for text in [Some(&content.body), metadata.as_ref()].into_iter().flatten() {
                hrefs
                    .extend(mentions(text).map(|one| text[one.range].to_owned()).filter(|href| is_exported_file(href)));
            }
        } else {
            markup::with_destinations(&content.body, |href| {
                hrefs.insert(href.to_owned());
                None
            });
        }
        let mut new = HashMap::new();
        for href in hrefs.into_iter().filter(|href| markup::with_page_links(href, |_| String::new()) == *href) {
            let address = match self.links.target(page, &href) {
                Some(Target::Page(address)) => Some(address),
                file => self.carry(run, page, &href, file).await?.map(|file| file.url),
            };
            new.extend(address.map(|address| (href, address)));
        }
        if content.own.is_some() {
            let change = |text: &str| with_addresses(text, |one| new.get(&text[one.range.clone()]).cloned());
            content.body = change(&content.body);
            content.metadata = metadata.and_then(|json| serde_json::from_str(&change(&json)).ok());
        } else {
            let body = markup::with_destinations(&content.body, |href| new.get(href).cloned());
            content.body = markup::with_page_links(&body, |name| {
                self.links.page_named(page, name).unwrap_or_else(|| {
                    run.report.note(page.place(), format!("It links to `{name}`, which is no page that was imported."));
                    name.replace(' ', "%20")
                })
            });
        }
        let Some((href, alt)) = content.cover.take() else { return Ok(None) };
        let file = match Files::in_library(run, &href).await?.filter(|_| !self.site.is_whole) {
            None => self.carry(run, page, &href, self.links.target(page, &href)).await?,
            known => known,
        };
        let id = file.filter(|file| file.is_image).and_then(|file| file.id);
        if let Some((id, alt)) = id.zip(alt) {
            self.files.describe(run, id, &page.locale, &alt).await?;
        }
        Ok(id)
    }

    pub(super) async fn carry(
        &mut self,
        run: &Import<'_>,
        page: &Page,
        href: &str,
        target: Option<Target>,
    ) -> Result<Option<Carried>> {
        let Some(Target::File(places, address)) = target else { return Ok(None) };
        let Some(file) = self.files.carry(run, self.site, page.place(), href, &places).await? else { return Ok(None) };
        let is_public = page.is_public() && page.date.is_none_or(|date| date <= run.app.clock.now());
        if let Some(path) = places.iter().find(|path| path.is_file()).filter(|_| is_public && !is_exported_file(href)) {
            self.keep_file_addresses(page.place(), self.site.served_at(path, address.as_slice()), &file);
        }
        Ok(Some(file))
    }

    /// Leaves behind the front matter that was not asked for, since metadata is public. `kept` is what an earlier run stored.
    fn choose_metadata(&mut self, content: &mut Content, kept: &HashSet<String>) {
        let Some(Value::Object(entries)) = content.metadata.as_mut().filter(|_| content.own.is_none()) else { return };
        entries.retain(|key, _| {
            let is_asked = self.site.metadata.iter().any(|own| own == "all" || own.eq_ignore_ascii_case(key))
                || kept.contains(key);
            self.summary.keys.add((!is_asked && !is_used_key(key)).then(|| key.clone()));
            is_asked
        });
        content.metadata.take_if(|own| *own == json!({}));
    }

    fn account_for(&mut self, run: &Import, at: usize, content: &Content, state: &str) {
        let (page, left) = (&self.site.pages[at], content.left.iter().map(String::as_str).collect::<BTreeSet<_>>());
        self.summary.markup.add(content.left.iter().cloned());
        let left = Vec::from_iter(left).join(", ");
        if run.dry_run {
            let (old, new) = (page.addresses.first().cloned(), self.links.address_of(at).unwrap_or_default());
            run.report.plan(&[
                &old.unwrap_or_else(|| page.file.display().to_string()),
                &new,
                page.locale.as_str(),
                state,
                &left,
            ]);
        } else if !left.is_empty() {
            run.report.note(page.place(), format!("Left unconverted: `{left}`."));
        }
    }
}

fn state(original: &Page, staged: Option<Option<Time>>, now: Time) -> &'static str {
    match staged {
        Some(None) => "staged",
        Some(Some(_)) => "staged and scheduled",
        None if !original.is_public() => "draft",
        None if original.date > Some(now) => "scheduled",
        None => "published",
    }
}

/// Returns the tags that fit the fixed limits. The rest go to the metadata, so that the page is still imported.
fn fitting_tags(run: &Import, page: &Page, content: &mut Content) -> Vec<String> {
    let (mut tags, mut distinct, mut spare) = (Vec::new(), Vec::new(), Vec::new());
    for name in std::mem::take(&mut content.tags) {
        distinct.push(name.clone());
        let count = Tag::parse_list(&distinct).map(|parsed| parsed.len());
        if count.is_ok() { &mut tags } else { &mut spare }.push(name);
        distinct.truncate(count.unwrap_or(distinct.len() - 1));
    }
    if !spare.is_empty() {
        run.report.note(page.place(), "Tags that are too many or too long went to the metadata.");
        keep_in_metadata(&mut content.metadata, "moreTags", spare.into());
    }
    tags
}

fn keep_in_metadata(metadata: &mut Option<Value>, key: &str, value: Value) {
    if let Some(entries) = metadata.get_or_insert(json!({})).as_object_mut() {
        entries.insert(key.into(), value);
    }
}
