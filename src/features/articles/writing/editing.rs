//! Creating articles, and changing their translations.

use entity::translation;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, SelectExt};

use super::{
    create::create_all,
    moving,
    new_article::{NewText, ToCreate},
    original, publishing,
    save::save,
    typing,
};
use crate::{
    domain::{
        Action, Actor, Details, Error, EventType, Field, Kind, Locale, Patch, Problem, Quota, Result, Role, Tag,
        message, model::Type, parse_all, parse_article_id, parse_id, parse_translation_id,
    },
    features::{
        App, accounts,
        addresses::tree::Prefixes,
        articles::{
            body::BodyRules,
            edit::Edit,
            input::{TextInput, parse_article_and_locale},
            review::{approval, handover, staged::Staged},
            search::index,
            tags,
            values::checking::TextOf,
        },
        content::{Article, Head, Text, Translation, text::Saved},
        media,
    },
    store::{Write, quota},
};

/// The input for a new article. `text` must have a title, and for a post a body.
#[derive(Default)]
pub struct NewArticle {
    /// It counts only without a type.
    pub kind: Kind,
    pub type_name: Option<String>,
    pub default_locale: String,
    pub tags: Vec<String>,
    pub cover_id: Option<String>,
    pub parent_id: Option<String>,
    pub noindex: bool,
    pub text: TextInput,
}

#[derive(Default)]
pub struct ArticleChanges {
    /// Changes the translation that the id names, or else the default one, after any change of `default_locale`.
    pub text: TextInput,
    pub default_locale: Option<String>,
    pub author_id: Option<String>,
    pub kind: Option<Kind>,
    pub type_name: Option<String>,
    pub tags: Option<Vec<String>>,
    pub cover_id: Patch<String>,
    pub noindex: Option<bool>,
    /// Whether the body was given as null, which is a slip even where a body may be empty.
    pub has_null_body: bool,
}

impl ArticleChanges {
    fn is_only_text(&self) -> bool {
        matches!(
            self,
            Self {
                default_locale: None,
                author_id: None,
                kind: None,
                type_name: None,
                tags: None,
                cover_id: None,
                noindex: None,
                ..
            }
        )
    }
}

pub async fn create(app: &App, actor: Actor, new: NewArticle) -> Result<Article> {
    actor.require(Action::CreateArticles)?;
    parse_all! {
        locale = Locale::parse(&new.default_locale).field("defaultLocale"),
        text = new.text.whole().parse(app, BodyRules::of_new(app, new.kind != Kind::Post || new.type_name.is_some())).await,
        parent_id = new.parent_id.as_deref().map(parse_article_id).field("parentId"),
        tags = Tag::parse_list(&new.tags).field("tags"),
        cover_id = new.cover_id.as_deref().map(parse_id).field("coverId"),
    }
    let mut write = app.write_for(actor, Action::CreateArticles).await?;
    quota::spend(&write, Quota::Articles, app.config.articles_per_hour).await?;
    ensure_picture(&write, cover_id).await?;
    let author = accounts::find(write.db(), write.actor().signed_in()?.id).await?.into();
    let model = &app.model();
    let own = new.type_name.as_deref().map(|name| model.article_type(name)).field("type")?;
    let kind = own.and_then(Type::kind).map_or_else(|| untyped(new.kind), Ok)?;
    if kind == Kind::Data && parent_id.is_some() {
        return Err(Problem::not_allowed(message!("data-has-no-address")).at("parentId"));
    }
    let (lineage, type_id) = (moving::lineage_under(&write, parent_id).await?, own.map(|own| own.id));
    let head = Head {
        cover_id,
        lineage,
        type_id,
        noindex: new.noindex,
        ..Head::draft(author, kind, locale.clone(), write.now)
    };
    let mut text = text;
    TextOf { model, head: &head, locale: &locale }.settle(&write, &mut text, &Text::default()).await?;
    let texts = vec![NewText::of(app, &head, &Prefixes::under(write.db(), &head.lineage).await?, locale, text)?];
    let mut one = [ToCreate { head, texts, old_slugs: Vec::new(), tags }];
    create_all(app, &mut write, &mut one).await.map_err(|refusal| refusal.error)?;
    let [ToCreate { head, .. }] = one;
    Edit::of(app, write, head).commit_and_read(None).await
}

pub async fn update(app: &App, actor: Actor, id: &str, changes: ArticleChanges) -> Result<Article> {
    actor.signed_in()?;
    let (is_only_text, mut rules) = (changes.is_only_text(), BodyRules::for_text(app, actor, id, &changes.text).await?);
    let may_be_empty =
        changes.type_name.is_some() || changes.kind.map_or(rules.may_be_empty, |kind| kind != Kind::Post);
    rules.may_be_empty = may_be_empty && !changes.has_null_body;
    parse_all! {
        id = parse_translation_id(id).field("id"),
        text = changes.text.parse(app, rules).await,
        default_locale = changes.default_locale.as_deref().map(Locale::parse).field("defaultLocale"),
        author_id = changes.author_id.as_deref().map(parse_id).field("authorId"),
        tags = changes.tags.as_deref().map(Tag::parse_list).field("tags"),
        cover_id = changes.cover_id.map(|id| id.as_deref().map(parse_id).transpose()).field("coverId"),
    }
    let (id, named) = id;
    let mut edit = Edit::open_for(app, actor, id, named.as_ref().filter(|_| is_only_text), Action::Save).await?;
    if let Some(locale) = &named
        && !edit.translations().filter(translation::Column::Locale.eq(locale)).exists(edit.db()).await?
    {
        return Err(Error::NotFound("translation"));
    }
    if let Some(author_id) = author_id.filter(|&author_id| author_id != edit.head.author.id) {
        edit.write.actor().require(Action::Reassign)?;
        let author = accounts::find(edit.db(), author_id).await?;
        if author.role == Role::Reader {
            return Err(Problem::invalid(message!("author-cannot-write")).at("authorId"));
        }
        edit.head.author = author.into();
    }
    if let Some(locale) = default_locale.filter(|locale| *locale != edit.head.default_locale) {
        original::move_default(&mut edit, locale).await?;
    }
    if tags.is_some() || changes.default_locale.is_some() {
        tags::set(&mut edit, tags).await?;
    }
    set_cover(&mut edit, cover_id).await?;
    edit.head.noindex = changes.noindex.unwrap_or(edit.head.noindex);
    let was_typed = edit.head.type_id.is_some();
    let has_new_kind = match (changes.kind, &changes.type_name) {
        (Some(_), Some(_)) => return Err(Problem::not_allowed(message!("kind-follows-type")).at("kind")),
        (None, Some(name)) => typing::give_type(&mut edit, app.model().article_type(name).field("type")?).await?,
        (kind, None) => set_kind(&mut edit, kind).await?,
    };
    let locale = named.unwrap_or_else(|| edit.head.default_locale.clone());
    save(&mut edit, &locale, text).await?;
    if has_new_kind {
        edit.ensure_kind_fits().await?;
    }
    if !was_typed && edit.head.status.is_public() {
        publishing::ensure_all_whole(&edit).await?;
    }
    edit.commit_and_read(Some(locale)).await
}

/// Returns whether the kind is new.
pub(super) async fn set_kind(edit: &mut Edit<'_>, kind: Option<Kind>) -> Result<bool> {
    match kind {
        Some(_) if edit.head.type_id.is_some() => Err(Problem::not_allowed(message!("kind-follows-type")).at("kind")),
        Some(kind) => edit.set_kind(untyped(kind)?).await,
        None => Ok(false),
    }
}

pub(super) async fn set_cover(edit: &mut Edit<'_>, cover_id: Patch<i64>) -> Result<()> {
    ensure_picture(&edit.write, cover_id.flatten()).await?;
    edit.head.cover_id = cover_id.unwrap_or(edit.head.cover_id);
    Ok(())
}

fn untyped(kind: Kind) -> Result<Kind> {
    if kind == Kind::Data { Err(Problem::invalid(message!("data-needs-a-type")).at("kind")) } else { Ok(kind) }
}

async fn ensure_picture(write: &Write, cover_id: Option<i64>) -> Result<()> {
    if let Some(id) = cover_id {
        media::picture(write, id, "coverId").await?;
    }
    Ok(())
}

pub async fn upsert_translation(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    text: TextInput,
) -> Result<Translation> {
    actor.signed_in()?;
    let rules = BodyRules::for_text(app, actor, id, &text).await?;
    parse_all! { translation = parse_article_and_locale(id, locale), text = text.whole().parse(app, rules).await }
    let (id, locale) = translation;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Save).await?;
    save(&mut edit, &locale, text).await?;
    Ok(edit.commit_and_read(Some(locale)).await?.text)
}

pub async fn delete_translation(app: &App, actor: Actor, id: &str, locale: &str) -> Result<Article> {
    actor.signed_in()?;
    let (id, locale) = parse_article_and_locale(id, locale)?;
    let mut edit = Edit::open(app, actor, id).await?;
    remove_translation(&mut edit, &locale, EventType::TranslationDeleted).await?;
    match Staged::find(edit.db(), id, &locale).await? {
        Some(_) => approval::note_live_change(&mut edit, &locale).await?,
        None => handover::end_submission(&mut edit, &locale).await?,
    }
    edit.commit_and_read(None).await
}

/// Removes a translation, and returns it as it was.
pub(super) async fn remove_translation(edit: &mut Edit<'_>, locale: &Locale, kind: EventType) -> Result<Saved> {
    if *locale == edit.head.default_locale {
        return Err(Problem::not_allowed(message!("default-translation-stays")).at("locale"));
    }
    let saved = Saved::find(edit.db(), edit.head.id, locale).await?.ok_or(Error::NotFound("translation"))?;
    edit.stored_slugs().await?;
    edit.slugs().retire(&saved.slug(), locale).await?;
    translation::Entity::delete_by_id(saved.translation.id).exec(edit.db()).await?;
    media::forget_uses(edit.db(), edit.head.id, locale, false).await?;
    index::remove(edit.db(), &[index::key(edit.head.id, saved.translation.slot)]).await?;
    edit.emit(kind, Some(locale), Details::new().removed("title", &saved.text.title).removed("slug", saved.slug()));
    Ok(saved)
}
