//! Labelling, renaming and merging a tag, on all the articles that have it.

use entity::{article, known_tag, tag, tag_label};
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{Set, Unchanged},
    ColumnTrait, Condition, EntityTrait, IntoActiveModel, QueryFilter, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait, IntoCondition},
};

use super::{
    known,
    read::{ArticleTag, TagCount, named},
};
use crate::{
    domain::{Action, Actor, Details, Error, Event, EventType, Field, Locale, Result, Tag, parse_all},
    features::{App, announcements, articles::search},
    store::{Db, Write},
};

/// Without a `label`, it removes that language's.
pub async fn label(app: &App, actor: Actor, name: &str, locale: &str, label: Option<&str>) -> Result<ArticleTag> {
    actor.require(Action::ManageTags)?;
    parse_all! {
        tag = Tag::parse(name).field("name"),
        locale = Locale::parse(locale).field("locale"),
        label = Tag::parse_label(label.unwrap_or_default()).field("label"),
    }
    let (mut write, known) = open(app, actor, &tag).await?;
    let earlier = tag_label::Entity::find_by_id((known.id, locale.clone())).one(write.db()).await?;
    let details = Details::new().changed("label", earlier.map(|row| row.label), &label);
    if !details.is_empty() {
        tag_label::Entity::delete_by_id((known.id, locale.clone())).exec(write.db()).await?;
        let row = label
            .map(|label| tag_label::Model { known_id: known.id, locale: locale.clone(), label }.into_active_model());
        tag_label::Entity::insert_many(row).exec_without_returning(write.db()).await?;
        let event = Event { locale: Some(locale), ..Event::new(EventType::TagLabelled) };
        write.emit(event.with(Details::new().added("name", &known.name).and(details)));
        announce(app, &mut write, having(known.id)).await?;
    }
    commit(write, known).await
}

/// Its slug stays. Where another tag has the new name, that one takes its articles, and the labels that it lacks.
pub async fn rename(app: &App, actor: Actor, name: &str, to: &str) -> Result<ArticleTag> {
    actor.require(Action::ManageTags)?;
    parse_all! { tag = Tag::parse(name).field("name"), to = Tag::parse(to).field("to") }
    let (mut write, known) = open(app, actor, &tag).await?;
    let mut heir = named(write.db(), &to).await?.filter(|heir| heir.id != known.id);
    if let Some(unused) = heir.take_if(|heir| heir.uses == 0) {
        // It keeps its slug, and gives up its name.
        known_tag::ActiveModel { folded: Set(None), folded_in_language: Set(None), ..unused.into() }
            .update(write.db())
            .await?;
    }
    let own = tag::Entity::find().filter(tag::Column::KnownId.eq(known.id));
    if heir.is_none()
        && known.name == to.name
        && write.db().value::<i64>(own.filter(tag::Column::Name.ne(&to.name)), tag::Column::Id).await?.is_none()
    {
        return Ok(TagCount::from(known).tag);
    }
    let (kind, to) = heir.as_ref().map_or((EventType::TagRenamed, to), |heir| {
        (EventType::TagMerged, Tag { name: heir.name.clone(), folded: heir.folded.clone().unwrap_or_default() })
    });
    write.emit(Event::new(kind).with(Details::new().changed("name", &known.name, &to.name)));
    announce(app, &mut write, having(known.id)).await?;
    let renamed = match heir {
        Some(heir) => {
            if merge(write.db(), &known, &heir).await? {
                announce(app, &mut write, Condition::all().add(having(heir.id)).add(having(known.id).not())).await?;
            }
            heir
        }
        None => {
            let in_language = known.folded_in_language.as_ref().map(|_| Tag::fold_with_dotless_i(&to.name));
            let (name, folded) = (Set(to.name.clone()), Set(Some(to.folded.clone())));
            known_tag::ActiveModel {
                id: Unchanged(known.id),
                name,
                folded,
                folded_in_language: Set(in_language),
                ..Default::default()
            }
            .update(write.db())
            .await?
        }
    };
    respell(write.db(), known.id, renamed.id, &to).await?;
    commit(write, renamed).await
}

/// Returns whether the heir has gained a label.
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
    // Earlier merges move along, so that the way to an heir is always one step.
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

/// Gives the articles that have one tag another in its place, unless they have that too.
async fn respell(db: &Db, id: i64, new_id: i64, to: &Tag) -> Result<()> {
    let (own, in_language) = (tag::Column::KnownId.eq(id), tag::Column::FoldedInLanguage);
    let others = tag::Entity::find()
        .filter(tag::Column::KnownId.ne(id))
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
    known::recount(db, Some(new_id)).await
}

async fn open(app: &App, actor: Actor, tag: &Tag) -> Result<(Write, known_tag::Model)> {
    let write = app.write_for(actor, Action::ManageTags).await?;
    let known = named(write.db(), tag).await?.filter(|known| known.uses > 0).ok_or(Error::NotFound("tag"))?;
    Ok((write, known))
}

fn having(id: i64) -> Condition {
    let own = tag::Entity::find().filter(tag::Column::KnownId.eq(id)).select_only().column(tag::Column::ArticleId);
    article::Column::Id.in_subquery(own.into_query()).into_condition()
}

async fn announce(app: &App, write: &mut Write, articles: Condition) -> Result<()> {
    announcements::emit_updated(app, write, articles, Details::new().withheld("tag", true)).await
}

async fn commit(write: Write, known: known_tag::Model) -> Result<ArticleTag> {
    search::tags::index(write.db(), Some(known.id)).await?;
    write.commit().await.map(|()| TagCount::from(known).tag)
}
