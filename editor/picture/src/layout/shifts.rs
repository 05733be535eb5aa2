//! Making way for new and reordered children among cards that were placed by hand.

use std::collections::HashSet;

use arbitree_graph::{Document, Id, Position};
use emath::{Pos2, Vec2};

use super::Forest;
use crate::geometry::{point, position};

/// Positions for `after`, in which each card is as far from its tidy place as it was in `before`.
///
/// Among siblings that distance goes with the rank, so that two which change ranks change places.
pub fn make_way(before: &Document, after: &Document) -> Vec<(Id, Position)> {
    let [old, new] = [before, after].map(|document| Forest::of(document, &HashSet::new()));
    let style = old.style(before);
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
