//! Reduces a built page's content to the plain HTML that Markdown can say, without its theme's wrappers and controls.

use std::sync::LazyLock;

use scraper::{ElementRef, Selector};

use super::words::{self, UNREAD, selector};
use crate::domain::{markdown, text::Escaped};

/// Navigation and controls that a theme puts beside or into the content.
static CONTROLS: LazyLock<Selector> = LazyLock::new(|| {
    selector(
        "nav, form, dialog, select, button:not([role=tab]), input:not([type=checkbox]), picture > source, [role=navigation], [role=menu], [role=toolbar], \
         [aria-hidden=true]:not([role=tabpanel], p), body > header, body > footer, main > footer, article > footer, \
         .breadcrumb, .breadcrumbs, .pagination, .toc, #toc, .table-of-contents, .md-content__button, .md-source-file",
    )
});
/// What a theme draws as a box, and Markdown as a quotation.
static BOXES: LazyLock<Selector> = LazyLock::new(|| {
    selector("blockquote, aside, details, .admonition, .alert, .callout, .notice, [role=alert], [role=note]")
});
static CODE: LazyLock<Selector> = LazyLock::new(|| selector("pre"));
/// A table that only sets the numbers of lines beside code.
static NUMBERED_CODE: LazyLock<Selector> =
    LazyLock::new(|| selector("table.lntable, table.highlighttable, table.rouge-table, .highlight table"));
static BLOCKS_WITHIN: LazyLock<Selector> = LazyLock::new(|| selector("pre, ul, ol, table, blockquote, p + p"));
static FORMULA: LazyLock<Selector> = LazyLock::new(|| selector("annotation"));

const INLINE: &[&str] = &["b", "code", "del", "em", "i", "kbd", "mark", "s", "strong", "sub", "sup"];
/// Elements that neither part paragraphs nor are kept.
const TRANSPARENT: &[&str] =
    &["abbr", "bdi", "cite", "dfn", "font", "ins", "picture", "q", "samp", "small", "span", "time", "u", "var", "wbr"];

#[derive(Default)]
struct Cleaner {
    html: String,
    /// The words of the title, until the heading that repeats them has been passed.
    title: Option<Vec<words::Word>>,
    in_paragraph: bool,
    /// Whether an element is open that can hold no blocks.
    is_inline: bool,
}

pub fn clean(content: ElementRef, title: &str) -> String {
    let mut cleaner = Cleaner { title: Some(words::plain(title)), ..Cleaner::default() };
    cleaner.children(content);
    cleaner.end_paragraph();
    cleaner.html
}

impl Cleaner {
    fn children(&mut self, parent: ElementRef) {
        for child in parent.children() {
            match (ElementRef::wrap(child), child.value().as_text()) {
                (Some(element), _) if !UNREAD.matches(&element) && !CONTROLS.matches(&element) => self.element(element),
                (_, Some(text)) if self.in_paragraph || self.is_inline || !text.trim().is_empty() => {
                    self.inline(&Escaped(text).to_string())
                }
                _ => {}
            }
        }
    }

    fn element(&mut self, element: ElementRef) {
        let name = element.value().name();
        let tag = |attributes: &[&str]| {
            let given =
                attributes.iter().filter_map(|&own| Some(format!(" {own}=\"{}\"", Escaped(element.attr(own)?))));
            format!("<{name}{}>", given.collect::<String>())
        };
        match name {
            "a" => match element.attr("href").filter(|_| element.attr("role") != Some("tab")) {
                // A heading's link to itself has a sign or an icon for its text, or is the whole heading.
                Some(href) if href.starts_with('#') && words::plain(&words::text_of(element)).is_empty() => {}
                Some(href)
                    if href.starts_with('#') && element.parent().and_then(ElementRef::wrap).is_some_and(is_heading) =>
                {
                    self.children(element)
                }
                Some(_) => self.span(&tag(&["href"]), element),
                None => self.children(element),
            },
            "img" => {
                let source = ["data-src", "src"]
                    .iter()
                    .filter_map(|own| element.attr(own))
                    .find(|own| !own.starts_with("data:"));
                let alt = Escaped(element.attr("alt").unwrap_or_default());
                source
                    .into_iter()
                    .for_each(|source| self.inline(&format!("<img src=\"{}\" alt=\"{alt}\">", Escaped(source))));
            }
            "br" | "input" | "source" => self.inline(&tag(&["src", "type", "checked"])),
            "audio" | "video" | "iframe" => self.span(&tag(&["src", "poster", "controls", "allowfullscreen"]), element),
            "math" if let Some(formula) = element.select(&FORMULA).next() => {
                self.inline(&format!("<code>{}</code>", Escaped(words::text_of(formula).trim())))
            }
            "code" => self.inline(&format!("<code>{}</code>", Escaped(&lines_of(element)))),
            _ if INLINE.contains(&name) => self.span(&tag(&[]), element),
            _ if TRANSPARENT.contains(&name) => self.children(element),
            _ if self.is_inline => self.block(" ", element, " "),
            "pre" => self.code(element),
            "table" if NUMBERED_CODE.matches(&element) => {
                element.select(&CODE).last().into_iter().for_each(|code| self.code(code))
            }
            "hr" => self.block("<hr>", element, ""),
            "ul" | "ol" | "table" | "thead" | "tbody" | "tr" => {
                self.block(&tag(&["start"]), element, &format!("</{name}>"))
            }
            "li" | "td" | "th" if element.select(&BLOCKS_WITHIN).next().is_some() => {
                self.block(&tag(&["colspan", "rowspan"]), element, &format!("</{name}>"))
            }
            "li" | "td" | "th" => self.line(&tag(&["colspan", "rowspan"]), element, &format!("</{name}>")),
            "dt" | "summary" => self.line("<p><strong>", element, "</strong></p>"),
            _ if is_heading(element) => self.heading(element),
            _ if BOXES.matches(&element) => self.block("<blockquote>", element, "</blockquote>"),
            _ => self.block("", element, ""),
        }
    }

    fn heading(&mut self, element: ElementRef) {
        let (name, text) = (element.value().name(), words::text_of(element));
        if name == "h1" && self.title.take_if(|title| *title == words::plain(&text)).is_some() {
            return;
        }
        // Links from elsewhere name the id that the heading had.
        let id = element.attr("id").filter(|id| *id != markdown::heading_id(text.trim().trim_matches(['#', ' '])));
        let id = id.filter(|id| !id.contains(char::is_whitespace)).map(|id| format!(" {{#{}}}", Escaped(id)));
        self.line(&format!("<{name}>"), element, &format!("{}</{name}>", id.unwrap_or_default()));
    }

    fn code(&mut self, pre: ElementRef) {
        let near = pre.child_elements().chain([pre]).chain(pre.ancestors().filter_map(ElementRef::wrap).take(6));
        let language = near.into_iter().find_map(|one| {
            let by_class = || one.value().classes().find_map(|class| class.strip_prefix("language-"));
            one.attr("data-language").or(one.attr("data-lang")).or_else(by_class)
        });
        let class = language.map(|language| format!(" class=\"language-{}\"", Escaped(language)));
        self.end_paragraph();
        self.html +=
            &format!("<pre><code{}>{}</code></pre>", class.unwrap_or_default(), Escaped(lines_of(pre).trim_end()));
    }

    fn inline(&mut self, html: &str) {
        if !self.is_inline && !std::mem::replace(&mut self.in_paragraph, true) {
            self.html += "<p>";
        }
        self.html += html;
    }

    /// Writes an element within a line, unless it shows nothing, as an icon's wrapper does.
    fn span(&mut self, open: &str, element: ElementRef) {
        let mut inner = Self { is_inline: true, ..Self::default() };
        inner.children(element);
        if !inner.html.trim().is_empty() || element.attr("src").is_some() {
            let [before, after] =
                [inner.html.trim_start(), inner.html.trim_end()].map(|own| if own == inner.html { "" } else { " " });
            self.inline(&format!("{before}{open}{}</{}>{after}", inner.html.trim(), element.value().name()));
        }
    }

    /// Writes a block that holds no other blocks.
    fn line(&mut self, open: &str, element: ElementRef, close: &str) {
        self.end_paragraph();
        self.is_inline = true;
        self.block(open, element, close);
        self.is_inline = false;
    }

    fn block(&mut self, open: &str, element: ElementRef, close: &str) {
        self.end_paragraph();
        self.html += open;
        self.children(element);
        self.end_paragraph();
        self.html += close;
    }

    fn end_paragraph(&mut self) {
        if std::mem::take(&mut self.in_paragraph) {
            self.html += "</p>";
        }
    }
}

fn is_heading(element: ElementRef) -> bool {
    matches!(element.value().name().as_bytes(), [b'h', b'1'..=b'6'])
}

/// The text of highlighted code, whose lines may be elements.
fn lines_of(element: ElementRef) -> String {
    let mut text = String::new();
    for child in element.children() {
        match ElementRef::wrap(child) {
            Some(inner) if UNREAD.matches(&inner) || CONTROLS.matches(&inner) => {}
            Some(inner) => {
                let own = lines_of(inner);
                let ends_line = ["br", "div"].contains(&inner.value().name()) && !own.ends_with('\n');
                text.extend([own.as_str(), if ends_line { "\n" } else { "" }]);
            }
            None => text.extend(child.value().as_text().map(|own| &**own)),
        }
    }
    text
}
