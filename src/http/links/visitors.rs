//! Tells a person's click from a machine's look at a link, and where it came from.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use axum::http::{
    HeaderName, Method,
    header::{ACCEPT_LANGUAGE, REFERER, USER_AGENT},
    request::Parts,
};
use url::Url;

use crate::{
    domain::{Locale, Preference},
    features::{App, links::clicks},
};

/// Parts of the agents of link previewers and crawlers. None may occur in an app's built-in browser,
/// which is why there is no bare "bot" (Cubot makes phones), "telegram" or "instagram".
const MACHINES: &[&str] = &[
    "bot/",
    "bot-",
    "bot;",
    "bot)",
    "bot (",
    "+http",
    "crawler",
    "spider",
    "preview",
    "whatsapp/",
    "telegrambot",
    "twitterbot",
    "googlebot",
    "slackbot",
    "slack-imgproxy",
    "facebookexternalhit",
    "facebot",
    "meta-external",
    "mastodon/",
    "pleroma",
    "akkoma",
    "misskey/",
    "bluesky",
    "cardyb",
    "synapse",
    "embedly",
    "iframely",
    "vkshare",
    "google-pagerenderer",
    "google-inspectiontool",
    "google-safety",
    "googleother",
    "feedfetcher",
    "viber",
    "discourse forum",
    "onebox",
    "notion",
    "steamchat",
    "steam http client",
    "tumblr/",
    "headless",
    "phantomjs",
    "lighthouse",
];

static MACHINE: LazyLock<AhoCorasick> =
    LazyLock::new(|| AhoCorasick::builder().ascii_case_insensitive(true).build(MACHINES).expect("a short list"));

const MAX_HOST_BYTES: usize = 253;

pub fn count_if_person(app: &App, link_id: i64, request: &Parts) {
    if !is_person(request) {
        return;
    }
    let header = |name: &HeaderName| request.headers.get(name).and_then(|value| value.to_str().ok());
    let (referrer, language) = (header(&REFERER).and_then(referrer), header(&ACCEPT_LANGUAGE).and_then(first_language));
    let country = app.config.country_header.as_ref().and_then(header).and_then(country);
    let origin = [
        referrer.as_deref(),
        header(&USER_AGENT).and_then(device),
        language.as_ref().map(Locale::language),
        country.as_deref(),
    ];
    clicks::count(app, link_id, origin);
}

/// The referrer's host name. A numeric host may be the visitor's own, and is not kept.
fn referrer(address: &str) -> Option<String> {
    let host = Url::parse(address).ok()?.domain()?.trim_end_matches('.').to_ascii_lowercase();
    let is_name = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte));
    (is_name && host.len() <= MAX_HOST_BYTES && host.contains(char::is_alphabetic)).then_some(host)
}

fn device(agent: &str) -> Option<&'static str> {
    let has = |parts: &[&str]| parts.iter().any(|part| agent.contains(part));
    match () {
        () if has(&["iPad", "Tablet;"]) => Some("tablet"),
        () if has(&["Mobi", "iPhone"]) => Some("mobile"),
        () if has(&["Android"]) => Some("tablet"),
        () => has(&["Windows", "Macintosh", "X11"]).then_some("desktop"),
    }
}

fn first_language(header: &str) -> Option<Locale> {
    // A first entry without a weight has the highest weight, so the others need not be read.
    let enough = header.split(',').next().filter(|first| !first.contains(';')).unwrap_or(header);
    Preference::parse(Some(enough)).ok()?.first().cloned()
}

/// Proxies write `XX` or `ZZ` where they cannot tell.
fn country(header: &str) -> Option<String> {
    let is_code = header.len() == 2 && header.bytes().all(|byte| byte.is_ascii_alphabetic());
    is_code.then(|| header.to_ascii_uppercase()).filter(|code| code != "XX" && code != "ZZ")
}

fn is_person(request: &Parts) -> bool {
    let is_prefetch =
        ["sec-purpose", "purpose", "x-purpose", "x-moz"].iter().any(|&name| request.headers.contains_key(name));
    let is_machine = request.headers.get(USER_AGENT).is_some_and(|agent| MACHINE.is_match(agent.as_bytes()));
    request.method == Method::GET && !is_prefetch && !is_machine
}
