//! What monitoring is told of the database.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use entity::webhook;
use rand::distr::{Alphanumeric, SampleString};
use sea_orm::{ActiveValue::Set, DbErr, EntityTrait};

use super::{Lock, Store, failure};
use crate::domain::{Error, Result};

/// More than SQLite's page cache holds, so that it reaches the disk before any commit.
const PROBE_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Vitals {
    statements: AtomicU64,
    is_disk_full: AtomicBool,
}

impl Vitals {
    pub fn count_statement(&self) {
        self.statements.fetch_add(1, Relaxed);
    }

    pub fn note(&self, error: &DbErr) {
        if failure::is_disk_full(error) {
            self.is_disk_full.store(true, Relaxed);
        }
    }
}

impl Store {
    /// How many statements were run, background polls aside.
    pub fn statements(&self) -> u64 {
        self.readers.vitals.statements.load(Relaxed)
    }

    pub async fn ensure_ready(&self) -> Result<()> {
        if self.readers.vitals.is_disk_full.load(Relaxed) {
            return Err(Error::DiskFull { cause: "an earlier write found no room".into() });
        }
        Ok(entity::state::Entity::find().one(&self.watcher).await.map(drop)?)
    }

    /// A server that is not ready gets no requests, so it must find out by itself that there is room again.
    /// The write is rolled back.
    pub async fn look_for_room(&self) -> Result<()> {
        let is_disk_full = &self.readers.vitals.is_disk_full;
        if is_disk_full.load(Relaxed) {
            // Random, so that PostgreSQL cannot compress it.
            let filler = Alphanumeric.sample_string(&mut rand::rng(), 1 << 16).repeat(PROBE_BYTES >> 16);
            let write = self.write(Lock::State).await?;
            let row = webhook::ActiveModel {
                id: Set(0),
                url: Set(filler),
                secret: Set(String::new()),
                created_at: Set(write.now),
                ..Default::default()
            };
            webhook::Entity::insert(row).exec_without_returning(write.db()).await?;
            is_disk_full.store(false, Relaxed);
        }
        Ok(())
    }
}
