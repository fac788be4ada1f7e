//! Serving articles in the best language, in at most two statements however many there are.
//!
//! The first joins the translation that is most likely to be served. Only for articles that lack it
//! does a second read those that fallback could choose.

use std::{collections::HashMap, sync::Arc};

use entity::{account, article, revision, translation};
use sea_orm::{
    ColumnTrait, Condition, DerivePartialModel, JoinType, PartialModelTrait, QuerySelect, QueryTrait, RelationTrait,
    Select,
    sea_query::{Expr, ExprTrait, Func, IntoCondition},
};

use super::{Article, Author, Head, Revision, Translation, translations};
use crate::{
    domain::{Actor, Kind, Lineage, Locale, Preference, Result, Slug, Status, Time},
    features::conditions,
    store::{Db, constant, unweighed},
};

/// An article, and its translation in the likeliest locale if it has one.
pub struct Candidate {
    pub head: Head,
    pub text: Option<Translation>,
}

/// The row is flat, since nested models rebuild each column's name for each row, which takes a third of a list's time.
#[derive(Clone, DerivePartialModel)]
#[sea_orm(entity = "article::Entity")]
pub struct CandidateRow {
    id: i64,
    status: Status,
    kind: Kind,
    type_id: Option<i32>,
    values_size: i32,
    default_locale: String,
    author_id: i64,
    #[sea_orm(from_expr = "account::Column::Name")]
    author_name: String,
    cover_id: Option<i64>,
    lineage: String,
    rank: i64,
    is_home: bool,
    noindex: bool,
    published_at: Option<i64>,
    expires_at: Option<i64>,
    created_at: i64,
    updated_at: i64,
    #[sea_orm(from_expr = "translation::Column::Id")]
    text_id: Option<i64>,
    #[sea_orm(from_expr = "translation::Column::Locale")]
    locale: Option<String>,
    #[sea_orm(from_expr = "translation::Column::Slug")]
    slug: Option<String>,
    #[sea_orm(from_expr = "translation::Column::SlugIsCustom")]
    slug_is_custom: Option<bool>,
    #[sea_orm(from_expr = "translation::Column::Outdated")]
    outdated: Option<bool>,
    #[sea_orm(from_expr = "translation::Column::CreatedAt")]
    text_created_at: Option<i64>,
    #[sea_orm(from_expr = "translation::Column::UpdatedAt")]
    text_updated_at: Option<i64>,
    #[sea_orm(from_expr = "revision::Column::Id")]
    revision_id: Option<i64>,
    #[sea_orm(from_expr = "revision::Column::Version")]
    version: Option<i32>,
    #[sea_orm(from_expr = "revision::Column::Title")]
    title: Option<String>,
    #[sea_orm(from_expr = "revision::Column::Summary")]
    summary: Option<String>,
    #[sea_orm(from_expr = "revision::Column::Folder")]
    folder: Option<String>,
    #[sea_orm(from_expr = "revision::Column::BodySize")]
    body_size: Option<i32>,
    #[sea_orm(from_expr = "revision::Column::MetadataSize")]
    metadata_size: Option<i32>,
    #[sea_orm(from_expr = "revision::Column::ValuesSize")]
    text_values_size: Option<i32>,
}

impl From<CandidateRow> for Candidate {
    fn from(row: CandidateRow) -> Self {
        let CandidateRow { id, cover_id, status, kind, rank, is_home, noindex, .. } = row;
        let (default_locale, published_at) = (Locale::from_stored(row.default_locale), row.published_at.map(Time));
        let (expires_at, created_at, updated_at) =
            (row.expires_at.map(Time), Time(row.created_at), Time(row.updated_at));
        let author = Author { id: row.author_id, name: row.author_name };
        let text = row.text_id.and_then(|text_id| {
            Some(Translation {
                id: text_id,
                article_id: id,
                kind,
                is_home,
                locale: Locale::from_stored(row.locale?),
                slug: Slug::from_stored(row.slug?),
                slug_is_custom: row.slug_is_custom?,
                outdated: row.outdated?,
                created_at: Time(row.text_created_at?),
                updated_at: Time(row.text_updated_at?),
                revision: Revision {
                    id: row.revision_id?,
                    version: row.version?,
                    title: row.title?,
                    summary: row.summary,
                    folder: row.folder,
                    body_size: row.body_size?,
                    metadata_size: row.metadata_size?,
                    values_size: row.text_values_size?,
                    body: None,
                    values: None,
                },
            })
        });
        Self {
            head: Head {
                id,
                status,
                kind,
                type_id: row.type_id,
                values_size: row.values_size,
                default_locale,
                author,
                cover_id,
                lineage: Lineage::from_stored(row.lineage),
                rank,
                is_home,
                noindex,
                published_at,
                expires_at,
                created_at,
                updated_at,
            },
            text,
        }
    }
}

pub async fn candidates(db: &Db, articles: Select<article::Entity>, wanted: &Preference) -> Result<Vec<Candidate>> {
    let locale =
        wanted.first().map_or_else(|| article::Column::DefaultLocale.into_expr(), |own| unweighed(own.as_str()));
    let select = CandidateRow::select_cols(join_candidate(articles, locale).select_only());
    Ok(db.all::<CandidateRow>(&select.into_query()).await?.into_iter().map(Into::into).collect())
}

/// Joins the article's author, and its translation in `locale` where there is one.
pub fn join_candidate<S: QuerySelect>(select: S, locale: Expr) -> S {
    join_text(select.join(JoinType::InnerJoin, article::Relation::Author.def()), locale)
}

pub fn join_text<S: QuerySelect>(select: S, locale: Expr) -> S {
    let in_locale = move |_, _| translation::Column::Locale.into_expr().eq(locale.clone()).into_condition();
    select
        .join(JoinType::LeftJoin, article::Relation::Translations.def().on_condition(in_locale))
        .join(JoinType::LeftJoin, translation::Relation::Revision.def())
}

/// Finds a translation for each candidate that lacks one. An article that has none to serve is left out.
pub async fn serve(
    db: &Db,
    actor: Actor,
    candidates: Vec<Candidate>,
    wanted: &Preference,
) -> Result<HashMap<i64, Article>> {
    let missed: Vec<_> = candidates.iter().filter(|one| one.text.is_none()).map(|one| one.head.id).collect();
    let mut fallbacks = HashMap::new();
    if !missed.is_empty() {
        let prefix = Func::cust("substr").args([translation::Column::Locale.into_expr(), constant(1), constant(2)]);
        let could_serve =
            Condition::any().add(conditions::is_default_translation()).add(prefix.is_in(wanted.prefixes()));
        fallbacks = translations::translations_where(db, actor, &missed, could_serve).await?;
    }
    let asked = wanted.first().map(|_| Arc::new(wanted.clone()));
    let served = candidates.into_iter().filter_map(|Candidate { head, text }| {
        let text = text.or_else(|| {
            let fallbacks = fallbacks.get(&head.id)?;
            // The first fallback is the present default translation, which may have changed since the first statement.
            wanted.choose(fallbacks, |text| &text.locale, &fallbacks.first()?.locale).cloned()
        })?;
        Some((head.id, Article { head, text, wanted: asked.clone() }))
    });
    Ok(served.collect())
}
