//! Parsed queries, kept by their text. A site sends the same few again and again.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use async_graphql::{
    ServerError,
    parser::{
        parse_query,
        types::{ExecutableDocument, OperationType},
    },
};
use quick_cache::{Weighter, sync::Cache};

use super::{errors, limits};

const MAX_BYTES: u64 = 8 << 20;
/// A parsed field takes a few hundred bytes, and can be written in two.
const PARSED_BYTES_PER_BYTE: u64 = 128;

pub struct Documents(Cache<String, Arc<Document>, ByLength>);

/// A document whose text and shape are within the limits.
pub struct Document {
    pub parsed: ExecutableDocument,
    is_valid: AtomicBool,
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
        let parsed = parse_query(query).map_err(errors::syntax)?;
        limits::check_shape(&parsed).map_err(errors::whole_request)?;
        // A mutation may have a password in its text, which is not to be kept.
        let is_query = parsed.operations.iter().all(|(_, operation)| operation.node.ty == OperationType::Query);
        let document = Arc::new(Document { parsed, is_valid: AtomicBool::new(false) });
        if is_query {
            self.0.insert(query.into(), document.clone());
        }
        Ok(document)
    }
}

impl Document {
    /// Whether it has passed validation before.
    pub fn is_valid(&self) -> bool {
        self.is_valid.load(Relaxed)
    }

    pub fn mark_valid(&self) {
        self.is_valid.store(true, Relaxed);
    }
}
