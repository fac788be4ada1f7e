//! Originals that go to an agency as XLIFF, and the translations that come back.

use std::collections::BTreeSet;

use super::original::Original;
use crate::{
    domain::{
        Action, Actor, Error, Field, Locale, MAX_PAGE_SIZE, PageRequest, Preference, Problem, Result, Status,
        TaskState, message, parse_all, parse_article_id,
        units::{
            self, Unit,
            xliff::{self, Origin, Returned, Sent, Version},
        },
    },
    features::{
        App, accounts,
        articles::{
            Filter, Listing, Order, TaskFilter, TaskListing,
            edit::Edit,
            input::Source,
            review::{sources, staged::Staged},
        },
        content::{self, Head},
    },
    store::{Lock, Write},
};

/// A file comes back with targets and a tool's own notes, so it must leave far below the limit.
const MAX_SENT_BYTES: usize = xliff::MAX_BYTES / 8;

pub struct Export {
    pub xml: String,
    pub articles: usize,
    /// The words of the units that have no translation.
    pub words: usize,
    /// How many articles wait for a further file.
    pub left: usize,
}

/// All of these articles, or an error.
pub async fn of_ids(app: &App, actor: Actor, ids: &[&str], locale: &str, version: Version) -> Result<Export> {
    actor.require(Action::WriteArticles)?;
    let ids = match ids.len() {
        0 => Err(Problem::required()),
        1..=MAX_PAGE_SIZE => ids.iter().map(|id| parse_article_id(id)).collect::<Result<Vec<_>, _>>(),
        _ => Err(Problem::limit(MAX_PAGE_SIZE, message!("too-many-ids", max = MAX_PAGE_SIZE))),
    };
    parse_all! { ids = ids.field("articleIds"), locale = Locale::parse(locale).field("locale") }
    let (found, translates) =
        (content::by_ids(app, actor, &ids, &Preference::default()).await?, translates(app, actor).await?);
    let (mut heads, mut seen) = (Vec::<Head>::new(), BTreeSet::new());
    for id in ids.iter().filter(|id| seen.insert(**id)) {
        let head = &found.get(id).ok_or(Error::NotFound("article"))?.head;
        actor.require(Action::Propose(head.edit_target(Some(&locale), &translates)))?;
        heads.push(head.clone());
    }
    match export(app, heads, &locale, version, xliff::MAX_BYTES / 2).await? {
        Export { left: 1.., .. } => Err(Problem::invalid(message!("xliff-needs-several")).at("articleIds")),
        whole => Ok(whole),
    }
}

/// The articles whose translation is asked for or, with `all`, is missing or outdated.
pub async fn of_work(app: &App, actor: Actor, locale: &Locale, all: bool, version: Version) -> Result<Export> {
    actor.require(Action::WriteArticles)?;
    let (mut heads, tag) = (Vec::new(), Some(locale.to_string()));
    for is_first_list in [true, false] {
        let mut after = None;
        loop {
            let page = if all {
                let (missing_locale, outdated_locale) =
                    if is_first_list { (tag.clone(), None) } else { (None, tag.clone()) };
                let filter = Filter {
                    status: Status::NOT_DELETED.into(),
                    missing_locale,
                    outdated_locale,
                    with_data: true,
                    ..Default::default()
                };
                Listing::new(actor, Ok(Preference::default()), filter, Order::Oldest, PageRequest::largest(after))?
                    .page(app)
                    .await?
            } else {
                let state = Some(if is_first_list { TaskState::Requested } else { TaskState::Returned });
                let filter = TaskFilter { state, locale: tag.clone(), ..Default::default() };
                TaskListing::new(actor, filter, PageRequest::largest(after))?.page(app).await?.map(|task| task.article)
            };
            heads.extend(page.items().map(|article| article.head.clone()));
            after = page.next_cursor();
            if after.is_none() {
                break;
            }
        }
    }
    let translates = translates(app, actor).await?;
    heads.retain(|head| {
        head.default_locale != *locale && actor.allows(Action::Propose(head.edit_target(Some(locale), &translates)))
    });
    export(app, heads, locale, version, MAX_SENT_BYTES).await
}

async fn translates(app: &App, actor: Actor) -> Result<Vec<Locale>> {
    let Some(id) = actor.translator() else { return Ok(Vec::new()) };
    Ok(accounts::find(app.store.read(), id).await?.translates())
}

async fn export(app: &App, heads: Vec<Head>, locale: &Locale, version: Version, max_bytes: usize) -> Result<Export> {
    let (mut files, mut bytes) = (Vec::new(), 0);
    for head in heads.iter().filter(|head| version == Version::One || head.default_locale == heads[0].default_locale) {
        if bytes > max_bytes {
            break;
        }
        let original = Original::present(app, app.store.read(), head, locale).await?;
        let origin = Origin { article_id: head.id, version: original.version, locale: locale.clone() };
        files.push(Sent { origin, source_locale: head.default_locale.clone(), units: original.units() });
        bytes += xliff::write(version, &files[files.len() - 1..]).len();
    }
    let words =
        files.iter().flat_map(|file| &file.units).filter(|unit| unit.target.is_none()).map(Unit::word_count).sum();
    Ok(Export { xml: xliff::write(version, &files), articles: files.len(), words, left: heads.len() - files.len() })
}

/// Reads a file in UTF-8, or in UTF-16 with its byte order mark.
pub async fn read(app: &App, actor: Actor, bytes: Vec<u8>) -> Result<Vec<Returned>> {
    actor.require(Action::WriteArticles)?;
    let parse = move || match encoding_rs::UTF_8.decode(&bytes) {
        _ if bytes.len() > xliff::MAX_BYTES => Err(message!("xliff-too-large", max = xliff::MAX_BYTES >> 20)),
        (_, _, true) => Err(message!("xliff-encoding")),
        (text, ..) if text.contains('\0') => Err(message!("xliff-encoding")),
        (text, ..) => xliff::read(&text),
    };
    app.compute(parse).await?.map_err(|fault| Problem::invalid(fault).at("xliff"))
}

/// Stages and submits all of `files`, or none. Each fault names its article.
pub async fn import_all(app: &App, actor: Actor, files: Vec<Returned>) -> Result<Vec<Staged>> {
    if files.len() > MAX_PAGE_SIZE {
        return Err(Problem::limit(MAX_PAGE_SIZE, message!("xliff-too-many", max = MAX_PAGE_SIZE)).at("xliff"));
    }
    let (mut write, mut staged, mut faults) = (app.write_as(actor, Lock::State).await?, Vec::new(), Vec::new());
    for file in files {
        let (outcome, id, title);
        (id, title) = (file.origin.article_id, file.title());
        (write, outcome) = import_in(app, write, file).await?;
        match outcome {
            Ok(one) => staged.push(one),
            Err(Error::Invalid(fields)) => faults.extend(fields.into_iter().map(|bad| {
                Some(
                    Problem::invalid(message!("api-of-one-article", id = id, title = title, said = bad.problem))
                        .at("xliff"),
                )
            })),
            Err(other) => return Err(other),
        }
    }
    if faults.is_empty() { write.commit().await.map(|()| staged) } else { Err(Error::merge(faults)) }
}

/// Stages and submits one article by itself. A dry run only checks it.
pub async fn import(app: &App, actor: Actor, file: Returned, is_dry_run: bool) -> Result<Staged> {
    match import_in(app, app.write_as(actor, Lock::State).await?, file).await? {
        (write, Ok(staged)) if !is_dry_run => write.commit().await.map(|()| staged),
        (_, outcome) => outcome,
    }
}

async fn import_in(app: &App, write: Write, file: Returned) -> Result<(Write, Result<Staged>)> {
    let Returned { origin: Origin { article_id, version, locale }, sources, targets } = file;
    let mut edit = Edit::open_in(app, write, article_id, Some(&locale), Action::Propose).await?;
    let staging = async {
        let revision_id = sources::resolve(&edit, &locale, Source::Version(version)).await?.unwrap_or_default();
        let original = Original::read(app, edit.db(), &edit.head, &locale, revision_id).await?;
        // A file of another site can name an article of this one.
        let letters = |pieces| units::words_of(pieces).replace(|c: char| !c.is_alphanumeric(), "");
        let all = original.units();
        if all.iter().any(|unit| sources.get(&unit.id).is_some_and(|sent| letters(sent) != letters(&unit.source))) {
            return Err(Problem::invalid(message!("xliff-other-source", id = article_id)).at("xliff"));
        }
        original.stage(&mut edit, targets, false).await
    };
    let outcome = staging.await;
    Ok((edit.finish().await?, outcome))
}
