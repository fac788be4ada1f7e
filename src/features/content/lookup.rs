//! Finding an article by its id.

use std::collections::HashMap;

use entity::{article, translation};
use sea_orm::{
    ColumnTrait, EntityTrait, PartialModelTrait, QueryFilter, QuerySelect, QueryTrait, SelectExt, sea_query::Expr,
};

use super::{
    Article, Head, Translation,
    serve::{self, Candidate, CandidateRow},
};
use crate::{
    domain::{Actor, Error, Field, Preference, Result, parse_all, parse_article_id},
    features::{App, conditions},
    store::{Db, Write},
};

/// A published article, before a language is chosen.
pub struct InEveryLanguage {
    head: Head,
    texts: Vec<Translation>,
}

impl InEveryLanguage {
    pub fn in_best_of(&self, wanted: &Preference) -> Option<Article> {
        let text = wanted.choose(&self.texts, |text| &text.locale, &self.head.default_locale)?;
        Some(Article::served(self.head.clone(), text.clone(), wanted))
    }
}

pub async fn by_id(app: &App, actor: Actor, id: &str, locale: Option<&str>, strict: bool) -> Result<Option<Article>> {
    parse_all! { id = parse_article_id(id).field("id"), wanted = Preference::asked(locale, strict) }
    Ok(by_ids(app, actor, &[id], &wanted).await?.remove(&id))
}

pub async fn home(app: &App, actor: Actor, locale: Option<&str>) -> Result<Option<Article>> {
    let chosen = article::Column::IsHome.into_expr();
    Ok(matching(app.store.read(), actor, chosen, &Preference::asked(locale, false)?).await?.into_values().next())
}

/// Serves the articles among `ids` that `actor` can see.
pub async fn by_ids(app: &App, actor: Actor, ids: &[i64], wanted: &Preference) -> Result<HashMap<i64, Article>> {
    by_ids_in(app.store.read(), actor, ids, wanted).await
}

pub async fn by_ids_in(db: &Db, actor: Actor, ids: &[i64], wanted: &Preference) -> Result<HashMap<i64, Article>> {
    if ids.is_empty() {
        return Ok(HashMap::new());
    }
    matching(db, actor, article::Column::Id.is_in(ids.iter().copied()), wanted).await
}

/// Serves the `chosen` articles that `actor` can see, by their ids.
pub async fn matching(db: &Db, actor: Actor, chosen: Expr, wanted: &Preference) -> Result<HashMap<i64, Article>> {
    let chosen = article::Entity::find().filter(chosen).filter(conditions::visible(actor));
    serve::serve(db, actor, serve::candidates(db, chosen, wanted).await?, wanted).await
}

/// Reads published articles in every language, for a loader whose fields may each want a different one.
pub async fn published_by_ids(app: &App, ids: &[i64]) -> Result<HashMap<i64, InEveryLanguage>> {
    let chosen =
        article::Entity::find().filter(conditions::published().add(article::Column::Id.is_in(ids.iter().copied())));
    let joined = serve::join_candidate(chosen, translation::Column::Locale.into_expr()).select_only();
    let rows: Vec<CandidateRow> = app.store.read().all(&CandidateRow::select_cols(joined).into_query()).await?;
    let mut found = HashMap::new();
    for Candidate { head, text } in rows.into_iter().map(Into::into) {
        found.entry(head.id).or_insert_with(|| InEveryLanguage { head, texts: Vec::new() }).texts.extend(text);
    }
    Ok(found)
}

pub async fn ensure_visible(write: &Write, id: i64) -> Result<()> {
    let exists = article::Entity::find_by_id(id).filter(conditions::visible(write.actor())).exists(write.db()).await?;
    if exists { Ok(()) } else { Err(Error::NotFound("article")) }
}
