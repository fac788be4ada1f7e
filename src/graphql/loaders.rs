//! Per-request loaders, which keep the number of statements from growing with the page.

use std::sync::Arc;

use serde_json::Value;

use super::loader::{Loader, Source};
use crate::{
    domain::Actor,
    features::{
        App,
        accounts::{
            self, Author,
            keys::{self, ApiKey},
        },
        articles::{self, OldSlug, Translation},
        links::clicks::{self, DayRow},
        pins,
    },
};

pub struct Loaders {
    pub authors: Loader<Author>,
    pub api_keys: Loader<Vec<ApiKey>>,
    pub link_days: Loader<Vec<DayRow>>,
    /// By article.
    pub translations: Loader<Vec<Translation>>,
    pub history: Loader<Vec<OldSlug>>,
    pub pinned: Loader<()>,
    /// By revision.
    pub bodies: Loader<String>,
    pub metadata: Loader<Value>,
}

impl Loaders {
    pub fn new(app: &Arc<App>, actor: Actor) -> Self {
        let source = Source::new(app.clone(), actor);
        Self {
            authors: Loader::new(&source, |app, _, ids| Box::pin(accounts::authors(app, ids))),
            api_keys: Loader::new(&source, |app, _, ids| Box::pin(keys::of_accounts(app, ids))),
            translations: Loader::new(&source, |app, actor, ids| Box::pin(articles::translations_of(app, actor, ids))),
            link_days: Loader::new(&source, |app, _, ids| Box::pin(clicks::recent(app, ids))),
            history: Loader::new(&source, |app, actor, ids| Box::pin(articles::history_of(app, actor, ids))),
            pinned: Loader::new(&source, |app, actor, ids| {
                Box::pin(
                    async move { Ok(pins::among(app, actor, ids).await?.into_iter().map(|id| (id, ())).collect()) },
                )
            }),
            bodies: Loader::new(&source, |app, _, ids| Box::pin(articles::bodies(app, ids))),
            metadata: Loader::new(&source, |app, _, ids| Box::pin(articles::metadata(app, ids))),
        }
    }
}
