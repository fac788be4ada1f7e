//! Any list of locales is read without a panic, into canonical tags, and some translation is always served.
#![no_main]

#[expect(unused)]
#[path = "../src/domain/mod.rs"]
mod domain;

use domain::{Locale, Preference};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(preference) = Preference::parse(Some(text)) else { return };
    for locale in preference.wanted() {
        assert_eq!(Locale::parse(locale.as_str()).as_ref(), Ok(locale));
    }
    let stored = ["en", "pt-BR", "zh-Hant", "nb", "sr-Latn", "es-419"].map(|tag| Locale::parse(tag).unwrap());
    let served = preference.choose(&stored, |locale| locale, &stored[0]).unwrap();
    assert!(*served == stored[0] || preference.prefixes().contains(&&served.as_str()[..2]));
});
