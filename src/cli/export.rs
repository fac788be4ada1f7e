//! `perene export`.

use std::path::PathBuf;

use crate::{features::App, transfer};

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
        Format::Links { file } => {
            super::output::ensure_replaceable(&file, "an export of links", transfer::links::is_export)?;
            println!("Wrote {} links to {}.", transfer::links::export(app, &file).await?, file.display())
        }
    }
    Ok(())
}
