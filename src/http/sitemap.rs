//! `/sitemap.xml`, streamed. A large site gets an index of parts, at `?after=ID&through=ID`.

use std::{fmt::Write, sync::Arc};

use axum::{
    Extension,
    body::Body,
    extract::{Query, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;

use super::{Web, reply::Reply};
use crate::{
    domain::{Addresses, Result, Visit, text::Escaped},
    features::{
        App,
        articles::sitemap::{self, Entry},
        media::{self, Media},
    },
    store::Fresh,
};

const XML: &str = "application/xml; charset=utf-8";
const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
const NAMESPACE: &str = r#"xmlns="http://www.sitemaps.org/schemas/sitemap/0.9""#;
const EXTENSIONS: &str =
    r#"xmlns:xhtml="http://www.w3.org/1999/xhtml" xmlns:image="http://www.google.com/schemas/sitemap-image/1.1""#;
/// Ends a part whose range was made up, since no real one is longer.
const MAX_PART_BYTES: usize = 45_000_000;

#[derive(Deserialize)]
pub struct Part {
    after: Option<i64>,
    through: Option<i64>,
}

pub async fn get(
    State(web): State<Arc<Web>>,
    Extension(visit): Extension<Visit>,
    Query(part): Query<Part>,
    headers: HeaderMap,
) -> Response {
    let failed = |error| Reply::failure(error, visit.id);
    if part.after.is_none() {
        let compute = || async { index(&web).await.map_or_else(|error| Fresh::Once(failed(error)), Fresh::Keep) };
        let index = web.replies.get(web.app.content_stamp(), &[b"sitemap"], compute).await;
        if index.status != StatusCode::NO_CONTENT {
            return index.unless_known(&headers).into_response();
        }
    }
    let head = match sitemap::version(&web.app).await {
        Ok(version) => Reply::new(StatusCode::OK, XML, version.into_bytes()).public(&web).unless_known(&headers),
        Err(error) => failed(error),
    };
    if head.status != StatusCode::OK {
        return head.into_response();
    }
    head.into_response().map(|_| urls(web.app.clone(), part, visit))
}

/// No content, where one sitemap holds it all.
async fn index(web: &Web) -> Result<Reply> {
    let ends = sitemap::part_ends(&web.app).await?;
    if ends.is_empty() {
        return Ok(Reply::new(StatusCode::NO_CONTENT, XML, Vec::new()));
    }
    let mut xml = format!("{DECLARATION}\n<sitemapindex {NAMESPACE}>\n");
    for (number, after) in [0].iter().chain(&ends).enumerate() {
        let through = ends.get(number).map(|id| format!("&through={id}")).unwrap_or_default();
        let address = web.app.addresses.public.join(&format!("/sitemap.xml?after={after}{through}"));
        writeln!(xml, "<sitemap><loc>{}</loc></sitemap>", Escaped(&address)).ok();
    }
    Ok(Reply::new(StatusCode::OK, XML, (xml + "</sitemapindex>\n").into_bytes()).public(web))
}

fn urls(app: Arc<App>, part: Part, visit: Visit) -> Body {
    let through = part.through.unwrap_or(i64::MAX);
    let batches = stream::try_unfold((app, part.after.unwrap_or(0), 0), move |(app, after, sent)| async move {
        let entries = sitemap::entries(&app, after, through).await?;
        let Some(last) = entries.last().filter(|_| sent < MAX_PART_BYTES) else { return Result::<_>::Ok(None) };
        let covers =
            media::by_ids(&app, &entries.iter().filter_map(|entry| entry.cover_id).collect::<Vec<_>>()).await?;
        let xml: String = entries
            .chunk_by(|a, b| a.article_id == b.article_id)
            .map(|all| article(&app.addresses, all, all[0].cover_id.and_then(|id| covers.get(&id))))
            .collect();
        let next = (app, last.article_id, sent + xml.len());
        Ok(Some((xml, next)))
    });
    let opening = format!("{DECLARATION}\n<urlset {NAMESPACE} {EXTENSIONS}>\n");
    // A failure breaks the connection off, so that no crawler takes half a list for the whole.
    let batches = batches.inspect_err(move |error| error.log(visit.id));
    Body::from_stream(stream::iter([Ok(opening)]).chain(batches).chain(stream::iter([Ok("</urlset>\n".into())])))
}

fn article(addresses: &Addresses, translations: &[Entry], cover: Option<&Media>) -> String {
    let address = |entry: &Entry| Escaped(&addresses.article(entry.kind, &entry.locale, &entry.slug)).to_string();
    let link = |language: &str, entry| {
        format!(r#"<xhtml:link rel="alternate" hreflang="{language}" href="{}"/>"#, address(entry))
    };
    let default = translations.iter().filter(|entry| entry.is_default).map(|entry| link("x-default", entry));
    let alternates: String =
        translations.iter().map(|entry| link(entry.locale.as_str(), entry)).chain(default).collect();
    let image =
        |file: &Media| format!("<image:image><image:loc>{}</image:loc></image:image>", Escaped(&file.url(addresses)));
    let cover = cover.map(image).unwrap_or_default();
    let url = |entry: &Entry| {
        format!("<url><loc>{}</loc><lastmod>{}</lastmod>{alternates}{cover}</url>\n", address(entry), entry.updated_at)
    };
    translations.iter().map(url).collect()
}
