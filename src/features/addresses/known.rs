//! Every address that slugs have or had: in each locale, and under each template.

use entity::{article, earlier_address, slug, slug_history, translation};
use sea_orm::{
    EntityTrait, FromQueryResult, JoinType, QueryFilter, QuerySelect, QueryTrait, Related, RelationTrait,
    sea_query::{Expr, ExprTrait, SelectStatement, UnionType},
};

use crate::{
    domain::{Kind, Locale, Result, Slug},
    features::{App, conditions},
    store::{Db, constant},
};

pub struct KnownAddress {
    pub article_id: i64,
    pub slug: Slug,
    pub url: String,
}

#[derive(FromQueryResult)]
struct Row {
    article_id: i64,
    kind: Kind,
    is_home: bool,
    is_old: bool,
    locale: Locale,
    slug: Slug,
    settings_id: Option<i64>,
    earlier_kind: Option<Kind>,
}

/// The addresses of the slugs that `chosen` selects, by their row or their article's. Present addresses come first,
/// and one may come twice.
pub async fn addresses(app: &App, db: &Db, chosen: Expr) -> Result<Vec<KnownAddress>> {
    let own = chosen.clone().and(conditions::of_the_article());
    let mut present =
        select::<translation::Entity>([translation::Column::Locale, translation::Column::Slug], false, own);
    let old = select::<slug_history::Entity>([slug_history::Column::Locale, slug_history::Column::Slug], true, chosen);
    let mut rows: Vec<Row> = db.all(present.union(UnionType::All, old)).await?;
    rows.sort_by(|a, b| (a.is_old, &a.locale, a.slug.as_str()).cmp(&(b.is_old, &b.locale, b.slug.as_str())));
    let addresses = &app.addresses;
    let of_home = rows.iter().filter(|row| row.is_home && !row.is_old);
    let of_home = of_home.filter_map(|row| Some((row, addresses.templates.home(&row.locale)?)));
    let ordinary = rows.iter().map(|row| (row, addresses.article(row.kind, &row.locale, &row.slug)));
    let earlier = rows.iter().filter_map(|row| {
        Some((row, addresses.templates_with(row.settings_id?).address(row.earlier_kind?, &row.locale, &row.slug)))
    });
    let all = of_home.chain(ordinary).chain(earlier);
    Ok(all.map(|(row, url)| KnownAddress { article_id: row.article_id, slug: row.slug.clone(), url }).collect())
}

fn select<E: EntityTrait + Related<slug::Entity>>(
    columns: [E::Column; 2],
    is_old: bool,
    chosen: Expr,
) -> SelectStatement {
    let slugs = E::find().inner_join(slug::Entity).join(JoinType::InnerJoin, slug::Relation::Article.def());
    slugs
        .join(JoinType::LeftJoin, slug::Relation::EarlierAddresses.def())
        .filter(chosen)
        .select_only()
        .column(slug::Column::ArticleId)
        .columns([article::Column::Kind, article::Column::IsHome])
        .columns(columns)
        .column(earlier_address::Column::SettingsId)
        .column_as(earlier_address::Column::Kind, "earlier_kind")
        .expr_as(constant(is_old), "is_old")
        .into_query()
}
