//! Puts translations into a text in place of its spans. A translation is words, so whatever it has shows as typed.

use std::{collections::HashMap, ops::Range};

use super::{
    cjk,
    cut::{Code, Context, Cut, Span},
    draft, headings,
};
use crate::domain::units::{Piece, Pieces, push_words, tidy, words_of};

/// How emphasis and bare addresses are written. Markdown's own marks count only beside certain characters.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    AsInSource,
    Stars,
    /// Tags, which count anywhere.
    Sure,
}

impl Cut {
    /// `targets` has each span's translation by its index, and the wording to keep for it, if there is one.
    pub fn rebuild(&self, targets: &HashMap<usize, (&Pieces, Option<&str>)>) -> String {
        let (mut changes, mut last_reworded) = (Vec::<(Range<usize>, String)>::new(), None);
        for (at, span) in self.spans.iter().enumerate() {
            // What has no words to translate can still have a wording of its own, such as a price.
            let is_changed = |(own, wording): &&(&Pieces, Option<&str>)| {
                tidy(own) != tidy(&span.pieces) || wording.is_some() && !span.is_unit()
            };
            let Some(&(target, wording)) = targets.get(&at).filter(is_changed) else { continue };
            let first_inner =
                changes.iter().rposition(|(range, _)| range.start < span.range.start).map_or(0, |at| at + 1);
            let writer = Writer { source: &self.source, span, inner: changes.split_off(first_inner) };
            // An earlier wording has its pictures' earlier descriptions.
            let wording = wording.filter(|_| last_reworded.is_none_or(|start| start < span.range.start));
            last_reworded = if wording.is_none() { Some(span.range.start) } else { last_reworded };
            let mut text = wording.map_or_else(|| writer.write(target), String::from);
            if span.context == Context::Heading && headings::split_id(&text).is_none() {
                text += &span.label;
            }
            changes.push((span.range.clone(), text));
        }
        match changes.is_empty() {
            true => self.original.clone(),
            false => spliced(&self.source, 0..self.source.len(), &changes).replace(cjk::MARK, ""),
        }
    }
}

/// A stretch of `source`, with those of the `changes` that lie in it.
fn spliced(source: &str, range: Range<usize>, changes: &[(Range<usize>, String)]) -> String {
    let (mut text, mut from) = (String::new(), range.start);
    let first = changes.partition_point(|(own, _)| own.start < range.start);
    for (own, new) in changes[first..].iter().take_while(|(own, _)| own.end <= range.end) {
        text.extend([&source[from..own.start], new]);
        from = own.end;
    }
    text + &source[from..range.end]
}

struct Writer<'a> {
    source: &'a str,
    span: &'a Span,
    /// The new descriptions of the span's pictures.
    inner: Vec<(Range<usize>, String)>,
}

impl Writer<'_> {
    fn write(&self, target: &Pieces) -> String {
        let target = &self.with_tags_in_order(target);
        match self.span.context {
            Context::Plain => return words_of(target).trim().into(),
            Context::Line => return words_of(&tidy(target)),
            Context::Html | Context::Description => return self.spell(&tidy(target), Style::Sure) + &self.span.label,
            _ => {}
        }
        let pieces = self.with_spaces_outside(target);
        let html = |markdown: &str| draft(&format!("x {markdown}")).0;
        let sure = self.spell(&pieces, Style::Sure);
        let mut plainer = [Style::AsInSource, Style::Stars].into_iter().map(|style| self.spell(&pieces, style));
        let text = plainer.find(|own| *own == sure || html(own) == html(&sure)).unwrap_or(sure);
        // Some tags begin a block of HTML where they begin a line.
        let guard = |line: &str| {
            let at = line.len() - line.trim_start_matches([' ', '\t', '>']).len();
            let begins_block = line[at..].starts_with('<') && !draft(&line[at..]).0.starts_with("<p>");
            format!("{}{}{}", &line[..at], if begins_block { "<span></span>" } else { "" }, &line[at..])
        };
        if self.span.context == Context::Paragraph { text.split_inclusive('\n').map(guard).collect() } else { text }
    }

    fn code(&self, number: usize) -> &Code {
        &self.span.codes[number - 1]
    }

    /// An HTML tag that is closed before it is opened would run on to the end of the text. Where a translation
    /// does that, its tags take the source's order.
    fn with_tags_in_order(&self, target: &Pieces) -> Pieces {
        let tag = |piece: &Piece| match piece {
            Piece::Single(number) if self.code(*number).kind == "tag" => {
                Some(&self.source[self.code(*number).open.clone()])
            }
            _ => None,
        };
        let unopened = |pieces: &Pieces| {
            let (mut open, mut count) = (HashMap::<String, usize>::new(), 0);
            for tag in pieces.iter().filter_map(tag) {
                let name = tag.trim_start_matches(['<', '/']).split(|c: char| !c.is_alphanumeric()).next();
                let depth = open.entry(name.unwrap_or_default().to_lowercase()).or_default();
                match (tag.starts_with("</"), *depth) {
                    (false, _) => *depth += 1,
                    (true, 0) => count += 1,
                    (true, _) => *depth -= 1,
                }
            }
            count
        };
        if unopened(target) <= unopened(&self.span.pieces) {
            return target.clone();
        }
        let mut in_order = self.span.pieces.iter().filter(|piece| tag(piece).is_some());
        target.iter().map(|piece| tag(piece).and_then(|_| in_order.next()).unwrap_or(piece).clone()).collect()
    }

    /// Emphasis cannot begin or end with a space, or be empty. A paragraph cannot begin or end with a line break.
    fn with_spaces_outside(&self, target: &Pieces) -> Pieces {
        let is_emphasis = |number: &usize| self.code(*number).kind != "link";
        let (mut pieces, mut opening, mut spaces) = (Vec::new(), Vec::new(), String::new());
        for piece in tidy(target) {
            match piece {
                Piece::Open(number) if is_emphasis(&number) => opening.push(piece),
                Piece::Close(number) if is_emphasis(&number) => pieces.extend(opening.pop().is_none().then_some(piece)),
                Piece::Words(words) if words.trim().is_empty() => spaces += &words,
                _ => {
                    let words = words_of(std::slice::from_ref(&piece));
                    push_words(&mut pieces, &(spaces + &words[..words.len() - words.trim_start().len()]));
                    pieces.append(&mut opening);
                    if words.is_empty() {
                        pieces.push(piece)
                    } else {
                        push_words(&mut pieces, words.trim())
                    }
                    spaces = words[words.trim_end().len()..].into();
                }
            }
        }
        let is_break = |piece: &Piece| matches!(piece, Piece::Single(number) if self.code(*number).kind == "break");
        let is_blank = |piece: &Piece| is_break(piece) || matches!(piece, Piece::Words(own) if own.trim().is_empty());
        while pieces.pop_if(|last| is_blank(last)).is_some() {}
        tidy(&pieces[pieces.iter().take_while(|own| is_blank(own)).count()..])
    }

    fn spell(&self, pieces: &[Piece], style: Style) -> String {
        let (mut text, mut begins_line, mut links) = (String::new(), true, Vec::new());
        for piece in pieces {
            let (Piece::Open(number) | Piece::Close(number) | Piece::Single(number)) = piece else {
                let words = words_of(std::slice::from_ref(piece));
                let words = if begins_line { words.trim_start_matches(' ') } else { &words };
                self.escape(words, begins_line, &mut text);
                begins_line &= words.is_empty();
                continue;
            };
            let (code, closes) = (self.code(*number), matches!(piece, Piece::Close(_)));
            let written = spliced(self.source, code.open.clone(), &self.inner);
            let own = match (code.kind, style) {
                // A link cannot hold another, so the outer one pauses.
                ("link", _) if closes => {
                    links.pop();
                    format!("{}{}", code.close, if links.is_empty() { "" } else { "[" })
                }
                ("link", _) => {
                    let pause = links.last().copied().unwrap_or_default();
                    links.push(code.close.as_str());
                    format!("{pause}[")
                }
                ("em" | "strong" | "del", Style::Sure) => format!("<{}{}>", if closes { "/" } else { "" }, code.kind),
                ("em" | "strong", Style::Stars) => "*".repeat(written.len()),
                ("bare", _) if !links.is_empty() => written,
                ("bare", Style::Sure) if !written.starts_with("www.") => format!("<{written}>"),
                ("bare", Style::Sure) => format!("[{}](http://{written})", written.replace('_', "\\_")),
                ("break", _) if begins_line => format!("\\{}", written.trim_start_matches([' ', '\\'])),
                _ => written,
            };
            if self.span.context != Context::Html {
                separate(&mut text, &own, code.kind);
            }
            text += &own;
            begins_line = code.kind == "break";
        }
        text
    }

    fn escape(&self, words: &str, begins_line: bool, text: &mut String) {
        if self.span.context == Context::Html {
            return *text += &quick_xml::escape::partial_escape(words);
        }
        let digits = words.bytes().take_while(u8::is_ascii_digit).count();
        for (at, c) in words.char_indices() {
            let after = &words[at + c.len_utf8()..];
            let is_special = match c {
                '\\' | '`' | '*' | '[' | ']' | '<' | '~' => true,
                '_' => !(text.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
                '&' => after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#').starts_with(';'),
                '|' => self.span.context != Context::Paragraph || begins_line && at == 0,
                '#' if self.span.context == Context::Heading => at == 0 || text.ends_with(' '),
                '(' | ':' if at == 0 && text.ends_with(']') => true,
                '#' | '>' | '+' | '-' | '=' | ':' => begins_line && at == 0,
                '.' | ')' => begins_line && at > 0 && at == digits && (after.is_empty() || after.starts_with(' ')),
                _ => false,
            };
            // A heading that ends in `{#word}` would take that for its id.
            let is_like_id = c == '#' && self.span.context == Context::Heading && text.ends_with('{');
            *text += if is_like_id {
                "<!---->"
            } else if is_special {
                "\\"
            } else {
                ""
            };
            text.push(c);
        }
    }
}

/// Keeps a code from joining what stands before it into something else.
fn separate(text: &mut String, next: &str, kind: &str) {
    if next.starts_with('[') && text.ends_with('!') {
        text.insert(text.len() - 1, '\\');
    } else if next.starts_with('`') && text.ends_with('`')
        || next.starts_with('[') && text.ends_with(']') && kind != "note"
    {
        *text += "<!---->";
    }
}
