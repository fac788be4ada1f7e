//! Values in words: fields by their labels, and references by their titles.

use std::{collections::HashMap, sync::Arc};

use super::{Shown, Typed, typed::id_in};
use crate::{
    console::ui::Ui,
    domain::{
        Preference, Result,
        model::{Field, Holds, Model},
    },
    features::{
        content::{self, Referenced},
        media::{self, Media},
    },
    store::VALUES_IN_STATEMENT,
};

/// The articles and files that some values refer to, as far as the viewer may see them.
pub struct Names<'a> {
    pub ui: &'a Ui,
    pub model: Arc<Model>,
    articles: HashMap<i64, Referenced>,
    files: HashMap<i64, Media>,
}

/// A name of the model as people write it: `goesWith` is "Goes with", and `VERY_HARD` is "Very hard".
pub fn label(name: &str) -> String {
    let mut words = String::new();
    for (before, c) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
        words.extend((c.is_ascii_uppercase() && before.is_ascii_lowercase()).then_some(' '));
        words.push(if words.is_empty() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() });
    }
    words.replace('_', " ")
}

impl<'a> Names<'a> {
    pub async fn of(ui: &'a Ui, all: &[&Shown]) -> Result<Self> {
        let (model, mut articles, mut files) = (ui.app.model(), HashMap::new(), HashMap::new());
        let mut ids = Vec::new();
        for (field, typed) in all.iter().copied().flatten() {
            ids.extend(
                typed
                    .clone()
                    .references(&model, field)
                    .into_iter()
                    .filter_map(|(holds, text)| Some((holds, id_in(text)?))),
            );
        }
        for some in ids.chunks(VALUES_IN_STATEMENT) {
            let of = |wanted| Vec::from_iter(some.iter().filter(|(holds, _)| *holds == wanted).map(|(_, id)| *id));
            articles.extend(content::referenced(&ui.app, ui.actor, &of(Holds::Article), &Preference::default()).await?);
            files.extend(
                media::listed(&ui.app, ui.actor, &of(Holds::Media)).await?.into_iter().map(|file| (file.id, file)),
            );
        }
        Ok(Self { ui, model, articles, files })
    }

    pub fn file(&self, text: &str) -> Option<&Media> {
        self.files.get(&id_in(text)?)
    }

    /// A scalar in words.
    pub fn word(&self, field: &Field, text: &str) -> String {
        let name = match (field.holds, id_in(text)) {
            (Holds::Article, Some(id)) => {
                self.articles.get(&id).and_then(|own| Some(&own.article.as_ref()?.text.revision.title))
            }
            (Holds::Media, Some(id)) => self.files.get(&id).map(|file| &file.name),
            _ if text.is_empty() => return String::new(),
            (Holds::Boolean, _) => return if text == "true" { self.ui.t("yes") } else { self.ui.t("no") }.into(),
            (Holds::Enum(_), _) => return label(text),
            (Holds::DateTime, _) => return format!("{} UTC", text.replace('T', " ")),
            _ => return text.into(),
        };
        name.cloned().unwrap_or_else(|| self.ui.t("hidden-or-deleted").into())
    }

    /// A value in lines, with those of a group indented under their labels.
    pub fn lines(&self, field: &Field, typed: &Typed) -> String {
        match typed {
            Typed::Text(text) => self.word(field, text),
            Typed::List(all) => {
                let line = |one| {
                    format!(
                        "{}{}",
                        if field.is_list { "• " } else { "" },
                        self.lines(field, one).replace('\n', "\n   ")
                    )
                };
                Vec::from_iter(all.iter().map(line)).join("\n")
            }
            Typed::Group(id, _) => {
                let Some(group) = self.model.by_id(*id) else { return String::new() };
                let line = |own: &Field| {
                    let lines = self.lines(own, typed.within(own).filter(|value| !value.is_empty())?);
                    Some(format!(
                        "{}:{}{lines}",
                        label(&own.name),
                        if own.is_list || own.holds.is_group() { '\n' } else { ' ' }
                    ))
                };
                let heading = matches!(field.holds, Holds::Union(_)).then(|| label(&group.name));
                Vec::from_iter(heading.into_iter().chain(group.fields.iter().filter_map(line))).join("\n")
            }
        }
    }
}
