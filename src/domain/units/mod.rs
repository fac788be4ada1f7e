//! Cuts a text into the units that a translator gets, and puts it together again from their translations.
//!
//! Markup never reaches a translator. It stands in a unit as numbered codes, which may change places and nothing else.

mod memory;
pub mod tagged;
#[cfg(test)]
mod tests;
pub mod xliff;

use std::collections::{HashMap, HashSet};

pub use memory::Memory;
use serde_json::Value;

use super::{
    Message,
    markdown::{Cut, is_wide},
    message,
    model::{Entry, Field, Holds, Id, Model, Object, Values},
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Words(String),
    /// Begins emphasis or a link.
    Open(usize),
    Close(usize),
    /// Inline code, a picture, an address, a line break or an HTML tag.
    Single(usize),
}

pub type Pieces = Vec<Piece>;

#[derive(Clone, Debug)]
pub struct Unit {
    /// It is the same whenever the same text is cut.
    pub id: String,
    pub source: Pieces,
    /// The present translation, where the source has not changed since that was made.
    pub target: Option<Pieces>,
}

/// The parts of a text that are in a language.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Words {
    pub title: String,
    pub summary: Option<String>,
    pub body: String,
    pub values: Values,
}

/// A text that is cut into units.
pub struct Document {
    words: Words,
    parts: Vec<Part>,
    others: Vec<Other>,
}

/// A translated value that holds no words, such as the address in a menu's item.
struct Other {
    id: String,
    field_id: Id,
    value: Value,
}

/// A title, a summary, a body or one value.
struct Part {
    /// For a value, `v` and the keys that lead to it.
    id: String,
    cut: Cut,
}

impl Document {
    pub fn new(model: &Model, words: Words) -> Self {
        let part = |id: &str, cut| Part { id: id.into(), cut };
        let mut parts = vec![part("title", Cut::of_line(&words.title))];
        parts.extend(words.summary.as_deref().map(|summary| part("summary", Cut::of_plain(summary))));
        parts.push(part("body", Cut::of_markdown(&words.body)));
        let mut document = Self { words: Words::default(), parts, others: Vec::new() };
        add_values(model, model.fields_of(&words.values), &words.values.translated, "v", &mut document);
        Self { words, ..document }
    }

    pub fn units(&self, memory: &Memory) -> Vec<Unit> {
        let spans = self.parts.iter().flat_map(|part| part.cut.units().map(move |(at, span)| (part.unit_id(at), span)));
        spans.map(|(id, span)| Unit { target: memory.target(&id), source: span.pieces.clone(), id }).collect()
    }

    /// The text with `targets` in place of its units. It fails with a sentence for each unit that is not whole.
    pub fn rebuild(&self, targets: &HashMap<String, Pieces>, memory: &Memory) -> Result<Words, Vec<Message>> {
        let (mut words, mut faults) = (self.words.clone(), Vec::new());
        let mut values = Value::Object(std::mem::take(&mut words.values.translated));
        let mut set =
            |path: &str, value: Value| _ = values.pointer_mut(&path[1..].replace('.', "/")).map(|own| *own = value);
        for part in &self.parts {
            let mut own = HashMap::new();
            for (at, span) in part.cut.spans.iter().enumerate() {
                let id = part.unit_id(at);
                if !span.is_unit() {
                    own.insert(at, (&span.pieces, memory.wording(&id, &span.pieces)));
                    continue;
                }
                match check(&span.pieces, targets.get(&id)) {
                    Ok(target) => _ = own.insert(at, (target, memory.wording(&id, target))),
                    Err(fault) => faults.push(fault),
                }
            }
            let text = part.cut.rebuild(&own);
            match part.id.as_str() {
                "title" => words.title = text,
                "summary" => words.summary = Some(text),
                "body" => words.body = text,
                path => set(path, text.into()),
            }
        }
        for other in &self.others {
            set(&other.id, memory.value(other).clone());
        }
        words.values = Values { translated: values.as_object().cloned().unwrap_or_default(), shared: Object::new() };
        if faults.is_empty() { Ok(words) } else { Err(faults) }
    }
}

impl Part {
    fn unit_id(&self, span: usize) -> String {
        format!("{}-{span}", self.id)
    }
}

impl Unit {
    /// As agencies count: words, and in Chinese and Japanese characters.
    pub fn word_count(&self) -> usize {
        let count = |word: &str| {
            let letters = || word.chars().filter(|c| c.is_alphanumeric());
            let is_character = |c: &char| is_wide(*c) && !('가'..='힣').contains(c);
            letters().filter(is_character).count() + usize::from(letters().any(|c| !is_character(&c)))
        };
        words_of(&self.source).split_whitespace().map(count).sum()
    }
}

fn add_values(model: &Model, fields: &[Field], object: &Object, above: &str, document: &mut Document) {
    for (field, stored) in fields.iter().filter_map(|field| Some((field, field.within(object)?))) {
        let entries = match stored.as_array() {
            Some(all) => {
                Vec::from_iter(all.iter().enumerate().map(|(at, one)| (format!("{above}.{}.{at}", field.id), one)))
            }
            None => vec![(format!("{above}.{}", field.id), stored)],
        };
        for (id, one) in entries {
            match (model.entries(field, Some(one)).next(), field.holds) {
                (Some(Entry::Group(group, object)), _) => add_values(model, &group.fields, object, &id, document),
                (Some(Entry::Plain(Value::String(text))), Holds::Markdown) => {
                    document.parts.push(Part { id, cut: Cut::of_markdown(text) })
                }
                (Some(Entry::Plain(Value::String(text))), Holds::String) => {
                    document.parts.push(Part { id, cut: Cut::of_line(text) })
                }
                _ => document.others.push(Other { id, field_id: field.id, value: one.clone() }),
            }
        }
    }
}

/// A target must have words, and each of its source's codes once, with pairs that do not cross.
pub fn check<'a>(source: &Pieces, target: Option<&'a Pieces>) -> Result<&'a Pieces, Message> {
    let Some(target) = target.filter(|own| !words_of(own).trim().is_empty()) else {
        return Err(message!("unit-untranslated", words = opening(source)));
    };
    let (mut due, mut open) = (HashSet::<_>::from_iter(source), Vec::new());
    for piece in target {
        match piece {
            Piece::Words(_) => continue,
            _ if !due.remove(piece) => return Err(message!("unit-code-unknown", words = opening(source))),
            Piece::Open(code) => open.push(code),
            Piece::Close(code) if open.pop() != Some(code) => {
                return Err(message!("unit-codes-cross", words = opening(source)));
            }
            _ => {}
        }
    }
    match due.iter().all(|piece| matches!(piece, Piece::Words(_))) {
        true => Ok(target),
        false => Err(message!("unit-code-missing", words = opening(source))),
    }
}

pub fn words_of(pieces: &[Piece]) -> String {
    pieces
        .iter()
        .filter_map(|piece| if let Piece::Words(words) = piece { Some(words.as_str()) } else { None })
        .collect()
}

/// The first words, by which a person finds a unit.
pub fn opening(pieces: &[Piece]) -> String {
    let words = Vec::from_iter(words_of(pieces).split_whitespace().take(8)).join(" ");
    words.chars().take(60).collect()
}

/// Adds words to the end of `pieces`, as part of any that are there.
pub fn push_words(pieces: &mut Pieces, words: &str) {
    match pieces.last_mut() {
        Some(Piece::Words(last)) => last.push_str(words),
        _ if words.is_empty() => {}
        _ => pieces.push(Piece::Words(words.into())),
    }
}

/// The pieces with one space for each run of white space, and none at either end, as a browser shows them.
pub fn tidy(pieces: &[Piece]) -> Pieces {
    let mut tidied = Vec::new();
    for piece in pieces {
        let Piece::Words(words) = piece else {
            tidied.push(piece.clone());
            continue;
        };
        for c in words.chars().map(|c| if c.is_ascii_whitespace() { ' ' } else { c }) {
            let follows_space =
                tidied.last().is_none_or(|last| matches!(last, Piece::Words(own) if own.ends_with(' ')));
            if c != ' ' || !follows_space {
                push_words(&mut tidied, c.encode_utf8(&mut [0; 4]));
            }
        }
    }
    if let Some(Piece::Words(last)) = tidied.last_mut() {
        last.truncate(last.trim_end_matches(' ').len());
    }
    tidied.pop_if(|last| *last == Piece::Words(String::new()));
    tidied
}
