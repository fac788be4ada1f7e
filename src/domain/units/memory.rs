//! What an earlier translation gives a new one: each unit whose source has not changed since.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    hash::{DefaultHasher, Hash, Hasher},
};

use serde_json::Value;

use super::{Document, Other, Piece, Pieces, check, push_words, tidy};
use crate::domain::{
    markdown::{Code, Context, Cut, Span},
    model::Id,
};

#[derive(Default)]
pub struct Memory {
    /// The known translations, by the id of a span of the present source.
    spans: HashMap<String, Known>,
    /// What the translation has for each field and value without words. `None` where it has several.
    values: HashMap<(Id, Value), Option<Value>>,
}

struct Known {
    target: Pieces,
    /// The translation as it is written, with its own line breaks and addresses, where that can still stand.
    wording: Option<String>,
}

/// A span of the earlier source, and its translation.
#[derive(Clone, Copy)]
struct Pair<'a> {
    source: &'a Span,
    target: &'a Span,
    target_cut: &'a Cut,
}

/// The hashes of the span before, the span and the one after. Its neighbours tell repeated words apart.
type Key = (Option<u64>, u64, Option<u64>);

impl Memory {
    /// `translation` was made from `earlier`. A part of it counts only if it has that one's structure.
    pub fn of(present: &Document, earlier: &Document, translation: &Document) -> Self {
        let is_aligned = |id: &str| !id.starts_with('v') || has_same_entries(earlier, translation, id);
        let translated = HashMap::<_, _>::from_iter(translation.parts.iter().map(|part| (&part.id, &part.cut)));
        let (mut pairs, mut earlier_keys) = (HashMap::<Key, VecDeque<Pair>>::new(), keys(earlier));
        for part in &earlier.parts {
            let target_cut =
                translated.get(&part.id).filter(|own| own.structure == part.cut.structure && is_aligned(&part.id));
            let mut own = target_cut.map(|target_cut| paired(&part.cut, target_cut)).unwrap_or_default().into_iter();
            for keys in earlier_keys.by_ref().take(part.cut.spans.len()) {
                let pair = own.next().flatten();
                keys.into_iter().for_each(|key| pairs.entry(key).or_default().extend(pair));
            }
        }
        let mut memory = Self::default();
        let spans = present.parts.iter().flat_map(|part| part.cut.spans.iter().enumerate().map(move |one| (part, one)));
        for ((part, (at, span)), keys) in spans.zip(keys(present)) {
            // Where even the neighbours are the same, translations are used in order, and the last one again.
            let mut next = |key: &Key| {
                pairs.get_mut(key).and_then(|all| if all.len() > 1 { all.pop_front() } else { all.front().copied() })
            };
            memory.spans.extend(
                keys.iter().find_map(&mut next).and_then(|pair| pair.for_span(span)).map(|own| (part.unit_id(at), own)),
            );
        }
        let translated = HashMap::<_, _>::from_iter(translation.others.iter().map(|other| (&other.id, &other.value)));
        for Other { id, field_id, value } in earlier.others.iter().filter(|other| is_aligned(&other.id)) {
            let own = translated.get(id).map(|&own| own.clone());
            memory
                .values
                .entry((*field_id, value.clone()))
                .or_insert(own.clone())
                .take_if(|known| Some(&*known) != own.as_ref());
        }
        memory
    }

    pub(super) fn target(&self, unit_id: &str) -> Option<Pieces> {
        self.spans.get(unit_id).map(|known| known.target.clone())
    }

    /// The earlier wording, if `target` is still the earlier translation.
    pub(super) fn wording(&self, unit_id: &str, target: &Pieces) -> Option<&str> {
        self.spans.get(unit_id).filter(|known| tidy(&known.target) == tidy(target))?.wording.as_deref()
    }

    pub(super) fn value<'a>(&'a self, other: &'a Other) -> &'a Value {
        self.values.get(&(other.field_id, other.value.clone())).and_then(Option::as_ref).unwrap_or(&other.value)
    }
}

/// The keys of each span, the closest match first. A unit keeps its translation when only an address in it changes.
fn keys(document: &Document) -> impl Iterator<Item = [Key; 4]> + use<> {
    let hash = |span: &Span| {
        let (mut hasher, is_unit) = (DefaultHasher::new(), span.is_unit());
        tidy(&span.pieces).hash(&mut hasher);
        span.codes.iter().for_each(|code| (code.kind, (!is_unit).then(|| code.identity())).hash(&mut hasher));
        hasher.finish()
    };
    let all = Vec::from_iter(document.parts.iter().flat_map(|part| &part.cut.spans).map(hash));
    (0..all.len()).map(move |at| {
        let (before, own, after) =
            (Some(at.checked_sub(1).map_or(0, |at| all[at])), all[at], Some(*all.get(at + 1).unwrap_or(&0)));
        [(before, own, after), (before, own, None), (None, own, after), (None, own, None)]
    })
}

/// The pair of each span. The descriptions of pictures that the translation has replaced are paired in their order.
fn paired<'a>(source_cut: &'a Cut, target_cut: &'a Cut) -> Vec<Option<Pair<'a>>> {
    let block = |span: &'a Span| span.place.split(' ').next().filter(|_| span.context == Context::Description);
    let places = HashSet::<_>::from_iter(source_cut.spans.iter().map(|span| &span.place));
    let (mut targets, mut replaced) = (HashMap::new(), HashMap::<_, VecDeque<_>>::new());
    for target in &target_cut.spans {
        match block(target) {
            Some(block) if !places.contains(&target.place) => replaced.entry(block).or_default().push_back(target),
            _ => _ = targets.insert(&target.place, target),
        }
    }
    let pair = |source: &'a Span| {
        let target = targets.get(&source.place).copied().or_else(|| replaced.get_mut(block(source)?)?.pop_front())?;
        Some(Pair { source, target, target_cut })
    };
    source_cut.spans.iter().map(pair).collect()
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
    /// What `span`, which has this pair's source, can take over. Without the wording, no link or code may be in doubt.
    fn for_span(self, span: &Span) -> Option<Known> {
        let is_alike = span.codes.iter().map(Code::identity).eq(self.source.codes.iter().map(Code::identity));
        let wording =
            self.target_cut.wording(self.target, span).filter(|_| is_alike && span.context == self.target.context);
        if !span.is_unit() {
            return Some(Known { target: span.pieces.clone(), wording });
        }
        let (target, is_sure) = self.in_codes_of_source();
        (check(&span.pieces, Some(&target)).is_ok() && (is_sure || wording.is_some()))
            .then_some(Known { target, wording })
    }

    /// The translation, with each code as the source's that is the same, or else as the next of its kind. Markup that the
    /// source lacks is left out. Also returns whether nothing but emphasis was left out, and no choice was a guess.
    fn in_codes_of_source(self) -> (Pieces, bool) {
        let (mut free, mut is_sure) = (Vec::from_iter((1..).zip(&self.source.codes)), true);
        let mut numbers = vec![None; self.target.codes.len()];
        for must_be_same in [true, false] {
            for (number, code) in numbers.iter_mut().zip(&self.target.codes).filter(|(number, _)| number.is_none()) {
                let fits = |(_, own): &(usize, &Code)| {
                    own.kind == code.kind && (!must_be_same || own.identity() == code.identity())
                };
                is_sure &=
                    must_be_same || code.identity().is_empty() || free.iter().filter(|own| fits(own)).count() == 1;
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
        (pieces, is_sure)
    }
}
