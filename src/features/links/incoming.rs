//! A link as another shortener describes it.

use crate::domain::Time;

#[derive(Clone)]
pub struct IncomingLink {
    /// The domain, in the form that the links table stores.
    pub domain: String,
    pub code: String,
    pub campaign: String,
    pub destination: String,
    pub label: String,
    pub clicks: i64,
    pub active: bool,
    pub forward_utm: bool,
    pub created_at: Option<Time>,
    pub expires_at: Option<Time>,
}
