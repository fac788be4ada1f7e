//! What changed between two texts, field by field.

use askama::Template;

use crate::{
    console::{form::Form, ui::Ui},
    domain::{
        Language, Result,
        difference::{self, Stretch},
    },
    features::content::Text,
};

const FIELDS: [&str; 6] = ["title", "slug", "folder", "summary", "body", "metadata"];

/// One of the two texts that are compared, with its fields as a form shows them.
pub struct Side([String; 6]);

#[derive(Template)]
#[template(path = "console/articles/diff.html")]
pub struct Diff {
    language: &'static Language,
    /// The fields that differ, each with its label.
    fields: Vec<(String, Vec<Stretch>)>,
}

impl Side {
    pub fn new(text: &Text, slug: &str) -> Self {
        let metadata = text.parsed_metadata().ok().flatten().map(|json| format!("{json:#}"));
        let (summary, body) = (text.summary.clone().unwrap_or_default(), text.body.replace("\r\n", "\n"));
        // An empty field follows the parent, so having no prefix is shown as a slash.
        let folder = text.folder.as_deref().map_or("", |own| if own.is_empty() { "/" } else { own });
        Self([text.title.clone(), slug.into(), folder.into(), summary, body, metadata.unwrap_or_default()])
    }

    pub fn typed(form: &Form) -> Self {
        Self(FIELDS.map(|name| form.text(name)))
    }

    pub fn is_edited(form: &Form) -> bool {
        FIELDS.iter().any(|name| form.changed(name).is_some())
    }

    pub fn fields(&self) -> impl Iterator<Item = (&'static str, &str)> {
        FIELDS.into_iter().zip(self.0.iter().map(String::as_str))
    }
}

impl Diff {
    pub async fn between(ui: &Ui, before: Side, after: Side) -> Result<Self> {
        let labels = [ui.t("title"), ui.t("slug"), ui.t("folder"), ui.t("summary"), ui.t("text"), ui.t("metadata")];
        let compare = move || {
            let changed = labels.iter().zip(before.0.iter().zip(&after.0)).filter(|(_, (old, new))| old != new);
            changed.map(|(label, (old, new))| (label.to_string(), difference::between(old, new))).collect()
        };
        Ok(Self { language: ui.language, fields: ui.app.compute(compare).await? })
    }
}
