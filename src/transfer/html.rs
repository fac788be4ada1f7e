//! Converts HTML to Markdown and to plain text, in time proportional to its length.

use std::{borrow::Cow, collections::HashMap, iter::successors, sync::LazyLock};

use htmd::{
    Element, HtmlToMarkdown,
    element_handler::{HandlerResult, Handlers},
    node::Node,
    options::{Options, TranslationMode},
};
use regex::Captures;

use crate::domain::markdown::{MAX_SWELLING, parses_within};

/// Attributes are limited because a parser compares each one of a tag with all before it.
const MAX_ATTRIBUTES: usize = 1000;
/// Markdown prefixes each line once for every one of these tags around it.
const INDENTING: [&str; 3] = ["blockquote", "ol", "ul"];
const MAX_INDENTS: usize = 12;

static CONVERTER: LazyLock<HtmlToMarkdown> = LazyLock::new(|| {
    HtmlToMarkdown::builder()
        .options(Options { translation_mode: TranslationMode::Faithful, ..Default::default() })
        .add_handler(vec!["b", "strong", "i", "em"], emphasis)
        .add_handler(INDENTING.into(), indenting)
        .add_handler(vec!["table"], table)
        .build()
});

/// Converts HTML to Markdown. Whatever Markdown cannot express stays HTML.
pub fn to_markdown(html: &str) -> Result<String, String> {
    CONVERTER.convert(&*affordable(html)?).map_err(|cause| format!("Its HTML cannot be converted: {cause}."))
}

pub fn to_text(html: &str) -> Result<String, String> {
    Ok(strip_tags(&affordable(html)?))
}

/// Decodes the entities in a name, where `<` is literal text.
pub fn decode_entities(text: &str) -> String {
    if text.contains('&') { strip_tags(&text.replace('<', "&lt;")) } else { text.into() }
}

fn strip_tags(html: &str) -> String {
    // The sanitiser decodes every entity, and writes these four again.
    let text = ammonia::Builder::empty().clean(html).to_string();
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&nbsp;", "\u{a0}").replace("&amp;", "&")
}

/// Returns the HTML if a parser can read it in linear time and its tree is shallow.
pub fn affordable(html: &str) -> Result<Cow<'_, str>, String> {
    if has_crowded_tag(html) {
        return Err(format!("Its HTML has a tag with more than {MAX_ATTRIBUTES} attributes, or one that never ends."));
    }
    let is_affordable = |html: &Cow<str>| parses_within(html, html.len() * MAX_SWELLING);
    Some(html.into())
        .filter(is_affordable)
        .or_else(|| Some(without_repeated_emphasis(html)).filter(is_affordable))
        .ok_or_else(|| "Its HTML is nested too deep, or leaves too many tags open.".into())
}

fn has_crowded_tag(html: &str) -> bool {
    let attribute = pattern!(r#"[^\s/=]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|\S*))?"#);
    let count = |tag| attribute.find_iter(tag).skip(1).count();
    let mut merged = 0;
    pattern!(r#"</?[a-zA-Z](?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*"#).find_iter(html).map(|tag| tag.as_str()).any(|tag| {
        // A parser merges the attributes of every `html` or `body` tag into the first one.
        merged += if pattern!(r"(?i)^<(?:html|body)").is_match(tag) { count(tag) } else { 0 };
        merged > MAX_ATTRIBUTES || tag.len() > MAX_ATTRIBUTES && count(tag) > MAX_ATTRIBUTES
    })
}

/// Drops repeated emphasis tags. People type `<b>` for `</b>`, which nests each line deeper but looks the same.
fn without_repeated_emphasis(html: &str) -> Cow<'_, str> {
    let mut depths = HashMap::<_, usize>::new();
    pattern!(r"(?i)<(/?)(b|strong|i|em|u|s)\s*>").replace_all(html, |found: &Captures| {
        let (depth, opens) = (depths.entry(found[2].to_lowercase()).or_default(), found[1].is_empty());
        *depth = if opens { *depth + 1 } else { depth.saturating_sub(1) };
        if *depth == usize::from(opens) { found[0].to_owned() } else { String::new() }
    })
}

/// Unwraps an emphasis inside one of its kind. The converter may read each twice, so nesting doubles the work.
fn emphasis(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    if element.node.attrs().is_empty() && count_above(element, &[element.tag]) > 0 {
        return Some(handlers.walk_children_content(element.node, element.context).into());
    }
    handlers.fallback(element)
}

fn indenting(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    if element.context.is_block() && count_above(element, &INDENTING) >= MAX_INDENTS {
        return Some(as_html(element));
    }
    handlers.fallback(element)
}

/// Tables need care because the converter pads every cell to the widest of its column.
fn table(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    if element.context.is_inline() {
        return handlers.fallback(element);
    }
    let (mut widths, mut rows, mut bytes) = (HashMap::<_, usize>::new(), 0, 0);
    for row in elements_from(element.node.first_child()).flat_map(|section| elements_from(section.first_child())) {
        rows += 1;
        for (column, cell) in elements_from(row.first_child()).enumerate() {
            let (width, own) = (widths.entry(column).or_default(), cell.html().len());
            (*width, bytes) = (own.max(*width), bytes + own);
        }
    }
    let is_wasteful = rows * widths.values().sum::<usize>() > bytes * MAX_SWELLING;
    if is_wasteful { Some(as_html(element)) } else { handlers.fallback(element) }
}

/// The elements among `first` and its later siblings.
fn elements_from(first: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    successors(first, Node::next_sibling).filter(|node| node.tag_name().is_some())
}

fn count_above(element: &Element, tags: &[&str]) -> usize {
    let above = successors(element.node.parent(), Node::parent);
    above.filter(|node| node.tag_name().is_some_and(|tag| tags.contains(&tag))).count()
}

/// Keeps an element as HTML on one line, since an empty line would end the HTML block.
fn as_html(element: &Element) -> HandlerResult {
    let content = format!("\n\n{}\n\n", element.node.html().replace('\n', "&#10;"));
    HandlerResult { content, markdown_translated: false }
}
