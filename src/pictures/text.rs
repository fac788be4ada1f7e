//! Whether a text of any length is UTF-8.

use std::io::{self, Read};

const PART_BYTES: u64 = 64 << 10;

pub fn is_utf8(text: &mut dyn Read) -> io::Result<bool> {
    let mut unchecked = Vec::new();
    while text.take(PART_BYTES).read_to_end(&mut unchecked)? > 0 {
        match str::from_utf8(&unchecked) {
            Ok(_) => unchecked.clear(),
            // The next part may complete the last character.
            Err(error) if error.error_len().is_none() => drop(unchecked.drain(..error.valid_up_to())),
            Err(_) => return Ok(false),
        }
    }
    Ok(unchecked.is_empty())
}
