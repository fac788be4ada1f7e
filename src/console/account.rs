//! The viewer's own name, password and API keys.

use askama::Template;
use axum::response::Response;

use super::{
    action::{Acted, Done, conclude, confirm},
    form::Form,
    ui::Ui,
};
use crate::{
    domain::{Error, Problem, Result, Role, message},
    features::{
        accounts::{
            self,
            keys::{self, ApiKey},
            sessions,
        },
        leaving,
    },
};

#[derive(Template)]
#[template(path = "console/account.html")]
struct MyAccount<'a> {
    ui: &'a Ui,
    form: &'a Form,
    keys: Vec<ApiKey>,
    is_linked: bool,
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default()).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let acted = perform(&ui, &form).await;
    conclude(&ui, form, acted, |form| page(&ui, form)).await
}

async fn perform(ui: &Ui, form: &Form) -> Acted {
    let (app, actor) = (&*ui.app, ui.actor);
    match form.get("action") {
        "password" => {
            match sessions::change_password(app, actor, ui.visit.client, form.text("current"), form.get("new")).await {
                Ok(session) => Ok(Done::new(message!("done-password")).with_session(session)),
                Err(Error::Unauthenticated(_)) => {
                    Err(Problem::invalid(message!("current-password-wrong")).at("current").into())
                }
                Err(error) => Err(error.into()),
            }
        }
        "rename" => {
            let before = ui.account.as_ref().map_or("", |account| &account.name);
            let Some(name) = form.edit("viewer_name", before)? else {
                return Ok(Done::new(message!("nothing-to-change")));
            };
            let account = accounts::rename(app, actor, &name).await.map_err(|error| error.about("viewer_name"))?;
            Ok(Done::new(message!("done-account", name = account.name)))
        }
        "leave" => {
            leaving::ensure_deletable(app, actor, actor.signed_in()?.id, None).await?;
            confirm(form, message!("ask-leave"))?;
            leaving::delete(app, actor, &actor.signed_in()?.id.to_string(), None).await?;
            Ok(Done::new(message!("done-account-deleted")).at("/admin/sign-in".into()))
        }
        "agent" => {
            let role = actor.signed_in()?.role.min(Role::Editor);
            let (key, token) =
                keys::create(app, actor, form.get("agent"), role, false).await.map_err(|error| error.about("agent"))?;
            Ok(Done::new(message!("done-key", name = key.name)).with_secret(token))
        }
        "revoke" => revoke(ui, form, actor.signed_in()?.id).await,
        _ => {
            let (key, token) =
                keys::create(app, actor, form.get("name"), form.role()?, form.given("proposes").is_none()).await?;
            Ok(Done::new(message!("done-key", name = key.name)).with_secret(token))
        }
    }
}

/// Revokes one of the keys of `account_id`, which must be an account that the viewer may read.
pub async fn revoke(ui: &Ui, form: &Form, account_id: i64) -> Acted {
    let key = keys_of(ui, account_id).await?.into_iter().find(|key| key.id.to_string() == form.get("id"));
    let name = key.ok_or(Error::NotFound("API key"))?.name;
    confirm(form, message!("ask-revoke", name = name))?;
    keys::revoke(&ui.app, ui.actor, form.get("id")).await?;
    Ok(Done::new(message!("done-revoke", name = name)))
}

pub async fn keys_of(ui: &Ui, account_id: i64) -> Result<Vec<ApiKey>> {
    Ok(keys::of_accounts(&ui.app, &[account_id]).await?.remove(&account_id).unwrap_or_default())
}

async fn page(ui: &Ui, mut form: Form) -> Result<Response> {
    form.offer("viewer_name", ui.account.as_ref().map_or("", |account| &account.name));
    let id = ui.actor.signed_in()?.id;
    Ok(form.show(MyAccount {
        ui,
        form: &form,
        keys: keys_of(ui, id).await?,
        is_linked: accounts::sign_on::is_linked(&ui.app, id).await?,
    }))
}
