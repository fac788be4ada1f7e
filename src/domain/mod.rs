//! Values that exist only once parsed, and the rules that need no I/O.

mod actor;
mod addresses;
mod article;
mod client;
mod destination;
mod error;
mod id;
mod locale;
pub mod markdown;
mod message;
pub mod network;
mod page;
mod preference;
pub mod search;
mod short_code;
mod slug;
mod tag;
pub mod text;
mod time;
mod transliteration;

pub use actor::{Actor, Caller, Credential, Role};
pub use addresses::{Addresses, ArticleUrls, BaseUrl};
pub use article::{Metadata, Status};
pub use client::{Client, RequestId, Visit};
pub use destination::{Destination, Host};
pub(crate) use error::parse_all;
pub use error::{Error, Field, FieldError, Problem, ProblemKind, Result};
pub use id::{parse_article_id, parse_id};
pub use locale::Locale;
pub(crate) use message::message;
pub use message::{Language, Message};
pub use page::{Cursor, DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE, Page, PageRequest, Window};
pub use preference::Preference;
pub use short_code::ShortCode;
pub use slug::{AskedSlug, Slug, SlugStyle};
pub use tag::Tag;
pub use time::{Clock, DAY, HOUR, Time};

/// An input that may be omitted (`None`: keep it) or null (`Some(None)`: clear it).
pub type Patch<T> = Option<Option<T>>;
