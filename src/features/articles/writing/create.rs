//! The only code that creates articles. It takes a set, and uses one statement per table however many there are.

use std::collections::HashMap;

use entity::{article, translation};
use futures_util::future::{try_join, try_join_all};
use sea_orm::ActiveValue::Set;

use super::{
    new_article::{NewText, Refusal, ToCreate},
    new_slugs, save,
};
use crate::{
    domain::{
        Actor, ChangeType, Details, Event, EventType, PublicChange, Result, Status, model::Nature, search::Indexed,
    },
    features::{
        App,
        addresses::{
            announcements, claims,
            text_links::{self, Links},
            tree::siblings,
        },
        articles::{
            head_change::HeadChange,
            search::index,
            tags,
            values::{checking, filter_keys},
        },
        content::Head,
        media,
    },
    store::Write,
};

/// Stores the articles, and sets each one's id and final slugs. If one is refused, none is stored.
pub async fn create_all(app: &App, write: &mut Write, articles: &mut [ToCreate]) -> Result<(), Refusal> {
    let model = app.model();
    for (article, own) in
        articles.iter().enumerate().filter_map(|(at, one)| Some((at, model.type_of(one.head.type_id)?)))
    {
        let refusal = |error| Refusal { article, text: 0, error };
        if own.nature == Nature::Single && articles[..article].iter().any(|one| one.head.type_id == Some(own.id)) {
            return Err(refusal(checking::has_its_article(own)));
        }
        checking::ensure_room(write.db(), own).await.map_err(refusal)?;
    }
    new_slugs::allot(app, write, articles).await?;
    let (db, now) = (write.db(), write.now);
    let mut ranks = HashMap::<_, i64>::new();
    for ToCreate { head, texts, .. } in articles.iter_mut() {
        head.values_size = texts[0].text.values_size();
        head.rank = match ranks.get(&head.lineage) {
            Some(last) => last + siblings::ROOM,
            None => siblings::last_rank(db, &head.lineage).await?,
        };
        ranks.insert(head.lineage.clone(), head.rank);
    }
    let row = |ToCreate { head, .. }: &ToCreate| article::ActiveModel {
        public_since: Set((head.status == Status::Published).then_some(now)),
        ..head.row()
    };
    let ids = db.insert_numbered(Vec::from_iter(articles.iter().map(row))).await?;
    articles.iter_mut().zip(&ids).for_each(|(article, &id)| article.head.id = id);
    let tags = tags::set_of_new(app, db, articles.iter().map(|one| (&one.head, one.tags.clone())).collect()).await?;

    let reading = read_texts(app, articles, tags.iter().map(|own| own.known_ids()).collect());
    let storing = async {
        new_slugs::store(write, articles).await?;
        store_texts(write, articles).await
    };
    let ((terms, links), translation_ids) = try_join(reading, storing).await?;
    index::insert(db, terms).await?;
    filter_keys::insert(db, &model, articles.iter().map(|one| (one.head.id, one.texts[0].text.values())).collect())
        .await?;
    text_links::store(db, translation_ids.into_iter().zip(links).collect()).await?;

    let published: Vec<_> = articles.iter().filter(|one| one.head.status == Status::Published).collect();
    let mut urls = HashMap::new();
    if !published.is_empty() {
        let addresses = Vec::from_iter(published.iter().flat_map(|one| one.claims(one.head.id)));
        claims::adopt_redirects(app, db, &addresses).await?;
        urls = announcements::public_urls(app, db, &Vec::from_iter(published.iter().map(|one| one.head.id))).await?;
    }
    for (article @ ToCreate { head, .. }, tags) in articles.iter().zip(tags) {
        // An import acts in the name of each article's author.
        if write.actor().signed_in()?.id != head.author.id {
            write.act_as(Actor::operator(head.author.id), None);
        }
        let before = &Head::draft(head.author.clone(), head.kind, head.default_locale.clone(), now);
        let details = &tags
            .change_from(Vec::new())
            .added("parentId", head.lineage.parent())
            .added("type", model.type_of(head.type_id).map(|own| &own.name));
        let change = HeadChange { before, after: head, details, is_new: true };
        let public = urls.remove(&head.id).map(|urls| PublicChange { kind: ChangeType::Published, urls });
        change.events(events_of_parts(article), public).into_iter().for_each(|event| write.emit(event));
    }
    Ok(())
}

fn events_of_parts(ToCreate { head, texts, old_slugs, .. }: &ToCreate) -> Vec<Event> {
    let saved = texts.iter().map(|own| {
        let details = save::differences(None, &own.text, &own.slug, own.is_custom).added("version", 1);
        Event::translation(EventType::TranslationSaved, head.id, &own.locale).with(details)
    });
    let added = old_slugs.iter().map(|old| {
        Event::translation(EventType::SlugAdded, head.id, &old.locale).with(Details::new().added("oldSlug", &old.slug))
    });
    saved.chain(added).collect()
}

type TermsAndLinks = (Vec<(i64, Indexed)>, Vec<Links>);

/// The search terms and the links of every text, in order. Finding them takes longer than storing the rows, so two
/// other threads do it meanwhile.
fn read_texts<'a>(
    app: &'a App,
    articles: &mut [ToCreate],
    tag_ids: Vec<Vec<i64>>,
) -> impl Future<Output = Result<TermsAndLinks>> + use<'a> {
    let mut all = Vec::new();
    for (ToCreate { head, texts, .. }, tag_ids) in articles.iter_mut().zip(tag_ids) {
        for (slot, NewText { locale, text, body_words, .. }) in (0..).zip(texts) {
            all.push((index::key(head.id, slot), locale.clone(), text.clone(), body_words.take(), tag_ids.clone()));
        }
    }
    let second_half = all.split_off(all.len() / 2);
    let halves = [all, second_half].map(|half| {
        let bytes = half.iter().map(|(_, _, text, ..)| text.body.len()).sum();
        let model = app.model();
        let read = half.into_iter().map(move |(key, locale, text, words, tags)| {
            ((key, index::terms(&model, &locale, &text, words, &tags)), Links::of(&model, &text))
        });
        app.compute_on(bytes, move || Vec::from_iter(read))
    });
    async { Ok(try_join_all(halves).await?.into_iter().flatten().unzip()) }
}

/// Returns the id of every translation, in order.
async fn store_texts(write: &Write, articles: &[ToCreate]) -> Result<Vec<i64>> {
    let (db, now) = (write.db(), write.now);
    let (mut rows, mut originals) = (Vec::<translation::ActiveModel>::new(), HashMap::new());
    // The originals come first, since the others name their revisions.
    for is_original in [true, false] {
        let (first, mut revisions) = (rows.len(), Vec::new());
        for ToCreate { head, texts, .. } in articles {
            for (slot, own) in (0..).zip(texts).filter(|(slot, _)| (*slot == 0) == is_original) {
                media::note_uses(db, head.id, &own.locale, false, &own.text).await?;
                let mut row = save::blank_translation(head.id, &own.locale, slot, now);
                (row.source_id, row.live_at) = (Set(originals.get(&head.id).copied()), Set(head.live_at()));
                save::describe(&mut row, &own.text, &own.slug, own.is_custom, now);
                revisions.push(save::revision_of(&row, 1, head.author.id, own.text.clone()));
                row.updated_at = Set(own.updated_at.map_or(now, |at| at.min(now)));
                rows.push(row);
            }
        }
        for (row, revision_id) in rows[first..].iter_mut().zip(db.insert_numbered(revisions).await?) {
            row.revision_id = Set(revision_id);
            originals.entry(*row.article_id.as_ref()).or_insert(revision_id);
        }
    }
    rows.sort_by_key(|row| (*row.article_id.as_ref(), *row.slot.as_ref()));
    db.insert_numbered(rows).await
}
