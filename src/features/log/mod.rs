//! Reading the event log: as an audit log for staff, and as a feed of changes for anyone.

pub mod changes;
mod names;

use entity::{article, event, link};
pub use names::Names;
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect, QueryTrait};
use strum::IntoEnumIterator;

use super::{App, conditions};
use crate::{
    domain::{
        Action, Actor, Cursor, EditScope, EventType, Field, Page, PageRequest, Result, Time, parse_all,
        parse_article_id, parse_id,
    },
    store::{constant, newest_first},
};

pub type LoggedEvent = event::Model;

#[derive(Default)]
pub struct Filter {
    pub article_id: Option<String>,
    pub link_id: Option<String>,
    pub account_id: Option<String>,
    pub actor_id: Option<String>,
    /// The earliest time of an event, inclusive.
    pub since: Option<String>,
}

/// Lists the events that `actor` may read, newest first.
pub async fn events(app: &App, actor: Actor, filter: Filter, page: PageRequest) -> Result<Page<LoggedEvent>> {
    actor.require(Action::ReadEvents)?;
    parse_all! { chosen = filter.condition(), window = page.parse("events") }
    let select = event::Entity::find().filter(readable(actor)).filter(chosen);
    let rows = newest_first(select, &window, event::Column::Id).all(app.store.read()).await?;
    Ok(window.page(rows, |row| Cursor::by_id(row.id)))
}

fn readable(actor: Actor) -> Condition {
    let of_type = Condition::all()
        .add(event::Column::Kind.is_in(EventType::iter().filter(|&kind| actor.may_read(kind))))
        // This condition is spelled like that of the index which leaves these events out, so that the index is used.
        .add(sea_orm::ExprTrait::ne(event::Column::Kind.into_expr(), constant(EventType::ArticleAffected)));
    if actor.edit_scope() == EditScope::All {
        return of_type;
    }
    let articles = article::Entity::find().filter(conditions::editable(actor));
    let links = link::Entity::find().filter(conditions::within_edit_scope(actor, link::Column::CreatedBy));
    of_type.add(
        Condition::any()
            .add(event::Column::ArticleId.in_subquery(articles.select_only().column(article::Column::Id).into_query()))
            .add(event::Column::LinkId.in_subquery(links.select_only().column(link::Column::Id).into_query())),
    )
}

impl Filter {
    fn condition(&self) -> Result<Condition> {
        parse_all! {
            article_id = self.article_id.as_deref().map(parse_article_id).field("articleId"),
            link_id = self.link_id.as_deref().map(parse_id).field("linkId"),
            account_id = self.account_id.as_deref().map(parse_id).field("accountId"),
            actor_id = self.actor_id.as_deref().map(parse_id).field("actorId"),
            since = self.since.as_deref().map(Time::parse).field("since"),
        }
        Ok(Condition::all()
            .add_option(article_id.map(|id| event::Column::ArticleId.eq(id)))
            .add_option(link_id.map(|id| event::Column::LinkId.eq(id)))
            .add_option(account_id.map(|id| event::Column::AccountId.eq(id)))
            .add_option(actor_id.map(|id| event::Column::ActorId.eq(id)))
            .add_option(since.map(|time| event::Column::CreatedAt.gte(time))))
    }
}
