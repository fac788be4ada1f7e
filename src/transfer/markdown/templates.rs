//! Hugo's shortcodes, Liquid's tags and MDX, as Markdown. What has no equal stays as text, and is named.

use regex::Captures;

use super::sheet::Sheet;
use crate::{
    domain::text::Escaped,
    transfer::site::markup::{Arguments, fenced, frame, link_to_page, outside_code},
};

/// For a file of no known generator, where braces in code are only an example.
pub fn convert_what_it_has(sheet: &mut Sheet) {
    let has = |pattern| outside_code(&sheet.body, pattern, |_| Some(String::new())).len() < sheet.body.len();
    match (has(pattern!(r"\{\{[<%]")), has(pattern!(r"\{%-? *\w"))) {
        (true, _) => shortcodes(sheet),
        (_, true) => liquid(sheet, ""),
        _ => {}
    }
    mdx(sheet);
}

/// Hugo runs them within code too, unless they are written as comments.
pub fn shortcodes(sheet: &mut Sheet) {
    let highlighted = pattern!(r"(?s)\{\{[<%]\s*highlight\s+(.*?)[>%]\}\}(.*?)\{\{[<%]\s*/\s*highlight\s*[>%]\}\}");
    let body = highlighted.replace_all(&sheet.body, |found: &Captures| {
        fenced(Arguments::parse(&found[1]).get(&[""]).unwrap_or_default(), &found[2])
    });
    let body =
        pattern!(r"(?s)\{\{[<%]\s*comment\s*[>%]\}\}.*?\{\{[<%]\s*/\s*comment\s*[>%]\}\}").replace_all(&body, "");
    let any = pattern!(r"(?s)\{\{([<%])/\*(.*?)\*/([>%])\}\}|\{\{[<%]\s*(/?)\s*([\w./-]+)(.*?)/?[>%]\}\}");
    let converted = any.replace_all(&body, |found: &Captures| {
        let Some(name) = found.get(5).map(|name| name.as_str()) else {
            return ["{{", &found[1], &found[2], &found[3], "}}"].concat();
        };
        shortcode(name, &Arguments::parse(&found[6])).unwrap_or_else(|| {
            sheet.left.extend(found[4].is_empty().then(|| format!("{{{{< {name} >}}}}")));
            found[0].into()
        })
    });
    sheet.body = converted.into();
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
pub fn liquid(sheet: &mut Sheet, base: &str) {
    let tags = pattern!(concat!(
        r"(?s)\{%-?\s*raw\s*-?%\}(?<raw>.*?)\{%-?\s*endraw\s*-?%\}",
        r"|\{%-?\s*comment\s*-?%\}.*?\{%-?\s*endcomment\s*-?%\}",
        r"|\{%-?\s*highlight\s+(?<language>[^\s%]+)[^%]*%\}(?<code>.*?)\{%-?\s*endhighlight\s*-?%\}",
        r"|(?:\{\{\s*site\.(?:base)?url\s*\}\}/?)*\{%-?\s*(?:link|post_url)\s+(?<page>[^%{]+?)\s*-?%\}",
        r"|\{%-?\s*(?<tag>\w+).*?%\}|\{\{-?\s*(?<value>.*?)\s*-?\}\}",
    ));
    let converted = tags.replace_all(&sheet.body, |found: &Captures| {
        let part = |name| found.name(name).map(|part| part.as_str());
        let unraw = |code| pattern!(r"\{%-?\s*(end)?raw\s*-?%\}").replace_all(code, "");
        let path = part("value").and_then(|value| {
            pattern!(r#"^["']([^"']*)["']\s*\|\s*(relative_url|absolute_url|url|prepend: *site\.baseurl)$"#)
                .captures(value)
        });
        let left = match (part("raw"), part("code"), part("page"), part("tag"), part("value")) {
            (Some(raw), ..) => return raw.into(),
            (_, Some(code), ..) => return fenced(part("language").unwrap_or_default(), &unraw(code)),
            (_, _, Some(file), ..) if pattern!(r"\.(png|jpe?g|gif|svg|webp|avif|pdf|mp[34])$").is_match(file) => {
                return format!("{base}/{}", file.trim_start_matches('/'));
            }
            (_, _, Some(page), ..) => return link_to_page(page),
            (.., Some("site.baseurl")) => return base.into(),
            (.., Some("site.url")) => return String::new(),
            _ if let Some(path) = path => return format!("{base}/{}", path[1].trim_start_matches('/')),
            (.., Some(tag), _) => (!tag.starts_with("end")).then(|| format!("{{% {tag} %}}")),
            (.., Some(_)) => Some("{{ }}".into()),
            _ => return String::new(),
        };
        sheet.left.extend(left);
        found[0].into()
    });
    sheet.body = kramdown(&converted, &mut sheet.left);
}

/// CommonMark reads Markdown within a block of HTML only after an empty line.
fn kramdown(body: &str, left: &mut Vec<String>) -> String {
    let opened = outside_code(
        body,
        pattern!(
            r#"(?m)(<(?:div|aside|section|details|blockquote|figure|figcaption|td|li)\b[^<>]*?)\s+markdown=["']?(?:1|block)["']?([^<>]*>)[ \t]*\n?"#
        ),
        |found| Some(format!("{}{}\n\n", &found[1], &found[2])),
    );
    outside_code(&opened, pattern!(r#"\{:\s*[.#\w][^{}\n]*\}"#), |_| {
        left.push("{: }".into());
        None
    })
}

/// Asides become quotations. In MDX, imports, exports and comments go.
pub fn mdx(sheet: &mut Sheet) {
    if sheet.path.extension().is_some_and(|own| own == "mdx") {
        let hidden = pattern!(
            r#"(?m)^import\s+(?:[^'";]+?\s+from\s+)?['"][^'"\n]+['"];?[ \t]*$|^export (?:const|default|function|\{)(?:[^\n]+\n?)+|(?s:\{/\*.*?\*/\})"#
        );
        sheet.body = outside_code(&sheet.body, hidden, |_| Some(String::new())).trim_start_matches('\n').into();
        outside_code(&sheet.body, pattern!(r"<([A-Z][\w.]*)"), |found| {
            sheet.left.push(format!("<{}>", &found[1]));
            None
        });
    }
    let mut depth = 0;
    sheet.body = outside_code(
        &sheet.body,
        pattern!(r"(?m)^([ \t]*):{3,}(?:(\w+)(?:\[(.*)\]|[ \t]+([^{\n]+))?(?:\{.*\})?)?[ \t]*$"),
        |found| {
            let (indent, Some(kind)) = (&found[1], found.get(2).map(|kind| kind.as_str())) else {
                depth = usize::checked_sub(depth, 1)?;
                return Some(format!("\n{}</blockquote>\n", &found[1]));
            };
            depth += 1;
            let named: String = kind.chars().take(1).flat_map(char::to_uppercase).chain(kind.chars().skip(1)).collect();
            let title = found.get(3).or(found.get(4)).map_or(&*named, |title| title.as_str().trim());
            Some(format!("{indent}<blockquote>\n\n{indent}**{title}**\n"))
        },
    );
}
