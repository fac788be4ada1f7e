//! Earlier versions of a translation, which only those who may edit it see.

use std::collections::HashMap;

use entity::revision;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::{
    Revision, Translation,
    edit::Edit,
    input::TextChange,
    save::{Text, save},
    visibility,
    writing::parse_place,
};
use crate::{
    domain::{Actor, Cursor, Error, Page, PageRequest, Result, Slug, Time},
    features::{App, group_pairs},
    store::{Columns, Sql, sql},
};

#[derive(Clone, Debug)]
pub struct Version {
    pub revision: Revision,
    pub slug: Slug,
    pub editor_id: i64,
    pub created_at: Time,
}

/// The ids of each translation's revisions, newest first. A translation that `actor` may not edit is left out.
pub async fn ids_of(app: &App, actor: Actor, translation_ids: &[i64]) -> Result<HashMap<i64, Vec<i64>>> {
    let select = sql!(
        "SELECT t.id, r.id FROM translations t JOIN articles a ON a.id = t.article_id
         JOIN revisions r ON r.article_id = t.article_id AND r.locale = t.locale WHERE t.id IN ? AND ? ORDER BY r.id DESC",
        Sql::list(translation_ids.iter().copied()),
        visibility::editable(actor),
    );
    Ok(group_pairs(app.store.read().values(select).await?))
}

/// Cut in memory, so that the pages of many translations share their statements.
pub fn page(ids: &[i64], page: PageRequest) -> Result<Page<i64>> {
    let window = page.parse("revisions")?;
    let rest = ids.iter().copied().filter(|&id| window.after.is_none_or(|cursor| id < cursor.id));
    Ok(window.page(rest.take(window.size + 1).collect(), |&id| Cursor::by_id(id)))
}

/// `ids` come from [`ids_of`].
pub async fn by_ids(app: &App, ids: &[i64]) -> Result<HashMap<i64, Version>> {
    let select = sql!(
        "SELECT ?, r.slug, r.editor_id, r.created_at FROM revisions r WHERE r.id IN ?",
        Revision::columns(),
        Sql::list(ids.iter().copied())
    );
    let read = |mut row: Columns| {
        let revision = Revision::read(&mut row)?;
        Ok((revision.id, Version { revision, slug: row.next()?, editor_id: row.next()?, created_at: row.next()? }))
    };
    app.store.read().rows(select).await?.iter().map(Columns::of).map(read).collect()
}

/// Saves an earlier text as a new version, under the usual slug rules.
pub async fn restore(app: &App, actor: Actor, id: &str, locale: &str, version: i32) -> Result<Translation> {
    actor.signed_in()?;
    let (id, locale) = parse_place(id, locale)?;
    let mut edit = Edit::open(app, actor, id).await?;
    let earlier = revision::Entity::find()
        .filter(revision::Column::ArticleId.eq(id))
        .filter(revision::Column::Locale.eq(&locale))
        .filter(revision::Column::Version.eq(version));
    let earlier = earlier.one(&*edit.write).await?.ok_or(Error::NotFound("version"))?;
    save(&mut edit, &locale, TextChange::from(Text::from(earlier))).await?;
    Ok(edit.commit_and_read(Some(locale)).await?.text)
}
