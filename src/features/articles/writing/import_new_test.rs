use clap::Parser;
use serde_json::{Value, json};

use super::{super::import::IncomingText, *};
use crate::{
    config::Config,
    domain::{Clock, DAY, Kind},
    features::{accounts::Owner, articles::TextInput, backup},
};

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    config: Config,
}

fn text(locale: &str, slug: &str, updated_at: Option<i64>) -> IncomingText {
    let text = TextInput {
        title: Some(format!("Título {slug}")),
        body: Some(format!("Words of {slug}, with [a link](/elsewhere?p=1).")),
        slug: Some(slug.into()),
        summary: Some(updated_at.map(|_| "In short".into())),
        metadata: Some(updated_at.map(|_| json!({ "type": "post" }))),
        ..Default::default()
    };
    IncomingText {
        locale: Locale::parse(locale).unwrap(),
        text,
        slug_is_custom: updated_at.is_some(),
        slug_was_public: false,
        staged: None,
        updated_at: updated_at.map(Time),
        base: None,
    }
}

fn article(author: &str, texts: Vec<IncomingText>, tags: &[&str]) -> Incoming {
    Incoming {
        source: format!("site {:?}", texts[0].text.slug),
        author: Owner { email: format!("{author}@example.com"), name: author.into() },
        kind: Kind::Post,
        texts,
        old_slugs: Vec::new(),
        tags: tags.iter().map(|&tag| tag.into()).collect(),
        cover_id: None,
        is_draft: false,
        date: Some(Time(1_000_000)),
        may_suffix: true,
        origin: None,
    }
}

/// Only the last has several texts, since the two ways number revisions in another order.
fn of_every_sort(later: Time) -> Vec<Incoming> {
    let locale = Locale::parse("en").unwrap();
    let old =
        |slug: &str, public, tombstoned| IncomingSlug { slug: slug.into(), locale: locale.clone(), public, tombstoned };
    let one = |slug| vec![text("en", slug, None)];
    let languages = vec![text("en", "many", Some(5000)), text("pt", "muitos", Some(7000)), text("de", "many", None)];
    vec![
        article("ana", one("plain"), &[]),
        article("bo", vec![text("en", "Derived_Anew", Some(9000))], &["Rust", "rust", "C++", "Known"]),
        Incoming { kind: Kind::Page, ..article("ana", one("page"), &["RUST"]) },
        Incoming { is_draft: true, ..article("bo", one("draft"), &["Rust"]) },
        Incoming { is_draft: true, date: Some(later), ..article("bo", one("dated-draft"), &[]) },
        Incoming { date: Some(later), ..article("ana", one("scheduled"), &["Later"]) },
        Incoming {
            old_slugs: vec![old("was", true, false), old("gone", false, true)],
            ..article("ana", one("is"), &[])
        },
        article("ana", vec![text("tr", "ilik", Some(later.0))], &["ılık"]),
        article("ana", vec![text("tr", "sicak", None)], &["ILIK", "ılık"]),
        article("bo", languages, &["Rust"]),
    ]
}

/// With an article by each author.
async fn open(folder: &tempfile::TempDir) -> App {
    let url = format!("sqlite://{}", folder.path().join("perene.db").display());
    let app = App::open(Line::parse_from(["", "--database-url", &url]).config, Clock::default()).await.unwrap();
    let before = ["ana", "bo"].map(|name| article(name, vec![text("en", name, None)], &["Known", "ilik"]));
    assert!(super::super::import::import(&app, before.into(), false).await.is_ok());
    app
}

/// Every row of every table, and the search index, with one word for the times of the run itself.
async fn rows(app: &App, since: Time) -> Vec<Value> {
    let file = tempfile::NamedTempFile::new().unwrap();
    backup::dump(app, file.as_file(), false).await.unwrap();
    let is_now = |value: &Value| value.as_i64().is_some_and(|time| (since.0..=app.clock.now().0).contains(&time));
    let lines = std::fs::read_to_string(file.path()).unwrap();
    let lines = lines.lines().filter_map(|line| serde_json::from_str::<Vec<Value>>(line).ok());
    let mut rows: Vec<Value> = lines
        .map(|row| row.into_iter().map(|value| if is_now(&value) { json!("now") } else { value }).collect())
        .collect();
    for sql in [
        "SELECT term || ' ' || doc FROM search_index_words",
        "SELECT \"key\" || ' ' || hex(weights) FROM search_weights ORDER BY key",
        "SELECT translation_id || ' ' || href FROM text_links ORDER BY id",
    ] {
        let statement = sea_orm::Statement::from_string(sea_orm::DbBackend::Sqlite, sql);
        let found = sea_orm::ConnectionTrait::query_all_raw(app.store.read(), statement).await.unwrap();
        rows.extend(found.iter().map(|row| json!(row.try_get_by_index::<String>(0).unwrap())));
    }
    rows
}

#[tokio::test]
async fn it_stores_row_for_row_what_the_way_of_one_by_one_stores() {
    let (folders, since) = ([(); 2].map(|()| tempfile::tempdir().unwrap()), Clock::default().now());
    let (quick, careful, all) = (open(&folders[0]).await, open(&folders[1]).await, of_every_sort(since + DAY));
    assert_eq!(import(&quick, all.clone()).await.unwrap().len(), all.len());
    assert!(super::super::import::import(&careful, all, false).await.is_ok());
    let (quick, careful) = (rows(&quick, since).await, rows(&careful, since).await);
    quick.iter().zip(&careful).for_each(|(quick, careful)| assert_eq!(quick, careful));
    assert_eq!(quick.len(), careful.len());
}

#[tokio::test]
async fn it_leaves_whatever_meets_another_article() {
    let folder = tempfile::tempdir().unwrap();
    let one = |slug| article("ana", vec![text("en", slug, None)], &[]);
    let known_source = Incoming { source: one("ana").source, ..one("renamed") };
    let again = Incoming { source: "other".into(), ..one("Free") };
    let all = vec![Incoming { source: "new".into(), ..one("bo") }, known_source, one("free"), again];
    assert_eq!(Vec::from_iter(import(&open(&folder).await, all).await.unwrap().into_keys()), [2]);
}
