//! Every change to an article that readers can come to see.

pub mod applying;
pub mod deletion;
pub mod editing;
pub mod fingerprint;
pub mod import;
pub mod import_new;
pub mod import_survey;
mod import_texts;
pub mod old_slugs;
pub mod publishing;
mod save;
pub mod schedules;
