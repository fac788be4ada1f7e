//! An import does no more than its `--author` could.

use super::{import, write};
use crate::support::*;

#[test]
fn what_the_account_could_only_stage_is_staged() {
    let site = Site::with(&["--cache-mb=0"]);
    let (junior, folder) =
        (site.account_with("AUTHOR", json!({ "mayPublish": false })), site.database.folder.path().join("site"));
    let as_junior = ["markdown", "site", "--author", &junior.email];
    write(&folder, &[("tea.md", "Tea|aliases: [/old/]|First.")]);
    import(&site, &as_junior);
    assert_eq!((site.anyone.article("1"), site.database.count("redirects")), (NULL, 0));

    import(&site, &["markdown", "site"]);
    write(&folder, &[("tea.md", "Tea||Second.")]);
    assert!(import(&site, &as_junior).contains("Its changes are staged"));
    assert_eq!(
        site.admin.read("1", "status body stagedTranslations { body }"),
        json!({ "status": "PUBLISHED", "body": "First.", "stagedTranslations": [{ "body": "Second." }] })
    );
    for (role, cause) in [("AUTHOR", "tea.md:1: failed"), ("READER", "An import acts with the rights of")] {
        let said = fails(site.command(&["import", "markdown", "site", "--author", &site.account(role).email]));
        assert!(said.contains(cause), "{said}");
    }
}
