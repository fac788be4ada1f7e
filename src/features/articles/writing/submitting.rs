//! Writing a text and submitting it for review, in one step that happens whole or not at all.

use super::save::save;
use crate::{
    domain::{Action, Actor, Error, Result, Status, message, parse_all},
    features::{
        App,
        articles::{
            body::BodyRules,
            edit::Edit,
            input::{TextInput, parse_article_and_locale},
            review::{staging::Proposal, tasks},
        },
    },
};

pub async fn stage_and_submit(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    text: TextInput,
    expected: Option<i32>,
) -> Result<()> {
    let rules = BodyRules::for_text(app, actor, id, &text).await?;
    parse_all! { translation = parse_article_and_locale(id, locale), proposal = Proposal::parse(rules, text, expected) }
    let (id, locale) = translation;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Propose).await?;
    proposal.stage(&mut edit, &locale).await?;
    tasks::submit_in(&mut edit, &locale, None).await?;
    edit.commit().await
}

/// Saves and submits a draft's text. It is a conflict if the article is not a draft, as readers would see the text.
pub async fn save_draft_and_submit(app: &App, actor: Actor, id: &str, locale: &str, text: TextInput) -> Result<()> {
    let rules = BodyRules::for_text(app, actor, id, &text).await?;
    parse_all! { translation = parse_article_and_locale(id, locale), text = text.whole().parse(app, rules).await }
    let (id, locale) = translation;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Save).await?;
    if edit.head.status != Status::Draft {
        return Err(Error::Conflict { field: "status", message: message!("no-longer-a-draft") });
    }
    save(&mut edit, &locale, text).await?;
    tasks::submit_in(&mut edit, &locale, None).await?;
    edit.commit().await
}
