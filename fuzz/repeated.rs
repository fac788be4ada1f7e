//! Work out of proportion comes from repetition, which a fuzzer is slow to find by itself.

/// The text with each part between two § repeated. `-timeout` bounds the time that it may take.
pub fn expand(text: &str) -> String {
    text.split('§').enumerate().take(7).map(|(at, part)| part.repeat(if at % 2 == 1 { 200 } else { 1 })).collect()
}
