//! Deleting an article so that its addresses keep answering, and bringing it back.

use super::{
    Article, Head,
    edit::{self, Edit},
    input::{SlugChange, TextChange},
    publishing,
    save::save,
    slugs, visibility,
};
use crate::{
    domain::{Actor, Error, Field, Problem, Result, Status, message, parse_all, parse_article_id},
    features::App,
    store::sql,
};

pub async fn delete(app: &App, actor: Actor, id: &str, redirect_to: Option<&str>) -> Result<i64> {
    actor.signed_in()?;
    parse_all! {
        id = parse_article_id(id).field("id"),
        heir_id = redirect_to.map(parse_article_id).field("redirectTo"),
    }
    if heir_id == Some(id) {
        return Err(Problem::invalid(message!("heir-is-itself")).at("redirectTo"));
    }
    let mut edit = Edit::open(app, actor, id).await?;
    publishing::withdraw(&mut edit, Status::Deleted);
    edit.touch_addresses();
    edit.write.run(sql!("DELETE FROM slugs WHERE article_id = ? AND NOT public", id)).await?;
    if let Some(heir_id) = heir_id {
        let chosen = sql!("a.id = ? AND ?", heir_id, visibility::visible(actor));
        let heir =
            edit::editable(&edit.write, actor, chosen).await?.ok_or(Error::NotFound("article to redirect to"))?;
        edit = bequeath(edit, actor, heir).await?;
    }
    edit.commit().await?;
    Ok(id)
}

/// Hands the slugs and the links of a deleted article to `heir`, and returns the heir's part of the write.
async fn bequeath(mut edit: Edit<'_>, actor: Actor, heir: Head) -> Result<Edit<'_>> {
    let id = edit.head.id;
    for (locale, slug) in slugs::current(&edit.write, id).await? {
        slugs::retire(&edit, &slug, &locale).await?;
    }
    edit.settle().await?;
    edit.write
        .run(sql!("UPDATE slugs SET article_id = ? WHERE article_id = ? AND NOT tombstoned", heir.id, id))
        .await?;
    // Earlier merges move along, so that the way to an heir is always one step.
    edit.write
        .run(sql!("UPDATE articles SET merged_into = ? WHERE id = ? OR merged_into = ?", heir.id, id, id))
        .await?;
    let mut edit = Edit::of(edit.app, actor, edit.write, heir)?;
    edit.touch();
    Ok(edit)
}

/// As a draft, with each slug that is still its own or free, and a newly derived one otherwise.
pub async fn restore(app: &App, actor: Actor, id: &str) -> Result<Article> {
    actor.signed_in()?;
    let id = parse_article_id(id).field("id")?;
    let chosen = sql!("a.id = ? AND ?", id, visibility::visible_or_deleted(actor));
    let mut edit = Edit::open_where(app, actor, chosen, "article").await?;
    if edit.head.status != Status::Deleted {
        return Err(Problem::not_allowed(message!("not-deleted")).at("id"));
    }
    edit.write.run(sql!("UPDATE articles SET merged_into = NULL WHERE id = ?", id)).await?;
    publishing::withdraw(&mut edit, Status::Draft);
    edit.touch_addresses();
    for (locale, slug) in slugs::current(&edit.write, id).await? {
        if slugs::is_available(&edit, &slug).await? {
            slugs::take(&mut edit, &slug, &locale).await?;
        } else {
            save(&mut edit, &locale, TextChange { slug: SlugChange::Reset, ..Default::default() }).await?;
        }
    }
    edit.commit_and_read(None).await
}
