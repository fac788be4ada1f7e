//! The staff's pages at `/admin`. They call the same features as the API, and hold no rule.

mod account;
mod accounts;
mod action;
mod activity;
mod articles;
mod bios;
mod broken_links;
mod content;
mod cookies;
mod form;
mod guard;
mod links;
mod media;
mod model;
mod moderation;
mod notice;
mod once;
mod pages;
mod password;
mod picker;
mod pins;
mod redirects;
mod second_factor;
mod session;
mod sign_on;
mod tags;
mod tasks;
mod ui;
mod values;
mod webhooks;
mod words;
mod xliff;

use std::sync::Arc;

use axum::{
    Router,
    extract::DefaultBodyLimit,
    http::header::CONTENT_TYPE,
    middleware,
    response::Redirect,
    routing::{get, post},
};

pub use media::UPLOAD_PATH;
pub use xliff::XLIFF_PATH;

use crate::{
    domain::{Action, Error},
    features::{App, accounts::sign_on::CALLBACK_PATH},
};

const SCRIPT: &str = "text/javascript; charset=utf-8";

pub fn router<S: Clone + Send + Sync + 'static>(app: &Arc<App>) -> Router<S> {
    let asset = |kind, content: &'static str| get(move || async move { ([(CONTENT_TYPE, kind)], content) });
    Router::new()
        .route("/admin", get(home))
        .route("/admin/", get(home))
        .route("/admin/sign-in", get(session::show).post(session::sign_in))
        .route("/admin/password", get(password::show).post(password::act))
        .route("/auth/start", get(sign_on::start))
        .route(CALLBACK_PATH, get(sign_on::finish))
        .route("/admin/sign-out", post(session::sign_out))
        .route("/admin/language", post(session::set_language))
        .route("/admin/articles", get(articles::list::show))
        .route("/admin/articles/new", get(articles::new::show).post(articles::new::act))
        .route("/admin/articles/{id}", get(articles::editor::open))
        .route("/admin/articles/{id}/{locale}", get(articles::editor::show).post(articles::actions::act))
        .route(
            "/admin/articles/{id}/{locale}/revisions",
            get(articles::revisions::show).post(articles::revisions::restore),
        )
        .route("/admin/articles/{id}/{locale}/preview", post(articles::actions::preview_address))
        .route("/admin/articles/{id}/restore", post(articles::actions::restore))
        .route("/admin/preview", post(articles::actions::preview))
        .route("/admin/suggestions", get(picker::suggest))
        .route("/admin/content/{name}", get(content::show))
        .route("/admin/model", get(model::show).post(model::act))
        .route("/admin/tasks", get(tasks::show))
        .route(XLIFF_PATH, get(xliff::show).post(xliff::upload))
        .route("/admin/redirects", get(redirects::show).post(redirects::act))
        .route("/admin/broken-links", get(broken_links::show).post(broken_links::act))
        .route("/admin/pages", get(pages::show).post(pages::act))
        .route("/admin/pages/branch", get(pages::branch))
        .route("/admin/address", get(articles::place::address))
        .route("/admin/media", get(media::show).post(media::act))
        .route(UPLOAD_PATH, get(|| async { Redirect::to("/admin/media") }).post(media::upload))
        .route("/admin/media/{id}", get(media::detail::show).post(media::detail::act))
        .route("/admin/tags", get(tags::show).post(tags::act))
        .route("/admin/bios", get(bios::show).post(bios::act))
        .route("/admin/links", get(links::list::show).post(links::list::act))
        .route("/admin/links/{code}", get(links::detail::show).post(links::detail::act))
        .route("/admin/links/{code}/{file}", get(links::detail::file))
        .route("/admin/campaigns", get(links::campaigns::show).post(links::campaigns::act))
        .route("/admin/campaigns/clicks.csv", get(links::campaigns::csv))
        .route("/admin/moderation", get(moderation::show).post(moderation::act))
        .route("/admin/activity", get(activity::show))
        .route("/admin/pins", get(pins::show).post(pins::act))
        .route("/admin/account", get(account::show).post(account::act))
        .route("/admin/account/link", get(sign_on::start_linking))
        .route("/admin/account/second-factor", get(second_factor::show).post(second_factor::act))
        .route("/admin/accounts", get(accounts::show).post(accounts::act))
        .route("/admin/webhooks", get(webhooks::show).post(webhooks::act))
        .route("/admin/{*unknown}", get(|| async { Error::NotFound("page") }))
        .route_layer(middleware::from_fn_with_state(app.clone(), guard::guard))
        // The guard has its own limit.
        .route_layer(DefaultBodyLimit::disable())
        .route(
            "/admin/console.css",
            asset("text/css; charset=utf-8", concat!(include_str!("console.css"), include_str!("articles/editor.css"))),
        )
        .route("/admin/console.js", asset(SCRIPT, include_str!("console.js")))
        .route("/admin/editor.js", asset(SCRIPT, include_str!(concat!(env!("OUT_DIR"), "/editor.js"))))
        .route("/admin/beside.js", asset(SCRIPT, include_str!("articles/beside.js")))
        .route("/admin/forms.js", asset(SCRIPT, include_str!("forms.js")))
        .route("/admin/uploads.js", asset(SCRIPT, include_str!("uploads.js")))
        .route("/admin/pages.js", asset(SCRIPT, include_str!("pages.js")))
        .route("/admin/pins.js", asset(SCRIPT, include_str!("pins.js")))
}

async fn home(ui: ui::Ui) -> Redirect {
    Redirect::to(if ui.lacks_second_factor() {
        "/admin/account/second-factor"
    } else if ui.actor.allows(Action::WriteArticles) {
        "/admin/articles"
    } else {
        "/admin/pins"
    })
}
