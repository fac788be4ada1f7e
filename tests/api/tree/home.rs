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
