//! Lets a query bind and read a slug. Slugs have too many rules to be defined beside the other column types.

use sea_orm::{ColIdx, QueryResult, TryGetError, TryGetable, Value};

use crate::domain::Slug;

impl TryGetable for Slug {
    fn try_get_by<I: ColIdx>(row: &QueryResult, column: I) -> Result<Self, TryGetError> {
        String::try_get_by(row, column).map(Self::from_stored)
    }
}

impl From<&Slug> for Value {
    fn from(slug: &Slug) -> Self {
        slug.as_str().into()
    }
}
