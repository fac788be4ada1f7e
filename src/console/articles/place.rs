//! An article's place: its address as it is typed, its parent, and whether it is the home page.

use super::texts::{self, Texts};
use crate::{
    console::{
        action::{Acted, Done, confirm},
        form::{Form, known_locale},
        picker::picked,
        ui::Ui,
    },
    domain::{Field, Result, Status, message, site_url::decode},
    features::articles::{
        self, TextInput,
        foreseeing::{self, Whose},
    },
};

/// The address that the text in the query would have, or why it can have none, for the page's script.
pub async fn address(ui: Ui) -> String {
    let form = Form::parse(ui.here.split_once('?').unwrap_or_default().1.as_bytes());
    foreseen(&ui, &form)
        .await
        .map_or_else(|error| ui.describe(&error).replace(&*ui.t("nothing-changed"), ""), |url| decode(&url))
}

async fn foreseen(ui: &Ui, form: &Form) -> Result<String> {
    let (stored, parent) = match form.given("article") {
        Some(id) => (Some(texts::find(ui, &id).await?.head), None),
        None => (None, picked(ui, form, "parentId").await?.map(|parent| parent.head)),
    };
    let new = Whose::New { kind: form.get("kind").parse().unwrap_or_default(), parent: parent.as_ref() };
    let locale = match form.given("locale") {
        Some(own) => own,
        None => known_locale(form.get("defaultLocale")).field("defaultLocale")?.to_string(),
    };
    let text = TextInput { title: form.given("title"), ..texts::text_input(form)? };
    foreseeing::address(&ui.app, ui.actor, stored.as_ref().map_or(new, Whose::Stored), &locale, text).await
}

/// Asks before a text goes live that changes the addresses of the pages below it.
pub async fn confirm_rename(ui: &Ui, texts: &Texts, form: &Form) -> Acted<()> {
    let (id, wanted) = (texts.article.head.id, Default::default());
    if texts.article.head.status != Status::Published
        || articles::children(&ui.app, ui.actor, &[id], &wanted, 1).await?.is_empty()
    {
        return Ok(());
    }
    let mut text = texts.input(ui, form)?;
    if let Some(staged) = texts.staged().filter(|_| form.get("staged") != "0" && form.changed("slug").is_none()) {
        (text.slug, text.reset_slug) = (staged.slug.as_ref().map(ToString::to_string), staged.reset_slug);
    }
    // What is wrong with the text is told when it is saved.
    match foreseeing::addresses_moved_by_text(&ui.app, ui.actor, &id.to_string(), texts.locale.as_str(), text).await {
        Ok(count @ 1..) => confirm(form, message!("ask-rename", count = count)),
        _ => Ok(()),
    }
}

pub async fn set_home(ui: &Ui, texts: &Texts, form: &Form) -> Acted {
    let (id, title) = (texts.article.head.id.to_string(), &texts.article.text.revision.title);
    let id = Some(id.as_str()).filter(|_| form.get("action") == "make-home");
    if id.is_some() == texts.article.head.is_home {
        return Ok(Done::new(message!("nothing-to-change")));
    }
    let count = foreseeing::addresses_moved_by_home(&ui.app, ui.actor, id).await?;
    let question = match id {
        Some(_) => message!("ask-home", title = title, count = count),
        None => message!("ask-no-home", title = title, count = count),
    };
    confirm(form, question)?;
    Ok(Done::new(match articles::set_home(&ui.app, ui.actor, id).await? {
        Some(home) => message!("done-home", url = decode(&home.text.url(&ui.app))),
        None => message!("done-no-home"),
    }))
}
