//! Pictures and other files, at addresses that never change.

mod cleaning;
mod html;
mod library;
mod manage;
pub mod ownership;
mod receive;
mod serve;
mod stored;
mod strays;
mod upload;
mod uses;
mod workshop;

use std::sync::Arc;

use anyhow::Context;
pub use cleaning::clean_some;
pub(super) use html::add_sizes;
pub use library::{Description, alt, avatars, by_id, by_ids, by_keys, descriptions, library, listed};
pub use manage::{delete, describe, set_avatar};
pub(super) use manage::{forget, picture};
pub use serve::{File, Served, serve};
pub use stored::Media;
pub(super) use stored::{ORIGINAL, digest_text, object_names};
pub use strays::sweep;
pub use upload::{import, upload};
pub use uses::{avatar_of, used_by};
pub(super) use uses::{forget_uses, listed_for, note_uses};

use super::{App, outbound};
use crate::{
    config::Config,
    domain::{Error, Result, message},
    store::{Cache, objects::Objects},
};

pub(super) struct Shared {
    objects: Option<Objects>,
    workshop: Arc<workshop::Workshop>,
    cleaner: cleaning::Cleaner,
    served: Cache<Result<Served>>,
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
