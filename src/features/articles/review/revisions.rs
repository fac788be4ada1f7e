//! Earlier versions of a translation, which only those who may write it see.

use std::collections::HashMap;

use entity::{article, revision, translation};
use sea_orm::{
    ColumnTrait, DerivePartialModel, EntityTrait, JoinType, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    RelationTrait, sea_query::ExprTrait,
};

use crate::{
    domain::{Actor, Cursor, Locale, Page, PageRequest, Result, Slug, Time},
    features::{App, conditions, content::Revision, group_pairs},
};

#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "revision::Entity")]
pub struct Version {
    #[sea_orm(nested)]
    pub revision: Revision,
    pub slug: Slug,
    pub editor_id: i64,
    pub created_at: Time,
}

#[derive(DerivePartialModel)]
#[sea_orm(entity = "revision::Entity")]
struct Listed {
    id: i64,
    #[sea_orm(from_expr = "translation::Column::Id")]
    translation_id: i64,
}

#[derive(DerivePartialModel)]
#[sea_orm(entity = "revision::Entity")]
pub struct LastVersion {
    pub locale: Locale,
    #[sea_orm(from_expr = "revision::Column::Version.max()")]
    pub version: i32,
}

/// The ids of each translation's revisions, newest first. A translation that `actor` may not write is left out.
pub async fn ids_of(app: &App, actor: Actor, translation_ids: &[i64]) -> Result<HashMap<i64, Vec<i64>>> {
    let select = revision::Entity::find()
        .inner_join(article::Entity)
        .join(JoinType::InnerJoin, article::Relation::Translations.def())
        .filter(revision::Column::Locale.into_expr().eq(translation::Column::Locale.into_expr()))
        .filter(translation::Column::Id.is_in(translation_ids.iter().copied()))
        .filter(conditions::writable(actor, revision::Column::Locale))
        .order_by_desc(revision::Column::Id);
    let rows = select.into_partial_model::<Listed>().all(app.store.read()).await?;
    Ok(group_pairs(rows.into_iter().map(|row| (row.translation_id, row.id))))
}

/// Cuts a page from `ids` in memory, so that the pages of many translations share their statements.
pub fn page(ids: &[i64], page: PageRequest) -> Result<Page<i64>> {
    let window = page.parse("revisions")?;
    let rest = ids.iter().copied().filter(|&id| window.after.is_none_or(|cursor| id < cursor.id));
    Ok(window.page(rest.take(window.size + 1).collect(), |&id| Cursor::by_id(id)))
}

/// Reads versions. `ids` must come from [`ids_of`], or be the sources of texts that the caller may write.
pub async fn by_ids(app: &App, ids: &[i64]) -> Result<HashMap<i64, Version>> {
    let select = revision::Entity::find().filter(revision::Column::Id.is_in(ids.iter().copied()));
    let versions = select.into_partial_model::<Version>().all(app.store.read()).await?;
    Ok(versions.into_iter().map(|version| (version.revision.id, version)).collect())
}

/// The last version of each locale that the article had and no longer has.
pub async fn of_deleted_translations(app: &App, actor: Actor, article_id: i64) -> Result<Vec<LastVersion>> {
    let present = translation::Entity::find().filter(translation::Column::ArticleId.eq(article_id));
    let select = revision::Entity::find()
        .inner_join(article::Entity)
        .filter(conditions::editable(actor).add(article::Column::Id.eq(article_id)))
        .filter(
            revision::Column::Locale
                .not_in_subquery(present.select_only().column(translation::Column::Locale).into_query()),
        )
        .group_by(revision::Column::Locale)
        .order_by_asc(revision::Column::Locale);
    Ok(select.into_partial_model().all(app.store.read()).await?)
}
