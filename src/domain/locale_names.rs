//! What languages are called, so that people need not read or type their tags.

use super::{Locale, search::fold_text};

/// Each tag with the name that its speakers use, and its English name.
pub fn all() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    include_str!("languages/names.tsv").lines().filter_map(|line| {
        let mut cells = line.split('\t');
        Some((cells.next()?, cells.next()?, cells.next()?))
    })
}

/// Such as "Português (Brasil)". The part of a tag that has no name here stays as it is.
pub fn of(tag: &str) -> String {
    let name = |wanted: &str| all().find(|(own, ..)| *own == wanted).map(|(_, name, _)| name);
    let with_rest = || tag.split_once('-').and_then(|(language, rest)| Some(format!("{} ({rest})", name(language)?)));
    name(tag).map(String::from).or_else(with_rest).unwrap_or_else(|| tag.into())
}

/// The locale that a name means: one that [`of`] gives, or an English one.
pub fn find(typed: &str) -> Option<Locale> {
    let tag_of = |name: &str| {
        let wanted = fold_text(name.trim());
        all().find(|(_, own, english)| [own, english].iter().any(|name| fold_text(name) == wanted)).map(|(tag, ..)| tag)
    };
    let with_rest = || {
        let (language, rest) = typed.trim().strip_suffix(')')?.split_once('(')?;
        Some(format!("{}-{rest}", tag_of(language)?))
    };
    Locale::parse_leniently(&tag_of(typed).map(String::from).or_else(with_rest)?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_leads_back_to_its_tag() {
        assert_eq!(["pt-BR", "de-LU", "tlh"].map(of), ["Português (Brasil)", "Deutsch (LU)", "tlh"]);
        for tag in all().map(|(tag, ..)| tag).chain(["de-LU"]) {
            assert_eq!(find(&of(tag)).unwrap().as_str(), tag);
        }
        assert_eq!(find("japanese").unwrap().as_str(), "ja");
    }
}
