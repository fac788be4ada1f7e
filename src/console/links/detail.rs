//! One link: its address, its QR code and its clicks.

use askama::Template;
use axum::{
    extract::Path,
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
};

use super::{
    confirm_one_address,
    figures::{self, Figures},
};
use crate::{
    console::{
        action::{Acted, Done, conclude},
        activity::History,
        form::{Form, minute, ticked},
        picker::picked,
        ui::Ui,
    },
    domain::{Action, Error, Problem, Result, message, utm},
    features::links::{self, Link, LinkChanges, LinkStatus, Named, campaigns::Campaign},
};

#[derive(Template)]
#[template(path = "console/links/detail.html")]
struct Detail<'a> {
    ui: &'a Ui,
    form: &'a Form,
    short_url: String,
    link: Link,
    figures: Figures,
    history: History,
}

pub async fn show(ui: Ui, Path(code): Path<String>) -> Result<Response> {
    page(&ui, &code, Form::default()).await
}

pub async fn act(ui: Ui, Path(code): Path<String>, form: Form) -> Result<Response> {
    let acted = perform(&ui, &code, &form).await;
    conclude(&ui, form, acted, |form| page(&ui, &code, form)).await
}

/// Each button of the form saves what was typed in it.
async fn perform(ui: &Ui, code: &str, form: &Form) -> Acted {
    let (app, actor, action) = (&*ui.app, ui.actor, form.get("action"));
    if action == "follow" {
        let article = picked(ui, form, "articleId").await?.ok_or(Problem::required().at("articleId"))?;
        let before = find(ui, code).await?;
        let tracking = before.stored.query.or(utm::of_address(&before.destination));
        let (article_id, query) = (Some(article.head.id.to_string()), Some(tracking.clone()));
        let changes = LinkChanges { article_id, query, ..Default::default() };
        links::update(app, actor, named(ui, code), changes).await?;
        return Ok(Done::new(message!("done-link-follows", title = article.text.revision.title))
            .and(tracking.map(|query| message!("tracking-kept", query = query))));
    }
    let before = find(ui, code).await?;
    let expires_at = match form.edit("expiresAt", &minute(before.stored.expires_at))? {
        _ if action == "never-expire" => Some(None),
        Some(_) => Some(form.future_time("expiresAt", app.clock.now())?.map(|time| time.to_string())),
        None => None,
    };
    let changes = LinkChanges {
        destination: form.edit("destination", before.leads_to().unwrap_or_default())?,
        query: form.patch("query", before.stored.query.as_deref())?,
        label: form.patch("label", before.stored.label.as_deref())?,
        campaign: form.patch("campaign", before.stored.campaign.as_deref())?,
        forward_utm: form.edit("forwardUtm", ticked(before.stored.forward_utm))?.map(|typed| !typed.is_empty()),
        expires_at,
        article_id: None,
    };
    confirm_one_address(form, changes.destination.as_deref())?;
    let patches = [&changes.query, &changes.label, &changes.campaign, &changes.expires_at];
    let has_changed =
        changes.destination.is_some() || changes.forward_utm.is_some() || patches.iter().any(|patch| patch.is_some());
    let mut link = links::update(app, actor, named(ui, code), changes).await?;
    if let "on" | "off" = action {
        link = links::set_active(app, actor, named(ui, code), action == "on").await?;
    }
    let is_switched = (link.stored.active, link.stored.locked) != (before.stored.active, before.stored.locked);
    Ok(Done::unless_unchanged(has_changed || is_switched, message!("done-link", status = ui.link_state(&link))))
}

pub async fn file(ui: Ui, Path((code, name)): Path<(String, String)>) -> Result<Response> {
    let link = find(&ui, &code).await?;
    match name.as_str() {
        "qr.svg" => Ok(([(CONTENT_TYPE, "image/svg+xml")], links::qr_svg(&ui.app, &link).await?).into_response()),
        "qr.png" => Ok(([(CONTENT_TYPE, "image/png")], links::qr_png(&ui.app, &link).await?).into_response()),
        "clicks.csv" => figures::csv(&ui, &Campaign::of_one(&link), Vec::new()).await,
        _ => Err(Error::NotFound("page")),
    }
}

async fn page(ui: &Ui, code: &str, mut form: Form) -> Result<Response> {
    ui.actor.require(Action::MakeLinks)?;
    let link = find(ui, code).await?;
    form.offer("destination", link.leads_to().unwrap_or_default());
    form.offer("expiresAt", &minute(link.stored.expires_at));
    form.offer("forwardUtm", ticked(link.stored.forward_utm));
    for (name, stored) in
        [("label", &link.stored.label), ("campaign", &link.stored.campaign), ("query", &link.stored.query)]
    {
        form.offer(name, stored.as_deref().unwrap_or_default());
    }
    let (short_url, figures) = (link.stored.short_url(&ui.app), Figures::of(ui, &Campaign::of_one(&link)).await?);
    let history = History::of_link(ui, link.stored.id).await?;
    Ok(form.show(Detail { ui, form: &form, history, short_url, link, figures }))
}

fn named<'a>(ui: &'a Ui, code: &'a str) -> Named<'a> {
    Named { code, domain: Some(ui.parameter("domain")).filter(|domain| !domain.is_empty()) }
}

async fn find(ui: &Ui, code: &str) -> Result<Link> {
    links::by_code(&ui.app, ui.actor, named(ui, code)).await?.ok_or(Error::NotFound("short link"))
}
