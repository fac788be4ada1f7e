//! Links as their makers and editors see them.

use entity::{article, link};
use sea_orm::{
    ColumnTrait, Condition, DerivePartialModel, EntityTrait, PaginatorTrait, QueryFilter, QuerySelect, QueryTrait,
    Select,
    sea_query::{Expr, ExprTrait, Func},
};

use super::{clicks, hosts};
use crate::{
    domain::{
        Actor, Cursor, Field, Host, Page, PageRequest, Preference, Result, ShortCode, Status, Time, Window, parse_all,
        parse_id,
    },
    features::{
        App,
        articles::{self, Article},
        conditions,
    },
    store::{Db, Direction, constant, keyset},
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

#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "link::Entity")]
pub struct Stored {
    pub id: i64,
    pub code: String,
    pub(super) destination: Option<String>,
    pub(super) article_id: Option<i64>,
    pub(super) query: Option<String>,
    /// The link's article, or that one's heir.
    #[sea_orm(from_expr = "conditions::self_or_heir()")]
    pub target_id: Option<i64>,
    pub label: Option<String>,
    pub active: bool,
    pub locked: bool,
    pub expires_at: Option<Time>,
    #[sea_orm(from_expr = "clicks::total()")]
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
    /// Words that are each part of the code, label or destination.
    pub text: Option<String>,
}

/// A parsed request for a list, from which a page and the count are read separately.
pub struct Listing {
    actor: Actor,
    chosen: Condition,
    window: Window,
}

pub async fn by_code(app: &App, actor: Actor, code: &str) -> Result<Option<Link>> {
    actor.signed_in()?;
    let db = app.store.read();
    Ok(complete(app, db, actor, find(db, actor, code).await?.into_iter().collect()).await?.pop())
}

pub(super) async fn by_ids(app: &App, db: &Db, actor: Actor, ids: Vec<i64>) -> Result<Vec<Link>> {
    let rows = visible(actor).filter(link::Column::Id.is_in(ids)).into_partial_model().all(db).await?;
    complete(app, db, actor, rows).await
}

pub(super) async fn find(db: &Db, actor: Actor, code: &str) -> Result<Option<Stored>> {
    let Some(code) = ShortCode::asked(code) else { return Ok(None) };
    Ok(visible(actor).filter(matching(&code)).into_partial_model().one(db).await?)
}

impl Stored {
    /// As one segment of a path.
    pub fn segment(&self) -> String {
        ShortCode::encode(&self.code).replace('/', "%2F")
    }
}

impl Listing {
    pub fn new(actor: Actor, filter: Filter, page: PageRequest) -> Result<Self> {
        actor.signed_in()?;
        parse_all! {
            created_by = filter.created_by.as_deref().map(parse_id).field("createdBy"),
            window = page.parse("links"),
        }
        let texts = [link::Column::Code, link::Column::Label, link::Column::FoldedLabel, link::Column::Destination]
            .map(|column| column.into_expr());
        let chosen = Condition::all()
            .add_option(created_by.map(|id| link::Column::CreatedBy.eq(id)))
            .add_option(filter.active.map(|active| link::Column::Active.eq(active)))
            .add_option(filter.text.map(|text| conditions::has_words(&texts, &text)));
        Ok(Self { actor, chosen, window })
    }

    pub async fn page(&self, app: &App) -> Result<Page<Link>> {
        let (db, key, id) = (app.store.read(), link::Column::CreatedAt.into_expr(), link::Column::Id.into_expr());
        let select = keyset(self.select(), &self.window, Some(key), id, Direction::Descending);
        let links = complete(app, db, self.actor, select.into_partial_model().all(db).await?).await?;
        Ok(self.window.page(links, |link| Cursor { key: link.stored.created_at.0, id: link.stored.id }))
    }

    pub async fn count(&self, app: &App) -> Result<u64> {
        Ok(PaginatorTrait::count(self.select(), app.store.read()).await?)
    }

    fn select(&self) -> Select<link::Entity> {
        visible(self.actor).filter(self.chosen.clone())
    }
}

/// Adds what a link's row does not say: whether its host is barred, and where its article is.
pub(super) async fn complete(app: &App, db: &Db, actor: Actor, rows: Vec<Stored>) -> Result<Vec<Link>> {
    let hosts: Vec<_> = rows.iter().map(|row| row.destination.as_deref().and_then(Host::of_stored)).collect();
    let barred = hosts::barred_among(app, db, &hosts.iter().flatten().collect::<Vec<_>>()).await?;
    let article_ids: Vec<_> = rows.iter().filter_map(|row| row.target_id).collect();
    let articles = articles::by_ids_in(db, actor, &article_ids, &Preference::default()).await?;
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
            (None, Some(Article { text, .. })) => text.url(app),
            (None, None) => app.addresses.short_link(&stored.code),
        };
        Link { stored, destination, article, status }
    });
    Ok(links.collect())
}

pub(super) fn has_expired(expires_at: Option<Time>, now: Time) -> bool {
    expires_at.is_some_and(|expiry| expiry <= now)
}

/// The link with exactly this code, else with this custom code in another case, else the only imported one in any case.
pub(super) fn matching(code: &ShortCode) -> Expr {
    let id_where = |chosen: Expr| -> Expr {
        link::Entity::find().filter(chosen).select_only().column(link::Column::Id).into_query().into()
    };
    let [exact, custom] =
        [link::Column::Code.eq(code.as_str()), link::Column::FoldedCode.eq(code.folded())].map(id_where);
    let imported = link::Entity::find()
        .filter(link::Column::LowerCode.eq(code.folded()))
        .filter(link::Column::Imported.into_expr());
    let only = imported.select_only().expr(link::Column::Id.min()).having(link::Column::Id.count().eq(constant(1)));
    link::Column::Id.into_expr().eq(Func::coalesce([exact, custom, only.into_query().into()]))
}

fn visible(actor: Actor) -> Select<link::Entity> {
    link::Entity::find().left_join(article::Entity).filter(conditions::within_reach(actor, link::Column::CreatedBy))
}
