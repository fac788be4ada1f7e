//! Reading tags.

use std::collections::HashMap;

use entity::{article, known_tag, tag, tag_label};
use sea_orm::{
    ColumnTrait, Condition, DerivePartialModel, EntityTrait, FromQueryResult, JoinType, Order, QueryFilter, QueryOrder,
    QuerySelect, QueryTrait,
    sea_query::{ExprTrait, Func, Query},
};

use super::known;
use crate::{
    domain::{Action, Actor, AskedSlug, Cursor, Field, Page, PageRequest, Result, Tag},
    features::{App, articles::input::exact_locales, conditions, group, group_pairs},
    store::{Db, newest_first},
};

pub type Label = tag_label::Model;

/// A tag in one article's spelling.
#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "tag::Entity")]
pub struct ArticleTag {
    pub known_id: i64,
    pub name: String,
    #[sea_orm(from_expr = "known_tag::Column::Slug")]
    pub slug: String,
}

#[derive(Clone, Debug, FromQueryResult)]
pub struct TagCount {
    #[sea_orm(nested)]
    pub tag: ArticleTag,
    pub count: i64,
}

#[derive(DerivePartialModel)]
#[sea_orm(entity = "tag::Entity")]
struct Row {
    article_id: i64,
    #[sea_orm(nested)]
    tag: ArticleTag,
}

impl From<known_tag::Model> for TagCount {
    fn from(known_tag::Model { id, name, slug, uses, .. }: known_tag::Model) -> Self {
        Self { tag: ArticleTag { known_id: id, name, slug }, count: uses }
    }
}

/// Each article's tags, in the order in which they were given.
pub async fn tags_of(app: &App, actor: Actor, article_ids: &[i64]) -> Result<HashMap<i64, Vec<ArticleTag>>> {
    let select = tag::Entity::find()
        .inner_join(article::Entity)
        .inner_join(known_tag::Entity)
        .filter(article::Column::Id.is_in(article_ids.iter().copied()))
        .filter(conditions::visible_or_deleted(actor))
        .order_by_asc(tag::Column::Id);
    let rows = select.into_partial_model::<Row>().all(app.store.read()).await?;
    Ok(group_pairs(rows.into_iter().map(|row| (row.article_id, row.tag))))
}

/// Counts the tags of published articles, the most used first, each in its first published spelling.
pub async fn tag_counts(app: &App, locale: Option<&str>) -> Result<Vec<TagCount>> {
    let locales = exact_locales(locale).field("locale")?;
    let used = tag::Entity::find()
        .inner_join(article::Entity)
        .filter(
            conditions::published()
                .add(conditions::with_address())
                .add_option(locales.as_deref().map(conditions::has_translation)),
        )
        .group_by(tag::Column::KnownId)
        .select_only()
        .column_as(tag::Column::Id.min(), "first_id")
        .column_as(tag::Column::Id.count(), "count");
    let select = Query::select()
        .columns([tag::Column::Name, tag::Column::KnownId].map(|column| column.as_column_ref()))
        .column(known_tag::Column::Slug)
        .column("count")
        .from_subquery(used.into_query(), "used")
        .join(JoinType::InnerJoin, tag::Entity, tag::Column::Id.into_expr().equals("first_id"))
        .join(
            JoinType::InnerJoin,
            known_tag::Entity,
            known_tag::Column::Id.into_expr().eq(tag::Column::KnownId.into_expr()),
        )
        .order_by("count", Order::Desc)
        .order_by(tag::Column::Folded.as_column_ref(), Order::Asc)
        .take();
    app.store.read().all(&select).await
}

/// The tag or its heir, if a published article has it.
pub async fn by_slug(app: &App, slug: &str) -> Result<Option<ArticleTag>> {
    let Some(AskedSlug { slug, .. }) = AskedSlug::parse(slug) else { return Ok(None) };
    let id = Func::coalesce([known_tag::Column::HeirId.into_expr(), known_tag::Column::Id.into_expr()]);
    let id = known_tag::Entity::find().filter(known_tag::Column::Slug.eq(&slug)).select_only().expr(id).into_query();
    let select = tag::Entity::find()
        .inner_join(article::Entity)
        .inner_join(known_tag::Entity)
        .filter(tag::Column::KnownId.into_expr().eq(id))
        .filter(conditions::published().add(conditions::with_address()))
        .order_by_asc(tag::Column::Id);
    Ok(select.into_partial_model().one(app.store.read()).await?)
}

pub async fn labels_of(app: &App, known_ids: &[i64]) -> Result<HashMap<i64, Vec<Label>>> {
    let select = tag_label::Entity::find().filter(tag_label::Column::KnownId.is_in(known_ids.iter().copied()));
    Ok(group(select.order_by_asc(tag_label::Column::Locale).all(app.store.read()).await?, |label| label.known_id))
}

/// Lists for editors the tags in use, newest first. Each word of `text` must occur in the name or the slug.
pub async fn managed(app: &App, actor: Actor, text: Option<&str>, page: PageRequest) -> Result<Page<TagCount>> {
    actor.require(Action::ManageTags)?;
    let (window, columns) =
        (page.parse("tags")?, [known_tag::Column::Folded.into_expr(), known_tag::Column::Slug.into_expr()]);
    let chosen = Condition::all()
        .add(known_tag::Column::Uses.gt(0))
        .add_option(text.map(|text| conditions::has_words(&columns, text)));
    let rows = newest_first(known_tag::Entity::find().filter(chosen), &window, known_tag::Column::Id)
        .all(app.store.read())
        .await?;
    Ok(window.page(rows, |row| Cursor::by_id(row.id)).map(Into::into))
}

/// Finds a tag for editors. Its count includes articles of any status.
pub async fn by_name(app: &App, actor: Actor, name: &str) -> Result<Option<TagCount>> {
    actor.require(Action::ManageTags)?;
    let Ok(tag) = Tag::parse(name) else { return Ok(None) };
    Ok(named(app.store.read(), &tag).await?.map(Into::into))
}

/// Finds a tag by name alone. No article gives the name a language, so plain folding is tried first.
pub(super) async fn named(db: &Db, tag: &Tag) -> Result<Option<known_tag::Model>> {
    match known::find(db, tag, None).await? {
        None if tag.name.contains('İ') => known::find(db, tag, Some(&Tag::fold_with_dotless_i(&tag.name))).await,
        found => Ok(found),
    }
}
