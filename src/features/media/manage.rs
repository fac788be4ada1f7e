//! Describing and deleting files, and choosing an avatar.

use entity::{article, avatar, media, media_description, media_use};
use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, SelectExt,
    sea_query::Expr,
};

use super::{library, ownership, stored::Media, strays, uses};
use crate::{
    domain::{
        Action, Actor, Details, Error, Event, EventType, Field, Locale, Problem, Result, Status, message, parse_all,
        parse_id, search, text,
    },
    features::{
        App, accounts,
        affected::{self, Shown},
        content::Author,
    },
    store::{Db, Write},
};

const MAX_ALT_CHARS: usize = 1000;
const MAX_LANGUAGES: usize = 100;

/// Sets a file's description in one locale, or removes it where there is no `alt`.
pub async fn describe(app: &App, actor: Actor, id: &str, locale: &str, alt: Option<&str>) -> Result<Media> {
    actor.require(Action::WriteArticles)?;
    parse_all! {
        id = parse_id(id).field("id"),
        locale = Locale::parse(locale).field("locale"),
        alt = text::optional(alt.unwrap_or_default(), MAX_ALT_CHARS).field("alt"),
    }
    let (mut write, file) = open(app, actor, id).await?;
    let all =
        media_description::Entity::find().filter(media_description::Column::MediaId.eq(id)).all(write.db()).await?;
    let earlier = all.iter().find(|one| one.locale == locale);
    if earlier.map(|one| &one.alt) == alt.as_ref() {
        return Ok(file);
    }
    let public = article::Column::Status.is_in([Status::Published, Status::Scheduled]);
    if article::Entity::find().filter(public).filter(Shown::File.by(id)).exists(write.db()).await? {
        write.actor().require(Action::Publish)?;
    }
    if earlier.is_none() && all.len() >= MAX_LANGUAGES {
        return Err(Problem::limit(MAX_LANGUAGES, message!("too-many-descriptions", max = MAX_LANGUAGES)).at("locale"));
    }
    let mut row = earlier.cloned().map(IntoActiveModel::into_active_model).unwrap_or_default();
    if let Some(alt) = alt {
        (row.media_id, row.locale) = (Set(id), Set(locale.clone()));
        (row.folded_alt, row.alt) = (Set(search::folded_copy(&alt)), Set(alt));
        row.save(write.db()).await?;
    } else {
        row.delete(write.db()).await?;
    }
    let details = Details::new().added("mediaId", id).added("file", &file.name);
    write.emit(Event { locale: Some(locale), ..Event::new(EventType::MediaDescribed).with(details) });
    affected::announce(app, &mut write, Shown::File, id).await?;
    write.commit().await.map(|()| file)
}

pub async fn delete(app: &App, actor: Actor, id: &str) -> Result<i64> {
    actor.require(Action::WriteArticles)?;
    app.objects()?;
    let id = parse_id(id).field("id")?;
    let (mut write, file) = open(app, actor, id).await?;
    if uses::is_in_use(write.db(), id).await? {
        return Err(Error::Conflict { field: "id", message: message!("file-in-use") });
    }
    forget(write.db(), id).await?;
    // The key is noted for the sweep, which also removes a size that is being made at this moment.
    strays::note(&write, &file.key).await?;
    write.emit(
        Event::new(EventType::MediaDeleted).with(Details::new().removed("mediaId", id).removed("file", &file.name)),
    );
    write.commit().await?;
    match ownership::erase(app, &file.key).await {
        Ok(true) => {}
        Ok(false) => tracing::warn!(file = file.name, "{}", ownership::NOT_THE_OWNER),
        Err(error) => tracing::warn!(cause = error.cause(), "a deleted file's bytes are left for the sweep"),
    }
    Ok(id)
}

/// Takes a file out of the library. Its row stays, so that its address is known to be gone.
pub async fn forget(db: &Db, id: i64) -> Result<()> {
    let covers = article::Entity::update_many().col_expr(article::Column::CoverId, Expr::null());
    covers.filter(article::Column::CoverId.eq(id)).exec(db).await?;
    avatar::Entity::delete_many().filter(avatar::Column::MediaId.eq(id)).exec(db).await?;
    media_use::Entity::delete_many().filter(media_use::Column::MediaId.eq(id)).exec(db).await?;
    media_description::Entity::delete_many().filter(media_description::Column::MediaId.eq(id)).exec(db).await?;
    Ok(media::ActiveModel { id: Set(id), digest: Set(None), ..Default::default() }.update(db).await.map(drop)?)
}

pub async fn set_avatar(app: &App, actor: Actor, account_id: &str, media_id: Option<&str>) -> Result<Author> {
    actor.signed_in()?;
    parse_all! { account_id = parse_id(account_id).field("accountId"), media_id = media_id.map(parse_id).field("mediaId") }
    let mut write = app.write_for(actor, Action::SetBio { owner: account_id }).await?;
    let author = accounts::find(write.db(), account_id).await?.into();
    let earlier = avatar::Entity::find_by_id(account_id).one(write.db()).await?.map(|row| row.media_id);
    if earlier == media_id {
        return Ok(author);
    }
    avatar::Entity::delete_by_id(account_id).exec(write.db()).await?;
    if let Some(media_id) = media_id {
        picture(&write, media_id, "mediaId").await?;
        let row = avatar::Model { account_id, media_id }.into_active_model();
        avatar::Entity::insert(row).exec_without_returning(write.db()).await?;
    }
    write.emit(
        Event::account(EventType::AvatarSet, account_id).with(Details::new().changed("mediaId", earlier, media_id)),
    );
    affected::announce(app, &mut write, Shown::Author, account_id).await?;
    write.commit().await.map(|()| author)
}

/// Checks a picture for a cover or an avatar. Naming an id reveals the file, so it takes access to the library.
pub async fn picture(write: &Write, id: i64, field: &'static str) -> Result<()> {
    write.actor().require(Action::WriteArticles)?;
    if find(write, id).await?.kind.is_image() {
        Ok(())
    } else {
        Err(Problem::invalid(message!("file-is-no-picture")).at(field))
    }
}

async fn open(app: &App, actor: Actor, id: i64) -> Result<(Write, Media)> {
    let write = app.write_for(actor, Action::WriteArticles).await?;
    let file = find(&write, id).await?;
    write.actor().require(Action::ManageMedia { uploader: file.uploader_id }).map(|_| (write, file))
}

async fn find(write: &Write, id: i64) -> Result<Media> {
    library::find(write.db(), write.actor(), id).await?.ok_or(Error::NotFound("file"))
}
