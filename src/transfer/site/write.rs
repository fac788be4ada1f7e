//! Carries a plan out: the files and links of each page, then its article, then its old addresses.

use std::collections::{HashMap, HashSet};

use super::{
    Site,
    addresses::{OldAddress, OldAddresses},
    compose::staged,
    files::{Carried, Files},
    links::Links,
    plan::{Article, Plan},
};
use crate::{
    domain::{SiteUrl, Slug},
    features::{
        addresses::redirects::NewRedirect,
        articles::{
            import::{self, ImportResult, Incoming, Refusal},
            import_new,
        },
    },
    transfer::{
        Import,
        report::{Place, SiteCounts},
    },
};

/// A transaction must not hold up a server's writes for long. New articles go in together, and the others one by one.
const TEXTS_IN_BATCH: usize = 200;
const TAGS_IN_BATCH: usize = 600;
const BYTES_IN_BATCH: usize = 1 << 20;
const ARTICLES_ONE_BY_ONE: usize = 25;

pub struct Writer<'a> {
    pub site: &'a Site,
    pub plan: &'a Plan,
    pub links: Links<'a>,
    pub files: Files,
    addresses: OldAddresses,
    pub counts: SiteCounts,
    /// The page that has each slug, which no other page's old slug may take.
    pub owners: HashMap<&'a Slug, usize>,
}

pub async fn all(run: &mut Import<'_>, site: &Site, plan: &Plan) -> anyhow::Result<()> {
    let owners =
        plan.articles.iter().flat_map(|article| article.pages.iter().map(|&at| (&plan.slugs[at], article.pages[0])));
    let mut writer = Writer {
        site,
        plan,
        links: Links::new(site, plan, &run.app.addresses),
        files: Files::new(run),
        addresses: OldAddresses::default(),
        counts: SiteCounts::default(),
        owners: owners.collect(),
    };
    run.report.progress.reset();
    run.report.progress.set_length(plan.articles.len() as u64);
    for batch in batches(site, &plan.articles) {
        writer.write(run, batch).await?;
        writer.addresses.store_if_many(run).await?;
        run.report.progress.inc(batch.len() as u64);
    }
    for (path, address) in &site.files {
        let place = Place { file: path, line: 1 };
        if let Some(file) = writer.files.carry(run, site, place, address, std::slice::from_ref(path)).await? {
            writer.keep_file_address(place, address.clone(), &file);
        }
        writer.addresses.store_if_many(run).await?;
    }
    writer.addresses.store(run).await?;
    let (Writer { files, addresses, counts, .. }, report) = (writer, &mut run.report);
    report.site = Some(SiteCounts {
        files: files.count(),
        files_left: files.left,
        addresses: addresses.count,
        resolving: addresses.resolving,
        ..counts
    });
    Ok(())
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
                self.store(run, &batch[at + 1 - all.len()..=at], std::mem::take(&mut all)).await?;
                tags = 0;
            }
        }
        Ok(())
    }

    async fn store(&mut self, run: &mut Import<'_>, batch: &[Article], all: Vec<Incoming>) -> anyhow::Result<()> {
        // A dry run goes one by one, so that each article meets those before it in the same transaction.
        let mut created = match run.dry_run || batch.iter().all(|article| article.earlier.is_some()) {
            true => HashMap::new(),
            // What fails here is tried again below, where the cause is told of the page that has it.
            false => import_new::import(run.app, all.clone()).await.unwrap_or_default(),
        };
        let mut others = Vec::new();
        for (at, (article, incoming)) in batch.iter().zip(all).enumerate() {
            let result = created.remove(&at);
            // In the plan's order, since the first claim to an old address wins.
            if result.is_some() || others.len() == ARTICLES_ONE_BY_ONE {
                self.write_each(run, std::mem::take(&mut others)).await?;
            }
            match result {
                Some(result) => self.stored(run, article, &article.pages, result),
                None => others.push((article, incoming)),
            }
        }
        self.write_each(run, others).await
    }

    async fn write_each(&mut self, run: &mut Import<'_>, batch: Vec<(&Article, Incoming)>) -> anyhow::Result<()> {
        if batch.is_empty() {
            return Ok(());
        }
        let (batch, all): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
        if let Ok(results) = import::import(run.app, all.clone(), run.dry_run).await {
            batch.iter().zip(results).for_each(|(article, result)| self.stored(run, article, &article.pages, result));
            return Ok(());
        }
        for (article, incoming) in batch.iter().zip(all) {
            self.write_alone(run, article, incoming).await?;
        }
        Ok(())
    }

    /// Without each translation that is refused.
    async fn write_alone(
        &mut self,
        run: &mut Import<'_>,
        article: &Article,
        mut incoming: Incoming,
    ) -> anyhow::Result<()> {
        let mut pages = article.pages.clone();
        loop {
            let Refusal { text, error } = match import::import(run.app, vec![incoming.clone()], run.dry_run).await {
                Ok(mut results) => break self.stored(run, article, &pages, results.remove(0)),
                Err(refusal) => refusal,
            };
            let page = &self.site.pages[pages.remove(text)];
            let line = self.site.content(page)?.lines.into_iter().find(|(field, _)| error.field() == Some(field));
            run.report.refuse(Place { line: line.map_or(page.line, |(_, line)| line), ..page.place() }, error)?;
            if text == 0 {
                let cause = format!("Its original, {}, was refused.", page.file.display());
                break pages.iter().for_each(|&at| run.report.fail(self.site.pages[at].place(), &cause));
            }
            let refused = incoming.texts.remove(text).locale;
            incoming.old_slugs.retain(|old| old.locale != refused);
        }
        Ok(())
    }

    fn stored(&mut self, run: &mut Import, article: &Article, pages: &[usize], result: ImportResult) {
        let (original, id, now) = (&self.site.pages[article.pages[0]], result.id, run.app.clock.now());
        run.report.article_imported(original.place(), result);
        for (at, page) in pages.iter().chain(&article.stubs).map(|&at| (at, &self.site.pages[at])) {
            if !page.is_public() || !original.is_public() || page.has_text && staged(original, page, now).is_some() {
                continue;
            }
            let (new, locale) =
                (self.links.address_of(at).unwrap_or_default(), page.has_text.then(|| page.locale.to_string()));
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
                    is_needed: SiteUrl::parse(from).is_none_or(|url| run.app.addresses.compare(&url, &new).is_none()),
                    is_public: original.date.is_none_or(|date| date <= now),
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

    pub fn keep_file_address(&mut self, place: Place, from: String, file: &Carried) {
        let redirect = NewRedirect { from, to: Some(file.url.clone()), ..Default::default() };
        self.addresses.add(OldAddress {
            file: place.file.into(),
            line: place.line,
            redirect,
            is_needed: true,
            is_public: true,
        });
    }
}
