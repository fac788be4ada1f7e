//! Keeps the links of each live text in a table, so that no question about links reads a body.

mod broken;
pub mod front_end;
mod linked;
mod row;

pub use broken::{BrokenLink, broken_links, leads_nowhere};
pub use linked::linked_from;

use std::{collections::HashMap, sync::atomic::Ordering::Relaxed};

use entity::{article, revision, text_link, translation, unread_text};
use sea_orm::{
    ActiveValue::{NotSet, Set},
    ColumnTrait, ConnectionTrait, DerivePartialModel, EntityTrait, JoinType, QueryFilter, QueryOrder, QuerySelect,
    QueryTrait, RelationTrait,
    sea_query::Query,
};

use crate::{
    domain::{Error, Result, SiteUrl, Status, Time, markdown},
    features::{App, content},
    store::{Db, Lock},
};

const TEXTS_IN_ROUND: u64 = 500;
const BYTES_IN_ROUND: i32 = 4 << 20;
/// A placeholder for the URL of the page that holds a link, since the real one depends on the settings.
const ANY_PAGE: &str = "https://page.invalid/";

#[derive(DerivePartialModel)]
#[sea_orm(entity = "revision::Entity")]
struct Unread {
    id: i64,
    #[sea_orm(from_expr = "translation::Column::Id")]
    translation_id: i64,
    body_size: i32,
}

/// A translation with links.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "translation::Entity")]
struct LinkingText {
    id: i64,
    article_id: i64,
    #[sea_orm(from_expr = "article::Column::Status")]
    status: Status,
    #[sea_orm(from_expr = "article::Column::SortAt")]
    sort_at: Time,
}

pub async fn find(app: &App, body: &str) -> Result<Vec<String>> {
    let body = body.to_owned();
    app.compute_on(body.len(), move || markdown::links(&body)).await
}

/// Removes a translation's stored links and its queue entry. Only one that already had a body needs this.
pub async fn forget(db: &Db, translation_id: i64) -> Result<()> {
    text_link::Entity::delete_many().filter(text_link::Column::TranslationId.eq(translation_id)).exec(db).await?;
    Ok(unread_text::Entity::delete_by_id(translation_id).exec(db).await.map(drop)?)
}

/// Stores the links of `texts`, which pairs each translation's id with its links.
pub async fn store(db: &Db, texts: Vec<(i64, Vec<String>)>) -> Result<()> {
    let mut hrefs: HashMap<_, _> = texts.into_iter().filter(|(_, hrefs)| !hrefs.is_empty()).collect();
    if hrefs.is_empty() {
        return Ok(());
    }
    let holders = translation::Entity::find()
        .inner_join(article::Entity)
        .filter(translation::Column::Id.is_in(hrefs.keys().copied()))
        .order_by_asc(translation::Column::Id);
    let mut rows = Vec::new();
    for holder in holders.into_partial_model::<LinkingText>().all(db).await? {
        rows.extend(hrefs.remove(&holder.id).into_iter().flatten().flat_map(|href| holder.rows(href)));
    }
    db.insert_all(rows).await
}

impl LinkingText {
    fn rows(&self, href: String) -> Vec<text_link::ActiveModel> {
        let Some(url) = SiteUrl::of_link(ANY_PAGE, &href) else { return Vec::new() };
        let row = |(key, path)| text_link::ActiveModel {
            id: NotSet,
            translation_id: Set(self.id),
            key: Set(key),
            path: Set(path),
            is_public: Set(self.status == Status::Published),
            sort_at: Set(self.sort_at),
            article_id: Set(self.article_id),
            host: Set(url.host().filter(|host| !host.ends_with("page.invalid")).map(String::from)),
            href: Set(href.clone()),
        };
        let parameters = url.telling_parameters().map(|one| (one.key(), None));
        [(url.segment_key(), Some(url.path_start()))].into_iter().chain(parameters).map(row).collect()
    }
}

/// Queues every text to have its links read later, so that an upgrade does not delay the start.
pub async fn queue_all(db: &Db) -> Result<()> {
    text_link::Entity::delete_many().exec(db).await?;
    unread_text::Entity::delete_many().exec(db).await?;
    let all = translation::Entity::find().select_only().column(translation::Column::Id).into_query();
    let mut insert = Query::insert();
    insert
        .into_table(unread_text::Entity)
        .columns([unread_text::Column::TranslationId])
        .select_from(all)
        .map_err(Error::internal)?;
    Ok(db.execute(&insert).await.map(drop)?)
}

/// Reads the links of a few queued texts. Any number of servers may run it at once.
pub async fn read_some(app: &App) -> Result<()> {
    let (db, id) = (app.store.watch(), unread_text::Column::TranslationId);
    let next = unread_text::Entity::find()
        .inner_join(translation::Entity)
        .join(JoinType::InnerJoin, translation::Relation::Revision.def());
    let mut next: Vec<Unread> = next.order_by_asc(id).limit(TEXTS_IN_ROUND).into_partial_model().all(db).await?;
    let (waiting, mut bytes) = (next.len(), 0_i32);
    next.retain(|text| {
        let has_room = bytes < BYTES_IN_ROUND;
        bytes = bytes.saturating_add(text.body_size);
        has_room
    });
    if !next.is_empty() {
        let mut bodies = content::bodies(app, &next.iter().map(|text| text.id).collect::<Vec<_>>()).await?;
        let texts: Vec<_> =
            next.iter().filter_map(|text| Some((text.translation_id, bodies.remove(&text.id)?))).collect();
        let find_all = move || Vec::from_iter(texts.iter().map(|(id, body)| (*id, markdown::links(body))));
        let mut found = app.compute(find_all).await?;
        let write = app.store.write(Lock::State).await?;
        // A text that has left the queue meanwhile was saved again or read by another server, so it is skipped.
        let chosen = id.is_in(next.iter().map(|text| text.translation_id));
        let still: Vec<i64> = write.db().column(unread_text::Entity::find().filter(chosen.clone()), id).await?;
        found.retain(|(id, _)| still.contains(id));
        store(write.db(), found).await?;
        unread_text::Entity::delete_many().filter(chosen).exec(write.db()).await?;
        write.commit().await?;
    }
    app.has_all_links.store(next.len() == waiting && waiting < TEXTS_IN_ROUND as usize, Relaxed);
    Ok(())
}
