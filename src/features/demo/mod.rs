//! The content of `serve --demo`, made through the same functions as anyone else's.

mod covers;
mod shop;
mod texts;

use entity::{article, link};
use sea_orm::{EntityTrait, PaginatorTrait};

use texts::{ABOUT, BEANS, BIOS, COFFEE, DRAFT, LABELS, MANUAL, SALE, Texts, WATER, WELCOME};

use super::{
    App,
    accounts::{self, Grants, NewAccount},
    addresses::redirects::{self, NewRedirect},
    articles::{self, ArticleChanges, NewArticle, TextInput},
    links::{self, NewLink},
    pins,
};
use crate::domain::{Actor, DAY, Kind, Locale, Result, Role, SiteUrl, Slug};

pub const EMAIL: &str = "demo@example.com";
pub const TRANSLATOR_EMAIL: &str = "translator@example.com";
pub const PASSWORD: &str = "explore the perene demo";

/// Fills a database that has no articles, links or types. Returns whether the demo's account is there.
pub async fn fill(app: &App) -> Result<bool> {
    let db = app.store.read();
    let has_account = accounts::by_email(app, EMAIL).await?.is_some();
    let has_model = !app.model().types.is_empty();
    if has_account || has_model || article::Entity::find().count(db).await? + link::Entity::find().count(db).await? > 0
    {
        return Ok(has_account);
    }
    let editor = NewAccount { email: EMAIL.into(), name: "Demo Editor".into(), password: Some(PASSWORD.into()) };
    let actor =
        Actor::operator(accounts::create(app, Actor::OPERATOR, editor, Role::Editor, Grants::default()).await?.id);

    let mut published = Vec::new();
    for (texts, tags) in [(WELCOME, &["Perene"][..]), (COFFEE, &["Coffee", "Guides"]), (SALE, &["Coffee"])] {
        let id = write(app, actor, texts, Kind::Post, tags).await?;
        articles::publish(app, actor, &id, None).await?;
        published.push(id);
    }
    write(app, actor, DRAFT, Kind::Post, &[]).await?;
    for (texts, kind, tags, days_ago) in [
        (WATER, Kind::Post, &["Coffee", "Guides"][..], 20),
        (BEANS, Kind::Post, &["Coffee"], 55),
        (ABOUT, Kind::Page, &[], 90),
    ] {
        let (id, at) = (write(app, actor, texts, kind, tags).await?, app.clock.now() - DAY * days_ago);
        articles::publish(app, actor, &id, Some(&at.to_string())).await?;
        published.push(id);
    }
    if app.has_media_store() {
        covers::give(app, actor, &published).await?;
    }
    for [name, locale, label] in LABELS {
        articles::tags::label(app, actor, name, locale, Some(label)).await?;
    }
    for [locale, bio] in BIOS {
        accounts::bios::set(app, actor, &actor.signed_in()?.id.to_string(), locale, Some(bio)).await?;
    }
    let text = TextInput { title: Some("Welcome to Perene".into()), ..Default::default() };
    articles::update(app, actor, &published[0], ArticleChanges { text, ..Default::default() }).await?;
    articles::expire(app, actor, &published[2], Some(&(app.clock.now() + DAY * 365).to_string())).await?;
    let next_sale = TextInput {
        title: Some("Summer sale, extended".into()),
        body: Some("Every coffee is **20% off** for another week.".into()),
        ..Default::default()
    };
    articles::staging::stage(app, actor, &published[2], "en", next_sale, None).await?;
    links::create(
        app,
        actor,
        NewLink { article_id: Some(published[0].clone()), code: Some("welcome".into()), ..Default::default() },
    )
    .await?;
    let translator =
        NewAccount { email: TRANSLATOR_EMAIL.into(), name: "Demo Translator".into(), password: Some(PASSWORD.into()) };
    let grants = Grants { may_publish: Some(false), translates: Some(vec!["ja".into()]), translates_only: Some(true) };
    accounts::create(app, Actor::OPERATOR, translator, Role::Author, grants).await?;
    articles::tasks::request(app, actor, &published[1], &["ja"], Some("Please keep the table."), false).await?;

    let manual_id = write_manual(app, actor).await?;
    shop::fill(app, actor, &published, &manual_id).await?;
    keep_old_addresses(app, actor, &published[1]).await?;
    for id in &published[..2] {
        pins::pin(app, actor, id, None).await?;
    }
    let link = NewLink {
        destination: Some("https://example.com/summer-sale".into()),
        code: Some("summer".into()),
        label: Some("Shop window poster".into()),
        campaign: Some("Summer sale".into()),
        ..Default::default()
    };
    links::create(app, actor, link).await?;
    let sale =
        NewLink { article_id: Some(published[2].clone()), campaign: Some("Summer sale".into()), ..Default::default() };
    links::campaigns::create_for_channels(app, actor, sale, &["newsletter/email", "whatsapp/social"]).await?;
    Ok(true)
}

/// Returns the id of the manual's first page.
async fn write_manual(app: &App, actor: Actor) -> Result<String> {
    let mut above = Vec::<String>::new();
    for &(depth, texts) in MANUAL {
        above.truncate(depth);
        let page = NewArticle { kind: Kind::Page, parent_id: above.last().cloned(), ..Default::default() };
        above.push(write_as(app, actor, texts, page).await?);
        articles::publish(app, actor, &above[depth], None).await?;
    }
    Ok(above.swap_remove(0))
}

async fn keep_old_addresses(app: &App, actor: Actor, article_id: &str) -> Result<()> {
    let from = |path: &str| NewRedirect { from: path.into(), ..Default::default() };
    let mut all = vec![NewRedirect { gone: true, ..from("/newsletter") }];
    all.extend(
        ["/2019/05/coffee.html", "/?p=12"]
            .map(|path| NewRedirect { article_id: Some(article_id.into()), ..from(path) }),
    );
    all.push(NewRedirect { article_id: Some(article_id.into()), is_temporary: true, ..from("/featured") });
    // An article URL template that does not end in its slug gives no prefix to redirect to.
    let posts = app
        .addresses
        .article(Kind::Post, &Locale::from_stored("en".into()), &Slug::from_stored("SLUG".into()))
        .replace("/SLUG", "/*");
    if SiteUrl::parse(&posts).is_some_and(|url| url.is_prefix() && !url.folded.starts_with("/blog/")) {
        all.push(NewRedirect { to: Some(posts), ..from("/blog/*") });
    }
    for new in all {
        redirects::set(app, actor, new).await?;
    }
    Ok(())
}

async fn write(app: &App, actor: Actor, texts: Texts, kind: Kind, tags: &[&str]) -> Result<String> {
    write_as(
        app,
        actor,
        texts,
        NewArticle { kind, tags: tags.iter().map(|&tag| tag.into()).collect(), ..Default::default() },
    )
    .await
}

async fn write_as(app: &App, actor: Actor, texts: Texts, new: NewArticle) -> Result<String> {
    let input = |&[_, title, summary, body]: &[&str; 4]| TextInput {
        title: Some(title.into()),
        summary: Some(Some(summary.into())),
        body: Some(body.into()),
        ..Default::default()
    };
    let new = NewArticle { default_locale: texts[0][0].into(), text: input(&texts[0]), ..new };
    let id = articles::create(app, actor, new).await?.head.id.to_string();
    for text in &texts[1..] {
        articles::upsert_translation(app, actor, &id, text[0], input(text)).await?;
    }
    Ok(id)
}
