//! What an action says on the page that it leads to. A cookie carries it there, so no reload or link says it again.

use axum::{http::HeaderMap, response::Response};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};

use super::cookies;
use crate::features::App;

const SECONDS: u64 = 60;
/// A notice's text is cut to this length, because a cookie holds only 4,096 bytes.
const MAX_TEXT_BYTES: usize = 1500;

#[derive(Clone, Serialize, Deserialize)]
pub struct Notice {
    path: String,
    pub text: String,
    pub is_warning: bool,
    pub secret: Option<String>,
    /// The token of the form that went through, whose copy the browser can then forget.
    pub once: String,
}

impl Notice {
    pub fn new(address: &str, text: &str, is_warning: bool, secret: Option<String>, once: &str) -> Self {
        let path = address.split(['?', '#']).next().unwrap_or_default().into();
        Self {
            path,
            text: text[..text.floor_char_boundary(MAX_TEXT_BYTES)].into(),
            is_warning,
            secret,
            once: once.into(),
        }
    }

    pub fn leave(&self, app: &App, response: &mut Response) {
        let value = URL_SAFE_NO_PAD.encode(serde_json::json!(self).to_string());
        cookies::set(app, cookies::NOTICE, &value, SECONDS, response);
    }

    /// The notice that was left for the page at `path`.
    pub fn find(headers: &HeaderMap, path: &str) -> Option<Self> {
        let json = URL_SAFE_NO_PAD.decode(cookies::get(headers, cookies::NOTICE)?).ok()?;
        serde_json::from_slice::<Self>(&json).ok().filter(|notice| notice.path == path)
    }
}
