//! Brings a database up to this release, once, however many servers start together.

use anyhow::bail;
use migration::{Migrator, MigratorTrait};
use sea_orm::{ConnectionTrait, DatabaseConnection, DbBackend};

/// "perene" in ASCII.
const ADVISORY_LOCK: &str = "SELECT pg_advisory_xact_lock(123581013716581)";

pub async fn run(writers: &DatabaseConnection) -> anyhow::Result<()> {
    // Most starts have nothing to do, and need not wait for a busy writer.
    if is_up_to_date(writers).await? {
        return Ok(());
    }
    let transaction = super::write::begin(writers).await?;
    if transaction.get_database_backend() == DbBackend::Postgres {
        transaction.execute_unprepared(ADVISORY_LOCK).await?;
    }
    if !is_up_to_date(&transaction).await? {
        Migrator::up(&transaction, None).await?;
        tracing::info!("migrated the database");
    }
    Ok(transaction.commit().await?)
}

/// Oldest first.
pub fn migration_names() -> Vec<String> {
    Migrator::migrations().iter().map(|migration| migration.name().into()).collect()
}

async fn is_up_to_date(db: &impl ConnectionTrait) -> anyhow::Result<bool> {
    let backend = db.get_database_backend();
    let has_table = match backend {
        DbBackend::Postgres => super::sql!("SELECT 1 WHERE to_regclass('seaql_migrations') IS NOT NULL"),
        _ => super::sql!("SELECT 1 FROM sqlite_schema WHERE name = 'seaql_migrations'"),
    };
    if db.query_one_raw(has_table.statement(backend)).await?.is_none() {
        return Ok(false);
    }
    let known = migration_names();
    let applied = db.query_all_raw(super::sql!("SELECT version FROM seaql_migrations").statement(backend)).await?;
    for row in &applied {
        let name: String = row.try_get_by_index(0)?;
        if !known.contains(&name) {
            bail!("it was written by a newer release of Perene (migration {name}); upgrade this binary");
        }
    }
    Ok(applied.len() == known.len())
}
