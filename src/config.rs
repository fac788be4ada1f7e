//! The settings. Each is an environment variable and a flag.

use std::{
    convert::Infallible,
    fmt,
    net::{IpAddr, SocketAddr},
    str::FromStr,
};

use clap::{ArgAction, Args, value_parser};
use ipnet::IpNet;
use tracing_subscriber::filter::{LevelFilter, Targets};
use url::Url;

use crate::domain::{AddressSettings, Addresses, ArticleUrls, BaseUrl, Host, SlugStyle, check_placeholders, web_url};

/// Staff's requests may be this many times the limit, since an imported text may be longer than others.
pub const ROOM_FOR_STAFF: usize = 4;

// Each value is named after its variable, so that clap's errors name both it and the flag.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Settings")]
pub struct Config {
    /// sqlite://FILE (created when absent) or postgres://…
    #[arg(long, global = true, env, hide_env_values = true, default_value = "sqlite://perene.db")]
    pub database_url: Secret,

    /// Address and port to bind
    #[arg(long, global = true, env = "PERENE_LISTEN", value_name = "PERENE_LISTEN")]
    #[arg(default_value = "127.0.0.1:8000", value_parser = listen_address)]
    pub listen: SocketAddr,

    /// Base of short links [default: http:// and the bound address]
    #[arg(long, global = true, env = "PERENE_PUBLIC_URL", value_name = "PERENE_PUBLIC_URL")]
    public_url: Option<BaseUrl>,

    /// Further bases of short links, separated by commas, each with codes of its own
    #[arg(long, global = true, env = "PERENE_LINK_DOMAINS", value_name = "PERENE_LINK_DOMAINS")]
    #[arg(default_value = "", hide_default_value = true, value_parser = |text: &str| list(text, BaseUrl::from_str))]
    link_domains: List<BaseUrl>,

    /// Where the front end shows an article, with {slug} and {locale}; entries such as
    /// pt-BR=https://…/{slug}, after a space, override it for a locale
    #[arg(long, global = true, env = "PERENE_ARTICLE_URL", value_name = "PERENE_ARTICLE_URL")]
    article_url: Option<ArticleUrls>,

    /// Where the front end shows a page, in the same form [default: as PERENE_ARTICLE_URL]
    #[arg(long, global = true, env = "PERENE_PAGE_URL", value_name = "PERENE_PAGE_URL")]
    page_url: Option<ArticleUrls>,

    /// Where the front end shows a preview, with {token} and {locale} [default: a plain page of this server]
    #[arg(long, global = true, env = "PERENE_PREVIEW_URL", value_name = "PERENE_PREVIEW_URL")]
    #[arg(value_parser = |text: &str| token_url(text, &["{token}", "{locale}"]))]
    preview_url: Option<String>,

    /// Where uploaded files are kept: a folder, or s3://bucket/prefix [default: media, beside an SQLite file]
    #[arg(long, global = true, env = "PERENE_MEDIA_STORE", value_name = "PERENE_MEDIA_STORE")]
    pub media_store: Option<String>,

    /// Base of the addresses of files, such as a CDN's [default: the public URL]
    #[arg(long, global = true, env = "PERENE_MEDIA_URL", value_name = "PERENE_MEDIA_URL")]
    media_url: Option<BaseUrl>,

    /// Largest upload, in MiB
    #[arg(long, global = true, env = "PERENE_MAX_UPLOAD_MB", value_name = "PERENE_MAX_UPLOAD_MB")]
    #[arg(default_value_t = 50, value_parser = value_parser!(u32).range(1..=2047))]
    pub max_upload_mb: u32,

    /// Where / leads
    #[arg(long, global = true, env = "PERENE_HOME_URL", value_name = "PERENE_HOME_URL")]
    #[arg(default_value = "/graphql", value_parser = home_url)]
    pub home_url: String,

    /// E-mail address of the first account
    #[arg(long, global = true, env = "PERENE_ADMIN_EMAIL", value_name = "PERENE_ADMIN_EMAIL")]
    #[arg(default_value = "admin@example.com")]
    pub admin_email: String,

    /// Password of the first account [default: random, printed once]
    #[arg(long, global = true, env = "PERENE_ADMIN_PASSWORD", value_name = "PERENE_ADMIN_PASSWORD")]
    #[arg(hide_env_values = true)]
    pub admin_password: Option<Secret>,

    /// Whether anyone may make a reader's account with signUp
    #[arg(long, global = true, env = "PERENE_SIGNUP", value_name = "PERENE_SIGNUP", default_value = "false")]
    #[arg(action = ArgAction::Set, num_args = 0..=1, default_missing_value = "true", value_parser = switch)]
    pub signup: bool,

    /// Whether passwords work; turn them off where everyone has single sign-on
    #[arg(long, global = true, env = "PERENE_PASSWORDS", value_name = "PERENE_PASSWORDS")]
    #[arg(default_value = "true", action = ArgAction::Set, num_args = 0..=1, default_missing_value = "true", value_parser = switch)]
    pub passwords: bool,

    /// Who must have a second factor: with staff, a password alone gives an author, editor or admin a reader's rights
    #[arg(long, global = true, env = "PERENE_SECOND_FACTOR", value_name = "PERENE_SECOND_FACTOR")]
    #[arg(default_value = "optional", ignore_case = true)]
    pub second_factor: SecondFactorRule,

    /// The OpenID provider for single sign-on, exactly as its tokens name it
    #[arg(long, global = true, env = "PERENE_OIDC_ISSUER", value_name = "PERENE_OIDC_ISSUER")]
    #[arg(value_parser = issuer)]
    pub oidc_issuer: Option<String>,

    /// This server's client id at that provider
    #[arg(long, global = true, env = "PERENE_OIDC_CLIENT_ID", value_name = "PERENE_OIDC_CLIENT_ID")]
    pub oidc_client_id: Option<String>,

    /// Its client secret
    #[arg(long, global = true, env = "PERENE_OIDC_CLIENT_SECRET", value_name = "PERENE_OIDC_CLIENT_SECRET")]
    #[arg(hide_env_values = true)]
    pub oidc_client_secret: Option<Secret>,

    /// Other client ids, separated by commas, whose ID tokens give a reader's session
    #[arg(long, global = true, env = "PERENE_OIDC_AUDIENCES", value_name = "PERENE_OIDC_AUDIENCES")]
    #[arg(default_value = "", hide_default_value = true, value_parser = |text: &str| list(text, String::from_str))]
    pub oidc_audiences: List<String>,

    /// The mail server: smtps://user:password@host, smtp://user:password@host for STARTTLS, or plain smtp://host
    #[arg(long, global = true, env = "PERENE_SMTP_URL", value_name = "PERENE_SMTP_URL")]
    #[arg(hide_env_values = true)]
    pub smtp_url: Option<Secret>,

    /// Whom mail comes from, such as "Example <cms@example.com>"
    #[arg(long, global = true, env = "PERENE_MAIL_FROM", value_name = "PERENE_MAIL_FROM")]
    pub mail_from: Option<String>,

    /// Where a password is set, with {token} [default: a page of the console]
    #[arg(long, global = true, env = "PERENE_PASSWORD_URL", value_name = "PERENE_PASSWORD_URL")]
    #[arg(value_parser = |text: &str| token_url(text, &["{token}"]))]
    pub password_url: Option<String>,

    /// auto keeps the letters of scripts such as Japanese or Arabic; ascii transliterates all
    #[arg(long, global = true, env = "PERENE_SLUG_STYLE", value_name = "PERENE_SLUG_STYLE")]
    #[arg(default_value = "auto", value_parser = slug_style)]
    pub slug_style: SlugStyle,

    /// Longest body, in characters; the limit on a request's size follows it
    #[arg(long, global = true, env = "PERENE_MAX_BODY_CHARS", value_name = "PERENE_MAX_BODY_CHARS")]
    #[arg(default_value_t = 50_000, value_parser = value_parser!(u32).range(1..=5_000_000))]
    pub max_body_chars: u32,

    /// New articles an hour for each account; 0 lifts the limit
    #[arg(long, global = true, env = "PERENE_ARTICLES_PER_HOUR", value_name = "PERENE_ARTICLES_PER_HOUR")]
    #[arg(default_value_t = 300, value_parser = count)]
    pub articles_per_hour: u32,

    /// New or re-pointed links an hour for each account; 0 lifts the limit
    #[arg(long, global = true, env = "PERENE_LINKS_PER_HOUR", value_name = "PERENE_LINKS_PER_HOUR")]
    #[arg(default_value_t = 100, value_parser = count)]
    pub links_per_hour: u32,

    /// Requests a minute for each client address; 0 lifts the limit
    #[arg(long, global = true, env = "PERENE_RATE_LIMIT", value_name = "PERENE_RATE_LIMIT")]
    #[arg(default_value_t = 6000, value_parser = count)]
    pub rate_limit: u32,

    /// Addresses or networks whose X-Forwarded-For is believed, separated by commas
    #[arg(long, global = true, env = "PERENE_TRUSTED_PROXIES", value_name = "PERENE_TRUSTED_PROXIES")]
    #[arg(default_value = "", hide_default_value = true, value_parser = |text: &str| list(text, network))]
    pub trusted_proxies: List<IpNet>,

    /// The header in which a trusted proxy names a visitor's country, such as CF-IPCountry
    #[arg(long, global = true, env = "PERENE_COUNTRY_HEADER", value_name = "PERENE_COUNTRY_HEADER")]
    pub country_header: Option<hyper::header::HeaderName>,

    /// Seconds for which an idle connection stays open; keep it above a proxy's own
    #[arg(long, global = true, env = "PERENE_IDLE_SECONDS", value_name = "PERENE_IDLE_SECONDS")]
    #[arg(default_value_t = 620, value_parser = value_parser!(u32).range(1..))]
    pub idle_seconds: u32,

    /// Origins that may call /graphql, /articles/by-slug and /media, separated by commas, or *
    #[arg(long, global = true, env = "PERENE_CORS_ORIGINS", value_name = "PERENE_CORS_ORIGINS")]
    #[arg(default_value = "*", value_parser = |text: &str| list(text, origin))]
    pub cors_origins: List<String>,

    /// The only hosts that links may lead to, with those under them, separated by commas [default: any]
    #[arg(long, global = true, env = "PERENE_LINK_HOSTS", value_name = "PERENE_LINK_HOSTS")]
    #[arg(default_value = "", hide_default_value = true, value_parser = |text: &str| list(text, Host::parse))]
    pub link_hosts: List<Host>,

    /// Hosts whose frames stay in an article's html, separated by commas [default: none]
    #[arg(long, global = true, env = "PERENE_EMBED_HOSTS", value_name = "PERENE_EMBED_HOSTS")]
    #[arg(default_value = "", hide_default_value = true, value_parser = |text: &str| list(text, Host::parse))]
    pub embed_hosts: List<Host>,

    /// An API key for Google Web Risk, which then checks each new destination
    #[arg(
        long,
        global = true,
        env = "PERENE_WEB_RISK_KEY",
        value_name = "PERENE_WEB_RISK_KEY",
        hide_env_values = true
    )]
    pub web_risk_key: Option<Secret>,

    /// Where Web Risk is
    #[arg(long, global = true, env = "PERENE_WEB_RISK_URL", value_name = "PERENE_WEB_RISK_URL")]
    #[arg(default_value = "https://webrisk.googleapis.com")]
    pub web_risk_url: BaseUrl,

    /// The machine that drafts translations when someone asks: deepl, or openai for any server with that chat API
    #[arg(long, global = true, env = "PERENE_TRANSLATOR", value_name = "PERENE_TRANSLATOR", ignore_case = true)]
    pub translator: Option<TranslatorKind>,

    /// Its base, before /v2/translate or /v1/chat/completions
    #[arg(long, global = true, env = "PERENE_TRANSLATOR_URL", value_name = "PERENE_TRANSLATOR_URL")]
    pub translator_url: Option<BaseUrl>,

    /// Its API key
    #[arg(long, global = true, env = "PERENE_TRANSLATOR_KEY", value_name = "PERENE_TRANSLATOR_KEY")]
    #[arg(hide_env_values = true)]
    pub translator_key: Option<Secret>,

    /// The model, for openai
    #[arg(long, global = true, env = "PERENE_TRANSLATOR_MODEL", value_name = "PERENE_TRANSLATOR_MODEL")]
    pub translator_model: Option<String>,

    /// Whether webhooks may go to addresses that are not public
    #[arg(long, global = true, env = "PERENE_WEBHOOK_ALLOW_PRIVATE", value_name = "PERENE_WEBHOOK_ALLOW_PRIVATE")]
    #[arg(default_value = "false", action = ArgAction::Set, num_args = 0..=1, default_missing_value = "true")]
    #[arg(value_parser = switch)]
    pub webhook_allow_private: bool,

    /// Memory for cached reads, in MiB; 0 turns the cache off
    #[arg(long, global = true, env = "PERENE_CACHE_MB", value_name = "PERENE_CACHE_MB")]
    #[arg(default_value_t = 64, value_parser = count)]
    pub cache_mb: u32,

    /// Seconds for which a CDN may serve a public reply without asking again
    #[arg(long, global = true, env = "PERENE_CDN_MAX_AGE", value_name = "PERENE_CDN_MAX_AGE")]
    #[arg(default_value_t = 0, value_parser = count)]
    pub cdn_max_age: u32,

    /// A node_modules folder with GraphiQL's scripts, for a build without npm, which otherwise uses a CDN
    #[arg(long, global = true, env = "PERENE_GRAPHIQL_ASSETS", value_name = "PERENE_GRAPHIQL_ASSETS")]
    pub graphiql_assets: Option<std::path::PathBuf>,

    /// What to log: a level, or a filter such as info,perene=debug
    #[arg(long, global = true, env = "PERENE_LOG", value_name = "PERENE_LOG", default_value = "warn,perene=info")]
    #[arg(value_parser = log_filter)]
    pub log: Targets,

    /// How to write the log on standard error
    #[arg(long, global = true, env = "PERENE_LOG_FORMAT", value_name = "PERENE_LOG_FORMAT", default_value = "text")]
    pub log_format: LogFormat,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum TranslatorKind {
    Deepl,
    Openai,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum SecondFactorRule {
    Optional,
    Staff,
}

/// Text that `Debug` does not show.
#[derive(Clone)]
pub struct Secret(String);

/// One value that lists several. The alias keeps clap from expecting a repeated flag.
type List<T> = Vec<T>;

impl Config {
    pub fn address_settings(&self) -> AddressSettings {
        let [posts, pages] = [&self.article_url, &self.page_url].map(|urls| urls.clone().unwrap_or_default());
        AddressSettings { posts, pages, public: self.public_url.clone(), media: self.media_url.clone() }
    }

    pub fn addresses(&self, settings: AddressSettings) -> Addresses {
        // The address is rebuilt from its parts, because an IPv6 zone has no place in a URL.
        let bound = format!("http://{}", SocketAddr::new(self.listen.ip(), self.listen.port()));
        let bound = bound.parse().expect("a socket address is a host and a port");
        Addresses::new(settings, bound, self.preview_url.clone()).with_link_domains(&self.link_domains)
    }

    /// A quarter of the cache holds short links, and another small files.
    pub fn link_cache_bytes(&self) -> usize {
        (self.cache_mb as usize) << 18
    }

    pub fn reply_cache_bytes(&self) -> usize {
        self.link_cache_bytes() * 3 / 2
    }

    pub fn html_cache_bytes(&self) -> usize {
        self.link_cache_bytes() / 2
    }

    pub fn file_cache_bytes(&self) -> usize {
        self.link_cache_bytes()
    }

    pub fn max_upload_bytes(&self) -> u64 {
        u64::from(self.max_upload_mb) << 20
    }

    /// Room for the longest body with every character escaped as a surrogate pair, and for the rest of a request.
    pub fn max_request_bytes(&self) -> usize {
        (self.max_body_chars as usize * 12 + (1 << 20)).max(2 << 20)
    }
}

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl FromStr for Secret {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self(text.into()))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<secret>")
    }
}

fn list<T, E>(text: &str, parse: fn(&str) -> Result<T, E>) -> Result<List<T>, E> {
    text.split([',', ' ']).filter(|item| !item.is_empty()).map(parse).collect()
}

fn listen_address(text: &str) -> Result<SocketAddr, &'static str> {
    text.replace("localhost:", "127.0.0.1:").parse().or(Err("give an address and a port, such as 0.0.0.0:8000"))
}

fn home_url(text: &str) -> Result<String, &'static str> {
    match web_url(text) {
        Some(url) => Ok(url.into()),
        _ if text.len() > 1 && text.starts_with('/') && text.bytes().all(|b| b.is_ascii_graphic()) => Ok(text.into()),
        _ => Err("give a path such as /admin, or an address such as https://example.com"),
    }
}

fn token_url(text: &str, placeholders: &[&str]) -> Result<String, String> {
    check_placeholders(text, placeholders)?;
    if web_url(text).is_some() && text.contains("{token}") {
        Ok(text.into())
    } else {
        Err("give a web address with {token}, such as https://example.com/page?token={token}".into())
    }
}

fn issuer(text: &str) -> Result<String, &'static str> {
    let is_sound = Url::parse(text).is_ok_and(|url| crate::domain::network::is_private_channel(&url));
    is_sound.then(|| text.into()).ok_or("give an https address, or an http one on loopback")
}

fn switch(text: &str) -> Result<bool, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" | "" => Ok(false),
        _ => Err("use true or false"),
    }
}

fn slug_style(text: &str) -> Result<SlugStyle, &'static str> {
    text.parse().or(Err("use auto or ascii"))
}

/// The crate takes any other bare word for a module, so a misspelt level would silence the log.
fn log_filter(text: &str) -> Result<Targets, &'static str> {
    let is_clear = text.split(',').all(|part| part.contains('=') || part.parse::<LevelFilter>().is_ok());
    text.parse().ok().filter(|_| is_clear).ok_or("use off, error, warn, info, debug or trace, alone or after `MODULE=`")
}

fn count(text: &str) -> Result<u32, &'static str> {
    text.parse().or(Err("give a whole number, 0 or more"))
}

fn network(text: &str) -> Result<IpNet, String> {
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .map_err(|_| format!("`{text}` is no address or network; write one such as 10.0.0.0/8"))
}

fn origin(text: &str) -> Result<String, String> {
    match Url::parse(text) {
        _ if text == "*" => Ok(text.into()),
        Ok(url) if url.origin().is_tuple() && url.path() == "/" => Ok(url.origin().ascii_serialization()),
        _ => Err(format!("`{text}` is no origin; write one such as https://www.example.com")),
    }
}
