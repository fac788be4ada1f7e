use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};
use scraper::{Html, Selector};

use super::*;
use crate::domain::markdown::Renderer;

const BLOCKS: &[&str] = &[
    "@",
    "# @",
    "## @ {#kept}",
    "@\n===",
    "> @",
    "> - @\n> - @",
    "- @\n- [ ] @\n  1. @",
    "| @ | @ |\n|---|---|\n| @ | 42 |",
    "@\n: @",
    "> one  \n> two *three\n> four*",
    "```\ncode *stays*\n```",
    "<div>\n  <p>raw <b>words</b> &amp; more</p>\n</div>",
    "> [!NOTE]\n> @",
];
const INLINES: &[&str] = &[
    "plain",
    "*em*",
    "_under_",
    "**strong**",
    "***both***",
    "~~struck~~",
    "`code`",
    "[link](https://example.com/a \"t\")",
    "[short]",
    "[full][short]",
    "[short][]",
    "![a picture](/a.png)",
    "[![inner](/b.png) text](/c)",
    "<kbd>key</kbd>",
    "https://example.com/bare_a",
    "<https://example.com/auto>",
    "note[^1]",
    "\\*escaped",
    "&copy;",
    "**注意：**明天",
];
const WORDS: &[&str] = &[
    "a", "語", " ", " ", "\n", "*", "**", "_", "#", "# ", "<b>", "<", ">", "[a](b)", "!", "[", "]", "(", ")", "`",
    "\\", "|", "~", "&amp;", "&", "1. ", "- ", "+ ", "=", ":", ": ", "。", "{#x}", "    ", "\"", "---", "[^1]", "[ ] ",
    "[!TIP]",
];

fn document(body: &str) -> Document {
    Document::new(&Model::default(), Words { title: "Title".into(), body: body.into(), ..Words::default() })
}

fn body(rng: &mut StdRng) -> String {
    let mut blocks = Vec::new();
    for _ in 0..rng.random_range(1..4) {
        let mut parts = BLOCKS.choose(rng).unwrap().split('@');
        let first = parts.next().unwrap().to_owned();
        blocks.push(parts.fold(first, |all, rest| {
            format!("{all}{} word {}{rest}", INLINES.choose(rng).unwrap(), INLINES.choose(rng).unwrap())
        }));
    }
    blocks.join("\n\n***\n\n") + "\n\n[short]: https://example.com/short\n\n[^1]: A note.\n"
}

/// The source's codes in any order that keeps pairs whole, with any words between them.
fn target(rng: &mut StdRng, source: &[Piece]) -> Pieces {
    let (mut groups, mut depth) = (Vec::<Pieces>::new(), 0);
    for piece in source.iter().filter(|piece| !matches!(piece, Piece::Words(_))) {
        groups.extend((depth == 0).then(Vec::new));
        depth += i32::from(matches!(piece, Piece::Open(_))) - i32::from(matches!(piece, Piece::Close(_)));
        groups.last_mut().unwrap().push(piece.clone());
    }
    groups.shuffle(rng);
    let mut pieces = Vec::new();
    for code in groups.concat().into_iter().map(Some).chain([None]) {
        let mut words = Vec::from_iter((0..rng.random_range(0..3)).map(|_| *WORDS.choose(rng).unwrap()));
        if matches!(code, None | Some(Piece::Close(_))) {
            words.insert(rng.random_range(0..=words.len()), "ω");
        }
        push_words(&mut pieces, &words.concat());
        pieces.extend(code);
    }
    pieces
}

/// The blocks in order, the other elements sorted with their addresses, and the words and descriptions without spaces.
fn rendered(renderer: &Renderer, body: &str) -> (Vec<String>, Vec<String>, String) {
    let page = Html::parse_fragment(&renderer.html(body));
    let all = |names| Vec::from_iter(page.select(&Selector::parse(names).unwrap()));
    let blocks = all("p, h1, h2, h3, li, ul, ol, td, th, blockquote, pre, dt, dd, hr, input, div, #kept")
        .iter()
        .map(|own| own.value().name().into())
        .collect();
    let address =
        |own: &scraper::ElementRef| format!("{} {:?}", own.value().name(), own.attr("href").or(own.attr("src")));
    let mut inline = Vec::from_iter(all("a, img, em, strong, del, code, kbd, b").iter().map(address));
    inline.sort();
    let words =
        page.root_element().text().chain(all("img").iter().filter_map(|own| own.attr("alt"))).collect::<String>();
    (blocks, inline, words.split_whitespace().collect())
}

#[test]
fn any_targets_give_the_originals_structure_and_exactly_their_words() {
    let (renderer, memory) = (Renderer::new(Vec::new()), Memory::default());
    for seed in 0..400 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let body = body(rng);
        let (document, before) = (document(&body), rendered(&renderer, &body));
        let units = document.units(&memory);
        let same = units.iter().map(|unit| (unit.id.clone(), unit.source.clone())).collect();
        assert_eq!(document.rebuild(&same, &memory).unwrap().body, body);

        let targets: HashMap<_, _> = units.iter().map(|unit| (unit.id.clone(), target(rng, &unit.source))).collect();
        let rebuilt = document.rebuild(&targets, &memory).unwrap().body;
        let after = rendered(&renderer, &rebuilt);
        assert_eq!((&after.0, &after.1), (&before.0, &before.1), "seed {seed}:\n{body}\n{rebuilt}");
        let letters = |kept: &str, own: &dyn Fn(&Unit) -> String| {
            let mut all = Vec::from_iter(
                units[1..]
                    .iter()
                    .map(own)
                    .collect::<String>()
                    .chars()
                    .chain(kept.chars())
                    .filter(|c| !c.is_whitespace()),
            );
            all.sort();
            all
        };
        let (gone, given) = (
            letters(&after.2, &|unit| words_of(&unit.source)),
            letters(&before.2, &|unit| words_of(&targets[&unit.id])),
        );
        assert_eq!(gone, given, "seed {seed}:\n{body}\n{rebuilt}");
        for run in units[1..].iter().flat_map(|unit| &targets[&unit.id]) {
            assert!(
                after.2.contains(&words_of(std::slice::from_ref(run)).split_whitespace().collect::<String>()),
                "seed {seed}:\n{rebuilt}"
            );
        }
    }
}

#[test]
fn an_unchanged_unit_keeps_its_translation_as_it_was_written() {
    let earlier = document("See [this](/en/a), *now*.\n\n- One\n- Two\n\nGo [on](/old).\n");
    let translation = document("*Jetzt* siehe\n[dies](/de/a).\n\n- Eins\n- Zwei\n\nGeh [weiter](/old).\n");
    let present = document("New.\n\nSee [this](/en/a), *now*.\n\n- Two\n\nGo [on](/new).\n");
    let memory = Memory::of(&present, &earlier, &translation);
    let units = present.units(&memory).into_iter();
    let targets = units.map(|unit| (unit.id, unit.target.unwrap_or(vec![Piece::Words("Neu.".into())]))).collect();
    assert_eq!(
        present.rebuild(&targets, &memory).unwrap().body,
        "Neu.\n\n*Jetzt* siehe\n[dies](/de/a).\n\n- Zwei\n\nGeh [weiter](/new).\n"
    );

    let reordered = Memory::of(&present, &earlier, &document("- Eins\n- Zwei\n\nSiehe.\n\nGeh.\n"));
    assert!(present.units(&reordered)[1..].iter().all(|unit| unit.target.is_none()));
}

#[test]
fn a_machines_reply_is_read_although_it_is_no_xml() {
    let pieces = tagged::read("a < b & c &amp; <g id='1'>d</g><x id=\"2\"></x>");
    assert_eq!(tagged::write(&pieces, tagged::SHORT), r#"a &lt; b &amp; c &amp; <g id="1">d</g><x id="2"/>"#);
}

/// The body that `present` gets, where each unit without a known translation is put in capitals.
fn translated(earlier: &str, translation: &str, present: &str) -> String {
    let (present, capitals) = (document(present), |piece: &Piece| match piece {
        Piece::Words(words) => Piece::Words(words.to_uppercase()),
        code => code.clone(),
    });
    let memory = Memory::of(&present, &document(earlier), &document(translation));
    let units = present.units(&memory).into_iter();
    let targets = units.map(|unit| (unit.id, unit.target.unwrap_or(unit.source.iter().map(capitals).collect())));
    present.rebuild(&targets.collect(), &memory).unwrap().body
}

#[test]
fn what_a_translator_changed_beside_the_words_outlives_an_edit_elsewhere() {
    for (source, own) in [
        ("- Run it\n  now.", "- Starte `app` unter https://example.com/de jetzt."),
        ("Buy [here](/en) ![cup](/en.png)", "Kauf im [Laden](/de) ![Tasse](/de.png)"),
        ("![cup](/en.png)\n\n![](/a.png)", "![Tasse](/de.png)\n\n![](/b.png)"),
        ("| Price |\n|---|\n| $1,200.50 |", "| Preis |\n|---|\n| 1.100,00 € |"),
        ("## Setup", "## Aufbau {#setup}"),
    ] {
        let given = own.replace(" unter ", " unter\n  ");
        assert_eq!(translated(source, &given, &format!("New.\n\n{source}")), format!("NEW.\n\n{own}"));
    }
}

#[test]
fn repeated_words_go_by_their_neighbours_and_links_are_never_guessed() {
    let (source, own) = ("## Door\n\nOpen\n\n## Shop\n\nOpen", "## Tür\n\nÖffnen\n\n## Laden\n\nGeöffnet");
    assert_eq!(translated(source, own, "## Shop\n\nOpen"), "## Laden\n\nGeöffnet");
    let (source, own) = ("See [a](/a) and [b](/b).", "Siehe [B](/de/b) und [A](/de/a).");
    assert_eq!(translated(source, own, "See [a](/a2) and [b](/b)."), "SEE [A](/a2) AND [B](/b).");
}

#[test]
fn anchors_addresses_and_code_stay_in_a_first_translation() {
    for (source, expected) in [
        ("## Set `it` up\n\n[up](#set-it-up)", "## SET `it` UP {#set-it-up}\n\n[UP](#set-it-up)"),
        ("Visit [www.example.com](/shop) now", "VISIT [www.example.com](/shop) NOW"),
        ("Run <code>rm -rf build</code> now", "RUN <code>rm -rf build</code> NOW"),
    ] {
        assert_eq!(translated("", "", source), expected);
    }
}
