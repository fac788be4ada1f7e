//! Finding an article by any slug that it ever had.

use entity::{article, revision, slug, slug_history, translation};
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, PartialModelTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait, SelectStatement},
};

use crate::{
    domain::{Actor, AskedSlug, Error, Locale, Preference, Reach, Result, Slug, Status, Subject},
    features::{
        App, conditions,
        content::{
            Article,
            serve::{self, Candidate, CandidateRow},
        },
    },
    store::{Db, Gathering, Reused, padded, unweighed},
};

/// The public's look-ups, by the locale that they want and whether they want the body.
pub type SlugGathering = Gathering<(Option<Locale>, bool), SlugRow>;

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

#[derive(Clone, FromQueryResult)]
pub struct SlugRow {
    asked: String,
    tombstoned: bool,
    visible: bool,
    #[sea_orm(nested)]
    candidate: CandidateRow,
    body: Option<String>,
}

#[derive(Default)]
pub struct Reading {
    pub with_body: bool,
    /// Whether its request asks for nothing else, so that other requests may wait for its statement.
    pub is_alone: bool,
}

/// One statement answers for a current slug.
pub async fn by_slug(
    app: &App,
    actor: Actor,
    argument: &str,
    mut wanted: Preference,
    Reading { with_body, is_alone }: Reading,
) -> Result<Option<Lookup>> {
    let Some(asked) = AskedSlug::parse(argument) else { return Ok(None) };
    let db = app.store.read();
    let (slug, locale) = (asked.slug.as_str(), wanted.first());
    let row = match actor.reach() {
        Reach::Nobodys if !is_alone => public_rows(db, vec![slug.into()], locale, with_body).await?.pop(),
        Reach::Nobodys => {
            let read = |slugs| public_rows(db, slugs, locale, with_body);
            app.slug_look_ups.find((locale.cloned(), with_body), slug, |row| &row.asked, read).await?
        }
        _ => db.all(&select(actor, &[slug], locale.map(Locale::as_str), with_body)).await?.pop(),
    };
    let Some(SlugRow { tombstoned, visible, candidate, body, .. }) = row else { return Ok(None) };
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
    let permanent = wanted.is_met_by(&article.text.locale);
    Ok(Some(Lookup::Moved { article, permanent }))
}

async fn public_rows(db: &Db, slugs: Vec<String>, locale: Option<&Locale>, with_body: bool) -> Result<Vec<SlugRow>> {
    static PUBLIC: Reused<(usize, [bool; 2])> = Reused::new();
    // The locale and then the slugs, in one of a few statements.
    let texts: Vec<_> =
        [locale.map_or("", Locale::as_str)].into_iter().chain(slugs.iter().map(String::as_str)).collect();
    let (texts, places) = (padded::<{ SlugGathering::MOST + 1 }, _>(&texts), slugs.len().next_power_of_two());
    let build = |texts: [&str; _], []: [i64; 0]| {
        select(Actor::Anyone, &texts[1..=places], locale.and(Some(texts[0])), with_body)
    };
    let texts = texts.ok_or_else(|| Error::internal("too many slugs at once"))?;
    PUBLIC.all(db, (places, [locale.is_some(), with_body]), (texts, []), build).await
}

fn select(actor: Actor, slugs: &[&str], locale: Option<&str>, with_body: bool) -> SelectStatement {
    let select = slug::Entity::find()
        .filter(slug::Column::Slug.is_in(slugs.iter().copied()))
        .inner_join(article::Entity)
        .filter(conditions::known_slug(actor))
        .select_only()
        .column_as(slug::Column::Slug, "asked")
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
