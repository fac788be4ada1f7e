//! A fast path for objects whose fields mostly resolve without waiting.
//!
//! async-graphql boxes a future for each field, as large as that of the type's largest, and joins them. Where nothing
//! that is asked for has to wait, the same resolvers run here one after another, on the stack.

use std::borrow::Cow;

use async_graphql::{
    ContainerType, ContextSelectionSet, OutputType, Positioned, ServerResult, Value,
    indexmap::IndexMap,
    parser::types::{Field, Selection, SelectionSet},
    registry::Registry,
};
use futures_util::FutureExt;

/// Wraps `T` for the fast path. The schema shows it as `T`.
pub struct AtHand<T>(pub T);

pub trait Fields: ContainerType {
    /// Whether this field's resolver, and those of its selection, never wait.
    fn is_at_hand(&self, field: &Field) -> bool;
}

/// Whether `set` has only fields, without directives, that are `at_hand`.
pub fn has_only(set: &SelectionSet, at_hand: impl Fn(&Field) -> bool) -> bool {
    set.items.iter().all(|selection| match &selection.node {
        Selection::Field(Positioned { node: field, .. }) => {
            field.directives.is_empty() && (field.name.node == "__typename" || at_hand(field))
        }
        _ => false,
    })
}

impl<T: Fields> AtHand<T> {
    /// Resolves the selection without waiting, or returns `None` to leave it to async-graphql.
    fn resolve_now(&self, context: &ContextSelectionSet<'_>) -> Option<ServerResult<Value>> {
        let set = Some(&context.item.node).filter(|set| has_only(set, |field| self.0.is_at_hand(field)))?;
        let fields = || {
            set.items.iter().filter_map(|selection| match &selection.node {
                Selection::Field(field) => Some(field),
                _ => None,
            })
        };
        let mut values = IndexMap::with_capacity(set.items.len());
        values.extend(fields().map(|field| (field.node.response_key().node.clone(), Value::Null)));
        // A field that is asked for twice needs its selections merged, which is left to async-graphql.
        if values.len() < set.items.len() {
            return None;
        }
        for (field, value) in fields().zip(values.values_mut()) {
            *value = match field.node.name.node.as_str() {
                "__typename" => Value::String(T::type_name().into()),
                _ => match self.0.resolve_field(&context.with_field(field)).now_or_never()? {
                    Ok(value) => value.unwrap_or_default(),
                    Err(error) => return Some(Err(error)),
                },
            };
        }
        Some(Ok(Value::Object(values)))
    }
}

impl<T: Fields> OutputType for AtHand<T> {
    fn type_name() -> Cow<'static, str> {
        T::type_name()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        T::create_type_info(registry)
    }

    async fn resolve(&self, context: &ContextSelectionSet<'_>, field: &Positioned<Field>) -> ServerResult<Value> {
        match self.resolve_now(context) {
            Some(resolved) => resolved,
            None => Box::pin(self.0.resolve(context, field)).await,
        }
    }
}
