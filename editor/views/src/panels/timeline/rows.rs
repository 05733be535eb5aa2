//! The timeline's lanes in the order of the tree, under their branches.

use std::collections::{BTreeMap, HashSet};

use arbitree_agent::{Compiled, NodeIndex, Text};
use arbitree_core::Kind;
use arbitree_debugger::{Lane, Overview};
use arbitree_model::Editor;

pub(super) struct Row<'a> {
    pub(super) key: &'a Text,
    pub(super) name: &'a str,
    pub(super) depth: usize,
    /// `None` for a leaf.
    pub(super) is_folded: Option<bool>,
    /// A leaf's own, or all those of a branch.
    pub(super) lanes: Vec<&'a Lane>,
    /// The list is to scroll to it in this frame.
    pub(super) is_to_show: bool,
}

/// What the window calls the node with this key.
pub(super) fn name_of<'a>(overview: &'a Overview, key: &Text, editor: &'a Editor) -> &'a str {
    let Some((key, lane)) = overview.lanes.get_key_value(key) else { return "" };
    overview.program.as_ref().zip(lane.node).map_or(key, |(compiled, node)| title(compiled, node, editor))
}

fn title<'a>(compiled: &'a Compiled, node: NodeIndex, editor: &'a Editor) -> &'a str {
    let instance = &compiled.instances[node as usize];
    let is_here = compiled.scopes[instance.scope].file.is_none();
    let named = editor.workspace.undo.document().node(&instance.id).filter(|_| is_here);
    named.map_or(&*instance.id, |node| node.title(&instance.id))
}

/// A branch gets a row if it is a subtree, or if its lanes are more than one, fewer than all, and not just those
/// of the branch above it.
pub(super) fn rows<'a>(overview: &'a Overview, folded: &HashSet<Text>, editor: &'a Editor) -> Vec<Row<'a>> {
    let Some(compiled) = &overview.program else { return Vec::new() };
    let (program, mut below) = (compiled.program(), BTreeMap::<_, Vec<&Lane>>::new());
    for lane in overview.lanes.values() {
        for node in std::iter::successors(lane.node, |&node| program.parent(node)) {
            below.entry(node).or_default().push(lane);
        }
    }
    let all = below.get(&0).map_or(0, Vec::len);
    let (mut rows, mut open, mut hidden_until) = (Vec::new(), Vec::new(), 0);
    for (node, lanes) in below {
        let (it, instance) = (program.node(node), &compiled.instances[node as usize]);
        open.retain(|&(end, _)| node < end);
        let is_leaf = it.end == node + 1;
        let above = open.last().map_or(all, |&(_, count)| count);
        if node < hidden_until || !(is_leaf || it.kind == Kind::Subtree || (2..above).contains(&lanes.len()))
        {
            continue;
        }
        let is_folded = (!is_leaf).then(|| folded.contains(&instance.key));
        let name = title(compiled, node, editor);
        let depth = open.len();
        open.push((it.end, lanes.len()));
        rows.push(Row { key: &instance.key, name, depth, is_folded, lanes, is_to_show: false });
        if is_folded == Some(true) {
            hidden_until = it.end;
        }
    }
    let removed = overview.lanes.iter().filter(|(_, lane)| lane.node.is_none());
    rows.extend(removed.map(|(key, lane)| Row {
        key,
        name: key,
        depth: 0,
        is_folded: None,
        lanes: vec![lane],
        is_to_show: false,
    }));
    rows
}

impl Row<'_> {
    /// Where its name starts.
    pub(super) fn indent(&self) -> f32 {
        14.0 + 10.0 * self.depth.min(8) as f32
    }
}
