//! What changed between two texts, field by field.

use askama::Template;

use crate::{
    console::{
        form::Form,
        ui::Ui,
        values::{self, Names, Shown},
    },
    domain::{
        Language, Result,
        difference::{self, Stretch},
        model::Type,
    },
    features::content::Text,
};

const FIELDS: [&str; 6] = ["title", "slug", "folder", "summary", "body", "metadata"];

/// One of the two texts that are compared, with its fields as a form shows them.
pub struct Side([String; 6], Shown);

#[derive(Template)]
#[template(path = "console/articles/diff.html")]
pub struct Diff {
    language: &'static Language,
    /// The fields that differ, each with its label.
    fields: Vec<(String, Vec<Stretch>)>,
}

impl Side {
    pub fn new(text: &Text, slug: &str, values: Shown) -> Self {
        let metadata = text.parsed_metadata().ok().flatten().map(|json| format!("{json:#}"));
        let (summary, body) = (text.summary.clone().unwrap_or_default(), text.body.replace("\r\n", "\n"));
        // An empty field follows the parent, so having no prefix is shown as a slash.
        let folder = text.folder.as_deref().map_or("", |own| if own.is_empty() { "/" } else { own });
        Self([text.title.clone(), slug.into(), folder.into(), summary, body, metadata.unwrap_or_default()], values)
    }

    pub fn typed(own: Option<&Type>, form: &Form) -> Self {
        Self(FIELDS.map(|name| form.text(name)), values::of_form(own, form))
    }

    pub fn is_edited(form: &Form) -> bool {
        let values = form.fields().map(|(name, _)| name).filter(|name| name.starts_with("value."));
        FIELDS.into_iter().chain(values).any(|name| form.changed(name).is_some())
    }

    pub fn fields(&self) -> impl Iterator<Item = (String, String)> {
        let values = self.1.iter().map(|(field, typed)| (values::name_of(field), typed.to_string()));
        FIELDS.into_iter().map(String::from).zip(self.0.clone()).chain(values)
    }
}

impl Diff {
    pub async fn between(ui: &Ui, before: Side, after: Side) -> Result<Self> {
        let labels = [ui.t("title"), ui.t("slug"), ui.t("folder"), ui.t("summary"), ui.t("text"), ui.t("metadata")];
        let mut all = Vec::from_iter(labels.into_iter().map(String::from).zip(before.0.into_iter().zip(after.0)));
        let names = Names::of(ui, &[&before.1, &after.1]).await?;
        for (field, typed) in &after.1 {
            let old = before.1.iter().find(|(own, _)| own.id == field.id).map(|(_, old)| names.lines(field, old));
            all.push((values::label(&field.name), (old.unwrap_or_default(), names.lines(field, typed))));
        }
        all.retain(|(_, (old, new))| old != new);
        let compare =
            move || all.into_iter().map(|(label, (old, new))| (label, difference::between(&old, &new))).collect();
        Ok(Self { language: ui.language, fields: ui.app.compute(compare).await? })
    }
}
