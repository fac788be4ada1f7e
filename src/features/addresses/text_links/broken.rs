//! Links in published texts that lead a reader nowhere.

use entity::text_link;
use sea_orm::{ColumnTrait, QueryFilter};

use super::row::TextLink;
use crate::{
    domain::{Action, Actor, Cursor, Page, PageRequest, Preference, Result},
    features::{
        App,
        addresses::{
            facts::{AddressFacts, Step},
            loaded::LoadedArticles,
            resolve::{Found, Reason, Walk},
        },
        conditions,
        content::Article,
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

/// Lists the broken links in the articles that `actor` may edit, the most recently saved first.
pub async fn broken_links(app: &App, actor: Actor, page: PageRequest) -> Result<Page<BrokenLink>> {
    actor.require(Action::WriteArticles)?;
    let (db, window) = (app.store.read(), page.parse("broken links")?);
    let each_once = TextLink::all().filter(text_link::Column::Path.is_not_null()).filter(TextLink::on_site(app));
    let all = each_once.filter(conditions::published()).filter(conditions::editable(actor));
    let (mut round, mut broken, mut has_more) = (window.clone(), Vec::new(), true);
    round.size = LINKS_IN_ROUND - 1;
    for _ in 0..MAX_ROUNDS {
        if has_more && broken.len() <= window.size {
            let links: Vec<TextLink> =
                newest_first(all.clone(), &round, text_link::Column::Id).into_partial_model().all(db).await?;
            (has_more, round.after) = (links.len() == LINKS_IN_ROUND, links.last().map(|link| Cursor::by_id(link.id)));
            broken.extend(broken_among(app, links).await?);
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

async fn broken_among(app: &App, links: Vec<TextLink>) -> Result<Vec<TextLink>> {
    let (db, wanted) = (app.store.read(), Preference::default());
    let verdicts = AddressFacts::new(app, db, Actor::Anyone).settle_all(&links, is_broken).await?;
    let links: Vec<_> = links.into_iter().zip(verdicts).filter(|(_, verdict)| *verdict != Some(false)).collect();
    // Undecided links are resolved again with drafts visible, since a draft can be in a language that the site lacks.
    let is_a_drafts = |facts: &AddressFacts, (link, verdict): &(TextLink, Option<bool>)| match link
        .url(app)
        .filter(|_| verdict.is_none())
    {
        Some(url) => Ok(matches!(Walk::new(facts, &wanted).follow(&url)?, Some(Found::Article(_)))),
        None => Ok(true),
    };
    let verdicts = AddressFacts::new(app, db, Actor::OPERATOR).settle_all(&links, is_a_drafts).await?;
    Ok(links.into_iter().zip(verdicts).filter_map(|((link, _), is_broken)| is_broken.then_some(link)).collect())
}

/// Whether the link is broken, or `None` if it fits a template only in a language that the site lacks.
fn is_broken(facts: &AddressFacts, link: &TextLink) -> Step<Option<bool>> {
    let (Some(url), wanted) = (link.url(facts.app), Preference::default()) else { return Ok(Some(false)) };
    let mut walk = Walk::new(facts, &wanted);
    let end = match walk.follow(&url)? {
        Some(Found::Gone) => return Ok(Some(true)),
        Some(Found::Address { url: end, .. }) if facts.app.addresses.is_on_site(&end) => end,
        Some(_) => return Ok(Some(false)),
        None => url,
    };
    let is_broken = walk.reasons.contains(&Reason::Hidden) || walk.fits_a_template(&end)?;
    Ok((is_broken || facts.app.addresses.fits(&end).is_empty()).then_some(is_broken))
}
