use crate::{
    console::{Page, sign_in},
    support::*,
};

#[test]
fn a_move_or_a_rename_first_says_how_many_addresses_change() {
    let site = Site::new();
    let (admin, browser) = (&site.admin, sign_in(&site, ADMIN));
    let [guides, _] = ["Guides", "Reference"].map(|title| admin.page(title, None));
    admin.translate(&admin.page("<Icons>", Some(&guides)), "fr", "Icônes");
    let open = |path: &str| Page::open(&browser, &format!("/admin/{path}"));
    assert!(!open("pages").html.contains("Icons") && open("pages/branch?parent=1").html.contains("&#60;Icons&#62;"));

    let asked = open("pages?move=1").press("Move", &[("parentId", "Reference")]);
    assert_eq!(asked.says(), "Moving “Guides” changes public addresses: 3. The old ones will redirect.");
    assert_eq!(admin.slug("3"), "guides/icons");
    assert_eq!(asked.press("Move it", &[]).says(), "“Guides” was moved. It is at reference/guides.");

    assert_eq!(open("address?article=1&locale=en&title=How+to").html, "https://www.example.com/en/reference/how-to");
    let asked = open("articles/1/en").press("Update the live article", &[("title", "How to")]);
    assert_eq!(asked.says(), "Public addresses below this page change with its own: 2. The old ones will redirect.");
    asked.press("Change the addresses", &[]);
    open("articles/2/en").press("Make this the home page", &[]).press("Make it the home page", &[]);
    assert_eq!(site.anyone.resolve("/fr/guides/icones"), "MOVED /fr/how-to/icones");
}

#[test]
fn broken_links_has_lost_addresses_and_deleted_pictures_but_not_the_front_ends_own() {
    let site = Site::new();
    let (admin, browser) = (&site.admin, sign_in(&site, ADMIN));
    admin.page("Icons", Some(&admin.page("Guides", None)));
    let picture = text(&admin.upload("a.png", include_bytes!("../media/pictures/palette.png")).json()["url"]);
    admin.mutate("deleteMedia", json!({ "id": 1 }), "").unwrap();
    let lost = ["/en/guides/lost", "/2018/03/lost-post.html", "/en/archive", "/en/tags/tea", &picture];
    let body: String = lost
        .iter()
        .chain(&["/en/guides/icons", "/en/", "https://example.org/a"])
        .map(|url| format!("[a]({url}) "))
        .collect();
    admin.live_with(json!({ "title": "Source", "body": body }));
    let listed = || {
        let all = each(&admin.run("{ brokenLinks { nodes { href } } }").unwrap()["nodes"], "/href");
        (all.len(), lost.map(|url| all.contains(&url.into())))
    };
    assert_eq!(listed(), (5, [true; 5]));
    for address in ["/en/archive", "/en/tags/*"] {
        Page::open(&browser, "/admin/broken-links").press("Add", &[("address", address)]);
    }
    assert_eq!(listed(), (3, [true, true, false, false, true]));
}

#[test]
fn correcting_a_redirects_old_address_replaces_it_and_a_dead_target_is_questioned() {
    let site = Site::new();
    let browser = sign_in(&site, ADMIN);
    site.admin.redirect("/odl", &site.admin.live("Lamps")).unwrap();
    Page::open(&browser, "/admin/redirects?edit=/odl").press("Save", &[("from", "/old")]);
    assert_eq!(["/odl", "/old"].map(|url| site.anyone.resolve(url)), ["null", "MOVED /en/lamps"]);
    let asked = Page::open(&browser, "/admin/redirects").press("Save", &[("from", "/a"), ("to", "/en/lmaps")]);
    assert!(asked.says().starts_with("Perene knows nothing at /en/lmaps."), "{}", asked.says());
    asked.press("Save it all the same", &[]);
    assert_eq!(site.anyone.resolve("/a"), "MOVED /en/lmaps");
}
