//! The particles that Korean writes onto the end of a word.

/// Particles, each with the syllables that must be left: 사과 is an apple, and not 사 with 과. A particle is listed
/// before any that ends it. Korean is found by pairs of syllables, so only a query loses its particles.
const KOREAN_PARTICLES: &[(&str, usize)] = &[
    ("에게서", 1),
    ("에서", 1),
    ("에게", 1),
    ("한테", 1),
    ("으로", 1),
    ("부터", 1),
    ("까지", 1),
    ("처럼", 1),
    ("보다", 1),
    ("하고", 2),
    ("이랑", 1),
    ("을", 1),
    ("를", 1),
    ("은", 1),
    ("는", 1),
    ("에", 1),
    ("이", 2),
    ("가", 2),
    ("의", 2),
    ("로", 2),
    ("와", 2),
    ("과", 2),
    ("도", 2),
    ("만", 2),
    ("랑", 2),
    ("께", 2),
    ("들", 2),
];

/// Strips up to two particles. With `follows_a_word`, as after Latin letters, `word` may be only a particle.
pub fn without_particles(word: &str, follows_a_word: bool) -> &str {
    (0..2).fold(word, |word, round| {
        let is_enough =
            |bare: &str, left: usize| follows_a_word && bare.is_empty() || bare.chars().count() >= left.max(round + 1);
        KOREAN_PARTICLES
            .iter()
            .find_map(|&(particle, left)| word.strip_suffix(particle).filter(|bare| is_enough(bare, left)))
            .unwrap_or(word)
    })
}
