//! The quick way in for articles that are new and meet nothing here: a statement for each table, however many they are.
//! It stores what [`import`](super::import::import) would, which takes all the others.

use std::collections::{HashMap, HashSet};

use entity::{article, import, slug, slug_history, translation};
use futures_util::future::{try_join, try_join_all};
use sea_orm::{
    ActiveValue::{NotSet, Set},
    ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter,
};

use super::{
    fingerprint,
    import::{ImportResult, Incoming, IncomingSlug, parse_texts},
    publishing, save,
};
use crate::{
    domain::{
        Actor, ChangeType, Details, Event, EventType, Locale, PublicChange, Result, SiteUrl, Slug, Status, Tag, Time,
        search::Indexed,
    },
    features::{
        App, Imported,
        addresses::{announcements, claims, text_links},
        articles::{head_change::HeadChange, input::SlugChange, search::index, tags},
        content::{Author, Head, Text},
        media,
    },
    store::{Db, Write},
};

/// Of one article, present and old. It keeps the statements of a batch within the engines' limits.
const MAX_SLUGS: usize = 100;

struct NewArticle {
    /// Its place among those that were given.
    at: usize,
    given: Incoming,
    texts: Vec<NewText>,
    old_slugs: Vec<(Slug, IncomingSlug)>,
    tags: Vec<Tag>,
}

struct NewText {
    locale: Locale,
    text: Text,
    slug: Slug,
    is_custom: bool,
    updated_at: Option<Time>,
    links: Vec<String>,
}

/// By its place, the result of each that it took. All of those or none are stored.
pub async fn import(app: &App, all: Vec<Incoming>) -> Result<HashMap<usize, ImportResult>> {
    let (mut articles, mut claimed) = (Vec::new(), HashSet::new());
    for (at, given) in all.into_iter().enumerate() {
        // An earlier article has the first claim to a slug, whichever way it goes in.
        let own = claimed_slugs(app, &given);
        if own.is_disjoint(&claimed) {
            articles.extend(NewArticle::parse(app, at, given).await);
        }
        claimed.extend(own);
    }
    if articles.is_empty() {
        return Ok(HashMap::new());
    }
    let mut write = app.store.bulk_write().await?;
    let articles = unopposed(app, write.db(), articles).await?;
    let places: Vec<_> = articles.iter().map(|article| article.at).collect();
    let ids = if articles.is_empty() { Vec::new() } else { store(app, &mut write, articles).await? };
    write.commit().await?;
    let created = |id| ImportResult { id, outcome: Imported::Created, notes: Vec::new() };
    Ok(places.into_iter().zip(ids.into_iter().map(created)).collect())
}

/// As they are given, and as they are derived.
fn claimed_slugs(app: &App, given: &Incoming) -> HashSet<Slug> {
    let present = given.texts.iter().filter_map(|text| Some((text.text.slug.as_deref()?, &text.locale)));
    let derived =
        present.clone().filter_map(|(name, locale)| Slug::parse_given(name, locale, app.config.slug_style).ok());
    let names = present.map(|(name, _)| name).chain(given.old_slugs.iter().map(|old| old.slug.as_str()));
    names.filter_map(|name| Slug::parse_old(name).ok()).chain(derived).collect()
}

impl NewArticle {
    /// `None` where anything of it needs a decision or a note.
    async fn parse(app: &App, at: usize, mut given: Incoming) -> Option<Self> {
        let is_plain = given.texts.iter().all(|text| text.staged.is_none() && !text.slug_was_public);
        if !is_plain || given.origin.is_some() || given.texts.len() + given.old_slugs.len() > MAX_SLUGS {
            return None;
        }
        let mut texts = Vec::<NewText>::new();
        for mut parsed in parse_texts(app, &mut given).ok()? {
            let SlugChange::Imported { slug, is_custom } = std::mem::take(&mut parsed.change.slug) else { return None };
            let (locale, updated_at) = (parsed.given.locale, parsed.given.updated_at);
            if texts.iter().any(|earlier| earlier.locale == locale) {
                return None;
            }
            let text = parsed.change.applied_to(Text::default());
            let links = text_links::find(app, &text.body).await.ok()?;
            texts.push(NewText { locale, text, slug, is_custom, updated_at, links });
        }
        let (mut old_slugs, mut seen) = (Vec::new(), HashSet::<_>::from_iter(texts.iter().map(|own| own.slug.clone())));
        for old in std::mem::take(&mut given.old_slugs) {
            old_slugs.push((Slug::parse_old(&old.slug).ok().filter(|slug| seen.insert(slug.clone()))?, old));
        }
        let tags = Tag::parse_list(&given.tags).ok().filter(|_| !texts.is_empty())?;
        Some(Self { at, given, texts, old_slugs, tags })
    }

    fn slugs(&self) -> impl Iterator<Item = &Slug> {
        self.texts.iter().map(|text| &text.slug).chain(self.old_slugs.iter().map(|(slug, _)| slug))
    }

    fn draft(&self, author_id: i64, now: Time) -> Head {
        let author = Author { id: author_id, name: self.given.author.name.clone() };
        Head::draft(author, self.given.kind, self.texts[0].locale.clone(), now)
    }

    fn head(&self, author_id: i64, now: Time) -> Head {
        let Incoming { is_draft, date, cover_id, .. } = self.given;
        let (status, published_at) = match is_draft {
            true => (Status::Draft, date.filter(|&date| date <= now)),
            false => (publishing::status_for(date.unwrap_or(now), now), date.or(Some(now))),
        };
        let updated_at = self.texts.iter().filter_map(|text| text.updated_at).max().map_or(now, |last| last.min(now));
        Head { status, published_at, cover_id, updated_at, ..self.draft(author_id, now) }
    }
}

/// Those whose source is not known, whose slugs are free, and whose addresses no redirect names.
async fn unopposed(app: &App, db: &Db, mut articles: Vec<NewArticle>) -> Result<Vec<NewArticle>> {
    let (source, slug) = (import::Column::Source, slug::Column::Slug);
    let known = import::Entity::find().filter(source.is_in(articles.iter().map(|one| &one.given.source)));
    let known: Vec<String> = db.column(known, source).await?;
    let taken = slug::Entity::find().filter(slug.is_in(articles.iter().flat_map(NewArticle::slugs)));
    let mut taken: HashSet<Slug> = db.column(taken, slug).await?.into_iter().collect();
    let mut addresses = (Vec::new(), Vec::new());
    for NewArticle { given, texts, .. } in &articles {
        let url = |text: &NewText| SiteUrl::parse(&app.addresses.article(given.kind, &text.locale, &text.slug));
        addresses.extend(texts.iter().filter_map(|text| Some((text.slug.clone(), url(text)?))));
    }
    let met = claims::meet_redirects(db, &addresses.1).await?;
    taken.extend(addresses.0.into_iter().zip(met).filter(|(_, is_met)| *is_met).map(|(slug, _)| slug));
    articles.retain(|one| {
        let is_free = !known.contains(&one.given.source) && !one.slugs().any(|slug| taken.contains(slug));
        taken.extend(one.slugs().cloned());
        is_free
    });
    Ok(articles)
}

/// Returns their ids.
async fn store(app: &App, write: &mut Write, mut articles: Vec<NewArticle>) -> Result<Vec<i64>> {
    let (now, mut authors, mut heads) = (write.now, HashMap::new(), Vec::new());
    for article in &articles {
        let author = &article.given.author;
        if !authors.contains_key(&author.email) {
            authors.insert(author.email.clone(), author.take_over(write).await?);
        }
        heads.push(article.head(authors[&author.email], now));
    }
    let db = write.db();
    let row = |head: &Head| article::ActiveModel { public_since: Set(head.live_at().and(Some(now))), ..head.row() };
    let ids = db.insert_numbered(Vec::from_iter(heads.iter().map(row))).await?;
    heads.iter_mut().zip(&ids).for_each(|(head, &id)| head.id = id);

    let tags = heads.iter().zip(&mut articles).map(|(head, one)| (head, std::mem::take(&mut one.tags))).collect();
    let tags = tags::set_of_new(app, db, tags).await?;
    let events: Vec<_> = heads.iter().zip(&articles).map(|(head, one)| events_of_parts(head.id, one)).collect();
    let terms = search_terms(app, &ids, &articles, tags.iter().map(|own| own.known_ids()).collect());
    let rows = async {
        store_slugs(write, &heads, &articles).await?;
        store_texts(write, &heads, &mut articles).await?;
        store_sources(db, &ids, &articles).await
    };
    index::insert(db, try_join(terms, rows).await?.0).await?;

    let mut urls = announcements::public_urls(app, db, &ids).await?;
    for (((head, article), tags), parts) in heads.iter().zip(&articles).zip(tags).zip(events) {
        let urls = urls.remove(&head.id).filter(|_| head.status == Status::Published);
        let (before, details) = (&article.draft(head.author.id, now), &tags.change_from(Vec::new()));
        let change = HeadChange { before, after: head, details, is_new: true };
        write.act_as(Actor::operator(head.author.id), None);
        for event in change.events(parts, urls.map(|urls| PublicChange { kind: ChangeType::Published, urls })) {
            write.emit(event);
        }
    }
    Ok(ids)
}

fn events_of_parts(id: i64, article: &NewArticle) -> Vec<Event> {
    let saved = article.texts.iter().map(|own| {
        let details = save::differences(None, &own.text, &own.slug, own.is_custom).added("version", 1);
        Event::translation(EventType::TranslationSaved, id, &own.locale).with(details)
    });
    let added = article.old_slugs.iter().map(|(slug, old)| {
        Event::translation(EventType::SlugAdded, id, &old.locale).with(Details::new().added("oldSlug", slug))
    });
    saved.chain(added).collect()
}

async fn store_slugs(write: &Write, heads: &[Head], articles: &[NewArticle]) -> Result<()> {
    let (mut slugs, mut history, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for (head, NewArticle { texts, old_slugs, .. }) in heads.iter().zip(articles) {
        let present = texts.iter().map(|text| (&text.slug, head.status == Status::Published, false));
        let old = old_slugs.iter().map(|(slug, old)| (slug, old.public, old.tombstoned));
        for (slug, public, tombstoned) in present.chain(old).filter(|(slug, ..)| seen.insert(*slug)) {
            let (slug, article_id) = (slug.to_string(), head.id);
            slugs.push(slug::Model { slug, article_id, public, tombstoned, had_both_kinds: false }.into_active_model());
        }
        history.extend(old_slugs.iter().map(|(slug, old)| slug_history::ActiveModel {
            id: NotSet,
            slug: Set(slug.to_string()),
            locale: Set(old.locale.clone()),
            created_at: Set(write.now),
        }));
    }
    write.db().insert_all(slugs).await?;
    write.db().insert_all(history).await
}

/// Finding them takes longer than storing the rows, so other threads do it meanwhile.
fn search_terms<'a>(
    app: &'a App,
    ids: &[i64],
    articles: &[NewArticle],
    tag_ids: Vec<Vec<i64>>,
) -> impl Future<Output = Result<Vec<(i64, Indexed)>>> + use<'a> {
    let mut texts = Vec::new();
    for ((&id, article), tag_ids) in ids.iter().zip(articles).zip(tag_ids) {
        for (slot, NewText { locale, text, .. }) in (0..).zip(&article.texts) {
            texts.push((index::key(id, slot), locale.clone(), text.clone(), tag_ids.clone()));
        }
    }
    let second_half = texts.split_off(texts.len() / 2);
    let halves = [texts, second_half].map(|half| {
        let terms = half.into_iter().map(|(key, locale, text, tags)| (key, index::terms(&locale, &text, None, &tags)));
        app.compute(move || Vec::from_iter(terms))
    });
    async { Ok(try_join_all(halves).await?.into_iter().flatten().collect()) }
}

async fn store_sources(db: &Db, ids: &[i64], articles: &[NewArticle]) -> Result<()> {
    let mut fingerprints = fingerprint::of_all(db, ids).await?;
    let sources = articles.iter().zip(ids).map(|(one, &article_id)| {
        let fingerprint = fingerprints.remove(&article_id).unwrap_or_default();
        import::Model { source: one.given.source.clone(), article_id, fingerprint }.into_active_model()
    });
    db.insert_all(Vec::from_iter(sources)).await
}

async fn store_texts(write: &Write, heads: &[Head], articles: &mut [NewArticle]) -> Result<()> {
    let (db, now) = (write.db(), write.now);
    let (mut rows, mut links, mut originals) = (Vec::<translation::ActiveModel>::new(), Vec::new(), HashMap::new());
    // The originals come first, since the others name their revisions.
    for is_original in [true, false] {
        let (first, mut revisions) = (rows.len(), Vec::new());
        for (head, article) in heads.iter().zip(&mut *articles) {
            for (slot, own) in (0..).zip(&mut article.texts).filter(|(slot, _)| (*slot == 0) == is_original) {
                let text = std::mem::take(&mut own.text);
                media::note_uses(db, head.id, &own.locale, false, &text).await?;
                links.push(std::mem::take(&mut own.links));
                let mut row = save::blank_translation(head.id, &own.locale, slot, now);
                (row.source_id, row.live_at) = (Set(originals.get(&head.id).copied()), Set(head.live_at()));
                save::describe(&mut row, &text, &own.slug, own.is_custom, now);
                revisions.push(save::revision_of(&row, 1, head.author.id, text));
                row.updated_at = Set(own.updated_at.map_or(now, |at| at.min(now)));
                rows.push(row);
            }
        }
        for (row, revision_id) in rows[first..].iter_mut().zip(db.insert_numbered(revisions).await?) {
            row.revision_id = Set(revision_id);
            originals.entry(*row.article_id.as_ref()).or_insert(revision_id);
        }
    }
    let ids = db.insert_numbered(rows).await?;
    text_links::store(db, ids.into_iter().zip(links).collect()).await
}

#[cfg(test)]
#[path = "import_new_test.rs"]
mod tests;
