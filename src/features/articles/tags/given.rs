//! Remembers the names that an article's tags were given, across renames and merges. A rename or merge does not count
//! as an edit of the article, so it neither blocks a later import nor is undone by one.

use std::collections::HashMap;

use entity::{given_tags, tag};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder};
use serde_json::json;

use crate::{
    domain::{Error, Result},
    features::group,
    store::Db,
};

/// For each tag, the name that it was given and the one that it has now.
pub type Names = Vec<[String; 2]>;

/// The names by article id. Only articles whose tags were renamed or merged have an entry.
pub async fn of_articles(db: &Db, ids: &[i64]) -> Result<HashMap<i64, Names>> {
    let rows =
        given_tags::Entity::find().filter(given_tags::Column::ArticleId.is_in(ids.iter().copied())).all(db).await?;
    rows.into_iter()
        .map(|row| Ok((row.article_id, serde_json::from_str(&row.names).map_err(Error::internal)?)))
        .collect()
}

/// Records that the tag `known_id` becomes `to` on these articles. Call it before their rows are changed.
pub(super) async fn note_respelling(db: &Db, ids: &[i64], known_id: i64, to: &str) -> Result<()> {
    let present = tag::Entity::find().filter(tag::Column::ArticleId.is_in(ids.iter().copied()));
    let present = group(present.order_by_asc(tag::Column::Id).all(db).await?, |row| row.article_id);
    let mut all = of_articles(db, ids).await?;
    for (id, rows) in present {
        let names =
            all.entry(id).or_insert_with(|| rows.iter().map(|row| [row.name.clone(), row.name.clone()]).collect());
        for [_, now] in names {
            if rows.iter().any(|row| row.known_id == Some(known_id) && row.name == *now) {
                *now = to.into();
            }
        }
    }
    forget(db, ids).await?;
    store(db, all).await
}

pub(super) async fn store(db: &Db, all: impl IntoIterator<Item = (i64, Names)>) -> Result<()> {
    let row =
        |(article_id, names)| given_tags::Model { article_id, names: json!(names).to_string() }.into_active_model();
    db.insert_all(Vec::from_iter(all.into_iter().map(row))).await
}

pub(super) async fn forget(db: &Db, ids: &[i64]) -> Result<()> {
    let chosen = given_tags::Column::ArticleId.is_in(ids.iter().copied());
    Ok(given_tags::Entity::delete_many().filter(chosen).exec(db).await.map(drop)?)
}
