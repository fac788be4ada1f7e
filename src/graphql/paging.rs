//! The parts that connections share.

use async_graphql::{Context, SimpleObject};
use tokio::sync::OnceCell;

use super::scope::Scope;
use crate::{
    domain::{Page, Subject},
    features::App,
};

/// Where a page stands in its list.
#[derive(SimpleObject)]
pub struct PageInfo {
    /// Whether rows come before this page.
    has_previous_page: bool,
    /// Whether rows come after this page.
    has_next_page: bool,
    /// The first row's cursor, for `before`.
    start_cursor: Option<String>,
    /// The last row's cursor, for `after`.
    end_cursor: Option<String>,
}

impl<T> From<&Page<T>> for PageInfo {
    fn from(page: &Page<T>) -> Self {
        Self {
            has_previous_page: page.has_previous,
            has_next_page: page.has_next,
            start_cursor: page.start_cursor(),
            end_cursor: page.end_cursor(),
        }
    }
}

/// A list whose page and count are each read once, and only when asked for.
pub struct Lazy<L, T> {
    pub listing: L,
    /// What the list rests on. Empty where any change may alter it.
    subjects: Vec<Subject>,
    pub page: OnceCell<Page<T>>,
    pub count: OnceCell<u64>,
}

impl<L, T> Lazy<L, T> {
    pub fn new(listing: L, subjects: Vec<Subject>) -> Self {
        Self { listing, subjects, page: OnceCell::new(), count: OnceCell::new() }
    }

    /// Notes what the reply now rests on, and returns the app to read from.
    pub fn begin_reading<'a>(&self, context: &Context<'a>) -> &'a App {
        let scope = Scope::local(context);
        scope.rest_on(self.subjects.clone());
        &scope.app
    }
}

/// Defines a connection that has `nodes` and `pageInfo`.
macro_rules! connection {
    ($(#[doc = $about:literal])+ $name:ident of $node:ty) => {
        pub struct $name(pub $crate::domain::Page<$node>);

        $(#[doc = $about])+
        #[async_graphql::Object]
        impl $name {
            /// The rows of this page.
            async fn nodes(&self) -> Vec<&$node> {
                self.0.items().collect()
            }

            /// Where this page stands in the list.
            async fn page_info(&self) -> $crate::graphql::paging::PageInfo {
                (&self.0).into()
            }
        }
    };
}
pub(super) use connection;

/// Defines a connection with `edges` and `totalCount` too, over a feature's listing.
macro_rules! counted_connection {
    ($(#[doc = $about:literal])+ $name:ident, $edge:ident of $node:ident from $listing:ty) => {
        #[derive(Clone)]
        pub struct $name(std::sync::Arc<$crate::graphql::paging::Lazy<$listing, $node>>);

        /// A row and its place in the list.
        #[derive(async_graphql::SimpleObject)]
        pub struct $edge<'a> {
            /// The row.
            node: &'a $node,
            /// Its cursor, for `after` or `before`.
            cursor: String,
        }

        impl $name {
            pub fn new(listing: $listing, subjects: Vec<$crate::domain::Subject>) -> Self {
                Self($crate::graphql::paging::Lazy::new(listing, subjects).into())
            }

            async fn page(&self, context: &Context<'_>) -> Result<&$crate::domain::Page<$node>> {
                let read = || async { Ok(self.0.listing.page(self.0.begin_reading(context)).await?.map($node::from)) };
                self.0.page.get_or_try_init(read).await
            }
        }

        $(#[doc = $about])+
        #[async_graphql::Object]
        impl $name {
            /// The rows of this page.
            async fn nodes(&self, context: &Context<'_>) -> Result<Vec<&$node>> {
                Ok(self.page(context).await?.items().collect())
            }

            /// The rows of this page, with their cursors.
            async fn edges(&self, context: &Context<'_>) -> Result<Vec<$edge<'_>>> {
                let page = self.page(context).await?;
                Ok(page.rows.iter().map(|(cursor, node)| $edge { node, cursor: cursor.clone() }).collect())
            }

            /// Where this page stands in the list.
            async fn page_info(&self, context: &Context<'_>) -> Result<$crate::graphql::paging::PageInfo> {
                Ok(self.page(context).await?.into())
            }

            /// How many rows the whole list has. They are counted only when this is asked for.
            #[graphql(directive = crate::graphql::limits::cost::apply(2000))]
            async fn total_count(&self, context: &Context<'_>) -> Result<i32> {
                let count = self.0.count.get_or_try_init(|| self.0.listing.count(self.0.begin_reading(context))).await?;
                Ok($crate::graphql::scalars::int(*count))
            }
        }
    };
}
pub(super) use counted_connection;
