//! From the file's positions and the tidy layout to cards that do not overlap.

use std::collections::HashMap;

use arbitree_graph::Document;
use emath::{Pos2, Rect, Vec2, vec2};

use super::Forest;
use crate::geometry::{BETWEEN_SIBLINGS as GAP, axes, point};
use crate::view::View;

/// A card without a position keeps its tidy offset from its parent. One that would cover another steps aside.
pub(crate) fn place(forest: &Forest, document: &Document, view: &View) -> Vec<Rect> {
    let tidied = forest.tidied(forest.style(document, view.room));
    let mut rects = Vec::from_iter(
        tidied.iter().zip(&forest.items).map(|(&at, item)| Rect::from_min_size(at, item.size)),
    );
    if !document.layout.is_empty() {
        follow_positions(forest, document, view, &tidied, &mut rects);
    }
    let mut filled = vec![0.0; rects.len()];
    for &index in forest.order.iter().filter(|&&index| forest.rows[index].is_some()) {
        let Some(user) = forest.anchors[index] else { continue };
        let corner = rects[user].min + vec2(4.0, forest.captions[user].height() + filled[user]);
        rects[index] = Rect::from_min_size(
            corner,
            vec2(rects[user].width() - 8.0, forest.captions[index].row_height() - 2.0),
        );
        filled[user] += forest.captions[index].row_height();
    }
    rects
}

fn follow_positions(forest: &Forest, document: &Document, view: &View, tidied: &[Pos2], rects: &mut [Rect]) {
    let ids = document.nodes.keys();
    let id = |index: usize| &ids[index];
    let follows_anchor = |index: usize| {
        forest.is_in_place[index] || (view.shifts.is_some() && forest.anchors[index].is_some())
    };
    let saved =
        |index: usize| document.layout.get(id(index)).filter(|_| !follows_anchor(index)).copied().map(point);
    let own_shift = |index: usize| view.shifts.as_ref().map_or(Vec2::ZERO, |shifts| shifts.of(id(index)));
    let cards = forest.order.iter().copied().filter(|&index| forest.rows[index].is_none());
    // A tree that lays itself out keeps its shape, and a loose card gives way to it.
    let is_automatic = view.shifts.is_some() || super::is_automatic(document);
    let (first, later): (Vec<usize>, Vec<usize>) =
        cards.partition(|&index| is_automatic || saved(index).is_some());
    // A tree without a position stays beside the first one, wherever that is.
    let shift = forest.order.first().and_then(|&root| Some(saved(root)? - tidied[root])).unwrap_or_default();
    let mut occupied = OccupiedArea::default();
    for index in first.into_iter().chain(later) {
        let from_anchor = forest.anchors[index]
            .map(|anchor| rects[anchor].min + (tidied[index] - tidied[anchor]) + own_shift(index));
        let wanted = Rect::from_min_size(
            saved(index).or(from_anchor).unwrap_or(tidied[index] + shift),
            rects[index].size(),
        );
        rects[index] = occupied.free_place(wanted, axes(document.direction).1);
        occupied.occupy(rects[index]);
    }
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
            match near.find(|other| other.intersects(rect.expand(2.0))) {
                Some(other) => rect = behind(rect, *other),
                None => return rect,
            }
        }
        self.bounds.map_or(rect, |all| behind(rect, all))
    }
}
