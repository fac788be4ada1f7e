//! Giving a type to an article that has none.

use entity::{article, link, redirect};
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, SelectExt};

use super::save::save;
use crate::{
    domain::{Details, Kind, Problem, Result, message, model::Type},
    features::{
        articles::{edit::Edit, input::TextChange, values::checking},
        conditions,
    },
};

/// Returns whether the kind is new. If so, call [`Edit::ensure_kind_fits`] once the texts are saved.
pub async fn give_type(edit: &mut Edit<'_>, own: &Type) -> Result<bool> {
    match edit.head.type_id {
        Some(id) if id == own.id => return Ok(false),
        Some(_) => return Err(Problem::not_allowed(message!("type-stays")).at("type")),
        None => checking::ensure_room(edit.db(), own).await?,
    }
    let kind = own.kind().unwrap_or_default();
    if kind == Kind::Data && has_a_place(edit).await? {
        return Err(Problem::not_allowed(message!("cannot-become-data")).at("type"));
    }
    (edit.head.type_id, edit.details) =
        (Some(own.id), edit.details.clone().and(Details::new().added("type", &own.name)));
    let has_new_kind = edit.set_kind(kind).await?;
    if kind == Kind::Data {
        // Saving a text gives its slug the type's prefix.
        for saved in edit.texts().await? {
            save(
                edit,
                &saved.translation.locale,
                TextChange { folder: Some(None), may_lack_values: true, ..Default::default() },
            )
            .await?;
        }
    }
    Ok(has_new_kind)
}

/// Whether the article has, had or is about to have a place among the addresses of the site.
async fn has_a_place(edit: &Edit<'_>) -> Result<bool> {
    let (head, db) = (&edit.head, edit.db());
    let relatives = Condition::any().add(conditions::child_of(head.id)).add(article::Column::MergedInto.eq(head.id));
    Ok(head.is_home
        || head.lineage.parent().is_some()
        || edit.was_ever_public().await?
        || article::Entity::find().filter(relatives).exists(db).await?
        || redirect::Entity::find().filter(redirect::Column::ArticleId.eq(head.id)).exists(db).await?
        || link::Entity::find().filter(link::Column::ArticleId.eq(head.id)).exists(db).await?)
}
