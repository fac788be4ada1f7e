//! What the import of a site says at its end.

use std::collections::{BTreeMap, BTreeSet};

use super::shapes::Shapes;

#[derive(Default)]
pub struct Summary {
    pub(super) addresses: AddressCounts,
    pub(super) shapes: Shapes,
    /// The scheme and host that the suggested templates get.
    pub(super) origin: String,
    pub(super) files: u64,
    pub(super) files_left: u64,
    /// Markup that was not converted.
    pub(super) markup: Tally,
    /// Keys of front matter that stayed behind.
    pub(super) keys: Tally,
    /// What made posts drafts, since it may hide text from readers.
    pub(super) doubts: Tally,
    /// The e-mail addresses of the authors who cannot sign in yet.
    pub(super) authors: BTreeSet<String>,
}

#[derive(Default)]
pub struct AddressCounts {
    pub all: u64,
    pub staying: u64,
    pub redirecting: u64,
    pub listings: u64,
}

/// How often each name was met.
#[derive(Clone, Default)]
pub struct Tally(BTreeMap<String, u64>);

impl Tally {
    pub fn add(&mut self, names: impl IntoIterator<Item = String>) {
        names.into_iter().for_each(|name| *self.0.entry(name).or_default() += 1);
    }

    fn line(&self, label: &str) -> Option<String> {
        let each = Vec::from_iter(self.0.iter().map(|(name, count)| format!("{name} ({count})")));
        (!each.is_empty()).then(|| format!("{label}: {}", each.join(", ")))
    }
}

impl Summary {
    pub fn lines(&self, records: &str) -> Vec<String> {
        let (AddressCounts { all, staying, redirecting, listings }, mut lines) = (&self.addresses, Vec::new());
        if *all > 0 {
            let lost = all.saturating_sub(staying + redirecting + listings);
            lines.push(format!(
                "Of {all} addresses, {staying} stay as they are, {redirecting} redirect, \
                 {listings} are listings for the front end to make, and {lost} are lost."
            ));
        }
        if let Some([posts, pages]) = self.shapes.templates(&self.origin) {
            lines.push("These templates keep most addresses as they are:".into());
            lines.extend([format!("  PERENE_ARTICLE_URL='{posts}'"), format!("  PERENE_PAGE_URL='{pages}'")]);
        }
        lines.push(format!("{records}; {} files carried, {} not", self.files, self.files_left));
        lines.extend(self.markup.line("Left unconverted"));
        lines.extend(self.keys.line("Front matter that stayed behind, which --metadata KEY,KEY makes public"));
        lines.extend(self.doubts.line("Drafts since they may hide text, unless --allow NAME says that it is harmless"));
        if !self.authors.is_empty() {
            let all = Vec::from_iter(self.authors.iter().map(String::as_str)).join(", ");
            lines.push(format!("Authors who cannot sign in until an admin invites or enables them: {all}"));
        }
        lines
    }
}
