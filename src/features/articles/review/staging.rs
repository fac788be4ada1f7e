//! One pending text for each article and locale, beside the live one. Readers notice nothing until it is applied.

use std::collections::HashMap;

use entity::{article, staged_translation};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder};

use crate::{
    domain::{Actor, Error, Event, EventType, Locale, Result, Slug, Time, message, parse_all},
    features::{
        App,
        articles::{
            addresses::plan::plan_slug,
            edit::Edit,
            input::{SlugChange, TextInput, parse_place},
            rows::Article,
            text::{Saved, Text, ensure_version},
        },
        conditions, group,
    },
    store::Db,
};

#[derive(Clone, Debug, PartialEq)]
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
    pub text: Text,
}

/// What a writer takes to be staged already. A staged text is in no revision, so one that is replaced unseen is lost.
#[derive(Clone, Copy)]
pub enum ExpectedStaged {
    /// The last write wins.
    Anything,
    /// The text that was staged at this time, or none.
    StagedAt(Option<Time>),
}

/// What is omitted comes from the earlier staged text, or else the live one.
pub async fn stage(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    text: TextInput,
    expected: ExpectedStaged,
) -> Result<Staged> {
    actor.signed_in()?;
    parse_all! { place = parse_place(id, locale), change = text.whole().parse(app).await }
    let ((id, locale), mut change) = (place, change);
    let mut edit = Edit::open(app, actor, id).await?;
    let (live, earlier) = (Saved::find(edit.db(), id, &locale).await?, find(edit.db(), id, &locale).await?);
    ensure_version(live.as_ref(), change.expected_version)?;
    expected.ensure(earlier.as_ref())?;
    let (slug, reset_slug) = match std::mem::take(&mut change.slug) {
        SlugChange::Follow => {
            earlier.as_ref().map_or((None, false), |earlier| (earlier.slug.clone(), earlier.reset_slug))
        }
        SlugChange::Reset => (None, true),
        given => (Some(plan_slug(app, &locale, live.as_ref(), "", given)?.into_slug()), false),
    };
    let (base_version, before) = match (&earlier, live) {
        (Some(earlier), _) => (earlier.base_version, earlier.text.clone()),
        (None, Some(live)) => (live.version, live.text),
        (None, None) => Default::default(),
    };
    let Text { title, summary, body, metadata } = change.applied_to(before);
    let row = staged_translation::Model {
        article_id: id,
        locale: locale.clone(),
        base_version,
        editor_id: edit.write.actor().signed_in()?.id,
        updated_at: edit.write.now,
        slug: slug.map(|slug| slug.to_string()),
        reset_slug,
        title,
        summary,
        metadata,
        body,
    };
    let staged = Staged::from(row.clone());
    if let Some(same) =
        earlier.filter(|earlier| *earlier == Staged { updated_at: earlier.updated_at, ..staged.clone() })
    {
        return Ok(same);
    }
    remove(edit.db(), id, &locale).await?;
    staged_translation::Entity::insert(row.into_active_model().reset_all()).exec_without_returning(edit.db()).await?;
    edit.write.emit(Event::translation(EventType::TranslationStaged, id, &locale));
    edit.commit().await?;
    Ok(staged)
}

pub async fn discard(app: &App, actor: Actor, id: &str, locale: &str, expected: ExpectedStaged) -> Result<Article> {
    actor.signed_in()?;
    let (id, locale) = parse_place(id, locale)?;
    let mut edit = Edit::open(app, actor, id).await?;
    expected.ensure(find(edit.db(), id, &locale).await?.as_ref())?;
    if !remove(edit.db(), id, &locale).await? {
        return Err(Error::NotFound("staged text"));
    }
    edit.write.emit(Event::translation(EventType::TranslationDiscarded, id, &locale));
    edit.commit_and_read(None).await
}

/// By locale, for those of the articles that `actor` may edit.
pub async fn staged_of(app: &App, actor: Actor, article_ids: &[i64]) -> Result<HashMap<i64, Vec<Staged>>> {
    let select = staged_translation::Entity::find()
        .inner_join(article::Entity)
        .filter(article::Column::Id.is_in(article_ids.iter().copied()))
        .filter(conditions::editable(actor))
        .order_by_asc(staged_translation::Column::Locale);
    Ok(group(select.all(app.store.read()).await?.into_iter().map(Staged::from).collect(), |staged| staged.article_id))
}

impl From<staged_translation::Model> for Staged {
    fn from(row: staged_translation::Model) -> Self {
        Self {
            article_id: row.article_id,
            locale: row.locale,
            base_version: row.base_version,
            editor_id: row.editor_id,
            updated_at: row.updated_at,
            slug: row.slug.map(Slug::from_stored),
            reset_slug: row.reset_slug,
            text: Text { title: row.title, summary: row.summary, body: row.body, metadata: row.metadata },
        }
    }
}

impl ExpectedStaged {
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
    pub fn slug_change(&self) -> SlugChange {
        match &self.slug {
            Some(slug) => SlugChange::Given(slug.to_string()),
            None if self.reset_slug => SlugChange::Reset,
            None => SlugChange::Follow,
        }
    }
}

pub(in crate::features::articles) async fn find(db: &Db, article_id: i64, locale: &Locale) -> Result<Option<Staged>> {
    Ok(staged_translation::Entity::find_by_id((article_id, locale.clone())).one(db).await?.map(Staged::from))
}

pub(in crate::features::articles) async fn remove(db: &Db, article_id: i64, locale: &Locale) -> Result<bool> {
    Ok(staged_translation::Entity::delete_by_id((article_id, locale.clone())).exec(db).await?.rows_affected > 0)
}
