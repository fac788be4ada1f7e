//! Measures what parsing some HTML takes, without building its tree, and stops once that is too much.
//!
//! The standard has a parser reopen every unclosed formatting tag in each later paragraph, and search all open
//! elements for most tags. Either takes quadratic time.

use std::{borrow::Cow, cell::Cell, rc::Rc};

use html5ever::{
    Attribute, QualName, local_name, ns,
    tendril::{StrTendril, TendrilSink},
    tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink},
};

/// The deepest tree allowed: Markdown's own depth, plus some for hand-written HTML.
const MAX_DEPTH: usize = super::MAX_DEPTH + 50;
/// The bytes that an element counts as, not including its attributes.
const ELEMENT_BYTES: usize = 24;

#[derive(Default)]
struct Meter {
    bytes: Cell<usize>,
    elements: Cell<usize>,
    deepest: Cell<usize>,
}

struct Node {
    name: QualName,
    depth: Cell<usize>,
}

/// Whether the tree is shallow, and its elements come to no more than `allowance` bytes.
pub fn is_within(html: &str, allowance: usize) -> bool {
    let meter = Meter::default();
    let mut parser = html5ever::parse_fragment(&meter, Default::default(), div(), Vec::new(), false);
    html.split_inclusive('>').all(|part| {
        parser.process(part.into());
        meter.bytes.get() <= allowance + 10 * ELEMENT_BYTES && meter.deepest.get() <= MAX_DEPTH
    })
}

fn div() -> QualName {
    QualName::new(None, ns!(html), local_name!("div"))
}

fn node(name: QualName) -> Rc<Node> {
    Rc::new(Node { name, depth: Cell::new(0) })
}

impl Meter {
    fn place(&self, child: NodeOrText<Rc<Node>>, depth: usize) {
        if let NodeOrText::AppendNode(node) = child {
            node.depth.set(depth);
            self.deepest.update(|deepest| deepest.max(depth));
        }
    }

    /// Charges for a search among a node's siblings, of which there may be as many as there are elements.
    fn search_siblings(&self) {
        self.bytes.update(|bytes| bytes + self.elements.get() / 16);
    }
}

impl TreeSink for &Meter {
    type Handle = Rc<Node>;
    type Output = ();
    type ElemName<'a>
        = &'a QualName
    where
        Self: 'a;

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> Rc<Node> {
        let sizes = attributes.iter().map(|one| ELEMENT_BYTES + one.name.local.len() + one.value.len());
        self.bytes.set(self.bytes.get() + ELEMENT_BYTES + sizes.sum::<usize>());
        self.elements.update(|count| count + 1);
        node(name)
    }

    fn append(&self, parent: &Rc<Node>, child: NodeOrText<Rc<Node>>) {
        self.place(child, parent.depth.get() + 1);
    }

    fn append_before_sibling(&self, sibling: &Rc<Node>, child: NodeOrText<Rc<Node>>) {
        self.search_siblings();
        self.place(child, sibling.depth.get());
    }

    fn append_based_on_parent_node(&self, table: &Rc<Node>, _: &Rc<Node>, child: NodeOrText<Rc<Node>>) {
        self.append_before_sibling(table, child);
    }

    fn remove_from_parent(&self, _: &Rc<Node>) {
        self.search_siblings();
    }

    fn elem_name<'a>(&'a self, node: &'a Rc<Node>) -> &'a QualName {
        &node.name
    }

    fn same_node(&self, one: &Rc<Node>, other: &Rc<Node>) -> bool {
        Rc::ptr_eq(one, other)
    }

    fn get_document(&self) -> Rc<Node> {
        node(div())
    }

    fn get_template_contents(&self, template: &Rc<Node>) -> Rc<Node> {
        template.clone()
    }

    fn create_comment(&self, _: StrTendril) -> Rc<Node> {
        node(div())
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Rc<Node> {
        node(div())
    }

    fn reparent_children(&self, _: &Rc<Node>, _: &Rc<Node>) {}
    fn add_attrs_if_missing(&self, _: &Rc<Node>, _: Vec<Attribute>) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn finish(self) {}
}
