//! Finds the tag that a name means, and gives a new tag its permanent slug.

use std::collections::BTreeSet;

use entity::{known_tag, tag};
use sea_orm::{
    ActiveValue::NotSet,
    ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait},
};

use crate::{
    domain::{Locale, Result, Slug, SlugStyle, Tag},
    features::articles::search,
    store::Db,
};

/// Finds the known tag for a name. `in_language` is that name folded by a language with rules of its own.
pub async fn find(db: &Db, tag: &Tag, in_language: Option<&str>) -> Result<Option<known_tag::Model>> {
    let keys = Vec::from_iter(in_language.into_iter().chain([&*tag.folded]).map(String::from));
    let mut found = with_keys(db, keys.iter()).await?;
    Ok(closest(&found, &keys).map(|at| found.swap_remove(at)))
}

/// The id of the known tag that each name means on an article in that locale. Those that are new are made together.
pub async fn find_or_make(db: &Db, wanted: &[(&Tag, &Locale)], style: SlugStyle) -> Result<Vec<i64>> {
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let keys_of =
        |&(tag, locale): &(&Tag, &Locale)| tag.folded_in(locale).into_iter().chain([tag.folded.clone()]).collect();
    let keys: Vec<Vec<_>> = wanted.iter().map(keys_of).collect();
    let mut known = with_keys(db, keys.iter().flatten()).await?;
    let (stored, mut places) = (known.len(), Vec::new());
    for (&(tag, locale), keys) in wanted.iter().zip(&keys) {
        places.push(closest(&known, keys).unwrap_or_else(|| {
            let (slug, name, folded) =
                (tag.slug(locale, style).to_string(), tag.name.clone(), Some(tag.folded.clone()));
            let folded_in_language = tag.folded_in(locale);
            known.push(known_tag::Model { id: 0, slug, name, folded, folded_in_language, heir_id: None, uses: 0 });
            known.len() - 1
        }));
    }
    let new = known.split_off(stored);
    let ids = [known.iter().map(|row| row.id).collect(), make(db, new).await?].concat();
    Ok(places.into_iter().map(|at| ids[at]).collect())
}

/// The known tags that have any of these folded names, oldest first.
async fn with_keys(db: &Db, keys: impl Iterator<Item = &String>) -> Result<Vec<known_tag::Model>> {
    let keys = BTreeSet::from_iter(keys);
    let either = known_tag::Column::Folded.is_in(keys.clone()).or(known_tag::Column::FoldedInLanguage.is_in(keys));
    Ok(known_tag::Entity::find().filter(either).order_by_asc(known_tag::Column::Id).all(db).await?)
}

/// The index of the tag whose own folded name is the earliest of `keys`, or else of one that has a key in its language.
fn closest(known: &[known_tag::Model], keys: &[String]) -> Option<usize> {
    let by_name = keys.iter().find_map(|key| known.iter().position(|row| row.folded.as_ref() == Some(key)));
    by_name
        .or_else(|| known.iter().position(|row| row.folded_in_language.as_ref().is_some_and(|own| keys.contains(own))))
}

/// Stores new tags, each under its slug or a numbered one, and returns their ids.
async fn make(db: &Db, mut tags: Vec<known_tag::Model>) -> Result<Vec<i64>> {
    if tags.is_empty() {
        return Ok(Vec::new());
    }
    let column = known_tag::Column::Slug;
    let taken_among =
        |slugs: Vec<String>| db.column::<String>(known_tag::Entity::find().filter(column.is_in(slugs)), column);
    let mut taken = BTreeSet::from_iter(taken_among(tags.iter().map(|row| row.slug.clone()).collect()).await?);
    for row in &mut tags {
        if taken.contains(&row.slug) {
            let wanted = Slug::from_stored(row.slug.clone());
            let numbered: Vec<_> = wanted.numbered().map(|slug| slug.to_string()).collect();
            taken.extend(taken_among(numbered.clone()).await?);
            let free = numbered.into_iter().find(|slug| !taken.contains(slug));
            row.slug = free.unwrap_or_else(|| wanted.with_random_suffix().to_string());
        }
        taken.insert(row.slug.clone());
    }
    let rows = tags.into_iter().map(|row| known_tag::ActiveModel { id: NotSet, ..row.into() });
    let ids = db.insert_numbered(Vec::from_iter(rows)).await?;
    search::tags::index(db, Some(&ids)).await.map(|()| ids)
}

pub async fn add_uses(db: &Db, ids: impl Iterator<Item = i64>, change: i64) -> Result<()> {
    let (ids, uses) = (Vec::from_iter(ids), known_tag::Column::Uses);
    if !ids.is_empty() {
        known_tag::Entity::update_many()
            .col_expr(uses, uses.into_expr().add(change))
            .filter(known_tag::Column::Id.is_in(ids))
            .exec(db)
            .await?;
    }
    Ok(())
}

/// Recounts the uses of the tag `id`, or of all tags if it is `None`.
pub async fn recount(db: &Db, id: Option<i64>) -> Result<()> {
    let own = tag::Entity::find().filter(tag::Column::KnownId.into_expr().eq(known_tag::Column::Id.into_expr()));
    let count: Expr = own.select_only().expr(tag::Column::Id.count()).into_query().into();
    let chosen = Condition::all().add_option(id.map(|id| known_tag::Column::Id.eq(id)));
    known_tag::Entity::update_many().col_expr(known_tag::Column::Uses, count).filter(chosen).exec(db).await?;
    Ok(())
}
