//! What an earlier translation gives a new one: each unit whose source has not changed since.

use std::collections::{HashMap, VecDeque};

use super::{Document, Piece, Pieces, check, push_words, tidy};
use crate::domain::markdown::{Code, Cut, Span};

/// The known translations, by the id of a unit of the present source.
#[derive(Default)]
pub struct Memory(HashMap<String, Known>);

struct Known {
    target: Pieces,
    /// The translation as it is written, with its own line breaks and addresses, where that can still stand.
    wording: Option<String>,
}

/// A unit of the earlier source, and its translation.
#[derive(Clone, Copy)]
struct Pair<'a> {
    source: &'a Span,
    target: &'a Span,
    target_cut: &'a Cut,
}

impl Memory {
    /// `translation` was made from `earlier`. A part of it counts only if it has that one's structure.
    pub fn of(present: &Document, earlier: &Document, translation: &Document) -> Self {
        let translated = HashMap::<_, _>::from_iter(translation.parts.iter().map(|part| (&part.id, &part.cut)));
        let mut pairs = HashMap::<_, VecDeque<Pair>>::new();
        for part in &earlier.parts {
            let is_aligned = !part.id.starts_with('v') || has_same_entries(earlier, translation, &part.id);
            let Some(&target_cut) =
                translated.get(&part.id).filter(|own| is_aligned && own.structure == part.cut.structure)
            else {
                continue;
            };
            let targets = HashMap::<_, _>::from_iter(target_cut.spans.iter().map(|span| (&span.place, span)));
            for (_, source) in part.cut.units() {
                let pair = targets.get(&source.place).map(|&target| Pair { source, target, target_cut });
                pairs.entry(key(source)).or_default().extend(pair);
            }
        }
        let mut known = HashMap::new();
        for (part, (at, span)) in present.parts.iter().flat_map(|part| part.cut.units().map(move |one| (part, one))) {
            // Words that stand several times get their translations in order, and the last one is used again.
            let Some(all) = pairs.get_mut(&key(span)) else { continue };
            let Some(pair) = (if all.len() > 1 { all.pop_front() } else { all.front().copied() }) else { continue };
            let target = pair.in_codes_of_source();
            if check(&span.pieces, Some(&target)).is_ok() {
                let is_alike = span.codes.iter().map(Code::identity).eq(pair.source.codes.iter().map(Code::identity));
                let wording =
                    pair.target_cut.wording(pair.target).filter(|_| is_alike && span.context == pair.target.context);
                known.insert(part.unit_id(at), Known { target, wording });
            }
        }
        Self(known)
    }

    pub(super) fn target(&self, unit_id: &str) -> Option<Pieces> {
        self.0.get(unit_id).map(|known| known.target.clone())
    }

    /// The earlier wording, if `target` is still the earlier translation.
    pub(super) fn wording(&self, unit_id: &str, target: &Pieces) -> Option<&str> {
        self.0.get(unit_id).filter(|known| tidy(&known.target) == tidy(target))?.wording.as_deref()
    }
}

fn key(span: &Span) -> (Pieces, Vec<&'static str>) {
    (tidy(&span.pieces), span.codes.iter().map(|code| code.kind).collect())
}

/// Whether the field that holds a value has the same lists in both texts, so that their entries correspond.
fn has_same_entries(one: &Document, other: &Document, part_id: &str) -> bool {
    fn shape(value: &serde_json::Value) -> String {
        let lists = value.as_object().into_iter().flat_map(|own| own.values()).filter(|own| own.is_array());
        let entries = value.as_array().into_iter().flatten().chain(lists);
        format!("{}({})", value["type"], entries.map(shape).collect::<String>())
    }
    let field = part_id.split('.').nth(1).unwrap_or_default();
    let [one, other] = [one, other].map(|own| own.words.values.translated.get(field).map(shape));
    one == other
}

impl Pair<'_> {
    /// The translation, with each code as the source's that is the same, or else as the next of its kind.
    /// Markup that the source lacks is left out.
    fn in_codes_of_source(self) -> Pieces {
        let mut free = Vec::from_iter((1..).zip(&self.source.codes));
        let mut numbers = vec![None; self.target.codes.len()];
        for must_be_same in [true, false] {
            for (number, code) in numbers.iter_mut().zip(&self.target.codes).filter(|(number, _)| number.is_none()) {
                let fits = |(_, own): &(usize, &Code)| {
                    own.kind == code.kind && (!must_be_same || own.identity() == code.identity())
                };
                *number = free.iter().position(fits).map(|at| free.remove(at).0);
            }
        }
        let mut pieces = Vec::new();
        for piece in &self.target.pieces {
            match piece {
                Piece::Words(words) => push_words(&mut pieces, words),
                Piece::Open(code) => pieces.extend(numbers[code - 1].map(Piece::Open)),
                Piece::Close(code) => pieces.extend(numbers[code - 1].map(Piece::Close)),
                Piece::Single(code) => pieces.extend(numbers[code - 1].map(Piece::Single)),
            }
        }
        pieces
    }
}
