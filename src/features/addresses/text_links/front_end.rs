//! The addresses that the front end serves by itself, such as an archive. A link to one is not broken.

use entity::front_end_address::{self, Column, Entity};
use sea_orm::{EntityTrait, IntoActiveModel, PaginatorTrait, QueryOrder};

use crate::{
    domain::{Action, Actor, Details, Event, EventType, Field, Problem, Result, SiteUrl, message},
    features::App,
};

const MAX_ADDRESSES: usize = 1000;

pub async fn list(app: &App, actor: Actor) -> Result<Vec<SiteUrl>> {
    actor.require(Action::WriteArticles)?;
    let rows = Entity::find().order_by_asc(Column::Address).all(app.store.read()).await?;
    Ok(rows.iter().filter_map(|row| SiteUrl::parse(&row.address)).collect())
}

/// Marks an address or a prefix as the front end's own, or takes the mark off. Returns it as it is stored.
pub async fn mark(app: &App, actor: Actor, address: &str, is_own: bool) -> Result<String> {
    actor.require(Action::SetRedirects)?;
    let url = SiteUrl::parse_source(address).field("address")?;
    let mut write = app.write_for(actor, Action::SetRedirects).await?;
    let (db, key) = (write.db(), url.key());
    let before = Entity::find_by_id(key).one(db).await?.map(|row| row.address);
    let address = before.clone().unwrap_or(url.to_string());
    match (&before, is_own) {
        (None, true) if Entity::find().count(db).await? >= MAX_ADDRESSES as u64 => {
            return Err(Problem::limit(MAX_ADDRESSES, message!("too-many-marks", max = MAX_ADDRESSES)).at("address"));
        }
        (None, true) => {
            db.insert_all([front_end_address::Model { key, address: address.clone() }.into_active_model()]).await?
        }
        (Some(_), false) => _ = Entity::delete_by_id(key).exec(db).await?,
        _ => return Ok(address),
    }
    let details = Details::new().changed("address", before, is_own.then_some(&address));
    write.emit(Event::new(EventType::AddressMarked).with(details));
    write.commit().await.map(|()| address)
}
