//! The prefixes that an article gives the slugs of its children.

use entity::{article, revision, translation};
use sea_orm::{ColumnTrait, DerivePartialModel, EntityTrait, QueryFilter, QueryOrder, sea_query::Expr};

use crate::{
    domain::{Kind, Lineage, Locale, Preference, Result, Slug, Status},
    features::conditions,
    store::Db,
};

/// An article's slug in each of its locales, with the default one first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SlugSet(Vec<(Locale, Slug)>);

/// While an article that was public is hidden, these are the slugs that readers last saw, so that no working title shows.
/// The default is what the top of the tree and the home page give: no prefix.
#[derive(Clone, Default, PartialEq)]
pub struct Prefixes(SlugSet);

/// One translation, with all that its slug and its children's depend on.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "translation::Entity")]
pub(super) struct Node {
    pub id: i64,
    pub article_id: i64,
    pub locale: Locale,
    pub slug: Slug,
    pub slug_is_custom: bool,
    #[sea_orm(from_expr = "revision::Column::Title")]
    pub title: String,
    #[sea_orm(from_expr = "revision::Column::Folder")]
    pub folder: Option<String>,
    #[sea_orm(from_expr = "article::Column::Lineage")]
    pub lineage: Lineage,
    #[sea_orm(from_expr = "article::Column::Status")]
    pub status: Status,
    #[sea_orm(from_expr = "article::Column::Kind")]
    pub kind: Kind,
    #[sea_orm(from_expr = "article::Column::IsHome")]
    pub is_home: bool,
    #[sea_orm(from_expr = "article::Column::DefaultLocale")]
    default_locale: Locale,
    #[sea_orm(from_expr = "article::Column::LastPublicSlugs")]
    last_public_slugs: Option<String>,
}

impl Node {
    /// The translations of the `chosen` articles that are not deleted, with each article's together.
    pub async fn read(db: &Db, chosen: Expr) -> Result<Vec<Self>> {
        let all = translation::Entity::find().inner_join(article::Entity).inner_join(revision::Entity);
        let all = all.filter(chosen).filter(conditions::not_deleted()).order_by_asc(article::Column::Rank);
        Ok(all
            .order_by_asc(article::Column::Id)
            .order_by_asc(translation::Column::Id)
            .into_partial_model()
            .all(db)
            .await?)
    }
}

impl SlugSet {
    pub fn new(default: &Locale, slugs: impl IntoIterator<Item = (Locale, Slug)>) -> Self {
        let mut slugs = Vec::from_iter(slugs);
        slugs.sort_by(|(a, _), (b, _)| (a != default, a).cmp(&(b != default, b)));
        Self(slugs)
    }

    pub fn parse(stored: &str) -> Self {
        let pairs: Vec<(String, String)> = serde_json::from_str(stored).unwrap_or_default();
        Self(pairs.into_iter().map(|(locale, slug)| (Locale::from_stored(locale), Slug::from_stored(slug))).collect())
    }

    pub fn to_stored(&self) -> String {
        serde_json::json!(Vec::from_iter(self.0.iter().map(|(locale, slug)| [locale.as_str(), slug.as_str()])))
            .to_string()
    }

    fn best_for(&self, locale: &Locale) -> Option<&Slug> {
        let best = Preference::of(locale.clone()).choose(&self.0, |(own, _)| own, &self.0.first()?.0);
        best.map(|(_, slug)| slug)
    }
}

impl Prefixes {
    pub fn new(is_home: bool, status: Status, present: SlugSet, last_public: Option<&str>) -> Self {
        let last_public = last_public.filter(|_| status != Status::Published).map(SlugSet::parse);
        if is_home { Self::default() } else { Self(last_public.unwrap_or(present)) }
    }

    /// What the articles with this lineage get.
    pub async fn under(db: &Db, lineage: &Lineage) -> Result<Self> {
        let Some(parent_id) = lineage.parent() else { return Ok(Self::default()) };
        Ok(Self::of_article(&Node::read(db, article::Column::Id.eq(parent_id)).await?))
    }

    pub(super) fn of_article(nodes: &[Node]) -> Self {
        let Some(first) = nodes.first() else { return Self::default() };
        let present =
            SlugSet::new(&first.default_locale, nodes.iter().map(|own| (own.locale.clone(), own.slug.clone())));
        Self::new(first.is_home, first.status, present, first.last_public_slugs.as_deref())
    }

    /// The prefix of a child's translation: its `folder`, or else the parent's slug in its language, by fallback.
    pub fn for_child<'a>(&'a self, locale: &Locale, folder: Option<&'a str>) -> &'a str {
        folder.or_else(|| self.0.best_for(locale).map(Slug::as_str)).unwrap_or_default()
    }
}

impl From<SlugSet> for Vec<(Locale, Slug)> {
    fn from(set: SlugSet) -> Self {
        set.0
    }
}
