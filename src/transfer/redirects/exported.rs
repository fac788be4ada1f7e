//! A redirect as each format of an export gets it.

use crate::domain::SiteUrl;

pub struct Exported {
    pub from: SiteUrl,
    /// The target, including its host.
    pub to: Option<SiteUrl>,
    pub status: u16,
}
