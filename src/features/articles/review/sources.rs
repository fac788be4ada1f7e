//! The revision of the original that each text was made from, and whether the original has moved on since.

use std::collections::{HashMap, HashSet};

use entity::{article, revision, staged_translation, task, translation};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, JoinType, QueryFilter, QueryOrder, QuerySelect, RelationTrait,
    sea_query::{Expr, ExprTrait},
};

use crate::{
    domain::{Action, Actor, Error, Locale, Problem, Result, Status, Time, message},
    features::{
        App,
        articles::{edit::Edit, input::Source},
        conditions,
    },
    store::Db,
};

/// The id of the revision that `source` means. The default locale has none.
pub async fn resolve(edit: &Edit<'_>, locale: &Locale, source: Source) -> Result<Option<i64>> {
    let (db, id) = (edit.db(), revision::Column::Id);
    let originals = revision::Entity::find()
        .filter(revision::Column::ArticleId.eq(edit.head.id))
        .filter(revision::Column::Locale.eq(&edit.head.default_locale))
        .order_by_desc(revision::Column::Version);
    match source {
        _ if *locale == edit.head.default_locale => Ok(None),
        Source::Present => db.value(originals, id).await,
        Source::Carried(source_id) => Ok(source_id),
        Source::Before(revision_id) => db.value(originals.filter(id.lt(revision_id)), id).await,
        Source::Version(version) => {
            let named = db.value(originals.clone().filter(revision::Column::Version.eq(version)), id).await?;
            let next = originals.filter(revision::Column::Version.eq(version.saturating_add(1)));
            match named {
                Some(named)
                    if may_name(edit, locale, named, db.value(next, revision::Column::CreatedAt).await?).await? =>
                {
                    Ok(Some(named))
                }
                _ => Err(Problem::invalid(message!("source-unknown")).at("sourceVersion")),
            }
        }
    }
}

/// Whether the caller may name this source. Naming makes it readable, so a translator must have been able to see it.
async fn may_name(edit: &Edit<'_>, locale: &Locale, revision_id: i64, replaced_at: Option<Time>) -> Result<bool> {
    let Edit { head, write, .. } = edit;
    let Some(replaced_at) = replaced_at.filter(|_| !write.actor().allows(Action::Edit { owner: head.author.id }))
    else {
        return Ok(true);
    };
    let public_since = edit.row().await?.public_since.filter(|_| head.status == Status::Published);
    let own_task =
        task::Entity::find().filter(task::Column::ArticleId.eq(head.id)).filter(task::Column::Locale.eq(locale));
    let task_since = edit.db().value::<Time>(own_task, task::Column::CreatedAt).await?;
    let live = edit.translations().filter(translation::Column::Locale.eq(locale));
    let staged = staged_translation::Entity::find_by_id((head.id, locale.clone()));
    Ok(public_since.into_iter().chain(task_since).any(|since| since < replaced_at)
        || edit.db().value(live, translation::Column::SourceId).await? == Some(Some(revision_id))
        || edit.db().value(staged, staged_translation::Column::SourceId).await? == Some(Some(revision_id)))
}

/// Returns the revisions whose title, summary, body and translated values equal those of their article's present default translation.
pub async fn current_among(db: &Db, revision_ids: impl IntoIterator<Item = i64>) -> Result<HashSet<i64>> {
    let present = |column: revision::Column| Expr::col(("present", column));
    let same = |column: revision::Column| column.into_expr().eq(present(column));
    let same_or_none = |column: revision::Column| same(column).or(column.is_null().and(present(column).is_null()));
    let same_words = same(revision::Column::Title)
        .and(same_or_none(revision::Column::Summary))
        .and(same_or_none(revision::Column::TranslatedValues))
        .and(same(revision::Column::Body));
    let select = revision::Entity::find()
        .inner_join(article::Entity)
        .join(JoinType::InnerJoin, article::Relation::Translations.def())
        .join_as(JoinType::InnerJoin, translation::Relation::Revision.def(), "present")
        .filter(revision::Column::Id.is_in(revision_ids))
        .filter(conditions::is_default_translation())
        .filter(Condition::any().add(same(revision::Column::Id)).add(same_words));
    Ok(db.column(select, revision::Column::Id).await?.into_iter().collect())
}

/// [`current_among`] in the form that a loader needs: a map with an entry for each current revision.
pub async fn current(app: &App, revision_ids: &[i64]) -> Result<HashMap<i64, ()>> {
    Ok(current_among(app.store.read(), revision_ids.iter().copied()).await?.into_iter().map(|id| (id, ())).collect())
}

/// The id of each translation's source revision. A translation that `actor` may not write is left out.
pub async fn of_translations(app: &App, actor: Actor, translation_ids: &[i64]) -> Result<HashMap<i64, i64>> {
    let select = translation::Entity::find()
        .inner_join(article::Entity)
        .filter(translation::Column::Id.is_in(translation_ids.iter().copied()))
        .filter(conditions::writable(actor, translation::Column::Locale));
    let rows = select.all(app.store.read()).await?;
    Ok(rows.into_iter().filter_map(|row| Some((row.id, row.source_id?))).collect())
}

/// Recomputes which translations are outdated, after the original has changed.
pub(in crate::features::articles) async fn mark_outdated(edit: &Edit<'_>) -> Result<()> {
    let sources: Vec<Option<i64>> =
        edit.db().column(edit.translations().distinct(), translation::Column::SourceId).await?;
    let current = current_among(edit.db(), sources.into_iter().flatten()).await?;
    let source = translation::Column::SourceId;
    let update = translation::Entity::update_many()
        .col_expr(translation::Column::Outdated, source.is_null().or(source.is_not_in(current)))
        .filter(translation::Column::ArticleId.eq(edit.head.id))
        .filter(translation::Column::Locale.ne(&edit.head.default_locale));
    Ok(update.exec(edit.db()).await.map(drop)?)
}

/// Makes an existing translation the original. Texts that were up to date with the old original stay up to date.
pub(in crate::features::articles) async fn move_default(edit: &mut Edit<'_>, locale: Locale) -> Result<()> {
    let (id, own) = (edit.head.id, edit.translations().filter(translation::Column::Locale.eq(&locale)));
    let original: i64 =
        edit.db().value(own, translation::Column::RevisionId).await?.ok_or(Error::NotFound("translation"))?;
    let live = translation::Entity::update_many().col_expr(translation::Column::SourceId, original.into());
    live.filter(translation::Column::ArticleId.eq(id))
        .filter(translation::Column::Outdated.eq(false))
        .exec(edit.db())
        .await?;

    let (source, of_article) = (staged_translation::Column::SourceId, staged_translation::Column::ArticleId.eq(id));
    let sources: Vec<Option<i64>> =
        edit.db().column(staged_translation::Entity::find().filter(of_article.clone()), source).await?;
    let current = current_among(edit.db(), sources.into_iter().flatten()).await?;
    let staged = || staged_translation::Entity::update_many().filter(of_article.clone());
    staged()
        .col_expr(source, original.into())
        .filter(source.is_null().or(source.is_in(current)))
        .exec(edit.db())
        .await?;
    staged()
        .col_expr(source, Expr::null())
        .filter(staged_translation::Column::Locale.eq(&locale))
        .exec(edit.db())
        .await?;
    edit.head.default_locale = locale;
    Ok(())
}
