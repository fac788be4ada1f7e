//! The one namespace of slugs: who owns which, and how one passes into history.

use std::{
    collections::{HashMap, HashSet},
    slice,
};

use entity::{article, slug, slug_history, translation};
use sea_orm::{
    ActiveValue::{NotSet, Set},
    ColumnTrait, DerivePartialModel, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    Select,
    sea_query::OnConflict,
};

use super::claims::{self, SlugAt};
use crate::{
    domain::{Error, Kind, Locale, Result, Slug, Time, message},
    features::{App, conditions},
    store::{Db, VALUES_IN_STATEMENT, Write},
};

/// The present slug of one locale.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "translation::Entity")]
pub struct Present {
    pub article_id: i64,
    #[sea_orm(from_expr = "article::Column::Kind")]
    pub kind: Kind,
    pub locale: Locale,
    pub slug: Slug,
}

pub fn taken(slug: &Slug) -> Error {
    Error::Conflict { field: "slug", message: message!("slug-taken", slug = slug) }
}

pub async fn find(db: &Db, slug: &Slug) -> Result<Option<slug::Model>> {
    Ok(slug::Entity::find_by_id(slug.as_str()).one(db).await?)
}

/// The id of the article that has or had each of `slugs`, where one does.
pub async fn owners(db: &Db, slugs: &[&Slug]) -> Result<HashMap<Slug, i64>> {
    let mut all = HashMap::new();
    for slugs in slugs.chunks(VALUES_IN_STATEMENT) {
        let rows = slug::Entity::find().filter(slug::Column::Slug.is_in(slugs.iter().copied())).all(db).await?;
        all.extend(rows.into_iter().map(|row| (Slug::from_stored(row.slug), row.article_id)));
    }
    Ok(all)
}

/// One article's part of the namespace, within a write.
#[derive(Clone, Copy)]
pub struct ArticleSlugs<'a> {
    pub app: &'a App,
    pub write: &'a Write,
    /// The id is 0 for an article that is not stored yet.
    pub article_id: i64,
    pub kind: Kind,
}

impl ArticleSlugs<'_> {
    /// Whether `slug` is free, or the article's own.
    pub async fn is_unowned_or_own(self, slug: &Slug) -> Result<bool> {
        Ok(find(self.write.db(), slug).await?.is_none_or(|row| row.article_id == self.article_id))
    }

    /// Whether `slug` is free or the article's own, and no redirect has claimed its address in `locale`.
    pub async fn is_available(self, slug: &Slug, locale: &Locale) -> Result<bool> {
        Ok(self.is_unowned_or_own(slug).await? && self.redirected(slice::from_ref(slug), locale).await?.is_empty())
    }

    /// Fails with the conflict that keeps `slug` from being available.
    pub async fn ensure_available(self, slug: &Slug, locale: &Locale) -> Result<()> {
        self.ensure_unredirected(slug, locale, "slug").await?;
        if self.is_unowned_or_own(slug).await? { Ok(()) } else { Err(taken(slug)) }
    }

    /// Fails where one of the article's present addresses is a redirect, as it can be after a change of kind.
    pub async fn ensure_kind_fits(self) -> Result<()> {
        for Present { locale, slug, .. } in self.present().await? {
            self.ensure_unredirected(&slug, &locale, "kind").await?;
        }
        Ok(())
    }

    /// Returns `derived` if it is available, or else the result of [`Self::with_suffix`].
    pub async fn first_available(self, derived: Slug, locale: &Locale) -> Result<Slug> {
        if self.is_available(&derived, locale).await? {
            Ok(derived)
        } else {
            self.with_suffix(&derived, locale, |_| true).await
        }
    }

    /// The first numbered form of `slug` that is available and `is_unreserved`, or else a random one.
    pub async fn with_suffix(
        self,
        slug: &Slug,
        locale: &Locale,
        is_unreserved: impl Fn(&Slug) -> bool,
    ) -> Result<Slug> {
        let numbered: Vec<_> = slug.numbered().filter(is_unreserved).collect();
        let owners = owners(self.write.db(), &Vec::from_iter(&numbered)).await?;
        let redirected = self.redirected(&numbered, locale).await?;
        let is_available =
            |one: &Slug| owners.get(one).is_none_or(|&id| id == self.article_id) && !redirected.contains(one);
        Ok(numbered.into_iter().find(is_available).unwrap_or_else(|| slug.with_random_suffix()))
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
        let or_update = OnConflict::column(slug::Column::Slug)
            .update_columns([slug::Column::Public, slug::Column::Tombstoned])
            .to_owned();
        let insert = slug::Entity::insert(row(slug, self.article_id, public, tombstoned)).on_conflict(or_update);
        Ok(insert.exec_without_returning(self.write.db()).await.map(drop)?)
    }

    /// Records that `locale` had `slug`, unless another article owns the slug. Returns whether the entry is new.
    pub async fn retire(self, slug: &Slug, locale: &Locale) -> Result<bool> {
        if find(self.write.db(), slug).await?.is_none_or(|row| row.article_id != self.article_id) {
            return Ok(false);
        }
        let unless_known =
            OnConflict::columns([slug_history::Column::Slug, slug_history::Column::Locale]).do_nothing().to_owned();
        let insert = slug_history::Entity::insert(history_row(slug, locale, self.write.now)).on_conflict(unless_known);
        Ok(insert.exec_without_returning(self.write.db()).await? > 0)
    }

    /// The present slugs. The default locale's comes last, so that it counts as the last holder of a shared slug.
    pub async fn present(self) -> Result<Vec<Present>> {
        let own = with_articles().filter(article::Column::Id.eq(self.article_id));
        let ordered = own.order_by_asc(conditions::is_default_translation()).order_by_asc(translation::Column::Locale);
        Ok(ordered.into_partial_model().all(self.write.db()).await?)
    }

    async fn redirected(self, slugs: &[Slug], locale: &Locale) -> Result<HashSet<Slug>> {
        let wanted: Vec<_> = slugs.iter().map(|slug| SlugAt { kind: self.kind, locale, slug }).collect();
        claims::redirected(self.app, self.write.db(), Some(self.article_id), &wanted).await
    }

    async fn ensure_unredirected(self, slug: &Slug, locale: &Locale, field: &'static str) -> Result<()> {
        if self.redirected(slice::from_ref(slug), locale).await?.is_empty() {
            return Ok(());
        }
        let address = self.app.addresses.article(self.kind, locale, slug);
        Err(Error::Conflict { field, message: message!("address-is-redirect", address = address) })
    }
}

pub fn row(slug: &Slug, article_id: i64, public: bool, tombstoned: bool) -> slug::ActiveModel {
    slug::Model { slug: slug.to_string(), article_id, public, tombstoned, had_both_kinds: false }.into_active_model()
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
