//! A tree leaves as Markdown or as a backup, and comes back as it was.

use std::sync::Arc;

use crate::support::*;

fn grown() -> Site {
    let site = Site::new();
    let admin = &site.admin;
    let [home, manual, hidden] = ["Welcome", "Manual", "Shop"].map(|title| admin.page(title, None));
    let [tools, care] = ["Tools", "Care"].map(|title| admin.page(title, Some(&manual)));
    for (title, parent) in [("Kettles", &tools), ("Tools", &care), ("About", &home), ("Hours", &hidden)] {
        admin.translate(&admin.page(title, Some(parent)), "fr", &format!("Les {title}"));
    }
    admin.translate(&manual, "fr", "Guide");
    admin.draft_page("Later", Some(&tools));
    admin.live_with(json!({ "title": "Lamps", "folder": "2019/05", "noindex": true }));
    admin.set_home(Some(&home)).and(admin.unpublish(&hidden)).unwrap();
    admin.rename(&hidden, "Takeover");
    admin.mutate("moveArticle", json!({ "id": care, "position": 1 }), "id").unwrap();
    admin.mutate("markFrontEndAddress", json!({ "address": "/en/archive" }), "").unwrap();
    site
}

fn shape(site: &Site) -> Vec<String> {
    let fields = "url status noindex parent { slug } children { slug } translations { slug folder slugIsCustom } slugHistory { oldSlug }";
    let all =
        site.admin.run(&format!("{{ articles(filter: {{status: [PUBLISHED, DRAFT]}}) {{ nodes {{ {fields} }} }} }}"));
    let mut all = Vec::from_iter(all.unwrap()["nodes"].as_array().unwrap().iter().map(Value::to_string));
    all.sort();
    all
}

#[test]
fn an_export_imports_back_to_the_same_tree() {
    let (site, other) = (grown(), Site::new());
    succeeds(site.command(&["export", "markdown", "out"]));
    let folder = site.database.folder.path().join("out");
    assert!(folder.join("fr/manual/tools/kettles.md").exists());
    let import = |site: &Site| succeeds(site.command(&["import", "markdown", folder.to_str().unwrap()]));
    import(&other);
    assert_eq!(shape(&other), shape(&site));
    for site in [&site, &other] {
        assert!(import(site).contains("0 created, 0 updated, 11 unchanged"));
    }
}

#[test]
fn a_backup_holds_the_tree_its_marks_and_its_earlier_templates() {
    let flags = &["--article-url=https://www.example.com/new/{locale}/{slug}"];
    let (site, database) = (grown().restart(flags, |_| ()), Arc::new(Database::new()));
    succeeds(site.command(&["backup", "site.backup"]));
    succeeds(perene(&database).arg("restore").arg(site.database.folder.path().join("site.backup")).output().unwrap());
    let other = Site::on(database, site.clock.clone(), flags);
    assert_eq!(shape(&other), shape(&site));
    assert_eq!(other.anyone.resolve("/en/manual/tools"), "MOVED /new/en/manual/tools");
    assert_eq!(other.admin.run("{ frontEndAddresses }").unwrap(), json!(["/en/archive"]));
}
