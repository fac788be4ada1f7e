//! Loads a backup into an empty database, in one transaction.

use std::io::{BufRead, Read};

use anyhow::{Context, bail, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use sha2::{Digest, Sha256};

use super::{
    Header, Line, VERSION, is_backup,
    tables::{self, Column, Table},
};
use crate::{
    features::{App, articles},
    store::{self, Change, Db, Lock, Sql, sql},
};

const BATCH_ROWS: usize = 500;
const BATCH_BYTES: usize = 2 << 20;
/// Past the longest row that a server can write.
const MAX_LINE_BYTES: u64 = 64 << 20;
const CUT_OFF: &str = "The backup is cut off or damaged";

/// The rows of one table that wait to be inserted.
struct Batch<'a> {
    table: &'a Table,
    /// As the backup has them. A column that a later migration added takes its default.
    columns: Vec<Column>,
    rows: Vec<Sql>,
    bytes: usize,
}

/// Returns the number of rows.
pub async fn load(app: &App, mut file: impl BufRead) -> anyhow::Result<u64> {
    let mut text = Vec::new();
    let mut read_line = |text: &mut Vec<u8>| {
        text.clear();
        file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', text)
    };
    read_line(&mut text)?;
    check_header(&String::from_utf8_lossy(&text))?;

    let tables = tables::all();
    let mut write = app.store.write(Lock::State).await?.patient();
    for table in &tables {
        ensure!(
            !write.exists(sql!("FROM ?", sql!(table.name))).await?,
            "The database is not empty. Restore into a new one, before any server has started on it"
        );
    }
    let (mut checksum, mut batch, mut rows) = (Sha256::new(), None::<Batch>, 0);
    for number in 2_u64.. {
        checksum.update(&text);
        read_line(&mut text)?;
        let line = serde_json::from_slice(&text).with_context(|| format!("{CUT_OFF} at line {number}"))?;
        if let Some(batch) = batch.as_mut().filter(|batch| batch.is_full() || !matches!(line, Line::Row(_))) {
            batch.insert(&write).await.with_context(|| format!("The rows before line {number} cannot be stored"))?;
        }
        match (line, &mut batch) {
            (Line::Row(values), Some(batch)) if values.len() == batch.columns.len() => {
                batch.rows.push(Sql::list(batch.columns.iter().zip(&values).map(|(column, value)| column.bind(value))));
                batch.bytes += text.len();
                rows += 1;
            }
            (Line::Heading { table, columns, last_id }, _) => {
                let next =
                    Batch::new(&tables, &table, &columns).with_context(|| format!("{CUT_OFF} at line {number}"))?;
                if let Some(id) = last_id {
                    next.table.set_last_id(&write, id).await?;
                }
                batch = Some(next);
            }
            (Line::End { sha256 }, _) if sha256 == STANDARD.encode(checksum.clone().finalize()) => break,
            _ => bail!("{CUT_OFF}, as line {number} shows"),
        }
    }
    ensure!(read_line(&mut text)? == 0, "The backup has text after its last line");
    articles::rebuild_search_index(&write).await?;
    if write.is_postgres() {
        write.run(sql!("ANALYZE")).await?;
    }
    write.record(Change::Content);
    write.record(Change::Links);
    write.commit().await?;
    Ok(rows)
}

fn check_header(line: &str) -> anyhow::Result<()> {
    ensure!(is_backup(line), "This file is not a backup made by `perene backup`");
    let header: Header = serde_json::from_str(line)?;
    ensure!(
        header.version <= VERSION && store::migration_names().contains(&header.migration),
        "This backup was written by a newer release of Perene. Upgrade this binary"
    );
    Ok(())
}

impl<'a> Batch<'a> {
    fn new(tables: &'a [Table], name: &str, columns: &[String]) -> Option<Self> {
        let table = tables.iter().find(|table| table.name == name)?;
        let columns = columns.iter().map(|name| table.columns.iter().find(|column| column.name == name).copied());
        Some(Self { table, columns: columns.collect::<Option<_>>()?, rows: Vec::new(), bytes: 0 })
    }

    fn is_full(&self) -> bool {
        self.rows.len() >= BATCH_ROWS || self.bytes >= BATCH_BYTES
    }

    async fn insert(&mut self, db: &Db) -> crate::domain::Result<()> {
        if !self.rows.is_empty() {
            let (table, rows) = (sql!(self.table.name), Sql::join(self.rows.drain(..), ", "));
            db.run(sql!("INSERT INTO ? (?) VALUES ?", table, Column::names(&self.columns), rows)).await?;
        }
        self.bytes = 0;
        Ok(())
    }
}
