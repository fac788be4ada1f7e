//! Gives a SQLite table a new definition, by the steps of "Making Other Kinds Of Table Schema Changes" in its manual.

use sea_orm_migration::{
    DbErr,
    sea_orm::{ConnectionTrait, DbBackend, Statement},
};

/// Keeps the rows, the indexes with their statistics, and the last id. A column that is new takes its default.
/// The caller checks foreign keys before it commits.
pub async fn table(db: &impl ConnectionTrait, table: &str, definition: &str) -> Result<(), DbErr> {
    let texts = async |sql: String| -> Result<Vec<String>, DbErr> {
        let rows = db.query_all_raw(Statement::from_string(DbBackend::Sqlite, sql)).await?;
        rows.iter().map(|row| row.try_get("", "text")).collect()
    };
    if texts("SELECT CAST(foreign_keys AS TEXT) AS text FROM pragma_foreign_keys".into()).await? != ["0"] {
        return Err(DbErr::Migration(format!("with foreign keys on, dropping {table} would delete what refers to it")));
    }
    db.execute_unprepared(&format!("CREATE TABLE rebuilt {definition}")).await?;
    let shared = format!(
        "SELECT name AS text FROM pragma_table_info('{table}') INTERSECT SELECT name FROM pragma_table_info('rebuilt')"
    );
    let columns = texts(shared).await?.join(", ");
    let indexes = format!(
        "SELECT sql AS text FROM sqlite_schema WHERE tbl_name = '{table}' AND type <> 'table' AND sql NOT NULL"
    );
    let indexes = texts(indexes).await?.join(";\n");
    let steps = format!(
        "UPDATE sqlite_sequence SET name = 'rebuilt' WHERE name = '{table}';
         CREATE TEMPORARY TABLE kept_statistics AS SELECT * FROM sqlite_stat1 WHERE tbl = '{table}';
         INSERT INTO rebuilt ({columns}) SELECT {columns} FROM {table};
         DROP TABLE {table};
         ALTER TABLE rebuilt RENAME TO {table};
         {indexes};
         INSERT INTO sqlite_stat1 SELECT * FROM kept_statistics;
         DROP TABLE kept_statistics;
         ANALYZE sqlite_schema"
    );
    db.execute_unprepared(&steps).await.map(drop)
}
