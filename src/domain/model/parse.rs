//! Reads a model from GraphQL's own language. Each type and field takes the id that it had in an earlier model.

use async_graphql_parser::{
    Pos, Positioned, parse_schema,
    types::{BaseType, ConstDirective, FieldDefinition, TypeDefinition, TypeKind, TypeSystemDefinition},
};
use async_graphql_value::{ConstValue, Name};

use super::{Field, Holds, Id, Model, Nature, Type};
use crate::domain::{
    Message, Problem,
    graphql_text::{TokenKind, tokens},
    message, text,
};

const MAX_CHARS: usize = 1 << 20;
const MAX_TYPES: usize = 100;
const MAX_FIELDS: usize = 100;
const MAX_CHOICES: usize = 1000;
const MAX_NAME_CHARS: usize = 100;
const MAX_NESTING: usize = 16;

/// A mistake, and its line.
struct Mistake(usize, Message);

type Parsed<T> = Result<T, Mistake>;
type Definition = Positioned<TypeDefinition>;
type Directives = [Positioned<ConstDirective>];

impl Model {
    /// The model that `sdl` describes, as the successor of this one.
    pub fn followed_by(&self, sdl: &str) -> Result<Self, Problem> {
        text::at_most(sdl, MAX_CHARS)?;
        self.read(sdl).map_err(|Mistake(line, mut message)| {
            message.arguments.push(("line", line.to_string()));
            Problem::invalid(message)
        })
    }

    fn read(&self, sdl: &str) -> Parsed<Self> {
        let (definitions, mut next) =
            (definitions(sdl)?, Self { sdl: sdl.into(), last_id: self.last_id, ..Self::default() });
        let names = Vec::from_iter(definitions.iter().map(|own| (&own.node.name, &own.node.directives[..])));
        for (definition, former) in definitions.iter().zip(former_names(&names, MAX_TYPES)?) {
            let own = next.begin_type(self, definition, former)?;
            next.types.push(own);
        }
        for (at, definition) in definitions.iter().enumerate() {
            next.types[at] = next.complete_type(next.types[at].clone(), &definition.node.kind)?;
        }
        next.removed =
            self.types.iter().chain(&self.removed).filter(|own| next.by_id(own.id).is_none()).cloned().collect();
        Ok(next)
    }

    fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    /// Settles a type's name, nature and id. Its fields are still those that it had.
    fn begin_type(&mut self, earlier: &Self, definition: &Definition, former: Option<&str>) -> Parsed<Type> {
        let TypeDefinition { name, description, directives, .. } = &definition.node;
        let (nature, pos, name) = (nature_of(&definition.node)?, name.pos, name.node.as_str());
        if name.parse::<Holds>().is_ok() {
            return Err(at(pos, message!("model-name-reserved", name = name)));
        }
        let is_object = !matches!(nature, Nature::Union | Nature::Enum);
        ensure_known(
            directives,
            if is_object { &["renamed", "post", "page", "data", "single"] } else { &["renamed"] },
        )?;
        ensure_not_both(pos, name, former, |wanted| earlier.types.iter().any(|own| own.name == wanted))?;
        let is_alike =
            |own: &&Type| own.nature == nature || is_object && !matches!(own.nature, Nature::Union | Nature::Enum);
        let all = earlier.types.iter().chain(&earlier.removed).filter(is_alike);
        let known =
            all.filter(|own| self.by_id(own.id).is_none()).find(|own| own.name == name || Some(&*own.name) == former);
        Ok(Type {
            id: known.map_or_else(|| self.new_id(), |own| own.id),
            name: name.into(),
            description: described(description),
            nature,
            slug_prefix: known.map_or_else(|| format!("_{}", name.to_lowercase()), |own| own.slug_prefix.clone()),
            fields: known.map(|own| own.fields.clone()).unwrap_or_default(),
            removed: known.map(|own| own.removed.clone()).unwrap_or_default(),
            members: Vec::new(),
            choices: Vec::new(),
        })
    }

    fn complete_type(&mut self, mut own: Type, kind: &TypeKind) -> Parsed<Type> {
        match kind {
            TypeKind::Object(object) => {
                let names = Vec::from_iter(object.fields.iter().map(|one| (&one.node.name, &one.node.directives[..])));
                let (present, mut fields) = (own.fields.clone(), Vec::new());
                let mut unclaimed = [own.fields.as_slice(), &own.removed].concat();
                for (definition, former) in object.fields.iter().zip(former_names(&names, MAX_FIELDS)?) {
                    let (field, pos) = (self.field(&own, &definition.node, former)?, definition.node.name.pos);
                    ensure_not_both(pos, &field.name, former, |wanted| present.iter().any(|one| one.name == wanted))?;
                    let is_named = |one: &Field| one.name == field.name || Some(&*one.name) == former;
                    // A field that goes back to its former name keeps its values too.
                    let goes_back = |one: &Field| {
                        one.former_name.as_ref() == Some(&field.name)
                            && object.fields.iter().all(|other| other.node.name.node != one.name)
                    };
                    let known =
                        unclaimed.iter().position(|one| one.is_like(&field) && (is_named(one) || goes_back(one)));
                    fields
                        .push(Field { id: known.map_or_else(|| self.new_id(), |at| unclaimed.remove(at).id), ..field });
                }
                (own.fields, own.removed) = (fields, unclaimed);
            }
            TypeKind::Union(union) => {
                former_names(&Vec::from_iter(union.members.iter().map(|name| (name, &[][..]))), MAX_TYPES)?;
                for Positioned { pos, node: name } in &union.members {
                    let group = self.named(name).filter(|one| one.nature == Nature::Group);
                    own.members.push(group.ok_or_else(|| at(*pos, message!("model-no-group", name = name)))?.id);
                }
            }
            TypeKind::Enum(choices) => {
                former_names(
                    &Vec::from_iter(choices.values.iter().map(|one| (&one.node.value, &[][..]))),
                    MAX_CHOICES,
                )?;
                for Positioned { node: choice, .. } in &choices.values {
                    ensure_known(&choice.directives, &[])?;
                    own.choices.push((choice.value.node.to_string(), described(&choice.description)));
                }
            }
            _ => {}
        }
        Ok(own)
    }

    /// A field without its id.
    fn field(&self, owner: &Type, definition: &FieldDefinition, former: Option<&str>) -> Parsed<Field> {
        let FieldDefinition { name: Positioned { pos, node: name }, ty, directives, description, arguments } =
            definition;
        let (is_list, held) = match &ty.node.base {
            BaseType::List(inner) => (true, &inner.base),
            plain => (false, plain),
        };
        let (BaseType::Named(held), []) = (held, &arguments[..]) else {
            return Err(at(*pos, message!("model-field-malformed", name = name)));
        };
        let holds = match (held.parse(), self.named(held).map(|own| (own.nature, own.id))) {
            (Ok(holds), _) => holds,
            (_, Some((Nature::Enum, id))) => Holds::Enum(id),
            (_, Some((Nature::Group, id))) => Holds::Group(id),
            (_, Some((Nature::Union, id))) => Holds::Union(id),
            (_, Some(_)) => return Err(at(ty.pos, message!("model-needs-reference", name = held))),
            (_, None) => return Err(at(ty.pos, message!("model-type-unknown", name = held))),
        };
        let sharing = if owner.kind().is_some() { &["shared", "translated"][..] } else { &[] };
        let limiting = if holds == Holds::Article { &["of"][..] } else { &[] };
        ensure_known(directives, &[&["renamed"], sharing, limiting].concat())?;
        let has = |wanted| directives.iter().any(|own| own.node.name.node == wanted);
        if has("shared") && has("translated") {
            return Err(at(*pos, message!("model-directives-clash", name = name)));
        }
        let limit =
            |name| self.article_type(name).map_err(|_| at(*pos, message!("model-no-article-type", name = name)));
        let is_translated = has("translated") || !has("shared") && (holds.is_words() || holds.is_group());
        Ok(Field {
            id: 0,
            name: name.to_string(),
            former_name: former.map(Into::into),
            description: described(description),
            holds,
            of: argument(directives, "of", "type")?.map(limit).transpose()?.map(|own| own.id),
            is_list,
            is_required: !ty.node.nullable,
            is_shared: owner.kind().is_some() && !is_translated,
        })
    }

    fn named(&self, name: &str) -> Option<&Type> {
        self.types.iter().find(|own| own.name == name)
    }
}

impl Field {
    /// Whether the values of one fit the other.
    fn is_like(&self, other: &Self) -> bool {
        (self.holds, self.is_list, self.is_shared) == (other.holds, other.is_list, other.is_shared)
    }
}

fn at(pos: Pos, message: Message) -> Mistake {
    Mistake(pos.line, message)
}

fn definitions(sdl: &str) -> Parsed<Vec<Definition>> {
    if let Some(bad) = tokens(sdl).find(|token| token.nesting > MAX_NESTING || token.kind == TokenKind::OpenString) {
        let line = sdl.as_bytes()[..bad.start].split(|&byte| byte == b'\n').count();
        return Err(Mistake(line, message!("model-not-closed")));
    } else if tokens(sdl).all(|token| token.kind == TokenKind::Comment) {
        return Ok(Vec::new());
    }
    let document = parse_schema(sdl).map_err(|error| {
        let verdict = error.to_string().lines().last().unwrap_or_default().trim_start_matches([' ', '=']).to_owned();
        at(error.positions().next().unwrap_or_default(), message!("model-unreadable", cause = verdict))
    })?;
    let only_types = |definition| match definition {
        TypeSystemDefinition::Type(own) => Ok(own),
        TypeSystemDefinition::Schema(Positioned { pos, .. })
        | TypeSystemDefinition::Directive(Positioned { pos, .. }) => Err(at(pos, message!("model-definition-unknown"))),
    };
    document.definitions.into_iter().map(only_types).collect()
}

fn nature_of(TypeDefinition { name, directives, kind, extend, .. }: &TypeDefinition) -> Parsed<Nature> {
    let named = Vec::from_iter(directives.iter().filter_map(|own| own.node.name.node.parse().ok()));
    match (kind, &named[..]) {
        _ if *extend => Err(message!("model-definition-unknown")),
        (TypeKind::Object(_), [_, _, ..]) => Err(message!("model-directives-clash", name = name)),
        (TypeKind::Object(own), _) if own.implements.is_empty() => Ok(named.first().copied().unwrap_or(Nature::Group)),
        (TypeKind::Union(own), _) if !own.members.is_empty() => Ok(Nature::Union),
        (TypeKind::Enum(own), _) if !own.values.is_empty() => Ok(Nature::Enum),
        _ => Err(message!("model-definition-unknown")),
    }
    .map_err(|message| at(name.pos, message))
}

/// Checks the names of one list, and returns for each what its `@renamed` says. No two of all these may be the same.
fn former_names<'a>(all: &[(&'a Positioned<Name>, &'a Directives)], max: usize) -> Parsed<Vec<Option<&'a str>>> {
    if let Some((extra, _)) = all.get(max) {
        return Err(at(extra.pos, message!("model-too-many", name = extra, max = max)));
    }
    let (mut seen, mut formers) = (std::collections::HashSet::new(), Vec::new());
    for (Positioned { pos, node: name }, directives) in all {
        let former = argument(directives, "renamed", "from")?;
        for name in [name.as_str()].into_iter().chain(former) {
            let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            if !is_word || !name.starts_with(char::is_alphabetic) || name.len() > MAX_NAME_CHARS {
                return Err(at(*pos, message!("model-name-malformed", name = name, max = MAX_NAME_CHARS)));
            } else if !seen.insert(name) {
                return Err(at(*pos, message!("model-name-twice", name = name)));
            }
        }
        formers.push(former);
    }
    Ok(formers)
}

/// Refuses to rename one thing to another that is there too, which would hide the values of one of them.
fn ensure_not_both(pos: Pos, name: &str, former: Option<&str>, was_there: impl Fn(&str) -> bool) -> Parsed<()> {
    match former.filter(|former| was_there(former) && was_there(name)) {
        Some(former) => Err(at(pos, message!("model-rename-taken", name = name, former = former))),
        None => Ok(()),
    }
}

/// Refuses a directive that is not `known` in its place or comes twice, and an argument that a directive does not take.
fn ensure_known(directives: &Directives, known: &[&str]) -> Parsed<()> {
    for (index, Positioned { pos, node: ConstDirective { name, arguments } }) in directives.iter().enumerate() {
        let is_repeated = directives[..index].iter().any(|earlier| earlier.node.name.node == name.node);
        let takes = usize::from(matches!(name.node.as_str(), "of" | "renamed"));
        if !known.contains(&name.node.as_str()) || is_repeated || arguments.len() > takes {
            return Err(at(*pos, message!("model-directive-unknown", name = name)));
        }
    }
    Ok(())
}

fn argument<'a>(directives: &'a Directives, directive: &str, name: &str) -> Parsed<Option<&'a str>> {
    let Some(found) = directives.iter().find(|own| own.node.name.node == directive) else { return Ok(None) };
    match found.node.get_argument(name).map(|value| &value.node) {
        Some(ConstValue::String(text)) => Ok(Some(text)),
        _ => Err(at(found.pos, message!("model-argument-missing", directive = directive, name = name))),
    }
}

fn described(description: &Option<Positioned<String>>) -> Option<String> {
    description.as_ref().map(|own| own.node.clone())
}
