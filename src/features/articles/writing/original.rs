//! Making another translation the default one, which then holds the shared values.

use super::save::save_values;
use crate::{
    domain::{Locale, Problem, Result, message, model::Values},
    features::{
        articles::{
            edit::Edit,
            review::{sources, staged::Staged},
        },
        content::text::Saved,
    },
};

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
