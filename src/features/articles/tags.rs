//! The tags of articles.

use std::collections::HashMap;

use sea_orm::FromQueryResult;

use super::{
    edit::Edit,
    list::{exact_locales, has_translation},
    visibility,
};
use crate::{
    domain::{Actor, Field, Result, Tag},
    features::{App, group_pairs},
    store::{Sql, sql},
};

#[derive(Clone, Debug, FromQueryResult)]
pub struct TagCount {
    pub name: String,
    pub count: i64,
}

/// In the order in which they were given.
pub async fn tags_of(app: &App, actor: Actor, article_ids: &[i64]) -> Result<HashMap<i64, Vec<String>>> {
    let select = sql!(
        "SELECT a.id, g.name FROM articles a JOIN tags g ON g.article_id = a.id WHERE a.id IN ? AND ? ORDER BY g.id",
        Sql::list(article_ids.iter().copied()),
        visibility::visible_or_deleted(actor),
    );
    Ok(group_pairs(app.store.read().values(select).await?))
}

/// Over published articles, the most used first, each in its first published spelling.
pub async fn tag_counts(app: &App, locale: Option<&str>) -> Result<Vec<TagCount>> {
    let locales = exact_locales(locale).field("locale")?;
    let select = sql!(
        "SELECT g.name, used.count FROM (
           SELECT MIN(g.id) AS first_id, COUNT(*) AS count FROM tags g JOIN articles a ON a.id = g.article_id
           WHERE ? AND ? GROUP BY g.folded
         ) used JOIN tags g ON g.id = used.first_id ORDER BY used.count DESC, g.folded",
        visibility::public(),
        locales.map_or(sql!("TRUE"), |locales| has_translation(&locales)),
    );
    app.store.read().all(select).await
}

/// Whether the article `a` has this tag.
pub(super) fn has_tag(name: &str) -> Sql {
    Tag::parse(name)
        .map_or(sql!("FALSE"), |tag| sql!("a.id IN (SELECT article_id FROM tags WHERE folded = ?)", tag.folded))
}

pub(super) async fn set(edit: &mut Edit<'_>, tags: Vec<Tag>) -> Result<()> {
    let id = edit.head.id;
    let present: Vec<String> =
        edit.write.values(sql!("SELECT name FROM tags WHERE article_id = ? ORDER BY id", id)).await?;
    if present.iter().eq(tags.iter().map(|tag| &tag.name)) {
        return Ok(());
    }
    edit.touch();
    edit.write.run(sql!("DELETE FROM tags WHERE article_id = ?", id)).await?;
    if !tags.is_empty() {
        let rows = Sql::join(tags.into_iter().map(|tag| sql!("(?, ?, ?)", id, tag.folded, tag.name)), ", ");
        edit.write.run(sql!("INSERT INTO tags (article_id, folded, name) VALUES ?", rows)).await?;
    }
    Ok(())
}
