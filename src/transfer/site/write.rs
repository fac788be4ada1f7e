//! Carries a plan out: the files and links of each page, then its article, then its old addresses.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    mem::take,
    path::Path,
};

use super::{
    Moved, Site, Summary,
    addresses::{OldAddress, OldAddresses, Outlook},
    files::{Carried, Files},
    links::Links,
    plan::{Article, Plan, staged},
    typed::References,
};
use crate::{
    domain::{SiteUrl, Slug},
    features::{
        accounts,
        addresses::redirects::NewRedirect,
        articles::{
            self, Refusal,
            incoming::{ImportResult, Incoming},
        },
    },
    transfer::{Import, Report, report::Place},
};

/// Batches are small, so that a transaction does not hold up a server's writes for long.
const TEXTS_IN_BATCH: usize = 200;
const TAGS_IN_BATCH: usize = 600;
const BYTES_IN_BATCH: usize = 1 << 20;

pub struct Writer<'a> {
    pub site: &'a Site,
    pub plan: &'a Plan,
    pub links: Links<'a>,
    pub files: Files,
    pub references: References<'a>,
    addresses: OldAddresses,
    pub summary: Summary,
    /// The original page of the article that has each slug. No other article's old slug may take it.
    pub owners: HashMap<&'a Slug, usize>,
}

pub async fn all(run: &mut Import<'_>, site: &Site, plan: &Plan) -> anyhow::Result<()> {
    let owners =
        plan.articles.iter().flat_map(|article| article.pages.iter().map(|&at| (&plan.slugs[at], article.pages[0])));
    let mut writer = Writer {
        site,
        plan,
        links: Links::new(site, plan, &run.app.addresses),
        files: Files::default(),
        references: References::of(run, site, plan).await?,
        addresses: OldAddresses::default(),
        summary: Summary::default(),
        owners: owners.collect(),
    };
    run.report.progress.reset();
    run.report.progress.set_length(plan.articles.len() as u64);
    for batch in batches(site, &plan.articles) {
        writer.write(run, batch).await?;
        writer.addresses.store_if_many(run).await?;
        run.report.progress.inc(batch.len() as u64);
    }
    writer.complete_references(run).await?;
    for moved in &site.moved {
        writer.keep_moved(run, moved);
        writer.addresses.store_if_many(run).await?;
    }
    for (path, addresses) in &site.files {
        let (place, addresses) = (Place { file: path, line: 1 }, site.served_at(path, addresses));
        let Some(name) = addresses.first() else { continue };
        if let Some(file) = writer.files.carry(run, site, place, name, std::slice::from_ref(path)).await? {
            writer.keep_file_addresses(place, addresses, &file);
        }
        writer.addresses.store_if_many(run).await?;
    }
    writer.addresses.store(run).await?;
    run.report.site = Some(writer.summary(run).await?);
    Ok(())
}

impl Site {
    /// Those of a file's `addresses` that it keeps. Where there is a built site, that says where it was.
    pub(super) fn served_at(&self, file: &Path, addresses: &[String]) -> Vec<String> {
        let Some(built) = &self.built else { return addresses.into() };
        built.address_of_file(file, addresses.first().map_or("", String::as_str)).into_iter().collect()
    }
}

fn batches<'a>(site: &'a Site, articles: &'a [Article]) -> impl Iterator<Item = &'a [Article]> {
    let (mut texts, mut bytes) = (0, 0);
    articles.split_inclusive(move |article| {
        texts += article.pages.len();
        bytes += article.pages.iter().map(|&at| site.pages[at].content.1).sum::<usize>();
        let is_full = texts >= TEXTS_IN_BATCH || bytes >= BYTES_IN_BATCH;
        if is_full {
            (texts, bytes) = (0, 0);
        }
        is_full
    })
}

impl Writer<'_> {
    async fn write(&mut self, run: &mut Import<'_>, batch: &[Article]) -> anyhow::Result<()> {
        let (mut all, mut tags) = (Vec::new(), 0);
        for (at, article) in batch.iter().enumerate() {
            let incoming = self.compose(run, article).await?;
            tags += incoming.tags.len();
            all.push(incoming);
            if tags >= TAGS_IN_BATCH || at + 1 == batch.len() {
                self.store(run, &batch[at + 1 - all.len()..=at], take(&mut all)).await?;
                tags = 0;
            }
        }
        Ok(())
    }

    /// Saves once more each article that refers to one which was stored after it.
    async fn complete_references(&mut self, run: &mut Import<'_>) -> anyhow::Result<()> {
        let (waiting, summary, left) = (take(&mut self.references.waiting), take(&mut self.summary), self.files.left);
        let is_stored =
            |article: &&Article| waiting.contains(&article.key) && self.references.ids.contains_key(&article.key);
        for article in Vec::from_iter(self.plan.articles.iter().filter(is_stored).filter(|_| !run.dry_run)) {
            // Whatever there is to say of its pages was said the first time.
            let report = std::mem::replace(&mut run.report, Report::new(false));
            let incoming = self.compose(run, article).await;
            run.report = report;
            let place = self.site.pages[article.pages[0]].place();
            if self.references.waiting.contains(&article.key) {
                run.report.note(place, "It refers to a page that was refused. That reference was left out.");
            }
            if let Err(Refusal { error, .. }) = articles::import(run.app, run.actor, &[incoming?], false).await {
                run.report.refuse(place, error)?;
            }
        }
        (self.summary, self.files.left) = (summary, left);
        Ok(())
    }

    /// Stores a batch. A refused translation is left out, and so is the whole article if its original is refused.
    async fn store(&mut self, run: &mut Import<'_>, batch: &[Article], mut all: Vec<Incoming>) -> anyhow::Result<()> {
        let mut pages: Vec<_> = batch.iter().map(|article| article.pages.clone()).collect();
        let (mut next, mut end) = (0, all.len());
        while next < all.len() {
            let attempt = next..std::mem::replace(&mut end, all.len());
            match articles::import(run.app, run.actor, &all[attempt], run.dry_run).await {
                Ok(results) => {
                    for result in results {
                        self.stored(run, &batch[next], &pages[next], result);
                        next += 1;
                    }
                }
                // The articles before the refused one are stored first.
                Err(Refusal { article: refused @ 1.., .. }) => end = next + refused,
                Err(Refusal { text, error, .. }) => {
                    let page = &self.site.pages[pages[next].remove(text)];
                    let line = self
                        .site
                        .content(page)?
                        .lines
                        .into_iter()
                        .find(|(field, _)| error.field() == Some(field.as_str()));
                    run.report
                        .refuse(Place { line: line.map_or(page.line, |(_, line)| line), ..page.place() }, error)?;
                    let refused = all[next].texts.remove(text).locale;
                    all[next].old_slugs.retain(|old| old.locale != refused);
                    if text == 0 {
                        let cause = format!("Its original, {}, was refused.", page.file.display());
                        pages[next].iter().for_each(|&at| run.report.fail(self.site.pages[at].place(), &cause));
                        next += 1;
                    }
                }
            }
        }
        Ok(())
    }

    fn stored(&mut self, run: &mut Import, article: &Article, pages: &[usize], result: ImportResult) {
        let (original, id, now) = (&self.site.pages[article.pages[0]], result.id, run.app.clock.now());
        if self.site.has_types() && !run.dry_run {
            self.references.ids.insert(article.key.clone(), id);
        }
        result.notes.iter().for_each(|note| run.report.note(original.place(), note));
        run.report.imported(original.place(), result.outcome);
        for (at, page) in pages.iter().chain(&article.stubs).map(|&at| (at, &self.site.pages[at])) {
            if !page.is_public() || !original.is_public() || page.has_text && staged(original, page, now).is_some() {
                continue;
            }
            let (new, locale) =
                (self.links.address_of(at).unwrap_or_default(), page.has_text.then(|| page.locale.to_string()));
            if let Some(address) = page.addresses.first().filter(|_| page.has_text && !original.placing.is_home) {
                self.summary.shapes.add(original.kind, &page.locale, address, &self.plan.slugs[at]);
            }
            let mut seen = HashSet::new();
            for from in page.addresses.iter().filter(|from| seen.insert(*from)) {
                let address = OldAddress {
                    file: page.file.clone(),
                    line: page.line,
                    redirect: NewRedirect {
                        from: from.clone(),
                        article_id: Some(id.to_string()),
                        locale: locale.clone(),
                        ..Default::default()
                    },
                    outlook: outlook(run, from, &new, original.placing.is_home),
                    is_counted: original.date.is_none_or(|date| date <= now) && self.is_counted(from),
                };
                if !self.addresses.add(address) {
                    run.report.note(
                        page.place(),
                        format!("The address `{from}` is another page's too, and leads to that one."),
                    );
                }
            }
        }
    }

    /// Keeps an address that led to another. One that led to a page that is not public here is left out.
    fn keep_moved(&mut self, run: &Import, Moved { file, from, to, locale }: &Moved) {
        let Some((to, is_home)) = self.links.redirect_target(from, to, locale.as_ref()) else {
            return run.report.note(Place { file, line: 1 }, format!("The address `{from}` leads to no public page."));
        };
        let (outlook, is_counted) = (outlook(run, from, &to, is_home), self.is_counted(from));
        let outlook = if outlook == Outlook::Stays && locale.is_some() { Outlook::Follows } else { outlook };
        let redirect = NewRedirect { from: from.clone(), to: Some(to), ..Default::default() };
        self.addresses.add(OldAddress { file: file.clone(), line: 1, redirect, outlook, is_counted });
    }

    pub fn keep_file_addresses(&mut self, Place { file: source, line }: Place, addresses: Vec<String>, file: &Carried) {
        for from in addresses {
            let redirect = NewRedirect { from, to: Some(file.url.clone()), ..Default::default() };
            self.addresses.add(OldAddress {
                file: source.into(),
                line,
                redirect,
                outlook: Outlook::NeedsRedirect,
                is_counted: false,
            });
        }
    }

    fn is_counted(&self, address: &str) -> bool {
        self.site.built.as_ref().is_none_or(|built| built.is_address_of_a_page(address))
    }

    async fn summary(self, run: &Import<'_>) -> anyhow::Result<Summary> {
        let (Self { site, files, addresses: OldAddresses { mut counts, .. }, summary, .. }, mut authors) =
            (self, BTreeSet::new());
        for email in summary.authors {
            authors.extend(
                accounts::by_email(run.app, &email).await?.is_none_or(|own| own.awaits_invitation).then_some(email),
            );
        }
        (counts.all, counts.listings) =
            (site.built.as_ref().map_or(counts.all, |built| built.page_count()), site.listings);
        let origin =
            site.url.as_ref().map_or("https://www.example.com".into(), |url| url.origin().ascii_serialization());
        Ok(Summary {
            addresses: counts,
            origin,
            files: files.count(),
            files_left: files.left,
            doubts: site.doubts.clone(),
            authors,
            ..summary
        })
    }
}

/// A redirect from the site's root is not stored, since it would take every visitor to one language.
fn outlook(run: &Import, from: &str, to: &str, is_home: bool) -> Outlook {
    let Some(url) = SiteUrl::parse(from) else { return Outlook::NeedsRedirect };
    match run.app.addresses.compare(&url, to) {
        Some(true) => Outlook::Stays,
        Some(false) => Outlook::Follows,
        None if is_home && url.to_string() == "/" => Outlook::Follows,
        None => Outlook::NeedsRedirect,
    }
}
