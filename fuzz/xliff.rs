//! Any file is read or refused, and any body comes back from XLIFF as it was, or with the words that it was given.
#![no_main]

#[expect(unused)]
#[path = "../src/domain/mod.rs"]
mod domain;
mod repeated;

use domain::{
    Locale,
    model::Model,
    units::{Document, Memory, Piece, Words, xliff},
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let body = repeated::expand(text);
    xliff::read(&body).ok();

    let (words, memory) = (Words { title: "Title".into(), body, ..Words::default() }, Memory::default());
    let (document, locale) = (Document::new(&Model::default(), words.clone()), Locale::parse("de").unwrap());
    let units = document.units(&memory);
    let mut targets = units.iter().map(|unit| (unit.id.clone(), unit.source.clone())).collect();
    assert_eq!(document.rebuild(&targets, &memory), Ok(words));
    targets.values_mut().for_each(|target| target.insert(0, Piece::Words("New ".into())));
    document.rebuild(&targets, &memory).unwrap();

    let origin = xliff::Origin { article_id: 1, version: 1, locale: locale.clone() };
    xliff::read(&xliff::write(xliff::Version::Two, &[xliff::Sent { origin, source_locale: locale, units }])).unwrap();
});
