//! Which hosts are on the public internet.

use std::{net::IpAddr, sync::LazyLock};

use ipnet::IpNet;
use url::Host;

const PRIVATE_ENDINGS: &[&str] = &[
    "localhost",
    "local",
    "internal",
    "intranet",
    "private",
    "corp",
    "home",
    "lan",
    "test",
    "invalid",
    "example",
    "onion",
    "alt",
    "arpa",
];

/// IANA's special-purpose blocks. Of IPv6, all outside 2000::/3 is refused besides.
static SPECIAL: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 \
     192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 \
     2001::/23 2001:db8::/32 2002::/16 3fff::/20"
        .split_whitespace()
        .map(|block| block.parse().expect("a valid block"))
        .collect()
});

pub fn is_public_host(host: &Host<&str>) -> bool {
    match *host {
        Host::Ipv4(address) => is_public_address(address.into()),
        Host::Ipv6(address) => is_public_address(address.into()),
        Host::Domain(name) => {
            let labels: Vec<_> = name.strip_suffix('.').unwrap_or(name).split('.').collect();
            !labels.contains(&"") && matches!(labels[..], [_, .., last] if !PRIVATE_ENDINGS.contains(&last))
        }
    }
}

pub fn is_public_address(address: IpAddr) -> bool {
    if let IpAddr::V6(address) = address {
        let [first, .., kind, marker, _, _] = address.segments();
        let is_global_unicast = first >> 13 == 1;
        // ISATAP carries an IPv4 address under any prefix.
        let embeds_ipv4 = kind & !0x0300 == 0 && marker == 0x5efe;
        if !is_global_unicast || embeds_ipv4 {
            return false;
        }
    }
    !SPECIAL.iter().any(|block| block.contains(&address))
}

/// Whether nobody on the way can read or change what is sent to `url`: it is HTTPS, or HTTP on loopback.
pub fn is_private_channel(url: &url::Url) -> bool {
    let is_loopback = match url.host() {
        Some(url::Host::Ipv4(ip)) => ip.is_loopback(),
        Some(url::Host::Ipv6(ip)) => ip.is_loopback(),
        other => other == Some(url::Host::Domain("localhost")),
    };
    url.scheme() == "https" || url.scheme() == "http" && is_loopback
}
