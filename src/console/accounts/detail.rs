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
    domain::{Result, Time, message},
    features::{
        accounts::{
            self, Account, AccountChanges, Grants,
            earlier_emails::{self, EarlierEmail},
            keys::ApiKey,
            mail::{self, Mail},
            password_links, second_factor,
        },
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
    earlier: Vec<EarlierEmail>,
    failed_mail: Option<Mail>,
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
        "lock-out" => lock_out(ui, &account, form).await,
        "delete" => delete(ui, &account, form).await,
        "send-again" => {
            mail::send_again(&ui.app, ui.actor, account.id).await?;
            Ok(Done::new(message!("done-mail-again", email = account.email)))
        }
        "remove-factor" => {
            confirm(form, message!("ask-remove-factor", name = account.name))?;
            second_factor::remove(&ui.app, ui.actor, id, None).await?;
            Ok(Done::new(message!("done-factor-removed")))
        }
        "put-back" => {
            let changes = AccountChanges { email: Some(form.text("earlier")), ..Default::default() };
            let saved = accounts::update(&ui.app, ui.actor, form.get("owner"), changes).await?;
            Ok(Done::new(message!("done-put-back", name = saved.name, email = saved.email)))
        }
        _ => save(ui, &account, form).await,
    }
}

/// Leads on to what the account did.
async fn lock_out(ui: &Ui, account: &Account, form: &Form) -> Acted {
    let (id, since, keys) = (account.id, form.time("since")?.unwrap_or(Time(0)), keys_of(ui, account.id).await?.len());
    let scheduled = articles::count_schedules_of(&ui.app, id).await?;
    confirm(form, message!("ask-lock-out", name = account.name, keys = keys, scheduled = scheduled))?;
    let (_, count) = leaving::lock_out(&ui.app, ui.actor, &id.to_string(), Some(&since.to_string())).await?;
    let changed = earlier_emails::around(&ui.app, ui.actor, id).await?.into_iter().find(|own| own.changed_by == id);
    let done = Done::new(message!("done-locked-out", name = account.name, count = count));
    Ok(done
        .and(changed.map(|own| message!("changed-an-address", email = own.email)))
        .at(format!("/admin/activity?actor={id}")))
}

async fn delete(ui: &Ui, account: &Account, form: &Form) -> Acted {
    let heirs = accounts::heirs(&ui.app, ui.actor).await?;
    let heir = heirs.iter().find(|own| own.id.to_string() == form.get("giveArticlesTo"));
    leaving::ensure_deletable(&ui.app, ui.actor, account.id, heir.map(|own| own.id)).await?;
    confirm(
        form,
        match heir {
            Some(heir) => message!("ask-delete-account-with-heir", name = account.name, heir = heir.name),
            None => message!("ask-delete-account", name = account.name),
        },
    )?;
    leaving::delete(&ui.app, ui.actor, &account.id.to_string(), heir.map(|own| own.id.to_string()).as_deref()).await?;
    Ok(Done::new(message!("done-account-deleted")).at(ui.path.clone()))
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
        password: form.password()?,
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
    if changes.disabled == Some(false)
        && changes.email.is_none()
        && let Some(earlier) = earlier_emails::lost_by(&ui.app, ui.actor, account).await?
    {
        confirm(form, message!("ask-enable", earlier = earlier, email = account.email))?;
    }
    let has_password = changes.password.is_some();
    let saved = accounts::update(&ui.app, ui.actor, &account.id.to_string(), changes).await?;
    let done = Done::unless_unchanged(has_password || saved != *account, message!("done-account", name = saved.name));
    let is_invited = saved.email != account.email
        && mail::can_invite(&ui.app, &saved)
        && !accounts::sign_on::is_linked(&ui.app, saved.id).await?;
    let done = done.and(is_invited.then(|| message!("done-invited", email = saved.email)));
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
    let (people, earlier) =
        (accounts::heirs(&ui.app, ui.actor).await?, earlier_emails::around(&ui.app, ui.actor, account.id).await?);
    let failed_mail = mail::failed(&ui.app, ui.actor, &[account.id]).await?.pop();
    Ok(form.show(Detail { ui, form: &form, account, keys, history, people, earlier, failed_mail }))
}
