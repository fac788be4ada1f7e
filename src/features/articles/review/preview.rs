//! Tokens that show one article to someone without an account, with staged texts in place of live ones.

use std::sync::Arc;

use entity::{article, staged_translation, token, translation};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter};

use super::staged::Staged;
use crate::{
    domain::{
        Action, Actor, Credential, DAY, Details, Event, EventType, Field, Locale, Preference, Result, Slug, Time,
        TokenKind, model::Values, parse_article_id,
    },
    features::{
        App,
        accounts::tokens,
        articles::{
            edit::{self, Edit},
            slug_plan::SlugPlanner,
            tags,
        },
        conditions,
        content::{Head, Text, text::Saved},
    },
};

#[derive(Clone)]
pub struct Preview {
    pub head: Head,
    pub staged: bool,
    pub locale: Locale,
    /// For staged text: the slug that applying it would try.
    pub slug: Slug,
    /// All locales of the article, live or staged.
    pub locales: Vec<Locale>,
    pub text: Text,
    /// The text's values over the original's, which is also the staged one where there is one.
    pub values: Arc<Values>,
    pub tags: Vec<tags::ArticleTag>,
}

/// Returns the token, its expiry and the default locale.
pub async fn create_token(app: &App, actor: Actor, id: &str) -> Result<(String, Time, Locale)> {
    actor.signed_in()?;
    let mut edit = Edit::open_for(app, actor, parse_article_id(id).field("articleId")?, None, Action::Propose).await?;
    let (caller, expires_at) = (edit.write.actor().signed_in()?, edit.write.now + DAY);
    let columns = token::ActiveModel {
        article_id: Set(Some(edit.head.id)),
        role: Set(Some(caller.role)),
        issuer_key_id: Set(if let Credential::Key { token_id, .. } = caller.credential {
            Some(token_id)
        } else {
            None
        }),
        ..Default::default()
    };
    let (_, token) = tokens::issue(&edit.write, TokenKind::Preview, caller.id, Some(expires_at), columns).await?;
    edit.write.emit(
        Event::article(EventType::PreviewCreated, edit.head.id).with(Details::new().added("expiresAt", expires_at)),
    );
    let locale = edit.head.default_locale.clone();
    edit.commit().await?;
    Ok((token, expires_at, locale))
}

/// Returns the preview, or `None` unless the token is valid and its issuer may still edit the article.
pub async fn show(app: &App, token: &str, locale: Option<&str>) -> Result<Option<Preview>> {
    let wanted = Preference::asked(locale, false)?;
    let holder = tokens::holder(app, token, &[TokenKind::Preview]).await?;
    let Some((actor, id)) = holder.and_then(|holder| Some((holder.actor(), holder.article_id?))) else {
        return Ok(None);
    };
    let db = app.store.read();
    let chosen = conditions::not_deleted().add(conditions::editable(actor)).add(article::Column::Id.eq(id));
    let Some(head) = edit::editable(db, actor, chosen).await? else { return Ok(None) };
    let live = translation::Entity::find().filter(translation::Column::ArticleId.eq(id));
    let staged = staged_translation::Entity::find().filter(staged_translation::Column::ArticleId.eq(id));
    let mut locales: Vec<Locale> = db.column(live, translation::Column::Locale).await?;
    locales.extend(db.column::<Locale>(staged, staged_translation::Column::Locale).await?);
    locales.sort();
    locales.dedup();
    let Some(locale) = wanted.choose(&locales, |locale| locale, &head.default_locale).cloned() else { return Ok(None) };
    let (staged, slug, text) = match (Staged::find(db, id, &locale).await?, Saved::find(db, id, &locale).await?) {
        (Some(staged), live) => {
            let planner = SlugPlanner { app, head: &head, locale: &locale, saved: live.as_ref() };
            let slug = planner.plan(db, &staged.text, staged.slug_change()).await?.slug;
            (true, slug, staged.text)
        }
        (None, Some(live)) => (false, live.slug(), live.text),
        (None, None) => return Ok(None),
    };
    let tags = tags::tags_of(app, actor, &[id]).await?.remove(&id).unwrap_or_default();
    let original = match Staged::find(db, id, &head.default_locale).await? {
        Some(staged) => Some(staged.text),
        None => Saved::find(db, id, &head.default_locale).await?.map(|live| live.text),
    };
    let values = text.values().over(original.unwrap_or_default().values()).into();
    Ok(Some(Preview { head, staged, locale, slug, locales, text, values, tags }))
}
