//! The tags of articles.

use std::collections::{BTreeMap, HashMap, HashSet};

use entity::{article, tag};
use sea_orm::{
    ActiveValue::{NotSet, Set},
    ColumnTrait, EntityTrait, FromQueryResult, JoinType, Order, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait, Func, Query},
};

use super::{edit::Edit, input::exact_locales};
use crate::{
    domain::{Actor, Field, Result, Tag},
    features::{App, conditions, group_pairs},
};

/// The tags that are one by the rules of their articles' languages.
#[derive(FromQueryResult)]
struct Group {
    name: String,
    own_key: String,
    plain_key: String,
    count: i64,
}

#[derive(Clone, Debug)]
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
    let key: Expr = Func::coalesce([tag::Column::FoldedInLanguage.into_expr(), tag::Column::Folded.into_expr()]).into();
    let used = tag::Entity::find()
        .inner_join(article::Entity)
        .filter(conditions::published().add_option(locales.as_deref().map(conditions::has_translation)))
        .group_by(key.clone())
        .select_only()
        .column_as(key, "own_key")
        .column_as(tag::Column::Folded.max(), "plain_key")
        .column_as(tag::Column::Id.min(), "first_id")
        .column_as(tag::Column::Id.count(), "count");
    let select = Query::select()
        .column(tag::Column::Name)
        .columns(["own_key", "plain_key", "count"])
        .from_subquery(used.into_query(), "used")
        .join(JoinType::InnerJoin, tag::Entity, tag::Column::Id.into_expr().equals("first_id"))
        .order_by("first_id", Order::Asc)
        .take();
    Ok(merge(app.store.read().all(&select).await?))
}

/// `Internet` in Turkish articles is `internet` as well, unless one of them has it as `ınternet`.
fn merge(groups: Vec<Group>) -> Vec<TagCount> {
    let own_keys: HashSet<_> = groups.iter().map(|group| group.own_key.clone()).collect();
    let mut by_key = BTreeMap::new();
    for Group { name, own_key, plain_key, count } in groups {
        let key = if own_keys.contains(&plain_key) { plain_key } else { own_key };
        by_key.entry(key).or_insert(TagCount { name, count: 0 }).count += count;
    }
    let mut counts: Vec<_> = by_key.into_values().collect();
    counts.sort_by_key(|tag| -tag.count);
    counts
}

/// `None` keeps them, under the rules of what is the article's default locale now.
pub async fn set(edit: &mut Edit<'_>, tags: Option<Vec<Tag>>) -> Result<()> {
    let id = edit.head.id;
    let present = tag::Entity::find().filter(tag::Column::ArticleId.eq(id)).order_by_asc(tag::Column::Id);
    let present = present.all(edit.db()).await?;
    let kept = || present.iter().map(|row| Tag { name: row.name.clone(), folded: row.folded.clone() }).collect();

    let mut wanted: Vec<(Option<String>, Tag)> = Vec::new();
    for tag in tags.unwrap_or_else(kept) {
        let in_language = tag.folded_in(&edit.head.default_locale);
        if in_language.is_none() || wanted.iter().all(|(earlier, _)| *earlier != in_language) {
            wanted.push((in_language, tag));
        }
    }
    if present
        .iter()
        .map(|row| (&row.folded_in_language, &row.name))
        .eq(wanted.iter().map(|(own, tag)| (own, &tag.name)))
    {
        return Ok(());
    }
    let before: Vec<_> = present.into_iter().map(|row| row.name).collect();
    let after: Vec<_> = wanted.iter().map(|(_, tag)| tag.name.clone()).collect();
    edit.details = edit.details.clone().changed("tags", before, after);

    tag::Entity::delete_many().filter(tag::Column::ArticleId.eq(id)).exec(edit.db()).await?;
    let rows = wanted.into_iter().map(|(in_language, Tag { name, folded })| tag::ActiveModel {
        id: NotSet,
        article_id: Set(id),
        folded: Set(folded),
        name: Set(name),
        folded_in_language: Set(in_language),
    });
    Ok(tag::Entity::insert_many(rows).exec_without_returning(edit.db()).await.map(drop)?)
}
