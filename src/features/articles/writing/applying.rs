//! Making a staged text the live one, now or at its time, and taking a live one back.

use entity::{article, staged_translation, task};
use sea_orm::{ColumnTrait, DerivePartialModel, EntityTrait, QueryFilter, QueryOrder};

use super::{editing, fingerprint, import_texts, save::save};
use crate::{
    domain::{Action, Actor, Error, Event, EventType, Field, Locale, Result, ReturnCause, parse_all},
    features::{
        App,
        articles::{
            edit::Edit,
            input::{Source, TextChange, parse_article_and_locale, parse_version},
            review::{
                approval::{self, Reviewed},
                handover,
                staged::{self, Staged},
                staging,
            },
        },
        content::{Article, Translation},
    },
};

#[derive(DerivePartialModel)]
#[sea_orm(entity = "staged_translation::Entity")]
struct Due {
    article_id: i64,
    locale: Locale,
}

/// Makes a staged text live. It is a conflict if the live text has changed, unless `reviewed` names its version.
pub async fn apply_staged(app: &App, actor: Actor, id: &str, locale: &str, reviewed: Reviewed) -> Result<Translation> {
    actor.signed_in()?;
    parse_all! {
        translation = parse_article_and_locale(id, locale),
        version = parse_version(reviewed.version).field("expectedVersion"),
        _staged = parse_version(reviewed.staged).field("expectedStaged"),
    }
    let (id, locale) = translation;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Save).await?;
    let staged = Staged::expect(&edit, &locale, reviewed.staged).await?;
    apply(&mut edit, staged, version).await?;
    Ok(edit.commit_and_read(Some(locale)).await?.text)
}

pub(super) async fn apply(edit: &mut Edit<'_>, staged: Staged, expected_version: Option<i32>) -> Result<()> {
    let change = TextChange {
        slug: staged.slug_change(),
        source: Source::Carried(staged.source_id),
        editor_id: Some(staged.editor.account_id),
        expected_version: expected_version.or(Some(staged.base_version)),
        ..staged.text.clone().into()
    };
    // The staged text is removed first, or saving would see its approval as overtaken by this very change.
    staged.remove(edit.db()).await?;
    save(edit, &staged.locale, change).await?;
    handover::end(edit, task::Column::Locale.eq(&staged.locale)).await?;
    if !edit.has_changes() {
        // The staged text equals the live one, so the only event is that it is discarded.
        edit.write.emit(Event::translation(EventType::TranslationDiscarded, edit.head.id, &staged.locale));
    }
    Ok(())
}

/// Applies each staged text whose time has come. Any number of servers may run it at once.
pub async fn apply_due(app: &App) -> Result<()> {
    let at = staged_translation::Column::ApplyAt;
    let all = staged_translation::Entity::find().filter(at.lte(app.clock.now())).order_by_asc(at);
    for due in all.into_partial_model::<Due>().all(app.store.watch()).await? {
        let Some((mut edit, staged)) = due.open(app).await? else { continue };
        // An imported text that goes live on schedule must not count as an edit, which would block later imports.
        let sources = match import_texts::is_as_imported(&edit, &staged.locale, &staged.text).await? {
            true => fingerprint::matching_sources(edit.db(), due.article_id).await?,
            false => Vec::new(),
        };
        let own = staged.clone();
        match async move { apply(&mut edit, own, None).await.map(|()| edit.finish())?.await }.await {
            Ok(write) => {
                fingerprint::remember(write.db(), sources).await?;
                write.commit().await?
            }
            Err(refusal @ (Error::Conflict { .. } | Error::Invalid(_))) => {
                if let Some((edit, again)) = due.open(app).await?.filter(|(_, again)| *again == staged) {
                    give_back(edit, again, refusal).await?;
                }
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

impl Due {
    /// Opens the article and its due text. Returns `None` if another server or a person has dealt with the text.
    async fn open<'a>(&self, app: &'a App) -> Result<Option<(Edit<'a>, Staged)>> {
        let chosen = |_| sea_orm::Condition::all().add(article::Column::Id.eq(self.article_id));
        let edit = Edit::open_where(app, Actor::CLOCK, chosen, "article").await?;
        let Some(staged) = Staged::find(edit.db(), self.article_id, &self.locale).await? else { return Ok(None) };
        Ok(staged.schedule.is_some_and(|schedule| schedule.at <= edit.write.now).then_some((edit, staged)))
    }
}

async fn give_back(mut edit: Edit<'_>, mut staged: Staged, refusal: Error) -> Result<()> {
    match refusal.field() {
        Some("expectedVersion") => {
            approval::give_back_for(&mut edit, &mut staged, ReturnCause::LiveTextChanged).await?
        }
        Some("slug") if matches!(refusal, Error::Conflict { .. }) => {
            approval::give_back_for(&mut edit, &mut staged, ReturnCause::SlugTaken).await?
        }
        _ => approval::give_back(&mut edit, &mut staged, refusal.to_string(), None).await?,
    }
    edit.commit().await
}

/// Takes a translation away from readers, and keeps it as the staged text unless there is one already.
pub async fn withdraw_translation(app: &App, actor: Actor, id: &str, locale: &str) -> Result<Article> {
    actor.signed_in()?;
    let (id, locale) = parse_article_and_locale(id, locale)?;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Save).await?;
    let live = editing::remove_translation(&mut edit, &locale, EventType::TranslationWithdrawn).await?;
    let staged = match Staged::find(edit.db(), id, &locale).await? {
        Some(staged) => staged,
        None => Staged {
            version: staged::next_version(&edit).await?,
            editor: edit.write.actor().signed_in()?.signature(),
            slug: Some(live.slug().segment()),
            slug_is_custom: live.translation.slug_is_custom,
            ..staging::begin(&edit, &locale, Some(&live))
        },
    };
    // The base version is reset, so that applying the text does not see the withdrawal as a conflicting edit.
    if staged.base_version == live.version {
        Staged { base_version: 0, ..staged }.store(edit.db()).await?;
    }
    edit.commit_and_read(None).await
}
