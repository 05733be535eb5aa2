//! A tidy layout of a forest of boxes. Branches are pushed together until their outlines meet.

use arbitree_graph::Direction;
use emath::{Pos2, Rect, Vec2, vec2};

use super::outline::{Outline, STEP};
use crate::caption::HEAD_HEIGHT;
use crate::geometry::{BETWEEN_LEVELS, BETWEEN_SIBLINGS, INDENT, TRUNK, around_frame};

const BEFORE_HELPER: f32 = 20.0;
const BETWEEN_TREES: f32 = 32.0;
const MOST_STACKED: usize = 6;
const MOST_LISTED: usize = 14;
/// The canvas of the default window, less its margins.
const VIEW: Vec2 = vec2(1020.0, 640.0);
/// A style that shows a graph at this zoom is good enough.
const GOOD_ZOOM: f32 = 0.85;

/// A box, and the boxes that hang from it.
#[derive(Clone, Debug, Default)]
pub(super) struct Item {
    pub(super) size: Vec2,
    /// Indexes of other items. Each item may be listed once in all.
    pub(super) below: Vec<usize>,
    /// The shared helpers of which it is the first user.
    pub(super) beside: Vec<usize>,
    /// Its branch leaves room for a frame.
    pub(super) is_framed: bool,
    /// What is below it is a subtree that it calls, which is never listed.
    pub(super) is_call: bool,
}

/// Which nodes list their children below them, indented, rather than spread them out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Style {
    pub(super) direction: Direction,
    /// Top down, branches of up to this many levels are lists, and neighbouring leaves are stacked. Left to
    /// right, any number above 0 lists only children.
    listed_levels: usize,
}

impl Style {
    /// The plainest style that is legible in `room`, or else the most legible, with the zoom that fits it there.
    pub(super) fn best(
        items: &[Item],
        roots: &[usize],
        direction: Direction,
        room: Option<Vec2>,
    ) -> (Self, f32) {
        let style = |listed_levels| Self { direction, listed_levels };
        let most = match direction {
            // No style shows so many at once.
            _ if order_of(items, roots).len() > 300 => {
                return (style(usize::from(direction == Direction::Down)), 0.0);
            }
            Direction::Right => 1,
            Direction::Down => 6,
        };
        let mut best = (0.0, style(0));
        for style in (0..=most).map(style) {
            let zoom = (room.unwrap_or(VIEW) / tidy(items, roots, style).1.size()).min_elem();
            if best.0 < GOOD_ZOOM && zoom > best.0 * 1.03 {
                best = (zoom, style);
            }
        }
        (best.1, best.0)
    }
}

/// A branch, or several, with positions from an origin of its own.
#[derive(Clone)]
struct Block {
    outline: Outline,
    bounds: Rect,
    /// The top left corners of its topmost items.
    tops: Vec<(usize, Vec2)>,
    /// Where wires arrive, across the direction of growth.
    inlet: f32,
    levels: usize,
    count: usize,
}

impl Default for Block {
    fn default() -> Self {
        Self {
            outline: Outline::default(),
            bounds: Rect::NOTHING,
            tops: Vec::new(),
            inlet: 0.0,
            levels: 0,
            count: 0,
        }
    }
}

struct Tidier<'a> {
    items: &'a [Item],
    style: Style,
    along: usize,
    /// Of each item from the one that it hangs from.
    offsets: Vec<Vec2>,
}

/// Parents come before their children here, which spares a recursion as deep as the graph.
fn order_of(items: &[Item], roots: &[usize]) -> Vec<usize> {
    let (mut order, mut waiting) = (Vec::new(), roots.to_vec());
    while let Some(index) = waiting.pop() {
        order.push(index);
        waiting.extend(&items[index].below);
    }
    order
}

/// The top left corner of each item that `roots` reach, with no two overlapping, and the bounds of all.
pub(super) fn tidy(items: &[Item], roots: &[usize], style: Style) -> (Vec<Pos2>, Rect) {
    let order = order_of(items, roots);
    let along = usize::from(style.direction == Direction::Down);
    let mut tidier = Tidier { items, style, along, offsets: vec![Vec2::ZERO; items.len()] };
    let mut finished: Vec<Block> = Vec::new();
    for &index in order.iter().rev() {
        let children = finished.split_off(finished.len() - items[index].below.len());
        finished.push(tidier.branch(index, children));
    }
    let mut all = Block::default();
    for tree in finished {
        // A small tree fits into the room that the others leave beside their roots.
        let gap = if tree.count == 1 && all.count == 1 { 2.0 * BETWEEN_SIBLINGS } else { BETWEEN_TREES };
        let shift = if all.tops.is_empty() {
            -tree.bounds.min[1 - along]
        } else {
            all.outline.clearance(&tree.outline, 0.0) + gap
        };
        let offset = tidier.vector(0.0, shift);
        all.count = tree.count;
        tidier.join(&mut all, tree, offset);
    }
    let mut positions = vec![Pos2::ZERO; items.len()];
    all.tops.iter().for_each(|&(root, corner)| positions[root] = corner.round().to_pos2());
    for &index in &order {
        for &next in items[index].below.iter().chain(&items[index].beside) {
            positions[next] = positions[index] + tidier.offsets[next].round();
        }
    }
    (positions, all.bounds)
}

fn whole_steps(length: f32) -> f32 {
    (length / STEP).ceil() * STEP
}

impl Tidier<'_> {
    fn vector(&self, along: f32, across: f32) -> Vec2 {
        if self.along == 0 { vec2(along, across) } else { vec2(across, along) }
    }

    fn cover(&self, block: &mut Block, rect: Rect) {
        block.outline.cover(rect, self.along);
        block.bounds |= rect;
    }

    fn join(&self, block: &mut Block, other: Block, offset: Vec2) {
        block.outline.add(&other.outline, offset, self.along);
        block.bounds |= other.bounds.translate(offset);
        block.tops.extend(other.tops.into_iter().map(|(index, corner)| (index, corner + offset)));
    }

    fn branch(&mut self, index: usize, children: Vec<Block>) -> Block {
        let (item, is_down) = (&self.items[index], self.along == 1);
        let mut block = Block {
            inlet: if is_down { item.size.x / 2.0 } else { HEAD_HEIGHT / 2.0 },
            levels: children.iter().map(|child| child.levels + 1).max().unwrap_or(0),
            count: 1 + children.iter().map(|child| child.count).sum::<usize>(),
            ..Block::default()
        };
        let lists = if is_down {
            block.levels <= self.style.listed_levels && block.count <= MOST_LISTED && block.levels > 0
        } else {
            self.style.listed_levels > 0 && children.len() == 1 && item.beside.is_empty()
        };
        self.cover(&mut block, Rect::from_min_size(Pos2::ZERO, item.size));
        for &helper in &item.beside {
            let size = self.items[helper].size;
            let start = block.bounds.max[1 - self.along] + BEFORE_HELPER;
            self.offsets[helper] = self.vector(0.0, start);
            self.cover(&mut block, Rect::from_min_size(self.offsets[helper].to_pos2(), size));
        }
        if lists && !item.is_call {
            self.list(&mut block, children, INDENT);
        } else if !children.is_empty() {
            self.spread(&mut block, children);
        }
        for (child, corner) in std::mem::replace(&mut block.tops, vec![(index, Vec2::ZERO)]) {
            self.offsets[child] = corner;
        }
        if item.is_framed { self.framed(block) } else { block }
    }

    /// Puts branches under each other, with room at their left for the wire that they share.
    fn list(&self, block: &mut Block, children: Vec<Block>, indent: f32) {
        for child in children {
            let corner = child.tops.first().map_or(Vec2::ZERO, |top| top.1);
            let offset = match self.along {
                0 => vec2(indent, block.outline.clearance(&child.outline, indent) + BETWEEN_SIBLINGS),
                _ if block.bounds.is_positive() => vec2(
                    indent - child.bounds.left().min(corner.x),
                    whole_steps(block.bounds.bottom() + BETWEEN_SIBLINGS),
                ),
                _ => vec2(indent - child.bounds.left().min(corner.x), 0.0),
            };
            let inlet = (offset + corner + vec2(0.0, HEAD_HEIGHT / 2.0)).to_pos2();
            self.cover(block, Rect::from_two_pos(Pos2::new(indent - TRUNK, 0.0), inlet));
            self.join(block, child, offset);
        }
    }

    /// Puts branches side by side, one level on, with their parent in the middle.
    fn spread(&self, block: &mut Block, children: Vec<Block>) {
        let (mut row, mut inlets) = (Block::default(), Vec::new());
        for child in self.with_stacked_leaves(children) {
            let shift = if inlets.is_empty() {
                0.0
            } else {
                row.outline.clearance(&child.outline, 0.0) + BETWEEN_SIBLINGS * (1 + self.along) as f32
            };
            inlets.push(child.inlet + shift);
            self.join(&mut row, child, self.vector(0.0, shift));
        }
        let reach = (inlets[inlets.len() - 1] - inlets[0]) / 2.0;
        let end = block.bounds.max[self.along];
        let offset = self.vector(whole_steps(end + BETWEEN_LEVELS), block.inlet - reach - inlets[0]);
        let wires =
            [self.vector(end, block.inlet - reach), self.vector(offset[self.along], block.inlet + reach)];
        self.cover(block, Rect::from_two_pos(wires[0].to_pos2(), wires[1].to_pos2()));
        self.join(block, row, offset);
    }

    fn with_stacked_leaves(&self, children: Vec<Block>) -> Vec<Block> {
        if self.along == 0 || self.style.listed_levels == 0 {
            return children;
        }
        let is_plain_leaf =
            |block: &Block| block.levels == 0 && block.tops.iter().all(|top| top.1 == Vec2::ZERO);
        let mut runs: Vec<Vec<Block>> = Vec::new();
        for child in children {
            match runs.last_mut() {
                Some(run) if run.len() < MOST_STACKED && is_plain_leaf(&run[0]) && is_plain_leaf(&child) => {
                    run.push(child)
                }
                _ => runs.push(vec![child]),
            }
        }
        let stack = |mut run: Vec<Block>| {
            if run.len() == 1 {
                return run.remove(0);
            }
            let mut stack = Block::default();
            self.list(&mut stack, run, TRUNK);
            stack
        };
        runs.into_iter().map(stack).collect()
    }

    fn framed(&self, branch: Block) -> Block {
        let frame = around_frame(branch.bounds);
        let offset = self.vector(whole_steps(-frame.min[self.along]), 0.0);
        let mut block =
            Block { inlet: branch.inlet, levels: branch.levels, count: branch.count, ..Block::default() };
        self.cover(
            &mut block,
            Rect::from_min_max(self.vector(0.0, frame.min[1 - self.along]).to_pos2(), frame.max + offset),
        );
        self.join(&mut block, branch, offset);
        block
    }
}
