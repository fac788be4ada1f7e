//! Creating articles, and changing their translations.

use entity::{revision, translation};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, SelectExt};

use super::save::save;
use crate::{
    domain::{
        Action, Actor, Details, Error, Event, EventType, Field, Locale, Problem, Quota, Result, Tag, message,
        parse_all, parse_article_id, parse_id,
    },
    features::{
        App, accounts,
        articles::{
            addresses::slugs,
            edit::Edit,
            input::{TextChange, TextInput, parse_expected_version, parse_place},
            review::staging,
            rows::{Article, Translation},
            search::index,
            tags,
            text::{Saved, Text},
        },
    },
    store::quota,
};

/// `text` has a title and a body.
pub struct NewArticle {
    pub default_locale: String,
    pub tags: Vec<String>,
    pub text: TextInput,
}

#[derive(Default)]
pub struct ArticleChanges {
    /// For the default translation: the new one, where `default_locale` is given too.
    pub text: TextInput,
    pub default_locale: Option<String>,
    pub author_id: Option<String>,
    pub tags: Option<Vec<String>>,
}

pub async fn create(app: &App, actor: Actor, new: NewArticle) -> Result<Article> {
    actor.require(Action::WriteArticles)?;
    parse_all! {
        locale = Locale::parse(&new.default_locale).field("defaultLocale"),
        text = new.text.whole().parse(app).await,
        tags = Tag::parse_list(&new.tags).field("tags"),
    }
    let write = app.write_for(actor, Action::WriteArticles).await?;
    quota::spend(&write, Quota::Articles, app.config.articles_per_hour).await?;
    let mut edit = Edit::create(app, write, locale.clone()).await?;
    tags::set(&mut edit, Some(tags)).await?;
    save(&mut edit, &locale, text).await?;
    edit.commit_and_read(None).await
}

pub async fn update(app: &App, actor: Actor, id: &str, changes: ArticleChanges) -> Result<Article> {
    actor.signed_in()?;
    parse_all! {
        id = parse_article_id(id).field("id"),
        text = changes.text.parse(app).await,
        default_locale = changes.default_locale.as_deref().map(Locale::parse).field("defaultLocale"),
        author_id = changes.author_id.as_deref().map(parse_id).field("authorId"),
        tags = changes.tags.as_deref().map(Tag::parse_list).field("tags"),
    }
    let mut edit = Edit::open(app, actor, id).await?;
    if let Some(author_id) = author_id.filter(|&author_id| author_id != edit.head.author.id) {
        edit.write.actor().require(Action::Reassign)?;
        edit.head.author = accounts::find(edit.db(), author_id).await?.into();
    }
    if let Some(locale) = default_locale.filter(|locale| *locale != edit.head.default_locale) {
        if !edit.translations().filter(translation::Column::Locale.eq(&locale)).exists(edit.db()).await? {
            return Err(Problem::invalid(message!("translation-missing", locale = locale)).at("defaultLocale"));
        }
        edit.head.default_locale = locale;
    }
    if tags.is_some() || changes.default_locale.is_some() {
        tags::set(&mut edit, tags).await?;
    }
    let locale = edit.head.default_locale.clone();
    save(&mut edit, &locale, text).await?;
    edit.commit_and_read(None).await
}

pub async fn upsert_translation(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    text: TextInput,
) -> Result<Translation> {
    actor.signed_in()?;
    parse_all! { place = parse_place(id, locale), text = text.whole().parse(app).await }
    let (id, locale) = place;
    let mut edit = Edit::open(app, actor, id).await?;
    save(&mut edit, &locale, text).await?;
    Ok(edit.commit_and_read(Some(locale)).await?.text)
}

pub async fn delete_translation(app: &App, actor: Actor, id: &str, locale: &str) -> Result<Article> {
    actor.signed_in()?;
    let (id, locale) = parse_place(id, locale)?;
    let mut edit = Edit::open(app, actor, id).await?;
    if locale == edit.head.default_locale {
        let message = message!("default-translation-stays");
        return Err(Problem::not_allowed(message).at("locale"));
    }
    let saved = Saved::find(edit.db(), id, &locale).await?.ok_or(Error::NotFound("translation"))?;
    slugs::retire(&edit, &saved.slug(), &locale).await?;
    translation::Entity::delete_by_id(saved.translation.id).exec(edit.db()).await?;
    index::remove(edit.db(), index::key(id, saved.translation.slot)).await?;
    let details = Details::new().removed("title", &saved.text.title).removed("slug", saved.slug());
    edit.emit(EventType::TranslationDeleted, Some(&locale), details);
    edit.commit_and_read(None).await
}

/// A conflict where the live text has moved on, unless `expected_version` names its present version.
pub async fn apply_staged(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    expected_version: Option<i32>,
) -> Result<Translation> {
    actor.signed_in()?;
    parse_all! { place = parse_place(id, locale), expected_version = parse_expected_version(expected_version) }
    let (id, locale) = place;
    let mut edit = Edit::open(app, actor, id).await?;
    let staged = staging::find(edit.db(), id, &locale).await?.ok_or(Error::NotFound("staged text"))?;
    let expected_version = expected_version.or(Some(staged.base_version));
    let change = TextChange { slug: staged.slug_change(), expected_version, ..staged.text.into() };
    save(&mut edit, &locale, change).await?;
    staging::remove(edit.db(), id, &locale).await?;
    if !edit.has_changes() {
        // It was the live text already, so all that happens is that it goes.
        edit.write.emit(Event::translation(EventType::TranslationDiscarded, id, &locale));
    }
    Ok(edit.commit_and_read(Some(locale)).await?.text)
}

/// Saves an earlier text as a new version, under the usual slug rules.
pub async fn restore_revision(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    version: i32,
    expected_version: Option<i32>,
) -> Result<Translation> {
    actor.signed_in()?;
    let (id, locale) = parse_place(id, locale)?;
    let mut edit = Edit::open(app, actor, id).await?;
    let earlier = revision::Entity::find()
        .filter(revision::Column::ArticleId.eq(id))
        .filter(revision::Column::Locale.eq(&locale))
        .filter(revision::Column::Version.eq(version));
    let earlier = earlier.into_partial_model::<Text>().one(edit.db()).await?.ok_or(Error::NotFound("version"))?;
    save(&mut edit, &locale, TextChange { expected_version, ..earlier.into() }).await?;
    Ok(edit.commit_and_read(Some(locale)).await?.text)
}
