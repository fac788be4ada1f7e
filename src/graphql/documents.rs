//! Parsed queries, kept by their text. A site sends the same few again and again.

use std::sync::{Arc, PoisonError, RwLock};

use async_graphql::{
    Name, ServerError,
    parser::{
        parse_query,
        types::{ExecutableDocument, OperationType},
    },
};
use quick_cache::{Weighter, sync::Cache};

use super::{errors, escapes, limits};

const MAX_BYTES: u64 = 8 << 20;
/// A parsed field takes a few hundred bytes, and can be written in two.
const PARSED_BYTES_PER_BYTE: u64 = 128;

const MAX_VALID_USES: usize = 16;

pub struct Documents(Cache<String, Arc<Document>, ByLength>);

/// A document whose text and shape are within the limits.
pub struct Document {
    pub parsed: ExecutableDocument,
    /// The uses that passed validation, which depends on the operation that is run and on the omitted variables.
    valid_uses: RwLock<Vec<Use>>,
}

#[derive(PartialEq)]
pub struct Use {
    pub operation: Option<String>,
    pub omitted: Vec<Name>,
}

#[derive(Clone)]
struct ByLength;

impl Weighter<String, Arc<Document>> for ByLength {
    fn weight(&self, query: &String, _: &Arc<Document>) -> u64 {
        query.len() as u64 * PARSED_BYTES_PER_BYTE
    }
}

impl Documents {
    pub fn new() -> Self {
        Self(Cache::with_weighter(64, MAX_BYTES, ByLength))
    }

    pub fn get(&self, query: &str) -> Result<Arc<Document>, Box<ServerError>> {
        if let Some(document) = self.0.get(query) {
            return Ok(document);
        }
        limits::check_text(query).map_err(errors::whole_request)?;
        let respelled = escapes::respell(query);
        respelled.as_deref().map_or(Ok(()), limits::check_text).map_err(errors::whole_request)?;
        let parsed = parse_query(respelled.as_deref().unwrap_or(query)).map_err(errors::syntax)?;
        limits::check_shape(&parsed).map_err(errors::whole_request)?;
        // Mutations are not cached, since their text may hold a password.
        let is_query = parsed.operations.iter().all(|(_, operation)| operation.node.ty == OperationType::Query);
        let document = Arc::new(Document { parsed, valid_uses: RwLock::default() });
        if is_query {
            self.0.insert(query.into(), document.clone());
        }
        Ok(document)
    }
}

impl Document {
    /// Whether this use of the document has passed validation before.
    pub fn is_valid(&self, used: &Use) -> bool {
        self.valid_uses.read().unwrap_or_else(PoisonError::into_inner).contains(used)
    }

    pub fn mark_valid(&self, used: Use) {
        let mut uses = self.valid_uses.write().unwrap_or_else(PoisonError::into_inner);
        if uses.len() < MAX_VALID_USES && !uses.contains(&used) {
            uses.push(used);
        }
    }
}
