//! Imports a WordPress export. The file is streamed twice: for who owns which slug, then for the posts.

mod html;
mod post;
mod wxr;

use std::{
    collections::HashMap,
    io::{BufReader, Read},
    path::Path,
};

use anyhow::{anyhow, ensure};
use wxr::{Element, Wxr};

use super::{Import, decoded, last_segment, open, report::Place};
use crate::{
    domain::{Locale, Problem, Slug},
    features::{accounts::Owner, articles::import},
};

/// What the posts of a file have in common.
#[derive(Default)]
struct Site {
    address: String,
    locale: Option<Locale>,
    /// By login.
    authors: HashMap<String, Owner>,
    /// The post that each slug leads to on the old site, and whether that one is public.
    slugs: HashMap<String, (u64, bool)>,
    /// Reusable blocks, which posts hold only by id.
    patterns: HashMap<String, String>,
}

impl Site {
    /// Whether the slug that a post has, or that it would be given here, is another post's.
    fn must_give_way(&self, run: &Import, number: u64, item: &Element) -> bool {
        let own = post::slug(item);
        let source = if own.is_empty() { item.get("title") } else { &own };
        let derived = Slug::from_title(source, self.locale.as_ref().unwrap_or(&run.locale), run.app.config.slug_style);
        [&own, derived.as_str()].iter().any(|&slug| self.slugs.get(slug).is_some_and(|&(owner, _)| owner != number))
    }
}

pub async fn import(run: &mut Import<'_>, file: &Path) -> anyhow::Result<()> {
    let site = survey(file)?;
    let source = open(file)?;
    run.report.progress.set_length(source.metadata()?.len());
    // Posts that have to give way to another's slug go last, or they would take it.
    let mut later = Vec::new();
    let (mut wxr, mut number) = (reader(run.report.progress.wrap_read(source)), 0);
    loop {
        match wxr.next() {
            Ok(Some(item)) if item.name == "item" => {
                number += 1;
                if !post::is_article(&item) {
                    run.report.skip_silently();
                } else if site.must_give_way(run, number, &item) {
                    later.push((number, item));
                } else {
                    import_item(run, &site, file, number, &item).await?;
                }
            }
            Ok(Some(_)) => {}
            Ok(None) => break,
            Err(cause) => break run.report.fail(Place { file, line: wxr.line }, cause),
        }
    }
    for (number, item) in later {
        import_item(run, &site, file, number, &item).await?;
    }
    Ok(())
}

async fn import_item(
    run: &mut Import<'_>,
    site: &Site,
    file: &Path,
    number: u64,
    item: &Element,
) -> anyhow::Result<()> {
    let place = Place { file, line: item.line };
    match post::read(run, site, place, number, item) {
        Err(cause) => run.report.fail(place, cause),
        Ok(incoming) => match import::import(run.app, incoming, run.dry_run).await {
            Ok(result) => run.report.article_imported(place, result),
            Err(refusal) => run.report.refuse(place, refusal.error)?,
        },
    }
    Ok(())
}

fn survey(file: &Path) -> anyhow::Result<Site> {
    let (mut wxr, mut site, mut number, mut is_wxr) = (reader(open(file)?), Site::default(), 0, false);
    // A fault further on is reported by the second reading, after the posts before it went in.
    while let Ok(Some(element)) = wxr.next() {
        let text = element.text.trim();
        is_wxr |= element.name.starts_with("wp:") || !element.get("wp:post_type").is_empty();
        match element.name.as_str() {
            "link" | "wp:base_blog_url" => {
                site.address = text.split("://").last().unwrap_or_default().trim_end_matches('/').into()
            }
            "language" if !text.is_empty() => {
                // WordPress has locales such as de_DE_formal, whose last part is about tone alone.
                let tag = text.trim_end_matches("informal").trim_end_matches("formal").trim_end_matches(['-', '_']);
                let locale = Locale::parse_leniently(tag).map_err(Problem::from);
                site.locale = Some(locale.map_err(|problem| {
                    anyhow!("{}:{}: `{text}` is no language. {problem}", file.display(), element.line)
                })?);
            }
            "wp:author" => _ = site.authors.insert(element.get("wp:author_login").into(), author(&element)),
            "item" => {
                number += 1;
                if element.get("wp:post_type") == "wp_block" {
                    site.patterns.insert(element.get("wp:post_id").into(), element.get("content:encoded").into());
                }
                let (slug, claim) = (post::slug(&element), (number, post::is_public(&element)));
                if post::is_article(&element) && !slug.is_empty() {
                    site.slugs
                        .entry(slug)
                        .and_modify(|earlier| *earlier = if claim.1 && !earlier.1 { claim } else { *earlier })
                        .or_insert(claim);
                }
            }
            _ => {}
        }
    }
    ensure!(
        is_wxr,
        "{}:{}: this is not a WordPress export in UTF-8. Make one under Tools, Export",
        file.display(),
        wxr.line
    );
    Ok(site)
}

fn author(element: &Element) -> Owner {
    let login = element.get("wp:author_login");
    let name = Some(element.get("wp:author_display_name")).filter(|name| !name.is_empty()).unwrap_or(login);
    let email = Some(element.get("wp:author_email")).filter(|email| email.contains('@'));
    Owner { name: html::decode_entities(name), email: email.map_or_else(|| placeholder_email(login), String::from) }
}

/// An address that can be nobody's, for an author whose own is not in the file.
fn placeholder_email(login: &str) -> String {
    format!("{}@wordpress.invalid", last_segment(login).replace(|c: char| c == '@' || c.is_whitespace(), "."))
}

fn reader(bytes: impl Read) -> Wxr<impl std::io::BufRead> {
    Wxr::new(BufReader::new(decoded(bytes)))
}
