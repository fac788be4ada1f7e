//! The one check that every destination passes.

use crate::{
    domain::{Destination, Problem, Result},
    features::App,
};

pub fn parse(app: &App, text: &str) -> Result<Destination, Problem> {
    let destination = Destination::parse(text)?;
    if destination.host() == app.addresses.public.host() {
        return Err(Problem::not_allowed("A short link cannot lead to this server itself."));
    }
    Ok(destination)
}
