//! Whether the database can take requests.

use std::sync::atomic::Ordering::Relaxed;

use entity::disk_probe;
use rand::distr::{Alphanumeric, SampleString};
use sea_orm::{EntityTrait, IntoActiveModel};

use super::{Lock, Store};
use crate::domain::{Error, Result};

/// The size of the trial write: more than SQLite's page cache holds, so that it reaches the disk before any commit.
const PROBE_BYTES: usize = 4 << 20;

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
    /// It does so with a trial write, which is rolled back.
    pub async fn look_for_room(&self) -> Result<()> {
        let is_disk_full = &self.readers.vitals.is_disk_full;
        if is_disk_full.load(Relaxed) {
            // The filler is random, so that PostgreSQL cannot compress it.
            let filler = Alphanumeric.sample_string(&mut rand::rng(), 1 << 16).repeat(PROBE_BYTES >> 16);
            let write = self.write(Lock::State).await?;
            let row = disk_probe::Model { id: 0, filler }.into_active_model();
            disk_probe::Entity::insert(row).exec_without_returning(write.db()).await?;
            is_disk_full.store(false, Relaxed);
        }
        Ok(())
    }
}
