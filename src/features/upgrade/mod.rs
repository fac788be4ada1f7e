//! Brings up to date what an earlier release or a restore has left, once the migrations have run.
//! Each kind of data that is made from other data has a stored version, and is made anew when its recipe changes.

mod folded;
mod tags;

use entity::derived_version;
use sea_orm::{EntityTrait, IntoActiveModel};
use strum::{Display, EnumIter, IntoEnumIterator};

use super::{
    addresses::{stems, text_links},
    articles, model,
};
use crate::{
    config::Config,
    domain::{Result, search},
    store::{Db, Store},
};

/// The kinds of derived data, each after those that it is made from. Their names are stored in the database.
#[derive(Clone, Copy, Display, EnumIter)]
enum Derived {
    #[strum(serialize = "import fingerprints")]
    ImportFingerprints,
    #[strum(serialize = "folded copies")]
    FoldedCopies,
    #[strum(serialize = "links in texts")]
    TextLinks,
    #[strum(serialize = "redirect stems")]
    RedirectStems,
    #[strum(serialize = "tag slugs")]
    TagSlugs,
    #[strum(serialize = "search terms")]
    SearchTerms,
    #[strum(serialize = "filter keys")]
    FilterKeys,
}

impl Derived {
    fn row(self) -> derived_version::Model {
        let version = match self {
            Self::SearchTerms | Self::FoldedCopies => search::TERMS_VERSION,
            Self::ImportFingerprints => articles::FINGERPRINT_VERSION,
            Self::TextLinks | Self::RedirectStems | Self::TagSlugs | Self::FilterKeys => 1,
        };
        derived_version::Model { name: self.to_string(), version }
    }

    async fn rebuild(self, db: &Db, config: &Config) -> Result<()> {
        match self {
            Self::SearchTerms => articles::rebuild_search_index(db, &model::stored(db).await?).await?,
            Self::FilterKeys => articles::values::filter_keys::rebuild(db, &model::stored(db).await?).await?,
            Self::TextLinks => text_links::queue_all(db).await?,
            Self::TagSlugs => tags::make_missing(db, config.slug_style).await?,
            Self::RedirectStems => stems::rebuild(db).await?,
            Self::FoldedCopies => folded::rebuild(db).await?,
            Self::ImportFingerprints => articles::make_missing_fingerprints(db).await?,
        }
        derived_version::Entity::delete_by_id(self.to_string()).exec(db).await?;
        derived_version::Entity::insert(self.row().into_active_model()).exec_without_returning(db).await?;
        Ok(())
    }
}

pub async fn is_up_to_date(store: &Store) -> Result<bool> {
    Ok(behind(store.watch()).await?.is_empty())
}

pub async fn bring_up_to_date(store: &Store, config: &Config) -> anyhow::Result<()> {
    if is_up_to_date(store).await? {
        return Ok(());
    }
    let maintenance = store.maintenance().await?;
    for derived in behind(maintenance.db()).await? {
        tracing::debug!(%derived, "rebuilding");
        derived.rebuild(maintenance.db(), config).await?;
    }
    maintenance.commit().await
}

pub async fn rebuild_all(db: &Db, config: &Config) -> Result<()> {
    for derived in Derived::iter() {
        derived.rebuild(db, config).await?;
    }
    Ok(())
}

async fn behind(db: &Db) -> Result<Vec<Derived>> {
    let stored = derived_version::Entity::find().all(db).await?;
    Ok(Derived::iter().filter(|derived| !stored.contains(&derived.row())).collect())
}
