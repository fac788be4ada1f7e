//! A stored file, its addresses, and the names of its objects in the store.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use pictures::{Format, Kind};
use sha2::{Digest, Sha256};

use crate::{
    domain::{
        Addresses, Error, Result, Time,
        media::{self, Size},
    },
    features::App,
    store::objects::Parts,
};

/// The name in the store of a file as it was uploaded.
pub const ORIGINAL: &str = "original";
/// The name of an original without its metadata, where the database that cleaned it may not replace the original.
pub const CLEANED: &str = "cleaned";

/// A file's digest as its row holds it.
pub fn digest_text(digest: Sha256) -> String {
    URL_SAFE_NO_PAD.encode(digest.finalize())
}

/// The name in the store of one size.
pub fn size_name(size: Size) -> String {
    format!("{}.{}", size.step, size.format.kind().extension())
}

/// Every name that can lie under a file's key.
pub fn object_names() -> impl Iterator<Item = String> {
    Format::ALL
        .into_iter()
        .flat_map(|format| Size::all(u32::MAX, format))
        .map(size_name)
        .chain([ORIGINAL, CLEANED].map(Into::into))
}

#[derive(Clone, Debug)]
pub struct Media {
    pub id: i64,
    pub key: String,
    pub(super) digest: String,
    /// The name in the store of the bytes that are served.
    pub(super) object: &'static str,
    pub name: String,
    pub kind: Kind,
    pub bytes: u64,
    /// The width and height as the picture is displayed.
    pub dimensions: Option<(u32, u32)>,
    pub(super) is_resizable: bool,
    pub uploader_id: i64,
    pub created_at: Time,
}

impl Media {
    pub(super) fn read(row: entity::media::Model) -> Option<Self> {
        Some(Self {
            id: row.id,
            key: row.key,
            digest: row.digest?,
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
    pub(super) fn resizable(&self) -> Option<(u32, u32)> {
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

    pub(super) fn damaged(&self) -> Error {
        let cause = format!("the original of file {} is damaged, and uploading it again mends it", self.id);
        Error::Unavailable { what: "The media store", cause }
    }

    fn url_of(&self, addresses: &Addresses, name: &str) -> String {
        addresses.media.join(&media::path(&self.key, name))
    }
}
