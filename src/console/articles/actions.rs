//! What the buttons beside a text do.

use axum::{
    extract::Path,
    response::{Html, Response},
};

use super::{address, editor, list, place, review, texts::Texts, writing};
use crate::{
    console::{
        action::{Acted, Done, conclude, confirm, confirm_beside},
        form::{Form, known_locale, minute},
        pages,
        picker::picked,
        ui::Ui,
        values,
    },
    domain::{Error, Field, MAX_PAGE_SIZE, Problem, Result, Status, message},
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
    let acted = match perform(&ui, &texts, &form).await {
        Ok(done) if form.get("action") != "unschedule" => Ok(done.and(texts.lost_time(&ui).await)),
        other => other,
    };
    conclude(&ui, form, acted, |form| editor::page(&ui, &id, &locale, form)).await
}

async fn perform(ui: &Ui, texts: &Texts, form: &Form) -> Acted {
    let Texts { article, locale, .. } = texts;
    let (app, actor, id) = (&*ui.app, ui.actor, &article.head.id.to_string());
    let change = |changes| articles::update(app, actor, id, changes);
    Ok(match form.get("action") {
        action if writing::ACTIONS.contains(&action) => writing::perform(ui, texts, form).await?,
        "discard" => {
            confirm(form, message!("ask-discard"))?;
            articles::staging::discard(app, actor, id, locale.as_str(), Some(form.get("staged").parse().unwrap_or(0)))
                .await?;
            Done::new(message!("done-discarded")).at(ui.path.clone())
        }
        "correct-language" => {
            let to = known_locale(form.get("to")).field("to")?;
            articles::correct_locale(app, actor, id, locale.as_str(), to.as_str()).await?;
            Done::new(message!("done-language", locale = to)).at(address(article.head.id, &to))
        }
        "withdraw" => {
            articles::withdraw_translation(app, actor, id, locale.as_str()).await?;
            Done::new(message!("done-withdrawn")).at(ui.path.clone())
        }
        "date" => set_date(ui, article, form).await?,
        "expire" => expire(ui, article, form).await?,
        "unpublish" => {
            let linking = linking(ui, article).await?;
            if !linking.is_empty() {
                confirm_beside(form, message!("ask-unpublish"), linking)?;
            }
            articles::unpublish(app, actor, id).await.map(|_| Done::new(message!("done-unpublished")))?
        }
        "parent" => match form.changed("parentId") {
            Some(_) => pages::perform(ui, form, article, pages::to_picked_parent(ui, form).await?).await?,
            None => Done::new(message!("nothing-to-change")),
        },
        "make-home" | "end-home" => place::set_home(ui, texts, form).await?,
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
            let only_new = articles::Restoring { expected_version: Some(0), with_slug: false };
            articles::restore_revision(app, actor, id, locale.as_str(), version, only_new).await?;
            Done::new(message!("done-translation-restored"))
        }
        "delete" => delete(ui, article, form).await?,
        _ => review::perform(ui, texts, form).await?,
    })
}

/// Changes the date of a published article.
async fn set_date(ui: &Ui, article: &Article, form: &Form) -> Acted {
    let Article { head, .. } = article;
    let at = form.time("date")?.ok_or(Problem::required().at("date"))?;
    if head.status != Status::Published {
        return Err(Error::Conflict { field: "status", message: message!("status-changed") }.into());
    } else if form.edit("date", &minute(head.published_at))?.is_none() {
        return Ok(Done::new(message!("nothing-to-change")));
    } else if at > ui.app.clock.now() {
        confirm_beside(form, message!("ask-take-offline"), linking(ui, article).await?)?;
    }
    let dated = articles::publish(&ui.app, ui.actor, &head.id.to_string(), Some(&at.to_string())).await;
    let is_hidden = dated.map_err(|error| error.about("date"))?.head.status == Status::Scheduled;
    Ok(Done::new(if is_hidden { message!("done-scheduled") } else { message!("done-published") }))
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

/// The address at which the front end previews the article, for the page's script to frame.
pub async fn preview_address(ui: Ui, Path((id, locale)): Path<(String, String)>) -> Result<String> {
    let locale = crate::domain::Locale::parse(&locale).field("locale")?;
    let (token, ..) = articles::preview::create_token(&ui.app, ui.actor, &id).await?;
    Ok(ui.app.addresses.preview(&token, &locale))
}
