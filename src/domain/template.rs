//! Reads a slug and a locale back out of an address that was made from a template.

use super::{Locale, SiteUrl, Slug, site_url::fold, slug::MAX_SEGMENTS};

/// The most bytes that a placeholder matches, which the longest slug can have.
const MAX_PART_BYTES: usize = 1600;

#[derive(Clone, Debug)]
pub struct Template {
    /// The address, with `{slug}` and `{locale}` in it.
    pub pattern: SiteUrl,
    /// The locale, if the template is for one locale alone.
    locale: Option<Locale>,
}

/// One way to read an address as an article's.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    pub slug: Slug,
    pub locale: Option<Locale>,
}

#[derive(Clone, Default)]
struct Bound {
    slug: Option<String>,
    locale: Option<String>,
}

impl Template {
    pub fn parse(text: &str, locale: Option<Locale>) -> Option<Self> {
        Some(Self { pattern: SiteUrl::parse(text)?, locale })
    }

    pub fn has_host(&self, url: &SiteUrl) -> bool {
        self.bind_host(url).is_some()
    }

    /// The ways in which `url` fits this template. A parameter that holds no slug may be missing.
    pub fn fits(&self, url: &SiteUrl) -> impl Iterator<Item = Fit> {
        let all = self.bind(url).filter_map(|(slug, locale)| Some(Fit { slug: Slug::from_stored(slug?), locale }));
        all.filter(|fit| fit.slug.depth() <= MAX_SEGMENTS)
    }

    /// The slug and the locale of each way in which `url` fits, where the template has them.
    pub fn bind(&self, url: &SiteUrl) -> impl Iterator<Item = (Option<String>, Option<Locale>)> {
        let (path, start) = (&self.pattern.folded, self.bind_host(url).unwrap_or_default());
        let mut found = bind(path, &url.folded, start.clone());
        if found.is_empty() && path.ends_with(".html") {
            found = bind(path, &format!("{}/index.html", url.folded), start);
        }
        for wanted in &self.pattern.extras.parameters {
            if let Some(given) = url.extras.values(&wanted.name).next() {
                found = found.into_iter().flat_map(|bound| bind(&fold(&wanted.value), &fold(given), bound)).collect();
            }
        }
        found.into_iter().map(|Bound { slug, locale }| (slug, self.locale.clone().or_else(|| spelled_locale(&locale?))))
    }

    fn bind_host(&self, url: &SiteUrl) -> Option<Bound> {
        let mut all = bind(self.pattern.host()?, url.host()?, Bound::default()).into_iter();
        // A host's locale must be a known one, because `www` and `cdn` are well-formed tags too.
        all.find(|bound| bound.locale.as_deref().is_none_or(|name| Locale::named_by(name).is_some()))
    }
}

/// Every way in which `text` fits `pattern`.
fn bind(pattern: &str, text: &str, bound: Bound) -> Vec<Bound> {
    let next = ["{slug}", "{locale}"].into_iter().filter_map(|name| Some((pattern.find(name)?, name))).min();
    let Some((at, name)) = next else { return Vec::from_iter((pattern == text).then_some(bound)) };
    let (Some(text), rest) = (text.strip_prefix(&pattern[..at]), &pattern[at + name.len()..]) else {
        return Vec::new();
    };
    let longest = text.find('/').filter(|_| name != "{slug}").unwrap_or(text.len()).min(MAX_PART_BYTES);
    let can_go_on = |&end: &usize| {
        text.is_char_boundary(end) && (rest.starts_with('{') || text[end..].chars().next() == rest.chars().next())
    };
    let mut found = Vec::new();
    for (part, after) in (1..=longest).filter(can_go_on).map(|end| text.split_at(end)) {
        let mut bound = bound.clone();
        let (slot, is_possible) = match name {
            "{slug}" => (&mut bound.slug, !part.contains(char::is_control)),
            _ => (&mut bound.locale, spelled_locale(part).is_some()),
        };
        if is_possible && slot.get_or_insert_with(|| part.into()) == part {
            found.extend(bind(rest, after, bound));
        }
    }
    found
}

/// The locale that `part` spells exactly. Old and three-letter aliases do not count: `/may/` is not Malay.
fn spelled_locale(part: &str) -> Option<Locale> {
    Locale::parse_leniently(part).ok().filter(|locale| locale.as_str().eq_ignore_ascii_case(&part.replace('_', "-")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_and_a_locale_are_found_wherever_the_template_has_them() {
        for (template, address, expected) in [
            ("https://a.example/{locale}/{slug}/", "/PT-br/Olá", "olá pt-BR"),
            ("https://a.example/{slug}.{locale}.html", "/a.b.fr.html", "a.b fr"),
            ("https://a.example/{slug}.html", "/index.html", "index "),
            ("https://{locale}.a.example/{slug}", "https://ja.a.example/x", "x ja"),
            ("https://{locale}.a.example/{slug}", "https://www.a.example/x", "x "),
            ("https://a.example/read?s={slug}&l={locale}", "/read?l=de&s=X&utm=1", "x de"),
            ("https://a.example/read?s={slug}", "/read", ""),
            ("https://a.example/{locale}/{slug}", "/may/x", ""),
            ("https://a.example/{locale}/{slug}", "/en/x/y", "x/y en"),
            ("https://a.example/{slug}/{locale}/", "/x/y/fr", "x/y fr"),
            ("https://a.example/read?s={slug}", "/read?s=x%2Fy", "x/y "),
        ] {
            let (template, url) = (Template::parse(template, None).unwrap(), SiteUrl::parse(address).unwrap());
            let fits = template
                .fits(&url)
                .map(|fit| format!("{} {}", fit.slug, fit.locale.as_ref().map_or("", Locale::as_str)));
            assert_eq!(fits.collect::<String>(), expected, "{address}");
        }
    }
}
