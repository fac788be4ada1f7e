//! What values must be: fitting their type, naming what their writer may name, and whole when they are public.

use std::collections::{HashMap, HashSet};

use entity::{article, media, staged_translation};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect, SelectExt};

use crate::{
    domain::{
        Error, Locale, Problem, ProblemKind, Result, message,
        model::{Applied, Model, Nature, Reference, Type, Values},
    },
    features::{
        self,
        articles::input::TextChange,
        conditions,
        content::{Head, Text, text::Saved},
    },
    store::{Db, VALUES_IN_STATEMENT, Write},
};

/// One text of an article, within a write.
#[derive(Clone, Copy)]
pub struct TextOf<'a> {
    pub model: &'a Model,
    pub head: &'a Head,
    pub locale: &'a Locale,
}

impl TextOf<'_> {
    fn is_original(self) -> bool {
        *self.locale == self.head.default_locale
    }

    /// Turns the values that `change` gives by name into all that the text will hold, where it held those of `before`.
    pub async fn settle(self, write: &Write, change: &mut TextChange, before: &Text) -> Result<()> {
        if let Some(given) = change.given_values.take() {
            let Some(own) = self.model.type_of(self.head.type_id) else {
                return Err(Problem::not_allowed(message!("values-need-a-type")).at("values"));
            };
            let mut applied = self.model.apply(own, &given, &before.values(), self.is_original());
            self.check_references(write, &mut applied).await?;
            if !applied.errors.is_empty() {
                return Err(Error::Invalid(applied.errors));
            }
            change.values = Some(applied.values);
        }
        if let Some(values) = change.values.as_mut().filter(|_| !self.is_original()) {
            values.shared.clear();
        }
        Ok(())
    }

    /// Fails where `text` lacks a value that a public text must have.
    pub fn ensure_whole(self, text: &Text) -> Result<()> {
        let Some(own) = self.model.type_of(self.head.type_id) else { return Ok(()) };
        let lacking = self.model.lacking(own, &text.values(), self.is_original());
        let refusal = |path: String| {
            let message = message!("value-required", path = path.trim_start_matches("values."), locale = self.locale);
            Some(Problem { kind: ProblemKind::Required, message }.at(path))
        };
        if lacking.is_empty() { Ok(()) } else { Err(Error::merge(lacking.into_iter().take(100).map(refusal))) }
    }

    /// A reference must be one that the writer can see, or that the text or its original holds already.
    async fn check_references(self, write: &Write, applied: &mut Applied) -> Result<()> {
        let mut references = std::mem::take(&mut applied.references);
        if references.is_empty() {
            return Ok(());
        }
        let held = self.held(write.db()).await?;
        let held_by_kind =
            [Values::article_ids, Values::media_ids].map(|ids| HashSet::<_>::from_iter(held.iter().flat_map(ids)));
        let [mut types, mut files] = [HashMap::<i64, Option<i32>>::new(), HashMap::new()];
        for some in references.chunks(VALUES_IN_STATEMENT) {
            let ids = |is_media| Vec::from_iter(some.iter().filter(|one| one.is_media == is_media).map(|one| one.id));
            let visible = article::Entity::find()
                .filter(article::Column::Id.is_in(ids(false)))
                .filter(conditions::visible(write.actor()));
            let visible = visible.select_only().columns([article::Column::Id, article::Column::TypeId]);
            types.extend(visible.into_tuple::<(i64, Option<i32>)>().all(write.db()).await?);
            let listed = media::Entity::find()
                .filter(media::Column::Id.is_in(ids(true)))
                .filter(media::Column::Digest.is_not_null());
            let listed =
                write.db().column(listed.filter(features::media::listed_for(write.actor())), media::Column::Id).await?;
            files.extend(listed.into_iter().map(|id| (id, None)));
        }
        references.retain(|Reference { id, is_media, of, .. }| {
            let is_held = held_by_kind[usize::from(*is_media)].contains(id);
            match if *is_media { files.get(id) } else { types.get(id) } {
                Some(own) => of.is_some() && own != of,
                None => !is_held,
            }
        });
        for Reference { path, id, is_media, of } in references {
            let message = match of.and_then(|of| self.model.by_id(of)) {
                Some(own) if types.contains_key(&id) => message!("value-of-another-type", name = own.name),
                _ if is_media => message!("value-no-file"),
                _ => message!("value-no-article"),
            };
            applied.refuse(&path, Problem::invalid(message));
        }
        Ok(())
    }

    /// The values of this locale's live and staged texts, and of the live original.
    async fn held(self, db: &Db) -> Result<Vec<Values>> {
        let staged = staged_translation::Entity::find_by_id((self.head.id, self.locale.clone())).one(db).await?;
        let mut texts = Vec::from_iter(staged.map(Text::from));
        for locale in HashSet::from([self.locale, &self.head.default_locale]) {
            texts.extend(Saved::find(db, self.head.id, locale).await?.map(|saved| saved.text));
        }
        Ok(texts.iter().map(Text::values).collect())
    }
}

/// Fails where a `@single` type has its article already.
pub async fn ensure_room(db: &Db, own: &Type) -> Result<()> {
    let others = article::Entity::find().filter(article::Column::TypeId.eq(own.id)).filter(conditions::not_deleted());
    if own.nature == Nature::Single && others.exists(db).await? { Err(has_its_article(own)) } else { Ok(()) }
}

pub fn has_its_article(own: &Type) -> Error {
    Error::Conflict { field: "type", message: message!("single-exists", name = own.name) }
}
