//! Stores the old addresses as redirects, and then asks which of them resolve.

use std::{collections::HashSet, path::Path, sync::Arc};

use crate::{
    domain::{Result, SiteUrl},
    features::{
        Imported,
        addresses::{
            self,
            redirects::{self, NewRedirect},
        },
    },
    transfer::{Import, report::Place},
};

const BATCH: usize = 400;

#[derive(Default)]
pub struct OldAddresses {
    waiting: Vec<OldAddress>,
    seen: HashSet<i64>,
    pub count: u64,
    pub resolving: u64,
}

pub struct OldAddress {
    pub file: Arc<Path>,
    pub line: u64,
    pub redirect: NewRedirect,
    /// Whether a redirect is needed. None is if the old address is also the new one.
    pub is_needed: bool,
    /// Whether the address should resolve already, which a scheduled article's should not.
    pub is_public: bool,
}

impl OldAddresses {
    /// Queues an address, unless it was claimed before. Returns whether this is the first claim.
    pub fn add(&mut self, address: OldAddress) -> bool {
        let is_first = SiteUrl::parse(&address.redirect.from).is_none_or(|url| self.seen.insert(url.key()));
        self.waiting.extend(is_first.then_some(address));
        is_first
    }

    pub async fn store_if_many(&mut self, run: &Import<'_>) -> Result<()> {
        if self.waiting.len() >= BATCH { self.store(run).await } else { Ok(()) }
    }

    pub async fn store(&mut self, run: &Import<'_>) -> Result<()> {
        for batch in std::mem::take(&mut self.waiting).chunks(2 * BATCH) {
            let public = batch.iter().filter(|one| one.is_public).count() as u64;
            self.count += public;
            if run.dry_run {
                self.resolving += public;
            } else {
                self.resolving += store_and_try(run, batch).await?;
            }
        }
        Ok(())
    }
}

async fn store_and_try(run: &Import<'_>, batch: &[OldAddress]) -> Result<u64> {
    let needed = batch.iter().filter(|one| one.is_needed).map(|one| one.redirect.clone()).collect();
    let mut outcomes = redirects::import(run.app, run.actor, needed, false).await?.into_iter();
    let answers =
        addresses::resolve_all(run.app, &batch.iter().map(|one| one.redirect.from.as_str()).collect::<Vec<_>>())
            .await?;
    let mut resolving = 0;
    for (one, answer) in batch.iter().zip(answers) {
        let cause = match one.is_needed.then(|| outcomes.next()).flatten() {
            Some(Err(error)) if error.cause().is_some() => return Err(error),
            Some(Err(error)) => error.to_string(),
            _ if !one.is_public => continue,
            Some(Ok(Imported::EditedSince)) if answer.is_none() => "Its redirect was changed in Perene.".into(),
            _ if answer.is_none() => "Its article is not public.".into(),
            _ => {
                resolving += 1;
                continue;
            }
        };
        run.report.note(
            Place { file: &one.file, line: one.line },
            format!("The address `{}` does not lead here. {cause}", one.redirect.from),
        );
    }
    Ok(resolving)
}
