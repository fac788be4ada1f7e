//! The dimensions of pictures that have no smaller sizes, and whether they are whole.

use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};

use crate::{Fault, damaged};

pub fn gif(bytes: &[u8]) -> Result<(u32, u32), Fault> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut decoder = options.read_info(bytes).map_err(damaged)?;
    let dimensions = crate::within_limit((decoder.width().into(), decoder.height().into()))?;
    decoder.next_frame_info().map_err(damaged)?.ok_or(Fault::Damaged)?;
    while decoder.next_frame_info().map_err(damaged)?.is_some() {}
    Ok(dimensions)
}

pub fn avif(bytes: &[u8]) -> Result<(u32, u32), Fault> {
    let size = imagesize::blob_size(bytes).map_err(damaged)?;
    Ok((size.width as u32, size.height as u32))
}

pub fn is_svg(head: &[u8]) -> bool {
    let mut reader = Reader::from_reader(head);
    loop {
        match reader.read_event() {
            Ok(Event::Start(root) | Event::Empty(root)) => return root.local_name().as_ref() == "svg",
            Ok(Event::Decl(_) | Event::DocType(_) | Event::Comment(_) | Event::PI(_)) => {}
            Ok(Event::Text(text)) if text.trim().is_empty() => {}
            _ => return false,
        }
    }
}

/// `None` where it has no size of its own.
pub fn svg(bytes: &[u8]) -> Result<Option<(u32, u32)>, Fault> {
    let text = String::from_utf8_lossy(bytes);
    let mut reader = Reader::from_str(&text);
    loop {
        match reader.read_event().map_err(damaged)? {
            Event::Start(root) => return reader.read_to_end(root.name()).map(|_| svg_size(&root)).map_err(damaged),
            Event::Empty(root) => return Ok(svg_size(&root)),
            Event::Eof => return Err(Fault::Damaged),
            _ => {}
        }
    }
}

fn svg_size(root: &BytesStart) -> Option<(u32, u32)> {
    let attribute = |name: &str| Some(root.try_get_attribute(name).ok()??.value.into_owned());
    let number = |text: &str| text.trim().trim_end_matches("px").parse::<f64>().ok();
    let side = |name| number(&attribute(name)?);
    let view: Vec<_> = attribute("viewBox").unwrap_or_default().split([' ', ',']).filter_map(number).collect();
    let (width, height) = match (side("width"), side("height"), &view[..]) {
        (Some(width), Some(height), _) | (None, None, &[_, _, width, height]) => (width, height),
        (Some(width), None, &[_, _, across, down]) => (width, width * down / across),
        (None, Some(height), &[_, _, across, down]) => (height * across / down, height),
        _ => return None,
    };
    let is_sane = [width, height].iter().all(|side| (1.0..1e6).contains(side));
    is_sane.then_some((width.round() as u32, height.round() as u32))
}
