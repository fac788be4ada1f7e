//! Creating articles, and changing their translations.

use super::{
    Article, TextInput, Translation,
    edit::Edit,
    save::{Saved, save},
    search_index, slugs, tags,
};
use crate::{
    domain::{Actor, Error, Field, Locale, Problem, Result, Role, Tag, message, parse_all, parse_article_id, parse_id},
    features::{App, accounts},
    store::{
        Lock,
        quota::{self, Quota},
        sql,
    },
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
    let caller = actor.require(Role::Author)?;
    parse_all! {
        locale = Locale::parse(&new.default_locale).field("defaultLocale"),
        text = new.text.whole().parse(app),
        tags = Tag::parse_list(&new.tags).field("tags"),
    }
    let write = app.store.write(Lock::State).await?;
    quota::spend(&write, caller, Quota::Articles, app.config.articles_per_hour).await?;
    let mut edit = Edit::create(app, actor, write, locale.clone()).await?;
    tags::set(&mut edit, tags).await?;
    save(&mut edit, &locale, text).await?;
    edit.commit_and_read(None).await
}

pub async fn update(app: &App, actor: Actor, id: &str, changes: ArticleChanges) -> Result<Article> {
    actor.signed_in()?;
    parse_all! {
        id = parse_article_id(id).field("id"),
        text = changes.text.parse(app),
        default_locale = changes.default_locale.as_deref().map(Locale::parse).field("defaultLocale"),
        author_id = changes.author_id.as_deref().map(parse_id).field("authorId"),
        tags = changes.tags.as_deref().map(Tag::parse_list).field("tags"),
    }
    let mut edit = Edit::open(app, actor, id).await?;
    if let Some(author_id) = author_id.filter(|&author_id| author_id != edit.head.author.id) {
        actor.require(Role::Editor)?;
        edit.head.author = accounts::find(&edit.write, author_id).await?.into();
        edit.touch();
    }
    if let Some(locale) = default_locale.filter(|locale| *locale != edit.head.default_locale) {
        if !edit.write.exists(sql!("FROM translations WHERE article_id = ? AND locale = ?", id, &locale)).await? {
            return Err(Problem::invalid(message!("translation-missing", locale = locale)).at("defaultLocale"));
        }
        edit.head.default_locale = locale;
        edit.touch();
    }
    if let Some(tags) = tags {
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
    parse_all! { place = parse_place(id, locale), text = text.whole().parse(app) }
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
    let saved = Saved::find(&edit.write, id, &locale).await?.ok_or(Error::NotFound("translation"))?;
    slugs::retire(&edit, &saved.slug(), &locale).await?;
    edit.write.run(sql!("DELETE FROM translations WHERE id = ?", saved.translation.id)).await?;
    search_index::remove(&edit.write, search_index::key(id, saved.translation.slot)).await?;
    edit.touch();
    edit.commit_and_read(None).await
}

/// The `articleId` and `locale` arguments that name a translation.
pub(super) fn parse_place(id: &str, locale: &str) -> Result<(i64, Locale)> {
    parse_all! { id = parse_article_id(id).field("articleId"), locale = Locale::parse(locale).field("locale") }
    Ok((id, locale))
}
