//! The events that writes record. The log, the public changes, webhooks and caches all follow from them.

use std::fmt;

use rand::distr::{Alphanumeric, SampleString};
use serde_json::{Map, Value, json};

use super::{ChangeType, EventType, Kind, Locale, Role, Slug, Status, Time};

#[derive(Clone, Debug)]
pub struct Event {
    pub kind: EventType,
    pub article_id: Option<i64>,
    pub locale: Option<Locale>,
    pub link_id: Option<i64>,
    pub account_id: Option<i64>,
    pub details: Details,
    pub public: Option<PublicChange>,
}

/// What the public can notice of an event about an article.
#[derive(Clone, Debug)]
pub struct PublicChange {
    pub kind: ChangeType,
    /// The addresses to rebuild, old ones too.
    pub urls: Vec<String>,
}

/// What one webhook is sent.
pub struct WebhookMessage {
    /// The message's id, which is the same in every attempt.
    pub id: String,
    pub body: String,
}

/// One thing that public content can depend on.
#[derive(Clone, Copy, Debug)]
pub enum Subject {
    Article(i64),
    /// All the articles of one type of the model.
    Type(i32),
    Redirects,
}

/// What is kept in memory, and so must learn of changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cached {
    Content,
    /// Short links and files, which are served at this server's own addresses.
    Links,
    /// Revisions, which never change under their id, unless the database is put back to an earlier state.
    Revisions,
}

/// The cached data that an event makes stale.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outdated {
    pub article_id: Option<i64>,
    /// The article's type. An article never leaves one, so the type that it has now is enough.
    pub type_id: Option<i32>,
    pub all_articles: bool,
    pub redirects: bool,
    pub links: bool,
}

/// Each short value that changed, under its name in the schema. The log is kept for good, so it holds no secret,
/// no body, and no person's name or e-mail address.
#[derive(Clone, Debug, Default)]
pub struct Details(Map<String, Value>);

/// A value as the API spells it.
pub trait Detail {
    fn json(&self) -> Value;
}

impl Event {
    pub fn new(kind: EventType) -> Self {
        Self {
            kind,
            article_id: None,
            locale: None,
            link_id: None,
            account_id: None,
            details: Details::new(),
            public: None,
        }
    }

    pub fn article(kind: EventType, id: i64) -> Self {
        Self { article_id: Some(id), ..Self::new(kind) }
    }

    pub fn translation(kind: EventType, article_id: i64, locale: &Locale) -> Self {
        Self { locale: Some(locale.clone()), ..Self::article(kind, article_id) }
    }

    pub fn link(kind: EventType, id: i64) -> Self {
        Self { link_id: Some(id), ..Self::new(kind) }
    }

    pub fn account(kind: EventType, id: i64) -> Self {
        Self { account_id: Some(id), ..Self::new(kind) }
    }

    pub fn with(self, details: Details) -> Self {
        Self { details, ..self }
    }

    pub fn outdates(&self) -> Outdated {
        Outdated::by(self.kind, self.article_id, self.public.is_some())
    }
}

impl Outdated {
    /// `is_public` says whether the event has a [`PublicChange`].
    pub fn by(kind: EventType, article_id: Option<i64>, is_public: bool) -> Self {
        use EventType::*;
        let article = Self { article_id, ..Self::default() };
        match kind {
            // Where an old or gone slug leads is public, whatever its article's status.
            ArticleDeleted | ArticleRestored | SlugAdded | SlugTombstoned | SlugRevived | SlugInherited => article,
            // A hidden article's move changes the positions of its public siblings.
            ArticleMoved => article,
            ArticleAffected => Self { all_articles: article_id.is_none(), ..article },
            ModelChanged => Self { all_articles: true, ..Self::default() },
            MediaCleaned => Self { all_articles: true, links: true, ..Self::default() },
            RedirectSet | RedirectRemoved => Self { redirects: true, ..article },
            ArticleCreated | ArticleUpdated | ArticlePublished | ArticleScheduled | ArticleUnpublished
            | TranslationSaved | TranslationDeleted | TranslationWithdrawn => {
                Self { article_id: article_id.filter(|_| is_public), ..article }
            }
            LinkCreated | LinkUpdated | LinkActivated | LinkDeactivated | MediaDeleted => {
                Self { links: true, ..Self::default() }
            }
            HostBlocked | HostUnblocked => Self { redirects: true, links: true, ..Self::default() },
            // Where these events change what an article shows, a separate `ArticleAffected` outdates it.
            TagLabelled | TagRenamed | TagMerged | BioSet | AvatarSet | MediaUploaded | MediaDescribed
            | TranslationStaged | TranslationDiscarded | TaskCancelled | TaskReturned | TaskSubmitted
            | TaskRequested | TranslationScheduled | PreviewCreated | ReportResolved | AccountCreated
            | AccountUpdated | AccountLockedOut | AccountDeleted | IdentityLinked | PasswordLinkCreated
            | PasswordChanged | SessionStarted | SessionEnded | KeyCreated | KeyRevoked | WebhookCreated
            | WebhookResumed | WebhookPaused | WebhookDeleted | AddressMarked => Self::default(),
        }
    }

    pub fn has_content(self) -> bool {
        self.all_articles || self.subjects().next().is_some()
    }

    pub fn subjects(self) -> impl Iterator<Item = Subject> {
        [
            self.article_id.map(Subject::Article),
            self.type_id.map(Subject::Type),
            self.redirects.then_some(Subject::Redirects),
        ]
        .into_iter()
        .flatten()
    }
}

impl WebhookMessage {
    pub fn new(kind: &str, now: Time, data: Value) -> Self {
        let body = json!({ "type": kind, "timestamp": now.to_string(), "data": data }).to_string();
        Self { id: format!("msg_{}", Alphanumeric.sample_string(&mut rand::rng(), 24)), body }
    }
}

impl Details {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn parse(stored: &str) -> Self {
        Self(serde_json::from_str(stored).unwrap_or_default())
    }

    /// Records that `name` changed, unless `from` and `to` are equal.
    pub fn changed(mut self, name: &str, from: impl Detail, to: impl Detail) -> Self {
        let (from, to) = (from.json(), to.json());
        if from != to {
            self.0.insert(name.into(), json!({ "from": from, "to": to }));
        }
        self
    }

    pub fn added(self, name: &str, value: impl Detail) -> Self {
        self.changed(name, None::<bool>, value)
    }

    pub fn removed(self, name: &str, value: impl Detail) -> Self {
        self.changed(name, value, None::<bool>)
    }

    /// Records only that `name` changed, for a value that is personal or long.
    pub fn withheld(mut self, name: &str, has_changed: bool) -> Self {
        if has_changed {
            self.0.insert(name.into(), Value::Null);
        }
        self
    }

    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each name with its earlier and its new value, which are null where they are withheld.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value, &Value)> {
        self.0.iter().map(|(name, change)| (name.as_str(), &change["from"], &change["to"]))
    }

    pub fn without_withheld(&self) -> Value {
        Value::Object(self.0.clone().into_iter().filter(|(_, change)| !change.is_null()).collect())
    }
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        json!(self.0).fmt(f)
    }
}

macro_rules! detail {
    ($($kind:ty),+ => |$value:ident| $json:expr) => {
        $(impl Detail for $kind {
            fn json(&self) -> Value {
                let $value = self;
                json!($json)
            }
        })+
    };
}

detail!(bool, i32, str, String => |plain| plain);
// Ids have 64 bits, and are text in the API.
detail!(i64, Locale, Slug, Time => |value| value.to_string());
detail!(Kind, Role, Status => |word| word.as_str().to_uppercase());

impl<T: Detail> Detail for Option<T> {
    fn json(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::json)
    }
}

impl<T: Detail> Detail for Vec<T> {
    fn json(&self) -> Value {
        self.iter().map(T::json).collect()
    }
}

impl<T: Detail + ?Sized> Detail for &T {
    fn json(&self) -> Value {
        T::json(self)
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn details_hold_only_what_changed_as_the_api_spells_it() {
        let details = Details::new().changed("role", Role::Author, Role::Editor).changed("label", Some("a"), "a");
        let stored = Details::parse(&details.added("authorId", 7_i64).withheld("name", true).to_string());
        let shown = json!({ "role": { "from": "AUTHOR", "to": "EDITOR" }, "authorId": { "from": null, "to": "7" } });
        assert_eq!(stored.without_withheld(), shown);
        assert_eq!(stored.iter().map(|(name, ..)| name).collect::<Vec<_>>(), ["role", "authorId", "name"]);
    }

    #[test]
    fn the_docs_list_every_type() {
        let page = include_str!("../../docs/events.md");
        assert_eq!(EventType::iter().find(|kind| !page.contains(&format!("`{kind}`"))), None);
    }
}
