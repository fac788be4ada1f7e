//! Each engine's own full-text index, over terms that are made here. It holds every translation, published or not.
//! Hand-written SQL: the index is no ordinary table, and each engine has its own operators for it.

use std::collections::{BTreeSet, HashMap};

use entity::{search_weight, tag, translation};
use sea_orm::{
    ActiveValue::Set,
    ColumnTrait, ConnectionTrait, EntityTrait, FromQueryResult, Order, QueryFilter, QueryOrder, QuerySelect, raw_sql,
    sea_query::{Expr, ExprTrait, Query, SelectStatement},
};

use crate::{
    domain::{
        Locale, Result,
        model::Model,
        search::{BodyWords, Choice, Indexed, Term},
    },
    features::{
        App,
        content::{
            Text,
            text::{MAX_TRANSLATIONS, Saved},
        },
        group_pairs,
    },
    store::{Db, ROWS_IN_STATEMENT, constant},
};

const TABLE: &str = "search_index";
pub const KEY: &str = "rowid";

/// A row's key names its article, so that matches are grouped without reading another table.
pub const KEYS_PER_ARTICLE: i64 = MAX_TRANSLATIONS as i64;

pub fn key(article_id: i64, slot: i32) -> i64 {
    article_id * KEYS_PER_ARTICLE + i64::from(slot)
}

/// The index terms of a text. Pass `body_words` if they were found before the lock was taken.
pub fn terms(model: &Model, locale: &Locale, text: &Text, body_words: Option<BodyWords>, tag_ids: &[i64]) -> Indexed {
    let body_words = body_words
        .filter(|_| !text.has_values())
        .unwrap_or_else(|| BodyWords::of(&model.prose(&text.body, &text.values())));
    Indexed::of(locale, &text.title, text.summary.as_deref(), &body_words, tag_ids)
}

/// The ids of the known tags, by article id.
pub async fn tag_ids(db: &Db, article_ids: impl IntoIterator<Item = i64>) -> Result<HashMap<i64, Vec<i64>>> {
    let rows = tag::Entity::find().filter(tag::Column::ArticleId.is_in(article_ids)).all(db).await?;
    Ok(group_pairs(rows.into_iter().filter_map(|row| Some((row.article_id, row.known_id?)))))
}

pub async fn insert(db: &Db, rows: Vec<(i64, Indexed)>) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let weights =
        rows.iter().map(|(key, own)| search_weight::ActiveModel { key: Set(*key), weights: Set(own.weights.clone()) });
    search_weight::Entity::insert_many(weights).exec_without_returning(db).await?;
    let row = |(key, Indexed { terms, .. }): (i64, _)| match db.is_postgres() {
        true => [key.into(), Expr::cust_with_values("array_to_tsvector(string_to_array($1, ' '))", [terms])],
        false => [key.into(), terms.into()],
    };
    let mut insert = Query::insert();
    insert.into_table(TABLE).columns([KEY, "terms"]).values_from_panic(rows.into_iter().map(row));
    Ok(db.execute(&insert).await.map(drop)?)
}

pub async fn remove(db: &Db, keys: &[i64]) -> Result<()> {
    search_weight::Entity::delete_many()
        .filter(search_weight::Column::Key.is_in(keys.iter().copied()))
        .exec(db)
        .await?;
    Ok(db
        .execute(Query::delete().from_table(TABLE).and_where(Expr::col(KEY).is_in(keys.iter().copied())))
        .await
        .map(drop)?)
}

/// Selects the rows that match any one group, by having a term from each of its choices. No column is chosen yet.
pub fn matching(db: &Db, groups: Vec<Vec<Choice>>) -> SelectStatement {
    let (quote, and, or) = if db.is_postgres() { ('\'', " & ", " | ") } else { ('"', " AND ", " OR ") };
    let star = if db.is_postgres() { ":*" } else { "*" };
    let spell = |Term { text, is_prefix }: &Term| format!("{quote}{text}{quote}{}", if *is_prefix { star } else { "" });
    let any_of = |choice: &Choice| format!("({})", choice.iter().map(spell).collect::<Vec<_>>().join(or));
    let all_of = |group: &Vec<Choice>| group.iter().map(any_of).collect::<Vec<_>>().join(and);
    let expression = groups.iter().map(|terms| format!("({})", all_of(terms))).collect::<Vec<_>>().join(or);
    let matches = match db.is_postgres() {
        _ if groups.is_empty() => Expr::col(KEY).eq(constant(0)),
        // The subquery hides the terms from the planner, which would else weigh each against a scan of the table.
        true => Expr::cust_with_values("terms @@ (SELECT CAST($1 AS TSQUERY))", [expression]),
        false => Expr::cust_with_values("search_index MATCH ?", [expression]),
    };
    Query::select().from(TABLE).and_where(matches).take()
}

/// SQLite reads all matches of a prefix before it returns one, but reads those of whole terms lazily.
/// So on SQLite a prefix is replaced by the terms that begin with it, unless there are too many to gain by that.
pub async fn with_prefixes_completed(db: &Db, groups: Vec<Vec<Choice>>) -> Result<Vec<Vec<Choice>>> {
    const MAX_COMPLETIONS: usize = 100;
    #[derive(FromQueryResult)]
    struct Word {
        term: String,
    }
    let prefixes = groups.iter().flatten().flatten().filter(|term| term.is_prefix);
    let starts: BTreeSet<_> = prefixes.map(|term| term.text.as_str()).collect();
    if db.is_postgres() || starts.is_empty() {
        return Ok(groups);
    }
    // Each step seeks the next term, and '!' sorts below whatever could lengthen one. A start's last step finds none.
    let (steps, starts) = ((MAX_COMPLETIONS + 1 + starts.len()) as i64, serde_json::json!(starts).to_string());
    let select = raw_sql!(
        Sqlite,
        "WITH RECURSIVE found (start, term) AS (
             SELECT value, (SELECT term FROM search_index_words WHERE term >= value LIMIT 1) FROM json_each({starts})
             UNION ALL
             SELECT start, (SELECT term FROM search_index_words WHERE term >= found.term || '!' LIMIT 1)
             FROM found WHERE instr(term, start) = 1 LIMIT {steps})
         SELECT term FROM found WHERE instr(term, start) = 1"
    );
    let words = Word::find_by_statement(select).all(db).await?;
    if words.len() > MAX_COMPLETIONS {
        return Ok(groups);
    }
    let complete = |typed: Term| {
        let own = words.iter().filter(|word| typed.is_prefix && typed.matches(&word.term));
        let own: Choice = own.map(|word| Term { text: word.term.clone(), is_prefix: false }).collect();
        if own.is_empty() { vec![typed] } else { own }
    };
    let complete_choice = |choice: Choice| choice.into_iter().flat_map(complete).collect();
    Ok(groups.into_iter().map(|group| group.into_iter().map(complete_choice).collect()).collect())
}

/// Narrows [`matching`] to the keys below `before`, highest first. With `rows`, only that many of the next rows are tried.
///
/// SQLite reads no more matches than are taken. PostgreSQL's index gives all at once, so where many rows match, trying
/// each in turn is far quicker.
pub fn descending_from(db: &Db, mut matching: SelectStatement, before: i64, rows: Option<usize>) -> SelectStatement {
    if let Some(rows) = rows {
        let mut next = Query::select();
        next.columns([KEY, "terms"]).from(TABLE).and_where(Expr::col(KEY).lt(before)).order_by(KEY, Order::Desc);
        return matching
            .from_clear()
            .from_subquery(next.limit(rows as u64).take(), TABLE)
            .order_by(KEY, Order::Desc)
            .take();
    }
    // The sum keeps PostgreSQL from walking the primary key, and with it every row that does not match.
    let key = if db.is_postgres() { Expr::col(KEY).add(constant(0)) } else { Expr::col(KEY) };
    matching.and_where(key.clone().lt(before)).order_by_expr(key, Order::Desc).take()
}

/// Indexes an article's texts again, after its tags have changed.
pub async fn renew_article(app: &App, db: &Db, id: i64) -> Result<()> {
    let texts: Vec<Saved> =
        Saved::all().filter(translation::Column::ArticleId.eq(id)).into_partial_model().all(db).await?;
    remove(db, &keys(&texts)).await?;
    let (bytes, tags, model) =
        (texts.iter().map(|own| own.text.body.len()).sum(), tag_ids(db, [id]).await?, app.model());
    insert(db, app.compute_on(bytes, move || rows(&model, &texts, &tags)).await?).await
}

/// Indexes these texts again, after the model has changed.
pub async fn renew(db: &Db, model: &Model, texts: &[Saved]) -> Result<()> {
    for texts in texts.chunks(ROWS_IN_STATEMENT) {
        remove(db, &keys(texts)).await?;
        insert(db, rows(model, texts, &tag_ids(db, texts.iter().map(|own| own.translation.article_id)).await?)).await?;
    }
    Ok(())
}

fn keys(texts: &[Saved]) -> Vec<i64> {
    texts.iter().map(|own| key(own.translation.article_id, own.translation.slot)).collect()
}

pub async fn rebuild(db: &Db, model: &Model) -> Result<()> {
    db.execute(Query::delete().from_table(TABLE)).await?;
    search_weight::Entity::delete_many().exec(db).await?;
    super::tags::index(db, None).await?;
    let mut last_id = 0_i64;
    loop {
        let next = Saved::all().filter(translation::Column::Id.gt(last_id)).order_by_asc(translation::Column::Id);
        let batch: Vec<Saved> = next.limit(200).into_partial_model().all(db).await?;
        let Some(last) = batch.last() else { return Ok(()) };
        last_id = last.translation.id;
        let tags = tag_ids(db, batch.iter().map(|own| own.translation.article_id)).await?;
        insert(db, rows(model, &batch, &tags)).await?;
    }
}

fn rows(model: &Model, texts: &[Saved], tags: &HashMap<i64, Vec<i64>>) -> Vec<(i64, Indexed)> {
    let row = |Saved { translation: own, text, .. }: &Saved| {
        (
            key(own.article_id, own.slot),
            terms(model, &own.locale, text, None, tags.get(&own.article_id).map_or(&[], Vec::as_slice)),
        )
    };
    texts.iter().map(row).collect()
}
