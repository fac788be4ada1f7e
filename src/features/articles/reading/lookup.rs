//! Finding an article by its id, or by any slug that it ever had.

use std::collections::HashMap;

use entity::{article, revision, slug, slug_history, translation};
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, PartialModelTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    SelectExt,
    sea_query::{Expr, ExprTrait, SelectStatement},
};

use super::serve::{self, Candidate, CandidateRow};
use crate::{
    domain::{
        Actor, AskedSlug, Error, Field, Locale, Preference, Reach, Result, Slug, Status, Subject, parse_all,
        parse_article_id,
    },
    features::{
        App,
        articles::{
            edit::Edit,
            input,
            rows::{Article, Head, Translation},
        },
        conditions,
    },
    store::{Db, Reused, Write, padded, unweighed},
};

#[derive(Clone, Debug)]
pub enum Lookup {
    Current(Article),
    /// Not `permanent` where the redirect rests on fallback, and so ends when the translation arrives.
    Moved {
        article: Article,
        permanent: bool,
    },
    Gone,
}

impl Lookup {
    /// All that it rests on; nothing where any change may alter it.
    pub fn subjects(&self) -> Vec<Subject> {
        match self {
            Self::Current(article) | Self::Moved { article, .. } => vec![Subject::Article(article.head.id)],
            Self::Gone => Vec::new(),
        }
    }
}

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

#[derive(FromQueryResult)]
struct SlugRow {
    tombstoned: bool,
    visible: bool,
    #[sea_orm(nested)]
    candidate: CandidateRow,
    body: Option<String>,
}

pub async fn by_id(app: &App, actor: Actor, id: &str, locale: Option<&str>, strict: bool) -> Result<Option<Article>> {
    parse_all! { id = parse_article_id(id).field("id"), wanted = input::wanted(locale, strict) }
    Ok(by_ids(app, actor, &[id], &wanted).await?.remove(&id))
}

/// Those of `ids` that `actor` can see.
pub async fn by_ids(app: &App, actor: Actor, ids: &[i64], wanted: &Preference) -> Result<HashMap<i64, Article>> {
    by_ids_in(app.store.read(), actor, ids, wanted).await
}

pub async fn by_ids_in(db: &Db, actor: Actor, ids: &[i64], wanted: &Preference) -> Result<HashMap<i64, Article>> {
    if ids.is_empty() {
        return Ok(HashMap::new());
    }
    let chosen = article::Entity::find()
        .filter(article::Column::Id.is_in(ids.iter().copied()))
        .filter(conditions::visible(actor));
    serve::serve(db, actor, serve::candidates(db, chosen, wanted).await?, wanted).await
}

/// For a loader whose fields each want another language.
pub async fn published_by_ids(app: &App, ids: &[i64]) -> Result<HashMap<i64, InEveryLanguage>> {
    static OF_A_FEW: Reused<()> = Reused::new();
    let select = |ids: &[i64]| {
        let chosen =
            article::Entity::find().filter(conditions::published().add(article::Column::Id.is_in(ids.iter().copied())));
        CandidateRow::select_cols(serve::join_candidate(chosen, translation::Column::Locale.into_expr()).select_only())
            .into_query()
    };
    let (db, mut found) = (app.store.read(), HashMap::new());
    let rows: Vec<CandidateRow> = match padded::<6>(ids) {
        Some(few) => OF_A_FEW.all(db, (), ([], few), |[], few| select(&few)).await?,
        None => db.all(&select(ids)).await?,
    };
    for Candidate { head, text } in rows.into_iter().map(Into::into) {
        found.entry(head.id).or_insert_with(|| InEveryLanguage { head, texts: Vec::new() }).texts.extend(text);
    }
    Ok(found)
}

pub async fn ensure_visible(write: &Write, id: i64) -> Result<()> {
    let exists = article::Entity::find_by_id(id).filter(conditions::visible(write.actor())).exists(write.db()).await?;
    if exists { Ok(()) } else { Err(Error::NotFound("article")) }
}

impl Edit<'_> {
    /// Commits, and returns the article as this write left it: in `locale`, or else its default one.
    pub async fn commit_and_read(self, locale: Option<Locale>) -> Result<Article> {
        let (id, wanted) = (self.head.id, locale.map(Preference::of).unwrap_or_default());
        let write = self.finish().await?;
        let candidates = serve::candidates(write.db(), article::Entity::find_by_id(id), &wanted).await?;
        let article = serve::serve(write.db(), write.actor(), candidates, &wanted).await?.remove(&id);
        write.commit().await?;
        article.ok_or(Error::NotFound("article"))
    }
}

/// One statement answers for a current slug, with the body where it is `with_body`.
pub async fn by_slug(
    app: &App,
    actor: Actor,
    argument: &str,
    mut wanted: Preference,
    with_body: bool,
) -> Result<Option<Lookup>> {
    let Some(asked) = AskedSlug::parse(argument) else { return Ok(None) };
    let db = app.store.read();
    let (slug, locale) = (asked.slug.as_str(), wanted.first().map(Locale::as_str));
    let mut rows = match actor.reach() {
        Reach::Nobodys => {
            static PUBLIC: Reused<[bool; 2]> = Reused::new();
            let build =
                |[slug, own]: [&str; 2], []: [i64; 0]| select(Actor::Anyone, slug, locale.and(Some(own)), with_body);
            PUBLIC.all(db, [locale.is_some(), with_body], ([slug, locale.unwrap_or_default()], []), build).await?
        }
        _ => db.all(&select(actor, slug, locale, with_body)).await?,
    };
    let Some(SlugRow { tombstoned, visible, candidate, body }) = rows.pop() else { return Ok(None) };
    let mut candidate = Candidate::from(candidate);
    if tombstoned || candidate.head.status == Status::Deleted {
        return Ok(Some(Lookup::Gone));
    }
    if !visible {
        return Ok(None);
    }
    match &mut candidate.text {
        Some(text) => text.revision.body = body,
        None if wanted.first().is_none() => wanted = last_holder(db, &asked.slug).await?,
        None => {}
    }
    let id = candidate.head.id;
    let Some(article) = serve::serve(db, actor, vec![candidate], &wanted).await?.remove(&id) else { return Ok(None) };
    let article = article.at_its_address();
    if article.text.slug.as_str() == asked.spelled {
        return Ok(Some(Lookup::Current(article)));
    }
    let permanent = wanted.first().is_none_or(|first| *first == article.text.locale);
    Ok(Some(Lookup::Moved { article, permanent }))
}

fn select(actor: Actor, slug: &str, locale: Option<&str>, with_body: bool) -> SelectStatement {
    let select = slug::Entity::find_by_id(slug)
        .inner_join(article::Entity)
        .filter(conditions::known_slug(actor))
        .select_only()
        .column(slug::Column::Tombstoned)
        .expr_as(conditions::visible(actor), "visible")
        .expr_as(if with_body { revision::Column::Body.into_expr() } else { Expr::null() }, "body");
    CandidateRow::select_cols(serve::join_candidate(select, locale.map_or_else(present_holder, unweighed))).into_query()
}

/// The locale that has the slug now, the default one first.
fn present_holder() -> Expr {
    let holders = translation::Entity::find()
        .filter(translation::Column::Slug.into_expr().eq(slug::Column::Slug.into_expr()))
        .filter(conditions::of_the_article())
        .order_by_desc(conditions::is_default_translation())
        .order_by_asc(translation::Column::Id);
    holders.select_only().column(translation::Column::Locale).limit(1).into_query().into()
}

async fn last_holder(db: &Db, slug: &Slug) -> Result<Preference> {
    let entries = slug_history::Entity::find().filter(slug_history::Column::Slug.eq(slug));
    let locale = db.value(entries.order_by_desc(slug_history::Column::Id), slug_history::Column::Locale).await?;
    Ok(locale.map(Preference::of).unwrap_or_default())
}
