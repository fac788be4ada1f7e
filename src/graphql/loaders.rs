//! Per-request loaders, which keep the number of statements from growing with the page.

use std::sync::Arc;

use serde_json::Value;

use super::loader::{Batching, Level, Loader, by_argument};
use crate::{
    domain::{Actor, ClickDimension, Lineage, Preference, model::Values},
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
        content::{self, Article, Author, InEveryLanguage, Referenced, Translation},
        links::{
            clicks::{self, DayRow},
            sources::{ClickCount, of_links},
        },
        media::{self, Description, Media},
        pins,
    },
};

/// Declares each loader with its types, its level and what it calls.
macro_rules! loaders {
    ($($(#[$doc:meta])* $name:ident: $kind:ty = $level:ident, |$app:pat_param, $actor:pat_param, $keys:ident| $fetch:expr;)+) => {
        pub struct Loaders {
            pub batching: Arc<Batching>,
            $($(#[$doc])* pub $name: $kind,)+
        }

        impl Loaders {
            pub fn new(app: &Arc<App>, actor: Actor) -> Self {
                let batching = Batching::new(app.clone(), actor);
                Self { $($name: Loader::new(&batching, Level::$level, |$app, $actor, $keys| Box::pin($fetch)),)+ batching }
            }
        }
    };
}

loaders! {
    // By account.
    authors: Loader<Author> = Leaf, |app, _, ids| accounts::authors(app, ids);
    api_keys: Loader<Vec<ApiKey>> = Parts, |app, _, ids| keys::of_accounts(app, ids);
    bios: Loader<Vec<Bio>> = Labels, |app, _, ids| bios::of_accounts(app, ids);
    avatars: Loader<i64> = Labels, |app, _, ids| media::avatars(app, ids);

    // By tag.
    labels: Loader<Vec<Label>> = Labels, |app, _, ids| tags::labels_of(app, ids);

    // By file.
    media: Loader<Media> = Files, |app, _, ids| media::by_ids(app, ids);
    descriptions: Loader<Vec<Description>> = Descriptions, |app, _, ids| media::descriptions(app, ids);
    used_by: Loader<Vec<Article>> = Linking, |app, actor, ids| media::used_by(app, actor, ids);

    // By link.
    link_days: Loader<Vec<DayRow>> = Parts, |app, _, ids| clicks::recent(app, ids);
    /// The key holds the link's id, the dimension and the number of days.
    link_sources: Loader<Vec<ClickCount>, (i64, (ClickDimension, i32))> = Parts, |app, _, keys| {
        by_argument(keys, move |ids, (dimension, days)| async move { of_links(app, &ids, dimension, days).await })
    };

    // By article.
    published: Loader<InEveryLanguage> = Articles, |app, _, ids| content::published_by_ids(app, ids);
    referenced: Loader<Referenced, (i64, Preference)> = Referenced, |app, actor, keys| {
        by_argument(keys, move |ids, wanted| async move { content::referenced(app, actor, &ids, &wanted).await })
    };
    /// The key holds the parent's id, the wanted languages and the most children.
    children: Loader<Vec<Article>, (i64, (Preference, usize))> = Articles, |app, actor, keys| {
        by_argument(keys, move |ids, (wanted, size)| async move {
            articles::children(app, actor, &ids, &wanted, size).await
        })
    };
    /// The key holds the article's lineage and rank.
    positions: Loader<i64, (Lineage, i64)> = Parts, |app, _, places| articles::positions(app, places);
    /// The key holds the article's id and the size of the page.
    linked_from: Loader<Vec<Article>, (i64, usize)> = Linking, |app, actor, keys| {
        by_argument(keys, move |ids, size| async move { text_links::linked_from(app, actor, &ids, size).await })
    };
    translations: Loader<Vec<Translation>> = Parts, |app, actor, ids| content::translations_of(app, actor, ids);
    history: Loader<Vec<OldSlug>> = Parts, |app, actor, ids| addresses::history_of(app, actor, ids);
    pinned: Loader<()> = Parts, |app, actor, ids| async move {
        Ok(pins::among(app, actor, ids).await?.into_iter().map(|id| (id, ())).collect())
    };
    tags: Loader<Vec<ArticleTag>> = Parts, |app, actor, ids| tags::tags_of(app, actor, ids);
    staged: Loader<Vec<Staged>> = Parts, |app, actor, ids| articles::staged_of(app, actor, ids);
    set_aside: Loader<Vec<Staged>> = Parts, |app, actor, ids| articles::set_aside_of(app, actor, ids);

    // By translation. The keys of the first two also have `strict`.
    neighbours: Loader<Neighbours, (i64, bool)> = Nearby, |app, _, keys| {
        by_argument(keys, move |ids, strict| async move { articles::neighbours(app, &ids, strict).await })
    };
    related: Loader<Vec<i64>, (i64, bool)> = Nearby, |app, _, keys| {
        by_argument(keys, move |ids, strict| async move { articles::related(app, &ids, strict).await })
    };
    revision_ids: Loader<Vec<i64>> = RevisionIds, |app, actor, ids| revisions::ids_of(app, actor, ids);
    sources: Loader<i64> = RevisionIds, |app, actor, ids| sources::of_translations(app, actor, ids);

    // By revision.
    versions: Loader<Version> = Versions, |app, _, ids| revisions::by_ids(app, ids);
    current_sources: Loader<()> = Leaf, |app, _, ids| sources::current(app, ids);
    html: Loader<String> = Leaf, |app, _, ids| articles::html(app, ids);
    bodies: Loader<String> = Leaf, |app, _, ids| content::bodies(app, ids);
    metadata: Loader<Value> = Leaf, |app, _, ids| content::metadata(app, ids);
    /// The key also holds the article's id where the default translation's values are wanted too.
    values: Loader<Values, (i64, Option<i64>)> = Parts, |app, actor, keys| content::values(app, actor, keys);
    // By text.
    value_html: Loader<String, Arc<str>> = Leaf, |app, _, texts| articles::of_values(app, texts);
}
