//! The public addresses of short links and articles, which never come from a request.

use url::Url;

use super::{
    ArticleUrls, BaseUrl, Fit, Host, Kind, Locale, Problem, ShortCode, SiteUrl, Slug, Templates, media, message,
};

#[derive(Clone, Debug)]
pub struct Addresses {
    pub public: BaseUrl,
    pub media: BaseUrl,
    /// The base URLs of the additional short-link domains, by host.
    link_bases: Vec<(Host, BaseUrl)>,
    pub templates: Templates,
    /// The other templates that servers have started with, the latest first.
    pub earlier: Vec<Templates>,
    preview: Option<String>,
    /// The scheme and host against which a bare path is resolved.
    origin: String,
}

/// The settings that a server stores, for commands that are run without them.
#[derive(Clone, Default, PartialEq)]
pub struct AddressSettings {
    pub posts: ArticleUrls,
    pub pages: ArticleUrls,
    pub public: Option<BaseUrl>,
    pub media: Option<BaseUrl>,
}

impl Addresses {
    /// `bound` is the public URL where none is set.
    pub fn new(settings: AddressSettings, bound: BaseUrl, preview: Option<String>) -> Self {
        let public = settings.public.unwrap_or(bound);
        let media = settings.media.unwrap_or_else(|| public.clone());
        let templates = Templates::new(0, &public, settings.posts, settings.pages);
        Self {
            public,
            media,
            link_bases: Vec::new(),
            origin: templates.origin(),
            templates,
            earlier: Vec::new(),
            preview,
        }
    }

    pub fn preview(&self, token: &str, locale: &Locale) -> String {
        let template =
            self.preview.clone().unwrap_or_else(|| self.public.join("/articles/preview/{token}?locale={locale}"));
        template.replace("{token}", token).replace("{locale}", locale.as_str())
    }

    /// Where the front end shows previews, as a source in a content security policy.
    pub fn preview_origin(&self) -> Option<String> {
        const ANY: &str = "any-locale";
        let url = Url::parse(&self.preview.as_ref()?.replace("{locale}", ANY)).ok()?;
        Some(url.origin().ascii_serialization().replace(ANY, "*"))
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

    pub fn article(&self, kind: Kind, locale: &Locale, slug: &Slug) -> String {
        self.templates.address(kind, locale, slug)
    }

    /// Like [`Self::article`], for an article that may be the home page.
    pub fn article_or_home(&self, kind: Kind, is_home: bool, locale: &Locale, slug: &Slug) -> String {
        is_home.then(|| self.templates.home(locale)).flatten().unwrap_or_else(|| self.article(kind, locale, slug))
    }

    /// The stored templates with this id, or else the present ones.
    pub fn templates_with(&self, id: i64) -> &Templates {
        self.earlier.iter().find(|own| own.id == id).unwrap_or(&self.templates)
    }

    pub fn is_on_site(&self, url: &SiteUrl) -> bool {
        url.origin.is_none() || self.templates.has_host(url)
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

    pub fn fits(&self, url: &SiteUrl) -> Vec<Fit> {
        self.templates.fits(url)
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
            && (url.host() == own.host() || !self.templates.has_host(url))
            && has_parameters(|a, b| a.to_lowercase() == b.to_lowercase());
        is_at.then(|| url.spelled == own.spelled && has_parameters(|a, b| a == b))
    }
}

/// `address` with `query` added after its own query, if any, and before its fragment.
pub fn with_query(address: String, query: Option<&str>) -> String {
    let Some((query, mut url)) = query.and_then(|query| Some((query, Url::parse(&address).ok()?))) else {
        return address;
    };
    url.set_query(Some(&url.query().map_or_else(|| query.into(), |own| format!("{own}&{query}"))));
    url.into()
}
