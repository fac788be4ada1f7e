//! The values of a typed article in the console: as a form's controls, and in words.
//!
//! A form holds each field at the top of the type as one [`Typed`] in JSON, under [`name_of`] it. So it keeps what is
//! typed, and notices a colleague's change, as it does for a title. The controls are drawn from that and read back to it.

mod controls;
mod names;
mod typed;

pub use controls::controls;
pub use names::{Names, label};
use serde_json::Value;
pub use typed::Typed;

use super::{form::Form, picker, ui::Ui};
use crate::{
    domain::{
        Error, PageRequest, Result,
        model::{Field, Holds, Object, Type},
    },
    features::{content::Text, media},
};

/// The button that adds, removes, moves or copies an entry, after which the form is drawn again and not saved.
pub const EDIT: &str = "edit";
/// How many references that were typed as words one form may have looked up.
const MAX_LOOK_UPS: usize = 50;

/// The fields at the top of a type, each with what a form has for it.
pub type Shown = Vec<(Field, Typed)>;

pub fn name_of(field: &Field) -> String {
    format!("value.{}", field.id)
}

/// What a form shows of a text, for the fields that it may change.
pub fn of_text(ui: &Ui, own: Option<&Type>, text: &Text, is_original: bool) -> Shown {
    let (model, values) = (ui.app.model(), text.values());
    let fields = own.into_iter().flat_map(|own| &own.fields).filter(|field| is_original || !field.is_shared);
    fields.map(|field| (field.clone(), Typed::of_stored(&model, field, values.get(field)))).collect()
}

pub fn of_form(own: Option<&Type>, form: &Form) -> Shown {
    let typed = |field: &Field| Some((field.clone(), serde_json::from_str(form.get(&name_of(field))).ok()?));
    own.into_iter().flat_map(|own| &own.fields).filter_map(typed).collect()
}

/// Reads the controls of a form that was sent into its fields.
pub async fn gather(ui: &Ui, own: Option<&Type>, form: &mut Form) -> Result<()> {
    let (model, mut look_ups) = (ui.app.model(), 0);
    for field in own.into_iter().flat_map(|own| &own.fields) {
        if form.shown(&name_of(field)).is_none() {
            continue;
        }
        let mut typed = Typed::of_controls(&model, field, form, &format!("v.{}", field.id), 0);
        for (holds, words) in typed.unresolved(&model, field) {
            look_ups += 1;
            if look_ups <= MAX_LOOK_UPS
                && let Some(id) = look_up(ui, holds, words).await?
            {
                *words = format!("#{id}");
            }
        }
        form.set(&name_of(field), typed);
    }
    Ok(())
}

/// The article or the file that `words` name beyond doubt.
pub async fn look_up(ui: &Ui, holds: Holds, words: &str) -> Result<Option<i64>> {
    if let Some(id) = typed::id_in(words) {
        return Ok(Some(id));
    } else if holds == Holds::Article {
        return Ok(picker::find(ui, words, picker::Among::All).await?.ok().map(|article| article.head.id));
    }
    let files = media::library(&ui.app, ui.actor, words, false, PageRequest::default()).await?;
    Ok(files.items().find(|file| files.rows.len() == 1 || file.name == words.trim()).map(|file| file.id))
}

/// The values that the user has changed, as the API takes them.
pub fn changed(ui: &Ui, own: Option<&Type>, form: &Form) -> Result<Option<Value>> {
    let (model, mut errors, mut values) = (ui.app.model(), Vec::new(), Object::new());
    for (field, typed) in of_form(own, form).iter().filter(|(field, _)| form.changed(&name_of(field)).is_some()) {
        values
            .insert(field.name.clone(), typed.as_given(&model, field, &format!("values.{}", field.name), &mut errors));
    }
    if errors.is_empty() { Ok(Some(values.into())) } else { Err(Error::merge(errors.into_iter().map(Some))) }
}
