//! Wires to shared helpers, led around the cards between.

use emath::{Pos2, Rect, Vec2, pos2};
use pathfinding::prelude::astar;

use crate::geometry::{BETWEEN_SIBLINGS, Path};

const CLEARANCE: f32 = BETWEEN_SIBLINGS / 2.0;
/// How far a wire may stray from the box around its ends.
const DETOUR: f32 = 320.0;
/// A turn costs as much as this length.
const TURN: u32 = 40;
const HEADINGS: [[isize; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

/// Routes the wires of one scene, until a fixed amount of work is spent.
pub(crate) struct Router<'a> {
    cards: &'a [Rect],
    work_left: usize,
}

impl<'a> Router<'a> {
    pub(crate) fn new(cards: &'a [Rect]) -> Self {
        Self { cards, work_left: 150_000 }
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.work_left = self.work_left.saturating_sub(work);
        (self.work_left > 0).then_some(())
    }

    /// Whether a path passes through a card other than those at its ends.
    pub(crate) fn is_blocked(&mut self, path: &Path, ends: [Rect; 2]) -> bool {
        let bounds = path.bounds();
        let is_crossed = |card: Rect| {
            path.crosses(card.left_top(), card.right_bottom())
                || path.crosses(card.right_top(), card.left_bottom())
        };
        self.spend(self.cards.len() / 32).is_some()
            && self
                .cards
                .iter()
                .any(|card| card.intersects(bounds) && !ends.contains(card) && is_crossed(card.shrink(1.0)))
    }

    /// A path of straight lines from a pin to the edge of `target` that touches no card.
    pub(crate) fn route(&mut self, pin: Pos2, heading: Vec2, target: Rect) -> Option<Path> {
        self.spend(self.cards.len() / 8)?;
        let (start, area) = (pin + heading * CLEARANCE, target.union(Rect::from_pos(pin)).expand(DETOUR));
        let near = Vec::from_iter(self.cards.iter().filter(|card| card.intersects(area)));
        self.spend(near.len().pow(2) / 16)?;
        // Wires run on the lines that pass a card's edges.
        let lines = [0, 1].map(|axis| {
            let edges = near.iter().flat_map(|card| [card.min[axis] - CLEARANCE, card.max[axis] + CLEARANCE]);
            let edges = edges.filter(|edge| (area.min[axis]..=area.max[axis]).contains(edge));
            let mut lines = Vec::from_iter(edges.chain([start[axis], target.center()[axis]]));
            lines.sort_by(f32::total_cmp);
            lines.dedup();
            lines
        });
        // Even places are lines, and odd ones the stretches between them.
        let index = |axis: usize, at: f32| 2 * lines[axis].partition_point(|&line| line < at);
        let columns = 2 * lines[0].len() + 1;
        let mut blocked = vec![false; columns * (2 * lines[1].len() + 1)];
        for card in near.iter().map(|card| card.expand(CLEARANCE - 1.0)) {
            let [across, down] =
                [0, 1].map(|axis| index(axis, card.min[axis]).saturating_sub(1)..index(axis, card.max[axis]));
            down.for_each(|row| blocked[row * columns..][across.clone()].fill(true));
        }
        let point = |[x, y]: [usize; 2]| pos2(lines[0][x / 2], lines[1][y / 2]);
        let has_arrived = |at: Pos2| {
            let faces = [0, 1]
                .iter()
                .any(|&axis| (target.min[axis] + 12.0..=target.max[axis] - 12.0).contains(&at[axis]));
            faces && target.distance_to_pos(at) <= CLEARANCE + 0.5
        };
        let steps = |&(at, heading): &([usize; 2], usize)| {
            let has_work = self.spend(1).is_some();
            let step = |turn: usize| {
                let go = |times: isize| {
                    Some([
                        at[0].checked_add_signed(HEADINGS[turn][0] * times)?,
                        at[1].checked_add_signed(HEADINGS[turn][1] * times)?,
                    ])
                };
                let (between, next) = (
                    go(1)?,
                    go(2).filter(|next| {
                        has_work && [0, 1].iter().all(|&axis| next[axis] / 2 < lines[axis].len())
                    })?,
                );
                let cost =
                    point(at).distance(point(next)).ceil() as u32 + if turn == heading { 0 } else { TURN };
                (!blocked[between[1] * columns + between[0]]).then_some(((next, turn), cost))
            };
            [0, 1, 2, 3].map(step).into_iter().flatten()
        };
        let estimate = |&(at, _): &([usize; 2], usize)| {
            let way = (target.expand(CLEARANCE).clamp(point(at)) - point(at)).abs();
            (way.x + way.y) as u32
        };
        let first = ([index(0, start.x), index(1, start.y)], usize::from(heading.y > 0.0));
        let (route, _) = astar(&first, steps, estimate, |&(at, _)| has_arrived(point(at)))?;
        let turns = route.windows(2).filter(|pair| pair[0].1 != pair[1].1).map(|pair| point(pair[0].0));
        let last = point(route.last()?.0);
        Some(Path::rounded(&Vec::from_iter([pin].into_iter().chain(turns).chain([last, target.clamp(last)]))))
    }
}
