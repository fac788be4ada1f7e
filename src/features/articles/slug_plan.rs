//! What a change to a text does to its slug.

use super::input::SlugChange;
use crate::{
    domain::{Field, Locale, Result, Slug},
    features::{App, content::text::Saved},
};

/// The slug that a text should get, before other articles' slugs are checked.
pub enum SlugPlan {
    Keep {
        slug: Slug,
        is_custom: bool,
    },
    /// A slug that the caller chose. If it is taken, that is a conflict.
    Custom(Slug),
    /// A slug derived from the title. If it is taken, it gets a suffix.
    Derived(Slug),
}

impl SlugPlan {
    pub fn into_slug(self) -> Slug {
        let (Self::Keep { slug, .. } | Self::Custom(slug) | Self::Derived(slug)) = self;
        slug
    }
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
    Ok(match (change, saved) {
        // An unchanged slug is not derived again, so that it survives a change of the slug style.
        (SlugChange::Given(given), Some(saved)) if given == saved.translation.slug => {
            SlugPlan::Keep { slug: saved.slug(), is_custom: true }
        }
        (SlugChange::Imported { slug, is_custom }, _) => SlugPlan::Keep { slug, is_custom },
        (SlugChange::Given(given), _) => SlugPlan::Custom(Slug::parse_given(&given, locale, style).field("slug")?),
        (SlugChange::Follow, Some(saved))
            if saved.translation.slug_is_custom || derive(&saved.text.title) == derive(title) =>
        {
            SlugPlan::Keep { slug: saved.slug(), is_custom: saved.translation.slug_is_custom }
        }
        _ => SlugPlan::Derived(derive(title)),
    })
}
