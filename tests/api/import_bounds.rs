//! An importer takes time and memory in proportion to its input, and a record past a limit fails alone, by name.

use std::{fs, process::Output};

use crate::support::*;

const TOO_DEEP: &str = "Its HTML is nested too deep, or leaves too many tags open.";
const TOO_LONG: &str = "It is longer than 256 KiB.";

/// Imports the file or folder `in`.
fn import(site: &Site, format: &str, files: &[(&str, String)]) -> Output {
    for (name, content) in files {
        let path = site.database.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let flags: &[&str] = if format == "markdown" { &["--unchecked", "--flat"] } else { &[] };
    site.command(
        &["import", format, "in", "--article-url=https://www.example.com/{locale}/{slug}"]
            .into_iter()
            .chain(flags.iter().copied())
            .collect::<Vec<_>>(),
    )
}

/// Each as its place and its cause.
fn failures(output: Output) -> Vec<String> {
    let said = fails(output);
    said.lines().filter(|line| line.contains(": failed: ")).map(|line| line.replace(" failed:", "")).collect()
}

fn body(site: &Site, slug: &str) -> String {
    text(&site.admin.read_by_slug(slug, "body")["body"])
}

fn numbered(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

fn item(id: usize, kind: &str, content: &str, more: &str) -> String {
    format!(
        "<item>{more}<title>P{id}</title><wp:post_id>{id}</wp:post_id><wp:post_type>{kind}</wp:post_type>\
         <wp:status>publish</wp:status><content:encoded><![CDATA[{content}]]></content:encoded></item>\n"
    )
}

fn post(id: usize, content: &str) -> String {
    item(id, "post", content, "")
}

fn meta(key: &str, value: &str) -> String {
    format!("<wp:postmeta><wp:meta_key>{key}</wp:meta_key><wp:meta_value>{value}</wp:meta_value></wp:postmeta>")
}

/// Each item is on the line of its number.
fn wordpress(site: &Site, items: &[String]) -> Output {
    import(site, "wordpress", &[("in", format!("<rss><channel>{}</channel></rss>", items.concat()))])
}

#[test]
fn a_post_whose_emphasis_is_never_closed_keeps_its_words() {
    let site = Site::new();
    let lines = |count, between: &str| numbered(count, |at| format!("<b>Name<b>: text {at}{between}"));
    let mixed = "<b><i><strong><em>:<!-- </b></i></strong></em> -->".repeat(30) + "end";
    let posts = [lines(15, "\n"), lines(2000, "\n"), lines(2000, "\n\n"), mixed];
    succeeds(wordpress(&site, &Vec::from_iter((1..).zip(&posts).map(|(id, content)| post(id, content)))));
    for (slug, count) in [("p1", 15), ("p2", 2000)] {
        let words: Vec<_> = (0..count).map(|at| format!("Name: text {at}")).collect();
        assert_eq!(body(&site, slug), format!("**{}**", words.join("<br>")));
    }
    assert_eq!(body(&site, "p3").matches("Name: text").count(), 2000);
    assert!(body(&site, "p4").contains("end"));
}

#[test]
fn a_post_past_a_limit_fails_alone() {
    let site = Site::new();
    let link = "<link>https://a.example/2020/01/02/p7/</link>".to_owned();
    let old = numbered(500, |at| meta("_wp_old_slug", &format!("s{at}")) + &meta("_wp_old_date", "2019-01-01"));
    let items = [
        post(1, &"<span>".repeat(20_000)),
        post(2, &(numbered(100, |at| format!("<b id={at}>")) + &"<p>a".repeat(5000))),
        post(3, &format!("<p {}>", numbered(5000, |at| format!("a{at} ")))),
        item(4, "post", "A.", &format!("<excerpt:encoded>{}</excerpt:encoded>", "&lt;div>".repeat(20_000))),
        item(5, "post", "A.", &("<a>".repeat(20_000) + &"</a>".repeat(20_000))),
        item(6, "post", "A.", &"<a/>".repeat(500_001)),
        item(7, "post", "A.", &(link + &old)),
        post(8, &"a".repeat(4 << 20)),
        post(9, &("<span>".repeat(100) + "Deep.")),
    ];
    let expected = [
        &format!("in:1: {TOO_DEEP}"),
        &format!("in:2: {TOO_DEEP}"),
        "in:3: Its HTML has a tag with more than 1000 attributes, or one that never ends.",
        &format!("in:4: {TOO_DEEP}"),
        "in:5: Its XML is nested more than 100 deep.",
        "in:6: Its XML has more than 500000 elements.",
        "in:7: Its 251001 old addresses come to more than 1 MiB.",
        "in:8: It has more than 3048576 bytes of HTML. Raise PERENE_MAX_BODY_CHARS.",
    ];
    assert_eq!(failures(wordpress(&site, &items)), expected);
    assert_eq!(site.admin.titles(json!({})), ["P9"]);
}

#[test]
fn reusable_blocks_that_loop_or_multiply_fail_only_the_posts_that_use_them() {
    let site = Site::new();
    let uses = |id: usize| format!("<!-- wp:block {{\"ref\":{id}}} /-->");
    let block = |id, content: String| item(id, "wp_block", &content, "");
    let mut items = Vec::from_iter((1..).zip([10, 11, 20, 100, 101]).map(|(id, used)| post(id, &uses(used))));
    items.extend([block(10, uses(10).repeat(1000)), block(11, uses(12)), block(12, uses(11))]);
    items.extend((20..30).map(|id| block(id, uses(id + 1).repeat(100))));
    items.extend((100..116).map(|id| block(id, uses(id + 1))));
    items.extend([block(30, String::new()), block(116, "Innermost.".into())]);
    let expected = [
        "in:1: Its reusable block 10 refers to itself.",
        "in:2: Its reusable block 11 refers to itself.",
        "in:3: Its reusable blocks come to more than 3048576 bytes.",
        "in:4: Its reusable blocks are nested more than 16 deep.",
    ];
    assert_eq!(failures(wordpress(&site, &items)), expected);
    assert_eq!(body(&site, "p5"), "Innermost.");
}

#[test]
fn what_markdown_would_pad_or_indent_out_of_proportion_stays_html() {
    let site = Site::new();
    let table = |head: &str, rows| format!("<table><tr><th>{head}{}</table>", "<tr><td>a".repeat(rows));
    let quotes = format!("{}<pre><code>{}</code></pre>", "<blockquote>".repeat(100), "a\n".repeat(5000));
    succeeds(wordpress(&site, &[post(1, &table(&"x".repeat(5000), 1000)), post(2, &quotes), post(3, &table("Hi", 1))]));
    assert_eq!(body(&site, "p1").matches("<td>a</td>").count(), 1000);
    assert!(body(&site, "p2").starts_with(&format!("{}<blockquote>", "> ".repeat(12))));
    assert_eq!(text(&site.admin.read_by_slug("p2", "html")["html"]).matches("a\n").count(), 5000);
    assert_eq!(body(&site, "p3"), "| Hi |\n| -- |\n| a  |");
}

#[test]
fn openers_that_are_never_closed_stay_as_text_and_what_follows_is_converted() {
    let site = Site::new();
    succeeds(wordpress(&site, &[post(1, &("[code][gallery]".repeat(10_000) + "\n\nhttps://youtu.be/abc"))]));
    let converted = body(&site, "p1");
    assert!(converted.matches("code").count() == 10_000 && converted.contains("youtube.com/embed/abc"));

    let site = Site::new();
    let (liquid, hugo) = ("{% raw %}".repeat(20_000), "{{</* {{< a >}}".repeat(10_000));
    let files = [
        ("in/liquid.md", format!("{liquid}{{% comment %}}Secret{{% endcomment %}}")),
        ("in/hugo.md", format!("{hugo}{{{{< vimeo 1 >}}}}")),
        ("in/mdx.mdx", "{/*\nexport const a\n\n".repeat(10_000)),
    ];
    succeeds(import(&site, "markdown", &files));
    assert_eq!(body(&site, "liquid"), liquid);
    assert!(body(&site, "hugo").strip_prefix(&hugo).unwrap().starts_with("<iframe"));
    assert_eq!(body(&site, "mdx"), "{/*\n\n".repeat(10_000));
}

#[test]
fn a_page_past_a_limit_fails_alone() {
    let site = Site::new();
    let nest = |depth| format!("{}1{}", "[".repeat(depth), "]".repeat(depth));
    let aliases = numbered(9, |at| format!("a{}: &a{0} [{}]\n", at + 1, format!("*a{at},").repeat(9)));
    let files = [
        ("in/hugo.toml", String::new()),
        ("in/content/a.md", format!("---\na: {}\n---\nA.", nest(100))),
        (
            "in/content/b.md",
            format!("+++\n{}{}\n+++\nB.", format!("{}a={{", "a.".repeat(70)).repeat(70), "}".repeat(70)),
        ),
        ("in/content/c.md", format!("{{\"a\":{}}}\nC.", nest(126))),
        ("in/content/d.md", format!("{{\"draft\":true,\"a\":{}}}\nD.", nest(20_000))),
        ("in/content/e.md", format!("---\na0: &a0 x\n{aliases}---\nE.")),
        ("in/content/f.html", "<div>".repeat(20_000)),
        ("in/content/g.md", format!("---\ntitle: {}\nurl: '{}'\n---\nG.", "a".repeat(5000), ":title".repeat(5000))),
        ("in/content/h.md", format!("---\nurl: /{}/\naliases: [{}]\n---\nH.", "a".repeat(2000), "a,".repeat(2000))),
        ("in/content/i.md", "---\na: &a [x, y]\ntags: *a\ntitle: Kept\n---\nI.".into()),
    ];
    let too_deep = "The front matter cannot be read: it is nested more than 64 deep.";
    let expected = [
        ("a.md", too_deep),
        ("b.md", too_deep),
        ("c.md", too_deep),
        ("d.md", too_deep),
        ("e.md", "The front matter cannot be read: its aliases make it more than 16 times as long."),
        ("f.html", TOO_DEEP),
        ("g.md", "Its address is longer than 32 KiB."),
        ("h.md", "Its 2000 old addresses come to more than 1 MiB."),
    ];
    let found = failures(import(&site, "markdown", &files));
    assert_eq!(found.len(), expected.len(), "{found:?}");
    for (line, (name, cause)) in found.iter().zip(expected) {
        assert!(line.contains(name) && line.ends_with(cause), "{line}");
    }
    assert_eq!(site.admin.titles(json!({})), ["Kept"]);
}

#[test]
fn a_cascade_whose_pattern_cannot_be_compiled_still_hides_its_pages() {
    let site = Site::new();
    let pattern = "?".repeat(500_000);
    let files = [
        ("in/hugo.toml", String::new()),
        ("in/content/_index.md", format!("---\ncascade: {{draft: true, _target: {{path: '{pattern}'}}}}\n---\n")),
        ("in/content/b.md", "B.".into()),
    ];
    succeeds(import(&site, "markdown", &files));
    assert_eq!(site.admin.read_by_slug("b", "status")["status"], "DRAFT");
}

#[test]
fn each_of_many_namesakes_gets_its_own_defaults_and_links() {
    let site = Site::new();
    let sets = numbered(50, |at| format!("- {{scope: {{path: d{at}}}, values: {{slug: s{at}}}}}\n"));
    let config = format!("defaults:\n{sets}- {{scope: {{path: ''}}, values: {{slug: other, title: All}}}}");
    let names = Vec::from_iter((0..50).map(|at| format!("in/d{at}/notes.md")));
    let page = |at| format!("---\n---\n[a](../d{}/notes.md) [b]({{% link d3/notes.md %}})", (at + 1) % 50);
    let mut files = vec![("in/_config.yml", config)];
    files.extend(names.iter().enumerate().map(|(at, name)| (name.as_str(), page(at))));
    succeeds(import(&site, "markdown", &files));
    let body = "[a](https://www.example.com/en/s8) [b](https://www.example.com/en/s3)";
    assert_eq!(site.admin.read_by_slug("s7", "title body"), json!({ "title": "All", "body": body }));
}

#[cfg(unix)]
#[test]
fn links_that_loop_are_not_followed() {
    let site = Site::new();
    let root = site.database.folder.path().join("in");
    fs::create_dir_all(root.join("sub")).unwrap();
    for (link, target) in [("sub/up", ".."), ("self.md", "self.md"), ("self.png", "self.png")] {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    let summary = succeeds(import(&site, "markdown", &[("in/a.md", "![](self.png)".into())]));
    assert!(summary.starts_with("1 created") && summary.contains("0 files carried, 1 not"), "{summary}");
}

#[test]
fn a_row_of_links_past_a_limit_fails_alone() {
    let site = Site::new();
    let rows = [
        "code,url,custom link".to_owned(),
        ",".repeat(5_000_000),
        format!("a,https://example.com/a,{}", "b ".repeat(101)),
        format!("c,\"{}\"", "d,https://example.com/d\n".repeat(20_000)),
        "e,https://example.com/e".into(),
        "f,nowhere".into(),
    ];
    let found = failures(import(&site, "links", &[("in", rows.join("\r\n"))]));
    let expected = [
        &format!("in:2: {TOO_LONG}"),
        "in:3: This row has more than 100 custom links.",
        &format!("in:4: {TOO_LONG} A quote in it may not be closed: the next 20000 lines were read as part of it."),
    ];
    assert_eq!(found[..3], expected);
    assert!(found[3].starts_with("in:20006: "), "{found:?}");
    assert_eq!((site.database.count("links"), site.anyone.visit("e")), (1, "https://example.com/e".into()));
}

#[test]
fn a_redirect_past_a_limit_fails_alone_in_every_format() {
    let site = Site::new();
    let json =
        |bad: String, from| format!("{{\"redirects\":[\n{bad},\n{{\"url\":\"{from}\",\"action_data\":\"/new\"}}]}}");
    let too_deep = "Its JSON cannot be read: recursion limit exceeded.";
    for (from, file, cause) in [
        ("/a", format!("source,target\n{}\n/a,/new", ",".repeat(5_000_000)), TOO_LONG),
        ("/b", format!("\n{}\n/b,/new", ",".repeat(5_000_000)), TOO_LONG),
        ("/c", format!("\n/x {}/y\n/c /new", "a=b ".repeat(100_000)), TOO_LONG),
        ("/d", json(format!("[{}0]", "0,".repeat(200_000)), "/d"), TOO_LONG),
        ("/e", json("[".repeat(20_000) + &"]".repeat(20_000), "/e"), too_deep),
    ] {
        assert_eq!(failures(import(&site, "redirects", &[("in", file)])), [format!("in:2: {cause}")]);
        assert!(site.anyone.resolve(from).ends_with("/new"), "{from}");
    }
}
