//! Everyone's accounts, for admins. `?edit=ID` opens one.

use askama::Template;
use axum::response::{IntoResponse, Redirect, Response};

use super::{activity::History, form::Form, ui::Ui};
use crate::{
    domain::{Page, Result},
    features::{
        accounts::{
            self, Account, AccountChanges, NewAccount,
            keys::{self, ApiKey},
        },
        links,
    },
};

#[derive(Template)]
#[template(path = "console/accounts.html")]
struct Accounts<'a> {
    ui: &'a Ui,
    form: &'a Form,
    page: Page<Account>,
    /// The keys and the history of the account that is being edited.
    open: Option<(Vec<ApiKey>, History)>,
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default()).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    match perform(&ui, &form).await {
        Ok(response) => Ok(response),
        Err(error) => page(&ui, form.failed(&ui, &error)).await,
    }
}

async fn perform(ui: &Ui, form: &Form) -> Result<Response> {
    let (app, actor) = (&*ui.app, ui.actor);
    match (form.get("action"), ui.given("edit")) {
        ("revoke", _) => keys::revoke(app, actor, form.get("id")).await.map(|_| ui.done()),
        ("links-off", Some(id)) => {
            let count = links::deactivate_all_of(app, actor, &id, form.time("since").as_deref()).await?;
            Ok(Redirect::to(&format!("{}?done=1&switched_off={count}", ui.path)).into_response())
        }
        (_, Some(id)) => {
            // Only what was changed, or a page that was left open would undo another admin's work.
            let changes = AccountChanges {
                email: form.changed("email"),
                name: form.changed("name"),
                role: form.changed("role").map(|_| form.role()).transpose()?,
                disabled: form.changed("disabled").map(|ticked| !ticked.is_empty()),
                password: form.given("password"),
            };
            accounts::update(app, actor, &id, changes).await.map(|_| ui.done())
        }
        (_, None) => {
            let new =
                NewAccount { email: form.text("email"), name: form.text("name"), password: form.text("password") };
            accounts::create(app, actor, new, form.role()?).await.map(|_| ui.done())
        }
    }
}

async fn page(ui: &Ui, mut form: Form) -> Result<Response> {
    let page = accounts::list(&ui.app, ui.actor, ui.page("after")).await?;
    let mut open = None;
    if let Some(id) = ui.given("edit") {
        let account = accounts::by_id(&ui.app, ui.actor, &id).await?;
        // A browser sends nothing for a box that is not ticked.
        if form.given("role").is_none() {
            form.fill_shown("disabled", if account.disabled { "on" } else { "" });
        }
        form.fill_shown("email", &account.email);
        form.fill_shown("name", &account.name);
        form.fill_shown("role", account.role.as_str());
        let keys = keys::of_accounts(&ui.app, &[account.id]).await?.remove(&account.id).unwrap_or_default();
        open = Some((keys, History::of_account(ui, account.id).await?));
    }
    form.fill("role", "author");
    Ok(form.show(Accounts { ui, form: &form, page, open }))
}
