//! What a change to a text does to its slug.

use super::input::SlugChange;
use crate::{
    domain::{Field, Locale, Result, Slug},
    features::{App, content::text::Saved},
};

/// The slug that a text should get, before other articles' slugs are checked.
pub struct SlugPlan {
    pub slug: Slug,
    pub is_custom: bool,
    /// Whether the slug gets a suffix if it is taken. Only one that is newly derived from the title does.
    pub may_suffix: bool,
}

pub fn plan_slug(
    app: &App,
    locale: &Locale,
    saved: Option<&Saved>,
    title: &str,
    change: SlugChange,
) -> Result<SlugPlan> {
    let style = app.config.slug_style;
    let derive = |title| Slug::from_title(title, locale, style);
    let fixed = |slug, is_custom| SlugPlan { slug, is_custom, may_suffix: false };
    Ok(match (change, saved) {
        // An unchanged slug is not derived again, so that it survives a change of the slug style.
        (SlugChange::Given(given), Some(saved)) if given == saved.translation.slug => fixed(saved.slug(), true),
        (SlugChange::Imported { slug, is_custom }, _) => fixed(slug, is_custom),
        (SlugChange::Given(given), _) => fixed(Slug::parse_given(&given, locale, style).field("slug")?, true),
        (SlugChange::Follow, Some(saved))
            if saved.translation.slug_is_custom || derive(&saved.text.title) == derive(title) =>
        {
            fixed(saved.slug(), saved.translation.slug_is_custom)
        }
        _ => SlugPlan { slug: derive(title), is_custom: false, may_suffix: true },
    })
}
