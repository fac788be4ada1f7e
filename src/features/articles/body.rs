//! What a body may be, which depends on its article.

use entity::{article, import};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, SelectExt};

use super::input::TextInput;
use crate::{
    domain::{Actor, Kind, Problem, Result, message, model::Id, parse_article_id, text},
    features::{App, conditions, content::Head},
    store::Db,
};

/// An imported text may be this many times as long as one that is written here.
pub const IMPORT_ALLOWANCE: usize = 10;

#[derive(Clone, Copy)]
pub struct BodyRules {
    pub max_chars: usize,
    pub may_be_empty: bool,
}

pub async fn max_body_chars(app: &App, head: &Head) -> Result<usize> {
    Ok(BodyRules::of_stored(app, app.store.read(), head.id, true).await?.max_chars)
}

/// Only a post without a type needs a body.
pub fn may_be_empty(kind: Kind, type_id: Option<Id>) -> bool {
    kind != Kind::Post || type_id.is_some()
}

impl BodyRules {
    pub fn of_new(app: &App, may_be_empty: bool) -> Self {
        Self { max_chars: app.config.max_body_chars as usize, may_be_empty }
    }

    pub fn of_imported(app: &App, may_be_empty: bool) -> Self {
        Self { max_chars: app.config.max_body_chars as usize * IMPORT_ALLOWANCE, may_be_empty }
    }

    /// The rules for `text` in the article `id`, before its lock is taken.
    pub async fn for_text(app: &App, actor: Actor, id: &str, text: &TextInput) -> Result<Self> {
        Self::read(app, app.store.read(), actor, parse_article_id(id).unwrap_or_default(), text).await
    }

    /// The article is read only for a body that the strictest rules would refuse.
    pub async fn read(app: &App, db: &Db, actor: Actor, id: i64, text: &TextInput) -> Result<Self> {
        let strictest = Self::of_new(app, false);
        if text.body.as_ref().is_none_or(|body| strictest.check(body).is_ok()) {
            return Ok(strictest);
        }
        let visible = article::Entity::find_by_id(id).filter(conditions::visible(actor));
        let Some(row) = visible.one(db).await? else { return Ok(strictest) };
        Self::of_stored(app, db, id, may_be_empty(row.kind, row.type_id)).await
    }

    async fn of_stored(app: &App, db: &Db, id: i64, may_be_empty: bool) -> Result<Self> {
        let is_imported = import::Entity::find().filter(import::Column::ArticleId.eq(id)).exists(db).await?;
        Ok(if is_imported { Self::of_imported(app, may_be_empty) } else { Self::of_new(app, may_be_empty) })
    }

    /// A body is stored exactly as given.
    pub fn parse(self, body: String) -> Result<String, Problem> {
        self.check(&body).map(|()| body)
    }

    pub fn check(self, body: &str) -> Result<(), Problem> {
        if body.trim().is_empty() && !self.may_be_empty {
            return Err(Problem::required());
        }
        let max = self.max_chars;
        text::storable(body)?;
        text::at_most(body, max).map_err(|problem| Problem { message: message!("body-too-long", max = max), ..problem })
    }
}
