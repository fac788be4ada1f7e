//! Writes a backup, a few rows at a time, from one snapshot.

use std::fs::File;

use sea_orm::{
    ConnectionTrait, Order,
    sea_query::{Expr, ExprTrait, Query},
};

use super::{
    Contents, FORMAT, Header, Line, VERSION, files,
    output::Output,
    tables::{self, Column, Table},
};
use crate::{
    features::App,
    store::{self, Db},
};

const BATCH: u64 = 200;

/// Writes a backup to `file`. The database may be an earlier release's, and that release can then restore it.
pub async fn dump(app: &App, file: &File, with_media: bool) -> anyhow::Result<Contents> {
    let snapshot = app.store.snapshot().await?;
    let migration = store::last_migration(&snapshot).await?.unwrap_or_default();
    let tables = tables::as_stored(&snapshot).await?;
    let has_files = tables.iter().any(|(table, _)| table.name == "media");

    let (mut output, mut contents) = (Output::new(file), Contents::default());
    output.line(&Header { format: FORMAT.into(), version: if has_files { VERSION } else { 1 }, migration })?;
    for (table, columns) in tables {
        contents.rows += dump_table(&snapshot, &table, &columns, &mut output).await?;
    }
    if with_media && has_files {
        files::dump(app, &snapshot, &mut output, &mut contents).await?;
    }
    output.finish().map(|()| contents)
}

async fn dump_table(db: &Db, table: &Table, columns: &[Column], output: &mut Output<'_>) -> anyhow::Result<u64> {
    let names = || columns.iter().map(|column| column.name.clone());
    output.line(&Line::Heading {
        table: table.name.into(),
        columns: names().collect(),
        last_id: table.last_id(db).await?,
    })?;
    let (mut past_last, mut count) = (None, 0);
    loop {
        let select = Query::select()
            .columns(names())
            .from(table.name)
            .and_where_option(past_last)
            .order_by_columns(table.key.iter().map(|&name| (name, Order::Asc)))
            .limit(BATCH)
            .take();
        let mut values = Vec::new();
        for row in db.query_all(&select).await? {
            values = columns.iter().map(|column| column.read(&row)).collect::<Result<_, _>>()?;
            output.line(&values)?;
            count += 1;
        }
        if values.is_empty() {
            return Ok(count);
        }
        let last_key = table.key.iter().filter_map(|&name| columns.iter().position(|column| column.name == name));
        let last_key = Expr::tuple(last_key.map(|at| tables::bind(values[at].take())));
        past_last = Some(Expr::tuple(table.key.iter().map(|&name| Expr::col(name))).gt(last_key));
    }
}
