//! Brings the files of a site into the library, each once.

use std::{collections::HashMap, fs::File, path::PathBuf};

use super::Site;
use crate::{
    domain::{Locale, Result},
    features::media,
    transfer::{Import, report::Place},
};

#[derive(Default)]
pub struct Files {
    /// The files seen so far, by canonical path. A refused file has `None`.
    carried: HashMap<PathBuf, Option<Carried>>,
    pub left: u64,
}

#[derive(Clone)]
pub struct Carried {
    /// The file's id, or `None` in a dry run if the library does not have the file yet.
    pub id: Option<i64>,
    pub url: String,
    pub is_image: bool,
}

impl Carried {
    fn of(run: &Import, file: &media::Media) -> Self {
        Self { id: Some(file.id), url: file.url(&run.app.addresses), is_image: file.kind.is_image() }
    }
}

impl Files {
    pub fn count(&self) -> u64 {
        self.carried.values().flatten().count() as u64
    }

    /// Imports the first of `places` that exists. A file that is not imported is reported.
    pub async fn carry(
        &mut self,
        run: &Import<'_>,
        site: &Site,
        from: Place<'_>,
        name: &str,
        places: &[PathBuf],
    ) -> Result<Option<Carried>> {
        let found = places.iter().find_map(|path| path.canonicalize().ok().filter(|path| path.is_file()));
        let cause = match (found, &site.folder) {
            (_, None) => "No folder of files was given. Add --uploads.".into(),
            (None, _) => "It is not there.".into(),
            (Some(path), Some(folder))
                if !path.starts_with(folder)
                    && site.built.as_ref().is_none_or(|built| !path.starts_with(&built.folder)) =>
            {
                "It lies outside the site's folder.".into()
            }
            (Some(path), _) if let Some(known) = self.carried.get(&path) => return Ok(known.clone()),
            (Some(path), _) => {
                let outcome = self.store(run, &path).await?;
                self.carried.insert(path, outcome.clone().ok());
                match outcome {
                    Ok(carried) => return Ok(Some(carried)),
                    Err(cause) => cause,
                }
            }
        };
        self.left += 1;
        run.report.note(from, format!("The file `{name}` was not carried. {cause}"));
        Ok(None)
    }

    /// The file of the library that `href` names, if any.
    pub async fn in_library(run: &Import<'_>, href: &str) -> Result<Option<Carried>> {
        Ok(media::by_keys(run.app, &[href]).await?.values().next().map(|file| Carried::of(run, file)))
    }

    /// Sets a file's description, unless it already has one in that language.
    pub async fn describe(&self, run: &Import<'_>, id: i64, locale: &Locale, alt: &str) -> Result<()> {
        let known = media::descriptions(run.app, &[id]).await?.into_values().flatten().any(|one| one.locale == *locale);
        if known || run.dry_run {
            return Ok(());
        }
        match media::describe(run.app, run.actor, &id.to_string(), locale.as_str(), Some(alt)).await {
            Err(error) if error.cause().is_some() => Err(error),
            _ => Ok(()),
        }
    }

    /// The outer error ends the run. The inner one says why this file was refused.
    async fn store(&self, run: &Import<'_>, path: &PathBuf) -> Result<Result<Carried, String>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let file = match File::open(path) {
            Ok(file) => file,
            Err(cause) => return Ok(Err(format!("{cause}."))),
        };
        let uploader = (!run.dry_run).then_some(run.actor);
        Ok(match media::import(run.app, uploader, &name, file).await {
            Ok(Some(file)) => Ok(Carried::of(run, &file)),
            Ok(None) => Ok(Carried { id: None, url: run.app.addresses.media.join("/media/"), is_image: true }),
            Err(error) if error.cause().is_some() => return Err(error),
            Err(error) => Err(error.to_string().trim_start_matches("file: ").into()),
        })
    }
}
