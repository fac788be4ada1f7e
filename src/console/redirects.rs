//! The stored redirects, what any address would do, and the broken links.

use std::collections::HashMap;

use askama::Template;
use axum::response::Response;

use super::{
    action::{Acted, Done, conclude, confirm},
    form::{Form, digest, known_locale, ticked},
    picker::picked,
    ui::Ui,
};
use crate::{
    domain::{Error, Field, Page, Preference, Result, SiteUrl, message, site_url::decode},
    features::{
        addresses::{
            self, Answer, Reason,
            redirects::{self, NewRedirect, Rule, Target},
            text_links,
        },
        content::{self, Article},
    },
};

const PAGE: &str = "/admin/redirects";

#[derive(Template)]
#[template(path = "console/redirects.html")]
struct Redirects<'a> {
    ui: &'a Ui,
    form: &'a Form,
    page: Page<Rule>,
    /// The articles that the page's redirects lead to, unless they are deleted.
    articles: HashMap<i64, Article>,
    /// What the address that was tried would do, and then why.
    verdict: Vec<String>,
}

impl Redirects<'_> {
    fn readable(&self, url: &SiteUrl) -> String {
        decode(&url.to_string())
    }

    fn article(&self, rule: &Rule) -> Option<&Article> {
        self.articles.get(&rule.target.article_id()?)
    }
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default()).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let acted = perform(&ui, &form).await;
    conclude(&ui, form, acted, |form| page(&ui, form)).await
}

async fn perform(ui: &Ui, form: &Form) -> Acted {
    let (app, actor) = (&*ui.app, ui.actor);
    if form.get("action") == "remove" {
        let from = decode(form.get("stored"));
        confirm(form, message!("ask-remove-redirect", from = from))?;
        return match redirects::remove(app, actor, form.get("stored")).await {
            Ok(_) | Err(Error::NotFound(_)) => {
                Ok(Done::new(message!("done-redirect-removed", from = from)).at(PAGE.into()))
            }
            Err(error) => Err(error.into()),
        };
    }
    let new = NewRedirect {
        from: form.text("from"),
        to: form.given("to"),
        article_id: picked(ui, form, "articleId").await?.map(|article| article.head.id.to_string()),
        locale: form.given("locale").as_deref().map(known_locale).field("locale")?.map(|locale| locale.to_string()),
        gone: form.given("gone").is_some(),
        is_temporary: form.given("temporary").is_some(),
    };
    let to = new.to.as_deref().and_then(|to| SiteUrl::parse_given(to).ok()).filter(|to| !to.is_prefix());
    let dead_end = match to.filter(|_| form.changed("to").is_some()) {
        Some(to) => text_links::leads_nowhere(app, actor, to.clone()).await?.then(|| decode(&to.to_string())),
        None => None,
    };
    let mut question = dead_end.clone().map(|to| message!("ask-dead-end", to = to));
    if let Some(stored) = redirects::find(app, actor, &new.from).await? {
        let now = describe(ui, &stored.target).await?;
        if form.get("replaces") != stamp(&stored) {
            let from = decode(&new.from);
            question = Some(match dead_end {
                Some(target) => message!("ask-replace-by-dead-end", from = from, to = now, target = target),
                None => message!("ask-replace-redirect", from = from, to = now),
            });
        } else if ["from", "to", "articleId", "locale", "gone", "temporary"]
            .iter()
            .all(|name| form.changed(name).is_none())
        {
            return Ok(Done::new(message!("nothing-to-change")).at(PAGE.into()));
        }
    }
    question.map_or(Ok(()), |question| confirm(form, question))?;
    let edited = redirects::find(app, actor, ui.parameter("edit")).await?.map(|rule| rule.source);
    let from = redirects::replace(app, actor, edited.as_ref(), new).await?.from;
    Ok(Done::new(message!("done-redirect-set", from = decode(&from.to_string()))).at(PAGE.into()))
}

/// A digest of a redirect, which tells whether a form replaces the same redirect that it showed.
fn stamp(Rule { source, target, permanent, .. }: &Rule) -> String {
    digest(&format!("{source} {target:?} {permanent}"))
}

async fn describe(ui: &Ui, target: &Target) -> Result<String> {
    let found = content::by_ids(&ui.app, ui.actor, target.article_id().as_slice(), &Preference::default()).await?;
    let title = found.into_values().next().map(|article| article.text.revision.title);
    Ok(title.or(target.address().map(|address| decode(&address))).unwrap_or(ui.t("gone").into()))
}

async fn page(ui: &Ui, mut form: Form) -> Result<Response> {
    let (app, actor) = (&*ui.app, ui.actor);
    let page = redirects::stored(app, actor, ui.given("q").as_deref(), ui.page("after")).await?;
    let edited = redirects::find(app, actor, ui.parameter("edit")).await?;
    let ids: Vec<_> = page.items().chain(&edited).filter_map(|rule| rule.target.article_id()).collect();
    let articles = content::by_ids(app, actor, &ids, &Preference::default()).await?;
    if let Some(rule @ Rule { source, target, .. }) = &edited {
        let article = target.article_id().and_then(|id| articles.get(&id));
        form.fill("replaces", stamp(rule));
        form.offer("from", &source.to_string());
        form.offer("to", &target.address().unwrap_or_default());
        form.offer("articleId", article.map_or("", |article| article.text.slug.as_str()));
        form.offer("locale", &ui.names(target.locale()));
        form.offer("gone", ticked(*target == Target::Gone));
        form.offer("temporary", ticked(!rule.permanent));
    }
    let verdict = match ui.given("try").map(|typed| SiteUrl::parse(&typed)) {
        Some(Some(url)) => verdict(ui, &url).await?,
        Some(None) => vec![ui.say(&message!("address-malformed"))],
        None => Vec::new(),
    };
    Ok(form.show(Redirects { ui, form: &form, page, articles, verdict }))
}

async fn verdict(ui: &Ui, url: &SiteUrl) -> Result<Vec<String>> {
    let (answer, reasons) = addresses::explain(&ui.app, ui.actor, url).await?;
    let outcome = match answer {
        Some(Answer::Current { article, .. }) => {
            message!("would-show", title = article.text.revision.title, locale = article.text.locale)
        }
        Some(Answer::Moved { url, permanent: true, .. }) => message!("would-move", url = decode(&url)),
        Some(Answer::Moved { url, .. }) if reasons.contains(&Reason::Temporary) => {
            message!("would-move-for-now", url = decode(&url))
        }
        Some(Answer::Moved { url, .. }) => message!("would-fall-back", url = decode(&url)),
        Some(Answer::Gone) => message!("would-be-gone"),
        None => message!("would-be-missing"),
    };
    let nothing = reasons.is_empty().then(|| message!("because-nothing"));
    let reasons = reasons.into_iter().map(|reason| match reason {
        Reason::Present => message!("because-present"),
        Reason::Redirect(from) => message!("because-redirect", from = decode(&from)),
        Reason::Temporary => message!("because-temporary"),
        Reason::TooLong => message!("because-too-long"),
        Reason::Slug => message!("because-slug"),
        Reason::Home => message!("because-home"),
        Reason::Ended => message!("because-ended"),
        Reason::Hidden => message!("because-hidden"),
        Reason::Barred => message!("because-barred"),
        Reason::Loop => message!("because-loop"),
    });
    Ok([outcome].into_iter().chain(reasons).chain(nothing).map(|message| ui.say(&message)).collect())
}
