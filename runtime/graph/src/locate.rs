//! JSON that still knows where in the text it stands.

use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::problem::Problem;
use crate::text::Lines;

/// An object's entries in order, repeated keys included.
pub(crate) struct Entries<'a>(pub(crate) Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Collect;
        impl<'de> Visitor<'de> for Collect {
            type Value = Entries<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Entries)
            }
        }
        deserializer.deserialize_map(Collect)
    }
}

pub(crate) fn entries(raw: &RawValue) -> Option<Vec<(String, &RawValue)>> {
    serde_json::from_str::<Entries<'_>>(raw.get()).ok().map(|entries| entries.0)
}

pub(crate) fn items(raw: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(raw.get()).ok()
}

/// Where `raw`, which was parsed from `text`, starts in it.
pub(crate) fn offset(text: &str, raw: &RawValue) -> usize {
    raw.get().as_ptr().addr().saturating_sub(text.as_ptr().addr())
}

/// Gives a line to each problem of the graph file `file` that has none.
pub fn add_lines(problems: &mut [Problem], file: &str, text: &str) {
    let mut lacking =
        problems.iter_mut().filter(|problem| problem.line.is_none() && problem.file == file).peekable();
    let Some(top) = lacking.peek().and_then(|_| serde_json::from_str::<&RawValue>(text).ok()) else { return };
    let lines = Lines::of(text);
    let nodes: HashMap<String, &RawValue> =
        member(top, "nodes").and_then(entries).unwrap_or_default().into_iter().collect();
    let mut parts = Parts::default();
    for problem in lacking {
        let mut found = problem.node.as_ref().and_then(|id| nodes.get(&**id).copied()).unwrap_or(top);
        for step in problem.field.iter().flat_map(|field| field.split('/')) {
            found = parts.of(found).get(step).copied().unwrap_or(found);
        }
        problem.line = Some(lines.line_at(offset(text, found)));
        problem.column = problem.offset_in_field.map(|characters| {
            let before =
                text[..offset(text, found)].chars().rev().take_while(|&letter| letter != '\n').count();
            before + 1 + written_length(found.get(), characters)
        });
    }
}

/// How long the opening quote and the first `characters` of a JSON string are as it is written.
fn written_length(string: &str, characters: usize) -> usize {
    let letters = Vec::from_iter(string.chars());
    (0..characters).fold(1, |at, _| match letters.get(at..) {
        Some(['\\', 'u', 'd' | 'D', '8' | '9' | 'a' | 'b' | 'A' | 'B', ..]) => at + 12,
        Some(['\\', 'u', ..]) => at + 6,
        Some(['\\', ..]) => at + 2,
        _ => at + 1,
    })
}

fn member<'a>(raw: &'a RawValue, key: &str) -> Option<&'a RawValue> {
    entries(raw)?.into_iter().find(|(found, _)| found == key).map(|(_, raw)| raw)
}

/// Keeps parsed objects and arrays, as one long list of children may have a problem in every item.
#[derive(Default)]
struct Parts<'a>(HashMap<usize, HashMap<String, &'a RawValue>>);

impl<'a> Parts<'a> {
    fn of(&mut self, raw: &'a RawValue) -> &HashMap<String, &'a RawValue> {
        self.0.entry(raw.get().as_ptr().addr()).or_insert_with(|| {
            let numbered = || {
                Some(
                    items(raw)?
                        .into_iter()
                        .enumerate()
                        .map(|(index, item)| (index.to_string(), item))
                        .collect(),
                )
            };
            entries(raw).or_else(numbered).unwrap_or_default().into_iter().collect()
        })
    }
}
