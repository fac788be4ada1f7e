//! Every change to an article that readers can come to see.

pub mod applying;
mod create;
pub mod deletion;
pub mod editing;
pub mod fingerprint;
pub mod foreseeing;
pub mod import;
mod import_again;
mod import_placing;
pub mod import_survey;
mod import_texts;
pub mod incoming;
pub mod moving;
pub mod new_article;
mod new_slugs;
pub mod old_slugs;
pub mod original;
pub mod publishing;
pub mod restoring;
mod save;
pub mod schedules;
pub mod sitting;
mod typing;
