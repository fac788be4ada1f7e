//! The command line.

mod account;
mod backup;
mod check;
mod export;
mod import;
mod key;
mod model;
mod opening;
mod output;
mod serve;

use std::{
    io::{IsTerminal, stderr},
    path::PathBuf,
    process::ExitCode,
};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use opening::{Access, with_app};
use tracing_subscriber::{Layer, filter::LevelFilter, fmt, layer::SubscriberExt, util::SubscriberInitExt};

use crate::{
    config::{Config, LogFormat},
    domain::{Clock, Error},
    server::Server,
};

/// A GraphQL content server whose addresses never break. Without a command, it serves.
#[derive(Parser)]
#[command(name = "perene", version, subcommand_precedence_over_arg = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    config: Config,
}

#[derive(Subcommand)]
enum Command {
    /// Migrate the database and serve
    Serve(serve::Options),
    /// Print the GraphQL schema
    Schema {
        /// Include the content types in this file
        #[arg(long, value_name = "FILE")]
        model: Option<std::path::PathBuf>,
    },
    /// Make, list or enable accounts, or set a password, without a running server
    #[command(subcommand)]
    Account(account::Command),
    /// Make an API key, without a running server
    #[command(subcommand)]
    Key(key::Command),
    /// Apply or print the content types
    #[command(subcommand)]
    Model(model::Command),
    /// Bring in a site, a list of links or redirects, with its addresses
    Import(import::Options),
    /// Write articles, links or redirects out in a common format
    #[command(subcommand)]
    Export(export::Format),
    /// Find what a move has lost
    #[command(subcommand)]
    Check(check::Command),
    /// Write a snapshot of everything to a file, also while servers run
    Backup {
        file: PathBuf,
        /// Leave out the uploaded files themselves, where their store has a backup of its own
        #[arg(long)]
        without_media: bool,
    },
    /// Load a backup into an empty database of either engine
    Restore(backup::Restore),
    /// Make this database the one that may erase files from its media store
    TakeOver,
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    let Cli { command, config } =
        Cli::from_arg_matches(&interface().get_matches()).unwrap_or_else(|error| error.exit());
    start_log(&config, matches!(command, Some(Command::Import(_))));
    let outcome = tokio::runtime::Runtime::new()
        .map_err(Into::into)
        .and_then(|runtime| runtime.block_on(execute(command, config)));
    outcome.unwrap_or_else(|error| {
        // The operator, unlike a client, may see what the database said.
        let cause = error.downcast_ref::<Error>().and_then(Error::cause).map(|cause| format!(" ({cause})"));
        eprintln!("error: {error:#}{}", cause.unwrap_or_default());
        ExitCode::FAILURE
    })
}

/// Every command accepts every setting, and its help shows those that concern it.
fn interface() -> clap::Command {
    fn hide_settings(command: clap::Command, shown: &'static [&str]) -> clap::Command {
        let is_hidden = |flag: &clap::Arg| {
            flag.get_help_heading() == Some("Settings")
                && flag.get_id() != "database_url"
                && !shown.contains(&flag.get_id().as_str())
        };
        let own = |inner: clap::Command| {
            let shown: &[&str] = match inner.get_name() {
                "markdown" | "wordpress" => &[
                    "article_url",
                    "page_url",
                    "public_url",
                    "media_store",
                    "media_url",
                    "max_body_chars",
                    "slug_style",
                ],
                "redirects" | "urls" => &["article_url", "page_url"],
                "links" => &["public_url", "link_domains", "link_hosts", "web_risk_key"],
                _ => &[],
            };
            hide_settings(inner, shown)
        };
        command.mut_args(|flag| if is_hidden(&flag) { flag.hide(true) } else { flag }).mut_subcommands(own)
    }
    let mut whole = Cli::command();
    whole.build();
    whole.mut_subcommands(|command| match command.get_name() {
        "serve" => command,
        "backup" | "restore" | "take-over" => hide_settings(command, &["media_store"]),
        _ => hide_settings(command, &[]),
    })
}

/// Starts a server in this process, as `perene serve` with these `flags` would, on a clock that a test can move.
pub async fn start(flags: &[&str], clock: Clock) -> anyhow::Result<Server> {
    let Cli { command, config } = Cli::try_parse_from(["perene", "serve"].iter().chain(flags))?;
    let Some(Command::Serve(options)) = command else { unreachable!("the command was given above") };
    Ok(serve::start(config, options, clock).await?.0)
}

async fn execute(command: Option<Command>, config: Config) -> anyhow::Result<ExitCode> {
    match command.unwrap_or(Command::Serve(Default::default())) {
        Command::Serve(options) => serve::run(config, options).await?,
        Command::Schema { model } => model::print_schema(model.as_deref())?,
        Command::Account(command) => {
            with_app(config, command.access(), async |app| account::run(app, command).await).await?
        }
        Command::Model(command) => {
            with_app(config, command.access(), async |app| model::run(app, command).await).await?
        }
        Command::Import(options) => {
            return with_app(config, options.access(), async |app| import::run(app, options).await).await;
        }
        Command::Export(format) => with_app(config, Access::Read, async |app| export::run(app, format).await).await?,
        Command::Check(command) => {
            return with_app(config, Access::Read, async |app| check::run(app, command).await).await;
        }
        Command::Backup { file, without_media } => {
            return with_app(config, Access::Backup, async |app| backup::backup(app, &file, !without_media).await)
                .await;
        }
        Command::Restore(options) => {
            with_app(config, Access::Create, async |app| backup::restore(app, options).await).await?
        }
        Command::TakeOver => with_app(config, Access::Write, backup::take_over).await?,
        Command::Key(command) => with_app(config, Access::Write, async |app| key::run(app, command).await).await?,
    }
    Ok(ExitCode::SUCCESS)
}

/// An import reads strangers' files, about which libraries warn in words that help nobody. It reports the causes itself.
fn start_log(config: &Config, is_import: bool) {
    let is_quiet = is_import && config.log.default_level() == Some(LevelFilter::WARN);
    let filter = config.log.clone().with_target("html5ever", LevelFilter::OFF);
    let filter = if is_quiet { filter.with_default(LevelFilter::ERROR) } else { filter };
    let layer = fmt::layer().with_writer(stderr);
    let layer = match config.log_format {
        LogFormat::Text => layer.with_ansi(stderr().is_terminal()).boxed(),
        LogFormat::Json => layer.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry().with(layer).with(filter).init();
}
