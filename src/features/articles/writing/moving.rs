//! Giving an article another place in the tree, and choosing the home page.

use entity::{article, translation};
use sea_orm::{
    ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, SelectExt,
    sea_query::{Expr, ExprTrait, Func},
};

use super::publishing;
use crate::{
    domain::{
        Action, Actor, Details, Error, EventType, Field, Kind, Lineage, MAX_ANCESTORS, Patch, Preference, Problem,
        Result, Status, message, parse_all, parse_article_id,
    },
    features::{
        App,
        addresses::tree::{
            branch,
            siblings::{self, Spot},
        },
        articles::edit::{self, Edit},
        conditions,
        content::{self, Article},
    },
    store::{Db, Write, constant},
};

/// Where an article is to go. What is omitted stays, but an article that changes its parent comes last.
#[derive(Clone, Default)]
pub struct Move {
    pub parent_id: Patch<String>,
    pub spot: Option<Spot>,
}

pub fn parse_position(position: Option<i32>) -> Result<Option<Spot>> {
    let parse = |position| u32::try_from(position).ok().filter(|&own| own > 0).map(Spot::Position);
    position.map(|own| parse(own).ok_or(Problem::invalid(message!("position-from-one")))).field("position")
}

pub async fn move_article(app: &App, actor: Actor, id: &str, to: Move) -> Result<Article> {
    let (edit, has_moved) = begin_move(app, actor, id, to).await?;
    if has_moved {
        return edit.commit_and_read(None).await;
    }
    // The write is dropped, since making room may have spread the siblings out.
    let id = edit.head.id;
    content::by_ids_in(edit.db(), edit.write.actor(), &[id], &Preference::default())
        .await?
        .remove(&id)
        .ok_or(Error::NotFound("article"))
}

/// Makes the move in an edit that is not finished yet, and says whether that changes anything.
pub(super) async fn begin_move<'a>(app: &'a App, actor: Actor, id: &str, to: Move) -> Result<(Edit<'a>, bool)> {
    actor.signed_in()?;
    parse_all! {
        id = parse_article_id(id).field("id"),
        parent_id = to.parent_id.map(|id| id.as_deref().map(parse_article_id).transpose()).field("parentId"),
    }
    let mut edit = Edit::open(app, actor, id).await?;
    if edit.head.kind == Kind::Data {
        return Err(Problem::not_allowed(message!("data-has-no-address")).at(if parent_id.is_some() {
            "parentId"
        } else {
            "id"
        }));
    }
    let public = article::Column::Status.into_expr().is_in([Status::Published, Status::Scheduled].map(constant));
    if article::Entity::find().filter(conditions::under(id)).filter(public).exists(edit.db()).await? {
        edit.require(Action::Release)?;
    }
    let place = (edit.head.lineage.clone(), edit.head.rank);
    let position = siblings::positions(edit.db(), std::slice::from_ref(&place)).await?[&place];
    let new_parent = parent_id.filter(|&own| own != place.0.parent());
    if let Some(parent_id) = new_parent {
        let lineage = lineage_under(&edit.write, parent_id).await?;
        ensure_can_go(&edit, &lineage).await?;
        carry_branch(&mut edit, lineage).await?;
    }
    let Some(spot) = to.spot.or(new_parent.map(|_| Spot::Last)) else { return Ok((edit, false)) };
    let (rank, new_position) = siblings::make_room(edit.db(), id, &edit.head.lineage, spot).await?;
    let details = Details::new().changed("parentId", place.0.parent(), edit.head.lineage.parent());
    let details = details.changed("position", position as i32, new_position as i32);
    let has_moved = !details.is_empty();
    edit.head.rank = rank;
    edit.emit(EventType::ArticleMoved, None, details);
    Ok((edit, has_moved))
}

/// The lineage of a child of this parent, which the caller must be able to see.
pub(super) async fn lineage_under(write: &Write, parent_id: Option<i64>) -> Result<Lineage> {
    let Some(id) = parent_id else { return Ok(Lineage::default()) };
    let parent = article::Entity::find_by_id(id).filter(conditions::visible(write.actor()));
    let parent = parent.one(write.db()).await?.ok_or(Error::NotFound("parent"))?;
    if parent.kind == Kind::Data {
        return Err(Problem::not_allowed(message!("data-has-no-address")).at("parentId"));
    }
    let lineage = Lineage::from_stored(parent.lineage);
    ensure_depth(lineage.ancestors().count() + 1).map(|()| lineage.of_children(id))
}

async fn ensure_can_go(Edit { head, write, .. }: &Edit<'_>, lineage: &Lineage) -> Result<()> {
    if lineage.ancestors().any(|id| id == head.id) {
        return Err(Problem::invalid(message!("parent-is-below")).at("parentId"));
    } else if head.is_home {
        return Err(Problem::not_allowed(message!("home-is-a-top-page")).at("parentId"));
    } else if head.status.is_public() {
        publishing::ensure_parent_is_ready(write.db(), lineage, head.status, head.sort_time()).await?;
    }
    let (db, below) = (write.db(), article::Entity::find().filter(conditions::under(head.id)));
    let texts = translation::Entity::find().inner_join(article::Entity).filter(conditions::under(head.id));
    if texts.count(db).await? > branch::MAX_TRANSLATIONS as u64 {
        return Err(branch::too_large("parentId"));
    }
    let own = article::Column::Lineage.into_expr();
    let without_slashes = Func::cust("replace").args([own.clone(), constant("/"), constant("")]);
    let depth = Func::char_length(own).sub(Func::char_length(without_slashes));
    let deepest = db.value::<Option<i32>>(below, Expr::from(Func::max(depth))).await?.flatten();
    ensure_depth(lineage.ancestors().count() + deepest.map_or(0, |own| own as usize - head.lineage.ancestors().count()))
}

fn ensure_depth(ancestors: usize) -> Result<()> {
    let refusal = || Problem::limit(MAX_ANCESTORS, message!("tree-too-deep", max = MAX_ANCESTORS)).at("parentId");
    if ancestors > MAX_ANCESTORS { Err(refusal()) } else { Ok(()) }
}

/// Gives the article a new lineage, and with it its descendants, deleted ones too. The slugs follow when the edit ends.
async fn carry_branch(edit: &mut Edit<'_>, lineage: Lineage) -> Result<()> {
    let (column, start) = (article::Column::Lineage, edit.head.lineage.as_str().len() as i32 + 1);
    let rest = Func::cust("substr").args([column.into_expr(), constant(start)]);
    let update = article::Entity::update_many().col_expr(column, conditions::joined(Expr::val(&lineage), rest.into()));
    update.filter(conditions::under(edit.head.id)).exec(edit.db()).await?;
    edit.head.lineage = lineage;
    Ok(())
}

/// Puts an article that is being restored last under its parent, or at the top where that is deleted.
pub(super) async fn put_back(edit: &mut Edit<'_>) -> Result<()> {
    if let Some(parent_id) = edit.head.lineage.parent()
        && !article::Entity::find_by_id(parent_id).filter(conditions::not_deleted()).exists(edit.db()).await?
    {
        carry_branch(edit, Lineage::default()).await?;
        edit.emit(EventType::ArticleMoved, None, Details::new().removed("parentId", parent_id));
    }
    edit.head.rank = siblings::last_rank(edit.db(), &edit.head.lineage).await?;
    Ok(())
}

/// Makes a top-level page the home page, or without `id` leaves the site with none.
pub async fn set_home(app: &App, actor: Actor, id: Option<&str>) -> Result<Option<Article>> {
    let (write, _) = begin_home(app, actor, id).await?;
    let home = content::matching(write.db(), write.actor(), conditions::is_home(), &Preference::default()).await?;
    write.commit().await.map(|()| home.into_values().next())
}

/// Changes the home page in a write that is not committed yet, and counts the public addresses that this changes below.
pub(super) async fn begin_home(app: &App, actor: Actor, id: Option<&str>) -> Result<(Write, usize)> {
    actor.require(Action::SetHome)?;
    let id = id.map(parse_article_id).field("articleId")?;
    let (mut write, mut followed) = (app.write_for(actor, Action::SetHome).await?, 0);
    if let Some(earlier) = head(write.db(), conditions::is_home()).await?.filter(|earlier| Some(earlier.id) != id) {
        let mut edit = Edit::of(app, write, earlier);
        edit.head.is_home = false;
        (write, followed) = edit.finish_and_count().await?;
    }
    let Some(id) = id else { return Ok((write, followed)) };
    let chosen =
        head(write.db(), ColumnTrait::eq(&article::Column::Id, id)).await?.ok_or(Error::NotFound("article"))?;
    if chosen.kind != Kind::Page || chosen.lineage.parent().is_some() {
        return Err(Problem::invalid(message!("home-is-a-top-page")).at("articleId"));
    }
    let mut edit = Edit::of(app, write, chosen);
    edit.head.is_home = true;
    edit.slugs().ensure_addresses_are_free("articleId").await?;
    edit.finish_and_count().await.map(|(write, own)| (write, followed + own))
}

async fn head(db: &Db, chosen: Expr) -> Result<Option<content::Head>> {
    edit::editable(db, Actor::OPERATOR, conditions::not_deleted().add(chosen)).await
}
