//! The `Article` type.

use std::{borrow::Cow, sync::Arc};

use async_graphql::{Context, Enum, ID, Object};

use super::{
    nearby, old_slug::SlugHistoryEntry, tag::Tag, text, translation::Translation, tree, unsaved::StagedTranslation,
};
use crate::{
    domain::{Action, MAX_PAGE_SIZE, PageRequest, Preference, Result, Status},
    features::content,
    graphql::{
        accounts::Author,
        fields::Fields,
        limits::{cost, list_size},
        media::Media,
        scalars::{DateTime, Json, Nullable, id},
        scope::{Scope, shared},
    },
};

/// Who can see an article.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "Status")]
pub enum ArticleStatus {
    /// Only those who may edit it.
    Draft,
    /// Like a draft, until `publishedAt`.
    Scheduled,
    /// Everyone.
    Published,
    /// Only those who may edit it, and only in a list that asks for this status.
    Deleted,
}

/// What an article is to its site.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "crate::domain::Kind")]
pub enum ArticleKind {
    /// It is at `PERENE_ARTICLE_URL`, and in feeds.
    Post,
    /// It is at `PERENE_PAGE_URL`, and in no feed.
    Page,
    /// Its type is `@data` or `@single`. It has no address, and is listed only where a filter names its type, kind or id.
    Data,
}

pub struct Article(content::Article);

impl From<content::Article> for Article {
    fn from(article: content::Article) -> Self {
        Self(article)
    }
}

impl Article {
    fn for_writers<'a>(&self, context: &Context<'a>) -> Option<&'a Scope> {
        let scope = Scope::local(context);
        (scope.actor.allows(Action::Edit { owner: self.0.head.author.id }) || scope.actor.translator().is_some())
            .then_some(scope)
    }
}

/// An article. locale, title, slug, url, summary, body, html and metadata come from the translation that was served.
#[Object]
impl Article {
    /// The article as served: `12` in its default locale and `12:ja` in another, so that client caches keep
    /// languages apart. Every argument that takes an article's id accepts both.
    async fn id(&self) -> ID {
        ID(self.0.served_id())
    }

    /// The same in every language.
    async fn article_id(&self) -> ID {
        id(self.0.head.id)
    }

    /// Who can see it.
    async fn status(&self) -> ArticleStatus {
        self.0.head.status.into()
    }

    /// A post, a page, or data.
    async fn kind(&self) -> ArticleKind {
        self.0.head.kind.into()
    }

    /// The name of its type in the model, if it has one.
    #[graphql(name = "type")]
    async fn content_type<'a>(&self, context: &Context<'a>) -> Option<&'a str> {
        Scope::local(context).model.type_of(self.0.head.type_id).map(|own| own.name.as_str())
    }

    /// Its values, if it has a type. What the served translation lacks comes from the default one.
    async fn fields(&self, context: &Context<'_>) -> Nullable<Fields> {
        Fields::of_article(context, &self.0).await
    }

    /// Whether `status` is `PUBLISHED`.
    async fn published(&self) -> bool {
        self.0.head.status == Status::Published
    }

    /// The locale that is served when no wanted one fits.
    async fn default_locale(&self) -> &str {
        self.0.head.default_locale.as_str()
    }

    /// Whose article it is.
    async fn author(&self) -> Author {
        (&self.0.head.author).into()
    }

    /// Its picture, the same in every language.
    async fn cover(&self, context: &Context<'_>) -> Nullable<Media> {
        Media::load(context, self.0.head.cover_id?, Some(&self.0.text.locale)).await
    }

    /// The locale that was served, which may differ from the one asked for.
    async fn locale(&self) -> &str {
        self.0.text.locale.as_str()
    }

    /// As stored and unescaped.
    async fn title(&self, context: &Context<'_>) -> Result<&str> {
        text::short(context, &self.0.text.revision.title)
    }

    /// The present slug, not percent-encoded: its prefix, if it has one, a slash and its `segment`.
    async fn slug(&self) -> &str {
        self.0.text.slug.as_str()
    }

    /// The last part of `slug`, which follows the title or is custom.
    async fn segment(&self) -> String {
        self.0.text.slug.segment().to_string()
    }

    /// The article above it, in the language that this one was asked in; `null` at the top, or where it is hidden.
    async fn parent(&self, context: &Context<'_>) -> Nullable<Article> {
        let found = Box::pin(tree::above(context, &self.0, vec![self.0.head.lineage.parent()?])).await;
        found.map(|mut one| one.pop()).transpose()
    }

    /// The articles above it that the caller can see, from the top down, served like `parent`.
    #[graphql(directive = list_size::apply(3))]
    async fn ancestors(&self, context: &Context<'_>) -> Result<Vec<Article>> {
        let all = Box::pin(tree::above(context, &self.0, self.0.head.lineage.ancestors().collect())).await?;
        Scope::local(context).spend_on_list(context, all.len()).map(|()| all)
    }

    /// The articles right below it that the caller can see, by position, served like `parent`.
    #[graphql(directive = cost::apply(20), directive = list_size::apply(10))]
    async fn children(
        &self,
        context: &Context<'_>,
        #[graphql(default = 100, desc = "At most 100.")] first: i32,
        #[graphql(default, desc = "Leaves out children without exactly that language.")] strict: bool,
    ) -> Result<Vec<Article>> {
        Box::pin(tree::children(context, &self.0, first, strict)).await
    }

    /// Its place among its siblings, counted from 1. Readers see a gap where a sibling is hidden.
    #[graphql(directive = cost::apply(10))]
    async fn position(&self, context: &Context<'_>) -> Result<i32> {
        Box::pin(tree::position(context, &self.0.head)).await
    }

    /// Whether it is left out of the sitemap. A front end can tell search engines the same.
    async fn noindex(&self) -> bool {
        self.0.head.noindex
    }

    /// Where the front end shows it, from `PERENE_ARTICLE_URL` or `PERENE_PAGE_URL`. Percent-encoded.
    async fn url(&self, context: &Context<'_>) -> String {
        self.0.text.url(&Scope::local(context).app)
    }

    /// As stored and unescaped.
    async fn summary(&self, context: &Context<'_>) -> Nullable<&str> {
        text::summary(context, &self.0.text.revision)
    }

    /// Markdown, exactly as stored and unescaped.
    async fn body(&self, context: &Context<'_>) -> Result<Cow<'_, str>> {
        text::body(context, &self.0.text.revision).await
    }

    /// The body as sanitised HTML: CommonMark with tables, task lists, strike-through, footnotes, bare links and heading ids.
    async fn html(&self, context: &Context<'_>) -> Result<String> {
        text::html(context, &self.0.text.revision).await
    }

    /// The headings of `html`, with its ids.
    #[graphql(directive = list_size::apply(5))]
    async fn headings(&self, context: &Context<'_>) -> Result<Vec<text::Heading>> {
        text::headings(context, text::html(context, &self.0.text.revision).await?).await
    }

    /// Rounded up, at 230 words or 500 Chinese or Japanese characters a minute.
    async fn reading_minutes(&self, context: &Context<'_>) -> Result<i32> {
        text::reading_minutes(context, &text::body(context, &self.0.text.revision).await?).await
    }

    /// The next older published post, in the language that this article was asked in; `null` for a page. With `strict`,
    /// only posts that have exactly this one's locale count.
    #[graphql(directive = cost::apply(10))]
    async fn previous(&self, context: &Context<'_>, #[graphql(default)] strict: bool) -> Nullable<Article> {
        Box::pin(nearby::neighbour(context, &self.0, strict, |both| both.previous)).await.transpose()
    }

    /// The next newer one, likewise.
    #[graphql(directive = cost::apply(10))]
    async fn next(&self, context: &Context<'_>, #[graphql(default)] strict: bool) -> Nullable<Article> {
        Box::pin(nearby::neighbour(context, &self.0, strict, |both| both.next)).await.transpose()
    }

    /// The published posts that share most tags with it, then the newest; served like `previous`.
    #[graphql(directive = cost::apply(300), directive = list_size::apply(3))]
    async fn related(
        &self,
        context: &Context<'_>,
        #[graphql(default = 3, desc = "At most 10.")] first: i32,
        #[graphql(default)] strict: bool,
    ) -> Result<Vec<Article>> {
        Box::pin(nearby::related(context, &self.0, strict, first)).await
    }

    /// The same in every language.
    #[graphql(directive = list_size::apply(5))]
    async fn tags(&self, context: &Context<'_>) -> Result<Vec<Tag>> {
        let scope = Scope::local(context);
        let tags = scope.loaders().tags.load_list(self.0.head.id, Tag).await?;
        scope.spend_on_list(context, tags.len()).map(|()| tags)
    }

    /// Its pending texts. A translator gets those of their locales; `null` for others who may not edit the article.
    #[graphql(directive = list_size::apply(5))]
    async fn staged_translations(&self, context: &Context<'_>) -> Nullable<Vec<StagedTranslation>> {
        let scope = self.for_writers(context)?;
        Some(scope.loaders().staged.load_list(self.0.head.id, StagedTranslation).await)
    }

    /// Staged texts of the last 30 days that someone else replaced, or anyone discarded, newest first. Shown like staged ones.
    #[graphql(directive = list_size::apply(5))]
    async fn set_aside_translations(&self, context: &Context<'_>) -> Nullable<Vec<StagedTranslation>> {
        let scope = self.for_writers(context)?;
        let all = scope.loaders().set_aside.load_list(self.0.head.id, StagedTranslation).await;
        Some(all.and_then(|all| scope.spend_on_list(context, all.len()).map(|()| all)))
    }

    /// A JSON object of the site's own, as stored and unescaped.
    async fn metadata(&self, context: &Context<'_>) -> Nullable<Json> {
        text::metadata(context, &self.0.text.revision).await
    }

    /// The translation that best fits `locale`. With `strict`, only an exact tag counts.
    async fn translation(
        &self,
        context: &Context<'_>,
        locale: String,
        #[graphql(default)] strict: bool,
    ) -> Nullable<Translation> {
        let choose = async {
            let wanted = shared(context, || async { Preference::asked(Some(&locale), strict).map(Arc::new) }).await?;
            let Some(all) = Scope::local(context).loaders().translations.load(self.0.head.id).await? else {
                return Ok(None);
            };
            Ok(wanted.choose(&all, |text| &text.locale, &self.0.head.default_locale).cloned().map(Translation))
        };
        choose.await.transpose()
    }

    /// Every translation: the default one, then the others by locale.
    #[graphql(directive = list_size::apply(5))]
    async fn translations(&self, context: &Context<'_>) -> Result<Vec<Translation>> {
        let scope = Scope::local(context);
        let all = scope.loaders().translations.load_list(self.0.head.id, Translation).await?;
        scope.spend_on_list(context, all.len()).map(|()| all)
    }

    /// Each slug that a locale had and no longer has, newest first. Working titles and tombstones show only to
    /// those who may edit the article.
    #[graphql(directive = list_size::apply(5))]
    async fn slug_history(&self, context: &Context<'_>) -> Result<Vec<SlugHistoryEntry>> {
        let scope = Scope::local(context);
        let history = scope.loaders().history.load_list(self.0.head.id, SlugHistoryEntry::from).await?;
        scope.spend_on_list(context, history.len()).map(|()| history)
    }

    /// The other articles whose live text links or refers to this one, newest first, each in a language that does.
    #[graphql(directive = cost::apply(300), directive = list_size::apply(20))]
    async fn linked_from(
        &self,
        context: &Context<'_>,
        #[graphql(default = 20, desc = "At most 100.")] first: i32,
    ) -> Result<Vec<Article>> {
        let (scope, size) = (Scope::public(context), PageRequest::forward(Some(first), None).parse("")?.size);
        if !scope.app.has_all_links() {
            scope.keep_private();
        }
        // Only a few sizes are read, so that aliases with other sizes share their work.
        let read = [4, 20].into_iter().find(|&own| own >= size).unwrap_or(MAX_PAGE_SIZE);
        let all = scope.loaders().linked_from.load((self.0.head.id, read)).await?;
        Ok(all.iter().flat_map(|all| all.iter().take(size).cloned().map(Article::from)).collect())
    }

    /// Whether the caller has pinned it; `null` without a token.
    async fn viewer_has_pinned(&self, context: &Context<'_>) -> Nullable<bool> {
        let scope = Scope::of(context);
        scope.actor.caller()?;
        Some(scope.loaders().pinned.load(self.0.head.id).await.map(|pin| pin.is_some()))
    }

    /// When it was, or will be, published. Unpublishing keeps a past date.
    async fn published_at(&self) -> Option<DateTime> {
        self.0.head.published_at.map(Into::into)
    }

    /// When it will be unpublished. It is cleared then.
    async fn expires_at(&self) -> Option<DateTime> {
        self.0.head.expires_at.map(Into::into)
    }

    /// When it was created.
    async fn created_at(&self) -> DateTime {
        self.0.head.created_at.into()
    }

    /// When it, or any of its translations, last changed.
    async fn updated_at(&self) -> DateTime {
        self.0.head.updated_at.into()
    }
}
