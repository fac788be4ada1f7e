//! Starting an article.

use askama::Template;
use axum::response::Response;

use super::{
    address, known_locale, tags,
    texts::{self, text_input},
};
use crate::{
    console::{
        action::{Acted, Done, conclude},
        form::Form,
        picker::picked,
        ui::Ui,
    },
    domain::{Action, Field, Result, message},
    features::articles::{self, NewArticle},
};

#[derive(Template)]
#[template(path = "console/articles/new.html")]
struct New<'a> {
    ui: &'a Ui,
    form: &'a Form,
}

pub async fn show(ui: Ui) -> Result<Response> {
    ui.actor.require(Action::CreateArticles)?;
    let most_used = articles::locales(&ui.app).await?.into_iter().next();
    let mut form = Form::default();
    form.set("defaultLocale", most_used.map_or(ui.language.tag.into(), |row| row.locale.to_string()));
    form.set("kind", ui.parameter("kind"));
    if let Some(id) = ui.given("parent") {
        form.set("parentId", texts::find(&ui, &id).await?.text.slug);
    }
    Ok(form.show(New { ui: &ui, form: &form }))
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let (acted, ui) = (create(&ui, &form).await, &ui);
    conclude(ui, form, acted, |form| async move { Ok(form.show(New { ui, form: &form })) }).await
}

async fn create(ui: &Ui, form: &Form) -> Acted {
    let default_locale = known_locale(form.get("defaultLocale")).field("defaultLocale")?.to_string();
    let new = NewArticle {
        kind: form.get("kind").parse().unwrap_or_default(),
        default_locale,
        text: text_input(form)?,
        tags: tags(form),
        parent_id: picked(ui, form, "parentId").await?.map(|parent| parent.head.id.to_string()),
        ..Default::default()
    };
    let article = articles::create(&ui.app, ui.actor, new).await?;
    Ok(Done::new(message!("done-draft")).at(address(article.head.id, &article.text.locale)))
}
