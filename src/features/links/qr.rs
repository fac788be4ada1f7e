//! QR codes for posters: black on white, with the quiet zone that scanners need.

use fast_qr::{QRBuilder, QRCode, convert::svg::SvgBuilder};

use super::Link;
use crate::{
    domain::{Error, Result},
    features::App,
};

/// The blank margin on each side, in modules.
const QUIET_ZONE: usize = 4;
const SVG_PIXELS_A_MODULE: usize = 8;
const PNG_PIXELS_A_MODULE: usize = 32;

pub async fn qr_svg(app: &App, link: &Link) -> Result<String> {
    draw(app, link, |code| {
        let side = (code.size + 2 * QUIET_ZONE) * SVG_PIXELS_A_MODULE;
        Ok(SvgBuilder::default().to_str(code).replacen("<svg ", &format!(r#"<svg width="{side}" height="{side}" "#), 1))
    })
    .await
}

pub async fn qr_png(app: &App, link: &Link) -> Result<Vec<u8>> {
    draw(app, link, |code| png(code).map_err(Error::internal)).await
}

async fn draw<T: Send + 'static>(app: &App, link: &Link, picture: fn(&QRCode) -> Result<T>) -> Result<T> {
    let address = link.stored.short_url(app);
    app.compute(move || picture(&QRBuilder::new(address).build().map_err(Error::internal)?)).await?
}

fn png(code: &QRCode) -> Result<Vec<u8>, png::EncodingError> {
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
