//! Starting an article.

use askama::Template;
use axum::response::Response;

use super::{known_locale, tags, text_input};
use crate::{
    console::{
        form::Form,
        ui::{Ui, done_at},
    },
    domain::{Action, Field, Result},
    features::articles::{self, NewArticle},
};

#[derive(Template)]
#[template(path = "console/articles/new.html")]
struct New<'a> {
    ui: &'a Ui,
    form: &'a Form,
}

pub async fn show(ui: Ui) -> Result<Response> {
    ui.actor.require(Action::WriteArticles)?;
    let most_used = articles::locales(&ui.app).await?.into_iter().next();
    let mut form = Form::default();
    form.set("defaultLocale", most_used.map_or(ui.language.tag.into(), |row| row.locale.to_string()));
    Ok(form.show(New { ui: &ui, form: &form }))
}

pub async fn create(ui: Ui, mut form: Form) -> Response {
    let create = async {
        let default_locale = known_locale(form.get("defaultLocale")).field("defaultLocale")?.to_string();
        articles::create(&ui.app, ui.actor, NewArticle { default_locale, text: text_input(&form)?, tags: tags(&form) })
            .await
    };
    match create.await {
        Ok(article) => done_at(&format!("/admin/articles/{}/{}", article.head.id, article.text.locale)),
        Err(error) => {
            form.fail(&ui, &error);
            form.show(New { ui: &ui, form: &form })
        }
    }
}
