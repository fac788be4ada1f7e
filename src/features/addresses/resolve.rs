//! Asking where addresses lead.

use super::{
    facts::{AddressFacts, Asking},
    walk::{Answer, Reason, Walk},
};
use crate::{
    domain::{Action, Actor, Preference, Result, SiteUrl},
    features::App,
};

pub async fn resolve(
    app: &App,
    actor: Actor,
    url: &str,
    locale: Option<&str>,
    asking: Asking,
) -> Result<Option<Answer>> {
    let wanted = Preference::asked(locale, false)?;
    let Some(url) = SiteUrl::parse(url).map(SiteUrl::without_fragment) else { return Ok(None) };
    let mut facts = AddressFacts::new(app, app.store.read(), actor);
    facts.asking = asking;
    if app.addresses.fits(&url).is_empty() {
        facts.read_ahead(&url, wanted.first()).await?;
    }
    facts.settle(|facts| Walk::new(facts, &wanted).answer(&url)).await
}

/// Resolves each of `urls` as a reader would see it.
pub async fn resolve_all(app: &App, urls: &[&str]) -> Result<Vec<Option<Answer>>> {
    let urls: Vec<_> = urls.iter().map(|url| SiteUrl::parse(url).map(SiteUrl::without_fragment)).collect();
    let wanted = Preference::default();
    let answer = |facts: &AddressFacts, url: &Option<SiteUrl>| {
        url.as_ref().map_or(Ok(None), |url| Walk::new(facts, &wanted).answer(url))
    };
    AddressFacts::new(app, app.store.read(), Actor::Anyone).settle_all(&urls, answer).await
}

/// Tells an editor what a reader gets for `url`, and why.
pub async fn explain(app: &App, actor: Actor, url: &SiteUrl) -> Result<(Option<Answer>, Vec<Reason>)> {
    actor.require(Action::SetRedirects)?;
    let (url, wanted) = (url.clone().without_fragment(), Preference::default());
    let work = |facts: &AddressFacts| {
        let mut walk = Walk::new(facts, &wanted);
        Ok((walk.answer(&url)?, walk.reasons))
    };
    AddressFacts::new(app, app.store.read(), Actor::Anyone).settle(work).await
}
