//! What every page knows: who is looking, and in which language.

use std::{collections::HashMap, convert::Infallible, sync::Arc};

use askama::Template;
use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, HeaderValue, Uri, header, request::Parts},
    response::{Html, IntoResponse, Response},
};

use super::{cookies, notice::Notice};
use crate::{
    domain::{
        Action, Actor, Caller, Credential, EditTarget, Language, Locale, Page, PageRequest, Preference, Result, Role,
        Time, TokenKind, Visit,
    },
    features::{
        App,
        accounts::{self, Account, tokens},
        articles::{TaskFilter, TaskListing},
        content::Head,
    },
};

const PAGE_SIZE: i32 = 30;

#[derive(Clone)]
pub struct Ui {
    pub app: Arc<App>,
    pub visit: Visit,
    pub actor: Actor,
    pub account: Option<Account>,
    /// How many tasks wait for the viewer.
    pub waiting_tasks: u64,
    pub language: &'static Language,
    pub path: String,
    /// The path with its query.
    pub here: String,
    /// The notice left by the action that redirected here.
    pub notice: Option<Notice>,
    /// The name of the form that was posted. A page that is rendered in answer to it has not saved it.
    pub sent_form: Option<String>,
    /// That form's token, under which the browser keeps a copy of it.
    pub sent_once: String,
    /// What lets the editor's styles through the page's policy.
    pub nonce: String,
    pub browser_marks: Vec<String>,
    parameters: HashMap<String, String>,
}

impl Ui {
    pub fn new(app: Arc<App>, visit: Visit, uri: &Uri, headers: &HeaderMap) -> Self {
        let chosen = cookies::get(headers, cookies::LANGUAGE);
        let chosen = chosen.as_deref().map(str::as_bytes);
        let wanted = Preference::of_header(chosen.or(headers.get(header::ACCEPT_LANGUAGE).map(HeaderValue::as_bytes)));
        Self {
            app,
            visit,
            actor: Actor::Anyone,
            account: None,
            waiting_tasks: 0,
            language: wanted.language(Language::of_console()),
            path: uri.path().into(),
            here: uri.path_and_query().map_or("", |address| address.as_str()).into(),
            notice: None,
            sent_form: None,
            browser_marks: cookies::browser_marks(headers),
            sent_once: String::new(),
            nonce: format!("{:032x}", rand::random::<u128>()),
            parameters: url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned().collect(),
        }
    }

    /// A token that is no live session signs nobody in.
    pub async fn sign_in_with(&mut self, token: Option<String>) -> Result<()> {
        if let Some(token) = token
            && let Some(holder) = tokens::holder(&self.app, &token, &[TokenKind::Session]).await?
        {
            self.account = accounts::viewer(&self.app, holder.actor()).await?;
            self.actor = holder.actor();
            if self.may(Action::WriteArticles) {
                let mine = TaskFilter { is_mine: Some(true), ..Default::default() };
                self.waiting_tasks =
                    TaskListing::new(self.actor, mine, PageRequest::default())?.count(&self.app).await?;
            }
        }
        Ok(())
    }

    /// Whether the viewer may do `action`, which decides the buttons and sections to show.
    pub fn may(&self, action: Action) -> bool {
        self.actor.allows(action)
    }

    /// Whether the viewer has only a reader's rights until they set up a second factor.
    pub fn lacks_second_factor(&self) -> bool {
        let is_limited =
            |caller: Caller, role| matches!(caller.credential, Credential::Session { .. }) && caller.role < role;
        self.account.as_ref().zip(self.actor.caller()).is_some_and(|(account, caller)| is_limited(caller, account.role))
    }

    pub fn translates(&self) -> Vec<Locale> {
        self.account.as_ref().map(Account::translates).unwrap_or_default()
    }

    /// A whole article, or one locale of it, as the policy sees it for the viewer.
    pub fn edit_target(&self, head: &Head, locale: Option<&Locale>) -> EditTarget {
        head.edit_target(locale, &self.translates())
    }

    pub fn may_write(&self, head: &Head, locale: &Locale) -> bool {
        self.may(Action::Propose(self.edit_target(head, Some(locale))))
    }

    /// The roles that the viewer can give: their own and those below it.
    pub fn roles(&self) -> Vec<Role> {
        Role::ALL.into_iter().filter(|&role| self.actor.caller().is_some_and(|caller| caller.role >= role)).collect()
    }

    pub fn is_in(&self, section: &str) -> bool {
        self.path.split('/').nth(2) == Some(section)
    }

    /// A parameter of the address; empty where it is absent.
    pub fn parameter(&self, name: &str) -> &str {
        self.parameters.get(name).map_or("", String::as_str)
    }

    pub fn given(&self, name: &str) -> Option<String> {
        Some(self.parameter(name).trim()).filter(|value| !value.is_empty()).map(String::from)
    }

    /// The page of a list whose cursor is in the parameter `name`, or else the one that ends at the parameter `before`.
    pub fn page(&self, name: &str) -> PageRequest {
        match self.given("before").filter(|_| self.given(name).is_none()) {
            None => PageRequest::forward(Some(PAGE_SIZE), self.given(name)),
            before => PageRequest { last: Some(PAGE_SIZE), before, ..PageRequest::default() },
        }
    }

    /// The current query string, with the cursor in `name` moved to the page after `page`.
    pub fn next<T>(&self, name: &str, page: &Page<T>) -> Option<String> {
        Some(self.query_with(name, &page.next_cursor()?))
    }

    pub fn previous<T>(&self, page: &Page<T>) -> Option<String> {
        Some(self.query_with("before", &page.start_cursor().filter(|_| page.has_previous)?))
    }

    /// The current query string with one parameter set, and without its place in a list.
    pub fn query_with(&self, name: &str, value: &str) -> String {
        let mut kept = Vec::from_iter(
            self.parameters.iter().filter(|(own, _)| ![name, "after", "before"].contains(&own.as_str())),
        );
        kept.sort();
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(kept).append_pair(name, value).finish()
    }

    /// A `<time>` element in UTC, which the page's script converts to the reader's own zone.
    pub fn time(&self, time: &Time) -> String {
        format!(r#"<time datetime="{time}">{}</time>"#, in_utc(*time))
    }

    /// Whether this page follows a form's submission. The second half of a double click must not hit its buttons.
    pub fn follows_a_click(&self) -> bool {
        self.notice.is_some() || self.sent_form.is_some()
    }

    pub fn answers(&self, form: impl ToString) -> bool {
        self.sent_form == Some(form.to_string())
    }
}

impl<S: Sync> FromRequestParts<S> for Ui {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(parts.extensions.remove().expect("the guard runs before every page"))
    }
}

pub fn in_utc(time: Time) -> String {
    time.to_string()[..16].replace('T', " ") + " UTC"
}

pub fn render(page: impl Template) -> Response {
    page.render().map(Html).map_err(crate::domain::Error::internal).into_response()
}
