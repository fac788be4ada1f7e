//! One account, as an admin changes it.

use askama::Template;
use axum::response::Response;

use crate::{
    console::{
        account::{keys_of, revoke},
        action::{Acted, Done, confirm},
        activity::History,
        form::{Form, ticked},
        ui::Ui,
    },
    domain::{Result, message},
    features::{
        accounts::{self, Account, AccountChanges, Grants, bios, keys::ApiKey, password_links},
        articles,
        content::Author,
        leaving, links,
    },
};

#[derive(Template)]
#[template(path = "console/accounts/detail.html")]
struct Detail<'a> {
    ui: &'a Ui,
    form: &'a Form,
    account: Account,
    keys: Vec<ApiKey>,
    history: History,
    people: Vec<Author>,
}

pub async fn perform(ui: &Ui, id: &str, form: &Form) -> Acted {
    let account = accounts::by_id(&ui.app, ui.actor, id).await?;
    match form.get("action") {
        "revoke" => revoke(ui, form, account.id).await,
        "links-off" => {
            let since = form.time("since")?.map(|time| time.to_string());
            confirm(form, message!("ask-links-off", name = account.name))?;
            let count = links::deactivate_all_of(&ui.app, ui.actor, id, since.as_deref()).await?;
            Ok(Done::new(message!("done-links-off", count = count)))
        }
        "password-link" => password_link(ui, &account).await,
        "lock-out" => {
            let (since, keys) =
                (form.time("since")?.map(|time| time.to_string()), keys_of(ui, account.id).await?.len());
            let scheduled = articles::count_schedules_of(&ui.app, account.id).await?;
            confirm(form, message!("ask-lock-out", name = account.name, keys = keys, scheduled = scheduled))?;
            leaving::lock_out(&ui.app, ui.actor, id, since.as_deref()).await?;
            Ok(Done::new(message!("done-locked-out", name = account.name)))
        }
        "delete" => {
            let heir = form.given("giveArticlesTo");
            confirm(form, message!("ask-delete-account", name = account.name))?;
            leaving::delete(&ui.app, ui.actor, id, heir.as_deref()).await?;
            Ok(Done::new(message!("done-account-deleted")).at(ui.path.clone()))
        }
        _ => save(ui, &account, form).await,
    }
}

pub async fn password_link(ui: &Ui, account: &Account) -> Acted {
    let link = password_links::create(&ui.app, ui.actor, &account.id.to_string()).await?;
    Ok(Done::new(message!("done-password-link", name = account.name)).with_secret(link.url))
}

async fn save(ui: &Ui, account: &Account, form: &Form) -> Acted {
    let changes = AccountChanges {
        email: form.edit("email", &account.email)?,
        name: form.edit("name", &account.name)?,
        role: form.edit("role", account.role.as_str())?.map(|_| form.role()).transpose()?,
        disabled: form.edit("disabled", ticked(account.disabled))?.map(|ticked| !ticked.is_empty()),
        password: Some(form.text("password")).filter(|typed| !typed.is_empty()),
        grants: Grants {
            may_publish: form.edit("proposes", ticked(!account.may_publish))?.map(|ticked| ticked.is_empty()),
            translates: form
                .edit("translates", &ui.names(account.translates()))?
                .map(|_| form.locales("translates"))
                .transpose()?,
            translates_only: form
                .edit("translatesOnly", ticked(account.translates_only))?
                .map(|ticked| !ticked.is_empty()),
        },
    };
    let is_own = ui.actor.account_id() == Some(account.id);
    if is_own && (changes.role.is_some() || changes.disabled.is_some()) && changes.password.is_none() {
        confirm(form, message!("ask-step-down"))?;
    }
    let has_password = changes.password.is_some();
    let saved = accounts::update(&ui.app, ui.actor, &account.id.to_string(), changes).await?;
    let done = Done::unless_unchanged(has_password || saved != *account, message!("done-account", name = saved.name));
    Ok(if is_own && saved.role != account.role { done.at("/admin/account".into()) } else { done })
}

pub async fn page(ui: &Ui, id: &str, mut form: Form) -> Result<Response> {
    let account = accounts::by_id(&ui.app, ui.actor, id).await?;
    form.offer("email", &account.email);
    form.offer("name", &account.name);
    form.offer("role", account.role.as_str());
    form.offer("disabled", ticked(account.disabled));
    form.offer("proposes", ticked(!account.may_publish));
    form.offer("translates", &ui.names(account.translates()));
    form.offer("translatesOnly", ticked(account.translates_only));
    let (keys, history) = (keys_of(ui, account.id).await?, History::of_account(ui, account.id).await?);
    Ok(form.show(Detail { ui, form: &form, account, keys, history, people: bios::people(&ui.app, ui.actor).await? }))
}
