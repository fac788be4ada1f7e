//! Serves a file at its address. Anyone who knows the key may read the file.

use std::{ops::Range, sync::Arc};

use entity::media;
use futures_util::future::Either;
use pictures::{Bytes, Kind};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::{cleaning, stored::size_name};
use crate::{
    domain::{
        Cached, Error, Result,
        media::{Size, is_key},
    },
    features::App,
    store::{Fresh, Weigh, objects::Parts},
};

/// Larger files are streamed from the store.
const MAX_HELD_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub enum Served {
    File(Arc<File>),
    Gone,
}

pub struct File {
    pub kind: Kind,
    pub bytes: u64,
    key: String,
    /// The object's name in the store.
    name: String,
    held: Option<Bytes>,
}

pub async fn serve(app: &App, key: &str, name: &str) -> Result<Served> {
    let compute = || async {
        match find(app, key, name).await {
            Ok(served) => Fresh::Keep(Ok(served)),
            Err(error) => Fresh::Once(Err(error)),
        }
    };
    let stamp = app.store.freshness().stamp(Cached::Links);
    app.media.served.get(stamp, &[key.as_bytes(), b"\xff", name.as_bytes()], compute).await
}

async fn find(app: &App, key: &str, asked: &str) -> Result<Served> {
    let unknown = || Error::NotFound("file");
    let select = media::Entity::find().filter(media::Column::Key.eq(is_key(key).then_some(key).ok_or_else(unknown)?));
    let row = select.one(app.store.read()).await?.ok_or_else(unknown)?;
    let Some(media) = Box::pin(cleaning::ensure_clean(app, row)).await? else { return Ok(Served::Gone) };
    let objects = app.objects()?;
    let mut file =
        File { kind: media.kind, bytes: media.bytes, key: key.into(), name: media.object.into(), held: None };
    if asked != media.name {
        let size =
            media.dimensions.and_then(|(width, _)| Size::named(asked, &media.name, width)).ok_or_else(unknown)?;
        (file.kind, file.name) = (size.format.kind(), size_name(size));
        file.bytes = match objects.size(key, &file.name).await? {
            Some(bytes) => bytes,
            // A picture past today's limits keeps the sizes that an earlier release made, and gets no more.
            None if media.resizable().is_none() => return Err(unknown()),
            None => app.media.workshop.make(objects, &media, size, &file.name).await?.len() as u64,
        };
    }
    if file.bytes <= MAX_HELD_BYTES {
        file.held = Some(objects.whole(key, &file.name).await?);
    }
    Ok(Served::File(file.into()))
}

impl File {
    /// The ETag includes the length, since a size that was lost and made again by another release may differ.
    pub fn etag(&self) -> String {
        format!("\"{}-{}-{}\"", self.key, self.name, self.bytes)
    }

    pub async fn read(&self, app: &App, range: Range<u64>) -> Result<Either<Bytes, Parts>> {
        Ok(match &self.held {
            Some(held) if held.len() as u64 == self.bytes => {
                Either::Left(held.slice(range.start as usize..range.end as usize))
            }
            _ => Either::Right(Box::pin(app.objects()?.read(&self.key, &self.name, Some(range))).await?),
        })
    }
}

impl Weigh for Result<Served> {
    fn bytes(&self) -> usize {
        match self {
            Ok(Served::File(file)) => size_of::<File>() + file.held.as_ref().map_or(0, Bytes::len),
            _ => 0,
        }
    }
}
