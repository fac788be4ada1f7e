//! A field that names an article or a file, and the suggestions for it.

use askama::Template;
use axum::response::Response;

use super::{
    form::Form,
    ui::{Ui, render},
};
use crate::{
    domain::{Field, PageRequest, Preference, Problem, Result, Status, message, model::Id, search::fold_text},
    features::{
        addresses::{self, Lookup},
        articles::{Filter, Listing, Order, TypeFilter},
        content::{self, Article},
        media,
    },
};

const SUGGESTIONS: usize = 8;

/// The articles that a field can name.
#[derive(Clone, Copy)]
pub enum Among {
    WithAddress,
    All,
    OfType(Id),
}

#[derive(Template)]
#[template(path = "console/picker.html")]
struct Suggestions<'a> {
    ui: &'a Ui,
    all: Vec<Suggestion>,
}

struct Suggestion {
    /// What choosing it puts in the field.
    value: String,
    name: String,
    detail: String,
    picture: Option<String>,
}

/// Suggests what the parameter `for` names to the page's script as the user types: a file, a reference, a link, or a slug.
pub async fn suggest(ui: Ui) -> Result<Response> {
    let (typed, purpose) = (ui.parameter("q").trim(), ui.parameter("for"));
    if purpose == "file" {
        let files =
            media::library(&ui.app, ui.actor, typed, false, PageRequest::forward(Some(SUGGESTIONS as i32), None))
                .await?;
        let all = files.items().map(|file| Suggestion {
            value: format!("{} #{}", file.name, file.id),
            name: file.name.clone(),
            detail: String::new(),
            picture: file.kind.is_image().then(|| ui.thumbnail(file, 160)),
        });
        return Ok(render(Suggestions { ui: &ui, all: all.collect() }));
    }
    let among = match (purpose, ui.parameter("of").parse()) {
        ("reference", Ok(id @ 1..)) => Among::OfType(id),
        ("reference", _) => Among::All,
        _ => Among::WithAddress,
    };
    let mut articles = by_title(&ui, typed, among).await?;
    if articles.is_empty() {
        articles.extend(by_slug(&ui, typed).await?);
    }
    let ids = Vec::from_iter(articles.iter().take(SUGGESTIONS).map(|one| one.head.id));
    let mut served =
        content::by_ids(&ui.app, ui.actor, &ids, &Preference::of_header(Some(ui.parameter("locale").as_bytes())))
            .await?;
    let all = ids.iter().filter_map(|id| served.remove(id)).map(|Article { head, text, .. }| Suggestion {
        value: match purpose {
            "reference" => format!("{} #{}", text.revision.title, head.id),
            "link" => text.url(&ui.app),
            _ => text.slug.to_string(),
        },
        detail: ui.status(&head.status).into(),
        name: text.revision.title,
        picture: None,
    });
    Ok(render(Suggestions { ui: &ui, all: all.collect() }))
}

/// The article that the field `name` names, if that is filled in.
pub async fn picked(ui: &Ui, form: &Form, name: &'static str) -> Result<Option<Article>> {
    let Some(typed) = form.given(name) else { return Ok(None) };
    find(ui, &typed, Among::WithAddress).await?.map(Some).field(name)
}

/// The article that has `typed` as its very slug, else as its title, else as an old slug, else as words of its title.
pub async fn find(ui: &Ui, typed: &str, among: Among) -> Result<Result<Article, Problem>> {
    let (typed, named) = (typed.trim(), by_slug(ui, typed.trim()).await?);
    if let Some(article) = named.clone().filter(|own| own.text.slug.as_str() == typed) {
        return Ok(Ok(article));
    }
    let mut found = by_title(ui, typed, among).await?;
    if found.first().is_some_and(|first| has_title(first, typed)) {
        found.retain(|own| has_title(own, typed));
    } else if let Some(article) = named {
        return Ok(Ok(article));
    }
    let slugs = Vec::from_iter(found.iter().take(SUGGESTIONS).map(|one| one.text.slug.as_str())).join(", ");
    Ok(match found.len() {
        0 => Err(Problem::invalid(message!("article-unknown"))),
        1 => Ok(found.remove(0)),
        _ => Err(Problem::invalid(message!("article-ambiguous", slugs = slugs))),
    })
}

fn has_title(article: &Article, typed: &str) -> bool {
    fold_text(&article.text.revision.title) == fold_text(typed)
}

async fn by_slug(ui: &Ui, slug: &str) -> Result<Option<Article>> {
    Ok(match addresses::by_slug(&ui.app, ui.actor, slug, Preference::default(), Default::default()).await? {
        Some(Lookup::Current(article) | Lookup::Moved { article, .. }) => Some(article),
        _ => None,
    })
}

/// The articles that have `words` as their whole title, and then those that have them in it.
async fn by_title(ui: &Ui, words: &str, among: Among) -> Result<Vec<Article>> {
    let of_type = if let Among::OfType(id) = among { ui.app.model().by_id(id).map(TypeFilter::of) } else { None };
    let with_data = !matches!(among, Among::WithAddress);
    let filter = Filter {
        status: Status::NOT_DELETED.into(),
        title: Some(words.into()),
        of_type,
        with_data,
        ..Default::default()
    };
    let mut all = Vec::<Article>::new();
    for is_whole_title in [true, false] {
        let first = PageRequest::forward(Some(SUGGESTIONS as i32), None);
        let listing = Listing::new(
            ui.actor,
            Ok(Preference::default()),
            Filter { is_whole_title, ..filter.clone() },
            Order::RecentlyUpdated,
            first,
        )?;
        for article in listing.page(&ui.app).await?.items() {
            all.extend(all.iter().all(|own| own.head.id != article.head.id).then(|| article.clone()));
        }
    }
    all.sort_by_key(|own| !has_title(own, words));
    Ok(all)
}
