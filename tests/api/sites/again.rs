//! A site that changes between two runs of its import.

use std::time::Duration;

use super::{import, imported, write};
use crate::support::*;

fn import_again(site: &Site, files: &[(&str, &str)]) -> String {
    write(&site.database.folder.path().join("site"), files);
    import(site, &["markdown", "site"])
}

fn locales(client: &Client, field: &str) -> Vec<String> {
    each(&client.read_by_slug("tea", &format!("{field} {{ locale }}"))[field], "/locale")
}

#[test]
fn a_translation_that_becomes_a_draft_leaves_the_cache_and_comes_back_without_its_staged_copy() {
    let site = Site::new();
    import_again(&site, &[("en/tea.md", "Tea"), ("fr/tea.md", "Thé")]);
    eventually(|| locales(&site.anyone, "translations"), ["en", "fr"]);
    import_again(&site, &[("fr/tea.md", "Thé|draft: true|Words.")]);
    eventually(|| locales(&site.anyone, "translations"), ["en"]);

    let public = || site.admin.read_by_slug("tea", "updatedAt");
    let before = public();
    import_again(&site, &[("fr/tea.md", "Thé|draft: true|Other words.")]);
    assert_eq!(public(), before, "readers notice nothing of a staged text");

    import_again(&site, &[("fr/tea.md", "Thé")]);
    assert_eq!(locales(&site.admin, "translations"), ["en", "fr"]);
    assert_eq!(locales(&site.admin, "stagedTranslations"), [""; 0]);
}

#[test]
fn a_text_that_appears_at_its_time_is_no_edit() {
    let hour = Duration::from_secs(3600);
    let later = format!("Thé|date: {}|Words.", after(hour));
    let (site, _) = imported(&[("en/tea.md", "Tea"), ("fr/tea.md", &later)]);
    site.clock.advance(2 * hour);
    eventually(|| locales(&site.anyone, "translations"), ["en", "fr"]);
    let said = import_again(&site, &[("en/tea.md", "Green tea"), ("fr/tea.md", "Thé")]);
    assert!(said.contains("0 created, 1 updated"), "{said}");
}

#[test]
fn metadata_that_a_generator_would_obey_hides_nothing_after_an_export() {
    let (site, other) = (Site::new(), Site::new());
    let metadata = json!({ "unlisted": true, "headless": true, "unpublishDate": "2001-01-01" });
    site.admin.live_with(json!({ "title": "Tea", "metadata": metadata }));
    succeeds(site.command(&["export", "markdown", "out"]));
    import(&other, &["markdown", site.database.folder.path().join("out").to_str().unwrap()]);
    assert_eq!(
        other.admin.read_by_slug("tea", "status metadata"),
        json!({ "status": "PUBLISHED", "metadata": metadata })
    );
}
