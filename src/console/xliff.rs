//! Files for translation tools: how much there is to translate, the download, and what came back.

use askama::Template;
use axum::{
    extract::Multipart,
    http::header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    response::{IntoResponse, Response},
};

use super::{
    form::{Form, known_locale},
    ui::Ui,
};
use crate::{
    domain::{
        Action, Error, Field, Locale, Problem, Result, message,
        units::xliff::{MAX_BYTES, Version},
    },
    features::articles::elsewhere::xliff::{self, Export},
};

/// Its posts are files, and so are not read as a [`Form`].
pub const XLIFF_PATH: &str = "/admin/tasks/xliff";

#[derive(Template)]
#[template(path = "console/xliff.html")]
struct Page<'a> {
    ui: &'a Ui,
    form: &'a Form,
    export: Option<Export>,
    taken: Vec<Taken>,
}

/// What became of one article of a file.
struct Taken {
    address: String,
    title: String,
    /// Why it did not go in, if it did not.
    faults: Vec<String>,
}

pub async fn show(ui: Ui) -> Result<Response> {
    ui.actor.require(Action::WriteArticles)?;
    let mut form = Form::default();
    form.set(
        "locale",
        ui.given("locale")
            .or(ui.translates().first().map(Locale::to_string))
            .map(|tag| ui.name(tag))
            .unwrap_or_default(),
    );
    form.set("all", ui.parameter("all"));
    let export = match form.given("locale") {
        Some(typed) => export(&ui, &typed).await.map_err(|error| form.fail(&ui, &error)).ok(),
        None => None,
    };
    Ok(match export {
        Some((locale, export)) if ui.given("version").is_some() && export.articles > 0 => {
            let name = format!("attachment; filename=\"perene-{locale}.xlf\"");
            ([(CONTENT_TYPE, "application/xliff+xml".into()), (CONTENT_DISPOSITION, name)], export.xml).into_response()
        }
        export => form.show(Page { ui: &ui, form: &form, export: export.map(|(_, own)| own), taken: Vec::new() }),
    })
}

async fn export(ui: &Ui, typed: &str) -> Result<(Locale, Export)> {
    let locale = known_locale(typed).field("locale")?;
    let version = if ui.parameter("version") == "2.0" { Version::Two } else { Version::One };
    let export = match ui.given("article") {
        Some(id) => xliff::of_ids(&ui.app, ui.actor, &[&id], locale.as_str(), version).await?,
        None => xliff::of_work(&ui.app, ui.actor, &locale, ui.given("all").is_some(), version).await?,
    };
    Ok((locale, export))
}

/// Sending the same file again changes nothing, so the outcome is a page of its own.
pub async fn upload(ui: Ui, parts: Multipart) -> Result<Response> {
    ui.actor.require(Action::WriteArticles)?;
    let mut form = Form::default();
    let taken = take(&ui, parts).await.map_err(|error| form.fail(&ui, &error)).unwrap_or_default();
    Ok(form.show(Page { ui: &ui, form: &form, export: None, taken }))
}

async fn take(ui: &Ui, mut parts: Multipart) -> Result<Vec<Taken>> {
    let (cut_off, mut bytes, mut taken) =
        (|_| Problem::invalid(message!("upload-cut-off")).at("file"), Vec::new(), Vec::new());
    let mut part = parts.next_field().await.map_err(cut_off)?.ok_or(Problem::required().at("file"))?;
    while let Some(chunk) = part.chunk().await.map_err(cut_off)?.filter(|_| bytes.len() <= MAX_BYTES) {
        bytes.extend(chunk);
    }
    for file in xliff::read(&ui.app, ui.actor, bytes).await? {
        let (address, title) = (super::articles::address(file.origin.article_id, &file.origin.locale), file.title());
        let faults = match xliff::import(&ui.app, ui.actor, file, false).await {
            Ok(_) => Vec::new(),
            Err(Error::Invalid(fields)) => fields.iter().map(|bad| ui.say(&bad.problem.message)).collect(),
            Err(error) => {
                error.log(ui.visit.id);
                vec![ui.describe(&error)]
            }
        };
        taken.push(Taken { address, title, faults });
    }
    Ok(taken)
}
