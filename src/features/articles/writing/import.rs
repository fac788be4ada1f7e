//! Takes in articles from elsewhere, each whole or not at all, under the rules of the API.

use std::{
    collections::{HashMap, HashSet},
    mem,
};

use entity::{article, import};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter};

use super::{
    create::create_all,
    fingerprint,
    import_again::{self, Earlier},
    import_placing, import_survey, import_texts,
    incoming::{ImportResult, Incoming, Parsed, note_on_old_slug, note_on_suffix},
    new_article::{NewText, Refusal, ToCreate},
    publishing,
};
use crate::{
    domain::{Actor, Error, Result, Status, Time},
    features::{
        App, Imported,
        addresses::{
            claims,
            tree::{Prefixes, SlugSet},
        },
        articles::{edit::Edit, values::checking::TextOf},
        content::{Author, Head, Text, text::MAX_TRANSLATIONS},
    },
    store::Write,
};

/// Existing articles are updated one by one, so this limit keeps a transaction from blocking a server's writes long.
const UPDATES_IN_TRANSACTION: usize = 25;

/// Imports some leading articles of `all`, at least one, in one transaction, and returns a result for each of those.
/// It does no more than `rights` allows. A dry run does the same work, and rolls back.
pub async fn import(app: &App, rights: Actor, all: &[Incoming], dry_run: bool) -> Result<Vec<ImportResult>, Refusal> {
    let all = Vec::from_iter(all.iter().map(|one| one.within_rights_of(rights)));
    let mut sources = HashSet::new();
    let distinct = all.iter().take_while(|one| sources.insert(&one.source)).enumerate();
    let parsed = distinct.map(|(at, one)| one.parse(app).map_err(offset_by(at))).collect::<Result<Vec<_>, _>>()?;
    let mut write = app.store.bulk_write().await?;
    write.act_as(Actor::OPERATOR, None);
    app.follow_model(write.db()).await?;
    let earlier = find_earlier(&write, &parsed).await?;
    let (mut results, mut new, mut updates) = (Vec::new(), Vec::new(), 0);
    for (article, earlier) in parsed.into_iter().zip(earlier) {
        let Some(earlier) = earlier else {
            // A child's slug needs its parent's, so the parent is stored first.
            let is_awaited =
                |one: &Parsed| Some(&one.given.source) == article.given.parent.as_ref() || one.given.is_home;
            if new.iter().any(is_awaited) {
                write = create(app, write, mem::take(&mut new), &mut results).await?;
            }
            new.push(article);
            continue;
        };
        // Pending new articles are created first to keep the order, since the first claim to a slug wins.
        write = create(app, write, mem::take(&mut new), &mut results).await?;
        let result;
        (write, result) =
            import_again::update(app, rights, write, article, earlier).await.map_err(offset_by(results.len()))?;
        results.push(result);
        updates += 1;
        if updates == UPDATES_IN_TRANSACTION {
            break;
        }
    }
    write = create(app, write, new, &mut results).await?;
    if !dry_run {
        write.commit().await?;
    }
    Ok(results)
}

fn offset_by(articles: usize) -> impl Fn(Refusal) -> Refusal {
    move |refusal| Refusal { article: articles + refusal.article, ..refusal }
}

/// Finds the stored article, if any, that each incoming one corresponds to.
async fn find_earlier(write: &Write, all: &[Parsed<'_>]) -> Result<Vec<Option<Earlier>>> {
    let db = write.db();
    let rows = import::Entity::find().filter(import::Column::Source.is_in(all.iter().map(|one| &one.given.source)));
    let mut imported: HashMap<_, _> = rows.all(db).await?.into_iter().map(|row| (row.source.clone(), row)).collect();
    let fixed_slugs =
        all.iter().filter(|one| !one.given.may_suffix).filter_map(|one| Some(&one.given.texts.first()?.slug));
    let owners = claims::rows_of(db, &Vec::from_iter(fixed_slugs)).await?;
    let mut found = Vec::new();
    for Parsed { given, .. } in all {
        let row = imported.remove(&given.source);
        let mut exported = None;
        if let Some(origin) = &given.origin {
            exported = import_survey::exported(db, origin).await?.map(|id| (id, origin.fingerprint.clone()));
        }
        let slug = given.texts.first().map(|text| &text.slug).filter(|_| !given.may_suffix);
        let holder =
            slug.and_then(|slug| Some(Earlier::WithSlug { id: owners.get(slug)?.article_id, slug: slug.clone() }));
        found.push(match exported {
            Some((id, fingerprint)) => {
                Some(Earlier::Exported { id, fingerprint, imported: row.map(|row| row.fingerprint) })
            }
            None => row.map(|row| Earlier::Imported { id: row.article_id, fingerprint: row.fingerprint }).or(holder),
        });
    }
    Ok(found)
}

/// Creates the `new` articles, and adds the result of each to `results`.
async fn create(
    app: &App,
    mut write: Write,
    new: Vec<Parsed<'_>>,
    results: &mut Vec<ImportResult>,
) -> Result<Write, Refusal> {
    if new.is_empty() {
        return Ok(write);
    }
    let (mut authors, mut articles, mut remainders) = (HashMap::new(), Vec::new(), Vec::new());
    for (at, Parsed { given, texts, old_slugs, tags, mut notes }) in (results.len()..).zip(new) {
        let refusal = |error| Refusal { article: at, text: 0, error };
        if !authors.contains_key(&given.author.email) {
            authors.insert(&given.author.email, given.author.act_in(&mut write).await.map_err(refusal)?);
        }
        let mut head = head_of(given, authors[&given.author.email], write.now).map_err(refusal)?;
        import_placing::place(write.db(), &mut head, given, &mut notes).await.map_err(refusal)?;
        let prefixes = Prefixes::under(write.db(), &head.lineage).await.map_err(refusal)?;
        // A text that is staged, repeats a language or is one too many is saved afterwards, as an edit.
        let (mut live, mut later) = (Vec::<NewText>::new(), Vec::new());
        for mut text in texts {
            let own = text.given;
            let is_first_of_its_locale = live.iter().all(|earlier| earlier.locale != own.locale);
            if own.staged.is_some() || !is_first_of_its_locale || live.len() == MAX_TRANSLATIONS as usize {
                later.push(text);
                continue;
            }
            text.keep_prefix(&prefixes, &head);
            let values = TextOf { model: &app.model(), head: &head, locale: &own.locale }
                .settle(&write, &mut text.change, &Text::default())
                .await;
            values.map_err(|error| Refusal { text: text.index, ..refusal(error) })?;
            let new = NewText::of(app, &head, &prefixes, own.locale.clone(), text.change).map_err(refusal)?;
            let may_suffix = new.may_suffix || given.may_suffix;
            live.push(NewText { may_suffix, was_public: own.slug_was_public, updated_at: own.updated_at, ..new });
        }

        let wanted: Vec<_> = live.iter().map(|own| own.slug.clone()).collect();
        remainders.push((given, wanted, old_slugs.clone(), later, notes));
        articles.push(ToCreate { head, texts: live, old_slugs, tags });
    }
    create_all(app, &mut write, &mut articles).await.map_err(|refusal| {
        // The refusal's index counts only the live texts, so it is mapped back to the given ones.
        let locale = &articles[refusal.article].texts[refusal.text].locale;
        let text = remainders[refusal.article].0.texts.iter().position(|own| own.locale == *locale).unwrap_or(0);
        Refusal { article: results.len() + refusal.article, text, ..refusal }
    })?;
    let (mut sources, mut feed_ids) = (Vec::new(), Vec::new());
    for (ToCreate { head, texts, old_slugs, .. }, (given, wanted, wanted_old, later, mut notes)) in
        articles.into_iter().zip(remainders)
    {
        notes.extend(wanted.iter().zip(&texts).filter_map(|(wanted, own)| note_on_suffix(wanted, &own.slug)));
        let own: HashSet<_> = texts.iter().map(|own| &own.slug).chain(old_slugs.iter().map(|old| &old.slug)).collect();
        notes.extend(wanted_old.iter().filter(|old| !own.contains(&old.slug)).map(|old| note_on_old_slug(&old.slug)));
        sources.push((given.source.clone(), head.id));
        let id = head.id;
        feed_ids.extend(given.feed_ids(id).map(IntoActiveModel::into_active_model));
        if !given.last_public_slugs.is_empty() {
            let slugs = SlugSet::new(&head.default_locale, given.last_public_slugs.clone()).to_stored();
            let freeze = article::Entity::update_many().col_expr(article::Column::LastPublicSlugs, slugs.into());
            freeze.filter(article::Column::Id.eq(id)).exec(write.db()).await.map_err(Error::from)?;
        }
        if !later.is_empty() {
            write.act_as(Actor::operator(head.author.id), None);
            let mut edit = Edit::of(app, write, head);
            import_texts::store_all(&mut edit, later, given.may_suffix, &mut notes)
                .await
                .map_err(offset_by(results.len()))?;
            write = edit.finish().await?;
        }
        results.push(ImportResult { id, outcome: Imported::Created, notes });
    }
    write.db().insert_all(feed_ids).await?;
    fingerprint::remember(write.db(), sources).await?;
    Ok(write)
}

fn head_of(given: &Incoming, author_id: i64, now: Time) -> Result<Head> {
    let Incoming { is_draft, date, cover_id, kind, type_id, noindex, expires_at, ref texts, .. } = *given;
    let (status, published_at) = match is_draft {
        true => (Status::Draft, date.filter(|&date| date <= now)),
        false => (publishing::status_for(date.unwrap_or(now), now), date.or(Some(now))),
    };
    let updated_at = texts
        .iter()
        .filter(|text| text.staged.is_none())
        .filter_map(|text| text.updated_at)
        .max()
        .map_or(now, |last| last.min(now));
    let author = Author { id: author_id, name: given.author.name.clone() };
    let default_locale = texts.first().ok_or(Error::NotFound("text"))?.locale.clone();
    Ok(Head {
        status,
        type_id,
        published_at,
        cover_id,
        noindex,
        expires_at,
        updated_at,
        ..Head::draft(author, kind, default_locale, now)
    })
}
