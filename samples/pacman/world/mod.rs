//! Pac-Man's rules.

mod drawing;
mod ghost;
mod maze;
mod view;

use std::sync::Arc;

use arbitree_agent::{Observation, Value};
use arbitree_run::{
    Dice, Drawing, Metrics, Point, Turn, World, WorldOutcome, WorldParams, WorldResult, WorldType,
};

use ghost::Ghost;
use maze::{Cell, Direction, Maze, Tile};

const SCARED_TICKS: u32 = 40;
const DOT_SCORE: i64 = 10;
const PELLET_SCORE: i64 = 50;
const GHOST_SCORE: i64 = 200;

pub(crate) fn world_type() -> WorldType {
    WorldType::new("pacman", Game::new)
        .help("A maze with dots, power pellets and ghosts.")
        .param("ghosts", 4, "How many ghosts there are.")
        .param("lives", 3, "How often Pac-Man may be caught.")
        .param("maze", "", "A text file with the maze; empty for the built-in one.")
        .param("endless", false, "Starts a new game whenever one ends.")
        .scenario_param("maze")
        .queries(view::QUERIES)
}

#[derive(Clone)]
struct Game {
    maze: Arc<Maze>,
    ghost_count: usize,
    lives_at_start: i64,
    endless: bool,
    dice: Dice,
    /// The maze's tiles, less what has been eaten.
    tiles: Vec<Tile>,
    pacman: Cell,
    heading: Direction,
    ghosts: Vec<Ghost>,
    /// Since Pac-Man last started.
    tick: u64,
    score: i64,
    lives: i64,
    dots_left: usize,
    ghosts_eaten: i64,
    wall_hits: i64,
}

impl Game {
    fn new(params: &mut WorldParams<'_, '_>) -> WorldResult<Self> {
        let (file, text) =
            params.file("maze")?.unwrap_or_else(|| ("maze.txt".into(), include_str!("../maze.txt").into()));
        let maze = Maze::parse(&file, &text)?;
        let ghost_count = params.whole("ghosts", 0..=64)? as usize;
        if ghost_count > 0 && maze.ghost_starts.is_empty() {
            return Err(
                format!("`{file}` has no `G`, where ghosts start; add one, or set `ghosts` to 0").into()
            );
        }
        Ok(Self {
            ghost_count,
            lives_at_start: params.whole("lives", 1..=1_000_000)?,
            endless: params.flag("endless")?,
            dice: Dice::default(),
            tiles: Vec::new(),
            pacman: maze.start,
            heading: Direction::Left,
            ghosts: Vec::new(),
            tick: 0,
            score: 0,
            lives: 0,
            dots_left: 0,
            ghosts_eaten: 0,
            wall_hits: 0,
            maze: Arc::new(maze),
        })
    }

    fn new_game(&mut self) {
        self.tiles.clone_from(&self.maze.tiles);
        self.dots_left = self.maze.cells().filter(|&cell| self.has_dot(cell)).count();
        self.lives = self.lives_at_start;
        self.take_places();
    }

    fn take_places(&mut self) {
        let maze = &self.maze;
        // With the way back open, turning round is safe from the first tick on.
        let back = Direction::ALL.into_iter().rev().find(|&way| !maze.is_wall(maze.next(maze.start, way)));
        self.pacman = maze.start;
        self.heading = back.map_or(Direction::Left, Direction::opposite);
        self.tick = 0;
        self.ghosts = (0..self.ghost_count).map(|number| Ghost::at_start(maze, number)).collect();
    }

    fn has_dot(&self, cell: Cell) -> bool {
        matches!(self.tiles[cell], Tile::Dot | Tile::Pellet)
    }

    fn carry_out(&mut self, command: &Value) -> Result<(), String> {
        let direction = directions(command)?.first().copied().ok_or("the path is empty")?;
        let next = self.maze.next(self.pacman, direction);
        if self.maze.is_wall(next) {
            self.wall_hits += 1;
            let [x, y] = self.maze.xy(next);
            return Err(format!("Pac-Man ran into the wall at ({x}, {y})"));
        }
        (self.pacman, self.heading) = (next, direction);
        if self.has_dot(next) {
            self.eat(next);
        }
        Ok(())
    }

    fn eat(&mut self, cell: Cell) {
        self.dots_left -= 1;
        if std::mem::replace(&mut self.tiles[cell], Tile::Floor) == Tile::Dot {
            self.score += DOT_SCORE;
            return;
        }
        self.score += PELLET_SCORE;
        for ghost in &mut self.ghosts {
            (ghost.scared_for, ghost.heading) = (SCARED_TICKS, ghost.heading.opposite());
        }
    }

    /// Eats the scared ghosts on Pac-Man's cell, and tells whether another has caught him.
    fn meet_ghosts(&mut self) -> bool {
        let mut caught = false;
        for ghost in self.ghosts.iter_mut().filter(|ghost| ghost.cell == self.pacman && ghost.waiting == 0) {
            if ghost.scared_for > 0 {
                ghost.send_home(&self.maze);
                self.score += GHOST_SCORE;
                self.ghosts_eaten += 1;
            } else {
                caught = true;
            }
        }
        caught
    }

    fn move_ghosts(&mut self) {
        for ghost in &mut self.ghosts {
            ghost.advance(&self.maze, (self.pacman, self.heading), self.tick, &mut self.dice);
        }
    }
}

/// A command's steps: one direction, or a path of them.
fn directions(command: &Value) -> Result<Vec<Direction>, String> {
    let names = command.as_list().unwrap_or(std::slice::from_ref(command));
    let mut steps = Vec::with_capacity(names.len());
    steps.extend(names.iter().map_while(|name| Direction::from_name(name.as_str()?)));
    (steps.len() == names.len()).then_some(steps).ok_or_else(|| {
        format!("{} is not \"up\", \"down\", \"left\", \"right\" or an array of them", command.brief(40))
    })
}

impl World for Game {
    fn reset(&mut self, seed: u64) -> WorldResult<()> {
        self.dice = Dice::new(seed);
        self.score = 0;
        self.ghosts_eaten = 0;
        self.wall_hits = 0;
        self.new_game();
        Ok(())
    }

    fn observe(&self, _: usize) -> WorldResult<Arc<dyn Observation>> {
        Ok(Arc::new(view::View::new(self.clone())))
    }

    fn step(&mut self, turn: &mut Turn<'_>) -> WorldResult<()> {
        if let [command, rest @ ..] = turn.commands(0) {
            if let Err(reason) = self.carry_out(command) {
                turn.refuse(0, reason);
            }
            if !rest.is_empty() {
                turn.refuse(0, "Pac-Man takes one command a tick");
            }
        }
        self.tick += 1;
        let mut caught = self.meet_ghosts();
        if !caught {
            self.move_ghosts();
            caught = self.meet_ghosts();
        }
        if caught && self.dots_left > 0 {
            self.lives -= 1;
            if self.lives > 0 {
                self.take_places();
            }
        }
        if self.endless && self.outcome().is_some() {
            self.new_game();
        }
        Ok(())
    }

    fn outcome(&self) -> Option<WorldOutcome> {
        (self.dots_left == 0)
            .then_some(WorldOutcome::Success)
            .or((self.lives == 0).then_some(WorldOutcome::Failure))
    }

    fn metrics(&self) -> Metrics {
        Metrics::from([
            ("score".into(), self.score.into()),
            ("dots_left".into(), self.dots_left.into()),
            ("lives".into(), self.lives.into()),
            ("ghosts_eaten".into(), self.ghosts_eaten.into()),
            ("wall_hits".into(), self.wall_hits.into()),
        ])
    }

    fn check(&self) -> WorldResult<()> {
        if self.maze.is_wall(self.pacman) { Err("Pac-Man is inside a wall".into()) } else { Ok(()) }
    }

    fn draw(&self) -> Drawing {
        drawing::draw(self)
    }

    fn positions(&self) -> Vec<Option<Point>> {
        vec![Some(drawing::centre(&self.maze, self.pacman))]
    }

    fn path_of(&self, _: usize, command: &Value) -> Vec<Point> {
        drawing::path(self, &directions(command).unwrap_or_default())
    }
}
