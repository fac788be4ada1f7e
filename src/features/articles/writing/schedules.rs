//! What one account has set to happen later.

use entity::{article, event, staged_translation};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait, Func},
};

use super::publishing;
use crate::{
    domain::{EventType, Result, Status},
    features::{
        App,
        articles::{
            edit::{self, Edit},
            review::approval,
        },
        conditions,
    },
    store::{Db, Write},
};

const CANCELLED_IN_BATCH: u32 = 50;

pub async fn count_of(app: &App, account_id: i64) -> Result<usize> {
    let (articles, texts) = of(app.store.read(), account_id).await?;
    Ok(articles.len() + texts.len())
}

/// Cancels an account's schedules: its scheduled articles become drafts, and its approved texts stay staged.
pub async fn cancel_of(app: &App, mut write: Write, account_id: i64) -> Result<Write> {
    let (articles, texts) = of(write.db(), account_id).await?;
    let texts = texts.into_iter().map(|text| (text.article_id, Some(text)));
    for (count, (id, text)) in (1..).zip(articles.into_iter().map(|id| (id, None)).chain(texts)) {
        if count % CANCELLED_IN_BATCH == 0 {
            write = app.store.next_batch(write).await?;
        }
        let Some(head) = edit::editable(write.db(), write.actor(), article::Column::Id.eq(id)).await? else { continue };
        let mut edit = Edit::of(app, write, head);
        match text {
            Some(text) => approval::cancel(&mut edit, Some(&text.locale)).await?,
            None if edit.head.status == Status::Scheduled => publishing::withdraw(&mut edit, Status::Draft),
            None => {}
        }
        write = edit.finish().await?;
    }
    Ok(write)
}

async fn of(db: &Db, account_id: i64) -> Result<(Vec<i64>, Vec<staged_translation::Model>)> {
    let events = event::Entity::find().filter(event::Column::ArticleId.into_expr().eq(article::Column::Id.into_expr()));
    let last =
        events.filter(event::Column::Kind.eq(EventType::ArticleScheduled)).order_by_desc(event::Column::Id).limit(1);
    // An article with no scheduling event in the log counts as scheduled by its author.
    let by = Func::coalesce([
        Expr::from(last.select_only().column(event::Column::ActorId).into_query()),
        article::Column::AuthorId.into_expr(),
    ]);
    let articles = article::Entity::find()
        .filter(Condition::all().add(conditions::has_status(Status::Scheduled)).add(by.eq(account_id)));
    let texts = staged_translation::Entity::find()
        .filter(staged_translation::Column::ScheduledBy.eq(account_id))
        .all(db)
        .await?;
    Ok((db.column(articles, article::Column::Id).await?, texts))
}
