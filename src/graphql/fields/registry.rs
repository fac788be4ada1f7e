//! Adds the model's types to a schema that is being built.

use std::{cell::RefCell, sync::Arc};

use async_graphql::{
    ID, OutputType, Value,
    registry::{Deprecation, MetaDirectiveInvocation, MetaEnumValue, MetaField, MetaType, MetaTypeId, Registry},
};

use super::{Fields, Markdown};
use crate::{
    domain::model::{Field, Holds, Model, Nature, TYPE_KEY, Type},
    graphql::{
        articles::Article,
        media::Media,
        scalars::{DateTime, NaiveDate},
    },
};

/// The interface of the types of articles, and what the name of every type of the model is served with.
pub const INTERFACE: &str = "Fields";
const ASSUMED_ENTRIES: i32 = 5;

thread_local! {
    /// async-graphql asks types for their description through functions that take no argument of ours.
    static MODEL: RefCell<Arc<Model>> = RefCell::default();
}

/// Runs `build`, in which every schema gets the types of `model`.
pub fn with_model<T>(model: &Arc<Model>, build: impl FnOnce() -> T) -> T {
    MODEL.set(model.clone());
    let built = build();
    MODEL.take();
    built
}

pub fn served_name(own: &Type) -> String {
    format!("{}{INTERFACE}", own.name)
}

pub fn register(registry: &mut Registry) -> String {
    registry.create_output_type::<Fields, _>(MetaTypeId::Interface, |registry| {
        let model = MODEL.with_borrow(Arc::clone);
        for own in &model.types {
            let (name, description) = (served_name(own), own.description.clone());
            let described = match own.nature {
                Nature::Enum => enumeration(name.clone(), description, own),
                // A fragment on a nested abstract type matches only where its members implement it.
                Nature::Union => {
                    interface(registry, &name, description, own.members.iter().filter_map(|&id| model.by_id(id)))
                }
                _ => object(
                    name.clone(),
                    description,
                    own.fields.iter().flat_map(|field| served(registry, &model, field)),
                ),
            };
            registry.types.insert(name, described);
        }
        let about = "The values of an article, under the type that the model gives it: `Recipe` is `RecipeFields`.";
        interface(registry, INTERFACE, Some(about.into()), model.article_types())
    })
}

/// A field under its name, and again under its former name if it has one.
fn served(registry: &mut Registry, model: &Model, field: &Field) -> Vec<MetaField> {
    let required = match field.holds {
        Holds::String | Holds::Url => String::create_type_info(registry),
        Holds::Markdown => Markdown::create_type_info(registry),
        Holds::Code => ID::create_type_info(registry),
        Holds::Int => i32::create_type_info(registry),
        Holds::Float => f64::create_type_info(registry),
        Holds::Boolean => bool::create_type_info(registry),
        Holds::Date => NaiveDate::create_type_info(registry),
        Holds::DateTime => DateTime::create_type_info(registry),
        Holds::Media => Media::create_type_info(registry),
        Holds::Article => Article::create_type_info(registry),
        Holds::Enum(_) | Holds::Group(_) | Holds::Union(_) => format!("{}{INTERFACE}!", model.name_of(field.holds)),
    };
    let kind = if field.is_list { format!("[{required}]!") } else { required.replace('!', "") };
    let size = MetaDirectiveInvocation {
        name: "listSize".into(),
        args: [("assumed".into(), Value::from(ASSUMED_ENTRIES))].into(),
    };
    let own = MetaField {
        description: field.description.clone(),
        directive_invocations: Vec::from_iter(field.is_list.then_some(size)),
        ..MetaField::new(&field.name, kind)
    };
    let deprecation = Deprecation::Deprecated { reason: Some(format!("It is now `{}`.", field.name)) };
    let former = field.former_name.clone().map(|name| MetaField { name, deprecation, ..own.clone() });
    [own].into_iter().chain(former).collect()
}

fn type_field() -> MetaField {
    MetaField { description: Some("The name of its type in the model.".into()), ..MetaField::new(TYPE_KEY, "String!") }
}

fn object(name: String, description: Option<String>, fields: impl Iterator<Item = MetaField>) -> MetaType {
    MetaType::Object {
        name,
        description,
        fields: [type_field()].into_iter().chain(fields).map(|field| (field.name.clone(), field)).collect(),
        cache_control: Default::default(),
        extends: false,
        shareable: false,
        resolvable: true,
        keys: None,
        visible: None,
        inaccessible: false,
        interface_object: false,
        tags: Vec::new(),
        is_subscription: false,
        rust_typename: None,
        directive_invocations: Vec::new(),
        requires_scopes: Vec::new(),
    }
}

fn interface<'a>(
    registry: &mut Registry,
    name: &str,
    description: Option<String>,
    members: impl Iterator<Item = &'a Type>,
) -> MetaType {
    MetaType::Interface {
        name: name.into(),
        description,
        fields: [(TYPE_KEY.into(), type_field())].into(),
        possible_types: members.map(served_name).inspect(|member| registry.add_implements(member, name)).collect(),
        extends: false,
        keys: None,
        visible: None,
        inaccessible: false,
        tags: Vec::new(),
        rust_typename: None,
        directive_invocations: Vec::new(),
        requires_scopes: Vec::new(),
    }
}

fn enumeration(name: String, description: Option<String>, own: &Type) -> MetaType {
    let value = |(name, description): (String, Option<String>)| MetaEnumValue {
        name,
        description,
        deprecation: Deprecation::NoDeprecated,
        visible: None,
        inaccessible: false,
        tags: Vec::new(),
        directive_invocations: Vec::new(),
    };
    MetaType::Enum {
        name,
        description,
        enum_values: own.choices.iter().map(|choice| (choice.0.clone(), value(choice.clone()))).collect(),
        visible: None,
        inaccessible: false,
        tags: Vec::new(),
        rust_typename: None,
        directive_invocations: Vec::new(),
        requires_scopes: Vec::new(),
    }
}
