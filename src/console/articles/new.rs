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
        values,
    },
    domain::{Action, Field, Result, message, model::Type},
    features::{
        articles::{self, NewArticle, TextInput},
        content::Text,
    },
};

#[derive(Template)]
#[template(path = "console/articles/new.html")]
struct New<'a> {
    ui: &'a Ui,
    form: &'a Form,
    own: Option<Type>,
    cover: Option<crate::features::media::Media>,
    /// The controls of the type's fields, as HTML.
    values: String,
}

pub async fn show(ui: Ui) -> Result<Response> {
    let most_used = articles::locales(&ui.app).await?.into_iter().next();
    let mut form = Form::default();
    form.set("defaultLocale", most_used.map_or(ui.name(ui.language.tag), |row| ui.name(row.locale)));
    form.set("kind", ui.parameter("kind"));
    if let Some(id) = ui.given("parent") {
        form.set("parentId", texts::find(&ui, &id).await?.text.slug);
    }
    page(&ui, form).await
}

pub async fn act(ui: Ui, mut form: Form) -> Result<Response> {
    values::gather(&ui, asked_type(&ui)?.as_ref(), &mut form).await?;
    if form.has(values::EDIT) {
        return page(&ui, form).await;
    }
    let acted = create(&ui, &form).await;
    conclude(&ui, form, acted, |form| page(&ui, form)).await
}

async fn page(ui: &Ui, mut form: Form) -> Result<Response> {
    ui.actor.require(Action::CreateArticles)?;
    let own = asked_type(ui)?;
    for (field, typed) in values::of_text(ui, own.as_ref(), &Text::default(), true) {
        form.offer(&values::name_of(&field), &typed.to_string());
    }
    if let Some(kind) = own.as_ref().and_then(Type::kind) {
        form.set("kind", kind);
    }
    let values = values::controls(ui, own.as_ref(), &form, None, &Vec::new()).await?;
    Ok(form.show(New { ui, form: &form, own, cover: None, values }))
}

fn asked_type(ui: &Ui) -> Result<Option<Type>> {
    ui.given("type").map(|name| ui.app.model().article_type(&name).cloned()).field("type")
}

async fn create(ui: &Ui, form: &Form) -> Acted {
    let default_locale = known_locale(form.get("defaultLocale")).field("defaultLocale")?.to_string();
    let new = NewArticle {
        kind: form.get("kind").parse().unwrap_or_default(),
        default_locale,
        type_name: ui.given("type"),
        text: TextInput { values: values::changed(ui, asked_type(ui)?.as_ref(), form)?, ..text_input(form)? },
        tags: tags(form),
        cover_id: super::writing::cover(ui, form).await?.map(|id| id.to_string()),
        parent_id: picked(ui, form, "parentId").await?.map(|parent| parent.head.id.to_string()),
        ..Default::default()
    };
    let article = articles::create(&ui.app, ui.actor, new).await?;
    Ok(Done::new(message!("done-draft")).at(address(article.head.id, &article.text.locale)))
}
