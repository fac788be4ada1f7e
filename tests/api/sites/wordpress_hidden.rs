//! What WordPress might have hidden is not published, and its guests of long ago get no way in.

use super::{
    import,
    wordpress::{export, item, meta},
    write,
};
use crate::support::*;

fn imported(items: &[String], flags: &[&str]) -> (Site, String) {
    let site = Site::with(&["--cache-mb=0"]);
    write(site.database.folder.path(), &[("a.xml", &export(items))]);
    let said = import(&site, &[&["wordpress", "a.xml"], flags].concat());
    (site, said)
}

#[test]
fn hidden_blocks_are_dropped_and_a_post_that_may_hide_text_is_a_draft() {
    let post =
        |id, title: &str, content: &str, more: &str| item(id, "post", &format!("/{title}/"), title, content, more);
    let open = r#"<!-- wp:group {"metadata":{"blockVisibility":false}} --><!-- wp:x/y --><p>SECRET</p><!-- /wp:x/y --><!-- /wp:group -->
        <!-- wp:block {"ref":8} /--><!-- wp:block {"ref":9,"content":{"Price":{"content":"90 euros"}}} /--><!-- SECRET --><p>[sic]</p>"#;
    let price = r#"<!-- wp:paragraph {"metadata":{"name":"Price","bindings":{"__default":{}}}} --><p>0 euros</p><!-- /wp:paragraph -->"#;
    let items = [
        post(1, "open", open, &meta("_jetpack_newsletter_access", "everybody")),
        post(2, "paywall", "<!-- wp:jetpack/paywall /--><p>SECRET</p>", ""),
        post(3, "paid", "SECRET", &meta("_jetpack_newsletter_access", "paid_subscribers")),
        post(4, "members", "[row][restrict level=2]SECRET[/restrict][/row]", ""),
        post(5, "columns", "[one_half]Left.[/one_half] [sic]", ""),
        post(6, "tabs", "<!-- wp:shop/tabs --><p>Tab.</p><!-- /wp:shop/tabs -->", ""),
        item(8, "wp_block", "/a/", "A", "<p>SECRET</p>", "").replace(">publish<", ">private<"),
        item(9, "wp_block", "/b/", "B", price, ""),
    ];
    let bodies = |site: &Site| each(&site.anyone.run("{ articles { nodes { body } } }").unwrap()["nodes"], "/body");
    let (site, said) = imported(&items, &[]);
    assert_eq!(bodies(&site), ["90 euros\n\n\\[sic\\]"]);
    assert!(
        said.contains(
            "_jetpack_newsletter_access (1), jetpack/paywall (1), one_half (1), restrict (1), row (1), shop/tabs (1)"
        ),
        "{said}"
    );
    let (site, _) = imported(&items, &["--allow=one_*,row,*/*", "--allow=_*"]);
    let mut all = bodies(&site);
    all.sort();
    assert_eq!(all[1..], ["Left. \\[sic\\]", "Tab."]);
}

#[test]
fn an_imported_author_is_disabled_until_an_admin_invites_or_enables_them() {
    let by = |id, login: &str| {
        item(id, "post", &format!("/{login}/"), login, "A.", &format!("<dc:creator>{login}</dc:creator>"))
    };
    let (site, said) = imported(&[by(1, "ann"), by(2, "bob"), by(3, "cy")], &[]);
    assert!(
        said.contains("enables them: ann@wordpress.invalid, bob@wordpress.invalid, cy@wordpress.invalid"),
        "{said}"
    );
    let disabled = || site.database.column("SELECT name FROM accounts WHERE disabled ORDER BY name");
    assert_eq!(disabled(), ["ann", "bob", "cy"]);
    site.admin.mutate("createPasswordLink", json!({ "accountId": 2 }), "url").unwrap();
    succeeds(site.command(&["account", "enable", "bob@wordpress.invalid"]));
    assert_eq!(disabled(), ["cy"]);
    site.admin.update_account("2", json!({ "disabled": true })).unwrap();
    assert_eq!(site.admin.mutate("createPasswordLink", json!({ "accountId": 2 }), "url").code(), INVALID);
}

#[test]
fn the_upgrade_disables_the_authors_of_earlier_imports_who_never_signed_in() {
    let by = |id, login: &str| {
        item(id, "post", &format!("/{login}/"), login, "A.", &format!("<dc:creator>{login}</dc:creator>"))
    };
    let (site, _) = imported(&[by(1, "ann"), by(2, "bob")], &[]);
    site.admin.mutate("createPasswordLink", json!({ "accountId": 3 }), "url").unwrap();
    site.admin
        .run(r#"mutation { createAccount(input: {email: "new@example.com", name: "new", role: AUTHOR}) { id } }"#)
        .unwrap();
    site.database.execute("UPDATE accounts SET disabled = FALSE, awaits_invitation = FALSE");
    let migration = include_str!("../../../migration/src/0029_moving_in.sql");
    site.database.execute(&migration[migration.find("UPDATE accounts").unwrap()..]);
    assert_eq!(site.database.column("SELECT name FROM accounts WHERE disabled AND awaits_invitation"), ["ann"]);
}
