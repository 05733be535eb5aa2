//! Agents who cross a grid to their targets, and leave it there. Agent 0 is the reference agent.

mod drawing;
mod grid;
mod scenario;
mod view;

use std::sync::Arc;

use arbitree_agent::{Observation, Value};
use arbitree_run::{
    Dice, Drawing, Features, Metrics, Point, Turn, World, WorldOutcome, WorldParams, WorldResult, WorldType,
};

use grid::{Cell, Grid, WAYS};
use scenario::Scenario;

pub(crate) fn world_type() -> WorldType {
    WorldType::new("crowd", Crowd::new)
        .help("Agents cross a grid. Their commands are up, down, left, right and wait.")
        .param("map", "", "A Moving AI .map file; empty for a random grid.")
        .param("size", 12, "The side of a random grid.")
        .param("obstacles", 0.2, "The share of its cells that are obstacles.")
        .param(
            "patience",
            1.5,
            "The reference agent must arrive in this many times the ticks of its shortest path.",
        )
        .scenario_param("map")
        .queries(view::QUERIES)
}

#[derive(Clone)]
struct Crowd {
    map: Option<Arc<Grid>>,
    size: usize,
    obstacles: f64,
    patience: f64,
    scenario: Arc<Scenario>,
    /// `None` once an agent has arrived.
    cells: Vec<Option<Cell>>,
    tick: usize,
    /// `moves` and `has_collided` are the reference agent's.
    moves: usize,
    has_collided: bool,
    collisions: usize,
}

impl Crowd {
    fn new(params: &mut WorldParams<'_, '_>) -> WorldResult<Self> {
        let mut crowd = Self {
            map: params
                .file("map")?
                .map(|(file, text)| Grid::parse(&file, &text).map(Arc::new))
                .transpose()?,
            size: params.whole("size", 4..=256)? as usize,
            obstacles: params.number("obstacles", 0.0..=0.5)?,
            patience: params.number("patience", 1.0..=100.0)?,
            scenario: Arc::new(Scenario {
                grid: Arc::new(Grid { width: 1, open: Vec::new() }),
                walks: Vec::new(),
            }),
            cells: Vec::new(),
            tick: 0,
            moves: 0,
            has_collided: false,
            collisions: 0,
        };
        crowd.reset(0).map(|()| crowd)
    }

    fn shortest(&self) -> usize {
        self.scenario.walks[0].path.len() - 1
    }

    fn destination(&self, cell: Cell, command: &Value) -> Result<Cell, String> {
        match WAYS.iter().position(|&way| command.as_str() == Some(way)) {
            Some(way) => self
                .scenario
                .grid
                .beside(cell, way)
                .ok_or_else(|| format!("the way {} is blocked", WAYS[way])),
            None if command.as_str() == Some("wait") => Ok(cell),
            None => Err(format!("{} is none of up, down, left, right and wait", command.brief(40))),
        }
    }
}

impl World for Crowd {
    fn reset(&mut self, seed: u64) -> WorldResult<()> {
        let mut dice = Dice::new(seed);
        let others = 3 + dice.below(4);
        let attempt = |_| {
            let grid = self
                .map
                .clone()
                .unwrap_or_else(|| Arc::new(Grid::random(self.size, self.obstacles, &mut dice)));
            Scenario::random(grid, others, &mut dice)
        };
        self.scenario = Arc::new(
            (0..5)
                .find_map(attempt)
                .ok_or_else(|| format!("the ground has no room for {} crossing paths", others + 1))?,
        );
        self.cells = self.scenario.walks.iter().map(|walk| Some(walk.path[0])).collect();
        self.tick = 0;
        self.moves = 0;
        self.has_collided = false;
        self.collisions = 0;
        Ok(())
    }

    fn observe(&self, agent: usize) -> WorldResult<Arc<dyn Observation>> {
        Ok(Arc::new(view::View::new(self, agent)))
    }

    fn step(&mut self, turn: &mut Turn<'_>) -> WorldResult<()> {
        let before = self.cells.clone();
        for (agent, cell) in before.iter().enumerate() {
            match cell
                .zip(turn.commands(agent).first())
                .map(|(cell, command)| self.destination(cell, command))
            {
                Some(Ok(next)) => self.cells[agent] = Some(next),
                Some(Err(reason)) => turn.refuse(agent, reason),
                None => {}
            }
        }
        for (one, other) in (0..before.len()).flat_map(|one| (0..one).map(move |other| (one, other))) {
            let have_swapped = (self.cells[one], self.cells[other]) == (before[other], before[one]);
            if before[one].is_some() && (self.cells[one] == self.cells[other] || have_swapped) {
                self.collisions += 1;
                self.has_collided |= other == 0;
            }
        }
        self.moves += usize::from(self.cells[0] != before[0]);
        self.tick += 1;
        for (cell, walk) in self.cells.iter_mut().zip(&self.scenario.walks) {
            cell.take_if(|cell| walk.steps[*cell] == 0);
        }
        Ok(())
    }

    fn agents(&self) -> usize {
        self.cells.len()
    }

    fn outcome(&self) -> Option<WorldOutcome> {
        match self.cells[0] {
            _ if self.has_collided => Some(WorldOutcome::Failure),
            None => Some(WorldOutcome::Success),
            Some(_) => {
                (self.tick as f64 >= self.patience * self.shortest() as f64).then_some(WorldOutcome::Failure)
            }
        }
    }

    fn metrics(&self) -> Metrics {
        let left = self.cells[0].map_or(0, |cell| self.scenario.walks[0].steps[cell] as usize);
        Metrics::from([
            ("coverage".into(), i64::from(self.outcome() == Some(WorldOutcome::Success)).into()),
            ("distance_ratio".into(), ((self.moves + left) as f64 / self.shortest() as f64).into()),
            ("collisions".into(), self.collisions.into()),
        ])
    }

    fn features(&self) -> Features {
        self.scenario.features()
    }

    fn draw(&self) -> Drawing {
        drawing::draw(self)
    }

    fn positions(&self) -> Vec<Option<Point>> {
        self.cells.iter().map(|cell| cell.map(|cell| drawing::centre(&self.scenario.grid, cell))).collect()
    }

    fn path_of(&self, agent: usize, command: &Value) -> Vec<Point> {
        let step = self.cells[agent].and_then(|cell| {
            Some([cell, self.destination(cell, command).ok().filter(|&next| next != cell)?])
        });
        step.into_iter().flatten().map(|cell| drawing::centre(&self.scenario.grid, cell)).collect()
    }
}
