//! Gives slugs to the tags of a release that had none.

use entity::{article, tag};
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, QueryFilter, QueryOrder, QuerySelect, QueryTrait, sea_query::ExprTrait,
};

use crate::{
    domain::{Locale, Result, SlugStyle, Tag},
    features::articles::tags::known::{find_or_make, recount},
    store::Db,
};

#[derive(FromQueryResult)]
struct Unknown {
    name: String,
    folded: String,
    folded_in_language: Option<String>,
    default_locale: Locale,
}

/// Gives a slug to each tag that has none. Where several tags want one slug, the oldest gets it.
pub async fn make_missing(db: &Db, style: SlugStyle) -> Result<()> {
    let unknown = || tag::Entity::find().filter(tag::Column::KnownId.is_null()).select_only();
    let firsts =
        unknown().expr(tag::Column::Id.min()).group_by(tag::Column::Folded).group_by(tag::Column::FoldedInLanguage);
    let select = unknown()
        .inner_join(article::Entity)
        .filter(tag::Column::Id.in_subquery(firsts.into_query()))
        .columns([tag::Column::Name, tag::Column::Folded, tag::Column::FoldedInLanguage])
        .column(article::Column::DefaultLocale)
        .order_by_asc(tag::Column::Id);
    for Unknown { name, folded, folded_in_language, default_locale } in select.into_model().all(db).await? {
        let column = tag::Column::FoldedInLanguage;
        let same =
            tag::Column::Folded.eq(&folded).and(folded_in_language.map_or(column.is_null(), |own| column.eq(own)));
        let id = find_or_make(db, &[(&Tag { name, folded }, &default_locale)], style).await?[0];
        tag::Entity::update_many().col_expr(tag::Column::KnownId, id.into()).filter(same).exec(db).await?;
    }
    recount(db, None).await
}
