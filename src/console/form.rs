//! A form's values and its errors, so that what was typed stays on the page.

use std::collections::HashMap;

use askama::Template;
use axum::{
    body::Bytes,
    extract::{FromRequest, Request, rejection::BytesRejection},
    http::StatusCode,
    response::{IntoResponse, Response},
};

use super::ui::{Ui, render};
use crate::domain::{Error, Problem, Result, Role};

#[derive(Default)]
pub struct Form {
    values: HashMap<String, String>,
    errors: Vec<(&'static str, String)>,
    /// What went wrong, for the top of the page.
    pub failure: Option<String>,
    status: StatusCode,
}

impl Form {
    pub fn parse(sent: &[u8]) -> Self {
        // Browsers send every line break as CRLF.
        let values = url::form_urlencoded::parse(sent).map(|(name, value)| (name.into(), value.replace("\r\n", "\n")));
        Self { values: values.collect(), ..Self::default() }
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
    /// Empty where it is absent.
    pub fn get(&self, name: &str) -> &str {
        self.values.get(name).map_or("", String::as_str)
    }

    pub fn text(&self, name: &str) -> String {
        self.get(name).into()
    }

    /// `None` where it is blank.
    pub fn given(&self, name: &str) -> Option<String> {
        Some(self.text(name)).filter(|value| !value.trim().is_empty())
    }

    /// Where it differs from the value that the page was shown with, which is in `shown_{name}`.
    pub fn changed(&self, name: &str) -> Option<String> {
        (self.get(name) != self.get(&format!("shown_{name}"))).then(|| self.text(name))
    }

    /// A `datetime-local` value, in the zone that the page's script put beside it, or else in UTC.
    pub fn time(&self, name: &str) -> Option<String> {
        let local = self.given(name)?;
        let seconds = if local.len() == "2030-01-31T09:00".len() { ":00" } else { "" };
        Some(format!("{local}{seconds}{}", self.given("zone").unwrap_or("Z".into())))
    }

    pub fn role(&self) -> Result<Role> {
        self.get("role").parse().map_err(|_| Problem::required().at("role"))
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.values.insert(name.into(), value.to_string());
    }

    /// Sets a stored value, unless one was typed.
    pub fn fill(&mut self, name: &str, value: impl ToString) {
        self.values.entry(name.into()).or_insert_with(|| value.to_string());
    }

    /// [`Self::fill`], for a field that is sent on only where it was [`Self::changed`].
    pub fn fill_shown(&mut self, name: &str, value: &str) {
        self.fill(name, value);
        self.fill(&format!("shown_{name}"), value);
    }

    pub fn error(&self, name: &str) -> Option<&str> {
        self.errors.iter().find(|(field, _)| *field == name).map(|(_, message)| message.as_str())
    }

    /// Puts each message beside its field. It is at the top too, where a screen reader announces it.
    pub fn fail(&mut self, ui: &Ui, error: &Error) {
        error.log(ui.visit.id);
        self.status = StatusCode::from_u16(error.http_status()).unwrap_or_default();
        self.failure = Some(ui.describe(error));
        self.errors = match error {
            Error::Invalid(fields) => fields.iter().map(|bad| (bad.field, ui.say(&bad.problem.message))).collect(),
            Error::Conflict { field, .. } => vec![(field, ui.describe(error))],
            _ => Vec::new(),
        };
    }

    pub fn failed(mut self, ui: &Ui, error: &Error) -> Self {
        self.fail(ui, error);
        self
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
