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
    domain::{Language, Locale, Preference, Result, Visit},
    features::articles::{self, preview},
};

/// The page has no script. A frame in the text is there only for a host that the operator allows.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src https: data:; media-src https:; \
    frame-src https:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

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
}

pub async fn get(
    State(web): State<Arc<Web>>,
    Extension(visit): Extension<Visit>,
    Path(token): Path<String>,
    Query(Parameters { locale }): Query<Parameters>,
    headers: HeaderMap,
) -> Response {
    let reader = Preference::of_header(headers.get(header::ACCEPT_LANGUAGE).map(HeaderValue::as_bytes));
    let locale = locale.filter(|tag| Locale::parse_leniently(tag).is_ok());
    let mut response = match page(&web, &token, locale.as_deref(), &reader).await {
        Ok(Some(page)) => ([(header::CONTENT_SECURITY_POLICY, POLICY)], Html(page.to_string())).into_response(),
        Ok(None) => pages::not_found(&reader),
        Err(error) => pages::failure(&headers, error, visit.id),
    };
    response.headers_mut().insert(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    response.headers_mut().insert("x-robots-tag", HeaderValue::from_static("noindex, nofollow"));
    response
}

async fn page(web: &Web, token: &str, locale: Option<&str>, reader: &Preference) -> Result<Option<Page>> {
    let Some(preview) = preview::show(&web.app, token, locale).await? else { return Ok(None) };
    let html = articles::render(&web.app, preview.text.body.clone()).await?;
    Ok(Some(Page { language: Language::best(Language::all(), reader), preview, html }))
}
