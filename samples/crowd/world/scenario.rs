//! Who walks from where to where, and what can be told of that beforehand.

use std::sync::Arc;

use arbitree_run::{Dice, Features};

use super::grid::{Cell, FAR, Grid};

const TRIES: usize = 400;
/// Walks stay this short on any map, so that the agents are about at the same time.
const LONGEST_WALK: u32 = 24;

pub(super) struct Walk {
    /// The shortest one, from its start to its target.
    pub(super) path: Vec<Cell>,
    /// To the target, from each cell.
    pub(super) steps: Vec<u32>,
}

/// The first walk is the reference agent's.
pub(super) struct Scenario {
    pub(super) grid: Arc<Grid>,
    pub(super) walks: Vec<Walk>,
}

impl Scenario {
    /// `None` if the grid has no room for as many `others` whose paths cross the reference agent's.
    pub(super) fn random(grid: Arc<Grid>, others: usize, dice: &mut Dice) -> Option<Self> {
        let open = Vec::from_iter((0..grid.open.len()).filter(|&cell| grid.open[cell]));
        let mut walks: Vec<Walk> = Vec::new();
        for attempt in 0..TRIES {
            let pick = |cells: &[Cell], dice: &mut Dice| cells.get(dice.below(cells.len())).copied();
            let near = walks
                .first()
                .and_then(|first| pick(&first.path, dice))
                .map(|cell| Vec::from_iter(grid.around(cell, 6).filter(|&cell| grid.open[cell])));
            let target = pick(near.as_deref().unwrap_or(&open), dice)?;
            let (steps, shortest) =
                (grid.steps_to(target, &[], LONGEST_WALK), if attempt < TRIES / 2 { 8 } else { 2 });
            let starts = grid
                .around(target, LONGEST_WALK as usize)
                .filter(|&cell| (shortest..FAR).contains(&steps[cell]));
            let Some(path) = pick(&Vec::from_iter(starts), dice).map(|start| grid.path(&steps, start)) else {
                continue;
            };
            let is_apart =
                walks.iter().all(|walk| walk.path[0] != path[0] && walk.path.last() != path.last());
            if is_apart && walks.first().is_none_or(|first| path.iter().any(|cell| first.path.contains(cell)))
            {
                walks.push(Walk { path, steps: grid.steps_to(target, &[], FAR) });
            }
            if walks.len() > others {
                return Some(Self { grid, walks });
            }
        }
        None
    }

    /// Where two shortest paths come within a cell of each other within a tick: once for each pair of
    /// agents, with whether one is the reference agent.
    fn meetings(&self) -> Vec<(Cell, bool)> {
        let pairs = (0..self.walks.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
        let meeting = |(one, other): (usize, usize)| {
            let is_met = |&(tick, &cell): &(usize, &Cell)| {
                self.walks[other]
                    .path
                    .iter()
                    .take(tick + 2)
                    .skip(tick.saturating_sub(1))
                    .any(|&near| self.grid.gap(cell, near) <= 1)
            };
            self.walks[one].path.iter().enumerate().find(is_met).map(|(_, &cell)| (cell, other == 0))
        };
        pairs.filter_map(meeting).collect()
    }

    /// Obstacles that touch, by a corner too, are one group.
    fn obstacle_groups(&self) -> usize {
        let (grid, mut seen, mut groups) = (&self.grid, self.grid.open.clone(), 0);
        for cell in 0..seen.len() {
            let mut waiting = Vec::from_iter((!seen[cell]).then_some(cell));
            groups += waiting.len();
            while let Some(cell) = waiting.pop() {
                waiting
                    .extend(grid.around(cell, 1).filter(|&near| !std::mem::replace(&mut seen[near], true)));
            }
        }
        groups
    }

    pub(super) fn features(&self) -> Features {
        /// The cells within three steps on open ground.
        const ALL_OPEN: usize = 25;
        let (grid, meetings) = (&self.grid, self.meetings());
        let sum = |at: &dyn Fn(Cell) -> usize| meetings.iter().map(|&(cell, _)| at(cell)).sum::<usize>();
        let open_area =
            |cell: Cell| grid.steps_to(cell, &[], 3).into_iter().filter(|&steps| steps != FAR).count();
        let counts = [
            ("obstacle_groups", self.obstacle_groups()),
            ("meetings", meetings.len()),
            ("reference_meetings", meetings.iter().filter(|meeting| meeting.1).count()),
            (
                "nearby_meetings",
                sum(&|cell| meetings.iter().filter(|other| grid.gap(cell, other.0) <= 3).count() - 1),
            ),
            ("nearby_obstacles", sum(&|cell| grid.around(cell, 2).filter(|&near| !grid.open[near]).count())),
            ("missing_open_area", sum(&|cell| ALL_OPEN - open_area(cell))),
        ];
        counts.into_iter().map(|(name, count)| (name.into(), count as f64)).collect()
    }
}
