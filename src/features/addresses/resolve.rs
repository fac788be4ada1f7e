//! Where an address leads, in one hop. In order: a translation's present address, a stored redirect, any other address
//! that fits a template, the longest prefix.

use super::{
    facts::{AddressFacts, Asking, Need, Step},
    loaded::LoadedArticle,
    rule::{Rule, Target},
};
use crate::{
    domain::{Action, Actor, Extras, Fit, Host, Locale, Preference, Result, SiteUrl, Slug, Status, Subject},
    features::{
        App,
        content::{self, Article},
    },
};

/// The longest chain followed. Only prefixes, temporary redirects and targets with a query or fragment leave chains.
pub const MAX_HOPS: usize = 50;

#[derive(Clone, Debug)]
pub enum Answer {
    Current {
        url: String,
        article: Article,
    },
    /// The redirect is not `permanent` if it rests on fallback or on a temporary redirect.
    Moved {
        url: String,
        permanent: bool,
        article: Option<Article>,
    },
    Gone,
}

impl Answer {
    /// The subjects that this answer for `asked` depends on, or none if any change may alter it. That holds for a URL
    /// with parameters: a redirect that has them can take over a present address once its own article is published.
    pub fn subjects(&self, asked: &str) -> Vec<Subject> {
        match self {
            Self::Current { article, .. } if !asked.contains('?') => {
                vec![Subject::Article(article.head.id), Subject::Redirects]
            }
            _ => Vec::new(),
        }
    }
}

/// One step on the way to an answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    Present,
    /// A stored redirect, named by its source.
    Redirect(String),
    /// The redirect in the preceding step is not permanent.
    Temporary,
    /// The chain goes on past [`MAX_HOPS`], so the answer is the address that was reached.
    TooLong,
    Slug,
    /// A slug that was ended, or whose article was deleted.
    Ended,
    Hidden,
    Barred,
    Loop,
}

pub(super) enum Found {
    Article(Box<Reached>),
    /// An address outside the site, or one on it that Perene knows nothing about.
    Address {
        url: SiteUrl,
        permanent: bool,
    },
    Gone,
    /// The chain has looped back to the hop with this index.
    Loop(usize),
}

pub(super) struct Reached {
    pub article: Article,
    /// The locale that the address or the redirect names.
    pub locale: Option<Locale>,
    pub extras: Extras,
    is_current: bool,
    pub permanent: bool,
}

/// The state of one request as it follows redirects.
pub(super) struct Walk<'a> {
    facts: &'a AddressFacts<'a>,
    wanted: &'a Preference,
    /// The key of each rule that is being followed, and the folded path that it met.
    through: Vec<(i64, String)>,
    pub reasons: Vec<Reason>,
}

pub async fn resolve(
    app: &App,
    actor: Actor,
    url: &str,
    locale: Option<&str>,
    asking: Asking,
) -> Result<Option<Answer>> {
    let wanted = Preference::asked(locale, false)?;
    let Some(url) = SiteUrl::parse(url).map(SiteUrl::without_fragment) else { return Ok(None) };
    let mut facts = AddressFacts::new(app, app.store.read(), actor);
    facts.asking = asking;
    if app.addresses.fits(&url).is_empty() {
        facts.read_ahead(&url, wanted.first()).await?;
    }
    facts.settle(|facts| Walk::new(facts, &wanted).answer(&url)).await
}

/// Resolves each of `urls` as a reader would see it.
pub async fn resolve_all(app: &App, urls: &[&str]) -> Result<Vec<Option<Answer>>> {
    let urls: Vec<_> = urls.iter().map(|url| SiteUrl::parse(url).map(SiteUrl::without_fragment)).collect();
    let wanted = Preference::default();
    let answer = |facts: &AddressFacts, url: &Option<SiteUrl>| {
        url.as_ref().map_or(Ok(None), |url| Walk::new(facts, &wanted).answer(url))
    };
    AddressFacts::new(app, app.store.read(), Actor::Anyone).settle_all(&urls, answer).await
}

/// Tells an editor what a reader gets for `url`, and why.
pub async fn explain(app: &App, actor: Actor, url: &SiteUrl) -> Result<(Option<Answer>, Vec<Reason>)> {
    actor.require(Action::SetRedirects)?;
    let (url, wanted) = (url.clone().without_fragment(), Preference::default());
    let work = |facts: &AddressFacts| {
        let mut walk = Walk::new(facts, &wanted);
        Ok((walk.answer(&url)?, walk.reasons))
    };
    AddressFacts::new(app, app.store.read(), Actor::Anyone).settle(work).await
}

impl<'a> Walk<'a> {
    pub fn new(facts: &'a AddressFacts<'a>, wanted: &'a Preference) -> Self {
        Self { facts, wanted, through: Vec::new(), reasons: Vec::new() }
    }

    pub fn answer(&mut self, url: &SiteUrl) -> Step<Option<Answer>> {
        Ok(self.follow(url)?.and_then(|found| found.answer(self.facts.app)))
    }

    pub fn follow(&mut self, url: &SiteUrl) -> Step<Option<Found>> {
        let fits = self.facts.app.addresses.fits(url);
        for fit in &fits {
            if let Some(reached) = self.present(url, fit)? {
                self.reasons.push(Reason::Present);
                return Ok(Some(Found::Article(reached.into())));
            }
        }
        let rules = self.facts.rules_for(url)?;
        let (exact, prefixes) = rules.split_at(rules.partition_point(|rule| !rule.source.is_prefix()));
        if let Some(found) = self.first_of(exact, url)? {
            return Ok(Some(found));
        }
        for fit in &fits {
            if let Some(found) =
                self.by_slug(&fit.slug, fit.locale.as_ref(), self.facts.app.addresses.beside_templates(url))?
            {
                return Ok(Some(found));
            }
        }
        self.first_of(prefixes, url)
    }

    /// Where `rule` sends `url`, to the end of the chain. A rule that leads back to itself gives a loop.
    pub fn apply(&mut self, rule: &Rule, url: &SiteUrl) -> Step<Option<Found>> {
        // A prefix rule may match its own result without looping, if the path has shrunk or the target is fixed.
        let hands_on_rest = matches!(&rule.target, Target::Address(to) if to.is_prefix());
        let is_again = |(key, path): &(i64, String)| {
            *key == rule.key && if hands_on_rest { path.len() <= url.folded.len() } else { *path == url.folded }
        };
        if let Some(hop) = self.through.iter().position(is_again) {
            self.reasons.push(Reason::Loop);
            return Ok(Some(Found::Loop(hop)));
        }
        self.reasons.push(Reason::Redirect(rule.source.to_string()));
        self.reasons.extend((!rule.permanent).then_some(Reason::Temporary));
        let mut found = self.follow_target(rule, url)?;
        match &mut found {
            Some(Found::Article(reached)) => reached.permanent &= rule.permanent,
            Some(Found::Address { permanent, .. }) => *permanent &= rule.permanent,
            _ => {}
        }
        Ok(found)
    }

    fn follow_target(&mut self, rule: &Rule, url: &SiteUrl) -> Step<Option<Found>> {
        let address = |url| Found::Address { url, permanent: true };
        match &rule.target {
            Target::Gone => Ok(Some(Found::Gone)),
            Target::Article { id, locale, extras } => {
                let wanted = locale.clone().map_or_else(|| self.wanted.clone(), Preference::of);
                let extras = extras.clone().carrying(url.extras.clone().without(&rule.source.extras));
                let Some(owner) = self.facts.article(*id)? else { return Ok(None) };
                self.reach(owner, &wanted, locale.clone(), extras)
            }
            Target::Address(target) => {
                let Some(next) = target.for_request(url, &rule.source) else { return Ok(None) };
                if self.facts.app.addresses.as_file(&next).is_some() {
                    return Ok(Some(address(next)));
                }
                if !self.facts.app.addresses.is_on_site(&next) {
                    let is_barred = next
                        .origin
                        .as_deref()
                        .and_then(Host::of_stored)
                        .map_or(Ok(true), |host| self.facts.is_barred(host))?;
                    self.reasons.extend(is_barred.then_some(Reason::Barred));
                    return Ok((!is_barred).then(|| address(next)));
                }
                if self.through.len() == MAX_HOPS {
                    self.reasons.push(Reason::TooLong);
                    return Ok(Some(address(next)));
                }
                self.through.push((rule.key, url.folded.clone()));
                let found = self.follow(&next)?;
                self.through.pop();
                Ok(Some(match found {
                    Some(Found::Article(reached)) => Found::Article(Reached { is_current: false, ..*reached }.into()),
                    found => found.unwrap_or_else(|| address(next)),
                }))
            }
        }
    }

    /// Whether an article could live at this address.
    pub fn fits_a_template(&self, url: &SiteUrl) -> Step<bool> {
        for Fit { locale, .. } in self.facts.app.addresses.fits(url) {
            if locale.map_or(Ok(true), |locale| self.facts.has_language(&locale))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns what the first rule that finds anything leads to. A rule that would loop is skipped.
    fn first_of(&mut self, rules: &[&Rule], url: &SiteUrl) -> Step<Option<Found>> {
        for rule in rules {
            match self.apply(rule, url)? {
                Some(Found::Loop(hop)) if hop == self.through.len() => {}
                None => {}
                found => return Ok(found),
            }
        }
        Ok(None)
    }

    fn present(&self, url: &SiteUrl, fit: &Fit) -> Step<Option<Reached>> {
        let Some((owner, _)) = self.owner(&fit.slug, fit.locale.as_ref())?.filter(|(owner, _)| owner.is_visible) else {
            return Ok(None);
        };
        let addresses = &self.facts.app.addresses;
        let is_at = |text: &content::Translation| {
            (text.slug == fit.slug).then(|| addresses.compare(url, &text.url(self.facts.app))).flatten()
        };
        // Where the address could be another language's too, the wanted ones go first.
        let is_sure = fit.locale.is_some() && (self.wanted.first().is_none() || addresses.fits(url).len() == 1);
        let wanted = fit.locale.clone().filter(|_| is_sure).map_or_else(|| self.wanted.clone(), Preference::of);
        let Some(mut article) = serve(owner, &wanted)? else { return Ok(None) };
        let mut spelling = is_at(&article.text);
        if spelling.is_none() && !is_sure {
            let all = owner.has_all_texts.then_some(&owner.texts).ok_or(Need::Article(owner.head.id))?;
            let sharing: Vec<_> = all.iter().filter(|text| is_at(text).is_some()).cloned().collect();
            if let Some(text) =
                sharing.first().and_then(|first| wanted.choose(&sharing, |text| &text.locale, &first.locale))
            {
                (spelling, article.text) = (is_at(text), text.clone());
            }
        }
        Ok(spelling.map(|is_current| {
            let (locale, extras) = (Some(article.text.locale.clone()), addresses.beside_templates(url));
            Reached { article: article.at_its_address(), locale, extras, is_current, permanent: true }
        }))
    }

    /// Where a present or old `slug` leads, in the `locale` that its address names, else in the wanted one, else in its own.
    pub fn by_slug(&mut self, slug: &Slug, locale: Option<&Locale>, extras: Extras) -> Step<Option<Found>> {
        let Some((owner, tombstoned)) = self.owner(slug, locale)? else { return Ok(None) };
        let wanted = match locale {
            Some(locale) => {
                let wanted = Preference::of(locale.clone());
                let is_own = serve(owner, &wanted)?.is_some_and(|article| article.text.locale == *locale);
                // An address that was public keeps answering when the site's last text in its language has gone.
                if !is_own && !self.facts.has_language(locale)? && !self.facts.history(slug)?.contains(locale) {
                    return Ok(None);
                }
                wanted
            }
            None if self.wanted.first().is_some() => self.wanted.clone(),
            None => match owner.texts.iter().find(|text| text.slug == *slug) {
                Some(holder) => Preference::of(holder.locale.clone()),
                None if !owner.has_all_texts => return Err(Need::Article(owner.head.id)),
                None => self.facts.history(slug)?.first().cloned().map(Preference::of).unwrap_or_default(),
            },
        };
        if tombstoned {
            self.reasons.push(Reason::Ended);
            return Ok(Some(Found::Gone));
        }
        self.reasons.push(Reason::Slug);
        self.reach(owner, &wanted, wanted.first().cloned(), extras)
    }

    fn reach(
        &mut self,
        owner: &LoadedArticle,
        wanted: &Preference,
        locale: Option<Locale>,
        extras: Extras,
    ) -> Step<Option<Found>> {
        if owner.head.status == Status::Deleted {
            self.reasons.push(Reason::Ended);
            return Ok(Some(Found::Gone));
        }
        if !owner.is_visible {
            self.reasons.push(Reason::Hidden);
            return Ok(None);
        }
        let Some(article) = serve(owner, wanted)? else { return Ok(None) };
        let permanent = wanted.is_met_by(&article.text.locale);
        Ok(Some(Found::Article(Reached { article, locale, extras, is_current: false, permanent }.into())))
    }

    /// The article that has or had `slug`, and whether that slug is tombstoned.
    fn owner(&self, slug: &Slug, locale: Option<&Locale>) -> Step<Option<(&'a LoadedArticle, bool)>> {
        let Some(slug) = self.facts.slug(slug, locale.or(self.wanted.first()))? else { return Ok(None) };
        Ok(self.facts.article(slug.article_id)?.map(|owner| (owner, slug.tombstoned)))
    }
}

impl Found {
    pub fn answer(self, app: &App) -> Option<Answer> {
        Some(match self {
            Self::Article(reached) => match *reached {
                Reached { article, is_current: true, .. } => Answer::Current { url: article.text.url(app), article },
                Reached { article, extras, permanent, .. } => {
                    Answer::Moved { url: with_extras(article.text.url(app), extras), permanent, article: Some(article) }
                }
            },
            Self::Address { url, permanent } => {
                Answer::Moved { url: app.addresses.absolute(&url), permanent, article: None }
            }
            Self::Gone => Answer::Gone,
            Self::Loop(_) => return None,
        })
    }
}

/// Serves `article`, or returns `None` if a strict preference fits none of its languages.
fn serve(article: &LoadedArticle, wanted: &Preference) -> Step<Option<Article>> {
    match article.serve(wanted) {
        None if !article.has_all_texts => Err(Need::Article(article.head.id)),
        served => Ok(served),
    }
}

fn with_extras(address: String, extras: Extras) -> String {
    let own = (extras != Extras::default()).then(|| SiteUrl::parse(&address)).flatten();
    own.map_or(address, |own| SiteUrl { extras: own.extras.clone().carrying(extras), ..own }.to_string())
}
