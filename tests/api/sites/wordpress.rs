use super::{assert_serves, at, import, write};
use crate::support::*;

fn item(id: u32, kind: &str, path: &str, title: &str, content: &str, more: &str) -> String {
    let name = path.trim_end_matches('/').rsplit('/').next().unwrap();
    format!(
        "<item><title><![CDATA[{title}]]></title><link>https://a.example{path}</link><wp:post_id>{id}</wp:post_id><wp:post_name>{name}</wp:post_name>\
         <wp:post_type>{kind}</wp:post_type><wp:status>publish</wp:status><content:encoded><![CDATA[{content}]]></content:encoded>{more}</item>\n"
    )
}

fn meta(key: &str, value: &str) -> String {
    format!("<wp:postmeta><wp:meta_key>{key}</wp:meta_key><wp:meta_value>{value}</wp:meta_value></wp:postmeta>")
}

fn export(items: &[String]) -> String {
    format!("<rss><channel><link>https://a.example</link><language>de</language>\n{}</channel></rss>", items.concat())
}

#[test]
fn languages_addresses_pictures_and_footnotes_come_along() {
    let site = Site::with(&["--cache-mb=0"]);
    let language = |tag| {
        format!(
            r#"<category domain="language" nicename="{tag}"/><category domain="post_translations" nicename="pll_a"/>"#
        )
    };
    let content = "[caption]<img src=\"/wp-content/uploads/a/pot-30x20.png\"> A pot[/caption]\n\n[code lang=\"c\"]\na<b>\n\nc\n[/code]\n\n\
        https://youtu.be/abc\n\nSee<sup data-fn=\"n\"><a>1</a></sup> <a href=\"https://a.example/?p=3\">it</a>.";
    let more = [
        language("en"),
        meta("_thumbnail_id", "9"),
        meta("_wp_old_date", "2018-01-02"),
        meta("footnotes", r#"[{"id":"n","content":"A note."}]"#),
    ];
    let items = [
        item(1, "post", "/2019/05/pots/", "Clay <em>pots</em>", content, &more.concat()),
        item(2, "post", "/ja/%e5%a3%ba%e3%80%81%e7%9a%bf/", "壺", "\u{fffd}", &language("ja")),
        item(3, "page", "/shop/help/", "Shop help", "A.", ""),
        item(4, "page", "/help/", "Help", "B.", ""),
        item(
            9,
            "attachment",
            "/pot/",
            "Pot",
            "",
            "<wp:attachment_url>https://a.example/wp-content/uploads/a/pot.png</wp:attachment_url>",
        ),
    ];
    write(site.database.folder.path(), &[("a.xml", &export(&items)), ("up/a/pot.png", "")]);
    import(&site, &["wordpress", "a.xml", "--uploads=up", "--locale=en"]);
    let pots = ["/2019/05/pots/", "/2018/01/pots/", "/?p=1"].map(|address| (address, "Clay pots"));
    assert_serves(
        &site,
        &[&pots[..], &[("/ja/壺、皿/", "壺"), ("/shop/help/", "Shop help"), ("/?page_id=4", "Help")]].concat(),
    );
    assert_eq!(at(&site, "/help/", "slug kind locale"), json!({ "slug": "help", "kind": "PAGE", "locale": "en" }));
    let pots = at(&site, "/?p=1", "body cover { url } translations { locale }");
    assert_eq!(each(&pots["translations"], "/locale"), ["en", "ja"]);
    let cover = text(&pots["cover"]["url"]);
    for part in [
        &cover,
        "A pot</figcaption>",
        "```c\na<b>\n\nc\n```",
        "youtube.com/embed/abc",
        "See[^1] [it](https://www.example.com/en/shop-help)",
        "[^1]: A note.",
    ] {
        assert!(text(&pots["body"]).contains(part), "{part} in {pots}");
    }
    assert_eq!(site.anyone.resolve("/wp-content/uploads/a/pot-30x20.png"), format!("MOVED {cover}"));
}

#[test]
fn a_post_with_a_bad_byte_fails_alone() {
    let site = Site::new();
    let items = [(1, "Good"), (2, "Bad~"), (3, "Odd \u{fffd}")]
        .map(|(id, title)| item(id, "post", &format!("/p{id}/"), title, "A.", ""));
    let bytes: Vec<_> = export(&items).bytes().map(|byte| if byte == b'~' { 0xe9 } else { byte }).collect();
    std::fs::write(site.database.folder.path().join("a.xml"), bytes).unwrap();
    assert_eq!(
        fails(site.command(&["import", "wordpress", "a.xml"])),
        "a.xml:3: failed: This post has bytes that are not UTF-8.\n"
    );
    assert_eq!(site.database.count("articles"), 2);
}
