//! Tells a person's click from a machine's look at a link.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use axum::http::{Method, header::USER_AGENT, request::Parts};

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
];

static MACHINE: LazyLock<AhoCorasick> =
    LazyLock::new(|| AhoCorasick::builder().ascii_case_insensitive(true).build(MACHINES).expect("a short list"));

pub fn is_person(request: &Parts) -> bool {
    let is_prefetch =
        ["sec-purpose", "purpose", "x-purpose", "x-moz"].iter().any(|&name| request.headers.contains_key(name));
    let is_machine = request.headers.get(USER_AGENT).is_some_and(|agent| MACHINE.is_match(agent.as_bytes()));
    request.method == Method::GET && !is_prefetch && !is_machine
}
