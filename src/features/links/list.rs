//! Lists of links.

use std::cmp::Reverse;

use entity::link;
use percent_encoding::percent_decode_str;
use sea_orm::{ColumnTrait, Condition, PaginatorTrait, QueryFilter, Select, sea_query::ExprTrait};

use super::{
    campaigns,
    read::{self, Link, Stored},
    words,
};
use crate::{
    domain::{Actor, Cursor, Field, Page, PageRequest, Result, ShortCode, Window, parse_all, parse_id},
    features::{App, conditions},
    store::{Direction, constant, keyset},
};

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub created_by: Option<String>,
    pub active: Option<bool>,
    pub domain: Option<String>,
    pub campaign: Option<String>,
    /// A short address, or words that are each part of the code, label, campaign or destination.
    pub text: Option<String>,
}

/// A parsed request for a list, from which a page and the count are read separately.
pub struct Listing {
    actor: Actor,
    chosen: Condition,
    /// The code that the filter's text spells. Links that have it, in any case, come first.
    code: Option<ShortCode>,
    window: Window,
}

impl Listing {
    pub fn new(app: &App, actor: Actor, filter: Filter, page: PageRequest) -> Result<Self> {
        actor.signed_in()?;
        parse_all! {
            created_by = filter.created_by.as_deref().map(parse_id).field("createdBy"),
            domain = filter.domain.as_deref().map(|domain| app.addresses.link_domain(Some(domain))).field("domain"),
            window = page.parse("links"),
        }
        let typed = filter.text.as_deref().map(str::trim);
        let (typed_domain, path) = typed.and_then(|typed| app.addresses.split_short_link(typed)).unzip();
        let code = path.or(typed).and_then(|text| code_in(text.trim_start_matches('/')));
        let matches = path.or(typed).map(|text| {
            // The typed code may be only the start of a link's code.
            let spelled = code.as_ref().filter(|code| code.as_str() != text);
            let as_code =
                spelled.map(|code| conditions::has_words(&[link::Column::LowerCode.into_expr()], code.as_str()));
            let exactly = code.as_ref().map(|code| link::Column::LowerCode.eq(code.folded()));
            Condition::any().add(words::has_words(text)).add_option(as_code).add_option(exactly)
        });
        // The constants let the engines use the indexes of the few links that are off, or on a further domain.
        let on = |domain: &str| {
            let is_further = (!domain.is_empty()).then(|| link::Column::Domain.into_expr().ne(constant("")));
            Condition::all().add(link::Column::Domain.eq(domain)).add_option(is_further)
        };
        let is_active = link::Column::Active.into_expr();
        let chosen = Condition::all()
            .add_option(created_by.map(|id| link::Column::CreatedBy.eq(id)))
            .add_option(filter.active.map(|active| if active { is_active } else { is_active.not() }))
            .add_option(domain.map(on))
            .add_option(typed_domain.map(on))
            .add_option(filter.campaign.as_deref().map(campaigns::is_named))
            .add_option(matches);
        Ok(Self { actor, chosen, code, window })
    }

    pub async fn page(&self, app: &App) -> Result<Page<Link>> {
        let (db, mut rest, mut rows) = (app.store.read(), self.select(), Vec::new());
        if let Some(code) = &self.code {
            rows = self.select().filter(link::Column::LowerCode.eq(code.folded())).into_partial_model().all(db).await?;
            rows.retain(|row| self.window.after.is_none_or(|after| self.cursor(row) < after));
            rows.sort_by_key(|row| Reverse(self.cursor(row)));
            rest = rest.filter(link::Column::LowerCode.ne(code.folded()));
        }
        let (key, id) = (link::Column::CreatedAt.into_expr(), link::Column::Id.into_expr());
        rows.extend(
            keyset(rest, &self.window, Some(key), id, Direction::Descending)
                .into_partial_model::<Stored>()
                .all(db)
                .await?,
        );
        Ok(self.window.page(read::complete(app, db, self.actor, rows).await?, |link| self.cursor(&link.stored)))
    }

    pub async fn count(&self, app: &App) -> Result<u64> {
        Ok(PaginatorTrait::count(self.select(), app.store.read()).await?)
    }

    fn cursor(&self, link: &Stored) -> Cursor {
        let key = match &self.code {
            Some(code) if code.as_str() == link.code => i64::MAX,
            Some(code) if code.folded() == link.code.to_lowercase() => i64::MAX - 1,
            _ => link.created_at.0,
        };
        Cursor { key, id: link.id }
    }

    fn select(&self) -> Select<link::Entity> {
        read::visible(self.actor).filter(self.chosen.clone())
    }
}

fn code_in(path: &str) -> Option<ShortCode> {
    let path = ShortCode::trim_punctuation(path.split(['?', '#']).next()?).trim_end_matches('+');
    ShortCode::asked(&percent_decode_str(path).decode_utf8_lossy())
}
