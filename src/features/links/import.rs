//! Takes in links from another shortener, with their codes and counts.

use entity::link;
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{Set, Unchanged},
    ColumnTrait, DerivePartialModel, EntityTrait, QueryFilter, SelectExt,
    sea_query::Expr,
};

use super::{IncomingLink, MAX_CAMPAIGN_CHARS, MAX_LABEL_CHARS, clicks, create};
use crate::{
    domain::{Destination, Details, Error, Event, EventType, Field, Result, ShortCode, Time, parse_all, text},
    features::{App, Imported, accounts::ImportAuthor, destinations},
    store::Write,
};

/// The stored link that has the same code as an incoming one.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "link::Entity")]
struct Present {
    id: i64,
    folded_code: Option<String>,
    destination: Option<String>,
    created_at: Time,
    pointed_at: Time,
    earlier_clicks: i64,
    #[sea_orm(from_expr = "clicks::total()")]
    clicks: i64,
}

/// Imports links in one transaction, and returns an outcome for each. Each is one row. A dry run rolls all back.
pub async fn import(
    app: &App,
    owner: &ImportAuthor,
    links: Vec<IncomingLink>,
    dry_run: bool,
) -> Result<Vec<Result<Imported>>> {
    let mut checked = Vec::new();
    for link in links {
        checked.push(check(app, link, dry_run).await);
    }
    let mut write = app.store.bulk_write().await?;
    let owner = owner.act_in(&mut write).await?;
    let mut outcomes = Vec::new();
    for link in checked {
        outcomes.push(match link {
            Ok((code, destination, link)) => store(&mut write, owner, &code, &destination, link).await?,
            Err(error) => Err(error),
        });
    }
    if !dry_run {
        write.commit().await?;
    }
    Ok(outcomes)
}

async fn check(app: &App, link: IncomingLink, dry_run: bool) -> Result<(ShortCode, Destination, IncomingLink)> {
    parse_all! {
        code = ShortCode::parse_imported(&link.code).field("code"),
        destination = destinations::check_here(app, &link.destination).await,
        label = text::optional(&link.label, MAX_LABEL_CHARS).field("label"),
        campaign = text::optional(&link.campaign, MAX_CAMPAIGN_CHARS).field("campaign"),
    }
    if app.web_risk.is_some()
        && !dry_run
        && !link::Entity::find().filter(same(&link.domain, &code)).exists(app.store.read()).await?
    {
        // An outage of the service fails only this link, and a later run imports it.
        destinations::check_reputation(app, &destination).await.map_err(Error::refused_with)?;
    }
    Ok((
        code,
        destination,
        IncomingLink { label: label.unwrap_or_default(), campaign: campaign.unwrap_or_default(), ..link },
    ))
}

/// The condition for the link that has `code`. Imported codes that differ by case are two links.
fn same(domain: &str, code: &ShortCode) -> Expr {
    let has_code =
        sea_orm::ExprTrait::or(link::Column::Code.eq(code.as_str()), link::Column::FoldedCode.eq(code.folded()));
    sea_orm::ExprTrait::and(has_code, link::Column::Domain.eq(domain))
}

/// The outer error ends the transaction; the inner one is this link's alone.
async fn store(
    write: &mut Write,
    owner: i64,
    code: &ShortCode,
    destination: &Destination,
    link: IncomingLink,
) -> Result<Result<Imported>> {
    let present = link::Entity::find().filter(same(&link.domain, code)).into_partial_model::<Present>();
    match present.one(write.db()).await? {
        Some(present) if present.destination.as_deref() == Some(destination.as_str()) => {
            return catch_up(write, present, link.clicks).await.map(Ok);
        }
        Some(present) if present.folded_code.is_none() && present.pointed_at > present.created_at => {
            return Ok(Ok(Imported::EditedSince));
        }
        Some(_) => return Ok(Err(create::taken(code))),
        None => {}
    }
    let created_at = link.created_at.unwrap_or(write.now).min(write.now);
    let row = link::ActiveModel {
        destination: Set(Some(destination.as_str().into())),
        label: Set(Some(link.label).filter(|label| !label.is_empty())),
        active: Set(link.active),
        forward_utm: Set(link.forward_utm),
        earlier_clicks: Set(link.clicks),
        imported: Set(true),
        expires_at: Set(link.expires_at),
        domain: Set(link.domain),
        campaign: Set(Some(link.campaign).filter(|name| !name.is_empty())),
        ..Default::default()
    };
    create::insert(write, code, owner, created_at, row).await?;
    Ok(Ok(Imported::Created))
}

/// Raises the total to the source's count. Adding the difference would count twice what an export from here holds.
async fn catch_up(write: &mut Write, link: Present, clicks: i64) -> Result<Imported> {
    if clicks <= link.clicks {
        return Ok(Imported::Unchanged);
    }
    let earlier_clicks = Set(link.earlier_clicks + (clicks - link.clicks));
    link::ActiveModel { id: Unchanged(link.id), earlier_clicks, ..Default::default() }.update(write.db()).await?;
    let [from, to] = [link.clicks, clicks].map(|count| i32::try_from(count).unwrap_or(i32::MAX));
    write.emit(Event::link(EventType::LinkUpdated, link.id).with(Details::new().changed("clicks", from, to)));
    Ok(Imported::Updated)
}
