//! `perene check`.

use std::{path::PathBuf, process::ExitCode};

use crate::{
    features::{App, addresses},
    transfer,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the addresses of a sitemap, or of a list with one a line, that resolve to nothing. Nothing is fetched
    Urls { file: PathBuf },
}

pub async fn run(app: &App, Command::Urls { file }: Command) -> anyhow::Result<ExitCode> {
    let (urls, mut lost) = (transfer::url_list::read(&file)?, 0);
    for urls in urls.chunks(1000) {
        let answers = addresses::resolve_all(app, &urls.iter().map(String::as_str).collect::<Vec<_>>()).await?;
        for (url, _) in urls.iter().zip(answers).filter(|(_, answer)| answer.is_none()) {
            // A file's text must not be able to drive the terminal.
            println!("{}", url.replace(char::is_control, " "));
            lost += 1;
        }
    }
    eprintln!("{} of {} addresses resolve.", urls.len() - lost, urls.len());
    Ok(if lost == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
