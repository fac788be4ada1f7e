//! `/sitemap.xml`, streamed. A large site gets an index of parts, at `?after=ID&through=ID`.
//! A part with only some translations of one article also has `skip` and `take`.

use std::sync::Arc;

use axum::{
    Extension,
    body::Body,
    extract::{Query, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};
use futures_util::{Stream, StreamExt, TryStreamExt, future::ready, stream};

use super::{Web, compression::Streamed, reply::Reply, xml::Xml};
use crate::{
    domain::{Addresses, Error, Result, Visit},
    features::{
        App,
        articles::sitemap::{self, Entry, Part},
        media::{self, Media},
    },
    store::Fresh,
};

const XML: &str = "application/xml; charset=utf-8";
const NAMESPACE: (&str, &str) = ("xmlns", "http://www.sitemaps.org/schemas/sitemap/0.9");
const XHTML: (&str, &str) = ("xmlns:xhtml", "http://www.w3.org/1999/xhtml");
const IMAGES: (&str, &str) = ("xmlns:image", "http://www.google.com/schemas/sitemap-image/1.1");
/// Cuts off a part whose range a client made up. No real part is longer.
const MAX_PART_BYTES: usize = 45_000_000;
const ELEMENTS_SENT_TOGETHER: usize = 20;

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
        Ok(version) => Reply::new(StatusCode::OK, XML, Vec::new()).public_as(&web, version.as_bytes()),
        Err(error) => return failed(error).into_response(),
    };
    let response = (Extension(Streamed), head.unless_known(&headers)).into_response();
    if response.status() == StatusCode::OK { response.map(|_| urls(web.app.clone(), part, visit)) } else { response }
}

/// The index of the sitemap's parts, or 204 No Content if one sitemap holds everything.
async fn index(web: &Web) -> Result<Reply> {
    let parts = sitemap::parts(&web.app).await?;
    if parts.len() == 1 {
        return Ok(Reply::new(StatusCode::NO_CONTENT, XML, Vec::new()));
    }
    let mut xml = Xml::document("sitemapindex", &[NAMESPACE]);
    for part in parts {
        let query = serde_urlencoded::to_string(part).map_err(Error::internal)?;
        let address = web.app.addresses.public.join(&format!("/sitemap.xml?{query}"));
        xml.open("sitemap", &[]).element("loc", address).close("sitemap").line();
    }
    Ok(Reply::new(StatusCode::OK, XML, xml.close("sitemapindex").line().take()).public(web))
}

fn urls(app: Arc<App>, part: Part, visit: Visit) -> Body {
    let mut sent = 0;
    let fitting = elements(app, part).try_take_while(move |xml| {
        sent += xml.len();
        ready(Ok(sent < MAX_PART_BYTES))
    });
    let opening = Xml::document("urlset", &[NAMESPACE, XHTML, IMAGES]).take();
    // A failure breaks the connection off, so that no crawler takes half a list for the whole.
    let fitting = fitting.inspect_err(move |error| error.log(visit.id));
    let joined = fitting.try_ready_chunks(ELEMENTS_SENT_TOGETHER).map_ok(|all| all.concat()).map_err(|cut| cut.1);
    Body::from_stream(
        stream::iter([Ok(opening)])
            .chain(joined)
            .chain(stream::iter([Ok(Xml::default().close("urlset").line().take())])),
    )
}

/// Each `url` element is made as it is sent, since those of one article can take many megabytes.
fn elements(app: Arc<App>, part: Part) -> impl Stream<Item = Result<Vec<u8>>> {
    let through = part.through.unwrap_or(i64::MAX);
    let batches = stream::try_unfold((app, part.after.unwrap_or(0)), move |(app, after)| async move {
        let entries = sitemap::entries(&app, after, through).await?;
        let Some(last_id) = entries.last().map(|last| last.article_id) else { return Result::<_>::Ok(None) };
        let covers =
            media::by_ids(&app, &entries.iter().filter_map(|entry| entry.cover_id).collect::<Vec<_>>()).await?;
        let articles: Vec<_> = entries
            .chunk_by(|a, b| a.article_id == b.article_id)
            .map(|all| article(&app.addresses, all, all[0].cover_id.and_then(|id| covers.get(&id))))
            .collect();
        Ok(Some((stream::iter(articles.into_iter().flatten().map(Ok)), (app, last_id))))
    });
    batches.try_flatten().skip(part.skip.unwrap_or(0)).take(part.take.unwrap_or(usize::MAX))
}

fn article(
    addresses: &Addresses,
    translations: &[Entry],
    cover: Option<&Media>,
) -> impl Iterator<Item = Vec<u8>> + use<> {
    let address = |entry: &Entry| addresses.article_or_home(entry.kind, entry.is_home, &entry.locale, &entry.slug);
    let default = translations.iter().filter(|entry| entry.is_default).map(|entry| ("x-default", entry));
    let mut shared = Xml::default();
    for (language, entry) in translations.iter().map(|entry| (entry.locale.as_str(), entry)).chain(default) {
        shared.empty("xhtml:link", &[("rel", "alternate"), ("hreflang", language), ("href", &address(entry))]);
    }
    if let Some(file) = cover {
        shared.open("image:image", &[]).element("image:loc", file.url(addresses)).close("image:image");
    }
    let own: Vec<_> = translations.iter().map(|entry| (address(entry), entry.last_modified())).collect();
    own.into_iter().map(move |(url, time)| {
        Xml::default()
            .open("url", &[])
            .element("loc", url)
            .element("lastmod", time)
            .append(&shared)
            .close("url")
            .line()
            .take()
    })
}
