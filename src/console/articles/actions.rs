//! What the editor's buttons do.

use axum::{
    extract::Path,
    response::{Html, Response},
};

use super::{editor, known_locale, picked, tags, text_input};
use crate::{
    console::{
        form::Form,
        ui::{Ui, done_at},
    },
    domain::{Error, Problem, Result, Time},
    features::articles::{self, ArticleChanges, TextInput, staging},
};

pub async fn act(ui: Ui, Path((id, locale)): Path<(String, String)>, mut form: Form) -> Result<Response> {
    match perform(&ui, &id, &locale, &mut form).await {
        Ok(response) => Ok(response),
        Err(error) => editor::page(&ui, &id, &locale, form.failed(&ui, &error)).await,
    }
}

async fn perform(ui: &Ui, id: &str, locale: &str, form: &mut Form) -> Result<Response> {
    let (app, actor) = (&*ui.app, ui.actor);
    if let Err(problem) = known_locale(locale)
        && ["save", "stage"].contains(&form.get("action"))
        && articles::by_id(app, actor, id, Some(locale), true).await?.is_none()
    {
        return Err(problem.at("language"));
    }
    // A staged text is checked against the live version when it is applied, not each time it is saved.
    let staged_text = || text_input(form).map(|text| TextInput { expected_version: None, ..text });
    let expected = staging::ExpectedStaged::StagedAt(Time::parse(form.get("staged_at")).ok());
    let change = |changes| articles::update(app, actor, id, changes);
    match form.get("action") {
        "save" => _ = articles::upsert_translation(app, actor, id, locale, text_input(form)?).await?,
        "stage" => _ = staging::stage(app, actor, id, locale, text_input(form)?, expected).await?,
        "restage" => _ = staging::stage(app, actor, id, locale, staged_text()?, expected).await?,
        "apply" => {
            let staged = staging::stage(app, actor, id, locale, staged_text()?, expected).await?;
            // Should applying fail, the page must not take this for someone else's text.
            form.set("staged_at", staged.updated_at);
            articles::apply_staged(app, actor, id, locale, form.get("version").parse().ok()).await?;
        }
        "discard" => _ = staging::discard(app, actor, id, locale, expected).await?,
        "publish" => _ = articles::publish(app, actor, id, None).await?,
        "schedule" => {
            _ = articles::publish(app, actor, id, Some(&form.time("at").ok_or(Problem::required().at("at"))?)).await?
        }
        "unpublish" => _ = articles::unpublish(app, actor, id).await?,
        "tags" => _ = change(ArticleChanges { tags: Some(tags(form)), ..Default::default() }).await?,
        "make-default" => {
            _ = change(ArticleChanges { default_locale: Some(locale.into()), ..Default::default() }).await?
        }
        "tombstone" => _ = articles::tombstone_slug(app, actor, form.get("old")).await?,
        "add-old" => {
            _ = articles::add_old_slug(app, actor, id, form.get("old"), Some(locale)).await.map_err(about_old_slug)?
        }
        "delete-translation" => {
            let head = articles::delete_translation(app, actor, id, locale).await?.head;
            return Ok(done_at(&format!("/admin/articles/{}/{}", head.id, head.default_locale)));
        }
        "delete" => {
            articles::delete(app, actor, id, picked(ui, form, "redirectTo").await?.as_deref()).await?;
            return Ok(done_at("/admin/articles"));
        }
        _ => return Err(Error::NotFound("action")),
    }
    Ok(ui.done())
}

/// The feature calls its argument `slug`, which on this page is the translation's own field.
fn about_old_slug(error: Error) -> Error {
    match error {
        Error::Invalid(mut fields) => fields.remove(0).problem.at("old"),
        Error::Conflict { message, .. } => Problem::not_allowed(message).at("old"),
        other => other,
    }
}

pub async fn restore(ui: Ui, Path(id): Path<String>) -> Result<Response> {
    let head = articles::restore(&ui.app, ui.actor, &id).await?.head;
    Ok(done_at(&format!("/admin/articles/{}/{}", head.id, head.default_locale)))
}

/// The body as readers would get it.
pub async fn preview(ui: Ui, form: Form) -> Result<Html<String>> {
    articles::render_unsaved(&ui.app, ui.actor, form.text("body")).await.map(Html)
}
