//! Values that exist only once parsed, and the rules that need no I/O.

mod actor;
mod addresses;
mod article_urls;
mod base_url;
mod client;
mod clock;
mod destination;
pub mod difference;
mod error;
mod event;
pub mod graphql_text;
mod id;
mod lineage;
pub mod locale_names;
pub mod markdown;
pub mod media;
mod message;
mod metadata;
pub mod model;
pub mod network;
mod page;
mod policy;
mod preference;
pub mod search;
mod section;
mod short_code;
pub mod site_url;
mod slug;
mod tag;
mod template;
pub mod text;
mod transliteration;
pub mod units;
pub mod utm;

pub use actor::{Actor, Caller, Credential, Signature};
pub use addresses::{AddressSettings, Addresses, with_query};
pub use article_urls::{ArticleUrls, Templates, check_placeholders};
pub use base_url::{BaseUrl, web_url};
pub use client::{Client, RequestId, Visit};
pub use clock::Clock;
pub use destination::{Destination, Host};
pub(crate) use error::parse_all;
pub use error::{Error, Field, FieldError, MAX_REPLY_BYTES, Problem, ProblemKind, Result};
pub use event::{Cached, Details, Event, Outdated, PublicChange, Subject, WebhookMessage};
pub use id::{parse_article_id, parse_id, parse_translation_id};
pub use lineage::{Lineage, MAX_ANCESTORS};
pub(crate) use message::message;
pub use message::{Language, Message};
pub use metadata::Metadata;
pub use page::{Cursor, DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE, Page, PageRequest, Window};
pub use policy::{Action, EditScope, EditTarget};
pub use preference::Preference;
pub use section::Section;
pub use short_code::ShortCode;
pub use site_url::{Extras, SiteUrl};
pub use slug::{AskedSlug, Slug};
pub use tag::Tag;
pub use template::Fit;
pub use transliteration::SlugStyle;
pub use values::{
    AttemptOutcome, ChangeType, Channel, ClickDimension, DAY, EventType, HOUR, Kind, Locale, Quota, ReturnCause, Role,
    Status, TaskState, Time, TokenKind,
};

/// An input that may be omitted (`None`: keep it) or null (`Some(None)`: clear it).
pub type Patch<T> = Option<Option<T>>;
