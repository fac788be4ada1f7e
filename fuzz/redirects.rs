//! Any file of redirects is read without a panic, into rules in the order of their lines and no longer than the file.
#![no_main]

mod repeated;
#[expect(unused)]
#[path = "../src/transfer"]
mod transfer {
    mod address;
    mod lines;
    pub mod redirects {
        pub mod formats;
    }

    use address::is_address;
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    // The importer gives its parsers plain line ends.
    let text = repeated::expand(input).replace('\r', "\n");
    let Ok(lines) = transfer::redirects::formats::read(&text) else { return };
    let (mut bytes, mut last_line) = (0, 1);
    for (line, rule) in lines {
        assert!(line >= std::mem::replace(&mut last_line, line));
        bytes += rule.map_or(0, |rule| rule.source.len() + rule.target.len());
    }
    assert!(bytes <= text.len() && last_line <= text.matches('\n').count() as u64 + 1);
});
