//! The library: a grid of files, which also chooses an avatar.

pub mod detail;

use std::collections::HashMap;

use askama::Template;
use axum::{
    Json,
    extract::Multipart,
    response::{IntoResponse, Response},
};
use serde_json::json;

use super::{
    action::{Acted, Done, conclude},
    form::Form,
    ui::Ui,
};
use crate::{
    domain::{Action, Error, Page, Preference, Problem, Result, message},
    features::media::{self, Description, Media},
};

/// The upload route, whose body is streamed instead of being read as a [`Form`].
pub const UPLOAD_PATH: &str = "/admin/media/upload";

#[derive(Template)]
#[template(path = "console/media/library.html")]
struct Library<'a> {
    ui: &'a Ui,
    form: &'a Form,
    files: Page<Media>,
    descriptions: HashMap<i64, Vec<Description>>,
    /// The account whose avatar is being chosen.
    purpose: Option<i64>,
}

impl Ui {
    pub fn thumbnail(&self, file: &Media, width: u32) -> String {
        file.sized_url(&self.app.addresses, Some(width), None)
    }

    fn alt<'a>(&self, descriptions: &'a [Description]) -> &'a str {
        media::alt(descriptions, &Preference::of_header(Some(self.language.tag.as_bytes()))).unwrap_or_default()
    }
}

impl Library<'_> {
    fn alt(&self, file: &Media) -> &str {
        self.descriptions.get(&file.id).map_or("", |all| self.ui.alt(all))
    }

    fn upload_address(&self) -> String {
        format!("{UPLOAD_PATH}{}", purpose_query(self.ui))
    }
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default()).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let acted = choose(&ui, form.given("id")).await;
    conclude(&ui, form, acted, |form| page(&ui, form)).await
}

/// Stores uploaded files. The same file again changes nothing, so a repeat is harmless. The editor asks for JSON.
pub async fn upload(mut ui: Ui, parts: Multipart) -> Result<Response> {
    let stored = store_all(&ui, parts).await;
    if ui.given("json").is_some() {
        return Ok(match stored.as_deref() {
            Ok([file, ..]) => Json(json!({ "id": file.id.to_string(), "url": file.url(&ui.app.addresses), "isImage": file.kind.is_image() })),
            Ok([]) => Json(json!({ "error": ui.t("required") })),
            Err(error) => Json(json!({ "error": ui.describe(error) })),
        }
        .into_response());
    }
    (ui.path, ui.here) = ("/admin/media".into(), format!("/admin/media{}", purpose_query(&ui)));
    let acted = match stored.as_deref() {
        Err(error) => Err(error.clone().into()),
        Ok([]) => Err(Problem::required().at("file").into()),
        Ok([file]) if avatar_of(&ui).is_some() => choose(&ui, Some(file.id.to_string())).await,
        Ok([file]) => Ok(Done::new(message!("done-uploaded")).at(format!("/admin/media/{}", file.id))),
        Ok(all) => Ok(Done::new(message!("done-uploaded-several", count = all.len()))),
    };
    conclude(&ui, Form::default(), acted, |form| page(&ui, form)).await
}

async fn store_all(ui: &Ui, mut parts: Multipart) -> Result<Vec<Media>> {
    let mut stored = Vec::new();
    while let Some(part) =
        parts.next_field().await.map_err(|_| Problem::invalid(message!("upload-cut-off")).at("file"))?
    {
        let Some(name) = part.file_name().filter(|name| !name.is_empty()).map(String::from) else { continue };
        match media::upload(&ui.app, ui.actor, &name, 0, part).await {
            Ok(file) => stored.push(file),
            Err(error) => {
                // The remaining parts are read, because a browser shows no reply until it has sent everything.
                while ui.may(Action::WriteArticles) && matches!(parts.next_field().await, Ok(Some(_))) {}
                let Some(Error::Invalid(fields)) = Some(&error).filter(|_| !stored.is_empty()) else {
                    return Err(error);
                };
                let cause = ui.say(&fields[0].problem.message);
                return Err(Error::Conflict {
                    field: "file",
                    message: message!("upload-stopped", count = stored.len(), name = name, cause = cause),
                });
            }
        }
    }
    Ok(stored)
}

async fn choose(ui: &Ui, id: Option<String>) -> Acted {
    let account = avatar_of(ui).ok_or(Error::NotFound("page"))?.to_string();
    let author = media::set_avatar(&ui.app, ui.actor, &account, id.as_deref()).await?;
    Ok(Done::new(message!("done-avatar")).at(format!("/admin/bios?account={}", author.id)))
}

/// The account whose avatar is being chosen.
fn avatar_of(ui: &Ui) -> Option<i64> {
    ui.parameter("avatar").parse().ok()
}

fn purpose_query(ui: &Ui) -> String {
    avatar_of(ui).map(|id| format!("?avatar={id}")).unwrap_or_default()
}

async fn page(ui: &Ui, form: Form) -> Result<Response> {
    let purpose = avatar_of(ui);
    let files = media::library(&ui.app, ui.actor, ui.parameter("q"), purpose.is_some(), ui.page("after")).await?;
    let descriptions = media::descriptions(&ui.app, &files.items().map(|file| file.id).collect::<Vec<_>>()).await?;
    Ok(form.show(Library { ui, form: &form, files, descriptions, purpose }))
}
