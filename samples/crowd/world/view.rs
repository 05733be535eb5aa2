//! What a walker's scripts can ask.

use std::sync::{Arc, OnceLock};

use arbitree_agent::{Observation, Query, Value};

use super::Crowd;
use super::grid::{Cell, WAYS};
use super::scenario::Scenario;

pub(super) const QUERIES: &[Query] = &[
    Query::field("cell", "The agent's cell: #{ x, y }, with y growing downwards."),
    Query::field("others", "The agents within three steps: #{ agent, x, y }."),
    Query::field("open", "The directions without an obstacle."),
    Query::field("shortest_way", "The first direction of the shortest path; \"wait\" at the target."),
    Query::field(
        "way_around",
        "The same with the others as obstacles, or () if that is over 8 steps longer.",
    ),
    Query::call("beside", &["direction"], "The cell that way, or () if it is an obstacle."),
];

const SIGHT: usize = 3;
const LONGEST_DETOUR: u32 = 8;

pub(super) struct View {
    scenario: Arc<Scenario>,
    agent: usize,
    cell: Cell,
    target: Cell,
    others: Vec<(usize, Cell)>,
    way_around: OnceLock<Option<usize>>,
}

impl View {
    pub(super) fn new(crowd: &Crowd, agent: usize) -> Self {
        let scenario = crowd.scenario.clone();
        let target = scenario.walks[agent].path.last().copied().unwrap_or_default();
        let others = crowd.cells.iter().enumerate().filter_map(|(other, cell)| Some((other, (*cell)?)));
        let is_seen = |&(other, at): &(usize, Cell)| {
            other != agent && crowd.cells[agent].is_some_and(|cell| scenario.grid.gap(cell, at) <= SIGHT)
        };
        let others = others.filter(is_seen).collect();
        Self {
            agent,
            cell: crowd.cells[agent].unwrap_or(target),
            target,
            others,
            scenario,
            way_around: OnceLock::new(),
        }
    }

    fn place(&self, cell: Cell) -> [(&'static str, Value); 2] {
        let [x, y] = self.scenario.grid.xy(cell);
        [("x", x.into()), ("y", y.into())]
    }
}

impl Observation for View {
    fn field(&self, name: &str) -> Option<Value> {
        let (grid, steps) = (&self.scenario.grid, &self.scenario.walks[self.agent].steps);
        let way_around = || {
            let taken = Vec::from_iter(self.others.iter().map(|other| other.1));
            grid.way_down(&grid.steps_to(self.target, &taken, steps[self.cell] + LONGEST_DETOUR), self.cell)
        };
        Some(match name {
            "cell" => Value::map(self.place(self.cell)),
            "others" => Value::list(self.others.iter().map(|&(agent, cell)| {
                Value::map(self.place(cell).into_iter().chain([("agent", agent.into())]))
            })),
            "open" => {
                Value::list((0..4).filter(|&way| grid.beside(self.cell, way).is_some()).map(|way| WAYS[way]))
            }
            "shortest_way" => grid.way_down(steps, self.cell).map_or("wait", |way| WAYS[way]).into(),
            "way_around" => self.way_around.get_or_init(way_around).map(|way| WAYS[way]).into(),
            _ => return None,
        })
    }

    fn query(&self, _: &str, arguments: &[Value]) -> Result<Value, String> {
        let way = WAYS
            .iter()
            .position(|&way| arguments.first().and_then(Value::as_str) == Some(way))
            .ok_or("a direction is up, down, left or right")?;
        Ok(self.scenario.grid.beside(self.cell, way).map(|cell| Value::map(self.place(cell))).into())
    }
}
