//! Any upload is judged without a panic, and cleaning it twice gives the same bytes. So is any name, and any text.
#![no_main]

#[expect(unused)]
#[path = "../src/domain/mod.rs"]
mod domain;

use std::io::Cursor;

use domain::media::{safe_name, with_addresses};
use pictures::{Kind, Soundness, clean, clean_film};

/// `None` where it is refused.
fn cleaned(kind: Kind, bytes: &[u8]) -> Option<Vec<u8>> {
    if !kind.may_be_film() {
        return clean(kind, bytes.to_vec().into()).ok().map(|picture| picture.bytes.into());
    }
    let mut film = Cursor::new(bytes.to_vec());
    (clean_film(kind, &mut film).unwrap() == Soundness::Whole).then(|| film.into_inner())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((kind, once)) = Kind::of("", bytes).ok().and_then(|kind| Some((kind, cleaned(kind, bytes)?))) {
        assert_eq!(cleaned(kind, &once), Some(once));
    }
    let text = String::from_utf8_lossy(bytes);
    assert_eq!(with_addresses(&text, |one| Some(text[one.range.clone()].into())), text);
    assert!(!safe_name(&text, Kind::Png).contains(['/', '"', '<', '%', ' ']));
});
