//! A database of a test's own.

use sea_orm::{ConnectionTrait, DatabaseConnection, Statement};
use tempfile::TempDir;

use super::RUNTIME;

pub struct Database {
    pub url: String,
    /// Scratch space, and the working folder of commands.
    pub folder: TempDir,
    /// The server and the name, for a PostgreSQL database that is ours to drop.
    created: Option<(String, String)>,
}

impl Database {
    pub fn new() -> Self {
        let Ok(server) = std::env::var("TEST_DATABASE_URL") else { return Self::sqlite() };
        let name = format!("perene_test_{:016x}", rand::random::<u64>());
        execute(&server, &format!("CREATE DATABASE {name}"));
        let mut url = url::Url::parse(&server).unwrap();
        url.set_path(&name);
        Self { url: url.into(), folder: TempDir::new().unwrap(), created: Some((server, name)) }
    }

    pub fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self { url: format!("sqlite://{}/perene.db", folder.path().display()), folder, created: None }
    }

    pub fn is_postgres(&self) -> bool {
        self.url.starts_with("postgres")
    }

    pub fn execute(&self, sql: &str) {
        execute(&self.url, sql);
    }

    /// The first column of each row, which must be text.
    pub fn column(&self, sql: &str) -> Vec<String> {
        with_connection(&self.url, async |db| {
            let rows = db.query_all_raw(Statement::from_string(db.get_database_backend(), sql)).await.unwrap();
            rows.iter().map(|row| row.try_get_by_index(0).unwrap()).collect()
        })
    }

    /// Holds up every write that staff or clicks cause, until the result is dropped.
    pub fn block_writers(&self) -> impl Drop {
        struct Held(DatabaseConnection);
        impl Drop for Held {
            fn drop(&mut self) {
                RUNTIME
                    .block_on(async { self.0.execute_unprepared("ROLLBACK").await.and(self.0.close_by_ref().await) })
                    .unwrap();
            }
        }
        let lock =
            if self.is_postgres() { "BEGIN; LOCK state, link_days IN EXCLUSIVE MODE" } else { "BEGIN IMMEDIATE" };
        RUNTIME.block_on(async {
            let db = sea_orm::Database::connect(sea_orm::ConnectOptions::new(&self.url).max_connections(1).clone())
                .await
                .unwrap();
            db.execute_unprepared(lock).await.unwrap();
            Held(db)
        })
    }

    pub fn count(&self, table: &str) -> usize {
        self.column(&format!("SELECT 'row' FROM {table}")).len()
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some((server, name)) = &self.created {
            execute(server, &format!("DROP DATABASE {name} WITH (FORCE)"));
        }
    }
}

fn execute(url: &str, sql: &str) {
    with_connection(url, async |db| db.execute_unprepared(sql).await.map(drop).unwrap());
}

fn with_connection<T>(url: &str, work: impl AsyncFnOnce(&DatabaseConnection) -> T) -> T {
    RUNTIME.block_on(async {
        let db = sea_orm::Database::connect(url).await.unwrap();
        let outcome = work(&db).await;
        db.close().await.unwrap();
        outcome
    })
}
