//! QR codes for posters.

use fast_qr::{QRBuilder, convert::svg::SvgBuilder};

use super::Link;
use crate::{
    domain::{Error, Result},
    features::App,
};

/// Black on white, with the quiet zone that scanners need.
pub fn qr_svg(app: &App, link: &Link) -> Result<String> {
    let code = QRBuilder::new(app.addresses.short_link(&link.stored.code)).build().map_err(Error::internal)?;
    Ok(SvgBuilder::default().to_str(&code))
}
