//! Everyone's accounts, for admins. `?edit=ID` opens one.

mod detail;

use askama::Template;
use axum::response::Response;

use super::{
    action::{Acted, Done, conclude},
    form::Form,
    ui::Ui,
};
use crate::{
    domain::{Page, Result, message},
    features::accounts::{
        self, Account, Grants, NewAccount,
        mail::{self, Mail},
    },
};

#[derive(Template)]
#[template(path = "console/accounts/list.html")]
struct List<'a> {
    ui: &'a Ui,
    form: &'a Form,
    page: Page<Account>,
    failed: Vec<Mail>,
}

impl List<'_> {
    fn has_failed_mail(&self, account: &Account) -> bool {
        self.failed.iter().any(|own| own.account_id == Some(account.id))
    }
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default()).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let acted = match ui.given("edit") {
        Some(id) => detail::perform(&ui, &id, &form).await,
        None => create(&ui, &form).await,
    };
    conclude(&ui, form, acted, |form| page(&ui, form)).await
}

async fn create(ui: &Ui, form: &Form) -> Acted {
    let new = NewAccount { email: form.text("email"), name: form.text("name"), password: form.password()? };
    let translates = form.locales("translates")?;
    // The `translatesOnly` box is shown ticked, so it counts only when languages are given too.
    let is_unticked = form.changed("translatesOnly").is_some_and(|ticked| ticked.is_empty());
    let grants = Grants {
        may_publish: Some(form.given("proposes").is_none()),
        translates_only: Some(!translates.is_empty() && !is_unticked),
        translates: Some(translates),
    };
    let account = accounts::create(&ui.app, ui.actor, new, form.role()?, grants).await?;
    let done = match account.has_password || !ui.app.config.passwords {
        true => Done::new(message!("done-account-made", name = account.name)),
        false if mail::can_invite(&ui.app, &account) => Done::new(message!("done-invited", email = account.email)),
        false => {
            let unreachable = ui.app.has_mail().then(|| message!("cannot-be-mailed", email = account.email));
            detail::password_link(ui, &account).await?.warning_if(unreachable.is_some()).and(unreachable)
        }
    };
    Ok(done.at(format!("{}?edit={}", ui.path, account.id)))
}

async fn page(ui: &Ui, mut form: Form) -> Result<Response> {
    if let Some(id) = ui.given("edit") {
        return detail::page(ui, &id, form).await;
    }
    form.fill("role", "author");
    form.offer("translatesOnly", "on");
    let page = accounts::list(&ui.app, ui.actor, ui.page("after")).await?;
    let failed = mail::failed(&ui.app, ui.actor, &Vec::from_iter(page.items().map(|own| own.id))).await?;
    Ok(form.show(List { ui, form: &form, page, failed }))
}
