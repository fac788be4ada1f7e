//! QR codes: black on white, with the quiet zone that scanners need.

use fast_qr::{QRBuilder, QRCode, convert::svg::SvgBuilder};

use crate::domain::{Error, Result};

/// The blank margin on each side, in modules.
const QUIET_ZONE: usize = 4;
const SVG_PIXELS_A_MODULE: usize = 8;
const PNG_PIXELS_A_MODULE: usize = 32;

pub fn svg(text: &str) -> Result<String> {
    let code = QRBuilder::new(text).build().map_err(Error::internal)?;
    let side = (code.size + 2 * QUIET_ZONE) * SVG_PIXELS_A_MODULE;
    Ok(SvgBuilder::default().to_str(&code).replacen("<svg ", &format!(r#"<svg width="{side}" height="{side}" "#), 1))
}

pub fn png(text: &str) -> Result<Vec<u8>> {
    draw(&QRBuilder::new(text).build().map_err(Error::internal)?).map_err(Error::internal)
}

fn draw(code: &QRCode) -> Result<Vec<u8>, png::EncodingError> {
    let (modules, mut file) = (code.size + 2 * QUIET_ZONE, Vec::new());
    let inside = |at: usize| at.checked_sub(QUIET_ZONE).filter(|&at| at < code.size);
    let eight_pixels =
        |x, y| if inside(x).zip(inside(y)).is_some_and(|(x, y)| code[y][x].value()) { 0 } else { u8::MAX };
    let row = |y| (0..modules).flat_map(|x| [eight_pixels(x, y); PNG_PIXELS_A_MODULE / 8]).collect::<Vec<_>>();
    let side = (modules * PNG_PIXELS_A_MODULE) as u32;
    let mut encoder = png::Encoder::new(&mut file, side, side);
    encoder.set_depth(png::BitDepth::One);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&(0..modules).flat_map(|y| row(y).repeat(PNG_PIXELS_A_MODULE)).collect::<Vec<_>>())?;
    writer.finish().map(|()| file)
}
