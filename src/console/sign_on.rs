//! Signing in at the provider. The browser keeps the flow, so it may end on another server than it began.

use axum::{
    http::HeaderMap,
    response::{IntoResponse, Redirect, Response},
};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};

use serde::{Deserialize, Serialize};

use super::{cookies, notice::Notice, session, ui::Ui};
use crate::{
    domain::{Error, Result, message},
    features::accounts::sign_on::{self, Callback, Flow},
};

const FLOW_SECONDS: u64 = 15 * 60;

#[derive(Serialize, Deserialize)]
struct Kept {
    flow: Flow,
    back: String,
    /// The session whose account is being linked. Its own cookie does not go to the provider's callback.
    linking: Option<String>,
}

pub async fn start(ui: Ui) -> Result<Response> {
    leave(&ui, None).await
}

/// Only our own page may begin this, or another site could have its own identity linked.
pub async fn start_linking(ui: Ui, headers: HeaderMap) -> Result<Response> {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    // A browser names the site only to https and loopback.
    let is_ours = text("sec-fetch-site").map_or(
        text("referer").is_some_and(|page| page.starts_with(&ui.app.addresses.public.join("/admin/"))),
        |site| site == "same-origin",
    );
    if is_ours {
        leave(&ui, cookies::get(&headers, cookies::SESSION)).await
    } else {
        Err(Error::Forbidden(message!("other-origin")))
    }
}

async fn leave(ui: &Ui, linking: Option<String>) -> Result<Response> {
    let (address, flow) = sign_on::begin(&ui.app).await?;
    let back = Some(ui.parameter("back")).filter(|back| back.len() < 1000).unwrap_or_default().into();
    let kept = URL_SAFE_NO_PAD.encode(serde_json::json!(Kept { flow, back, linking }).to_string());
    let mut response = Redirect::to(&address).into_response();
    cookies::set(&ui.app, cookies::FLOW, &kept, FLOW_SECONDS, &mut response);
    Ok(response)
}

pub async fn finish(mut ui: Ui, headers: HeaderMap) -> Result<Response> {
    let kept = cookies::get(&headers, cookies::FLOW)
        .and_then(|own| serde_json::from_slice(&URL_SAFE_NO_PAD.decode(own).ok()?).ok());
    let (flow, back, linking) =
        kept.map_or((None, String::new(), None), |Kept { flow, back, linking }| (Some(flow), back, linking));
    let is_linking = linking.is_some();
    ui.sign_in_with(linking).await?;
    let callback = Callback { state: ui.parameter("state"), code: ui.parameter("code"), error: ui.parameter("error") };
    let mut response = if is_linking {
        sign_on::finish_linking(&ui.app, ui.actor, flow, callback).await?;
        let mut response = Redirect::to("/admin/account").into_response();
        Notice::new("/admin/account", &ui.t("done-linked"), false, None, "").leave(&ui.app, &mut response);
        response
    } else {
        session::welcome(&ui, &sign_on::finish(&ui.app, ui.visit.client, flow, callback).await?, &back).await
    };
    cookies::clear(&ui.app, cookies::FLOW, &mut response);
    Ok(response)
}
