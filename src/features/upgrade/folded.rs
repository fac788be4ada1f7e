//! Makes anew the folded copies by which titles, labels, tags and files are found.

use entity::{article, link, media, media_description, revision, tag, translation};
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, Select,
    sea_query::CaseStatement,
};

use crate::{
    domain::{Result, Tag, search},
    features::links,
    store::Db,
};

#[derive(FromQueryResult)]
struct Row {
    id: i64,
    text: String,
}

pub async fn rebuild(db: &Db) -> Result<()> {
    let titles = translation::Entity::find().inner_join(revision::Entity);
    let (id, folded) = (translation::Column::Id, translation::Column::FoldedTitle);
    refold(db, titles, revision::Column::Title, [id, folded], search::folded_copy).await?;
    let columns = [media::Column::Id, media::Column::FoldedName];
    refold(db, media::Entity::find(), media::Column::Name, columns, search::folded_copy).await?;
    let columns = [media_description::Column::Id, media_description::Column::FoldedAlt];
    refold(db, media_description::Entity::find(), media_description::Column::Alt, columns, search::folded_copy).await?;
    refold_links(db).await?;
    for language in Tag::DOTLESS_I_LANGUAGES {
        let locale = article::Column::DefaultLocale;
        let in_language =
            sea_orm::Condition::any().add(locale.eq(language)).add(locale.starts_with(format!("{language}-")));
        let tags = tag::Entity::find().inner_join(article::Entity).filter(in_language);
        let fold = |name: &str| Some(Tag::fold_with_dotless_i(name));
        refold(db, tags, tag::Column::Name, [tag::Column::Id, tag::Column::FoldedInLanguage], fold).await?;
    }
    Ok(())
}

async fn refold<E: EntityTrait>(
    db: &Db,
    rows: Select<E>,
    text: impl ColumnTrait,
    [id, folded]: [E::Column; 2],
    fold: fn(&str) -> Option<String>,
) -> Result<()> {
    let rows = rows.filter(text.is_not_null()).select_only().column(id).column_as(text, "text").order_by_asc(id);
    let mut last_id = 0_i64;
    loop {
        let batch: Vec<Row> = rows.clone().filter(id.gt(last_id)).limit(500).into_model().all(db).await?;
        let Some(last) = batch.last() else { return Ok(()) };
        last_id = last.id;
        let copies: Vec<_> = batch.iter().filter_map(|row| Some((row.id, fold(&row.text)?))).collect();
        store::<E>(db, copies, [id, folded]).await?;
    }
}

async fn store<E: EntityTrait>(db: &Db, copies: Vec<(i64, String)>, [id, folded]: [E::Column; 2]) -> Result<()> {
    if !copies.is_empty() {
        let chosen = id.is_in(copies.iter().map(|&(own, _)| own));
        let by_id = copies.into_iter().fold(CaseStatement::new(), |all, (own, copy)| all.case(id.eq(own), copy));
        E::update_many().col_expr(folded, by_id.into()).filter(chosen).exec(db).await?;
    }
    Ok(())
}

async fn refold_links(db: &Db) -> Result<()> {
    let mut last_id = 0_i64;
    loop {
        let batch = link::Entity::find()
            .filter(link::Column::Id.gt(last_id))
            .order_by_asc(link::Column::Id)
            .limit(500)
            .all(db)
            .await?;
        let Some(last) = batch.last() else { return Ok(()) };
        last_id = last.id;
        let copies = batch.into_iter().filter_map(|own| {
            let (id, mut row) = (own.id, own.into_active_model());
            links::fold_words(&mut row);
            Some((id, row.folded_words.take()??))
        });
        store::<link::Entity>(db, copies.collect(), [link::Column::Id, link::Column::FoldedWords]).await?;
    }
}
