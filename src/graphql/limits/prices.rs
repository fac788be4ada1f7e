//! What each field costs. A field declares it with one of two directives, which are gathered here from the schema.

use std::collections::HashMap;

use async_graphql::{
    OutputType, TypeDirective, Value,
    registry::{MetaField, MetaTypeName, Registry},
};

/// What this field adds to a query's cost each time that it is resolved. Other fields add 1.
#[TypeDirective(location = "FieldDefinition")]
pub fn cost(points: i32) {}

/// How many items this list is taken to have, for a query's cost.
#[TypeDirective(name = "listSize", location = "FieldDefinition")]
pub fn list_size(assumed: i32) {}

/// The assumed lengths of the introspection lists, which async-graphql defines.
const INTROSPECTION: &[(&str, usize)] =
    &[("types", 50), ("fields", 5), ("inputFields", 5), ("args", 5), ("enumValues", 5), ("directives", 5)];

/// The price of each field, by type name and then by field name.
#[derive(Default)]
pub struct Prices(HashMap<String, HashMap<String, Price>>);

struct Price {
    points: usize,
    items: usize,
    /// The type of the field's value, without list and non-null wrappers.
    type_name: String,
}

impl Prices {
    pub fn of<Query: OutputType, Mutation: OutputType>() -> Self {
        let mut registry = Registry::default();
        Query::create_type_info(&mut registry);
        Mutation::create_type_info(&mut registry);
        let types = registry.types.iter().filter_map(|(name, kind)| {
            let subtypes = || kind.possible_types().into_iter().flatten().filter_map(|name| registry.types.get(name));
            // A field of an interface costs what it does on the costliest type that has it.
            let price =
                |field: &MetaField| Price::of(field, subtypes().filter_map(|own| own.field_by_name(&field.name)));
            Some((name.clone(), kind.fields()?.iter().map(|(name, field)| (name.clone(), price(field))).collect()))
        });
        Self(types.collect())
    }

    /// Returns a field's points, items and type. An unknown field is introspection, or validation will refuse it.
    pub fn get(&self, type_name: &str, field: &str) -> (usize, usize, &str) {
        match self.0.get(type_name).and_then(|fields| fields.get(field)) {
            Some(price) => (price.points, price.items, &price.type_name),
            None => (1, INTROSPECTION.iter().find(|(name, _)| *name == field).map_or(1, |&(_, items)| items), ""),
        }
    }
}

impl Price {
    fn of<'a>(field: &'a MetaField, on_subtypes: impl Iterator<Item = &'a MetaField>) -> Self {
        let directives: Vec<_> = on_subtypes.chain([field]).flat_map(|one| &one.directive_invocations).collect();
        let said = |argument: &str| {
            let numbers = directives.iter().filter_map(|one| match one.args.get(argument)? {
                Value::Number(number) => number.as_u64(),
                _ => None,
            });
            numbers.max().unwrap_or(1) as usize
        };
        Self {
            points: said("points"),
            items: said("assumed"),
            type_name: MetaTypeName::concrete_typename(&field.ty).into(),
        }
    }
}
