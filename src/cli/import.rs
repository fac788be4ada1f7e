//! `perene import`.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, ensure};

use super::{account, opening::Access, serve};
use crate::{
    domain::{Action, Actor, Caller, Credential, Host, Locale, Problem},
    features::{
        App,
        accounts::{self, Account, ImportAuthor},
        media, upkeep,
    },
    transfer::{self, DateOrder, Dates, Import, Report},
};

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    format: Format,
    /// Whose the imported records are, and with whose rights it acts [default: the first admin]
    #[arg(long, global = true, value_name = "EMAIL")]
    author: Option<String>,
    /// Print the plan, check everything, and store nothing
    #[arg(long, global = true)]
    dry_run: bool,
    /// Write every failure and note to this file, as CSV
    #[arg(long, global = true, value_name = "FILE")]
    report: Option<PathBuf>,
    /// The language of what names none, and the default of each article that has it [default: the site's own, or en]
    #[arg(long, global = true, value_parser = locale)]
    locale: Option<Locale>,

    /// The zone of times that name none, such as Europe/Lisbon [default: the site's own, or UTC]
    #[arg(long, global = true)]
    zone: Option<chrono_tz::Tz>,
    /// How to read a date such as 01/02/2024
    #[arg(long, global = true)]
    date_order: Option<DateOrder>,
}

#[derive(clap::Subcommand)]
enum Format {
    /// A site that is built from Markdown, with its built form, or any folder of Markdown
    Markdown(transfer::markdown::Options),
    /// A WordPress export (WXR)
    Wordpress(transfer::wordpress::Options),
    /// Translations in XLIFF 1.2 or 2.0, which are staged and submitted for review
    Xliff { file: PathBuf },
    /// A CSV file from Shlink, YOURLS, Dub, Bitly, Short.io or Kutt
    Links { file: PathBuf },
    /// CSV (source, target, status), Netlify's _redirects, or an export of WordPress's Redirection plug-in
    Redirects {
        file: PathBuf,
        /// A host of the old site, whose addresses count as this site's. It may be given several times
        #[arg(long = "host", value_name = "HOST", value_delimiter = ',', value_parser = Host::parse_or_take)]
        old_hosts: Vec<Host>,
    },
}

impl Options {
    pub fn access(&self) -> Access {
        if self.dry_run { Access::DryRun } else { Access::Create }
    }
}

pub async fn run(
    app: &App,
    Options { format, author, dry_run, report, locale, zone, date_order }: Options,
) -> anyhow::Result<ExitCode> {
    let (author, actor) = find_author(app, author, dry_run).await?;
    let action = match format {
        Format::Markdown(_) | Format::Wordpress(_) => Action::CreateArticles,
        Format::Xliff { .. } => Action::WriteArticles,
        Format::Links { .. } => Action::MakeLinks,
        Format::Redirects { .. } => Action::SetRedirects,
    };
    actor.require(action).with_context(|| format!("An import acts with the rights of {}", author.email))?;
    let report = report.as_deref().map(create_report).transpose()?;
    if !dry_run && action == Action::CreateArticles {
        media::ownership::claim_at_start(app).await;
    }
    let mut run = Import {
        app,
        author,
        actor,
        dry_run,
        locale,
        dates: Dates { order: date_order, zone },
        report: Report::new(report.is_some()),
    };
    let finished = match format {
        Format::Markdown(options) => transfer::markdown::import(&mut run, options).await,
        Format::Wordpress(options) => transfer::wordpress::import(&mut run, options).await,
        Format::Redirects { file, old_hosts } => transfer::redirects::import(&mut run, &file, &old_hosts).await,
        Format::Xliff { file } => transfer::xliff::import(&mut run, &file).await,
        Format::Links { file } => transfer::links::import(&mut run, &file).await,
    };
    let rows = run.report.finish();
    if let Some(mut file) = report {
        file.write_all(&transfer::links::table(rows)?)?;
    }
    if !dry_run {
        upkeep::analyse(app).await?;
    }
    println!("{}{}", run.report, if dry_run { " (a dry run: nothing was stored)" } else { "" });
    finished.map(|()| if run.report.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn find_author(app: &App, author: Option<String>, dry_run: bool) -> anyhow::Result<(ImportAuthor, Actor)> {
    if !dry_run {
        serve::ensure_first_admin(app).await?;
    }
    let account = match (author, accounts::first_admin(app).await?) {
        (Some(email), _) => account::find(app, &email).await?,
        (None, None) if dry_run => {
            return Ok((ImportAuthor { email: app.config.admin_email.clone(), name: "Admin".into() }, Actor::OPERATOR));
        }
        (None, admin) => admin.context("There is no admin. Name an account with --author")?,
    };
    let translates = !account.translates().is_empty();
    let Account { id, email, name, role, may_publish, translates_only, .. } = account;
    let caller = Caller { may_publish, translates, translates_only, ..Caller::new(id, role, Credential::Operator) };
    Ok((ImportAuthor { email, name }, Actor::Account(caller)))
}

/// Opens the file for a report before the work begins. It replaces an earlier report, and no other file.
fn create_report(path: &Path) -> anyhow::Result<File> {
    let header = transfer::links::table([Report::HEADER.map(String::from)])?;
    let is_free = |own: Vec<u8>| own.is_empty() || own.starts_with(&header);
    ensure!(
        !path.is_file() || is_free(std::fs::read(path)?),
        "{} exists, and is no earlier report. Choose another name",
        path.display()
    );
    File::create(path).with_context(|| format!("{} cannot be written", path.display()))
}

pub fn locale(text: &str) -> Result<Locale, Problem> {
    Ok(Locale::parse_leniently(text)?)
}
