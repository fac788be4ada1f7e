//! No change to the schema may break a query that a release accepted, or a client's types for its answer.

use std::{collections::BTreeMap, fs};

use async_graphql::parser::{
    parse_schema,
    types::{BaseType, InputValueDefinition, Type, TypeKind, TypeSystemDefinition},
};

const TODAY: &str = include_str!("../../../schema.graphql");

#[derive(Debug, PartialEq)]
enum Member {
    /// A type with its kind, or a value of an enum.
    Name(&'static str),
    Output(Type),
    /// With its default.
    Input(Type, Option<String>),
}

/// By paths such as `Query.article.id`.
fn members(sdl: &str) -> BTreeMap<String, Member> {
    let input = |value: &InputValueDefinition| {
        Member::Input(value.ty.node.clone(), value.default_value.as_ref().map(ToString::to_string))
    };
    let mut all = BTreeMap::new();
    for definition in parse_schema(sdl).unwrap().definitions {
        let TypeSystemDefinition::Type(definition) = definition else { continue };
        let name = &definition.node.name;
        let kind = match &definition.node.kind {
            TypeKind::Object(object) => {
                for field in object.fields.iter().map(|field| &field.node) {
                    let path = format!("{name}.{}", field.name);
                    all.extend(
                        field.arguments.iter().map(|one| (format!("{path}.{}", one.node.name), input(&one.node))),
                    );
                    all.insert(path, Member::Output(field.ty.node.clone()));
                }
                "object"
            }
            TypeKind::InputObject(object) => {
                all.extend(object.fields.iter().map(|one| (format!("{name}.{}", one.node.name), input(&one.node))));
                "input"
            }
            TypeKind::Enum(values) => {
                all.extend(
                    values.values.iter().map(|one| (format!("{name}.{}", one.node.value), Member::Name("value"))),
                );
                "enum"
            }
            _ => "scalar",
        };
        all.insert(name.to_string(), Member::Name(kind));
    }
    all
}

/// Whether every value of `narrow` is one of `wide`.
fn fits(narrow: &Type, wide: &Type) -> bool {
    (wide.nullable || !narrow.nullable)
        && match (&narrow.base, &wide.base) {
            (BaseType::List(narrow), BaseType::List(wide)) => fits(narrow, wide),
            (narrow, wide) => narrow == wide,
        }
}

fn breaks(released: &str, today: &str) -> Vec<String> {
    let (then, now) = (members(released), members(today));
    let changed = then.iter().filter(|(path, before)| match (before, now.get(*path)) {
        (Member::Output(before), Some(Member::Output(after))) => !fits(after, before),
        (Member::Input(before, default), Some(Member::Input(after, kept))) => !fits(before, after) || default != kept,
        (before, after) => Some(*before) != after,
    });
    let newly_required = now.iter().filter(|(path, member)| {
        matches!(member, Member::Input(kind, None) if !kind.nullable)
            && !then.contains_key(*path)
            && path.rsplit_once('.').is_some_and(|(parent, _)| then.contains_key(parent))
    });
    changed.chain(newly_required).map(|(path, _)| path.clone()).collect()
}

#[test]
fn no_released_schema_is_broken() {
    for release in super::releases() {
        assert_eq!(breaks(&fs::read_to_string(release.join("schema.graphql")).unwrap(), TODAY), [""; 0]);
    }
}

#[test]
fn each_kind_of_break_is_noticed_and_an_addition_is_not() {
    let released = "type Query { a(x: Int = 1, y: In): [Int!]! b: Int } input In { c: Int! } enum E { P Q }";
    for (from, to, broken) in [
        (" b: Int", "", &["Query.b"][..]),
        ("[Int!]!", "[Int]!", &["Query.a"]),
        ("x: Int = 1", "x: Int = 2", &["Query.a.x"]),
        ("y: In", "y: In!", &["Query.a.y"]),
        ("y: In", "y: In, z: ID!", &["Query.a.z"]),
        ("c: Int!", "c: Int! d: ID!", &["In.d"]),
        ("P Q", "P", &["E.Q"]),
        ("b: Int", "b: Int! e(f: ID!): ID", &[]),
        ("c: Int!", "c: Int d: ID! = 1", &[]),
    ] {
        assert_eq!(breaks(released, &released.replace(from, to)), broken, "{to}");
    }
}
