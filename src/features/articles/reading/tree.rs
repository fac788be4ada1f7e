//! The children of articles, and their positions among their siblings.

use std::collections::HashMap;

use entity::article;
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use crate::{
    domain::{Actor, Lineage, Preference, Result},
    features::{
        App,
        addresses::tree::siblings,
        conditions,
        content::{self, Article},
        group,
    },
    store::{SELECTS_IN_UNION, union_of},
};

/// The first `size` children of each article that `actor` can see, in order.
pub async fn children(
    app: &App,
    actor: Actor,
    ids: &[i64],
    wanted: &Preference,
    size: usize,
) -> Result<HashMap<i64, Vec<Article>>> {
    let in_language = wanted.is_strict().then(|| conditions::has_translation(wanted.wanted()));
    let shown = Condition::all().add(conditions::visible(actor)).add_option(in_language);
    let first = |&id: &i64| {
        let own = article::Entity::find().filter(conditions::child_of(id)).filter(shown.clone());
        own.order_by_asc(article::Column::Rank)
            .limit(size as u64)
            .select_only()
            .column(article::Column::Id)
            .into_query()
    };
    let mut all = Vec::new();
    for ids in ids.chunks(SELECTS_IN_UNION) {
        let chosen = article::Column::Id.in_subquery(union_of(ids.iter().map(first).collect()));
        all.extend(content::matching(app.store.read(), actor, chosen, wanted).await?.into_values());
    }
    all.sort_by_key(|child| child.head.rank);
    Ok(group(all, |child| child.head.lineage.parent().unwrap_or_default()))
}

/// The position, counted from 1, of each lineage and rank.
pub async fn positions(app: &App, places: &[(Lineage, i64)]) -> Result<HashMap<(Lineage, i64), i64>> {
    siblings::positions(app.store.read(), places).await
}
