use super::{Page, sign_in};
use crate::support::*;

#[test]
fn an_editor_adds_finds_tries_changes_and_removes_a_redirect() {
    let site = Site::new();
    let (_, browser) = (site.admin.live("Lamps"), sign_in(&site, ADMIN));
    let open = |query: &str| Page::open(&browser, &format!("/admin/redirects{query}"));
    assert_eq!(
        open("").press("Save", &[("from", "/古い/<b>"), ("articleId", "Lamps")]).says(),
        "The redirect from /古い/<b> was saved."
    );
    assert!(
        open("?q=古い").html.contains("Lamps")
            && !open("?q=new").html.contains("Lamps")
            && !open("").html.contains("<b>")
    );
    let tried = open("?try=/古い/<B>/").html;
    assert!(
        tried.contains("It redirects to https://www.example.com/en/lamps (301).") && tried.contains("matches."),
        "{tried}"
    );

    let (mine, theirs) = (open("?edit=/古い/<b>"), open("?edit=/古い/<b>"));
    assert_eq!(mine.value("articleId"), "lamps");
    theirs
        .press("Save", &[("articleId", ""), ("to", "/theirs"), ("temporary", "on")])
        .press("Save it all the same", &[]);
    assert_eq!(site.anyone.resolve("/古い/<b>"), "FOUND /theirs");
    let asked = mine.press("Save", &[("articleId", ""), ("gone", "on")]);
    assert!(asked.says().contains("has a redirect already: /theirs"), "{}", asked.says());
    asked.press("Replace it", &[]);
    assert_eq!(site.anyone.resolve("/古い/<b>"), "GONE");
    open("").press("Remove", &[]).press("Remove", &[]);
    assert_eq!(site.anyone.resolve("/古い/<b>"), "null");
    assert_eq!(Page::open(&sign_in(&site, &site.account("AUTHOR").email), "/admin/redirects").status, 403);
}

#[test]
fn the_articles_that_link_to_one_are_shown_before_it_goes_and_their_links_afterwards() {
    let site = Site::new();
    let (_, browser) = (site.admin.live("Target"), sign_in(&site, ADMIN));
    site.admin.live_with(json!({ "title": "Source", "body": "[a](/en/target)" }));
    let (editor, link) = (Page::open(&browser, "/admin/articles/1/en"), "href=\"/admin/articles/2/en");
    let asked = editor.press("Unpublish", &[]);
    assert!(asked.html.contains(link) && editor.press("Delete article", &[]).html.contains(link));
    assert!(!Page::open(&browser, "/admin/broken-links").html.contains(link));
    asked.press("Unpublish", &[]).press("Save draft", &[("kind", "page")]);
    assert!(Page::open(&browser, "/admin/broken-links").html.contains(link));
    assert_eq!(site.admin.read("1", "kind status"), json!({ "kind": "PAGE", "status": "DRAFT" }));
}
