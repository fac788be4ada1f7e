//! Ranks texts that all match, by where and how often they have the words, for their length.

use super::{Part, Query, Term, phrases};

/// BM25's usual constants: how soon a word's count stops mattering, and how much the length does.
const SATURATION: f64 = 1.2;
const LENGTH: f64 = 0.75;
/// The bonuses for a word in the title or a tag. They add to the body's score for a word, which is under 1.
const IN_TITLE: f64 = 1.0;
const IN_TAG: f64 = 0.3;
/// The bonus for each two words that the body has side by side, as they were typed.
const IN_PHRASE: f64 = 0.8;

/// A score for each text's weights.
pub fn scores(query: &Query, texts: &[&str]) -> Vec<f64> {
    let length = |weights: &str| weights.split(' ').next().and_then(|words| words.parse().ok()).unwrap_or(0.0);
    let usual = (texts.iter().map(|weights| length(weights)).sum::<f64>() / texts.len() as f64).max(1.0);
    let patterns = |terms: &mut dyn Iterator<Item = Term>| {
        Vec::from_iter(terms.map(|Term { text, is_prefix }| format!(" {text}{}", if is_prefix { "" } else { "=" })))
    };
    let languages: Vec<_> = query
        .readings
        .iter()
        .map(|reading| {
            let word = |at| {
                [
                    patterns(&mut reading.terms(at, Part::Anywhere)),
                    patterns(&mut reading.terms(at, Part::Title)),
                    patterns(&mut query.tag_terms(at, Part::Anywhere)),
                ]
            };
            (reading.rules.language, Vec::from_iter((0..reading.words.len()).map(word)))
        })
        .collect();
    let score = |weights: &&str| {
        let language = weights.split(' ').nth(1).unwrap_or_default();
        let Some((_, words)) = languages.iter().find(|(own, _)| *own == language) else { return 0.0 };
        let damping = SATURATION * (1.0 - LENGTH + LENGTH * length(weights) / usual);
        let word = |patterns: &[Vec<String>; 3]| {
            let [in_text, in_title, in_tag] = patterns.each_ref().map(|patterns| highest_count(weights, patterns));
            // A count of 1 is not stored.
            let count = in_text.max(1.0);
            count / (count + damping) + IN_TITLE * in_title + IN_TAG * in_tag
        };
        let side_by_side = phrases::count_in(weights.split([' ', ',']).nth(3).unwrap_or_default(), &query.pairs);
        words.iter().map(word).sum::<f64>() + IN_PHRASE * side_by_side as f64
    };
    texts.iter().map(score).collect()
}

fn highest_count(weights: &str, patterns: &[String]) -> f64 {
    let entries = patterns.iter().flat_map(|pattern| weights.match_indices(pattern.as_str()));
    let counts =
        entries.filter_map(|(at, _)| weights[at + 1..].split(' ').next()?.split_once('=')?.1.parse::<u32>().ok());
    counts.max().map_or(0.0, f64::from)
}
