//! A tidy layout of a forest of boxes, in time linear in their number.

mod forest;

pub use forest::{Forest, card_size};

use crate::document::{Direction, Position};

/// A box, and the boxes that hang from it.
#[derive(Clone, Debug, Default)]
pub struct Item {
    pub size: [f64; 2],
    /// Indexes of other items. Each item may be listed once in all.
    pub below: Vec<usize>,
    /// Those that share its column, after it: its verifiers and estimators.
    pub beside: Vec<usize>,
}

const BETWEEN_LEVELS: f64 = 56.0;
const BETWEEN_SIBLINGS: f64 = 12.0;
const BEFORE_HELPER: f64 = 22.0;
const BETWEEN_TREES: f64 = 44.0;

/// The top left corner of each item that `roots` reach, with no two overlapping.
///
/// Each branch gets a band of its own across the direction of growth, as wide as it needs.
pub fn tidy(items: &[Item], roots: &[usize], direction: Direction) -> Vec<Position> {
    let (along, across) = match direction {
        Direction::Right => (0, 1),
        Direction::Down => (1, 0),
    };
    // Parents come before their children here, which spares a recursion as deep as the graph.
    let mut order = roots.to_vec();
    let mut next = 0;
    while let Some(&index) = order.get(next) {
        order.extend(&items[index].below);
        next += 1;
    }

    let mut bands = vec![Band::default(); items.len()];
    for &index in order.iter().rev() {
        bands[index] = Band::around(&items[index], items, &bands, across);
    }

    let mut positions = vec![[0.0; 2]; items.len()];
    let mut start = 0.0;
    for &root in roots {
        positions[root][across] = start + bands[root].own;
        start += bands[root].width + BETWEEN_TREES;
    }
    for &index in &order {
        let (item, origin) = (&items[index], positions[index]);
        let mut edge = origin[across] + item.size[across];
        for &helper in &item.beside {
            positions[helper][along] =
                origin[along] + (item.size[along] - items[helper].size[along]).max(0.0);
            positions[helper][across] = edge + BEFORE_HELPER;
            edge += BEFORE_HELPER + items[helper].size[across];
        }
        let depth =
            item.beside.iter().fold(item.size[along], |depth, &helper| depth.max(items[helper].size[along]));
        let mut start = origin[across] - bands[index].own + bands[index].children;
        for &child in &item.below {
            positions[child][along] = origin[along] + depth + BETWEEN_LEVELS;
            positions[child][across] = start + bands[child].own;
            start += bands[child].width + BETWEEN_SIBLINGS;
        }
    }
    positions.into_iter().map(|position| position.map(f64::round)).collect()
}

/// A branch's extent across the direction of growth, and where its parts start within it.
#[derive(Clone, Copy, Default)]
struct Band {
    width: f64,
    own: f64,
    children: f64,
}

impl Band {
    fn around(item: &Item, items: &[Item], bands: &[Band], across: usize) -> Self {
        let own_width = item
            .beside
            .iter()
            .fold(item.size[across], |width, &helper| width + BEFORE_HELPER + items[helper].size[across]);
        let (Some(&first), Some(&last)) = (item.below.first(), item.below.last()) else {
            return Self { width: own_width, own: 0.0, children: 0.0 };
        };
        let children_width =
            item.below.iter().map(|&child| bands[child].width + BETWEEN_SIBLINGS).sum::<f64>()
                - BETWEEN_SIBLINGS;
        let middle = |child: usize| bands[child].own + items[child].size[across] / 2.0;
        let centre = (middle(first) + children_width - bands[last].width + middle(last)) / 2.0;
        let own = centre - item.size[across] / 2.0;
        let shift = (-own).max(0.0);
        Self {
            width: (children_width + shift).max(own + shift + own_width),
            own: own + shift,
            children: shift,
        }
    }
}
