//! One write to one article: who may make it, and all that follows from it.

use entity::article;
use sea_orm::{ActiveValue::Set, EntityTrait};

use super::{Article, Head, history, read, visibility};
use crate::{
    domain::{Actor, Error, Locale, Preference, Result, Status},
    features::{
        App, accounts,
        webhooks::{self, Event},
    },
    store::{Change, Columns, Db, Lock, Sql, Write, sql},
};

pub struct Edit<'a> {
    pub app: &'a App,
    pub write: Write,
    pub editor_id: i64,
    /// The article as it will be stored.
    pub head: Head,
    actor: Actor,
    was: Status,
    changed: bool,
}

impl<'a> Edit<'a> {
    /// Takes the lock, and the article if `actor` may edit it.
    pub async fn open(app: &'a App, actor: Actor, id: i64) -> Result<Self> {
        Self::open_where(app, actor, sql!("a.id = ? AND ?", id, visibility::visible(actor)), "article").await
    }

    /// `chosen` is a condition on `articles a` that includes the visibility rule, and names a `what`.
    pub async fn open_where(app: &'a App, actor: Actor, chosen: Sql, what: &'static str) -> Result<Self> {
        let write = app.store.write(Lock::State).await?;
        let head = editable(&write, actor, chosen).await?.ok_or(Error::NotFound(what))?;
        Self::of(app, actor, write, head)
    }

    /// For an article that was read under the lock that `write` holds.
    pub fn of(app: &'a App, actor: Actor, write: Write, head: Head) -> Result<Self> {
        Ok(Self { app, write, editor_id: actor.signed_in()?.id, was: head.status, head, actor, changed: false })
    }

    /// Begins a draft, which needs its default translation before the commit.
    pub async fn create(app: &'a App, actor: Actor, write: Write, default_locale: Locale) -> Result<Self> {
        let (author, now) = (accounts::find(&write, actor.signed_in()?.id).await?.into(), write.now);
        let mut head = Head {
            id: 0,
            status: Status::Draft,
            default_locale,
            author,
            published_at: None,
            created_at: now,
            updated_at: now,
        };
        head.id = article::Entity::insert(row(&head)).exec(&*write).await?.last_insert_id;
        Self::of(app, actor, write, head)
    }

    /// Notes a real change. Without one, the commit leaves no trace.
    pub fn touch(&mut self) {
        self.changed = true;
    }

    pub fn is_touched(&self) -> bool {
        self.changed
    }

    /// Notes a change to where an old or gone slug leads, which the public sees whatever the article's status.
    pub fn touch_addresses(&mut self) {
        self.touch();
        self.write.record(Change::Content);
    }

    pub async fn commit(mut self) -> Result<()> {
        self.settle().await?;
        self.write.commit().await
    }

    /// Commits, and returns the article as this write left it: in `locale`, or else its default one.
    pub async fn commit_and_read(mut self, locale: Option<Locale>) -> Result<Article> {
        self.settle().await?;
        let (id, wanted) = (self.head.id, locale.map(Preference::of).unwrap_or_default());
        let guesses = read::guesses(&self.write, sql!("articles"), &wanted, sql!("WHERE a.id = ?", id)).await?;
        let article = read::serve(&self.write, self.actor, guesses, &wanted).await?.remove(&id);
        self.write.commit().await?;
        article.ok_or(Error::NotFound("article"))
    }

    /// Stores the head, and brings everything that depends on the article's state in line with it.
    pub async fn settle(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.changed) {
            return Ok(());
        }
        let id = self.head.id;
        self.head.updated_at = self.write.now;
        article::Entity::update(article::ActiveModel { id: Set(id), ..row(&self.head) }).exec(&*self.write).await?;
        let is_published = self.head.status == Status::Published;
        if is_published || self.was == Status::Published {
            self.write.record(Change::Content);
            let live_at = self.head.published_at.filter(|_| is_published).map(|time| time.0);
            let copy = sql!(
                "UPDATE translations SET live_at = ? WHERE article_id = ? AND live_at IS DISTINCT FROM ?",
                live_at,
                id,
                live_at
            );
            self.write.run(copy).await?;
        }
        if is_published {
            let make_public = sql!(
                "UPDATE slugs SET public = TRUE
                 WHERE NOT public AND slug IN (SELECT slug FROM translations WHERE article_id = ?)",
                id
            );
            self.write.run(make_public).await?;
        }
        self.announce().await?;
        self.was = self.head.status;
        Ok(())
    }

    async fn announce(&self) -> Result<()> {
        let event = match (self.was, self.head.status) {
            (Status::Published, Status::Published) => Event::Updated,
            (_, Status::Published) => Event::Published,
            (_, Status::Deleted) => Event::Deleted,
            (Status::Published, _) => Event::Unpublished,
            _ => return Ok(()),
        };
        self.announce_for(self.head.id, event).await
    }

    pub async fn announce_for(&self, article_id: i64, event: Event) -> Result<()> {
        if !webhooks::any(&self.write).await? {
            return Ok(());
        }
        match history::public_urls(self.app, &self.write, article_id).await? {
            // A draft that the public never saw.
            urls if urls.is_empty() => Ok(()),
            urls => webhooks::announce(&self.write, event, article_id, urls).await,
        }
    }
}

/// The article that `chosen` names, if any, and an error if `actor` may see it but not edit it.
pub async fn editable(db: &Db, actor: Actor, chosen: Sql) -> Result<Option<Head>> {
    let select =
        sql!("SELECT ? FROM articles a JOIN accounts u ON u.id = a.author_id WHERE ?", Head::columns(), chosen);
    let head = db.rows(select).await?.first().map(|row| Head::read(&mut Columns::of(row))).transpose()?;
    head.map(|head| visibility::ensure_editable(actor, &head).map(|()| head)).transpose()
}

fn row(head: &Head) -> article::ActiveModel {
    article::ActiveModel {
        author_id: Set(head.author.id),
        status: Set(head.status.as_str().into()),
        default_locale: Set(head.default_locale.to_string()),
        published_at: Set(head.published_at.map(|time| time.0)),
        sort_at: Set(head.sort_time().0),
        created_at: Set(head.created_at.0),
        updated_at: Set(head.updated_at.0),
        ..Default::default()
    }
}
