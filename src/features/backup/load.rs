//! Loads a backup into an empty database in one transaction: at the backup's own migration, and then migrated onward.

use std::io::{BufRead, Read};

use anyhow::{Context, bail, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use entity::{delivery, state, token, webhook};
use sea_orm::{
    ConnectionTrait, EntityTrait,
    sea_query::{Expr, Query},
};
use sha2::{Digest, Sha256};

use super::{Contents, Header, Line, VERSION, files::Restorer, is_backup, tables};
use crate::{
    features::{App, media, upgrade},
    store::{self, Db, Maintenance, constant},
};

const BATCH_ROWS: usize = 500;
const BATCH_BYTES: usize = 2 << 20;
/// The limit on a line, which is more than the longest row that a server can write.
const MAX_LINE_BYTES: u64 = 64 << 20;
const CUT_OFF: &str = "The backup is cut off or damaged";

/// The rows of one table that wait to be inserted.
struct Batch {
    table: String,
    columns: Vec<String>,
    rows: Vec<Vec<Expr>>,
    bytes: usize,
}

pub async fn load(app: &App, file: impl BufRead, as_copy: bool) -> anyhow::Result<Contents> {
    let mut files = Restorer::default();
    let outcome = load_with(app, file, as_copy, &mut files).await;
    if outcome.is_err() {
        files.undo(app).await;
    }
    outcome
}

async fn load_with(app: &App, mut file: impl BufRead, as_copy: bool, files: &mut Restorer) -> anyhow::Result<Contents> {
    let mut text = Vec::new();
    let mut read_line = |text: &mut Vec<u8>| {
        text.clear();
        file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', text)
    };
    read_line(&mut text)?;
    let header = read_header(&String::from_utf8_lossy(&text))?;

    let maintenance = app.store.maintenance().await?;
    let db = maintenance.db();
    prepare(&maintenance, &header.migration).await?;
    let (mut checksum, mut batch) = (Sha256::new(), None::<Batch>);
    let (mut contents, mut deleted_files) = (Contents::default(), Vec::new());
    for number in 2_u64.. {
        checksum.update(&text);
        read_line(&mut text)?;
        let line = serde_json::from_slice(&text).with_context(|| format!("{CUT_OFF} at line {number}"))?;
        if let Some(batch) = batch.as_mut().filter(|batch| batch.is_full() || !matches!(line, Line::Row(_))) {
            let stored = batch.insert(db).await;
            stored.with_context(|| format!("The rows before line {number} are damaged, or cannot be stored"))?;
        }
        match (line, &mut batch) {
            (Line::Row(values), Some(batch)) if values.len() == batch.columns.len() => {
                batch.rows.push(values.into_iter().map(tables::bind).collect());
                batch.bytes += text.len();
                contents.rows += 1;
            }
            (Line::Heading { table, columns, last_id }, _) => {
                // SQLite gives a last id of 0 for a table that was rebuilt while empty, and PostgreSQL refuses 0.
                if let Some(id) = last_id.filter(|&id| id > 0) {
                    tables::set_last_id(db, &table, id).await.with_context(|| format!("{CUT_OFF} at line {number}"))?;
                }
                batch = Some(Batch { table, columns, rows: Vec::new(), bytes: 0 });
            }
            (Line::File { file }, _) => {
                files.begin(app, file).await?;
                contents.files += 1;
            }
            (Line::Deleted { deleted }, _) => deleted_files.push(deleted),
            (Line::Lost { lost }, _) => contents.lost.push(lost),
            (Line::Part { part }, _) => files.write(&part).await?,
            (Line::End { sha256 }, _) if sha256 == STANDARD.encode(checksum.clone().finalize()) => break,
            _ => bail!("{CUT_OFF}, as line {number} shows"),
        }
    }
    ensure!(read_line(&mut text)? == 0, "The backup has text after its last line");
    files.finish().await?;
    maintenance.migrate_through(None).await?;
    for id in deleted_files {
        media::forget(db, id).await?;
    }
    state::Entity::update_many().col_expr(state::Column::IsRestored, true.into()).exec(db).await?;
    if as_copy {
        cut_ties(db).await?;
    }
    upgrade::rebuild_all(db, &app.config).await?;
    if db.is_postgres() {
        db.execute_unprepared("ANALYZE").await?;
    }
    maintenance.commit().await?;
    Ok(contents)
}

/// Keeps a copy from calling the original's webhooks, and from letting its tokens in. No backup holds waiting mail.
async fn cut_ties(db: &Db) -> crate::domain::Result<()> {
    webhook::Entity::update_many().col_expr(webhook::Column::Paused, true.into()).exec(db).await?;
    delivery::Entity::delete_many().exec(db).await?;
    Ok(token::Entity::delete_many().exec(db).await.map(drop)?)
}

/// Gives an empty database the tables that it had after `migration`.
async fn prepare(maintenance: &Maintenance, migration: &str) -> anyhow::Result<()> {
    for table in tables::all() {
        let any_row = Query::select().expr(constant(1)).from(table.name).limit(1).take();
        ensure!(
            maintenance.db().query_one(&any_row).await?.is_none(),
            "The database is not empty. Restore into a new one, before any server has started on it"
        );
    }
    maintenance.drop_tables().await?;
    maintenance.migrate_through(Some(migration)).await.map(drop)
}

fn read_header(line: &str) -> anyhow::Result<Header> {
    ensure!(is_backup(line), "This file is not a backup made by `perene backup`");
    let header: Header = serde_json::from_str(line)?;
    ensure!(
        header.version <= VERSION && store::migration_names().contains(&header.migration),
        "This backup was written by a newer release of Perene. Upgrade this binary"
    );
    Ok(header)
}

impl Batch {
    fn is_full(&self) -> bool {
        self.rows.len() >= BATCH_ROWS || self.bytes >= BATCH_BYTES
    }

    async fn insert(&mut self, db: &Db) -> crate::domain::Result<()> {
        if !self.rows.is_empty() {
            let mut insert = Query::insert();
            insert.into_table(self.table.clone()).columns(self.columns.clone()).values_from_panic(self.rows.drain(..));
            db.execute(&insert).await?;
        }
        self.bytes = 0;
        Ok(())
    }
}
