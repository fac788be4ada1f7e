//! The versions of a translation, and what each changed.

use askama::Template;
use axum::{extract::Path, response::Response};

use super::{
    address,
    diff::{Diff, Side},
    texts::Texts,
};
use crate::{
    console::{
        action::{Done, conclude},
        form::Form,
        ui::Ui,
        values,
    },
    domain::{Action, Error, Result, message},
    features::{
        accounts,
        articles::{
            self, Restoring,
            revisions::{self, Version},
        },
        content::{self, Article, Head, Text, Translation},
    },
};

#[derive(Template)]
#[template(path = "console/articles/revisions.html")]
struct Revisions<'a> {
    ui: &'a Ui,
    form: &'a Form,
    live: Translation,
    may_restore: bool,
    /// The versions on this page, each with its editor's name.
    versions: Vec<(&'a Version, String)>,
    chosen: &'a Version,
    changes: Diff,
    next: Option<String>,
}

pub async fn show(ui: Ui, Path((id, locale)): Path<(String, String)>) -> Result<Response> {
    page(&ui, &id, &locale, Form::default()).await
}

async fn page(ui: &Ui, id: &str, locale: &str, form: Form) -> Result<Response> {
    let (app, actor) = (&*ui.app, ui.actor);
    let Article { head, text: live, .. } =
        content::by_id(app, actor, id, Some(locale), true).await?.ok_or(Error::NotFound("translation"))?;
    let ids =
        revisions::ids_of(app, actor, &[live.id]).await?.remove(&live.id).ok_or(Error::NotFound("translation"))?;
    let page = revisions::page(&ids, ui.page("after"))?;
    let at = ids.iter().position(|id| id.to_string() == ui.parameter("revision")).unwrap_or(0);
    let wanted: Vec<_> = page.items().chain(ids[at..].iter().take(2)).copied().collect();
    let found = revisions::by_ids(app, &wanted).await?;
    let editors = accounts::authors(app, &found.values().map(|version| version.editor_id).collect::<Vec<_>>()).await?;
    let chosen = found.get(&ids[at]).ok_or(Error::NotFound("version"))?;
    let before = match ids.get(at + 1).and_then(|id| found.get(id)) {
        Some(earlier) => side(ui, &head, earlier).await?,
        None => Side::new(&Text::default(), "", Vec::new()),
    };
    let changes = Diff::between(ui, before, side(ui, &head, chosen).await?).await?;
    let versions = page
        .items()
        .filter_map(|id| found.get(id))
        .filter_map(|version| Some((version, editors.get(&version.editor_id)?.name.clone())));
    Ok(form.show(Revisions {
        ui,
        form: &form,
        live,
        may_restore: ui.may(Action::Save(ui.edit_target(&head, None))),
        versions: versions.collect(),
        chosen,
        changes,
        next: ui.next("after", &page),
    }))
}

pub async fn restore(ui: Ui, Path((id, locale)): Path<(String, String)>, form: Form) -> Result<Response> {
    let version = form.get("version").parse().unwrap_or(0);
    let how = Restoring { expected_version: form.get("expected").parse().ok(), with_slug: form.has("with_slug") };
    let before = Texts::read(&ui, &id, &locale).await?;
    let acted = match articles::restore_revision(&ui.app, ui.actor, &id, &locale, version, how).await {
        Ok(text) => {
            let said = message!("done-version", version = version, slug = text.slug);
            Ok(Done::new(said).and(before.lost_time(&ui).await).at(address(text.article_id, &text.locale)))
        }
        Err(Error::Conflict { field: field @ "expectedVersion", .. }) => {
            Err(Error::Conflict { field, message: message!("newer-version") }.into())
        }
        Err(error) => Err(error.into()),
    };
    conclude(&ui, form, acted, |form| page(&ui, &id, &locale, form)).await
}

async fn side(ui: &Ui, head: &Head, version: &Version) -> Result<Side> {
    let text = content::whole_text(&ui.app, version.revision.id).await?;
    Ok(Side::new(&text, version.slug.as_str(), values::of_text(ui, ui.app.model().type_of(head.type_id), &text, true)))
}
