//! The agents' tools. Each calls a feature with the key's own rights, and none publishes.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    domain::{Action, Actor, Error, Field, Kind, Page, PageRequest, Preference, Problem, Result, Status, message},
    features::{
        App,
        addresses::{self, Answer, text_links},
        articles::{
            self, Filter, Listing, NewArticle, Order, Search, SearchOrder, Staged, TaskFilter, TaskListing, TextInput,
            TypeFilter, elsewhere,
        },
        content::{self, Article, Text},
    },
};

const PAGE_SIZE: i32 = 50;

/// The arguments of every tool. Each tool's schema says which it takes.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Arguments {
    query: String,
    id: Option<String>,
    url: Option<String>,
    locale: Option<String>,
    #[serde(rename = "type")]
    type_name: Option<String>,
    status: Option<String>,
    parent_id: Option<String>,
    missing_locale: Option<String>,
    outdated_locale: Option<String>,
    after: Option<String>,
    note: Option<String>,
    title: Option<String>,
    summary: Option<String>,
    body: Option<String>,
    values: Option<Value>,
    expected_version: Option<i32>,
    default_locale: Option<String>,
    slug: Option<String>,
    folder: Option<String>,
    kind: Option<String>,
    tags: Option<Vec<String>>,
    metadata: Option<Value>,
    cover_id: Option<String>,
    noindex: Option<bool>,
}

pub fn list() -> Vec<Value> {
    serde_json::from_str(include_str!("tools.json")).expect("a test reads it")
}

/// `None` where there is no such tool.
pub async fn call(app: &App, actor: Actor, name: &str, arguments: Value) -> Option<Result<Value>> {
    let tool = list().into_iter().find(|tool| tool["name"] == name)?;
    Some(async { run(app, actor, name, Arguments::parse(&tool["inputSchema"], arguments)?).await }.await)
}

impl Arguments {
    fn parse(schema: &Value, mut given: Value) -> Result<Self> {
        for (name, value) in given.as_object_mut().into_iter().flatten() {
            let Some(own) = schema["properties"].get(name) else {
                return Err(Problem::not_allowed(message!("api-argument-unknown")).at(name.clone()));
            };
            // Models often give an id as a number.
            if own["type"] == "string" && value.is_i64() {
                *value = value.to_string().into();
            }
        }
        let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        match required.find(|name| given[*name].is_null()) {
            Some(name) => Err(Problem::required().at(name.to_owned())),
            None => serde_json::from_value(given).map_err(Error::refused_with),
        }
    }

    fn text(&mut self) -> TextInput {
        TextInput {
            title: self.title.take(),
            summary: self.summary.take().map(Some),
            body: self.body.take(),
            values: self.values.take(),
            slug: self.slug.take(),
            folder: self.folder.take().map(Some),
            metadata: self.metadata.take().map(Some),
            expected_version: self.expected_version,
            ..Default::default()
        }
    }
}

fn choice<T: std::str::FromStr>(given: Option<String>, name: &'static str, choices: &str) -> Result<Option<T>> {
    given
        .map(|own| own.to_lowercase().parse().or(Err(Problem::invalid(message!("value-no-choice", choices = choices)))))
        .field(name)
}

async fn run(app: &App, actor: Actor, tool: &str, mut given: Arguments) -> Result<Value> {
    let (page, text) = (PageRequest::forward(Some(PAGE_SIZE), given.after.take()), given.text());
    Ok(match tool {
        "search" => {
            let search = Search::new(&given.query, given.locale.as_deref(), false, SearchOrder::Relevance, page)?;
            let hits = search.with_drafts_of(actor).page(app).await?;
            json!({ "articles": Vec::from_iter(hits.items().map(|hit| brief(app, &hit.article))) })
        }
        "list_articles" => {
            let model = app.model();
            let filter = Filter {
                status: match choice(given.status, "status", "DRAFT, SCHEDULED, PUBLISHED")? {
                    Some(status) => vec![status],
                    None if actor.allows(Action::WriteArticles) => Status::NOT_DELETED.into(),
                    None => Vec::new(),
                },
                of_type: given.type_name.map(|name| model.article_type(&name).map(TypeFilter::of)).field("type")?,
                parent_id: given.parent_id,
                missing_locale: given.missing_locale,
                outdated_locale: given.outdated_locale,
                ..Default::default()
            };
            let listing = Listing::new(actor, Ok(Preference::default()), filter, Order::RecentlyUpdated, page)?;
            paged("articles", listing.page(app).await?, |article| brief(app, article))
        }
        "read_article" => read(app, actor, given).await?,
        "describe_model" => json!({ "model": app.model().sdl }),
        "list_tasks" => {
            paged("tasks", TaskListing::new(actor, TaskFilter::default(), page)?.page(app).await?, |task| {
                let (article, state) = (brief(app, &task.article), task.stored.state.to_string().to_uppercase());
                json!({ "article": article, "locale": task.stored.locale.as_str(), "state": state, "note": task.stored.note })
            })
        }
        "list_broken_links" => paged(
            "links",
            text_links::broken_links(app, actor, page).await?,
            |link| json!({ "article": brief(app, &link.article), "href": link.href }),
        ),
        "create_draft" => {
            let new = NewArticle {
                kind: choice(given.kind, "kind", "POST, PAGE")?.unwrap_or_default(),
                type_name: given.type_name,
                default_locale: given.default_locale.unwrap_or("en".into()),
                tags: given.tags.unwrap_or_default(),
                cover_id: given.cover_id,
                parent_id: given.parent_id,
                noindex: given.noindex.unwrap_or_default(),
                text,
            };
            brief(app, &articles::create(app, actor, new).await?)
        }
        _ => {
            let [id, locale] = [given.id, given.locale].map(Option::unwrap_or_default);
            let staged = elsewhere::propose(app, actor, &id, &locale, text, given.note.as_deref()).await?;
            json!({ "id": id, "locale": locale, "state": "SUBMITTED", "stagedVersion": staged.version })
        }
    })
}

async fn read(app: &App, actor: Actor, Arguments { id, url, locale, .. }: Arguments) -> Result<Value> {
    let found = match (id, url) {
        (Some(id), None) => content::by_id(app, actor, &id, locale.as_deref(), false).await?,
        (None, Some(url)) => match addresses::resolve(app, actor, &url, None, Default::default()).await? {
            Some(Answer::Current { article, .. } | Answer::Moved { article: Some(article), .. }) => {
                let wanted = locale.as_deref().unwrap_or(article.text.locale.as_str());
                content::by_id(app, actor, &article.head.id.to_string(), Some(wanted), false).await?
            }
            _ => None,
        },
        _ => return Err(Problem::invalid(message!("api-id-or-url")).at("id")),
    };
    let article = found.ok_or(Error::NotFound("article"))?;
    let (Article { head, text, .. }, model) = (&article, app.model());
    let words = |own: &Text| json!({ "title": own.title, "summary": own.summary, "body": own.body, "values": model.as_given(&own.values()) });
    let wanted = locale.unwrap_or(text.locale.to_string());
    let staged = articles::staged_of(app, actor, &[head.id]).await?.remove(&head.id).unwrap_or_default();
    let staged_in = |tag: &str| staged.iter().find(|own| own.locale.as_str().eq_ignore_ascii_case(tag));
    let staged = staged_in(&wanted).or_else(|| staged_in(text.locale.as_str()));
    let translations = content::translations_of(app, actor, &[head.id]).await?.remove(&head.id).unwrap_or_default();
    let mut whole = brief(app, &article);
    whole["defaultLocale"] = head.default_locale.as_str().into();
    whole["locales"] = translations.iter().map(|own| own.locale.as_str()).collect();
    (whole["version"], whole["outdated"]) = (text.revision.version.into(), text.outdated.into());
    whole["text"] = words(&content::whole_text(app, text.revision.id).await?);
    whole["staged"] = staged.map(|Staged { text, .. }| words(text)).into();
    Ok(whole)
}

fn brief(app: &App, Article { head, text, .. }: &Article) -> Value {
    json!({
        "id": head.id.to_string(),
        "locale": text.locale.as_str(),
        "title": text.revision.title,
        "url": (head.kind != Kind::Data).then(|| text.url(app)),
        "status": head.status.as_str().to_uppercase(),
        "type": app.model().type_of(head.type_id).map(|own| &own.name),
    })
}

fn paged<T>(name: &str, page: Page<T>, show: impl Fn(&T) -> Value) -> Value {
    json!({ name: Vec::from_iter(page.items().map(show)), "next": page.next_cursor() })
}
