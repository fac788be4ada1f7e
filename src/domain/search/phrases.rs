//! Which words of a body stand side by side, as a Bloom filter. It only ranks, so a rare false yes loses no hit.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use sha2::{Digest, Sha256};

use super::words::fold;

/// With four probes, about one pair in 150 is wrongly found.
const BITS_FOR_PAIR: usize = 12;
const PROBES: u64 = 4;
const MAX_BYTES: usize = 16 << 10;

pub fn word_hash(word: &str) -> u64 {
    Sha256::digest(fold(word).as_bytes()).iter().take(8).fold(0, |all, &byte| all << 8 | u64::from(byte))
}

pub fn pairs(words: &[u64]) -> Vec<u64> {
    words.windows(2).map(|pair| pair[0].rotate_left(23) ^ pair[1]).collect()
}

pub fn filter(pairs: &[u64]) -> String {
    let mut bytes = vec![0; (pairs.len() * BITS_FOR_PAIR / 8).clamp(16, MAX_BYTES)];
    for (at, bit) in pairs.iter().flat_map(|&pair| probes(pair, bytes.len())).collect::<Vec<_>>() {
        bytes[at] |= bit;
    }
    STANDARD_NO_PAD.encode(bytes)
}

pub fn count_in(filter: &str, pairs: &[u64]) -> usize {
    let bytes = if pairs.is_empty() { Vec::new() } else { STANDARD_NO_PAD.decode(filter).unwrap_or_default() };
    pairs
        .iter()
        .filter(|&&pair| !bytes.is_empty() && probes(pair, bytes.len()).all(|(at, bit)| bytes[at] & bit != 0))
        .count()
}

/// The bits that a pair sets in the filter, each as a byte's index and a mask.
fn probes(pair: u64, bytes: usize) -> impl Iterator<Item = (usize, u8)> + use<> {
    let place =
        move |probe: u64| (pair.wrapping_add(probe.wrapping_mul(pair.rotate_left(32))) % (bytes as u64 * 8)) as usize;
    (0..PROBES).map(place).map(|bit| (bit / 8, 1 << (bit % 8)))
}
