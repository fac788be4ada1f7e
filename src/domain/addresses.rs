//! The public addresses of short links and articles, which never come from a request.

use std::str::FromStr;

use url::Url;

use super::{Extras, Fit, Host, Kind, Locale, Problem, ShortCode, SiteUrl, Slug, media, message, template::Template};

#[derive(Clone, Debug)]
pub struct Addresses {
    pub public: BaseUrl,
    pub media: BaseUrl,
    /// The base URLs of the additional short-link domains, by host.
    link_bases: Vec<(Host, BaseUrl)>,
    articles: ArticleUrls,
    pages: ArticleUrls,
    preview: Option<String>,
    /// The parsed templates of both posts and pages, with the posts' general template first.
    templates: Vec<Template>,
    /// The scheme and host against which a bare path is resolved.
    origin: String,
}

/// An `http` or `https` address to which paths are added.
#[derive(Clone, Debug)]
pub struct BaseUrl(Url);

/// Templates for where the front end shows an article.
#[derive(Clone, Debug, Default)]
pub struct ArticleUrls {
    general: Option<String>,
    by_locale: Vec<(Locale, String)>,
}

impl Addresses {
    pub fn new(
        public: BaseUrl,
        media: BaseUrl,
        mut articles: ArticleUrls,
        pages: ArticleUrls,
        preview: Option<String>,
    ) -> Self {
        let general = articles.general.get_or_insert_with(|| public.join("/articles/by-slug/{slug}?locale={locale}"));
        let origin = SiteUrl::parse(&general.replace("{locale}", "en")).and_then(|url| url.origin).unwrap_or_default();
        let templates = articles
            .all()
            .chain(pages.all())
            .filter_map(|(locale, text)| Template::parse(text, locale.cloned()))
            .collect();
        Self { public, media, link_bases: Vec::new(), articles, pages, preview, templates, origin }
    }

    pub fn preview(&self, token: &str, locale: &Locale) -> String {
        let template =
            self.preview.clone().unwrap_or_else(|| self.public.join("/articles/preview/{token}?locale={locale}"));
        template.replace("{token}", token).replace("{locale}", locale.as_str())
    }

    pub fn with_link_domains(mut self, bases: &[BaseUrl]) -> Self {
        for base in bases {
            if !self.link_domains().contains(&base.host()) {
                self.link_bases.push((base.host(), base.clone()));
            }
        }
        self
    }

    /// The hosts that serve short links, with the public URL's host first.
    pub fn link_domains(&self) -> Vec<Host> {
        [self.public.host()].into_iter().chain(self.link_bases.iter().map(|(host, _)| host.clone())).collect()
    }

    /// Parses a named link domain into its stored form, which is empty for the public URL's host.
    pub fn link_domain(&self, named: Option<&str>) -> Result<&str, Problem> {
        match named.map(Host::parse) {
            None => Ok(""),
            Some(Ok(host)) if self.link_domains().contains(&host) => Ok(self.link_domain_of_request(host.as_str())),
            _ => {
                let listed: Vec<_> = self.link_domains().iter().map(Host::to_string).collect();
                Err(Problem::invalid(message!("domain-not-listed", domains = listed.join(", "))))
            }
        }
    }

    /// The stored link domain for a `Host` header. An unlisted host counts as the public URL's.
    pub fn link_domain_of_request(&self, authority: &str) -> &str {
        let mut listed = self.link_bases.iter().map(|(host, _)| host.as_str());
        let without_port =
            || authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(authority, |(host, _)| host);
        listed.find(|host| host.eq_ignore_ascii_case(without_port().trim_end_matches('.'))).unwrap_or_default()
    }

    /// The address of a short link. `domain` is in its stored form, which is empty for the public URL's host.
    pub fn short_link(&self, domain: &str, code: &str) -> String {
        let path = format!("/{}", ShortCode::encode(code));
        match self.link_bases.iter().find(|(host, _)| host.as_str() == domain) {
            Some((_, base)) => base.join(&path),
            None if domain.is_empty() => self.public.join(&path),
            None => format!("https://{domain}{path}"),
        }
    }

    /// Splits a short link's address, which may lack its scheme, into its domain and the rest.
    pub fn split_short_link<'a>(&self, typed: &'a str) -> Option<(&str, &'a str)> {
        let address = typed.split_once("://").map_or(typed, |(_, rest)| rest);
        [""].into_iter().chain(self.link_bases.iter().map(|(host, _)| host.as_str())).find_map(|domain| {
            let whole = self.short_link(domain, "");
            let (_, base) = whole.split_once("://")?;
            let (start, rest) = address.split_at_checked(base.len())?;
            start.eq_ignore_ascii_case(base).then_some((domain, rest))
        })
    }

    /// The host on which the front end shows this language.
    pub fn site_host(&self, locale: &Locale) -> Host {
        Host::of_stored(&self.article(Kind::Post, locale, &Slug::from_stored("a".into())))
            .unwrap_or_else(|| self.public.host())
    }

    /// The most bytes that an article's address has beside its slug, give or take a locale.
    pub fn longest_template(&self) -> usize {
        self.articles.all().chain(self.pages.all()).map(|(_, template)| template.len()).max().unwrap_or_default()
    }

    /// An article's address, with `query` added after its own query, if any, and before its fragment.
    pub fn article_with_query(&self, kind: Kind, locale: &Locale, slug: &Slug, query: Option<&str>) -> String {
        let address = self.article(kind, locale, slug);
        let Some((query, mut url)) = query.and_then(|query| Some((query, Url::parse(&address).ok()?))) else {
            return address;
        };
        url.set_query(Some(&url.query().map_or_else(|| query.into(), |own| format!("{own}&{query}"))));
        url.into()
    }

    pub fn article(&self, kind: Kind, locale: &Locale, slug: &Slug) -> String {
        let template = self.pages.of(locale).filter(|_| kind == Kind::Page).or_else(|| self.articles.of(locale));
        template.unwrap_or_default().replace("{locale}", locale.as_str()).replace("{slug}", &slug.encoded())
    }

    pub fn tells_kinds_apart(&self) -> bool {
        self.pages.all().next().is_some()
    }

    /// The hosts of the site, with their ports, and with `{locale}` where a template has it.
    pub fn hosts(&self) -> impl Iterator<Item = &str> {
        self.templates.iter().filter_map(|template| template.pattern.host())
    }

    pub fn is_on_site(&self, url: &SiteUrl) -> bool {
        url.origin.is_none() || self.has_host(url)
    }

    pub fn absolute(&self, url: &SiteUrl) -> String {
        match url.origin {
            Some(_) => url.to_string(),
            None if self.as_file(url).is_some() => self.media.join(&url.to_string()),
            None => format!("{}{url}", self.origin),
        }
    }

    /// The bare path of `url` if it is one of our own files. A path stays right when the media host changes.
    pub fn as_file(&self, url: &SiteUrl) -> Option<SiteUrl> {
        let file = media::mentions(&url.path).next().filter(|file| file.range.end == url.path.len())?;
        let (path, address) =
            (media::path(file.key, file.name), format!("{}{}", url.origin.as_deref().unwrap_or_default(), url.path));
        (address == path || address == self.media.join(&path))
            .then(|| SiteUrl::parse(&format!("{path}{}", url.extras)))?
    }

    /// Reduces `url` to a path if it is on the main host, so that it moves with the site.
    pub fn relative(&self, url: SiteUrl) -> SiteUrl {
        let is_main = url.host() == self.origin.split_once("://").map(|(_, host)| host) && !url.path.starts_with("//");
        SiteUrl { origin: url.origin.filter(|_| !is_main), ..url }
    }

    /// The ways to read `url` as an article's address, locale-less ones first. A site host uses only its own templates.
    pub fn fits(&self, url: &SiteUrl) -> Vec<Fit> {
        let (mut fits, has_host) = (Vec::new(), self.has_host(url));
        for fit in self
            .templates
            .iter()
            .filter(|template| !has_host || template.has_host(url))
            .flat_map(|template| template.fits(url))
        {
            if !fits.contains(&fit) {
                fits.push(fit);
            }
        }
        fits.sort_by_key(|fit| fit.locale.is_some());
        fits
    }

    /// `None` unless `url` is the article's `address`, and otherwise whether it is in the same letter case.
    pub fn compare(&self, url: &SiteUrl, address: &str) -> Option<bool> {
        let own = SiteUrl::parse(address)?;
        let has_parameters = |same: fn(&str, &str) -> bool| {
            own.extras
                .parameters
                .iter()
                .all(|one| url.extras.values(&one.name).next().is_some_and(|value| same(value, &one.value)))
        };
        let is_at = url.folded == own.folded
            && (url.host() == own.host() || !self.has_host(url))
            && has_parameters(|a, b| a.to_lowercase() == b.to_lowercase());
        is_at.then(|| url.spelled == own.spelled && has_parameters(|a, b| a == b))
    }

    /// The query and fragment of `url`, without the parameters that belong to an article's template.
    pub fn beside_templates(&self, url: &SiteUrl) -> Extras {
        self.templates.iter().fold(url.extras.clone(), |extras, template| extras.without(&template.pattern.extras))
    }

    fn has_host(&self, url: &SiteUrl) -> bool {
        self.templates.iter().any(|template| template.has_host(url))
    }
}

impl ArticleUrls {
    fn of(&self, locale: &Locale) -> Option<&str> {
        self.by_locale
            .iter()
            .find(|(key, _)| key == locale)
            .map(|(_, template)| template.as_str())
            .or(self.general.as_deref())
    }

    fn all(&self) -> impl Iterator<Item = (Option<&Locale>, &String)> {
        self.general
            .iter()
            .map(|text| (None, text))
            .chain(self.by_locale.iter().map(|(locale, text)| (Some(locale), text)))
    }
}

impl BaseUrl {
    /// Appends `path`, which must start with a slash.
    pub fn join(&self, path: &str) -> String {
        format!("{}{path}", self.0.as_str().trim_end_matches('/'))
    }

    pub fn host(&self) -> Host {
        Host::of(&self.0)
    }

    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    pub fn is_https(&self) -> bool {
        self.0.scheme() == "https"
    }
}

impl FromStr for BaseUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        web_url(text)
            .filter(|url| url.query().is_none() && url.fragment().is_none() && url.username().is_empty())
            .map(Self)
            .ok_or("give an address such as https://lk.example.com, without a query")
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
    // Serialising encodes what the operator typed in other scripts, and the braces with it.
    web_url(text)
        .map(|url| url.as_str().replace("%7Bslug%7D", "{slug}").replace("%7Blocale%7D", "{locale}"))
        .filter(|template| template.contains("{slug}"))
        .ok_or_else(|| {
            format!("`{text}` must be a web address with {{slug}}, such as https://example.com/blog/{{slug}}")
        })
}

/// Parses an `http` or `https` address.
pub fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}
