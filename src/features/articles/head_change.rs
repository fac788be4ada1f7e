//! The events that follow from what a write did to an article's head.

use crate::{
    domain::{Details, Event, EventType, PublicChange, Status},
    features::content::Head,
};

pub struct HeadChange<'a> {
    /// The head before the write. For a new article, this is the draft that it began as.
    pub before: &'a Head,
    pub after: &'a Head,
    /// Changes outside the head, which are reported in the head's event.
    pub details: &'a Details,
    pub is_new: bool,
}

impl HeadChange<'_> {
    pub fn is_empty(&self) -> bool {
        self.attributes().is_empty() && self.timing().is_empty()
    }

    /// Puts the head's events around `parts`, the events of texts and slugs. The last one carries the public change.
    pub fn events(&self, parts: Vec<Event>, public: Option<PublicChange>) -> Vec<Event> {
        let (attributes, timing) = (self.attributes(), self.timing());
        let event = |kind, details| Event::article(kind, self.after.id).with(details);
        let kind = match (self.before.status, self.after.status) {
            (_, Status::Deleted) => {
                return vec![Event { public, ..event(EventType::ArticleDeleted, timing.and(attributes)) }];
            }
            (Status::Deleted, _) => EventType::ArticleRestored,
            (_, Status::Scheduled) => EventType::ArticleScheduled,
            (was, is) if was == is => EventType::ArticleUpdated,
            (_, Status::Published) => EventType::ArticlePublished,
            (_, Status::Draft) => EventType::ArticleUnpublished,
        };
        let first = match self.is_new {
            true => Some(event(EventType::ArticleCreated, attributes)),
            false => (!attributes.is_empty()).then(|| event(EventType::ArticleUpdated, attributes)),
        };
        let last = (!timing.is_empty()).then(|| event(kind, timing));
        let mut all: Vec<_> = first.into_iter().chain(parts).chain(last).collect();
        if let Some(last) = all.last_mut() {
            last.public = public;
        }
        all
    }

    fn attributes(&self) -> Details {
        let Self { before, after, details, .. } = *self;
        details
            .clone()
            .changed("defaultLocale", &before.default_locale, &after.default_locale)
            .changed("authorId", before.author.id, after.author.id)
            .changed("kind", before.kind, after.kind)
            .changed("coverId", before.cover_id, after.cover_id)
            .changed("noindex", before.noindex, after.noindex)
            .changed("home", before.is_home, after.is_home)
            .and(self.expiry(before.status == after.status))
    }

    fn timing(&self) -> Details {
        let Self { before, after, .. } = self;
        let status = Details::new().changed("status", before.status, after.status);
        status
            .changed("publishedAt", before.published_at, after.published_at)
            .and(self.expiry(before.status != after.status))
    }

    /// An expiry that ends with a change of status is part of that event.
    fn expiry(&self, is_wanted: bool) -> Details {
        let change = || Details::new().changed("expiresAt", self.before.expires_at, self.after.expires_at);
        is_wanted.then(change).unwrap_or_default()
    }
}
