//! One press of a writer's button: the text, the article's settings and the next step, whole or not at all.
//! It does what it would have done to the article as the writer saw it, or else nothing.

use entity::translation;

use super::{applying, editing, publishing, save::save};
use crate::{
    domain::{Action, Actor, Error, Field, Kind, Locale, Patch, Result, Status, Tag, Time, message, parse_all},
    features::{
        App,
        articles::{
            body::BodyRules,
            edit::Edit,
            input::{Source, TextChange, TextInput, parse_article_and_locale},
            review::{approval, handover, staged::Staged, staging::Proposal, tasks},
            tags,
        },
        content::{Article, text::Saved},
    },
};

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// Keeps the text where no reader sees it.
    Keep,
    /// Keeps it, and cancels the time that it was approved for.
    Unschedule,
    Submit,
    /// Makes it the article's own text, which readers of a published article see at once.
    Accept,
    /// Accepts it, and publishes the article.
    Publish,
    /// Lets a published article's text go live at that time. Any other article is published then, with the text.
    Schedule(Time),
}

/// What the writer saw.
pub struct Seen {
    pub status: Status,
    /// The version of the staged text, or 0 if they began from the live one.
    pub staged: i32,
    /// The [`mark_of_texts`] of the article.
    pub texts: String,
}

/// What belongs to the whole article, and so is never staged.
#[derive(Default)]
pub struct Settings {
    pub tags: Option<Vec<String>>,
    pub cover_id: Patch<i64>,
    pub kind: Option<Kind>,
    pub noindex: Option<bool>,
}

pub struct Sitting {
    pub step: Step,
    pub seen: Seen,
    pub text: TextInput,
    pub is_edited: bool,
    /// Whether an outdated translation stays so, because the writer has not said that it caught up.
    pub keeps_source: bool,
    pub settings: Settings,
}

/// A short mark that changes whenever any of an article's texts does, made from the ids of their present revisions.
pub fn mark_of_texts(revision_ids: Vec<i64>) -> String {
    format!("{} {}", revision_ids.len(), revision_ids.iter().max().unwrap_or(&0))
}

/// Returns the article as it was left.
pub async fn conclude(app: &App, actor: Actor, id: &str, locale: &str, sitting: Sitting) -> Result<Article> {
    let Sitting { step, seen, text, is_edited, keeps_source, settings } = sitting;
    let mut rules = BodyRules::for_text(app, actor, id, &text).await?;
    rules.may_be_empty |= settings.kind == Some(Kind::Page);
    parse_all! {
        translation = parse_article_and_locale(id, locale),
        change = text.whole().parse(app, rules).await,
        new_tags = settings.tags.as_deref().map(Tag::parse_list).field("tags"),
    }
    let ((id, locale), mut change) = (translation, change);
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Propose).await?;
    let publishes = step == Step::Publish || matches!(step, Step::Schedule(_)) && seen.status != Status::Published;
    ensure_as_seen(&edit, &seen, publishes).await?;
    let has_new_kind = set(&mut edit, &settings, new_tags).await?;

    let (live, staged) = (Saved::find(edit.db(), id, &locale).await?, Staged::find(edit.db(), id, &locale).await?);
    if keeps_source {
        let shown = staged.as_ref().filter(|_| seen.staged > 0).map(|staged| staged.source_id);
        change.source = Source::Carried(shown.unwrap_or(live.as_ref().and_then(|live| live.translation.source_id)));
    }
    let accepts = publishes || step == Step::Accept;
    // A requested translation is staged on its way, so that accepting it ends its task.
    let is_asked_for = staged.is_none()
        && locale != edit.head.default_locale
        && (live.is_none() || seen.status.is_public())
        && handover::find(&edit, &locale).await?.is_some();
    let may_save_here = accepts || seen.status == Status::Draft && edit.require(Action::Save).is_ok();
    if seen.staged == 0 && may_save_here && !is_asked_for {
        edit.require(Action::Save)?;
        save(&mut edit, &locale, change).await?;
    } else if is_edited || seen.staged > 0 || live.is_none() || !matches!(step, Step::Keep) {
        let version = change.expected_version;
        let is_approval = accepts || matches!(step, Step::Schedule(_));
        let mut staged = stage(&mut edit, &locale, change, seen.staged, is_edited, is_approval).await?;
        match step {
            _ if accepts => {
                edit.require(Action::Save)?;
                applying::apply(&mut edit, staged, version).await?;
            }
            Step::Schedule(at) => approval::schedule_in(&mut edit, &mut staged, Some(at), version).await?,
            Step::Unschedule => approval::schedule_in(&mut edit, &mut staged, None, None).await?,
            // A text that is saved as a draft, or waits for review, must not go live by itself.
            _ if is_edited || step == Step::Submit => approval::cancel(&mut edit, Some(&locale)).await?,
            _ => {}
        }
    }

    if has_new_kind {
        edit.ensure_kind_fits().await?;
    }
    if publishes {
        edit.write.actor().require(Action::Release(edit.head.edit_target(None, &[])))?;
        publishing::publish_in(&mut edit, if let Step::Schedule(at) = step { Some(at) } else { None }).await?;
    } else if step == Step::Submit {
        tasks::submit_in(&mut edit, &locale, None).await?;
    }
    edit.commit_and_read(None).await
}

async fn ensure_as_seen(edit: &Edit<'_>, seen: &Seen, publishes: bool) -> Result<()> {
    if edit.head.status != seen.status {
        return Err(Error::Conflict { field: "status", message: message!("status-changed") });
    }
    if publishes
        && seen.texts != mark_of_texts(edit.db().column(edit.translations(), translation::Column::RevisionId).await?)
    {
        return Err(Error::Conflict { field: "seen", message: message!("draft-changed") });
    }
    Ok(())
}

/// Returns whether the kind is new.
async fn set(edit: &mut Edit<'_>, settings: &Settings, new_tags: Option<Vec<Tag>>) -> Result<bool> {
    if let Settings { tags: None, cover_id: None, kind: None, noindex: None } = settings {
        return Ok(false);
    }
    edit.write.actor().require(Action::Save(edit.head.edit_target(None, &[])))?;
    if new_tags.is_some() {
        tags::set(edit, new_tags).await?;
    }
    editing::set_cover(edit, settings.cover_id).await?;
    edit.head.noindex = settings.noindex.unwrap_or(edit.head.noindex);
    editing::set_kind(edit, settings.kind).await
}

/// Stages what the writer has, unless that is the staged text as it is.
async fn stage(
    edit: &mut Edit<'_>,
    locale: &Locale,
    mut change: TextChange,
    seen: i32,
    is_edited: bool,
    is_approval: bool,
) -> Result<Staged> {
    if seen == 0 {
        return Proposal { change, expected: Some(0) }.stage(edit, locale).await;
    }
    let earlier = Staged::expect(edit, locale, Some(seen)).await?;
    if !is_edited {
        return Ok(earlier);
    }
    // A staged text is checked against the live version when it is applied, not each time it is saved.
    change.expected_version = None;
    let mut staged = Proposal { change, expected: Some(seen) }.stage(edit, locale).await?;
    if is_approval && staged.text.is_mostly(&earlier.text) {
        // A reviewer's correction leaves the text in its writer's name.
        staged.editor = earlier.editor;
        staged.store(edit.db()).await?;
    }
    Ok(staged)
}
