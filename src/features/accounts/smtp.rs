//! The mail server: how it is reached, and what its answers mean.

use std::{error::Error, time::Duration};

use anyhow::{Context, anyhow};
use lettre::{
    Address, AsyncSmtpTransport, AsyncTransport, Tokio1Executor,
    address::AddressError,
    message::{Mailbox, header::ContentType},
    transport::smtp::{self, authentication::Credentials, extension::ClientId},
};
use percent_encoding::percent_decode_str;
use url::{Host, Url};

use crate::{config::Config, features::outbound};

/// Some servers scan a mail before they accept it.
pub const PATIENCE: Duration = Duration::from_secs(120);
const MALFORMED: &str = "PERENE_SMTP_URL must be smtps://user:password@host, smtp://user:password@host or smtp://host";

pub struct Mailer {
    url: Url,
    credentials: Option<Credentials>,
    from: Mailbox,
}

pub struct Failure {
    pub cause: String,
    pub is_permanent: bool,
    pub may_have_arrived: bool,
}

pub struct Letter<'a> {
    pub name: &'a str,
    pub email: &'a str,
    pub subject: String,
    pub text: String,
}

pub fn can_reach(email: &str) -> bool {
    address(email).is_ok()
}

/// The domain is in ASCII, which every server takes.
fn address(email: &str) -> Result<Address, AddressError> {
    let given: Address = email.parse()?;
    Address::new(given.user(), Host::parse(given.domain()).map_or(given.domain().into(), |host| host.to_string()))
}

impl Mailer {
    pub fn new(config: &Config) -> anyhow::Result<Option<Self>> {
        if config.smtp_url.is_some() != config.mail_from.is_some() {
            tracing::warn!("no mail is sent, since that takes both PERENE_SMTP_URL and PERENE_MAIL_FROM");
        }
        let Some((given, from)) = config.smtp_url.as_ref().zip(config.mail_from.as_ref()) else { return Ok(None) };
        outbound::choose_tls();
        // The password is cut out first, so it may hold any character, and no error can quote it.
        let (scheme, rest) = given.expose().split_once("://").context(MALFORMED)?;
        let (login, server) =
            rest.rsplit_once('@').map_or((None, rest), |(login, server)| (login.split_once(':'), server));
        let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let credentials = login.map(|(user, password)| Credentials::new(decode(user), decode(password)));
        let mut url = Url::parse(&format!("{scheme}://{server}")).map_err(|_| anyhow!(MALFORMED))?;
        if credentials.is_some() && url.scheme() == "smtp" && url.query() != Some("tls=required") {
            let is_loopback = match Host::parse(url.host_str().unwrap_or_default()) {
                Ok(Host::Domain(name)) => name == "localhost",
                Ok(Host::Ipv4(address)) => address.is_loopback(),
                Ok(Host::Ipv6(address)) => address.is_loopback(),
                Err(_) => false,
            };
            // The port stays the one that the address meant without this.
            url.set_port(url.port().or(Some(if url.query().is_some() { 587 } else { 25 }))).ok();
            url.set_query(Some(if is_loopback { "tls=opportunistic" } else { "tls=required" }));
        }
        AsyncSmtpTransport::<Tokio1Executor>::from_url(url.as_str()).map_err(|_| anyhow!(MALFORMED))?;
        Ok(Some(Self { url, credentials, from: from.parse().context("PERENE_MAIL_FROM must be an e-mail address")? }))
    }

    /// `host` is the public one, with which the server is greeted.
    pub async fn send(&self, host: &str, letter: Letter<'_>) -> Result<(), Failure> {
        let unsendable =
            |cause: &dyn Error| Failure { cause: cause.to_string(), is_permanent: true, may_have_arrived: false };
        let to = Mailbox::new(
            Some(letter.name.replace(char::is_control, " ")),
            address(letter.email).map_err(|own| unsendable(&own))?,
        );
        let message = lettre::Message::builder()
            .from(self.from.clone())
            .to(to)
            .subject(letter.subject)
            .message_id(Some(format!("<{:032x}@{host}>", rand::random::<u128>())))
            .header(ContentType::TEXT_PLAIN)
            .body(letter.text)
            .map_err(|own| unsendable(&own))?;
        let mut transport =
            AsyncSmtpTransport::<Tokio1Executor>::from_url(self.url.as_str()).map_err(|own| unsendable(&own))?;
        // A path in the address names the greeting itself.
        if self.url.path().len() <= 1 {
            transport = transport.hello_name(match Host::parse(host) {
                Ok(Host::Ipv4(address)) => ClientId::Ipv4(address),
                Ok(Host::Ipv6(address)) => ClientId::Ipv6(address),
                _ => ClientId::Domain(host.into()),
            });
        }
        if let Some(credentials) = self.credentials.clone() {
            transport = transport.credentials(credentials);
        }
        match tokio::time::timeout(PATIENCE, transport.build::<Tokio1Executor>().send(message)).await {
            Ok(sent) => sent.map(drop).map_err(Failure::from),
            Err(_) => Err(Failure { cause: "no answer in time".into(), is_permanent: false, may_have_arrived: true }),
        }
    }
}

impl From<smtp::Error> for Failure {
    fn from(error: smtp::Error) -> Self {
        let never_connected = error.to_string().starts_with("Connection error");
        let was_refused = error.status().is_some() || error.is_tls() || error.is_client() || never_connected;
        Self {
            cause: error.to_string(),
            is_permanent: error.is_permanent() || error.is_client(),
            may_have_arrived: !was_refused,
        }
    }
}
