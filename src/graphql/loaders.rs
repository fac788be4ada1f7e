//! Per-request loaders, which keep the number of statements from growing with the page.

use std::sync::Arc;

use serde_json::Value;

use super::loader::{Level, Loader, Source};
use crate::{
    domain::{Actor, MAX_PAGE_SIZE},
    features::{
        App,
        accounts::{
            self,
            bios::{self, Bio},
            keys::{self, ApiKey},
        },
        addresses::{self, OldSlug, text_links},
        articles::{
            self, Neighbours, Staged,
            revisions::{self, Version},
            sources,
            tags::{self, ArticleTag, Label},
        },
        content::{self, Article, Author, InEveryLanguage, Translation},
        links::{
            clicks::{self, DayRow},
            sources::{ClickCount, answers},
        },
        media::{self, Description, Media},
        pins,
    },
};

/// A page of `linkedFrom` is read as the least of these that holds it.
const LINKED_FROM_SIZES: [usize; 3] = [4, 20, MAX_PAGE_SIZE];

pub struct Loaders {
    pub authors: Loader<Author>,
    pub api_keys: Loader<Vec<ApiKey>>,
    pub bios: Loader<Vec<Bio>>,
    pub labels: Loader<Vec<Label>>,
    pub avatars: Loader<i64>,
    pub media: Loader<Media>,
    pub descriptions: Loader<Vec<Description>>,
    pub used_by: Loader<Vec<Article>>,
    pub link_days: Loader<Vec<DayRow>>,
    /// By a question about a link.
    pub link_sources: Loader<Vec<ClickCount>>,
    /// By article.
    pub published: Loader<InEveryLanguage>,
    /// For each of [`LINKED_FROM_SIZES`].
    linked_from: [Loader<Vec<Article>>; 3],
    pub translations: Loader<Vec<Translation>>,
    pub history: Loader<Vec<OldSlug>>,
    pub pinned: Loader<()>,
    pub tags: Loader<Vec<ArticleTag>>,
    pub staged: Loader<Vec<Staged>>,
    pub set_aside: Loader<Vec<Staged>>,
    /// By translation.
    /// These two are without and with `strict`.
    pub neighbours: [Loader<Neighbours>; 2],
    pub related: [Loader<Vec<i64>>; 2],
    pub revision_ids: Loader<Vec<i64>>,
    pub sources: Loader<i64>,
    /// By revision.
    pub versions: Loader<Version>,
    pub current_sources: Loader<()>,
    pub html: Loader<String>,
    pub bodies: Loader<String>,
    pub metadata: Loader<Value>,
}

impl Loaders {
    pub fn new(app: &Arc<App>, actor: Actor) -> Self {
        let source = Source::new(app.clone(), actor);
        Self {
            authors: Loader::new(&source, Level::Leaf, |app, _, ids| Box::pin(accounts::authors(app, ids))),
            published: Loader::new(&source, Level::Articles, |app, _, ids| {
                Box::pin(content::published_by_ids(app, ids))
            }),
            linked_from: [linked_from::<0>(&source), linked_from::<1>(&source), linked_from::<2>(&source)],
            neighbours: [
                Loader::new(&source, Level::Nearby, |app, _, ids| Box::pin(articles::neighbours(app, ids, false))),
                Loader::new(&source, Level::Nearby, |app, _, ids| Box::pin(articles::neighbours(app, ids, true))),
            ],
            related: [
                Loader::new(&source, Level::Nearby, |app, _, ids| Box::pin(articles::related(app, ids, false))),
                Loader::new(&source, Level::Nearby, |app, _, ids| Box::pin(articles::related(app, ids, true))),
            ],
            bios: Loader::new(&source, Level::Labels, |app, _, ids| Box::pin(bios::of_accounts(app, ids))),
            labels: Loader::new(&source, Level::Labels, |app, _, ids| Box::pin(tags::labels_of(app, ids))),
            avatars: Loader::new(&source, Level::Labels, |app, _, ids| Box::pin(media::avatars(app, ids))),
            media: Loader::new(&source, Level::Files, |app, _, ids| Box::pin(media::by_ids(app, ids))),
            descriptions: Loader::new(&source, Level::Descriptions, |app, _, ids| {
                Box::pin(media::descriptions(app, ids))
            }),
            used_by: Loader::new(&source, Level::Linking, |app, actor, ids| Box::pin(media::used_by(app, actor, ids))),
            api_keys: Loader::new(&source, Level::Parts, |app, _, ids| Box::pin(keys::of_accounts(app, ids))),
            translations: Loader::new(&source, Level::Parts, |app, actor, ids| {
                Box::pin(content::translations_of(app, actor, ids))
            }),
            link_sources: Loader::new(&source, Level::Parts, |app, _, questions| Box::pin(answers(app, questions))),
            link_days: Loader::new(&source, Level::Parts, |app, _, ids| Box::pin(clicks::recent(app, ids))),
            history: Loader::new(&source, Level::Parts, |app, actor, ids| {
                Box::pin(addresses::history_of(app, actor, ids))
            }),
            pinned: Loader::new(&source, Level::Parts, |app, actor, ids| {
                Box::pin(
                    async move { Ok(pins::among(app, actor, ids).await?.into_iter().map(|id| (id, ())).collect()) },
                )
            }),
            tags: Loader::new(&source, Level::Parts, |app, actor, ids| Box::pin(tags::tags_of(app, actor, ids))),
            staged: Loader::new(&source, Level::Parts, |app, actor, ids| {
                Box::pin(articles::staged_of(app, actor, ids))
            }),
            set_aside: Loader::new(&source, Level::Parts, |app, actor, ids| {
                Box::pin(articles::set_aside_of(app, actor, ids))
            }),
            sources: Loader::new(&source, Level::RevisionIds, |app, actor, ids| {
                Box::pin(sources::of_translations(app, actor, ids))
            }),
            current_sources: Loader::new(&source, Level::Leaf, |app, _, ids| Box::pin(sources::current(app, ids))),
            revision_ids: Loader::new(&source, Level::RevisionIds, |app, actor, ids| {
                Box::pin(revisions::ids_of(app, actor, ids))
            }),
            versions: Loader::new(&source, Level::Versions, |app, _, ids| Box::pin(revisions::by_ids(app, ids))),
            html: Loader::new(&source, Level::Leaf, |app, _, ids| Box::pin(articles::html(app, ids))),
            bodies: Loader::new(&source, Level::Leaf, |app, _, ids| Box::pin(content::bodies(app, ids))),
            metadata: Loader::new(&source, Level::Leaf, |app, _, ids| Box::pin(content::metadata(app, ids))),
        }
    }

    pub fn linked_from(&self, size: usize) -> &Loader<Vec<Article>> {
        &self.linked_from[LINKED_FROM_SIZES.partition_point(|&own| own < size)]
    }
}

fn linked_from<const AT: usize>(source: &Arc<Source>) -> Loader<Vec<Article>> {
    Loader::new(source, Level::Linking, |app, actor, ids| {
        Box::pin(text_links::linked_from(app, actor, ids, LINKED_FROM_SIZES[AT]))
    })
}
