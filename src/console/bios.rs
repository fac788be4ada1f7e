//! The viewer's bio in each language, and for editors anyone's.

use askama::Template;
use axum::response::Response;

use super::{
    action::{Acted, Done, changes_in_locale, conclude},
    form::{Form, known_locale},
    ui::Ui,
};
use crate::{
    domain::{Action, Field, Result, message, parse_id},
    features::{
        accounts::bios::{self, Bio},
        content::Author,
        media::{self, Media},
    },
};

#[derive(Template)]
#[template(path = "console/bios.html")]
struct Bios<'a> {
    ui: &'a Ui,
    form: &'a Form,
    people: Vec<Author>,
    owner: i64,
    bios: Vec<Bio>,
    avatar: Option<Media>,
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default()).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let acted = save(&ui, &form).await;
    conclude(&ui, form, acted, |form| page(&ui, form)).await
}

async fn save(ui: &Ui, form: &Form) -> Acted {
    let ((owner, all), locale) = (read(ui).await?, known_locale(form.get("locale")).field("locale")?);
    let stored = all.iter().find(|bio| bio.locale == locale).map_or("", |bio| &bio.text);
    let has_changed =
        changes_in_locale(form, "bio", stored, message!("ask-replace-bio", locale = locale, bio = stored))?;
    if has_changed {
        bios::set(&ui.app, ui.actor, &owner.to_string(), locale.as_str(), Some(form.get("bio"))).await?;
    }
    Ok(Done::unless_unchanged(has_changed, message!("done-bio", locale = locale))
        .at(format!("{}?account={owner}&locale={locale}", ui.path)))
}

async fn read(ui: &Ui) -> Result<(i64, Vec<Bio>)> {
    let owner = ui.given("account").as_deref().map(parse_id).field("account")?.unwrap_or(ui.actor.signed_in()?.id);
    ui.actor.require(Action::SetBio { owner })?;
    Ok((owner, bios::of_accounts(&ui.app, &[owner]).await?.remove(&owner).unwrap_or_default()))
}

async fn page(ui: &Ui, mut form: Form) -> Result<Response> {
    let (owner, bios) = read(ui).await?;
    let locale =
        ui.given("locale").or(bios.first().map(|bio| bio.locale.to_string())).unwrap_or(ui.language.tag.into());
    form.offer("locale", &ui.name(&locale));
    form.offer("bio", bios.iter().find(|bio| bio.locale.as_str() == locale).map_or("", |bio| &bio.text));
    let avatar_ids: Vec<_> = media::avatars(&ui.app, &[owner]).await?.into_values().collect();
    let avatar = media::by_ids(&ui.app, &avatar_ids).await?.into_values().next();
    Ok(form.show(Bios { avatar, ui, form: &form, people: bios::people(&ui.app, ui.actor).await?, owner, bios }))
}
