//! The public addresses of short links and articles, which never come from a request.

use std::str::FromStr;

use url::Url;

use super::{Host, Locale, Problem, Slug};

#[derive(Clone, Debug)]
pub struct Addresses {
    pub public: BaseUrl,
    articles: ArticleUrls,
    preview: Option<String>,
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
    pub fn new(public: BaseUrl, articles: ArticleUrls, preview: Option<String>) -> Self {
        Self { public, articles, preview }
    }

    pub fn preview(&self, token: &str, locale: &Locale) -> String {
        let template =
            self.preview.clone().unwrap_or_else(|| self.public.join("/articles/preview/{token}?locale={locale}"));
        template.replace("{token}", token).replace("{locale}", locale.as_str())
    }

    pub fn short_link(&self, code: &str) -> String {
        self.public.join(&format!("/{code}"))
    }

    /// Where the front end shows this language.
    pub fn site_host(&self, locale: &Locale) -> Host {
        Host::of_stored(&self.article(locale, &Slug::from_stored("a".into()))).unwrap_or_else(|| self.public.host())
    }

    /// The most bytes that an article's address has beside its slug, give or take a locale.
    pub fn longest_template(&self) -> usize {
        let ArticleUrls { general, by_locale } = &self.articles;
        let general = general.clone().unwrap_or_else(|| self.public.join("/articles/by-slug/{slug}?locale={locale}"));
        by_locale.iter().map(|(_, template)| template.len()).fold(general.len(), usize::max)
    }

    /// With `query` after the address's own, if any, and before its fragment.
    pub fn article_with_query(&self, locale: &Locale, slug: &Slug, query: Option<&str>) -> String {
        let address = self.article(locale, slug);
        let Some((query, mut url)) = query.and_then(|query| Some((query, Url::parse(&address).ok()?))) else {
            return address;
        };
        url.set_query(Some(&url.query().map_or_else(|| query.into(), |own| format!("{own}&{query}"))));
        url.into()
    }

    pub fn article(&self, locale: &Locale, slug: &Slug) -> String {
        let own = self.articles.by_locale.iter().find(|(key, _)| key == locale).map(|(_, template)| template);
        match own.or(self.articles.general.as_ref()) {
            Some(template) => template.replace("{locale}", locale.as_str()).replace("{slug}", &slug.encoded()),
            None => self.public.join(&format!("/articles/by-slug/{}?locale={locale}", slug.encoded())),
        }
    }
}

impl BaseUrl {
    /// `path` starts with a slash.
    pub fn join(&self, path: &str) -> String {
        format!("{}{path}", self.0.as_str().trim_end_matches('/'))
    }

    pub fn host(&self) -> Host {
        Host::of(&self.0)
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

fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}
