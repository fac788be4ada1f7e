//! Serving articles in the best language, in at most two statements however many there are.
//!
//! The first joins the translation that is most likely to be served. Only for articles that lack it
//! does a second read the candidates for fallback.

use std::collections::HashMap;

use super::{Article, Head, Translation, texts, visibility};
use crate::{
    domain::{Actor, Error, Field, Locale, Preference, Result, Slug, parse_all, parse_article_id},
    features::App,
    store::{Columns, Db, Sql, sql},
};

/// An article, and its translation in the first wanted locale if it has one.
pub(super) type Guess = (Head, Option<Translation>);

/// Parses the `locale` and `strict` arguments of a read.
pub fn wanted(locale: Option<&str>, strict: bool) -> Result<Preference> {
    Ok(Preference::parse(locale).field("locale")?.strict(strict))
}

pub async fn by_id(app: &App, actor: Actor, id: &str, locale: Option<&str>, strict: bool) -> Result<Option<Article>> {
    parse_all! { id = parse_article_id(id).field("id"), wanted = wanted(locale, strict) }
    Ok(by_ids(app, actor, &[id], &wanted).await?.remove(&id))
}

/// An article in its default locale, with the errors that a write to it would give.
pub async fn to_edit(app: &App, actor: Actor, id: &str) -> Result<Article> {
    let article = by_id(app, actor, id, None, false).await?.ok_or(Error::NotFound("article"))?;
    visibility::ensure_editable(actor, &article.head).map(|()| article)
}

/// Those of `ids` that `actor` can see.
pub async fn by_ids(app: &App, actor: Actor, ids: &[i64], wanted: &Preference) -> Result<HashMap<i64, Article>> {
    if ids.is_empty() {
        return Ok(HashMap::new());
    }
    let chosen = sql!("a.id IN ? AND ?", Sql::list(ids.iter().copied()), visibility::visible(actor));
    let db = app.store.read();
    serve(db, actor, guesses(db, sql!("articles"), wanted, sql!("WHERE ?", chosen)).await?, wanted).await
}

pub async fn ensure_visible(db: &Db, actor: Actor, id: i64) -> Result<()> {
    let exists = db.exists(sql!("FROM articles a WHERE a.id = ? AND ?", id, visibility::visible(actor))).await?;
    if exists { Ok(()) } else { Err(Error::NotFound("article")) }
}

/// The id of the article `a`, or of its heir where it was deleted with a redirect.
pub fn self_or_heir() -> Sql {
    sql!("COALESCE(a.merged_into, a.id)")
}

/// The slugs of an article or its heir, the default locale's first; none unless it is published.
pub async fn public_slugs(app: &App, id: i64) -> Result<Vec<(Locale, Slug)>> {
    let select = sql!(
        "SELECT t.locale, t.slug FROM articles a JOIN translations t ON t.article_id = a.id
         WHERE a.id = (SELECT ? FROM articles a WHERE a.id = ?) AND ? ORDER BY t.locale <> a.default_locale",
        self_or_heir(),
        id,
        visibility::public(),
    );
    app.store.read().values(select).await
}

/// `articles` is the table or a subquery on it, and `rest` is the statement from `WHERE` on.
pub(super) async fn guesses(db: &Db, articles: Sql, wanted: &Preference, rest: Sql) -> Result<Vec<Guess>> {
    let locale = wanted.first().map_or_else(|| sql!("a.default_locale"), Sql::unweighed);
    let select =
        sql!("SELECT ?, ? FROM ? a ? ?", Head::columns(), Translation::columns(), articles, joins(locale), rest);
    db.rows(select).await?.iter().map(|row| read_guess(&mut Columns::of(row))).collect()
}

/// Joins the author of `a`, and its translation in `locale` where there is one.
pub(super) fn joins(locale: Sql) -> Sql {
    sql!(
        "JOIN accounts u ON u.id = a.author_id
         LEFT JOIN translations t ON t.article_id = a.id AND t.locale = ?
         LEFT JOIN revisions r ON r.id = t.revision_id",
        locale
    )
}

pub(super) fn read_guess(row: &mut Columns) -> Result<Guess> {
    Ok((Head::read(row)?, Translation::read(row)?))
}

/// Finds a translation for each article whose guess missed. One that has none to serve is left out.
pub(super) async fn serve(
    db: &Db,
    actor: Actor,
    guesses: Vec<Guess>,
    wanted: &Preference,
) -> Result<HashMap<i64, Article>> {
    let missed: Vec<_> = guesses.iter().filter(|(_, text)| text.is_none()).map(|(head, _)| head.id).collect();
    let mut candidates = HashMap::new();
    if !missed.is_empty() {
        let could_serve =
            sql!("(t.locale = a.default_locale OR substr(t.locale, 1, 2) IN ?)", Sql::list(wanted.prefixes()));
        candidates = texts::translations_where(db, actor, &missed, could_serve).await?;
    }
    let served = guesses.into_iter().filter_map(|(head, guess)| {
        let text = guess.or_else(|| {
            let candidates = candidates.get(&head.id)?;
            // The first is the default one as it is now, should that have moved since the first statement.
            wanted.choose(candidates, |text| &text.locale, &candidates.first()?.locale).cloned()
        })?;
        Some((head.id, Article { head, text }))
    });
    Ok(served.collect())
}
