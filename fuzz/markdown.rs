//! Any body renders in proportion to its length, without a script, and keeps the words that follow it.
#![no_main]

#[expect(unused)]
#[path = "../src/domain/mod.rs"]
mod domain;
mod repeated;

use std::sync::{
    LazyLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use domain::markdown::{MAX_SWELLING, Renderer};

static RENDERER: LazyLock<Renderer> = LazyLock::new(|| Renderer::new(Vec::new()));
/// In tenths.
static WORST_SWELLING: AtomicUsize = AtomicUsize::new(0);

libfuzzer_sys::fuzz_target!(|text: &str| {
    let body = repeated::expand(text);
    let html = RENDERER.html(&body);
    assert!(html.len() <= body.len() * MAX_SWELLING);
    let swelling = html.len() * 10 / body.len().max(1);
    if WORST_SWELLING.fetch_max(swelling, Relaxed) < swelling {
        eprintln!("swelling {}.{} for {text:?}", swelling / 10, swelling % 10);
    }

    let html = RENDERER.html(&format!("{body}\n\nlastword"));
    let outside_values = html.split('<').skip(1).map(|tag| tag.split([' ', '>']).next().unwrap());
    assert!(
        html.contains("lastword") && outside_values.into_iter().all(|name| name != "script" && name != "iframe"),
        "{html}"
    );
});
