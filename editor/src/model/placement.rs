//! Positions for the nodes that the file gives none.

use std::collections::HashMap;

use arbitree_graph::Document;
use arbitree_graph::internal::layout::Forest;
use eframe::egui::{Rect, Vec2, pos2};

use super::geometry::{axes, card_size};

const GAP: f32 = 12.0;

/// A node without a position keeps its tidy offset from its parent, and steps aside from others.
pub(crate) fn place(forest: &Forest, document: &Document) -> Vec<Rect> {
    let rect = |index: usize, at: [f64; 2]| {
        let [x, y] = at.map(|value| value.clamp(-1e7, 1e7) as f32);
        Rect::from_min_size(pos2(x, y), card_size(document.nodes[index].kind))
    };
    let tidied: Vec<Rect> = forest
        .tidied(document.direction)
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
    if forest.order.iter().all(|&index| saved[index].is_some()) {
        return rects;
    }
    let (along, across) = axes(document.direction);
    let mut occupied = OccupiedArea::default();
    forest.order.iter().filter_map(|&index| saved[index]).for_each(|rect| occupied.occupy(rect));
    let mut last_child: HashMap<usize, Rect> = HashMap::new();
    for &index in &forest.order {
        let sibling = forest.parents[index].and_then(|(parent, _)| last_child.get(&parent));
        if saved[index].is_none() {
            let start = match (sibling, forest.anchors[index]) {
                (Some(sibling), _) => sibling.min + across * (sibling.size().dot(across) + GAP),
                (None, Some(anchor)) => rects[anchor].min + (tidied[index].min - tidied[anchor].min),
                (None, None) => occupied
                    .bounds
                    .map_or(tidied[index].min, |all| all.min + across * (all.size().dot(across) + 4.0 * GAP)),
            };
            let wanted = Rect::from_min_size(start, rects[index].size());
            rects[index] = occupied.free_place(wanted, across);
            // Behind all its user's siblings, a helper would seem to belong to the last of them.
            if document.nodes[index].kind.is_helper() {
                let aside = occupied
                    .free_place(wanted.translate(along * (wanted.size().dot(along) + 4.0 * GAP)), across);
                if aside.min.distance(start) < 2.0 * rects[index].min.distance(start) {
                    rects[index] = aside;
                }
            }
            occupied.occupy(rects[index]);
        }
        last_child.extend(forest.parents[index].map(|(parent, _)| (parent, rects[index])));
    }
    rects
}

/// The rectangles that are taken, in a grid.
#[derive(Default)]
struct OccupiedArea {
    cells: HashMap<[i32; 2], Vec<Rect>>,
    bounds: Option<Rect>,
}

impl OccupiedArea {
    fn cells_under(rect: Rect) -> impl Iterator<Item = [i32; 2]> {
        let cell = |value: f32| (value / 256.0).floor() as i32;
        (cell(rect.left())..=cell(rect.right()))
            .flat_map(move |x| (cell(rect.top())..=cell(rect.bottom())).map(move |y| [x, y]))
    }

    fn occupy(&mut self, rect: Rect) {
        self.bounds = Some(self.bounds.map_or(rect, |bounds| bounds.union(rect)));
        Self::cells_under(rect).for_each(|cell| self.cells.entry(cell).or_default().push(rect));
    }

    fn free_place(&self, mut rect: Rect, across: Vec2) -> Rect {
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
