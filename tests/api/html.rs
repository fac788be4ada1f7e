use regex::Regex;

use crate::support::*;

fn html_of(site: &Site, body: &str) -> String {
    text(&site.anyone.read(&site.admin.live_with(json!({ "title": "Markup", "body": body })), "html")["html"])
}

#[test]
fn each_listed_body_keeps_its_words_and_loses_its_dangers() {
    let site = Site::new();
    for case in cases(include_str!("cases/html.tsv")).into_iter().chain(cases(include_str!("cases/html-unended.tsv"))) {
        let html = html_of(&site, &case[0].replace("\\n", "\n"));
        assert!(Regex::new(case[1]).unwrap().is_match(&html), "{case:?}: {html}");
        let unwanted = case.get(2).filter(|pattern| !pattern.is_empty());
        assert!(!unwanted.is_some_and(|pattern| Regex::new(pattern).unwrap().is_match(&html)), "{case:?}: {html}");
    }
}

#[test]
fn a_frame_stays_only_for_a_listed_host_and_only_in_a_sandbox() {
    let site = Site::with(&["--embed-hosts=video.example.org"]);
    for (address, stays) in [
        ("https://VIDEO.example.org/a?b=1&amp;c=2", true),
        ("//video.example.org/a", true),
        ("https://video.example.org.example.net/", false),
        ("https://video.example.org@example.net/", false),
        ("https://uploads.video.example.org/", false),
        ("https:video.example.org/a", false),
    ] {
        let body = format!(r#"<iframe src="{address}" sandbox="allow-top-navigation" srcdoc="x">No frames.</iframe>"#);
        let html = html_of(&site, &body);
        let seen = [html.contains("<iframe"), html.contains(r#"sandbox="allow-scripts"#), !html.contains("<a href")];
        assert_eq!(seen, [stays; 3], "{html}");
        assert!(html.contains("No frames.") && !html.contains("srcdoc") && !html.contains("navigation"), "{html}");
    }
}

#[test]
fn no_body_swells_and_one_that_would_keeps_its_words() {
    let site = Site::new();
    let unclosed: String = (0..1000).map(|n| format!("<b a{n}>")).collect();
    let long = "y".repeat(10_000);
    for (body, words) in [
        (format!("<div>{unclosed}</div>{}", "<p>x".repeat(10_000)), 10_000),
        (format!("<div><a href=\"/{long}\"></div>{}", "<p>x".repeat(9000)), 9000),
        (format!("<b title=\"{long}\">\n\n{}", "x\n\n".repeat(9000)), 9000),
        ("<div>x".repeat(8000), 8000),
        ("<span><div></span></div>x".repeat(1900), 1900),
        (format!("<table>{}", "<br>x".repeat(9000)), 9000),
        (format!("{}\n{}\n{}", "|a".repeat(2000), "|-".repeat(2000), "x\n".repeat(100)), 100),
        (format!("[x]: /{}\n\n{}", "&".repeat(400), "[x] ".repeat(200)), 200),
        (format!("<div>{}", "<a '=\"x".repeat(7000)), 7000),
        ("#\n".repeat(20_000) + "x", 1),
    ] {
        let html = html_of(&site, &body);
        assert!(html.len() <= 30 * body.len(), "{} bytes for {}", html.len(), &body[..40]);
        assert!(html.matches('x').count() >= words, "{}", &body[..40]);
    }
}

#[test]
fn html_has_githubs_extensions_and_heading_ids() {
    let site = Site::new();
    let html = html_of(
        &site,
        "# Olá, `mundo`!\n# Olá, mundo\n- [x] ~~done~~[^A]\n\n| a |\n|--:|\n| 1 |\n\n```rust\nlet a;\n```\n[^a]: Note.",
    );
    for part in [
        r#"<h1 id="olá-mundo">"#,
        r#"<h1 id="olá-mundo-1">"#,
        r#"<input disabled="" type="checkbox""#,
        "<del>done</del>",
        r##"href="#fn-a""##,
        r#"id="fn-a""#,
        r#"<td style="text-align:right">"#,
        r#"<code class="language-rust">"#,
    ] {
        assert!(html.contains(part), "{part} in {html}");
    }
}

#[test]
fn html_is_always_sanitised() {
    let site = Site::new();
    let body = "<script>evil()</script>\n\n[x](javascript:evil()) <img src=x onerror=evil()> <iframe src=javascript:evil()></iframe>\
                <input type=password name=evil> <td style='position:evil'> <code class=evil>c</code> <form action=evil>";
    let html = html_of(&site, body);
    assert!(!html.contains("evil") && !html.contains("password"), "{html}");
    assert_eq!(html_of(&site, &format!("{}deep", ">".repeat(40_000))).matches("<blockquote>").count(), 100);
}
