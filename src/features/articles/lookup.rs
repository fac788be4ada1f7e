//! Finding an article by any slug that it ever had.

use super::{Article, Head, Translation, read, visibility};
use crate::{
    domain::{Actor, AskedSlug, Locale, Preference, Result, Slug, Status},
    features::App,
    store::{Columns, Db, Sql, sql},
};

#[derive(Debug)]
pub enum Lookup {
    Current(Article),
    /// Not `permanent` where the redirect rests on fallback, and so ends when the translation arrives.
    Moved {
        article: Article,
        permanent: bool,
    },
    Gone,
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
    let rows = db.rows(select(actor, &asked.slug, &wanted, with_body)).await?;
    let Some(mut row) = rows.first().map(Columns::of) else { return Ok(None) };
    let (tombstoned, visible): (bool, bool) = (row.next()?, row.next()?);
    let (head, mut text) = read::read_guess(&mut row)?;
    if tombstoned || head.status == Status::Deleted {
        return Ok(Some(Lookup::Gone));
    }
    if !visible {
        return Ok(None);
    }
    match &mut text {
        Some(text) if with_body => text.revision.body = row.next()?,
        None if wanted.first().is_none() => wanted = last_holder(db, &asked.slug).await?,
        _ => {}
    }
    let id = head.id;
    let Some(article) = read::serve(db, actor, vec![(head, text)], &wanted).await?.remove(&id) else { return Ok(None) };
    if article.text.slug.as_str() == asked.spelled {
        return Ok(Some(Lookup::Current(article)));
    }
    let permanent = wanted.first().is_none_or(|first| *first == article.text.locale);
    Ok(Some(Lookup::Moved { article, permanent }))
}

fn select(actor: Actor, slug: &Slug, wanted: &Preference, with_body: bool) -> Sql {
    let present_holder = || {
        sql!(
            "(SELECT locale FROM translations WHERE slug = s.slug AND article_id = a.id
              ORDER BY locale <> a.default_locale, id LIMIT 1)"
        )
    };
    sql!(
        "SELECT s.tombstoned, ?, ?, ? ? FROM slugs s JOIN articles a ON a.id = s.article_id ?
         WHERE s.slug = ? AND (s.public OR ?)",
        visibility::visible(actor),
        Head::columns(),
        Translation::columns(),
        sql!(if with_body { ", r.body" } else { "" }),
        read::joins(wanted.first().map_or_else(present_holder, Sql::unweighed)),
        slug,
        visibility::editable(actor),
    )
}

async fn last_holder(db: &Db, slug: &Slug) -> Result<Preference> {
    let select = sql!("SELECT locale FROM slug_history WHERE slug = ? ORDER BY id DESC LIMIT 1", slug);
    Ok(db.value::<Locale>(select).await?.map(Preference::of).unwrap_or_default())
}
