//! The event log in sentences: as a page of its own, and as the history of an article, a link or an account.

use askama::Template;
use axum::response::Response;
use serde_json::Value;

use super::ui::{Ui, in_utc, render};
use crate::{
    domain::{Channel, Details, EventType, Message, PageRequest, Result, Time, message},
    features::log::{self, Filter, LoggedEvent, Names},
};

const HISTORY_LENGTH: i32 = 5;

#[derive(Template)]
#[template(path = "console/activity.html")]
struct Activity<'a> {
    ui: &'a Ui,
    history: History,
    is_filtered: bool,
}

pub struct History {
    pub entries: Vec<Entry>,
    /// The query string that shows older entries on the Activity page.
    pub older: Option<String>,
}

pub struct Entry {
    pub actor: String,
    pub actor_id: Option<i64>,
    /// What happened, as sentences that each follow the actor's name.
    pub sentences: Vec<String>,
    /// The key or the command that acted.
    pub means: Option<String>,
    /// The address of the page for the event's subject.
    pub subject: Option<String>,
    pub time: Time,
}

pub async fn show(ui: Ui) -> Result<Response> {
    let names = ["article", "link", "account", "actor"];
    let [article_id, link_id, account_id, actor_id] = names.map(|name| ui.given(name));
    let filter = Filter { article_id, link_id, account_id, actor_id, since: None };
    let events = log::events(&ui.app, ui.actor, filter, ui.page("after")).await?;
    let names_of = Names::of(&ui.app, ui.actor, &events).await?;
    let entries = events.items().map(|event| Entry::of(&ui, &names_of, event)).collect();
    let (history, is_filtered) =
        (History { entries, older: ui.next("after", &events) }, names.iter().any(|name| ui.given(name).is_some()));
    Ok(render(Activity { ui: &ui, history, is_filtered }))
}

impl History {
    pub async fn of_article(ui: &Ui, id: i64) -> Result<Self> {
        Self::latest(ui, Filter { article_id: Some(id.to_string()), ..Default::default() }, format!("article={id}"))
            .await
    }

    pub async fn of_link(ui: &Ui, id: i64) -> Result<Self> {
        Self::latest(ui, Filter { link_id: Some(id.to_string()), ..Default::default() }, format!("link={id}")).await
    }

    pub async fn of_account(ui: &Ui, id: i64) -> Result<Self> {
        Self::latest(ui, Filter { account_id: Some(id.to_string()), ..Default::default() }, format!("account={id}"))
            .await
    }

    async fn latest(ui: &Ui, filter: Filter, query: String) -> Result<Self> {
        let events = log::events(&ui.app, ui.actor, filter, PageRequest::forward(Some(HISTORY_LENGTH), None)).await?;
        let names = Names::of(&ui.app, ui.actor, &events).await?;
        let entries = events.items().map(|event| Entry { subject: None, ..Entry::of(ui, &names, event) });
        Ok(Self { entries: entries.collect(), older: events.has_next.then_some(query) })
    }
}

impl Entry {
    fn of(ui: &Ui, names: &Names, event: &LoggedEvent) -> Self {
        let actor = match (event.actor_id.and_then(|id| names.accounts.get(&id)), event.channel) {
            (Some(name), _) => name.clone(),
            (None, Channel::Clock) => ui.t("actor-clock").into(),
            (None, Channel::Command) => ui.t("actor-operator").into(),
            (None, Channel::Request) => ui.t("actor-visitor").into(),
        };
        let means = match &event.key_name {
            Some(name) => Some(ui.say(&message!("with-key", name = name))),
            None => (event.channel == Channel::Command).then(|| ui.t("with-command").into()),
        };
        let subject = match (event.article_id, event.link_id.and_then(|id| names.links.get(&id)), event.account_id) {
            (Some(id), _, _) if event.kind != EventType::ArticleDeleted => Some(format!("/admin/articles/{id}")),
            (_, Some((domain, code)), _) => Some(super::links::address(domain, code, "")),
            (_, _, Some(id)) if matches!(event.kind, EventType::BioSet | EventType::AvatarSet) => {
                Some(format!("/admin/bios?account={id}"))
            }
            _ if event.kind == EventType::AccountDeleted => None,
            (_, _, id) => id.map(|id| format!("/admin/accounts?edit={id}")),
        };
        Self {
            actor,
            actor_id: event.actor_id,
            sentences: sentences(ui, names, event),
            means,
            subject,
            time: event.created_at,
        }
    }
}

/// An event's message says what happened, and has a variant for each detail that is worth a sentence.
fn sentences(ui: &Ui, names: &Names, event: &LoggedEvent) -> Vec<String> {
    let mut message = wording(event.kind);
    let subjects = [
        ("article", event.article_id.map(|id| article_name(names, id))),
        ("link", event.link_id.and_then(|id| names.links.get(&id)).map(|(domain, code)| format!("{domain}/{code}"))),
        ("account", event.account_id.and_then(|id| names.accounts.get(&id)).map(|name| ui.person(name))),
        ("locale", event.locale.as_ref().map(|locale| ui.name(locale))),
    ];
    message.arguments.extend(subjects.into_iter().filter_map(|(name, value)| Some((name, value?))));
    let mut all = Vec::new();
    for (name, from, to) in Details::parse(&event.details).iter() {
        let mut message = message.clone();
        message.arguments.extend([("from", from), ("to", to)].map(|(end, value)| (end, spell(ui, names, name, value))));
        // A value that was set or cleared, or a switch, may have a wording of its own.
        let special = match (from, to) {
            (Value::Null, _) | (_, Value::Bool(true)) => Some(format!("{name}-set")),
            (_, Value::Null | Value::Bool(false)) => Some(format!("{name}-cleared")),
            _ => None,
        };
        let wordings = special.as_deref().into_iter().chain([name]);
        all.extend(wordings.filter_map(|variant| ui.language.variant(&message, variant)).next());
    }
    // For these two event types the details follow the main sentence. For the others they replace it.
    if all.is_empty() || matches!(event.kind, EventType::TranslationSaved | EventType::ArticleCreated) {
        all.insert(0, ui.say(&message));
    }
    all.retain(|sentence| !sentence.is_empty());
    all
}

fn spell(ui: &Ui, names: &Names, name: &str, value: &Value) -> String {
    let text = match value {
        Value::String(text) => text,
        Value::Array(items) if name == "translates" && !items.is_empty() => {
            return ui.names(items.iter().filter_map(Value::as_str));
        }
        Value::Array(items) if !items.is_empty() => {
            return items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(if name == "changes" {
                " "
            } else {
                ", "
            });
        }
        Value::Null | Value::Array(_) => return ui.t("no-value").into(),
        other => return other.to_string(),
    };
    let spelled = match name {
        "defaultLocale" => Some(ui.name(text)),
        "role" => text.parse().ok().map(|role| ui.role(&role).into()),
        "authorId" => text.parse().ok().and_then(|id| names.accounts.get(&id)).map(|name| ui.person(name)),
        "articleId" | "redirectTo" | "parentId" => text.parse().ok().map(|id| article_name(names, id)),
        "kind" => Some(
            match text.as_str() {
                "PAGE" => ui.t("kind-page"),
                "DATA" => ui.t("kind-data"),
                _ => ui.t("kind-post"),
            }
            .into(),
        ),
        "applyAt" | "publishedAt" | "expiresAt" => Time::parse(text).ok().map(in_utc),
        _ => None,
    };
    spelled.unwrap_or_else(|| text.clone())
}

fn article_name(names: &Names, id: i64) -> String {
    names.articles.get(&id).cloned().unwrap_or_else(|| format!("#{id}"))
}

fn wording(kind: EventType) -> Message {
    match kind {
        EventType::ArticleCreated => message!("event-article-created"),
        EventType::ArticleUpdated | EventType::ArticleAffected => message!("event-article-updated"),
        EventType::ArticlePublished => message!("event-article-published"),
        EventType::ArticleScheduled => message!("event-article-scheduled"),
        EventType::ArticleUnpublished => message!("event-article-unpublished"),
        EventType::ArticleDeleted => message!("event-article-deleted"),
        EventType::ArticleRestored => message!("event-article-restored"),
        EventType::ArticleMoved => message!("event-article-moved"),
        EventType::AddressMarked => message!("event-address-marked"),
        EventType::TranslationSaved => message!("event-translation-saved"),
        EventType::TranslationDeleted => message!("event-translation-deleted"),
        EventType::TranslationStaged => message!("event-translation-staged"),
        EventType::TranslationDiscarded => message!("event-translation-discarded"),
        EventType::SlugAdded => message!("event-slug-added"),
        EventType::SlugTombstoned => message!("event-slug-tombstoned"),
        EventType::SlugRevived => message!("event-slug-revived"),
        EventType::SlugInherited => message!("event-slug-inherited"),
        EventType::RedirectSet => message!("event-redirect-set"),
        EventType::RedirectRemoved => message!("event-redirect-removed"),
        EventType::ModelChanged => message!("event-model-changed"),
        EventType::TagLabelled => message!("event-tag-labelled"),
        EventType::TagRenamed => message!("event-tag-renamed"),
        EventType::TagMerged => message!("event-tag-merged"),
        EventType::BioSet => message!("event-bio-set"),
        EventType::AvatarSet => message!("event-avatar-set"),
        EventType::MediaUploaded => message!("event-media-uploaded"),
        EventType::MediaDescribed => message!("event-media-described"),
        EventType::MediaDeleted => message!("event-media-deleted"),
        EventType::MediaCleaned => message!("event-media-cleaned"),
        EventType::AccountLockedOut => message!("event-account-locked-out"),
        EventType::AccountDeleted => message!("event-account-deleted"),
        EventType::IdentityLinked => message!("event-identity-linked"),
        EventType::PasswordLinkCreated => message!("event-password-link-created"),
        EventType::PreviewCreated => message!("event-preview-created"),
        EventType::LinkCreated => message!("event-link-created"),
        EventType::LinkUpdated => message!("event-link-updated"),
        EventType::LinkActivated => message!("event-link-activated"),
        EventType::LinkDeactivated => message!("event-link-deactivated"),
        EventType::ReportResolved => message!("event-report-resolved"),
        EventType::HostBlocked => message!("event-host-blocked"),
        EventType::HostUnblocked => message!("event-host-unblocked"),
        EventType::AccountCreated => message!("event-account-created"),
        EventType::AccountUpdated => message!("event-account-updated"),
        EventType::PasswordChanged => message!("event-password-changed"),
        EventType::SessionStarted => message!("event-session-started"),
        EventType::SessionEnded => message!("event-session-ended"),
        EventType::KeyCreated => message!("event-key-created"),
        EventType::KeyRevoked => message!("event-key-revoked"),
        EventType::WebhookCreated => message!("event-webhook-created"),
        EventType::WebhookPaused => message!("event-webhook-paused"),
        EventType::WebhookResumed => message!("event-webhook-resumed"),
        EventType::TranslationScheduled => message!("event-translation-scheduled"),
        EventType::TranslationWithdrawn => message!("event-translation-withdrawn"),
        EventType::TaskRequested => message!("event-task-requested"),
        EventType::TaskSubmitted => message!("event-task-submitted"),
        EventType::TaskReturned => message!("event-task-returned"),
        EventType::TaskCancelled => message!("event-task-cancelled"),
        EventType::WebhookDeleted => message!("event-webhook-deleted"),
    }
}
