//! Finds the articles that link to an article. Candidate links are resolved newest first until the page is full.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
};

use entity::{article, redirect, slug, text_link};
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait, SelectStatement},
};

use super::row::TextLink;
use crate::{
    domain::{Actor, EditScope, Preference, Result, SiteUrl, Time, site_url::fold},
    features::{
        App,
        addresses::{
            facts::AddressFacts,
            known::{self, KnownAddress},
            loaded::LoadedArticles,
            walk::{Found, Walk},
        },
        conditions,
        content::{self, Article},
    },
    store::{Db, SELECTS_IN_UNION, VALUES_IN_STATEMENT, constant},
};

/// What all links to an address have in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Clue {
    Key(i64),
    PathStart(String),
}

/// The links with one clue, in published articles or else in hidden ones.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Trail {
    clue: Clue,
    is_public: bool,
}

/// How far a trail has been read.
#[derive(Clone, Copy)]
enum Progress {
    Past(Position),
    Ended,
}

#[derive(Clone, Copy, FromQueryResult)]
struct Position {
    /// The trail's index in its statement.
    trail: i32,
    sort_at: Time,
    article_id: i64,
    id: i64,
}

/// For one article, the best link of each article that links to it, newest first.
type Linking = BTreeMap<Reverse<(Time, i64)>, TextLink>;

/// For each article, the newest `size` articles that link to it and that `actor` can see, in a language with the link.
pub async fn linked_from(app: &App, actor: Actor, ids: &[i64], size: usize) -> Result<HashMap<i64, Vec<Article>>> {
    let (db, mut facts) = (app.store.read(), AddressFacts::new(app, app.store.read(), actor));
    let (mut pages, mut progress) = (HashMap::<i64, Linking>::new(), BTreeMap::new());
    let (mut open, mut batch) = (trails_of_addresses(app, actor, ids).await?, 2 * size + 2);
    while !open.is_empty() {
        let trails = Vec::from_iter(BTreeSet::from_iter(open.iter().flat_map(|(_, trails)| trails)));
        for trails in trails.chunks(SELECTS_IN_UNION) {
            let link_ids = advance(app, trails, batch, &mut progress).await?;
            for (target, link) in resolve(&mut facts, actor, &link_ids).await? {
                note(pages.entry(target).or_default(), link, size);
            }
        }
        // Each trail of an address holds all links to it, so the address is done as soon as one of its trails is.
        open.retain(|(id, trails)| !trails.iter().any(|trail| has_no_more_for(pages.get(id), size, progress[trail])));
        batch = (4 * batch).min(VALUES_IN_STATEMENT / open.len().max(1)).max(2 * size + 2);
    }
    pages.retain(|id, _| ids.contains(id));
    let sources = HashSet::<_>::from_iter(pages.values().flat_map(Linking::values).map(|link| link.article_id));
    let mut owners = HashMap::new();
    for ids in Vec::from_iter(sources).chunks(VALUES_IN_STATEMENT) {
        owners.extend(LoadedArticles::of_ids(db, actor, ids).await?.articles);
    }
    let serve = |link: TextLink| {
        owners.get(&link.article_id).filter(|owner| owner.is_visible)?.serve(&Preference::of(link.locale))
    };
    Ok(pages.into_iter().map(|(id, page)| (id, page.into_values().filter_map(serve).collect())).collect())
}

/// Adds `link` to `page`, which keeps one link per article: the default translation's, or else the first.
fn note(page: &mut Linking, link: TextLink, size: usize) {
    let (place, rank) = (Reverse((link.sort_at, link.article_id)), |link: &TextLink| (link.is_default, -link.id));
    if page.get(&place).is_none_or(|earlier| rank(earlier) < rank(&link)) {
        page.insert(place, link);
    }
    if page.len() > size {
        page.pop_last();
    }
}

fn has_no_more_for(page: Option<&Linking>, size: usize, progress: Progress) -> bool {
    let oldest = page.filter(|page| page.len() == size).and_then(Linking::last_key_value);
    match progress {
        Progress::Ended => true,
        Progress::Past(last) => oldest.is_some_and(|(&Reverse(place), _)| (last.sort_at, last.article_id) < place),
    }
}

/// The ids of the next `batch` links of each trail.
async fn advance(
    app: &App,
    trails: &[&Trail],
    batch: usize,
    progress: &mut BTreeMap<Trail, Progress>,
) -> Result<Vec<i64>> {
    let parts = (0..).zip(trails).map(|(index, trail)| trail.next(app, index, progress.get(trail), batch));

    let mut rows: Vec<Position> = app.store.read().all_of_each(parts.collect()).await?;
    rows.sort_unstable_by_key(|row| (row.trail, row.sort_at, row.article_id, row.id));
    progress.extend(trails.iter().map(|&trail| (trail.clone(), Progress::Ended)));
    for own in rows.chunk_by(|a, b| a.trail == b.trail).filter(|own| own.len() == batch) {
        progress.insert(trails[own[0].trail as usize].clone(), Progress::Past(own[0]));
    }
    Ok(rows.into_iter().map(|row| row.id).collect())
}

impl Trail {
    fn next(&self, app: &App, index: i32, progress: Option<&Progress>, batch: usize) -> SelectStatement {
        use text_link::Column::{ArticleId, Id, IsPublic, Key, Path, SortAt};
        let mut links = text_link::Entity::find().filter(IsPublic.eq(self.is_public)).filter(TextLink::on_site(app));
        links = links.filter(match &self.clue {
            Clue::Key(key) => Key.eq(*key),
            Clue::PathStart(start) => Path.between(start.clone(), format!("{start}{}", char::MAX)),
        });
        if let Some(Progress::Past(last)) = progress {
            let place = Expr::tuple([last.sort_at.into(), last.article_id.into(), last.id.into()]);
            links = links.filter(Expr::tuple([SortAt, ArticleId, Id].map(ColumnTrait::into_expr)).lt(place));
        }
        let links = links.select_only().columns([SortAt, ArticleId, Id]).expr_as(constant(index), "trail");
        links.order_by_desc(SortAt).order_by_desc(ArticleId).order_by_desc(Id).limit(batch as u64).into_query()
    }
}

/// Resolves the links that `actor` can see, and returns those that lead to another article, with that article's id.
async fn resolve(facts: &mut AddressFacts<'_>, actor: Actor, link_ids: &[i64]) -> Result<Vec<(i64, TextLink)>> {
    let (app, wanted, mut resolved) = (facts.app, Preference::default(), Vec::new());
    let target = |facts: &AddressFacts, link: &TextLink| {
        let found = link
            .url(app)
            .filter(|_| link.reference().is_none())
            .map_or(Ok(None), |url| Walk::new(facts, &wanted).follow(&url))?;
        Ok(if let Some(Found::Article(reached)) = found { Some(reached.article.head.id) } else { None })
    };
    for ids in link_ids.chunks(VALUES_IN_STATEMENT) {
        let select = TextLink::all().filter(text_link::Column::Id.is_in(ids.iter().copied()));
        let links: Vec<TextLink> =
            select.filter(conditions::visible(actor)).into_partial_model().all(app.store.read()).await?;
        let referenced = Vec::from_iter(links.iter().filter_map(TextLink::reference));
        let heirs = if referenced.is_empty() {
            HashMap::new()
        } else {
            content::heirs_of(app.store.read(), &referenced).await?
        };
        let or_referenced = |(id, link): (Option<i64>, TextLink)| {
            (id.or(link.reference().map(|id| *heirs.get(&id).unwrap_or(&id))), link)
        };
        let targets = facts.settle_all(&links, target).await?.into_iter().zip(links).map(or_referenced);
        resolved.extend(targets.filter_map(|(id, link)| Some((id.filter(|&id| id != link.article_id)?, link))));
    }
    Ok(resolved)
}

/// For each address of these articles, the article's id and the trails on which links to it lie.
async fn trails_of_addresses(app: &App, actor: Actor, ids: &[i64]) -> Result<BTreeSet<(i64, Vec<Trail>)>> {
    let clues = clues_of_addresses(app, app.store.read(), ids).await?;
    let states = if actor.edit_scope() == EditScope::None { &[true][..] } else { &[true, false] };
    let trails = |(id, clues): &(i64, Vec<Clue>), is_public| {
        (*id, clues.iter().map(|clue| Trail { clue: clue.clone(), is_public }).collect())
    };
    Ok(states.iter().flat_map(|&is_public| clues.iter().map(move |own| trails(own, is_public))).collect())
}

async fn clues_of_addresses(app: &App, db: &Db, ids: &[i64]) -> Result<Vec<(i64, Vec<Clue>)>> {
    let (mut all, mut holders) = (Vec::new(), HashMap::new());
    for KnownAddress { article_id: id, slug, url } in
        known::addresses(app, db, slug::Column::ArticleId.is_in(ids.iter().copied())).await?
    {
        // A prefix redirect passes on the bare slug, so any link that ends in the slug is a candidate.
        all.extend(SiteUrl::parse(&format!("/{}", slug.encoded())).map(|url| (id, vec![Clue::Key(url.segment_key())])));
        let Some(url) = SiteUrl::parse(&url) else { continue };
        holders.insert(url.key(), id);
        // A link may leave out the parameters that hold no slug.
        let has_slug = url.telling_parameters().filter(|one| fold(&one.value).contains(slug.as_str()));
        let needed = has_slug.filter(|_| !url.folded.contains(slug.as_str())).last().map(|one| one.key());
        all.push((id, vec![Clue::Key(needed.unwrap_or_else(|| url.segment_key()))]));
    }
    if app.model().version != 0 {
        let merged =
            article::Entity::find().filter(article::Column::MergedInto.is_in(ids.iter().copied())).select_only();
        let merged: Vec<(i64, i64)> =
            merged.columns([article::Column::MergedInto, article::Column::Id]).into_tuple().all(db).await?;
        all.extend(
            ids.iter().map(|&id| (id, id)).chain(merged).map(|(id, referenced)| (id, vec![Clue::Key(referenced)])),
        );
    }
    let own_keys = Vec::from_iter(holders.keys().copied());
    let by_target =
        own_keys.chunks(VALUES_IN_STATEMENT).map(|keys| redirect::Column::TargetKey.is_in(keys.iter().copied()));
    for chosen in Vec::from_iter(by_target.chain([redirect::Column::ArticleId.is_in(ids.iter().copied())])) {
        let rules = redirect::Entity::find().filter(chosen).all(db).await?;
        all.extend(rules.into_iter().filter_map(|redirect::Model { source, article_id, target_key, .. }| {
            let id = article_id.or_else(|| holders.get(&target_key?).copied())?;
            Some((id, clues_of_source(&SiteUrl::parse(&source)?)))
        }));
    }
    Ok(all)
}

fn clues_of_source(source: &SiteUrl) -> Vec<Clue> {
    if source.is_prefix() {
        return vec![Clue::PathStart(source.path_start())];
    }
    source.telling_parameters().map(|one| one.key()).chain([source.segment_key()]).map(Clue::Key).collect()
}
