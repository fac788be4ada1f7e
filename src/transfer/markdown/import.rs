//! Groups the files of a site into articles, and imports each.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use serde_json::json;

use super::{
    front_matter::Fault,
    page::{self, Page},
    paths,
};
use crate::{
    domain::{Error, Kind, Locale, Slug},
    features::articles::import::{self, Incoming, IncomingSlug, IncomingText, Refusal},
    transfer::{Import, report::Place},
};

/// What the first reading keeps of a page, so that memory does not hold the whole site.
struct Listed {
    file: PathBuf,
    place: String,
    locale: Locale,
    slug: Slug,
}

/// `site` names the source across runs; by default the folder's full path does.
pub async fn import(run: &mut Import<'_>, root: &Path, site: Option<String>) -> anyhow::Result<()> {
    let full_path = root.canonicalize().with_context(|| format!("{} cannot be read", root.display()))?;
    ensure!(full_path.is_dir(), "{} is a file. Name the folder that holds the site's Markdown", root.display());
    let site = site.unwrap_or_else(|| full_path.display().to_string());
    let articles = list(run, root)?;
    let mut owners = HashMap::new();
    for (key, pages) in &articles {
        for page in pages {
            owners.entry(page.slug.clone()).or_insert((key, &page.file));
        }
    }
    run.report.progress.set_length(articles.len() as u64);
    for (key, listed) in run.report.progress.clone().wrap_iter(articles.iter()) {
        if let Some((page, (_, other))) =
            listed.iter().map(|page| (page, owners[&page.slug])).find(|(_, (owner, _))| *owner != key)
        {
            let cause = format!(
                "{} has the slug `{}` too. Give one of them another `slug`, or a `lang` if it is a translation.",
                other.display(),
                page.slug
            );
            run.report.fail(Place { file: &page.file, line: 1 }, cause);
            continue;
        }
        let pages = listed.iter().filter_map(|listed| read(run, root, &listed.file)).collect();
        let is_anothers = |slug: &Slug| owners.get(slug).is_some_and(|(owner, _)| *owner != key);
        import_article(run, format!("markdown {site} {key}"), pages, is_anothers).await?;
    }
    Ok(())
}

fn read(run: &mut Import, root: &Path, file: &Path) -> Option<Page> {
    match page::read(run, root, file) {
        Ok(Some(page)) => return Some(page),
        Ok(None) => {
            run.report.skip(Place { file, line: 1 }, "It describes a folder or the project, and is no article.")
        }
        Err(Fault(line, cause)) => run.report.fail(Place { file, line }, cause),
    }
    None
}

/// Files of one name are one article, unless that gives it a language twice: then their paths tell them apart.
fn list(run: &mut Import, root: &Path) -> anyhow::Result<BTreeMap<String, Vec<Listed>>> {
    let (mut by_name, mut files) = (BTreeMap::<_, Vec<_>>::new(), 0);
    for file in paths::pages_under(root) {
        let file = file?;
        if !paths::is_markdown(&file) {
            run.report.skip(Place { file: &file, line: 1 }, "It is not Markdown. Convert it to keep its address.");
            continue;
        }
        files += 1;
        if let Some(Page { file, name, place, locale, slug, .. }) = read(run, root, &file) {
            let slug = Slug::from_title(&slug, &locale, run.app.config.slug_style);
            by_name.entry(name).or_default().push(Listed { file, place, locale, slug });
        }
    }
    ensure!(files > 0, "{} holds no Markdown files", root.display());
    let mut articles = BTreeMap::<_, Vec<Listed>>::new();
    for (name, pages) in by_name {
        let is_one_article = pages.iter().map(|page| &page.locale).collect::<HashSet<_>>().len() == pages.len();
        for page in pages {
            let article =
                articles.entry(if is_one_article { name.clone() } else { format!("/{}", page.place) }).or_default();
            match article.iter().find(|other| other.locale == page.locale) {
                Some(other) => {
                    let cause = format!("{} is this article in `{}` already.", other.file.display(), page.locale);
                    run.report.fail(Place { file: &page.file, line: 1 }, cause);
                }
                None => article.push(page),
            }
        }
    }
    Ok(articles)
}

async fn import_article(
    run: &mut Import<'_>,
    source: String,
    mut pages: Vec<Page>,
    is_anothers: impl Fn(&Slug) -> bool,
) -> Result<(), Error> {
    pages.sort_by_key(|page| {
        (page.is_draft, !page.own.as_ref().is_some_and(|own| own.is_default), page.locale != run.locale)
    });
    let Some((is_draft, date, tags)) = pages.first().map(|first| (first.is_draft, first.date, first.tags.clone()))
    else {
        return Ok(());
    };
    let public_from = date.max(Some(run.app.clock.now()));
    for page in pages.extract_if(.., |page| !is_draft && (page.is_draft || page.date > public_from)) {
        run.report.skip(
            Place { file: &page.file, line: 1 },
            "It is a draft or not yet due, and would be public with its article.",
        );
    }
    let mut old_slugs = old_slugs(&pages);
    for old in old_slugs.extract_if(.., |old| Slug::parse_old(&old.slug).is_ok_and(|slug| is_anothers(&slug))) {
        run.report
            .note(Place { file: &pages[0].file, line: 1 }, format!("The alias `{}` is another page's slug.", old.slug));
    }
    let kind = if pages[0].own.as_ref().is_some_and(|own| own.is_page) { Kind::Page } else { Kind::Post };
    let texts = pages.iter_mut().map(|page| {
        let mut text = std::mem::take(&mut page.text);
        // Tags belong to the article, so a translation's own are kept beside it.
        if !page.tags.is_empty()
            && page.tags != tags
            && let Some(metadata) = text.metadata.get_or_insert_default().get_or_insert(json!({})).as_object_mut()
        {
            metadata.insert("tags".into(), json!(page.tags));
        }
        IncomingText {
            locale: page.locale.clone(),
            text,
            slug_is_custom: page.own.as_ref().is_none_or(|own| own.custom_slug),
            slug_was_public: page.own.as_ref().is_some_and(|own| own.was_public),
        }
    });
    let incoming = Incoming {
        source,
        kind,
        author: run.owner.clone(),
        texts: texts.collect(),
        old_slugs,
        tags,
        is_draft,
        date,
        may_suffix: false,
    };
    match import::import(run.app, incoming, run.dry_run).await {
        Ok(result) => run.report.article_imported(Place { file: &pages[0].file, line: 1 }, result),
        Err(Refusal { text, error }) => {
            let line =
                pages[text].lines.iter().find(|(field, _)| error.field() == Some(field)).map_or(1, |&(_, line)| line);
            run.report.refuse(Place { file: &pages[text].file, line }, error)?;
        }
    }
    Ok(())
}

fn old_slugs(pages: &[Page]) -> Vec<IncomingSlug> {
    let exported = pages.iter().flat_map(|page| &page.own).flat_map(|own| &own.old_slugs).filter_map(|old| {
        let locale = Locale::parse_leniently(&old.locale).ok()?;
        Some(IncomingSlug { slug: old.slug.clone(), locale, public: old.public, tombstoned: old.tombstoned })
    });
    let aliases = pages.iter().flat_map(|page| {
        page.aliases.iter().map(|slug| IncomingSlug {
            slug: slug.clone(),
            locale: page.locale.clone(),
            public: true,
            tombstoned: false,
        })
    });
    exported.chain(aliases).collect()
}
