//! Making links.

use entity::link;
use futures_util::future::join_all;
use sea_orm::{ActiveModelTrait, ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, SelectExt};

use super::{
    Link, MAX_CAMPAIGN_CHARS, MAX_LABEL_CHARS, read, words,
    write::{parse_article, parse_query},
};
use crate::{
    domain::{
        Action, Actor, Details, Error, Event, EventType, Field, Message, Problem, Quota, Result, ShortCode, Time,
        message, parse_all, text,
    },
    features::{App, content, destinations},
    store::{Write, quota},
};

const MAX_DRAWS: usize = 5;
const MAX_AT_ONCE: usize = 100;

/// The input for a link, which has either a `destination` or an `article_id`.
#[derive(Clone, Default)]
pub struct NewLink {
    pub article_id: Option<String>,
    /// A query string to append to the article's address.
    pub query: Option<String>,
    pub destination: Option<String>,
    pub domain: Option<String>,
    pub code: Option<String>,
    pub label: Option<String>,
    pub campaign: Option<String>,
    pub forward_utm: bool,
    pub expires_at: Option<String>,
}

/// A link that has passed all the checks that need no lock.
pub(super) struct Checked {
    custom: Option<ShortCode>,
    row: link::ActiveModel,
}

pub async fn create(app: &App, actor: Actor, new: NewLink) -> Result<Link> {
    create_all(app, actor, vec![new]).await?.pop().ok_or(Error::NotFound("short link"))
}

/// Creates all the links or none, and returns them in the order given.
pub async fn create_all(app: &App, actor: Actor, all: Vec<NewLink>) -> Result<Vec<Link>> {
    let action = if all.iter().any(|new| new.code.is_some()) { Action::ChooseCode } else { Action::MakeLinks };
    let (caller, count) = (actor.require(action)?, all.len());
    if count > MAX_AT_ONCE {
        return Err(Problem::limit(MAX_AT_ONCE, message!("too-many-links", max = MAX_AT_ONCE)).at("inputs"));
    }
    let numbered = |index: usize| move |error| if count > 1 { with_number(error, index + 1) } else { error };
    let checked = join_all(all.into_iter().map(|new| check(app, new))).await.into_iter().enumerate();
    let checked = checked.map(|(index, one)| one.map_err(numbered(index))).collect::<Result<Vec<_>>>()?;
    let (mut write, mut ids) = (app.write_for(actor, action).await?, Vec::new());
    for (index, one) in checked.into_iter().enumerate() {
        quota::spend(&write, Quota::Links, app.config.links_per_hour).await?;
        ids.push(store(&mut write, one, caller.id).await.map_err(numbered(index))?);
    }
    let mut links = read::by_ids(app, write.db(), write.actor(), ids).await?;
    links.sort_by_key(|link| link.stored.id);
    write.commit().await.map(|()| links)
}

pub(super) async fn check(app: &App, new: NewLink) -> Result<Checked> {
    let article_id = match (&new.destination, &new.article_id) {
        (None, None) => Err(Problem::required().at("destination")),
        (destination, id) => parse_article(id.as_deref(), destination.is_some()),
    };
    parse_all! {
        destination = destinations::check_if_given(app, new.destination.as_deref()).await,
        article_id = article_id,
        query = parse_query(&new.query.unwrap_or_default(), new.article_id.is_some()).field("query"),
        domain = app.addresses.link_domain(new.domain.as_deref()).field("domain"),
        custom = new.code.as_deref().map(ShortCode::parse_custom).field("code"),
        label = text::optional(&new.label.unwrap_or_default(), MAX_LABEL_CHARS).field("label"),
        campaign = text::optional(&new.campaign.unwrap_or_default(), MAX_CAMPAIGN_CHARS).field("campaign"),
        expires_at = new.expires_at.as_deref().map(Time::parse).field("expiresAt"),
    }
    let row = link::ActiveModel {
        domain: Set(domain.into()),
        folded_code: Set(custom.as_ref().map(ShortCode::folded)),
        destination: Set(destination.map(|destination| destination.as_str().into())),
        article_id: Set(article_id),
        query: Set(query),
        label: Set(label),
        campaign: Set(campaign),
        forward_utm: Set(new.forward_utm),
        expires_at: Set(expires_at),
        active: Set(true),
        earlier_clicks: Set(0),
        ..Default::default()
    };
    Ok(Checked { custom, row })
}

async fn store(write: &mut Write, Checked { custom, row }: Checked, creator: i64) -> Result<i64> {
    if let Some(id) = *row.article_id.as_ref() {
        content::ensure_linkable(write, id).await?;
    }
    let code = match custom {
        Some(code) if is_taken(write, row.domain.as_ref(), &code).await? => return Err(taken(&code)),
        Some(code) => code,
        None => draw_code(write, row.domain.as_ref()).await?,
    };
    let now = write.now;
    insert(write, &code, creator, now, row).await
}

/// Inserts a link, with the columns that every new one starts with, and emits its event.
pub(super) async fn insert(
    write: &mut Write,
    code: &ShortCode,
    creator: i64,
    at: Time,
    row: link::ActiveModel,
) -> Result<i64> {
    let mut row = link::ActiveModel {
        code: Set(code.as_str().into()),
        lower_code: Set(code.folded()),
        campaign_key: Set(row.campaign.as_ref().as_deref().map(words::campaign_key)),
        locked: Set(false),
        created_by: Set(creator),
        created_at: Set(at),
        pointed_by: Set(creator),
        pointed_at: Set(at),
        ..row
    };
    words::fold(&mut row);
    let link = row.insert(write.db()).await?;
    let details = Details::new()
        .added("code", link.code)
        .added("domain", Some(link.domain).filter(|domain| !domain.is_empty()))
        .added("destination", link.destination)
        .added("articleId", link.article_id)
        .added("query", link.query)
        .added("label", link.label)
        .added("campaign", link.campaign)
        .changed("forwardUtm", false, link.forward_utm)
        .added("expiresAt", link.expires_at);
    write.emit(Event::link(EventType::LinkCreated, link.id).with(details));
    Ok(link.id)
}

pub(super) fn taken(code: &ShortCode) -> Error {
    Error::Conflict { field: "code", message: message!("code-taken", code = code.as_str()) }
}

/// No new code may differ from another of its domain by case alone.
async fn is_taken(write: &Write, domain: &str, code: &ShortCode) -> Result<bool> {
    let alike = link::Entity::find().filter(link::Column::LowerCode.eq(code.folded()));
    Ok(alike.filter(link::Column::Domain.eq(domain)).exists(write.db()).await?)
}

async fn draw_code(write: &Write, domain: &str) -> Result<ShortCode> {
    for _ in 0..MAX_DRAWS {
        let code = ShortCode::random();
        if !is_taken(write, domain, &code).await? {
            return Ok(code);
        }
    }
    Err(Error::internal("every random code that was drawn is taken"))
}

/// Adds the link's number to an error, to say which of several links it is about.
fn with_number(mut error: Error, number: usize) -> Error {
    let add_number = |said: &mut Message| *said = message!("of-one-link", number = number, said = said);
    match &mut error {
        Error::Invalid(fields) => fields.iter_mut().for_each(|field| add_number(&mut field.problem.message)),
        Error::Conflict { message, .. } => add_number(message),
        _ => {}
    }
    error
}
