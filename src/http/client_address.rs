//! Whose request it is, behind any trusted proxies.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Once,
};

use axum::http::HeaderMap;
use ipnet::IpNet;

use crate::domain::Client;

pub struct Proxies {
    trusted: Vec<IpNet>,
    warning: Once,
}

impl Proxies {
    pub fn new(trusted: Vec<IpNet>) -> Self {
        Self { trusted, warning: Once::new() }
    }

    /// Reads `X-Forwarded-For` from the right, for as long as the one who wrote the entry is trusted.
    pub fn client(&self, peer: IpAddr, headers: &HeaderMap) -> Client {
        let lines = headers.get_all("x-forwarded-for").into_iter().rev();
        let mut entries = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b',')).peekable();
        if entries.peek().is_some() && !self.trusts(peer) {
            self.warning.call_once(|| {
                tracing::warn!(
                    "X-Forwarded-For came from an address that is not trusted, and is ignored. Behind a proxy, \
                     set PERENE_TRUSTED_PROXIES, or all clients share the proxy's rate limit"
                );
            });
        }
        let mut client = peer;
        while self.trusts(client)
            && let Some(address) = entries.next().and_then(parse_entry)
        {
            client = address;
        }
        client.into()
    }

    pub fn trusts(&self, address: IpAddr) -> bool {
        self.trusted.iter().any(|network| network.contains(&address.to_canonical()))
    }
}

/// Parses one entry of `X-Forwarded-For`. Some proxies add the port.
fn parse_entry(entry: &[u8]) -> Option<IpAddr> {
    let entry = str::from_utf8(entry).ok()?.trim();
    entry.parse().or_else(|_| entry.parse::<SocketAddr>().map(|address| address.ip())).ok()
}
