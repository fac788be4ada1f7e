//! Serving articles in the best language, in at most two statements however many there are.
//!
//! The first joins the translation that is most likely to be served. Only for articles that lack it
//! does a second read those that fallback could choose.

use std::collections::HashMap;

use entity::{article, translation};
use sea_orm::{
    ColumnTrait, Condition, DerivePartialModel, JoinType, QuerySelect, RelationTrait, Select,
    sea_query::{Expr, ExprTrait, Func, IntoCondition},
};

use crate::{
    domain::{Actor, Preference, Result},
    features::{
        articles::{
            rows::{Article, Head, Translation},
            translations,
        },
        conditions,
    },
    store::{Db, constant, unweighed},
};

/// An article, and its translation in the likeliest locale if it has one.
#[derive(DerivePartialModel)]
pub struct Candidate {
    #[sea_orm(nested)]
    pub head: Head,
    #[sea_orm(nested)]
    pub text: Option<Translation>,
}

pub async fn candidates(db: &Db, articles: Select<article::Entity>, wanted: &Preference) -> Result<Vec<Candidate>> {
    let locale = wanted.first().map_or_else(|| article::Column::DefaultLocale.into_expr(), unweighed);
    Ok(join_candidate(articles, locale).into_partial_model().all(db).await?)
}

/// Joins the article's author, and its translation in `locale` where there is one.
pub fn join_candidate<S: QuerySelect>(select: S, locale: Expr) -> S {
    let in_locale = move |_, _| translation::Column::Locale.into_expr().eq(locale.clone()).into_condition();
    select
        .join(JoinType::InnerJoin, article::Relation::Author.def())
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
    let served = candidates.into_iter().filter_map(|Candidate { head, text }| {
        let text = text.or_else(|| {
            let fallbacks = fallbacks.get(&head.id)?;
            // The first is the default one as it is now, should that have moved since the first statement.
            wanted.choose(fallbacks, |text| &text.locale, &fallbacks.first()?.locale).cloned()
        })?;
        Some((head.id, Article { head, text }))
    });
    Ok(served.collect())
}
