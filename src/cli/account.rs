//! `perene account`.

use std::io::{IsTerminal, Write, stdin, stdout};

use anyhow::{Context, bail};

use super::opening::Access;
use crate::{
    domain::{Actor, PageRequest, Role},
    features::{
        App,
        accounts::{self, Account, AccountChanges, NewAccount},
    },
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make an account. The password is asked for, or read from standard input
    Create {
        email: String,
        /// The name that readers see [default: the address up to its @]
        #[arg(long)]
        name: Option<String>,
        /// reader, author, editor or admin [default: admin for the first account, then reader]
        #[arg(long, value_parser = role)]
        role: Option<Role>,
    },
    /// Set a password, and end the account's sessions and second factor. It is asked for, or read from standard input
    Password { email: String },
    /// Print every account: its id, address, role, state, number of keys and name
    List,
    /// Let a disabled account sign in again
    Enable { email: String },
}

impl Command {
    pub fn access(&self) -> Access {
        match self {
            Self::Create { .. } => Access::Create,
            Self::Password { .. } | Self::Enable { .. } => Access::Write,
            Self::List => Access::Read,
        }
    }
}

pub async fn run(app: &App, command: Command) -> anyhow::Result<()> {
    match command {
        Command::Create { email, name, role } => {
            // Any account stops the server from making the first admin, which would leave none.
            let role = match (role, accounts::first_admin(app).await?) {
                (None | Some(Role::Admin), None) => Role::Admin,
                (Some(_), None) => bail!("There is no admin yet. Make one first, with --role admin"),
                (role, Some(_)) => role.unwrap_or(Role::Reader),
            };
            let name = name.unwrap_or_else(|| email.split('@').next().unwrap_or_default().into());
            let new = NewAccount { email, name, password: Some(read_password()?) };
            let account = accounts::create(app, Actor::OPERATOR, new, role, Default::default()).await?;
            println!("Made the {} {} (id {}).", role.as_str(), account.email, account.id);
        }
        Command::List => list(app).await?,
        Command::Enable { email } => {
            let changes = AccountChanges { disabled: Some(false), ..Default::default() };
            let account =
                accounts::update(app, Actor::OPERATOR, &find(app, &email).await?.id.to_string(), changes).await?;
            println!("{} is enabled.{}", account.email, if account.has_password { "" } else { " It has no password." });
            if let Some(earlier) = accounts::earlier_emails::lost_by(app, Actor::OPERATOR, &account).await? {
                println!(
                    "It changed its own address from {earlier}. If a thief did that, put it back in the console now."
                );
            }
        }
        Command::Password { email } => {
            let account = find(app, &email).await?;
            let changes = AccountChanges { password: Some(read_password()?), ..Default::default() };
            let account = accounts::update(app, Actor::OPERATOR, &account.id.to_string(), changes).await?;
            println!("Set the password of {}.", account.email);
            if account.disabled {
                println!("It is disabled, and cannot sign in until `perene account enable {}`.", account.email);
            }
            if let Some(keys) = accounts::keys::of_accounts(app, &[account.id]).await?.get(&account.id) {
                println!("Its API keys ({}) stay. If it was stolen, revoke them in the console.", keys.len());
            }
        }
    }
    Ok(())
}

async fn list(app: &App) -> anyhow::Result<()> {
    let mut after = None;
    loop {
        let page = accounts::list(app, Actor::OPERATOR, PageRequest::largest(after)).await?;
        let keys =
            accounts::keys::of_accounts(app, &page.items().map(|account| account.id).collect::<Vec<_>>()).await?;
        for Account { id, email, role, disabled, name, .. } in page.items() {
            let (state, keys) = (if *disabled { "disabled" } else { "enabled" }, keys.get(id).map_or(0, Vec::len));
            // A name must not be able to drive the terminal.
            writeln!(stdout(), "{id}\t{email}\t{role}\t{state}\t{keys} keys\t{}", name.replace(char::is_control, " "))?;
        }
        after = page.next_cursor();
        if after.is_none() {
            return Ok(());
        }
    }
}

pub async fn find(app: &App, email: &str) -> anyhow::Result<Account> {
    let account = accounts::by_email(app, email).await?;
    account.with_context(|| {
        format!(
            "No account has the address {email}. See `perene account list`, or make one with `perene account create`"
        )
    })
}

pub fn role(text: &str) -> Result<Role, &'static str> {
    text.parse().or(Err("use reader, author, editor or admin"))
}

/// Reads a password from the terminal or standard input. An argument would be visible to the machine's other users.
fn read_password() -> anyhow::Result<String> {
    if !stdin().is_terminal() {
        return Ok(stdin().lines().next().transpose()?.unwrap_or_default());
    }
    let password = rpassword::prompt_password("Password (15 characters or more): ")?;
    if password != rpassword::prompt_password("Once more: ")? {
        bail!("The two passwords differ");
    }
    Ok(password)
}
