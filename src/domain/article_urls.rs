//! The templates that say where the front end shows an article.

use std::{fmt, str::FromStr};

use super::{BaseUrl, Extras, Fit, Kind, Locale, Problem, SiteUrl, Slug, template::Template, web_url};

const DEFAULT_PATH: &str = "/articles/by-slug/{slug}";

/// One setting: a general template, and those that override it for a locale.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ArticleUrls {
    general: Option<String>,
    by_locale: Vec<(Locale, String)>,
}

/// The templates of posts and of pages that were in use together.
#[derive(Clone, Debug)]
pub struct Templates {
    /// The id under which they are stored, or 0.
    pub id: i64,
    posts: ArticleUrls,
    pages: ArticleUrls,
    /// Data has no address on the site, and is at Perene's own route.
    data: ArticleUrls,
    /// Every template parsed, with the posts' general one first.
    parsed: Vec<Template>,
    /// The pages' templates, cut off where the home page is.
    homes: Vec<Template>,
}

impl Templates {
    pub fn new(id: i64, public: &BaseUrl, mut posts: ArticleUrls, mut pages: ArticleUrls) -> Self {
        let own_route = public.join(&format!("{DEFAULT_PATH}?locale={{locale}}"));
        posts.general.get_or_insert(own_route.clone());
        let data = ArticleUrls { general: Some(own_route), by_locale: Vec::new() };
        if pages.general.is_none() {
            let inherited = posts.by_locale.iter().filter(|(locale, _)| pages.of(locale).is_none()).cloned().collect();
            pages = ArticleUrls { general: posts.general.clone(), by_locale: [pages.by_locale, inherited].concat() };
        }
        let parse = |(locale, text): (Option<&Locale>, &str)| Template::parse(text, locale.cloned());
        let own = pages.all().filter(|one| posts.all().all(|other| other != *one));
        let parsed = posts.all().chain(own).filter_map(parse).collect();
        let homes = pages.all().filter_map(|(locale, text)| parse((locale, home_of(text)?))).collect();
        Self { id, posts, pages, data, parsed, homes }
    }

    pub fn of(&self, kind: Kind) -> &ArticleUrls {
        match kind {
            Kind::Post => &self.posts,
            Kind::Page => &self.pages,
            Kind::Data => &self.data,
        }
    }

    pub fn address(&self, kind: Kind, locale: &Locale, slug: &Slug) -> String {
        let template = self.of(kind).of(locale).unwrap_or_default();
        template.replace("{locale}", locale.as_str()).replace("{slug}", &slug.encoded())
    }

    /// The home page's own address, where the template has room for one.
    pub fn home(&self, locale: &Locale) -> Option<String> {
        Some(home_of(self.pages.of(locale)?)?.replace("{locale}", locale.as_str()))
    }

    /// The ways to read `url` as an article's address: the shortest slugs first, and then those without a locale.
    /// A host of the site uses only its own templates.
    pub fn fits(&self, url: &SiteUrl) -> Vec<Fit> {
        let mut fits = Vec::new();
        for fit in self.for_host(&self.parsed, url).flat_map(|template| template.fits(url)) {
            if !fits.contains(&fit) {
                fits.push(fit);
            }
        }
        fits.sort_by_key(|fit| (fit.slug.depth(), fit.locale.is_some()));
        fits
    }

    /// The locale, if any, of each way to read `url` as the home page's address.
    pub fn home_fits(&self, url: &SiteUrl) -> Vec<Option<Locale>> {
        self.for_host(&self.homes, url).flat_map(|template| template.bind(url)).map(|(_, locale)| locale).collect()
    }

    pub fn has_host(&self, url: &SiteUrl) -> bool {
        self.parsed.iter().any(|template| template.has_host(url))
    }

    /// The hosts of the site, with their ports, and with `{locale}` where a template has it.
    pub fn hosts(&self) -> impl Iterator<Item = &str> {
        self.parsed.iter().filter_map(|template| template.pattern.host())
    }

    /// The query and fragment of `url`, without the parameters that belong to a template.
    pub fn extras_of(&self, url: &SiteUrl) -> Extras {
        self.parsed.iter().fold(url.extras.clone(), |extras, template| extras.without(&template.pattern.extras))
    }

    /// The most bytes that an article's address has beside its slug, give or take a locale.
    pub fn longest(&self) -> usize {
        self.posts.all().chain(self.pages.all()).map(|(_, template)| template.len()).max().unwrap_or_default()
    }

    /// The scheme and host against which a bare path is resolved.
    pub(super) fn origin(&self) -> String {
        let general = self.posts.general.as_deref().unwrap_or_default().replace("{locale}", "en");
        SiteUrl::parse(&general).and_then(|url| url.origin).unwrap_or_default()
    }

    fn for_host<'a>(
        &self,
        templates: &'a [Template],
        url: &'a SiteUrl,
    ) -> impl Iterator<Item = &'a Template> + use<'a> {
        let has_host = self.has_host(url);
        templates.iter().filter(move |template| !has_host || template.has_host(url))
    }
}

/// A template up to the last slash before its slug. There is none for Perene's own route, or a slug outside the path.
fn home_of(template: &str) -> Option<&str> {
    let (before, _) = template.split_once("{slug}").filter(|_| !template.contains(DEFAULT_PATH))?;
    let is_in_path = before.matches('/').count() > 2 && !before.contains(['?', '#']);
    before.rfind('/').filter(|_| is_in_path).map(|slash| &before[..=slash])
}

impl ArticleUrls {
    /// Whether every address is Perene's own route, and none a front end's.
    pub fn is_default(&self) -> bool {
        self.all().all(|(_, template)| template.contains(DEFAULT_PATH))
    }

    fn of(&self, locale: &Locale) -> Option<&str> {
        let own = self.by_locale.iter().find(|(key, _)| key == locale).map(|(_, template)| template.as_str());
        own.or(self.general.as_deref())
    }

    fn all(&self) -> impl Iterator<Item = (Option<&Locale>, &str)> {
        let own = self.by_locale.iter().map(|(locale, text)| (Some(locale), text.as_str()));
        self.general.iter().map(|text| (None, text.as_str())).chain(own)
    }
}

impl fmt::Display for ArticleUrls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = self.all().map(|(locale, text)| locale.map_or(text.into(), |locale| format!("{locale}={text}")));
        f.write_str(&Vec::from_iter(entries).join(" "))
    }
}

impl FromStr for ArticleUrls {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut urls = Self::default();
        for entry in text.split_whitespace() {
            match entry.split_once('=').filter(|(locale, _)| !locale.contains(':')) {
                Some((locale, own)) => {
                    let locale = Locale::parse(locale).map_err(|error| Problem::from(error).to_string())?;
                    urls.by_locale.push((locale, template(own)?));
                }
                None if urls.general.is_none() => urls.general = Some(template(entry)?),
                None => return Err("give one general address; start each further one with its locale and `=`".into()),
            }
        }
        Ok(urls)
    }
}

fn template(text: &str) -> Result<String, String> {
    check_placeholders(text, &["{slug}", "{locale}"])?;
    // Serialising encodes what the operator typed in other scripts, and the braces with it.
    web_url(text)
        .map(|url| url.as_str().replace("%7Bslug%7D", "{slug}").replace("%7Blocale%7D", "{locale}"))
        .filter(|template| template.contains("{slug}"))
        .ok_or_else(|| {
            format!("`{text}` must be a web address with {{slug}}, such as https://example.com/blog/{{slug}}")
        })
}

/// Refuses a template with a placeholder that is not `known`, since every address would have it unfilled.
pub fn check_placeholders(template: &str, known: &[&str]) -> Result<(), String> {
    let rest = known.iter().fold(template.to_owned(), |rest, name| rest.replace(name, ""));
    let Some(start) = rest.find(['{', '}']) else { return Ok(()) };
    let unknown = rest[start..].split_inclusive(['}', '/']).next().unwrap_or_default();
    Err(format!("{unknown} is no placeholder. This template knows only {}", known.join(" and ")))
}
