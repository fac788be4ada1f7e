//! What the buttons under a text do.

use super::{diff::Side, place, review, texts::Texts};
use crate::{
    console::{
        action::{Acted, Done, confirm},
        form::Form,
        ui::Ui,
    },
    domain::{Message, Problem, Result, Status, message},
    features::{
        articles::{
            self, TextInput,
            approval::{self, Reviewed},
            staging,
        },
        content,
    },
};

pub async fn perform(ui: &Ui, texts: &Texts, form: &Form) -> Acted {
    let (app, actor, id, locale) = (&*ui.app, ui.actor, &texts.article.head.id.to_string(), texts.locale.as_str());
    if matches!(form.get("action"), "save" | "apply" | "approve-at") {
        place::confirm_rename(ui, texts, form).await?;
    }
    let done = match form.text("action").as_str() {
        "save" => return Ok(save(ui, texts, form).await?),
        "stage" | "restage" => {
            staging::stage(app, actor, id, locale, to_stage(ui, texts, form)?, staged_version(form)).await?;
            Done::new(message!("done-staged"))
        }
        "submit" => {
            articles::stage_and_submit(app, actor, id, locale, to_stage(ui, texts, form)?, staged_version(form))
                .await?;
            Done::new(message!("done-submitted"))
        }
        "submit-draft" => {
            articles::save_draft_and_submit(app, actor, id, locale, texts.input(ui, form)?).await?;
            Done::new(message!("done-submitted"))
        }
        "apply" => {
            articles::apply_staged(app, actor, id, locale, reviewed(ui, texts, form)?).await?;
            if content::by_id(app, actor, id, None, false).await?.is_none() {
                // The task was all that let a translator see this draft.
                return Ok(Done::new(saved(texts)).at("/admin/tasks".into()));
            }
            Done::new(saved(texts))
        }
        "approve-at" => {
            let at = form.future_time("applyAt", app.clock.now())?.ok_or(Problem::required().at("applyAt"))?;
            approval::schedule(app, actor, id, locale, Some(&at.to_string()), reviewed(ui, texts, form)?).await?;
            Done::new(message!("done-approved"))
        }
        "unschedule" => {
            approval::schedule(app, actor, id, locale, None, Reviewed::default()).await?;
            Done::new(message!("done-unscheduled"))
        }
        "discard" => {
            confirm(form, message!("ask-discard"))?;
            staging::discard(app, actor, id, locale, staged_version(form)).await?;
            Done::new(message!("done-discarded"))
        }
        _ => return review::perform(ui, texts, form).await,
    };
    Ok(done.at(ui.path.clone()))
}

async fn save(ui: &Ui, texts: &Texts, form: &Form) -> Result<Done> {
    let id = texts.article.head.id.to_string();
    let text =
        articles::upsert_translation(&ui.app, ui.actor, &id, texts.locale.as_str(), texts.input(ui, form)?).await?;
    let has_changed =
        texts.live().is_none_or(|live| (live.revision.id, live.outdated) != (text.revision.id, text.outdated));
    Ok(match texts.staged() {
        Some(_) => {
            Done::new(message!("done-saved-beside-staged")).warning_if(true).at(format!("{}?text=live", ui.path))
        }
        None => Done::unless_unchanged(has_changed, saved(texts)),
    })
}

fn to_stage(ui: &Ui, texts: &Texts, form: &Form) -> Result<TextInput> {
    let input = texts.input(ui, form)?;
    // A staged text is checked against the live version when it is applied, not each time it is saved.
    Ok(TextInput { expected_version: input.expected_version.filter(|_| staged_version(form) == Some(0)), ..input })
}

/// Names the version that the reviewer saw. It stays in its writer's name unless the reviewer has changed it.
fn reviewed(ui: &Ui, texts: &Texts, form: &Form) -> Result<Reviewed> {
    let is_reworded = staged_version(form) == Some(0) || Side::is_edited(form);
    let reworded = is_reworded.then(|| to_stage(ui, texts, form)).transpose()?;
    Ok(Reviewed { staged: staged_version(form), version: form.get("version").parse().ok(), reworded })
}

fn staged_version(form: &Form) -> Option<i32> {
    Some(form.get("staged").parse().unwrap_or(0))
}

fn saved(texts: &Texts) -> Message {
    if texts.article.head.status == Status::Published { message!("done-saved-live") } else { message!("done-saved") }
}
