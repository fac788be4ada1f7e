//! `/api/redirect/{path}`: `resolveUrl` as a real redirect, for a proxy that passes on what a static site lacks.

use std::sync::Arc;

use axum::{
    Extension,
    extract::State,
    http::{HeaderMap, StatusCode, Uri, header, uri::Authority},
};

use super::{Web, reply::Reply};
use crate::{
    domain::{Actor, Visit},
    features::addresses::{self, Answer},
    store::Fresh,
};

const PREFIX: &str = "/api/redirect";

pub async fn get(
    State(web): State<Arc<Web>>,
    Extension(visit): Extension<Visit>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    // The path is passed undecoded, because the feature decodes it, and that must happen only once.
    let path = uri.path_and_query().and_then(|address| address.as_str().strip_prefix(PREFIX)).unwrap_or_default();
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let url = format!("https://{}{path}", host.as_ref().map_or("unknown.invalid", Authority::as_str));
    let compute = || async {
        let asking = addresses::Asking { is_alone: true, ..Default::default() };
        match addresses::resolve(&web.app, Actor::Anyone, &url, None, asking).await {
            Ok(answer) => Fresh::Keep(reply(answer)),
            Err(error) => Fresh::Once(Reply::failure(error, visit.id)),
        }
    };
    web.replies.get(web.app.content_stamp(), &[b"redirect ", url.as_bytes()], compute).await
}

fn reply(answer: Option<Answer>) -> Reply {
    let (status, location) = match answer {
        Some(Answer::Moved { url, permanent: true, .. }) => (StatusCode::MOVED_PERMANENTLY, Some(url)),
        Some(Answer::Moved { url, .. }) => (StatusCode::FOUND, Some(url)),
        Some(Answer::Gone) => (StatusCode::GONE, None),
        Some(Answer::Current { .. }) | None => (StatusCode::NOT_FOUND, None),
    };
    let reply = Reply::new(status, "text/plain; charset=utf-8", format!("{status}\n").into_bytes());
    // A browser that remembered the 301 would loop after a rename from a to b and back.
    location
        .into_iter()
        .fold(reply.with(header::CACHE_CONTROL, "no-cache"), |reply, url| reply.with(header::LOCATION, url))
}
