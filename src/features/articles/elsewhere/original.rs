//! One version of an original as units for one language, and the staged text that their translations become.

use std::collections::HashMap;

use entity::{revision, task};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, SelectExt};
use serde_json::Value;

use crate::{
    domain::{
        Error, Locale, Problem, Result, TaskState, message,
        model::Values,
        units::{Document, Memory, Pieces, Unit, Words},
    },
    features::{
        App,
        articles::{
            body::BodyRules,
            edit::Edit,
            input::{Source, TextChange, TextInput},
            review::{approval, staged::Staged, staging, tasks},
        },
        content::{Head, Text, text::Saved},
    },
    store::Db,
};

/// How many of an article's faults are named.
const MAX_FAULTS: usize = 100;

pub struct Original {
    pub version: i32,
    revision_id: i64,
    locale: Locale,
    text: Text,
    document: Document,
    memory: Memory,
    is_new: bool,
}

impl Original {
    /// The present version. The caller must be one who may write `locale`.
    pub async fn present(app: &App, db: &Db, head: &Head, locale: &Locale) -> Result<Self> {
        let saved = Saved::find(db, head.id, &head.default_locale).await?.ok_or(Error::NotFound("translation"))?;
        Self::read(app, db, head, locale, saved.translation.revision_id).await
    }

    pub async fn read(app: &App, db: &Db, head: &Head, locale: &Locale, revision_id: i64) -> Result<Self> {
        if *locale == head.default_locale {
            return Err(Problem::not_allowed(message!("is-the-original", locale = locale)).at("locale"));
        }
        let revision = |id| revision::Entity::find_by_id(id).one(db);
        let row = revision(revision_id).await?.ok_or(Error::NotFound("version"))?;
        let (version, text, live) = (row.version, Text::from(row), Saved::find(db, head.id, locale).await?);
        // A text that was returned for changes is the one to go on from.
        let returned = task::Entity::find()
            .filter(task::Column::ArticleId.eq(head.id))
            .filter(task::Column::Locale.eq(locale))
            .filter(task::Column::State.eq(TaskState::Returned));
        let staged = if returned.exists(db).await? { Staged::find(db, head.id, locale).await? } else { None };
        let is_new = live.is_none();
        let known =
            staged.map(|own| (own.source_id, own.text)).or(live.map(|own| (own.translation.source_id, own.text)));
        let earlier = match known {
            Some((Some(id), translation)) => revision(id).await?.map(|source| [source.into(), translation]),
            _ => None,
        };
        let (model, present) = (app.model(), text.clone());
        let cut = move || {
            let document = |own: Text| {
                let values = own.values();
                Document::new(&model, Words { title: own.title, summary: own.summary, body: own.body, values })
            };
            let present = document(present);
            let memory =
                earlier.map(|both| both.map(document)).map(|[source, own]| Memory::of(&present, &source, &own));
            (present, memory.unwrap_or_default())
        };
        let (document, memory) = app.compute_on(text.body.len(), cut).await?;
        Ok(Self { version, revision_id, locale: locale.clone(), text, document, memory, is_new })
    }

    pub fn units(&self) -> Vec<Unit> {
        self.document.units(&self.memory)
    }

    /// Stages the translation and submits it. Another staged text is set aside, and its approval ends.
    pub async fn stage(
        self,
        edit: &mut Edit<'_>,
        targets: HashMap<String, Pieces>,
        by_machine: bool,
    ) -> Result<Staged> {
        let (app, id, bytes) = (edit.app, edit.head.id, self.text.body.len());
        let (words, this) =
            app.compute_on(bytes, move || (self.document.rebuild(&targets, &self.memory), self)).await?;
        let words = words.map_err(|all| {
            Error::merge(all.into_iter().take(MAX_FAULTS).map(|one| Some(Problem::invalid(one).at("xliff"))))
        })?;
        let input = TextInput {
            values: values_to_give(edit, &words.values),
            title: Some(words.title),
            summary: Some(words.summary),
            body: Some(words.body),
            folder: this.is_new.then(|| this.text.folder.clone()),
            ..Default::default()
        };
        let rules = BodyRules::read(app, edit.db(), edit.write.actor(), id, &input).await?;
        let change = input.check(rules)?;
        let change = TextChange { source: Source::Carried(Some(this.revision_id)), ..change };
        approval::cancel(edit, Some(&this.locale)).await?;
        let earlier = Staged::find(edit.db(), id, &this.locale).await?;
        let staged = staging::compose(edit, &this.locale, change, earlier.as_ref(), None).await?;
        let staged = staging::replace(edit, earlier, Staged { by_machine, ..staged }, false).await?;
        tasks::submit_in(edit, &this.locale, None).await.map(|_| staged)
    }
}

/// Each translated field that can hold words. Any other, such as a language's own picture, stays as it is.
fn values_to_give(edit: &Edit<'_>, values: &Values) -> Option<Value> {
    let model = edit.app.model();
    let fields = model.type_of(edit.head.type_id)?.fields.iter();
    let fields = fields.filter(|field| !field.is_shared && (field.holds.is_words() || field.holds.is_group()));
    Some(fields.map(|field| (field.name.clone(), model.value_as_given(field, values.get(field)))).collect())
}
