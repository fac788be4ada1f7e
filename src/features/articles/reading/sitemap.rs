//! The public addresses of all articles, in parts that fit a sitemap and in batches that fit in memory.

use entity::{article, state, translation};
use sea_orm::{
    ColumnTrait, DerivePartialModel, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait, Func},
};

use crate::{
    domain::{Kind, Locale, Result, Slug, Time},
    features::{App, conditions},
};

/// A part stays under the protocol's 50,000 URLs and 50 MB, with room for what is published after the index is read.
const PART_URLS: i64 = 40_000;
const PART_BYTES: i64 = 40_000_000;
/// The markup around one address.
const MARKUP_BYTES: i64 = 100;
/// Room for a cover with a long name, whether or not there is one.
const COVER_BYTES: i64 = 650;

#[derive(DerivePartialModel)]
#[sea_orm(entity = "translation::Entity")]
pub struct Entry {
    pub article_id: i64,
    #[sea_orm(from_expr = "article::Column::Kind")]
    pub kind: Kind,
    #[sea_orm(from_expr = "article::Column::IsHome")]
    pub is_home: bool,
    #[sea_orm(from_expr = "article::Column::CoverId")]
    pub cover_id: Option<i64>,
    pub locale: Locale,
    pub slug: Slug,
    #[sea_orm(from_expr = "conditions::is_default_translation()")]
    pub is_default: bool,
    updated_at: Time,
    live_at: Option<Time>,
}

/// The articles with an id past `after` and up to `through`, or some translations of one that fills several parts.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub struct Part {
    pub after: Option<i64>,
    pub through: Option<i64>,
    pub skip: Option<usize>,
    pub take: Option<usize>,
}

impl Entry {
    /// The later of the last edit and the publication, since a scheduled text is written before it appears.
    pub fn last_modified(&self) -> Time {
        self.live_at.map_or(self.updated_at, |live_at| Ord::max(live_at, self.updated_at))
    }
}

/// How much room one article's addresses take.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "translation::Entity")]
struct Size {
    article_id: i64,
    #[sea_orm(from_expr = "translation::Column::Id.count()")]
    count: i64,
    #[sea_orm(from_expr = "slug_bytes().sum()")]
    slug_bytes: i64,
    #[sea_orm(from_expr = "slug_bytes().max()")]
    longest: i32,
}

fn slug_bytes() -> Expr {
    Func::cust("octet_length").arg(translation::Column::Slug.into_expr()).into()
}

/// Splits the sitemap into parts. There is at least one, even for a site without articles.
pub async fn parts(app: &App) -> Result<Vec<Part>> {
    let line = MARKUP_BYTES + app.addresses.templates.longest() as i64;
    let (mut parts, mut after, mut last_id, mut urls, mut bytes) = (Vec::new(), 0, 0_i64, 0, 0);
    loop {
        let select = translation::Entity::find()
            .filter(translation::Column::ArticleId.gt(last_id))
            .filter(translation::Column::LiveAt.is_not_null())
            .group_by(translation::Column::ArticleId)
            .order_by_asc(translation::Column::ArticleId);
        let articles = select.limit(2000).into_partial_model().all(app.store.read()).await?;
        if articles.is_empty() {
            parts.extend((urls > 0 || parts.is_empty()).then(|| Part { after: Some(after), ..Part::default() }));
            return Ok(parts);
        }
        for Size { article_id: id, count, slug_bytes, longest } in articles {
            // Each translation lists itself, every translation and the default one. Encoding triples a slug at most.
            let url_bytes = COVER_BYTES + (count + 2) * line + 3 * (slug_bytes + 2 * i64::from(longest));
            if urls > 0 && (urls + count > PART_URLS || bytes + count * url_bytes > PART_BYTES) {
                parts.push(Part { after: Some(after), through: Some(last_id), ..Part::default() });
                (after, urls, bytes) = (last_id, 0, 0);
            }
            (last_id, urls, bytes) = (id, urls + count, bytes + count * url_bytes);
            if bytes > PART_BYTES {
                let take = Ord::max(PART_BYTES / url_bytes, 1) as usize;
                let slice = |skip| Part { after: Some(id - 1), through: Some(id), skip: Some(skip), take: Some(take) };
                parts.extend((0..count as usize).step_by(take).map(slice));
                (after, urls, bytes) = (id, 0, 0);
            }
        }
    }
}

/// The translations of the next few published articles without `noindex`, in the order of their ids.
pub async fn entries(app: &App, after_id: i64, through_id: i64) -> Result<Vec<Entry>> {
    let next = article::Entity::find()
        .filter(conditions::published().add(article::Column::Id.gt(after_id)).add(article::Column::Id.lte(through_id)))
        .filter(article::Column::Noindex.into_expr().not().and(conditions::with_address()))
        .order_by_asc(article::Column::Id)
        .limit(20);
    let select = translation::Entity::find()
        .inner_join(article::Entity)
        .filter(article::Column::Id.in_subquery(next.select_only().column(article::Column::Id).into_query()))
        .order_by_asc(translation::Column::ArticleId)
        .order_by_asc(translation::Column::Locale);
    Ok(select.into_partial_model().all(app.store.read()).await?)
}

/// A version string that changes whenever a sitemap could, and is the same on every server.
pub async fn version(app: &App) -> Result<String> {
    let (db, published) = (app.store.read(), article::Entity::find().filter(conditions::published()));
    let last_event = db.value::<i64>(state::Entity::find(), state::Column::Content).await?;
    let last_update = db.value::<Option<Time>>(published, article::Column::UpdatedAt.max()).await?;
    Ok(format!("{last_event:?} {last_update:?} {:?}", app.addresses))
}
