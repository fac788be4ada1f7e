//! Perene's migrations. The list only grows, and a released script never changes.
//!
//! This crate is internal to Perene: its items are no stable interface.

mod fingerprints;
mod fingerprints_again;
mod rebuild;
mod script;

pub use sea_orm_migration::{MigrationTrait, MigratorTrait, SchemaManager, seaql_migrations::Entity as Applied};

pub use script::Script;

macro_rules! script {
    ($name:literal) => {
        Box::new(Script { name: $name, sql: include_str!(concat!($name, ".sql")) })
    };
}

pub struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        vec![
            script!("0001_core"),
            script!("0002_moderation"),
            script!("0003_editorial"),
            script!("0004_delivery"),
            script!("0005_imports"),
            script!("0006_plans"),
            script!("0007_events"),
            Box::new(fingerprints::Migration),
            script!("0009_hard_cases"),
            script!("0010_submissions"),
            script!("0011_teams"),
            script!("0012_addresses"),
            script!("0013_building"),
            script!("0014_media"),
            script!("0015_imported_codes"),
            script!("0016_identity"),
            script!("0017_campaigns"),
            script!("0018_growth"),
            script!("0019_pages"),
            script!("0020_store_owner"),
            script!("0021_review"),
            script!("0022_redirects"),
            script!("0023_bulk_work"),
            script!("0024_links_in_order"),
            script!("0025_cleaned_media"),
            Box::new(fingerprints_again::Migration),
            script!("0027_disk_probes"),
            script!("0028_trees"),
            script!("0029_moving_in"),
            script!("0030_content_types"),
            script!("0031_work_from_elsewhere"),
            script!("0032_signing_in"),
        ]
    }
}
