//! How every action ends: done, and saying what; refused, with the form as it was typed; or with a question.

use askama::Template;
use axum::response::{IntoResponse, Redirect, Response};

use super::{
    cookies,
    form::{Form, digest},
    notice::Notice,
    ui::{Ui, render},
};
use crate::{
    domain::{Error, Message, Result, message},
    features::{accounts::sessions::Session, content::Article},
};

pub type Acted<T = Done> = Result<T, Stop>;

pub struct Done {
    said: Vec<Message>,
    /// The address to redirect to; the current page if absent.
    to: Option<String>,
    is_warning: bool,
    secret: Option<String>,
    session: Option<Session>,
}

pub enum Stop {
    Failed(Error),
    /// A question to confirm. Its variant `yes` labels the button, and the articles are those that link to its subject.
    Question(Message, Vec<Article>),
}

#[derive(Template)]
#[template(path = "console/question.html")]
struct Question<'a> {
    ui: &'a Ui,
    form: &'a Form,
    question: String,
    yes: String,
    linking: Vec<Article>,
}

impl Done {
    pub fn new(said: Message) -> Self {
        Self { said: vec![said], to: None, is_warning: false, secret: None, session: None }
    }

    pub fn unless_unchanged(has_changed: bool, said: Message) -> Self {
        Self::new(if has_changed { said } else { message!("nothing-to-change") })
    }

    /// Adds a sentence about something else that the action did.
    pub fn and(mut self, also: Option<Message>) -> Self {
        self.said.extend(also);
        self
    }

    pub fn at(self, address: String) -> Self {
        Self { to: Some(address), ..self }
    }

    pub fn warning_if(self, is_warning: bool) -> Self {
        Self { is_warning, ..self }
    }

    pub fn with_secret(self, secret: String) -> Self {
        Self { secret: Some(secret), ..self }
    }

    pub fn with_session(self, session: Session) -> Self {
        Self { session: Some(session), ..self }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Stops with `question` unless the user has confirmed that exact text, so a changed consequence is asked again.
pub fn confirm(form: &Form, question: Message) -> Acted<()> {
    confirm_beside(form, question, Vec::new())
}

/// Whether a form with a `locale` has anything to store in `field`, whose value in that locale is `stored`.
/// If the user switched to another locale that already has a text, `question` is asked first.
pub fn changes_in_locale(form: &Form, field: &'static str, stored: &str, question: Message) -> Acted<bool> {
    match form.changed("locale") {
        None => Ok(form.edit(field, stored)?.is_some()),
        Some(_) if stored.is_empty() => Ok(true),
        Some(_) => confirm(form, question).map(|()| true),
    }
}

/// Like [`confirm`], and also lists the articles that are `linking` to the question's subject.
pub fn confirm_beside(form: &Form, question: Message, linking: Vec<Article>) -> Acted<()> {
    if form.get("confirmed") == digest(&question.to_string()) { Ok(()) } else { Err(Stop::Question(question, linking)) }
}

/// Turns an action's outcome into a redirect, a question or, through `page`, the refused form.
pub async fn conclude<F>(ui: &Ui, mut form: Form, acted: Acted, page: impl FnOnce(Form) -> F) -> Result<Response>
where
    F: Future<Output = Result<Response>>,
{
    match acted {
        Ok(Done { said, to, is_warning, secret, session }) => {
            let to = to.unwrap_or_else(|| ui.here.clone());
            let mut response = Redirect::to(&to).into_response();
            let said = Vec::from_iter(said.iter().map(|sentence| ui.say(sentence))).join(" ");
            Notice::new(&to, &said, is_warning, secret, form.get("once")).leave(&ui.app, &mut response);
            if let Some(session) = session {
                cookies::set_session(&ui.app, &session, &mut response);
            }
            Ok(response)
        }
        Err(Stop::Question(asked, linking)) => {
            form.set("confirmed", digest(&asked.to_string()));
            let yes = ui.language.variant(&asked, "yes").unwrap_or_default();
            Ok(render(Question { ui, form: &form, question: ui.say(&asked), yes, linking }))
        }
        Err(Stop::Failed(error)) => {
            form.fail(ui, &error);
            page(form).await
        }
    }
}
