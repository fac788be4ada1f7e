//! Lets a query bind and read slugs and lineages, which have too many rules to be defined beside the other column types.

use sea_orm::{ColIdx, QueryResult, TryGetError, TryGetable, Value};

use crate::domain::{Lineage, Slug};

macro_rules! stored_as_text {
    ($($kind:ty),+) => {$(
        impl TryGetable for $kind {
            fn try_get_by<I: ColIdx>(row: &QueryResult, column: I) -> Result<Self, TryGetError> {
                String::try_get_by(row, column).map(Self::from_stored)
            }
        }

        impl From<&$kind> for Value {
            fn from(own: &$kind) -> Self {
                own.as_str().into()
            }
        }
    )+};
}
stored_as_text!(Lineage, Slug);
