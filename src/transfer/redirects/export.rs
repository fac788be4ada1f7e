//! Writes every redirect that readers get, for a host that serves a static site.

use std::{cmp::Reverse, collections::HashSet, fs, path::Path};

use anyhow::Context;
use csv::{QuoteStyle, WriterBuilder};

use super::{csv::HEADER, exported::Exported, netlify, nginx};
use crate::{
    domain::SiteUrl,
    features::{
        App,
        addresses::{
            Answer,
            redirects::{self, Listed},
        },
    },
};

const FIRST_LINE: &str = "# Written by `perene export redirects`.";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// A `_redirects` file
    Netlify,
    /// Maps for its http block
    Nginx,
    Csv,
}

pub fn is_export(first_line: &str) -> bool {
    first_line == FIRST_LINE
        || first_line.split(',').map(|name| name.trim_matches('"')).eq(HEADER) && first_line.starts_with('"')
}

/// Returns the number of redirects. Those that the format cannot hold are named on standard error.
pub async fn export(app: &App, path: &Path, format: Format) -> anyhow::Result<usize> {
    let (mut rules, left_out) = (all(app).await?, std::cell::RefCell::new(HashSet::new()));
    let total = rules.len();
    let leave_out = |rule: &Exported, why: &str| {
        if left_out.borrow_mut().insert(rule.from.key()) {
            eprintln!("{} is left out: {why}.", rule.from);
        }
    };
    let leads_into_itself = |Exported { from, to, .. }: &mut Exported| {
        format != Format::Csv
            && from.is_prefix()
            && to.as_ref().is_some_and(|to| to.is_prefix() && app.addresses.is_on_site(to) && to.is_under(from))
    };
    rules.extract_if(.., leads_into_itself).for_each(|rule| leave_out(&rule, "a static host would follow it for ever"));
    let relative = |url| app.addresses.relative(url);
    let bytes = match format {
        Format::Netlify => {
            format!("{FIRST_LINE}\n{}", rules.iter().map(|rule| netlify::line(rule, relative)).collect::<String>())
                .into_bytes()
        }
        Format::Nginx => format!("{FIRST_LINE}\n{}", nginx::maps(&rules, leave_out)).into_bytes(),
        Format::Csv => {
            // Each cell starts with a slash, a scheme or a digit, so none is a formula.
            let mut csv = WriterBuilder::new().quote_style(QuoteStyle::Always).from_writer(Vec::new());
            csv.write_record(HEADER)?;
            for Exported { from, to, status } in rules {
                csv.write_record([
                    from.to_string(),
                    to.map(|to| relative(to).to_string()).unwrap_or_default(),
                    status.to_string(),
                ])?;
            }
            csv.into_inner()?
        }
    };
    fs::write(path, bytes).with_context(|| format!("{} cannot be written", path.display()))?;
    Ok(total - left_out.into_inner().len())
}

/// Lists the redirects, the most specific first, since hosts take the first that matches.
async fn all(app: &App) -> anyhow::Result<Vec<Exported>> {
    let (mut rules, mut seen, mut after) = (Vec::new(), HashSet::new(), None);
    loop {
        let page = redirects::list_for_export(app, after).await?;
        after = page.next_cursor();
        for (_, Listed { from, answer }) in page.rows.into_iter().filter(|(_, one)| seen.insert(one.from.key())) {
            rules.push(match answer {
                Answer::Moved { url, permanent, .. } => {
                    Exported { from, to: SiteUrl::parse(&url), status: if permanent { 301 } else { 302 } }
                }
                _ => Exported { from, to: None, status: 410 },
            });
        }
        if after.is_none() {
            rules.sort_by_key(|Exported { from, .. }| {
                (from.is_prefix().then(|| Reverse(from.depth())), Reverse(from.extras.parameters.len()))
            });
            return Ok(rules);
        }
    }
}
