//! Any Markdown page is refused at one of its lines, or read and converted in proportion to its length.
#![no_main]

#[expect(unused)]
#[path = "../src/domain/mod.rs"]
mod domain;
mod repeated;
#[expect(unused)]
#[path = "../src/transfer"]
mod transfer {
    #[macro_use]
    mod pattern;
    pub mod dates;
    pub mod markdown {
        pub mod front_matter;
        pub mod templates;
    }
    pub mod site {
        pub mod markup;
    }
}

use serde_json::{Value, json};
use transfer::{
    dates::Dates,
    markdown::{
        front_matter::{self, Fault},
        templates,
    },
    site::markup,
};

/// YAML's aliases, and then JSON's escapes.
const MAX_FRONT_SWELLING: usize = 200;
/// A short shortcode becomes a frame, and an aside a quotation.
const MAX_BODY_SWELLING: usize = 12;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let text = repeated::expand(input);
    let (front, body) = match front_matter::split(&text) {
        Ok(parts) => parts,
        Err(Fault(line, _)) => return assert!(line <= text.matches(['\n', '\r']).count() as u64 + 2),
    };
    assert!(text.ends_with(body));
    if let Some(date) = front.peek("date") {
        Dates { order: None, zone: Some(chrono_tz::Europe::Lisbon) }.parse(&date).ok();
    }
    // A page waits in a file as JSON until the site is planned.
    let spooled = json!({ "own": { "metadata": front.rest } }).to_string();
    assert!(spooled.len() <= (text.len() + 1024) * MAX_FRONT_SWELLING);
    serde_json::from_str::<Value>(&spooled).unwrap();

    let left = &mut Vec::new();
    for converted in [
        templates::shortcodes(body, left),
        templates::liquid(body, "/base", left),
        templates::mdx(body, "a.mdx".as_ref(), left),
    ] {
        assert!(converted.len() <= body.len() * MAX_BODY_SWELLING);
    }
    assert_eq!(markup::with_destinations(body, |_| None), body);
});
