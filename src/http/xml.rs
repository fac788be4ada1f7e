//! Writes XML into memory, a piece at a time, so that a long document can be streamed.

use quick_xml::{
    Writer,
    events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event},
};

type Attributes<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone, Default)]
pub struct Xml(Vec<u8>);

impl Xml {
    /// Begins a document with its root element.
    pub fn document(root: &str, attributes: Attributes) -> Self {
        let mut xml = Self::default();
        xml.write(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None))).line().open(root, attributes).line();
        xml
    }

    pub fn open(&mut self, name: &str, attributes: Attributes) -> &mut Self {
        self.write(Event::Start(BytesStart::new(name).with_attributes(attributes.iter().copied())))
    }

    pub fn close(&mut self, name: &str) -> &mut Self {
        self.write(Event::End(BytesEnd::new(name)))
    }

    pub fn empty(&mut self, name: &str, attributes: Attributes) -> &mut Self {
        self.write(Event::Empty(BytesStart::new(name).with_attributes(attributes.iter().copied())))
    }

    /// Leaves out the characters that XML cannot hold at all.
    pub fn text(&mut self, text: &str) -> &mut Self {
        let is_illegal = |c| matches!(c, ..'\t' | '\u{b}' | '\u{c}' | '\u{e}'..' ' | '\u{fffe}' | '\u{ffff}');
        self.write(Event::Text(BytesText::new(&text.replace(is_illegal, ""))))
    }

    pub fn element(&mut self, name: &str, text: impl ToString) -> &mut Self {
        self.open(name, &[]).text(&text.to_string()).close(name)
    }

    pub fn append(&mut self, other: &Self) -> &mut Self {
        self.0.extend(&other.0);
        self
    }

    pub fn line(&mut self) -> &mut Self {
        self.text("\n")
    }

    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.0)
    }

    fn write(&mut self, event: Event) -> &mut Self {
        Writer::new(&mut self.0).write_event(event).expect("writing to memory cannot fail");
        self
    }
}
