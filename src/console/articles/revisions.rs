//! The versions of a translation, and what each changed.

use askama::Template;
use axum::{extract::Path, response::Response};

use super::diff::Diff;
use crate::{
    console::{
        form::Form,
        ui::{Ui, done_at, render},
    },
    domain::{Error, Result},
    features::{
        accounts,
        articles::{
            self, Text, Translation,
            revisions::{self, Version},
        },
    },
};

#[derive(Template)]
#[template(path = "console/articles/revisions.html")]
struct Revisions<'a> {
    ui: &'a Ui,
    live: Translation,
    /// Each with its editor's name.
    versions: Vec<(&'a Version, String)>,
    chosen: &'a Version,
    changes: Diff,
    next: Option<String>,
}

pub async fn show(ui: Ui, Path((id, locale)): Path<(String, String)>) -> Result<Response> {
    let (app, actor) = (&*ui.app, ui.actor);
    let live = articles::by_id(app, actor, &id, Some(&locale), true).await?.ok_or(Error::NotFound("translation"))?.text;
    let ids =
        revisions::ids_of(app, actor, &[live.id]).await?.remove(&live.id).ok_or(Error::NotFound("translation"))?;
    let page = revisions::page(&ids, ui.page("after"))?;
    let at = ids.iter().position(|id| id.to_string() == ui.parameter("revision")).unwrap_or(0);
    let wanted: Vec<_> = page.items().chain(ids[at..].iter().take(2)).copied().collect();
    let found = revisions::by_ids(app, &wanted).await?;
    let editors = accounts::authors(app, &found.values().map(|version| version.editor_id).collect::<Vec<_>>()).await?;
    let chosen = found.get(&ids[at]).ok_or(Error::NotFound("version"))?;
    let before = match ids.get(at + 1).and_then(|id| found.get(id)) {
        Some(earlier) => articles::whole_text(app, &earlier.revision).await?,
        None => Text::default(),
    };
    let changes = Diff::between(&before, &articles::whole_text(app, &chosen.revision).await?);
    let versions = page
        .items()
        .filter_map(|id| found.get(id))
        .filter_map(|version| Some((version, editors.get(&version.editor_id)?.name.clone())));
    Ok(render(Revisions {
        ui: &ui,
        live,
        versions: versions.collect(),
        chosen,
        changes,
        next: ui.next("after", &page),
    }))
}

pub async fn restore(ui: Ui, Path((id, locale)): Path<(String, String)>, form: Form) -> Result<Response> {
    let text =
        articles::restore_revision(&ui.app, ui.actor, &id, &locale, form.get("version").parse().unwrap_or(0)).await?;
    Ok(done_at(&format!("/admin/articles/{}/{}", text.article_id, text.locale)))
}
