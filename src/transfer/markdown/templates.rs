//! Converts Hugo's shortcodes, Liquid's tags and MDX to Markdown. Markup with no equivalent stays, and is reported.

use std::path::Path;

use regex::Captures;

use crate::{
    domain::text::Escaped,
    transfer::site::markup::{Arguments, Rest, fenced, frame, link_to_page, outside_code, replace_each},
};

/// Converts the templates found in a file of no known generator. Braces in code count as examples.
pub fn convert_what_it_has(body: &str, path: &Path, left: &mut Vec<String>) -> String {
    let has = |pattern| outside_code(body, pattern, |_, _| Some(String::new())).len() < body.len();
    match (has(pattern!(r"\{\{[<%]")), has(pattern!(r"\{%-? *\w"))) {
        (true, _) => mdx(&shortcodes(body, left), path, left),
        (_, true) => mdx(&liquid(body, "", left), path, left),
        _ => mdx(body, path, left),
    }
}

/// Converts Hugo's shortcodes. Hugo runs them within code too, unless they are written as comments.
pub fn shortcodes(body: &str, left: &mut Vec<String>) -> String {
    let highlighted = pattern!(r"(?s)\{\{[<%]\s*highlight\s+(.*?)[>%]\}\}(.*?)\{\{[<%]\s*/\s*highlight\s*[>%]\}\}");
    let body = highlighted.replace_all(body, |found: &Captures| {
        fenced(Arguments::parse(&found[1]).get(&[""]).unwrap_or_default(), &found[2])
    });
    let body =
        pattern!(r"(?s)\{\{[<%]\s*comment\s*[>%]\}\}.*?\{\{[<%]\s*/\s*comment\s*[>%]\}\}").replace_all(&body, "");
    replace_each(&body, pattern!(r"\{\{([<%])/\*|\{\{[<%]\s*(/?)\s*([\w./-]+)"), |found, rest| {
        let Some(name) = found.get(3).map(|name| name.as_str()) else {
            let (shown, closer) = rest.through(pattern!(r"\*/[>%]\}\}"))?;
            return Some(["{{", &found[1], shown, &closer[2..]].concat());
        };
        let (arguments, _) = rest.through(pattern!(r"/?[>%]\}\}"))?;
        let converted = shortcode(name, &Arguments::parse(arguments));
        left.extend((converted.is_none() && found[2].is_empty()).then(|| format!("{{{{< {name} >}}}}")));
        converted
    })
}

fn shortcode(name: &str, arguments: &Arguments) -> Option<String> {
    match name {
        "ref" | "relref" => arguments.get(&["path", ""]).map(link_to_page),
        "youtube" => frame(&format!("https://youtu.be/{}", arguments.get(&["id", ""])?)),
        "vimeo" => frame(&format!("https://vimeo.com/{}", arguments.get(&["id", ""])?)),
        "figure" => {
            let alt = arguments.get(&["alt", "caption"]).unwrap_or_default();
            let mut picture = format!("<img src=\"{}\" alt=\"{}\">", Escaped(arguments.get(&["src"])?), Escaped(alt));
            if let Some(link) = arguments.get(&["link"]) {
                picture = format!("<a href=\"{}\">{picture}</a>", Escaped(link));
            }
            let words: Vec<_> = ["title", "caption", "attr"].iter().filter_map(|name| arguments.get(&[name])).collect();
            let caption = (!words.is_empty()).then(|| format!("<figcaption>\n\n{}\n\n</figcaption>", words.join(" ")));
            Some(format!("<figure>{picture}{}</figure>\n", caption.unwrap_or_default()))
        }
        _ => None,
    }
}

/// `base` is the path that the site's addresses begin with.
pub fn liquid(body: &str, base: &str, left: &mut Vec<String>) -> String {
    let openers = pattern!(concat!(
        r"\{%-?\s*(?<block>raw|comment)\s*-?%\}|\{%-?\s*highlight\s+(?<language>[^\s%]+)[^%]*%\}",
        r"|(?:\{\{\s*site\.(?:base)?url\s*\}\}/?){0,2}\{%-?\s*(?:link|post_url)\s+(?<page>[^%{]+?)\s*-?%\}",
        r"|\{%-?\s*(?<tag>\w+)|\{\{-?",
    ));
    let converted = replace_each(body, openers, |found, rest| {
        let part = |name| found.name(name).map(|part| part.as_str());
        let (name, converted) = match (part("block"), part("language"), part("page"), part("tag")) {
            (Some("raw"), ..) => {
                ("{% raw %}".into(), rest.through(pattern!(r"\{%-?\s*endraw\s*-?%\}")).map(|(raw, _)| raw.into()))
            }
            (Some(_), ..) => {
                ("{% comment %}".into(), rest.through(pattern!(r"\{%-?\s*endcomment\s*-?%\}")).map(|_| String::new()))
            }
            (_, Some(language), ..) => ("{% highlight %}".into(), highlighted(language, rest)),
            (_, _, Some(file), _) if pattern!(r"\.(png|jpe?g|gif|svg|webp|avif|pdf|mp[34])$").is_match(file) => {
                return Some(format!("{base}/{}", file.trim_start_matches('/')));
            }
            (_, _, Some(page), _) => return Some(link_to_page(page)),
            (.., Some(tag)) => {
                rest.through(pattern!(r"%\}")).filter(|_| !tag.starts_with("end"))?;
                (format!("{{% {tag} %}}"), None)
            }
            _ => ("{{ }}".into(), value(rest.through(pattern!(r"-?\}\}"))?.0.trim(), base)),
        };
        left.extend(converted.is_none().then_some(name));
        converted
    });
    kramdown(&converted, left)
}

fn highlighted(language: &str, rest: &mut Rest) -> Option<String> {
    let (code, _) = rest.through(pattern!(r"\{%-?\s*endhighlight\s*-?%\}"))?;
    Some(fenced(language, &pattern!(r"\{%-?\s*(end)?raw\s*-?%\}").replace_all(code, "")))
}

/// What Liquid writes for an expression, where that is an address.
fn value(expression: &str, base: &str) -> Option<String> {
    let path = pattern!(r#"^["']([^"']*)["']\s*\|\s*(relative_url|absolute_url|url|prepend: *site\.baseurl)$"#);
    match expression {
        "site.baseurl" => Some(base.into()),
        "site.url" => Some(String::new()),
        _ => Some(format!("{base}/{}", path.captures(expression)?[1].trim_start_matches('/'))),
    }
}

/// Converts kramdown's extensions. CommonMark reads Markdown within a block of HTML only after an empty line.
fn kramdown(body: &str, left: &mut Vec<String>) -> String {
    let opened = outside_code(
        body,
        pattern!(
            r#"(?m)(<(?:div|aside|section|details|blockquote|figure|figcaption|td|li)\b[^<>]*?)\s+markdown=["']?(?:1|block)["']?([^<>]*>)[ \t]*\n?"#
        ),
        |found, _| Some(format!("{}{}\n\n", &found[1], &found[2])),
    );
    outside_code(&opened, pattern!(r#"\{:\s*[.#\w][^{}\n]*\}"#), |_, _| {
        left.push("{: }".into());
        None
    })
}

/// Turns asides into quotations. In an MDX file, also removes imports, exports and comments.
pub fn mdx(body: &str, path: &Path, left: &mut Vec<String>) -> String {
    if path.extension().is_none_or(|own| own != "mdx") {
        return asides(body);
    }
    let hidden = pattern!(r"(?m)^export (?:const|default|function|\{)(?:[^\n]+\n?)+|(?<comment>\{/\*)");
    let body = outside_code(body, hidden, |found, rest| {
        (found.name("comment").is_none() || rest.through(pattern!(r"\*/\}")).is_some()).then(String::new)
    });
    let import = pattern!(r#"(?m)^import\s+(?:[^'";]+?\s+from\s+)?['"][^'"\n]+['"];?[ \t]*$"#);
    let body = outside_code(&body, import, |_, _| Some(String::new()));
    outside_code(&body, pattern!(r"<([A-Z][\w.]*)"), |found, _| {
        left.push(format!("<{}>", &found[1]));
        None
    });
    asides(body.trim_start_matches('\n'))
}

fn asides(body: &str) -> String {
    let mut depth = 0;
    outside_code(
        body,
        pattern!(r"(?m)^([ \t]*):{3,}(?:(\w+)(?:\[(.*)\]|[ \t]+([^{\n]+))?(?:\{.*\})?)?[ \t]*$"),
        |found, _| {
            let (indent, Some(kind)) = (&found[1], found.get(2).map(|kind| kind.as_str())) else {
                depth = usize::checked_sub(depth, 1)?;
                return Some(format!("\n{}</blockquote>\n", &found[1]));
            };
            depth += 1;
            let named: String = kind.chars().take(1).flat_map(char::to_uppercase).chain(kind.chars().skip(1)).collect();
            let title = found.get(3).or(found.get(4)).map_or(&*named, |title| title.as_str().trim());
            Some(format!("{indent}<blockquote>\n\n{indent}**{title}**\n"))
        },
    )
}
