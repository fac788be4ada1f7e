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
    domain::{
        Actor, Error, Field, Kind, Preference, Problem, Result, message,
        model::{Nature, Type},
        parse_all, parse_article_id,
    },
    features::{App, conditions},
    store::{Db, Write},
};

/// A published article, before a language is chosen.
pub struct InEveryLanguage {
    head: Head,
    texts: Vec<Translation>,
}

/// Where a reference leads.
pub struct Referenced {
    /// The id that it holds, or that of the heir.
    pub target_id: i64,
    /// The article, unless it is hidden or deleted.
    pub article: Option<Article>,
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
    let wanted = Preference::asked(locale, false)?;
    Ok(matching(app.store.read(), actor, conditions::is_home(), &wanted).await?.into_values().next())
}

/// The one article of a `@single` type.
pub async fn single(app: &App, actor: Actor, type_name: &str, locale: Option<&str>) -> Result<Option<Article>> {
    let model = app.model();
    let only_single = |own: &Type| {
        (own.nature == Nature::Single)
            .then_some(own.id)
            .ok_or(Problem::invalid(message!("type-not-single", name = type_name)))
    };
    parse_all! { id = model.article_type(type_name).and_then(only_single).field("type"), wanted = Preference::asked(locale, false) }
    Ok(matching(app.store.read(), actor, article::Column::TypeId.eq(id), &wanted).await?.into_values().next())
}

/// What the references to these ids lead to now.
pub async fn referenced(app: &App, actor: Actor, ids: &[i64], wanted: &Preference) -> Result<HashMap<i64, Referenced>> {
    let (mut found, mut heirs) = (by_ids(app, actor, ids, wanted).await?, HashMap::new());
    let missing = Vec::from_iter(ids.iter().copied().filter(|id| !found.contains_key(id)));
    if !missing.is_empty() {
        heirs = heirs_of(app.store.read(), &missing).await?;
        found.extend(by_ids(app, actor, &Vec::from_iter(heirs.values().copied()), wanted).await?);
    }
    let follow = |id: &i64| {
        let target_id = *heirs.get(id).unwrap_or(id);
        (*id, Referenced { target_id, article: found.get(&target_id).cloned() })
    };
    Ok(ids.iter().map(follow).collect())
}

/// The heir of each of these articles that was merged into another.
pub async fn heirs_of(db: &Db, ids: &[i64]) -> Result<HashMap<i64, i64>> {
    let merged = article::Entity::find()
        .filter(article::Column::Id.is_in(ids.iter().copied()))
        .filter(article::Column::MergedInto.is_not_null());
    let pairs =
        merged.select_only().columns([article::Column::Id, article::Column::MergedInto]).into_tuple::<(i64, i64)>();
    Ok(pairs.all(db).await?.into_iter().collect())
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

/// Fails unless a short link may lead to the article.
pub async fn ensure_linkable(write: &Write, id: i64) -> Result<()> {
    let visible = article::Entity::find_by_id(id).filter(conditions::visible(write.actor()));
    match write.db().value(visible, article::Column::Kind).await?.ok_or(Error::NotFound("article"))? {
        Kind::Data => Err(Problem::not_allowed(message!("data-has-no-address")).at("articleId")),
        _ => Ok(()),
    }
}
