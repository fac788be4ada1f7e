//! Bringing an earlier version of a translation back.

use entity::revision;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use super::save::save;
use crate::{
    domain::{Actor, Error, Kind, Result, Slug},
    features::{
        App,
        articles::{
            edit::Edit,
            input::{SlugChange, Source, TextChange, parse_article_and_locale},
        },
        content::{Text, Translation, text::Saved},
    },
};

#[derive(Default)]
pub struct Restoring {
    pub expected_version: Option<i32>,
    /// Whether the version's own slug comes back too, where it is free.
    pub with_slug: bool,
}

/// Saves an earlier text as a new version, under the usual slug rules.
pub async fn restore_revision(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    version: i32,
    Restoring { expected_version, with_slug }: Restoring,
) -> Result<Translation> {
    actor.signed_in()?;
    let (id, locale) = parse_article_and_locale(id, locale)?;
    let mut edit = Edit::open(app, actor, id).await?;
    let all = revision::Entity::find()
        .filter(revision::Column::ArticleId.eq(id))
        .filter(revision::Column::Locale.eq(&locale))
        .order_by_desc(revision::Column::Version);
    let earlier = all.clone().filter(revision::Column::Version.eq(version));
    let earlier = earlier.one(edit.db()).await?.ok_or(Error::NotFound("version"))?;
    let live = Saved::find(edit.db(), id, &locale).await?;
    let slug = match (&live, all.one(edit.db()).await?) {
        _ if with_slug => slug_of(&edit, earlier.clone(), &earlier.clone().into()).await?,
        (None, Some(last)) => slug_of(&edit, last, &earlier.clone().into()).await?,
        _ => SlugChange::Follow,
    };
    let source = earlier.source_id.map_or(Source::Before(earlier.id), |id| Source::Carried(Some(id)));
    // A version that was made from an original never held shared values.
    let shared_values = if earlier.source_id.is_some() {
        live.and_then(|live| live.text.shared_values)
    } else {
        earlier.shared_values.clone()
    };
    let mut text = Text { shared_values, ..earlier.into() };
    text.folder.take_if(|_| edit.head.kind == Kind::Data);
    let change = TextChange { expected_version, source, slug, ..text.into() };
    save(&mut edit, &locale, change).await?;
    Ok(edit.commit_and_read(Some(locale)).await?.text)
}

/// What restoring `text` would do to the slug, if `last` were the live version.
async fn slug_of(edit: &Edit<'_>, last: revision::Model, text: &Text) -> Result<SlugChange> {
    let derive = |title| Slug::from_title(title, &last.locale, edit.app.config.slug_style);
    let (slug, derived) = (Slug::from_stored(last.slug.clone()), derive(&last.title));
    // A revision does not say whether its slug was custom.
    let is_custom = slug != derived && !derived.numbered().any(|own| own == slug);
    let kept = || SlugChange::Exact { segment: slug.clone(), is_custom };
    let whole = edit.slug_planner(&last.locale, None).plan(edit.db(), text, kept()).await?.slug;
    let is_kept =
        (is_custom || derived == derive(&text.title)) && edit.slugs().is_available(&whole, &last.locale).await?;
    Ok(if is_kept { kept() } else { SlugChange::Follow })
}
