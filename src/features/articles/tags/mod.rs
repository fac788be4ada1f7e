//! Tags. Each article keeps its own spelling of one, and all share its slug and its labels.

pub(super) mod known;
mod manage;
mod read;

use entity::tag;
pub use manage::{label, rename};
pub use read::{ArticleTag, Label, TagCount, by_name, by_slug, labels_of, managed, tag_counts, tags_of};
use sea_orm::{
    ActiveValue::{NotSet, Set},
    ColumnTrait, EntityTrait, QueryFilter, QueryOrder,
};

use super::{edit::Edit, search};
use crate::domain::{Result, Tag};

/// `None` keeps them, under the rules of what is the article's default locale now.
pub(super) async fn set(edit: &mut Edit<'_>, tags: Option<Vec<Tag>>) -> Result<()> {
    let (id, locale) = (edit.head.id, &edit.head.default_locale);
    let present = tag::Entity::find().filter(tag::Column::ArticleId.eq(id)).order_by_asc(tag::Column::Id);
    let present = present.all(edit.db()).await?;
    let kept = || present.iter().map(|row| Tag { name: row.name.clone(), folded: row.folded.clone() }).collect();
    let mut wanted: Vec<(i64, Option<String>, Tag)> = Vec::new();
    for tag in tags.unwrap_or_else(kept) {
        let in_language = tag.folded_in(locale);
        let known_id = match present.iter().find(|row| row.name == tag.name && row.folded_in_language == in_language) {
            Some(tag::Model { known_id: Some(id), .. }) => *id,
            _ => known::find_or_make(edit.db(), &tag, locale, edit.app.config.slug_style).await?,
        };
        if wanted.iter().all(|(earlier, own, _)| *earlier != known_id && (own.is_none() || *own != in_language)) {
            wanted.push((known_id, in_language, tag));
        }
    }
    if present
        .iter()
        .map(|row| (&row.folded_in_language, &row.name))
        .eq(wanted.iter().map(|(_, own, tag)| (own, &tag.name)))
    {
        return Ok(());
    }
    let before: Vec<_> = present.iter().map(|row| row.name.clone()).collect();
    let after: Vec<_> = wanted.iter().map(|(.., tag)| tag.name.clone()).collect();
    edit.details = edit.details.clone().changed("tags", before, after);
    known::add_uses(edit.db(), present.iter().filter_map(|row| row.known_id), -1).await?;
    known::add_uses(edit.db(), wanted.iter().map(|&(id, ..)| id), 1).await?;
    tag::Entity::delete_many().filter(tag::Column::ArticleId.eq(id)).exec(edit.db()).await?;
    let rows = wanted.into_iter().map(|(known_id, in_language, Tag { name, folded })| tag::ActiveModel {
        id: NotSet,
        article_id: Set(id),
        folded: Set(folded),
        name: Set(name),
        folded_in_language: Set(in_language),
        known_id: Set(Some(known_id)),
        // As it is stored. The end of the edit brings it in line.
        live_at: Set(edit.stored_listed_at()),
    });
    tag::Entity::insert_many(rows).exec_without_returning(edit.db()).await?;
    search::index::renew_article(edit.app, edit.db(), id).await
}
