//! Perene's migrations. The list only grows, and a released script never changes.
//!
//! This crate is internal to Perene: its items are no stable interface.

mod script;

use sea_orm_migration::MigrationTrait;
pub use sea_orm_migration::MigratorTrait;

use script::Script;

const SCRIPTS: &[Script] = &[
    Script { name: "0001_core", sql: include_str!("0001_core.sql") },
    Script { name: "0002_moderation", sql: include_str!("0002_moderation.sql") },
    Script { name: "0003_editorial", sql: include_str!("0003_editorial.sql") },
    Script { name: "0004_delivery", sql: include_str!("0004_delivery.sql") },
    Script { name: "0005_imports", sql: include_str!("0005_imports.sql") },
    Script { name: "0006_plans", sql: include_str!("0006_plans.sql") },
];

pub struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        SCRIPTS.iter().map(|script| Box::new(*script) as _).collect()
    }
}
