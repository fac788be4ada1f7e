//! A text that waits beside the live one, or was set aside: how it is stored and read.

use std::collections::HashMap;

use entity::{article, set_aside_translation, staged_translation};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, QueryOrder, sea_query::ExprTrait};

use crate::{
    domain::{Actor, DAY, Error, Locale, Result, Signature, Slug, Time, message},
    features::{
        App,
        articles::{edit::Edit, input::SlugChange},
        conditions,
        content::Text,
        group, media,
    },
    store::{Db, Write},
};

const DAYS_SET_ASIDE: u32 = 30;

#[derive(Clone, Debug, PartialEq)]
pub struct Staged {
    pub article_id: i64,
    pub locale: Locale,
    pub version: i32,
    /// The live version when staging began; 0 for a new locale.
    pub base_version: i32,
    pub source_id: Option<i64>,
    pub editor: Signature,
    pub by_machine: bool,
    /// The name of the API key that wrote it.
    pub key_name: Option<String>,
    pub updated_at: Time,
    /// The segment that applying will set.
    pub slug: Option<Slug>,
    pub slug_is_custom: bool,
    pub reset_slug: bool,
    pub schedule: Option<Schedule>,
    pub text: Text,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    pub at: Time,
    pub by: Signature,
}

/// Each article's staged texts that `actor` may write, ordered by locale.
pub async fn staged_of(app: &App, actor: Actor, article_ids: &[i64]) -> Result<HashMap<i64, Vec<Staged>>> {
    let select = staged_translation::Entity::find()
        .inner_join(article::Entity)
        .filter(article::Column::Id.is_in(article_ids.iter().copied()))
        .filter(conditions::writable(actor, staged_translation::Column::Locale))
        .order_by_asc(staged_translation::Column::Locale);
    Ok(group(select.all(app.store.read()).await?.into_iter().map(Staged::from).collect(), |staged| staged.article_id))
}

/// Each article's set-aside texts that `actor` may write, newest first.
pub async fn set_aside_of(app: &App, actor: Actor, article_ids: &[i64]) -> Result<HashMap<i64, Vec<Staged>>> {
    let select = set_aside_translation::Entity::find()
        .inner_join(article::Entity)
        .filter(article::Column::Id.is_in(article_ids.iter().copied()))
        .filter(set_aside_translation::Column::SetAsideAt.gt(app.clock.now() - DAY * DAYS_SET_ASIDE))
        .filter(conditions::writable(actor, set_aside_translation::Column::Locale))
        .order_by_desc(set_aside_translation::Column::Id);
    Ok(group(select.all(app.store.read()).await?.into_iter().map(Staged::from).collect(), |staged| staged.article_id))
}

pub async fn forget_old_set_aside(write: &Write) -> Result<u64> {
    let is_old = set_aside_translation::Column::SetAsideAt.lte(write.now - DAY * DAYS_SET_ASIDE);
    Ok(set_aside_translation::Entity::delete_many().filter(is_old).exec(write.db()).await?.rows_affected)
}

/// Fails unless the staged text has the `expected` version, where 0 means no text. With `None`, the last write wins.
pub fn ensure_staged(staged: Option<&Staged>, expected: Option<i32>) -> Result<()> {
    let present = staged.map_or(0, |staged| staged.version);
    match expected {
        Some(expected) if expected != present => Err(Error::Conflict {
            field: "expectedStaged",
            message: message!("staged-stale", present = present, expected = expected),
        }),
        _ => Ok(()),
    }
}

pub async fn next_version(edit: &Edit<'_>) -> Result<i32> {
    let last = article::Column::LastStagedVersion;
    let raise = article::Entity::update_many().col_expr(last, last.into_expr().add(1));
    raise.filter(article::Column::Id.eq(edit.head.id)).exec(edit.db()).await?;
    Ok(edit.row().await?.last_staged_version)
}

impl Staged {
    pub(in crate::features::articles) async fn find(db: &Db, article_id: i64, locale: &Locale) -> Result<Option<Self>> {
        Ok(staged_translation::Entity::find_by_id((article_id, locale.clone())).one(db).await?.map(Self::from))
    }

    /// Reads the staged text that a write is about. Fails if there is none, or if it is not the `expected` version.
    pub(in crate::features::articles) async fn expect(
        edit: &Edit<'_>,
        locale: &Locale,
        expected: Option<i32>,
    ) -> Result<Self> {
        let staged = Self::find(edit.db(), edit.head.id, locale).await?;
        ensure_staged(staged.as_ref(), expected)?;
        staged.ok_or(Error::NotFound("staged text"))
    }

    pub(in crate::features::articles) fn slug_change(&self) -> SlugChange {
        match &self.slug {
            Some(slug) => SlugChange::Exact { segment: slug.clone(), is_custom: self.slug_is_custom },
            None if self.reset_slug => SlugChange::Reset,
            None => SlugChange::Follow,
        }
    }

    /// Stores the text, replacing any other that is staged for its article and locale.
    pub(in crate::features::articles) async fn store(&self, db: &Db) -> Result<()> {
        let (apply_at, approver) = self.schedule.map(|Schedule { at, by }| (at, by)).unzip();
        let row = staged_translation::ActiveModel {
            article_id: Set(self.article_id),
            locale: Set(self.locale.clone()),
            version: Set(self.version),
            base_version: Set(self.base_version),
            source_id: Set(self.source_id),
            editor_id: Set(self.editor.account_id),
            editor_key_id: Set(self.editor.key_id),
            by_machine: Set(self.by_machine),
            key_name: Set(self.key_name.clone()),
            updated_at: Set(self.updated_at),
            slug: Set(self.slug.as_ref().map(Slug::to_string)),
            slug_is_custom: Set(self.slug_is_custom),
            reset_slug: Set(self.reset_slug),
            apply_at: Set(apply_at),
            scheduled_by: Set(approver.map(|by| by.account_id)),
            scheduled_by_key_id: Set(approver.and_then(|by| by.key_id)),
            ..self.text.clone().into()
        };
        self.remove(db).await?;
        media::note_uses(db, self.article_id, &self.locale, true, &self.text).await?;
        Ok(staged_translation::Entity::insert(row).exec_without_returning(db).await.map(drop)?)
    }

    pub(in crate::features::articles) async fn remove(&self, db: &Db) -> Result<()> {
        media::forget_uses(db, self.article_id, &self.locale, true).await?;
        Ok(staged_translation::Entity::delete_by_id((self.article_id, self.locale.clone())).exec(db).await.map(drop)?)
    }

    pub(in crate::features::articles) async fn set_aside(self, write: &Write) -> Result<()> {
        let row = set_aside_translation::ActiveModel {
            article_id: Set(self.article_id),
            locale: Set(self.locale),
            version: Set(self.version),
            base_version: Set(self.base_version),
            source_id: Set(self.source_id),
            editor_id: Set(self.editor.account_id),
            updated_at: Set(self.updated_at),
            set_aside_at: Set(write.now),
            slug: Set(self.slug.map(|slug| slug.to_string())),
            ..self.text.into()
        };
        Ok(set_aside_translation::Entity::insert(row).exec_without_returning(write.db()).await.map(drop)?)
    }
}

impl From<staged_translation::Model> for Staged {
    fn from(row: staged_translation::Model) -> Self {
        let approver = row.scheduled_by.map(|account_id| Signature { account_id, key_id: row.scheduled_by_key_id });
        Self {
            article_id: row.article_id,
            locale: row.locale.clone(),
            version: row.version,
            base_version: row.base_version,
            source_id: row.source_id,
            editor: Signature { account_id: row.editor_id, key_id: row.editor_key_id },
            by_machine: row.by_machine,
            key_name: row.key_name.clone(),
            updated_at: row.updated_at,
            slug: row.slug.clone().map(Slug::from_stored),
            slug_is_custom: row.slug_is_custom,
            reset_slug: row.reset_slug,
            schedule: row.apply_at.zip(approver).map(|(at, by)| Schedule { at, by }),
            text: row.into(),
        }
    }
}

impl From<set_aside_translation::Model> for Staged {
    fn from(row: set_aside_translation::Model) -> Self {
        Self {
            article_id: row.article_id,
            locale: row.locale.clone(),
            version: row.version,
            base_version: row.base_version,
            source_id: row.source_id,
            editor: Signature { account_id: row.editor_id, key_id: None },
            by_machine: false,
            key_name: None,
            updated_at: row.updated_at,
            slug: row.slug.clone().map(Slug::from_stored),
            slug_is_custom: true,
            reset_slug: false,
            schedule: None,
            text: row.into(),
        }
    }
}
