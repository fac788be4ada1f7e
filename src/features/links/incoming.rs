//! A link as another shortener describes it, and the limits that an importer must fit it to.

use crate::domain::Time;

pub const MAX_LABEL_CHARS: usize = 200;
pub const MAX_CAMPAIGN_CHARS: usize = 100;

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
