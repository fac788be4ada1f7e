//! `/articles/preview/{token}`: a plain page that shows a preview to someone without an account.

use std::sync::Arc;

use askama::Template;
use axum::{
    Extension,
    extract::{Path, Query, State},
    http::{HeaderMap, HeaderValue, header},
    response::{Html, IntoResponse, Response},
};
use serde::Deserialize;

use super::{Web, links::pages};
use crate::{
    domain::{Language, Locale, Result, Visit},
    features::{
        articles::{self, preview},
        media,
    },
};

/// The page has no script. A frame in the text is there only for a host that the operator allows.
fn policy(media: &str) -> String {
    format!(
        "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' https: data: {media}; \
         media-src 'self' https: {media}; frame-src https:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
}

#[derive(Deserialize)]
pub struct Parameters {
    locale: Option<String>,
}

#[derive(Template)]
#[template(path = "http/preview.html")]
struct Page {
    language: &'static Language,
    preview: preview::Preview,
    html: String,
    cover: Option<String>,
}

pub async fn get(
    State(web): State<Arc<Web>>,
    Extension(visit): Extension<Visit>,
    Path(token): Path<String>,
    Query(Parameters { locale }): Query<Parameters>,
    headers: HeaderMap,
) -> Response {
    let locale = locale.filter(|tag| Locale::parse_leniently(tag).is_ok());
    let mut response = match page(&web, &token, locale.as_deref(), pages::best_language(&headers)).await {
        Ok(Some(page)) => {
            ([(header::CONTENT_SECURITY_POLICY, policy(&web.app.addresses.media.origin()))], Html(page.to_string()))
                .into_response()
        }
        Ok(None) => pages::not_found(&headers),
        Err(error) => pages::failure(&headers, error, visit.id),
    };
    response.headers_mut().insert(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    response.headers_mut().insert("x-robots-tag", HeaderValue::from_static("noindex, nofollow"));
    response
}

async fn page(web: &Web, token: &str, locale: Option<&str>, language: &'static Language) -> Result<Option<Page>> {
    let Some(preview) = preview::show(&web.app, token, locale).await? else { return Ok(None) };
    let html = articles::render(&web.app, preview.text.body.clone()).await?;
    let cover = media::by_ids(&web.app, preview.head.cover_id.as_slice()).await?.into_values().next();
    let cover = cover.map(|file| file.sized_url(&web.app.addresses, Some(1280), None));
    Ok(Some(Page { language, preview, html, cover }))
}
