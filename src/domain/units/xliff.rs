//! XLIFF 1.2 and 2.0: written as the OASIS schemas ask, and read as translation tools save them.

use std::collections::HashMap;

use quick_xml::events::Event;
use roxmltree::Node;

use super::{Piece, Pieces, Unit, opening, push_words, tagged};
use crate::domain::{Locale, Message, message};

pub const MAX_BYTES: usize = 32 << 20;
/// A parser's time grows faster than the file with any of these.
const MAX_DEPTH: usize = 150;
const MAX_ATTRIBUTES: usize = 100;
const MAX_NAMESPACES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Version {
    #[value(name = "1.2")]
    One,
    #[value(name = "2.0")]
    Two,
}

/// What a `<file>` is: one version of an article's original, for one language.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    pub article_id: i64,
    pub version: i32,
    pub locale: Locale,
}

/// An article that goes out.
pub struct Sent {
    pub origin: Origin,
    pub source_locale: Locale,
    pub units: Vec<Unit>,
}

/// An article that has come back.
pub struct Returned {
    pub origin: Origin,
    pub sources: HashMap<String, Pieces>,
    pub targets: HashMap<String, Pieces>,
}

impl Returned {
    /// The first words of the original's title, as the file has them.
    pub fn title(&self) -> String {
        self.sources.get("title-0").map(|own| opening(own)).unwrap_or_default()
    }
}

/// A document of version 2.0 has one source language, so each of `files` must have the first one's.
pub fn write(version: Version, files: &[Sent]) -> String {
    let mut xml = String::from(r#"<?xml version="1.0" encoding="UTF-8"?>"#);
    xml += &match (version, files.first()) {
        (Version::Two, Some(Sent { origin, source_locale, .. })) => format!(
            r#"<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="{source_locale}" trgLang="{}">"#,
            origin.locale
        ),
        _ => r#"<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">"#.into(),
    };
    for Sent { origin: Origin { article_id, version: number, locale }, source_locale, units } in files {
        let name = format!("perene_{article_id}_{number}_{locale}");
        xml += &match version {
            Version::One => format!(
                "\n<file original=\"{name}\" datatype=\"plaintext\" source-language=\"{source_locale}\" target-language=\"{locale}\"><body>"
            ),
            Version::Two => format!("\n<file id=\"{name}\" original=\"{name}\">"),
        };
        xml.extend(units.iter().map(|unit| write_unit(version, unit)));
        xml += if version == Version::One { "\n</body></file>" } else { "\n</file>" };
    }
    xml + "\n</xliff>\n"
}

fn write_unit(version: Version, Unit { id, source, target }: &Unit) -> String {
    let tags = if version == Version::One { tagged::SHORT } else { ["pc", "ph"] };
    let (source, state) = (tagged::write(source, tags), if target.is_some() { " state=\"translated\"" } else { "" });
    let target = |state| {
        target.as_ref().map_or(String::new(), |own| format!("<target{state}>{}</target>", tagged::write(own, tags)))
    };
    match version {
        Version::One => format!(
            "\n  <trans-unit id=\"{id}\" xml:space=\"preserve\"><source>{source}</source>{}</trans-unit>",
            target(state)
        ),
        Version::Two => format!(
            "\n  <unit id=\"{id}\" xml:space=\"preserve\"><segment{state}><source>{source}</source>{}</segment></unit>",
            target("")
        ),
    }
}

pub fn read(xml: &str) -> Result<Vec<Returned>, Message> {
    ensure_bounded(xml)?;
    let document = roxmltree::Document::parse(xml).map_err(|cause| message!("xliff-malformed", cause = cause))?;
    let root = document.root_element();
    let files = children(root, "file").map(|file| {
        let mut returned = Returned { origin: origin(root, file)?, sources: HashMap::new(), targets: HashMap::new() };
        for unit in file.descendants().filter(|node| is(root, *node, "trans-unit") || is(root, *node, "unit")) {
            let (id, (source, target)) = (unit.attribute("id").unwrap_or_default(), read_unit(unit));
            returned.targets.extend(target.map(|target| (id.into(), target)));
            returned.sources.insert(id.into(), source);
        }
        Ok(returned)
    });
    let files = files.collect::<Result<Vec<_>, _>>()?;
    if files.is_empty() || root.tag_name().name() != "xliff" { Err(message!("xliff-empty")) } else { Ok(files) }
}

fn ensure_bounded(xml: &str) -> Result<(), Message> {
    if xml.len() > MAX_BYTES {
        return Err(message!("xliff-too-large", max = MAX_BYTES >> 20));
    }
    let (mut reader, mut depth, mut namespaces) =
        (quick_xml::Reader::from_str(xml), 0_usize, std::collections::HashSet::new());
    loop {
        let event = reader.read_event().map_err(|cause| message!("xliff-malformed", cause = cause))?;
        let mut attributes = 0;
        match &event {
            Event::Eof => return Ok(()),
            Event::DocType(_) => return Err(message!("xliff-has-dtd")),
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Start(tag) | Event::Empty(tag) => {
                depth += usize::from(matches!(event, Event::Start(_)));
                for own in tag.attributes().with_checks(false).flatten() {
                    attributes += 1;
                    namespaces.extend(own.key.as_namespace_binding().map(|_| format!("{:?}", own.key)));
                }
            }
            _ => {}
        }
        if depth > MAX_DEPTH || attributes > MAX_ATTRIBUTES || namespaces.len() > MAX_NAMESPACES {
            return Err(message!("xliff-too-intricate"));
        }
    }
}

/// Tools often add a region to the language, or name a country for Latin America. The language then stays the one that was sent.
fn origin(root: Node, file: Node) -> Result<Origin, Message> {
    let name = file.attribute("original").or(file.attribute("id")).unwrap_or_default();
    let parse = || {
        let mut parts = name.rsplit_once("perene_")?.1.splitn(3, '_');
        let (article_id, version) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        let sent = Locale::parse(parts.next()?).ok()?;
        let named = file
            .attribute("target-language")
            .or(root.attribute("trgLang"))
            .and_then(|tag| Locale::parse_leniently(tag).ok());
        let is_another = |own: &Locale| {
            own.writing() != sent.writing()
                || own.id().region.zip(sent.id().region).is_some_and(|(a, b)| a != b && b.is_alphabetic())
        };
        Some(Origin { article_id, version, locale: named.filter(is_another).unwrap_or(sent) })
    };
    parse().ok_or_else(|| message!("xliff-not-ours", name = name.chars().take(100).collect::<String>()))
}

/// Whether `node` is XLIFF's element of this name, and not a tool's own. `of` is any element of XLIFF.
fn is(of: Node, node: Node, name: &str) -> bool {
    node.is_element() && node.tag_name().name() == name && node.tag_name().namespace() == of.tag_name().namespace()
}

fn children<'a>(parent: Node<'a, 'a>, name: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    parent.children().filter(move |node| is(parent, *node, name))
}

/// The source and, if every sentence has one, the target.
fn read_unit(unit: Node) -> (Pieces, Option<Pieces>) {
    let segments =
        Vec::from_iter(unit.children().filter(|own| is(unit, *own, "segment") || is(unit, *own, "ignorable")));
    let (mut source, mut targets, mut is_whole) = (Vec::new(), Vec::new(), true);
    for (position, segment) in (1..).zip(if segments.is_empty() { vec![unit] } else { segments }) {
        let [own, target] = ["source", "target"].map(|name| children(segment, name).next());
        let has_words = |node: Node| {
            node.descendants().any(|own| own.is_text() && own.text().is_some_and(|text| !text.trim().is_empty()))
        };
        own.into_iter().for_each(|own| inline(own, &mut source));
        let is_ignorable = is(unit, segment, "ignorable") || !own.is_some_and(has_words);
        let sentences = |node: Option<Node>| {
            let all = node.iter().flat_map(Node::descendants).filter(|own| own.attribute("mtype") == Some("seg"));
            all.map(has_words).collect::<Vec<_>>()
        };
        let (given, asked) = (sentences(target), sentences(children(segment, "seg-source").next()));
        let has_each = given.iter().enumerate().all(|(at, &has_words)| has_words || asked.get(at) == Some(&false));
        is_whole &= is_ignorable || target.is_some_and(has_words) && has_each;
        let order = target.and_then(|own| own.attribute("order")?.parse().ok()).unwrap_or(position);
        targets.extend(target.or(own).map(|node| (order, node)));
    }
    targets.sort_by_key(|(order, _)| *order);
    let mut target = Vec::new();
    targets.iter().for_each(|(_, node)| inline(*node, &mut target));
    // Some tools fill an empty target with a copy of its source.
    let is_waiting =
        targets.iter().any(|(_, node)| matches!(node.attribute("state"), Some("new" | "needs-translation")));
    let is_translated = is_whole && !(is_waiting && target == source);
    (source, is_translated.then_some(target))
}

fn inline(parent: Node, pieces: &mut Pieces) {
    for node in parent.children().filter(|own| own.is_text() || own.is_element()) {
        let number = |names: &[&str]| names.iter().find_map(|name| node.attribute(*name)?.parse().ok()).unwrap_or(0);
        match node.tag_name().name() {
            _ if node.is_text() => push_words(pieces, node.text().unwrap_or_default()),
            _ if node.attribute("mtype").is_some_and(|kind| kind.ends_with("deleted")) => {}
            "g" | "pc" => {
                pieces.push(Piece::Open(number(&["id"])));
                inline(node, pieces);
                pieces.push(Piece::Close(number(&["id"])));
            }
            "x" | "ph" => pieces.push(Piece::Single(number(&["id"]))),
            // A pair that spans sentences comes back as its two ends.
            "bx" | "bpt" | "sc" => pieces.push(Piece::Open(number(&["rid", "id"]))),
            "ex" | "ept" | "ec" => pieces.push(Piece::Close(number(&["startRef", "rid", "id"]))),
            _ => inline(node, pieces),
        }
    }
}
