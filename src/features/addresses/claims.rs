//! An address has one owner. A slug is taken where another article has it or its address, or a redirect does.

use std::collections::{HashMap, HashSet};

use entity::{redirect, slug};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect, sea_query::Expr};

use super::known;
use crate::{
    domain::{Error, Kind, Locale, Result, SiteUrl, Slug, message},
    features::{App, conditions, group_pairs},
    store::{Db, VALUES_IN_STATEMENT},
};

/// The slug that an article wants in one language.
#[derive(Clone)]
pub struct Claim {
    /// Articles that are not stored yet have distinct negative ids.
    pub article_id: i64,
    pub kind: Kind,
    pub is_home: bool,
    pub locale: Locale,
    pub slug: Slug,
    /// The slug to number if `slug` is taken. Without it, that is a conflict.
    pub stem: Option<Slug>,
}

impl Claim {
    fn url(&self, app: &App) -> Option<SiteUrl> {
        SiteUrl::parse(&app.addresses.article(self.kind, &self.locale, &self.slug))
    }

    fn urls(&self, app: &App) -> Vec<SiteUrl> {
        let home = self.is_home.then(|| SiteUrl::parse(&app.addresses.templates.home(&self.locale)?)).flatten();
        self.url(app).into_iter().chain(home).collect()
    }

    /// The slug and the address, neither of which two claims of one write may share.
    fn names(&self, app: &App) -> [String; 2] {
        [
            self.slug.to_string(),
            format!("?{}", app.addresses.article(self.kind, &self.locale, &self.slug).to_lowercase()),
        ]
    }
}

pub fn taken(slug: &Slug) -> Error {
    Error::Conflict { field: "slug", message: message!("slug-taken", slug = slug) }
}

/// The rows of those of `slugs` that an article has or had.
pub async fn rows_of(db: &Db, slugs: &[&Slug]) -> Result<HashMap<Slug, slug::Model>> {
    let mut all = HashMap::new();
    for slugs in slugs.chunks(VALUES_IN_STATEMENT) {
        let rows = slug::Entity::find().filter(slug::Column::Slug.is_in(slugs.iter().copied())).all(db).await?;
        all.extend(rows.into_iter().map(|row| (Slug::from_stored(row.slug.clone()), row)));
    }
    Ok(all)
}

/// Settles each claim in order, numbering the slugs that are taken. A refusal comes with the index of its claim.
pub async fn allot(app: &App, db: &Db, claims: &mut [Claim]) -> Result<(), (usize, Error)> {
    let found = conflicts(app, db, claims).await.map_err(|error| (0, error))?;
    let mut holders = HashMap::new();
    for (claim, _) in claims.iter().zip(&found).filter(|(_, conflict)| conflict.is_none()).rev() {
        holders.extend(claim.names(app).map(|name| (name, claim.article_id)));
    }
    for (at, (claim, conflict)) in claims.iter_mut().zip(found).enumerate() {
        let is_free =
            |one: &Claim| one.names(app).iter().all(|name| holders.get(name).is_none_or(|&id| id == one.article_id));
        let Some(conflict) = conflict.or_else(|| (!is_free(claim)).then(|| taken(&claim.slug))) else { continue };
        let stem = claim.stem.clone().ok_or((at, conflict))?;
        claim.slug = numbered(app, db, claim, stem, is_free).await.map_err(|error| (at, error))?;
        holders.extend(claim.names(app).map(|name| (name, claim.article_id)));
    }
    Ok(())
}

async fn numbered(app: &App, db: &Db, claim: &Claim, stem: Slug, is_free: impl Fn(&Claim) -> bool) -> Result<Slug> {
    let all = [stem.clone()].into_iter().chain(stem.numbered()).map(|slug| Claim { slug, ..claim.clone() });
    let mut all = all.filter(is_free);
    // Nearly always, one of the first few is free.
    for count in [4, usize::MAX] {
        let next = Vec::from_iter(all.by_ref().take(count));
        if let Some((_, free)) = conflicts(app, db, &next).await?.iter().zip(next).find(|(own, _)| own.is_none()) {
            return Ok(free.slug);
        }
    }
    Ok(stem.with_random_suffix())
}

/// For each claim, what stored thing stands in its way.
pub async fn conflicts(app: &App, db: &Db, claims: &[Claim]) -> Result<Vec<Option<Error>>> {
    let urls: Vec<_> = claims.iter().map(|claim| claim.urls(app)).collect();
    let owners = rows_of(db, &Vec::from_iter(claims.iter().map(|claim| &claim.slug))).await?;
    let (rules, rivals) = (rules_at(app, db, &urls).await?, rivals(app, db, claims, &urls).await?);
    let conflict = |(claim, urls): (&Claim, &Vec<SiteUrl>)| {
        let is_others = |id: Option<i64>| id != Some(claim.article_id);
        let is_redirect = |url: &&SiteUrl| {
            let mut rules = url.all_exact_keys().into_iter().filter_map(|key| rules.get(&key));
            rules.any(|(source, id)| is_others(*id) && url.matches(source))
        };
        let has_rival = |url: &&SiteUrl| {
            let mut rivals = rivals.get(&url.key()).into_iter().flatten();
            rivals.any(|one| is_others(Some(one.article_id)) && app.addresses.compare(url, &one.url).is_some())
        };
        let message = match (urls.first().filter(is_redirect), urls.iter().find(has_rival)) {
            (Some(url), _) => message!("address-is-redirect", address = url),
            _ if owners.get(&claim.slug).is_some_and(|row| is_others(Some(row.article_id))) => {
                return Some(taken(&claim.slug));
            }
            (_, url) => message!("address-taken", address = url?),
        };
        Some(Error::Conflict { field: "slug", message })
    };
    Ok(claims.iter().zip(&urls).map(conflict).collect())
}

/// The stored redirects from these addresses, by key, each with the article that it leads to.
async fn rules_at(app: &App, db: &Db, urls: &[Vec<SiteUrl>]) -> Result<HashMap<i64, (SiteUrl, Option<i64>)>> {
    let (keys, mut rules) = (Vec::from_iter(urls.iter().flatten().flat_map(SiteUrl::all_exact_keys)), HashMap::new());
    for keys in keys.chunks(VALUES_IN_STATEMENT) {
        let rows =
            redirect::Entity::find().filter(redirect::Column::SourceKey.is_in(keys.iter().copied())).all(db).await?;
        rules.extend(rows.into_iter().filter_map(|row| {
            let source = SiteUrl::parse(&row.source).filter(|source| !app.addresses.fits(source).is_empty())?;
            Some((row.source_key, (source, row.article_id)))
        }));
    }
    Ok(rules)
}

/// The addresses, by key, of the other slugs that any template reads in these addresses, and of the home page.
async fn rivals(
    app: &App,
    db: &Db,
    claims: &[Claim],
    urls: &[Vec<SiteUrl>],
) -> Result<HashMap<i64, Vec<known::KnownAddress>>> {
    let (addresses, mut slugs) = (&app.addresses, HashSet::new());
    for (claim, url) in claims.iter().zip(urls).flat_map(|(claim, urls)| urls.iter().map(move |url| (claim, url))) {
        let fits = addresses.earlier.iter().chain([&addresses.templates]).flat_map(|own| own.fits(url));
        slugs.extend(fits.map(|fit| fit.slug).filter(|slug| *slug != claim.slug));
    }
    let may_be_home = urls.iter().flatten().any(|url| !addresses.templates.home_fits(url).is_empty());
    let mut chosen = Vec::from_iter(may_be_home.then(conditions::is_home));
    chosen.extend(Vec::from_iter(slugs).chunks(VALUES_IN_STATEMENT).map(|slugs| slug::Column::Slug.is_in(slugs)));
    let mut all = Vec::new();
    for chosen in chosen {
        all.extend(known::addresses(app, db, chosen).await?);
    }
    Ok(group_pairs(all.into_iter().filter_map(|one| Some((SiteUrl::parse(&one.url)?.key(), one)))))
}

/// Points the stored redirects to these newly public addresses at the articles themselves.
pub async fn adopt_redirects(app: &App, db: &Db, published: &[Claim]) -> Result<()> {
    use redirect::Column::{ArticleId, Locale, Target, TargetKey};
    // Of translations that share an address, the first wins.
    let owners: HashMap<_, _> = published
        .iter()
        .filter(|one| one.kind != Kind::Data)
        .filter_map(|one| Some((one.url(app)?.key(), one)))
        .rev()
        .collect();
    let leading_there = redirect::Entity::find().filter(TargetKey.is_in(owners.keys().copied())).distinct();
    for key in db.column::<i64>(leading_there, TargetKey).await? {
        let Claim { article_id, locale, .. } = owners[&key];
        let to_article =
            redirect::Entity::update_many().col_expr(ArticleId, (*article_id).into()).col_expr(Locale, locale.into());
        let update = to_article.col_expr(Target, Expr::null()).col_expr(TargetKey, Expr::null());
        update.filter(TargetKey.eq(key)).exec(db).await?;
    }
    Ok(())
}

pub async fn hand_on_redirects(db: &Db, article_id: i64, heir_id: i64) -> Result<()> {
    let own = redirect::Entity::update_many().col_expr(redirect::Column::ArticleId, heir_id.into());
    Ok(own.filter(redirect::Column::ArticleId.eq(article_id)).exec(db).await.map(drop)?)
}
