//! `perene model`.

use std::{
    io::{Write, stdout},
    path::{Path, PathBuf},
};

use super::{opening::Access, serve};
use crate::{
    domain::{Actor, Field, model::Model},
    features::{App, articles::values::reindexing, remodelling},
    graphql, transfer,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Replace the content types with those in a file, and say what changes
    Apply {
        file: PathBuf,
        /// Only say what would change
        #[arg(long)]
        dry_run: bool,
        /// Also make changes that fail a query that worked
        #[arg(long)]
        allow_breaking: bool,
    },
    /// Print the content types as they were written
    Print,
}

impl Command {
    pub fn access(&self) -> Access {
        match self {
            Self::Apply { dry_run: false, .. } => Access::Create,
            Self::Apply { .. } => Access::DryRun,
            Self::Print => Access::Read,
        }
    }
}

pub async fn run(app: &App, command: Command) -> anyhow::Result<()> {
    let Command::Apply { file, dry_run, allow_breaking } = command else {
        return Ok(stdout().write_all(app.model().sdl.as_bytes())?);
    };
    if !dry_run {
        serve::ensure_first_admin(app).await?;
    }
    let options = remodelling::Options { dry_run, allow_breaking, expected_version: None };
    let changes = remodelling::set(app, Actor::OPERATOR, &transfer::read_exactly(&file)?, options).await?;
    for change in &changes {
        println!("{}{}", change.message, if change.is_breaking { " (breaking)" } else { "" });
    }
    while !dry_run && reindexing::go_on(app).await? {}
    println!(
        "{}",
        match (changes.is_empty(), dry_run) {
            (true, _) => "Nothing changes.",
            (_, true) => "This was a dry run: nothing was stored.",
            _ => "The model is applied.",
        }
    );
    Ok(())
}

pub fn print_schema(model_file: Option<&Path>) -> anyhow::Result<()> {
    let model = match model_file {
        Some(file) => Model::default().followed_by(&transfer::read_exactly(file)?).field("model")?,
        None => Model::default(),
    };
    Ok(stdout().write_all(graphql::sdl(model).as_bytes())?)
}
