//! Which tags and attributes reach a reader.

use std::{collections::HashSet, sync::LazyLock};

use url::{ParseError, Url};

use crate::domain::Host;

/// A frame's sandbox. A player needs its scripts and its origin, but cannot navigate the page, send forms or download.
const SANDBOX: &str = "allow-scripts allow-same-origin allow-popups allow-presentation";

/// The classes that GitHub gives its alerts, so that style sheets for those fit.
const ALERT_CLASSES: [&str; 6] = [
    "markdown-alert",
    "markdown-alert-note",
    "markdown-alert-tip",
    "markdown-alert-important",
    "markdown-alert-warning",
    "markdown-alert-caution",
];

static TAGS: LazyLock<HashSet<&str>> = LazyLock::new(|| new(Vec::new()).clone_tags());

pub fn new(embed_hosts: Vec<Host>) -> ammonia::Builder<'static> {
    let mut rules = ammonia::Builder::default();
    for heading in ["h1", "h2", "h3", "h4", "h5", "h6"] {
        rules.add_tag_attributes(heading, ["id"]);
    }
    rules
        .add_generic_attributes(["dir"])
        .add_tags(["audio", "iframe", "input", "picture", "source", "track", "video"])
        // Forced attributes are also allowed, so that they keep their places. Added ones come in random order.
        .add_tag_attributes("input", ["checked", "disabled", "type"])
        .set_tag_attribute_value("input", "type", "checkbox")
        .set_tag_attribute_value("input", "disabled", "")
        .add_tag_attributes("iframe", ["allowfullscreen", "height", "loading", "src", "width"])
        .set_tag_attribute_value("iframe", "sandbox", SANDBOX)
        .add_tag_attributes("a", ["id", "name"])
        .add_tag_attributes("audio", ["controls", "loop", "muted", "preload", "src"])
        .add_tag_attributes(
            "video",
            ["controls", "height", "loop", "muted", "playsinline", "poster", "preload", "src", "width"],
        )
        .add_tag_attributes("source", ["height", "media", "sizes", "src", "srcset", "type", "width"])
        .add_tag_attributes("track", ["default", "kind", "label", "src", "srclang"])
        .add_tag_attributes("img", ["loading", "sizes", "srcset"])
        .add_tag_attributes("div", ["id"])
        .add_allowed_classes("div", ["footnote-definition"])
        .add_allowed_classes("sup", ["footnote-reference", "footnote-definition-label"])
        .add_allowed_classes("blockquote", ALERT_CLASSES)
        .add_allowed_classes("p", ["markdown-alert-title"])
        .add_tag_attributes("code", ["class"])
        .add_tag_attributes("th", ["style"])
        .add_tag_attributes("td", ["style"])
        .filter_style_properties(["text-align"].into())
        .attribute_filter(move |tag, attribute, value| match (tag, attribute) {
            ("code", "class") if !value.starts_with("language-") || value.contains(char::is_whitespace) => None,
            ("div", "id") if !value.starts_with("fn-") => None,
            ("iframe", "src") if !may_embed(value, &embed_hosts) => None,
            (_, "srcset") if !value.split(',').all(is_web_address) => None,
            _ => Some(value.into()),
        });
    rules
}

pub fn keeps(tag: &str) -> bool {
    TAGS.contains(tag)
}

/// Whether an address is `http`, `https`, or relative to the page.
pub fn is_web_address(address: &str) -> bool {
    match Url::parse(address.split_whitespace().next().unwrap_or_default()) {
        Ok(url) => matches!(url.scheme(), "http" | "https"),
        Err(cause) => cause == ParseError::RelativeUrlWithoutBase,
    }
}

pub fn may_embed(address: &str, embed_hosts: &[Host]) -> bool {
    let url = Url::parse(&if address.starts_with("//") { format!("https:{address}") } else { address.into() });
    // On a page of the same scheme, `https:example.com` is a path.
    let has_host = |url: &Url| {
        address.starts_with("//") || address.get(url.scheme().len()..).is_some_and(|rest| rest.starts_with("://"))
    };
    url.is_ok_and(|url| {
        matches!(url.scheme(), "http" | "https") && has_host(&url) && embed_hosts.contains(&Host::of(&url))
    })
}
