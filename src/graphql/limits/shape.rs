//! Bounds a query's size and depth with its fragments expanded. The walk stops at the limit, so it is short.

use std::collections::HashSet;

use async_graphql::parser::types::{ExecutableDocument, OperationType, Selection, SelectionSet};

use super::{MAX_NESTING, at_most};
use crate::domain::{Error, Result, message};

const MAX_SELECTIONS: usize = 2000;
const MAX_TOP_LEVEL_FIELDS: usize = 100;
/// The introspection query needs a depth of 15.
const MAX_DEPTH: usize = 20;
/// Arguments are limited because validation compares repeated fields argument by argument.
const MAX_ARGUMENTS: usize = 16;

struct Walk<'a> {
    document: &'a ExecutableDocument,
    selections: usize,
    top_level: Vec<&'a str>,
    used_fragments: HashSet<&'a str>,
}

pub fn check_shape(document: &ExecutableDocument) -> Result<()> {
    let mut walk = Walk { document, selections: 0, top_level: Vec::new(), used_fragments: HashSet::new() };
    for (_, operation) in document.operations.iter() {
        walk.top_level.clear();
        walk.visit(&operation.node.selection_set.node, 1, 1)?;
        // async-graphql would run a repeated mutation twice, where GraphQL runs it once.
        let distinct: HashSet<_> = walk.top_level.iter().collect();
        if operation.node.ty == OperationType::Mutation && distinct.len() < walk.top_level.len() {
            return Err(Error::Refused(message!("api-mutation-twice")));
        }
    }
    // Validation would refuse an unused fragment too, but only after walking it, and it was not bounded above.
    match document.fragments.keys().find(|name| !walk.used_fragments.contains(name.as_str())) {
        Some(name) => Err(Error::Refused(message!("api-fragment-unused", name = name))),
        None => Ok(()),
    }
}

impl<'a> Walk<'a> {
    fn visit(&mut self, set: &'a SelectionSet, depth: usize, nesting: usize) -> Result<()> {
        for selection in &set.items {
            self.selections += 1;
            at_most(self.selections, MAX_SELECTIONS, "fields and fragments once its fragments are expanded")?;
            at_most(nesting, MAX_NESTING, "levels of nesting, or a fragment that includes itself")?;
            at_most(selection.node.directives().len(), MAX_ARGUMENTS, "directives in one place")?;
            match &selection.node {
                Selection::Field(field) => {
                    at_most(depth, MAX_DEPTH, "levels of depth")?;
                    at_most(field.node.arguments.len(), MAX_ARGUMENTS, "arguments on one field")?;
                    if depth == 1 {
                        self.top_level.push(&field.node.response_key().node);
                        at_most(self.top_level.len(), MAX_TOP_LEVEL_FIELDS, "top-level fields")?;
                    }
                    self.visit(&field.node.selection_set.node, depth + 1, nesting + 1)?;
                }
                Selection::InlineFragment(fragment) => {
                    self.visit(&fragment.node.selection_set.node, depth, nesting + 1)?
                }
                Selection::FragmentSpread(spread) => {
                    let name = &spread.node.fragment_name.node;
                    self.used_fragments.insert(name);
                    if let Some(fragment) = self.document.fragments.get(name) {
                        self.visit(&fragment.node.selection_set.node, depth, nesting + 1)?;
                    }
                }
            }
        }
        Ok(())
    }
}
