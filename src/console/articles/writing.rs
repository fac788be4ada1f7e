//! What the buttons under a text do.

use super::texts::Texts;
use crate::{
    console::{
        action::{Acted, Done, confirm},
        form::Form,
        ui::Ui,
    },
    domain::{Error, Status, Time, message},
    features::articles::{self, TextInput, staging},
};

pub async fn perform(ui: &Ui, texts: &Texts, form: &mut Form) -> Acted {
    let (app, actor, id, locale) = (&*ui.app, ui.actor, &texts.article.head.id.to_string(), texts.locale.as_str());
    // A staged text is checked against the live version when it is applied, not each time it is saved.
    let staged_text = || texts.input(form).map(|text| TextInput { expected_version: None, ..text });
    let expected = staging::ExpectedStaged::StagedAt(Time::parse(form.get("staged_at")).ok());
    let saved = match texts.article.head.status {
        Status::Published => message!("done-saved-live"),
        _ => message!("done-saved"),
    };
    Ok(match form.get("action") {
        "save" => {
            let text = articles::upsert_translation(app, actor, id, locale, texts.input(form)?).await?;
            let has_changed =
                texts.live().is_none_or(|live| (live.revision.id, live.outdated) != (text.revision.id, text.outdated));
            Done::unless_unchanged(has_changed, saved)
        }
        action @ ("stage" | "restage") => {
            let text = if action == "stage" { texts.input(form)? } else { staged_text()? };
            staging::stage(app, actor, id, locale, text, expected).await?;
            Done::new(message!("done-staged"))
        }
        "apply" => {
            let staged = staging::stage(app, actor, id, locale, staged_text()?, expected).await?;
            // Should applying fail, the page must not take this for someone else's text.
            form.set("staged_at", staged.updated_at);
            articles::apply_staged(app, actor, id, locale, form.get("version").parse().ok()).await?;
            Done::new(saved)
        }
        "discard" => {
            confirm(form, message!("ask-discard"))?;
            staging::discard(app, actor, id, locale, expected).await?;
            Done::new(message!("done-discarded"))
        }
        _ => return Err(Error::NotFound("action").into()),
    })
}
