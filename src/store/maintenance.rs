//! The transaction that changes the tables themselves: one at a time, however many servers start together.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use migration::{Migrator, MigratorTrait};
use sea_orm::{ConnectionTrait, DatabaseConnection, DbBackend, EntityTrait, raw_sql};

use super::{Db, Store, write};
use crate::domain::DAY;

/// The lock's number is "perene" in ASCII.
const ADVISORY_LOCK: &str = "SELECT pg_advisory_xact_lock(123581013716581)";

/// A maintenance transaction. No client waits for it, so its statements may take any time. Dropping it rolls it back.
pub struct Maintenance {
    db: Db,
}

impl Store {
    /// Begins a maintenance transaction. Staff's writes wait until it ends.
    pub async fn maintenance(&self) -> anyhow::Result<Maintenance> {
        let maintenance = Maintenance::begin(&self.maintainer).await?;
        if maintenance.db.is_postgres() {
            maintenance.db.execute_unprepared("SELECT FROM state FOR NO KEY UPDATE").await?;
        }
        Ok(maintenance)
    }

    pub async fn is_migrated(&self) -> anyhow::Result<bool> {
        Ok(applied(&self.writers).await? == migration_names().len())
    }

    pub async fn migrate(&self) -> anyhow::Result<()> {
        // Most starts have nothing to do, and need not wait for a busy writer.
        if self.is_migrated().await? {
            return Ok(());
        }
        let maintenance = Maintenance::begin(&self.maintainer).await?;
        if maintenance.migrate_through(None).await? {
            tracing::info!("migrated the database");
        }
        maintenance.commit().await
    }
}

/// The name of the last migration applied, or `None` for a database without tables.
pub async fn last_migration(db: &Db) -> anyhow::Result<Option<String>> {
    Ok(migration_names().into_iter().take(applied(db).await?).next_back())
}

/// The names of this release's migrations, oldest first.
pub fn migration_names() -> Vec<String> {
    Migrator::migrations().iter().map(|migration| migration.name().into()).collect()
}

impl Maintenance {
    async fn begin(maintainer: &DatabaseConnection) -> anyhow::Result<Self> {
        let mut db = Db::in_transaction(write::begin(maintainer).await?, Arc::default());
        db.patience = DAY;
        if db.is_postgres() {
            db.execute_unprepared(ADVISORY_LOCK).await?;
        }
        Ok(Self { db })
    }

    pub fn db(&self) -> &Db {
        &self.db
    }

    /// Applies the migrations up to `last`, or all. Returns whether there were any.
    pub async fn migrate_through(&self, last: Option<&str>) -> anyhow::Result<bool> {
        let names = migration_names();
        let wanted = names.iter().position(|name| Some(name.as_str()) == last).map_or(names.len(), |at| at + 1);
        let steps = wanted.saturating_sub(applied(&self.db).await?);
        if steps > 0 {
            // No check may be pending, since PostgreSQL alters no table that has one.
            self.set_constraints("IMMEDIATE").await?;
            Migrator::up(self.db.transaction().context("maintenance is a transaction")?, Some(steps as u32)).await?;
            self.set_constraints("DEFERRED").await?;
        }
        Ok(steps > 0)
    }

    async fn set_constraints(&self, timing: &str) -> anyhow::Result<()> {
        if self.db.is_postgres() {
            self.db.execute_unprepared(&format!("SET CONSTRAINTS ALL {timing}")).await?;
        }
        Ok(())
    }

    /// Drops every table. The database must be up to date, and empty.
    pub async fn drop_tables(&self) -> anyhow::Result<()> {
        fn name(entity: impl EntityTrait) -> &'static str {
            entity.table_name()
        }
        let others = ["search_index_words", "search_index", "seaql_migrations"];
        for table in entity::each!(name).into_iter().rev().chain(others) {
            self.db.execute_unprepared(&format!("DROP TABLE IF EXISTS {table}")).await?;
        }
        Ok(())
    }

    pub async fn commit(self) -> anyhow::Result<()> {
        if !self.db.is_postgres() {
            let broken = self.db.query_one_raw(raw_sql!(Sqlite, "PRAGMA foreign_key_check")).await?;
            let table = broken.map(|row| row.try_get::<String>("", "table")).transpose()?;
            ensure!(table.is_none(), "A row of {} refers to one that is not there", table.unwrap_or_default());
        }
        Ok(self.db.commit().await?)
    }
}

/// How many migrations the database has had.
async fn applied(db: &impl ConnectionTrait) -> anyhow::Result<usize> {
    let has_table = match db.get_database_backend() {
        DbBackend::Postgres => raw_sql!(Postgres, "SELECT 1 WHERE to_regclass('seaql_migrations') IS NOT NULL"),
        _ => raw_sql!(Sqlite, "SELECT 1 FROM sqlite_schema WHERE name = 'seaql_migrations'"),
    };
    if db.query_one_raw(has_table).await?.is_none() {
        return Ok(0);
    }
    let (known, applied) = (migration_names(), migration::Applied::find().all(db).await?);
    if let Some(unknown) = applied.iter().find(|row| !known.contains(&row.version)) {
        if applied.iter().all(|row| row.version != known[0]) {
            bail!(
                "another program's migrations are in its table seaql_migrations ({}); give Perene a database of its own",
                unknown.version
            );
        }
        bail!("it was written by a newer release of Perene (migration {}); upgrade this binary", unknown.version);
    }
    Ok(applied.len())
}

#[cfg(test)]
mod tests {
    use migration::{MigrationTrait, SchemaManager, Script};
    use sea_orm::Statement;

    use super::*;
    use crate::domain::Clock;

    /// A released SQLite database, brought up to date.
    async fn released(folder: &tempfile::TempDir) -> Store {
        let file = folder.path().join("perene.db");
        std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/api/released/563ecd0/sqlite.db"), &file).unwrap();
        let store = Store::connect(&format!("sqlite://{}", file.display()), Clock::default()).await.unwrap();
        store.migrate().await.map(|()| store).unwrap()
    }

    async fn run(store: &Store, sql: &'static str) -> anyhow::Result<()> {
        let maintenance = store.maintenance().await?;
        Script { name: "test", sql }.up(&SchemaManager::new(maintenance.db.transaction().unwrap())).await?;
        maintenance.commit().await
    }

    async fn facts(store: &Store) -> Vec<String> {
        let sql = "SELECT slug || public AS fact FROM slugs UNION ALL SELECT slug || locale FROM slug_history
                   UNION ALL SELECT name || seq FROM sqlite_sequence UNION ALL SELECT idx || stat FROM sqlite_stat1
                   UNION ALL SELECT name FROM sqlite_schema WHERE sql NOT NULL UNION ALL SELECT host FROM blocked_hosts ORDER BY 1";
        let rows = store.read().query_all_raw(Statement::from_string(DbBackend::Sqlite, sql)).await.unwrap();
        rows.iter().map(|row| row.try_get("", "fact").unwrap()).collect()
    }

    #[tokio::test]
    async fn a_rebuilt_table_keeps_its_rows_indexes_and_last_id_and_what_refers_to_it() {
        let folder = tempfile::tempdir().unwrap();
        let store = released(&folder).await;
        let spent = "INSERT INTO blocked_hosts VALUES (90, 'x', 0); DELETE FROM blocked_hosts WHERE id = 90;
                     INSERT INTO sqlite_stat1 VALUES ('slugs', 'slugs_by_article', '9 3')";
        run(&store, spent).await.unwrap();
        let before = facts(&store).await;
        let rebuilds = "{rebuild slugs} (slug {key} PRIMARY KEY, article_id BIGINT NOT NULL REFERENCES articles (id),
                          public BOOLEAN NOT NULL, host TEXT NOT NULL DEFAULT '') {clustered};
                        {rebuild blocked_hosts} (id {id}, host {key} NOT NULL);
                        UPDATE slugs SET host = 'new';";
        run(&store, rebuilds).await.unwrap();
        assert_eq!(facts(&store).await, before);
        assert!(before.contains(&"page.phpen".into()) && before.contains(&"blocked_hosts90".into()));
    }

    #[tokio::test]
    async fn a_migration_that_breaks_a_reference_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let store = released(&folder).await;
        let before = facts(&store).await;
        assert!(run(&store, "DELETE FROM slugs").await.unwrap_err().to_string().contains("slug_history"));
        assert_eq!(facts(&store).await, before);
    }
}
