//! Choosing how much of a graph to show, so that all of that is readable at once.

use std::collections::HashSet;

use arbitree_graph::{Document, Id};

use super::Forest;
use super::tidy::{Item, Style};
use crate::view::View;

/// At this zoom, a name has letters of ten points.
pub const READABLE_ZOOM: f32 = 0.7;
const SMALL_ZOOM: f32 = 0.55;
const DETAILED_ZOOM: f32 = 0.8;
/// A larger graph is not folded, as each change of its running branch would hold up a frame.
pub const MOST_FITTED: usize = 600;
const MOST_TRIES: usize = 120;

#[derive(Default)]
pub struct Wishes {
    /// These must show, with their children.
    pub open: HashSet<Id>,
    /// These are opened first, so that a view changes no more than it must.
    pub were_open: HashSet<Id>,
    pub may_detail: bool,
}

/// `view` with details if there is room for them, or else with as few more branches collapsed as make it readable.
pub fn fitted(document: &Document, mut view: View, wishes: &Wishes) -> View {
    let forest = Forest::of(document, &view);
    let zoom = |items: &[Item], roots: &[usize]| Style::best(items, roots, document.direction, view.room).1;
    let whole = zoom(&forest.items, &forest.roots);
    if whole >= DETAILED_ZOOM && wishes.may_detail {
        let detailed = View { is_detailed: true, ..view.clone() };
        let forest = Forest::of(document, &detailed);
        if zoom(&forest.items, &forest.roots) >= DETAILED_ZOOM {
            return detailed;
        }
    }
    if whole >= READABLE_ZOOM || forest.order.len() > MOST_FITTED {
        return view;
    }
    let ids = document.nodes.keys();
    let id = |index: usize| &ids[index];
    let mut is_open = vec![false; forest.items.len()];
    for &index in forest.order.iter().rev() {
        is_open[index] |=
            wishes.open.contains(id(index)) || forest.items[index].is_call || index == forest.order[0];
        forest.anchors[index].into_iter().for_each(|anchor| is_open[anchor] |= is_open[index]);
    }
    // Each branch is as far from the action as it has closed cards above it. Another tree starts further away.
    let (mut distances, mut items) = (vec![0; forest.items.len()], forest.items.clone());
    let mut closed = Vec::from_iter(forest.order.iter().copied().filter(|&index| !is_open[index]));
    for &index in &closed {
        let step = usize::from(!wishes.were_open.contains(id(index)));
        distances[index] = forest.anchors[index].map_or(8 * step, |anchor| distances[anchor] + step);
        items[index].below.clear();
    }
    closed.retain(|&index| !forest.items[index].below.is_empty());
    closed.sort_by_key(|&index| distances[index]);
    let (mut least, mut tries) = (zoom(&items, &forest.roots).min(READABLE_ZOOM), 0..MOST_TRIES);
    let mut collapsed = Vec::new();
    for index in closed {
        if forest.anchors[index].is_none_or(|anchor| is_open[anchor]) {
            items[index].below.clone_from(&forest.items[index].below);
            // Without the root's own branches there would be little to read.
            let is_main = forest.anchors[index] == Some(forest.order[0]) && wishes.open.is_empty();
            let now = tries.next().map_or(0.0, |_| zoom(&items, &forest.roots));
            is_open[index] = now >= if is_main { least.min(SMALL_ZOOM) } else { least };
            least = if is_open[index] { least.min(now) } else { least };
            if !is_open[index] {
                items[index].below.clear();
                collapsed.push(id(index).clone());
            }
        }
    }
    view.collapsed.extend(collapsed);
    view
}
