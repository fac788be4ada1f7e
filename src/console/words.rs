//! Errors, states and roles in the viewer's language.

use std::borrow::Cow;

use super::{ui::Ui, values::label};
use crate::{
    domain::{Error, Kind, Message, Role, Status, TaskState, locale_names, message},
    features::{
        articles::{Task, approval},
        content::Head,
        leaving::DELETED_NAME,
        links::LinkStatus,
    },
};

type Word = Cow<'static, str>;

impl Ui {
    pub fn t(&self, id: &'static str) -> Word {
        self.language.t(id)
    }

    pub fn say(&self, message: &Message) -> String {
        let mut message = message.clone();
        // A message about a tag itself quotes it as it was typed.
        if !message.id.starts_with("locale-") {
            let tags =
                message.arguments.iter_mut().filter(|(name, _)| matches!(*name, "locale" | "original" | "locales"));
            tags.for_each(|(_, tags)| *tags = self.names(tags.split(", ")));
        }
        self.language.variant(&message, "console").unwrap_or_else(|| self.language.say(&message))
    }

    /// An account's name. That of an erased one is stored in English.
    pub fn person(&self, name: impl ToString) -> String {
        Some(name.to_string()).filter(|own| own != DELETED_NAME).unwrap_or_else(|| self.t("deleted-account").into())
    }

    /// What a language calls itself.
    pub fn name(&self, locale: impl ToString) -> String {
        locale_names::of(&locale.to_string())
    }

    pub fn names(&self, locales: impl IntoIterator<Item = impl ToString>) -> String {
        Vec::from_iter(locales.into_iter().map(|locale| self.name(locale))).join(", ")
    }

    pub fn describe(&self, error: &Error) -> String {
        match error {
            Error::Invalid(fields) => {
                let problems: Vec<_> = fields.iter().map(|bad| self.say(&bad.problem.message)).collect();
                format!("{} {}", self.t("nothing-changed"), problems.join(" "))
            }
            Error::Refused(_) => self.t("refused").into(),
            other => self.say(&other.message_for(self.visit.id)),
        }
    }

    pub fn too_long(&self, max: impl std::fmt::Display) -> String {
        self.say(&message!("body-too-long", max = max))
    }

    pub fn file_too_large(&self) -> String {
        self.say(&message!("file-too-large", max = self.app.config.max_upload_mb))
    }

    pub fn status(&self, status: &Status) -> Word {
        match status {
            Status::Draft => self.t("status-draft"),
            Status::Scheduled => self.t("status-scheduled"),
            Status::Published => self.t("status-published"),
            Status::Deleted => self.t("status-deleted"),
        }
    }

    /// What an article is, unless it is a plain post.
    pub fn type_of(&self, head: &Head) -> Option<String> {
        let own = self.app.model().type_of(head.type_id).map(|own| label(&own.name));
        own.or((head.kind == Kind::Page).then(|| self.t("kind-page").into()))
    }

    pub fn link_status(&self, status: &LinkStatus) -> Word {
        match status {
            LinkStatus::Active => self.t("link-active"),
            LinkStatus::Inactive => self.t("link-inactive"),
            LinkStatus::Expired => self.t("link-expired"),
            LinkStatus::Blocked => self.t("link-blocked"),
            LinkStatus::Waiting => self.t("link-waiting"),
        }
    }

    pub fn task_state(&self, state: &TaskState) -> Word {
        match state {
            TaskState::Requested => self.t("task-requested"),
            TaskState::Submitted => self.t("task-submitted"),
            TaskState::Returned => self.t("task-returned"),
        }
    }

    pub fn task_note(&self, task: &Task) -> Option<String> {
        let (note, Some(cause)) = (task.stored.note.as_deref(), task.stored.cause.map(approval::explain)) else {
            return task.stored.note.clone();
        };
        // The note has the cause in English, and then any detail.
        Some(self.say(&cause) + note.and_then(|note| note.strip_prefix(&cause.to_string())).unwrap_or_default())
    }

    pub fn role(&self, role: &Role) -> Word {
        match role {
            Role::Reader => self.t("role-reader"),
            Role::Author => self.t("role-author"),
            Role::Editor => self.t("role-editor"),
            Role::Admin => self.t("role-admin"),
        }
    }
}
