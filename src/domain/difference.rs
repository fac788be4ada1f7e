//! What changed between two texts, as a person wants to read it.

use std::time::{Duration, Instant};

use icu_segmenter::WordSegmenter;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// The time after which the comparison settles for a coarser difference.
const PATIENCE: Duration = Duration::from_millis(200);
/// How many unchanged characters stay in view on each side of a change.
const CONTEXT_CHARS: usize = 120;
/// Shorter unchanged text between two changes, such as a space or "a", matches by chance, so the changes are joined.
const MIN_SAME_BYTES: usize = 5;

#[derive(Debug, PartialEq)]
pub enum Stretch {
    Same(String),
    /// Unchanged text that is far from any change.
    Folded(String),
    Removed(String),
    Added(String),
}

/// The text before a change, and what the change removes and adds.
#[derive(Default)]
struct Step {
    same: String,
    removed: String,
    added: String,
}

/// `typed` with the line breaks of `stored`, which a browser turns into line feeds. A new line gets the first one's.
pub fn with_line_breaks_of(stored: &str, typed: &str) -> String {
    if !stored.contains('\r') {
        return typed.into();
    }
    let is_break = |c: char| c == '\r' || c == '\n';
    let (mut lines, mut breaks, mut rest) = (Vec::new(), Vec::new(), stored);
    while let Some(at) = rest.find(is_break) {
        let end = at + if rest[at..].starts_with("\r\n") { 2 } else { 1 };
        lines.push(&rest[..at]);
        breaks.push(&rest[at..end]);
        rest = &rest[end..];
    }
    lines.push(rest);
    let new = Vec::from_iter(typed.split('\n'));
    let mut text = String::new();
    for step in capture_diff_slices_deadline(Algorithm::Patience, &lines, &new, Some(Instant::now() + PATIENCE)) {
        for (index, at) in step.new_range().enumerate() {
            let own = step.old_range().nth(index).and_then(|old| breaks.get(old));
            text.extend([new[at], if at + 1 == new.len() { "" } else { own.unwrap_or(&breaks[0]) }]);
        }
    }
    text
}

pub fn between(before: &str, after: &str) -> Vec<Stretch> {
    let deadline = Instant::now() + PATIENCE;
    let [old_lines, new_lines] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut steps = vec![Step::default()];
    for lines in capture_diff_slices_deadline(Algorithm::Patience, &old_lines, &new_lines, Some(deadline)) {
        let (old, new) = (old_lines[lines.old_range()].concat(), new_lines[lines.new_range()].concat());
        if lines.tag() == DiffTag::Equal {
            keep(&mut steps, &old);
        } else {
            compare_words(&mut steps, &old, &new, deadline);
        }
    }
    let last = steps.len() - 1;
    let stretches = steps.into_iter().enumerate().flat_map(|(at, Step { same, removed, added })| {
        let is_end = at == last && removed.is_empty() && added.is_empty();
        fold(&same, at == 0, is_end).into_iter().chain([Stretch::Removed(removed), Stretch::Added(added)])
    });
    stretches
        .filter(|(Stretch::Same(text) | Stretch::Folded(text) | Stretch::Removed(text) | Stretch::Added(text))| {
            !text.is_empty()
        })
        .collect()
}

fn compare_words(steps: &mut Vec<Step>, old: &str, new: &str, deadline: Instant) {
    let (old_words, new_words) = (words(old), words(new));
    let operations = capture_diff_slices_deadline(Algorithm::Myers, &old_words, &new_words, Some(deadline));
    let same = operations
        .iter()
        .filter(|one| one.tag() == DiffTag::Equal)
        .map(|one| old_words[one.old_range()].concat().len());
    // Text that is mostly rewritten reads best as one removal and one addition.
    if same.filter(|&bytes| bytes >= MIN_SAME_BYTES).sum::<usize>() * 3 < old.len().min(new.len()) {
        return change(steps, old, new);
    }
    for (at, one) in operations.iter().enumerate() {
        let (old, new) = (old_words[one.old_range()].concat(), new_words[one.new_range()].concat());
        let is_chance = old.len() < MIN_SAME_BYTES && at > 0 && at + 1 < operations.len();
        if one.tag() == DiffTag::Equal && !is_chance { keep(steps, &old) } else { change(steps, &old, &new) }
    }
}

/// Splits text into words. No dictionary is used, so each Chinese or Japanese character is a word.
fn words(text: &str) -> Vec<&str> {
    let bounds: Vec<_> = WordSegmenter::new_for_non_complex_scripts(Default::default()).segment_str(text).collect();
    let pieces = bounds.windows(2).map(|ends| &text[ends[0]..ends[1]]);
    pieces.flat_map(|piece| piece.split_inclusive(|c| ('\u{3040}'..='\u{9fff}').contains(&c))).collect()
}

fn keep(steps: &mut Vec<Step>, text: &str) {
    match steps.last_mut() {
        Some(step) if step.removed.is_empty() && step.added.is_empty() => step.same += text,
        _ => steps.push(Step { same: text.into(), ..Step::default() }),
    }
}

fn change(steps: &mut [Step], removed: &str, added: &str) {
    if let Some(step) = steps.last_mut() {
        step.removed += removed;
        step.added += added;
    }
}

fn fold(same: &str, is_start: bool, is_end: bool) -> Vec<Stretch> {
    let start = same.char_indices().nth(if is_start { 0 } else { CONTEXT_CHARS }).map(|(at, _)| at);
    let end = if is_end { Some(same.len()) } else { same.char_indices().nth_back(CONTEXT_CHARS).map(|(at, _)| at) };
    // Each cut moves to the next space, if one is near.
    let snap = |at: usize| {
        same[at..].find(char::is_whitespace).filter(|&near| near < 20 && at > 0).map_or(at, |near| at + near)
    };
    match start.map(snap).zip(end.map(snap)) {
        Some((start, end)) if end > start + CONTEXT_CHARS => {
            vec![
                Stretch::Same(same[..start].into()),
                Stretch::Folded(same[start..end].into()),
                Stretch::Same(same[end..].into()),
            ]
        }
        _ => vec![Stretch::Same(same.into())],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(before: &str, after: &str) -> String {
        let mark = |stretch| match stretch {
            Stretch::Same(text) => text,
            Stretch::Folded(_) => "…".into(),
            Stretch::Removed(text) => format!("[{text}]"),
            Stretch::Added(text) => format!("{{{text}}}"),
        };
        between(before, after).into_iter().map(mark).collect()
    }

    #[test]
    fn a_small_edit_marks_only_itself_in_any_script() {
        assert_eq!(marked("Bake for 20 minutes.", "Bake for 35 minutes."), "Bake for [20]{35} minutes.");
        assert_eq!(marked("明日は東京に行きます。", "明日は大阪に行きます。"), "明日は[東京]{大阪}に行きます。");
    }

    #[test]
    fn a_rewrite_is_one_removal_and_one_addition() {
        assert_eq!(
            marked("Start.\nThe cat sat on a mat.", "Start.\nOne dog ran to a door."),
            "Start.\n[The cat sat on a mat.]{One dog ran to a door.}"
        );
    }

    #[test]
    fn what_is_far_from_a_change_is_folded() {
        let far = "A line that stays.\n".repeat(200);
        let marked = marked(&format!("{far}It is old.\n{far}"), &format!("{far}It is new.\n{far}"));
        assert!(
            marked.starts_with('…') && marked.ends_with('…') && marked.contains("[old]{new}") && marked.len() < 320,
            "{marked}"
        );
    }
}
