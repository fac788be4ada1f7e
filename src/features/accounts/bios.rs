//! Authors' bios, one for each locale, as a by-line shows them.

use std::collections::HashMap;

use entity::{account, bio};
use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder,
    sea_query::IntoCondition,
};

use super::find;
use crate::{
    domain::{
        Action, Actor, Event, EventType, Field, Locale, Preference, Problem, Result, Role, message, parse_all,
        parse_id, text,
    },
    features::{
        App,
        affected::{self, Shown},
        content::Author,
        group,
    },
};

const MAX_CHARS: usize = 1000;
const MAX_LANGUAGES: usize = 100;

pub type Bio = bio::Model;

/// Each account's bios, in the order in which they were first written.
pub async fn of_accounts(app: &App, ids: &[i64]) -> Result<HashMap<i64, Vec<Bio>>> {
    let select =
        bio::Entity::find().filter(bio::Column::AccountId.is_in(ids.iter().copied())).order_by_asc(bio::Column::Id);
    Ok(group(select.all(app.store.read()).await?, |bio| bio.account_id))
}

pub fn choose<'a>(bios: &'a [Bio], wanted: &Preference) -> Option<&'a Bio> {
    wanted.choose(bios, |bio| &bio.locale, &bios.first()?.locale)
}

/// The writers whose bio `actor` may set, and `actor` too, sorted by name.
pub async fn people(app: &App, actor: Actor) -> Result<Vec<Author>> {
    let id = actor.signed_in()?.id;
    let writers = account::Column::Role.ne(Role::Reader).into_condition();
    let chosen = Condition::any()
        .add(account::Column::Id.eq(id))
        .add_option(actor.allows(Action::SetBio { owner: 0 }).then_some(writers));
    Ok(account::Entity::find()
        .filter(chosen)
        .order_by_asc(account::Column::Name)
        .into_partial_model()
        .all(app.store.read())
        .await?)
}

/// Sets an account's bio in one locale, or removes it where there is no `text`.
pub async fn set(app: &App, actor: Actor, account_id: &str, locale: &str, text: Option<&str>) -> Result<Author> {
    actor.signed_in()?;
    parse_all! {
        id = parse_id(account_id).field("accountId"),
        locale = Locale::parse(locale).field("locale"),
        text = text::optional(text.unwrap_or_default(), MAX_CHARS).field("bio"),
    }
    let mut write = app.write_for(actor, Action::SetBio { owner: id }).await?;
    let author = find(write.db(), id).await?.into();
    let all = bio::Entity::find().filter(bio::Column::AccountId.eq(id)).all(write.db()).await?;
    let earlier = all.iter().find(|bio| bio.locale == locale);
    if earlier.map(|bio| &bio.text) == text.as_ref() {
        return Ok(author);
    }
    if earlier.is_none() && all.len() >= MAX_LANGUAGES {
        return Err(Problem::limit(MAX_LANGUAGES, message!("too-many-bios", max = MAX_LANGUAGES)).at("locale"));
    }
    let mut row: bio::ActiveModel = earlier.cloned().map(Into::into).unwrap_or_default();
    if let Some(text) = text {
        (row.account_id, row.locale, row.text) = (Set(id), Set(locale.clone()), Set(text));
        row.save(write.db()).await?;
    } else {
        row.delete(write.db()).await?;
    }
    write.emit(Event { locale: Some(locale), ..Event::account(EventType::BioSet, id) });
    affected::announce(app, &mut write, Shown::Author, id).await?;
    write.commit().await.map(|()| author)
}
