//! Takes in links from another shortener, with their codes and counts.

use entity::link;
use sea_orm::{ActiveValue::Set, EntityTrait};

use super::{destination, read, write};
use crate::{
    domain::{Destination, Field, Result, ShortCode, Time, parse_all, text},
    features::{App, Imported, accounts::Owner},
    store::{Change, Lock, Write, sql},
};

pub struct IncomingLink {
    pub code: String,
    pub destination: String,
    pub label: String,
    pub clicks: i64,
    pub active: bool,
    pub created_at: Option<Time>,
    pub expires_at: Option<Time>,
}

/// One outcome for each link. They share a transaction, in which each is one row. A dry run rolls it back.
pub async fn import(
    app: &App,
    owner: &Owner,
    links: Vec<IncomingLink>,
    dry_run: bool,
) -> Result<Vec<Result<Imported>>> {
    let mut checked = Vec::new();
    for link in links {
        checked.push(check(app, link).await);
    }
    let mut write = app.store.bulk_write(Lock::State).await?;
    let owner = owner.id(&write).await?;
    let mut outcomes = Vec::new();
    for link in checked {
        outcomes.push(match link {
            Ok((code, destination, link)) => store(&write, owner, &code, &destination, link).await?,
            Err(error) => Err(error),
        });
    }
    if !dry_run {
        write.record(Change::Links);
        write.commit().await?;
    }
    Ok(outcomes)
}

async fn check(app: &App, link: IncomingLink) -> Result<(ShortCode, Destination, IncomingLink)> {
    parse_all! {
        code = ShortCode::parse_imported(&link.code).field("code"),
        destination = destination::check(app, &link.destination).await,
        label = text::optional(&link.label, write::MAX_LABEL_CHARS).field("label"),
    }
    Ok((code, destination, IncomingLink { label: label.unwrap_or_default(), ..link }))
}

/// The outer error ends the transaction; the inner one is this link's alone.
async fn store(
    write: &Write,
    owner: i64,
    code: &ShortCode,
    destination: &Destination,
    link: IncomingLink,
) -> Result<Result<Imported>> {
    let holder = sql!(
        "SELECT destination, folded_code IS NULL AND pointed_at > created_at FROM links l WHERE ?",
        read::matching(code)
    );
    match write.value::<(Option<String>, bool)>(holder).await? {
        Some((Some(stored), _)) if stored == destination.as_str() => {
            return catch_up(write, code, link.clicks).await.map(Ok);
        }
        Some((_, true)) => return Ok(Ok(Imported::EditedSince)),
        Some(_) => return Ok(Err(write::taken(code))),
        None => {}
    }
    let created_at = link.created_at.unwrap_or(write.now).min(write.now).0;
    let row = link::ActiveModel {
        destination: Set(Some(destination.as_str().into())),
        label: Set(Some(link.label).filter(|label| !label.is_empty())),
        active: Set(link.active),
        earlier_clicks: Set(link.clicks),
        expires_at: Set(link.expires_at.map(|time| time.0)),
        created_at: Set(created_at),
        pointed_at: Set(created_at),
        ..write::new_row(write, code, owner)
    };
    link::Entity::insert(row).exec_without_returning(&**write).await?;
    Ok(Ok(Imported::Created))
}

/// Raises the total to the source's count. Adding the difference would count twice what an export from here holds.
async fn catch_up(write: &Write, code: &ShortCode, clicks: i64) -> Result<Imported> {
    let counted_here = sql!("(SELECT COALESCE(SUM(clicks), 0) FROM link_days WHERE link_id = l.id)");
    let raise = sql!(
        "UPDATE links AS l SET earlier_clicks = ? - ? WHERE ? AND earlier_clicks + ? < ?",
        clicks,
        counted_here.clone(),
        read::matching(code),
        counted_here,
        clicks,
    );
    Ok(if write.run(raise).await? > 0 { Imported::Updated } else { Imported::Unchanged })
}
