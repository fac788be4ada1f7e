//! `POST /media` and `/media/{key}/{name}`.

use std::{ops::Range, sync::Arc};

use axum::{
    Extension,
    body::{Body, HttpBody},
    extract::{Path, RawQuery, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::{TryStreamExt, future::Either};
use pictures::Kind;
use serde_json::json;

use super::{
    Web,
    bearer::Requester,
    reply::{self, JSON, Reply},
};
use crate::{
    domain::{Error, ProblemKind, Result, Visit},
    features::media::{self, File, Served},
};

/// An SVG that is opened on its own gets no script, and no origin.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; sandbox";
/// The policy for all other files. It has no sandbox, since browsers' own viewers do not work in one.
const POLICY_FOR_VIEWERS: &str = "script-src 'none'";

pub async fn post(
    State(web): State<Arc<Web>>,
    Requester { actor, visit }: Requester,
    RawQuery(query): RawQuery,
    body: Body,
) -> Reply {
    let query = query.unwrap_or_default();
    let name = url::form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "name").unwrap_or_default().1;
    match media::upload(&web.app, actor, &name, body.size_hint().lower(), body.into_data_stream()).await {
        Ok(file) => {
            let url = file.url(&web.app.addresses);
            Reply::json(StatusCode::CREATED, JSON, &json!({ "id": file.id.to_string(), "url": url }))
                .with(header::LOCATION, url)
        }
        Err(error) => {
            let status = refusal_status(&error);
            let mut reply = Reply::failure(error, visit.id);
            reply.status = status.unwrap_or(reply.status);
            reply
        }
    }
}

fn refusal_status(error: &Error) -> Option<StatusCode> {
    let Error::Invalid(fields) = error else { return None };
    Some(match fields.first()?.problem.kind {
        ProblemKind::Limit(_) => StatusCode::PAYLOAD_TOO_LARGE,
        ProblemKind::NotAllowed => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        _ => StatusCode::UNPROCESSABLE_ENTITY,
    })
}

pub async fn get(
    State(web): State<Arc<Web>>,
    Extension(visit): Extension<Visit>,
    Path((key, name)): Path<(String, String)>,
    headers: HeaderMap,
) -> Response {
    let answer = match media::serve(&web.app, &key, &name).await {
        Ok(Served::File(file)) => send(&web, &file, &headers, visit).await,
        Ok(Served::Gone) => Ok((StatusCode::GONE, "This file was deleted.\n").into_response()),
        Err(error) => Err(error),
    };
    answer.unwrap_or_else(|error| Reply::failure(error, visit.id).into_response())
}

async fn send(web: &Web, file: &File, request: &HeaderMap, visit: Visit) -> Result<Response> {
    let etag = file.etag();
    let mut response = if reply::is_known(&etag, request) {
        StatusCode::NOT_MODIFIED.into_response()
    } else {
        let Ok(part) = asked_range(request, &etag, file.bytes) else {
            let whole = [(header::CONTENT_RANGE, format!("bytes */{}", file.bytes))];
            return Ok((StatusCode::RANGE_NOT_SATISFIABLE, whole).into_response());
        };
        let range = part.clone().unwrap_or(0..file.bytes);
        let mut response = Response::new(match file.read(&web.app, range.clone()).await? {
            Either::Left(bytes) => bytes.into(),
            Either::Right(parts) => Body::from_stream(parts.inspect_err(move |error| error.log(visit.id))),
        });
        response.headers_mut().insert(header::CONTENT_LENGTH, (range.end - range.start).into());
        if part.is_some() {
            let place = [(header::CONTENT_RANGE, format!("bytes {}-{}/{}", range.start, range.end - 1, file.bytes))];
            response = (StatusCode::PARTIAL_CONTENT, place, response).into_response();
        }
        response
    };
    let content_type = file.kind.content_type();
    let fixed = [
        (header::CONTENT_TYPE, content_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::ACCEPT_RANGES, "bytes"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CONTENT_SECURITY_POLICY, if file.kind == Kind::Svg { POLICY } else { POLICY_FOR_VIEWERS }),
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    ];
    response.headers_mut().extend(fixed.map(|(name, value)| (name, HeaderValue::from_static(value))));
    if file.kind.is_text() {
        let with_charset = HeaderValue::try_from(format!("{content_type}; charset=utf-8")).map_err(Error::internal)?;
        response.headers_mut().insert(header::CONTENT_TYPE, with_charset);
    }
    if file.kind.is_download() {
        response.headers_mut().insert(header::CONTENT_DISPOSITION, HeaderValue::from_static("attachment"));
    }
    response.headers_mut().extend(etag.try_into().map(|etag| (header::ETAG, etag)));
    Ok(response)
}

/// The byte range that is asked for. A header that is malformed, or names several ranges, gets the whole file.
fn asked_range(request: &HeaderMap, etag: &str, bytes: u64) -> Result<Option<Range<u64>>, ()> {
    let asked = request.get(header::RANGE).filter(|_| request.get(header::IF_RANGE).is_none_or(|known| known == etag));
    let parsed = asked.and_then(|asked| {
        http_range_header::parse_range_header(asked.to_str().ok().filter(|text| !text.contains(','))?).ok()
    });
    let Some(parsed) = parsed else { return Ok(None) };
    let range =
        parsed.validate(bytes).ok().and_then(|mut all| all.pop()).filter(|range| *range.start() < bytes).ok_or(())?;
    Ok(Some(*range.start()..range.end() + 1))
}
