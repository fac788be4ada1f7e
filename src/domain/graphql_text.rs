//! Cuts GraphQL text into tokens, so that its nesting can be bounded before the parser recurses into it.

pub struct Token {
    /// The offset of its first byte.
    pub start: usize,
    pub kind: TokenKind,
    /// How many brackets are open after it.
    pub nesting: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TokenKind {
    Comment,
    /// A name or a number, with its length.
    Word(usize),
    /// A string without an end. It must be refused here, since the parser would read on differently.
    OpenString,
    Other,
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let (mut rest, mut nesting) = (text.as_bytes(), 0_usize);
    std::iter::from_fn(move || {
        rest = &rest[run_length(rest, |byte| b" \t\r\n,".contains(&byte))..];
        let (length, kind) = match *rest.first()? {
            b'#' => (run_length(rest, |byte| byte != b'\r' && byte != b'\n'), TokenKind::Comment),
            b'"' => string_length(rest).map_or((rest.len(), TokenKind::OpenString), |own| (own, TokenKind::Other)),
            b'{' | b'[' | b'(' => {
                nesting += 1;
                (1, TokenKind::Other)
            }
            b'}' | b']' | b')' => {
                nesting = nesting.saturating_sub(1);
                (1, TokenKind::Other)
            }
            _ => {
                let length = run_length(rest, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
                (length.max(1), TokenKind::Word(length))
            }
        };
        let start = text.len() - rest.len();
        rest = &rest[length..];
        Some(Token { start, kind, nesting })
    })
}

fn run_length(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| belongs(byte)).count()
}

/// Measures a string with its quotes, unless it is not closed.
pub fn string_length(text: &[u8]) -> Option<usize> {
    let is_block = text.starts_with(br#"""""#);
    let quotes = if is_block { 3 } else { 1 };
    let mut at = quotes;
    loop {
        at += match (text.get(at..)?, is_block) {
            ([], _) | ([b'\r' | b'\n', ..], false) => return None,
            ([b'"', b'"', b'"', ..], true) | ([b'"', ..], false) => return Some(at + quotes),
            ([b'\\', b'"', b'"', b'"', ..], true) => 4,
            ([b'\\', ..], false) => 2,
            _ => 1,
        };
    }
}
