//! Tokens that show one article, staged text over live, to someone without an account.

use entity::token;
use sea_orm::ActiveValue::Set;

use super::{
    Head,
    edit::{self, Edit},
    read,
    save::{Saved, Text, plan_slug},
    staging, tags, visibility,
};
use crate::{
    domain::{Actor, DAY, Field, Locale, Result, Slug, Time, parse_article_id},
    features::{
        App,
        accounts::tokens::{self, Holder, Kind},
    },
    store::sql,
};

pub struct Preview {
    pub head: Head,
    pub staged: bool,
    pub locale: Locale,
    /// For staged text: the slug that applying it would try.
    pub slug: Slug,
    pub text: Text,
    pub tags: Vec<String>,
}

/// Returns the token and its expiry.
pub async fn create_token(app: &App, actor: Actor, id: &str) -> Result<(String, Time)> {
    let caller = actor.signed_in()?;
    let edit = Edit::open(app, actor, parse_article_id(id).field("articleId")?).await?;
    let expires_at = edit.write.now + DAY;
    let details = token::ActiveModel {
        article_id: Set(Some(edit.head.id)),
        role: Set(Some(caller.role.as_str().into())),
        ..Default::default()
    };
    let (_, token) = tokens::issue(&edit.write, Kind::Preview, caller.id, Some(expires_at), details).await?;
    edit.commit().await?;
    Ok((token, expires_at))
}

/// `None` unless the token is valid and its issuer may still edit the article.
pub async fn show(app: &App, token: &str, locale: Option<&str>) -> Result<Option<Preview>> {
    let wanted = read::wanted(locale, false)?;
    let Some(Holder { actor, article_id: Some(id) }) = tokens::holder(app, token, &[Kind::Preview]).await? else {
        return Ok(None);
    };
    let db = app.store.read();
    let chosen = sql!("a.id = ? AND ? AND ?", id, visibility::visible(actor), visibility::editable(actor));
    let Some(head) = edit::editable(db, actor, chosen).await? else { return Ok(None) };
    let locales = sql!(
        "SELECT locale FROM translations WHERE article_id = ? UNION SELECT locale FROM staged_translations WHERE article_id = ?",
        id,
        id
    );
    let locales: Vec<Locale> = db.values(locales).await?;
    let Some(locale) = wanted.choose(&locales, |locale| locale, &head.default_locale).cloned() else { return Ok(None) };
    let (staged, slug, text) = match (staging::find(db, id, &locale).await?, Saved::find(db, id, &locale).await?) {
        (Some(staged), live) => {
            let slug = plan_slug(app, &locale, live.as_ref(), &staged.text.title, staged.slug_change())?.into_slug();
            (true, slug, staged.text)
        }
        (None, Some(live)) => (false, live.slug(), live.text()),
        (None, None) => return Ok(None),
    };
    let tags = tags::tags_of(app, actor, &[id]).await?.remove(&id).unwrap_or_default();
    Ok(Some(Preview { head, staged, locale, slug, text, tags }))
}
