//! Puts the rules of a file in an order that flattens their chains, and stores them in batches.

use std::{collections::HashMap, path::Path};

use anyhow::{anyhow, ensure};

use super::formats::{self, Written};
use crate::{
    domain::{Host, SiteUrl},
    features::{
        Imported,
        addresses::redirects::{self, NewRedirect},
    },
    transfer::{Import, address::with_scheme_or_slash, read_text, report::Place},
};

const BATCH: usize = 500;

struct Rule {
    line: u64,
    new: NewRedirect,
    /// The key of the rule's target, if that could be another rule's source.
    next: Option<i64>,
}

/// `old_hosts` are the site's earlier hosts, whose addresses count as its own.
pub async fn import(run: &mut Import<'_>, file: &Path, old_hosts: &[Host]) -> anyhow::Result<()> {
    let (text, name) = (read_text(file)?, file.display());
    let mut lines = formats::read(&text).map_err(|cause| anyhow!("{name} {cause}"))?.peekable();
    ensure!(
        lines.peek().is_some() || text.lines().next().is_some_and(super::is_export),
        "{name} holds no rule. Give CSV with the columns source, target and status, or a `_redirects` file"
    );
    let (mut rules, mut by_source) = (Vec::<Rule>::new(), HashMap::new());
    for (line, written) in lines {
        let place = Place { file, line };
        match written.and_then(|written| understand(run, old_hosts, place, written)) {
            Err(cause) => run.report.fail(place, cause),
            Ok(None) => {}
            Ok(Some((key, rule))) => match *by_source.entry(key).or_insert(rules.len()) {
                at if at == rules.len() => rules.push(rule),
                at if (&rules[at].new.to, rules[at].new.is_temporary) == (&rule.new.to, rule.new.is_temporary) => {
                    run.report.imported(place, Imported::Unchanged)
                }
                at => run.report.fail(
                    place,
                    format!("Line {} sends this address elsewhere, and the first rule wins.", rules[at].line),
                ),
            },
        }
    }
    drop(text);
    run.report.progress.set_length(rules.len() as u64);
    for batch in ends_first(&rules, &by_source).chunks(BATCH) {
        let all = batch.iter().map(|&at| std::mem::take(&mut rules[at].new)).collect();
        for (&at, outcome) in batch.iter().zip(redirects::import(run.app, run.actor, all, run.dry_run).await?) {
            let place = Place { file, line: rules[at].line };
            match outcome {
                Ok(outcome) => run.report.imported(place, outcome),
                Err(error) => run.report.refuse(place, error)?,
            }
        }
        run.report.progress.inc(batch.len() as u64);
    }
    Ok(())
}

/// Returns the rule with the key of its source, or `None` if the rule is skipped.
fn understand(
    run: &mut Import,
    old_hosts: &[Host],
    place: Place,
    written: Written,
) -> Result<Option<(i64, Rule)>, String> {
    let Written { source, target, status, is_regex, is_off } = written;
    let target = target.replace("/:splat", "/*");
    if is_off {
        run.report.skip(place, "It is switched off.");
        return Ok(None);
    }
    let gone = status == Some(410);
    let cause = match status {
        _ if is_regex || source.starts_with('^') || source.contains("(.*)") => {
            "It is a regular expression. A prefix such as /blog/* to /news/* can be kept."
        }
        _ if source.contains('\u{fffd}') || target.contains('\u{fffd}') => {
            "It is not UTF-8. Save the file as CSV UTF-8."
        }
        Some(200) => "It is a rewrite with status 200, and no redirect.",
        Some(other @ (..=300 | 304..=306 | 309..=409 | 411..)) => {
            return Err(format!("Its status is {other}. Only redirects and 410 can be kept."));
        }
        _ if source.is_empty() => "It has no source.",
        _ if has_placeholder(&source) || !gone && has_placeholder(&target) => {
            "It has a placeholder. Only a last * and :splat can be kept."
        }
        _ if !gone
            && (target.starts_with(['#', '?'])
                || target.split('/').next().is_some_and(|first| first == "." || first == "..")) =>
        {
            "Its target is relative to its source. Write the whole path."
        }
        _ if target.is_empty() && !gone => "It has no target. Give one, or the status 410.",
        _ => "",
    };
    if !cause.is_empty() {
        return Err(cause.into());
    }
    let whole = |address| without_old_host(with_scheme_or_slash(address), old_hosts);
    let (from, to, addresses) = (whole(&source), (!gone).then(|| whole(&target)), &run.app.addresses);
    let source = SiteUrl::parse_source(&from).map_err(|problem| format!("from: {problem}"))?;
    let next = to.as_deref().and_then(SiteUrl::parse).filter(|to| addresses.is_on_site(to)).map(|to| to.key());
    if next == Some(source.key()) {
        run.report.skip(place, "It is not needed: the host, letter case and a last slash make no difference here.");
        return Ok(None);
    }
    if let Some(host) = SiteUrl::parse(&from).filter(|whole| !addresses.is_on_site(whole)).and(Host::of_stored(&from)) {
        return Err(format!("It is for {host}, which is not this site. If that is the old site, add --host {host}."));
    }
    let new =
        NewRedirect { from, to, gone, is_temporary: matches!(status, Some(302 | 303 | 307)), ..Default::default() };
    Ok(Some((source.key(), Rule { line: place.line, next, new })))
}

/// Whether an address has a placeholder such as `/:year`, `?id=:id`, `$1`, or a `*` before the end of the path.
fn has_placeholder(address: &str) -> bool {
    pattern!(r"[/=]:[A-Za-z]|:splat|[$\\]\{?[0-9]|^[^?#]*\*[^?#]").is_match(address)
}

fn without_old_host(address: String, old_hosts: &[Host]) -> String {
    match SiteUrl::parse(&address).filter(|_| Host::of_stored(&address).is_some_and(|host| old_hosts.contains(&host))) {
        Some(url) => format!("/{}", SiteUrl { origin: None, ..url }.to_string().trim_start_matches('/')),
        None => address,
    }
}

/// Orders the rules' indexes so that each follows the rule it leads to. No chain then has to be stored and mended.
fn ends_first(rules: &[Rule], by_source: &HashMap<i64, usize>) -> Vec<usize> {
    let (mut order, mut is_placed) = (Vec::new(), vec![false; rules.len()]);
    for first in 0..rules.len() {
        let (mut chain, mut next) = (Vec::new(), Some(first));
        while let Some(at) = next.filter(|&at| !std::mem::replace(&mut is_placed[at], true)) {
            chain.push(at);
            next = rules[at].next.and_then(|key| by_source.get(&key).copied());
        }
        // A loop is stored in the file's order, so that the line that closes it is the one refused.
        if next.is_some_and(|at| chain.contains(&at)) {
            chain.sort_unstable()
        } else {
            chain.reverse()
        }
        order.extend(chain);
    }
    order
}
