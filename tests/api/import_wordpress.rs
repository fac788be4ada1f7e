use std::fs;

use crate::support::*;

const EXPORT: &str = include_str!("cases/wordpress.xml");

fn import(site: &Site, xml: &str) -> std::process::Output {
    fs::write(site.database.folder.path().join("site.xml"), xml).unwrap();
    site.command(&["import", "wordpress", "site.xml"])
}

#[test]
fn posts_keep_their_text_state_author_and_every_address() {
    let site = Site::new();
    assert!(succeeds(import(&site, EXPORT)).contains("7 created, 0 updated, 0 unchanged, 3 skipped, 0 failed"));
    let classic =
        site.admin.read_by_slug("ψωμί", "slug locale title summary publishedAt author { name } tags { name } html");
    let expected = json!({
        "slug": "pao", "locale": "pt-BR", "title": "Pão & queijo’s <3", "summary": "Curto & bom", "publishedAt": "2020-03-04T05:06:07.000Z",
        "author": { "name": "Ana & Co" }, "tags": [{ "name": "Pães & bolos" }, { "name": "rápido" }],
        "html": "<p>Um *dois*<br>três <strong>quatro</strong> ]]&gt;</p>\n<h2 id=\"modo\">Modo</h2>\n<p>[gallery ids=\"1\"]</p>\n\
                 <pre><code>a\n\n  b\n</code></pre>\n",
    });
    assert_eq!(classic, expected);
    assert_eq!(
        site.admin.read_by_slug("сыр", "slug title body"),
        json!({ "slug": "syr", "title": "сыр", "body": "Bloco." })
    );
    assert_eq!(site.admin.read_by_slug("vazio", "status html"), json!({ "status": "SCHEDULED", "html": "" }));
    assert_eq!(
        site.admin.read_by_slug("rascunho", "status publishedAt"),
        json!({ "status": "DRAFT", "publishedAt": null })
    );
    assert_eq!(
        ["senha", "sobre", "sobre-2"].map(|slug| site.anyone.whereabouts(slug)),
        ["null", "CURRENT sobre", "null"]
    );
    assert_eq!(site.admin.read_by_slug("sobre-2", "title")["title"], "Sobre, privado");
    let sign_in = site.anyone.mutate("signIn", json!({ "email": "ana@example.com", "password": "" }), "token");
    assert_eq!(sign_in.code(), "UNAUTHENTICATED");
    assert!(succeeds(import(&site, &EXPORT.replace('\n', "\r\n"))).contains("0 created, 0 updated, 7 unchanged"));
}

#[test]
fn a_file_that_is_cut_off_or_no_export_says_so() {
    let site = Site::new();
    assert!(fails(import(&site, "<html><body><p>Hello</p></body></html>")).contains("not a WordPress export"));
    let cut = &EXPORT[..EXPORT.find("Bloco.").unwrap()];
    assert!(fails(import(&site, cut)).contains(&format!("site.xml:{}: failed", cut.lines().count() - 1)));
    assert_eq!(site.admin.titles(json!({})).len(), 1);
}

#[test]
fn reusable_blocks_are_filled_in_and_a_derived_slug_takes_no_other_posts_address() {
    let site = Site::new();
    let item = |id, kind, name, content| {
        format!(
            "<item><title>Post {id}</title><wp:post_id>{id}</wp:post_id><wp:post_type>{kind}</wp:post_type><wp:status>publish</wp:status>\
             <wp:post_name>{name}</wp:post_name><content:encoded><![CDATA[{content}]]></content:encoded></item>"
        )
    };
    let items = [
        item(1, "post", "my_post", r#"<!-- wp:block {"ref":3} /-->"#),
        item(2, "post", "my-post", "Plain."),
        item(3, "wp_block", "outer", r#"<!-- wp:block {"ref":4} /-->"#),
        item(4, "wp_block", "shared", "<!-- wp:paragraph --><p>Shared.</p><!-- /wp:paragraph -->"),
    ];
    succeeds(import(&site, &format!("<rss><channel>{}</channel></rss>", items.concat())));
    assert_eq!(
        ["my_post", "my-post"].map(|slug| text(&site.admin.read_by_slug(slug, "title")["title"])),
        ["Post 1", "Post 2"]
    );
    let body = text(&site.admin.read_by_slug("my_post", "body")["body"]);
    assert_eq!(body, "Shared.");
}

#[test]
fn an_old_slug_replaces_the_slug_and_not_the_ending_of_an_address() {
    let site = Site::new();
    let item = "<item><title>HTML</title><link>https://old.example/2020/html.html</link><wp:post_type>post</wp:post_type>\
        <wp:status>publish</wp:status><wp:post_name>html</wp:post_name><content:encoded>Text.</content:encoded>\
        <wp:postmeta><wp:meta_key>_wp_old_slug</wp:meta_key><wp:meta_value>markup</wp:meta_value></wp:postmeta></item>";
    succeeds(import(&site, &format!("<rss><channel>{item}</channel></rss>")));
    assert_eq!(site.admin.resolve("/2020/markup.html"), site.admin.resolve("/2020/html.html"));
    assert!(site.admin.resolve("/2020/markup.html").starts_with("MOVED"));
}
