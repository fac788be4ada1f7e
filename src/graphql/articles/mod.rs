//! Articles, translations and slugs.

mod article;
pub mod delivery;
pub mod editorial;
mod inputs;
mod mutations;
mod nearby;
mod old_slug;
mod queries;
mod revision;
mod slugs;
pub mod tag;
pub mod tasks;
mod text;
mod translation;
pub mod tree;
mod unsaved;
pub mod xliff;

pub use article::Article;
pub use mutations::Mutations;
pub use queries::Queries;
pub use slugs::{SlugStatus, asking};
