//! The one check that an outside address passes before a short link or a redirect may lead to it.

pub mod hosts;
mod reputation;

pub(super) use reputation::WebRisk;

use crate::{
    domain::{Destination, Field, Problem, Result, message},
    features::App,
};

/// Checks a destination in full. It may call an outside service, so no transaction may be open.
pub async fn check(app: &App, text: &str) -> Result<Destination> {
    let destination = check_here(app, text).await?;
    check_reputation(app, &destination).await.map(|()| destination)
}

/// Runs the checks that need no outside service.
pub async fn check_here(app: &App, text: &str) -> Result<Destination> {
    let refuse = |message| Err(Problem::not_allowed(message).at("destination"));
    let destination = Destination::parse(text).field("destination")?;
    let host = destination.host();
    if app.addresses.link_domains().contains(&host) {
        return refuse(message!("destination-is-us"));
    }
    if hosts::is_barred(app, &host).await? {
        return refuse(message!("destination-barred"));
    }
    Ok(destination)
}

pub async fn check_reputation(app: &App, destination: &Destination) -> Result<()> {
    if let Some(web_risk) = &app.web_risk
        && let Some(warning) = web_risk.warning(destination).await?
    {
        return Err(Problem::not_allowed(warning).at("destination"));
    }
    Ok(())
}

pub async fn check_if_given(app: &App, text: Option<&str>) -> Result<Option<Destination>> {
    match text {
        Some(text) => check(app, text).await.map(Some),
        None => Ok(None),
    }
}
