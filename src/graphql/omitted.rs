//! Takes the variables that a request omits out of its query, as if their arguments had not been written.
//!
//! async-graphql would give such an argument null in place of its default, and would not validate an input that holds one.

use std::collections::{HashMap, HashSet};

use async_graphql::{
    Name, Positioned,
    parser::types::{
        Directive, DocumentOperations, ExecutableDocument, FragmentDefinition, OperationDefinition, Selection,
        SelectionSet,
    },
};
use async_graphql_value::Value;

type Fragments = HashMap<Name, Positioned<FragmentDefinition>>;

struct Walk<'a> {
    omitted: HashSet<&'a Name>,
    removed: HashSet<Name>,
    all_fragments: &'a Fragments,
    used_fragments: Fragments,
}

/// Returns `operation` alone, since its fragments no longer fit the others. Its shape must have been checked.
pub fn without(
    omitted: &[Name],
    operation: &Positioned<OperationDefinition>,
    fragments: &Fragments,
) -> ExecutableDocument {
    let omitted = omitted.iter().collect();
    let mut walk = Walk { omitted, removed: HashSet::new(), all_fragments: fragments, used_fragments: HashMap::new() };
    let mut operation = operation.clone();
    walk.selections(&mut operation.node.selection_set.node);
    // A variable that was never used stays defined, for validation to report.
    operation.node.variable_definitions.retain(|definition| !walk.removed.contains(&definition.node.name.node));
    ExecutableDocument { operations: DocumentOperations::Single(operation), fragments: walk.used_fragments }
}

impl Walk<'_> {
    fn selections(&mut self, set: &mut SelectionSet) {
        for selection in &mut set.items {
            self.directives(selection.node.directives_mut());
            match &mut selection.node {
                Selection::Field(field) => {
                    field.node.arguments.retain_mut(|(_, value)| self.keeps(&mut value.node));
                    self.selections(&mut field.node.selection_set.node);
                }
                Selection::InlineFragment(fragment) => self.selections(&mut fragment.node.selection_set.node),
                Selection::FragmentSpread(spread) => self.fragment(&spread.node.fragment_name.node),
            }
        }
    }

    fn fragment(&mut self, name: &Name) {
        if !self.used_fragments.contains_key(name)
            && let Some(mut fragment) = self.all_fragments.get(name).cloned()
        {
            self.selections(&mut fragment.node.selection_set.node);
            self.used_fragments.insert(name.clone(), fragment);
        }
    }

    fn directives(&mut self, directives: &mut [Positioned<Directive>]) {
        for directive in directives {
            directive.node.arguments.retain_mut(|(_, value)| self.keeps(&mut value.node));
        }
    }

    /// Returns false for an omitted variable. Within an input its field is removed, and within a list it becomes null.
    fn keeps(&mut self, value: &mut Value) -> bool {
        match value {
            Value::Variable(name) if self.omitted.contains(name) => {
                self.removed.insert(name.clone());
                return false;
            }
            Value::Object(fields) => fields.retain(|_, field| self.keeps(field)),
            Value::List(items) => {
                for item in items {
                    if !self.keeps(item) {
                        *item = Value::Null;
                    }
                }
            }
            _ => {}
        }
        true
    }
}
