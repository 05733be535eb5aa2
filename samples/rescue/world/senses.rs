//! What one unit perceives and remembers, and what its scripts can ask of that.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use arbitree_agent::{Observation, Query, Value};
use arbitree_run::Dice;

use super::city::{CELLS, Cell, City, REFUGE, Whereabouts, distance, is_road, neighbours};

pub(super) const QUERIES: &[Query] = &[
    Query::field("cell", "The unit's cell. Cells are numbered row by row."),
    Query::field("refuge", "The cell next to which civilians are unloaded."),
    Query::field("carrying", "Whether a civilian is on board."),
    Query::field("civilians", "Those in sight, nearest first: #{ cell, distance, buried }."),
    Query::field("fires", "Likewise: #{ cell, distance, heat }. Some are false alarms."),
    Query::field("blockades", "Likewise: #{ cell, distance, rubble }."),
    Query::field("messages", "The `say` commands that it has heard."),
    Query::call("distance", &["cell"], "Cells across and down to there."),
    Query::call(
        "step_towards",
        &["cell"],
        "The next cell on the way to beside it, around known blockades, or ().",
    ),
    Query::call(
        "unseen",
        &["choice"],
        "One of the cells seen longest ago that it can reach, picked by 0.0 to 1.0, or ().",
    ),
];

pub(super) const SIGHT: usize = 2;
/// These hold for what is not right next to the unit.
const MISSED: f64 = 0.15;
const IMAGINED: f64 = 0.004;

/// A unit's own map.
#[derive(Clone)]
pub(super) struct Memory {
    blocked: Vec<bool>,
    /// One more than the tick in which each cell was last in sight.
    seen_at: Vec<u32>,
}

impl Default for Memory {
    fn default() -> Self {
        Self { blocked: vec![false; CELLS], seen_at: vec![0; CELLS] }
    }
}

/// Each list has cells with an amount, nearest first.
pub(super) struct Senses {
    pub(super) cell: Cell,
    pub(super) civilians: Vec<(Cell, u8)>,
    pub(super) fires: Vec<(Cell, u8)>,
    pub(super) blockades: Vec<(Cell, u8)>,
    pub(super) memory: Memory,
    carrying: bool,
    heard: Vec<Value>,
    /// For each cell that it can reach, the steps to there and the first of them.
    routes: OnceLock<Vec<Option<(usize, Cell)>>>,
}

impl Senses {
    pub(super) fn of(city: &City, unit: usize, mut memory: Memory, mut dice: Dice) -> Arc<Self> {
        let (own, mut in_sight) = (&city.units[unit], Vec::new());
        in_sight.extend((0..CELLS).filter(|&cell| own.health > 0 && distance(own.cell, cell) <= SIGHT));
        in_sight.sort_by_key(|&cell| distance(own.cell, cell));
        let (mut civilians, mut fires, mut blockades) = (Vec::new(), Vec::new(), Vec::new());
        for cell in in_sight {
            let (plot, is_far) = (city.plots[cell], distance(own.cell, cell) > 1);
            if is_far && dice.chance(MISSED) {
                continue;
            }
            (memory.blocked[cell], memory.seen_at[cell]) = (plot.blockade > 0, city.tick + 1);
            let here = city
                .civilians
                .iter()
                .filter(|civilian| civilian.needs_help() && civilian.whereabouts == Whereabouts::At(cell));
            civilians.extend(here.map(|civilian| (cell, civilian.buried)));
            if plot.blockade > 0 {
                blockades.push((cell, plot.blockade));
            }
            if plot.fire > 0 || (is_far && !is_road(cell) && dice.chance(IMAGINED)) {
                fires.push((cell, plot.fire + dice.below(3) as u8));
            }
        }
        let (carrying, heard) = (city.passenger(unit).is_some(), own.heard.clone());
        Arc::new(Self {
            cell: own.cell,
            civilians,
            fires,
            blockades,
            memory,
            carrying,
            heard,
            routes: OnceLock::new(),
        })
    }

    fn routes(&self) -> &[Option<(usize, Cell)>] {
        // A blockade that it has not seen for so long may have been cleared.
        const TRUSTED_FOR: u32 = 25;
        let is_blocked = |cell: Cell| {
            self.memory.blocked[cell]
                && self.memory.seen_at[self.cell] < self.memory.seen_at[cell] + TRUSTED_FOR
        };
        self.routes.get_or_init(|| {
            let (mut routes, mut waiting) = (vec![None; CELLS], VecDeque::from([(self.cell, 0, self.cell)]));
            while let Some((cell, steps, first)) = waiting.pop_front() {
                if routes[cell].is_none() {
                    routes[cell] = Some((steps, first));
                    let open = neighbours(cell).filter(|&next| is_road(next) && !is_blocked(next));
                    waiting.extend(open.map(|next| (next, steps + 1, if steps == 0 { next } else { first })));
                }
            }
            routes
        })
    }

    fn step_towards(&self, goal: Cell) -> Option<Cell> {
        neighbours(goal)
            .filter_map(|cell| self.routes()[cell])
            .min()
            .filter(|&(steps, _)| steps > 0 && goal != self.cell)
            .map(|(_, first)| first)
    }

    fn unseen(&self, choice: f64) -> Option<Cell> {
        let mut cells =
            Vec::from_iter((0..CELLS).filter(|&cell| !is_road(cell) && self.step_towards(cell).is_some()));
        cells.sort_by_key(|&cell| (self.memory.seen_at[cell], distance(self.cell, cell)));
        cells.get((choice.clamp(0.0, 0.999) * cells.len().min(12) as f64) as usize).copied()
    }

    fn list(&self, things: &[(Cell, u8)], amount: &str) -> Value {
        Value::list(things.iter().map(|&(cell, size)| {
            Value::map([
                ("cell", cell.into()),
                ("distance", distance(self.cell, cell).into()),
                (amount, i64::from(size).into()),
            ])
        }))
    }
}

pub(super) fn cell_of(value: &Value) -> Result<Cell, String> {
    let cell = value.as_int().and_then(|cell| usize::try_from(cell).ok()).filter(|&cell| cell < CELLS);
    cell.ok_or_else(|| format!("{} is no cell of the city", value.brief(40)))
}

impl Observation for Senses {
    fn field(&self, name: &str) -> Option<Value> {
        Some(match name {
            "cell" => self.cell.into(),
            "refuge" => REFUGE.into(),
            "carrying" => self.carrying.into(),
            "civilians" => self.list(&self.civilians, "buried"),
            "fires" => self.list(&self.fires, "heat"),
            "blockades" => self.list(&self.blockades, "rubble"),
            "messages" => self.heard.clone().into(),
            _ => return None,
        })
    }

    fn query(&self, name: &str, arguments: &[Value]) -> Result<Value, String> {
        Ok(match (name, arguments) {
            ("distance", [cell]) => distance(self.cell, cell_of(cell)?).into(),
            ("step_towards", [cell]) => self.step_towards(cell_of(cell)?).into(),
            ("unseen", [choice]) => {
                self.unseen(choice.as_float().ok_or("the choice must be a number")?).into()
            }
            _ => return Err("there is no such query".into()),
        })
    }
}
