//! What monitoring is told of the database.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use sea_orm::DbErr;

use super::failure;

#[derive(Default)]
pub struct Vitals {
    pub statements: AtomicU64,
    pub is_disk_full: AtomicBool,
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
