//! The tasks whose locale someone may write, oldest first.

use entity::{article, staged_translation, task};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, PaginatorTrait, QueryFilter, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};

use crate::{
    domain::{Action, Actor, Cursor, Field, Page, PageRequest, Preference, Result, TaskState, Window, parse_all},
    features::{
        App,
        articles::input::exact_locales,
        conditions,
        content::{self, Article},
    },
    store::{Direction, constant, keyset},
};

#[derive(Clone, Debug)]
pub struct Task {
    pub stored: task::Model,
    /// The task's article, in its default locale.
    pub article: Article,
}

#[derive(Default)]
pub struct TaskFilter {
    pub state: Option<TaskState>,
    pub locale: Option<String>,
    pub article_id: Option<i64>,
    /// `true` keeps only the tasks that wait for the caller, and `false` only the others.
    pub is_mine: Option<bool>,
}

/// A parsed request for a list, from which a page and the count are read separately.
pub struct TaskListing {
    actor: Actor,
    select: Select<task::Entity>,
    window: Window,
}

impl TaskListing {
    pub fn new(actor: Actor, filter: TaskFilter, page: PageRequest) -> Result<Self> {
        let id = actor.require(Action::WriteArticles)?.id;
        parse_all! { locales = exact_locales(filter.locale.as_deref()).field("locale"), window = page.parse("tasks") }
        let chosen = Condition::all()
            .add(conditions::writable(actor, task::Column::Locale))
            .add_option(filter.state.map(|state| task::Column::State.eq(state)))
            .add_option(locales.map(|locales| task::Column::Locale.is_in(locales)))
            .add_option(filter.article_id.map(|id| task::Column::ArticleId.eq(id)))
            .add_option(
                filter.is_mine.map(|is_mine| if is_mine { waits_for(actor, id) } else { waits_for(actor, id).not() }),
            );
        Ok(Self { actor, select: task::Entity::find().inner_join(article::Entity).filter(chosen), window })
    }

    pub async fn page(&self, app: &App) -> Result<Page<Task>> {
        let select =
            keyset(self.select.clone(), &self.window, None, task::Column::Id.into_expr(), Direction::Ascending);
        let page = self.window.page(select.all(app.store.read()).await?, |task| Cursor::by_id(task.id));
        let ids: Vec<_> = page.items().map(|task| task.article_id).collect();
        let articles = content::by_ids(app, self.actor, &ids, &Preference::default()).await?;
        Ok(page.filter_map(|stored| Some(Task { article: articles.get(&stored.article_id)?.clone(), stored })))
    }

    pub async fn count(&self, app: &App) -> Result<u64> {
        Ok(PaginatorTrait::count(self.select.clone(), app.store.read()).await?)
    }
}

/// Someone else's submission waits for whoever may publish it, until it is approved for a time. Any other task waits
/// for its locale's translators and for whoever wrote or submitted the text. One that could not go live also waits for its approver.
fn waits_for(actor: Actor, id: i64) -> Condition {
    let has_staged = |chosen: Expr| {
        let own = staged_translation::Entity::find()
            .filter(staged_translation::Column::ArticleId.into_expr().eq(task::Column::ArticleId.into_expr()))
            .filter(staged_translation::Column::Locale.into_expr().eq(task::Column::Locale.into_expr()));
        Expr::exists(own.filter(chosen).select_only().expr(constant(1)).into_query())
    };
    let to_review = Condition::all()
        .add(constant(actor.allows(Action::Publish)))
        .add(task::Column::State.eq(TaskState::Submitted))
        .add(task::Column::ById.ne(id))
        .add(has_staged(staged_translation::Column::ApplyAt.is_not_null()).not());
    let is_returned = || task::Column::State.eq(TaskState::Returned);
    let is_own_draft = article::Column::AuthorId.eq(id).and(task::Column::SubmittedBy.is_null());
    // This condition must never be null, since the list of other people's tasks negates it.
    let is_submitter = task::Column::SubmittedBy.is_not_null().and(task::Column::SubmittedBy.eq(id));
    let is_writer = Condition::any()
        .add(conditions::granted(actor, task::Column::Locale))
        .add(has_staged(staged_translation::Column::EditorId.eq(id)))
        .add(is_returned().and(is_submitter))
        .add(is_returned().and(is_own_draft).and(has_staged(constant(true)).not()))
        .add(task::Column::Cause.is_not_null().and(task::Column::ById.eq(id)));
    Condition::any()
        .add(to_review)
        .add(Condition::all().add(task::Column::State.ne(TaskState::Submitted)).add(is_writer))
}
