//! Keeps the links of each live text in a table, so that no question about links reads a body.

mod broken;
pub mod front_end;
mod linked;
mod row;

pub use broken::{BrokenLink, broken_links, leads_nowhere};
pub use linked::linked_from;

use serde_json::Value;
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::atomic::Ordering::Relaxed,
};

use entity::{article, revision, text_link, translation, unread_text};
use sea_orm::{
    ActiveValue::{NotSet, Set},
    ColumnTrait, ConnectionTrait, DerivePartialModel, EntityTrait, JoinType, QueryFilter, QueryOrder, QuerySelect,
    QueryTrait, RelationTrait,
    sea_query::Query,
};

use crate::{
    domain::{
        Error, Result, SiteUrl, Status, Time, markdown,
        model::{Entry, Holds, Model},
    },
    features::{
        App,
        content::text::{Saved, Text},
    },
    store::{Db, Lock},
};

const TEXTS_IN_ROUND: u64 = 500;
const BYTES_IN_ROUND: i32 = 4 << 20;
/// A placeholder for the URL of the page that holds a link, since the real one depends on the settings.
const ANY_PAGE: &str = "https://page.invalid/";

#[derive(DerivePartialModel)]
#[sea_orm(entity = "revision::Entity")]
struct Unread {
    #[sea_orm(from_expr = "translation::Column::Id")]
    translation_id: i64,
    body_size: i32,
    values_size: i32,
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

/// What one text links to.
#[derive(Default)]
pub struct Links {
    hrefs: Vec<String>,
    /// The articles that its values refer to.
    article_ids: BTreeSet<i64>,
}

impl Links {
    pub fn of(model: &Model, text: &Text) -> Self {
        let (mut links, values) = (Self { hrefs: markdown::links(&text.body), ..Self::default() }, text.values());
        for (_, field, entry) in model.walk(&values) {
            match (field.holds, entry) {
                (Holds::Markdown, Entry::Plain(Value::String(text))) => links.hrefs.extend(markdown::links(text)),
                (Holds::Url, Entry::Plain(Value::String(url))) => links.hrefs.push(url.clone()),
                (_, Entry::Article(id)) => _ = links.article_ids.insert(id),
                _ => {}
            }
        }
        let mut seen = HashSet::new();
        links.hrefs.retain(|href| seen.insert(href.clone()));
        links
    }
}

/// Like [`store`], for translations that may have links stored, or may be queued.
pub async fn replace(db: &Db, texts: Vec<(i64, Links)>) -> Result<()> {
    let ids = || texts.iter().map(|(id, _)| *id);
    text_link::Entity::delete_many().filter(text_link::Column::TranslationId.is_in(ids())).exec(db).await?;
    unread_text::Entity::delete_many().filter(unread_text::Column::TranslationId.is_in(ids())).exec(db).await?;
    store(db, texts).await
}

/// Stores the links of `texts`, which pairs each translation's id with its links.
pub async fn store(db: &Db, texts: Vec<(i64, Links)>) -> Result<()> {
    let mut links: HashMap<_, _> =
        texts.into_iter().filter(|(_, own)| own.hrefs.len() + own.article_ids.len() > 0).collect();
    if links.is_empty() {
        return Ok(());
    }
    let holders = translation::Entity::find()
        .inner_join(article::Entity)
        .filter(translation::Column::Id.is_in(links.keys().copied()))
        .order_by_asc(translation::Column::Id);
    let mut rows = Vec::new();
    for holder in holders.into_partial_model::<LinkingText>().all(db).await? {
        let Links { hrefs, article_ids } = links.remove(&holder.id).unwrap_or_default();
        rows.extend(
            hrefs
                .into_iter()
                .flat_map(|href| holder.rows(href))
                .chain(article_ids.into_iter().map(|id| holder.row(id))),
        );
    }
    db.insert_all(rows).await
}

impl LinkingText {
    /// A row without an address. As it is, it stands for a reference to the article whose id is `key`.
    fn row(&self, key: i64) -> text_link::ActiveModel {
        text_link::ActiveModel {
            id: NotSet,
            translation_id: Set(self.id),
            key: Set(key),
            path: Set(None),
            is_public: Set(self.status == Status::Published),
            sort_at: Set(self.sort_at),
            article_id: Set(self.article_id),
            host: Set(None),
            href: Set(String::new()),
        }
    }

    fn rows(&self, href: String) -> Vec<text_link::ActiveModel> {
        let Some(url) = SiteUrl::of_link(ANY_PAGE, &href) else { return Vec::new() };
        let row = |(key, path)| text_link::ActiveModel {
            path: Set(path),
            host: Set(url.host().filter(|host| !host.ends_with("page.invalid")).map(String::from)),
            href: Set(href.clone()),
            ..self.row(key)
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
        bytes = bytes.saturating_add(text.body_size + text.values_size);
        has_room
    });
    if !next.is_empty() {
        let texts = Saved::all().filter(translation::Column::Id.is_in(next.iter().map(|text| text.translation_id)));
        let (texts, model) = (texts.into_partial_model::<Saved>().all(db).await?, app.model());
        let find_all =
            move || Vec::from_iter(texts.iter().map(|own| (own.translation.id, Links::of(&model, &own.text))));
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
