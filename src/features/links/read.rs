//! Links as their makers and editors see them.

use entity::{article, link};
use sea_orm::{
    ColumnTrait, DerivePartialModel, EntityTrait, QueryFilter, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait, Func},
};

use super::clicks;
use crate::{
    domain::{Actor, Field, Host, Preference, Result, ShortCode, Status, Time},
    features::{
        App, conditions,
        content::{self, Article},
        destinations::hosts,
        qr,
    },
    store::{Db, constant},
};

#[derive(Clone, Debug)]
pub struct Link {
    pub stored: Stored,
    /// Where the link leads. For an article, that is its address in the default locale, or the short URL while hidden.
    pub destination: String,
    /// The article that the link leads to, if there is one and the caller can see it.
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
    pub query: Option<String>,
    /// The link's domain, which is empty for that of the public URL.
    pub domain: String,
    pub campaign: Option<String>,
    pub forward_utm: bool,
    #[sea_orm(from_expr = "article::Column::Status")]
    article_status: Option<Status>,
    /// The id of the link's article, or of that article's heir.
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

/// A link as a caller names it. Without a `domain`, the link is on the public URL's domain.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    pub code: &'a str,
    pub domain: Option<&'a str>,
}

pub async fn by_code(app: &App, actor: Actor, named: Named<'_>) -> Result<Option<Link>> {
    actor.signed_in()?;
    let db = app.store.read();
    Ok(complete(app, db, actor, find(app, db, actor, named).await?.into_iter().collect()).await?.pop())
}

pub(super) async fn by_ids(app: &App, db: &Db, actor: Actor, ids: Vec<i64>) -> Result<Vec<Link>> {
    let rows = visible(actor).filter(link::Column::Id.is_in(ids)).into_partial_model().all(db).await?;
    complete(app, db, actor, rows).await
}

pub(super) async fn find(app: &App, db: &Db, actor: Actor, named: Named<'_>) -> Result<Option<Stored>> {
    let domain = app.addresses.link_domain(named.domain).field("domain")?;
    let Some(code) = ShortCode::asked(named.code) else { return Ok(None) };
    Ok(visible(actor).filter(matching(domain, &code)).into_partial_model().one(db).await?)
}

pub async fn qr_svg(app: &App, link: &Link) -> Result<String> {
    let address = link.stored.short_url(app);
    app.compute(move || qr::svg(&address)).await?
}

pub async fn qr_png(app: &App, link: &Link) -> Result<Vec<u8>> {
    let address = link.stored.short_url(app);
    app.compute(move || qr::png(&address)).await?
}

impl Stored {
    pub fn short_url(&self, app: &App) -> String {
        app.addresses.short_link(&self.domain, &self.code)
    }

    /// Whether its domain is still one of this server's.
    pub fn is_served(&self, app: &App) -> bool {
        app.addresses.link_domain_of_request(&self.domain) == self.domain
    }

    /// Whether its article was deleted without an heir.
    pub fn is_orphaned(&self) -> bool {
        self.article_status == Some(Status::Deleted) && self.target_id == self.article_id
    }
}

impl Link {
    /// Its destination, unless that is an article that the caller cannot see.
    pub fn leads_to(&self) -> Option<&str> {
        (self.stored.destination.is_some() || self.article.is_some()).then_some(&self.destination)
    }
}

/// Adds what a link's row does not say: whether its host is barred, and where its article is.
pub(super) async fn complete(app: &App, db: &Db, actor: Actor, rows: Vec<Stored>) -> Result<Vec<Link>> {
    let hosts: Vec<_> = rows.iter().map(|row| row.destination.as_deref().and_then(Host::of_stored)).collect();
    let barred = hosts::barred_among(app, db, &hosts.iter().flatten().collect::<Vec<_>>()).await?;
    let article_ids: Vec<_> = rows.iter().filter_map(|row| row.target_id).collect();
    let articles = content::by_ids_in(db, actor, &article_ids, &Preference::default()).await?;
    let now = app.clock.now();
    let links = rows.into_iter().zip(&hosts).map(|(stored, host)| {
        let article = stored.target_id.and_then(|id| articles.get(&id).cloned());
        let is_live = article.as_ref().is_some_and(|article| article.head.status == Status::Published);
        let status = match host {
            _ if !stored.active => LinkStatus::Inactive,
            Some(host) if barred.contains(host) => LinkStatus::Blocked,
            _ if has_expired(stored.expires_at, now) => LinkStatus::Expired,
            None if !is_live => LinkStatus::Waiting,
            _ if !stored.is_served(app) => LinkStatus::Waiting,
            _ => LinkStatus::Active,
        };
        let destination = match (&stored.destination, &article) {
            (Some(destination), _) => destination.clone(),
            (None, Some(Article { text, .. })) => text.url(app),
            (None, None) => stored.short_url(app),
        };
        Link { stored, destination, article, status }
    });
    Ok(links.collect())
}

pub(super) fn has_expired(expires_at: Option<Time>, now: Time) -> bool {
    expires_at.is_some_and(|expiry| expiry <= now)
}

/// Matches the link with exactly this code, else a custom code in any case, else the only imported one in any case.
pub(super) fn matching(domain: &str, code: &ShortCode) -> Expr {
    let on_domain = || link::Entity::find().filter(link::Column::Domain.eq(domain));
    let id_where = |chosen: Expr| -> Expr {
        on_domain().filter(chosen).select_only().column(link::Column::Id).into_query().into()
    };
    let [exact, custom] =
        [link::Column::Code.eq(code.as_str()), link::Column::FoldedCode.eq(code.folded())].map(id_where);
    let imported =
        on_domain().filter(link::Column::LowerCode.eq(code.folded())).filter(link::Column::Imported.into_expr());
    let only = imported.select_only().expr(link::Column::Id.min()).having(link::Column::Id.count().eq(constant(1)));
    link::Column::Id.into_expr().eq(Func::coalesce([exact, custom, only.into_query().into()]))
}

pub(super) fn visible(actor: Actor) -> Select<link::Entity> {
    link::Entity::find()
        .left_join(article::Entity)
        .filter(conditions::within_edit_scope(actor, link::Column::CreatedBy))
}
