//! Keeps a file: first its bytes, and then its row.

use std::fmt::Display;

use entity::media;
use futures_util::{Stream, StreamExt, TryStreamExt};
use pictures::Bytes;
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{NotSet, Set},
    ColumnTrait, EntityTrait, QueryFilter, QueryOrder,
};
use sha2::{Digest, Sha256};
use tokio_util::io::ReaderStream;

use super::{
    cleaning, ownership,
    receive::{Received, receive},
    stored::{Media, ORIGINAL, digest_text},
    strays,
};
use crate::{
    domain::{
        Action, Actor, Details, Error, Event, EventType, Result,
        media::{new_key, safe_name},
        search,
    },
    features::App,
    store::{Db, objects::failure},
};

pub async fn upload(
    app: &App,
    actor: Actor,
    name: &str,
    claimed: u64,
    parts: impl Stream<Item = Result<Bytes, impl Display>>,
) -> Result<Media> {
    actor.require(Action::WriteArticles)?;
    keep(app, actor, name, receive(app, name, claimed, parts).await?).await
}

/// Imports a file. Without an `actor`, the file is only checked, and returned if it is stored already.
pub async fn import(app: &App, actor: Option<Actor>, name: &str, file: std::fs::File) -> Result<Option<Media>> {
    let length = file.metadata().map_err(failure)?.len();
    let parts = ReaderStream::with_capacity(tokio::fs::File::from_std(file), 1 << 18);
    let received = receive(app, name, length, parts).await?;
    match actor {
        Some(actor) => keep(app, actor, name, received).await.map(Some),
        None => received.first_known(app.store.read()).await,
    }
}

/// Stores a file. Known bytes give the known file, and are put back where the store has lost or damaged them.
async fn keep(app: &App, actor: Actor, name: &str, mut received: Received) -> Result<Media> {
    for known in received.known(app.store.read()).await? {
        if !is_intact(app, &known).await {
            received.put(app, &known.key, ORIGINAL).await?;
            cleaning::record(app, &known, Some(&received).filter(|own| own.digest != known.digest)).await?;
        }
    }
    if let Some(known) = received.first_known(app.store.read()).await? {
        return Ok(known);
    }
    let key = new_key();
    strays::expect(app, &key).await?;
    received.put(app, &key, ORIGINAL).await?;
    let mut write = app.write_for(actor, Action::WriteArticles).await?;
    if let Some(known) = received.first_known(write.db()).await? {
        drop(write);
        return ownership::erase(app, &key).await.map(|_| known);
    }
    strays::adopt(&write, &key).await?;
    let (name, (width, height)) = (safe_name(name, received.kind), received.dimensions.unzip());
    let row = media::ActiveModel {
        id: NotSet,
        key: Set(key),
        digest: Set(Some(received.digest)),
        folded_name: Set(search::folded_copy(&name)),
        name: Set(name),
        content_type: Set(received.kind.content_type().into()),
        bytes: Set(received.bytes as i64),
        width: Set(width.map(|width| width as i32)),
        height: Set(height.map(|height| height as i32)),
        is_resizable: Set(received.is_resizable),
        uploader_id: Set(write.actor().signed_in()?.id),
        created_at: Set(write.now),
        is_cleaned: Set(true),
    };
    let media = Media::read(row.insert(write.db()).await?).ok_or(Error::NotFound("file"))?;
    write.emit(
        Event::new(EventType::MediaUploaded).with(Details::new().added("mediaId", media.id).added("file", &media.name)),
    );
    write.commit().await.map(|()| media)
}

pub(super) async fn is_intact(app: &App, file: &Media) -> bool {
    let read = async {
        let parts = app.objects()?.read(&file.key, ORIGINAL, None).await?;
        parts.try_fold(Sha256::new(), async |all, part| Ok(all.chain_update(part))).await
    };
    read.await.is_ok_and(|found| digest_text(found) == file.digest)
}

impl Received {
    /// The stored files with these bytes, cleaned or not, oldest first.
    async fn known(&self, db: &Db) -> Result<Vec<Media>> {
        let same = media::Entity::find().filter(media::Column::Digest.is_in([&self.digest, &self.digest_before]));
        let rows = same.order_by_asc(media::Column::Id).all(db).await?;
        let files = rows.into_iter().filter_map(Media::read);
        // A text file's kind comes from its name, so the same bytes as another kind are another file.
        Ok(files.filter(|file| file.kind == self.kind || !file.kind.is_text() && !self.kind.is_text()).collect())
    }

    async fn first_known(&self, db: &Db) -> Result<Option<Media>> {
        Ok(self.known(db).await?.into_iter().next())
    }

    pub(super) async fn put(&mut self, app: &App, key: &str, name: &str) -> Result<()> {
        self.rewind().await?;
        let mut writer = app.objects()?.writer(key, name);
        let mut parts = ReaderStream::with_capacity(&mut self.file, 1 << 20);
        while let Some(part) = parts.next().await {
            writer.write(part.map_err(failure)?).await?;
        }
        writer.finish().await
    }
}
