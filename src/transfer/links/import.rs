//! Reads another shortener's CSV, a batch of rows at a time.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use anyhow::Context;

use super::read::{Record, records};
use crate::{
    features::{
        Imported,
        links::{self, IncomingLink, MAX_LABEL_CHARS},
    },
    transfer::{Import, read_bytes, report::Place},
};

const BATCH: usize = 200;

pub async fn import(run: &mut Import<'_>, file: &Path) -> anyhow::Result<()> {
    let text = read_bytes(file)?;
    let records = records(&text, run.dates).with_context(|| {
        format!(
            "{} has no header row that names a code and a destination, such as `shortCode,longUrl`, \
             separated by commas, semicolons or tabs",
            file.display()
        )
    })?;
    run.report.progress.set_length(text.len() as u64);
    // A dry run stores nothing, so it must remember the codes that it would have taken.
    let (mut batch, mut taken) = (Vec::new(), run.dry_run.then(HashMap::new));
    let mut unlisted = HashSet::new();
    for Record { line, end, links } in records {
        run.report.progress.set_position(end as u64);
        let place = Place { file, line };
        let links = links.inspect_err(|cause| run.report.fail(place, cause)).unwrap_or_default();
        if links.iter().any(|link| link.label.chars().nth(MAX_LABEL_CHARS).is_some()) {
            run.report.note(place, format!("The title was cut to {MAX_LABEL_CHARS} characters."));
        }
        for mut link in links {
            link.label = link.label.chars().take(MAX_LABEL_CHARS).collect();
            let listed = run.app.addresses.link_domain(Some(link.domain.as_str()).filter(|named| !named.is_empty()));
            if listed.is_err() && unlisted.insert(link.domain.clone()) {
                let (named, public) = (&link.domain, run.app.addresses.public.host());
                run.report.note(
                    place,
                    format!("{named} is not in PERENE_LINK_DOMAINS, so its links are filed under {public}."),
                );
            }
            link.domain = listed.unwrap_or_default().into();
            match taken
                .as_mut()
                .and_then(|taken| taken.insert((link.domain.clone(), link.code.clone()), link.destination.clone()))
            {
                Some(earlier) if earlier == link.destination => run.report.imported(place, Imported::Unchanged),
                Some(_) => run.report.fail(place, format!("An earlier row has the code `{}`.", link.code)),
                None => batch.push((place, link)),
            }
        }
        if batch.len() >= BATCH {
            store(run, std::mem::take(&mut batch)).await?;
        }
    }
    store(run, batch).await
}

async fn store(run: &mut Import<'_>, batch: Vec<(Place<'_>, IncomingLink)>) -> anyhow::Result<()> {
    let (places, batch): (Vec<_>, _) = batch.into_iter().unzip();
    for (place, outcome) in places.into_iter().zip(links::import(run.app, &run.author, batch, run.dry_run).await?) {
        match outcome {
            Ok(outcome) => run.report.imported(place, outcome),
            Err(error) => run.report.refuse(place, error)?,
        }
    }
    Ok(())
}
