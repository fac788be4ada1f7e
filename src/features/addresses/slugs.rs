//! The one namespace of slugs: who owns which, and how one passes into history.

use entity::{article, slug, slug_history, translation};
use sea_orm::{
    ActiveValue::{NotSet, Set},
    ColumnTrait, DerivePartialModel, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    Select,
    sea_query::OnConflict,
};

use super::claims::{self, Claim};
use crate::{
    domain::{Kind, Locale, Result, Slug, Time},
    features::{App, conditions, content::Head},
    store::{Db, Write},
};

/// The present slug of one locale.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "translation::Entity")]
pub struct Present {
    pub article_id: i64,
    #[sea_orm(from_expr = "article::Column::Kind")]
    pub kind: Kind,
    #[sea_orm(from_expr = "article::Column::IsHome")]
    pub is_home: bool,
    pub locale: Locale,
    pub slug: Slug,
}

impl Present {
    pub fn url(&self, app: &App) -> String {
        app.addresses.article_or_home(self.kind, self.is_home, &self.locale, &self.slug)
    }
}

pub async fn find(db: &Db, slug: &Slug) -> Result<Option<slug::Model>> {
    Ok(slug::Entity::find_by_id(slug.as_str()).one(db).await?)
}

/// One article's part of the namespace, within a write.
#[derive(Clone, Copy)]
pub struct ArticleSlugs<'a> {
    pub app: &'a App,
    pub write: &'a Write,
    pub head: &'a Head,
}

impl ArticleSlugs<'_> {
    pub fn claim(self, slug: &Slug, locale: &Locale) -> Claim {
        let &Head { id: article_id, kind, is_home, .. } = self.head;
        Claim { article_id, kind, is_home, locale: locale.clone(), slug: slug.clone(), stem: None }
    }

    pub async fn is_available(self, slug: &Slug, locale: &Locale) -> Result<bool> {
        Ok(claims::conflicts(self.app, self.write.db(), &[self.claim(slug, locale)]).await?[0].is_none())
    }

    /// Fails with the conflict that keeps `slug` from being available.
    pub async fn ensure_available(self, slug: &Slug, locale: &Locale) -> Result<()> {
        self.allot(self.claim(slug, locale)).await.map(drop)
    }

    /// Returns `derived` if it is available, or else its first numbered form that is.
    pub async fn first_available(self, derived: Slug, locale: &Locale) -> Result<Slug> {
        self.allot(Claim { stem: Some(derived.clone()), ..self.claim(&derived, locale) }).await
    }

    /// Fails at `field` where one of the article's addresses is taken, as it can be under another template.
    pub async fn ensure_addresses_are_free(self, field: &'static str) -> Result<()> {
        let conflicts = claims::conflicts(self.app, self.write.db(), &self.present_claims().await?).await?;
        conflicts.into_iter().flatten().next().map_or(Ok(()), |conflict| Err(conflict.about(field)))
    }

    async fn allot(self, claim: Claim) -> Result<Slug> {
        let mut one = [claim];
        claims::allot(self.app, self.write.db(), &mut one).await.map_err(|(_, error)| error)?;
        Ok(one[0].slug.clone())
    }

    /// Makes `slug` the present one of `locale`, which takes it out of that locale's history and ends its tombstone.
    /// Returns its row as it was, where the article had it before.
    pub async fn take(self, slug: &Slug, locale: &Locale) -> Result<Option<slug::Model>> {
        self.ensure_available(slug, locale).await?;
        let earlier = find(self.write.db(), slug).await?;
        self.store(slug, earlier.as_ref().is_some_and(|row| row.public), false).await?;
        if earlier.is_some() {
            let entry = slug_history::Entity::delete_many().filter(slug_history::Column::Slug.eq(slug));
            entry.filter(slug_history::Column::Locale.eq(locale)).exec(self.write.db()).await?;
        }
        Ok(earlier)
    }

    /// Stores a slug that is free or the article's own.
    pub async fn store(self, slug: &Slug, public: bool, tombstoned: bool) -> Result<()> {
        let insert = slug::Entity::insert(row(slug, self.head.id, public, tombstoned)).on_conflict(or_update());
        Ok(insert.exec_without_returning(self.write.db()).await.map(drop)?)
    }

    /// Records that `locale` had `slug`, unless another article owns the slug. Returns whether the entry is new.
    pub async fn retire(self, slug: &Slug, locale: &Locale) -> Result<bool> {
        if find(self.write.db(), slug).await?.is_none_or(|row| row.article_id != self.head.id) {
            return Ok(false);
        }
        let unless_known =
            OnConflict::columns([slug_history::Column::Slug, slug_history::Column::Locale]).do_nothing().to_owned();
        let insert = slug_history::Entity::insert(history_row(slug, locale, self.write.now)).on_conflict(unless_known);
        Ok(insert.exec_without_returning(self.write.db()).await? > 0)
    }

    /// The present slugs. The default locale's comes last, so that it counts as the last holder of a shared slug.
    pub async fn present(self) -> Result<Vec<Present>> {
        let own = with_articles().filter(article::Column::Id.eq(self.head.id));
        let ordered = own.order_by_asc(conditions::is_default_translation()).order_by_asc(translation::Column::Locale);
        Ok(ordered.into_partial_model().all(self.write.db()).await?)
    }

    /// The claims that the present slugs are, the default locale's first.
    pub async fn present_claims(self) -> Result<Vec<Claim>> {
        Ok(self.present().await?.iter().rev().map(|own| self.claim(&own.slug, &own.locale)).collect())
    }
}

/// Makes an insert of slugs update those that are there.
pub(super) fn or_update() -> OnConflict {
    OnConflict::column(slug::Column::Slug).update_columns([slug::Column::Public, slug::Column::Tombstoned]).to_owned()
}

pub fn row(slug: &Slug, article_id: i64, public: bool, tombstoned: bool) -> slug::ActiveModel {
    slug::Model { slug: slug.to_string(), article_id, public, tombstoned }.into_active_model()
}

pub fn history_row(slug: &Slug, locale: &Locale, now: Time) -> slug_history::ActiveModel {
    slug_history::ActiveModel {
        id: NotSet,
        slug: Set(slug.to_string()),
        locale: Set(locale.clone()),
        created_at: Set(now),
    }
}

/// The translations that have `slug` now, in articles that are not deleted.
pub async fn users(db: &Db, slug: &Slug) -> Result<Vec<Present>> {
    let select = with_articles().filter(translation::Column::Slug.eq(slug)).filter(conditions::not_deleted());
    Ok(select.into_partial_model().all(db).await?)
}

/// The slugs of an article or its heir, the default locale's first; none unless it is published.
pub async fn public_slugs(app: &App, id: i64) -> Result<Vec<Present>> {
    let target = article::Entity::find_by_id(id).select_only().expr(conditions::self_or_heir());
    let select =
        with_articles().filter(article::Column::Id.in_subquery(target.into_query())).filter(conditions::published());
    let slugs = select.order_by_desc(conditions::is_default_translation()).into_partial_model::<Present>();
    Ok(slugs.all(app.store.read()).await?)
}

fn with_articles() -> Select<translation::Entity> {
    translation::Entity::find().inner_join(article::Entity)
}
