//! Deleting an article so that its addresses keep answering, and bringing it back.

use entity::{article, redirect, slug, text_link};
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, SelectExt, sea_query::Expr};

use super::{moving, publishing, save::save};
use crate::{
    domain::{
        Action, Actor, Details, Error, EventType, Field, Kind, Problem, Result, Status, message, parse_all,
        parse_article_id,
    },
    features::{
        App,
        addresses::{claims, redirects, settings, slugs::Present},
        articles::{
            edit::{self, Edit},
            input::{SlugChange, TextChange},
            review::{approval, handover},
            values::checking,
        },
        conditions,
        content::{Article, Head},
    },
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
    if heir_id.is_some() || is_known_outside(&edit).await? {
        edit.require(Action::Release)?;
    }
    if article::Entity::find()
        .filter(conditions::child_of(id))
        .filter(conditions::not_deleted())
        .exists(edit.db())
        .await?
    {
        return Err(Error::Conflict { field: "id", message: message!("has-children") });
    }
    // A deleted article has no tasks, schedules or expiry, and is not the home page.
    approval::cancel(&mut edit, None).await?;
    handover::end(&edit, Condition::all()).await?;
    let was_home = std::mem::take(&mut edit.head.is_home);
    edit.head.expires_at = None;
    publishing::withdraw(&mut edit, Status::Deleted);
    let never_public =
        slug::Entity::delete_many().filter(slug::Column::ArticleId.eq(id)).filter(slug::Column::Public.eq(false));
    never_public.exec(edit.db()).await?;
    if let Some(heir_id) = heir_id {
        let actor = edit.write.actor();
        let heir =
            edit::editable(edit.db(), actor, conditions::visible(actor).add(article::Column::Id.eq(heir_id))).await?;
        let locales = edit.slugs().present().await?.into_iter().map(|own| own.locale).collect();
        edit = bequeath(edit, heir.ok_or(Error::NotFound("article to redirect to"))?).await?;
        if was_home {
            redirects::hand_on_home(app, &mut edit.write, locales, heir_id).await?;
        }
    }
    edit.commit().await?;
    Ok(id)
}

/// Whether deleting or restoring the article changes what some address answers.
async fn is_known_outside(edit: &Edit<'_>) -> Result<bool> {
    let row = edit.row().await?;
    let public = slug::Entity::find().filter(slug::Column::ArticleId.eq(row.id)).filter(slug::Column::Public.eq(true));
    let redirects = redirect::Entity::find().filter(redirect::Column::ArticleId.eq(row.id));
    Ok(row.published_at.is_some()
        || redirects.exists(edit.db()).await?
        || row.merged_into.is_some()
        || public.exists(edit.db()).await?)
}

/// Hands the slugs, redirects and links of a deleted article to `heir`, and returns the heir's part of the write.
async fn bequeath(mut edit: Edit<'_>, heir: Head) -> Result<Edit<'_>> {
    let (app, id) = (edit.app, edit.head.id);
    if (edit.head.kind == Kind::Data) != (heir.kind == Kind::Data) {
        return Err(Problem::not_allowed(message!("data-has-no-address")).at("redirectTo"));
    }
    ensure_references_fit(&edit, &heir).await?;
    for Present { locale, slug, .. } in edit.slugs().present().await? {
        edit.slugs().retire(&slug, &locale).await?;
    }
    if edit.head.kind != heir.kind {
        settings::note_kind_left(app, edit.db(), id, edit.head.kind).await?;
    }
    claims::hand_on_redirects(edit.db(), id, heir.id).await?;
    edit.details = Details::new().added("redirectTo", heir.id);
    let write = edit.finish().await?;
    let slugs = slug::Entity::update_many().col_expr(slug::Column::ArticleId, heir.id.into());
    slugs.filter(slug::Column::ArticleId.eq(id)).filter(slug::Column::Tombstoned.eq(false)).exec(write.db()).await?;
    // Articles merged earlier get the new heir too, so that an heir is always one step away.
    let merged = Condition::any().add(article::Column::Id.eq(id)).add(article::Column::MergedInto.eq(id));
    article::Entity::update_many()
        .col_expr(article::Column::MergedInto, heir.id.into())
        .filter(merged)
        .exec(write.db())
        .await?;
    let mut edit = Edit::of(app, write, heir);
    edit.emit(EventType::SlugInherited, None, Details::new().removed("articleId", id));
    Ok(edit)
}

/// References follow a merge, so the heir must be of the type that their field asks for.
async fn ensure_references_fit(edit: &Edit<'_>, heir: &Head) -> Result<()> {
    let model = edit.app.model();
    let Some(own) = model.type_of(edit.head.type_id).filter(|own| heir.type_id != Some(own.id)) else { return Ok(()) };
    let is_asked_for = model.types.iter().flat_map(|one| &one.fields).any(|field| field.of == Some(own.id));
    let references = text_link::Entity::find()
        .filter(text_link::Column::Key.eq(edit.head.id))
        .filter(text_link::Column::Href.eq(""));
    if is_asked_for && references.exists(edit.db()).await? {
        return Err(Problem::not_allowed(message!("heir-of-other-type", name = own.name)).at("redirectTo"));
    }
    Ok(())
}

/// Restores a deleted article as a draft. It keeps each segment whose slug is still its own or free, and derives the others.
pub async fn restore(app: &App, actor: Actor, id: &str) -> Result<Article> {
    actor.signed_in()?;
    let id = parse_article_id(id).field("id")?;
    let chosen = |actor| Condition::all().add(conditions::visible_or_deleted(actor)).add(article::Column::Id.eq(id));
    let mut edit = Edit::open_where(app, actor, chosen, "article").await?;
    if edit.head.status != Status::Deleted {
        return Err(Problem::not_allowed(message!("not-deleted")).at("id"));
    }
    if is_known_outside(&edit).await? {
        edit.require(Action::Release)?;
    }
    match app.model().type_of(edit.head.type_id).filter(|own| own.kind() == Some(edit.head.kind)) {
        Some(own) => checking::ensure_room(edit.db(), own).await?,
        None if edit.head.type_id.is_some() => return Err(Problem::not_allowed(message!("type-is-gone")).at("id")),
        None => {}
    }
    let unmerged = article::Entity::update_many().col_expr(article::Column::MergedInto, Expr::null());
    unmerged.filter(article::Column::Id.eq(id)).exec(edit.db()).await?;
    publishing::withdraw(&mut edit, Status::Draft);
    moving::put_back(&mut edit).await?;
    for Present { locale, slug, .. } in edit.slugs().present().await? {
        if edit.slugs().is_available(&slug, &locale).await? {
            edit.take_slug(&slug, &locale).await?;
        } else {
            save(&mut edit, &locale, TextChange { slug: SlugChange::Reset, ..Default::default() }).await?;
        }
    }
    edit.commit_and_read(None).await
}
