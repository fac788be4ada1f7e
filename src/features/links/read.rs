//! Links as their makers and editors see them.

use sea_orm::FromQueryResult;

use super::hosts;
use crate::{
    domain::{
        Actor, Cursor, Field, Host, Page, PageRequest, Preference, Result, ShortCode, Status, Time, Window, parse_all,
        parse_id,
    },
    features::{
        App,
        articles::{self, Article},
        editable_by,
    },
    store::{Db, Direction, Sql, keyset, sql},
};

#[derive(Clone, Debug)]
pub struct Link {
    pub stored: Stored,
    /// For a link to an article: its address in the default locale, or the short one while it is hidden.
    pub destination: String,
    /// Where the link is to an article that the caller can see.
    pub article: Option<Article>,
    pub status: LinkStatus,
}

#[derive(Clone, Debug, FromQueryResult)]
pub struct Stored {
    pub id: i64,
    pub code: String,
    pub(super) destination: Option<String>,
    pub(super) article_id: Option<i64>,
    pub(super) query: Option<String>,
    /// The link's article, or that one's heir.
    pub target_id: Option<i64>,

    pub label: Option<String>,
    pub active: bool,
    pub locked: bool,
    pub expires_at: Option<Time>,
    pub clicks: i64,
    pub created_by: i64,
    pub created_at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkStatus {
    Active,
    Inactive,
    Expired,
    Blocked,
    Waiting,
}

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub created_by: Option<String>,
    pub active: Option<bool>,
    /// Part of the code, label or destination.
    pub text: Option<String>,
}

/// A parsed request for a list, from which a page and the count are read separately.
pub struct Listing {
    actor: Actor,
    conditions: Sql,
    window: Window,
}

pub async fn by_code(app: &App, actor: Actor, code: &str) -> Result<Option<Link>> {
    actor.signed_in()?;
    Ok(complete(app, actor, find(app.store.read(), actor, code).await?.into_iter().collect()).await?.pop())
}

pub(super) async fn by_ids(app: &App, actor: Actor, ids: Vec<i64>) -> Result<Vec<Link>> {
    complete(app, actor, app.store.read().all(select(sql!("l.id IN ? AND ?", Sql::list(ids), visible(actor)))).await?)
        .await
}

pub(super) async fn find(db: &Db, actor: Actor, code: &str) -> Result<Option<Stored>> {
    let Some(code) = ShortCode::asked(code) else { return Ok(None) };
    db.one(select(sql!("? AND ?", matching(&code), visible(actor)))).await
}

impl Listing {
    pub fn new(actor: Actor, filter: Filter, page: PageRequest) -> Result<Self> {
        actor.signed_in()?;
        parse_all! {
            created_by = filter.created_by.as_deref().map(parse_id).field("createdBy"),
            window = page.parse("links"),
        }
        let conditions = [
            Some(visible(actor)),
            created_by.map(|id| sql!("l.created_by = ?", id)),
            filter.active.map(|active| sql!("l.active = ?", active)),
            filter.text.map(|text| Sql::contains(&["l.code", "l.label", "l.destination"], &text)),
        ];
        Ok(Self { actor, conditions: Sql::join(conditions.into_iter().flatten(), " AND "), window })
    }

    pub async fn page(&self, app: &App) -> Result<Page<Link>> {
        let rest =
            sql!("? ?", self.conditions.clone(), keyset(&self.window, "l.created_at", "l.id", Direction::Descending));
        let links = complete(app, self.actor, app.store.read().all(select(rest)).await?).await?;
        Ok(self.window.page(links, |link| Cursor { key: link.stored.created_at.0, id: link.stored.id }))
    }

    pub async fn count(&self, app: &App) -> Result<i64> {
        app.store.read().count(sql!("FROM links l WHERE ?", self.conditions.clone())).await
    }
}

/// Adds what a link's row does not say: whether its host is barred, and where its article is.
pub(super) async fn complete(app: &App, actor: Actor, rows: Vec<Stored>) -> Result<Vec<Link>> {
    let hosts: Vec<_> = rows.iter().map(|row| row.destination.as_deref().and_then(Host::of_stored)).collect();
    let barred = hosts::barred_among(app, &hosts.iter().flatten().collect::<Vec<_>>()).await?;
    let article_ids: Vec<_> = rows.iter().filter_map(|row| row.target_id).collect();
    let articles = articles::by_ids(app, actor, &article_ids, &Preference::default()).await?;
    let now = app.clock.now();
    let links = rows.into_iter().zip(&hosts).map(|(stored, host)| {
        let article = stored.target_id.and_then(|id| articles.get(&id).cloned());
        let is_live = article.as_ref().is_some_and(|article| article.head.status == Status::Published);
        let status = match host {
            _ if !stored.active => LinkStatus::Inactive,
            Some(host) if barred.contains(host) => LinkStatus::Blocked,
            _ if has_expired(stored.expires_at, now) => LinkStatus::Expired,
            None if !is_live => LinkStatus::Waiting,
            _ => LinkStatus::Active,
        };
        let destination = match (&stored.destination, &article) {
            (Some(destination), _) => destination.clone(),
            (None, Some(Article { text, .. })) => app.addresses.article(&text.locale, &text.slug),
            (None, None) => app.addresses.short_link(&stored.code),
        };
        Link { stored, destination, article, status }
    });
    Ok(links.collect())
}

pub(super) fn has_expired(expires_at: Option<Time>, now: Time) -> bool {
    expires_at.is_some_and(|expiry| expiry <= now)
}

/// The link `l` with exactly this code, or else with this custom code in another case.
pub(super) fn matching(code: &ShortCode) -> Sql {
    sql!(
        "l.id = COALESCE((SELECT id FROM links WHERE code = ?), (SELECT id FROM links WHERE folded_code = ?))",
        code.as_str(),
        code.folded()
    )
}

fn visible(actor: Actor) -> Sql {
    editable_by(actor, "l.created_by")
}

fn select(rest: Sql) -> Sql {
    sql!(
        "SELECT l.*, (SELECT ? FROM articles a WHERE a.id = l.article_id) AS target_id,
           l.earlier_clicks + (SELECT CAST(COALESCE(SUM(clicks), 0) AS BIGINT) FROM link_days WHERE link_id = l.id) AS clicks
         FROM links l WHERE ?",
        articles::self_or_heir(),
        rest
    )
}
