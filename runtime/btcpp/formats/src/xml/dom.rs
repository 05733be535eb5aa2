//! An XML file as elements that keep all their text, so that it can be put together again.

use std::sync::Arc;

use arbitree_graph::refusal::Refusal;
use arbitree_graph::text::Lines;
use arbitree_graph::versions::conflict_marks;
use indexmap::IndexMap;
use quick_xml::events::{BytesStart, Event};
use serde::{Deserialize, Serialize};

use crate::import::Location;

const DEEPEST: usize = 260;

pub(super) type Attributes = IndexMap<String, String>;

/// An element's text without that of its children.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Markup {
    /// The white space and comments before it.
    pub(super) lead: String,
    /// The start tag, and a comment that ends its line.
    pub(super) open: String,
    /// From its last child to its end. It is empty for `<tag/>`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) close: String,
    /// A comment that ends its last line.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) trail: String,
}

impl Markup {
    /// The white space that its first line starts with, if it starts one.
    pub(super) fn indent(&self) -> Option<&str> {
        self.lead.rsplit_once('\n').map(|(_, indent)| indent).filter(|indent| indent.trim().is_empty())
    }
}

#[derive(Clone)]
pub(super) struct Element {
    pub(super) tag: String,
    pub(super) attributes: Attributes,
    pub(super) children: Vec<Self>,
    pub(super) markup: Markup,
    /// The comments in its lead, and those in the rest of its markup.
    pub(super) comments: Vec<String>,
    pub(super) other_comments: Vec<String>,
    /// The text in it, and the line where that starts.
    pub(super) text: String,
    pub(super) text_line: usize,
    pub(super) location: Location,
}

impl Element {
    pub(super) fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.get(attribute).map(String::as_str)
    }

    pub(super) fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut waiting = Vec::from_iter(self.children.iter().rev());
        std::iter::from_fn(move || {
            waiting.pop().inspect(|element| waiting.extend(element.children.iter().rev()))
        })
    }

    pub(super) fn whole_text(&self) -> String {
        let Markup { lead, open, close, trail } = &self.markup;
        format!("{lead}{open}{}{close}{trail}", String::from_iter(self.children.iter().map(Self::whole_text)))
    }
}

/// BehaviorTree.CPP takes a bare `&` as it is, and many trees rely on that for `&&`.
pub(super) fn unescaped(raw: &str) -> String {
    let raw = raw.replace("\r\n", "\n");
    let mut parts = raw.split('&');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |mut text, part| {
        let part = format!("&{part}");
        text.push_str(&quick_xml::escape::unescape(&part).unwrap_or(part.as_str().into()));
        text
    })
}

fn element(
    start: &BytesStart<'_>,
    location: Location,
    markup: Markup,
    comments: Vec<String>,
) -> Result<Element, Refusal> {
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
    let (children, other_comments, text, text_line) = Default::default();
    Ok(Element { tag, attributes, children, markup, comments, other_comments, text, text_line, location })
}

/// The whole file, as an element without a tag.
pub(super) fn parse(file: &str, text: &str) -> Result<Element, Refusal> {
    elements(file, text).map_err(|refusal| conflict_marks(file, text).map_or(refusal, Refusal::from))
}

fn elements(file: &str, text: &str) -> Result<Element, Refusal> {
    let (lines, file, mut reader) =
        (Lines::of(text), Arc::<str>::from(file), quick_xml::Reader::from_str(text));
    reader.config_mut().allow_dangling_amp = true;
    let location = |at: usize| Location(file.clone(), lines.line_at(at));
    let mut current = element(&BytesStart::new(""), location(0), Markup::default(), Vec::new())?;
    // `taken` is where the text ends that belongs to an element already.
    let (mut outer, mut comments, mut taken) = (Vec::<Element>::new(), Vec::new(), 0);
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| {
            location(reader.error_position() as usize)
                .error(format!("not valid XML: {error}"), "correct the tag")
        })?;
        let end = reader.buffer_position() as usize;
        match &event {
            Event::Start(_) if outer.len() >= DEEPEST => {
                return Err(location(start)
                    .error("elements are nested past the limit of 256 levels", "flatten the tree"));
            }
            Event::Start(tag) | Event::Empty(tag) => {
                let markup = Markup {
                    lead: text[taken..start].into(),
                    open: text[start..end].into(),
                    ..Markup::default()
                };
                let new = element(tag, location(start), markup, std::mem::take(&mut comments))?;
                match event {
                    Event::Start(_) => outer.push(std::mem::replace(&mut current, new)),
                    _ => current.children.push(new),
                }
                taken = end;
            }
            Event::Eof if !outer.is_empty() => {
                return Err(current
                    .location
                    .error(format!("<{}> is never closed", current.tag), "add its end tag"));
            }
            Event::End(_) | Event::Eof => {
                current.markup.close = text[std::mem::replace(&mut taken, end)..end].into();
                current.other_comments.append(&mut comments);
                let Some(parent) = outer.pop() else { return Ok(current) };
                let done = std::mem::replace(&mut current, parent);
                current.children.push(done);
            }
            Event::Comment(comment) => {
                let comment = String::from_utf8_lossy(comment).into_owned();
                let ends_line = text[end..].trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
                if outer.is_empty()
                    || !ends_line
                    || !text[taken..start].trim_start_matches([' ', '\t']).is_empty()
                {
                    comments.push(comment);
                    continue;
                }
                let (markup, notes) = match current.children.last_mut() {
                    Some(last) => (&mut last.markup.trail, &mut last.other_comments),
                    None => (&mut current.markup.open, &mut current.other_comments),
                };
                markup.push_str(&text[std::mem::replace(&mut taken, end)..end]);
                notes.push(comment);
            }
            Event::DocType(_) => {
                return Err(location(start).error(
                    "a DOCTYPE is not read, as its entities could expand without end",
                    "remove it, and write its entities out",
                ));
            }
            Event::Decl(_) | Event::PI(_) => {}
            Event::Text(_) | Event::CData(_) | Event::GeneralRef(_) => {
                let piece = &text[start..end];
                if current.text_line == 0 && !piece.trim().is_empty() {
                    current.text_line = lines.line_at(end - piece.trim_start().len());
                }
                if current.text_line > 0 {
                    current.text += &match &event {
                        Event::CData(data) => String::from_utf8_lossy(data).into_owned(),
                        _ => unescaped(piece),
                    };
                }
            }
        }
    }
}
