//! One write to one article: who may make it, and which events it emits.

use std::{collections::BTreeSet, mem};

use entity::{account, article, slug, tag, text_link, translation};
use sea_orm::{
    ActiveValue::Set,
    ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect, QueryTrait, Select, SelectExt,
    sea_query::{Expr, IntoCondition},
};

use super::{head_change::HeadChange, input::TextChange, slug_plan::SlugPlanner, values::checking::TextOf};
use crate::{
    domain::{
        Action, Actor, ChangeType, Details, EditTarget, Error, Event, EventType, Kind, Locale, Preference, Problem,
        PublicChange, Result, Slug, Status, Time, message,
    },
    features::{
        App, accounts,
        addresses::{
            announcements, claims, settings,
            slugs::ArticleSlugs,
            tree::{
                Prefixes, SlugSet,
                branch::{self, OnObstacle},
            },
        },
        conditions,
        content::{Article, Head, Text, serve, text::Saved},
    },
    store::{Db, Lock, Write},
};

pub struct Edit<'a> {
    pub app: &'a App,
    pub write: Write,
    /// The head as it will be stored. Changes to it become events automatically.
    pub head: Head,
    /// Changes outside the head, which are reported in the head's event.
    pub details: Details,
    pub on_obstacle: OnObstacle,
    stored: Head,
    /// The slugs as they were stored, once this write has changed any.
    stored_slugs: Option<SlugSet>,
    /// The article or locale that the edit was opened for, against which permissions are checked.
    target: EditTarget,
    events: Vec<Event>,
}

impl<'a> Edit<'a> {
    /// Takes the lock and reads the article, if `actor` may change all of it.
    pub async fn open(app: &'a App, actor: Actor, id: i64) -> Result<Self> {
        Self::open_for(app, actor, id, None, Action::Save).await
    }

    /// Like [`Self::open`], but for another `action` or for one `locale` alone.
    pub async fn open_for(
        app: &'a App,
        actor: Actor,
        id: i64,
        locale: Option<&Locale>,
        action: fn(EditTarget) -> Action,
    ) -> Result<Self> {
        Self::open_in(app, app.write_as(actor, Lock::State).await?, id, locale, action).await
    }

    /// Like [`Self::open_for`], in a write that holds the lock already.
    pub async fn open_in(
        app: &'a App,
        write: Write,
        id: i64,
        locale: Option<&Locale>,
        action: fn(EditTarget) -> Action,
    ) -> Result<Self> {
        let select =
            article::Entity::find_by_id(id).inner_join(account::Entity).filter(conditions::visible(write.actor()));
        let head = select.into_partial_model::<Head>().one(write.db()).await?.ok_or(Error::NotFound("article"))?;
        let translates = match write.actor().translator() {
            Some(account_id) => accounts::find(write.db(), account_id).await?.translates(),
            None => Vec::new(),
        };
        let edit = Self { target: head.edit_target(locale, &translates), ..Self::of(app, write, head) };
        edit.require(action).map(|()| edit)
    }

    /// Opens the article that `chosen` selects, which must include a visibility rule. `what` names it in `NotFound`.
    pub async fn open_where(
        app: &'a App,
        actor: Actor,
        chosen: impl FnOnce(Actor) -> Condition,
        what: &'static str,
    ) -> Result<Self> {
        let write = app.write_as(actor, Lock::State).await?;
        let head = editable(write.db(), write.actor(), chosen(write.actor())).await?.ok_or(Error::NotFound(what))?;
        Ok(Self::of(app, write, head))
    }

    /// Begins an edit of an article that was read under the lock that `write` holds.
    pub fn of(app: &'a App, write: Write, head: Head) -> Self {
        Self {
            app,
            write,
            on_obstacle: OnObstacle::Refuse,
            stored: head.clone(),
            stored_slugs: None,
            target: head.edit_target(None, &[]),
            head,
            details: Details::new(),
            events: Vec::new(),
        }
    }

    pub fn db(&self) -> &Db {
        self.write.db()
    }

    pub fn stored_listed_at(&self) -> Option<Time> {
        self.stored.listed_at()
    }

    pub fn require(&self, action: fn(EditTarget) -> Action) -> Result<()> {
        self.write.actor().require(action(self.target)).map(drop)
    }

    /// Reads the article's whole row, including the columns that the head lacks.
    pub async fn row(&self) -> Result<article::Model> {
        article::Entity::find_by_id(self.head.id).one(self.db()).await?.ok_or(Error::NotFound("article"))
    }

    /// Records an event about a translation or a slug. Without an event or a changed head, the commit leaves no trace.
    pub fn emit(&mut self, kind: EventType, locale: Option<&Locale>, details: Details) {
        self.events.push(Event { locale: locale.cloned(), details, ..Event::article(kind, self.head.id) });
    }

    pub fn has_changes(&self) -> bool {
        !self.events.is_empty() || !self.head_change().is_empty()
    }

    pub async fn commit(self) -> Result<()> {
        self.finish().await?.commit().await
    }

    /// Commits, and returns the article as this write left it: in `locale`, or else its default one.
    pub async fn commit_and_read(self, locale: Option<Locale>) -> Result<Article> {
        let (id, wanted) = (self.head.id, locale.map(Preference::of).unwrap_or_default());
        let write = self.finish().await?;
        let candidates = serve::candidates(write.db(), article::Entity::find_by_id(id), &wanted).await?;
        let article = serve::serve(write.db(), write.actor(), candidates, &wanted).await?.remove(&id);
        write.commit().await?;
        article.ok_or(Error::NotFound("article"))
    }

    /// Stores the head, updates the rows that follow from it, and emits the events. Returns the write for further use.
    pub async fn finish(self) -> Result<Write> {
        Ok(self.finish_and_count().await?.0)
    }

    /// Like [`Self::finish`], with the number of public addresses that followed a new place or slug of this article.
    pub async fn finish_and_count(mut self) -> Result<(Write, usize)> {
        if !self.has_changes() {
            return Ok((self.write, 0));
        }
        // Each write checks permission first. This check is a safeguard against one that forgets.
        self.require(if self.head.edit_target(None, &[]).is_public { Action::Release } else { Action::Save })?;
        self.head.updated_at = self.write.now;
        let mut head = article::ActiveModel { id: Set(self.head.id), ..self.head.row() };
        if self.head.status == Status::Published && self.stored.status != Status::Published {
            head.public_since = Set(Some(self.write.now));
        }
        article::Entity::update(head).exec_without_returning(self.db()).await?;
        let (is_published, followed) = (self.head.status == Status::Published, self.move_branch().await?);
        if is_published || self.stored.status == Status::Published {
            self.copy_date(self.head.live_at()).await?;
        }
        if self.head.listed_at() != self.stored.listed_at() {
            let copy = tag::Entity::update_many().col_expr(tag::Column::LiveAt, Expr::val(self.head.listed_at()));
            copy.filter(tag::Column::ArticleId.eq(self.head.id)).exec(self.db()).await?;
        }
        if (self.head.status, self.head.sort_time()) != (self.stored.status, self.stored.sort_time()) {
            self.copy_to_links().await?;
        }
        if is_published && self.make_slugs_public(Condition::all()).await? {
            claims::adopt_redirects(self.app, self.db(), &self.slugs().present_claims().await?).await?;
        }
        let (parts, public) = (mem::take(&mut self.events), self.public_change().await?);
        self.head_change().events(parts, public).into_iter().for_each(|event| self.write.emit(event));
        Ok((self.write, followed))
    }

    /// Lets the slugs of the article and its descendants follow whatever this write has changed that they depend on.
    async fn move_branch(&mut self) -> Result<usize> {
        let place = |head: &Head| (head.status, head.is_home, head.lineage.clone(), head.default_locale.clone());
        if self.stored_slugs.is_none() && place(&self.stored) == place(&self.head) {
            return Ok(0);
        }
        let (slugs, last_public) = (self.stored_slugs().await?.clone(), self.row().await?.last_public_slugs);
        if self.stored.status == Status::Published && self.head.status != Status::Published {
            let freeze =
                article::Entity::update_many().col_expr(article::Column::LastPublicSlugs, slugs.to_stored().into());
            freeze.filter(article::Column::Id.eq(self.head.id)).exec(self.db()).await?;
        }
        let before = Prefixes::new(self.stored.is_home, self.stored.status, slugs, last_public.as_deref());
        branch::follow(self.app, &mut self.write, &self.head, before, self.on_obstacle).await
    }

    /// The slugs that this write found. Call it before changing or removing one.
    pub async fn stored_slugs(&mut self) -> Result<&SlugSet> {
        let slugs = match self.stored_slugs.take() {
            Some(slugs) => slugs,
            None => {
                let present = self.slugs().present().await?.into_iter().map(|own| (own.locale, own.slug));
                SlugSet::new(&self.stored.default_locale, present)
            }
        };
        Ok(self.stored_slugs.insert(slugs))
    }

    /// Makes the present slugs of the `chosen` translations public. Returns whether any was not public yet.
    pub async fn make_slugs_public(&self, chosen: impl IntoCondition) -> Result<bool> {
        let present = self.translations().filter(chosen).select_only().column(translation::Column::Slug);
        let update = slug::Entity::update_many()
            .col_expr(slug::Column::Public, true.into())
            .filter(slug::Column::Public.eq(false))
            .filter(slug::Column::Slug.in_subquery(present.into_query()));
        Ok(update.exec(self.db()).await?.rows_affected > 0)
    }

    pub fn translations(&self) -> Select<translation::Entity> {
        translation::Entity::find().filter(translation::Column::ArticleId.eq(self.head.id))
    }

    pub fn slugs(&self) -> ArticleSlugs<'_> {
        ArticleSlugs { app: self.app, write: &self.write, head: &self.head }
    }

    pub fn slug_planner<'s>(&'s self, locale: &'s Locale, saved: Option<&'s Saved>) -> SlugPlanner<'s> {
        SlugPlanner { app: self.app, head: &self.head, locale, saved }
    }

    /// Checks the values that `change` gives for a text of `locale` that is `before`.
    pub async fn settle_values(&self, locale: &Locale, change: &mut TextChange, before: &Text) -> Result<()> {
        TextOf { model: &self.app.model(), head: &self.head, locale }.settle(&self.write, change, before).await
    }

    /// Fails where `text` lacks a value that a public text must have.
    pub fn ensure_whole(&self, locale: &Locale, text: &Text) -> Result<()> {
        TextOf { model: &self.app.model(), head: &self.head, locale }.ensure_whole(text)
    }

    /// The live texts, the default one first.
    pub async fn texts(&self) -> Result<Vec<Saved>> {
        let mut all: Vec<Saved> = Saved::all()
            .filter(translation::Column::ArticleId.eq(self.head.id))
            .into_partial_model()
            .all(self.db())
            .await?;
        all.sort_by_key(|own| (own.translation.locale != self.head.default_locale, own.translation.id));
        Ok(all)
    }

    /// Makes `slug` the present one of `locale`.
    pub async fn take_slug(&mut self, slug: &Slug, locale: &Locale) -> Result<()> {
        self.stored_slugs().await?;
        if let Some(tombstone) = self.slugs().take(slug, locale).await?.filter(|row| row.tombstoned) {
            // Reviving a public slug stops its address from answering "gone", even for a draft, so it is a release.
            if tombstone.public {
                self.require(Action::Release)?;
            }
            self.emit(EventType::SlugRevived, Some(locale), Details::new().added("slug", slug));
        }
        Ok(())
    }

    /// Returns whether the kind is new. If so, call [`Self::ensure_kind_fits`] once the texts are saved.
    pub async fn set_kind(&mut self, kind: Kind) -> Result<bool> {
        let earlier = mem::replace(&mut self.head.kind, kind);
        if earlier != kind {
            settings::note_kind_left(self.app, self.db(), self.head.id, earlier).await?;
        }
        Ok(earlier != kind)
    }

    pub async fn ensure_kind_fits(&self) -> Result<()> {
        if self.head.kind == Kind::Post {
            if self.head.is_home {
                return Err(Problem::not_allowed(message!("home-is-a-top-page")).at("kind"));
            } else if self.head.type_id.is_none()
                && self.texts().await?.iter().any(|own| own.text.body.trim().is_empty())
            {
                return Err(Problem::not_allowed(message!("post-needs-a-body")).at("kind"));
            }
        }
        self.slugs().ensure_addresses_are_free("kind").await
    }

    async fn copy_date(&self, live_at: Option<Time>) -> Result<()> {
        let column = translation::Column::LiveAt;
        let differs = Condition::any().add(column.ne(live_at)).add_option(live_at.map(|_| column.is_null()));
        let copy = translation::Entity::update_many().col_expr(column, Expr::val(live_at));
        copy.filter(translation::Column::ArticleId.eq(self.head.id)).filter(differs).exec(self.db()).await?;
        Ok(())
    }

    async fn copy_to_links(&self) -> Result<()> {
        let own = self.translations().select_only().column(translation::Column::Id);
        let copy = text_link::Entity::update_many()
            .col_expr(text_link::Column::IsPublic, (self.head.status == Status::Published).into())
            .col_expr(text_link::Column::SortAt, self.head.sort_time().into());
        copy.filter(text_link::Column::TranslationId.in_subquery(own.into_query())).exec(self.db()).await?;
        Ok(())
    }

    fn head_change(&self) -> HeadChange<'_> {
        HeadChange { before: &self.stored, after: &self.head, details: &self.details, is_new: false }
    }

    async fn public_change(&self) -> Result<Option<PublicChange>> {
        let kind = match (self.stored.status, self.head.status) {
            (Status::Published, Status::Published) => ChangeType::Updated,
            (_, Status::Published) => ChangeType::Published,
            (_, Status::Deleted) if self.was_ever_public().await? => ChangeType::Deleted,
            (Status::Published, _) => ChangeType::Unpublished,
            _ => return Ok(None),
        };
        let mut urls = announcements::public_urls(self.app, self.db(), &[self.head.id]).await?.remove(&self.head.id);
        if let Some(urls) = urls.as_mut().filter(|_| self.stored.is_home && !self.head.is_home) {
            let present = self.slugs().present().await?;
            urls.extend(BTreeSet::from_iter(
                present.iter().filter_map(|own| self.app.addresses.templates.home(&own.locale)),
            ));
        }
        Ok(urls.map(|urls| PublicChange { kind, urls }))
    }

    /// Whether the article was ever public. An old slug that was only given to a draft does not count.
    pub async fn was_ever_public(&self) -> Result<bool> {
        let known = self.translations().inner_join(slug::Entity).filter(slug::Column::Public.eq(true));
        Ok(self.head.published_at.is_some()
            || self.row().await?.public_since.is_some()
            || known.exists(self.db()).await?)
    }
}

/// The article that `chosen` names, if any, and an error if `actor` may see it but not edit it.
pub async fn editable(db: &Db, actor: Actor, chosen: impl IntoCondition) -> Result<Option<Head>> {
    let select = article::Entity::find().inner_join(account::Entity).filter(chosen);
    let head = select.into_partial_model::<Head>().one(db).await?;
    head.map(|head| actor.require(Action::Edit { owner: head.author.id }).map(|_| head)).transpose()
}
