//! Files, and the library that holds them.

use std::sync::Arc;

use async_graphql::{Context, Enum, ID, Object};

use super::{
    accounts::Author,
    articles::Article,
    limits::{cost, list_size},
    paging::connection,
    scalars::{self, DateTime, Nullable, int},
    scope::{Scope, shared},
};
use crate::{
    domain::{Locale, PageRequest, Preference, Problem, Result, message},
    features::media,
};

/// What a picture can be converted to.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "pictures::Format")]
enum ImageFormat {
    /// The smallest, and the default.
    Webp,
    /// What is transparent becomes white.
    Jpeg,
    /// Without loss.
    Png,
}

pub struct Media {
    file: Arc<media::Media>,
    /// The locale of the text that this file is the cover of.
    locale: Option<Locale>,
}

impl From<media::Media> for Media {
    fn from(file: media::Media) -> Self {
        Self { file: file.into(), locale: None }
    }
}

impl Media {
    pub async fn load(context: &Context<'_>, id: i64, locale: Option<&Locale>) -> Nullable<Self> {
        let file = Scope::local(context).loaders().media.load(id).await.transpose()?;
        Some(file.map(|file| Self { file, locale: locale.cloned() }))
    }
}

/// An uploaded file. What its address serves never changes.
#[Object]
impl Media {
    /// Never reused.
    async fn id(&self) -> ID {
        scalars::id(self.file.id)
    }

    /// The original, or a size of a still JPEG, PNG or WebP. Other files ignore both arguments.
    async fn url(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Rounded up to 160, 320, 480, 640, 800, 1024, 1280, 1600 or 2048. It never enlarges.")] width: Option<i32>,
        #[graphql(desc = "WebP, where only a width is given.")] format: Option<ImageFormat>,
    ) -> Result<String> {
        if width.is_some_and(|width| width < 1) {
            return Err(Problem::invalid(message!("width-not-positive")).at("width"));
        }
        let addresses = &Scope::local(context).app.addresses;
        Ok(self.file.sized_url(addresses, width.map(i32::unsigned_abs), format.map(Into::into)))
    }

    /// Every size, for an `img` element; `null` for a file that has none.
    async fn srcset(&self, context: &Context<'_>, format: Option<ImageFormat>) -> Nullable<String> {
        let scope = Scope::local(context);
        let all = self.file.srcset(&scope.app.addresses, format.map(Into::into))?;
        Some(scope.spend(all.len()).map(|()| all))
    }

    /// The end of its address, not percent-encoded.
    async fn name(&self) -> &str {
        &self.file.name
    }

    /// As its bytes show it.
    async fn content_type(&self) -> &str {
        self.file.kind.content_type()
    }

    /// The length of the original.
    async fn bytes(&self) -> i32 {
        int(self.file.bytes)
    }

    /// In pixels, as displayed.
    async fn width(&self) -> Option<i32> {
        self.file.dimensions.map(|(width, _)| width as i32)
    }

    /// In pixels, as displayed.
    async fn height(&self) -> Option<i32> {
        self.file.dimensions.map(|(_, height)| height as i32)
    }

    /// Its description in the language that best fits `locale`, or else the first that was written. A cover's `locale` is by
    /// default its article's. As stored and unescaped.
    async fn alt(&self, context: &Context<'_>, locale: Option<String>) -> Nullable<String> {
        let choose = async {
            let wanted = match (locale, &self.locale) {
                (None, Some(own)) => Preference::of(own.clone()),
                (locale, _) => Preference::asked(locale.as_deref(), false)?,
            };
            let scope = Scope::local(context);
            let all = scope.loaders().descriptions.load(self.file.id).await?.unwrap_or_default();
            media::alt(&all, &wanted).map(|alt| scope.spend(alt.len()).map(|()| alt.into())).transpose()
        };
        choose.await.transpose()
    }

    /// The articles that have it as their cover or in a text, of those that the caller may see; newest first.
    #[graphql(directive = cost::apply(100), directive = list_size::apply(20))]
    async fn used_by(
        &self,
        context: &Context<'_>,
        #[graphql(default = 20, desc = "At most 100.")] first: i32,
    ) -> Result<Vec<Article>> {
        let size = PageRequest::forward(Some(first), None).parse("")?.size;
        let all = Scope::public(context).loaders().used_by.load(self.file.id).await?;
        Ok(all.iter().flat_map(|all| all.iter().take(size).cloned().map(Article::from)).collect())
    }

    /// When it was uploaded.
    async fn created_at(&self) -> DateTime {
        self.file.created_at.into()
    }
}

connection! {
    /// A page of files.
    MediaConnection of Media
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "MediaQueries")]
impl Queries {
    /// One file of the library; `null` for those below an author.
    async fn media(&self, context: &Context<'_>, id: ID) -> Nullable<Media> {
        let Scope { app, actor, .. } = Scope::of(context);
        shared(context, || media::by_id(app, *actor, &id)).await.map(|file| file.map(Media::from)).transpose()
    }

    /// Every file, newest first. For authors and up. Upload one with `POST /media?name=cake.jpg`.
    async fn media_library(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Each word is part of a name, a type or a description.")] text: Option<String>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Nullable<MediaConnection> {
        let (Scope { app, actor, .. }, text) = (Scope::of(context), text.unwrap_or_default());
        let page =
            shared(context, || media::library(app, *actor, &text, false, PageRequest::forward(first, after))).await;
        Some(page.map(|page| MediaConnection(page.map(Media::from))))
    }
}

#[derive(Default)]
pub struct Mutations;

#[Object(name = "MediaMutations")]
impl Mutations {
    /// Says what a file shows, in one language and at most 1,000 characters. Without `alt`, it removes that one. For its
    /// uploader and editors.
    async fn describe_media(
        &self,
        context: &Context<'_>,
        id: ID,
        locale: String,
        alt: Option<String>,
    ) -> Result<Media> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        media::describe(app, *actor, &id, &locale, alt.as_deref()).await.map(Media::from)
    }

    /// Removes a file's bytes, after which its address answers 410. `CONFLICT` while it is in use. For its uploader and editors.
    async fn delete_media(&self, context: &Context<'_>, id: ID) -> Result<ID> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        media::delete(app, *actor, &id).await.map(scalars::id)
    }

    /// Sets the picture of a by-line, or without `mediaId` removes it. Allowed like `setBio`.
    async fn set_avatar(&self, context: &Context<'_>, account_id: ID, media_id: Option<ID>) -> Result<Author> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let media_id = media_id.as_ref().map(|id| id.as_str());
        media::set_avatar(app, *actor, &account_id, media_id).await.map(|author| (&author).into())
    }
}
