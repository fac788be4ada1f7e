//! `perene import xliff`.

use std::{fs::File, io::Read, path::Path};

use anyhow::Context;

use super::{Import, report::Place};
use crate::{
    domain::units::xliff::MAX_BYTES,
    features::{Imported, articles::elsewhere::xliff},
};

/// Takes each article that is whole, and names what is wrong with the others.
pub async fn import(run: &mut Import<'_>, path: &Path) -> anyhow::Result<()> {
    let mut bytes = Vec::new();
    let reading = File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    reading.with_context(|| format!("{} cannot be read", path.display()))?;
    for file in xliff::read(run.app, run.actor, bytes).await? {
        let (place, name) =
            (Place { file: path, line: 0 }, format!("Article {}, “{}”", file.origin.article_id, file.title()));
        match xliff::import(run.app, run.actor, file, run.dry_run).await {
            Ok(staged) => {
                run.report.imported(place, if staged.base_version == 0 { Imported::Created } else { Imported::Updated })
            }
            Err(error) if error.cause().is_some() => return Err(error.into()),
            Err(refusal) => run.report.fail(place, format!("{name}: {}", refusal.to_string().replace("xliff: ", ""))),
        }
    }
    Ok(())
}
