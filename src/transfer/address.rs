//! Addresses as files and people write them.

/// The limit on a page's own address is above the longest that a redirect can have.
const MAX_OWN_BYTES: usize = 32 << 10;
const MAX_DERIVED_BYTES: usize = 1 << 20;

pub fn is_address(text: &str) -> bool {
    let starts_with = |start: &str| text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    ["/", "^/", "http://", "https://"].into_iter().any(starts_with)
}

/// Adds what people leave out: the first slash of a path, or the scheme before `www.`.
pub fn with_slash(address: &str) -> String {
    match address {
        _ if is_address(address) || address.split(['/', '?']).next().is_some_and(|first| first.contains(':')) => {
            address.into()
        }
        _ if address.starts_with("www.") => format!("https://{address}"),
        _ => format!("/{address}"),
    }
}

/// Completes an address in a redirect, where `old.example.org/sale` names a host, and `index.php/sale` a path.
pub fn with_scheme_or_slash(address: &str) -> String {
    const FILE_ENDINGS: &str = "asp aspx cfm cgi css csv do doc docx gif htm html jpeg jpg js json jsp md mp3 mp4 pdf php png \
                                rss shtml svg txt webp xls xlsx xml zip";
    let first = address.split(['/', '?', '#']).next().unwrap_or_default();
    let is_host = first.rsplit_once('.').is_some_and(|(name, ending)| {
        !name.is_empty()
            && !first.contains([' ', ':'])
            && ending.len() > 1
            && ending.chars().all(char::is_alphabetic)
            && !FILE_ENDINGS.split(' ').any(|known| known.eq_ignore_ascii_case(ending))
    });
    if is_host { format!("https://{address}") } else { with_slash(address) }
}

/// What an old address ends with, as a slug or a code: `/a/b/`, `https://c.example/b?d` and `/b/index.html` give `b`.
pub fn last_segment(address: &str) -> String {
    let path = address.trim().split(['?', '#']).next().unwrap_or_default();
    let path = path.split_once("://").map_or(path, |(_, rest)| rest.split_once('/').map_or("", |(_, path)| path));
    let segment = path.trim_end_matches("/index.html").trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    percent_encoding::percent_decode_str(segment).decode_utf8_lossy().into()
}

/// Refuses a page whose `count` addresses, each made from its `own`, would be out of proportion to it.
pub fn check_derived(own: &str, count: usize) -> Result<(), String> {
    if own.len() > MAX_OWN_BYTES {
        return Err(format!("Its address is longer than {} KiB.", MAX_OWN_BYTES >> 10));
    }
    if own.len().saturating_mul(count) > MAX_DERIVED_BYTES {
        return Err(format!("Its {count} old addresses come to more than {} MiB.", MAX_DERIVED_BYTES >> 20));
    }
    Ok(())
}
