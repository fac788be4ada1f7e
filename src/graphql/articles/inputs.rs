//! The input types for articles.

use std::convert::identity;

use async_graphql::{Enum, ID, InputObject, MaybeUndefined};

use super::article::{ArticleKind, ArticleStatus};
use crate::{
    features::articles::{self, ArticleChanges, Filter, NewArticle, TextInput},
    graphql::scalars::{DateTime, Json, patch, unclearable},
};

/// A new draft, with its default translation.
#[derive(InputObject)]
pub struct CreateArticleInput {
    /// A BCP 47 tag in canonical spelling, such as `pt-BR`.
    #[graphql(default = "en")]
    default_locale: String,
    /// Trimmed; 1 to 500 characters.
    title: String,
    /// Markdown, stored exactly as given. Only a post without a type must have one.
    body: String,
    /// A custom last segment of the slug. Without it, one is derived from the title.
    slug: Option<String>,
    /// The prefix of the slug, such as `2019/05`, in place of the parent's slug. `""` is no prefix.
    folder: Option<String>,
    /// It comes last among that article's children.
    parent_id: Option<ID>,
    /// Keeps it out of the sitemap.
    #[graphql(default)]
    noindex: bool,
    /// At most 1,000 characters.
    summary: Option<String>,
    /// A JSON object of at most 16 KiB.
    metadata: Option<Json>,
    /// At most 20, of 1 to 50 characters. Those that differ only by case merge.
    tags: Option<Vec<String>>,
    /// A type of the model, which decides the kind.
    #[graphql(name = "type")]
    type_name: Option<String>,
    /// A JSON object by the names of its type's fields. Files and articles are given by id, and a union's member has `_type`.
    values: Option<Json>,
    /// A post, or a page. It is ignored with a `type`.
    #[graphql(default_with = "ArticleKind::Post")]
    kind: ArticleKind,
    /// A picture of the library.
    cover_id: Option<ID>,
}

/// Changes to an article and its default translation. What is omitted is kept.
#[derive(InputObject)]
pub struct UpdateArticleInput {
    /// A slug that is not custom follows the new title.
    title: MaybeUndefined<String>,
    /// Markdown, stored exactly as given. Only a post without a type must have one.
    body: MaybeUndefined<String>,
    /// A custom segment. Send the present slug with a new title to keep the address. `null` is ignored: use `resetSlug`.
    slug: Option<String>,
    /// Derives the slug from the title again.
    #[graphql(default)]
    reset_slug: bool,
    /// The prefix of the slug, such as `2019/05`, in place of the parent's slug. `""` is no prefix, and `null` follows the parent.
    folder: MaybeUndefined<String>,
    /// At most 1,000 characters; `null` clears it.
    summary: MaybeUndefined<String>,
    /// A JSON object of at most 16 KiB; `null` clears it.
    metadata: MaybeUndefined<Json>,
    /// Gives `CONFLICT` unless the default translation is at this version.
    expected_version: Option<i32>,
    /// Makes an existing translation the default one. The other fields then apply to it.
    default_locale: Option<String>,
    /// Hands the article to another account. For editors.
    author_id: Option<ID>,
    /// Replaces the tags; `null` clears them.
    tags: MaybeUndefined<Vec<String>>,
    /// Gives a type of the model to an article that has none.
    #[graphql(name = "type")]
    type_name: Option<String>,
    /// A JSON object by the names of its type's fields. An omitted field is kept, and `null` clears one.
    values: Option<Json>,
    /// Its addresses under the other kind's template go on redirecting.
    kind: Option<ArticleKind>,
    /// A picture of the library; `null` clears it.
    cover_id: MaybeUndefined<ID>,
    /// Keeps it out of the sitemap.
    noindex: Option<bool>,
}

/// The text of a translation. What is omitted is kept.
#[derive(InputObject)]
pub struct TranslationInput {
    /// Trimmed; 1 to 500 characters. A slug that is not custom follows it.
    title: String,
    /// Markdown, stored exactly as given. Only a post without a type must have one.
    body: String,
    /// A custom segment. Send the present slug with a new title to keep the address. `null` is ignored: use `resetSlug`.
    slug: Option<String>,
    /// Derives the slug from the title again.
    #[graphql(default)]
    reset_slug: bool,
    /// The prefix of the slug, such as `2019/05`, in place of the parent's slug. `""` is no prefix, and `null` follows the parent.
    folder: MaybeUndefined<String>,
    /// At most 1,000 characters; `null` clears it.
    summary: MaybeUndefined<String>,
    /// A JSON object of at most 16 KiB; `null` clears it.
    metadata: MaybeUndefined<Json>,
    /// A JSON object by the names of its type's fields. An omitted field is kept, and `null` clears one.
    values: Option<Json>,
    /// Gives `CONFLICT` unless the translation is at this version. 0: it must not exist yet.
    expected_version: Option<i32>,
    /// The version of the default translation that this text was made from; the present one if omitted.
    source_version: Option<i32>,
}

/// Narrows a list of articles. All conditions must hold.
#[derive(InputObject, Default)]
pub struct ArticleFilter {
    /// Published ones by default. Others are listed only to those who may edit them.
    status: Option<Vec<ArticleStatus>>,
    /// Only this account's articles.
    author_id: Option<ID>,
    /// Exclusive.
    published_after: Option<DateTime>,
    /// Exclusive.
    published_before: Option<DateTime>,
    /// Only articles without a translation in exactly this locale.
    missing_locale: Option<String>,
    /// Only articles with this tag, in any case.
    tag: Option<String>,
    /// Only articles whose translation in exactly this locale is out of date.
    outdated_locale: Option<String>,
    /// Only articles of this type of the model.
    #[graphql(name = "type")]
    pub type_name: Option<String>,
    /// Conditions on the shared fields of `type`; at most 5.
    #[graphql(name = "where")]
    pub conditions: Option<Vec<FieldCondition>>,
    /// Only posts, pages or data.
    kind: Option<ArticleKind>,
    /// Only these articles; at most 100.
    ids: Option<Vec<ID>>,
    /// Only the children of this article.
    parent_id: Option<ID>,
    /// Only the descendants of this article, at any depth.
    under: Option<ID>,
    /// Only articles without a parent, or with `false` only those with one.
    top_level: Option<bool>,
}

/// What a shared value must be. A list matches where any of its values does, and text is compared exactly.
#[derive(InputObject)]
pub struct FieldCondition {
    /// A shared field at the top of the type, other than a group.
    field: String,
    /// Equal to this.
    eq: Option<Json>,
    /// Equal to one of these; at most 100.
    #[graphql(name = "in")]
    any_of: Option<Vec<Json>>,
    /// Greater than this.
    gt: Option<Json>,
    /// At least this.
    gte: Option<Json>,
    /// Less than this.
    lt: Option<Json>,
    /// At most this.
    lte: Option<Json>,
}

/// An order by a shared value. Articles without it come last, and a list counts by its first value.
#[derive(InputObject)]
pub struct FieldOrder {
    /// A shared field at the top of the filter's type, other than a group.
    pub field: String,
    /// The greatest first.
    #[graphql(default)]
    pub descending: bool,
}

/// The order of a list of articles.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "crate::features::articles::Order")]
pub enum ArticleOrder {
    /// By `publishedAt`, or `createdAt` where there is none.
    Newest,
    /// The reverse of `NEWEST`.
    Oldest,
    /// By `updatedAt`, latest first.
    RecentlyUpdated,
    /// Siblings by `position`. Articles of several parents are interleaved.
    Position,
}

impl From<CreateArticleInput> for NewArticle {
    fn from(input: CreateArticleInput) -> Self {
        let text = TextInput {
            title: Some(input.title),
            body: Some(input.body),
            slug: input.slug,
            folder: Some(input.folder),
            summary: Some(input.summary),
            metadata: Some(input.metadata.map(|json| json.0)),
            values: input.values.map(|json| json.0),
            ..Default::default()
        };
        Self {
            kind: input.kind.into(),
            type_name: input.type_name,
            default_locale: input.default_locale,
            text,
            tags: input.tags.unwrap_or_default(),
            cover_id: input.cover_id.map(|id| id.0),
            parent_id: input.parent_id.map(|id| id.0),
            noindex: input.noindex,
        }
    }
}

impl From<UpdateArticleInput> for ArticleChanges {
    fn from(input: UpdateArticleInput) -> Self {
        let has_null_body = input.body.is_null();
        let text = TextInput {
            title: unclearable(input.title),
            body: unclearable(input.body),
            slug: input.slug,
            reset_slug: input.reset_slug,
            folder: patch(input.folder, identity),
            summary: patch(input.summary, identity),
            metadata: patch(input.metadata, |json| json.0),
            values: input.values.map(|json| json.0),
            expected_version: input.expected_version,
            source_version: None,
        };
        Self {
            text,
            default_locale: input.default_locale,
            kind: input.kind.map(Into::into),
            type_name: input.type_name,
            author_id: input.author_id.map(|id| id.0),
            cover_id: patch(input.cover_id, |id| id.0),
            noindex: input.noindex,
            has_null_body,
            tags: patch(input.tags, identity).map(Option::unwrap_or_default),
        }
    }
}

impl From<TranslationInput> for TextInput {
    fn from(input: TranslationInput) -> Self {
        Self {
            title: Some(input.title),
            body: Some(input.body),
            slug: input.slug,
            reset_slug: input.reset_slug,
            folder: patch(input.folder, identity),
            summary: patch(input.summary, identity),
            metadata: patch(input.metadata, |json| json.0),
            values: input.values.map(|json| json.0),
            expected_version: input.expected_version,
            source_version: input.source_version,
        }
    }
}

impl From<FieldCondition> for articles::FieldCondition {
    fn from(FieldCondition { field, eq, any_of, gt, gte, lt, lte }: FieldCondition) -> Self {
        let [eq, gt, gte, lt, lte] = [eq, gt, gte, lt, lte].map(|own| own.map(|json| json.0));
        Self { field, eq, any_of: any_of.map(|all| all.into_iter().map(|json| json.0).collect()), gt, gte, lt, lte }
    }
}

impl From<ArticleFilter> for Filter {
    fn from(filter: ArticleFilter) -> Self {
        Self {
            status: filter.status.into_iter().flatten().map(Into::into).collect(),
            author_id: filter.author_id.map(|id| id.0),
            published_after: filter.published_after.map(|time| time.0),
            published_before: filter.published_before.map(|time| time.0),
            missing_locale: filter.missing_locale,
            outdated_locale: filter.outdated_locale,
            tag: filter.tag,
            ids: filter.ids.map(|ids| ids.into_iter().map(|id| id.0).collect()),
            parent_id: filter.parent_id.map(|id| id.0),
            under: filter.under.map(|id| id.0),
            top_level: filter.top_level,
            kind: filter.kind.map(Into::into),
            ..Self::default()
        }
    }
}
