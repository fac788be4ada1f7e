//! The present model: where it is stored, and how each process keeps up with it.

use std::sync::{Arc, PoisonError};

use entity::model;
use sea_orm::{
    ActiveValue::{NotSet, Set},
    ColumnTrait, EntityTrait, QueryOrder,
    sea_query::ExprTrait,
};

use super::App;
use crate::{
    domain::{Error, Result, model::Model},
    store::{Db, Write},
};

impl App {
    /// The model as this process last read it, which a write has done under its lock.
    pub fn model(&self) -> Arc<Model> {
        self.model.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Takes up the model that `db` has, if it is another.
    pub(super) async fn follow_model(&self, db: &Db) -> Result<()> {
        let version = || model::Column::Id.into_expr().add(model::Column::CreatedAt.into_expr());
        loop {
            let known = self.model();
            if db.value(latest(), version()).await?.unwrap_or(0) == known.version {
                return Ok(());
            }
            self.replace_model(&known, stored(db).await?);
        }
    }

    /// Replaces the `known` model, unless another task has done so meanwhile with one that may be newer.
    pub(super) fn replace_model(&self, known: &Arc<Model>, new: Model) {
        let mut present = self.model.write().unwrap_or_else(PoisonError::into_inner);
        if Arc::ptr_eq(&present, known) {
            *present = new.into();
            // A reply that was made since the model's event may still be the earlier model's.
            self.store.freshness().note_everything();
        }
    }
}

pub async fn follow(app: &App) -> Result<()> {
    app.follow_model(app.store.watch()).await
}

pub(super) async fn stored(db: &Db) -> Result<Model> {
    let Some(row) = latest().one(db).await? else { return Ok(Model::default()) };
    let mut model: Model = serde_json::from_str(&row.types).map_err(Error::internal)?;
    // The time is part of the version, since a database that was put back uses an id again.
    (model.version, model.sdl) = (row.id + row.created_at.0, row.sdl);
    Ok(model)
}

pub(super) async fn store(write: &Write, model: &Model) -> Result<()> {
    let types = Set(serde_json::to_string(model).map_err(Error::internal)?);
    write
        .db()
        .insert_all([model::ActiveModel { id: NotSet, created_at: Set(write.now), sdl: Set(model.sdl.clone()), types }])
        .await
}

fn latest() -> sea_orm::Select<model::Entity> {
    model::Entity::find().order_by_desc(model::Column::Id)
}
