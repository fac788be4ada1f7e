//! Where an address leads, in one hop. In order: a translation's present address, a stored redirect, the home page, any
//! other address that fits a template, the longest prefix, an earlier template.

use super::{
    facts::{AddressFacts, Need, Step},
    loaded::LoadedArticle,
    rule::{Rule, Target},
};
use crate::{
    domain::{Extras, Fit, Host, Kind, Locale, Preference, SiteUrl, Slug, Status, Subject, Templates},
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
    /// The redirect is not `permanent` if it rests on fallback, on a temporary redirect, or on which page is the home.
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
    /// The address is a front page of the site, but not that of a language which the home page has.
    Home,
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
    /// Whether the answer came from the address's own slug, and not from a redirect.
    pub is_by_slug: bool,
}

impl<'a> Walk<'a> {
    pub fn new(facts: &'a AddressFacts<'a>, wanted: &'a Preference) -> Self {
        Self { facts, wanted, through: Vec::new(), reasons: Vec::new(), is_by_slug: false }
    }

    pub fn answer(&mut self, url: &SiteUrl) -> Step<Option<Answer>> {
        Ok(self.follow(url)?.and_then(|found| found.answer(self.facts.app)))
    }

    pub fn follow(&mut self, url: &SiteUrl) -> Step<Option<Found>> {
        let addresses = &self.facts.app.addresses;
        let fits = addresses.fits(url);
        for fit in &fits {
            let is_only = fits.iter().filter(|other| other.slug == fit.slug).count() == 1;
            if let Some(reached) = self.present(url, fit, is_only)? {
                self.reasons.push(Reason::Present);
                return Ok(Some(Found::Article(reached.into())));
            }
        }
        let (home, mut rules) = (self.at_home(url)?, self.facts.rules_for(url)?);
        rules.retain(|rule| home.is_none() || !rule.source.extras.parameters.is_empty());
        let (exact, prefixes) = rules.split_at(rules.partition_point(|rule| !rule.source.is_prefix()));
        if let Some(found) = self.first_of(exact, url)? {
            return Ok(Some(found));
        }
        if let Some(reached) = home {
            self.reasons.push(Reason::Present);
            return Ok(Some(Found::Article(reached.into())));
        }
        if let Some(found) = self.by_templates(url, &addresses.templates, fits)? {
            return Ok(Some(found));
        }
        if let Some(found) = self.first_of(prefixes, url)? {
            return Ok(Some(found));
        }
        for earlier in &addresses.earlier {
            if let Some(found) = self.by_templates(url, earlier, earlier.fits(url))? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Where `url` leads by the slugs that it `fits` under `templates`, or else as a front page of the site.
    fn by_templates(&mut self, url: &SiteUrl, templates: &Templates, fits: Vec<Fit>) -> Step<Option<Found>> {
        let is_root = url.folded.is_empty() && fits.is_empty();
        for fit in self.likeliest_first(url, fits)? {
            if let Some(found) = self.by_slug(&fit.slug, fit.locale.as_ref(), templates.extras_of(url))? {
                self.is_by_slug = self.through.is_empty();
                return Ok(Some(found));
            }
        }
        for locale in templates.home_fits(url).into_iter().chain(is_root.then_some(None)) {
            if let Some(home) = self.facts.home()?
                && locale.as_ref().map_or(Ok(true), |locale| self.facts.has_language(locale))?
                && let Some(article) = serve(home, &locale.clone().map_or_else(|| self.wanted.clone(), Preference::of))?
            {
                self.reasons.push(Reason::Home);
                let reached =
                    Reached { article, locale, extras: templates.extras_of(url), is_current: false, permanent: false };
                return Ok(Some(Found::Article(reached.into())));
            }
        }
        Ok(None)
    }

    /// Where `url` can be read as the slugs of several articles, puts first the one that really had this address.
    fn likeliest_first(&self, url: &SiteUrl, fits: Vec<Fit>) -> Step<Vec<Fit>> {
        let mut owned = Vec::new();
        for fit in fits {
            owned.extend(self.owner_at(&fit)?.map(|_| (false, fit)));
        }
        if owned.iter().any(|(_, fit)| fit.slug != owned[0].1.slug) {
            for (was_elsewhere, fit) in &mut owned {
                let mut own = self.facts.addresses_of(&fit.slug)?.iter();
                *was_elsewhere = own.all(|address| self.facts.app.addresses.compare(url, address).is_none());
            }
            owned.sort_by_key(|(was_elsewhere, _)| *was_elsewhere);
        }
        Ok(owned.into_iter().map(|(_, fit)| fit).collect())
    }

    /// The home page, if `url` is its present address in some language.
    fn at_home(&self, url: &SiteUrl) -> Step<Option<Reached>> {
        let templates = &self.facts.app.addresses.templates;
        if templates.home_fits(url).is_empty() {
            return Ok(None);
        }
        Ok(self.facts.home()?.and_then(|home| {
            let (text, is_current) = self.best_at(url, &home.texts, self.wanted)?;
            let article = Article::served(home.head.clone(), text.clone(), self.wanted).at_its_address();
            Some(Reached {
                article,
                locale: Some(text.locale.clone()),
                extras: templates.extras_of(url),
                is_current,
                permanent: true,
            })
        }))
    }

    /// The best of the `texts` whose address is `url`, and whether it is spelled alike.
    fn best_at<'t>(
        &self,
        url: &SiteUrl,
        texts: &'t [content::Translation],
        wanted: &Preference,
    ) -> Option<(&'t content::Translation, bool)> {
        let app = self.facts.app;
        let sharing =
            Vec::from_iter(texts.iter().filter_map(|text| Some((text, app.addresses.compare(url, &text.url(app))?))));
        wanted.choose(&sharing, |(text, _)| &text.locale, &sharing.first()?.0.locale).copied()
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

    /// The translation whose present address is `url`. `is_only` says that no other fit has the same slug.
    fn present(&self, url: &SiteUrl, fit: &Fit, is_only: bool) -> Step<Option<Reached>> {
        let Some(owner) = self.owner_at(fit)?.filter(|owner| owner.is_visible) else {
            return Ok(None);
        };
        let addresses = &self.facts.app.addresses;
        let is_at = |text: &content::Translation| {
            (text.slug == fit.slug).then(|| addresses.compare(url, &text.url(self.facts.app))).flatten()
        };
        // Where the address could be another language's too, the wanted ones go first.
        let is_sure = fit.locale.is_some() && (self.wanted.first().is_none() || is_only);
        let wanted = fit.locale.clone().filter(|_| is_sure).map_or_else(|| self.wanted.clone(), Preference::of);
        let Some(mut article) = serve(owner, &wanted)? else { return Ok(None) };
        let mut spelling = is_at(&article.text);
        if spelling.is_none() && !is_sure {
            let all = owner.has_all_texts.then_some(&owner.texts).ok_or(Need::Article(owner.head.id))?;
            if let Some((text, _)) = self.best_at(url, all, &wanted) {
                (spelling, article.text) = (is_at(text), text.clone());
            }
        }
        Ok(spelling.map(|is_current| {
            let (locale, extras) = (Some(article.text.locale.clone()), addresses.templates.extras_of(url));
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
        let is_at_home = owner.head.is_home && self.facts.app.addresses.templates.home(&article.text.locale).is_some();
        let permanent = wanted.is_met_by(&article.text.locale) && !is_at_home;
        Ok(Some(Found::Article(Reached { article, locale, extras, is_current: false, permanent }.into())))
    }

    /// The article whose slug an address holds. Data has a slug, and no address.
    fn owner_at(&self, fit: &Fit) -> Step<Option<&'a LoadedArticle>> {
        Ok(self
            .owner(&fit.slug, fit.locale.as_ref())?
            .map(|(owner, _)| owner)
            .filter(|owner| owner.head.kind != Kind::Data))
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
