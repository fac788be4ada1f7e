//! Which pages are one article, and which slug each gets. Nothing is written until all of it is settled.

use std::{
    collections::{HashMap, HashSet},
    iter::successors,
};

use super::{Page, Site, State};
use crate::{
    domain::{
        Kind, MAX_ANCESTORS, Result, Slug, Time,
        site_url::{decode, fold},
    },
    features::articles::import_survey,
    transfer::Import,
};

pub struct Plan {
    /// The articles, with each parent before its children, and siblings in their order.
    pub articles: Vec<Article>,
    /// The slug of each page, by the page's index.
    pub slugs: Vec<Slug>,
}

pub struct Article {
    pub key: Box<str>,
    /// The indexes of the article's pages, the original first.
    pub pages: Vec<usize>,
    /// Pages without a text, which give the article only their addresses.
    pub stubs: Vec<usize>,
    /// The id of the article, if an earlier run imported it.
    pub earlier: Option<i64>,
    /// The key of the parent.
    pub parent: Option<Box<str>>,
}

pub async fn make(run: &mut Import<'_>, site: &mut Site) -> Result<Plan> {
    let earlier = import_survey::earlier(run.app, &site.prefix).await?;
    let articles = group(run, site, &earlier);
    let kept: HashSet<_> = articles.iter().filter_map(|article| article.earlier).collect();
    for (key, id) in earlier.iter().filter(|(_, id)| site.is_whole && !kept.contains(id)) {
        let place = super::Place { file: site.folder.as_deref().unwrap_or("".as_ref()), line: 1 };
        run.report.note(
            place,
            format!("Article {id} came from `{key}`, which is no page of the site now. It stays as it is."),
        );
    }
    drop(earlier);
    if !site.is_plain {
        keep_places(run, site, &articles).await?;
    }
    let derive = |page: &Page| {
        let segment = page
            .placing
            .segment
            .clone()
            .unwrap_or_else(|| Slug::from_title(&page.name, &page.locale, run.app.config.slug_style));
        segment.under(&page.placing.prefix).unwrap_or(segment)
    };
    let mut plan = Plan { slugs: site.pages.iter().map(derive).collect(), articles };
    settle_slugs(run, site, &mut plan, &kept).await?;
    arrange(site, &mut plan.articles);
    Ok(plan)
}

/// Gives the pages of an article that an earlier run placed the slugs and the kind that it has.
async fn keep_places(run: &Import<'_>, site: &mut Site, articles: &[Article]) -> Result<()> {
    let placed = import_survey::places(run.app, &Vec::from_iter(articles.iter().filter_map(|own| own.earlier))).await?;
    for (article, slugs) in articles.iter().filter_map(|own| Some((own, placed.get(&own.earlier?)?))) {
        for &at in &article.pages {
            let page = &mut site.pages[at];
            (page.kind, page.placing.is_home) = (slugs[0].kind, slugs[0].is_home);
            // The language may have been stored without its region.
            let alike = slugs.iter().filter(|own| own.locale.language() == page.locale.language());
            if let Some(own) = alike
                .max_by_key(|own| own.locale == page.locale)
                .filter(|own| own.locale == page.locale || slugs.len() == article.pages.len())
            {
                (page.placing.prefix, page.placing.segment) = (own.slug.prefix().into(), Some(own.slug.segment()));
            }
        }
    }
    Ok(())
}

/// Gives each article its parent, and sorts them by depth and order.
fn arrange(site: &Site, articles: &mut [Article]) {
    let original = |article: &Article| &site.pages[article.pages[0]];
    let by_group: HashMap<_, _> =
        articles.iter().rev().map(|own| (&original(own).group, (own.key.clone(), original(own)))).collect();
    let parent = |page: &Page| by_group.get(page.placing.parent.as_ref()?);
    for article in articles.iter_mut() {
        // A part of a site may name a parent that came with another part.
        let elsewhere = || original(article).placing.parent.clone().filter(|_| !site.is_whole);
        article.parent = parent(original(article)).map(|(key, _)| key.clone()).or_else(elsewhere);
    }
    articles.sort_by_cached_key(|article| {
        let page = original(article);
        (successors(Some(page), |page| Some(parent(page)?.1)).take(MAX_ANCESTORS + 1).count(), page.placing.order)
    });
}

fn group(run: &mut Import, site: &Site, earlier: &HashMap<Box<str>, i64>) -> Vec<Article> {
    let (now, pages) = (run.app.clock.now(), &site.pages);
    let mut order: Vec<_> = (0..pages.len()).collect();
    order.sort_by_key(|&at| {
        let page = &pages[at];
        let is_unbuilt = matches!(page.state, State::Unbuilt(_));
        (
            &page.group,
            !page.has_text,
            !page.is_public(),
            is_unbuilt,
            page.date.filter(|&date| date > now),
            !page.is_original,
            page.locale != site.default_locale,
        )
    });
    let mut groups: Vec<_> = order.chunk_by(|&a, &b| pages[a].group == pages[b].group).collect();
    groups.sort_by_cached_key(|group| claim(&pages[group[0]]));
    let (mut articles, mut by_key) = (Vec::<Article>::with_capacity(groups.len()), HashMap::<&str, usize>::new());
    for group in groups {
        let mut home = None::<usize>;
        for (at, page) in group.iter().map(|&at| (at, &pages[at])) {
            let has_room =
                |article: &usize| articles[*article].pages.iter().all(|&other| pages[other].locale != page.locale);
            // An earlier run's articles stay as it grouped them.
            let known =
                page.keys.iter().find(|key| earlier.contains_key(*key) && by_key.get(&key[..]).is_none_or(has_room));
            if let (State::Unbuilt(why), None) = (page.state, known) {
                run.report.skip(page.place(), why);
                continue;
            }
            if let Some(home) = home.filter(|_| !page.has_text && known.is_none()) {
                run.report
                    .skip(page.place(), "It has no text, and so is no translation. Its address leads to the article.");
                articles[home].stubs.push(at);
                continue;
            }
            let joined = known.map_or(home.filter(has_room), |key| by_key.get(&key[..]).copied());
            let key = known.unwrap_or(&page.keys[0]);
            let article = match joined {
                Some(article) => article,
                None if let Some(&other) = by_key.get(&key[..]) => {
                    let other = pages[articles[other].pages[0]].file.display();
                    run.report.fail(page.place(), format!("{other} is this article in `{}` already.", page.locale));
                    continue;
                }
                None => {
                    by_key.insert(key, articles.len());
                    articles.push(Article {
                        key: key.clone(),
                        pages: Vec::with_capacity(1),
                        stubs: Vec::new(),
                        earlier: earlier.get(key).copied(),
                        parent: None,
                    });
                    articles.len() - 1
                }
            };
            if let State::Unsure(why) | State::Unbuilt(why) = page.state {
                run.report.note(page.place(), format!("{why} It is a draft here."));
            }
            articles[article].pages.push(at);
            home.get_or_insert(article);
        }
    }
    articles
}

/// Ranks a page's claim to a slug. If several pages want one slug, the lowest rank keeps it.
fn claim(page: &Page) -> impl Ord {
    let depth = segments(page).len();
    (
        !page.is_public(),
        depth,
        page.kind != Kind::Page,
        page.date.unwrap_or(Time(i64::MAX)),
        page.addresses.first(),
        &page.file,
        page.line,
    )
}

/// The segments of the page's old address, or else of its file's path, without the language.
fn segments(page: &Page) -> Vec<String> {
    let path = page
        .addresses
        .first()
        .map_or_else(|| page.file.to_string_lossy().replace('\\', "/"), |address| decode(address));
    let is_telling = |part: &&str| {
        !part.is_empty() && !part.starts_with("index.") && !part.eq_ignore_ascii_case(page.locale.as_str())
    };
    path.split('/').filter(is_telling).map(String::from).collect()
}

/// `ours` are the articles that earlier runs made of this site.
async fn settle_slugs(run: &Import<'_>, site: &Site, plan: &mut Plan, ours: &HashSet<i64>) -> Result<()> {
    let holders = import_survey::holders(run.app, &plan.slugs.iter().collect::<Vec<_>>()).await?;
    let (mut owners, mut losers) = (HashMap::new(), Vec::new());
    let mut claims: Vec<_> = (0_usize..)
        .zip(&plan.articles)
        .flat_map(|(number, article)| article.pages.iter().map(move |&at| (number, at)))
        .collect();
    // Exact names go first: `my-post` has a better claim to that slug than `my_post`.
    claims.sort_by_cached_key(|&(_, at)| {
        let page = &site.pages[at];
        (!page.is_public(), page.placing.segment.is_none(), fold(&page.name) != plan.slugs[at].segment().as_str())
    });
    for (number, at) in claims {
        let Article { earlier, .. } = plan.articles[number];
        let holder = holders.get(&plan.slugs[at]).filter(|&id| site.gives_way || ours.contains(id));
        if holder.is_some_and(|&id| Some(id) != earlier)
            || *owners.entry(plan.slugs[at].clone()).or_insert(number) != number
        {
            losers.push((number, at));
        }
    }
    for (number, at) in losers {
        let (page, wanted) = (&site.pages[at], plan.slugs[at].clone());
        let folder = segments(page).into_iter().rev().nth(1).filter(|folder| folder.contains(char::is_alphabetic));
        let names = [
            folder.map(|folder| format!("{folder} {wanted}")),
            page.date.map(|date| format!("{wanted} {}", date.utc().date_naive())),
        ];
        let telling = names
            .into_iter()
            .flatten()
            .filter(|_| wanted.prefix().is_empty())
            .map(|name| Slug::from_title(&name, &page.locale, run.app.config.slug_style));
        let free: Vec<_> = telling
            .chain(wanted.numbered())
            .filter(|slug| owners.get(slug).is_none_or(|&owner| owner == number))
            .take(8)
            .collect();
        let holders = import_survey::holders(run.app, &free.iter().collect::<Vec<_>>()).await?;
        let is_ours = |slug: &Slug| {
            holders
                .get(slug)
                .is_none_or(|&id| Some(id) == plan.articles[number].earlier || !site.gives_way && !ours.contains(&id))
        };
        let slug = free.into_iter().find(is_ours).unwrap_or_else(|| wanted.with_random_suffix());
        run.report.note(page.place(), format!("Another page has `{wanted}`, so this one is at `{slug}`."));
        owners.insert(slug.clone(), number);
        plan.slugs[at] = slug;
    }
    Ok(())
}

/// Returns `Some` if a translation must not go live with its article, with the time when it may, if that is known.
pub fn staged(original: &Page, page: &Page, now: Time) -> Option<Option<Time>> {
    let is_later = page.date > original.date.max(Some(now));
    // A page without text is in the plan only because an earlier run imported it.
    let is_hidden = !page.is_public() || original.has_text && !page.has_text;
    (original.is_public() && (is_hidden || is_later)).then(|| page.date.filter(|_| !is_hidden))
}
