//! In rendered HTML, gives the library's pictures their dimensions and sizes, and points its files at the current host.

use std::collections::HashMap;

use super::{by_keys, stored::Media};
use crate::{
    domain::{
        Addresses, Result,
        markdown::{HtmlTag, change_tags},
        media::{self, Size, mentions, with_addresses},
        site_url::decode,
        text::Escaped,
    },
    features::App,
};

/// Completes the tags of files in `texts`. It runs one statement at most, and none for texts without files.
pub async fn add_sizes(app: &App, texts: Vec<&mut String>) -> Result<()> {
    let files = by_keys(app, &texts.iter().map(|html| html.as_str()).collect::<Vec<_>>()).await?;
    for html in texts.into_iter().filter(|html| !files.is_empty() && mentions(html).next().is_some()) {
        *html = change_tags(html, |tag| complete(tag, &files, &app.addresses));
    }
    Ok(())
}

fn complete(tag: &mut HtmlTag, files: &HashMap<String, Media>, addresses: &Addresses) {
    for name in ["src", "href", "poster", "srcset"] {
        let Some(value) = tag.get(name) else { continue };
        let rebased = with_addresses(value, |one| {
            let address = || Escaped(&addresses.media.join(&media::path(one.key, one.name))).to_string();
            // A file's address that is a parameter of another address is left as it is.
            (files.contains_key(one.key) && !value[..one.range.start].ends_with('=')).then(address)
        });
        tag.set(name, rebased);
    }
    let source = tag.get("src").filter(|_| tag.name == "img").and_then(|src| mentions(src).next());
    let Some((file, name)) = source.and_then(|one| Some((files.get(one.key)?, decode(one.name)))) else { return };
    let Some(own) = file.dimensions else { return };
    let size = Size::named(&name, &file.name, own.0);
    let (width, height) = size.map_or(own, |size| size.dimensions(own));
    // A side that the writer gave is kept, and the other follows it.
    let scaled = |given: u32, side: u32, other: u32| (u64::from(given) * u64::from(other) / u64::from(side)) as u32;
    let (width, height) = match ["width", "height"].map(|side| tag.get(side).map(str::parse::<u32>)) {
        [None, None] => (Some(width), Some(height)),
        [Some(Ok(given)), None] => (Some(given), Some(scaled(given, width, height))),
        [None, Some(Ok(given))] => (Some(scaled(given, height, width)), Some(given)),
        [given, _] => (given.and_then(Result::ok), None),
    };
    let srcset = file.srcset(addresses, size.map(|size| size.format)).map(|all| Escaped(&all).to_string());
    let sizes = width.filter(|_| srcset.is_some()).map(|width| format!("(max-width: {width}px) 100vw, {width}px"));
    let [width, height] = [width, height].map(|side| side.map(|side| side.to_string()));
    for (name, value) in
        [("width", width), ("height", height), ("srcset", srcset), ("sizes", sizes), ("loading", Some("lazy".into()))]
    {
        if let Some(value) = value.filter(|_| tag.get(name).is_none()) {
            tag.set(name, value);
        }
    }
}
