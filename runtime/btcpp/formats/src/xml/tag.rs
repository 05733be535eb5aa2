//! Writing tags, and changing written ones as little as possible.

use arbitree_graph::display::printable;
use quick_xml::events::Event;

use super::dom::{Attributes, Markup, unescaped};

pub(super) fn escaped(value: &str, quote: char) -> String {
    let entity = if quote == '"' { "&quot;" } else { "&apos;" };
    quick_xml::escape::partial_escape(printable(value)).replace(quote, entity)
}

/// A start tag in pieces, which give its text again when joined.
struct Pieces<'a> {
    name: &'a str,
    /// Each attribute's name, its text up to and with the opening quote, and its value as written.
    attributes: Vec<(&'a str, &'a str, &'a str)>,
    /// What comes before `>` or `/>`, and what comes after.
    gap: &'a str,
    after: &'a str,
}

fn pieces(open: &str) -> Option<Pieces<'_>> {
    let mut reader = quick_xml::Reader::from_str(open);
    let (start, ending) = match reader.read_event().ok()? {
        Event::Start(start) => (start, 1),
        Event::Empty(start) => (start, 2),
        _ => return None,
    };
    // The reader lends out parts of `open`.
    let range = |part: &[u8]| {
        let start = part.as_ptr().addr().wrapping_sub(open.as_ptr().addr());
        start..start.wrapping_add(part.len())
    };
    let (name, end) = (range(start.name().as_ref()), reader.buffer_position() as usize);
    let (mut attributes, mut taken) = (Vec::new(), name.end);
    for attribute in start.attributes().with_checks(false) {
        let attribute = attribute.ok()?;
        let value = range(&attribute.value);
        attributes.push((
            open.get(range(attribute.key.as_ref()))?,
            open.get(taken..value.start)?,
            open.get(value.clone())?,
        ));
        taken = value.end + 1;
    }
    Some(Pieces {
        name: open.get(name)?,
        attributes,
        gap: open.get(taken..end - ending)?,
        after: open.get(end..)?,
    })
}

/// Gives an element this tag and these attributes. With a `closing_gap`, it gets an end tag after that if it has none.
pub(super) fn rewrite(markup: &mut Markup, tag: &str, attributes: &Attributes, closing_gap: Option<&str>) {
    let old =
        pieces(&markup.open).unwrap_or(Pieces { name: tag, attributes: Vec::new(), gap: "", after: "" });
    let (mut open, mut left) = (format!("<{tag}"), attributes.clone());
    for (index, &(name, start, written)) in old.attributes.iter().enumerate() {
        // An attribute that has only been renamed keeps its place.
        let is_renamed = |(new, value): &(&String, &String)| {
            !attributes.contains_key(name)
                && old.attributes.iter().all(|(known, ..)| known != new)
                && unescaped(written) == **value
        };
        let new = attributes.get_index(index).filter(is_renamed).map_or(name, |(new, _)| new);
        let Some(value) = left.swap_remove(new) else { continue };
        let (start, quote) = (&*start.replacen(name, new, 1), if start.ends_with('\'') { '\'' } else { '"' });
        let value = if unescaped(written) == value { written.into() } else { escaped(&value, quote) };
        open.extend([start, &value, quote.encode_utf8(&mut [0; 1])]);
    }
    // New attributes get lines of their own where the last one has.
    let last_gap =
        old.attributes.last().map(|(_, start, _)| &start[..start.len() - start.trim_start().len()]);
    let gap = last_gap.filter(|gap| gap.contains('\n')).unwrap_or(" ");
    for (name, value) in attributes.iter().filter(|(name, _)| left.contains_key(*name)) {
        open += &format!("{gap}{name}=\"{}\"", escaped(value, '"'));
    }
    let mut after = old.after.to_owned();
    match (markup.close.rfind("</"), closing_gap) {
        (Some(at), _) if old.name != tag => markup.close.replace_range(at.., &format!("</{tag}>")),
        (None, Some(gap)) => {
            (markup.close, after) = (format!("{gap}</{tag}>"), std::mem::take(&mut markup.trail))
        }
        _ => {}
    }
    markup.open = format!("{open}{}{}>{after}", old.gap, if markup.close.is_empty() { "/" } else { "" });
}

/// Moves all lines of an element's markup to another indentation.
pub(super) fn reindent(markup: &mut Markup, to: &str) {
    let Some(from) = markup.indent().map(|from| format!("\n{from}")) else { return };
    let to = format!("\n{to}");
    for text in [&mut markup.lead, &mut markup.close] {
        let moved =
            text.split_inclusive('\n').enumerate().map(|(index, line)| match line.strip_prefix(&from[1..]) {
                Some(rest) if index > 0 && !rest.starts_with(['\r', '\n']) => format!("{}{rest}", &to[1..]),
                _ => line.into(),
            });
        *text = moved.collect();
    }
    if markup.lead.ends_with('\n') {
        markup.lead += &to[1..];
    }
    // A line break within a value is part of that value.
    if let Some(old) = pieces(&markup.open) {
        let attributes = old.attributes.iter().map(|(_, start, value)| {
            format!("{}{value}{}", start.replace(&from, &to), &start[start.len() - 1..])
        });
        let ending = if markup.close.is_empty() { "/>" } else { ">" };
        markup.open = format!(
            "<{}{}{}{ending}{}",
            old.name,
            String::from_iter(attributes),
            old.gap.replace(&from, &to),
            old.after
        );
    }
}

/// Whether the library takes it as the name of a node type or a tree.
pub(super) fn is_model_name(name: &str) -> bool {
    !["", "root", "Root"].contains(&name)
        && !name.contains(|letter: char| letter.is_control() || " <>&\"'/\\:*?|.".contains(letter))
}

/// Whether it can be a tag or an attribute.
pub(super) fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|letter| letter.is_alphanumeric() || "_-.:".contains(letter))
}

pub(super) fn is_port_name(name: &str) -> bool {
    is_name(name)
        && is_model_name(&format!("{name}_"))
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && !["ID", "name"].contains(&name)
}
