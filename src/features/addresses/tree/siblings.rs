//! The order of siblings. It is stored as ranks with room between them, and a position is counted when it is asked for,
//! so that no write has to renumber the 100,000 posts at the top of a large site.

use std::collections::HashMap;

use entity::article::{
    self,
    Column::{Id, Rank},
};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, FromQueryResult, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
};

use crate::{
    domain::{Error, Lineage, Result},
    features::conditions,
    store::{Db, constant},
};

pub const ROOM: i64 = 1 << 20;

/// Where an article goes among its siblings.
#[derive(Clone, Copy, PartialEq)]
pub enum Spot {
    Last,
    /// The position, counted from 1. One past the end is the last.
    Position(u32),
    Before(i64),
    After(i64),
}

#[derive(FromQueryResult)]
struct Counted {
    at: i32,
    count: i64,
}

/// The position of each lineage and rank. The siblings between two that are asked for are counted once.
pub async fn positions(db: &Db, places: &[(Lineage, i64)]) -> Result<HashMap<(Lineage, i64), i64>> {
    let mut places = places.to_vec();
    places.sort();
    let earlier = |at: usize| places[..at].last().filter(|(lineage, _)| *lineage == places[at].0);
    let counts = places.iter().enumerate().map(|(at, (lineage, rank))| {
        let between =
            with(lineage).filter(Rank.lte(*rank)).filter(Rank.gt(earlier(at).map_or(i64::MIN, |(_, rank)| *rank)));
        let between = between.filter(placed()).select_only().expr_as(constant(at as i32), "at");
        between.column_as(Id.count(), "count").into_query()
    });
    let mut counts: Vec<Counted> = db.all_of_each(counts.collect()).await?;
    counts.sort_by_key(|one| one.at);
    let mut positions = HashMap::new();
    for (at, Counted { count, .. }) in counts.into_iter().enumerate() {
        positions.insert(places[at].clone(), earlier(at).map_or(0, |place| positions[place]) + count);
    }
    Ok(positions)
}

pub async fn last_rank(db: &Db, lineage: &Lineage) -> Result<i64> {
    Ok(db.value(with(lineage).order_by_desc(Rank), Rank).await?.unwrap_or(0) + ROOM)
}

/// A rank that puts the article `id` at `spot` among those with `lineage`, and the position that this is.
pub async fn make_room(db: &Db, id: i64, lineage: &Lineage, spot: Spot) -> Result<(i64, i64)> {
    let others = with(lineage).filter(Id.ne(id));
    let living = others.clone().filter(placed());
    let rank_of =
        async |id| db.value::<i64>(living.clone().filter(Id.eq(id)), Rank).await?.ok_or(Error::NotFound("article"));
    let last = async |chosen: Select<_>| db.value::<i64>(chosen.order_by_desc(Rank), Rank).await;
    let previous = match spot {
        Spot::Position(..=1) => None,
        Spot::Position(position) => {
            let own = db.value(living.clone().order_by_asc(Rank).offset(u64::from(position) - 2), Rank).await?;
            if own.is_some() { own } else { last(others.clone()).await? }
        }
        Spot::Last => last(others.clone()).await?,
        Spot::Before(id) => last(others.clone().filter(Rank.lt(rank_of(id).await?))).await?,
        Spot::After(id) => Some(rank_of(id).await?),
    };
    let rank = match previous {
        Some(previous) => room_after(db, others, previous).await?,
        None => db.value(others.order_by_asc(Rank), Rank).await?.unwrap_or(0) - ROOM,
    };
    Ok((rank, db.value(living.filter(Rank.lt(rank)), Id.count()).await?.unwrap_or(0) + 1))
}

/// A free rank right after `previous`. Where there is none, as few of the following siblings as need be are spread out.
async fn room_after(db: &Db, siblings: Select<article::Entity>, previous: i64) -> Result<i64> {
    let mut count = 1;
    loop {
        let next = siblings.clone().filter(Rank.gt(previous)).order_by_asc(Rank).limit(count as u64);
        let mut following = next.all(db).await?;
        let bound = if following.len() == count as usize { following.pop() } else { None };
        let step = bound.map_or(ROOM, |bound| (bound.rank - previous) / (count + 1));
        if step >= count.min(ROOM) {
            for (place, row) in (2..).zip(following) {
                let spread = article::Entity::update_many().col_expr(Rank, (previous + place * step).into());
                spread.filter(Id.eq(row.id)).exec(db).await?;
            }
            return Ok(previous + step);
        }
        count *= 8;
    }
}

/// The articles that have a position.
fn placed() -> Condition {
    Condition::all().add(conditions::not_deleted()).add(conditions::with_address())
}

fn with(lineage: &Lineage) -> Select<article::Entity> {
    article::Entity::find().filter(article::Column::Lineage.eq(lineage))
}
