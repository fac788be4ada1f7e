//! What the buttons under a text do.

use super::{diff::Side, review, texts::Texts};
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
            approval::{self, Expected},
            staging, tasks,
        },
        content,
    },
};

pub async fn perform(ui: &Ui, texts: &Texts, form: &mut Form) -> Acted {
    let (app, actor, id, locale) = (&*ui.app, ui.actor, &texts.article.head.id.to_string(), texts.locale.as_str());
    let done = match form.text("action").as_str() {
        "save" => return Ok(save(ui, texts, form).await?),
        "stage" | "restage" => stage(ui, texts, form).await.map(|()| Done::new(message!("done-staged")))?,
        action @ ("submit" | "submit-draft") => {
            if action == "submit" {
                stage(ui, texts, form).await?
            } else {
                _ = save(ui, texts, form).await?
            }
            tasks::submit(app, actor, id, locale, None).await?;
            Done::new(message!("done-submitted"))
        }
        "apply" => {
            articles::apply_staged(app, actor, id, locale, approve(ui, texts, form).await?).await?;
            if content::by_id(app, actor, id, None, false).await?.is_none() {
                // The task was all that let a translator see this draft.
                return Ok(Done::new(saved(texts)).at("/admin/tasks".into()));
            }
            Done::new(saved(texts))
        }
        "approve-at" => {
            let at = form.future_time("applyAt", app.clock.now())?.ok_or(Problem::required().at("applyAt"))?;
            approval::schedule(app, actor, id, locale, Some(&at.to_string()), approve(ui, texts, form).await?).await?;
            Done::new(message!("done-approved"))
        }
        "unschedule" => {
            approval::schedule(app, actor, id, locale, None, Expected::default()).await?;
            Done::new(message!("done-unscheduled"))
        }
        "discard" => {
            confirm(form, message!("ask-discard"))?;
            staging::discard(app, actor, id, locale, expected(form).staged).await?;
            Done::new(message!("done-discarded"))
        }
        _ => return review::perform(ui, texts, form).await,
    };
    Ok(done.at(ui.path.clone()))
}

async fn save(ui: &Ui, texts: &Texts, form: &Form) -> Result<Done> {
    let id = texts.article.head.id.to_string();
    let text = articles::upsert_translation(&ui.app, ui.actor, &id, texts.locale.as_str(), texts.input(form)?).await?;
    let has_changed =
        texts.live().is_none_or(|live| (live.revision.id, live.outdated) != (text.revision.id, text.outdated));
    Ok(match texts.staged() {
        Some(_) => {
            Done::new(message!("done-saved-beside-staged")).warning_if(true).at(format!("{}?text=live", ui.path))
        }
        None => Done::unless_unchanged(has_changed, saved(texts)),
    })
}

async fn stage(ui: &Ui, texts: &Texts, form: &mut Form) -> Result<()> {
    let (input, staged_version) = (texts.input(form)?, expected(form).staged);
    // A staged text is checked against the live version when it is applied, not each time it is saved.
    let input = TextInput { expected_version: input.expected_version.filter(|_| staged_version == Some(0)), ..input };
    let id = texts.article.head.id.to_string();
    let staged = staging::stage(&ui.app, ui.actor, &id, texts.locale.as_str(), input, staged_version).await?;
    // Should the next step fail, the page must not take this for someone else's text.
    form.set("staged", staged.version);
    Ok(())
}

/// The very version that was shown, still in its writer's name, unless the reviewer has changed it.
async fn approve(ui: &Ui, texts: &Texts, form: &mut Form) -> Result<Expected> {
    if expected(form).staged == Some(0) || Side::is_edited(form) {
        stage(ui, texts, form).await?;
    }
    Ok(expected(form))
}

fn expected(form: &Form) -> Expected {
    Expected { staged: Some(form.get("staged").parse().unwrap_or(0)), version: form.get("version").parse().ok() }
}

fn saved(texts: &Texts) -> Message {
    if texts.article.head.status == Status::Published { message!("done-saved-live") } else { message!("done-saved") }
}
