//! Tags, which are compared without case.

use icu_normalizer::ComposingNormalizerBorrowed as Normalizer;
use unicase::UniCase;

use super::{Locale, Problem, Slug, SlugStyle, message, text};

const MAX_TAGS: usize = 20;
const MAX_CHARS: usize = 50;

#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    pub name: String,
    pub folded: String,
}

impl Tag {
    /// Turkish and Azerbaijani, in which I goes with ı, and İ with i.
    pub const DOTLESS_I_LANGUAGES: [&str; 2] = ["tr", "az"];

    pub fn parse(name: &str) -> Result<Self, Problem> {
        let name = text::required(name, MAX_CHARS)?;
        Ok(Self { folded: fold(&name), name })
    }

    /// Parses a tag's label. A blank one is `None`.
    pub fn parse_label(label: &str) -> Result<Option<String>, Problem> {
        text::optional(label, MAX_CHARS)
    }

    /// The tag's slug, before any suffix is added. The signs that tell C, C++ and C# apart are spelled out.
    pub fn slug(&self, locale: &Locale, style: SlugStyle) -> Slug {
        let spelled = self.name.trim_start_matches(['#', '+']).replace('+', " plus ").replace('#', " sharp ");
        Slug::parse_given(&spelled, locale, style).unwrap_or_else(|_| Slug::from_stored("tag".into()))
    }

    pub fn fold_with_dotless_i(name: &str) -> String {
        fold(&Normalizer::new_nfc().normalize(name).replace('I', "ı").replace('İ', "i"))
    }

    /// The name folded by the rules of `locale`; `None` if the language has no rules of its own.
    pub fn folded_in(&self, locale: &Locale) -> Option<String> {
        Self::DOTLESS_I_LANGUAGES.contains(&locale.language()).then(|| Self::fold_with_dotless_i(&self.name))
    }

    /// Parses a list of tags. Duplicates merge, and the first spelling stays.
    pub fn parse_list(names: &[String]) -> Result<Vec<Self>, Problem> {
        let mut tags: Vec<Self> = Vec::new();
        for name in names {
            let tag = Self::parse(name)?;
            if tags.iter().all(|earlier| earlier.folded != tag.folded) {
                tags.push(tag);
            }
            if tags.len() > MAX_TAGS {
                return Err(Problem::limit(MAX_TAGS, message!("too-many-tags", max = MAX_TAGS)));
            }
        }
        Ok(tags)
    }
}

fn fold(name: &str) -> String {
    Normalizer::new_nfc().normalize(&UniCase::new(name).to_folded_case()).into_owned()
}
