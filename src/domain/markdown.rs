//! Markdown, as sanitised HTML and as plain text.

use std::{collections::HashMap, sync::LazyLock};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html::push_html};

use super::transliteration::is_word_char;

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_FOOTNOTES);
/// Deeper markup is flattened, because an HTML parser takes quadratic time on it.
const MAX_DEPTH: usize = 100;

static SANITISER: LazyLock<ammonia::Builder<'static>> = LazyLock::new(|| {
    let mut rules = ammonia::Builder::default();
    for heading in ["h1", "h2", "h3", "h4", "h5", "h6"] {
        rules.add_tag_attributes(heading, ["id"]);
    }
    rules
        .add_generic_attributes(["dir"])
        .add_tags(["input"])
        // Those that are set are allowed too, so that they keep their places. Added ones come in random order.
        .add_tag_attributes("input", ["checked", "disabled", "type"])
        .set_tag_attribute_value("input", "type", "checkbox")
        .set_tag_attribute_value("input", "disabled", "")
        .add_tag_attributes("div", ["id"])
        .add_allowed_classes("div", ["footnote-definition"])
        .add_allowed_classes("sup", ["footnote-reference", "footnote-definition-label"])
        .add_tag_attributes("code", ["class"])
        .add_tag_attributes("th", ["style"])
        .add_tag_attributes("td", ["style"])
        .filter_style_properties(["text-align"].into())
        .attribute_filter(|tag, attribute, value| match (tag, attribute) {
            ("code", "class") if !value.starts_with("language-") || value.contains(char::is_whitespace) => None,
            ("div", "id") if !value.starts_with("fn-") => None,
            _ => Some(value.into()),
        });
    rules
});

/// CommonMark with GitHub's tables, task lists, strike-through and footnotes. Headings get ids.
pub fn to_html(markdown: &str) -> String {
    let mut events = shallow_events(markdown);
    let mut uses = HashMap::new();
    for at in 0..events.len() {
        let (event, rest) = events[at..].split_first_mut().expect("the index is in range");
        match event {
            Event::Start(Tag::Heading { id, .. }) => *id = Some(heading_id(rest, &mut uses).into()),
            Event::Start(Tag::FootnoteDefinition(label)) | Event::FootnoteReference(label) => {
                *label = format!("fn-{}", label.to_lowercase()).into();
            }
            _ => {}
        }
    }
    let mut html = String::with_capacity(markdown.len() * 2);
    push_html(&mut html, events.into_iter());
    SANITISER.clean(&html).to_string()
}

/// The words that a reader sees, without markup or the addresses of links.
pub fn to_text(markdown: &str) -> String {
    let (mut text, mut in_tag) = (String::with_capacity(markdown.len()), false);
    for event in Parser::new_ext(markdown, OPTIONS) {
        match event {
            Event::Text(words) | Event::Code(words) => text.push_str(&words),
            Event::Html(html) => text.extend(html.chars().filter_map(|c| {
                let was_in_tag = in_tag;
                in_tag = if in_tag { c != '>' } else { c == '<' };
                (!was_in_tag).then_some(if in_tag { ' ' } else { c })
            })),
            Event::InlineHtml(tag) if !tag.starts_with("<br") => {}
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. })
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link) => {}
            _ => {
                in_tag = false;
                text.push(' ');
            }
        }
    }
    text
}

pub fn first_heading(markdown: &str) -> Option<String> {
    let mut events = Parser::new_ext(markdown, OPTIONS);
    events.find(|event| matches!(event, Event::Start(Tag::Heading { .. })))?;
    Some(heading_text(&events.collect::<Vec<_>>()))
}

fn shallow_events(markdown: &str) -> Vec<Event<'_>> {
    let mut depth = 0;
    let within_depth = |event: &Event| match event {
        Event::Start(_) => {
            depth += 1;
            depth <= MAX_DEPTH
        }
        Event::End(_) => {
            depth -= 1;
            depth < MAX_DEPTH
        }
        _ => true,
    };
    Parser::new_ext(markdown, OPTIONS).filter(within_depth).collect()
}

/// As GitHub makes them, so that links to sections survive a move from there.
fn heading_id(events: &[Event], uses: &mut HashMap<String, usize>) -> String {
    let text = heading_text(events).to_lowercase().replace(' ', "-");
    let mut id: String = text.chars().filter(|&c| is_word_char(c) || c == '-' || c == '_').collect();
    if id.is_empty() {
        id.push_str("section");
    }
    let earlier = uses.entry(id.clone()).and_modify(|count| *count += 1).or_default();
    if *earlier == 0 { id } else { format!("{id}-{earlier}") }
}

/// `events` begin just inside a heading.
fn heading_text(events: &[Event]) -> String {
    let inside = events.iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
    inside
        .filter_map(|event| if let Event::Text(text) | Event::Code(text) = event { Some(&**text) } else { None })
        .collect()
}
