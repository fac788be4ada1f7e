//! `perene import`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Context;

use super::{account, opening::Access, serve};
use crate::{
    domain::{Actor, Host, Locale, Problem},
    features::{
        App,
        accounts::{self, ImportAuthor},
        media, upkeep,
    },
    transfer::{self, DateOrder, Dates, Import, Report},
};

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    format: Format,
    /// Whose the imported records are [default: the first admin]
    #[arg(long, global = true, value_name = "EMAIL")]
    author: Option<String>,
    /// Print the plan, check everything, and store nothing
    #[arg(long, global = true)]
    dry_run: bool,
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
    /// A Hugo, Jekyll, Astro, Starlight, Docusaurus or Eleventy site, or any folder of Markdown
    Markdown {
        dir: PathBuf,
        /// Names the site, so that later runs from another path update the same articles [default: the folder's path]
        #[arg(long)]
        site: Option<String>,
    },
    /// A WordPress export (WXR)
    Wordpress {
        file: PathBuf,
        /// A copy of wp-content/uploads, whose files come along
        #[arg(long, value_name = "DIR")]
        uploads: Option<PathBuf>,
    },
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
    Options { format, author, dry_run, locale, zone, date_order }: Options,
) -> anyhow::Result<ExitCode> {
    let (author, actor) = find_author(app, author, dry_run).await?;
    if !dry_run && matches!(format, Format::Markdown { .. } | Format::Wordpress { .. }) {
        media::ownership::claim_at_start(app).await;
    }
    let mut run =
        Import { app, author, actor, dry_run, locale, dates: Dates { order: date_order, zone }, report: Report::new() };
    let finished = match format {
        Format::Markdown { dir, site } => transfer::markdown::import(&mut run, &dir, site).await,
        Format::Wordpress { file, uploads } => transfer::wordpress::import(&mut run, &file, uploads.as_deref()).await,
        Format::Redirects { file, old_hosts } => transfer::redirects::import(&mut run, &file, &old_hosts).await,
        Format::Links { file } => transfer::links::import(&mut run, &file).await,
    };
    run.report.progress.finish_and_clear();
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
    Ok((ImportAuthor { email: account.email, name: account.name }, Actor::operator(account.id)))
}

fn locale(text: &str) -> Result<Locale, Problem> {
    Ok(Locale::parse_leniently(text)?)
}
