//! A redirect as a line of Netlify's `_redirects`.

use super::exported::Exported;
use crate::domain::SiteUrl;

pub fn line(Exported { from, to, status }: &Exported, relative: impl Fn(SiteUrl) -> SiteUrl) -> String {
    let parameters: String = from
        .extras
        .parameters
        .iter()
        .map(|one| format!(" {}{}", as_text(&one.encoded), if one.encoded.contains('=') { "" } else { "=" }))
        .collect();
    // Netlify shows the target as the page of a 410.
    let target = to.clone().map(relative).map_or("/404.html".into(), |to| {
        format!(
            "{}{}{}",
            to.origin.as_deref().unwrap_or_default(),
            path(&to, ":splat"),
            as_text(&to.extras.to_string())
        )
    });
    format!("{}{parameters} {target} {status}\n", path(from, "*"))
}

fn path(url: &SiteUrl, star: &str) -> String {
    url.path
        .strip_suffix('*')
        .filter(|_| url.is_prefix())
        .map_or_else(|| as_text(&url.path), |folder| as_text(folder) + star)
}

/// Encodes `:` and `*`, which Netlify reads as a placeholder and a wildcard.
fn as_text(encoded: &str) -> String {
    encoded.replace(':', "%3A").replace('*', "%2A")
}
