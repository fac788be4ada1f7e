//! Each language's search rules, and the forms under which a word is indexed and looked up.

use rust_stemmers::{Algorithm, Stemmer};

use super::words::{JOINT, fold};
use crate::domain::Locale;

const MAX_WORD_BYTES: usize = 100;
/// A word stripped of an attached prefix must keep this many characters, or it is likely another word.
const MIN_BARE_CHARS: usize = 2;

#[derive(Debug)]
pub struct LanguageRules {
    /// The language's code. It is part of each term, so that a word is only compared within its own language.
    pub language: &'static str,
    script: &'static str,
    stemmer: Option<Algorithm>,
    apostrophe: Apostrophe,

    /// Endings as they are typed without accents, and as the stemmer knows them or their singular.
    endings: &'static [(&'static str, &'static str)],
    /// Articles, prepositions and conjunctions that are written as the start of the next word.
    attached: &'static [&'static str],
}

/// Which side of an apostrophe is the word that a query means.
#[derive(Clone, Copy, Debug)]
enum Apostrophe {
    Longer,
    /// The part before the apostrophe, as in `İstanbul'un`.
    Before,
    /// The part after the apostrophe, as in `l'école`.
    After,
    /// `сім'я` is one word.
    Neither,
}

/// The rules for all languages that have no row in `LANGUAGES`.
static PLAIN: LanguageRules = row("xx", "", None);

static LANGUAGES: &[LanguageRules] = &[
    LanguageRules {
        attached: &["ال", "وال", "بال", "كال", "فال", "لل", "ولل", "وبال", "و", "ب", "ل"],
        ..row("ar", "Arab", Some(Algorithm::Arabic))
    },
    LanguageRules { apostrophe: Apostrophe::Neither, ..row("be", "Cyrl", None) },
    LanguageRules { apostrophe: Apostrophe::After, ..row("ca", "Latn", None) },
    row("da", "Latn", Some(Algorithm::Danish)),
    row("de", "Latn", Some(Algorithm::German)),
    row("el", "Grek", Some(Algorithm::Greek)),
    row("en", "Latn", Some(Algorithm::English)),
    LanguageRules {
        endings: &[("cion", "ción"), ("ciones", "cion"), ("ia", "ía"), ("io", "ió"), ("ias", "ías")],
        ..row("es", "Latn", Some(Algorithm::Spanish))
    },
    row("fi", "Latn", Some(Algorithm::Finnish)),
    LanguageRules { endings: &[("ها", ""), ("های", "")], ..row("fa", "Arab", None) },
    LanguageRules {
        apostrophe: Apostrophe::After,
        endings: &[
            ("ee", "ée"),
            ("ees", "ées"),
            ("e", "é"),
            ("es", "és"),
            ("iere", "ière"),
            ("erent", "èrent"),
            ("ieres", "ières"),
        ],
        ..row("fr", "Latn", Some(Algorithm::French))
    },
    LanguageRules {
        apostrophe: Apostrophe::Neither,
        attached: &[
            "ה", "ו", "ב", "ל", "מ", "ש", "כ", "וה", "וב", "ול", "ומ", "מה", "שה", "שב", "של", "כש", "כשה", "ומה",
            "ושה", "וש", "וכש", "וכשה", "שמ",
        ],
        ..row("he", "Hebr", None)
    },
    row("hu", "Latn", Some(Algorithm::Hungarian)),
    LanguageRules {
        apostrophe: Apostrophe::After,
        endings: &[("ita", "ità"), ("era", "erà"), ("ero", "erò")],
        ..row("it", "Latn", Some(Algorithm::Italian))
    },
    row("nl", "Latn", Some(Algorithm::Dutch)),
    row("no", "Latn", Some(Algorithm::Norwegian)),
    LanguageRules {
        endings: &[("oes", "ao"), ("ões", "ão"), ("cao", "ção"), ("coes", "ções")],
        ..row("pt", "Latn", Some(Algorithm::Portuguese))
    },
    row("ro", "Latn", Some(Algorithm::Romanian)),
    row("ru", "Cyrl", Some(Algorithm::Russian)),
    row("sv", "Latn", Some(Algorithm::Swedish)),
    row("ta", "Taml", Some(Algorithm::Tamil)),
    LanguageRules { apostrophe: Apostrophe::Before, ..row("tr", "Latn", Some(Algorithm::Turkish)) },
    LanguageRules { apostrophe: Apostrophe::Neither, ..row("uk", "Cyrl", None) },
];

/// How these letters are typed on a keyboard that lacks them. Names such as Köln bring them into every language.
const SPELLED_OUT: &[(char, &str)] = &[('ä', "ae"), ('ö', "oe"), ('ü', "ue"), ('ø', "oe"), ('å', "aa")];

const fn row(language: &'static str, script: &'static str, stemmer: Option<Algorithm>) -> LanguageRules {
    LanguageRules { language, script, stemmer, apostrophe: Apostrophe::Longer, endings: &[], attached: &[] }
}

impl LanguageRules {
    pub fn of(locale: &Locale) -> &'static Self {
        let (language, script) = locale.writing();
        let own = LANGUAGES
            .iter()
            .find(|own| own.language == language && script.is_some_and(|script| script.as_str() == own.script));
        own.unwrap_or(&PLAIN)
    }

    pub fn all() -> impl Iterator<Item = &'static Self> {
        LANGUAGES.iter().chain([&PLAIN])
    }

    /// A term that tells apart the languages without a row.
    pub fn marker(&self, locale: &Locale) -> Option<String> {
        let (language, script) = locale.writing();
        let script = script.map(|script| script.as_str().to_ascii_lowercase()).unwrap_or_default();
        self.script.is_empty().then(|| format!("w{language}{script}"))
    }

    /// Whether prefixes are stripped. If not, every form of a word without a joint keeps the word's first letter.
    pub fn changes_beginnings(&self) -> bool {
        !self.attached.is_empty()
    }

    /// The forms of a word in a text, including those of its parts, so that any part finds it.
    pub fn forms_in_text(&self, word: &str) -> Vec<String> {
        self.forms(word, word.split(JOINT).filter(|&part| part != word))
    }

    pub fn forms_in_query(&self, word: &str) -> Vec<String> {
        self.forms(word, self.meant_part(word))
    }

    /// How a word that is still being typed can begin.
    pub fn beginnings(&self, word: &str) -> Vec<String> {
        let folded =
            self.spellings(word, self.meant_part(word)).into_iter().map(|spelling| fold(&spelling).into_owned());
        distinct(folded.filter(|start| start.chars().nth(1).is_some()).collect())
    }

    /// A word's forms: folded, and stemmed before and after folding, since stemmers need accents that people omit.
    fn forms<'a>(&self, word: &'a str, parts: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let mut forms = Vec::new();
        for spelling in self.spellings(word, parts) {
            let folded = fold(&spelling).into_owned();
            let stem = |word: &str| {
                let stem = self.stemmer.map(|algorithm| Stemmer::create(algorithm).stem(word));
                // Some stemmers undouble any last character, which would make 10 of 100.
                let digits = |text: &str| text.matches(char::is_numeric).count();
                stem.filter(|stem| digits(stem) == digits(word)).map_or_else(|| word.to_owned(), Into::into)
            };
            let endings = self.endings.iter().filter_map(|(typed, known)| {
                Some(format!("{}{known}", spelling.strip_suffix(typed).filter(|start| start.len() > 2)?))
            });
            for own in endings.chain((self.stemmer.is_some() && folded != spelling).then(|| spelling.clone())) {
                forms.push(fold(&stem(&own)).into_owned());
            }
            forms.extend([stem(&folded), folded]);
        }
        distinct(forms)
    }

    fn spellings<'a>(&self, word: &'a str, parts: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let mut all = Vec::new();
        for word in parts.into_iter().chain([word]) {
            let word = word[..word.floor_char_boundary(MAX_WORD_BYTES)].replace(JOINT, "");
            if !word.is_ascii() {
                all.push(
                    SPELLED_OUT.iter().fold(word.clone(), |word, (letter, spelled)| word.replace(*letter, spelled)),
                );
                let plain = if self.attached.is_empty() { "".into() } else { fold(&word) };
                // A one-letter prefix is often part of the word, so more must be left, except after Hebrew's article.
                let least =
                    |attached: &str| MIN_BARE_CHARS + usize::from(attached.chars().count() == 1 && attached != "ה");
                let bare = self.attached.iter().filter_map(|attached| {
                    plain.strip_prefix(attached).filter(|bare| bare.chars().count() >= least(attached))
                });
                all.extend(bare.map(String::from));
            }
            all.push(word);
        }
        distinct(all)
    }

    fn meant_part<'a>(&self, word: &'a str) -> Option<&'a str> {
        let (mut parts, _) = (word.split(JOINT), word.find(JOINT)?);
        match self.apostrophe {
            Apostrophe::Longer => parts.rev().max_by_key(|part| part.chars().count()),
            Apostrophe::Before => parts.next(),
            Apostrophe::After => parts.next_back(),
            Apostrophe::Neither => None,
        }
    }
}

fn distinct(mut all: Vec<String>) -> Vec<String> {
    all.retain(|one| !one.is_empty());
    all.sort_unstable();
    all.dedup();
    all
}
