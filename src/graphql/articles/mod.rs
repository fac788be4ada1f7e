//! Articles, translations and slugs.

mod article;
mod inputs;
mod mutations;
mod queries;
mod slugs;
mod text;
mod translation;

pub use article::Article;
pub use mutations::Mutations;
pub use queries::Queries;
