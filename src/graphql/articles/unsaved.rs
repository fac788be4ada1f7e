//! The types for text that is not live: `StagedTranslation` and `Preview`.

use async_graphql::{Context, ID, Object, SimpleObject};

use super::{
    revision::Revision,
    tag::Tag,
    text::{self, HTML_FACTOR},
};
use crate::{
    domain::Result,
    features::{
        articles::{self, preview},
        content::Text,
    },
    graphql::{
        accounts::Author,
        fields::{self, Fields, PARSED_JSON_FACTOR},
        limits::list_size,
        media::Media,
        scalars::{DateTime, Json, Nullable, id},
        scope::Scope,
    },
};

pub struct StagedTranslation(pub articles::Staged);

/// A pending text, which readers do not see until it is applied.
#[Object]
impl StagedTranslation {
    /// It need not have a live translation yet.
    async fn locale(&self) -> &str {
        self.0.locale.as_str()
    }

    /// As stored and unescaped.
    async fn title(&self) -> &str {
        &self.0.text.title
    }

    /// The folder that applying it will set.
    async fn folder(&self) -> Option<&str> {
        self.0.text.folder.as_deref()
    }

    /// The segment that applying it will set, if any.
    async fn slug(&self) -> Option<&str> {
        self.0.slug.as_ref().map(|slug| slug.as_str())
    }

    /// As stored and unescaped.
    async fn summary(&self) -> Option<&str> {
        self.0.text.summary.as_deref()
    }

    /// Markdown, exactly as stored and unescaped.
    async fn body(&self, context: &Context<'_>) -> Result<&str> {
        text::short(context, &self.0.text.body)
    }

    /// The body as sanitised HTML.
    async fn html(&self, context: &Context<'_>) -> Result<String> {
        html(context, &self.0.text).await
    }

    /// As stored and unescaped.
    async fn metadata(&self, context: &Context<'_>) -> Nullable<Json> {
        metadata(context, &self.0.text)
    }

    /// What it holds of its type's values, in the form in which they are given; `null` for none.
    async fn values(&self, context: &Context<'_>) -> Nullable<Json> {
        fields::of_text(context, &self.0.text)
    }

    /// The live version when staging began; 0 for a new locale.
    async fn base_version(&self) -> i32 {
        self.0.base_version
    }

    /// Never repeats for its article and locale. Send it back as `expectedStaged`.
    async fn version(&self) -> i32 {
        self.0.version
    }

    /// The revision of the default locale that it was made from; `null` for the default locale itself.
    async fn source(&self, context: &Context<'_>) -> Nullable<Revision> {
        Some(Revision::load(context, self.0.source_id?).await)
    }

    /// Whether the default translation's title, summary, body or translated values differ from that source's.
    async fn outdated(&self, context: &Context<'_>) -> Result<bool> {
        let Some(id) = self.0.source_id else { return Ok(false) };
        Ok(Scope::of(context).loaders().current_sources.load(id).await?.is_none())
    }

    /// When it will be applied.
    async fn apply_at(&self) -> Option<DateTime> {
        self.0.schedule.map(|schedule| schedule.at.into())
    }

    /// Who staged it last.
    async fn editor(&self, context: &Context<'_>) -> Result<Author> {
        Author::load(context, self.0.editor.account_id).await
    }

    /// Whether a machine translated it, and no person has staged it since.
    async fn by_machine(&self) -> bool {
        self.0.by_machine
    }

    /// The name of the API key that wrote it, or asked a machine for it. As stored and unescaped.
    async fn key_name(&self) -> Option<&str> {
        self.0.key_name.as_deref()
    }

    /// When it was staged last.
    async fn updated_at(&self) -> DateTime {
        self.0.updated_at.into()
    }
}

/// Shows one article to someone without an account.
#[derive(SimpleObject)]
pub struct PreviewToken {
    /// For `preview`. It is shown only here.
    pub token: String,
    /// A page that shows it to anyone, from `PERENE_PREVIEW_URL`, in the default locale.
    pub url: String,
    /// 24 hours after it was made. It ends earlier with the key that made it, with a new password, and when its
    /// issuer is disabled or may no longer edit the article.
    pub expires_at: DateTime,
}

pub struct Preview(pub preview::Preview);

/// The text that a preview token shows. It has no id, so that client caches keep it apart from live text.
#[Object]
impl Preview {
    /// The article that is shown.
    async fn article_id(&self) -> ID {
        id(self.0.head.id)
    }

    /// Whether this is staged text, and not the live one.
    async fn staged(&self) -> bool {
        self.0.staged
    }

    /// The locale that was served.
    async fn locale(&self) -> &str {
        self.0.locale.as_str()
    }

    /// As stored and unescaped.
    async fn title(&self) -> &str {
        &self.0.text.title
    }

    /// For staged text, the slug that applying it would try.
    async fn slug(&self) -> &str {
        self.0.slug.as_str()
    }

    /// As stored and unescaped.
    async fn summary(&self) -> Option<&str> {
        self.0.text.summary.as_deref()
    }

    /// Markdown, exactly as stored and unescaped.
    async fn body(&self, context: &Context<'_>) -> Result<&str> {
        text::short(context, &self.0.text.body)
    }

    /// The body as sanitised HTML.
    async fn html(&self, context: &Context<'_>) -> Result<String> {
        html(context, &self.0.text).await
    }

    /// As stored and unescaped.
    async fn metadata(&self, context: &Context<'_>) -> Nullable<Json> {
        metadata(context, &self.0.text)
    }

    /// Its values, if the article has a type. What it lacks comes from the default translation, also staged over live.
    async fn fields(&self, context: &Context<'_>) -> Option<Fields> {
        Fields::of_preview(context, self.0.head.type_id, &self.0.values, &self.0.locale)
    }

    /// Where the front end shows this slug.
    async fn url(&self, context: &Context<'_>) -> String {
        Scope::of(context).app.addresses.article_or_home(
            self.0.head.kind,
            self.0.head.is_home,
            &self.0.locale,
            &self.0.slug,
        )
    }

    /// The headings of `html`, with its ids.
    #[graphql(directive = list_size::apply(5))]
    async fn headings(&self, context: &Context<'_>) -> Result<Vec<text::Heading>> {
        text::headings(context, html(context, &self.0.text).await?).await
    }

    /// Rounded up, at 230 words or 500 Chinese or Japanese characters a minute.
    async fn reading_minutes(&self, context: &Context<'_>) -> Result<i32> {
        text::reading_minutes(context, text::short(context, &self.0.text.body)?).await
    }

    /// The article's tags.
    #[graphql(directive = list_size::apply(5))]
    async fn tags(&self) -> Vec<Tag> {
        self.0.tags.iter().cloned().map(Tag).collect()
    }

    /// The article's picture.
    async fn cover(&self, context: &Context<'_>) -> Nullable<Media> {
        Media::load(context, self.0.head.cover_id?, Some(&self.0.locale)).await
    }

    /// Whose article it is.
    async fn author(&self) -> Author {
        (&self.0.head.author).into()
    }

    /// When the article was, or will be, published.
    async fn published_at(&self) -> Option<DateTime> {
        self.0.head.published_at.map(Into::into)
    }
}

async fn html(context: &Context<'_>, text: &Text) -> Result<String> {
    let scope = Scope::of(context);
    scope.spend(text.body.len() * HTML_FACTOR)?;
    articles::render(&scope.app, text.body.clone()).await
}

fn metadata(context: &Context<'_>, text: &Text) -> Nullable<Json> {
    let size = text.metadata.as_ref()?.len();
    Scope::of(context)
        .spend(size * PARSED_JSON_FACTOR)
        .and_then(|()| text.parsed_metadata())
        .transpose()
        .map(|value| value.map(Json))
}
