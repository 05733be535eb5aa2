//! The part of the game that never changes: walls, start cells and distances.

use std::sync::OnceLock;

use arbitree_agent::{LeafError, Text};

/// A cell's number, row by row.
pub(super) type Cell = usize;

pub(super) const UNREACHABLE: u16 = u16::MAX;
const LONGEST_SIDE: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Up,
    Left,
    Down,
    Right,
}

impl Direction {
    pub(super) const ALL: [Self; 4] = [Self::Up, Self::Left, Self::Down, Self::Right];

    pub(super) fn name(self) -> &'static str {
        ["up", "left", "down", "right"][self as usize]
    }

    pub(super) fn from_name(name: &str) -> Option<Self> {
        match name {
            "up" => Some(Self::Up),
            "left" => Some(Self::Left),
            "down" => Some(Self::Down),
            "right" => Some(Self::Right),
            _ => None,
        }
    }

    pub(super) fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }

    pub(super) fn offset(self) -> [i32; 2] {
        [[0, -1], [-1, 0], [0, 1], [1, 0]][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tile {
    Wall,
    /// Only ghosts pass it, and only on their way out.
    Door,
    Floor,
    Dot,
    Pellet,
}

#[derive(Debug)]
pub(super) struct Maze {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) tiles: Vec<Tile>,
    pub(super) start: Cell,
    pub(super) ghost_starts: Vec<Cell>,
    /// A ghost's steps from each cell to one that Pac-Man can reach.
    pub(super) way_out: Vec<u16>,
    neighbours: Vec<[Cell; 4]>,
    places: Vec<[i32; 2]>,
    /// Whether Pac-Man can enter each cell.
    pub(super) floor: Vec<bool>,
    /// From each cell to all others, found on first use.
    distances: Vec<OnceLock<Vec<u16>>>,
}

impl Maze {
    pub(super) fn parse(file: &Text, text: &str) -> Result<Self, LeafError> {
        let error =
            |row: usize, message: String| LeafError::new(message).at(file.clone(), Some(row as u32 + 1));
        let blank_lines = text.lines().take_while(|row| row.trim().is_empty()).count();
        let rows: Vec<&str> = text.trim_end().lines().skip(blank_lines).map(str::trim_end).collect();
        let (width, height) = (rows.iter().map(|row| row.chars().count()).max().unwrap_or(0), rows.len());
        if width > LONGEST_SIDE || height > LONGEST_SIDE {
            return Err(error(
                0,
                format!(
                    "the maze is {width} by {height} cells, past the limit of {LONGEST_SIDE} by {LONGEST_SIDE}"
                ),
            ));
        }
        let (mut tiles, mut start, mut ghost_starts) = (Vec::new(), None, Vec::new());
        for (row, line) in (blank_lines..).zip(&rows) {
            for (column, character) in line.chars().chain(std::iter::repeat(' ')).take(width).enumerate() {
                match character {
                    'P' if start.replace(tiles.len()).is_some() => {
                        return Err(error(row, "the maze has a second `P`".into()));
                    }
                    'G' => ghost_starts.push(tiles.len()),
                    _ => {}
                }
                tiles.push(match character {
                    '#' => Tile::Wall,
                    '-' => Tile::Door,
                    '.' => Tile::Dot,
                    'o' => Tile::Pellet,
                    ' ' | 'P' | 'G' => Tile::Floor,
                    other => {
                        return Err(error(
                            row,
                            format!("{other:?} in column {} is none of # . o - P G and space", column + 1),
                        ));
                    }
                });
            }
        }
        let start = start.ok_or_else(|| error(0, "the maze has no `P`, where Pac-Man starts".into()))?;
        let mut maze = Self::new(width, tiles, start, ghost_starts);
        let reachable = maze.distances_from(start).to_vec();
        let is_food = |cell: &Cell| matches!(maze.tiles[*cell], Tile::Dot | Tile::Pellet);
        if let Some(cell) = maze.cells().filter(is_food).find(|&cell| reachable[cell] == UNREACHABLE) {
            return Err(error(
                blank_lines + cell / width,
                format!("Pac-Man cannot reach the dot in column {}", cell % width + 1),
            ));
        }
        if !maze.cells().any(|cell| is_food(&cell)) {
            return Err(error(0, "the maze has no dots".into()));
        }
        let for_ghosts = maze.tiles.iter().map(|tile| *tile != Tile::Wall).collect();
        maze.way_out = maze.spread(maze.cells().filter(|&cell| reachable[cell] != UNREACHABLE), for_ghosts);
        Ok(maze)
    }

    fn new(width: usize, tiles: Vec<Tile>, start: Cell, ghost_starts: Vec<Cell>) -> Self {
        let height = tiles.len() / width;
        // Leaving by one edge enters by the other: that is the tunnel.
        let neighbour = |cell: Cell, [dx, dy]: [i32; 2]| {
            let (x, y) = ((cell % width) as i32 + dx, (cell / width) as i32 + dy);
            y.rem_euclid(height as i32) as usize * width + x.rem_euclid(width as i32) as usize
        };
        let neighbours = (0..tiles.len())
            .map(|cell| Direction::ALL.map(|direction| neighbour(cell, direction.offset())))
            .collect();
        let distances = vec![OnceLock::new(); tiles.len()];
        let places = (0..tiles.len()).map(|cell| [(cell % width) as i32, (cell / width) as i32]).collect();
        let floor = tiles.iter().map(|tile| !matches!(tile, Tile::Wall | Tile::Door)).collect();
        Self {
            width,
            height,
            tiles,
            start,
            ghost_starts,
            way_out: Vec::new(),
            neighbours,
            places,
            floor,
            distances,
        }
    }

    pub(super) fn cells(&self) -> std::ops::Range<Cell> {
        0..self.tiles.len()
    }

    pub(super) fn xy(&self, cell: Cell) -> [i32; 2] {
        self.places[cell]
    }

    pub(super) fn cell_at(&self, [x, y]: [i64; 2]) -> Option<Cell> {
        let (x, y) = (usize::try_from(x).ok()?, usize::try_from(y).ok()?);
        (x < self.width && y < self.height).then(|| y * self.width + x)
    }

    pub(super) fn next(&self, cell: Cell, direction: Direction) -> Cell {
        self.neighbours[cell][direction as usize]
    }

    /// Whether Pac-Man cannot enter the cell.
    pub(super) fn is_wall(&self, cell: Cell) -> bool {
        !self.floor[cell]
    }

    pub(super) fn distances_from(&self, cell: Cell) -> &[u16] {
        self.distances[cell].get_or_init(|| self.spread([cell], self.floor.clone()))
    }

    /// The steps from the nearest of `sources` to each cell, through cells that are open.
    pub(super) fn spread(&self, sources: impl IntoIterator<Item = Cell>, mut is_open: Vec<bool>) -> Vec<u16> {
        let mut steps = vec![UNREACHABLE; self.tiles.len()];
        let mut found = Vec::from_iter(sources);
        found.iter().for_each(|&cell| (steps[cell], is_open[cell]) = (0, false));
        let (mut done, mut count) = (0, found.len());
        found.resize(self.tiles.len() + 1, 0);
        while done < count {
            let cell = found[done];
            done += 1;
            // This has no branch, as the processor cannot foresee a maze.
            let further = steps[cell] + 1;
            for next in self.neighbours[cell] {
                let is_new = std::mem::take(&mut is_open[next]);
                steps[next] = std::hint::select_unpredictable(is_new, further, steps[next]);
                found[count] = next;
                count += usize::from(is_new);
            }
        }
        steps
    }
}
