use super::{assert_serves, at, import, write};
use crate::support::*;

pub fn item(id: u32, kind: &str, path: &str, title: &str, content: &str, more: &str) -> String {
    let name = path.trim_end_matches('/').rsplit('/').next().unwrap();
    format!(
        "<item><title><![CDATA[{title}]]></title><link>https://a.example{path}</link><wp:post_id>{id}</wp:post_id><wp:post_name>{name}</wp:post_name>\
         <wp:post_type>{kind}</wp:post_type><wp:status>publish</wp:status><content:encoded><![CDATA[{content}]]></content:encoded>{more}</item>\n"
    )
}

pub fn meta(key: &str, value: &str) -> String {
    format!("<wp:postmeta><wp:meta_key>{key}</wp:meta_key><wp:meta_value>{value}</wp:meta_value></wp:postmeta>")
}

pub fn export(items: &[String]) -> String {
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
    import(&site, &["wordpress", "a.xml", "--uploads=up", "--locale=en", "--flat"]);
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

fn attachment(id: u32, url: &str, more: &str) -> String {
    item(
        id,
        "attachment",
        &format!("/file-{id}/"),
        "File",
        "",
        &format!("<wp:attachment_url>{url}</wp:attachment_url>{more}"),
    )
}

#[test]
fn dated_and_nested_addresses_and_ids_in_feeds_stay_across_the_files_of_an_export() {
    let site = Site::with(&[
        "--cache-mb=0",
        "--article-url=https://www.example.com/{slug}/ pt-BR=https://www.example.com/br/{slug}/",
    ]);
    let term = r#"<wp:term><wp:term_taxonomy>language</wp:term_taxonomy><wp:term_slug>br</wp:term_slug>
        <wp:term_description>a:1:{s:6:"locale";s:5:"pt_BR";}</wp:term_description></wp:term>"#;
    let (group, under) = (r#"<category domain="post_translations" nicename="pll_a"/>"#, |order| {
        format!("<wp:post_parent>2</wp:post_parent><wp:menu_order>{order}</wp:menu_order>")
    });
    let sizes = meta("_wp_attachment_metadata", r#"a:1:{s:5:"large";a:1:{s:4:"file";s:9:"a-8x6.png";}}"#);
    let first = [
        item(1, "post", "//2020/05/tea/", "Tea", "A.", &format!("<guid>https://a.example/?p=1</guid>{group}")),
        item(2, "page", "/shop/", "Shop", "", ""),
        item(5, "page", "/", "Welcome", "B.", ""),
        attachment(9, "https://a.example/wp-content/uploads/a.png", &sizes),
    ];
    let second = [
        term.into(),
        item(3, "page", "/shop/faq/", "Questions", "C.", &under(2)),
        item(4, "page", "/shop/hours/", "Hours", "[gallery ids=\"9\"]", &(under(1) + &meta("_thumbnail_id", "9"))),
        item(
            6,
            "post",
            "/br/2020/05/cha/",
            "Chá",
            "D.",
            &format!(r#"<category domain="language" nicename="br"/>{group}"#),
        ),
        item(7, "post", "/fr/2020/06/the/", "Thé", "E.", ""),
        item(8, "post", "/it/servers/", "Servers", "F.", r#"<category domain="category" nicename="it">IT</category>"#),
    ];
    write(site.database.folder.path(), &[("1.xml", &export(&first)), ("2.xml", &export(&second)), ("up/a.png", "")]);
    for files in [&["1.xml"][..], &["2.xml"], &["1.xml", "2.xml"]] {
        import(&site, &[&["wordpress", "--uploads=up"], files].concat());
        assert_eq!(site.database.count("articles"), if files == ["1.xml"] { 3 } else { 7 });
    }
    for path in ["/", "/2020/05/tea/", "/br/2020/05/cha/", "/shop/faq/"] {
        assert_eq!(site.anyone.resolve(path), format!("CURRENT {path}"));
    }
    assert_eq!(site.anyone.whereabouts("tea"), "MOVED 2020/05/tea");
    assert_eq!(
        ["/fr/2020/06/the/", "/it/servers/"].map(|path| at(&site, path, "locale")["locale"].take()),
        ["fr", "de"]
    );
    assert_eq!(each(&at(&site, "/shop/", "children { title }")["children"], "/title"), ["Hours", "Questions"]);
    let hours = at(&site, "/shop/hours/", "body cover { url }");
    assert_eq!(hours["body"], format!("![]({})", text(&hours["cover"]["url"])));
    for path in ["/wp-content/uploads/a-8x6.png", "/file-9/"] {
        assert_eq!(site.anyone.resolve(path), format!("MOVED {}", text(&hours["cover"]["url"])));
    }
    assert!(site.anyone.get("/feeds/de.xml").body.contains("<entry><id>https://a.example/?p=1</id>"));
}

#[test]
fn pictures_come_from_wordpress_com_and_from_behind_jetpack() {
    let site = Site::new();
    let content = "<img src=\"https://garden.files.wordpress.com/2020/a.png?w=300\">\n\n\
        <img src=\"https://i1.wp.com/a.example/wp-content/uploads/2020/a.png?ssl=1\">\n\nOne<br />\nTwo\n\n[python]\nif a:\n    b()\n[/python]";
    let items = [
        item(1, "post", "/tea/", "Tea", content, ""),
        attachment(2, "https://garden.files.wordpress.com/2020/a.png", ""),
    ];
    write(site.database.folder.path(), &[("a.xml", &export(&items)), ("up/2020/a.png", "")]);
    import(&site, &["wordpress", "a.xml", "--uploads=up"]);
    let body = text(&site.admin.read_by_slug("tea", "body")["body"]);
    assert!(
        body.matches("https://lk.example.com/media/").count() == 2
            && body.ends_with("One<br>Two\n\n```python\nif a:\n    b()\n```"),
        "{body}"
    );
}
