//! Writes a backup, a few rows at a time, from one snapshot.

use std::io::Write;

use base64::{Engine, engine::general_purpose::STANDARD};
use sea_orm::{
    ConnectionTrait, Order,
    sea_query::{Expr, ExprTrait, Query},
};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{
    Contents, FORMAT, Header, Line, VERSION, files,
    tables::{self, Table},
};
use crate::{
    features::App,
    store::{self, Db},
};

const BATCH: u64 = 200;

pub(super) struct Output<W> {
    file: W,
    checksum: Sha256,
}

pub async fn dump(app: &App, file: impl Write, with_media: bool) -> anyhow::Result<Contents> {
    let snapshot = app.store.snapshot().await?;

    let mut output = Output { file, checksum: Sha256::new() };
    let migration = store::migration_names().pop().unwrap_or_default();
    output.line(&Header { format: FORMAT.into(), version: VERSION, migration })?;
    let mut rows = 0;
    for table in tables::all() {
        rows += dump_table(&snapshot, &table, &mut output).await?;
    }
    let files = if with_media { files::dump(app, &snapshot, &mut output).await? } else { 0 };
    output.line(&Line::End { sha256: STANDARD.encode(output.checksum.clone().finalize()) })?;
    output.file.flush()?;
    Ok(Contents { rows, files })
}

async fn dump_table(db: &Db, table: &Table, output: &mut Output<impl Write>) -> anyhow::Result<u64> {
    let columns = table.columns.iter().map(|column| column.name.into()).collect();
    output.line(&Line::Heading { table: table.name.into(), columns, last_id: table.last_id(db).await? })?;
    let (mut past_last, mut count) = (None, 0);
    loop {
        let select = Query::select()
            .columns(table.columns.iter().map(|column| column.name))
            .from(table.name)
            .and_where_option(past_last)
            .order_by_columns(table.key.iter().map(|&name| (name, Order::Asc)))
            .limit(BATCH)
            .take();
        let mut values = Vec::new();
        for row in db.query_all(&select).await? {
            values = table.columns.iter().map(|column| column.read(&row)).collect::<Result<_, _>>()?;
            output.line(&values)?;
            count += 1;
        }
        if values.is_empty() {
            return Ok(count);
        }
        let last_key = table.columns.iter().zip(values).filter(|(column, _)| table.key.contains(&column.name));
        let last_key = Expr::tuple(last_key.map(|(_, value)| tables::bind(value)));
        past_last = Some(Expr::tuple(table.key.iter().map(|&name| Expr::col(name))).gt(last_key));
    }
}

impl<W: Write> Output<W> {
    pub(super) fn line(&mut self, value: &impl Serialize) -> anyhow::Result<()> {
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        self.checksum.update(&line);
        Ok(self.file.write_all(&line)?)
    }
}
