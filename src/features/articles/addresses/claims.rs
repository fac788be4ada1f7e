//! Where slugs meet stored redirects: an address has one owner.

use entity::{redirect, slug};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::slugs::{self, Present};
use crate::{
    domain::{Error, Kind, Locale, Result, SiteUrl, Slug, message},
    features::articles::edit::Edit,
    store::Db,
};

/// Those of `slugs` whose address is a redirect to anything but the article itself.
pub async fn redirected(edit: &Edit<'_>, locale: &Locale, slugs: &[Slug]) -> Result<Vec<Slug>> {
    let address = |slug| SiteUrl::parse(&edit.app.addresses.article(edit.head.kind, locale, slug));
    let urls: Vec<_> = slugs.iter().filter_map(|slug| Some((slug, address(slug)?))).collect();
    let keys = urls.iter().flat_map(|(_, url)| url.all_exact_keys());
    let rows = redirect::Entity::find().filter(redirect::Column::SourceKey.is_in(keys)).all(edit.db()).await?;
    let others = rows.iter().filter(|row| row.article_id != Some(edit.head.id));
    let sources: Vec<_> = others
        .filter_map(|row| SiteUrl::parse(&row.source))
        .filter(|source| !edit.app.addresses.fits(source).is_empty())
        .collect();
    Ok(urls
        .into_iter()
        .filter(|(_, url)| sources.iter().any(|source| url.matches(source)))
        .map(|(slug, _)| slug.clone())
        .collect())
}

pub async fn ensure_unclaimed(edit: &Edit<'_>, locale: &Locale, slug: &Slug, field: &'static str) -> Result<()> {
    if redirected(edit, locale, std::slice::from_ref(slug)).await?.is_empty() {
        return Ok(());
    }
    let address = edit.app.addresses.article(edit.head.kind, locale, slug);
    Err(Error::Conflict { field, message: message!("address-is-redirect", address = address) })
}

/// Call it before the texts are saved, and [`ensure_kind_fits`] after.
pub async fn set_kind(edit: &mut Edit<'_>, kind: Kind) -> Result<bool> {
    let has_changed = std::mem::replace(&mut edit.head.kind, kind) != kind;
    if has_changed {
        note_both_kinds(edit.db(), edit.head.id).await?;
    }
    Ok(has_changed)
}

pub async fn ensure_kind_fits(edit: &Edit<'_>) -> Result<()> {
    for Present { locale, slug, .. } in slugs::present(edit).await? {
        ensure_unclaimed(edit, &locale, &slug, "kind").await?;
    }
    Ok(())
}

/// So that a static host is told of the addresses that readers knew under the other template.
pub async fn note_both_kinds(db: &Db, article_id: i64) -> Result<()> {
    let own = slug::Entity::update_many().col_expr(slug::Column::HadBothKinds, true.into());
    Ok(own
        .filter(slug::Column::ArticleId.eq(article_id))
        .filter(slug::Column::Public.eq(true))
        .exec(db)
        .await
        .map(drop)?)
}

pub async fn hand_on_redirects(db: &Db, article_id: i64, heir_id: i64) -> Result<()> {
    let own = redirect::Entity::update_many().col_expr(redirect::Column::ArticleId, heir_id.into());
    Ok(own.filter(redirect::Column::ArticleId.eq(article_id)).exec(db).await.map(drop)?)
}

/// For each of `urls`, whether a redirect may begin or end there.
pub async fn meet_redirects(db: &Db, urls: &[SiteUrl]) -> Result<Vec<bool>> {
    let (from, to) = (redirect::Column::SourceKey, redirect::Column::TargetKey);
    let stored = |column: redirect::Column, keys: Vec<i64>| {
        db.column::<i64>(redirect::Entity::find().filter(column.is_in(keys)), column)
    };
    let sources = stored(from, urls.iter().flat_map(SiteUrl::all_exact_keys).collect()).await?;
    let targets = stored(to, urls.iter().map(SiteUrl::key).collect()).await?;
    let is_source = |url: &SiteUrl| url.all_exact_keys().into_iter().any(|key| sources.contains(&key));
    Ok(urls.iter().map(|url| is_source(url) || targets.contains(&url.key())).collect())
}
