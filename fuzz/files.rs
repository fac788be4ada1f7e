//! Any upload is judged without a panic, and cleaning it twice gives the same bytes. So is any name, and any text.
#![no_main]

#[expect(unused)]
#[path = "../src/domain/mod.rs"]
mod domain;

use domain::media::{safe_name, with_addresses};
use pictures::{Bytes, Kind, clean};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok((kind, once)) = Kind::of(bytes).and_then(|kind| Ok((kind, clean(kind, Bytes::copy_from_slice(bytes))?))) {
        assert_eq!(clean(kind, once.bytes.clone()).map(|twice| twice.bytes), Ok(once.bytes));
    }
    let text = String::from_utf8_lossy(bytes);
    assert_eq!(with_addresses(&text, |one| Some(text[one.range.clone()].into())), text);
    assert!(!safe_name(&text, Kind::Png).contains(['/', '"', '<', '%', ' ']));
});
