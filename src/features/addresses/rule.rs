//! One stored redirect.

use entity::redirect;
use sea_orm::ActiveValue::{NotSet, Set};

use crate::domain::{Details, Extras, Locale, SiteUrl};

#[derive(Clone, Debug)]
pub struct Rule {
    pub(super) key: i64,
    pub source: SiteUrl,
    pub target: Target,
    pub permanent: bool,
    pub(super) is_imported: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Article {
        id: i64,
        locale: Option<Locale>,
        extras: Extras,
    },
    /// A path on the site's main host, or else a URL.
    Address(SiteUrl),
    Gone,
}

impl Rule {
    pub(super) fn read(row: redirect::Model) -> Option<Self> {
        let target = match (row.article_id, row.target.as_deref().and_then(SiteUrl::parse)) {
            (Some(id), url) => {
                Target::Article { id, locale: row.locale, extras: url.map(|url| url.extras).unwrap_or_default() }
            }
            (None, url) => url.map_or(Target::Gone, Target::Address),
        };
        let source = SiteUrl::parse(&row.source)?;
        Some(Self { key: row.source_key, source, target, permanent: row.permanent, is_imported: row.imported })
    }

    pub(super) fn row(&self) -> redirect::ActiveModel {
        let target = match &self.target {
            Target::Article { extras, .. } => (*extras != Extras::default()).then(|| format!("/{extras}")),
            other => other.address(),
        };
        redirect::ActiveModel {
            id: NotSet,
            source_key: Set(self.key),
            permanent: Set(self.permanent),
            target_key: Set(self.target.key()),
            article_id: Set(self.target.article_id()),
            locale: Set(self.target.locale().cloned()),
            imported: Set(self.is_imported),
            source: Set(self.source.to_string()),
            target: Set(target),
        }
    }
}

impl Target {
    pub fn article_id(&self) -> Option<i64> {
        if let Self::Article { id, .. } = self { Some(*id) } else { None }
    }

    pub fn locale(&self) -> Option<&Locale> {
        if let Self::Article { locale, .. } = self { locale.as_ref() } else { None }
    }

    pub fn address(&self) -> Option<String> {
        if let Self::Address(url) = self { Some(url.to_string()) } else { None }
    }

    /// The key of the source whose rule could replace this target whole. Other chains are followed on request.
    pub(super) fn key(&self) -> Option<i64> {
        match self {
            Self::Address(url) if url.origin.is_none() && !url.is_prefix() && url.extras.fragment.is_none() => {
                Some(url.key())
            }
            _ => None,
        }
    }

    pub(super) fn change(before: Option<&Self>, after: Option<&Self>) -> Details {
        Details::new()
            .changed("to", before.and_then(Self::address), after.and_then(Self::address))
            .changed("articleId", before.and_then(Self::article_id), after.and_then(Self::article_id))
            .changed("locale", before.and_then(Self::locale), after.and_then(Self::locale))
            .changed("gone", before == Some(&Self::Gone), after == Some(&Self::Gone))
    }
}
