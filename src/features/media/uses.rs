//! Where a file is in use: as a cover, as an avatar, or in a text.

use std::collections::{HashMap, HashSet};

use entity::{account, article, avatar, media, media_use};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, FromQueryResult, IntoActiveModel, QueryFilter, QuerySelect, QueryTrait,
    Select, SelectExt,
    sea_query::{Expr, ExprTrait, UnionType},
};

use super::stored::Media;
use crate::{
    domain::{Action, Actor, EditScope, Locale, MAX_PAGE_SIZE, Preference, Result},
    features::{
        App, conditions,
        content::{self, Article, Author, Text},
        group_pairs,
    },
    store::{Db, VALUES_IN_STATEMENT, constant},
};

#[derive(FromQueryResult)]
struct Use {
    id: i64,
    media_id: i64,
}

/// Notes the files that a text mentions or holds. The text must have no uses noted yet.
pub async fn note_uses(db: &Db, article_id: i64, locale: &Locale, staged: bool, text: &Text) -> Result<()> {
    let (mut files, held) = (HashMap::new(), Vec::from_iter(HashSet::<i64>::from_iter(text.values().media_ids())));
    files.extend(mentioned(db, &text.parts()).await?.into_values().map(|file| (file.id, false)));
    for ids in held.chunks(VALUES_IN_STATEMENT) {
        let present = media::Entity::find()
            .filter(media::Column::Id.is_in(ids.iter().copied()))
            .filter(media::Column::Digest.is_not_null());
        files.extend(db.column(present, media::Column::Id).await?.into_iter().map(|id| (id, true)));
    }
    let row =
        |(media_id, is_value)| media_use::Model { article_id, locale: locale.clone(), staged, media_id, is_value };
    db.insert_all(Vec::from_iter(files.into_iter().map(|file| row(file).into_active_model()))).await
}

pub async fn forget_uses(db: &Db, article_id: i64, locale: &Locale, staged: bool) -> Result<()> {
    let own = media_use::Entity::delete_many().filter(media_use::Column::ArticleId.eq(article_id));
    Ok(own
        .filter(media_use::Column::Locale.eq(locale))
        .filter(media_use::Column::Staged.eq(staged))
        .exec(db)
        .await
        .map(drop)?)
}

/// For each file, a page of the articles that use it and that `actor` may see, newest first.
pub async fn used_by(app: &App, actor: Actor, ids: &[i64]) -> Result<HashMap<i64, Vec<Article>>> {
    let texts = in_visible_texts(actor).filter(media_use::Column::MediaId.is_in(ids.iter().copied())).select_only();
    let covers = article::Entity::find().filter(article::Column::CoverId.is_in(ids.iter().copied()));
    let covers = covers.filter(conditions::visible(actor)).select_only().column(article::Column::Id);
    let mut select = texts.column(article::Column::Id).column(media_use::Column::MediaId).into_query();
    let mut uses: Vec<Use> = app
        .store
        .read()
        .all(select.union(UnionType::Distinct, covers.column(article::Column::CoverId).into_query()))
        .await?;
    uses.sort_unstable_by_key(|one| -one.id);
    let mut by_file = group_pairs(uses.into_iter().map(|one| (one.media_id, one.id)));
    by_file.values_mut().for_each(|ids| ids.truncate(MAX_PAGE_SIZE));
    let all: Vec<_> = by_file.values().flatten().copied().collect();
    let found = content::by_ids(app, actor, &all, &Preference::default()).await?;
    Ok(by_file
        .into_iter()
        .map(|(file, ids)| (file, ids.iter().filter_map(|id| found.get(id).cloned()).collect()))
        .collect())
}

/// The files that the library shows `actor`.
pub fn listed_for(actor: Actor) -> Condition {
    if actor.allows(Action::SeeAllFiles) {
        return Condition::all();
    }
    let id = || media::Column::Id.into_expr();
    let texts = in_visible_texts(actor).filter(id().eq(media_use::Column::MediaId.into_expr()));
    let covers = article::Entity::find().filter(id().eq(article::Column::CoverId.into_expr()));
    let shown = Condition::any()
        .add(media::Column::UploaderId.eq(actor.account_id()))
        .add(Expr::exists(texts.select_only().expr(constant(1)).into_query()))
        .add(Expr::exists(covers.filter(conditions::visible(actor)).select_only().expr(constant(1)).into_query()));
    Condition::all().add(shown)
}

fn in_visible_texts(actor: Actor) -> Select<media_use::Entity> {
    let mut readable = Condition::any().add(media_use::Column::Staged.eq(false));
    if actor.edit_scope() != EditScope::None {
        readable = readable.add(conditions::writable(actor, media_use::Column::Locale));
    }
    media_use::Entity::find().inner_join(article::Entity).filter(conditions::visible(actor)).filter(readable)
}

pub async fn avatar_of(app: &App, id: i64) -> Result<Vec<Author>> {
    let own = avatar::Entity::find().filter(avatar::Column::MediaId.eq(id)).select_only();
    let chosen = account::Column::Id.in_subquery(own.column(avatar::Column::AccountId).into_query());
    Ok(account::Entity::find().filter(chosen).into_partial_model().all(app.store.read()).await?)
}

pub(super) async fn is_in_use(db: &Db, id: i64) -> Result<bool> {
    let texts = media_use::Entity::find().inner_join(article::Entity).filter(media_use::Column::MediaId.eq(id));
    let covers = article::Entity::find().filter(article::Column::CoverId.eq(id));
    Ok(texts.filter(conditions::not_deleted()).exists(db).await?
        || covers.filter(conditions::not_deleted()).exists(db).await?
        || avatar::Entity::find().filter(avatar::Column::MediaId.eq(id)).exists(db).await?)
}

/// By key, the files whose addresses are in these texts.
pub(super) async fn mentioned(db: &Db, texts: &[&str]) -> Result<HashMap<String, Media>> {
    let mut keys: Vec<_> =
        texts.iter().flat_map(|text| crate::domain::media::mentions(text)).map(|one| one.key).collect();
    keys.sort_unstable();
    keys.dedup();
    let mut found = HashMap::new();
    for keys in keys.chunks(VALUES_IN_STATEMENT) {
        let rows = media::Entity::find().filter(media::Column::Key.is_in(keys.iter().copied())).all(db).await?;
        found.extend(rows.into_iter().filter_map(Media::read).map(|media| (media.key.clone(), media)));
    }
    Ok(found)
}
