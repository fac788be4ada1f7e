//! A path with its query, or a whole URL, in the form in which addresses of a site are compared.
//!
//! Its keys are stored. A change to their recipe needs a migration.

use std::{convert::Infallible, fmt};

use icu_normalizer::ComposingNormalizerBorrowed as Normalizer;
use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};
use url::{Position, Url};

use super::{Problem, message, text, web_url};

const MAX_SOURCE_CHARS: usize = 2000;
/// A character takes at most 12 bytes percent-encoded.
const MAX_BYTES: usize = MAX_SOURCE_CHARS * 16;
/// These two limits bound the number of keys by which one request is looked up.
const MAX_PREFIX_DEPTH: usize = 20;
pub const MAX_PARAMETERS: usize = 50;
const INDEXED_PATH_CHARS: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct SiteUrl {
    /// The scheme, host and port.
    pub origin: Option<String>,
    /// Percent-encoded.
    pub path: String,
    /// The path decoded and composed, without a last slash or `index.html`. Empty for the home page.
    pub spelled: String,
    /// `spelled` in lower case, and without empty segments.
    pub folded: String,
    pub extras: Extras,
}

/// What follows a path.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    pub parameters: Vec<Parameter>,
    pub fragment: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// `name=value`, percent-encoded.
    pub encoded: String,
    pub name: String,
    pub value: String,
}

impl SiteUrl {
    /// `None` for text that can be no page's address. What starts with a slash is a path, whatever follows.
    pub fn parse(text: &str) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| text.len() <= MAX_BYTES && !text.contains(char::is_control))?;
        let is_path = text.starts_with(['/', '?']);
        let url = if is_path { web_url(&format!("http://site{text}"))? } else { web_url(text)? };
        let mut spelled = decode(url.path()).trim_end_matches('/').to_owned();
        if let Some((folder, _)) = spelled.rsplit_once('/').filter(|(_, last)| last.eq_ignore_ascii_case("index.html"))
        {
            spelled.truncate(folder.len());
        }
        let pairs = url.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
        (!spelled.contains(char::is_control)).then(|| Self {
            origin: (!is_path)
                .then(|| format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPort])),
            path: url.path().into(),
            folded: spelled.split('/').filter(|part| !part.is_empty()).map(|part| format!("/{}", fold(part))).collect(),
            spelled,
            extras: Extras {
                parameters: pairs.map(Parameter::parse).collect(),
                fragment: url.fragment().map(String::from),
            },
        })
    }

    /// Parses the source or the target of a redirect.
    pub fn parse_given(text: &str) -> Result<Self, Problem> {
        let text = text.trim();
        if text.len() > MAX_BYTES {
            return Err(Problem::too_long(MAX_SOURCE_CHARS));
        }
        text::required(&decode(text), MAX_SOURCE_CHARS)?;
        // To a browser, a leading `//` or `/\` names a host.
        let url = Self::parse(text).filter(|_| !text.starts_with("//") && !text.starts_with("/\\"));
        let url = url.ok_or_else(|| Problem::invalid(message!("address-malformed")))?;
        if url.host().is_some_and(|host| host.contains('*')) {
            return Err(Problem::invalid(message!("star-misplaced")));
        }
        Ok(url)
    }

    /// Parses a redirect's source, and drops its host and its fragment.
    pub fn parse_source(text: &str) -> Result<Self, Problem> {
        let url = Self::parse_given(text)?.without_fragment();
        // A star anywhere but in a final `/*` would be taken for a wildcard, and never match.
        if url.path.contains("*/") || url.path.ends_with('*') && !url.is_prefix() {
            return Err(Problem::invalid(message!("star-misplaced")));
        }
        if url.is_prefix() && !url.extras.parameters.is_empty() {
            return Err(Problem::invalid(message!("prefix-with-parameters")));
        }
        if url.is_prefix() && url.depth() > MAX_PREFIX_DEPTH {
            return Err(Problem::limit(MAX_PREFIX_DEPTH, message!("prefix-too-deep", max = MAX_PREFIX_DEPTH)));
        }
        Ok(Self { origin: None, path: format!("/{}", url.path.trim_start_matches('/')), ..url })
    }

    /// Where a link leads from the page at `base`.
    pub fn of_link(base: &str, href: &str) -> Option<Self> {
        Self::parse(Url::parse(base).ok()?.join(href).ok()?.as_str()).map(Self::without_fragment)
    }

    pub fn without_fragment(mut self) -> Self {
        self.extras.fragment = None;
        self
    }

    /// The host with its port.
    pub fn host(&self) -> Option<&str> {
        Some(self.origin.as_ref()?.split_once("://")?.1)
    }

    pub fn is_prefix(&self) -> bool {
        self.path.ends_with("/*")
    }

    /// The folded path, without a prefix's star.
    pub fn stem(&self) -> &str {
        self.folded.strip_suffix("/*").filter(|_| self.is_prefix()).unwrap_or(&self.folded)
    }

    pub fn depth(&self) -> usize {
        self.stem().matches('/').count()
    }

    pub fn is_under(&self, prefix: &Self) -> bool {
        self.folded.strip_prefix(prefix.stem()).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// Whether a redirect from `source` is for this request.
    pub fn matches(&self, source: &Self) -> bool {
        let has = |wanted: &Parameter| self.extras.values(&wanted.name).any(|value| value == wanted.value);
        if source.is_prefix() {
            self.is_under(source)
        } else {
            self.folded == source.folded && source.extras.parameters.iter().all(has)
        }
    }

    /// Where this target sends a `request` that matched `source`. Only what follows a slash comes from the request.
    pub fn for_request(&self, request: &Self, source: &Self) -> Option<Self> {
        let extras = self.extras.clone().carrying(request.extras.clone().without(&source.extras));
        let Some(folder) = self.path.strip_suffix('*').filter(|_| self.is_prefix()) else {
            return Some(Self { extras, ..self.clone() });
        };
        let rest = (0..source.depth()).fold(request.path.trim_start_matches('/'), |rest, _| {
            rest.split_once('/').map_or("", |(_, rest)| rest.trim_start_matches('/'))
        });
        Self::parse(&format!("{}{folder}{rest}{extras}", self.origin.as_deref().unwrap_or_default()))
    }

    /// The lookup key of a redirect's source, which is the same for all its spellings.
    pub fn key(&self) -> i64 {
        self.key_with(if self.is_prefix() { "*" } else { "" }, &self.pairs())
    }

    /// The keys of this source with its first parameter, with its first two, and so on up to all but the last.
    pub fn stem_keys(&self) -> Vec<i64> {
        let pairs = self.pairs();
        (1..pairs.len()).map(|count| self.key_with("", &pairs[..count])).collect()
    }

    /// The keys of all sources with this very path that the request could match. A set of its parameters is extended
    /// only where `stems_among` says that a source begins so, which is asked once for each size of set.
    pub fn exact_keys<E>(&self, mut stems_among: impl FnMut(&[i64]) -> Result<Vec<bool>, E>) -> Result<Vec<i64>, E> {
        let mut pairs = self.pairs();
        pairs.truncate(MAX_PARAMETERS);
        // Each set comes with the index of the first parameter that can follow it.
        let (mut keys, mut sets) = (vec![hash([self.folded.as_str(), ""])], vec![(Vec::new(), 0)]);
        while !sets.is_empty() {
            let mut open = Vec::new();
            for (set, next) in &sets {
                for at in *next..pairs.len() {
                    let longer = [&set[..], &pairs[at..=at]].concat();
                    let key = hash([self.folded.as_str(), ""].into_iter().chain(longer.iter().flatten().copied()));
                    keys.push(key);
                    open.extend((at + 1 < pairs.len()).then_some((key, (longer, at + 1))));
                }
            }
            let are_stems = stems_among(&Vec::from_iter(open.iter().map(|(key, _)| *key)))?;
            sets = open.into_iter().zip(are_stems).filter(|(_, is_stem)| *is_stem).map(|((_, set), _)| set).collect();
        }
        Ok(keys)
    }

    /// Like [`Self::exact_keys`] without pruning, for an article's address, which has just a template's few parameters.
    pub fn all_exact_keys(&self) -> Vec<i64> {
        let Ok(keys) = self.exact_keys(|keys| Ok::<_, Infallible>(vec![true; keys.len()]));
        keys
    }

    /// The keys of the prefixes that this request is under.
    pub fn prefix_keys(&self) -> impl Iterator<Item = i64> {
        let ends = self.folded.match_indices('/').map(|(at, _)| at).chain([self.folded.len()]);
        ends.take(MAX_PREFIX_DEPTH + 1).map(|end| hash([&self.folded[..end], "*"]))
    }

    /// Its parameters as names and values, sorted and each once.
    fn pairs(&self) -> Vec<[&str; 2]> {
        let mut pairs: Vec<_> = self.extras.parameters.iter().map(|one| [one.name.as_str(), &one.value]).collect();
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    fn key_with(&self, star: &str, pairs: &[[&str; 2]]) -> i64 {
        hash([self.stem(), star].into_iter().chain(pairs.iter().flatten().copied()))
    }

    pub fn segment_key(&self) -> i64 {
        hash(self.folded.rsplit('/').take(1))
    }

    /// The parameters by which links are found. `utm_` parameters are on too many links to tell any apart.
    pub fn telling_parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.extras.parameters.iter().filter(|one| !one.name.starts_with("utm_")).take(MAX_PARAMETERS)
    }

    /// As much of the folded path as an index can hold, without a prefix's star and with a last slash.
    pub fn path_start(&self) -> String {
        self.stem().chars().chain(['/']).take(INDEXED_PATH_CHARS).collect()
    }
}

impl Extras {
    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.parameters.iter().filter(move |one| one.name == name).map(|one| one.value.as_str())
    }

    /// Removes the parameters that `used` names.
    pub fn without(mut self, used: &Self) -> Self {
        self.parameters.retain(|one| used.values(&one.name).next().is_none());
        self
    }

    /// Adds the parameters and the fragment of `other`, where these extras do not set them.
    pub fn carrying(mut self, other: Self) -> Self {
        let Self { parameters, fragment } = other.without(&self);
        self.parameters.extend(parameters);
        Self { fragment: self.fragment.or(fragment), ..self }
    }
}

impl Parameter {
    pub fn key(&self) -> i64 {
        hash([self.name.as_str(), &fold(&self.value)])
    }

    fn parse(encoded: &str) -> Self {
        let plain = encoded.replace('+', " ");
        let (name, value) = plain.split_once('=').unwrap_or((&plain, ""));
        let [name, value] = [name, value].map(|part| decode(part).replace("%2F", "/"));
        Self { encoded: encoded.into(), name, value }
    }
}

impl fmt::Display for SiteUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.origin.as_deref().unwrap_or_default(), self.path, self.extras)
    }
}

impl fmt::Display for Extras {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, parameter) in self.parameters.iter().enumerate() {
            write!(f, "{}{}", if at == 0 { '?' } else { '&' }, parameter.encoded)?;
        }
        self.fragment.iter().try_for_each(|fragment| write!(f, "#{fragment}"))
    }
}

/// Percent-decodes and composes text. `%2F` is no separator and stays encoded, as do old sites' non-UTF-8 bytes.
pub fn decode(text: &str) -> String {
    if text.is_ascii() && !text.contains('%') {
        return text.into();
    }
    let bytes: Vec<u8> = percent_decode_str(&text.replace("%2F", "%252F").replace("%2f", "%252F")).collect();
    let mut decoded = String::new();
    for chunk in bytes.utf8_chunks() {
        decoded += chunk.valid();
        decoded.extend(chunk.invalid().iter().map(|&byte| percent_encoding::percent_encode_byte(byte)));
    }
    Normalizer::new_nfc().normalize(&decoded).into_owned()
}

pub fn fold(text: &str) -> String {
    Normalizer::new_nfc().normalize(&text.to_lowercase()).into_owned()
}

fn hash<'a>(parts: impl IntoIterator<Item = &'a str>) -> i64 {
    let digest =
        parts.into_iter().fold(Sha256::new(), |all, part| all.chain_update(part).chain_update([0xff])).finalize();
    digest.iter().take(8).fold(0, |all, &byte| all << 8 | i64::from(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> SiteUrl {
        SiteUrl::parse(text).unwrap()
    }

    #[test]
    fn spellings_of_one_address_have_one_key_which_never_changes() {
        for other in ["/CAFÉ/a b/?x=1&y=2", "https://a.example/cafe%CC%81//a%20b/index.html?y=2&x=%31#top"] {
            assert_eq!(url(other).key(), url("/café/a b?x=1&y=2").key(), "{other}");
        }
        assert_ne!(url("/caf%E9").key(), url("/caf%E8").key());
        assert_ne!(url("/a%3Fb=1").key(), url("/a?b=1").key());
        assert_eq!([url("/a/*").key(), url("/?p=7").key()], [-8516913662567602224, 5097853013607419949]);
    }

    #[test]
    fn a_request_is_led_to_every_source_that_it_matches_and_to_few_others() {
        let sources = ["/i?a=1&b=2&c=3", "/i?c=3&a=1", "/i?b=2", "/i", "/i?a=1&b=9&c=3"].map(url);
        let stems: Vec<_> = sources.iter().flat_map(SiteUrl::stem_keys).collect();
        let request = url("/i?x=0&c=3&y=0&b=2&a=1&z=0");
        let Ok(keys) =
            request.exact_keys(|keys| Ok::<_, Infallible>(keys.iter().map(|key| stems.contains(key)).collect()));
        assert_eq!(sources.map(|source| keys.contains(&source.key())), [true, true, true, true, false]);
        assert!(keys.len() < request.all_exact_keys().len() / 2, "{}", keys.len());
    }

    #[test]
    fn the_rest_of_a_path_stays_under_the_target() {
        let (source, target) = (url("/out/*"), url("https://partner.example/docs/*?from=us"));
        for (request, expected) in [
            ("/OUT/A%2Fb/?from=x&y=1", "https://partner.example/docs/A%2Fb/?from=us&y=1"),
            ("/out//evil.example", "https://partner.example/docs/evil.example?from=us"),
            ("/out/\\@evil.example", "https://partner.example/docs/@evil.example?from=us"),
            ("/out", "https://partner.example/docs/?from=us"),
        ] {
            assert_eq!(target.for_request(&url(request), &source).unwrap().to_string(), expected);
        }
        assert!(!url("/out/%2e%2e/x").matches(&source) && !url("/outer").matches(&source));
    }
}
