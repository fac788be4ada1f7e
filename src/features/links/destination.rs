//! The one check that every destination passes, whether it is created, re-pointed or imported.

use super::hosts;
use crate::{
    domain::{Destination, Field, Problem, Result},
    features::App,
};

/// It may call an outside service, so no transaction may be open.
pub async fn check(app: &App, text: &str) -> Result<Destination> {
    let refuse = |message: &str| Err(Problem::not_allowed(message).at("destination"));
    let destination = Destination::parse(text).field("destination")?;
    let host = destination.host();
    if host == app.addresses.public.host() {
        return refuse("A short link cannot lead to this server itself.");
    }
    if hosts::is_barred(app, &host).await? {
        return refuse("Links to this host are blocked here, or it is not in PERENE_LINK_HOSTS.");
    }
    if let Some(web_risk) = &app.links.web_risk
        && web_risk.lists(&destination).await?
    {
        return refuse("Google Web Risk lists this address as unsafe.");
    }
    Ok(destination)
}

pub async fn check_if_given(app: &App, text: Option<&str>) -> Result<Option<Destination>> {
    match text {
        Some(text) => check(app, text).await.map(Some),
        None => Ok(None),
    }
}
