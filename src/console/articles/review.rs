//! The part of the editor that is about other people: tasks, previews, and texts that were set aside.

use std::collections::BTreeSet;

use super::texts::Texts;
use crate::{
    console::{
        action::{Acted, Done},
        form::Form,
        tasks::{self, NamedTask},
        ui::Ui,
    },
    domain::{Error, Locale, PageRequest, Problem, Result, TaskState, message},
    features::{
        accounts,
        articles::{self, Staged, TaskFilter, preview, staging},
    },
};

/// The prefix of the checkboxes that request a translation. The language's tag follows it.
const ASK: &str = "ask_";

pub struct Review {
    /// The article's tasks, in the locales that the viewer may write.
    pub tasks: Vec<NamedTask>,
    /// The site's languages for which no translation has been requested yet.
    pub to_ask: BTreeSet<Locale>,
    /// The site's languages that are missing or outdated here, and that nobody is working on.
    pub behind: BTreeSet<Locale>,
    /// This locale's set-aside texts, each with its editor's name.
    pub set_aside: Vec<(Staged, String)>,
    /// Who staged this locale's text.
    pub staged_by: Option<String>,
}

impl Review {
    pub async fn read(ui: &Ui, texts: &Texts) -> Result<Self> {
        let (app, head) = (&*ui.app, &texts.article.head);
        let own = TaskFilter { article_id: Some(head.id), ..Default::default() };
        let tasks: Vec<_> =
            tasks::list(ui, own, PageRequest::largest(None)).await?.rows.into_iter().map(|(_, task)| task).collect();

        let mut to_ask: BTreeSet<_> = articles::locales(app).await?.into_iter().map(|row| row.locale).collect();
        to_ask.extend(accounts::translated_locales(app).await?);
        let is_behind = |locale: &Locale| {
            texts.translations.iter().all(|own| own.locale != *locale || own.outdated)
                && texts.all_staged.iter().all(|own| own.locale != *locale)
                && tasks
                    .iter()
                    .all(|one| one.task.stored.locale != *locale || one.task.stored.state == TaskState::Returned)
        };
        let behind = to_ask
            .iter()
            .chain(texts.translations.iter().map(|own| &own.locale))
            .filter(|own| is_behind(own))
            .cloned()
            .collect();
        to_ask.retain(|locale| {
            *locale != head.default_locale && tasks.iter().all(|one| one.task.stored.locale != *locale)
        });

        let mut kept = articles::set_aside_of(app, ui.actor, &[head.id]).await?.remove(&head.id).unwrap_or_default();
        kept.retain(|text| text.locale == texts.locale);
        let editors: Vec<_> = kept.iter().chain(texts.staged()).map(|text| text.editor.account_id).collect();
        let people = accounts::authors(app, &editors).await?;
        let name =
            |text: &Staged| people.get(&text.editor.account_id).map(|editor| editor.name.clone()).unwrap_or_default();
        let set_aside = kept.iter().map(|text| (text.clone(), name(text))).collect();
        Ok(Self { tasks, to_ask, behind, set_aside, staged_by: texts.staged().map(name) })
    }
}

pub async fn perform(ui: &Ui, texts: &Texts, form: &Form) -> Acted {
    let (app, actor, id, locale) = (&*ui.app, ui.actor, &texts.article.head.id.to_string(), texts.locale.as_str());
    Ok(match form.get("action") {
        action @ ("request" | "machine") => {
            let typed = form.locales("languages")?;
            let ticked = form.fields().filter_map(|(name, _)| name.strip_prefix(ASK));
            let locales: Vec<_> = ticked.chain(typed.iter().map(String::as_str)).collect();
            if locales.is_empty() {
                return Err(Problem::invalid(message!("choose-a-language")).at("languages").into());
            }
            articles::tasks::request(app, actor, id, &locales, Some(form.get("brief")), action == "machine").await?;
            Done::new(message!("done-requested", locales = locales.join(", ")))
        }
        "machine-all" => {
            let behind = Review::read(ui, texts).await?.behind;
            let locales = Vec::from_iter(behind.iter().map(Locale::as_str));
            articles::tasks::request(app, actor, id, &locales, None, true).await?;
            Done::unless_unchanged(!locales.is_empty(), message!("done-requested", locales = locales.join(", ")))
        }
        "return" => {
            articles::tasks::return_for_changes(app, actor, id, locale, form.get("note")).await?;
            Done::new(message!("done-returned"))
        }
        "cancel-task" => {
            articles::tasks::cancel(app, actor, id, locale).await.map(|_| Done::new(message!("done-task-cancelled")))?
        }
        "bring-back" => {
            let version = form.get("kept").parse().unwrap_or(0);
            let expected = form.get("over").parse().ok();
            staging::bring_back(app, actor, id, locale, version, expected).await?;
            Done::new(message!("done-staged")).at(ui.path.clone())
        }
        "preview-link" => {
            let (token, ..) = preview::create_token(app, actor, id).await?;
            Done::new(message!("done-preview")).with_secret(app.addresses.preview(&token, &texts.locale))
        }
        _ => return Err(Error::NotFound("action").into()),
    })
}
