//! Takes in one article from elsewhere, whole or not at all, under the rules of the API.

use entity::{article, import, translation};
use sea_orm::{ColumnTrait, EntityTrait};

use super::{fingerprint, publishing, save::save};
use crate::{
    domain::{Details, Error, EventType, Field, Kind, Locale, Result, Slug, Status, Tag, Time},
    features::{
        App, Imported,
        accounts::Owner,
        articles::{
            addresses::{claims, slugs},
            edit::{self, Edit},
            input::{SlugChange, TextChange, TextInput},
            rows::Head,
            tags,
        },
        conditions,
    },
    store::{Lock, Write},
};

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
    pub is_draft: bool,
    /// Without it, an article that is no draft is published now.
    pub date: Option<Time>,
    /// Whether a slug that is taken gets a suffix, in place of failing the article.
    pub may_suffix: bool,
}

pub struct IncomingText {
    pub locale: Locale,
    pub text: TextInput,
    pub slug_is_custom: bool,
    /// Whether readers know its slug, even where the article is a draft now.
    pub slug_was_public: bool,
}

#[derive(Clone)]
pub struct IncomingSlug {
    pub slug: String,
    pub locale: Locale,
    pub public: bool,
    pub tombstoned: bool,
}

pub struct ImportResult {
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

/// A dry run does all the same, and rolls back.
pub async fn import(app: &App, mut incoming: Incoming, dry_run: bool) -> Result<ImportResult, Refusal> {
    let once_public = incoming.texts.iter().filter(|text| text.slug_was_public);
    let once_public: Vec<_> = once_public.map(|text| text.locale.clone()).collect();
    let texts = parse_texts(app, &mut incoming).await?;
    let tags = Tag::parse_list(&incoming.tags).field("tags")?;
    let (default_locale, first_slug) = match texts.first() {
        Some((locale, TextChange { slug: SlugChange::Imported { slug, .. }, .. })) => {
            (locale.clone(), Some(slug.clone()))
        }
        Some((locale, _)) => (locale.clone(), None),
        None => return Err(Error::internal("an article without a text").into()),
    };

    let mut write = app.store.bulk_write(Lock::State).await?;
    incoming.author.take_over(&mut write).await?;
    let earlier = import::Entity::find_by_id(&incoming.source).one(write.db()).await.map_err(Error::from)?;
    let (head, holds_slug) = match (&earlier, &first_slug) {
        (Some(earlier), _) if earlier.fingerprint != fingerprint::of(write.db(), earlier.article_id).await? => {
            return Ok(ImportResult { outcome: Imported::EditedSince, notes: Vec::new() });
        }
        (Some(earlier), _) => {
            (edit::editable(write.db(), write.actor(), article::Column::Id.eq(earlier.article_id)).await?, None)
        }
        // The same article may be here already, from a folder that has moved or from an export of this database.
        (None, Some(slug)) if !incoming.may_suffix => (holder_of(&write, slug).await?, Some(slug)),
        (None, _) => (None, None),
    };
    let is_new = head.is_none();
    let mut edit = match head {
        Some(head) => Edit::of(app, write, head),
        None => Edit::create(app, write, incoming.kind, default_locale.clone()).await?,
    };
    edit.head.default_locale = default_locale;
    let has_new_kind = claims::set_kind(&mut edit, incoming.kind).await?;
    let mut notes = save_texts(&mut edit, texts, incoming.may_suffix).await?;
    if has_new_kind {
        claims::ensure_kind_fits(&edit).await?;
    }
    make_slugs_public(&mut edit, &once_public).await?;
    for old in &incoming.old_slugs {
        notes.extend(add_old_slug(&mut edit, old).await?);
    }
    tags::set(&mut edit, Some(tags)).await?;
    match incoming.is_draft {
        true => publishing::set(&mut edit, Status::Draft, incoming.date.filter(|&date| date <= app.clock.now())),
        false => publishing::set_published(&mut edit, incoming.date).await?,
    }
    let outcome = match (edit.has_changes(), holds_slug) {
        _ if is_new => Imported::Created,
        (true, Some(slug)) => return Err(slugs::taken(slug).into()),
        (true, None) => Imported::Updated,
        (false, _) => Imported::Unchanged,
    };
    if !dry_run && (outcome != Imported::Unchanged || earlier.is_none()) {
        let (id, write) = (edit.head.id, edit.finish().await?);
        fingerprint::remember(write.db(), incoming.source, id).await?;
        write.commit().await?;
    }
    Ok(ImportResult { outcome, notes })
}

/// Where deriving changes a slug, the original becomes an old one, so that its address still answers.
async fn parse_texts(app: &App, incoming: &mut Incoming) -> Result<Vec<(Locale, TextChange)>, Refusal> {
    let mut parsed = Vec::new();
    for (index, IncomingText { locale, text, slug_is_custom, .. }) in
        std::mem::take(&mut incoming.texts).into_iter().enumerate()
    {
        let refusal = |error| Refusal { text: index, error };
        let mut change = text.whole().parse(app).await.map_err(refusal)?;
        if let SlugChange::Given(given) = change.slug {
            let slug = Slug::parse_given(&given, &locale, app.config.slug_style).field("slug").map_err(refusal)?;
            if Slug::parse_old(&given).is_ok_and(|original| original != slug) {
                // A draft's name is a working title.
                let public = !incoming.is_draft;
                incoming.old_slugs.push(IncomingSlug {
                    slug: given,
                    locale: locale.clone(),
                    public,
                    tombstoned: false,
                });
            }
            change.slug = SlugChange::Imported { slug, is_custom: slug_is_custom };
        }
        parsed.push((locale, change));
    }
    Ok(parsed)
}

async fn save_texts(
    edit: &mut Edit<'_>,
    texts: Vec<(Locale, TextChange)>,
    may_suffix: bool,
) -> Result<Vec<String>, Refusal> {
    let mut notes = Vec::new();
    for (index, (locale, mut change)) in texts.into_iter().enumerate() {
        if let SlugChange::Imported { slug, .. } = &mut change.slug
            && may_suffix
        {
            let wanted = std::mem::replace(slug, slugs::first_available(edit, slug.clone(), &locale).await?);
            notes.extend(
                (wanted != *slug)
                    .then(|| format!("`{wanted}` belongs to another article, so this one is at `{slug}`.")),
            );
        }
        // Importing a translation as it was does not say that it is up to date.
        change.keeps_outdated = true;
        save(edit, &locale, change).await.map_err(|error| Refusal { text: index, error })?;
    }
    Ok(notes)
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
        Ok(slug) if slugs::is_unowned_or_own(edit, &slug).await? => slug,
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
        slugs::store(edit, &slug, old.public, stored.map_or(old.tombstoned, |row| row.tombstoned)).await?;
    }
    if slugs::retire(edit, &slug, &old.locale).await? || is_news {
        edit.emit(EventType::SlugAdded, Some(&old.locale), Details::new().added("oldSlug", &slug));
    }
    Ok(None)
}

async fn holder_of(write: &Write, slug: &Slug) -> Result<Option<Head>> {
    let Some(row) = slugs::find(write.db(), slug).await? else { return Ok(None) };
    edit::editable(write.db(), write.actor(), conditions::not_deleted().add(article::Column::Id.eq(row.article_id)))
        .await
}
