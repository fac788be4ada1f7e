//! The originals of files in a backup. Sizes are made again when they are asked for.

use std::io::Write;

use anyhow::{Context, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use entity::media;
use futures_util::TryStreamExt;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::{Line, dump::Output};
use crate::{
    domain::media::is_key,
    features::{App, media::ORIGINAL},
    store::{Db, objects::Writer},
};

const PART_BYTES: usize = 192 << 10;

/// Puts files into the store, and can take them out again.
#[derive(Default)]
pub struct Restorer {
    /// Absent also for a file that the store has already, which may be another server's too.
    writer: Option<Writer>,
    added: Vec<String>,
    pub count: u64,
}

/// Returns their number.
pub async fn dump(app: &App, snapshot: &Db, output: &mut Output<impl Write>) -> anyhow::Result<u64> {
    let all = media::Entity::find().filter(media::Column::Digest.is_not_null()).order_by_asc(media::Column::Id);
    let (mut last_id, mut count) = (0_i64, 0);
    loop {
        let files = all.clone().filter(media::Column::Id.gt(last_id)).limit(200).all(snapshot).await?;
        if files.is_empty() {
            return Ok(count);
        }
        for file in files {
            let lost = || {
                format!("The file {} (id {}) cannot be read. --without-media leaves all files out", file.name, file.id)
            };
            let mut parts = app.objects()?.read(&file.key, ORIGINAL, None).await.with_context(lost)?;
            output.line(&Line::File { file: file.key.clone() })?;
            let mut waiting = Vec::new();
            while let Some(part) = parts.try_next().await.with_context(lost)? {
                waiting.extend(part);
                while waiting.len() > PART_BYTES {
                    output.line(&Line::Part { part: STANDARD.encode(waiting.drain(..PART_BYTES)) })?;
                }
            }
            output.line(&Line::Part { part: STANDARD.encode(waiting) })?;
            (last_id, count) = (file.id, count + 1);
        }
    }
}

impl Restorer {
    pub async fn begin(&mut self, app: &App, key: String) -> anyhow::Result<()> {
        self.finish().await?;
        ensure!(is_key(&key), "A file's key is malformed");
        if app.objects()?.size(&key, ORIGINAL).await?.is_none() {
            self.writer = Some(app.objects()?.writer(&key, ORIGINAL));
            self.added.push(key);
        }
        self.count += 1;
        Ok(())
    }

    pub async fn write(&mut self, part: &str) -> anyhow::Result<()> {
        let Some(writer) = &mut self.writer else { return Ok(()) };
        Ok(writer.write(STANDARD.decode(part).context("A file in the backup is damaged")?.into()).await?)
    }

    pub async fn finish(&mut self) -> anyhow::Result<()> {
        let Some(writer) = self.writer.take() else { return Ok(()) };
        Ok(writer.finish().await?)
    }

    pub async fn undo(mut self, app: &App) {
        if let Some(writer) = &mut self.writer {
            writer.abandon().await;
        }
        for (objects, key) in self.added.iter().filter_map(|key| Some((app.objects().ok()?, key))) {
            objects.remove_all(key).await.ok();
        }
    }
}
