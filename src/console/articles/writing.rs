//! What the bar's buttons do with the form.

use super::{diff::Side, place, tags, tags_text, texts::Texts};
use crate::{
    console::{
        action::{Acted, Done, confirm},
        form::{Form, ticked},
        tasks,
        ui::{Ui, in_utc},
        values,
    },
    domain::{Error, Locale, Message, PageRequest, Problem, Result, Status, message, model::Holds},
    features::{
        articles::{
            self, TaskFilter,
            sitting::{self, Seen, Settings, Sitting, Step},
        },
        content::Article,
    },
};

pub const ACTIONS: [&str; 6] = ["draft", "unschedule", "submit", "accept", "publish", "schedule"];

pub async fn perform(ui: &Ui, texts: &Texts, form: &Form) -> Acted {
    let seen = Seen {
        status: form.get("status").parse().map_err(|_| Error::NotFound("page"))?,
        staged: form.get("staged").parse().unwrap_or(0),
        texts: form.text("seen"),
    };
    let (step, was_live) = (step(ui, form, seen.status)?, seen.status == Status::Published);
    if matches!(step, Step::Accept | Step::Schedule(_)) {
        place::confirm_rename(ui, texts, form).await?;
    }
    match (step, texts.goes_live_at(seen.staged > 0)) {
        (Step::Accept, Some(at)) if was_live => confirm(form, message!("ask-early", time = in_utc(at)))?,
        (Step::Schedule(at), _) if at <= ui.app.clock.now() => confirm(form, message!("ask-backdate"))?,
        _ => {}
    }
    if matches!(step, Step::Publish | Step::Schedule(_)) && !was_live {
        confirm_unreviewed(ui, texts, form).await?;
    }
    let settings = settings(ui, texts, form).await?;
    let at_once = seen_at_once(ui, &settings).filter(|_| was_live && step != Step::Accept);
    let is_own = texts.staged().is_none_or(|staged| Some(staged.editor.account_id) == ui.actor.account_id());
    let has_caught_up = form.given("caught_up").is_some() || step == Step::Submit && (Side::is_edited(form) || is_own);
    let sitting = Sitting {
        step,
        seen,
        text: texts.input(ui, form)?,
        is_edited: Side::is_edited(form) || has_caught_up && form.has("outdated"),
        keeps_source: form.has("outdated") && !has_caught_up,
        settings,
    };
    let id = texts.article.head.id.to_string();
    let article = sitting::conclude(&ui.app, ui.actor, &id, texts.locale.as_str(), sitting).await?;
    let after = match Texts::read(ui, &id, texts.locale.as_str()).await {
        // The task was all that let a translator see this draft.
        Err(Error::NotFound(_)) => return Ok(Done::new(message!("done-saved")).at("/admin/tasks".into())),
        after => after?,
    };
    let is_beside_staged = after.staged().is_some() && after.staged() == texts.staged() && form.get("staged") == "0";
    let has_changed = (after.staged(), article.head.updated_at) != (texts.staged(), texts.article.head.updated_at);
    Ok(Done::unless_unchanged(has_changed || step == Step::Submit, outcome(step, &article))
        .and(at_once)
        .and(is_beside_staged.then(|| message!("beside-staged")))
        .warning_if(is_beside_staged)
        .at(format!("{}{}", ui.path, if is_beside_staged { "?text=live" } else { "" })))
}

/// Publishing a draft shows all its languages, also those that someone is still working on.
async fn confirm_unreviewed(ui: &Ui, texts: &Texts, form: &Form) -> Acted<()> {
    let own = TaskFilter { article_id: Some(texts.article.head.id), ..Default::default() };
    let open = tasks::list(ui, own, PageRequest::largest(None)).await?;
    let is_open =
        |locale: &&Locale| **locale != texts.locale && open.items().any(|one| one.task.stored.locale == **locale);
    let languages = Vec::from_iter(texts.translations.iter().map(|own| &own.locale).filter(is_open));
    if languages.is_empty() {
        Ok(())
    } else {
        confirm(form, message!("ask-unreviewed", languages = ui.names(languages)))
    }
}

/// A time that was typed counts only for the button that takes it, so any other refuses it.
fn step(ui: &Ui, form: &Form, status: Status) -> Result<Step> {
    let (action, is_live) = (form.get("action"), status == Status::Published);
    if action == "schedule" {
        let at = if is_live { form.future_time("at", ui.app.clock.now())? } else { form.time("at")? };
        return at.map(Step::Schedule).ok_or(Problem::invalid(message!("time-needed")).at("at"));
    }
    Ok(match (action, form.changed("at").as_deref()) {
        ("unschedule", _) => Step::Unschedule,
        ("draft", Some("")) if is_live => Step::Unschedule,
        ("accept", Some("")) if is_live => Step::Accept,
        ("publish", None | Some("")) => Step::Publish,
        (_, Some(_)) => return Err(Problem::invalid(message!("time-unused")).at("at")),
        ("submit", None) => Step::Submit,
        ("accept", None) => Step::Accept,
        _ => Step::Keep,
    })
}

fn outcome(step: Step, Article { head, .. }: &Article) -> Message {
    match (step, head.status) {
        (Step::Keep, _) => message!("done-staged"),
        (Step::Unschedule, _) => message!("done-unscheduled"),
        (Step::Submit, _) => message!("done-submitted"),
        (Step::Accept, Status::Published) => message!("done-saved-live"),
        (Step::Accept, _) => message!("done-saved"),
        (Step::Schedule(_), Status::Scheduled) => message!("done-scheduled"),
        (Step::Schedule(at), _) if Some(at) != head.published_at => message!("done-approved"),
        (Step::Publish | Step::Schedule(_), _) => message!("done-published"),
    }
}

async fn settings(ui: &Ui, texts: &Texts, form: &Form) -> Result<Settings> {
    let head = &texts.article.head;
    let stored = articles::tags::tags_of(&ui.app, ui.actor, &[head.id]).await?.remove(&head.id).unwrap_or_default();
    Ok(Settings {
        tags: form.edit("tags", &tags_text(&stored))?.map(|_| tags(form)),
        cover_id: match form.edit("coverId", &cover_text(texts.cover.as_ref()))? {
            Some(_) => Some(cover(ui, form).await?),
            None => None,
        },
        kind: form.edit("kind", head.kind.as_str())?.and_then(|kind| kind.parse().ok()),
        noindex: form.edit("noindex", ticked(head.noindex))?.map(|own| !own.is_empty()),
    })
}

pub fn cover_text(file: Option<&crate::features::media::Media>) -> String {
    file.map(|file| format!("{} #{}", file.name, file.id)).unwrap_or_default()
}

pub async fn cover(ui: &Ui, form: &Form) -> Result<Option<i64>> {
    let Some(typed) = form.given("coverId") else { return Ok(None) };
    let found = values::look_up(ui, Holds::Media, &typed).await?;
    found.map(Some).ok_or(Problem::invalid(message!("value-no-file")).at("coverId"))
}

fn seen_at_once(ui: &Ui, Settings { tags, cover_id, kind, noindex }: &Settings) -> Option<Message> {
    let all = [
        tags.as_ref().map(|_| ui.t("tags")),
        cover_id.map(|_| ui.t("cover")),
        kind.map(|_| ui.t("kind")),
        noindex.map(|_| ui.t("search-engines")),
    ];
    let names = Vec::from_iter(all.into_iter().flatten());
    (!names.is_empty()).then(|| message!("seen-at-once", what = names.join(", ")))
}
