//! What one model changes of another, in sentences.

use std::collections::BTreeSet;

use super::{Field, Id, Model, Nature, Type};
use crate::domain::{Message, message};

#[derive(Clone, Debug)]
pub struct Change {
    pub message: Message,
    /// Whether it fails a query that worked.
    pub is_breaking: bool,
    /// The articles that rule the change out, if there are any.
    pub obstacle: Option<Obstacle>,
}

#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    AnyOfType(Id),
    SeveralOfType(Id),
    AnyHolding(Id),
}

/// A field, a union's group or an enum's value: something that can be hidden by itself.
type Part<'a> = (Id, &'a str);

impl Change {
    fn safe(message: Message) -> Self {
        Self { message, is_breaking: false, obstacle: None }
    }

    fn breaking(message: Message) -> Self {
        Self { is_breaking: true, ..Self::safe(message) }
    }

    fn unless(self, obstacle: Obstacle) -> Self {
        Self { obstacle: Some(obstacle), ..self }
    }
}

impl Model {
    pub fn changes_from(&self, earlier: &Self) -> Vec<Change> {
        let mut all = Vec::new();
        for old in earlier.types.iter().filter(|old| self.by_id(old.id).is_none()) {
            all.push(
                Change::breaking(message!("change-type-removed", name = old.name)).unless(Obstacle::AnyOfType(old.id)),
            );
        }
        for new in &self.types {
            match earlier.by_id(new.id) {
                None if new.id <= earlier.last_id => all.push(Change::safe(message!("change-back", name = new.name))),
                None => all.push(Change::safe(message!("change-type-added", name = new.name))),
                Some(old) => {
                    all.extend(changes_of_type(old, new));
                    all.extend(self.changes_of_parts(earlier, old, new));
                    all.extend(self.changes_of_fields(earlier, old, new));
                }
            }
            all.extend(changes_of_limits(earlier, new));
        }
        if all.is_empty() && self.sdl != earlier.sdl {
            all.push(Change::safe(message!("change-wording")));
        }
        all
    }

    /// The types whose articles may show more or less than they did under `earlier`.
    pub fn types_shown_otherwise(&self, earlier: &Self) -> Vec<Id> {
        let differs = |id: &Id| {
            // No article holds anything that is new in this model.
            let [now, before] = [self, earlier].map(|model| model.parts_within(*id));
            now.symmetric_difference(&before).any(|(id, _)| *id <= earlier.last_id)
        };
        self.article_types().map(|own| own.id).filter(differs).collect()
    }

    fn parts_within(&self, id: Id) -> BTreeSet<Part<'_>> {
        let (mut parts, mut waiting) = (BTreeSet::new(), vec![id]);
        while let Some(id) = waiting.pop() {
            let Some(own) = self.by_id(id) else { continue };
            parts.extend(own.choices.iter().map(|(name, _)| (id, name.as_str())));
            let inner = own.fields.iter().flat_map(|field| [Some(field.id), field.holds.type_id()]).flatten();
            waiting.extend(inner.chain(own.members.iter().copied()).filter(|&id| parts.insert((id, ""))));
        }
        parts
    }

    /// The changes to a union's groups and an enum's values.
    fn changes_of_parts(&self, earlier: &Self, old: &Type, new: &Type) -> Vec<Change> {
        let only_in = |model: &Self, one: &Type, other: &Type| -> Vec<String> {
            let groups = one.members.iter().filter(|id| !other.members.contains(id)).filter_map(|&id| model.by_id(id));
            let choices = one.choices.iter().filter(|(name, _)| other.choices.iter().all(|(own, _)| own != name));
            Vec::from_iter(groups.map(|group| group.name.clone()).chain(choices.map(|(name, _)| name.clone())))
        };
        let removed = |part: String| Change::breaking(message!("change-part-removed", name = new.name, part = part));
        let added = |part: String| Change::safe(message!("change-part-added", name = new.name, part = part));
        only_in(earlier, old, new)
            .into_iter()
            .map(removed)
            .chain(only_in(self, new, old).into_iter().map(added))
            .collect()
    }

    fn changes_of_fields(&self, earlier: &Self, old: &Type, new: &Type) -> Vec<Change> {
        let (mut all, named) = (Vec::new(), |field: &Field| format!("{}.{}", new.name, field.name));
        let mut added =
            Vec::from_iter(new.fields.iter().filter(|field| old.fields.iter().all(|own| own.id != field.id)));
        for was in &old.fields {
            let is_successor =
                |field: &mut &Field| field.name == was.name || field.former_name.as_ref() == Some(&was.name);
            if let Some(is) = new.fields.iter().find(|field| field.id == was.id) {
                all.extend(changes_of_field(new, was, is));
            } else if let Some(is) = added.extract_if(.., is_successor).next() {
                let (from, to) = (earlier.spelled(was), self.spelled(is));
                let message = message!("change-field-retyped", name = named(is), from = from, to = to);
                all.push(Change::breaking(message).unless(Obstacle::AnyHolding(was.id)));
            } else {
                all.push(Change::breaking(message!("change-field-removed", name = named(was))));
            }
        }
        all.extend(added.into_iter().map(|field| match field.id <= earlier.last_id {
            true => Change::safe(message!("change-back", name = named(field))),
            false => Change::safe(message!("change-field-added", name = named(field))),
        }));
        all
    }

    fn spelled(&self, field: &Field) -> String {
        let (name, sharing) = (self.name_of(field.holds), if field.is_shared { " @shared" } else { "" });
        if field.is_list { format!("[{name}]{sharing}") } else { format!("{name}{sharing}") }
    }
}

fn changes_of_type(old: &Type, new: &Type) -> Vec<Change> {
    let renamed = || Change::breaking(message!("change-type-renamed", former = old.name, name = new.name));
    let message = message!("change-nature", name = new.name, from = old.nature, to = new.nature);
    let of_nature = match (old.nature, new.nature) {
        (was, is) if was == is => None,
        (Nature::Single, Nature::Data) | (Nature::Group, _) => Some(Change::breaking(message)),
        (Nature::Data, Nature::Single) => Some(Change::safe(message).unless(Obstacle::SeveralOfType(new.id))),
        (Nature::Single, _) | (_, Nature::Group) => Some(Change::breaking(message).unless(Obstacle::AnyOfType(new.id))),
        _ => Some(Change::safe(message).unless(Obstacle::AnyOfType(new.id))),
    };
    (old.name != new.name).then(renamed).into_iter().chain(of_nature).collect()
}

/// The changes to `@of`. A field that comes back counts too, since its hidden references come back with it.
fn changes_of_limits<'a>(earlier: &'a Model, new: &'a Type) -> impl Iterator<Item = Change> + 'a {
    let old = earlier.types.iter().chain(&earlier.removed).find(|old| old.id == new.id);
    new.fields.iter().filter_map(move |is| {
        let was = old?.fields.iter().chain(&old?.removed).find(|was| was.id == is.id)?;
        let name = format!("{}.{}", new.name, is.name);
        match is.of {
            same if same == was.of => None,
            None => Some(Change::safe(message!("change-any-article", name = name))),
            Some(_) => Some(Change::safe(message!("change-of", name = name)).unless(Obstacle::AnyHolding(is.id))),
        }
    })
}

fn changes_of_field(owner: &Type, was: &Field, is: &Field) -> Vec<Change> {
    let (name, mut all) = (format!("{}.{}", owner.name, is.name), Vec::new());
    if was.name != is.name {
        all.push(Change::safe(message!("change-field-renamed", former = was.name, name = name)));
    }
    for former in
        [&was.name].into_iter().chain(&was.former_name).filter(|own| owner.field(own).is_none_or(|now| now.id != is.id))
    {
        all.push(Change::breaking(message!("change-name-ended", former = former, name = name)));
    }
    match (was.is_required, is.is_required) {
        (false, true) => all.push(Change::safe(message!("change-required", name = name))),
        (true, false) => all.push(Change::safe(message!("change-optional", name = name))),
        _ => {}
    }
    all
}
