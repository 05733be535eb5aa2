//! Keeping cards that were placed by hand as far from their tidy places as they were.

use std::collections::HashMap;

use arbitree_graph::{Document, Id, Position};
use emath::{Pos2, Vec2};

use super::Forest;
use crate::geometry::{point, position};
use crate::view::View;

/// Whether the graph lays itself out, as no more than half of its children were placed by hand.
pub fn is_automatic(document: &Document) -> bool {
    let children = document.parents();
    2 * document.layout.keys().filter(|id| children.contains_key(id)).count() <= children.len()
}

/// For each card that was moved in a graph that lays itself out: what it hangs from, and how far it is from its tidy
/// place there.
#[derive(Clone, Debug, Default)]
pub struct Shifts(HashMap<Id, (Id, Vec2)>);

/// Goes through the cards that hang from others. `place` gets each with its anchor and its tidy position, and returns
/// its real one.
fn place_each(document: &Document, mut place: impl FnMut(&Id, &Id, Pos2) -> Pos2) {
    let forest = Forest::of(document, &View::default());
    let ids = document.nodes.keys();
    let (tidied, id) = (forest.tidied(forest.style(document, None)), |index: usize| &ids[index]);
    let saved = |index: usize| document.layout.get(id(index)).copied().map(point);
    let shift = forest.order.first().and_then(|&root| Some(saved(root)? - tidied[root])).unwrap_or_default();
    let mut positions = tidied.clone();
    for &index in forest.order.iter().filter(|&&index| forest.rows[index].is_none()) {
        positions[index] = match forest.anchors[index] {
            Some(anchor) => {
                place(id(index), id(anchor), positions[anchor] + (tidied[index] - tidied[anchor]))
            }
            None => saved(index).unwrap_or(tidied[index] + shift),
        };
    }
}

impl Shifts {
    pub fn in_document(document: &Document) -> Self {
        Self::after_moving(document, &HashMap::new())
    }

    /// `moves` has how far some cards are dragged. Each takes its branch along.
    pub fn after_moving(document: &Document, moves: &HashMap<Id, Vec2>) -> Self {
        let (mut shifts, mut carried) = (HashMap::new(), moves.clone());
        if !document.layout.is_empty() || !moves.is_empty() {
            place_each(document, |id, anchor, tidy| {
                let (at, with_anchor) = (
                    document.layout.get(id).copied().map_or(tidy, point),
                    carried.get(anchor).copied().unwrap_or_default(),
                );
                let shift =
                    (at - tidy + *carried.entry(id.clone()).or_insert(with_anchor) - with_anchor).round();
                shifts.extend((shift != Vec2::ZERO).then(|| (id.clone(), (anchor.clone(), shift))));
                at
            });
        }
        Self(shifts)
    }

    pub(super) fn of(&self, id: &Id) -> Vec2 {
        self.0.get(id).map_or(Vec2::ZERO, |it| it.1)
    }

    /// The positions that give these shifts in an edited graph. A card that hangs from another now has none.
    pub fn positions_in(&self, document: &Document) -> Vec<(Id, Position)> {
        let mut positions = Vec::new();
        if !self.0.is_empty() {
            place_each(document, |id, anchor, tidy| {
                let at = self.0.get(id).filter(|it| it.0 == *anchor).map(|it| tidy + it.1);
                positions.extend(at.map(|at| (id.clone(), position(at))));
                at.unwrap_or(tidy)
            });
        }
        positions
    }
}

/// Positions for `after`, in which each card is as far from its tidy place as it was in `before`.
///
/// Among siblings that distance goes with the rank, so that two which change ranks change places.
pub fn make_way(before: &Document, after: &Document) -> Vec<(Id, Position)> {
    let [old, new] = [before, after].map(|document| Forest::of(document, &View::default()));
    let style = old.style(before, None);
    let (old_tidy, new_tidy) = (old.tidied(style), new.tidied(style));
    let saved = |id: &Id| before.layout.get(id).copied().map(point);
    let deviation = |id: &Id| {
        let index = before.nodes.get_index_of(id)?;
        let anchor = old.anchors[index]?;
        Some(saved(id)? - saved(&before.nodes.keys()[anchor])? - (old_tidy[index] - old_tidy[anchor]))
    };
    let mut positions = vec![Pos2::ZERO; after.nodes.len()];
    for &index in &new.order {
        let id = &after.nodes.keys()[index];
        let Some(anchor) = new.anchors[index] else {
            positions[index] = after.layout.get(id).copied().map_or(new_tidy[index], point);
            continue;
        };
        let model = match new.parents[index] {
            Some((parent, rank)) => before.node(&after.nodes.keys()[parent]).and_then(|old| {
                let (was, is) = (&old.children, &after.nodes[parent].children);
                // The new children are together, and take after the sibling that they follow.
                let first_new = was.iter().zip(is).take_while(|(was, is)| was.node == is.node).count();
                let added = is.len().saturating_sub(was.len());
                let rank = if rank < first_new {
                    rank
                } else {
                    rank.saturating_sub(added).max(first_new.saturating_sub(1))
                };
                Some(&was.get(rank)?.node)
            }),
            None => Some(id),
        };
        let deviation = model.and_then(deviation).unwrap_or(Vec2::ZERO);
        positions[index] = positions[anchor] + (new_tidy[index] - new_tidy[anchor]) + deviation;
    }
    let cards = new.order.iter().filter(|&&index| new.rows[index].is_none());
    cards.map(|&index| (after.nodes.keys()[index].clone(), position(positions[index]))).collect()
}
