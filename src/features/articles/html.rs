//! Renders bodies as HTML for readers. The HTML of each revision is cached.

use std::{collections::HashMap, sync::Arc};

use sha2::{Digest, Sha256};

use super::body::BodyRules;
use crate::{
    domain::{Action, Actor, Cached, Error, Field, MAX_REPLY_BYTES, Result},
    features::{App, content::bodies, media},
    store::Fresh,
};

/// The HTML of each revision. `revision_ids` must come from reads that applied the visibility rule.
pub async fn html(app: &App, revision_ids: &[i64]) -> Result<HashMap<i64, String>> {
    let stamp = app.store.freshness().stamp(Cached::Revisions);
    let kept = |id: i64| app.rendered.peek(stamp, &[&id.to_le_bytes()]);
    let known: Vec<_> = revision_ids.iter().map(|&id| (id, kept(id))).collect();
    let missing: Vec<_> = known.iter().filter(|(_, html)| html.is_none()).map(|&(id, _)| id).collect();
    let mut unrendered = if missing.is_empty() { HashMap::new() } else { bodies(app, &missing).await? };
    let (mut texts, mut bytes) = (HashMap::new(), 0);
    for (id, html) in known {
        let html = match (html, unrendered.remove(&id)) {
            (Some(html), _) => html,
            (None, Some(body)) => {
                app.rendered.put(stamp, &[&id.to_le_bytes()], Fresh::Keep(sanitised(app, body).await?.into()))
            }
            (None, None) => continue,
        };
        bytes += html.len();
        if bytes > MAX_REPLY_BYTES {
            return Err(Error::reply_too_large());
        }
        texts.insert(id, html.to_string());
    }
    media::add_sizes(app, texts.values_mut().collect()).await.map(|()| texts)
}

/// The HTML of each Markdown value, cached by its text.
pub async fn of_values(app: &App, values: &[Arc<str>]) -> Result<HashMap<Arc<str>, String>> {
    let (stamp, mut texts) = (app.store.freshness().stamp(Cached::Revisions), HashMap::new());
    for value in values {
        let key = [&Sha256::digest(&**value)[..]];
        let html = match app.rendered.peek(stamp, &key) {
            Some(html) => html,
            None => app.rendered.put(stamp, &key, Fresh::Keep(sanitised(app, value.to_string()).await?.into())),
        };
        texts.insert(value.clone(), html.to_string());
    }
    media::add_sizes(app, texts.values_mut().collect()).await.map(|()| texts)
}

/// Markdown as sanitised HTML.
pub async fn render(app: &App, body: String) -> Result<String> {
    let mut html = sanitised(app, body).await?;
    media::add_sizes(app, vec![&mut html]).await.map(|()| html)
}

async fn sanitised(app: &App, body: String) -> Result<String> {
    let renderer = app.renderer.clone();
    app.compute(move || renderer.html(&body)).await
}

/// Renders a body that is still being written.
pub async fn render_unsaved(app: &App, actor: Actor, body: String) -> Result<String> {
    ensure_may_render(app, actor, &body)?;
    render(app, body).await
}

pub fn ensure_may_render(app: &App, actor: Actor, body: &str) -> Result<()> {
    actor.require(Action::WriteArticles)?;
    BodyRules::of_imported(app, true).check(body).field("body")
}
