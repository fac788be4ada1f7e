//! The originals of files in a backup. Sizes are made again when they are asked for.

use anyhow::{Context, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use entity::media;
use futures_util::StreamExt;
use sea_orm::{ColumnTrait, DerivePartialModel, EntityTrait, QueryFilter, QueryOrder, QuerySelect};
use sha2::{Digest, Sha256};

use super::{Contents, Line, output::Output};
use crate::{
    domain::{Error, media::is_key},
    features::{
        App,
        media::{ORIGINAL, digest_text, object_names},
    },
    store::{
        Db,
        objects::{Objects, Writer},
    },
};

const PART_BYTES: usize = 192 << 10;

/// A file's row, with only the columns that exist in every release that has files.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "media::Entity")]
struct Original {
    id: i64,
    key: String,
    name: String,
    bytes: i64,
    digest: Option<String>,
}

/// Puts files into the store, and can take them out again.
#[derive(Default)]
pub struct Restorer {
    /// `None` also while skipping a file that the store has already, since another server may be using it.
    writer: Option<Writer>,
    added: Vec<String>,
}

pub async fn dump(app: &App, snapshot: &Db, output: &mut Output<'_>, contents: &mut Contents) -> anyhow::Result<()> {
    let all = media::Entity::find().filter(media::Column::Digest.is_not_null()).order_by_asc(media::Column::Id);
    let mut last_id = 0_i64;
    loop {
        let next = all.clone().filter(media::Column::Id.gt(last_id)).limit(200);
        let files: Vec<Original> = next.into_partial_model().all(snapshot).await?;
        let Some(last) = files.last() else { return Ok(()) };
        last_id = last.id;
        for file in files {
            dump_file(app, file, output, contents).await?;
        }
    }
}

async fn dump_file(app: &App, file: Original, output: &mut Output<'_>, contents: &mut Contents) -> anyhow::Result<()> {
    let objects = app.objects().context("The files cannot be read. --without-media leaves them out")?;
    let start = output.mark()?;
    let Some(fault) = copy(objects, &file, output).await? else {
        contents.files += 1;
        return Ok(());
    };
    output.cut_back(start)?;
    // The store has no snapshot, so the file may have been deleted or cleaned since the rows were read.
    let present = media::Entity::find_by_id(file.id).into_partial_model::<Original>().one(app.store.read()).await?;
    match present.filter(|present| present.digest.is_some()) {
        None => output.line(&Line::Deleted { deleted: file.id }),
        Some(present) if present.digest != file.digest => Box::pin(dump_file(app, present, output, contents)).await,
        Some(_) => {
            let lost = format!("{} (id {}), which {fault}", file.name, file.id);
            contents.lost.push(lost.clone());
            output.line(&Line::Lost { lost })
        }
    }
}

/// Copies an original into the backup, and returns what is wrong with it, if anything. `Err` means the output failed.
async fn copy(objects: &Objects, file: &Original, output: &mut Output<'_>) -> anyhow::Result<Option<String>> {
    let unreadable =
        |error: Error| Some(format!("cannot be read from the store ({})", error.cause().unwrap_or_default()));
    let mut parts = match objects.read(&file.key, ORIGINAL, None).await {
        Ok(parts) => parts,
        Err(error) => return Ok(unreadable(error)),
    };
    output.line(&Line::File { file: file.key.clone() })?;
    let (mut waiting, mut bytes, mut digest) = (Vec::new(), 0, Sha256::new());
    while let Some(part) = parts.next().await {
        let part = match part {
            Ok(part) => part,
            Err(error) => return Ok(unreadable(error)),
        };
        bytes += part.len() as i64;
        digest.update(&part);
        waiting.extend(part);
        while waiting.len() > PART_BYTES {
            output.line(&Line::Part { part: STANDARD.encode(waiting.drain(..PART_BYTES)) })?;
        }
    }
    output.line(&Line::Part { part: STANDARD.encode(waiting) })?;
    Ok(match bytes == file.bytes {
        false => Some(format!("has {bytes} bytes in the store in place of {}", file.bytes)),
        true => (Some(digest_text(digest)) != file.digest).then(|| "is damaged in the store".into()),
    })
}

impl Restorer {
    pub async fn begin(&mut self, app: &App, key: String) -> anyhow::Result<()> {
        self.finish().await?;
        ensure!(is_key(&key), "A file's key is malformed");
        if app.objects()?.size(&key, ORIGINAL).await?.is_none() {
            self.writer = Some(app.objects()?.writer(&key, ORIGINAL));
            self.added.push(key);
        }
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
            objects.remove(key, object_names()).await.ok();
        }
    }
}
