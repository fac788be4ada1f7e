//! Retires the second recipe for an import's fingerprint, which had no version and hashed the id of the cover.
//!
//! As in `fingerprints.rs`, an article that still matches gets an empty fingerprint, which the server makes anew.

use std::collections::HashMap;

use base64::{Engine, engine::general_purpose::STANDARD};
use sea_orm_migration::{
    DbErr, MigrationName, MigrationTrait, SchemaManager,
    async_trait::async_trait,
    sea_orm::{ConnectionTrait, QueryResult, Statement},
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &str {
        "0026_fingerprints"
    }
}

#[async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let db = manager.get_connection();
        let rows = |sql: String| db.query_all_raw(Statement::from_string(db.get_database_backend(), sql));
        let imported = rows("SELECT DISTINCT article_id FROM imports".into()).await?;
        let ids: Result<Vec<_>, _> = imported.iter().map(|row| row.try_get::<i64>("", "article_id")).collect();
        for ids in ids?.chunks(100) {
            let ids = ids.iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
            let mut parts = HashMap::<i64, [Vec<Value>; 3]>::new();
            let texts =
                "SELECT t.article_id, t.locale, t.slug, t.slug_is_custom, r.title, r.summary, r.body, r.metadata
                         FROM translations t JOIN revisions r ON r.id = t.revision_id";
            for row in rows(format!("{texts} WHERE t.article_id IN ({ids}) ORDER BY t.locale")).await? {
                let mut own = texts_of(&row, &["locale", "slug", "title", "summary", "body", "metadata"])?;
                own.insert(2, row.try_get::<bool>("", "slug_is_custom")?.into());
                parts.entry(row.try_get("", "article_id")?).or_default()[0].push(own.into());
            }
            for row in rows(format!("SELECT * FROM tags WHERE article_id IN ({ids}) ORDER BY id")).await? {
                parts.entry(row.try_get("", "article_id")?).or_default()[1].extend(texts_of(&row, &["name"])?);
            }
            for row in rows(format!("SELECT * FROM slugs WHERE article_id IN ({ids}) ORDER BY slug")).await? {
                let own = json!([row.try_get::<String>("", "slug")?, row.try_get::<bool>("", "tombstoned")?]);
                parts.entry(row.try_get("", "article_id")?).or_default()[2].push(own);
            }
            let heads = "SELECT id, replace(status, 'scheduled', 'published') AS status, default_locale, published_at, kind, cover_id FROM articles";
            let mut present = Vec::new();
            for row in rows(format!("{heads} WHERE id IN ({ids})")).await? {
                let (id, mut head) = (row.try_get("", "id")?, texts_of(&row, &["status", "default_locale"])?);
                head.push(row.try_get::<Option<i64>>("", "published_at")?.into());
                let mut all =
                    Vec::from_iter([head].into_iter().chain(parts.remove(&id).unwrap_or_default()).map(Value::from));
                all.extend(texts_of(&row, &["kind"])?.into_iter().filter(|kind| kind == "page"));
                all.extend(row.try_get::<Option<i64>>("", "cover_id")?.map(Value::from));
                present.push(format!("'{id} {}'", STANDARD.encode(Sha256::digest(Value::from(all).to_string()))));
            }
            let is_present =
                format!("article_id IN ({ids}) AND article_id || ' ' || fingerprint IN ({})", present.join(", "));
            db.execute_unprepared(&format!("UPDATE imports SET fingerprint = '' WHERE {is_present}")).await?;
        }
        Ok(())
    }
}

fn texts_of(row: &QueryResult, columns: &[&str]) -> Result<Vec<Value>, DbErr> {
    columns.iter().map(|column| Ok(row.try_get::<Option<String>>("", column)?.into())).collect()
}
