//! Signing in at the provider. The browser keeps the flow, so it may end on another server than it began.

use axum::{
    http::HeaderMap,
    response::{IntoResponse, Redirect, Response},
};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};

use super::{cookies, session, ui::Ui};
use crate::{
    domain::{Error, Result, message},
    features::accounts::sign_on::{self, Flow},
};

const FLOW_SECONDS: u64 = 15 * 60;

pub async fn start(ui: Ui) -> Result<Response> {
    let (address, flow) = sign_on::begin(&ui.app).await?;
    let kept = serde_json::json!([flow, Some(ui.parameter("back")).filter(|back| back.len() < 1000)]);
    let mut response = Redirect::to(&address).into_response();
    cookies::set(&ui.app, cookies::FLOW, &URL_SAFE_NO_PAD.encode(kept.to_string()), FLOW_SECONDS, &mut response);
    Ok(response)
}

pub async fn finish(ui: Ui, headers: HeaderMap) -> Result<Response> {
    let kept = cookies::get(&headers, cookies::FLOW)
        .and_then(|kept| serde_json::from_slice(&URL_SAFE_NO_PAD.decode(kept).ok()?).ok());
    let (flow, back): (Flow, Option<String>) = kept.ok_or(Error::Unauthenticated(message!("id-token-refused")))?;
    let session = sign_on::finish(&ui.app, ui.visit.client, flow, ui.parameter("state"), ui.parameter("code")).await?;
    let mut response = session::welcome(&ui, &session, &back.unwrap_or_default()).await;
    cookies::clear(&ui.app, cookies::FLOW, &mut response);
    Ok(response)
}
