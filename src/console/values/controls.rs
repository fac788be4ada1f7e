//! Draws the controls of a type's fields. A control's name is made of ids, so a rename meanwhile loses no typing.

use askama::Template;

use super::{EDIT, Names, Shown, Typed, label, name_of, of_form, typed::id_in};
use crate::{
    console::{form::Form, ui::Ui},
    domain::{
        Error, Locale, Result,
        model::{Field, Holds, MAX_ENTRIES, MAX_LEVELS, Type},
    },
};

/// The controls of one field, or of one entry of it.
#[derive(Clone, Template)]
#[template(path = "console/values/control.html")]
struct Control<'a> {
    ui: &'a Ui,
    form: &'a Form,
    names: &'a Names<'a>,
    locale: Option<&'a Locale>,
    field: &'a Field,
    typed: &'a Typed,
    /// What the default translation has in this place, for a translator.
    original: Option<&'a Typed>,
    label: String,
    name: String,
    /// The path by which an error names the value, which is also the control's id.
    path: String,
    level: usize,
    is_entry: bool,
}

#[derive(Template)]
#[template(path = "console/values/all.html")]
struct All<'a> {
    ui: &'a Ui,
    /// Each field's controls, and the name and value of its digest.
    controls: Vec<(String, String, &'a str)>,
    /// The label and the words of each shared value, where the form may not change it.
    shared: Vec<(String, String)>,
}

/// The controls for the values in `form`. `original` is what the default translation has, beside another one.
pub async fn controls(
    ui: &Ui,
    own: Option<&Type>,
    form: &Form,
    locale: Option<&Locale>,
    original: &Shown,
) -> Result<String> {
    let shown = of_form(own, form);
    let names = &Names::of(ui, &[&shown, original]).await?;
    let mut controls = Vec::new();
    for (field, typed) in &shown {
        let control = Control {
            ui,
            form,
            names,
            locale,
            field,
            typed,
            original: original.iter().find(|(own, _)| own.id == field.id).map(|(_, typed)| typed),
            label: label(&field.name),
            name: format!("v.{}", field.id),
            path: format!("values.{}", field.name),
            level: 1,
            is_entry: false,
        };
        controls.push((
            control.render().map_err(Error::internal)?,
            name_of(field),
            form.shown(&name_of(field)).unwrap_or_default(),
        ));
    }
    let shared = original
        .iter()
        .filter(|(field, _)| field.is_shared)
        .map(|(field, typed)| (label(&field.name), names.lines(field, typed)));
    All { ui, controls, shared: shared.collect() }.render().map_err(Error::internal)
}

impl Control<'_> {
    fn entries(&self) -> askama::Result<Vec<(String, String)>> {
        let entry = |(index, typed): (usize, &Typed)| {
            let group = if let Typed::Group(id, _) = typed { self.names.model.by_id(*id) } else { None };
            let noun = group.map_or(self.label.clone(), |group| label(&group.name));
            let (label, path) = match self.field.is_list {
                true => (format!("{noun} {}", index + 1), format!("{}.{index}", self.path)),
                false => (noun, self.path.clone()),
            };
            let (name, original) =
                (format!("{}.{index}", self.name), self.original.and_then(|own| own.entries().get(index)));
            Ok((
                label.clone(),
                Control { typed, original, label, name, path, is_entry: true, ..self.clone() }.render()?,
            ))
        };
        self.typed.entries().iter().enumerate().map(entry).collect()
    }

    fn fields(&self, group_id: &i32) -> askama::Result<String> {
        let fields = self.names.model.by_id(*group_id).into_iter().flat_map(|group| &group.fields);
        let inner = |(field, typed): (&Field, &Typed)| {
            let (name, path) = (format!("{}.{}", self.name, field.id), format!("{}.{}", self.path, field.name));
            let (original, label) = (self.original.and_then(|own| own.within(field)), label(&field.name));
            Control {
                field,
                typed,
                original,
                label,
                name,
                path,
                level: self.level + 1,
                is_entry: false,
                ..self.clone()
            }
            .render()
        };
        fields.filter_map(|field| Some((field, self.typed.within(field)?))).map(inner).collect()
    }

    /// What can be added to the list: the id of each group, or none for a scalar, with its label.
    fn additions(&self) -> Vec<(String, String)> {
        let has_room = self.typed.entries().len() < if self.field.is_list { MAX_ENTRIES } else { 1 };
        match self.names.model.groups_of(self.field) {
            _ if !has_room => Vec::new(),
            groups if groups.is_empty() => vec![(String::new(), self.label.clone())],
            groups => groups
                .iter()
                .filter(|_| self.level <= MAX_LEVELS)
                .map(|own| (own.id.to_string(), label(&own.name)))
                .collect(),
        }
    }

    fn may_copy(&self) -> bool {
        self.level == 1 && self.typed.is_empty() && self.original.is_some_and(|own| !own.is_empty())
    }

    fn choices(&self) -> Vec<(String, String)> {
        let names = self.names.model.choices_of(self.field).iter().map(|(name, _)| name.as_str());
        let names = names.chain(["true", "false"].into_iter().filter(|_| self.field.holds == Holds::Boolean));
        names.map(|name| (name.into(), self.names.word(self.field, name))).collect()
    }

    /// A reference as its control shows it.
    fn reference(&self, text: &str) -> String {
        if id_in(text).is_some() { format!("{} {text}", self.names.word(self.field, text)) } else { text.into() }
    }

    fn original_words(&self) -> Option<String> {
        self.original.filter(|own| !own.is_empty()).map(|own| self.names.lines(self.field, own))
    }

    /// Whether the button that was just pressed was one of this list's, which then gets the focus back.
    fn was_edited(&self) -> bool {
        self.form.get(EDIT).split(' ').nth(1) == Some(&self.name)
    }
}
