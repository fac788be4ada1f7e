//! The viewer's pins.

use askama::Template;
use axum::response::Response;

use super::{
    action::{Acted, Done, conclude},
    form::Form,
    picker::picked,
    ui::Ui,
};
use crate::{
    domain::{Problem, Result, message},
    features::{
        content::Article,
        pins::{self, Pin},
    },
};

#[derive(Template)]
#[template(path = "console/pins.html")]
struct Pins<'a> {
    ui: &'a Ui,
    form: &'a Form,
    pins: Vec<Pin>,
}

impl Pins<'_> {
    /// The ids in order, with the pin at `index` moved by `step`. A button sends it, so moving needs no script.
    fn order_after(&self, index: &usize, step: isize) -> String {
        let mut ids: Vec<_> = self.pins.iter().map(|pin| pin.article.head.id.to_string()).collect();
        ids.swap(*index, index.saturating_add_signed(step).min(self.pins.len() - 1));
        ids.join(",")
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
    let (app, actor) = (&*ui.app, ui.actor);
    Ok(Done::new(match (form.given("order"), form.given("unpin")) {
        (Some(order), _) => pins::reorder(app, actor, &order.split(',').collect::<Vec<_>>(), None)
            .await
            .map(|_| message!("done-reordered"))?,
        (_, Some(id)) => pins::unpin(app, actor, &id, None).await.map(|_| message!("done-unpinned"))?,
        _ => {
            let Article { head, text, .. } =
                picked(ui, form, "articleId").await?.ok_or(Problem::required().at("articleId"))?;
            pins::pin(app, actor, &head.id.to_string(), None).await?;
            message!("done-pinned", title = text.revision.title)
        }
    }))
}

async fn page(ui: &Ui, form: Form) -> Result<Response> {
    let pins = pins::list(&ui.app, ui.actor, Some(ui.language.tag)).await?.pins;
    Ok(form.show(Pins { ui, form: &form, pins }))
}
