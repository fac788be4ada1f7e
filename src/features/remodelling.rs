//! Replacing the model, which may hide values and never loses one.

use entity::{article, revision, staged_translation, translation};
use sea_orm::{ColumnTrait, Condition, EntityTrait, PaginatorTrait, QueryFilter, QuerySelect, QueryTrait};

use super::{App, articles::values::reindexing, conditions, content::text::Saved, model};
use crate::{
    domain::{
        Action, Actor, Details, Error, Event, EventType, Field, Problem, Result, message,
        model::{Change, Model, Obstacle, Values},
    },
    store::Db,
};

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub dry_run: bool,
    pub allow_breaking: bool,
    /// The version of the model that may be replaced. Without it, any may.
    pub expected_version: Option<i64>,
}

/// Replaces the model with the one that `sdl` describes, and returns what that changes.
pub async fn set(app: &App, actor: Actor, sdl: &str, options: Options) -> Result<Vec<Change>> {
    let mut write = app.write_for(actor, Action::SetModel).await?;
    let earlier = app.model();
    if options.expected_version.is_some_and(|expected| expected != earlier.version) && sdl != earlier.sdl {
        return Err(Error::Conflict { field: "version", message: message!("model-stale") });
    }
    let new = earlier.followed_by(sdl).field("sdl")?;
    let (changes, mut refusals) = (new.changes_from(&earlier), Vec::new());
    for Change { message, is_breaking, obstacle } in &changes {
        let refusal = match in_the_way(write.db(), *obstacle).await? {
            0 if *is_breaking && !options.allow_breaking && !options.dry_run => {
                message!("change-is-breaking", change = message)
            }
            0 => continue,
            count => message!("change-is-refused", change = message, count = count),
        };
        refusals.push(Some(Problem::not_allowed(refusal).at("sdl")));
    }
    if !refusals.is_empty() {
        return Err(Error::merge(refusals));
    } else if options.dry_run || changes.is_empty() {
        return Ok(changes);
    }
    model::store(&write, &new).await?;
    let sentences = Vec::from_iter(changes.iter().map(|change| change.message.to_string()));
    write.emit(Event::new(EventType::ModelChanged).with(Details::new().added("changes", sentences)));
    reindexing::begin(app, &mut write, &new, new.types_shown_otherwise(&earlier)).await?;
    write.commit().await?;
    model::follow(app).await.map(|()| changes)
}

/// Lets the rest of a dry run see the model of `sdl`, which is not stored.
pub fn pretend(app: &App, sdl: &str) -> Result<()> {
    let earlier = app.model();
    let mut new: Model = earlier.followed_by(sdl).field("sdl")?;
    new.version = earlier.version;
    app.replace_model(&earlier, new);
    Ok(())
}

/// How many articles rule a change out. Deleted ones do not, and what they hold stays stored.
async fn in_the_way(db: &Db, obstacle: Option<Obstacle>) -> Result<u64> {
    let chosen = match obstacle {
        None => return Ok(0),
        Some(Obstacle::AnyOfType(id) | Obstacle::SeveralOfType(id)) => {
            Condition::all().add(article::Column::TypeId.eq(id))
        }
        Some(Obstacle::AnyHolding(field_id)) => {
            let mark = Values::mark_of(field_id);
            let live = Condition::any()
                .add(revision::Column::SharedValues.contains(&mark))
                .add(revision::Column::TranslatedValues.contains(&mark));
            let live = Saved::all().filter(live).select_only().column(translation::Column::ArticleId);
            let staged = staged_translation::Entity::find()
                .filter(
                    Condition::any()
                        .add(staged_translation::Column::SharedValues.contains(&mark))
                        .add(staged_translation::Column::TranslatedValues.contains(&mark)),
                )
                .select_only()
                .column(staged_translation::Column::ArticleId);
            [live.into_query(), staged.into_query()]
                .into_iter()
                .fold(Condition::any(), |any, ids| any.add(article::Column::Id.in_subquery(ids)))
        }
    };
    let count = article::Entity::find().filter(conditions::not_deleted()).filter(chosen).count(db).await?;
    Ok(if count == 1 && matches!(obstacle, Some(Obstacle::SeveralOfType(_))) { 0 } else { count })
}
