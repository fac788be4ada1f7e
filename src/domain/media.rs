//! The addresses of files and of their sizes: `/media/KEY/cake.jpg` and `/media/KEY/cake-640w.webp`.

use std::ops::Range;

use icu_normalizer::ComposingNormalizerBorrowed as Normalizer;
use icu_properties::{
    CodePointMapData,
    props::{GeneralCategory, GeneralCategoryGroup},
};
use percent_encoding::{CONTROLS, utf8_percent_encode};
use pictures::{Format, Kind, MAX_SIZE_PIXELS};
use rand::RngExt;

/// The only widths to which pictures are resized, so that strangers cannot fill the store.
pub const WIDTHS: [u32; 9] = [160, 320, 480, 640, 800, 1024, 1280, 1600, 2048];
const PREFIX: &str = "/media/";
/// A key has 124 bits, and only lower-case letters and digits, so that it is safe on any file system.
const KEY_LENGTH: usize = 24;
const KEY_LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyz0123456789";
const MAX_STEM_BYTES: usize = 150;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    /// One of [`WIDTHS`].
    pub step: u32,
    pub format: Format,
}

/// The address of a file within a text.
#[derive(Debug, PartialEq)]
pub struct Mention<'a> {
    /// Where the address is in the text, with its scheme and host, and without any query.
    pub range: Range<usize>,
    pub key: &'a str,
    /// The file's name as the text writes it.
    pub name: &'a str,
}

pub fn new_key() -> String {
    let mut random = rand::rng();
    (0..KEY_LENGTH).map(|_| char::from(KEY_LETTERS[random.random_range(0..KEY_LETTERS.len())])).collect()
}

pub fn is_key(text: &str) -> bool {
    text.len() == KEY_LENGTH && text.bytes().all(|byte| KEY_LETTERS.contains(&byte))
}

/// Reduces a file's name to letters, digits, `-` and `_`, with an extension that says what the file is.
pub fn safe_name(given: &str, kind: Kind) -> String {
    let name = Normalizer::new_nfc().normalize(given.trim().rsplit(['/', '\\']).next().unwrap_or_default());
    let (stem, extension) =
        name.rsplit_once('.').filter(|(_, last)| Kind::of_extension(last).is_some()).unwrap_or((&name, ""));
    let is_kept = |c: char| {
        c.is_alphanumeric()
            || c == '_'
            || GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(c))
    };
    let stem = stem.split(|c| !is_kept(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let stem = if stem.is_empty() { "file" } else { &stem[..stem.floor_char_boundary(MAX_STEM_BYTES)] };
    let extension = if Kind::of_extension(extension) == Some(kind) { extension } else { kind.extension() };
    format!("{stem}.{}", extension.to_ascii_lowercase())
}

/// The path of a file. `name` must be safe, or percent-encoded already.
pub fn path(key: &str, name: &str) -> String {
    format!("{PREFIX}{key}/{}", utf8_percent_encode(name, CONTROLS))
}

/// Finds files' addresses in `text` under any host, since a text outlives the setting for the media host.
pub fn mentions(text: &str) -> impl Iterator<Item = Mention<'_>> {
    let ends_address = |c: char| c.is_whitespace() || "\"'()<>[]\\,".contains(c);
    let mut last_end = 0;
    text.match_indices(PREFIX).filter_map(move |(at, _)| {
        let (key, rest) =
            text[at + PREFIX.len()..].split_at_checked(KEY_LENGTH).filter(|(key, _)| at >= last_end && is_key(key))?;
        let rest = rest.strip_prefix('/')?;
        let name = rest.split(|c| ends_address(c) || "/?#&".contains(c)).next()?.trim_end_matches('.');
        let before = text[last_end..at].rsplit(|c| ends_address(c) || c == '=').next()?;
        last_end = text.len() - rest.len() + name.len();
        Some(Mention { range: at - before.len()..last_end, key, name })
    })
}

/// Replaces each mention in `text` for which `address` gives a new address.
pub fn with_addresses(text: &str, mut address: impl FnMut(&Mention) -> Option<String>) -> String {
    let (mut changed, mut from) = (String::with_capacity(text.len()), 0);
    for (new, Mention { range, .. }) in mentions(text).filter_map(|one| Some((address(&one)?, one))) {
        changed.extend([&text[from..range.start], &new]);
        from = range.end;
    }
    changed + &text[from..]
}

impl Size {
    /// The smallest size that is at least as wide as `wanted`, or as the picture.
    pub fn for_width(wanted: u32, own_width: u32, format: Format) -> Self {
        let step = WIDTHS.into_iter().find(|&step| step >= wanted.min(own_width));
        Self { step: step.unwrap_or(WIDTHS[WIDTHS.len() - 1]), format }
    }

    /// Every size that a picture has, narrowest first.
    pub fn all(own_width: u32, format: Format) -> impl Iterator<Item = Self> {
        let largest = Self::for_width(own_width, own_width, format).step;
        WIDTHS.into_iter().take_while(move |&step| step <= largest).map(move |step| Self { step, format })
    }

    /// The size that `asked` names, of a picture called `name`.
    pub fn named(asked: &str, name: &str, own_width: u32) -> Option<Self> {
        Format::ALL.into_iter().flat_map(|format| Self::all(own_width, format)).find(|size| size.name(name) == asked)
    }

    pub fn name(self, original: &str) -> String {
        let stem = original.rsplit_once('.').map_or(original, |(stem, _)| stem);
        format!("{stem}-{}w.{}", self.step, self.format.kind().extension())
    }

    /// This size's width and height, limited by the picture's own, by the format's height and by [`MAX_SIZE_PIXELS`].
    pub fn dimensions(self, (width, height): (u32, u32)) -> (u32, u32) {
        let [width, height] = [width, height].map(f64::from);
        let scaled = |scale: f64, whole: fn(f64) -> f64| [width, height].map(|side| whole(side * scale).max(1.0));
        let scale = (f64::from(self.step) / width).min(f64::from(self.format.longest_side()) / height).min(1.0);
        let mut sides = scaled(scale, f64::round);
        if sides[0] * sides[1] > f64::from(MAX_SIZE_PIXELS) {
            sides = scaled((f64::from(MAX_SIZE_PIXELS) / (width * height)).sqrt().min(scale), f64::floor);
        }
        sides.map(|side| side as u32).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_is_made_safe() {
        for (given, safe) in [
            ("C:\\Fotos\\Bolo de fuba\u{301} (1).JPEG", "Bolo-de-fubá-1.jpeg"),
            ("../../etc/passwd", "passwd.jpg"),
            ("photo.png", "photo.jpg"),
            ("a\u{202e}gpj.exe", "a-gpj-exe.jpg"),
            ("हिन्दी.jpg", "हिन्दी.jpg"),
            ("\0", "file.jpg"),
        ] {
            assert_eq!(safe_name(given, Kind::Jpeg), safe);
        }
    }

    #[test]
    fn a_size_rounds_up_and_never_enlarges() {
        let made = |wanted, own: (u32, u32)| Size::for_width(wanted, own.0, Format::Webp).dimensions(own);
        assert_eq!([made(300, (600, 900)), made(4000, (600, 900))], [(320, 480), (600, 900)]);
        assert_eq!([made(9000, (4096, 1)), made(800, (800, 32_766))], [(2048, 1), (400, 16_383)]);
        assert_eq!([made(2048, (4096, 8192)), made(2048, (2000, 30_000))], [(2048, 4096), (747, 11_217)]);
        let named = |asked| Size::named(asked, "a.jpg", 600).map(|size| size.step);
        assert_eq!(["a-640w.png", "a-800w.png", "a-300w.png", "b-640w.png"].map(named), [Some(640), None, None, None]);
    }

    #[test]
    fn an_address_is_found_wherever_it_stands() {
        let own = path(&new_key(), "é.jpg");
        let text = format!("![a](https://cdn.example/x{own} \"t\") <img src={own}> {own}?v=1, {own}. /media/kit/a.jpg");
        let replaced = with_addresses(&text, |one| (one.name == "%C3%A9.jpg").then(|| "X".into()));
        assert_eq!(replaced, "![a](X \"t\") <img src=X> X?v=1, X. /media/kit/a.jpg");
    }
}
