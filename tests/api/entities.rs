//! The entities describe the tables that the migrations make.

use std::collections::BTreeSet;

use sea_orm::{DbBackend, EntityTrait, Schema, sea_query::TableCreateStatement};

use crate::support::*;

const SQLITE: &str = "
    SELECT t.name || '.' || c.name || ' ' || upper(c.type) || iif(c.\"notnull\" OR c.pk, '', ' NULL') || ' key ' || c.pk
    FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'
    UNION ALL SELECT t.name || '.' || k.\"from\" || ' refers to ' || k.\"table\"
    FROM sqlite_schema t, pragma_foreign_key_list(t.name) k WHERE t.type = 'table'";
const POSTGRES: &str = "
    SELECT table_name || '.' || column_name || ' ' || upper(udt_name) || ' ' || is_nullable
    FROM information_schema.columns WHERE table_schema = 'public'
    UNION ALL SELECT conrelid::regclass || '.' || regexp_replace(pg_get_constraintdef(oid), '\\) (ON|DEF).*', ')')
    FROM pg_constraint WHERE contype IN ('p', 'f') AND connamespace = 'public'::regnamespace";

/// Every column with its type and whether it may be null, and every primary and foreign key.
fn description(database: &Database) -> BTreeSet<String> {
    let facts = database.column(if database.is_postgres() { POSTGRES } else { SQLITE }).into_iter();
    let ours = facts.filter(|fact| !["search_index", "seaql_", "sqlite_"].iter().any(|table| fact.starts_with(table)));
    // To SQLite, all whole numbers are alike.
    ours.map(|fact| fact.replace("VARCHAR", "TEXT").replace("BIGINT", "INTEGER")).collect()
}

fn definition(entity: impl EntityTrait) -> TableCreateStatement {
    Schema::new(DbBackend::Postgres).create_table_from_entity(entity)
}

#[test]
fn tables_made_from_the_entities_are_those_that_the_migrations_make() {
    let (migrated, described) = (Site::new(), Database::new());
    std::fs::File::create(described.folder.path().join("perene.db")).unwrap();
    let backend = if described.is_postgres() { DbBackend::Postgres } else { DbBackend::Sqlite };
    for table in entity::each!(definition) {
        described.execute(&backend.build(&table).sql);
    }
    let (migrated, described) = (description(&migrated.database), description(&described));
    assert!(migrated.len() > 150, "{migrated:?}");
    assert_eq!(migrated.symmetric_difference(&described).collect::<Vec<_>>(), [""; 0]);
}
