//! Reads in one statement what most old addresses need: their redirect rules, the articles that those lead to, and
//! the article whose slug ends the address, since a prefix redirect passes that slug on.

use entity::{redirect, slug};
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, QueryFilter, QuerySelect, QueryTrait,
    sea_query::{Expr, SelectStatement, UnionType},
};

use super::loaded::{Likeliest, LoadedArticles, LoadedRow, LongParts};
use crate::{
    domain::{Locale, Result, Slug},
    store::{Db, Reused, constant},
};

/// The number of redirect keys that the statement takes, which is enough for most requests.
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

/// Reads the rules and articles as the public sees them. Each rule has only the columns that resolving needs.
pub async fn read(
    db: &Db,
    keys: [i64; KEYS],
    slug: &Slug,
    likeliest: Likeliest<'_>,
) -> Result<(Vec<redirect::Model>, LoadedArticles)> {
    static STATEMENTS: Reused<(bool, LongParts)> = Reused::new();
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
