//! Which languages a reader wants, and which translation serves them best.

use std::{
    cmp::Reverse,
    hash::{Hash, Hasher},
    sync::OnceLock,
};

use icu_locale::{LanguageIdentifier, LocaleFallbacker};

use super::{Field, Language, Locale, Problem, Result, message};

/// Wanted locales, best first. Empty means no preference.
#[derive(Clone, Debug, Default)]
pub struct Preference {
    wanted: Vec<Locale>,
    strict: bool,
    /// The CLDR parents of each wanted locale. Most reads hit the first tag and never need them.
    parents: OnceLock<Vec<Vec<Locale>>>,
}

impl PartialEq for Preference {
    fn eq(&self, other: &Self) -> bool {
        (&self.wanted, self.strict) == (&other.wanted, other.strict)
    }
}

impl Eq for Preference {}

impl Hash for Preference {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.wanted, self.strict).hash(state);
    }
}

impl Preference {
    const MAX_ENTRIES: usize = 32;

    /// Reads one tag, or a whole `Accept-Language` value. Entries that cannot be read are skipped.
    pub fn parse(text: Option<&str>) -> Result<Self, Problem> {
        let entries = text.unwrap_or_default().split(',').map(str::trim).filter(|entry| !entry.is_empty());
        let entries: Vec<_> = entries.take(Self::MAX_ENTRIES).map(read_entry).collect();
        if !entries.is_empty() && entries.iter().all(Option::is_none) {
            return Err(Problem::invalid(message!("preference-malformed")));
        }
        let mut weighted: Vec<_> = entries.into_iter().flatten().filter(|&(_, weight)| weight > 0).collect();
        weighted.sort_by_key(|&(_, weight)| Reverse(weight));
        Ok(Self { wanted: weighted.into_iter().filter_map(|(locale, _)| locale).collect(), ..Self::default() })
    }

    /// Parses the `locale` and `strict` arguments of a read.
    pub fn asked(locale: Option<&str>, strict: bool) -> Result<Self> {
        Ok(Self::parse(locale).field("locale")?.strict(strict))
    }

    /// Reads a browser's `Accept-Language` header. One that cannot be read means no preference.
    pub fn of_header(header: Option<&[u8]>) -> Self {
        Self::parse(header.and_then(|header| str::from_utf8(header).ok())).unwrap_or_default()
    }

    pub fn of(locale: Locale) -> Self {
        Self { wanted: vec![locale], ..Self::default() }
    }

    /// When strict, only a wanted tag itself may be served. Without a wanted tag it changes nothing.
    pub fn strict(self, strict: bool) -> Self {
        Self { strict: strict && !self.wanted.is_empty(), ..self }
    }

    /// The one of the `offered` languages of messages that serves best. The first is the default.
    pub fn language(&self, offered: impl Iterator<Item = &'static Language>) -> &'static Language {
        let offered: Vec<_> = offered.map(|language| (Locale::from_stored(language.tag.into()), language)).collect();
        let (default_locale, default) = &offered[0];
        self.choose(&offered, |(locale, _)| locale, default_locale).map_or(*default, |&(_, language)| language)
    }

    pub fn is_strict(&self) -> bool {
        self.strict
    }

    pub fn wanted(&self) -> &[Locale] {
        &self.wanted
    }

    /// Whether `locale` is the first choice. Any other is a fallback, which ends when the translation arrives.
    pub fn is_met_by(&self, locale: &Locale) -> bool {
        self.first().is_none_or(|first| first == locale)
    }

    pub fn first(&self) -> Option<&Locale> {
        self.wanted.first()
    }

    /// The first two letters of every locale that could serve, to narrow a search for them.
    pub fn prefixes(&self) -> Vec<&str> {
        let locales = self.wanted.iter().chain(self.parents().iter().flatten());
        let mut prefixes: Vec<_> = locales.filter_map(|locale| locale.as_str().get(..2)).collect();
        if self.wanted.iter().any(|locale| locale.written_language() == "no") {
            prefixes.extend(["nb", "nn", "no"]);
        }
        prefixes.sort_unstable();
        prefixes.dedup();
        prefixes
    }

    /// The best of `available`, or else the one in the `default` locale.
    pub fn choose<'a, T>(&self, available: &'a [T], locale_of: fn(&T) -> &Locale, default: &Locale) -> Option<&'a T> {
        let find = |locale: &Locale| available.iter().find(|item| locale_of(item) == locale);
        if self.strict {
            return self.wanted.iter().find_map(find);
        }
        self.fallback(available, locale_of).or_else(|| find(default))
    }

    /// Whether fallback would serve `locale` for its own sake, and not only as an article's default.
    pub fn accepts(&self, locale: &Locale) -> bool {
        self.fallback(std::slice::from_ref(locale), |locale| locale).is_some()
    }

    /// The best of `available` that is in a wanted language at all.
    pub fn fallback<'a, T>(&self, available: &'a [T], locale_of: fn(&T) -> &Locale) -> Option<&'a T> {
        let find = |locale: &Locale| available.iter().find(|item| locale_of(item) == locale);
        self.wanted.iter().enumerate().find_map(|(index, wanted)| {
            let relatives = || available.iter().filter(|item| is_relative(wanted, locale_of(item)));
            // British English is under en-001, and so nearer to Australian than the bare language is.
            let under = |parent: &Locale| {
                let mut siblings = relatives().peekable();
                siblings.peek()?;
                parent.id().region.filter(|&region| Some(region) != wanted.id().region)?;
                closest(wanted, siblings.filter(|item| cldr_parents(locale_of(item)).contains(parent)), locale_of)
            };
            find(wanted)
                .or_else(|| self.parents()[index].iter().find_map(|parent| find(parent).or_else(|| under(parent))))
                .or_else(|| closest(wanted, relatives(), locale_of))
        })
    }

    fn parents(&self) -> &[Vec<Locale>] {
        self.parents.get_or_init(|| self.wanted.iter().map(cldr_parents).collect())
    }
}

/// A locale (`None` for `*`) and its weight in thousandths.
fn read_entry(entry: &str) -> Option<(Option<Locale>, u16)> {
    let (tag, weight) = match entry.split_once(';') {
        None => (entry, 1.0),
        Some((tag, parameter)) => {
            let (_, weight) = parameter.split_once('=').filter(|(name, _)| name.trim().eq_ignore_ascii_case("q"))?;
            (tag.trim(), weight.trim().parse::<f32>().ok().filter(|weight| (0.0..=1.0).contains(weight))?)
        }
    };
    let locale = if tag == "*" { None } else { Some(Locale::parse_leniently(tag).ok()?) };
    Some((locale, (weight * 1000.0).round() as u16))
}

fn cldr_parents(locale: &Locale) -> Vec<Locale> {
    let script = locale.script();
    let mut chain = LocaleFallbacker::new().for_config(Default::default()).fallback_for(locale.id().into());
    let mut parents = Vec::new();
    while !chain.get().language.is_unknown() {
        let parent = Locale::from_stored(LanguageIdentifier::from(chain.get().into_locale()).to_string());
        if parent.script() == script {
            parents.push(parent);
        }
        chain.step();
    }
    parents
}

/// Whether two locales are the same language in the same script. Serbian is read in both of its scripts.
fn is_relative(wanted: &Locale, other: &Locale) -> bool {
    wanted.written_language() == other.written_language()
        && (wanted.language() == "sr" || wanted.script() == other.script())
}

/// Picks the closest relative: by the wanted script first, then the likely region, then no region, then the alphabet.
fn closest<'a, T>(
    wanted: &Locale,
    relatives: impl Iterator<Item = &'a T>,
    locale_of: fn(&T) -> &Locale,
) -> Option<&'a T> {
    relatives.min_by_key(|item| {
        let (locale, likely) = (locale_of(item), wanted.maximized());
        let (is_other_script, region) = (locale.script() != likely.script, locale.id().region);
        (is_other_script, locale.language() != wanted.language(), region != likely.region, region.is_some(), locale)
    })
}
