//! Pictures and other files, at addresses that never change.

mod cleaning;
mod html;
mod library;
mod manage;
pub mod ownership;
mod receive;
mod serve;
mod strays;
mod upload;
mod uses;
mod workshop;

use std::sync::Arc;

use anyhow::Context;
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
pub(super) use cleaning::clean_some;
pub(super) use html::add_sizes;
pub use library::{Description, alt, avatars, by_id, by_ids, by_keys, descriptions, library};
pub use manage::{delete, describe, set_avatar};
pub(super) use manage::{forget, picture};
use pictures::{Format, Kind};
use receive::{Received, receive};
pub use serve::{File, Served, serve};
use sha2::{Digest, Sha256};
pub(super) use strays::sweep;
pub use upload::{import, upload};
pub use uses::{avatar_of, used_by};
pub(super) use uses::{forget_uses, note_uses};

use super::{App, outbound};
use crate::{
    config::Config,
    domain::{
        Addresses, Error, Result, Time,
        media::{self, Size},
        message,
    },
    store::{
        Cache,
        objects::{Objects, Parts},
    },
};

/// The name in the store of a file as it was uploaded.
pub(super) const ORIGINAL: &str = "original";
/// The name of an original without its metadata, where the database that cleaned it may not replace the original.
const CLEANED: &str = "cleaned";

/// A file's digest as its row holds it.
pub(super) fn digest_text(digest: Sha256) -> String {
    URL_SAFE_NO_PAD.encode(digest.finalize())
}

/// The name in the store of one size.
fn size_name(size: Size) -> String {
    format!("{}.{}", size.step, size.format.kind().extension())
}

/// Every name that can lie under a file's key.
pub(super) fn object_names() -> impl Iterator<Item = String> {
    Format::ALL
        .into_iter()
        .flat_map(|format| Size::all(u32::MAX, format))
        .map(size_name)
        .chain([ORIGINAL, CLEANED].map(Into::into))
}

pub(super) struct Shared {
    objects: Option<Objects>,
    workshop: Arc<workshop::Workshop>,
    cleaner: cleaning::Cleaner,
    served: Cache<Result<Served>>,
}

#[derive(Clone, Debug)]
pub struct Media {
    pub id: i64,
    pub key: String,
    /// The name in the store of the bytes that are served.
    object: &'static str,
    pub name: String,
    pub kind: Kind,
    pub bytes: u64,
    /// As displayed.
    pub dimensions: Option<(u32, u32)>,
    is_resizable: bool,
    pub uploader_id: i64,
    pub created_at: Time,
}

impl Shared {
    pub(super) fn new(config: &Config) -> anyhow::Result<Self> {
        outbound::choose_tls();
        let objects = Objects::open(config.media_store.as_deref(), config.database_url.expose());
        Ok(Self {
            objects: objects.context("PERENE_MEDIA_STORE cannot be used")?,
            workshop: Arc::default(),
            cleaner: cleaning::Cleaner::default(),
            served: Cache::new(config.file_cache_bytes()),
        })
    }
}

impl App {
    pub(super) fn objects(&self) -> Result<&Objects> {
        self.media.objects.as_ref().ok_or(Error::NotSetUp(message!("no-media-store")))
    }

    pub fn has_media_store(&self) -> bool {
        self.media.objects.is_some()
    }
}

impl Media {
    fn read(row: entity::media::Model) -> Option<Self> {
        row.digest?;
        Some(Self {
            id: row.id,
            key: row.key,
            object: ORIGINAL,
            name: row.name,
            kind: Kind::of_content_type(&row.content_type)?,
            bytes: row.bytes as u64,
            dimensions: row.width.zip(row.height).map(|(width, height)| (width as u32, height as u32)),
            is_resizable: row.is_resizable,
            uploader_id: row.uploader_id,
            created_at: row.created_at,
        })
    }

    /// Its dimensions, if it has smaller sizes.
    fn resizable(&self) -> Option<(u32, u32)> {
        self.dimensions.filter(|_| self.is_resizable)
    }

    pub fn url(&self, addresses: &Addresses) -> String {
        self.url_of(addresses, &self.name)
    }

    pub fn sized_url(&self, addresses: &Addresses, width: Option<u32>, format: Option<Format>) -> String {
        let is_changed = width.is_some() || format.is_some_and(|format| format.kind() != self.kind);
        let Some((own, _)) = self.resizable().filter(|_| is_changed) else { return self.url(addresses) };
        let size = Size::for_width(width.unwrap_or(own), own, format.unwrap_or(Format::Webp));
        self.url_of(addresses, &size.name(&self.name))
    }

    pub fn srcset(&self, addresses: &Addresses, format: Option<Format>) -> Option<String> {
        let own = self.resizable()?;
        let mut sizes: Vec<_> =
            Size::all(own.0, format.unwrap_or(Format::Webp)).map(|size| (size.dimensions(own).0, size)).collect();
        sizes.dedup_by_key(|(width, _)| *width);
        let entries =
            sizes.iter().map(|(width, size)| format!("{} {width}w", self.url_of(addresses, &size.name(&self.name))));
        Some(entries.collect::<Vec<_>>().join(", "))
    }

    pub async fn original(&self, app: &App) -> Result<Parts> {
        app.objects()?.read(&self.key, self.object, None).await
    }

    fn damaged(&self) -> Error {
        let cause = format!("the original of file {} is damaged, and uploading it again mends it", self.id);
        Error::Unavailable { what: "The media store", cause }
    }

    fn url_of(&self, addresses: &Addresses, name: &str) -> String {
        addresses.media.join(&media::path(&self.key, name))
    }
}
