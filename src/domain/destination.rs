//! Where a short link may lead. A destination is judged as text and never fetched.

use std::{fmt, iter};

use url::Url;

use super::{Problem, message, network};

/// A public `http` or `https` address in its WHATWG serialisation.
#[derive(Clone, Debug)]
pub struct Destination(Url);

/// A host in lower case and punycode, without a trailing dot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Host(String);

impl Destination {
    const MAX_CHARS: usize = 2048;

    pub fn parse(text: &str) -> Result<Self, Problem> {
        let url = Self::parse_any_host(text)?;
        if !url.host().is_some_and(|host| network::is_public_host(&host)) {
            return Err(Problem::not_allowed(message!("host-not-public")));
        }
        Ok(Self(url))
    }

    /// Parses a destination with every check except that the host is public.
    pub fn parse_any_host(text: &str) -> Result<Url, Problem> {
        let text = text.trim();
        if text.is_empty() {
            return Err(Problem::required());
        }
        // Punycode takes quadratic time, so far longer input is refused unread.
        if text.len() > Self::MAX_CHARS * 8 {
            return Err(Problem::too_long(Self::MAX_CHARS));
        }
        // The parser would drop tabs and line breaks without a word.
        if text.contains(char::is_control) {
            return Err(Problem::invalid(message!("url-has-controls")));
        }
        let url = match Url::parse(text) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => url,
            Ok(_) | Err(url::ParseError::RelativeUrlWithoutBase) => {
                return Err(Problem::invalid(message!("url-not-whole")));
            }
            Err(cause) => return Err(Problem::invalid(message!("url-malformed", cause = cause))),
        };
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Problem::not_allowed(message!("url-has-user")));
        }
        if url.as_str().len() > Self::MAX_CHARS {
            return Err(Problem::too_long(Self::MAX_CHARS));
        }
        Ok(url)
    }

    /// A stored address as a browser shows it.
    pub fn readable(address: &str) -> String {
        // U+0000 stays encoded: see `text::storable`.
        let kept = address.replace("%00", "%2500");
        let decoded = percent_encoding::percent_decode_str(&kept).decode_utf8_lossy();
        match Host::of_stored(address).filter(|host| host.0.contains("xn--")) {
            Some(host) => decoded.replacen(&host.0, &url::quirks::domain_to_unicode(&host.0), 1),
            None => decoded.into(),
        }
    }

    pub fn host(&self) -> Host {
        Host::of(&self.0)
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl Host {
    const MAX_CHARS: usize = 253;

    /// Reads a host as someone types it, with the normalisation that destinations get.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let text = super::text::required(text, Self::MAX_CHARS)?;
        url::Host::parse(&text)
            .ok()
            .map(|host| Self::from_serialised(&host.to_string()))
            .filter(|host| host.0.split('.').all(|label| !label.is_empty() && !label.contains('*')))
            .ok_or_else(|| Problem::invalid(message!("host-malformed")))
    }

    /// Like [`Self::parse`], but also takes the host from a pasted address.
    pub fn parse_or_take(text: &str) -> Result<Self, Problem> {
        match Destination::parse_any_host(text) {
            Ok(url) => Self::parse(Self::of(&url).as_str()),
            Err(_) if text.contains("://") => Self::parse(text),
            Err(_) => Self::parse(text.split_once('/').map_or(text, |(host, _)| host)),
        }
    }

    pub fn of(url: &Url) -> Self {
        Self::from_serialised(url.host_str().unwrap_or_default())
    }

    /// The host of an address that was stored in serialised form.
    pub fn of_stored(address: &str) -> Option<Self> {
        Url::parse(address).ok().map(|url| Self::of(&url))
    }

    fn from_serialised(host: &str) -> Self {
        Self(host.trim_end_matches('.').to_owned())
    }

    /// This host and its parents, such as `a.example.com`, `example.com` and `com`.
    pub fn and_parents(&self) -> impl Iterator<Item = &str> {
        iter::successors(Some(self.as_str()), |host| host.split_once('.').map(|(_, parent)| parent))
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.and_parents().any(|host| host == other.0)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
