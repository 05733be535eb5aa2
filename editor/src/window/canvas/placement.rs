//! Positions for the nodes that the file gives none.

use std::collections::{HashMap, HashSet};

use arbitree_graph::layout::{Item, tidy};
use arbitree_graph::{Document, Id, Link};
use eframe::egui::{Rect, Vec2, pos2};

use super::geometry::{axes, card_size};

const GAP: f32 = 12.0;

/// The nodes as trees, by their index in the document, whatever cycles or second parents it has.
pub(super) struct Forest {
    /// Each node that is shown comes before its helpers and children.
    pub(super) order: Vec<usize>,
    pub(super) parents: Vec<Option<(usize, usize)>>,
    pub(super) hidden: Vec<usize>,
    items: Vec<Item>,
    roots: Vec<usize>,
    /// The parent, or the node beside which a helper stands.
    anchors: Vec<Option<usize>>,
}

impl Forest {
    pub(super) fn of(document: &Document, collapsed: &HashSet<Id>) -> Self {
        let nodes = &document.nodes;
        let item = |kind| Item { size: <[f32; 2]>::from(card_size(kind)).map(f64::from), ..Item::default() };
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

    /// A node without a position keeps its tidy offset from its parent, and steps aside from others.
    pub(super) fn place(&self, document: &Document) -> Vec<Rect> {
        let rect = |index: usize, at: [f64; 2]| {
            let [x, y] = at.map(|value| value.clamp(-1e7, 1e7) as f32);
            Rect::from_min_size(pos2(x, y), card_size(document.nodes[index].kind))
        };
        let tidied: Vec<Rect> = tidy(&self.items, &self.roots, document.direction)
            .into_iter()
            .enumerate()
            .map(|(index, at)| rect(index, at))
            .collect();
        let saved: Vec<Option<Rect>> = document
            .nodes
            .keys()
            .enumerate()
            .map(|(index, id)| Some(rect(index, *document.layout.get(id)?)))
            .collect();
        if saved.iter().all(Option::is_none) {
            return tidied;
        }
        let mut rects: Vec<Rect> =
            saved.iter().zip(&tidied).map(|(saved, tidied)| saved.unwrap_or(*tidied)).collect();
        if self.order.iter().all(|&index| saved[index].is_some()) {
            return rects;
        }
        let (_, across) = axes(document.direction);
        let mut ground = Ground::default();
        self.order.iter().filter_map(|&index| saved[index]).for_each(|rect| ground.occupy(rect));
        let mut last_child: HashMap<usize, Rect> = HashMap::new();
        for &index in &self.order {
            let sibling = self.parents[index].and_then(|(parent, _)| last_child.get(&parent));
            if saved[index].is_none() {
                let start = match (sibling, self.anchors[index]) {
                    (Some(sibling), _) => sibling.min + across * (sibling.size().dot(across) + GAP),
                    (None, Some(anchor)) => rects[anchor].min + (tidied[index].min - tidied[anchor].min),
                    (None, None) => ground.bounds.map_or(tidied[index].min, |all| {
                        all.min + across * (all.size().dot(across) + 4.0 * GAP)
                    }),
                };
                rects[index] = ground.free_spot(Rect::from_min_size(start, rects[index].size()), across);
                ground.occupy(rects[index]);
            }
            last_child.extend(self.parents[index].map(|(parent, _)| (parent, rects[index])));
        }
        rects
    }
}

/// The rectangles that are taken, in a grid.
#[derive(Default)]
struct Ground {
    cells: HashMap<[i32; 2], Vec<Rect>>,
    bounds: Option<Rect>,
}

impl Ground {
    fn cells_under(rect: Rect) -> impl Iterator<Item = [i32; 2]> {
        let cell = |value: f32| (value / 256.0).floor() as i32;
        (cell(rect.left())..=cell(rect.right()))
            .flat_map(move |x| (cell(rect.top())..=cell(rect.bottom())).map(move |y| [x, y]))
    }

    fn occupy(&mut self, rect: Rect) {
        self.bounds = Some(self.bounds.map_or(rect, |bounds| bounds.union(rect)));
        Self::cells_under(rect).for_each(|cell| self.cells.entry(cell).or_default().push(rect));
    }

    fn free_spot(&self, mut rect: Rect, across: Vec2) -> Rect {
        const MOST_TRIES: usize = 64;
        let behind =
            |rect: Rect, other: Rect| rect.translate(across * ((other.max - rect.min).dot(across) + GAP));
        for _ in 0..MOST_TRIES {
            let mut near =
                Self::cells_under(rect.expand(GAP)).filter_map(|cell| self.cells.get(&cell)).flatten();
            match near.find(|other| other.intersects(rect.expand(GAP - 1.0))) {
                Some(other) => rect = behind(rect, *other),
                None => return rect,
            }
        }
        self.bounds.map_or(rect, |all| behind(rect, all))
    }
}
