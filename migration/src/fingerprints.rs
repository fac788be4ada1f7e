//! Retires the first recipe for an import's fingerprint, which hashed row ids.
//!
//! An article that still matches its fingerprint gets an empty one, which the server then makes from its content.
//! One that was edited keeps a value that no content has.

use std::collections::HashMap;

use base64::{Engine, engine::general_purpose::STANDARD};
use sea_orm_migration::{
    DbErr, MigrationName, MigrationTrait, SchemaManager,
    async_trait::async_trait,
    sea_orm::{ConnectionTrait, Statement},
};
use sha2::{Digest, Sha256};

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &str {
        "0008_fingerprints"
    }
}

#[async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let db = manager.get_connection();
        let rows = |sql: String| db.query_all_raw(Statement::from_string(db.get_database_backend(), sql));
        let imported = rows("SELECT DISTINCT article_id FROM imports".into()).await?;
        let ids: Result<Vec<_>, _> = imported.iter().map(|row| row.try_get::<i64>("", "article_id")).collect();
        for ids in ids?.chunks(2000) {
            let ids = ids.iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
            let select = format!(
                "SELECT id, replace(status, 'scheduled', 'published') || ' ' || default_locale AS text,
                   COALESCE(published_at, 0) AS number FROM articles WHERE id IN ({ids})
                 UNION ALL SELECT article_id, locale, revision_id FROM translations WHERE article_id IN ({ids})
                 UNION ALL SELECT article_id, folded, id FROM tags WHERE article_id IN ({ids})
                 UNION ALL SELECT article_id, slug, CAST(CASE WHEN tombstoned THEN 1 ELSE 0 END AS BIGINT)
                   FROM slugs WHERE article_id IN ({ids})"
            );
            let mut facts = HashMap::<i64, Vec<(String, i64)>>::new();
            for row in rows(select).await? {
                let fact = (row.try_get("", "text")?, row.try_get("", "number")?);
                facts.entry(row.try_get("", "id")?).or_default().push(fact);
            }
            let present: Vec<_> = facts.into_iter().map(|(id, facts)| format!("'{id} {}'", hash(facts))).collect();
            let clear = format!(
                "UPDATE imports SET fingerprint = '' WHERE article_id || ' ' || fingerprint IN ({})",
                present.join(", ")
            );
            db.execute_unprepared(&clear).await?;
        }
        Ok(())
    }
}

fn hash(mut facts: Vec<(String, i64)>) -> String {
    facts.sort();
    STANDARD.encode(Sha256::digest(facts.iter().map(|(text, number)| format!("{text} {number}\n")).collect::<String>()))
}
