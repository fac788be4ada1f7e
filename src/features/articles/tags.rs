//! The tags of articles.

use std::collections::HashMap;

use entity::{article, tag};
use sea_orm::{
    ActiveValue::{NotSet, Set},
    ColumnTrait, EntityTrait, FromQueryResult, JoinType, Order, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{ExprTrait, Query},
};

use super::{edit::Edit, input::exact_locales};
use crate::{
    domain::{Actor, Field, Result, Tag},
    features::{App, conditions, group_pairs},
};

#[derive(Clone, Debug, FromQueryResult)]
pub struct TagCount {
    pub name: String,
    pub count: i64,
}

/// In the order in which they were given.
pub async fn tags_of(app: &App, actor: Actor, article_ids: &[i64]) -> Result<HashMap<i64, Vec<String>>> {
    let select = tag::Entity::find()
        .inner_join(article::Entity)
        .filter(article::Column::Id.is_in(article_ids.iter().copied()))
        .filter(conditions::visible_or_deleted(actor))
        .order_by_asc(tag::Column::Id);
    Ok(group_pairs(select.all(app.store.read()).await?.into_iter().map(|tag| (tag.article_id, tag.name))))
}

/// Over published articles, the most used first, each in its first published spelling.
pub async fn tag_counts(app: &App, locale: Option<&str>) -> Result<Vec<TagCount>> {
    let locales = exact_locales(locale).field("locale")?;
    let used = tag::Entity::find()
        .inner_join(article::Entity)
        .filter(conditions::published().add_option(locales.as_deref().map(conditions::has_translation)))
        .group_by(tag::Column::Folded)
        .select_only()
        .column_as(tag::Column::Id.min(), "first_id")
        .column_as(tag::Column::Id.count(), "count");
    let select = Query::select()
        .column(tag::Column::Name)
        .column("count")
        .from_subquery(used.into_query(), "used")
        .join(JoinType::InnerJoin, tag::Entity, tag::Column::Id.into_expr().equals("first_id"))
        .order_by("count", Order::Desc)
        .order_by(tag::Column::Folded, Order::Asc)
        .take();
    app.store.read().all(&select).await
}

pub async fn set(edit: &mut Edit<'_>, tags: Vec<Tag>) -> Result<()> {
    let (id, names): (_, Vec<_>) = (edit.head.id, tags.iter().map(|tag| tag.name.clone()).collect());
    let present = tag::Entity::find().filter(tag::Column::ArticleId.eq(id)).order_by_asc(tag::Column::Id);
    let present: Vec<String> = edit.db().column(present, tag::Column::Name).await?;
    if present == names {
        return Ok(());
    }
    edit.details = edit.details.clone().changed("tags", present, names);
    tag::Entity::delete_many().filter(tag::Column::ArticleId.eq(id)).exec(edit.db()).await?;
    let row =
        |tag: Tag| tag::ActiveModel { id: NotSet, article_id: Set(id), folded: Set(tag.folded), name: Set(tag.name) };
    Ok(tag::Entity::insert_many(tags.into_iter().map(row)).exec_without_returning(edit.db()).await.map(drop)?)
}
