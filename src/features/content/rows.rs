//! What a read returns, and the columns that it comes from.

use std::sync::Arc;

use entity::{account, article, revision, translation};
use sea_orm::{ActiveValue::Set, DerivePartialModel, EntityTrait, JoinType, QuerySelect, RelationTrait, Select};

use crate::{
    domain::{EditTarget, Kind, Lineage, Locale, Preference, Slug, Status, Subject, Time},
    features::App,
};

/// An article in the language that was served.
#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "article::Entity")]
pub struct Article {
    #[sea_orm(nested)]
    pub head: Head,
    #[sea_orm(nested)]
    pub text: Translation,
    /// The languages that were asked for, if any. The article's neighbours are served in those too.
    #[sea_orm(skip)]
    pub wanted: Option<Arc<Preference>>,
}

/// What all translations of an article share. Its query joins the author.
#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "article::Entity")]
pub struct Head {
    pub id: i64,
    pub status: Status,
    pub kind: Kind,
    pub type_id: Option<i32>,
    /// The bytes of the default translation's values.
    pub values_size: i32,
    pub default_locale: Locale,
    #[sea_orm(nested)]
    pub author: Author,
    pub cover_id: Option<i64>,
    pub lineage: Lineage,
    pub rank: i64,
    pub is_home: bool,
    pub noindex: bool,
    pub published_at: Option<Time>,
    pub expires_at: Option<Time>,
    pub created_at: Time,
    pub updated_at: Time,
}

/// What anyone may know of an account.
#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "account::Entity")]
pub struct Author {
    pub id: i64,
    pub name: String,
}

/// An article's text in one language. Its query must join the article and the present revision.
#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "translation::Entity")]
pub struct Translation {
    pub id: i64,
    pub article_id: i64,
    /// The article's kind and whether it is the home page, on which the translation's address depends.
    #[sea_orm(from_expr = "article::Column::Kind")]
    pub kind: Kind,
    #[sea_orm(from_expr = "article::Column::IsHome")]
    pub is_home: bool,
    pub locale: Locale,
    pub slug: Slug,
    pub slug_is_custom: bool,
    /// Whether the default translation has changed since this one was saved.
    pub outdated: bool,
    pub created_at: Time,
    pub updated_at: Time,
    #[sea_orm(nested)]
    pub revision: Revision,
}

/// One version of a text. Its long parts are read later, by its id, which no edit can change.
#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "revision::Entity")]
pub struct Revision {
    pub id: i64,
    pub version: i32,
    pub title: String,
    pub summary: Option<String>,
    pub folder: Option<String>,
    pub body_size: i32,
    pub metadata_size: i32,
    pub values_size: i32,
    /// The body, which is present only if the read asked for it.
    #[sea_orm(skip)]
    pub body: Option<String>,
    /// The shared and the translated values as they are stored, likewise.
    #[sea_orm(skip)]
    pub values: Option<Arc<[Option<String>; 2]>>,
}

impl Article {
    /// Selects articles with a row for each translation.
    pub(in crate::features) fn in_every_language() -> Select<article::Entity> {
        let translations = article::Entity::find().inner_join(account::Entity).inner_join(translation::Entity);
        translations.join(JoinType::InnerJoin, translation::Relation::Revision.def())
    }

    pub(in crate::features) fn served(head: Head, text: Translation, wanted: &Preference) -> Self {
        Self { head, text, wanted: wanted.first().map(|_| wanted.clone().into()) }
    }

    /// Makes the served language the wanted one if none was asked for, since an address has a language of its own.
    pub(in crate::features) fn at_its_address(self) -> Self {
        Self { wanted: self.wanted.or_else(|| Some(Preference::of(self.text.locale.clone()).into())), ..self }
    }

    /// What a cached reply that shows the article rests on.
    pub fn subjects(&self) -> Vec<Subject> {
        vec![Subject::Article(self.head.id)]
    }

    pub fn asked_in(&self) -> Preference {
        self.wanted.as_deref().cloned().unwrap_or_default().strict(false)
    }

    /// The id is `12` in the default locale and `12:ja` in another, because client caches merge objects by id.
    pub fn served_id(&self) -> String {
        let Self { head, text, .. } = self;
        if text.locale == head.default_locale { head.id.to_string() } else { format!("{}:{}", head.id, text.locale) }
    }
}

impl Translation {
    pub fn url(&self, app: &App) -> String {
        app.addresses.article_or_home(self.kind, self.is_home, &self.locale, &self.slug)
    }
}

impl Head {
    /// The head of a new draft. Its id is 0 until it is stored.
    pub(in crate::features) fn draft(author: Author, kind: Kind, default_locale: Locale, now: Time) -> Self {
        let (status, cover_id, published_at, expires_at) = (Status::Draft, None, None, None);
        Self {
            id: 0,
            status,
            kind,
            type_id: None,
            values_size: 0,
            default_locale,
            author,
            cover_id,
            lineage: Lineage::default(),
            rank: 0,
            is_home: false,
            noindex: false,
            published_at,
            expires_at,
            created_at: now,
            updated_at: now,
        }
    }

    /// The article's row, without its id.
    pub(in crate::features) fn row(&self) -> article::ActiveModel {
        article::ActiveModel {
            author_id: Set(self.author.id),
            status: Set(self.status),
            kind: Set(self.kind),
            type_id: Set(self.type_id),
            values_size: Set(self.values_size),
            cover_id: Set(self.cover_id),
            lineage: Set(self.lineage.as_str().into()),
            rank: Set(self.rank),
            is_home: Set(self.is_home),
            noindex: Set(self.noindex),
            default_locale: Set(self.default_locale.clone()),
            published_at: Set(self.published_at),
            expires_at: Set(self.expires_at),
            sort_at: Set(self.sort_time()),
            created_at: Set(self.created_at),
            updated_at: Set(self.updated_at),
            ..Default::default()
        }
    }

    /// What permissions are checked against: the article, or one `locale` for a translator of `translates`.
    pub fn edit_target(&self, locale: Option<&Locale>, translates: &[Locale]) -> EditTarget {
        EditTarget {
            owner: self.author.id,
            is_public: self.status.is_public(),
            is_granted: locale.is_some_and(|locale| *locale != self.default_locale && translates.contains(locale)),
        }
    }

    /// The publication date, while the article is published at an address.
    pub fn live_at(&self) -> Option<Time> {
        self.published_at.filter(|_| self.status == Status::Published && self.kind != Kind::Data)
    }

    /// The publication date, while the article is a published post.
    pub fn listed_at(&self) -> Option<Time> {
        self.live_at().filter(|_| self.kind == Kind::Post)
    }

    pub fn sort_time(&self) -> Time {
        self.published_at.unwrap_or(self.created_at)
    }
}
