//! Where slugs meet stored redirects: an address has one owner.

use std::collections::{HashMap, HashSet};

use entity::{redirect, slug};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect, sea_query::Expr};

use crate::{
    domain::{Kind, Locale, Result, SiteUrl, Slug},
    features::App,
    store::{Db, VALUES_IN_STATEMENT},
};

/// A slug at the address that it has, or would have, in one language.
#[derive(Clone, Copy)]
pub struct SlugAt<'a> {
    pub kind: Kind,
    pub locale: &'a Locale,
    pub slug: &'a Slug,
}

impl SlugAt<'_> {
    pub fn address(self, app: &App) -> String {
        app.addresses.article(self.kind, self.locale, self.slug)
    }
}

/// The slugs whose address is a redirect to anything but the article `own_id`.
pub async fn redirected(app: &App, db: &Db, own_id: Option<i64>, wanted: &[SlugAt<'_>]) -> Result<HashSet<Slug>> {
    let urls: Vec<_> = wanted.iter().filter_map(|one| Some((one.slug, SiteUrl::parse(&one.address(app))?))).collect();
    let keys: Vec<_> = urls.iter().flat_map(|(_, url)| url.all_exact_keys()).collect();
    let mut sources = Vec::new();
    for keys in keys.chunks(VALUES_IN_STATEMENT) {
        let rows =
            redirect::Entity::find().filter(redirect::Column::SourceKey.is_in(keys.iter().copied())).all(db).await?;
        let others = rows.into_iter().filter(|row| own_id.is_none() || row.article_id != own_id);
        sources.extend(others.filter_map(|row| SiteUrl::parse(&row.source)));
    }
    sources.retain(|source| !app.addresses.fits(source).is_empty());
    let claimed = urls.into_iter().filter(|(_, url)| sources.iter().any(|source| url.matches(source)));
    Ok(claimed.map(|(slug, _)| slug.clone()).collect())
}

/// Points stored redirects to these addresses at the articles themselves. Each address is paired with an article id.
pub async fn adopt_redirects(app: &App, db: &Db, published: &[(i64, SlugAt<'_>)]) -> Result<()> {
    use redirect::Column::{ArticleId, Locale, Target, TargetKey};
    let keyed =
        published.iter().filter_map(|&(id, one)| Some((SiteUrl::parse(&one.address(app))?.key(), (id, one.locale))));
    // Of translations that share an address, the first wins.
    let owners: HashMap<_, _> = keyed.rev().collect();
    let leading_there = redirect::Entity::find().filter(TargetKey.is_in(owners.keys().copied())).distinct();
    for key in db.column::<i64>(leading_there, TargetKey).await? {
        let (id, locale) = owners[&key];
        let to_article = redirect::Entity::update_many().col_expr(ArticleId, id.into()).col_expr(Locale, locale.into());
        let update = to_article.col_expr(Target, Expr::null()).col_expr(TargetKey, Expr::null());
        update.filter(TargetKey.eq(key)).exec(db).await?;
    }
    Ok(())
}

/// Marks the article's public slugs after a change of kind, so that a static host is told of the earlier addresses.
pub async fn note_both_kinds(db: &Db, article_id: i64) -> Result<()> {
    let own = slug::Entity::update_many().col_expr(slug::Column::HadBothKinds, true.into());
    own.filter(slug::Column::ArticleId.eq(article_id)).filter(slug::Column::Public.eq(true)).exec(db).await?;
    Ok(())
}

pub async fn hand_on_redirects(db: &Db, article_id: i64, heir_id: i64) -> Result<()> {
    let own = redirect::Entity::update_many().col_expr(redirect::Column::ArticleId, heir_id.into());
    Ok(own.filter(redirect::Column::ArticleId.eq(article_id)).exec(db).await.map(drop)?)
}
