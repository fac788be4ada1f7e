//! What a body may be, which depends on its article.

use entity::{article, import};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, SelectExt};

use super::input::TextInput;
use crate::{
    domain::{Actor, Kind, Problem, Result, message, parse_article_id, text},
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
    Ok(BodyRules::of_stored(app, app.store.read(), head.id, head.kind).await?.max_chars)
}

impl BodyRules {
    pub fn of_new(app: &App, kind: Kind) -> Self {
        Self { max_chars: app.config.max_body_chars as usize, may_be_empty: kind != Kind::Post }
    }

    pub fn of_imported(app: &App, kind: Kind) -> Self {
        let rules = Self::of_new(app, kind);
        Self { max_chars: rules.max_chars * IMPORT_ALLOWANCE, ..rules }
    }

    /// The rules for `text` in the article `id`, before its lock is taken.
    pub async fn for_text(app: &App, actor: Actor, id: &str, text: &TextInput) -> Result<Self> {
        Self::read(app, app.store.read(), actor, parse_article_id(id).unwrap_or_default(), text).await
    }

    /// The article is read only for a body that the strictest rules would refuse.
    pub async fn read(app: &App, db: &Db, actor: Actor, id: i64, text: &TextInput) -> Result<Self> {
        let strictest = Self::of_new(app, Kind::Post);
        if text.body.as_ref().is_none_or(|body| strictest.check(body).is_ok()) {
            return Ok(strictest);
        }
        let visible = article::Entity::find_by_id(id).filter(conditions::visible(actor));
        let Some(kind) = db.value(visible, article::Column::Kind).await? else { return Ok(strictest) };
        Self::of_stored(app, db, id, kind).await
    }

    async fn of_stored(app: &App, db: &Db, id: i64, kind: Kind) -> Result<Self> {
        let is_imported = import::Entity::find().filter(import::Column::ArticleId.eq(id)).exists(db).await?;
        Ok(if is_imported { Self::of_imported(app, kind) } else { Self::of_new(app, kind) })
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
