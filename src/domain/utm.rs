//! The `utm_` parameters, by which a site's analytics tell where a visit came from.

use url::{Url, form_urlencoded};

/// Past this, a visit's further parameters are dropped, since many servers refuse longer addresses.
const MAX_FORWARDED_BYTES: usize = 1024;

/// Adds to `destination` those `utm_` parameters of a visit that it lacks.
pub fn forward(destination: String, visit_query: &str) -> String {
    let Ok(mut url) = Url::parse(&destination) else { return destination };
    let mut room = MAX_FORWARDED_BYTES;
    for (name, value) in form_urlencoded::parse(visit_query.as_bytes()).filter(|(name, _)| name.starts_with("utm_")) {
        let Some(left) = room.checked_sub(name.len() + value.len()) else { break };
        room = left;
        if !url.query_pairs().any(|(own, _)| own.eq_ignore_ascii_case(&name)) {
            url.query_pairs_mut().append_pair(&name, &value);
        }
    }
    url.into()
}

/// The `utm_` parameters of an address, as they are written there.
pub fn of_address(address: &str) -> Option<String> {
    let url = Url::parse(address).ok()?;
    let pairs = Vec::from_iter(url.query()?.split('&').filter(|pair| pair.starts_with("utm_")));
    (!pairs.is_empty()).then(|| pairs.join("&"))
}

/// The query for a `channel`, which is a source, or a source and a medium with a slash between them.
pub fn of_channel(campaign: &str, channel: &str) -> String {
    let (source, medium) = channel.split_once('/').unwrap_or((channel, ""));
    let pairs = [("utm_source", source.trim()), ("utm_medium", medium.trim()), ("utm_campaign", campaign.trim())];
    form_urlencoded::Serializer::new(String::new())
        .extend_pairs(pairs.iter().filter(|(_, value)| !value.is_empty()))
        .finish()
}

/// `url`, with the parameters of `query` in place of its own of those names.
pub fn replace(mut url: Url, query: &str) -> String {
    let name = |pair: &str| pair.split('=').next().map(str::to_ascii_lowercase);
    let own = url.query().unwrap_or_default().split('&');
    let kept = own.filter(|pair| !pair.is_empty() && query.split('&').all(|new| name(new) != name(pair)));
    let joined = kept.chain([query]).collect::<Vec<_>>().join("&");
    url.set_query(Some(&joined));
    url.into()
}
