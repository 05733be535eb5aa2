//! An XML file as elements and comments, each element with its line.

use std::ops::Range;

use arbitree_graph::internal::refusal::Refusal;
use arbitree_graph::internal::text::Lines;
use indexmap::IndexMap;
use quick_xml::events::{BytesStart, Event};

use crate::import::Location;

const DEEPEST: usize = 260;

pub(super) type Attributes = IndexMap<String, String>;

pub(super) enum Item {
    Element(Element),
    Comment(String),
}

pub(super) struct Element {
    pub(super) tag: String,
    pub(super) attributes: Attributes,
    pub(super) items: Vec<Item>,
    pub(super) has_text: bool,
    pub(super) location: Location,
    /// Its bytes in the file.
    pub(super) span: Range<usize>,
}

impl Element {
    pub(super) fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.get(attribute).map(String::as_str)
    }

    pub(super) fn children(&self) -> impl Iterator<Item = &Self> {
        self.items
            .iter()
            .filter_map(|item| if let Item::Element(element) = item { Some(element) } else { None })
    }
}

/// BehaviorTree.CPP takes a bare `&` as it is, and many trees rely on that for `&&`.
fn unescaped(raw: &str) -> String {
    let mut parts = raw.split('&');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |mut text, part| {
        let part = format!("&{part}");
        text.push_str(&quick_xml::escape::unescape(&part).unwrap_or(part.as_str().into()));
        text
    })
}

fn element(start: &BytesStart<'_>, location: Location, at: usize) -> Result<Element, Refusal> {
    let (text, mut attributes) =
        (|bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned(), Attributes::new());
    let tag = text(start.name().as_ref());
    // The reader's own check for repeats takes quadratic time.
    for attribute in start.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| {
            location.error(format!("in <{tag}>: {error}"), "write each attribute as name=\"value\"")
        })?;
        let name = text(attribute.key.as_ref());
        if attributes.insert(name.clone(), unescaped(&text(&attribute.value))).is_some() {
            return Err(location.error(format!("<{tag}> has `{name}` twice"), "remove one of the two"));
        }
    }
    Ok(Element { tag, attributes, items: Vec::new(), has_text: false, location, span: at..at })
}

/// The items at the top of a file.
pub(super) fn parse(file: &str, text: &str) -> Result<Vec<Item>, Refusal> {
    let (lines, file, mut reader) =
        (Lines::of(text), std::sync::Arc::<str>::from(file), quick_xml::Reader::from_str(text));
    let location = |at: u64| Location(file.clone(), lines.line_at(at as usize));
    let (mut top, mut open) = (Vec::new(), Vec::<Element>::new());
    loop {
        let at = reader.buffer_position();
        let event = reader.read_event().map_err(|error| {
            location(reader.error_position()).error(format!("not valid XML: {error}"), "correct the tag")
        })?;
        let done = match event {
            Event::Start(_) if open.len() >= DEEPEST => {
                return Err(location(at)
                    .error("elements are nested past the limit of 256 levels", "flatten the tree"));
            }
            Event::Start(start) => {
                open.push(element(&start, location(at), at as usize)?);
                continue;
            }
            Event::Empty(start) => Some(Item::Element(element(&start, location(at), at as usize)?)),
            Event::End(_) => open.pop().map(Item::Element),
            Event::Comment(comment) => Some(Item::Comment(String::from_utf8_lossy(&comment).into_owned())),
            Event::DocType(_) => {
                return Err(location(at).error(
                    "a DOCTYPE is not read, as its entities could expand without end",
                    "remove it, and write its entities out",
                ));
            }
            Event::Decl(_) | Event::PI(_) => None,
            Event::Text(blank) if blank.iter().all(u8::is_ascii_whitespace) => None,
            Event::Text(_) | Event::CData(_) | Event::GeneralRef(_) => {
                open.last_mut()
                    .ok_or_else(|| {
                        location(at).error(
                            "there is text outside <root>, so this is no XML",
                            "start the file with <root>",
                        )
                    })?
                    .has_text = true;
                None
            }
            Event::Eof => {
                return open.pop().map_or(Ok(top), |last| {
                    Err(last.location.error(format!("<{}> is never closed", last.tag), "add its end tag"))
                });
            }
        };
        if let Some(mut item) = done {
            if let Item::Element(element) = &mut item {
                element.span.end = reader.buffer_position() as usize;
            }
            open.last_mut().map_or(&mut top, |parent| &mut parent.items).push(item);
        }
    }
}
