//! Takes in one article from elsewhere, whole or not at all, under the rules of the API.

use base64::{Engine, engine::general_purpose::STANDARD};
use sha2::{Digest, Sha256};

use super::{
    Head, TextInput,
    edit::{self, Edit},
    input::{SlugChange, TextChange},
    publishing,
    save::save,
    slugs, tags,
};
use crate::{
    domain::{Actor, Error, Field, Locale, Result, Slug, Status, Tag, Time},
    features::{App, Imported, accounts::Owner},
    store::{Db, Lock, Sql, Write, sql},
};

pub struct Incoming {
    /// Names the record in its source, the same on every run.
    pub source: String,
    pub author: Owner,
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

pub struct Arrival {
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
pub async fn import(app: &App, mut incoming: Incoming, dry_run: bool) -> Result<Arrival, Refusal> {
    let once_public = incoming.texts.iter().filter(|text| text.slug_was_public);
    let once_public: Vec<_> = once_public.map(|text| text.locale.clone()).collect();
    let texts = parse_texts(app, &mut incoming)?;
    let tags = Tag::parse_list(&incoming.tags).field("tags")?;
    let (default_locale, first_slug) = match texts.first() {
        Some((locale, TextChange { slug: SlugChange::Imported { slug, .. }, .. })) => {
            (locale.clone(), Some(slug.clone()))
        }
        Some((locale, _)) => (locale.clone(), None),
        None => return Err(Error::internal("an article without a text").into()),
    };

    let write = app.store.bulk_write(Lock::State).await?;
    let actor = Actor::operator(incoming.author.id(&write).await?);
    let earlier = sql!("SELECT article_id, fingerprint FROM imports WHERE source = ?", &incoming.source);
    let earlier = write.value::<(i64, String)>(earlier).await?;
    let (head, holds_slug) = match (&earlier, &first_slug) {
        (Some((id, as_imported)), _) if *as_imported != fingerprint(&write, *id).await? => {
            return Ok(Arrival { outcome: Imported::EditedSince, notes: Vec::new() });
        }
        (Some((id, _)), _) => (edit::editable(&write, actor, sql!("a.id = ?", *id)).await?, None),
        // The same article may be here already, from a folder that has moved or from an export of this database.
        (None, Some(slug)) if !incoming.may_suffix => (holder_of(&write, actor, slug).await?, Some(slug)),
        (None, _) => (None, None),
    };
    let is_new = head.is_none();
    let mut edit = match head {
        Some(head) => Edit::of(app, actor, write, head)?,
        None => Edit::create(app, actor, write, default_locale.clone()).await?,
    };
    if std::mem::replace(&mut edit.head.default_locale, default_locale.clone()) != default_locale {
        edit.touch();
    }
    let mut notes = save_texts(&mut edit, texts, incoming.may_suffix).await?;
    make_slugs_public(&mut edit, &once_public).await?;
    for old in &incoming.old_slugs {
        notes.extend(add_old_slug(&mut edit, old).await?);
    }
    tags::set(&mut edit, tags).await?;
    match incoming.is_draft {
        true => publishing::set(&mut edit, Status::Draft, incoming.date.filter(|&date| date <= app.clock.now())),
        false => publishing::set_published(&mut edit, incoming.date),
    }
    let outcome = match (edit.is_touched(), holds_slug) {
        _ if is_new => Imported::Created,
        (true, Some(slug)) => return Err(slugs::taken(slug).into()),
        (true, None) => Imported::Updated,
        (false, _) => Imported::Unchanged,
    };
    if !dry_run && (outcome != Imported::Unchanged || earlier.is_none()) {
        edit.settle().await?;
        remember(&edit.write, &incoming.source, edit.head.id).await?;
        edit.commit().await?;
    }
    Ok(Arrival { outcome, notes })
}

/// Where deriving changes a slug, the original becomes an old one, so that its address still answers.
fn parse_texts(app: &App, incoming: &mut Incoming) -> Result<Vec<(Locale, TextChange)>, Refusal> {
    let texts = std::mem::take(&mut incoming.texts).into_iter().enumerate();
    let parsed = texts.map(|(index, IncomingText { locale, text, slug_is_custom, .. })| {
        let refusal = |error| Refusal { text: index, error };
        let mut change = text.whole().parse(app).map_err(refusal)?;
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
        Ok((locale, change))
    });
    parsed.collect()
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
            let wanted = std::mem::replace(slug, slugs::first_available(edit, slug.clone()).await?);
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
    let update = sql!(
        "UPDATE slugs SET public = TRUE
         WHERE NOT public AND slug IN (SELECT slug FROM translations WHERE article_id = ? AND locale IN ?)",
        edit.head.id,
        Sql::list(locales),
    );
    if !locales.is_empty() && edit.write.run(update).await? > 0 {
        edit.touch_addresses();
    }
    Ok(())
}

/// Unlike `addOldSlug`, it takes no address from another article. Returns why a slug was left out.
async fn add_old_slug(edit: &mut Edit<'_>, old: &IncomingSlug) -> Result<Option<String>> {
    let slug = match Slug::parse_old(&old.slug) {
        Ok(slug) if slugs::is_available(edit, &slug).await? => slug,
        Ok(slug) => {
            return Ok(Some(format!("The old slug `{slug}` belongs to another article, and was left with it.")));
        }
        Err(problem) => return Ok(Some(format!("The old slug `{}` was left out. {problem}", old.slug))),
    };
    let id = edit.head.id;
    if !edit
        .write
        .exists(sql!("FROM translations WHERE article_id = ? AND locale = ? AND slug = ?", id, &old.locale, &slug))
        .await?
    {
        let claim = sql!(
            "INSERT INTO slugs (slug, article_id, public, tombstoned) VALUES (?, ?, ?, ?)
             ON CONFLICT (slug) DO UPDATE SET public = TRUE WHERE excluded.public AND NOT slugs.public",
            &slug,
            id,
            old.public,
            old.tombstoned
        );
        let is_news = edit.write.run(claim).await? > 0;
        if slugs::retire(edit, &slug, &old.locale).await? || is_news {
            edit.touch_addresses();
        }
    }
    Ok(None)
}

async fn holder_of(db: &Db, actor: Actor, slug: &Slug) -> Result<Option<Head>> {
    edit::editable(
        db,
        actor,
        sql!("a.id = (SELECT article_id FROM slugs WHERE slug = ?) AND a.status <> 'deleted'", slug),
    )
    .await
}

async fn remember(write: &Write, source: &str, article_id: i64) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO imports (source, article_id, fingerprint) VALUES (?, ?, ?)
         ON CONFLICT (source) DO UPDATE SET fingerprint = excluded.fingerprint",
        source,
        article_id,
        fingerprint(write, article_id).await?,
    );
    write.run(upsert).await.map(drop)
}

/// Changes with every edit, but not when a scheduled article goes live. Stored, so its recipe must stay.
async fn fingerprint(db: &Db, id: i64) -> Result<String> {
    let select = sql!(
        "SELECT replace(status, 'scheduled', 'published') || ' ' || default_locale, COALESCE(published_at, 0)
         FROM articles WHERE id = ?
         UNION ALL SELECT locale, revision_id FROM translations WHERE article_id = ?
         UNION ALL SELECT folded, id FROM tags WHERE article_id = ?
         UNION ALL SELECT slug, CAST(CASE WHEN tombstoned THEN 1 ELSE 0 END AS BIGINT) FROM slugs WHERE article_id = ?",
        id,
        id,
        id,
        id
    );
    let mut facts = db.values::<(String, i64)>(select).await?;
    facts.sort();
    Ok(STANDARD
        .encode(Sha256::digest(facts.iter().map(|(text, number)| format!("{text} {number}\n")).collect::<String>())))
}
