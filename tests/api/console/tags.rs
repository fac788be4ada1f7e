use super::{Page, sign_in};
use crate::support::*;

#[test]
fn an_editor_labels_renames_and_merges_tags() {
    let site = Site::new();
    site.admin.live_with(json!({ "title": "One", "tags": ["C#", "Bread"] }));
    let browser = sign_in(&site, ADMIN);
    let labelled = Page::open(&browser, "/admin/tags?tag=C%23").press("Save", &[("locale", "PT"), ("label", "Dó <b>")]);
    let other = Page::open(&browser, "/admin/tags?tag=C%23").press("Save", &[("locale", "pt"), ("label", "Outro")]);
    assert!(other.html.contains("has a name in pt already") && other.html.contains("Replace it"), "{}", other.html);
    let renamed = labelled.press("Rename", &[("to", "C & co")]);
    assert!(renamed.html.contains("c-sharp") && renamed.html.contains("Dó &#60;b"), "{}", renamed.html);
    renamed.press("Rename", &[("to", "bread")]).press("Merge them", &[]);
    assert_eq!(
        site.anyone.read("1", "tags { name label(locale: \"pt\") }")["tags"],
        json!([{ "name": "Bread", "label": "Dó <b>" }])
    );
}

#[test]
fn two_people_who_write_one_bio_overwrite_nothing_unseen() {
    let site = Site::new();
    let author = site.account("AUTHOR");
    let (id, own) = (author.live("One"), sign_in(&site, &author.email));
    let (mine, editors) = (
        Page::open(&own, "/admin/bios"),
        Page::open(&sign_in(&site, ADMIN), &format!("/admin/bios?account={}", author.id)),
    );
    editors.press("Save", &[("bio", "Theirs.")]);
    let refused = mine.press("Save", &[("bio", "Mine.")]);
    assert!(refused.says().contains("Theirs."), "{}", refused.says());
    refused.press("Save", &[]);
    assert_eq!(site.anyone.read(&id, "author { bio }")["author"]["bio"], "Mine.");
    assert_eq!(Page::open(&own, "/admin/bios?account=1").status, 403);
}
