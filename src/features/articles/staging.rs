//! One pending text for each article and locale, beside the live one. Readers notice nothing until it is applied.

use std::collections::HashMap;

use sea_orm::FromQueryResult;

use super::{
    Article, TextInput, Translation,
    edit::Edit,
    input::{SlugChange, TextChange, parse_expected_version},
    save::{Saved, Text, ensure_version, plan_slug, save},
    visibility,
    writing::parse_place,
};
use crate::{
    domain::{Actor, Error, Locale, Result, Slug, Time, message, parse_all},
    features::{App, group},
    store::{Db, Sql, sql},
};

#[derive(Clone, Debug, FromQueryResult)]
pub struct Staged {
    article_id: i64,
    pub locale: Locale,
    /// The live version when staging began; 0 for a new locale.
    pub base_version: i32,
    pub editor_id: i64,
    pub updated_at: Time,
    /// A custom slug that applying will set.
    pub slug: Option<Slug>,
    pub reset_slug: bool,
    #[sea_orm(nested)]
    pub text: Text,
}

/// What a writer takes to be staged already. A staged text is in no revision, so one that is replaced unseen is lost.
#[derive(Clone, Copy)]
pub enum Seen {
    /// The last write wins.
    Anything,
    /// The text that was staged at this time, or none.
    StagedAt(Option<Time>),
}

/// What is omitted comes from the earlier staged text, or else the live one.
pub async fn stage(app: &App, actor: Actor, id: &str, locale: &str, text: TextInput, seen: Seen) -> Result<Staged> {
    actor.signed_in()?;
    parse_all! { place = parse_place(id, locale), change = text.whole().parse(app) }
    let ((id, locale), mut change) = (place, change);
    let edit = Edit::open(app, actor, id).await?;
    let (live, earlier) = (Saved::find(&edit.write, id, &locale).await?, find(&edit.write, id, &locale).await?);
    ensure_version(live.as_ref(), change.expected_version)?;
    seen.ensure(earlier.as_ref())?;
    let (slug, reset_slug) = match std::mem::take(&mut change.slug) {
        SlugChange::Follow => {
            earlier.as_ref().map_or((None, false), |earlier| (earlier.slug.clone(), earlier.reset_slug))
        }
        SlugChange::Reset => (None, true),
        given => (Some(plan_slug(app, &locale, live.as_ref(), "", given)?.into_slug()), false),
    };
    let (base_version, before) = match (earlier, live) {
        (Some(earlier), _) => (earlier.base_version, earlier.text),
        (None, Some(live)) => (live.revision.version, live.text()),
        (None, None) => Default::default(),
    };
    let Text { title, summary, body, metadata } = before.changed_by(change);
    remove(&edit.write, id, &locale).await?;
    let insert = sql!(
        "INSERT INTO staged_translations
           (article_id, locale, base_version, editor_id, updated_at, slug, reset_slug, title, summary, metadata, body)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *",
        id,
        &locale,
        base_version,
        edit.editor_id,
        edit.write.now,
        slug.map(|slug| slug.to_string()),
        reset_slug,
        title,
        summary,
        metadata,
        body,
    );
    let staged = edit.write.one(insert).await?.ok_or_else(|| Error::internal("an insert returned no row"))?;
    edit.commit().await?;
    Ok(staged)
}

/// A conflict where the live text has moved on, unless `expected_version` names its present version.
pub async fn apply(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    expected_version: Option<i32>,
) -> Result<Translation> {
    actor.signed_in()?;
    parse_all! { place = parse_place(id, locale), expected_version = parse_expected_version(expected_version) }
    let (id, locale) = place;
    let mut edit = Edit::open(app, actor, id).await?;
    let staged = find(&edit.write, id, &locale).await?.ok_or(Error::NotFound("staged text"))?;
    let expected_version = expected_version.or(Some(staged.base_version));
    let change = TextChange { slug: staged.slug_change(), expected_version, ..staged.text.into() };
    save(&mut edit, &locale, change).await?;
    remove(&edit.write, id, &locale).await?;
    Ok(edit.commit_and_read(Some(locale)).await?.text)
}

pub async fn discard(app: &App, actor: Actor, id: &str, locale: &str, seen: Seen) -> Result<Article> {
    actor.signed_in()?;
    let (id, locale) = parse_place(id, locale)?;
    let edit = Edit::open(app, actor, id).await?;
    seen.ensure(find(&edit.write, id, &locale).await?.as_ref())?;
    if !remove(&edit.write, id, &locale).await? {
        return Err(Error::NotFound("staged text"));
    }
    edit.commit_and_read(None).await
}

/// By locale, for those of the articles that `actor` may edit.
pub async fn staged_of(app: &App, actor: Actor, article_ids: &[i64]) -> Result<HashMap<i64, Vec<Staged>>> {
    let select = sql!(
        "SELECT s.* FROM staged_translations s JOIN articles a ON a.id = s.article_id WHERE a.id IN ? AND ? ORDER BY s.locale",
        Sql::list(article_ids.iter().copied()),
        visibility::editable(actor),
    );
    Ok(group(app.store.read().all(select).await?, |staged: &Staged| staged.article_id))
}

impl Seen {
    fn ensure(self, staged: Option<&Staged>) -> Result<()> {
        match self {
            Self::StagedAt(time) if time != staged.map(|staged| staged.updated_at) => {
                Err(Error::Conflict { field: "staged", message: message!("staged-stale") })
            }
            _ => Ok(()),
        }
    }
}

impl Staged {
    pub(super) fn slug_change(&self) -> SlugChange {
        match &self.slug {
            Some(slug) => SlugChange::Given(slug.to_string()),
            None if self.reset_slug => SlugChange::Reset,
            None => SlugChange::Follow,
        }
    }
}

pub(super) async fn find(db: &Db, article_id: i64, locale: &Locale) -> Result<Option<Staged>> {
    db.one(sql!("SELECT * FROM staged_translations WHERE article_id = ? AND locale = ?", article_id, locale)).await
}

async fn remove(db: &Db, article_id: i64, locale: &Locale) -> Result<bool> {
    Ok(db.run(sql!("DELETE FROM staged_translations WHERE article_id = ? AND locale = ?", article_id, locale)).await?
        > 0)
}
