//! Locking an account out, and erasing one.

use entity::{account, article, avatar, bio, earlier_email, identity, link, mail, media, pin, token, translator};
use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, QuerySelect, SelectExt,
    sea_query::ExprTrait,
};

use super::accounts::{Account, ensure_another_admin, find, tokens};
use crate::{
    domain::{
        Action, Actor, Details, Event, EventType, Field, Problem, Result, Role, Time, TokenKind, message, parse_all,
        parse_id,
    },
    features::{
        App,
        affected::{self, ARTICLES_IN_BATCH},
        articles, links,
    },
    store::{Db, Write},
};

pub const DELETED_NAME: &str = "Deleted account";

/// Disables an account, and ends its password, identities, tokens and schedules. Enabling it again brings none back.
/// Also returns how many links went off.
pub async fn lock_out(app: &App, actor: Actor, id: &str, links_since: Option<&str>) -> Result<(Account, usize)> {
    actor.require(Action::LockOut)?;
    parse_all! { id = parse_id(id).field("id"), since = links_since.map(Time::parse).field("linksSince") }
    let mut write = app.write_for(actor, Action::LockOut).await?;
    shut(&write, id, Default::default()).await?;
    write.emit(Event::account(EventType::AccountLockedOut, id).with(Details::new().added("linksSince", since)));
    let mut links_off = 0;
    if since.is_some() {
        (write, links_off) = links::switch_off_all_of(app, write, id, since).await?;
    }
    let write = articles::cancel_schedules_of(app, write, id).await?;
    let account = find(write.db(), id).await?;
    write.commit().await.map(|()| (account, links_off))
}

/// Erases an account. Its row stays, without personal data, so that history has something to name.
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
    // The account goes last, so that a hand-over that was interrupted can be asked for again.
    while !hand_over_batch(app, &mut write, id, heir_id).await? {
        write = app.store.next_batch(write).await?;
    }
    shut(&write, id, erased).await?;
    let db = write.db();
    bio::Entity::delete_many().filter(bio::Column::AccountId.eq(id)).exec(db).await?;
    earlier_email::Entity::delete_many().filter(earlier_email::Column::AccountId.eq(id)).exec(db).await?;
    avatar::Entity::delete_by_id(id).exec(db).await?;
    pin::Entity::delete_many().filter(pin::Column::AccountId.eq(id)).exec(db).await?;
    translator::Entity::delete_many().filter(translator::Column::AccountId.eq(id)).exec(db).await?;
    write.emit(Event::account(EventType::AccountDeleted, id).with(Details::new().added("authorId", heir_id)));
    write.commit().await.map(|()| id)
}

/// Disables an account, takes away every way to sign in to it, and sets the `further` columns.
async fn shut(write: &Write, id: i64, further: account::ActiveModel) -> Result<()> {
    ensure_may_leave(write, id).await?;
    // The account's row is updated first, since that waits for whatever a reader does under their own lock.
    account::ActiveModel { id: Set(id), disabled: Set(true), password_hash: Set(None), ..further }
        .update(write.db())
        .await?;
    identity::Entity::delete_many().filter(identity::Column::AccountId.eq(id)).exec(write.db()).await?;
    entity::second_factor::Entity::delete_by_id(id).exec(write.db()).await?;
    // The password links that it made, or that go to an address that it gave someone, would let it back in.
    let changed = earlier_email::Entity::find().filter(earlier_email::Column::ChangedBy.eq(id));
    let mut reached: Vec<i64> = write.db().column(changed, earlier_email::Column::AccountId).await?;
    reached.push(id);
    let mails = mail::Column::AccountId.is_in(reached.clone()).or(mail::Column::IssuerId.eq(id));
    mail::Entity::delete_many().filter(mails).exec(write.db()).await?;
    let links = token::Column::AccountId.is_in(reached).and(token::Column::Kind.eq(TokenKind::Password));
    token::Entity::delete_many().filter(links.or(token::Column::IssuerId.eq(id))).exec(write.db()).await?;
    tokens::end_all(write, id).await
}

async fn ensure_may_leave(write: &Write, id: i64) -> Result<()> {
    let account = find(write.db(), id).await?;
    if account.role == Role::Admin && !account.disabled { ensure_another_admin(write, id, "id").await } else { Ok(()) }
}

/// Fails where [`delete`] would, so that nobody is asked to confirm that.
pub async fn ensure_deletable(app: &App, actor: Actor, id: i64, heir_id: Option<i64>) -> Result<()> {
    let action = if actor.account_id() == Some(id) { Action::ManageCredentials } else { Action::ManageAccounts };
    ensure_has_heir(&app.write_for(actor, action).await?, id, heir_id).await
}

async fn ensure_has_heir(write: &Write, id: i64, heir_id: Option<i64>) -> Result<()> {
    ensure_may_leave(write, id).await?;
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
    Ok(())
}

/// Gives the heir a batch of the account's articles, links and files. Returns whether that batch was the last.
async fn hand_over_batch(app: &App, write: &mut Write, id: i64, heir_id: Option<i64>) -> Result<bool> {
    ensure_has_heir(write, id, heir_id).await?;
    let Some(heir_id) = heir_id else { return Ok(true) };
    let (db, owners) = (write.db(), [id, heir_id]);
    let articles = reassign::<article::Entity>(db, [article::Column::Id, article::Column::AuthorId], owners).await?;
    let links = reassign::<link::Entity>(db, [link::Column::Id, link::Column::CreatedBy], owners).await?;
    let files = reassign::<media::Entity>(db, [media::Column::Id, media::Column::UploaderId], owners).await?;
    affected::announce_these(app, write, &articles).await?;
    Ok([articles, links, files].iter().all(|ids| ids.len() < ARTICLES_IN_BATCH))
}

/// Gives a batch of rows another owner, and returns their ids.
async fn reassign<E: EntityTrait>(db: &Db, [id, owner]: [E::Column; 2], [from, to]: [i64; 2]) -> Result<Vec<i64>> {
    let ids: Vec<i64> = db.column(E::find().filter(owner.eq(from)).limit(ARTICLES_IN_BATCH as u64), id).await?;
    E::update_many().col_expr(owner, to.into()).filter(id.is_in(ids.iter().copied())).exec(db).await?;
    Ok(ids)
}
