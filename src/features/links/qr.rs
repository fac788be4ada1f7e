//! QR codes for posters.

use fast_qr::{QRBuilder, convert::svg::SvgBuilder};

use super::Link;
use crate::{
    domain::{Error, Result},
    features::App,
};

/// Black on white, with the quiet zone that scanners need.
pub async fn qr_svg(app: &App, link: &Link) -> Result<String> {
    let address = app.addresses.short_link(&link.stored.code);
    let svg = app.compute(|| QRBuilder::new(address).build().map(|code| SvgBuilder::default().to_str(&code)));
    svg.await?.map_err(Error::internal)
}
