//! Estimates how many values a query would produce, and how many bytes of arguments it would copy.

use std::collections::HashMap;

use async_graphql::{
    Name, Positioned, Variables,
    parser::types::{ExecutableDocument, Field, Selection, SelectionSet},
};
use async_graphql_value::{ConstValue, Value};

use super::at_most;
use crate::domain::{DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE, Result};

const MAX_COST: usize = 250_000;
/// Charged for each value in an argument, on top of its text.
const VALUE_BYTES: usize = 32;

struct Walk<'a> {
    document: &'a ExecutableDocument,
    variables: &'a Variables,
    variable_bytes: HashMap<&'a Name, usize>,
    cost: usize,
    argument_bytes: usize,
}

/// The document's shape must have been checked. Every operation counts, since validation reads them all.
pub fn check_cost(document: &ExecutableDocument, variables: &Variables, max_request_bytes: usize) -> Result<()> {
    let variable_bytes = variables.iter().map(|(name, value)| (name, constant_bytes(value))).collect();
    let mut walk = Walk { document, variables, variable_bytes, cost: 0, argument_bytes: 0 };
    for (_, operation) in document.operations.iter() {
        for directive in &operation.node.directives {
            walk.charge_arguments(&directive.node.arguments, 1);
        }
        walk.visit(&operation.node.selection_set.node, 1, 1);
    }
    for directive in document.fragments.values().flat_map(|fragment| &fragment.node.directives) {
        walk.charge_arguments(&directive.node.arguments, 1);
    }
    at_most(walk.cost, MAX_COST, "points of cost (fields times page sizes); ask for smaller pages or fewer fields")?;
    at_most(walk.argument_bytes, max_request_bytes * 4, "bytes of arguments, counting each use of a variable")
}

impl Walk<'_> {
    /// `times` is how often the selection runs, and `page` the size of the connection that it is on.
    fn visit(&mut self, set: &SelectionSet, times: usize, page: usize) {
        for selection in &set.items {
            for directive in selection.node.directives() {
                self.charge_arguments(&directive.node.arguments, 1);
            }
            match &selection.node {
                Selection::Field(Positioned { node: field, .. }) => {
                    self.cost = self.cost.saturating_add(times.saturating_mul(weight(&field.name.node, times)));
                    self.charge_arguments(&field.arguments, times);
                    let times = times.saturating_mul(self.length(field, page));
                    self.visit(&field.selection_set.node, times, self.page_size(field));
                }
                Selection::InlineFragment(fragment) => self.visit(&fragment.node.selection_set.node, times, page),
                Selection::FragmentSpread(spread) => {
                    if let Some(fragment) = self.document.fragments.get(&spread.node.fragment_name.node) {
                        self.visit(&fragment.node.selection_set.node, times, page);
                    }
                }
            }
        }
    }

    /// How many items a field is taken to have.
    fn length(&self, field: &Field, page: usize) -> usize {
        match field.name.node.as_str() {
            "nodes" | "edges" => page,
            "dailyClicks" => self.number(field, "days").unwrap_or(30).clamp(1, 366),
            "types" => 50,
            // Twice in a row: the list, then its pins.
            "pins" => 4,
            "translations" | "stagedTranslations" | "slugHistory" | "tags" | "apiKeys" | "locales" | "webhooks" => 5,
            "fields" | "inputFields" | "args" | "enumValues" | "directives" => 5,
            _ => 1,
        }
    }

    fn page_size(&self, field: &Field) -> usize {
        let asked = self.number(field, "first").or_else(|| self.number(field, "last"));
        // At least 1, so that nothing below an empty page is free.
        asked.unwrap_or(DEFAULT_PAGE_SIZE).clamp(1, MAX_PAGE_SIZE)
    }

    fn number(&self, field: &Field, argument: &str) -> Option<usize> {
        let number = match &field.get_argument(argument)?.node {
            Value::Number(number) => number,
            Value::Variable(name) => match self.variables.get(name)? {
                ConstValue::Number(number) => number,
                _ => return None,
            },
            _ => return None,
        };
        number.as_u64()?.try_into().ok()
    }

    fn charge_arguments(&mut self, arguments: &[(Positioned<Name>, Positioned<Value>)], times: usize) {
        let bytes: usize = arguments.iter().map(|(_, value)| self.bytes(&value.node)).sum();
        self.argument_bytes = self.argument_bytes.saturating_add(bytes.saturating_mul(times));
    }

    fn bytes(&self, value: &Value) -> usize {
        match value {
            Value::Variable(name) => self.variable_bytes.get(name).copied().unwrap_or(0),
            Value::String(text) => VALUE_BYTES + text.len(),
            Value::List(items) => items.iter().map(|item| self.bytes(item)).sum(),
            Value::Object(entries) => entries.values().map(|item| self.bytes(item)).sum(),
            _ => VALUE_BYTES,
        }
    }
}

/// Fields that scan a table, or compute much, cost more than those that copy a value.
fn weight(field: &str, times: usize) -> usize {
    match field {
        "search" => 20_000,
        "totalCount" | "locales" => 2000,
        // The one at the top counts over all articles. A single article's pays the same, which is little enough.
        "tags" if times == 1 => 2000,
        "snippetHtml" => 100,
        "qrSvg" => 500,
        _ => 1,
    }
}

fn constant_bytes(value: &ConstValue) -> usize {
    VALUE_BYTES
        + match value {
            ConstValue::String(text) => text.len(),
            ConstValue::List(items) => items.iter().map(constant_bytes).sum(),
            ConstValue::Object(entries) => entries.iter().map(|(key, item)| key.len() + constant_bytes(item)).sum(),
            _ => 0,
        }
}
