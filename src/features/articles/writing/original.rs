//! Making another translation the default one, which then holds the shared values, and correcting a text's language.

use super::{
    editing::remove_translation,
    save::{save, save_values},
};
use crate::{
    domain::{Actor, Error, EventType, Field, Locale, Problem, Result, message, model::Values},
    features::{
        App,
        articles::{
            edit::Edit,
            input::{SlugChange, Source, TextChange, parse_article_and_locale},
            review::{handover, sources, staged::Staged},
            tags,
        },
        content::{Article, Text, text::Saved},
    },
};

/// Files a text under the language that it is really in. Its address redirects, and its versions stay where they were.
pub async fn correct_locale(app: &App, actor: Actor, id: &str, locale: &str, to: &str) -> Result<Article> {
    actor.signed_in()?;
    let ((id, wrong), right) = (parse_article_and_locale(id, locale)?, Locale::parse(to).field("to")?);
    let mut edit = Edit::open(app, actor, id).await?;
    let saved = Saved::find(edit.db(), id, &wrong).await?.ok_or(Error::NotFound("translation"))?;
    if Saved::find(edit.db(), id, &right).await?.is_some() || Staged::find(edit.db(), id, &right).await?.is_some() {
        return Err(Error::Conflict { field: "to", message: message!("language-is-there", locale = right) });
    } else if Staged::find(edit.db(), id, &wrong).await?.is_some() || handover::find(&edit, &wrong).await?.is_some() {
        return Err(Error::Conflict { field: "to", message: message!("language-has-work") });
    }
    let is_original = wrong == edit.head.default_locale;
    let change = TextChange {
        slug: SlugChange::Exact { segment: saved.slug().segment(), is_custom: saved.translation.slug_is_custom },
        source: if is_original { Source::Present } else { Source::Carried(saved.translation.source_id) },
        may_lack_values: true,
        ..Text { shared_values: None, ..saved.text }.into()
    };
    save(&mut edit, &right, change).await?;
    if is_original {
        move_default(&mut edit, right.clone()).await?;
        tags::set(&mut edit, None).await?;
    }
    remove_translation(&mut edit, &wrong, EventType::TranslationDeleted).await?;
    edit.commit_and_read(Some(right)).await
}

pub async fn move_default(edit: &mut Edit<'_>, locale: Locale) -> Result<()> {
    let (id, earlier_locale) = (edit.head.id, edit.head.default_locale.clone());
    let Some(heir) = Saved::find(edit.db(), id, &locale).await? else {
        return Err(Problem::invalid(message!("translation-missing", locale = locale)).at("defaultLocale"));
    };
    let Some(earlier) = Saved::find(edit.db(), id, &earlier_locale).await?.filter(|_| edit.head.type_id.is_some())
    else {
        return sources::move_default(edit, locale).await;
    };
    let (given, unshared) = (earlier.text.values(), |values| Values { shared: Default::default(), ..values });
    let values = heir.text.values().over(given.clone());
    edit.head.default_locale = locale.clone();
    edit.head.values_size = heir.text.values_size();
    let source_id = save_values(edit, heir, &values, None).await?;
    save_values(edit, earlier, &unshared(given.clone()), Some(source_id)).await?;
    if let Some(staged) = Staged::find(edit.db(), id, &locale).await? {
        let values = staged.text.values().over(given.clone());
        Staged { text: staged.text.with_values(&values), ..staged }.store(edit.db()).await?;
    }
    if let Some(staged) = Staged::find(edit.db(), id, &earlier_locale).await? {
        // Shared values that were only staged can no longer go live with this text, so a copy of it keeps them.
        if staged.text.values().shared != given.shared {
            staged.clone().set_aside(&edit.write).await?;
        }
        let values = unshared(staged.text.values());
        Staged { text: staged.text.with_values(&values), ..staged }.store(edit.db()).await?;
    }
    sources::move_default(edit, locale).await
}
