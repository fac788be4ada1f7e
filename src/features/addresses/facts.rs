//! What has been read from the database so far about some addresses.
//!
//! Resolving is done by plain functions of these facts, which return what they still [`Need`]. The needs of many
//! addresses are read together, so statements grow with the length of a chain, not with the number of addresses.

use std::collections::{HashMap, HashSet};

use entity::{redirect, redirect_stem, slug, slug_history, translation};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, SelectExt};

use super::{
    ahead, known,
    loaded::{Likeliest, LoadedArticle, LoadedArticles, LongParts, OwnedSlug},
    rule::Rule,
};
use crate::{
    domain::{Actor, EditScope, Host, Locale, Result, SiteUrl, Slug},
    features::{App, conditions, destinations::hosts},
    store::{Db, VALUES_IN_STATEMENT, padded},
};

pub type Step<T> = Result<T, Need>;

pub enum Need {
    /// A slug, with the locale that is likely to be served.
    Slug(Slug, Option<Locale>),
    /// An article with all its texts.
    Article(i64),
    Rules(Vec<i64>),
    Stems(Vec<i64>),
    History(Slug),
    Addresses(Slug),
    Home,
    Language(Locale),
    Host(Host),
}

/// How a request asks for one address.
#[derive(Clone, Copy, Default)]
pub struct Asking {
    pub parts: LongParts,
    /// Whether the request has nothing else to do, so that it can read for other requests without delaying them.
    pub is_alone: bool,
}

pub struct AddressFacts<'a> {
    pub app: &'a App,
    db: &'a Db,
    actor: Actor,
    pub asking: Asking,
    slugs: HashMap<Slug, Option<OwnedSlug>>,
    articles: HashMap<i64, Option<LoadedArticle>>,
    /// The redirect rules by source key. A rule that a write has put here is not read again.
    pub rules: HashMap<i64, Option<Rule>>,
    /// For each stem key, whether a longer redirect source begins with that stem.
    stems: HashMap<i64, bool>,
    /// The locales that gave up each slug, the last one first.
    history: HashMap<Slug, Vec<Locale>>,
    /// Every address that each slug has or had.
    addresses: HashMap<Slug, Vec<String>>,
    /// The id of the home page, once that has been read.
    home: Option<Option<i64>>,
    languages: HashMap<Locale, bool>,
    barred: HashMap<Host, bool>,
}

impl<'a> AddressFacts<'a> {
    pub fn new(app: &'a App, db: &'a Db, actor: Actor) -> Self {
        Self {
            app,
            db,
            actor,
            asking: Asking::default(),
            slugs: HashMap::new(),
            articles: HashMap::new(),
            rules: HashMap::new(),
            stems: HashMap::new(),
            history: HashMap::new(),
            addresses: HashMap::new(),
            home: None,
            languages: HashMap::new(),
            barred: HashMap::new(),
        }
    }

    /// Prefetches the rules and articles for one address that fits no template. Call it before any other read.
    pub async fn read_ahead(&mut self, url: &SiteUrl, locale: Option<&Locale>) -> Result<()> {
        let Ok(keys) = self.keys_for(url) else { return Ok(()) };
        if let Some(few) = padded::<{ ahead::KEYS }, _>(&keys).filter(|_| self.actor.edit_scope() == EditScope::None) {
            let slug = Slug::from_stored(url.folded.rsplit('/').next().unwrap_or_default().into());
            let (rules, owners) =
                ahead::read(self.db, few, &slug, Likeliest { locale, parts: self.asking.parts }).await?;
            self.learn_rules(&keys, rules);
            self.learn(owners, vec![slug], &[]);
        }
        Ok(())
    }

    pub async fn settle<T>(&mut self, work: impl Fn(&Self) -> Step<T>) -> Result<T> {
        loop {
            match work(self) {
                Ok(done) => return Ok(done),
                Err(Need::Slug(slug, locale)) => self.read_slug(slug, locale.as_ref()).await?,
                Err(other) => Box::pin(self.read(vec![other])).await?,
            }
        }
    }

    /// Runs `work` on each item, reading what they need together, and returns the outcomes in the items' order.
    pub async fn settle_all<I, T>(&mut self, items: &[I], work: impl Fn(&Self, &I) -> Step<T>) -> Result<Vec<T>> {
        let mut outcomes: Vec<Option<T>> = items.iter().map(|_| None).collect();
        loop {
            let mut needs = Vec::new();
            for (item, outcome) in items.iter().zip(&mut outcomes).filter(|(_, outcome)| outcome.is_none()) {
                *outcome = work(self, item).map_err(|need| needs.push(need)).ok();
            }
            if needs.is_empty() {
                return Ok(outcomes.into_iter().flatten().collect());
            }
            self.read(needs).await?;
        }
    }

    pub fn slug(&self, slug: &Slug, likely: Option<&Locale>) -> Step<Option<OwnedSlug>> {
        self.slugs.get(slug).copied().ok_or_else(|| Need::Slug(slug.clone(), likely.cloned()))
    }

    pub fn article(&self, id: i64) -> Step<Option<&LoadedArticle>> {
        self.articles.get(&id).map(Option::as_ref).ok_or(Need::Article(id))
    }

    /// The rules that match `url`, most specific first: exact ones by their parameters, then prefixes by length.
    pub fn rules_for(&self, url: &SiteUrl) -> Step<Vec<&Rule>> {
        let stored = all_of(&self.rules, &self.keys_for(url)?).map_err(Need::Rules)?;
        let mut rules: Vec<_> = stored.into_iter().flatten().filter(|rule| url.matches(&rule.source)).collect();
        rules.sort_by_key(|Rule { source, key, .. }| {
            std::cmp::Reverse((!source.is_prefix(), source.extras.parameters.len(), source.depth(), *key))
        });
        Ok(rules)
    }

    /// The rule that is stored for exactly this source.
    pub fn rule(&self, source: &SiteUrl) -> Step<Option<&Rule>> {
        self.rules.get(&source.key()).map(Option::as_ref).ok_or_else(|| Need::Rules(vec![source.key()]))
    }

    /// Sets or clears the rule of `source` in memory, and returns the earlier one. [`Self::rule`] must have read it.
    pub fn put(&mut self, source: &SiteUrl, rule: Option<Rule>) -> Option<Rule> {
        self.stems.extend(source.stem_keys().into_iter().map(|key| (key, true)));
        self.rules.insert(source.key(), rule).flatten()
    }

    /// The keys of the sources that `url` could match.
    fn keys_for(&self, url: &SiteUrl) -> Step<Vec<i64>> {
        let stems_among =
            |keys: &[i64]| Ok(all_of(&self.stems, keys).map_err(Need::Stems)?.into_iter().copied().collect());
        Ok(url.exact_keys(stems_among)?.into_iter().chain(url.prefix_keys()).collect())
    }

    pub fn history(&self, slug: &Slug) -> Step<&[Locale]> {
        self.history.get(slug).map(Vec::as_slice).ok_or_else(|| Need::History(slug.clone()))
    }

    pub fn addresses_of(&self, slug: &Slug) -> Step<&[String]> {
        self.addresses.get(slug).map(Vec::as_slice).ok_or_else(|| Need::Addresses(slug.clone()))
    }

    /// The home page with all its texts, if the caller can see it.
    pub fn home(&self) -> Step<Option<&LoadedArticle>> {
        let Some(id) = self.home.ok_or(Need::Home)? else { return Ok(None) };
        match self.article(id)? {
            Some(home) if !home.has_all_texts => Err(Need::Article(id)),
            home => Ok(home.filter(|home| home.is_visible)),
        }
    }

    /// Whether a published article has exactly this locale.
    pub fn has_language(&self, locale: &Locale) -> Step<bool> {
        self.languages.get(locale).copied().ok_or_else(|| Need::Language(locale.clone()))
    }

    pub fn is_barred(&self, host: Host) -> Step<bool> {
        self.barred.get(&host).copied().ok_or(Need::Host(host))
    }

    /// Reads only the likeliest text of the slug's article, which is all that most requests need.
    async fn read_slug(&mut self, slug: Slug, locale: Option<&Locale>) -> Result<()> {
        let Self { app, db, actor, asking: Asking { parts, is_alone }, .. } = *self;
        let gathering = is_alone.then_some(&app.slug_look_ups);
        let found = LoadedArticles::of_slug(db, actor, &slug, Likeliest { locale, parts }, gathering).await?;
        self.learn(found, vec![slug], &[]);
        Ok(())
    }

    async fn read(&mut self, needs: Vec<Need>) -> Result<()> {
        let Self { app, db, actor, .. } = *self;
        let (mut slugs, mut ids, mut keys) = (HashSet::new(), HashSet::new(), HashSet::new());
        let (mut old_slugs, mut languages, mut hosts) = (HashSet::new(), HashSet::new(), HashSet::new());
        let (mut stems, mut located) = (HashSet::new(), HashSet::new());
        for need in needs {
            match need {
                Need::Slug(slug, _) => _ = slugs.insert(slug),
                Need::Article(id) => _ = ids.insert(id),
                Need::Rules(own) => keys.extend(own),
                Need::Stems(own) => stems.extend(own),
                Need::History(slug) => _ = old_slugs.insert(slug),
                Need::Addresses(slug) => _ = located.insert(slug),
                Need::Home if self.home.is_some() => {}
                Need::Home => {
                    let found = LoadedArticles::matching(db, actor, conditions::is_home()).await?;
                    self.home = Some(found.articles.keys().next().copied());
                    self.learn(found, Vec::new(), &[]);
                }
                Need::Language(locale) => _ = languages.insert(locale),
                Need::Host(host) => _ = hosts.insert(host),
            }
        }
        for slugs in Vec::from_iter(slugs).chunks(VALUES_IN_STATEMENT) {
            self.learn(LoadedArticles::of_slugs(db, actor, slugs).await?, slugs.to_vec(), &[]);
        }
        for ids in Vec::from_iter(ids).chunks(VALUES_IN_STATEMENT) {
            self.learn(LoadedArticles::of_ids(db, actor, ids).await?, Vec::new(), ids);
        }
        for keys in Vec::from_iter(keys).chunks(VALUES_IN_STATEMENT) {
            let rows = redirect::Entity::find().filter(redirect::Column::SourceKey.is_in(keys.iter().copied()));
            self.learn_rules(keys, rows.all(db).await?);
        }
        for keys in Vec::from_iter(stems).chunks(VALUES_IN_STATEMENT) {
            let key = redirect_stem::Column::Key;
            let stored = db.column(redirect_stem::Entity::find().filter(key.is_in(keys.iter().copied())), key).await?;
            self.stems.extend(keys.iter().map(|&key| (key, false)).chain(stored.into_iter().map(|key| (key, true))));
        }
        for slugs in Vec::from_iter(old_slugs).chunks(VALUES_IN_STATEMENT) {
            self.history.extend(slugs.iter().map(|slug| (slug.clone(), Vec::new())));
            let entries = slug_history::Entity::find().filter(slug_history::Column::Slug.is_in(slugs));
            for entry in entries.order_by_desc(slug_history::Column::Id).all(db).await? {
                self.history.entry(Slug::from_stored(entry.slug)).or_default().push(entry.locale);
            }
        }
        for slugs in Vec::from_iter(located).chunks(VALUES_IN_STATEMENT) {
            self.addresses.extend(slugs.iter().map(|slug| (slug.clone(), Vec::new())));
            for one in known::addresses(app, db, slug::Column::Slug.is_in(slugs)).await? {
                self.addresses.entry(one.slug).or_default().push(one.url);
            }
        }
        for locale in languages {
            let live = translation::Entity::find().filter(translation::Column::LiveAt.is_not_null());
            let is_there = live.filter(translation::Column::Locale.eq(&locale)).exists(db).await?;
            self.languages.insert(locale, is_there);
        }
        for own in Vec::from_iter(&hosts).chunks(VALUES_IN_STATEMENT / 10) {
            let barred = hosts::barred_among(app, db, own).await?;
            self.barred.extend(own.iter().map(|&host| (host.clone(), barred.contains(host))));
        }
        Ok(())
    }

    fn learn(&mut self, found: LoadedArticles, slugs: Vec<Slug>, ids: &[i64]) {
        for slug in slugs {
            let owned = found.slugs.get(&slug).copied();
            self.slugs.insert(slug, owned);
        }
        self.articles.extend(ids.iter().map(|&id| (id, None)));
        self.articles.extend(found.articles.into_iter().map(|(id, owner)| (id, Some(owner))));
    }

    fn learn_rules(&mut self, keys: &[i64], rows: Vec<redirect::Model>) {
        let mut found: HashMap<_, _> = rows.into_iter().filter_map(Rule::read).map(|rule| (rule.key, rule)).collect();
        for key in keys {
            self.rules.entry(*key).or_insert_with(|| found.remove(key));
        }
    }
}

/// The value of each key, or else the keys that are not known yet.
fn all_of<'a, V>(facts: &'a HashMap<i64, V>, keys: &[i64]) -> Result<Vec<&'a V>, Vec<i64>> {
    let values = keys.iter().map(|key| facts.get(key)).collect::<Option<_>>();
    values.ok_or_else(|| keys.iter().copied().filter(|key| !facts.contains_key(key)).collect())
}
