//! `perene key`.

use super::account;
use crate::{
    domain::{Actor, Role},
    features::{App, accounts::keys},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make an API key for an account, and print only its token
    Create {
        email: String,
        /// reader, author, editor or admin; at most the account's own
        #[arg(long, default_value = "reader", value_parser = account::role)]
        role: Role,
        /// What the key is for
        #[arg(long, default_value = "command line")]
        name: String,
        /// Let the key stage and submit, but change nothing that the public sees
        #[arg(long)]
        no_publish: bool,
    },
}

pub async fn run(app: &App, Command::Create { email, role, name, no_publish }: Command) -> anyhow::Result<()> {
    let owner = account::find(app, &email).await?;
    anyhow::ensure!(
        !owner.disabled,
        "{email} is disabled, so its keys do not work. Run `perene account enable {email}` first"
    );
    let (_, token) = keys::create(app, Actor::operator(owner.id), &name, role, !no_publish).await?;
    println!("{token}");
    Ok(())
}
