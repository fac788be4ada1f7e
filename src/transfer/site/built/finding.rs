//! Finds the content of a built page. The source's words say where it is, and the site's other pages how far it reaches.

use std::{
    collections::{HashMap, HashSet},
    iter::successors,
    sync::LazyLock,
};

use scraper::{ElementRef, Html, Selector};

use super::words::{self, Word, selector};
use crate::domain::markdown;

/// With fewer of the source's pairs of words in a page, their place may be chance.
const FEW_PAIRS: usize = 8;
const CONTAINERS: &[&str] = &["article", "body", "div", "main", "section"];
static USUAL: LazyLock<[Selector; 3]> =
    LazyLock::new(|| ["main article", "main, [role=main], article", "body"].map(selector));

pub struct Finder {
    given: Option<Selector>,
    /// For each kind of element, on how many pages it was the smallest that held the source's words.
    votes: HashMap<String, usize>,
}

impl Finder {
    pub fn new(given: Option<Selector>) -> Self {
        Self { given, votes: HashMap::new() }
    }

    pub fn learn(&mut self, page: &Html, source: &str) {
        if let Some(smallest) = holders(page, source).0.pop() {
            *self.votes.entry(kind(smallest)).or_default() += 1;
        }
    }

    pub fn find<'a>(&self, page: &'a Html, source: &str) -> ElementRef<'a> {
        let (holders, found) = holders(page, source);
        let anywhere = || self.likeliest(page.root_element().descendent_elements()).filter(|_| found < FEW_PAIRS);
        let given = self.given.as_ref().and_then(|given| page.select(given).next());
        let learnt = given.or_else(|| self.likeliest(holders.iter().copied())).or_else(anywhere);
        learnt.or(holders.last().copied()).unwrap_or_else(|| usual(page))
    }

    /// The element with most votes, and of equals the outermost.
    fn likeliest<'a>(&self, all: impl Iterator<Item = ElementRef<'a>>) -> Option<ElementRef<'a>> {
        let voted = all.filter(is_container).filter_map(|element| Some((element, *self.votes.get(&kind(element))?)));
        voted.min_by_key(|(_, votes)| std::cmp::Reverse(*votes)).map(|(element, _)| element)
    }
}

/// Where most sites have their content.
pub fn usual(page: &Html) -> ElementRef<'_> {
    USUAL.iter().find_map(|one| page.select(one).next()).unwrap_or(page.root_element())
}

/// The elements that hold nearly all that the page has of the source, from the outside in, and how many pairs that is.
fn holders<'a>(page: &'a Html, source: &str) -> (Vec<ElementRef<'a>>, usize) {
    let wanted: HashSet<Word> = words::pairs(&markdown::to_text(source));
    let count = |element: ElementRef| words::pairs(&words::text_of(element)).intersection(&wanted).count();
    let found = count(page.root_element());
    let inner = |outer: &ElementRef<'a>| {
        let children = outer.child_elements().filter(is_container).map(|child| (child, count(child)));
        children
            .max_by_key(|(_, own)| *own)
            .filter(|(_, own)| *own > 0 && own * 10 >= found * 9)
            .map(|(child, _)| child)
    };
    (successors(inner(&page.root_element()), inner).collect(), found)
}

fn is_container(element: &ElementRef) -> bool {
    CONTAINERS.contains(&element.value().name()) || element.value().name().contains('-')
}

/// What is the same for an element on every page of one layout: its name and first class, and its parent's.
fn kind(element: ElementRef) -> String {
    let own = |element: ElementRef| {
        format!(
            "{}.{} ",
            element.value().name(),
            element.attr("class").and_then(|all| all.split_whitespace().next()).unwrap_or_default()
        )
    };
    element.parent().and_then(ElementRef::wrap).into_iter().chain([element]).map(own).collect()
}
