//! Stores the old addresses as redirects, and then asks which of them resolve.

use std::{collections::HashSet, path::Path, sync::Arc};

use super::summary::AddressCounts;
use crate::{
    domain::{Action, Result, SiteUrl},
    features::{
        Imported,
        addresses::{
            self, Answer,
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
    pub counts: AddressCounts,
}

pub struct OldAddress {
    pub file: Arc<Path>,
    pub line: u64,
    pub redirect: NewRedirect,
    pub outlook: Outlook,
    /// Whether the summary counts the address, which it does for those of the old site's pages that are due.
    pub is_counted: bool,
}

/// How an old address is to answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Outlook {
    Stays,
    /// It redirects by itself, by fallback or by its letter case or as the site's root.
    Follows,
    NeedsRedirect,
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
            let outcomes = match run.dry_run {
                true => batch.iter().map(|one| Ok(one.outlook == Outlook::Stays)).collect(),
                false => store_and_try(run, batch).await?,
            };
            for (one, outcome) in batch.iter().zip(outcomes) {
                let count = u64::from(one.is_counted);
                self.counts.all += count;
                match outcome {
                    Ok(true) => self.counts.staying += count,
                    Ok(false) => self.counts.redirecting += count,
                    Err(cause) => {
                        let note = format!("The address `{}` does not lead here. {cause}", one.redirect.from);
                        run.report.note(Place { file: &one.file, line: one.line }, note);
                    }
                }
            }
        }
        Ok(())
    }
}

/// For each address: whether it stays as it is, or why it does not lead where it should.
async fn store_and_try(run: &Import<'_>, batch: &[OldAddress]) -> Result<Vec<Result<bool, String>>> {
    let is_stored = |one: &OldAddress| one.outlook == Outlook::NeedsRedirect && run.actor.allows(Action::SetRedirects);
    let needed = batch.iter().filter(|one| is_stored(one)).map(|one| one.redirect.clone()).collect();
    let mut outcomes = redirects::import(run.app, run.actor, needed, false).await?.into_iter();
    let answers =
        addresses::resolve_all(run.app, &Vec::from_iter(batch.iter().map(|one| one.redirect.from.as_str()))).await?;
    let verdict = |(one, answer): (&OldAddress, Option<Answer>)| {
        Ok(match (is_stored(one).then(|| outcomes.next()).flatten(), answer) {
            (Some(Err(error)), _) if error.cause().is_some() => return Err(error),
            (Some(Err(error)), _) => Err(error.to_string()),
            (_, Some(answer)) => Ok(matches!(answer, Answer::Current { .. })),
            _ if !one.is_counted => Ok(false),
            (Some(Ok(Imported::EditedSince)), _) => Err("Its redirect was changed in Perene.".into()),
            (None, _) if one.outlook == Outlook::NeedsRedirect => {
                Err("Only an editor who may publish sets redirects.".into())
            }
            _ => Err("Its article is not public.".into()),
        })
    };
    batch.iter().zip(answers).map(verdict).collect()
}
