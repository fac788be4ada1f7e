//! The words by which tags are found.

use std::collections::HashMap;

use entity::{article, known_tag, tag, tag_label, tag_term};
use sea_orm::{
    ActiveValue::Set,
    ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait, Func},
};

use crate::{
    domain::{
        Result,
        search::{self, Query},
    },
    features::{conditions, group_pairs},
    store::Db,
};

/// The most tag terms added to a query, since a two-letter prefix can match many.
const MAX_FOUND: u64 = 200;

/// Returns `query` extended with the tags that match its words and are on published articles.
pub async fn add_to(db: &Db, query: &Query) -> Result<Query> {
    let (starts, whole): (Vec<_>, Vec<_>) = query.forms().into_iter().partition(|form| form.is_prefix);
    let term = tag_term::Column::Term;
    let chosen = starts
        .iter()
        .fold(Condition::any().add(term.is_in(whole.iter().map(|form| form.text.as_str()))), |any, start| {
            any.add(term.between(start.text.clone(), format!("{}{}", start.text, char::MAX)))
        });
    let heir = Func::coalesce([known_tag::Column::HeirId.into_expr(), known_tag::Column::Id.into_expr()]);
    let uses = tag::Entity::find()
        .inner_join(article::Entity)
        .filter(conditions::published())
        .filter(tag::Column::KnownId.into_expr().eq(heir));
    let is_public = Expr::from(uses.select_only().column(tag::Column::Id).limit(1).into_query()).is_not_null();
    let select = tag_term::Entity::find()
        .inner_join(known_tag::Entity)
        .filter(chosen)
        .filter(is_public)
        .order_by_asc(term)
        .order_by_asc(tag_term::Column::KnownId);
    let found = select.limit(MAX_FOUND).all(db).await?;
    Ok(query.with_tags(&found.into_iter().map(|row| (row.term, row.known_id)).collect::<Vec<_>>()))
}

/// Indexes the tags with these `ids`, or all, and those that were merged into them, whose ids texts may still hold.
pub async fn index(db: &Db, ids: Option<&[i64]>) -> Result<()> {
    let family =
        ids.map(|ids| known_tag::Column::Id.is_in(ids.to_vec()).or(known_tag::Column::HeirId.is_in(ids.to_vec())));
    let tags = known_tag::Entity::find().filter(Condition::all().add_option(family)).all(db).await?;
    let labels = tag_label::Entity::find()
        .filter(Condition::all().add_option(ids.map(|ids| tag_label::Column::KnownId.is_in(ids.to_vec()))));
    let labels = group_pairs(labels.all(db).await?.into_iter().map(|row| (row.known_id, row.label)));
    let names: HashMap<_, _> = tags.iter().map(|tag| (tag.id, tag.name.as_str())).collect();
    let own = ids.map(|_| tag_term::Column::KnownId.is_in(names.keys().copied()));
    tag_term::Entity::delete_many().filter(Condition::all().add_option(own)).exec(db).await?;
    let rows: Vec<_> = tags
        .iter()
        .flat_map(|tag| {
            let heir = tag.heir_id.unwrap_or(tag.id);
            let words = labels.get(&heir).into_iter().flatten().map(String::as_str).chain(names.get(&heir).copied());
            search::tag_terms(words)
                .into_iter()
                .map(|term| tag_term::ActiveModel { term: Set(term), known_id: Set(tag.id) })
        })
        .collect();
    db.insert_all(rows).await
}
