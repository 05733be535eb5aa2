//! How ghosts move.

use arbitree_run::Dice;

use super::maze::{Cell, Direction, Maze, Tile};

/// Ghosts scatter to their corners, then chase, over and over.
const SCATTER_TICKS: u64 = 40;
const CHASE_TICKS: u64 = 100;
/// How often a ghost takes a wrong turn, which is what makes seeds differ.
const WHIM: f64 = 0.2;
/// No ghost does at first, so that every game opens with a chase.
const OPENING_TICKS: u64 = 20;

#[derive(Clone, Debug)]
pub(super) struct Ghost {
    pub(super) number: usize,
    pub(super) cell: Cell,
    pub(super) heading: Direction,
    pub(super) scared_for: u32,
    /// Ticks until it joins the game. Until then it neither moves nor harms.
    pub(super) waiting: u32,
}

impl Ghost {
    pub(super) fn at_start(maze: &Maze, number: usize) -> Self {
        let cell = maze.ghost_starts[number % maze.ghost_starts.len()];
        Self { number, cell, heading: Direction::Up, scared_for: 0, waiting: 25 * number as u32 }
    }

    pub(super) fn send_home(&mut self, maze: &Maze) {
        let home = maze.ghost_starts.iter().copied().max_by_key(|&cell| maze.way_out[cell]);
        self.cell = home.unwrap_or(self.cell);
        self.scared_for = 0;
        self.waiting = 30;
    }

    /// Whether it is out in the maze, where it can meet Pac-Man.
    pub(super) fn is_loose(&self, maze: &Maze) -> bool {
        self.waiting == 0 && maze.way_out[self.cell] == 0
    }

    pub(super) fn advance(&mut self, maze: &Maze, pacman: (Cell, Direction), tick: u64, dice: &mut Dice) {
        let rests = if self.scared_for > 0 { tick.is_multiple_of(2) } else { tick.is_multiple_of(3) };
        self.scared_for = self.scared_for.saturating_sub(1);
        if self.waiting > 0 {
            self.waiting -= 1;
        } else if let Some(direction) = self.choose(maze, pacman, tick, dice).filter(|_| !rests) {
            (self.cell, self.heading) = (maze.next(self.cell, direction), direction);
        }
    }

    fn choose(
        &self,
        maze: &Maze,
        pacman: (Cell, Direction),
        tick: u64,
        dice: &mut Dice,
    ) -> Option<Direction> {
        let next = |direction: &Direction| maze.next(self.cell, *direction);
        if maze.way_out[self.cell] > 0 {
            return Direction::ALL
                .into_iter()
                .filter(|way| maze.tiles[next(way)] != Tile::Wall)
                .min_by_key(|way| maze.way_out[next(way)]);
        }
        let open = || Direction::ALL.into_iter().filter(|way| !maze.is_wall(next(way)));
        let onward = || open().filter(|&way| way != self.heading.opposite());
        if self.scared_for > 0 || (tick > OPENING_TICKS && dice.chance(WHIM)) {
            return onward().nth(dice.below(onward().count())).or_else(|| open().next());
        }
        let [x, y] = self.target(maze, pacman, tick);
        let remoteness = |way: &Direction| {
            let [next_x, next_y] = maze.xy(next(way));
            (next_x - x).pow(2) + (next_y - y).pow(2)
        };
        onward().min_by_key(remoteness).or_else(|| open().next())
    }

    /// In the chase each ghost aims a little further ahead of Pac-Man than the one before.
    fn target(&self, maze: &Maze, (cell, heading): (Cell, Direction), tick: u64) -> [i32; 2] {
        let (right, bottom) = (maze.width as i32, maze.height as i32);
        if tick % (CHASE_TICKS + SCATTER_TICKS) >= CHASE_TICKS {
            return [[right, 0], [0, 0], [right, bottom], [0, bottom]][self.number % 4];
        }
        let ([x, y], [dx, dy], lead) = (maze.xy(cell), heading.offset(), 2 * (self.number % 4) as i32);
        [x + lead * dx, y + lead * dy]
    }
}
