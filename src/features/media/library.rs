//! Reading files and their descriptions.

use std::collections::HashMap;

use entity::{avatar, media, media_description};
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use super::{stored::Media, uses};
use crate::{
    domain::{Action, Actor, Cursor, Field, Page, PageRequest, Preference, Result, parse_id},
    features::{App, conditions, group},
    store::{Db, newest_first},
};

pub type Description = media_description::Model;

const MAX_WORDS: usize = 10;

/// Finds a file by id. Roles below author get `None`.
pub async fn by_id(app: &App, actor: Actor, id: &str) -> Result<Option<Media>> {
    let id = parse_id(id).field("id")?;
    if actor.allows(Action::WriteArticles) { find(app.store.read(), actor, id).await } else { Ok(None) }
}

/// Finds a file that the library shows `actor`, who must already be known to have access to the library.
pub(super) async fn find(db: &Db, actor: Actor, id: i64) -> Result<Option<Media>> {
    Ok(media::Entity::find_by_id(id).filter(uses::listed_for(actor)).one(db).await?.and_then(Media::read))
}

/// Those of these files that the library shows `actor`.
pub async fn listed(app: &App, actor: Actor, ids: &[i64]) -> Result<Vec<Media>> {
    let chosen =
        media::Entity::find().filter(media::Column::Id.is_in(ids.iter().copied())).filter(uses::listed_for(actor));
    Ok(chosen.all(app.store.read()).await?.into_iter().filter_map(Media::read).collect())
}

/// Reads files with no check of rights, so `ids` must come from what the caller may see.
pub async fn by_ids(app: &App, ids: &[i64]) -> Result<HashMap<i64, Media>> {
    if ids.is_empty() {
        return Ok(HashMap::new());
    }
    let rows = media::Entity::find().filter(media::Column::Id.is_in(ids.iter().copied())).all(app.store.read()).await?;
    Ok(rows.into_iter().filter_map(Media::read).map(|media| (media.id, media)).collect())
}

/// The files that these texts mention.
pub async fn by_keys(app: &App, texts: &[&str]) -> Result<HashMap<String, Media>> {
    uses::mentioned(app.store.read(), texts).await
}

/// Lists files, newest first. Each word of `text` must be part of a file's name, type or description.
pub async fn library(
    app: &App,
    actor: Actor,
    text: &str,
    only_pictures: bool,
    page: PageRequest,
) -> Result<Page<Media>> {
    actor.require(Action::WriteArticles)?;
    let window = page.parse("media")?;
    let own = [media::Column::Name, media::Column::FoldedName, media::Column::ContentType].map(ColumnTrait::into_expr);
    let alts = [media_description::Column::Alt, media_description::Column::FoldedAlt].map(ColumnTrait::into_expr);
    let mut chosen = uses::listed_for(actor).add(media::Column::Digest.is_not_null());
    for word in text.split_whitespace().take(MAX_WORDS) {
        let described = media_description::Entity::find().filter(conditions::has_words(&alts, word));
        let ids = described.select_only().column(media_description::Column::MediaId).into_query();
        chosen =
            chosen.add(Condition::any().add(conditions::has_words(&own, word)).add(media::Column::Id.in_subquery(ids)));
    }
    let select = media::Entity::find()
        .filter(chosen.add_option(only_pictures.then(|| media::Column::ContentType.starts_with("image/"))));
    let rows = newest_first(select, &window, media::Column::Id).all(app.store.read()).await?;
    Ok(window.page(rows, |row| Cursor::by_id(row.id)).filter_map(Media::read))
}

/// Each file's descriptions, in the order in which they were first written.
pub async fn descriptions(app: &App, ids: &[i64]) -> Result<HashMap<i64, Vec<Description>>> {
    let select =
        media_description::Entity::find().filter(media_description::Column::MediaId.is_in(ids.iter().copied()));
    Ok(group(select.order_by_asc(media_description::Column::Id).all(app.store.read()).await?, |row| row.media_id))
}

pub fn alt<'a>(descriptions: &'a [Description], wanted: &Preference) -> Option<&'a str> {
    wanted.choose(descriptions, |one| &one.locale, &descriptions.first()?.locale).map(|one| one.alt.as_str())
}

/// The id of each account's avatar.
pub async fn avatars(app: &App, account_ids: &[i64]) -> Result<HashMap<i64, i64>> {
    let select = avatar::Entity::find().filter(avatar::Column::AccountId.is_in(account_ids.iter().copied()));
    Ok(select.all(app.store.read()).await?.into_iter().map(|row| (row.account_id, row.media_id)).collect())
}
