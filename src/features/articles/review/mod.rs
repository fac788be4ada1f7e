//! Texts that readers do not see: staged ones, earlier versions, and previews.

pub mod preview;
pub mod revisions;
pub mod staging;
