//! Links in published texts that lead a reader nowhere.

use entity::text_link;
use sea_orm::{ColumnTrait, QueryFilter};

use super::{front_end, row::TextLink};
use crate::{
    domain::{Actor, Cursor, Page, PageRequest, Preference, Result, Section, SiteUrl, media::mentions},
    features::{
        App,
        addresses::{
            facts::{AddressFacts, Step},
            loaded::LoadedArticles,
            walk::{Found, Walk},
        },
        conditions,
        content::Article,
        media,
    },
    store::newest_first,
};

const LINKS_IN_ROUND: usize = 1000;
/// A page ends early after this many rounds, so that a large site without broken links cannot make it time out.
const MAX_ROUNDS: usize = 20;

#[derive(Clone, Debug)]
pub struct BrokenLink {
    /// The article, in the locale that holds the link.
    pub article: Article,
    pub href: String,
}

/// Where a link ends.
#[derive(PartialEq)]
enum End {
    Sound,
    Nowhere,
    /// The path of a file of the library, which may have been deleted.
    File(String),
}

/// Lists the broken links in the articles that `actor` may edit, the most recently saved first.
pub async fn broken_links(app: &App, actor: Actor, page: PageRequest) -> Result<Page<BrokenLink>> {
    let marked = front_end::list(app, actor).await?;
    let (db, window) = (app.store.read(), page.parse("broken links")?);
    let media_host = SiteUrl::parse(&app.addresses.media.join("/")).and_then(|url| url.host().map(String::from));
    let ours = TextLink::on_site(app).add(text_link::Column::Host.eq(media_host));
    let each_once = TextLink::all().filter(text_link::Column::Path.is_not_null()).filter(ours);
    let all = each_once.filter(conditions::published()).filter(conditions::editable(actor));
    let (mut round, mut broken, mut has_more) = (window.clone(), Vec::new(), true);
    round.size = LINKS_IN_ROUND - 1;
    for _ in 0..MAX_ROUNDS {
        if has_more && broken.len() <= window.size {
            let links: Vec<TextLink> =
                newest_first(all.clone(), &round, text_link::Column::Id).into_partial_model().all(db).await?;
            (has_more, round.after) = (links.len() == LINKS_IN_ROUND, links.last().map(|link| Cursor::by_id(link.id)));
            let verdicts =
                are_broken(app, &marked, &Vec::from_iter(links.iter().map(|link| link.any_url(app)))).await?;
            broken.extend(links.into_iter().zip(verdicts).filter_map(|(link, is_broken)| is_broken.then_some(link)));
        }
    }
    let page = window.page(broken, |link| Cursor::by_id(link.id)).going_on_from(round.after.filter(|_| has_more));
    let owners = LoadedArticles::of_ids(db, actor, &page.items().map(|link| link.article_id).collect::<Vec<_>>())
        .await?
        .articles;
    Ok(page.filter_map(|TextLink { article_id, locale, href, .. }| {
        Some(BrokenLink { article: owners.get(&article_id)?.serve(&Preference::of(locale))?, href })
    }))
}

/// Whether a link to `url` would be listed as broken.
pub async fn leads_nowhere(app: &App, actor: Actor, url: SiteUrl) -> Result<bool> {
    Ok(are_broken(app, &front_end::list(app, actor).await?, &[Some(url)]).await?[0])
}

async fn are_broken(app: &App, marked: &[SiteUrl], urls: &[Option<SiteUrl>]) -> Result<Vec<bool>> {
    let judge = |facts: &AddressFacts, url: &Option<SiteUrl>| {
        url.clone().map_or(Ok(End::Sound), |url| end_of(facts, marked, url))
    };
    let ends = AddressFacts::new(app, app.store.read(), Actor::Anyone).settle_all(urls, judge).await?;
    let paths = ends.iter().filter_map(|end| if let End::File(path) = end { Some(path.as_str()) } else { None });
    let files = media::by_keys(app, &Vec::from_iter(paths)).await?;
    let is_broken = |end: &End| match end {
        End::File(path) => mentions(path).any(|one| !files.contains_key(one.key)),
        other => *other == End::Nowhere,
    };
    Ok(ends.iter().map(is_broken).collect())
}

fn end_of(facts: &AddressFacts, marked: &[SiteUrl], url: SiteUrl) -> Step<End> {
    let (addresses, wanted) = (&facts.app.addresses, Preference::default());
    let as_file = |url: &SiteUrl| {
        let on_site = SiteUrl { origin: None, ..url.clone() };
        addresses.as_file(url).or_else(|| addresses.as_file(&on_site).filter(|_| addresses.is_on_site(url)))
    };
    let is_elsewhere = |url: &SiteUrl| !addresses.is_on_site(url) || marked.iter().any(|own| url.matches(own));
    let end = match as_file(&url).is_some() || is_elsewhere(&url) {
        true => url,
        false => match Walk::new(facts, &wanted).follow(&url)? {
            Some(Found::Gone) => return Ok(End::Nowhere),
            Some(Found::Address { url: end, .. }) => end,
            Some(_) => return Ok(End::Sound),
            None => url,
        },
    };
    Ok(match as_file(&end) {
        Some(file) => End::File(file.path),
        None if is_elsewhere(&end) || is_no_article(facts, &end)? => End::Sound,
        None => End::Nowhere,
    })
}

/// Whether every site has something at `url`: a front page, or one of Perene's own routes and short links.
fn is_no_article(facts: &AddressFacts, url: &SiteUrl) -> Step<bool> {
    let addresses = &facts.app.addresses;
    for locale in addresses.templates.home_fits(url) {
        if locale.map_or(Ok(true), |locale| facts.has_language(&locale))? {
            return Ok(true);
        }
    }
    let is_ours =
        SiteUrl::parse(&addresses.absolute(url)).and_then(|url| url.origin) == Some(addresses.public.origin());
    Ok(match Section::of_path(&url.path) {
        Some(Section::Feeds | Section::Sitemap) => true,
        Some(section) => is_ours && section != Section::Articles,
        None => url.depth() <= usize::from(is_ours && addresses.fits(url).is_empty()),
    })
}
