//! Whatever passes the scan of a query's text must parse within its bound on nesting, and be walked without a panic.
#![no_main]

#[expect(unused)]
#[path = "../src/domain/mod.rs"]
mod domain;
#[path = "../src/graphql/limits/mod.rs"]
mod limits;

use async_graphql::parser::parse_query;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Each ~ stands for a nest that would overflow the parser's stack, should the scan take it for a string.
    let query = text.replacen('~', &"[".repeat(50_000), 2);
    if limits::check_text(&query).is_ok()
        && let Ok(document) = parse_query(&query)
        && limits::check_shape(&document).is_ok()
    {
        limits::check_cost(&document, &Default::default(), 1 << 21).ok();
    }
});
