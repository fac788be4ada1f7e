//! Takes in articles from elsewhere, each whole or not at all, under the rules of the API.

use entity::{article, import, translation};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::{
    editing, fingerprint,
    import_texts::{self, Parsed},
    publishing,
};
use crate::{
    domain::{Details, Error, EventType, Field, Kind, Locale, Result, Slug, Status, Tag, Time},
    features::{
        App, Imported,
        accounts::Owner,
        addresses::slugs,
        articles::{
            edit::{self, Edit},
            input::{SlugChange, TextInput},
            review::sources,
            tags,
        },
        conditions,
        content::{Head, text::Saved},
    },
    store::Write,
};

#[derive(Clone)]
pub struct Incoming {
    /// Names the record in its source, the same on every run.
    pub source: String,
    pub author: Owner,
    pub kind: Kind,
    /// The default translation first.
    pub texts: Vec<IncomingText>,
    /// Oldest first.
    pub old_slugs: Vec<IncomingSlug>,
    pub tags: Vec<String>,
    pub cover_id: Option<i64>,
    pub is_draft: bool,
    /// Without it, an article that is no draft is published now.
    pub date: Option<Time>,
    /// Whether a slug that is taken gets a suffix, in place of failing the article.
    pub may_suffix: bool,
    pub origin: Option<Origin>,
}

/// The article that an export was made from, which may be in this very database.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Origin {
    pub id: i64,
    pub created: i64,
    pub fingerprint: String,
}

#[derive(Clone)]
pub struct IncomingText {
    pub locale: Locale,
    pub text: TextInput,
    pub slug_is_custom: bool,
    /// Whether readers know its slug, even where the article is a draft now.
    pub slug_was_public: bool,
    /// For a text that must not be live with its article: when it may be, if that is known.
    pub staged: Option<Option<Time>>,
    pub updated_at: Option<Time>,
    /// The hash that its text had when it was exported.
    pub base: Option<String>,
}

#[derive(Clone)]
pub struct IncomingSlug {
    pub slug: String,
    pub locale: Locale,
    pub public: bool,
    pub tombstoned: bool,
}

pub struct ImportResult {
    pub id: i64,
    pub outcome: Imported,
    /// What went in otherwise than it was given.
    pub notes: Vec<String>,
}

pub struct Refusal {
    /// The index of the text that was refused; 0 where it was the article.
    pub text: usize,
    pub error: Error,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { text: 0, error }
    }
}

/// All or none, in one transaction. A dry run does all the same, and rolls back.
pub async fn import(app: &App, all: Vec<Incoming>, dry_run: bool) -> Result<Vec<ImportResult>, Refusal> {
    let mut parsed = Vec::new();
    for mut incoming in all {
        let mut texts = Vec::new();
        for Parsed { given, change } in parse_texts(app, &mut incoming)? {
            texts.push(Parsed { given, change: change.with_body_words(app).await? });
        }
        parsed.push((texts, incoming));
    }
    let (mut write, mut results, mut author) = (app.store.bulk_write().await?, Vec::new(), None);
    for (texts, incoming) in parsed {
        if author.replace(incoming.author.email.clone()).as_ref() != Some(&incoming.author.email) {
            incoming.author.take_over(&mut write).await?;
        }
        let result;
        (write, result) = store(app, write, incoming, texts).await?;
        results.push(result);
    }
    if !dry_run {
        write.commit().await?;
    }
    Ok(results)
}

async fn store(
    app: &App,
    write: Write,
    incoming: Incoming,
    texts: Vec<Parsed>,
) -> Result<(Write, ImportResult), Refusal> {
    let earlier = import::Entity::find_by_id(&incoming.source).one(write.db()).await.map_err(Error::from)?;
    let exported = match &incoming.origin {
        Some(origin) => head(&write, origin.id).await?.filter(|head| head.created_at.0 == origin.created),
        None => None,
    };
    let is_exported = exported.is_some();
    let (head, holds_slug) = match (exported, &earlier, texts.first().map(|text| &text.change.slug)) {
        (Some(head), ..) => (Some(head), None),
        (_, Some(earlier), _) => (head(&write, earlier.article_id).await?, None),
        // The same article may be here already, from a folder that has moved.
        (_, _, Some(SlugChange::Imported { slug, .. })) if !incoming.may_suffix => {
            (holder_of(&write, slug).await?, Some(slug.clone()))
        }
        _ => (None, None),
    };
    if let Some(head) = head.as_ref().filter(|_| holds_slug.is_none()) {
        let known = earlier
            .iter()
            .map(|row| &row.fingerprint)
            .chain(incoming.origin.iter().filter(|_| is_exported).map(|origin| &origin.fingerprint));
        let present = fingerprint::of(write.db(), head.id).await?;
        if !known.into_iter().any(|known| *known == present) {
            if is_exported && head.status != Status::Deleted {
                return import_texts::merge(Edit::of(app, write, head.clone()), texts).await;
            }
            return Ok((write, ImportResult { id: head.id, outcome: Imported::EditedSince, notes: Vec::new() }));
        }
    }
    let (is_new, default_locale) = (head.is_none(), texts.first().ok_or(Error::NotFound("text"))?.given.locale.clone());
    let mut edit = match head {
        Some(head) => Edit::of(app, write, head),
        None => Edit::create(app, write, incoming.kind, default_locale.clone()).await?,
    };
    let earlier_default = edit.head.default_locale.clone();
    if default_locale != earlier_default && Saved::find(edit.db(), edit.head.id, &default_locale).await?.is_some() {
        sources::move_default(&mut edit, default_locale.clone()).await?;
    }
    edit.head.default_locale = default_locale;
    let updated: Vec<_> =
        texts.iter().filter_map(|text| Some((text.given.locale.clone(), text.given.updated_at?))).collect();
    let notes = fill(&mut edit, &incoming, texts, is_new).await?;
    let outcome = match (edit.has_changes(), holds_slug) {
        _ if is_new => Imported::Created,
        (true, Some(slug)) => return Err(slugs::taken(&slug).into()),
        (true, None) => Imported::Updated,
        (false, _) => Imported::Unchanged,
    };
    let (id, write) = (edit.head.id, edit.finish().await?);
    if is_new {
        backdate(&write, id, &updated).await?;
    }
    if outcome != Imported::Unchanged || earlier.is_none() {
        fingerprint::remember(write.db(), incoming.source, id).await?;
    }
    Ok((write, ImportResult { id, outcome, notes }))
}

async fn fill(
    edit: &mut Edit<'_>,
    incoming: &Incoming,
    texts: Vec<Parsed>,
    is_new: bool,
) -> Result<Vec<String>, Refusal> {
    let has_new_kind = edit.set_kind(incoming.kind).await?;
    let locales: Vec<_> = texts.iter().map(|text| text.given.locale.clone()).collect();
    let once_public: Vec<_> =
        texts.iter().filter(|text| text.given.slug_was_public).map(|text| text.given.locale.clone()).collect();
    let (mut notes, mut given_slugs) = (Vec::new(), Vec::new());
    for (index, mut text) in texts.into_iter().enumerate() {
        if let SlugChange::Imported { slug, .. } = &mut text.change.slug {
            if incoming.may_suffix {
                let wanted =
                    std::mem::replace(slug, edit.slugs().first_available(slug.clone(), &text.given.locale).await?);
                notes.extend(
                    (wanted != *slug)
                        .then(|| format!("`{wanted}` belongs to another article, so this one is at `{slug}`.")),
                );
            }
            given_slugs.push(slug.clone());
        }
        let stored = match text.given.staged {
            Some(at) => import_texts::stage(edit, text, at).await,
            None => import_texts::make_live(edit, text).await.map(|()| None),
        };
        notes.extend(stored.map_err(|error| Refusal { text: index, error })?);
    }
    if !is_new {
        // An earlier run took these texts for another language.
        for stale in edit
            .slugs()
            .present()
            .await?
            .iter()
            .filter(|one| !locales.contains(&one.locale) && given_slugs.contains(&one.slug))
        {
            editing::remove_translation(edit, &stale.locale, EventType::TranslationDeleted).await?;
        }
    }
    if has_new_kind {
        edit.slugs().ensure_kind_fits().await?;
    }
    make_slugs_public(edit, &once_public).await?;
    for old in &incoming.old_slugs {
        notes.extend(add_old_slug(edit, old).await?);
    }
    if !is_new || !incoming.tags.is_empty() {
        tags::set_imported(edit, Tag::parse_list(&incoming.tags).field("tags")?).await?;
    }
    edit.head.cover_id = incoming.cover_id.or(edit.head.cover_id);
    match incoming.is_draft {
        true => publishing::set(edit, Status::Draft, incoming.date.filter(|&date| date <= edit.write.now)),
        false => publishing::set_published(edit, incoming.date).await?,
    }
    Ok(notes)
}

async fn backdate(write: &Write, id: i64, updated: &[(Locale, Time)]) -> Result<()> {
    for (locale, at) in updated {
        let text =
            translation::Entity::update_many().col_expr(translation::Column::UpdatedAt, write.now.min(*at).into());
        text.filter(translation::Column::ArticleId.eq(id))
            .filter(translation::Column::Locale.eq(locale))
            .exec(write.db())
            .await?;
    }
    if let Some(last) = updated.iter().map(|(_, at)| write.now.min(*at)).max() {
        let own = article::Entity::update_many().col_expr(article::Column::UpdatedAt, last.into());
        own.filter(article::Column::Id.eq(id)).exec(write.db()).await?;
    }
    Ok(())
}

async fn head(write: &Write, id: i64) -> Result<Option<Head>> {
    edit::editable(write.db(), write.actor(), article::Column::Id.eq(id)).await
}

/// Where deriving changes a slug, the original becomes an old one, so that its address still answers.
pub(super) fn parse_texts(app: &App, incoming: &mut Incoming) -> Result<Vec<Parsed>, Refusal> {
    let mut parsed = Vec::new();
    for (index, mut given) in std::mem::take(&mut incoming.texts).into_iter().enumerate() {
        let refusal = |error| Refusal { text: index, error };
        let mut change = std::mem::take(&mut given.text).whole().check(app).map_err(refusal)?;
        if let SlugChange::Given(name) = change.slug {
            let slug = Slug::parse_given(&name, &given.locale, app.config.slug_style).field("slug").map_err(refusal)?;
            if given.staged.is_none() && Slug::parse_old(&name).is_ok_and(|original| original != slug) {
                // A draft's name is a working title.
                let public = !incoming.is_draft;
                incoming.old_slugs.push(IncomingSlug {
                    slug: name,
                    locale: given.locale.clone(),
                    public,
                    tombstoned: false,
                });
            }
            change.slug = SlugChange::Imported { slug, is_custom: given.slug_is_custom };
        }
        // Importing a translation as it was does not say that it is up to date.
        change.keeps_outdated = true;
        parsed.push(Parsed { given, change });
    }
    Ok(parsed)
}

async fn make_slugs_public(edit: &mut Edit<'_>, locales: &[Locale]) -> Result<()> {
    for locale in locales {
        if edit.make_slugs_public(translation::Column::Locale.eq(locale)).await? {
            edit.emit(EventType::SlugAdded, Some(locale), Details::new());
        }
    }
    Ok(())
}

/// Unlike `addOldSlug`, it takes no address from another article. Returns why a slug was left out.
async fn add_old_slug(edit: &mut Edit<'_>, old: &IncomingSlug) -> Result<Option<String>> {
    let slug = match Slug::parse_old(&old.slug) {
        Ok(slug) if edit.slugs().is_unowned_or_own(&slug).await? => slug,
        Ok(slug) => {
            return Ok(Some(format!("The old slug `{slug}` belongs to another article, and was left with it.")));
        }
        Err(problem) => return Ok(Some(format!("The old slug `{}` was left out. {problem}", old.slug))),
    };
    if slugs::users(edit.db(), &slug).await?.iter().any(|user| user.locale == old.locale) {
        return Ok(None);
    }
    let stored = slugs::find(edit.db(), &slug).await?;
    let is_news = stored.as_ref().is_none_or(|row| old.public && !row.public);
    if is_news {
        edit.slugs().store(&slug, old.public, stored.map_or(old.tombstoned, |row| row.tombstoned)).await?;
    }
    if edit.slugs().retire(&slug, &old.locale).await? || is_news {
        edit.emit(EventType::SlugAdded, Some(&old.locale), Details::new().added("oldSlug", &slug));
    }
    Ok(None)
}

async fn holder_of(write: &Write, slug: &Slug) -> Result<Option<Head>> {
    let Some(row) = slugs::find(write.db(), slug).await? else { return Ok(None) };
    edit::editable(write.db(), write.actor(), conditions::not_deleted().add(article::Column::Id.eq(row.article_id)))
        .await
}
