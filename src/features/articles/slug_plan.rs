//! What a change to a text does to its slug.

use super::input::SlugChange;
use crate::{
    domain::{Field, Kind, Locale, Problem, Result, Slug, message, site_url::fold},
    features::{
        App,
        addresses::{slugs, tree::Prefixes},
        content::{Head, Text, text::Saved},
    },
    store::Db,
};

/// The slug that a text should get, before other articles' slugs are checked.
pub struct SlugPlan {
    pub slug: Slug,
    pub is_custom: bool,
    /// Whether the slug gets a suffix if it is taken, which only one that follows the title does.
    pub may_suffix: bool,
}

/// What the slug of one translation depends on, apart from its text.
pub struct SlugPlanner<'a> {
    pub app: &'a App,
    pub head: &'a Head,
    pub locale: &'a Locale,
    pub saved: Option<&'a Saved>,
}

impl SlugPlanner<'_> {
    /// Plans the slug of a stored article's translation.
    pub async fn plan(&self, db: &Db, text: &Text, mut change: SlugChange) -> Result<SlugPlan> {
        if let SlugChange::Given(given) = &change
            && let Some(segment) = self.own_segment(db, given).await?
        {
            change = SlugChange::Exact { segment, is_custom: true };
        }
        self.plan_under(&Prefixes::under(db, &self.head.lineage).await?, text, change)
    }

    pub fn plan_under(&self, prefixes: &Prefixes, text: &Text, change: SlugChange) -> Result<SlugPlan> {
        let (locale, style) = (self.locale, self.app.config.slug_style);
        let derive = |title| Slug::from_title(title, locale, style);
        let is_reset = matches!(change, SlugChange::Reset);
        let (segment, is_custom, may_suffix) = match (change, self.saved) {
            (SlugChange::Exact { segment, is_custom }, _) => (segment, is_custom, false),
            (SlugChange::Given(given), _) => (Slug::parse_given(&given, locale, style).field("slug")?, true, false),
            (SlugChange::Follow, Some(saved)) if saved.translation.slug_is_custom => {
                (saved.slug().segment(), true, false)
            }
            (SlugChange::Follow, Some(saved)) if derive(&saved.text.title) == derive(&text.title) => {
                (saved.slug().segment(), false, true)
            }
            _ => (derive(&text.title), false, true),
        };
        let model = self.app.model();
        let slug = segment.under(match model.type_of(self.head.type_id).filter(|_| self.head.kind == Kind::Data) {
            Some(_) if text.folder.is_some() => {
                return Err(Problem::not_allowed(message!("data-has-no-address")).at("folder"));
            }
            Some(own) => &own.slug_prefix,
            None => prefixes.for_child(locale, text.folder.as_deref()),
        });
        let slug = slug.field(if text.folder.is_some() { "folder" } else { "slug" })?;
        // A restored article's own slug may have gone to its heir, so a reset one is claimed anew.
        let is_new = is_reset || self.saved.is_none_or(|saved| saved.slug() != slug);
        Ok(SlugPlan { slug, is_custom, may_suffix: may_suffix && is_new })
    }

    /// The segment of `given`, if that is the present segment or a slug of this article. These are not derived again,
    /// so that they survive a change of the slug style, and a client can send back what it has read.
    async fn own_segment(&self, db: &Db, given: &str) -> Result<Option<Slug>> {
        let given = Slug::from_stored(fold(given.trim().trim_matches('/')));
        let is_own = self.saved.is_some_and(|saved| saved.slug().segment() == given)
            || slugs::find(db, &given).await?.is_some_and(|row| row.article_id == self.head.id);
        // An address is read without a last `index.html`, so that can be no segment.
        Ok(Some(given.segment()).filter(|segment| is_own && segment.as_str() != "index.html"))
    }
}
