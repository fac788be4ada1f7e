//! `articleBySlug` as plain HTTP.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{StatusCode, Uri, header},
};
use serde_json::json;
use url::form_urlencoded;

use super::{
    Web,
    bearer::Requester,
    replies,
    reply::{JSON, Reply},
};
use crate::{
    domain::{Actor, Error, Preference, Result, Subject},
    features::{
        App,
        addresses::{self, Lookup},
        content::{self, Article},
    },
    store::Fresh,
};

const PREFIX: &str = "/articles/by-slug/";

pub async fn get(State(web): State<Arc<Web>>, requester: Requester, request: Request) -> Reply {
    let (parts, _) = request.into_parts();
    let compute = || async {
        match look_up(&web.app, requester.actor, &parts.uri).await {
            Ok((reply, subjects)) if reply.status == StatusCode::OK => Fresh::KeepFor(reply.public(&web), subjects),
            Ok((reply, subjects)) => Fresh::KeepFor(reply, subjects),
            Err(error) => Fresh::Once(Reply::failure(error, requester.visit.id)),
        }
    };
    let address = parts.uri.path_and_query().map_or("", |address| address.as_str());
    replies::answer(&web, requester.actor, Some(&[address.as_bytes()]), compute).await.unless_known(&parts.headers)
}

async fn look_up(app: &App, actor: Actor, uri: &Uri) -> Result<(Reply, Vec<Subject>)> {
    // The slug is passed undecoded, because the feature decodes it, and that must happen only once.
    let slug = uri.path().strip_prefix(PREFIX).unwrap_or_default().trim_end_matches('/');
    let mut parameters = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let locale = parameters.find(|(name, _)| name == "locale").map(|(_, locale)| locale);
    let asking = addresses::Asking { parts: addresses::LongParts { body: true, values: false }, is_alone: true };
    let found = addresses::by_slug(app, actor, slug, Preference::asked(locale.as_deref(), false)?, asking)
        .await?
        .ok_or(Error::NotFound("article"))?;
    let subjects = found.subjects();
    present(app, found, uri).await.map(|reply| (reply, subjects))
}

async fn present(app: &App, found: Lookup, uri: &Uri) -> Result<Reply> {
    match found {
        Lookup::Gone => Ok(Reply::json(StatusCode::GONE, JSON, &json!({ "redirect": false, "canonicalSlug": null }))),
        Lookup::Current(article) => whole(app, article).await,
        Lookup::Moved { article, permanent } => {
            let mut location = format!("{PREFIX}{}", article.text.slug.encoded());
            if let Some(query) = uri.query().filter(|query| !query.is_empty()) {
                location.extend(["?", query]);
            }
            let status = if permanent { StatusCode::MOVED_PERMANENTLY } else { StatusCode::FOUND };
            let body = json!({ "redirect": true, "canonicalSlug": article.text.slug.as_str() });
            // A browser that remembered the 301 would loop after a rename from a to b and back.
            Ok(Reply::json(status, JSON, &body)
                .with(header::LOCATION, location)
                .with(header::CACHE_CONTROL, "no-cache"))
        }
    }
}

async fn whole(app: &App, article: Article) -> Result<Reply> {
    let (body, metadata) = content::long_parts(app, &article.text.revision).await?;
    let Article { head, text, .. } = &article;
    let mut body = json!({
        "id": article.served_id(),
        "locale": text.locale.as_str(),
        "title": text.revision.title,
        "slug": text.slug.as_str(),
        "url": text.url(app),
        "summary": text.revision.summary,
        "body": body,
        "metadata": metadata,
        "publishedAt": head.published_at.map(|time| time.to_string()),
        "createdAt": head.created_at.to_string(),
        "updatedAt": head.updated_at.to_string(),
    });
    let model = app.model();
    if let Some(own) = model.type_of(head.type_id) {
        let key = (text.revision.id, Some(head.id));
        let values = content::values(app, Actor::Anyone, &[key]).await?.remove(&key).unwrap_or_default();
        (body["type"], body["values"]) = (json!(own.name), model.as_given(&values).into());
    }
    Ok(Reply::json(StatusCode::OK, JSON, &body))
}
