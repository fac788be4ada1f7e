//! Bytes in the store that no file needs. A key is noted before it is written to, so the store is never listed, and
//! nothing else in it is touched.

use entity::media_stray;
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QuerySelect};

use super::ownership;
use crate::{
    domain::{Error, HOUR, Result},
    features::App,
    store::{Lock, Write},
};

const KEYS_IN_ROUND: u64 = 200;

/// Notes a key before its upload is written to the store, so that the sweep removes it if no row follows.
pub(super) async fn expect(app: &App, key: &str) -> Result<()> {
    let write = app.store.write(Lock::Nothing).await?;
    note(&write, key).await?;
    write.commit().await
}

pub(super) async fn note(write: &Write, key: &str) -> Result<()> {
    let row = media_stray::Model { key: key.into(), noted_at: write.now };
    Ok(media_stray::Entity::insert(row.into_active_model()).exec_without_returning(write.db()).await.map(drop)?)
}

/// Drops the note of a key that is getting its row. It fails well before a sweep could have removed the bytes.
pub(super) async fn adopt(write: &Write, key: &str) -> Result<()> {
    let own = media_stray::Entity::delete_by_id(key).filter(media_stray::Column::NotedAt.gt(write.now - HOUR / 2));
    match own.exec(write.db()).await?.rows_affected {
        0 => Err(Error::Unavailable { what: "The media store", cause: "a write took over half an hour".into() }),
        _ => Ok(()),
    }
}

/// Erases the bytes of old notes. A database that does not own the store keeps its notes until it takes over.
pub async fn sweep(app: &App) -> Result<()> {
    let old = media_stray::Entity::find().filter(media_stray::Column::NotedAt.lte(app.clock.now() - HOUR));
    for stray in old.limit(KEYS_IN_ROUND).all(app.store.watch()).await? {
        if !ownership::erase(app, &stray.key).await? {
            break;
        }
        let write = app.store.write(Lock::Nothing).await?;
        media_stray::Entity::delete_by_id(stray.key).exec(write.db()).await?;
        write.commit().await?;
    }
    Ok(())
}
