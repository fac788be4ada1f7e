//! Reads WordPress's export format, one child of the channel at a time.

use std::io::BufRead;

use quick_xml::{Reader, escape::resolve_xml_entity, events::Event};

/// The limit on an element's text is above the longest body that a server can be set to accept.
const MAX_TEXT_BYTES: usize = 32 << 20;
/// WordPress itself nests elements only six deep.
const MAX_DEPTH: usize = 100;
/// The limit on the elements of one item, not counting its comments.
const MAX_ELEMENTS: usize = 500_000;

/// An element with all that it holds. Names keep their prefix, which WordPress never varies.
#[derive(Default)]
pub struct Element {
    pub name: String,
    pub line: u64,
    pub text: String,
    /// The taxonomy of a `category`, and its slug.
    pub domain: Option<String>,
    pub nicename: Option<String>,
    pub children: Vec<Element>,
    /// The reason why some of the element's content was not kept.
    pub fault: Option<String>,
}

pub struct Wxr<R> {
    reader: Reader<R>,
    buffer: Vec<u8>,
    pub line: u64,
    /// The open elements, from the root down to the one that is being read.
    open: Vec<Element>,
    /// How many more elements are open below `MAX_DEPTH`.
    too_deep: usize,
    /// How many elements the open child of the channel holds.
    kept: usize,
}

impl Element {
    /// The trimmed text of the first child of that name; empty where there is none.
    pub fn get(&self, name: &str) -> &str {
        self.all(name).next().map_or("", |child| child.text.trim())
    }

    /// The values of a custom field.
    pub fn meta(&self, key: &str) -> impl Iterator<Item = &str> {
        self.all("wp:postmeta").filter(move |meta| meta.get("wp:meta_key") == key).map(|meta| meta.get("wp:meta_value"))
    }

    /// The slug of the item's first term in a taxonomy.
    pub fn term(&self, domain: &str) -> Option<&str> {
        self.all("category").find(|term| term.domain.as_deref() == Some(domain))?.nicename.as_deref()
    }

    pub fn holds(&self, c: char) -> bool {
        self.text.contains(c) || self.children.iter().any(|child| child.holds(c))
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }
}

impl<R: BufRead> Wxr<R> {
    pub fn new(text: R) -> Self {
        let mut reader = Reader::from_reader(text);
        reader.config_mut().expand_empty_elements = true;
        // Plug-ins write bare ampersands, which WordPress's own importer forgives.
        reader.config_mut().allow_dangling_amp = true;
        Self { reader, buffer: Vec::new(), line: 1, open: Vec::new(), too_deep: 0, kept: 0 }
    }

    /// Reads the next child of the channel. Returns `None` at the end of the file.
    pub fn next(&mut self) -> Result<Option<Element>, String> {
        loop {
            self.buffer.clear();
            let event = self.reader.read_event_into(&mut self.buffer).map_err(|cause| match cause {
                quick_xml::Error::Syntax(_) => {
                    format!("The file is cut off or damaged here ({cause}). Export it again.")
                }
                _ => format!("The XML cannot be read: {cause}."),
            })?;
            let line = self.line;
            self.line += event.matches('\n').count() as u64;
            let text = match event {
                Event::Start(_) if self.open.len() == MAX_DEPTH => {
                    self.too_deep += 1;
                    self.refuse(|| format!("Its XML is nested more than {MAX_DEPTH} deep."));
                    continue;
                }
                Event::End(_) if self.too_deep > 0 => {
                    self.too_deep -= 1;
                    continue;
                }
                Event::Start(start) => {
                    let [domain, nicename] = ["domain", "nicename"]
                        .map(|name| start.try_get_attribute(name).ok().flatten().map(|found| found.value.into()));
                    self.open.push(Element {
                        name: start.name().into_inner().into(),
                        line,
                        domain,
                        nicename,
                        ..Default::default()
                    });
                    continue;
                }
                Event::End(_) => match self.close() {
                    None => continue,
                    whole => return Ok(whole),
                },
                Event::Text(text) => text.xml10_content(),
                Event::CData(text) => text.xml10_content(),
                Event::GeneralRef(name) => match (name.resolve_char_ref(), resolve_xml_entity(&name)) {
                    (Ok(Some(c)), _) => c.to_string().into(),
                    (_, Some(text)) => text.into(),
                    // Any other entity is taken for HTML's, and is decoded later with the HTML.
                    _ => format!("&{};", &*name).into(),
                },
                Event::Eof if self.open.is_empty() => return Ok(None),
                Event::Eof => return Err("The file is cut off here. Export it again.".into()),
                _ => continue,
            };
            if let [_, _, .., element] = &mut self.open[..]
                && element.text.len() < MAX_TEXT_BYTES
            {
                element.text.push_str(&text);
            }
        }
    }

    /// Returns the element that ends, if it is a child of the channel.
    fn close(&mut self) -> Option<Element> {
        let element = self.open.pop()?;
        match &mut self.open[..] {
            [_, _] => {
                self.kept = 0;
                return Some(element);
            }
            // Comments are not imported, and a popular post has thousands.
            [.., parent] if element.name == "wp:comment" || parent.name == "wp:comment" => {}
            [_, _, parent] | [_, _, _, parent] if self.kept < MAX_ELEMENTS => {
                self.kept += 1;
                parent.children.push(element);
            }
            [_, _, _] | [_, _, _, _] => self.refuse(|| format!("Its XML has more than {MAX_ELEMENTS} elements.")),
            _ => {}
        }
        None
    }

    /// Marks the open child of the channel as faulty. Only the first cause is kept.
    fn refuse(&mut self, cause: impl FnOnce() -> String) {
        if let [_, _, item, ..] = &mut self.open[..] {
            item.fault.get_or_insert_with(cause);
        }
    }
}
