//! What the buttons beside a text do.

use axum::{
    extract::Path,
    response::{Html, Response},
};

use super::{address, editor, list, place, tags, tags_text, texts::Texts, writing};
use crate::{
    console::{
        action::{Acted, Done, conclude, confirm, confirm_beside},
        form::{Form, minute, ticked},
        pages,
        picker::picked,
        ui::Ui,
        values,
    },
    domain::{Error, MAX_PAGE_SIZE, Problem, Result, Status, message},
    features::{
        addresses::text_links,
        articles::{self, ArticleChanges},
        content::Article,
    },
};

pub async fn act(ui: Ui, Path((id, locale)): Path<(String, String)>, mut form: Form) -> Result<Response> {
    let texts = Texts::read(&ui, &id, &locale).await?;
    values::gather(&ui, texts.own_type.as_ref(), &mut form).await?;
    if form.has(values::EDIT) {
        return editor::page(&ui, &id, &locale, form).await;
    }
    let acted = perform(&ui, &texts, &form).await;
    conclude(&ui, form, acted, |form| editor::page(&ui, &id, &locale, form)).await
}

async fn perform(ui: &Ui, texts: &Texts, form: &Form) -> Acted {
    let Texts { article, locale, .. } = texts;
    let (app, actor, id) = (&*ui.app, ui.actor, &article.head.id.to_string());
    let change = |changes| articles::update(app, actor, id, changes);
    Ok(match form.get("action") {
        "publish" => publish(ui, article, None, form).await?,
        "withdraw" => {
            articles::withdraw_translation(app, actor, id, locale.as_str()).await?;
            Done::new(message!("done-withdrawn")).at(ui.path.clone())
        }
        "schedule" => schedule(ui, article, form).await?,
        "expire" => expire(ui, article, form).await?,
        "unpublish" => {
            let linking = linking(ui, article).await?;
            if !linking.is_empty() {
                confirm_beside(form, message!("ask-unpublish"), linking)?;
            }
            articles::unpublish(app, actor, id).await.map(|_| Done::new(message!("done-unpublished")))?
        }
        "kind" => {
            let kind = form.edit("kind", article.head.kind.as_str())?.and_then(|kind| kind.parse().ok());
            let changed = change(ArticleChanges { kind, ..Default::default() }).await?;
            Done::unless_unchanged(kind.is_some(), message!("done-kind", url = changed.text.url(app)))
        }
        "parent" => match form.changed("parentId") {
            Some(_) => pages::perform(ui, form, article, pages::to_picked_parent(ui, form).await?).await?,
            None => Done::new(message!("nothing-to-change")),
        },
        "make-home" | "end-home" => place::set_home(ui, texts, form).await?,
        "noindex" => {
            let noindex = form.edit("noindex", ticked(article.head.noindex))?.map(|own| !own.is_empty());
            change(ArticleChanges { noindex, ..Default::default() }).await?;
            Done::unless_unchanged(noindex.is_some(), message!("done-saved"))
        }
        "tags" => {
            let stored =
                articles::tags::tags_of(app, actor, &[article.head.id]).await?.into_values().next().unwrap_or_default();
            let tags = form.edit("tags", &tags_text(&stored))?.map(|_| tags(form));
            let changed = change(ArticleChanges { tags, ..Default::default() }).await?;
            Done::unless_unchanged(changed.head.updated_at != article.head.updated_at, message!("done-tags"))
        }
        "make-default" => {
            change(ArticleChanges { default_locale: Some(locale.to_string()), ..Default::default() }).await?;
            Done::new(message!("done-original", locale = locale))
        }
        "tombstone" => {
            confirm(form, message!("ask-tombstone", slug = form.get("old")))?;
            articles::tombstone_slug(app, actor, form.get("old")).await?;
            Done::new(message!("done-tombstone", slug = form.get("old")))
        }
        "add-old" => {
            articles::add_old_slug(app, actor, id, form.get("old"), Some(locale.as_str()))
                .await
                .map_err(about_old_slug)?;
            Done::new(message!("done-old-slug", slug = form.get("old")))
        }
        "delete-translation" => {
            confirm(form, message!("ask-delete-translation", locale = locale, original = article.head.default_locale))?;
            let head = articles::delete_translation(app, actor, id, locale.as_str()).await?.head;
            Done::new(message!("done-translation-deleted", locale = locale)).at(address(head.id, &head.default_locale))
        }
        "restore-translation" => {
            let version = form.get("revision").parse().unwrap_or(0);
            articles::restore_revision(app, actor, id, locale.as_str(), version, Some(0)).await?;
            Done::new(message!("done-translation-restored"))
        }
        "delete" => delete(ui, article, form).await?,
        _ => writing::perform(ui, texts, form).await?,
    })
}

async fn schedule(ui: &Ui, article: &Article, form: &Form) -> Acted {
    let Article { head, .. } = article;
    let at = form.time("at")?.ok_or(Problem::required().at("at"))?;
    // A draft keeps the date of an earlier publication, and this button publishes it with that.
    if form.edit("at", &minute(head.published_at))?.is_none() && head.status != Status::Draft {
        return Ok(Done::new(message!("nothing-to-change")));
    }
    match (head.status == Status::Published, at > ui.app.clock.now()) {
        (true, true) => confirm_beside(form, message!("ask-take-offline"), linking(ui, article).await?)?,
        (false, false) => confirm(form, message!("ask-backdate"))?,
        _ => {}
    }
    publish(ui, article, Some(&at.to_string()), form).await
}

async fn expire(ui: &Ui, Article { head, .. }: &Article, form: &Form) -> Acted {
    if form.edit("expiresAt", &minute(head.expires_at))?.is_none() {
        return Ok(Done::new(message!("nothing-to-change")));
    }
    let at = form.future_time("expiresAt", ui.app.clock.now())?.map(|at| at.to_string());
    let expired = articles::expire(&ui.app, ui.actor, &head.id.to_string(), at.as_deref()).await;
    expired.map_err(|error| error.about("expiresAt"))?;
    Ok(Done::new(if at.is_some() { message!("done-expiry-set") } else { message!("done-expiry-cancelled") }))
}

async fn publish(ui: &Ui, article: &Article, at: Option<&str>, form: &Form) -> Acted {
    let (id, read) = (article.head.id.to_string(), form.given("seen"));
    let status = articles::publish_as_read(&ui.app, ui.actor, &id, at, read.as_deref()).await?.head.status;
    Ok(Done::new(if status == Status::Scheduled { message!("done-scheduled") } else { message!("done-published") }))
}

async fn delete(ui: &Ui, article: &Article, form: &Form) -> Acted {
    let (title, heir) = (&article.text.revision.title, picked(ui, form, "redirectTo").await?);
    let question = match &heir {
        None => message!("ask-delete", title = title),
        Some(heir) if heir.head.id == article.head.id => {
            return Err(Problem::invalid(message!("heir-is-itself")).at("redirectTo").into());
        }
        Some(heir) if heir.head.status == Status::Published => {
            message!("ask-merge", title = title, heir = heir.text.revision.title)
        }
        Some(heir) => message!("ask-merge-into-hidden", title = title, heir = heir.text.revision.title),
    };
    confirm_beside(form, question, linking(ui, article).await?)?;
    let heir_id = heir.map(|heir| heir.head.id.to_string());
    articles::delete(&ui.app, ui.actor, &article.head.id.to_string(), heir_id.as_deref()).await?;
    Ok(Done::new(message!("done-deleted", title = title)).at("/admin/articles".into()))
}

async fn linking(ui: &Ui, article: &Article) -> Result<Vec<Article>> {
    Ok(text_links::linked_from(&ui.app, ui.actor, &[article.head.id], MAX_PAGE_SIZE)
        .await?
        .remove(&article.head.id)
        .unwrap_or_default())
}

/// The feature calls its argument `slug`, which on this page is the translation's own field.
fn about_old_slug(error: Error) -> Error {
    match error {
        Error::Invalid(mut fields) => fields.remove(0).problem.at("old"),
        Error::Conflict { message, .. } => Problem::not_allowed(message).at("old"),
        other => other,
    }
}

pub async fn restore(ui: Ui, Path(id): Path<String>, form: Form) -> Result<Response> {
    let restored = articles::restore(&ui.app, ui.actor, &id).await?.head;
    let done = Done::new(message!("done-restored")).at(address(restored.id, &restored.default_locale));
    conclude(&ui, form, Ok(done), |_| list::show(ui.clone())).await
}

/// Renders the form's unsaved body as readers would get it.
pub async fn preview(ui: Ui, form: Form) -> Result<Html<String>> {
    articles::render_unsaved(&ui.app, ui.actor, form.text("body")).await.map(Html)
}
