//! Makes the slugs of a branch follow its top, level by level, with a few statements for each level.

use std::collections::HashMap;

use entity::{article, slug, slug_history, translation};
use sea_orm::{
    ColumnTrait, EntityTrait, QueryFilter,
    sea_query::{CaseStatement, Expr, ExprTrait, OnConflict},
};

use super::prefixes::{Node, Prefixes};
use crate::{
    domain::{Action, Details, Error, Event, EventType, Field, Kind, Lineage, Problem, Result, Slug, Status, message},
    features::{
        App,
        addresses::{
            announcements,
            claims::{self, Claim},
            slugs,
        },
        content::Head,
    },
    store::{ROWS_IN_STATEMENT, Write},
};

pub const MAX_TRANSLATIONS: usize = 10_000;
/// The engines go through the cases of an update one by one for each row, so it has few.
const CASES_IN_UPDATE: usize = 250;

/// What to do where a slug cannot follow.
#[derive(Clone, Copy, PartialEq)]
pub enum OnObstacle {
    Refuse,
    /// A custom segment takes a suffix too, and a slug that is past a limit stays. For changes that must not fail.
    GiveWay,
}

pub fn too_large(field: &'static str) -> Error {
    Problem::limit(MAX_TRANSLATIONS, message!("branch-too-large", max = MAX_TRANSLATIONS)).at(field)
}

/// Gives the stored article `top` and its descendants the slugs that their places ask for. `before` is what `top` gave
/// its children until this write. Returns how many addresses of published translations have changed.
pub async fn follow(
    app: &App,
    write: &mut Write,
    top: &Head,
    before: Prefixes,
    on_obstacle: OnObstacle,
) -> Result<usize> {
    let mut offered = HashMap::from([(top.lineage.clone(), Prefixes::under(write.db(), &top.lineage).await?)]);
    let (mut level, mut before) = (Node::read(write.db(), article::Column::Id.eq(top.id)).await?, Some(before));
    let (mut count, mut published) = (0, Vec::new());
    while !level.is_empty() {
        let earlier =
            Vec::from_iter(articles(&level).map(|own| before.take().unwrap_or_else(|| Prefixes::of_article(own))));
        let (moving, mut claims): (Vec<_>, Vec<_>) = claims_of(app, &level, &offered, on_obstacle)?.into_iter().unzip();
        count += claims.len();
        match on_obstacle {
            _ if count <= MAX_TRANSLATIONS => {}
            OnObstacle::Refuse => return Err(too_large("slug")),
            OnObstacle::GiveWay => break,
        }
        claims::allot(app, write.db(), &mut claims).await.map_err(|(_, error)| error)?;
        // A slug with a suffix may have found its way back to what it was.
        let changes = moving.into_iter().zip(claims).filter(|(at, claim)| level[*at].slug != claim.slug);
        let changes = Vec::from_iter(changes);
        for changes in changes.chunks(ROWS_IN_STATEMENT) {
            store(write, &Vec::from_iter(changes.iter().map(|(at, claim)| (&level[*at], &claim.slug)))).await?;
        }
        for (at, claim) in changes {
            level[at].slug = claim.slug.clone();
            published.extend((level[at].status == Status::Published).then_some(claim));
        }
        let given =
            articles(&level).map(|own| (own[0].lineage.of_children(own[0].article_id), Prefixes::of_article(own)));
        offered = given.zip(earlier).filter(|((_, now), earlier)| now != earlier).map(|(given, _)| given).collect();
        level.clear();
        for lineages in Vec::from_iter(offered.keys()).chunks(ROWS_IN_STATEMENT) {
            level.extend(Node::read(write.db(), article::Column::Lineage.is_in(lineages.iter().copied())).await?);
        }
    }
    if !published.is_empty() {
        claims::adopt_redirects(app, write.db(), &published).await?;
        let mut ids = Vec::from_iter(published.iter().map(|claim| claim.article_id).filter(|&id| id != top.id));
        ids.dedup();
        announcements::emit_updated(app, write, &ids, Event::new(EventType::ArticleAffected)).await?;
    }
    Ok(published.len())
}

fn articles(level: &[Node]) -> impl Iterator<Item = &[Node]> {
    level.chunk_by(|a, b| a.article_id == b.article_id)
}

/// The new slug of each translation whose prefix is not the one that it is offered, with its index in `level`.
fn claims_of(
    app: &App,
    level: &[Node],
    offered: &HashMap<Lineage, Prefixes>,
    on_obstacle: OnObstacle,
) -> Result<Vec<(usize, Claim)>> {
    let (mut claims, gives_way) = (Vec::new(), on_obstacle == OnObstacle::GiveWay);
    for (at, node @ &Node { article_id, kind, is_home, .. }) in
        level.iter().enumerate().filter(|(_, node)| node.kind != Kind::Data)
    {
        let prefix = offered[&node.lineage].for_child(&node.locale, node.folder.as_deref());
        let slug = match node.slug.segment().under(prefix) {
            Ok(slug) if slug == node.slug => continue,
            Err(_) if gives_way => continue,
            slug => slug.field("slug")?,
        };
        let stem = match node.slug_is_custom {
            true => gives_way.then(|| slug.clone()),
            false => Slug::from_title(&node.title, &node.locale, app.config.slug_style).under(prefix).ok(),
        };
        claims.push((at, Claim { article_id, kind, is_home, locale: node.locale.clone(), slug, stem }));
    }
    Ok(claims)
}

/// Gives each translation its new slug, and puts the old one in its history.
async fn store(write: &mut Write, changes: &[(&Node, &Slug)]) -> Result<()> {
    let known = claims::rows_of(write.db(), &Vec::from_iter(changes.iter().map(|(_, slug)| *slug))).await?;
    let mut rows = HashMap::new();
    for &(node, slug) in changes {
        let (was_public, was_gone) = known.get(slug).map_or((false, false), |row| (row.public, row.tombstoned));
        if was_gone {
            if was_public {
                write.actor().require(Action::Publish)?;
            }
            let revived = Event::translation(EventType::SlugRevived, node.article_id, &node.locale);
            write.emit(revived.with(Details::new().added("slug", slug)));
        }
        rows.insert(slug, slugs::row(slug, node.article_id, was_public || node.status == Status::Published, false));
    }
    let (db, entry) = (write.db(), [slug_history::Column::Slug, slug_history::Column::Locale]);
    slug::Entity::insert_many(rows.into_values()).on_conflict(slugs::or_update()).exec_without_returning(db).await?;
    let retaken = changes.iter().filter(|(_, slug)| known.contains_key(*slug));
    let retaken = Vec::from_iter(retaken.map(|(node, slug)| (slug.as_str(), node.locale.as_str())));
    if !retaken.is_empty() {
        let by_slug = slug_history::Column::Slug.is_in(retaken.iter().map(|(slug, _)| *slug));
        let chosen = Expr::tuple(entry.map(ColumnTrait::into_expr)).in_tuples(retaken);
        slug_history::Entity::delete_many().filter(by_slug).filter(chosen).exec(db).await?;
    }
    let retired = changes.iter().map(|(node, _)| slugs::history_row(&node.slug, &node.locale, write.now));
    let unless_known = OnConflict::columns(entry).do_nothing().to_owned();
    slug_history::Entity::insert_many(retired).on_conflict(unless_known).exec_without_returning(db).await?;
    for changes in changes.chunks(CASES_IN_UPDATE) {
        let id = translation::Column::Id;
        let slug = changes
            .iter()
            .fold(CaseStatement::new(), |all, (node, slug)| all.case(ColumnTrait::eq(&id, node.id), slug.as_str()));
        let update = translation::Entity::update_many().col_expr(translation::Column::Slug, slug.into());
        update.filter(id.is_in(changes.iter().map(|(node, _)| node.id))).exec(db).await?;
    }
    Ok(())
}
