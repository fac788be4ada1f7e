//! A field that names an article, by its slug or by words of its title.

use askama::Template;
use axum::response::Response;

use super::{
    form::Form,
    ui::{Ui, render},
};
use crate::{
    domain::{PageRequest, Preference, Problem, Result, Status, message, search::fold_text},
    features::{
        addresses::{self, Lookup},
        articles::{Filter, Listing, Order},
        content::Article,
    },
};

const SUGGESTIONS: i32 = 8;

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"{% for one in articles %}<li><button type="button" value="{{ one.text.slug }}"><bdi>{{ one.text.revision.title }}</bdi>
        <small>{{ ui.status(one.head.status) }}</small></button></li>{% else %}<li class="empty">{{ ui.t("no-articles-here") }}</li>{% endfor %}"#
)]
struct Suggestions<'a> {
    ui: &'a Ui,
    articles: Vec<Article>,
}

/// Suggests articles to the page's script as the user types.
pub async fn suggest(ui: Ui) -> Result<Response> {
    let typed = ui.parameter("q").trim();
    let mut articles = by_title(&ui, typed).await?;
    if articles.is_empty() {
        articles.extend(by_slug(&ui, typed).await?);
    }
    Ok(render(Suggestions { ui: &ui, articles }))
}

/// The article that the field `name` names, if that is filled in.
pub async fn picked(ui: &Ui, form: &Form, name: &'static str) -> Result<Option<Article>> {
    let Some(typed) = form.given(name) else { return Ok(None) };
    if let Some(article) = by_slug(ui, typed.trim()).await? {
        return Ok(Some(article));
    }
    let mut found = by_title(ui, &typed).await?;
    let is_exact = |article: &Article| fold_text(&article.text.revision.title) == fold_text(typed.trim());
    if found.iter().any(is_exact) {
        found.retain(is_exact);
    }
    let slugs = found.iter().map(|one| one.text.slug.as_str()).collect::<Vec<_>>().join(", ");
    match found.len() {
        0 => Err(Problem::invalid(message!("article-unknown")).at(name)),
        1 => Ok(found.pop()),
        _ => Err(Problem::invalid(message!("article-ambiguous", slugs = slugs)).at(name)),
    }
}

async fn by_slug(ui: &Ui, slug: &str) -> Result<Option<Article>> {
    Ok(match addresses::by_slug(&ui.app, ui.actor, slug, Preference::default(), Default::default()).await? {
        Some(Lookup::Current(article) | Lookup::Moved { article, .. }) => Some(article),
        _ => None,
    })
}

async fn by_title(ui: &Ui, words: &str) -> Result<Vec<Article>> {
    let filter = Filter { status: Status::NOT_DELETED.into(), title: Some(words.into()), ..Default::default() };
    let first = PageRequest::forward(Some(SUGGESTIONS), None);
    let listing = Listing::new(ui.actor, Ok(Preference::default()), filter, Order::RecentlyUpdated, first)?;
    Ok(listing.page(&ui.app).await?.items().cloned().collect())
}
