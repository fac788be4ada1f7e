//! The batched reads of what hangs on articles: all their translations, and the long parts of a text.

use std::collections::HashMap;

use serde_json::Value;

use super::{Revision, Text, Translation, visibility};
use crate::{
    domain::{Actor, Error, Result, markdown},
    features::{App, group},
    store::{Columns, Db, Sql, sql},
};

/// For each article the default translation, then the others by locale.
pub async fn translations_of(app: &App, actor: Actor, article_ids: &[i64]) -> Result<HashMap<i64, Vec<Translation>>> {
    translations_where(app.store.read(), actor, article_ids, sql!("TRUE")).await
}

pub(super) async fn translations_where(
    db: &Db,
    actor: Actor,
    article_ids: &[i64],
    condition: Sql,
) -> Result<HashMap<i64, Vec<Translation>>> {
    // The rule is applied again, because an article may have been unpublished and edited since it was read.
    let select = sql!(
        "SELECT ? FROM articles a JOIN translations t ON t.article_id = a.id JOIN revisions r ON r.id = t.revision_id
         WHERE a.id IN ? AND ? AND ? ORDER BY t.locale <> a.default_locale, t.locale",
        Translation::columns(),
        Sql::list(article_ids.iter().copied()),
        visibility::visible_or_deleted(actor),
        condition,
    );
    let rows = db.rows(select).await?;
    let texts = rows.iter().filter_map(|row| Translation::read(&mut Columns::of(row)).transpose());
    Ok(group(texts.collect::<Result<_>>()?, |text| text.article_id))
}

/// `revision_ids` come from reads that applied the visibility rule.
pub async fn bodies(app: &App, revision_ids: &[i64]) -> Result<HashMap<i64, String>> {
    let select = sql!("SELECT id, body FROM revisions WHERE id IN ?", Sql::list(revision_ids.iter().copied()));
    Ok(app.store.read().values(select).await?.into_iter().collect())
}

/// `revision_ids` come from reads that applied the visibility rule.
pub async fn metadata(app: &App, revision_ids: &[i64]) -> Result<HashMap<i64, Value>> {
    let select = sql!(
        "SELECT id, metadata FROM revisions WHERE id IN ? AND metadata_size > 0",
        Sql::list(revision_ids.iter().copied())
    );
    let rows = app.store.read().values::<(i64, String)>(select).await?;
    rows.into_iter().map(|(id, text)| Ok((id, serde_json::from_str(&text).map_err(Error::internal)?))).collect()
}

pub async fn whole_text(app: &App, revision: &Revision) -> Result<Text> {
    let (body, metadata) = long_parts(app, revision).await?;
    Ok(Text {
        title: revision.title.clone(),
        summary: revision.summary.clone(),
        body,
        metadata: metadata.map(|json| json.to_string()),
    })
}

/// The body and the metadata of one text, reading only what is not at hand.
pub async fn long_parts(app: &App, revision: &Revision) -> Result<(String, Option<Value>)> {
    let id = revision.id;
    let body = match &revision.body {
        Some(body) => body.clone(),
        None => bodies(app, &[id]).await?.remove(&id).unwrap_or_default(),
    };
    let metadata = if revision.metadata_size > 0 { metadata(app, &[id]).await?.remove(&id) } else { None };
    Ok((body, metadata))
}

/// `revision_ids` come from reads that applied the visibility rule.
pub async fn html(app: &App, revision_ids: &[i64]) -> Result<HashMap<i64, String>> {
    let mut texts = bodies(app, revision_ids).await?;
    for text in texts.values_mut() {
        *text = render(app, std::mem::take(text)).await?;
    }
    Ok(texts)
}

/// Markdown as sanitised HTML. A long text takes milliseconds, so it is done off the async threads.
pub async fn render(app: &App, body: String) -> Result<String> {
    let permit = app.renderers.clone().acquire_owned().await.map_err(Error::internal)?;
    tokio::task::spawn_blocking(move || (markdown::to_html(&body), permit).0).await.map_err(Error::internal)
}
