//! The one namespace of slugs: who owns which, and how one passes into history.

use entity::{article, slug, slug_history, translation};
use sea_orm::{
    ActiveValue::{NotSet, Set},
    ColumnTrait, DerivePartialModel, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::OnConflict,
};

use super::claims;
use crate::{
    domain::{Action, Details, Error, EventType, Kind, Locale, Result, Slug, message},
    features::{App, articles::edit::Edit, conditions},
    store::Db,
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

/// Whether `slug` is free, or the article's own.
pub async fn is_unowned_or_own(edit: &Edit<'_>, slug: &Slug) -> Result<bool> {
    Ok(find(edit.db(), slug).await?.is_none_or(|row| row.article_id == edit.head.id))
}

/// The same, and that no redirect has claimed its address in `locale`.
pub async fn is_available(edit: &Edit<'_>, slug: &Slug, locale: &Locale) -> Result<bool> {
    Ok(is_unowned_or_own(edit, slug).await?
        && claims::redirected(edit, locale, std::slice::from_ref(slug)).await?.is_empty())
}

/// `derived`, or the first available one with a suffix, in four statements at most.
pub async fn first_available(edit: &Edit<'_>, derived: Slug, locale: &Locale) -> Result<Slug> {
    if is_available(edit, &derived, locale).await? {
        return Ok(derived);
    }
    let numbered: Vec<_> = derived.numbered().collect();
    let others = slug::Entity::find()
        .filter(slug::Column::Slug.is_in(&numbered))
        .filter(slug::Column::ArticleId.ne(edit.head.id));
    let mut others: Vec<Slug> = edit.db().column(others, slug::Column::Slug).await?;
    others.extend(claims::redirected(edit, locale, &numbered).await?);
    Ok(numbered.into_iter().find(|slug| !others.contains(slug)).unwrap_or_else(|| derived.with_random_suffix()))
}

/// Makes an available slug the present one of `locale`. An old one leaves that locale's history, and its tombstone.
pub async fn take(edit: &mut Edit<'_>, slug: &Slug, locale: &Locale) -> Result<()> {
    claims::ensure_unclaimed(edit, locale, slug, "slug").await?;
    let Some(row) = find(edit.db(), slug).await? else { return store(edit, slug, false, false).await };
    if row.article_id != edit.head.id {
        return Err(taken(slug));
    }
    if row.tombstoned {
        // Its address stops saying that it is gone, even for a draft.
        if row.public {
            edit.require(Action::Release)?;
        }
        store(edit, slug, row.public, false).await?;
        edit.emit(EventType::SlugRevived, Some(locale), Details::new().added("slug", slug));
    }
    let entry = slug_history::Entity::delete_many().filter(slug_history::Column::Slug.eq(slug));
    entry.filter(slug_history::Column::Locale.eq(locale)).exec(edit.db()).await?;
    Ok(())
}

/// For a slug that is available.
pub async fn store(edit: &Edit<'_>, slug: &Slug, public: bool, tombstoned: bool) -> Result<()> {
    let row = slug::ActiveModel {
        slug: Set(slug.to_string()),
        article_id: Set(edit.head.id),
        public: Set(public),
        tombstoned: Set(tombstoned),
        had_both_kinds: Set(false),
    };
    let or_update = OnConflict::column(slug::Column::Slug)
        .update_columns([slug::Column::Public, slug::Column::Tombstoned])
        .to_owned();
    slug::Entity::insert(row).on_conflict(or_update).exec_without_returning(edit.db()).await?;
    Ok(())
}

/// Records that `locale` had `slug`, unless that has gone to another article. Returns whether that is news.
pub async fn retire(edit: &Edit<'_>, slug: &Slug, locale: &Locale) -> Result<bool> {
    if find(edit.db(), slug).await?.is_none_or(|row| row.article_id != edit.head.id) {
        return Ok(false);
    }
    let row = slug_history::ActiveModel {
        id: NotSet,
        slug: Set(slug.to_string()),
        locale: Set(locale.clone()),
        created_at: Set(edit.write.now),
    };
    let unless_known =
        OnConflict::columns([slug_history::Column::Slug, slug_history::Column::Locale]).do_nothing().to_owned();
    Ok(slug_history::Entity::insert(row).on_conflict(unless_known).exec_without_returning(edit.db()).await? > 0)
}

/// The default locale comes last, so that it counts as the last to have had a slug that several shared.
pub async fn present(edit: &Edit<'_>) -> Result<Vec<Present>> {
    let select =
        with_articles().filter(article::Column::Id.eq(edit.head.id)).order_by_asc(conditions::is_default_translation());
    Ok(select.order_by_asc(translation::Column::Locale).into_partial_model().all(edit.db()).await?)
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
