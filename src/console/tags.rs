//! Tags: their names in each language, renaming and merging.

use std::collections::HashMap;

use askama::Template;
use axum::response::Response;

use super::{
    action::{Acted, Done, changes_in_locale, conclude, confirm},
    form::{Form, known_locale},
    ui::Ui,
};
use crate::{
    domain::{Error, Field, Page, Result, message},
    features::articles::tags::{self, Label, TagCount},
};

#[derive(Template)]
#[template(path = "console/tags.html")]
struct Tags<'a> {
    ui: &'a Ui,
    form: &'a Form,
    page: Page<TagCount>,
    /// The tag that is being edited.
    open: Option<TagCount>,
    labels: HashMap<i64, Vec<Label>>,
}

impl Tags<'_> {
    fn labels(&self, of: &TagCount) -> &[Label] {
        self.labels.get(&of.tag.known_id).map_or(&[], Vec::as_slice)
    }
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default()).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let acted = perform(&ui, &form).await;
    conclude(&ui, form, acted, |form| page(&ui, form)).await
}

async fn perform(ui: &Ui, form: &Form) -> Acted {
    let (app, actor, name) = (&*ui.app, ui.actor, ui.parameter("tag"));
    let open = tags::by_name(app, actor, name).await?.ok_or(Error::NotFound("tag"))?.tag;
    let (tag, said) = match form.get("action") {
        "rename" => {
            if let Some(heir) = tags::by_name(app, actor, form.get("to"))
                .await?
                .filter(|heir| heir.tag.known_id != open.known_id && heir.count > 0)
            {
                confirm(form, message!("ask-merge-tags", name = open.name, heir = heir.tag.name))?;
            }
            let tag = tags::rename(app, actor, name, form.get("to")).await?;
            let said = message!("done-tag-renamed", name = tag.name);
            (tag, said)
        }
        _ => {
            let locale = known_locale(form.get("locale")).field("locale")?;
            let labels = tags::labels_of(app, &[open.known_id]).await?.remove(&open.known_id).unwrap_or_default();
            let stored = labels.iter().find(|label| label.locale == locale).map_or("", |label| &label.label);
            let question = message!("ask-replace-label", locale = locale, label = stored);
            if !changes_in_locale(form, "label", stored, question)? {
                (open, message!("nothing-to-change"))
            } else {
                (
                    tags::label(app, actor, name, locale.as_str(), Some(form.get("label"))).await?,
                    message!("done-tag-labelled", locale = locale),
                )
            }
        }
    };
    let query = url::form_urlencoded::Serializer::new(String::new()).append_pair("tag", &tag.name).finish();
    Ok(Done::new(said).at(format!("{}?{query}", ui.path)))
}

async fn page(ui: &Ui, mut form: Form) -> Result<Response> {
    let (app, actor) = (&*ui.app, ui.actor);
    let page = tags::managed(app, actor, ui.given("q").as_deref(), ui.page("after")).await?;
    let open = tags::by_name(app, actor, ui.parameter("tag")).await?;
    let labels =
        tags::labels_of(app, &page.items().chain(&open).map(|one| one.tag.known_id).collect::<Vec<_>>()).await?;
    if let Some(TagCount { tag, .. }) = &open {
        let own = labels
            .get(&tag.known_id)
            .into_iter()
            .flatten()
            .find(|label| label.locale.as_str() == ui.parameter("locale"));
        form.fill("to", &tag.name);
        form.offer("locale", &ui.name(ui.parameter("locale")));
        form.offer("label", own.map_or("", |own| &own.label));
    }
    Ok(form.show(Tags { ui, form: &form, page, open, labels }))
}
