//! Relay paging on keyset cursors.

use std::{borrow::Cow, fmt::Display, str::FromStr};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};

use super::{Field, Problem, Result, message, parse_all};

pub const DEFAULT_PAGE_SIZE: usize = 20;
pub const MAX_PAGE_SIZE: usize = 100;
const MAX_OFFSET: u64 = 10_000;

/// The paging arguments as a client gave them.
#[derive(Clone, Debug, Default)]
pub struct PageRequest {
    pub first: Option<i32>,
    pub after: Option<String>,
    pub last: Option<i32>,
    pub before: Option<String>,
    pub offset: Option<i32>,
}

/// A row's place in its list: the sort key, and the id that breaks ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor<K = i64> {
    pub key: K,
    pub id: i64,
}

/// The rows that a request asks for.
#[derive(Clone, Debug)]
pub struct Window<K = i64> {
    list: Cow<'static, str>,
    pub size: usize,
    /// Whether the page is counted from the end.
    pub backward: bool,
    pub after: Option<Cursor<K>>,
    pub before: Option<Cursor<K>>,
    /// How many rows are skipped.
    pub offset: u64,
}

#[derive(Clone, Debug)]
pub struct Page<T> {
    list: Cow<'static, str>,
    /// Each row with its cursor.
    pub rows: Vec<(String, T)>,
    /// The cursor of the last row that was read, even if that row has been filtered out since.
    end: Option<String>,
    pub has_previous: bool,
    pub has_next: bool,
}

impl PageRequest {
    pub fn forward(first: Option<i32>, after: Option<String>) -> Self {
        Self { first, after, ..Self::default() }
    }

    pub fn largest(after: Option<String>) -> Self {
        Self::forward(Some(MAX_PAGE_SIZE as i32), after)
    }

    /// `list` names the list and its sort key, so that a cursor from another is refused.
    pub fn parse(&self, list: &'static str) -> Result<Window> {
        self.parse_with_key(list.into())
    }

    /// Like [`Self::parse`], for a sort key of any type.
    pub fn parse_with_key<K: FromStr>(&self, list: Cow<'static, str>) -> Result<Window<K>> {
        let last = self.last.map(|last| match self.first {
            Some(_) => Err(Problem::invalid(message!("first-and-last"))),
            None => parse_size(last),
        });
        let offset = self.offset.map(|offset| match u64::try_from(offset) {
            _ if self.after.is_some() || self.before.is_some() || self.last.is_some() => {
                Err(Problem::invalid(message!("offset-and-cursor")))
            }
            Ok(offset @ ..=MAX_OFFSET) => Ok(offset),
            _ => Err(Problem::invalid(message!("offset-out-of-range", max = MAX_OFFSET))),
        });
        parse_all! {
            offset = offset.field("offset"),
            first = self.first.map(parse_size).field("first"),
            last = last.field("last"),
            after = self.after.as_deref().map(|text| parse_cursor(&list, text)).field("after"),
            before = self.before.as_deref().map(|text| parse_cursor(&list, text)).field("before"),
        }
        let backward = last.is_some() || (first.is_none() && after.is_none() && before.is_some());
        Ok(Window {
            list,
            size: first.or(last).unwrap_or(DEFAULT_PAGE_SIZE),
            backward,
            after,
            before,
            offset: offset.unwrap_or(0),
        })
    }
}

impl<K: Display> Window<K> {
    /// Makes a page of `rows`, which are in the order of reading, with one extra row if the list goes on.
    pub fn page<T>(&self, mut rows: Vec<T>, cursor: impl Fn(&T) -> Cursor<K>) -> Page<T> {
        let more = rows.len() > self.size;
        rows.truncate(self.size);
        let (has_previous, has_next) = if self.backward {
            rows.reverse();
            (more, self.before.is_some())
        } else {
            (self.after.is_some() || self.offset > 0, more)
        };
        Page {
            list: self.list.clone(),
            end: rows.last().map(|row| cursor(row).encode(&self.list)),
            rows: rows.into_iter().map(|row| (cursor(&row).encode(&self.list), row)).collect(),
            has_previous,
            has_next,
        }
    }
}

impl Cursor {
    /// The cursor for a list that is sorted by id alone.
    pub fn by_id(id: i64) -> Self {
        Self { key: id, id }
    }
}

impl<K: Display> Cursor<K> {
    fn encode(&self, list: &str) -> String {
        URL_SAFE_NO_PAD.encode(format!("{list}:{}:{}", self.key, self.id))
    }
}

impl<T> Page<T> {
    pub fn items(&self) -> impl Iterator<Item = &T> {
        self.rows.iter().map(|(_, item)| item)
    }

    pub fn filter_map<U>(self, mut convert: impl FnMut(T) -> Option<U>) -> Page<U> {
        let rows = self.rows.into_iter().filter_map(|(cursor, item)| Some((cursor, convert(item)?))).collect();
        Page { list: self.list, rows, end: self.end, has_previous: self.has_previous, has_next: self.has_next }
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Page<U> {
        self.filter_map(|item| Some(convert(item)))
    }

    /// Gives an empty page `start` as its end cursor, so that the reader of a growing list can go on from it.
    pub fn ending_no_earlier_than(self, start: Cursor) -> Self {
        Self { end: self.end.or(Some(start.encode(&self.list))), ..self }
    }

    /// Makes the next page begin after `last`, for a page that is not full because the scan stopped there.
    pub fn going_on_from(self, last: Option<Cursor>) -> Self {
        if self.has_next || last.is_none() {
            self
        } else {
            Self { end: last.map(|last| last.encode(&self.list)), has_next: true, ..self }
        }
    }

    pub fn start_cursor(&self) -> Option<String> {
        self.rows.first().map(|(cursor, _)| cursor.clone())
    }

    /// The cursor that leads to the next page; `None` on the last page.
    pub fn next_cursor(&self) -> Option<String> {
        self.end_cursor().filter(|_| self.has_next)
    }

    pub fn end_cursor(&self) -> Option<String> {
        self.end.clone()
    }
}

fn parse_size(size: i32) -> Result<usize, Problem> {
    usize::try_from(size)
        .ok()
        .filter(|&size| size <= MAX_PAGE_SIZE)
        .ok_or_else(|| Problem::invalid(message!("page-size", max = MAX_PAGE_SIZE)))
}

fn parse_cursor<K: FromStr>(list: &str, text: &str) -> Result<Cursor<K>, Problem> {
    let read = || {
        let text = String::from_utf8(URL_SAFE_NO_PAD.decode(text).ok()?).ok().filter(|text| !text.contains('\0'))?;
        let (key, id) = text.strip_prefix(list)?.strip_prefix(':')?.rsplit_once(':')?;
        Some(Cursor { key: key.parse().ok()?, id: id.parse().ok()? })
    };
    read().ok_or_else(|| Problem::invalid(message!("cursor-malformed")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_whose_rows_were_all_left_out_still_leads_on() {
        let window = PageRequest::forward(Some(2), None).parse("list").unwrap();
        let page = window.page(vec![9, 8, 7], |&id| Cursor::by_id(id)).filter_map(|_| None::<()>);
        let next = PageRequest::forward(None, page.next_cursor());
        assert_eq!(next.parse("list").unwrap().after, Some(Cursor::by_id(8)));
        assert!(next.parse("another").is_err());
    }
}
