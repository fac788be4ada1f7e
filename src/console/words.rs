//! The console in English and Portuguese. The English text is the key to the other.

use std::{collections::HashMap, sync::LazyLock};

use super::ui::Ui;
use crate::{
    domain::{Error, FieldError, ProblemKind, Role, Status},
    features::links::LinkStatus,
};

pub const LANGUAGES: [&str; 2] = ["en", "pt"];

static PORTUGUESE: LazyLock<HashMap<&str, &str>> =
    LazyLock::new(|| include_str!("pt.tsv").lines().filter_map(|line| line.split_once('\t')).collect());

impl Ui {
    /// Short, because every line of every template calls it. Text without a translation stays English.
    pub fn t<'a>(&self, english: &'a str) -> &'a str {
        PORTUGUESE.get(english).filter(|_| self.language == "pt").copied().unwrap_or(english)
    }

    /// Like [`Self::t`], for a feature's message, whose key may have one `{placeholder}`.
    fn message(&self, english: &str) -> String {
        let filled = PORTUGUESE.iter().filter(|_| self.language == "pt").find_map(|(key, portuguese)| {
            let (before, after) = (key.split_once('{')?.0, key.split_once('}')?.1);
            Some(portuguese.replace('#', english.strip_prefix(before)?.strip_suffix(after)?))
        });
        filled.unwrap_or_else(|| self.t(english).into())
    }

    pub fn describe(&self, error: &Error) -> String {
        match error {
            Error::Invalid(fields) => {
                let problems: Vec<_> = fields.iter().map(|bad| self.describe_problem(bad)).collect();
                format!("{} {}", self.t("Nothing was changed."), problems.join(" "))
            }
            Error::Conflict { field: "expectedVersion", .. } => {
                self.t("Someone else saved this text while you were writing. Yours is still here: saving again replaces theirs.").into()
            }
            Error::Conflict { field: "slug", .. } => self.t("Another article has this slug, now or as an old one.").into(),
            Error::Conflict { field: "code", .. } => self.t("This code is taken.").into(),
            Error::NotFound(_) => self.t("This does not exist, or you may not see it.").into(),
            Error::Forbidden(why) if why.contains("role") => self.t("Your role does not allow this.").into(),
            Error::RateLimited { retry_after, .. } => {
                self.t("That is too many for now. Try again in # min.").replace('#', &retry_after.div_ceil(60).to_string())
            }
            Error::Unavailable { .. } => self.t("A service is not answering. Try again shortly.").into(),
            Error::Internal { .. } => format!("{} {}", self.t("Something went wrong. Tell the operator this request id:"), self.visit.id),
            other => self.message(&other.to_string()),
        }
    }

    pub fn describe_problem(&self, FieldError { problem, .. }: &FieldError) -> String {
        match problem.kind {
            ProblemKind::TooLong(max) => self.t("Use at most # characters.").replace('#', &max.to_string()),
            ProblemKind::TooShort(min) => self.t("Use at least # characters.").replace('#', &min.to_string()),
            ProblemKind::Limit(max) => self.t("There can be at most #.").replace('#', &max.to_string()),
            _ => self.message(&problem.message),
        }
    }

    pub fn status(&self, status: &Status) -> &str {
        match status {
            Status::Draft => self.t("Draft"),
            Status::Scheduled => self.t("Scheduled"),
            Status::Published => self.t("Published"),
            Status::Deleted => self.t("Deleted"),
        }
    }

    pub fn link_status(&self, status: &LinkStatus) -> &str {
        match status {
            LinkStatus::Active => self.t("Active"),
            LinkStatus::Inactive => self.t("Switched off"),
            LinkStatus::Expired => self.t("Expired"),
            LinkStatus::Blocked => self.t("Blocked"),
            LinkStatus::Waiting => self.t("Waiting for its article"),
        }
    }

    pub fn role(&self, role: &Role) -> &str {
        match role {
            Role::Reader => self.t("Reader"),
            Role::Author => self.t("Author"),
            Role::Editor => self.t("Editor"),
            Role::Admin => self.t("Admin"),
        }
    }

    /// The roles that the viewer can give: their own and those below it.
    pub fn roles(&self) -> Vec<Role> {
        [Role::Reader, Role::Author, Role::Editor, Role::Admin]
            .into_iter()
            .filter(|&role| self.actor.is(role))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_text_is_translated_and_every_translation_is_used() {
        let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).into_iter().map(Result::unwrap);
        let sources = files.filter(|file| file.file_type().is_file() && file.file_name() != "pt.tsv");
        let source: String = sources.map(|file| std::fs::read_to_string(file.path()).unwrap()).collect();
        let texts = source.split(concat!(".t", "(\"")).skip(1).map(|rest| rest.split("\")").next().unwrap());
        assert_eq!(texts.filter(|text| !PORTUGUESE.contains_key(text)).collect::<Vec<_>>(), [""; 0]);
        assert_eq!(PORTUGUESE.keys().copied().filter(|text| !source.contains(text)).collect::<Vec<_>>(), [""; 0]);
    }
}
