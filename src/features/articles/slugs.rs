//! The one namespace of slugs: who owns which, and how one passes into history.

use super::edit::Edit;
use crate::{
    domain::{Error, Locale, Result, Slug, message},
    store::{Sql, Write, sql},
};

pub fn taken(slug: &Slug) -> Error {
    let message = message!("slug-taken", slug = slug);
    Error::Conflict { field: "slug", message }
}

/// Whether `slug` is free, or the article's own.
pub async fn is_available(edit: &Edit<'_>, slug: &Slug) -> Result<bool> {
    Ok(!edit.write.exists(sql!("FROM slugs WHERE slug = ? AND article_id <> ?", slug, edit.head.id)).await?)
}

/// `derived`, or the first available one with a suffix, in two statements at most.
pub async fn first_available(edit: &Edit<'_>, derived: Slug) -> Result<Slug> {
    if is_available(edit, &derived).await? {
        return Ok(derived);
    }
    let numbered: Vec<_> = derived.numbered().collect();
    let others = sql!("SELECT slug FROM slugs WHERE slug IN ? AND article_id <> ?", Sql::list(&numbered), edit.head.id);
    let others: Vec<Slug> = edit.write.values(others).await?;
    Ok(numbered.into_iter().find(|slug| !others.contains(slug)).unwrap_or_else(|| derived.with_random_suffix()))
}

/// Makes an available slug the present one of `locale`. An old one leaves that locale's history, and its tombstone.
pub async fn take(edit: &mut Edit<'_>, slug: &Slug, locale: &Locale) -> Result<()> {
    let claim = sql!(
        "INSERT INTO slugs (slug, article_id, public, tombstoned) VALUES (?, ?, FALSE, FALSE)
         ON CONFLICT (slug) DO UPDATE SET tombstoned = FALSE WHERE slugs.article_id = excluded.article_id
         RETURNING public",
        slug,
        edit.head.id,
    );
    let is_public: bool = edit.write.value(claim).await?.ok_or_else(|| taken(slug))?;
    if is_public {
        edit.touch_addresses();
    }
    forget(&edit.write, slug, locale).await
}

/// Records that `locale` had `slug`, unless that has gone to another article. Returns whether that is news.
pub async fn retire(edit: &Edit<'_>, slug: &Slug, locale: &Locale) -> Result<bool> {
    let record = sql!(
        "INSERT INTO slug_history (slug, locale, created_at) SELECT slug, ?, ? FROM slugs WHERE slug = ? AND article_id = ?
         ON CONFLICT DO NOTHING",
        locale,
        edit.write.now,
        slug,
        edit.head.id,
    );
    Ok(edit.write.run(record).await? > 0)
}

/// The present slug of each locale.
pub async fn current(write: &Write, article_id: i64) -> Result<Vec<(Locale, Slug)>> {
    // The default locale comes last, so that it counts as the last to have had a slug that several shared.
    let select = sql!(
        "SELECT t.locale, t.slug FROM translations t JOIN articles a ON a.id = t.article_id
         WHERE a.id = ? ORDER BY t.locale = a.default_locale, t.locale",
        article_id
    );
    write.values(select).await
}

async fn forget(write: &Write, slug: &Slug, locale: &Locale) -> Result<()> {
    write.run(sql!("DELETE FROM slug_history WHERE slug = ? AND locale = ?", slug, locale)).await.map(drop)
}
