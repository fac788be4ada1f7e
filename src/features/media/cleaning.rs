//! Takes the metadata out of the pictures and films that an earlier release stored: each before it is served, and all
//! of them in the background.

use entity::media;
use sea_orm::{ActiveValue::Set, ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect};
use tokio::sync::Mutex;

use super::{
    ownership,
    receive::{Received, clean_again},
    stored::{CLEANED, Media, ORIGINAL},
};
use crate::{
    domain::{Actor, Details, Error, Event, EventType, Result},
    features::App,
    store::Lock,
};

const FILES_IN_ROUND: u64 = 10;

#[derive(Default)]
pub(super) struct Cleaner {
    /// One file is cleaned at a time, since each is copied to a temporary file first.
    turn: Mutex<()>,
    /// The last id that the background job has tried.
    last_id: Mutex<i64>,
}

/// Cleans a file if need be, and returns it as it may be served. `None` where it is deleted.
pub(super) async fn ensure_clean(app: &App, row: media::Model) -> Result<Option<Media>> {
    if row.is_cleaned || row.digest.is_none() {
        return Ok(Media::read(row));
    }
    let _turn = app.media.cleaner.turn.lock().await;
    let row = stored(app, row.id).await?;
    let (is_cleaned, objects) = (row.is_cleaned, app.objects()?);
    let Some(file) = Media::read(row) else { return Ok(None) };
    if is_cleaned {
        return Ok(Some(file));
    }
    let is_owner = ownership::is_owner(app).await?;
    if !is_owner && let Some(bytes) = objects.size(&file.key, CLEANED).await? {
        return Ok(Some(Media { object: CLEANED, bytes, ..file }));
    }
    let mut cleaned = match clean_again(app, file.kind, file.original(app).await?).await {
        Err(Error::Invalid(_)) if super::upload::is_intact(app, &file).await => {
            tracing::warn!(media_id = file.id, "a stored picture cannot be read, and so keeps its metadata");
            return record(app, &file, None).await;
        }
        Err(Error::Invalid(_)) => return Err(file.damaged()),
        cleaned => cleaned?,
    };
    let has_changed = cleaned.digest != cleaned.digest_before;
    // Another database, or a crash before the row was written, can leave a cleaned original. A film keeps its length.
    let was_cleaned = !has_changed && (file.kind.is_image() || cleaned.bytes == file.bytes);
    if cleaned.digest_before != file.digest && !was_cleaned {
        return Err(file.damaged());
    }
    if has_changed && !is_owner {
        cleaned.put(app, &file.key, CLEANED).await?;
        return Ok(Some(Media { object: CLEANED, bytes: cleaned.bytes, ..file }));
    }
    if has_changed {
        cleaned.put(app, &file.key, ORIGINAL).await?;
    }
    let is_news = cleaned.digest != file.digest || cleaned.is_resizable != file.is_resizable;
    record(app, &file, Some(&cleaned).filter(|_| is_news)).await
}

/// Cleans a few files. Only the database that owns the store does so, and it tries each file once after a start.
pub async fn clean_some(app: &App) -> Result<()> {
    let mut last_id = app.media.cleaner.last_id.lock().await;
    if *last_id == i64::MAX || !app.has_media_store() {
        return Ok(());
    }
    let next = media::Entity::find()
        .filter(is_waiting())
        .filter(media::Column::Id.gt(*last_id))
        .order_by_asc(media::Column::Id);
    let rows = next.limit(FILES_IN_ROUND).all(app.store.watch()).await?;
    if rows.is_empty() && *last_id > 0 {
        tracing::info!("the stored pictures and films are cleaned, but for any that a warning above names");
    }
    if rows.is_empty() || !ownership::is_owner(app).await? {
        *last_id = i64::MAX;
        return Ok(());
    }
    for row in rows {
        *last_id = row.id;
        if let Err(error) = ensure_clean(app, row).await {
            tracing::warn!(media_id = *last_id, cause = error.cause(), "a stored file was not cleaned");
        }
    }
    Ok(())
}

/// Notes that the stored original of `file` is clean. `changed` gives its new digest and length, where they differ.
pub(super) async fn record(app: &App, file: &Media, changed: Option<&Received>) -> Result<Option<Media>> {
    let mut write = app.write_as(Actor::CLOCK, Lock::State).await?;
    let mut row = media::ActiveModel { is_cleaned: Set(true), ..Default::default() };
    if let Some(Received { digest, bytes, is_resizable, .. }) = changed {
        (row.digest, row.bytes, row.is_resizable) = (Set(Some(digest.clone())), Set(*bytes as i64), Set(*is_resizable));
    }
    let update = media::Entity::update_many().set(row).filter(media::Column::Id.eq(file.id)).filter(is_waiting());
    if update.exec(write.db()).await?.rows_affected > 0 && changed.is_some() {
        let details = Details::new().added("mediaId", file.id).added("file", &file.name);
        write.emit(Event::new(EventType::MediaCleaned).with(details));
    }
    write.commit().await?;
    let present = Media::read(stored(app, file.id).await?);
    if present.is_none() {
        // The file was deleted while its cleaned bytes were being written, so they are erased too.
        ownership::erase(app, &file.key).await?;
    }
    Ok(present)
}

async fn stored(app: &App, id: i64) -> Result<media::Model> {
    media::Entity::find_by_id(id).one(app.store.read()).await?.ok_or(Error::NotFound("file"))
}

fn is_waiting() -> Condition {
    Condition::all().add(media::Column::IsCleaned.eq(false)).add(media::Column::Digest.is_not_null())
}
