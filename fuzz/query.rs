//! Whatever passes the scan of a query's text must parse within its bound on nesting, and be walked without a panic.
#![no_main]

#[expect(unused)]
#[path = "../src/domain/mod.rs"]
mod domain;
#[path = "../src/graphql/escapes.rs"]
mod escapes;
#[expect(unused)]
#[path = "../src/graphql/limits/mod.rs"]
mod limits;

use async_graphql::parser::parse_query;

/// Enough for the nesting that the scan allows, and too little for a `NEST`.
const STACK_BYTES: usize = 256 << 10;
const NEST: usize = 2000;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Each ~ stands for a nest that overflows the parser's stack, should the scan take it for a string or a comment.
    let query = text.replacen('~', &"[".repeat(NEST), 2);
    if limits::check_text(&query).is_ok() {
        let parser = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || walk(&query));
        parser.unwrap().join().unwrap();
    }
});

fn walk(query: &str) {
    let respelled = escapes::respell(query);
    if respelled.as_deref().is_some_and(|respelled| limits::check_text(respelled).is_err()) {
        return;
    }
    match parse_query(respelled.as_deref().unwrap_or(query)) {
        // Newer releases of the parser's library stop just short of the overflow.
        Err(error) => assert!(!error.to_string().contains("stack limit reached")),
        Ok(document) if limits::check_shape(&document).is_ok() => {
            limits::check_cost(&Default::default(), &document, &Default::default(), 1 << 21).ok();
        }
        Ok(_) => {}
    }
}
