//! `perene export`.

use std::path::PathBuf;

use crate::{
    domain::{Actor, Locale, units::xliff::Version},
    features::{App, articles::elsewhere::xliff},
    transfer,
};

#[derive(clap::Subcommand)]
pub enum Format {
    /// Every article that is not deleted, into a new folder
    Markdown { dir: PathBuf },
    /// Every short link, as CSV
    Links { file: PathBuf },
    /// Every redirect and old slug, for the host of a static site
    Redirects {
        file: PathBuf,
        #[arg(long, default_value = "csv")]
        format: transfer::redirects::Format,
    },
    /// The articles whose translation is requested or was returned, for a translation tool
    Xliff {
        file: PathBuf,
        /// The language to translate into
        #[arg(long, value_parser = super::import::locale)]
        locale: Locale,
        /// Take every article that is missing or outdated in that language
        #[arg(long)]
        all: bool,
        #[arg(long, default_value = "1.2")]
        xliff_version: Version,
    },
}

pub async fn run(app: &App, format: Format) -> anyhow::Result<()> {
    match format {
        Format::Markdown { dir } => {
            println!("Wrote {} articles to {}.", transfer::markdown::export(app, &dir).await?, dir.display())
        }
        Format::Redirects { file, format } => {
            super::output::ensure_replaceable(&file, "an export of redirects", transfer::redirects::is_export)?;
            println!(
                "Wrote {} redirects to {}.",
                transfer::redirects::export(app, &file, format).await?,
                file.display()
            )
        }
        Format::Xliff { file, locale, all, xliff_version } => {
            super::output::ensure_replaceable(&file, "an export of XLIFF", |line| line.contains("?><xliff xmlns="))?;
            // A tool saves its translations in the same file.
            let has_work = std::fs::read_to_string(&file).is_ok_and(|own| own.contains("<target"));
            anyhow::ensure!(!has_work, "{} exists, and has translations. Choose another name", file.display());
            let export = xliff::of_work(app, Actor::OPERATOR, &locale, all, xliff_version).await?;
            anyhow::ensure!(
                export.articles > 0,
                "No article waits for {locale}.{}",
                if all { "" } else { " Try --all" }
            );
            std::fs::write(&file, export.xml)?;
            println!(
                "Wrote {} articles to {}, with {} words to translate.",
                export.articles,
                file.display(),
                export.words
            );
            if export.left > 0 {
                println!("{} more wait for the next file, once these are done.", export.left);
            }
        }
        Format::Links { file } => {
            super::output::ensure_replaceable(&file, "an export of links", transfer::links::is_export)?;
            println!("Wrote {} links to {}.", transfer::links::export(app, &file).await?, file.display())
        }
    }
    Ok(())
}
