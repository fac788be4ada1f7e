//! Any export is read without a panic, and each post is refused or converted in proportion to what it holds.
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
    mod html;
    mod site {
        pub mod markup;
    }
    pub mod wordpress {
        mod blocks;
        mod shortcodes;
        pub mod text;
        pub mod wxr;
    }
}

use transfer::wordpress::{text, wxr::Wxr};

const MAX_PAGE_BYTES: usize = 1 << 15;
/// Tags that are reopened, and then lines that are indented or cells that are padded.
const MAX_SWELLING: usize = 200;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let input = repeated::expand(input);
    // What is no XML is one post's content, so that the converter is reached without a well-formed file.
    let xml = match input.starts_with("<rss") {
        true => input,
        false => format!("<rss><channel><item><content:encoded><![CDATA[{input}]]></content:encoded></item>"),
    };
    let mut wxr = Wxr::new(xml.as_bytes());
    let items: Vec<_> = std::iter::from_fn(|| wxr.next().ok()?).collect();
    assert!(wxr.line <= xml.matches('\n').count() as u64 + 1);

    let blocks = items.iter().filter(|item| item.get("wp:post_type") == "wp_block");
    let patterns = blocks.map(|block| (block.get("wp:post_id").into(), block.get("content:encoded").into())).collect();
    let shared = text::Shared { patterns, allowed: vec!["a*".into()], ..Default::default() };
    let source_bytes = xml.len() + if shared.patterns.is_empty() { 0 } else { MAX_PAGE_BYTES };
    for text in items.iter().filter_map(|item| text::read(item, &shared, MAX_PAGE_BYTES).ok()) {
        assert!(text.title.len() + text.summary.len() + text.body.len() <= source_bytes * MAX_SWELLING);
    }
});
