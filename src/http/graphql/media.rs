//! Media types, and the status codes that go with them.

use axum::http::{HeaderMap, StatusCode, header};

use crate::{
    domain::message,
    http::reply::{JSON, Refusal},
};

#[derive(Clone, Copy)]
pub enum Media {
    Json,
    GraphqlResponse,
}

impl Media {
    /// The best of our media types in `Accept`; plain JSON if the header is absent or a wildcard.
    pub fn accepted(headers: &HeaderMap) -> Result<Self, Refusal> {
        let Some(accept) = text(headers, header::ACCEPT) else { return Ok(Self::Json) };
        let offers = accept.split(',').filter_map(|entry| {
            let media = match essence(entry) {
                kind if kind.eq_ignore_ascii_case("application/graphql-response+json") => Self::GraphqlResponse,
                kind if kind.eq_ignore_ascii_case("application/json") => Self::Json,
                "application/*" | "*/*" => Self::Json,
                _ => return None,
            };
            let weight = parameter(entry, "q").and_then(|weight| weight.parse().ok()).unwrap_or(1.0_f32);
            (weight > 0.0).then_some((media, weight))
        });
        offers
            .reduce(|best, offer| if offer.1 > best.1 { offer } else { best })
            .map(|(media, _)| media)
            .ok_or_else(|| Refusal::new(StatusCode::NOT_ACCEPTABLE, message!("api-not-acceptable")))
    }

    pub fn content_type(self) -> &'static str {
        match self {
            Self::Json => JSON,
            Self::GraphqlResponse => "application/graphql-response+json; charset=utf-8",
        }
    }

    /// Clients that ask for plain JSON expect 200 for any well-formed request.
    pub fn status(self, executed: bool) -> StatusCode {
        if executed || matches!(self, Self::Json) { StatusCode::OK } else { StatusCode::BAD_REQUEST }
    }
}

pub fn wants_html(headers: &HeaderMap) -> bool {
    text(headers, header::ACCEPT).is_some_and(|accept| accept.contains("text/html"))
}

pub fn ensure_json(headers: &HeaderMap) -> Result<(), Refusal> {
    let given = text(headers, header::CONTENT_TYPE).unwrap_or_default();
    let is_utf8 = parameter(given, "charset").is_none_or(|charset| charset.eq_ignore_ascii_case("utf-8"));
    if essence(given).eq_ignore_ascii_case("application/json") && is_utf8 {
        return Ok(());
    }
    let message = message!("api-not-json");
    Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, message))
}

fn text(headers: &HeaderMap, name: header::HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok().filter(|text| !text.is_empty())
}

fn essence(media: &str) -> &str {
    media.split_once(';').map_or(media, |(essence, _)| essence).trim()
}

fn parameter<'a>(media: &'a str, name: &str) -> Option<&'a str> {
    let mut parameters = media.split(';').skip(1).filter_map(|parameter| parameter.split_once('='));
    parameters.find(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map(|(_, value)| value.trim().trim_matches('"'))
}
