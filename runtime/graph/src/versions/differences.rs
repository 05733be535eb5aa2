//! What has changed from one version of a graph to another, by meaning.

use std::collections::HashMap;

use indexmap::IndexSet;
use serde_json::json;

use super::with_renames;
use crate::document::{Document, Id, Json, board_key};

const LONGEST_VALUE: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Added,
    Removed,
    Renamed,
    Moved,
    Changed,
    /// Of positions and frames, which decide nothing.
    Layout,
}

impl Change {
    pub fn name(self) -> &'static str {
        ["added", "removed", "renamed", "moved", "changed", "layout"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub change: Change,
    /// In the new version. For a node that is removed, it is the parent, if that is still there.
    pub node: Option<Id>,
    /// What has changed, such as a node or a rule.
    pub subject: String,
    pub details: String,
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:8} {}: {}", self.change.name(), self.subject, self.details)
    }
}

fn shown(value: &Json) -> String {
    let text = board_key(value).map_or_else(|| value.to_string(), |key| format!("{{{key}}}"));
    let end = text.floor_char_boundary(LONGEST_VALUE);
    if end < text.len() { format!("{}…", &text[..end]) } else { text }
}

/// Calls `found` with the way to each part that differs, and with what it was and is.
fn compare(path: &[&str], old: Option<&Json>, new: Option<&Json>, found: &mut dyn FnMut(&[&str], String)) {
    let is_table = |it: &Json| it.is_object() && board_key(it).is_none();
    match (old, new) {
        _ if old == new => {}
        _ if old.into_iter().chain(new).all(is_table) && (path.len() < 2 || old.and(new).is_some()) => {
            let names = new.into_iter().chain(old).filter_map(Json::as_object).flat_map(|it| it.keys());
            for name in IndexSet::<&String>::from_iter(names) {
                let [old, new] = [old, new].map(|table| table?.get(name));
                compare(&[path, &[name]].concat(), old, new, found);
            }
        }
        (Some(old), Some(new)) => found(path, format!("was {}, and is {}", shown(old), shown(new))),
        (Some(old), None) => found(path, format!("was {}, and is left out", shown(old))),
        (None, new) => found(path, format!("is new, as {}", new.map(shown).unwrap_or_default())),
    }
}

struct Version<'a> {
    document: &'a Document,
    json: Json,
    places: HashMap<&'a Id, (&'a Id, usize)>,
}

impl<'a> Version<'a> {
    fn of(document: &'a Document) -> Self {
        Self { document, json: document.to_json(), places: document.parents() }
    }

    fn title(&self, id: &'a str) -> &'a str {
        self.document.node(id).and_then(|node| node.xml.as_ref()?.get("title")?.as_str()).unwrap_or(id)
    }

    fn place(&self, id: &Id) -> String {
        self.places.get(id).map_or("without a parent".into(), |(parent, rank)| {
            format!("child {} of {}", rank + 1, self.title(parent))
        })
    }

    fn described(&self, id: &Id) -> String {
        let node = &self.document.nodes[id];
        format!("{}, {}", node.native.as_deref().unwrap_or(node.kind.name()), self.place(id))
    }

    /// A node's fields, with its settings as a child and without its own children.
    fn fields(&self, id: &Id) -> Json {
        let mut fields = self.json["nodes"][&**id].as_object().cloned().unwrap_or_default();
        fields.retain(|name, _| name != "children" && name != "xml");
        let option = self
            .places
            .get(id)
            .and_then(|(parent, rank)| self.json["nodes"][&***parent]["children"][rank].as_object());
        let settings = option.into_iter().flatten().filter(|(name, _)| *name != "node");
        fields.extend(settings.map(|(name, value)| (format!("{name} (as a child)"), value.clone())));
        fields.into()
    }

    /// The children that a node has in both versions, in this one's order.
    fn kept_children(&self, id: &Id, other: &Self) -> Vec<&'a Id> {
        let children = self.document.nodes[id].children.iter().map(|child| &child.node);
        children.filter(|child| other.places.get(child).is_some_and(|(parent, _)| *parent == id)).collect()
    }
}

/// Nodes come first, in the order of the new version.
pub fn differences(old: &Document, new: &Document) -> Vec<Difference> {
    let (renames, mut all) = (old.renames_in(new), Vec::new());
    let renames = Vec::from_iter(renames.into_iter().filter(|(_, id)| new.nodes[*id].xml.is_none()));
    let renamed = with_renames(old, renames.iter().copied());
    let (old, new) = (Version::of(&renamed), Version::of(new));
    let mut add = |change, node: Option<&Id>, subject: &str, details: String| {
        all.push(Difference { change, node: node.cloned(), subject: subject.into(), details })
    };
    renames.iter().for_each(|(old, id)| add(Change::Renamed, Some(id), id, format!("was {old}")));
    for id in new.document.nodes.keys() {
        let mut add = |change, details| add(change, Some(id), new.title(id), details);
        if old.document.node(id).is_none() {
            add(Change::Added, new.described(id));
            continue;
        }
        if old.places.get(id).map(|it| it.0) != new.places.get(id).map(|it| it.0) {
            add(Change::Moved, format!("was {}, and is {}", old.place(id), new.place(id)));
        }
        let order = new.kept_children(id, &old);
        if order != old.kept_children(id, &new) {
            let order = Vec::from_iter(order.into_iter().map(|id| new.title(id))).join(", ");
            add(Change::Changed, format!("its children are now in the order {order}"));
        }
        compare(&[], Some(&old.fields(id)), Some(&new.fields(id)), &mut |path, words| {
            let path = path.strip_prefix(&["params"]).filter(|rest| !rest.is_empty()).unwrap_or(path);
            add(Change::Changed, format!("{} {words}", path.join(".")))
        });
    }
    for id in old.document.nodes.keys().filter(|id| new.document.node(id).is_none()) {
        let parent = old.places.get(id).map(|it| it.0).filter(|parent| new.document.node(parent).is_some());
        add(Change::Removed, parent, old.title(id), format!("was {}", old.described(id)));
    }
    let settings = |version: &Version<'_>| {
        let others = ["nodes", "xml", "$schema", "layout", "frames", "direction"];
        json!(crate::JsonMap::from_iter(
            version
                .json
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(name, _)| !others.contains(&name.as_str()))
                .map(|(name, value)| (name.clone(), value.clone()))
        ))
    };
    compare(&[], Some(&settings(&old)), Some(&settings(&new)), &mut |path, words| {
        add(Change::Changed, None, &path.join("."), words)
    });
    let (old, new) = (old.document, new.document);
    let moved = new
        .nodes
        .keys()
        .filter(|id| old.node(id).is_some() && old.layout.get(*id) != new.layout.get(*id))
        .count();
    for (differs, subject, words) in [
        (moved > 0, "positions", format!("{} moved", crate::display::counted(moved, "card"))),
        (old.frames != new.frames, "frames", "their titles or their nodes differ".into()),
        (old.direction != new.direction, "direction", "the graph grows the other way".into()),
    ] {
        if differs {
            add(Change::Layout, None, subject, words);
        }
    }
    all
}
