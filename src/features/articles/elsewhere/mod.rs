//! Work that is done elsewhere: by an agency, a machine or an agent. It all arrives as a staged text for a person to approve.

pub mod machine;
mod original;
mod proposing;
mod translator;
pub mod xliff;

pub use proposing::propose;
pub(in crate::features) use translator::Translator;
