//! What has changed from one version of a graph to another, in a few words.

use arbitree_graph::display::counted;
use arbitree_graph::{Document, Id, Node};

fn named(ids: &[&Id]) -> String {
    if let [only] = ids { only.to_string() } else { counted(ids.len(), "node") }
}

fn only_in<'a>(document: &'a Document, other: &Document) -> Vec<&'a Id> {
    document.nodes.keys().filter(|id| !other.nodes.contains_key(*id)).collect()
}

fn changed_part(old: &Node, new: &Node) -> String {
    let tables = [(&old.settings, &new.settings), (&old.params, &new.params)];
    let key = tables
        .into_iter()
        .find_map(|(old, new)| new.keys().chain(old.keys()).find(|key| old.get(*key) != new.get(*key)));
    match key {
        _ if old.kind != new.kind => "the type",
        _ if old.logic != new.logic || old.native != new.native => "the logic",
        Some(key) => key,
        _ if old.name != new.name => "the name",
        _ if old.note != new.note => "the note",
        _ if !old.links().eq(new.links()) => "the wiring",
        _ if old.children != new.children => "an option",
        _ => "a setting",
    }
    .into()
}

pub(crate) fn summary(old: &Document, new: &Document) -> String {
    let (added, removed) = (only_in(new, old), only_in(old, new));
    let changed = Vec::from_iter(
        old.nodes.keys().filter(|id| new.nodes.get(*id).is_some_and(|node| *node != old.nodes[*id])),
    );
    match (&added[..], &removed[..], &changed[..]) {
        ([to], [from], _) => format!("renaming {from} to {to}"),
        ([_, ..], ..) => format!("adding {}", named(&added)),
        (_, [_, ..], _) => format!("deleting {}", named(&removed)),
        (.., [id]) => format!("changing {} of {id}", changed_part(&old.nodes[*id], &new.nodes[*id])),
        (.., [_, ..]) => format!("changing {}", named(&changed)),
        _ if old.xml != new.xml => "changing the node models".into(),
        _ if old.world != new.world => "changing the world".into(),
        _ if old.interface != new.interface => "changing the interface".into(),
        _ if old.blackboard != new.blackboard => "changing the blackboard".into(),
        _ if old.rules != new.rules => "changing a rule".into(),
        _ if old.frames != new.frames => "changing a frame".into(),
        _ if !old.runs_like(new) => "changing the graph's settings".into(),
        _ if old.direction != new.direction || new.layout.is_empty() => "tidying".into(),
        _ => "moving cards".into(),
    }
}
