//! Adding an old slug by hand, and ending one.

use super::{Article, edit::Edit, slugs, visibility};
use crate::{
    domain::{
        Actor, AskedSlug, Error, Field, Locale, Problem, Result, Role, Slug, message, parse_all, parse_article_id,
    },
    features::{App, webhooks::Event},
    store::sql,
};

pub async fn add_old_slug(app: &App, actor: Actor, id: &str, slug: &str, locale: Option<&str>) -> Result<Article> {
    actor.require(Role::Editor)?;
    parse_all! {
        id = parse_article_id(id).field("articleId"),
        slug = Slug::parse_old(slug).field("slug"),
        locale = locale.map(Locale::parse).field("locale"),
    }
    let mut edit = Edit::open(app, actor, id).await?;
    let locale = locale.unwrap_or_else(|| edit.head.default_locale.clone());
    add(&mut edit, &slug, &locale).await?;
    edit.commit_and_read(None).await
}

/// Makes `slug` a public old slug of `locale`, taking it from another article that no longer uses it.
async fn add(edit: &mut Edit<'_>, slug: &Slug, locale: &Locale) -> Result<()> {
    let id = edit.head.id;
    let users = sql!(
        "SELECT a.id, t.locale FROM translations t JOIN articles a ON a.id = t.article_id
         WHERE t.slug = ? AND a.status <> 'deleted'",
        slug
    );
    let users: Vec<(i64, Locale)> = edit.write.values(users).await?;
    if users.iter().any(|(user, _)| *user != id) {
        return Err(slugs::taken(slug));
    }
    if users.iter().any(|(_, used_by)| used_by == locale) {
        return Ok(());
    }
    let loser = sql!(
        "SELECT a.id FROM slugs s JOIN articles a ON a.id = s.article_id WHERE s.slug = ? AND s.public AND a.id <> ? AND ?",
        slug,
        id,
        visibility::public(),
    );
    if let Some(loser) = edit.write.value(loser).await? {
        edit.announce_for(loser, Event::Updated).await?;
    }
    // Its history with the other article goes with it.
    edit.write.run(sql!("DELETE FROM slugs WHERE slug = ? AND article_id <> ?", slug, id)).await?;
    let claim = sql!(
        "INSERT INTO slugs (slug, article_id, public, tombstoned) VALUES (?, ?, TRUE, FALSE)
         ON CONFLICT (slug) DO UPDATE SET public = TRUE, tombstoned = FALSE",
        slug,
        id
    );
    edit.write.run(claim).await?;
    edit.touch_addresses();
    slugs::retire(edit, slug, locale).await.map(drop)
}

pub async fn tombstone_slug(app: &App, actor: Actor, argument: &str) -> Result<Article> {
    actor.signed_in()?;
    let slug = AskedSlug::parse(argument).ok_or(Error::NotFound("slug"))?.slug;
    let owner = sql!(
        "a.id = (SELECT article_id FROM slugs WHERE slug = ?) AND ?
         AND (? OR EXISTS (SELECT 1 FROM slugs WHERE slug = ? AND public))",
        &slug,
        visibility::visible(actor),
        visibility::editable(actor),
        &slug,
    );
    let mut edit = Edit::open_where(app, actor, owner, "slug").await?;
    tombstone(&mut edit, &slug).await?;
    edit.commit_and_read(None).await
}

/// `slug` is the article's own.
async fn tombstone(edit: &mut Edit<'_>, slug: &Slug) -> Result<()> {
    if edit.write.exists(sql!("FROM translations WHERE slug = ? AND article_id = ?", slug, edit.head.id)).await? {
        return Err(Problem::not_allowed(message!("slug-in-use")).at("slug"));
    }
    if edit.write.run(sql!("UPDATE slugs SET tombstoned = TRUE WHERE slug = ? AND NOT tombstoned", slug)).await? > 0 {
        edit.touch_addresses();
    }
    Ok(())
}
