//! One statement for all that most old addresses need: their rules, the articles that those lead to, and the article
//! whose slug the address ends in, which a prefix hands on.

use entity::{redirect, slug};
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, QueryFilter, QuerySelect, QueryTrait,
    sea_query::{Expr, SelectStatement, UnionType},
};

use super::loaded::{Likeliest, LoadedArticles, LoadedRow};
use crate::{
    domain::{Locale, Result, Slug},
    store::{Db, Reused, constant},
};

/// As many as most requests have.
pub const KEYS: usize = 8;

#[derive(FromQueryResult)]
struct Row {
    #[sea_orm(nested)]
    owner: Option<LoadedRow>,
    source: Option<String>,
    source_key: i64,
    permanent: bool,
    article_id: Option<i64>,
    named_locale: Option<Locale>,
    target: Option<String>,
}

/// For the public. Of each rule, only what resolving takes is read.
pub async fn read(
    db: &Db,
    keys: [i64; KEYS],
    slug: &Slug,
    likeliest: Likeliest<'_>,
) -> Result<(Vec<redirect::Model>, LoadedArticles)> {
    static STATEMENTS: Reused<[bool; 2]> = Reused::new();
    let texts = [slug.as_str(), likeliest.locale.map_or("", Locale::as_str)];
    let build = |[slug, locale]: [&str; 2], keys| LoadedArticles::select_along(ways(keys, slug), &likeliest, locale);
    let (mut rules, mut owners) = (Vec::new(), Vec::new());
    for Row { owner, source, source_key, permanent, article_id, named_locale: locale, target } in
        STATEMENTS.all(db, likeliest.shape(), (texts, keys), build).await?
    {
        owners.extend(owner);
        rules.extend(source.map(|source| redirect::Model {
            id: 0,
            source_key,
            permanent,
            target_key: None,
            article_id,
            locale,
            imported: false,
            source,
            target,
        }));
    }
    Ok((rules, LoadedArticles::of(owners, false)))
}

fn ways(keys: [i64; KEYS], slug: &str) -> SelectStatement {
    use redirect::Column::{ArticleId, Locale, Permanent, Source, SourceKey, Target};
    let rules = redirect::Entity::find()
        .filter(SourceKey.is_in(keys))
        .select_only()
        .columns([SourceKey, Permanent, Source, Target])
        .column_as(Locale, "named_locale")
        .column(ArticleId)
        .expr_as(Expr::null(), "asked")
        .expr_as(constant(false), "tombstoned");
    let by_slug = slug::Entity::find_by_id(slug)
        .filter(slug::Column::Public.into_expr())
        .select_only()
        .exprs([constant(0), constant(true), Expr::null(), Expr::null(), Expr::null()])
        .columns([slug::Column::ArticleId, slug::Column::Slug, slug::Column::Tombstoned]);
    rules.into_query().union(UnionType::All, by_slug.into_query()).take()
}
