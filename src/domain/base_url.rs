//! Web addresses that settings give.

use std::str::FromStr;

use url::Url;

use super::Host;

/// An `http` or `https` address to which paths are added.
#[derive(Clone, Debug, PartialEq)]
pub struct BaseUrl(Url);

impl BaseUrl {
    /// Appends `path`, which must start with a slash.
    pub fn join(&self, path: &str) -> String {
        format!("{}{path}", self.0.as_str().trim_end_matches('/'))
    }

    pub fn host(&self) -> Host {
        Host::of(&self.0)
    }

    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    pub fn is_https(&self) -> bool {
        self.0.scheme() == "https"
    }
}

impl FromStr for BaseUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        web_url(text)
            .filter(|url| url.query().is_none() && url.fragment().is_none() && url.username().is_empty())
            .map(Self)
            .ok_or("give an address such as https://lk.example.com, without a query")
    }
}

/// Parses an `http` or `https` address.
pub fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}
