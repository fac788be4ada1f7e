//! Keeping an eye on the database, and clearing out what has expired.

use super::{App, accounts, articles, links::clicks, model, submissions};
use crate::{
    domain::Result,
    store::{Lock, quota},
};

pub async fn ensure_ready(app: &App) -> Result<()> {
    app.store.ensure_ready().await
}

pub async fn ensure_store_writable(app: &App) -> Result<()> {
    let Ok(objects) = app.objects() else { return Ok(()) };
    objects.ensure_writable().await
}

pub async fn look_for_room(app: &App) -> Result<()> {
    app.store.look_for_room().await
}

/// Learns of writes by other processes.
pub async fn poll_changes(app: &App) -> Result<()> {
    model::follow(app).await?;
    app.store.freshness().poll(app.store.watch()).await
}

pub async fn analyse(app: &App) -> Result<()> {
    app.store.analyse().await
}

pub async fn clean_up(app: &App) -> Result<()> {
    let write = app.store.write(Lock::State).await?;
    let tokens = accounts::tokens::forget_expired(&write).await?;
    let mails = accounts::mail::forget_old(&write).await?;
    let emails = accounts::earlier_emails::forget_old(&write).await?;
    let quota_rows = quota::forget_old(&write).await?;
    let click_writers = clicks::forget_old_writers(&write).await?;
    let submissions = submissions::forget_old(&write).await?;
    let set_aside_texts = articles::forget_old_set_aside(&write).await?;
    tracing::debug!(set_aside_texts, tokens, mails, emails, submissions, quota_rows, click_writers, "cleaned up");
    write.commit().await
}
