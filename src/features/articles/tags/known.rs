//! Which tag a name means, and the slug that a new one gets for good.

use std::collections::{BTreeSet, HashMap};

use entity::{article, known_tag, tag};
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{NotSet, Set},
    ColumnTrait, Condition, EntityTrait, FromQueryResult, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait},
};

use crate::{
    domain::{Locale, Result, Slug, SlugStyle, Tag},
    features::articles::search,
    store::Db,
};

#[derive(FromQueryResult)]
struct Unknown {
    name: String,
    folded: String,
    folded_in_language: Option<String>,
    default_locale: Locale,
}

/// `in_language` is the name by the rules of a language that has its own.
pub async fn find(db: &Db, tag: &Tag, in_language: Option<&str>) -> Result<Option<known_tag::Model>> {
    Ok(find_all(db, &[(tag, in_language)]).await?.pop().flatten())
}

/// The same for each, in one statement.
pub async fn find_all(db: &Db, tags: &[(&Tag, Option<&str>)]) -> Result<Vec<Option<known_tag::Model>>> {
    let keys: Vec<Vec<_>> =
        tags.iter().map(|(tag, in_language)| in_language.iter().copied().chain([&*tag.folded]).collect()).collect();
    let all: BTreeSet<_> = keys.iter().flatten().copied().collect();
    let either = known_tag::Column::Folded.is_in(all.clone()).or(known_tag::Column::FoldedInLanguage.is_in(all));
    let (found, mut by_key) = (known_tag::Entity::find().filter(either).all(db).await?, HashMap::<_, Vec<_>>::new());
    for row in &found {
        row.folded
            .iter()
            .chain(&row.folded_in_language)
            .for_each(|key| by_key.entry(key.as_str()).or_default().push(row));
    }
    let closest = |keys: &Vec<&str>| {
        let place = |row: &known_tag::Model| keys.iter().position(|&key| row.folded.as_deref() == Some(key));
        let fitting = keys.iter().filter_map(|key| by_key.get(key)).flatten();
        fitting.min_by_key(|row| (place(row).unwrap_or(keys.len()), row.id)).map(|&row| row.clone())
    };
    Ok(keys.iter().map(closest).collect())
}

/// For an article in `locale`.
pub async fn find_or_make(db: &Db, tag: &Tag, locale: &Locale, style: SlugStyle) -> Result<i64> {
    let in_language = tag.folded_in(locale);
    if let Some(known) = find(db, tag, in_language.as_deref()).await? {
        return Ok(known.id);
    }
    let wanted = tag.slug(locale, style);
    let candidates: Vec<_> = [wanted.clone()].into_iter().chain(wanted.numbered()).collect();
    let taken: Vec<Slug> = db
        .column(known_tag::Entity::find().filter(known_tag::Column::Slug.is_in(&candidates)), known_tag::Column::Slug)
        .await?;
    let row = known_tag::ActiveModel {
        id: NotSet,
        slug: Set(candidates
            .into_iter()
            .find(|slug| !taken.contains(slug))
            .unwrap_or_else(|| wanted.with_random_suffix())
            .to_string()),
        name: Set(tag.name.clone()),
        folded: Set(Some(tag.folded.clone())),
        folded_in_language: Set(in_language),
        heir_id: Set(None),
        uses: Set(0),
    };
    let id = row.insert(db).await?.id;
    search::tags::index(db, Some(id)).await.map(|()| id)
}

pub async fn add_uses(db: &Db, ids: impl Iterator<Item = i64>, change: i64) -> Result<()> {
    let (ids, uses) = (Vec::from_iter(ids), known_tag::Column::Uses);
    if !ids.is_empty() {
        known_tag::Entity::update_many()
            .col_expr(uses, uses.into_expr().add(change))
            .filter(known_tag::Column::Id.is_in(ids))
            .exec(db)
            .await?;
    }
    Ok(())
}

/// Without `id`, of all.
pub async fn recount(db: &Db, id: Option<i64>) -> Result<()> {
    let own = tag::Entity::find().filter(tag::Column::KnownId.into_expr().eq(known_tag::Column::Id.into_expr()));
    let count: Expr = own.select_only().expr(tag::Column::Id.count()).into_query().into();
    let chosen = Condition::all().add_option(id.map(|id| known_tag::Column::Id.eq(id)));
    Ok(known_tag::Entity::update_many()
        .col_expr(known_tag::Column::Uses, count)
        .filter(chosen)
        .exec(db)
        .await
        .map(drop)?)
}

/// For the tags of a release that gave them no slugs. The oldest gets the plain one.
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
        let id = find_or_make(db, &Tag { name, folded }, &default_locale, style).await?;
        tag::Entity::update_many().col_expr(tag::Column::KnownId, id.into()).filter(same).exec(db).await?;
    }
    recount(db, None).await
}
