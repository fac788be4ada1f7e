//! Locking an account out, and erasing one.

use entity::{account, article, avatar, bio, identity, link, mail, media, pin, translator};
use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, SelectExt, sea_query::IntoCondition,
};

use super::{Account, find, tokens, update::ensure_another_admin};
use crate::{
    domain::{
        Action, Actor, Details, Event, EventType, Field, Problem, Result, Role, Time, message, parse_all, parse_id,
    },
    features::{App, announcements, articles, links},
    store::Write,
};

const DELETED_NAME: &str = "Deleted account";

/// Enabling it again brings none of this back.
pub async fn lock_out(app: &App, actor: Actor, id: &str, links_since: Option<&str>) -> Result<Account> {
    actor.require(Action::LockOut)?;
    parse_all! { id = parse_id(id).field("id"), since = links_since.map(Time::parse).field("linksSince") }
    let mut write = app.write_for(actor, Action::LockOut).await?;
    shut(&write, id, Default::default()).await?;
    write.emit(Event::account(EventType::AccountLockedOut, id).with(Details::new().added("linksSince", since)));
    if since.is_some() {
        links::switch_off_all_of(&mut write, id, since).await?;
    }
    let write = articles::cancel_schedules_of(app, write, id).await?;
    let account = find(write.db(), id).await?;
    write.commit().await.map(|()| account)
}

/// Its row stays, without anything of the person, so that history has something to name.
pub async fn delete(app: &App, actor: Actor, id: &str, heir_id: Option<&str>) -> Result<i64> {
    let caller = actor.require(Action::ManageCredentials)?;
    parse_all! { id = parse_id(id).field("id"), heir_id = heir_id.map(parse_id).field("giveArticlesTo") }
    let action = if id == caller.id && heir_id.is_none() { Action::ManageCredentials } else { Action::ManageAccounts };
    let mut write = app.write_for(actor, action).await?;
    let erased = account::ActiveModel {
        email: Set(String::new()),
        email_key: Set(format!("deleted {id}")),
        name: Set(DELETED_NAME.into()),
        role: Set(Role::Reader),
        language: Set(None),
        deleted: Set(true),
        ..Default::default()
    };
    shut(&write, id, erased).await?;
    hand_over(app, &mut write, id, heir_id).await?;
    let db = write.db();
    bio::Entity::delete_many().filter(bio::Column::AccountId.eq(id)).exec(db).await?;
    avatar::Entity::delete_by_id(id).exec(db).await?;
    pin::Entity::delete_many().filter(pin::Column::AccountId.eq(id)).exec(db).await?;
    translator::Entity::delete_many().filter(translator::Column::AccountId.eq(id)).exec(db).await?;
    write.emit(Event::account(EventType::AccountDeleted, id).with(Details::new().added("authorId", heir_id)));
    write.commit().await.map(|()| id)
}

/// Takes away every way in, and sets the `further` columns.
async fn shut(write: &Write, id: i64, further: account::ActiveModel) -> Result<()> {
    let account = find(write.db(), id).await?;
    if account.role == Role::Admin && !account.disabled {
        ensure_another_admin(write, id, "id").await?;
    }
    // First, since it waits for whatever a reader does under their own lock.
    account::ActiveModel { id: Set(id), disabled: Set(true), password_hash: Set(None), ..further }
        .update(write.db())
        .await?;
    identity::Entity::delete_many().filter(identity::Column::AccountId.eq(id)).exec(write.db()).await?;
    mail::Entity::delete_many().filter(mail::Column::AccountId.eq(id)).exec(write.db()).await?;
    tokens::end_all(write, id).await
}

async fn hand_over(app: &App, write: &mut Write, id: i64, heir_id: Option<i64>) -> Result<()> {
    let (articles, links) = (article::Column::AuthorId.eq(id), link::Column::CreatedBy.eq(id));
    let Some(heir_id) = heir_id else {
        let has_work = article::Entity::find().filter(articles).exists(write.db()).await?
            || link::Entity::find().filter(links).exists(write.db()).await?;
        let problem = Problem { message: message!("heir-required"), ..Problem::required() };
        return if has_work { Err(problem.at("giveArticlesTo")) } else { Ok(()) };
    };
    if heir_id == id || find(write.db(), heir_id).await?.role == Role::Reader {
        return Err(Problem::invalid(message!("heir-cannot-write")).at("giveArticlesTo"));
    }
    announcements::emit_updated(
        app,
        write,
        articles.clone().into_condition(),
        Details::new().changed("authorId", id, heir_id),
    )
    .await?;
    article::Entity::update_many()
        .col_expr(article::Column::AuthorId, heir_id.into())
        .filter(articles)
        .exec(write.db())
        .await?;
    link::Entity::update_many()
        .col_expr(link::Column::CreatedBy, heir_id.into())
        .filter(links)
        .exec(write.db())
        .await?;
    let files = media::Entity::update_many().col_expr(media::Column::UploaderId, heir_id.into());
    Ok(files.filter(media::Column::UploaderId.eq(id)).exec(write.db()).await.map(drop)?)
}
