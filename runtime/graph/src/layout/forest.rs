//! A document as the trees that are laid out.

use std::collections::HashSet;

use super::{Item, tidy};
use crate::document::{Direction, Document, Id, Link, Position};
use crate::kinds::Kind;

pub fn card_size(kind: Kind) -> [f64; 2] {
    if kind.is_helper() { [196.0, 46.0] } else { [228.0, 52.0] }
}

/// The nodes as trees, by their index in the document, whatever cycles or second parents it has.
pub struct Forest {
    /// Each node that is shown comes before its helpers and children.
    pub order: Vec<usize>,
    pub parents: Vec<Option<(usize, usize)>>,
    pub hidden: Vec<usize>,
    items: Vec<Item>,
    roots: Vec<usize>,
    /// The parent, or the node beside which a helper stands.
    pub anchors: Vec<Option<usize>>,
}

impl Forest {
    pub fn of(document: &Document, collapsed: &HashSet<Id>) -> Self {
        let nodes = &document.nodes;
        let item = |kind| Item { size: card_size(kind), ..Item::default() };
        let mut forest = Self {
            order: Vec::new(),
            parents: vec![None; nodes.len()],
            hidden: vec![0; nodes.len()],
            items: nodes.values().map(|node| item(node.kind)).collect(),
            roots: Vec::new(),
            anchors: vec![None; nodes.len()],
        };
        let links = || nodes.values().flat_map(|node| node.links());
        let children: HashSet<&str> =
            links().filter(|(link, _)| matches!(link, Link::Child(_))).map(|(_, id)| id).collect();
        let attached: HashSet<&str> =
            links().filter(|(link, _)| *link != Link::SubtreeRoot).map(|(_, id)| id).collect();
        let tops = document
            .roots()
            .filter(|id| !children.contains(&***id))
            .chain(nodes.keys().filter(|id| !attached.contains(&***id)));
        let mut taken = vec![false; nodes.len()];
        let mut folded = Vec::new();
        for root in tops.filter_map(|id| nodes.get_index_of(id)) {
            forest.grow(document, root, collapsed, &children, &mut taken, &mut folded);
        }
        // Hidden branches come last, so that a helper which a shown node uses too stays in view.
        for top in folded {
            let mut waiting = vec![top];
            while let Some(index) = waiting.pop() {
                let below = nodes[index]
                    .links()
                    .filter(|(link, _)| *link != Link::SubtreeRoot)
                    .filter_map(|(_, id)| nodes.get_index_of(id));
                let before = waiting.len();
                waiting.extend(below.filter(|&found| !std::mem::replace(&mut taken[found], true)));
                forest.hidden[top] += waiting.len() - before;
            }
        }
        for in_cycle in 0..nodes.len() {
            forest.grow(document, in_cycle, &HashSet::new(), &children, &mut taken, &mut Vec::new());
        }
        forest
    }

    fn grow(
        &mut self,
        document: &Document,
        root: usize,
        collapsed: &HashSet<Id>,
        children: &HashSet<&str>,
        taken: &mut [bool],
        folded: &mut Vec<usize>,
    ) {
        let mut take = |id: &str| {
            document.nodes.get_index_of(id).filter(|&index| !std::mem::replace(&mut taken[index], true))
        };
        let mut waiting = Vec::from_iter(document.nodes.get_index(root).and_then(|(id, _)| take(id)));
        self.roots.extend(&waiting);
        while let Some(index) = waiting.pop() {
            let Some((id, node)) = document.nodes.get_index(index) else { continue };
            self.order.push(index);
            let option = self.parents[index].map(|(parent, place)| &document.nodes[parent].children[place]);
            let helpers = node
                .verifiers
                .iter()
                .chain(&node.estimator)
                .chain(option.into_iter().flat_map(|option| option.when.iter().chain(&option.estimator)));
            for helper in helpers.filter(|id| !children.contains(&***id)).filter_map(|id| take(id)) {
                self.items[index].beside.push(helper);
                self.anchors[helper] = Some(index);
                self.order.push(helper);
            }
            if collapsed.contains(id) && !node.children.is_empty() {
                folded.push(index);
                continue;
            }
            for (place, child) in node
                .children
                .iter()
                .enumerate()
                .filter_map(|(place, child)| Some((place, take(&child.node)?)))
            {
                self.items[index].below.push(child);
                (self.parents[child], self.anchors[child]) = (Some((index, place)), Some(index));
            }
            waiting.extend(self.items[index].below.iter().rev());
        }
    }

    /// A position for each node of the document, whatever positions that has.
    pub fn tidied(&self, direction: Direction) -> Vec<Position> {
        tidy(&self.items, &self.roots, direction)
    }
}
