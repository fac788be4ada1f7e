//! One file: its descriptions, and where it is used.

use askama::Template;
use axum::{extract::Path, response::Response};

use crate::{
    console::{
        action::{Acted, Done, changes_in_locale, conclude, confirm},
        form::{Form, known_locale},
        ui::Ui,
    },
    domain::{Action, Error, Field, Result, message},
    features::{
        content::{Article, Author},
        media::{self, Description, Media},
    },
};

#[derive(Template)]
#[template(path = "console/media/detail.html")]
struct Detail<'a> {
    ui: &'a Ui,
    form: &'a Form,
    url: String,
    markdown: String,
    may_manage: bool,
    file: Media,
    descriptions: Vec<Description>,
    articles: Vec<Article>,
    people: Vec<Author>,
}

pub async fn show(ui: Ui, Path(id): Path<String>) -> Result<Response> {
    page(&ui, &id, Form::default()).await
}

pub async fn act(ui: Ui, Path(id): Path<String>, form: Form) -> Result<Response> {
    let acted = perform(&ui, &id, &form).await;
    conclude(&ui, form, acted, |form| page(&ui, &id, form)).await
}

async fn perform(ui: &Ui, id: &str, form: &Form) -> Acted {
    let (file, all) = read(ui, id).await?;
    if form.get("action") == "delete" {
        confirm(form, message!("ask-delete-file", name = file.name))?;
        media::delete(&ui.app, ui.actor, id).await?;
        return Ok(Done::new(message!("done-file-deleted", name = file.name)).at("/admin/media".into()));
    }
    let locale = known_locale(form.get("locale")).field("locale")?;
    let stored = all.iter().find(|one| one.locale == locale).map_or("", |one| &one.alt);
    let question = message!("ask-replace-description", locale = locale, alt = stored);
    let has_changed = changes_in_locale(form, "alt", stored, question)?;
    if has_changed {
        media::describe(&ui.app, ui.actor, id, locale.as_str(), Some(form.get("alt"))).await?;
    }
    Ok(Done::unless_unchanged(has_changed, message!("done-described", locale = locale))
        .at(format!("{}?locale={locale}", ui.path)))
}

async fn read(ui: &Ui, id: &str) -> Result<(Media, Vec<Description>)> {
    ui.actor.require(Action::WriteArticles)?;
    let file = media::by_id(&ui.app, ui.actor, id).await?.ok_or(Error::NotFound("file"))?;
    let descriptions = media::descriptions(&ui.app, &[file.id]).await?.remove(&file.id).unwrap_or_default();
    Ok((file, descriptions))
}

async fn page(ui: &Ui, id: &str, mut form: Form) -> Result<Response> {
    let (file, descriptions) = read(ui, id).await?;
    let locale =
        ui.given("locale").or(descriptions.first().map(|one| one.locale.to_string())).unwrap_or(ui.language.tag.into());
    form.offer("locale", &ui.name(&locale));
    form.offer("alt", descriptions.iter().find(|one| one.locale.as_str() == locale).map_or("", |one| &one.alt));
    let url = file.url(&ui.app.addresses);
    let alt =
        ['\\', '[', ']'].iter().fold(ui.alt(&descriptions).to_owned(), |alt, c| alt.replace(*c, &format!("\\{c}")));
    Ok(form.show(Detail {
        ui,
        form: &form,
        markdown: if file.kind.is_image() { format!("![{alt}]({url})") } else { format!("[{}]({url})", file.name) },
        url,
        may_manage: ui.may(Action::ManageMedia { uploader: file.uploader_id }),
        articles: media::used_by(&ui.app, ui.actor, &[file.id]).await?.remove(&file.id).unwrap_or_default(),
        people: media::avatar_of(&ui.app, file.id).await?,
        file,
        descriptions,
    }))
}
