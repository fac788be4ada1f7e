//! Tasks, which say whose turn it is.

use async_graphql::{Context, Enum, ID, Object};

use super::Article;
use crate::{
    domain::{Error, PageRequest, Result},
    features::articles::{self, TaskFilter, TaskListing, tasks},
    graphql::{
        accounts::Author,
        paging::counted_connection,
        scalars::{DateTime, Nullable},
        scope::{Scope, shared},
    },
};

/// Whose turn it is.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "crate::domain::TaskState")]
enum TaskState {
    /// A translator's.
    Requested,
    /// That of someone who may publish it.
    Submitted,
    /// Its writer's again. `note` says why.
    Returned,
}

pub struct Task(articles::Task);

impl From<articles::Task> for Task {
    fn from(task: articles::Task) -> Self {
        Self(task)
    }
}

/// Work that waits on one locale of one article.
#[Object]
impl Task {
    /// In its default locale.
    async fn article(&self) -> Article {
        self.0.article.clone().into()
    }

    /// It need not have a translation yet.
    async fn locale(&self) -> &str {
        self.0.stored.locale.as_str()
    }

    /// Whose turn it is.
    async fn state(&self) -> TaskState {
        self.0.stored.state.into()
    }

    /// What came with the last step, as stored and unescaped.
    async fn note(&self, context: &Context<'_>) -> Nullable<&str> {
        self.0.stored.note.as_deref().map(|note| super::text::short(context, note))
    }

    /// Who took the last step.
    async fn by(&self, context: &Context<'_>) -> Result<Author> {
        Author::load(context, self.0.stored.by_id).await
    }

    /// When that was.
    async fn updated_at(&self) -> DateTime {
        self.0.stored.updated_at.into()
    }
}

counted_connection! {
    /// A page of tasks.
    TaskConnection, TaskEdge of Task from TaskListing
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "TaskQueries")]
impl Queries {
    /// The tasks whose locale the caller may write, oldest first. For authors and up.
    async fn tasks(
        &self,
        context: &Context<'_>,
        state: Option<TaskState>,
        locale: Option<String>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Nullable<TaskConnection> {
        let filter = TaskFilter { state: state.map(Into::into), locale, ..Default::default() };
        let listing = TaskListing::new(Scope::of(context).actor, filter, PageRequest::forward(first, after));
        Some(shared(context, || async { listing.map(|own| TaskConnection::new(own, Vec::new())) }).await)
    }
}

#[derive(Default)]
pub struct Mutations;

#[Object(name = "TaskMutations")]
impl Mutations {
    /// Asks for a translation, which lets its translators see a draft. For those who may edit the article.
    /// `CONFLICT` while a text in that locale is submitted.
    async fn request_translation(
        &self,
        context: &Context<'_>,
        article_id: ID,
        locale: String,
        note: Option<String>,
        #[graphql(
            default,
            desc = "Has the server's translator draft what is missing or changed. `CONFLICT` where a text is staged."
        )]
        by_machine: bool,
    ) -> Result<Task> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let requested = tasks::request(app, *actor, &article_id, &[&locale], note.as_deref(), by_machine).await?;
        requested.into_iter().next().map(Task).ok_or(Error::NotFound("task"))
    }

    /// Hands a staged text, or a draft's own, to those who may publish it.
    async fn submit_for_review(
        &self,
        context: &Context<'_>,
        article_id: ID,
        locale: String,
        note: Option<String>,
    ) -> Result<Task> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        tasks::submit(app, *actor, &article_id, &locale, note.as_deref()).await.map(Task)
    }

    /// Hands a task back with a note of at most 2,000 characters, and cancels its text's schedule. For those who may publish it.
    async fn return_for_changes(
        &self,
        context: &Context<'_>,
        article_id: ID,
        locale: String,
        note: String,
    ) -> Result<Task> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        tasks::return_for_changes(app, *actor, &article_id, &locale, &note).await.map(Task)
    }

    /// Ends a task. A staged text stays, without its time. For those who may edit the article.
    async fn cancel_task(&self, context: &Context<'_>, article_id: ID, locale: String) -> Result<Article> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        tasks::cancel(app, *actor, &article_id, &locale).await.map(Into::into)
    }
}
