//! The content of `serve --demo`, made through the same functions as anyone else's.

use entity::{article, link};
use sea_orm::{EntityTrait, PaginatorTrait};

use super::{
    App, accounts,
    accounts::{Grants, NewAccount},
    articles::{self, ArticleChanges, NewArticle, TextInput},
    links::{self, NewLink},
    pins,
    redirects::{self, NewRedirect},
};
use crate::domain::{Actor, Kind, Locale, Result, Role, SiteUrl, Slug};

pub const EMAIL: &str = "demo@example.com";
pub const TRANSLATOR_EMAIL: &str = "translator@example.com";
pub const PASSWORD: &str = "explore the perene demo";

/// Locale, title, summary and body; the default translation first.
type Texts = &'static [[&'static str; 4]];

const WELCOME: Texts = &[
    [
        "en",
        "Hello World",
        "This article was renamed, and its first address still works.",
        "This article was first called *Hello World*.\n\n## Addresses that last\n\nAsk for `hello-world`, and Perene \
         tells you where it lives now, in one hop.",
    ],
    [
        "pt-BR",
        "Bem-vindo ao Perene",
        "Cada idioma tem o seu endereço.",
        "Cada tradução tem o seu próprio endereço, e os **endereços antigos** continuam funcionando.",
    ],
    [
        "ja",
        "Perene へようこそ",
        "言語ごとにアドレスがあります。",
        "翻訳にはそれぞれのアドレスがあり、古いアドレスも使い続けられます。",
    ],
    ["ar", "مرحبا بكم في بيريني", "لكل لغة عنوانها.", "لكل ترجمة عنوانها الخاص، وتبقى العناوين القديمة صالحة."],
];

const COFFEE: Texts = &[
    [
        "en",
        "Brewing better coffee",
        "Three things that matter more than the machine.",
        "Grind just before brewing.\n\n| Method | Coffee | Water |\n|---|---|---|\n| Filter | 15 g | 250 g |\n\
         | Press | 30 g | 450 g |",
    ],
    ["de", "Köstlichen Kaffee brühen", "Was wichtiger ist als die Maschine.", "Erst kurz vor dem Brühen mahlen."],
    [
        "es",
        "Cómo preparar un buen café",
        "Lo que importa más que la cafetera.",
        "Muele el café justo antes de prepararlo.",
    ],
];

const SALE: Texts = &[
    ["pt-BR", "Promoção de verão", "Descontos até domingo.", "Todos os cafés com **20% de desconto** até domingo."],
    [
        "en",
        "Summer sale",
        "Discounts until Sunday.",
        "Every coffee is **20% off** until Sunday. See [how to brew it](/?p=12), or [our newsletter](/newsletter).",
    ],
];

const DRAFT: Texts = &[["en", "Autumn menu", "Not public yet.", "Only its author and editors can see a draft."]];

/// Fills a database that has no articles and no links. Returns whether the demo's account is there.
pub async fn fill(app: &App) -> Result<bool> {
    let db = app.store.read();
    let has_account = accounts::by_email(app, EMAIL).await?.is_some();
    if has_account || article::Entity::find().count(db).await? + link::Entity::find().count(db).await? > 0 {
        return Ok(has_account);
    }
    let editor = NewAccount { email: EMAIL.into(), name: "Demo Editor".into(), password: PASSWORD.into() };
    let actor =
        Actor::operator(accounts::create(app, Actor::OPERATOR, editor, Role::Editor, Grants::default()).await?.id);

    let mut published = Vec::new();
    for (texts, tags) in [(WELCOME, &["Perene"][..]), (COFFEE, &["Coffee", "Guides"]), (SALE, &["Coffee"])] {
        let id = write(app, actor, texts, tags).await?;
        articles::publish(app, actor, &id, None).await?;
        published.push(id);
    }
    write(app, actor, DRAFT, &[]).await?;
    let text = TextInput { title: Some("Welcome to Perene".into()), ..Default::default() };
    articles::update(app, actor, &published[0], ArticleChanges { text, ..Default::default() }).await?;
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
        NewAccount { email: TRANSLATOR_EMAIL.into(), name: "Demo Translator".into(), password: PASSWORD.into() };
    let grants = Grants { may_publish: Some(false), translates: Some(vec!["ja".into()]) };
    accounts::create(app, Actor::OPERATOR, translator, Role::Author, grants).await?;
    articles::tasks::request(app, actor, &published[1], &["ja"], Some("Please keep the table.")).await?;

    for (from, article_id, to) in [
        ("/2019/05/coffee.html", Some(published[1].clone()), None),
        ("/?p=12", Some(published[1].clone()), None),
        (
            "/blog/*",
            None,
            Some(app.addresses.article(
                Kind::Post,
                &Locale::from_stored("en".into()),
                &Slug::from_stored("SLUG".into()),
            )),
        ),
        ("/newsletter", None, None),
    ] {
        // A template that does not end in its slug gives no prefix.
        let to = to
            .map(|address| address.replace("/SLUG", "/*"))
            .filter(|address| SiteUrl::parse(address).is_some_and(|url| url.is_prefix()));
        let gone = article_id.is_none() && to.is_none();
        redirects::set(app, actor, NewRedirect { from: from.into(), article_id, to, gone, locale: None }).await?;
    }
    for id in &published[..2] {
        pins::pin(app, actor, id, None).await?;
    }
    let link = NewLink {
        destination: Some("https://example.com/summer-sale".into()),
        code: Some("summer".into()),
        label: Some("Shop window poster".into()),
        ..Default::default()
    };
    links::create(app, actor, link).await?;
    Ok(true)
}

async fn write(app: &App, actor: Actor, texts: Texts, tags: &[&str]) -> Result<String> {
    let input = |&[_, title, summary, body]: &[&str; 4]| TextInput {
        title: Some(title.into()),
        summary: Some(Some(summary.into())),
        body: Some(body.into()),
        ..Default::default()
    };
    let new = NewArticle {
        kind: Kind::Post,
        default_locale: texts[0][0].into(),
        text: input(&texts[0]),
        tags: tags.iter().map(|&tag| tag.into()).collect(),
    };
    let id = articles::create(app, actor, new).await?.head.id.to_string();
    for text in &texts[1..] {
        articles::upsert_translation(app, actor, &id, text[0], input(text)).await?;
    }
    Ok(id)
}
