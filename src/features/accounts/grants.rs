//! The grants that refine a role: whether an account may publish, what it translates, and whether it only translates.

use entity::translator;
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter};

use crate::{
    domain::{Field, Locale, Problem, Result, Role, message},
    store::Write,
};

const MAX_LOCALES: usize = 100;

/// Grants as a caller gives them. One that is omitted keeps its value.
#[derive(Default)]
pub struct Grants {
    pub may_publish: Option<bool>,
    pub translates: Option<Vec<String>>,
    pub translates_only: Option<bool>,
}

impl Grants {
    pub(super) fn locales(&self) -> Result<Option<Vec<Locale>>> {
        let Some(given) = &self.translates else { return Ok(None) };
        if given.len() > MAX_LOCALES {
            return Err(Problem::limit(MAX_LOCALES, message!("too-many-locales", max = MAX_LOCALES)).at("translates"));
        }
        let mut locales =
            given.iter().map(|tag| Locale::parse(tag)).collect::<Result<Vec<_>, _>>().field("translates")?;
        locales.sort();
        locales.dedup();
        Ok(Some(locales))
    }
}

/// Refuses an admin who may not publish, since an admin could give the grant back to themselves.
pub(super) fn ensure_fits(role: Role, may_publish: bool) -> Result<()> {
    if role == Role::Admin && !may_publish {
        return Err(Problem::not_allowed(message!("admin-publishes")).at("mayPublish"));
    }
    Ok(())
}

pub(super) async fn set_locales(write: &Write, account_id: i64, locales: Vec<Locale>) -> Result<()> {
    translator::Entity::delete_many().filter(translator::Column::AccountId.eq(account_id)).exec(write.db()).await?;
    let rows =
        locales.into_iter().map(|locale| translator::ActiveModel { account_id: Set(account_id), locale: Set(locale) });
    Ok(translator::Entity::insert_many(rows).exec_without_returning(write.db()).await.map(drop)?)
}
