//! A link in a live text, and the address that it names.

use std::collections::BTreeSet;

use entity::{article, text_link, translation};
use sea_orm::{ColumnTrait, Condition, DerivePartialModel, EntityTrait, JoinType, QuerySelect, RelationTrait, Select};

use crate::{
    domain::{Kind, Locale, SiteUrl, Slug, Time},
    features::{App, conditions},
};

/// A link, and the text that holds it.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "text_link::Entity")]
pub(super) struct TextLink {
    pub id: i64,
    key: i64,
    pub href: String,
    #[sea_orm(from_expr = "article::Column::Id")]
    pub article_id: i64,
    #[sea_orm(from_expr = "article::Column::Kind")]
    kind: Kind,
    #[sea_orm(from_expr = "article::Column::IsHome")]
    is_home: bool,
    #[sea_orm(from_expr = "article::Column::SortAt")]
    pub sort_at: Time,
    #[sea_orm(from_expr = "translation::Column::Locale")]
    pub locale: Locale,
    #[sea_orm(from_expr = "conditions::is_default_translation()")]
    pub is_default: bool,
    #[sea_orm(from_expr = "translation::Column::Slug")]
    slug: Slug,
}

impl TextLink {
    pub fn all() -> Select<text_link::Entity> {
        text_link::Entity::find()
            .inner_join(translation::Entity)
            .join(JoinType::InnerJoin, translation::Relation::Article.def())
    }

    /// Chooses the links that are relative, or whose host may be the site's.
    pub fn on_site(app: &App) -> Condition {
        let host = text_link::Column::Host;
        let patterns: BTreeSet<_> = app.addresses.templates.hosts().map(|own| own.replace("{locale}", "%")).collect();
        patterns.into_iter().fold(Condition::any().add(host.is_null()), |any, pattern| any.add(host.like(pattern)))
    }

    /// The id of the article that it refers to, if it is a reference and no address.
    pub fn reference(&self) -> Option<i64> {
        self.href.is_empty().then_some(self.key)
    }

    /// The address, if it is on the site.
    pub fn url(&self, app: &App) -> Option<SiteUrl> {
        self.any_url(app).filter(|url| app.addresses.is_on_site(url))
    }

    pub fn any_url(&self, app: &App) -> Option<SiteUrl> {
        // Data is shown on the pages of the site, so its relative links lead there.
        let kind = if self.kind == Kind::Data { Kind::Page } else { self.kind };
        SiteUrl::of_link(&app.addresses.article_or_home(kind, self.is_home, &self.locale, &self.slug), &self.href)
    }
}
