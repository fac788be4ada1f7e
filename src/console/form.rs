//! A form's values and its errors, so that what was typed stays on the page.
//!
//! A field that shows a stored value has that value's digest beside it, in `shown_{name}`. That tells what its user
//! changed, and whether someone else changed it too.

use std::collections::BTreeMap;

use askama::Template;
use axum::{
    body::Bytes,
    extract::{FromRequest, Request, rejection::BytesRejection},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use language_tags::LanguageTag;
use sha2::{Digest, Sha256};

use super::ui::{Ui, render};
use crate::domain::{Error, Field, Locale, Patch, Problem, Result, Role, Time, locale_names, message};

/// The password fields, whose values are never sent back to the browser.
const PASSWORDS: [&str; 7] =
    ["password", "current", "new", "factor", "factor_password", "sign_in_password", "sign_in_factor"];
/// Says that a password was typed, and then lost to a page that could not send it back.
const DROPPED: &str = "dropped_password";
const MINUTE: &str = "2030-01-31T09:00";

#[derive(Default)]
pub struct Form {
    values: BTreeMap<String, String>,
    errors: Vec<(String, String)>,
    /// What went wrong, for the top of the page.
    pub failure: Option<String>,
    status: StatusCode,
}

/// A digest of `value` for a hidden field. A short single line is its own digest.
pub fn digest(value: &str) -> String {
    match value.len() {
        ..=100 if !value.contains(['\r', '\n']) => value.into(),
        _ => URL_SAFE_NO_PAD.encode(Sha256::digest(value.replace("\r\n", "\n").replace('\r', "\n"))),
    }
}

/// Formats a time for a `datetime-local` field. The page's script shows it in the reader's zone, and sends back UTC.
pub fn minute(time: Option<Time>) -> String {
    time.map(|time| time.to_string()[..MINUTE.len()].into()).unwrap_or_default()
}

/// What a browser sends for a checkbox.
pub fn ticked(is_on: bool) -> &'static str {
    if is_on { "on" } else { "" }
}

/// Parses a language's name or its tag, which the IANA registry must know: `jp` is well-formed, but a slip for `ja`.
pub fn known_locale(typed: &str) -> Result<Locale, Problem> {
    let locale = locale_names::find(typed).map_or_else(|| Locale::parse_leniently(typed), Ok)?;
    match LanguageTag::parse(locale.as_str()) {
        Ok(tag) if tag.is_valid() => Ok(locale),
        _ => Err(Problem::invalid(message!("locale-unknown", locale = locale))),
    }
}

impl Form {
    pub fn parse(sent: &[u8]) -> Self {
        // Browsers send every line break as CRLF.
        let values = url::form_urlencoded::parse(sent).map(|(name, value)| (name.into(), value.replace("\r\n", "\n")));
        let mut form = Self { values: values.collect(), ..Self::default() };
        if !form.get("password").is_empty() {
            form.set(DROPPED, "on");
        }
        form
    }

    /// The fields that a page may repeat in order to send the form again: all but the credentials.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.values.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        all.filter(|(name, _)| !PASSWORDS.contains(name) && *name != "sign_in_email")
    }

    /// A field's value; empty if the field is absent.
    pub fn get(&self, name: &str) -> &str {
        self.values.get(name).map_or("", String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    pub fn text(&self, name: &str) -> String {
        self.get(name).into()
    }

    /// A field's value; `None` if it is blank.
    pub fn given(&self, name: &str) -> Option<String> {
        Some(self.text(name)).filter(|value| !value.trim().is_empty())
    }

    /// The optional field `password`. It is an error if one was typed before a refusal or a question, and not again.
    pub fn password(&self) -> Result<Option<String>> {
        match self.get("password") {
            "" if self.has(DROPPED) => Err(Problem::invalid(message!("password-again")).at("password")),
            "" => Ok(None),
            typed => Ok(Some(typed.into())),
        }
    }

    pub fn time(&self, name: &'static str) -> Result<Option<Time>> {
        let Some(typed) = self.given(name) else { return Ok(None) };
        let seconds = if typed.len() == MINUTE.len() { ":00" } else { "" };
        Time::parse(&format!("{typed}{seconds}Z")).map(Some).field(name)
    }

    pub fn future_time(&self, name: &'static str, now: Time) -> Result<Option<Time>> {
        match self.time(name)? {
            Some(time) if time <= now => Err(Problem::invalid(message!("time-is-past")).at(name)),
            time => Ok(time),
        }
    }

    /// Parses a field that holds languages separated by commas, or tags separated by spaces.
    pub fn locales(&self, name: &'static str) -> Result<Vec<String>> {
        let parts = self.get(name).split([',', '，', '、']);
        let tags = parts.flat_map(|part| match locale_names::find(part) {
            Some(_) => vec![part],
            None => part.split_whitespace().collect(),
        });
        tags.map(|tag| known_locale(tag).map(|locale| locale.to_string()).field(name)).collect()
    }

    pub fn role(&self) -> Result<Role> {
        self.get("role").parse().map_err(|_| Problem::required().at("role"))
    }

    pub fn shown(&self, name: &str) -> Option<&str> {
        self.values.get(&format!("shown_{name}")).map(String::as_str)
    }

    /// What the user typed, if it differs from what the field showed.
    pub fn changed(&self, name: &str) -> Option<String> {
        (digest(self.get(name)) != self.shown(name).unwrap_or_default()).then(|| self.text(name))
    }

    /// Like [`Self::changed`], but a conflict if someone else has changed what is `stored` since the field was shown.
    pub fn edit(&self, name: &'static str, stored: &str) -> Result<Option<String>> {
        let typed = self.changed(name).filter(|typed| typed != stored);
        if typed.is_some() && self.shown(name).is_some_and(|shown| shown != digest(stored)) {
            return Err(Error::Conflict { field: name, message: message!("field-stale", value = stored) });
        }
        Ok(typed)
    }

    /// Like [`Self::edit`], for a field that may be emptied.
    pub fn patch(&self, name: &'static str, stored: Option<&str>) -> Result<Patch<String>> {
        Ok(self.edit(name, stored.unwrap_or_default())?.map(|_| self.given(name)))
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.values.insert(name.into(), value.to_string());
    }

    /// Sets a value, unless one was sent.
    pub fn fill(&mut self, name: &str, value: impl ToString) {
        self.values.entry(name.into()).or_insert_with(|| value.to_string());
    }

    /// Puts the `stored` value in a field, unless the user typed something else.
    pub fn offer(&mut self, name: &str, stored: &str) {
        let has_seen_rival = self.status == StatusCode::CONFLICT && self.error(name).is_some();
        if self.changed(name).is_none() || has_seen_rival {
            self.offer_over(name, stored);
        }
    }

    /// Like [`Self::offer`], for a user who has been shown the `stored` value, and whose next save may replace it.
    pub fn offer_over(&mut self, name: &str, stored: &str) {
        if self.changed(name).is_none() {
            self.set(name, stored);
        }
        self.set(&format!("shown_{name}"), digest(stored));
    }

    pub fn error(&self, name: &str) -> Option<&str> {
        self.errors.iter().find(|(field, _)| *field == name).map(|(_, message)| message.as_str())
    }

    /// Puts each message of `error` beside its field, and at the top of the page, where a screen reader announces it.
    pub fn fail(&mut self, ui: &Ui, error: &Error) {
        error.log(ui.visit.id);
        self.status = error.http_status();
        self.failure = Some(ui.describe(error));
        self.errors = match error {
            Error::Invalid(fields) => {
                fields.iter().map(|bad| (bad.field.to_string(), ui.say(&bad.problem.message))).collect()
            }
            Error::Conflict { field, .. } => vec![(field.to_string(), ui.describe(error))],
            _ => Vec::new(),
        };
    }

    /// A page that shows this form, with the status of its error.
    pub fn show(&self, page: impl Template) -> Response {
        (self.status, render(page)).into_response()
    }
}

impl<S: Send + Sync> FromRequest<S> for Form {
    type Rejection = BytesRejection;

    async fn from_request(request: Request, state: &S) -> Result<Self, BytesRejection> {
        Ok(Self::parse(&Bytes::from_request(request, state).await?))
    }
}
