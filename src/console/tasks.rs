//! What waits for the viewer, and what they wait for.

use askama::Template;
use axum::response::Response;

use super::ui::{Ui, render};
use crate::{
    domain::{Page, PageRequest, Result},
    features::{
        accounts,
        articles::{Task, TaskFilter, TaskListing},
    },
};

#[derive(Template)]
#[template(path = "console/tasks.html")]
struct Tasks<'a> {
    ui: &'a Ui,
    mine: Page<NamedTask>,
    others: Page<NamedTask>,
}

pub struct NamedTask {
    pub task: Task,
    /// The name of the person who took the task's last step.
    pub by: String,
}

pub async fn show(ui: Ui) -> Result<Response> {
    let whose = |is_mine| TaskFilter { is_mine: Some(is_mine), ..Default::default() };
    let (mine, others) =
        (list(&ui, whose(true), ui.page("mine")).await?, list(&ui, whose(false), ui.page("others")).await?);
    Ok(render(Tasks { ui: &ui, mine, others }))
}

pub async fn list(ui: &Ui, filter: TaskFilter, page: PageRequest) -> Result<Page<NamedTask>> {
    let page = TaskListing::new(ui.actor, filter, page)?.page(&ui.app).await?;
    let people = accounts::authors(&ui.app, &page.items().map(|task| task.stored.by_id).collect::<Vec<_>>()).await?;
    Ok(page.filter_map(|task| Some(NamedTask { by: people.get(&task.stored.by_id)?.name.clone(), task })))
}
