//! Labelling, renaming and merging a tag, on all the articles that have it.

use entity::{known_tag, tag, tag_label};
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{Set, Unchanged},
    ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait},
};

use super::{
    given, known,
    read::{ArticleTag, TagCount, named},
};
use crate::{
    domain::{Action, Actor, Details, Error, Event, EventType, Field, Locale, Result, Tag, parse_all},
    features::{
        App,
        affected::{self, Shown},
        articles::search,
    },
    store::{Db, Write},
};

/// The most articles on which a tag is respelled in one write. A larger tag takes several writes.
const RESPELLED_IN_BATCH: usize = 2000;

/// Sets a tag's label in one language. Without a `label`, it removes that language's label.
pub async fn label(app: &App, actor: Actor, name: &str, locale: &str, label: Option<&str>) -> Result<ArticleTag> {
    actor.require(Action::ManageTags)?;
    parse_all! {
        tag = Tag::parse(name).field("name"),
        locale = Locale::parse(locale).field("locale"),
        label = Tag::parse_label(label.unwrap_or_default()).field("label"),
    }
    let mut write = app.write_for(actor, Action::ManageTags).await?;
    let known = find(write.db(), &tag).await?;
    let earlier = tag_label::Entity::find_by_id((known.id, locale.clone())).one(write.db()).await?;
    let details = Details::new().changed("label", earlier.map(|row| row.label), &label);
    if !details.is_empty() {
        tag_label::Entity::delete_by_id((known.id, locale.clone())).exec(write.db()).await?;
        let row = label
            .map(|label| tag_label::Model { known_id: known.id, locale: locale.clone(), label }.into_active_model());
        tag_label::Entity::insert_many(row).exec_without_returning(write.db()).await?;
        let event = Event { locale: Some(locale), ..Event::new(EventType::TagLabelled) };
        write.emit(event.with(Details::new().added("name", &known.name).and(details)));
        affected::announce(app, &mut write, Shown::Tag, known.id).await?;
    }
    commit(write, known).await
}

/// Renames a tag and keeps its slug. A tag that has the new name already takes its articles and any labels it lacks.
pub async fn rename(app: &App, actor: Actor, name: &str, to: &str) -> Result<ArticleTag> {
    actor.require(Action::ManageTags)?;
    parse_all! { tag = Tag::parse(name).field("name"), to = Tag::parse(to).field("to") }
    let (mut write, mut is_first_batch) = (app.write_for(actor, Action::ManageTags).await?, true);
    // The tag itself changes with the last batch, so that a rename that was interrupted can be asked for again.
    let (known, heir, to, respelled) = loop {
        let known = find(write.db(), &tag).await?;
        let heir = heir_of(write.db(), &known, &to).await?;
        let to = heir.as_ref().map_or(to.clone(), |heir| Tag {
            name: heir.name.clone(),
            folded: heir.folded.clone().unwrap_or_default(),
        });
        let (respelled, has_more) =
            respell_batch(write.db(), known.id, heir.as_ref().unwrap_or(&known).id, &to).await?;
        if !has_more {
            break (known, heir, to, respelled);
        }
        affected::outdate_all(&mut write);
        (write, is_first_batch) = (app.store.next_batch(write).await?, false);
    };
    if heir.is_none() && known.name == to.name && respelled.is_empty() {
        return Ok(TagCount::from(known).tag);
    }
    let kind = if heir.is_some() { EventType::TagMerged } else { EventType::TagRenamed };
    write.emit(Event::new(kind).with(Details::new().changed("name", &known.name, &to.name)));
    let (renamed, are_others_affected) = match heir {
        Some(heir) => {
            let has_new_label = merge(write.db(), &known, &heir).await?;
            (heir, has_new_label)
        }
        None => (set_name(write.db(), known, &to).await?, true),
    };
    known::recount(write.db(), Some(renamed.id)).await?;
    match is_first_batch && !are_others_affected && respelled.len() <= affected::ARTICLES_IN_BATCH {
        true => affected::announce_these(app, &mut write, &respelled).await?,
        false => affected::announce(app, &mut write, Shown::Tag, renamed.id).await?,
    }
    commit(write, renamed).await
}

/// Finds the other tag named `to`. If no article has that tag, it is no heir: it keeps its slug and loses its name.
async fn heir_of(db: &Db, known: &known_tag::Model, to: &Tag) -> Result<Option<known_tag::Model>> {
    let mut heir = named(db, to).await?.filter(|heir| heir.id != known.id);
    if let Some(unused) = heir.take_if(|heir| heir.uses == 0) {
        known_tag::ActiveModel { folded: Set(None), folded_in_language: Set(None), ..unused.into() }.update(db).await?;
    }
    Ok(heir)
}

async fn set_name(db: &Db, known: known_tag::Model, to: &Tag) -> Result<known_tag::Model> {
    let row = known_tag::ActiveModel {
        id: Unchanged(known.id),
        name: Set(to.name.clone()),
        folded: Set(Some(to.folded.clone())),
        folded_in_language: Set(known.folded_in_language.map(|_| Tag::fold_with_dotless_i(&to.name))),
        ..Default::default()
    };
    Ok(row.update(db).await?)
}

/// Merges `known` into `heir`, and returns whether the heir has gained a label.
async fn merge(db: &Db, known: &known_tag::Model, heir: &known_tag::Model) -> Result<bool> {
    let labels = tag_label::Entity::find()
        .filter(tag_label::Column::KnownId.eq(heir.id))
        .select_only()
        .column(tag_label::Column::Locale);
    let lacking =
        tag_label::Column::KnownId.eq(known.id).and(tag_label::Column::Locale.not_in_subquery(labels.into_query()));
    let moved = tag_label::Entity::update_many()
        .col_expr(tag_label::Column::KnownId, heir.id.into())
        .filter(lacking)
        .exec(db)
        .await?;
    // Tags merged earlier get the new heir too, so that an heir is always one step away.
    known_tag::Entity::update_many()
        .col_expr(known_tag::Column::HeirId, heir.id.into())
        .col_expr(known_tag::Column::Folded, Expr::null())
        .col_expr(known_tag::Column::FoldedInLanguage, Expr::null())
        .col_expr(known_tag::Column::Uses, 0_i64.into())
        .filter(known_tag::Column::Id.eq(known.id).or(known_tag::Column::HeirId.eq(known.id)))
        .exec(db)
        .await?;
    Ok(moved.rows_affected > 0)
}

/// Replaces tag `id` by `new_id` on a batch of articles, without duplicates. Returns their ids and whether more remain.
async fn respell_batch(db: &Db, id: i64, new_id: i64, to: &Tag) -> Result<(Vec<i64>, bool)> {
    let differs = tag::Column::KnownId.ne(new_id).or(tag::Column::Name.ne(&to.name));
    let next =
        tag::Entity::find().filter(tag::Column::KnownId.eq(id)).filter(differs).limit(RESPELLED_IN_BATCH as u64 + 1);
    let mut ids: Vec<i64> = db.column(next, tag::Column::ArticleId).await?;
    let has_more = ids.len() > RESPELLED_IN_BATCH;
    ids.truncate(RESPELLED_IN_BATCH);
    given::note_respelling(db, &ids, id, &to.name).await?;

    let in_batch = tag::Column::ArticleId.is_in(ids.iter().copied());
    let (own, in_language) = (tag::Column::KnownId.eq(id).and(in_batch.clone()), tag::Column::FoldedInLanguage);
    let others = tag::Entity::find()
        .filter(tag::Column::KnownId.ne(id).and(in_batch))
        .filter(tag::Column::KnownId.eq(new_id).or(tag::Column::Folded.eq(&to.folded)));
    let has_both = tag::Column::ArticleId.in_subquery(others.select_only().column(tag::Column::ArticleId).into_query());
    // In a language with rules of its own, an article can have two spellings of one tag.
    let firsts = tag::Entity::find()
        .filter(own.clone())
        .select_only()
        .expr(tag::Column::Id.min())
        .group_by(tag::Column::ArticleId);
    let is_spare = has_both.or(tag::Column::Id.not_in_subquery(firsts.into_query()));
    tag::Entity::delete_many().filter(own.clone()).filter(is_spare).exec(db).await?;
    tag::Entity::update_many()
        .col_expr(tag::Column::KnownId, new_id.into())
        .col_expr(tag::Column::Name, to.name.clone().into())
        .col_expr(tag::Column::Folded, to.folded.clone().into())
        .col_expr(in_language, Expr::case(in_language.is_not_null(), Tag::fold_with_dotless_i(&to.name)).into())
        .filter(own)
        .exec(db)
        .await?;
    Ok((ids, has_more))
}

async fn find(db: &Db, tag: &Tag) -> Result<known_tag::Model> {
    named(db, tag).await?.filter(|known| known.uses > 0).ok_or(Error::NotFound("tag"))
}

async fn commit(write: Write, known: known_tag::Model) -> Result<ArticleTag> {
    search::tags::index(write.db(), Some(&[known.id])).await?;
    write.commit().await.map(|()| TagCount::from(known).tag)
}
