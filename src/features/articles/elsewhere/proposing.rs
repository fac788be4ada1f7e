//! A change that an agent proposes.

use crate::{
    domain::{Action, Actor, Result, parse_all},
    features::{
        App,
        articles::{
            body::BodyRules,
            edit::Edit,
            input::{Source, TextInput, parse_article_and_locale},
            review::{approval, staged::Staged, staging::Proposal, tasks},
        },
        content::text::Saved,
    },
};

/// Stages a change to some parts of a text, and submits it. The other parts stay as they are staged, or else live.
pub async fn propose(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    text: TextInput,
    note: Option<&str>,
) -> Result<Staged> {
    actor.signed_in()?;
    parse_all! { translation = parse_article_and_locale(id, locale), note = tasks::parse_note(note) }
    let (id, locale) = translation;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Propose).await?;
    let (staged, live) = (Staged::find(edit.db(), id, &locale).await?, Saved::find(edit.db(), id, &locale).await?);
    let by_machine = staged.as_ref().is_some_and(|own| own.by_machine) && text.body.is_none();
    let source_id = staged.map(|own| own.source_id).or(live.map(|own| own.translation.source_id));
    let text = if source_id.is_some() { text } else { text.whole() };
    let rules = BodyRules::read(app, edit.db(), actor, id, &text).await?;
    let mut change = text.check(rules)?;
    // Only a new body says that a translation has caught up with its original.
    if let Some(source_id) = source_id.filter(|_| change.body.is_none()) {
        change.source = Source::Carried(source_id);
    }
    approval::cancel(&mut edit, Some(&locale)).await?;
    let staged = Staged { by_machine, ..Proposal { change, expected: None }.stage(&mut edit, &locale).await? };
    staged.store(edit.db()).await?;
    tasks::submit_in(&mut edit, &locale, note).await?;
    edit.commit().await.map(|()| staged)
}
