//! The home page, and templates that change.

use crate::support::*;

#[test]
fn the_home_page_is_at_the_root_of_each_language() {
    let site = Site::new();
    let Site { admin, anyone, .. } = &site;
    let home = admin.page("Welcome", None);
    let about = admin.page("About", Some(&home));
    admin.translate(&home, "fr", "Bienvenue");
    admin.redirect("/en", "/elsewhere").unwrap();
    assert_eq!(site.account("AUTHOR").set_home(Some(&home)).code(), "FORBIDDEN");
    assert_eq!([&about, &admin.live("Post")].map(|id| admin.set_home(Some(id)).code()), [INVALID; 2]);
    assert_eq!(admin.set_home(Some(&home)).unwrap()["url"], "https://www.example.com/en/");
    admin.redirect("/en/?p=12", &about).unwrap();
    for (url, answer) in [
        ("/en", "CURRENT /en/"),
        ("/en/welcome", "FOUND /en/"),
        ("/", "FOUND /fr/"),
        ("/en/?p=12", "MOVED /en/about"),
        ("/en/welcome/about", "MOVED /en/about"),
        ("/xx/", "null"),
    ] {
        assert_eq!(anyone.resolve_in(url, (url == "/").then_some("fr")), answer, "{url}");
    }
    assert_eq!(anyone.run(r#"{ home(locale: "fr") { title } }"#).unwrap()["title"], "Bienvenue");
    assert_eq!(admin.set_home(None).unwrap(), NULL);
    assert_eq!(["/en", "/en/about"].map(|url| anyone.resolve(url)), ["MOVED /elsewhere", "MOVED /en/welcome/about"]);
}

#[test]
fn a_new_template_keeps_the_old_addresses_and_commands_recall_it() {
    let site = Site::new();
    site.admin.rename(&site.admin.live("Tides"), "Tide tables");
    let site = site.restart(&["--article-url=https://www.example.com/news/{slug}/"], |_| ());
    let site = site.restart(&["--article-url=https://www.example.com/blog/{slug}.html"], |_| ());
    let old = ["/en/tides", "/en/tide-tables", "/news/tide-tables/"];
    assert_eq!(old.map(|url| site.anyone.resolve(url)), ["MOVED /blog/tide-tables.html"; 3]);
    succeeds(site.command(&["export", "redirects", "out.csv", "--format=csv"]));
    let file = std::fs::read_to_string(site.database.folder.path().join("out.csv")).unwrap();
    for url in old {
        assert!(file.contains(&format!(r#""{url}","/blog/tide-tables.html""#)), "{url} in {file}");
    }
    let unknown = perene(&site.database).env("PERENE_ARTICLE_URL", "https://a.example/{year}/{slug}").output().unwrap();
    assert!(!unknown.status.success() && String::from_utf8_lossy(&unknown.stderr).contains("{year} is no placeholder"));
}

#[test]
fn the_home_pages_addresses_outlive_a_new_template_and_a_merge() {
    let site = Site::new();
    let [home, heir] = ["Welcome", "Start"].map(|title| site.admin.page(title, None));
    site.admin.set_home(Some(&home)).unwrap();
    let site = site.restart(&["--article-url=https://www.example.com/site/{locale}/{slug}"], |_| ());
    let listed = site.anyone.query("redirects", json!({}), "nodes { from }").unwrap();
    assert!(each(&listed["nodes"], "/from").contains(&"/en/".into()), "{listed}");
    site.admin.delete(&home, Some(&heir)).unwrap();
    assert_eq!(site.anyone.resolve("/site/en/"), "FOUND /site/en/start");
}

#[test]
fn templates_that_would_give_two_articles_one_address_stop_the_start() {
    let site = Site::new();
    site.admin.page("Tea", Some(&site.admin.page("Blog", None)));
    site.admin.live("Tea");
    let templates =
        [("PERENE_ARTICLE_URL", "https://a.example/blog/{slug}"), ("PERENE_PAGE_URL", "https://a.example/{slug}")];
    let said = fails(perene(&site.database).envs(templates).output().unwrap());
    assert!(said.contains("2 and 3 would share https://a.example/blog/tea"), "{said}");
}

#[test]
fn a_draft_shows_no_working_title_of_a_parent_that_was_public() {
    let site = Site::new();
    let (parent, author) = (site.admin.page("Store", None), site.account("AUTHOR"));
    let child = author.draft_page("Kid", Some(&parent));
    site.admin.unpublish(&parent).unwrap();
    site.admin.rename(&parent, "Merger");
    assert_eq!(author.slug(&child), "store/kid");
    site.admin.publish(&parent).unwrap();
    assert_eq!(author.slug(&child), "merger/kid");
}
