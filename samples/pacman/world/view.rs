//! What Pac-Man's scripts can ask of the game.

use std::sync::OnceLock;

use arbitree_agent::{Observation, Query, Value};

use super::ghost::Ghost;
use super::maze::{Cell, Direction, Tile, UNREACHABLE};
use super::{Game, directions};

pub(super) const QUERIES: &[Query] = &[
    Query::field("pacman", "Pac-Man's cell: #{ x, y }, with y growing downwards."),
    Query::field("heading", "The direction of his last step."),
    Query::field("ghosts", "The ghosts that are loose, nearest first: #{ cell, distance, scared_for }."),
    Query::field("dots_left", "Dots and pellets still to eat."),
    Query::field("lives", "Lives left."),
    Query::call("nearest_ghost", &[], "The first of `ghosts`, or ()."),
    Query::call("is_wall", &["cell"], "Whether Pac-Man cannot enter a cell."),
    Query::call("neighbour", &["cell", "direction"], "The next cell that way, through the tunnel too."),
    Query::call("distance", &["from", "to"], "Steps through the maze, or () if there is no way."),
    Query::call("path_to", &["cell"], "The directions to a cell, around dangerous ghosts if it can."),
    Query::call("closest_dot", &[], "The cell of the dot with the shortest such path."),
    Query::call(
        "other_cluster",
        &[],
        "The middle of the nearest group of dots that Pac-Man is not at, or ().",
    ),
    Query::call("has_dot", &["cell"], "Whether a dot or pellet is there."),
    Query::call("first_wall", &["command"], "The first wall that a command runs into, or ()."),
    Query::call(
        "survey",
        &["command", "radius"],
        "#{ cells, dots } along a command's path and within `radius` of its end.",
    ),
];

/// How close to a dangerous ghost a path dares to come.
const BERTH: u16 = 2;

pub(super) struct View {
    game: Game,
    /// Steps from Pac-Man to each cell without coming near a dangerous ghost.
    safe_steps: OnceLock<Vec<u16>>,
    other_cluster: OnceLock<Option<Cell>>,
}

impl View {
    pub(super) fn new(game: Game) -> Self {
        Self { game, safe_steps: OnceLock::new(), other_cluster: OnceLock::new() }
    }

    fn steps(&self) -> &[u16] {
        self.game.maze.distances_from(self.game.pacman)
    }

    fn safe_steps(&self) -> &[u16] {
        self.safe_steps.get_or_init(|| {
            let maze = &self.game.maze;
            let mut is_safe = maze.floor.clone();
            for ghost in self.loose_ghosts().filter(|ghost| ghost.scared_for < 3) {
                // A cell is safe if it is far from the ghosts, or at least further than Pac-Man is now.
                let steps = maze.distances_from(ghost.cell);
                let berth = BERTH.min(steps[self.game.pacman]);
                is_safe.iter_mut().zip(steps).for_each(|(is_safe, steps)| *is_safe &= *steps > berth);
            }
            maze.spread([self.game.pacman], is_safe)
        })
    }

    fn loose_ghosts(&self) -> impl Iterator<Item = &Ghost> {
        self.game.ghosts.iter().filter(|ghost| ghost.is_loose(&self.game.maze))
    }

    fn ghost(&self, ghost: &Ghost) -> Value {
        let distance = i64::from(self.steps()[ghost.cell]);
        Value::map([
            ("cell", self.value_of(ghost.cell)),
            ("distance", distance.into()),
            ("scared_for", ghost.scared_for.into()),
        ])
    }

    fn value_of(&self, cell: Cell) -> Value {
        let [x, y] = self.game.maze.xy(cell);
        Value::map([("x", x.into()), ("y", y.into())])
    }

    fn cell(&self, value: &Value) -> Result<Cell, String> {
        let cell = || self.game.maze.cell_at([value.get("x")?.as_int()?, value.get("y")?.as_int()?]);
        cell().ok_or_else(|| format!("{} is no cell #{{ x, y }} of the maze", value.brief(40)))
    }

    /// The nearest of the cells that count, by the safe way and then by any.
    fn nearest(&self, counts: &[bool]) -> Option<Cell> {
        let steps = self.safe_steps().iter().zip(self.steps());
        let remoteness =
            steps.zip(counts).map(
                |((&safe, &any), &counts)| {
                    if counts { u32::from(safe) << 16 | u32::from(any) } else { u32::MAX }
                },
            );
        let least = remoteness.clone().min().filter(|&least| least < u32::MAX)?;
        remoteness.into_iter().position(|own| own == least)
    }

    fn path_to(&self, target: Cell) -> Value {
        let maze = &self.game.maze;
        let steps = if self.safe_steps()[target] == UNREACHABLE { self.steps() } else { self.safe_steps() };
        let (mut cell, mut path) =
            (target, Vec::with_capacity(usize::from(steps[target]).min(maze.floor.len())));
        while let Some(back) = Direction::ALL
            .into_iter()
            .find(|&way| steps[cell] != UNREACHABLE && steps[maze.next(cell, way)] < steps[cell])
        {
            path.push(back.opposite().name());
            cell = maze.next(cell, back);
        }
        Value::list(path.into_iter().rev())
    }

    /// Whether each cell has one.
    fn dots(&self) -> Vec<bool> {
        self.game.tiles.iter().map(|tile| matches!(tile, Tile::Dot | Tile::Pellet)).collect()
    }

    fn other_cluster(&self) -> Option<Cell> {
        let (maze, mut dots) = (&self.game.maze, self.dots());
        let own = maze.spread([self.game.pacman], dots.clone());
        dots.iter_mut().zip(own).for_each(|(is_other, steps)| *is_other &= steps == UNREACHABLE);
        let joined = maze.spread([self.nearest(&dots)?], dots);
        let cluster: Vec<Cell> = maze.cells().filter(|&cell| joined[cell] != UNREACHABLE).collect();
        let count = cluster.len() as i64;
        let sum = |axis: usize| cluster.iter().map(|&cell| i64::from(maze.xy(cell)[axis])).sum::<i64>();
        let sums = [sum(0), sum(1)];
        cluster.iter().copied().min_by_key(|&cell| {
            (0..2).map(|axis| (i64::from(maze.xy(cell)[axis]) * count - sums[axis]).pow(2)).sum::<i64>()
        })
    }

    /// The cells that a command passes, walls or not.
    fn walk(&self, command: &Value) -> Result<Vec<Cell>, String> {
        let mut cell = self.game.pacman;
        let advance = |direction| {
            cell = self.game.maze.next(cell, direction);
            cell
        };
        Ok(directions(command)?.into_iter().map(advance).collect())
    }

    fn survey(&self, command: &Value, radius: &Value) -> Result<Value, String> {
        let maze = &self.game.maze;
        let radius = radius
            .as_int()
            .filter(|radius| (0..=100).contains(radius))
            .ok_or("the radius must be a whole number from 0 to 100")?;
        let path = self.walk(command)?;
        let [x, y] = maze.xy(path.last().copied().unwrap_or(self.game.pacman)).map(i64::from);
        let around = (y - radius..=y + radius)
            .flat_map(|y| (x - radius..=x + radius).filter_map(move |x| maze.cell_at([x, y])));
        let (mut is_counted, mut cells, mut dots) = (vec![false; maze.tiles.len()], 0, 0);
        path.into_iter().chain(around.filter(|&cell| !maze.is_wall(cell))).for_each(|cell| {
            if !std::mem::replace(&mut is_counted[cell], true) {
                cells += 1;
                dots += i64::from(self.game.has_dot(cell));
            }
        });
        Ok(Value::map([("cells", Value::Int(cells)), ("dots", dots.into())]))
    }
}

impl Observation for View {
    fn field(&self, name: &str) -> Option<Value> {
        Some(match name {
            "pacman" => self.value_of(self.game.pacman),
            "heading" => self.game.heading.name().into(),
            "dots_left" => self.game.dots_left.into(),
            "lives" => self.game.lives.into(),
            "ghosts" => {
                let mut ghosts: Vec<&Ghost> = self.loose_ghosts().collect();
                ghosts.sort_by_key(|ghost| self.steps()[ghost.cell]);
                Value::list(ghosts.into_iter().map(|ghost| self.ghost(ghost)))
            }
            _ => return None,
        })
    }

    fn query(&self, name: &str, arguments: &[Value]) -> Result<Value, String> {
        let maze = &self.game.maze;
        let found = |cell: Option<Cell>| cell.map(|cell| self.value_of(cell)).into();
        Ok(match (name, arguments) {
            ("nearest_ghost", []) => self
                .loose_ghosts()
                .min_by_key(|ghost| self.steps()[ghost.cell])
                .map(|ghost| self.ghost(ghost))
                .into(),
            ("is_wall", [cell]) => maze.is_wall(self.cell(cell)?).into(),
            ("has_dot", [cell]) => self.game.has_dot(self.cell(cell)?).into(),
            ("neighbour", [cell, direction]) => {
                let cell = self.cell(cell)?;
                self.value_of(directions(direction)?.into_iter().fold(cell, |cell, way| maze.next(cell, way)))
            }
            ("distance", [from, to]) => {
                let steps = maze.distances_from(self.cell(from)?)[self.cell(to)?];
                (steps != UNREACHABLE).then_some(i64::from(steps)).into()
            }
            ("path_to", [cell]) => self.path_to(self.cell(cell)?),
            ("closest_dot", []) => found(self.nearest(&self.dots())),
            ("other_cluster", []) => found(*self.other_cluster.get_or_init(|| self.other_cluster())),
            ("first_wall", [command]) => {
                found(self.walk(command)?.into_iter().find(|&cell| maze.is_wall(cell)))
            }
            ("survey", [command, radius]) => self.survey(command, radius)?,
            _ => return Err("there is no such query".into()),
        })
    }
}
