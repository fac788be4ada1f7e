//! Adding an old slug by hand, and ending one.

use entity::{article, slug};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect, QueryTrait, SelectExt, sea_query::IntoCondition,
};

use crate::{
    domain::{
        Action, Actor, AskedSlug, Details, Error, Event, EventType, Field, Kind, Locale, Problem, Result, Slug,
        message, parse_all, parse_article_id,
    },
    features::{
        App,
        addresses::{announcements, claims, slugs},
        articles::edit::Edit,
        conditions,
        content::Article,
    },
};

pub async fn add_old_slug(app: &App, actor: Actor, id: &str, slug: &str, locale: Option<&str>) -> Result<Article> {
    actor.require(Action::AddOldSlug)?;
    parse_all! {
        id = parse_article_id(id).field("articleId"),
        slug = Slug::parse_old(slug).field("slug"),
        locale = locale.map(Locale::parse).field("locale"),
    }
    let mut edit = Edit::open(app, actor, id).await?;
    edit.write.actor().require(Action::AddOldSlug)?;
    if edit.head.kind == Kind::Data {
        return Err(Problem::not_allowed(message!("data-has-no-address")).at("articleId"));
    }
    let locale = locale.unwrap_or_else(|| edit.head.default_locale.clone());
    add(&mut edit, &slug, &locale).await?;
    edit.commit_and_read(None).await
}

/// Makes `slug` a public old slug of `locale`, taking it from another article that no longer uses it.
async fn add(edit: &mut Edit<'_>, slug: &Slug, locale: &Locale) -> Result<()> {
    let users = slugs::users(edit.db(), slug).await?;
    if users.iter().any(|user| user.article_id != edit.head.id) {
        return Err(claims::taken(slug));
    }
    if users.iter().any(|user| user.locale == *locale) {
        return Ok(());
    }
    let stored = slugs::find(edit.db(), slug).await?;
    if let Some(others) = stored.as_ref().filter(|row| row.article_id != edit.head.id) {
        let loser = article::Entity::find_by_id(others.article_id).filter(conditions::published());
        if others.public && loser.exists(edit.db()).await? {
            let event = Event::new(EventType::ArticleUpdated).with(Details::new().removed("oldSlug", slug));
            announcements::emit_updated(edit.app, &mut edit.write, &[others.article_id], event).await?;
        }
        // Deleting the slug also deletes its history with the other article.
        slug::Entity::delete_by_id(slug.as_str()).exec(edit.db()).await?;
    }
    edit.slugs().store(slug, true, false).await?;
    if edit.slugs().retire(slug, locale).await? || stored.is_some_and(|row| row.tombstoned || !row.public) {
        edit.emit(EventType::SlugAdded, Some(locale), Details::new().added("oldSlug", slug));
    }
    Ok(())
}

/// Ends an old slug.
pub async fn tombstone_slug(app: &App, actor: Actor, argument: &str) -> Result<Article> {
    actor.signed_in()?;
    let slug = AskedSlug::parse(argument).ok_or(Error::NotFound("slug"))?.slug;
    let owns = |chosen: Condition| {
        let row = slug::Entity::find_by_id(slug.as_str()).filter(chosen);
        article::Column::Id.in_subquery(row.select_only().column(slug::Column::ArticleId).into_query())
    };
    let owner = |actor| {
        let is_known =
            Condition::any().add(conditions::editable(actor)).add(owns(slug::Column::Public.eq(true).into_condition()));
        conditions::visible(actor).add(owns(Condition::all())).add(is_known)
    };
    let mut edit = Edit::open_where(app, actor, owner, "slug").await?;
    edit.require(Action::Release)?;
    if !slugs::users(edit.db(), &slug).await?.is_empty() {
        return Err(Problem::not_allowed(message!("slug-in-use")).at("slug"));
    }
    if let Some(row) = slugs::find(edit.db(), &slug).await?.filter(|row| !row.tombstoned) {
        edit.slugs().store(&slug, row.public, true).await?;
        edit.emit(EventType::SlugTombstoned, None, Details::new().removed("oldSlug", &slug));
    }
    edit.commit_and_read(None).await
}
