//! Estimates how many values a query would produce, and how many bytes of arguments it would copy.

use std::collections::HashMap;

use async_graphql::{
    Name, Positioned, Variables,
    parser::types::{ExecutableDocument, Field, OperationType, Selection, SelectionSet},
};
use async_graphql_value::{ConstValue, Value};

use super::{Estimate, Prices, at_most};
use crate::domain::{DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE, Result};

const MAX_DAYS: usize = 366;
const LONG_TEXTS: [&str; 5] = ["body", "headings", "html", "metadata", "readingMinutes"];
const MAX_COST: usize = 250_000;
/// The bytes charged for each value in an argument, on top of its text.
const VALUE_BYTES: usize = 32;

struct Walk<'a> {
    prices: &'a Prices,
    document: &'a ExecutableDocument,
    variables: &'a Variables,
    variable_bytes: HashMap<&'a Name, usize>,
    estimate: Estimate,
    argument_bytes: usize,
}

/// The document's shape must have been checked. Every operation counts, since validation reads them all.
pub fn check_cost(
    prices: &Prices,
    document: &ExecutableDocument,
    variables: &Variables,
    max_request_bytes: usize,
) -> Result<Estimate> {
    let variable_bytes = variables.iter().map(|(name, value)| (name, constant_bytes(value))).collect();
    let mut walk =
        Walk { prices, document, variables, variable_bytes, estimate: Estimate::default(), argument_bytes: 0 };
    for (_, operation) in document.operations.iter() {
        for directive in &operation.node.directives {
            walk.charge_arguments(&directive.node.arguments, 1);
        }
        let root = if operation.node.ty == OperationType::Mutation { "Mutation" } else { "Query" };
        walk.visit(&operation.node.selection_set.node, root, 1, 1);
    }
    for directive in document.fragments.values().flat_map(|fragment| &fragment.node.directives) {
        walk.charge_arguments(&directive.node.arguments, 1);
    }
    at_most(
        walk.estimate.cost,
        MAX_COST,
        "points of cost (fields times page sizes); ask for smaller pages or fewer fields",
    )?;
    at_most(walk.argument_bytes, max_request_bytes * 4, "bytes of arguments, counting each use of a variable")?;
    Ok(walk.estimate)
}

impl Walk<'_> {
    /// `times` is how often the selection runs, and `page` the size of the connection that it is on.
    fn visit(&mut self, set: &SelectionSet, type_name: &str, times: usize, page: usize) {
        for selection in &set.items {
            for directive in selection.node.directives() {
                self.charge_arguments(&directive.node.arguments, 1);
            }
            match &selection.node {
                Selection::Field(Positioned { node: field, .. }) => {
                    let (points, items, own_type) = self.prices.get(type_name, &field.name.node);
                    self.count(field, times, points);
                    self.charge_arguments(&field.arguments, times);
                    let times = times.saturating_mul(self.length(field, page, items));
                    self.visit(&field.selection_set.node, own_type, times, self.page_size(field));
                }
                Selection::InlineFragment(fragment) => {
                    let on = fragment.node.type_condition.as_ref().map_or(type_name, |own| &own.node.on.node);
                    self.visit(&fragment.node.selection_set.node, on, times, page)
                }
                Selection::FragmentSpread(spread) => {
                    if let Some(fragment) = self.document.fragments.get(&spread.node.fragment_name.node) {
                        self.visit(
                            &fragment.node.selection_set.node,
                            &fragment.node.type_condition.node.on.node,
                            times,
                            page,
                        );
                    }
                }
            }
        }
    }

    fn count(&mut self, field: &Field, times: usize, points: usize) {
        let Estimate { cost, values, selections, long_texts, has_aliases, .. } = &mut self.estimate;
        *cost = cost.saturating_add(times.saturating_mul(points));
        *values = values.saturating_add(times);
        *selections += 1;
        *has_aliases |= field.alias.is_some();
        if LONG_TEXTS.contains(&field.name.node.as_str()) {
            *long_texts = long_texts.saturating_add(times);
        }
    }

    /// How many items a field has: what the query says, or else what its price has `assumed`.
    fn length(&self, field: &Field, page: usize, assumed: usize) -> usize {
        match field.name.node.as_str() {
            "nodes" | "edges" => page,
            // A variable's default is not seen here, so an omitted variable counts as the largest page.
            _ if assumed > 1 && field.get_argument("first").is_some() => {
                self.number(field, "first").map_or(MAX_PAGE_SIZE, |first| first.clamp(1, MAX_PAGE_SIZE))
            }
            _ => self.number(field, "days").map_or(assumed, |days| days.clamp(1, MAX_DAYS)),
        }
    }

    fn page_size(&self, field: &Field) -> usize {
        let asked = self.number(field, "first").or_else(|| self.number(field, "last"));
        // A page counts as at least 1 item, so that the fields below an empty page are not free.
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

fn constant_bytes(value: &ConstValue) -> usize {
    VALUE_BYTES
        + match value {
            ConstValue::String(text) => text.len(),
            ConstValue::List(items) => items.iter().map(constant_bytes).sum(),
            ConstValue::Object(entries) => entries.iter().map(|(key, item)| key.len() + constant_bytes(item)).sum(),
            _ => 0,
        }
}

#[cfg(test)]
mod tests {
    use async_graphql::{EmptyMutation, Interface, SimpleObject, parser::parse_query};

    use super::{super::cost, *};

    #[derive(SimpleObject)]
    struct Heavy {
        #[graphql(directive = cost::apply(500))]
        name: String,
        #[graphql(directive = cost::apply(70))]
        own: String,
    }

    #[derive(Interface)]
    #[graphql(field(name = "name", ty = "&String"))]
    enum Named {
        Heavy(Heavy),
    }

    #[derive(SimpleObject)]
    struct Query {
        named: Named,
    }

    #[test]
    fn a_field_of_an_interface_costs_what_its_costliest_type_asks_and_a_fragment_is_priced_on_its_own_type() {
        let prices = Prices::of::<Query, EmptyMutation>();
        let cost_of =
            |query| check_cost(&prices, &parse_query(query).unwrap(), &Variables::default(), 1000).unwrap().cost;
        let queries = [
            "{ named { name } }",
            "{ named { ... on Heavy { own } } }",
            "{ named { ...F } } fragment F on Heavy { own }",
        ];
        assert_eq!(queries.map(cost_of), [501, 71, 71]);
    }
}
