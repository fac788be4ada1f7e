//! Work that readers do not see: staged texts, tasks, earlier versions, and previews.

pub mod approval;
pub mod handover;
pub mod preview;
pub mod revisions;
pub mod sources;
pub mod staged;
pub mod staging;
pub mod task_list;
pub mod tasks;
