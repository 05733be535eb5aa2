//! Where each agent has been.

use std::sync::Arc;

use arbitree_run::Point;

use crate::cursor::Cursor;

/// Beyond these, only the agent under the debugger leaves a trail.
const MOST_AGENTS: usize = 64;
const MOST_POINTS: usize = 4_096;

/// For some agents, each place with the tick of arriving there. A long trail loses its start.
#[derive(Clone, Debug, Default)]
pub struct Trails(Vec<(usize, Arc<Vec<Arrival>>)>);

type Arrival = (u64, Point);

impl Trails {
    /// Each agent's path up to `tick`.
    pub fn until(&self, tick: u64) -> impl Iterator<Item = (usize, impl Iterator<Item = Point>)> {
        self.0.iter().map(move |(agent, trail)| {
            (*agent, trail.iter().take_while(move |arrival| arrival.0 <= tick).map(|arrival| arrival.1))
        })
    }

    /// Points of this tick and later ones, from before the run was changed, are dropped first.
    pub(crate) fn add(&mut self, cursor: &Cursor) {
        let (tick, positions) = (cursor.tick(), cursor.run.positions());
        if self.0.is_empty() {
            let agents = (0..positions.len()).filter(|&agent| agent < MOST_AGENTS || agent == cursor.agent);
            self.0.extend(agents.map(|agent| (agent, Arc::default())));
        }
        for (agent, trail) in &mut self.0 {
            let trail = Arc::make_mut(trail);
            trail.truncate(trail.partition_point(|arrival| arrival.0 < tick));
            let position = positions.get(*agent).copied().flatten();
            trail.extend(
                position
                    .filter(|&point| trail.last().is_none_or(|last| last.1 != point))
                    .map(|point| (tick, point)),
            );
            if trail.len() > MOST_POINTS {
                trail.drain(..MOST_POINTS / 4);
            }
        }
    }
}
