//! What the things in a page of events are called today. The log itself holds only their ids.

use std::collections::HashMap;

use entity::{article, link, revision, translation};
use sea_orm::{ColumnTrait, DerivePartialModel, EntityTrait, QueryFilter};

use super::LoggedEvent;
use crate::{
    domain::{Actor, Details, Page, Result},
    features::{App, accounts, conditions},
};

#[derive(Default)]
pub struct Names {
    pub accounts: HashMap<i64, String>,
    /// Titles in the default locale, of those articles that the reader may see.
    pub articles: HashMap<i64, String>,
    /// Each link's domain and code.
    pub links: HashMap<i64, (String, String)>,
}

#[derive(DerivePartialModel)]
#[sea_orm(entity = "translation::Entity")]
struct Title {
    article_id: i64,
    #[sea_orm(from_expr = "revision::Column::Title")]
    title: String,
}

impl Names {
    pub async fn of(app: &App, actor: Actor, events: &Page<LoggedEvent>) -> Result<Self> {
        let (mut account_ids, mut article_ids) = (Vec::new(), Vec::new());
        for event in events.items() {
            account_ids.extend(event.actor_id.into_iter().chain(event.account_id));
            article_ids.extend(event.article_id);
            for (name, from, to) in Details::parse(&event.details).iter() {
                let ids = [from, to].into_iter().filter_map(|id| id.as_str()?.parse::<i64>().ok());
                match name {
                    "authorId" => account_ids.extend(ids),
                    "articleId" | "redirectTo" | "parentId" => article_ids.extend(ids),
                    _ => {}
                }
            }
        }
        let db = app.store.read();
        let titles = translation::Entity::find()
            .inner_join(article::Entity)
            .inner_join(revision::Entity)
            .filter(article::Column::Id.is_in(article_ids))
            .filter(conditions::is_default_translation())
            .filter(conditions::visible_or_deleted(actor));
        let titles = titles.into_partial_model::<Title>().all(db).await?;
        let links =
            link::Entity::find().filter(link::Column::Id.is_in(events.items().filter_map(|event| event.link_id)));
        Ok(Self {
            accounts: accounts::authors(app, &account_ids).await?.into_iter().map(|(id, one)| (id, one.name)).collect(),
            articles: titles.into_iter().map(|row| (row.article_id, row.title)).collect(),
            links: links.all(db).await?.into_iter().map(|link| (link.id, (link.domain, link.code))).collect(),
        })
    }
}
