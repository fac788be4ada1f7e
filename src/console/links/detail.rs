//! One link: its address, its QR code and its clicks.

use askama::Template;
use axum::{
    extract::Path,
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
};

use crate::{
    console::{
        action::{Acted, Done, conclude},
        activity::History,
        form::{Form, minute},
        picker::picked,
        ui::Ui,
    },
    domain::{Action, Error, Problem, Result, Time, message},
    features::links::{self, Link, LinkChanges, LinkStatus, clicks},
};

const CHART_DAYS: i32 = 30;
const CHART_HEIGHT: i64 = 100;

#[derive(Template)]
#[template(path = "console/links/detail.html")]
struct Detail<'a> {
    ui: &'a Ui,
    form: &'a Form,
    short_url: String,
    link: Link,
    bars: Vec<Bar>,
    most: i64,
    history: History,
}

struct Bar {
    date: String,
    clicks: i64,
    height: i64,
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
        let changes = LinkChanges { article_id: Some(article.head.id.to_string()), ..Default::default() };
        links::update(app, actor, code, changes).await?;
        return Ok(Done::new(message!("done-link-follows", title = article.text.revision.title)));
    }
    let before = find(ui, code).await?;
    let expires_at = match form.edit("expiresAt", &minute(before.stored.expires_at))? {
        _ if action == "never-expire" => Some(None),
        Some(_) => Some(form.future_time("expiresAt", app.clock.now())?.map(|time| time.to_string())),
        None => None,
    };
    let changes = LinkChanges {
        destination: form.edit("destination", &before.destination)?,
        label: form.patch("label", before.stored.label.as_deref())?,
        expires_at,
        ..Default::default()
    };
    let has_changed = changes.destination.is_some() || changes.label.is_some() || changes.expires_at.is_some();
    let mut link = links::update(app, actor, code, changes).await?;
    if let "on" | "off" = action {
        link = links::set_active(app, actor, code, action == "on").await?;
    }
    let said = message!("done-link", status = ui.link_status(&link.status));
    Ok(Done::unless_unchanged(has_changed || link.stored.active != before.stored.active, said))
}

pub async fn qr(ui: Ui, Path(code): Path<String>) -> Result<Response> {
    Ok(([(CONTENT_TYPE, "image/svg+xml")], links::qr_svg(&ui.app, &find(&ui, &code).await?).await?).into_response())
}

async fn page(ui: &Ui, code: &str, mut form: Form) -> Result<Response> {
    ui.actor.require(Action::MakeLinks)?;
    let link = find(ui, code).await?;
    form.offer("destination", &link.destination);
    form.offer("expiresAt", &minute(link.stored.expires_at));
    form.offer("label", link.stored.label.as_deref().unwrap_or_default());
    let rows = clicks::recent(&ui.app, &[link.stored.id]).await?.remove(&link.stored.id).unwrap_or_default();
    let days = clicks::daily(&ui.app, &rows, CHART_DAYS)?;
    let most = days.iter().map(|&(_, clicks)| clicks).max().unwrap_or(0);
    // A day without clicks keeps a sliver, so that the days can be counted.
    let bar = |(day, clicks): (Time, i64)| Bar {
        date: day.utc().date_naive().to_string(),
        clicks,
        height: 1 + clicks * (CHART_HEIGHT - 1) / most.max(1),
    };
    let (short_url, bars) = (ui.app.addresses.short_link(&link.stored.code), days.into_iter().map(bar).collect());
    let history = History::of_link(ui, link.stored.id).await?;
    Ok(form.show(Detail { ui, form: &form, history, short_url, link, bars, most }))
}

async fn find(ui: &Ui, code: &str) -> Result<Link> {
    links::by_code(&ui.app, ui.actor, code).await?.ok_or(Error::NotFound("short link"))
}
