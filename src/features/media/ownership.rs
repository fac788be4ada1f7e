//! Which database may erase from a store. Several can share one, as a trial restore does with the live site, and
//! each knows only of its own deletions.

use std::time::Duration;

use entity::state;
use sea_orm::{EntityTrait, sea_query::Expr};

use super::stored::object_names;
use crate::{
    domain::{Error, Result},
    features::App,
    store::{objects::Objects, sqlite_file},
};

pub const NOT_THE_OWNER: &str = "This database does not own its media store, so it reads and adds files, and erases none. \
                                 Once no other database uses that store, run `perene take-over`.";
/// The longest that an unreachable store holds up a start. It is then claimed at the first deletion.
const PATIENCE: Duration = Duration::from_secs(3);

pub async fn claim_at_start(app: &App) {
    if app.has_media_store() {
        match tokio::time::timeout(PATIENCE, is_owner(app)).await {
            Ok(Ok(true)) => {}
            Ok(Ok(false)) => tracing::warn!("{NOT_THE_OWNER}"),
            Ok(Err(error)) => tracing::warn!(cause = error.cause(), "the media store cannot be claimed"),
            Err(_) => tracing::warn!("the media store is not answering"),
        }
    }
}

/// Whether this database owns the store. It claims an unowned one, unless that holds files and this is a restore.
/// The store is asked each time, since another database may have taken over.
pub(super) async fn is_owner(app: &App) -> Result<bool> {
    let objects = app.objects()?;
    let (name, is_restored) = identity(app, objects).await?;
    match objects.owner().await? {
        Some(owner) => Ok(owner == name),
        None if is_restored && !objects.is_empty().await => Ok(false),
        None => objects.set_owner(name).await.map(|()| true),
    }
}

/// Whether there is a store, with neither an owner nor a file.
pub async fn is_vacant(app: &App) -> bool {
    let Ok(objects) = app.objects() else { return false };
    matches!(objects.owner().await, Ok(None)) && objects.is_empty().await
}

pub async fn take_over(app: &App) -> Result<()> {
    let objects = app.objects()?;
    objects.set_owner(identity(app, objects).await?.0).await
}

/// Removes a file's original and its sizes, if this database owns the store. Returns whether it does.
pub(super) async fn erase(app: &App, key: &str) -> Result<bool> {
    let is_owner = is_owner(app).await?;
    if is_owner {
        app.objects()?.remove(key, object_names()).await?;
    }
    Ok(is_owner)
}

/// What the store calls this database, and whether that was restored. A copy that was made with `cp` or `createdb -T`
/// has the same id, and so the name also says where the database is.
async fn identity(app: &App, objects: &Objects) -> Result<(String, bool)> {
    let (db, missing) = (app.store.read(), || Error::internal("the state row is missing"));
    let row = state::Entity::find().one(db).await?.ok_or_else(missing)?;
    let place = match sqlite_file(app.config.database_url.expose()) {
        Some(file) => {
            let file = file.canonicalize().map_err(Error::internal)?;
            // The path is relative for a database beside its store, so that the two can move together.
            let beside = objects.folder().and_then(|folder| folder.parent()?.canonicalize().ok());
            beside.and_then(|folder| file.strip_prefix(folder).ok()).unwrap_or(&file).display().to_string()
        }
        None => db.value(state::Entity::find(), Expr::cust("current_database()::text")).await?.ok_or_else(missing)?,
    };
    Ok((format!("{} {place}\n", row.database_id), row.is_restored))
}
