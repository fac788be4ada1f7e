//! Links as their makers and editors see them.

use sea_orm::FromQueryResult;

use crate::{
    domain::{Actor, Cursor, Field, Page, PageRequest, Result, Role, ShortCode, Time, Window, parse_all, parse_id},
    features::App,
    store::{Db, Direction, Sql, keyset, sql},
};

#[derive(Clone, Debug, FromQueryResult)]
pub struct Link {
    pub id: i64,
    pub code: String,
    pub destination: String,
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
    conditions: Sql,
    window: Window,
}

impl Link {
    pub fn status(&self, now: Time) -> LinkStatus {
        match self.expires_at {
            _ if !self.active => LinkStatus::Inactive,
            Some(expiry) if expiry <= now => LinkStatus::Expired,
            _ => LinkStatus::Active,
        }
    }
}

pub async fn by_code(app: &App, actor: Actor, code: &str) -> Result<Option<Link>> {
    actor.signed_in()?;
    find(app.store.read(), actor, code).await
}

pub(super) async fn find(db: &Db, actor: Actor, code: &str) -> Result<Option<Link>> {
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
        Ok(Self { conditions: Sql::join(conditions.into_iter().flatten(), " AND "), window })
    }

    pub async fn page(&self, app: &App) -> Result<Page<Link>> {
        let rest =
            sql!("? ?", self.conditions.clone(), keyset(&self.window, "l.created_at", "l.id", Direction::Descending));
        let links = app.store.read().all(select(rest)).await?;
        Ok(self.window.page(links, |link: &Link| Cursor { key: link.created_at.0, id: link.id }))
    }

    pub async fn count(&self, app: &App) -> Result<i64> {
        app.store.read().count(sql!("FROM links l WHERE ?", self.conditions.clone())).await
    }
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
    match actor.caller() {
        Some(caller) if caller.role >= Role::Editor => sql!("TRUE"),
        Some(caller) if caller.role == Role::Author => sql!("l.created_by = ?", caller.id),
        _ => sql!("FALSE"),
    }
}

fn select(rest: Sql) -> Sql {
    sql!(
        "SELECT l.*, l.earlier_clicks
           + (SELECT CAST(COALESCE(SUM(clicks), 0) AS BIGINT) FROM link_days WHERE link_id = l.id) AS clicks
         FROM links l WHERE ?",
        rest
    )
}
