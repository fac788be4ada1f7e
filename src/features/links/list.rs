//! Lists of links.

use std::cmp::Reverse;

use entity::{article, link, revision, translation};
use percent_encoding::percent_decode_str;
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait, Func},
};

use super::{
    campaigns,
    read::{self, Link, Stored},
    words,
};
use crate::{
    domain::{Actor, Cursor, Field, Page, PageRequest, Result, ShortCode, SiteUrl, Window, parse_all, parse_id},
    features::{App, conditions},
    store::{Direction, constant, keyset},
};

/// The cursor's key for an exact label or destination: after the codes, and before any time.
const EXACT_KEY: i64 = i64::MAX - 2;

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub created_by: Option<String>,
    pub active: Option<bool>,
    pub domain: Option<String>,
    pub campaign: Option<String>,
    /// A short address, or words that are each part of the code, label, campaign or destination. Also the title or the
    /// address of the article that a link follows.
    pub text: Option<String>,
}

/// A parsed request for a list, from which a page and the count are read separately.
pub struct Listing {
    actor: Actor,
    chosen: Condition,
    /// The code that the filter's text spells. Links that have it, in any case, come first.
    code: Option<ShortCode>,
    /// The links whose whole label or destination is the filter's text, which come next.
    exact: Option<Expr>,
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
            let to_article = typed.map(|typed| leads_to_article(app, actor, typed));
            Condition::any().add(words::has_words(text)).add_option(to_article).add_option(as_code).add_option(exactly)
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
        Ok(Self { actor, chosen, code, exact: typed.map(is_exactly), window })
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
        let mut exact_ids = Vec::new();
        if let Some(exact) = &self.exact {
            let after = self.window.after.filter(|after| after.key <= EXACT_KEY);
            if after.is_none_or(|after| after.key == EXACT_KEY) {
                let next =
                    rest.clone().filter(exact.clone()).filter(id.clone().lt(after.map_or(i64::MAX, |after| after.id)));
                let next = next.order_by_desc(link::Column::Id).limit(self.window.size as u64 + 1);
                let found: Vec<Stored> = next.into_partial_model().all(db).await?;
                exact_ids.extend(found.iter().map(|row| row.id));
                rows.extend(found);
            }
            rest = rest.filter(exact.clone().not());
        }
        rows.extend(
            keyset(rest, &self.window, Some(key), id, Direction::Descending)
                .into_partial_model::<Stored>()
                .all(db)
                .await?,
        );
        Ok(self.window.page(read::complete(app, db, self.actor, rows).await?, |Link { stored, .. }| {
            match exact_ids.contains(&stored.id) {
                true => Cursor { key: EXACT_KEY, id: stored.id },
                false => self.cursor(stored),
            }
        }))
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

fn is_exactly(typed: &str) -> Expr {
    let or_empty = |column: link::Column| Func::lower(Func::coalesce([column.into_expr(), constant("")]));
    let is = |column, text: String| or_empty(column).eq(Func::lower(text.replace('\0', "")));
    let address = crate::domain::web_url(typed).map_or(typed.into(), String::from);
    is(link::Column::Label, typed.into()).or(is(link::Column::Destination, address))
}

fn leads_to_article(app: &App, actor: Actor, typed: &str) -> Expr {
    let fits = SiteUrl::parse(typed).map(|url| app.addresses.fits(&url)).unwrap_or_default();
    let names = [
        revision::Column::Title.into_expr(),
        translation::Column::FoldedTitle.into_expr(),
        translation::Column::Slug.into_expr(),
    ];
    let is_meant = Condition::any()
        .add(conditions::has_words(&names, typed))
        .add(translation::Column::Slug.is_in(fits.iter().map(|fit| fit.slug.as_str())));
    // The outer query has joined the link's article.
    let texts = translation::Entity::find().inner_join(revision::Entity).filter(conditions::of_the_article());
    let found = Expr::exists(texts.filter(is_meant).select_only().expr(constant(1)).into_query());
    Condition::all().add(article::Column::Id.is_not_null()).add(conditions::visible(actor)).add(found).into()
}
