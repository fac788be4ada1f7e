//! What a read returns, and the columns that it comes from.

use crate::{
    domain::{Locale, Result, Slug, Status, Time},
    features::accounts::Author,
    store::{Columns, Sql, sql},
};

/// An article in the language that was served.
#[derive(Clone, Debug)]
pub struct Article {
    pub head: Head,
    pub text: Translation,
}

/// What all translations of an article share.
#[derive(Clone, Debug)]
pub struct Head {
    pub id: i64,
    pub status: Status,
    pub default_locale: Locale,
    pub author: Author,
    pub published_at: Option<Time>,
    pub created_at: Time,
    pub updated_at: Time,
}

#[derive(Clone, Debug)]
pub struct Translation {
    pub id: i64,
    pub article_id: i64,
    pub locale: Locale,
    pub slug: Slug,
    pub slug_is_custom: bool,
    /// Whether the default translation has changed since this one was saved.
    pub outdated: bool,
    pub created_at: Time,
    pub updated_at: Time,
    pub revision: Revision,
}

/// One version of a text. Its long parts are read later, by its id, which no edit can change.
#[derive(Clone, Debug)]
pub struct Revision {
    pub id: i64,
    pub version: i32,
    pub title: String,
    pub summary: Option<String>,
    pub body_size: i32,
    pub metadata_size: i32,
    /// Present where the read was told that it is wanted.
    pub body: Option<String>,
}

impl Article {
    /// `12` in the default locale and `12:ja` in another, because client caches merge objects by id.
    pub fn served_id(&self) -> String {
        let Self { head, text } = self;
        if text.locale == head.default_locale { head.id.to_string() } else { format!("{}:{}", head.id, text.locale) }
    }
}

impl Head {
    /// From `articles a` and `accounts u`.
    pub(super) fn columns() -> Sql {
        sql!("a.id, a.status, a.default_locale, u.id, u.name, a.published_at, a.created_at, a.updated_at")
    }

    pub(super) fn read(row: &mut Columns) -> Result<Self> {
        Ok(Self {
            id: row.next()?,
            status: row.next()?,
            default_locale: row.next()?,
            author: Author { id: row.next()?, name: row.next()? },
            published_at: row.next()?,
            created_at: row.next()?,
            updated_at: row.next()?,
        })
    }

    pub fn sort_time(&self) -> Time {
        self.published_at.unwrap_or(self.created_at)
    }
}

impl Translation {
    /// From `translations t` and `revisions r`.
    pub(super) fn columns() -> Sql {
        sql!(
            "t.id, t.article_id, t.locale, t.slug, t.slug_is_custom, t.outdated, t.created_at, t.updated_at, ?",
            Revision::columns()
        )
    }

    /// `None` where an outer join found no translation.
    pub(super) fn read(row: &mut Columns) -> Result<Option<Self>> {
        let Some(id) = row.next()? else { return Ok(None) };
        Ok(Some(Self {
            id,
            article_id: row.next()?,
            locale: row.next()?,
            slug: row.next()?,
            slug_is_custom: row.next()?,
            outdated: row.next()?,
            created_at: row.next()?,
            updated_at: row.next()?,
            revision: Revision::read(row)?,
        }))
    }
}

impl Revision {
    /// From `revisions r`.
    pub(super) fn columns() -> Sql {
        sql!("r.id, r.version, r.title, r.summary, r.body_size, r.metadata_size")
    }

    pub(super) fn read(row: &mut Columns) -> Result<Self> {
        Ok(Self {
            id: row.next()?,
            version: row.next()?,
            title: row.next()?,
            summary: row.next()?,
            body_size: row.next()?,
            metadata_size: row.next()?,
            body: None,
        })
    }
}
