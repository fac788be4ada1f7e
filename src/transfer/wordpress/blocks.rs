//! The comments that mark the blocks of a post, and the reusable blocks that some of them stand for.

use std::collections::HashMap;

/// How deep reusable blocks may lie in one another.
const MAX_DEPTH: usize = 16;

struct Filler<'a> {
    patterns: &'a HashMap<String, String>,
    /// The ids of the reusable blocks that are being read.
    open: Vec<&'a str>,
    max_bytes: usize,
    filled_bytes: usize,
    html: String,
}

/// `patterns` are the reusable blocks, by id. All their uses together may have `max_bytes`.
pub fn without_comments(content: &str, patterns: &HashMap<String, String>, max_bytes: usize) -> Result<String, String> {
    let mut filler = Filler { patterns, open: Vec::new(), max_bytes, filled_bytes: 0, html: String::new() };
    filler.add(content)?;
    Ok(filler.html)
}

impl<'a> Filler<'a> {
    fn add(&mut self, content: &str) -> Result<(), String> {
        // A block that closes itself may hold its text in its attributes.
        let holds_data = |comment: &str| comment.trim_end().ends_with("} /");
        let only_marks =
            |comment: &str| comment.trim_start_matches([' ', '/']).starts_with("wp:") && !holds_data(comment);
        let mut pieces = content.split("<!--");
        self.html += pieces.next().unwrap_or_default();
        for piece in pieces {
            match piece.split_once("-->") {
                Some((comment, rest)) if let Some((id, pattern)) = self.pattern(comment) => {
                    self.add_pattern(id, pattern)?;
                    self.html += rest;
                }
                Some((comment, rest)) if only_marks(comment) => self.html += rest,
                _ => self.html.extend(["<!--", piece]),
            }
        }
        Ok(())
    }

    fn pattern(&self, comment: &str) -> Option<(&'a String, &'a String)> {
        let id = comment.trim_start().strip_prefix("wp:block ")?.split_once("\"ref\":")?.1;
        self.patterns.get_key_value(id.split(|c: char| !c.is_ascii_digit()).next()?)
    }

    fn add_pattern(&mut self, id: &'a str, pattern: &str) -> Result<(), String> {
        if self.open.contains(&id) {
            return Err(format!("Its reusable block {id} refers to itself."));
        }
        if self.open.len() == MAX_DEPTH {
            return Err(format!("Its reusable blocks are nested more than {MAX_DEPTH} deep."));
        }
        // The bytes read are counted, and not those written, since blocks that show nothing take time too.
        self.filled_bytes += pattern.len();
        if self.filled_bytes > self.max_bytes {
            return Err(format!("Its reusable blocks come to more than {} bytes.", self.max_bytes));
        }
        self.open.push(id);
        self.add(pattern)?;
        self.open.pop();
        Ok(())
    }
}
