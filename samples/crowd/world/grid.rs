//! The ground: a random one, or a map in the format of the Moving AI benchmarks.

use std::collections::VecDeque;

use arbitree_agent::{LeafError, Text};
use arbitree_run::Dice;

/// A cell's number, row by row.
pub(super) type Cell = usize;

pub(super) const FAR: u32 = u32::MAX;
pub(super) const WAYS: [&str; 4] = ["up", "left", "down", "right"];
const LONGEST_SIDE: usize = 4_096;

pub(super) struct Grid {
    pub(super) width: usize,
    pub(super) open: Vec<bool>,
}

impl Grid {
    pub(super) fn random(side: usize, obstacles: f64, dice: &mut Dice) -> Self {
        Self { width: side, open: (0..side * side).map(|_| !dice.chance(obstacles)).collect() }
    }

    pub(super) fn parse(file: &Text, text: &str) -> Result<Self, LeafError> {
        let error =
            |line: usize, message: String| LeafError::new(message).at(file.clone(), Some(line as u32));
        let mut lines =
            (1..).zip(text.trim_end().lines().map(str::trim)).skip_while(|(_, line)| line.is_empty());
        let mut sides = [None; 2];
        let header_end = loop {
            let (number, line) = lines
                .next()
                .ok_or_else(|| error(1, "a map needs the lines `height N`, `width N` and `map`".into()))?;
            match Vec::from_iter(line.split_whitespace())[..] {
                ["map"] => break number,
                [] | ["type", _] => {}
                [name @ ("width" | "height"), size] => {
                    let size = size.parse().ok().filter(|size| (1..=LONGEST_SIDE).contains(size));
                    sides[usize::from(name == "height")] = Some(size.ok_or_else(|| {
                        error(number, format!("the {name} must be from 1 to {LONGEST_SIDE}"))
                    })?);
                }
                _ => {
                    return Err(error(
                        number,
                        "before `map`, a line is `type`, `height` or `width` with its value".into(),
                    ));
                }
            }
        };
        let [Some(width), Some(height)] = sides else {
            return Err(error(header_end, "`height` and `width` must come before `map`".into()));
        };
        let mut open = Vec::new();
        for (number, row) in lines {
            if row.chars().count() != width || open.len() == width * height {
                return Err(error(
                    number,
                    format!(
                        "the map must have {height} rows of {width} cells, and this is row {} with {}",
                        number - header_end,
                        row.chars().count()
                    ),
                ));
            }
            for (column, letter) in (1..).zip(row.chars()) {
                if !".GS@OTW".contains(letter) {
                    return Err(error(
                        number,
                        format!("{letter:?} in column {column} is none of . G S @ O T W"),
                    ));
                }
                open.push(".GS".contains(letter));
            }
        }
        match open.len() / width {
            rows if rows < height => {
                Err(error(header_end + rows, format!("the map ends after {rows} of its {height} rows")))
            }
            _ => Ok(Self { width, open }),
        }
    }

    pub(super) fn height(&self) -> usize {
        self.open.len() / self.width
    }

    pub(super) fn xy(&self, cell: Cell) -> [usize; 2] {
        [cell % self.width, cell / self.width]
    }

    pub(super) fn gap(&self, one: Cell, other: Cell) -> usize {
        self.xy(one).into_iter().zip(self.xy(other)).map(|(one, other)| one.abs_diff(other)).sum()
    }

    /// The open cell that lies one of the [`WAYS`] from `cell`.
    pub(super) fn beside(&self, cell: Cell, way: usize) -> Option<Cell> {
        let next = [cell.wrapping_sub(self.width), cell.wrapping_sub(1), cell + self.width, cell + 1][way];
        (self.open.get(next) == Some(&true) && self.gap(cell, next) == 1).then_some(next)
    }

    /// The cells in the square that reaches `radius` from `cell`.
    pub(super) fn around(&self, cell: Cell, radius: usize) -> impl Iterator<Item = Cell> {
        let [x, y] = self.xy(cell);
        let columns = x.saturating_sub(radius)..(x + radius + 1).min(self.width);
        (y.saturating_sub(radius)..(y + radius + 1).min(self.height()))
            .flat_map(move |y| columns.clone().map(move |x| y * self.width + x))
    }

    /// The steps to `goal` from each cell up to `most` steps away, without passing `taken`.
    pub(super) fn steps_to(&self, goal: Cell, taken: &[Cell], most: u32) -> Vec<u32> {
        let (mut steps, mut waiting) = (vec![FAR; self.open.len()], VecDeque::from([goal]));
        steps[goal] = 0;
        while let Some(cell) = waiting.pop_front().filter(|&cell| steps[cell] < most) {
            for next in (0..4).filter_map(|way| self.beside(cell, way)) {
                if steps[next] == FAR && !taken.contains(&next) {
                    steps[next] = steps[cell] + 1;
                    waiting.push_back(next);
                }
            }
        }
        steps
    }

    pub(super) fn way_down(&self, steps: &[u32], cell: Cell) -> Option<usize> {
        (0..4)
            .filter_map(|way| Some((steps[self.beside(cell, way)?], way)))
            .min()
            .filter(|&(left, _)| left < steps[cell])
            .map(|(_, way)| way)
    }

    /// From `start` to the goal of `steps`, both included.
    pub(super) fn path(&self, steps: &[u32], start: Cell) -> Vec<Cell> {
        std::iter::successors(Some(start), |&cell| self.beside(cell, self.way_down(steps, cell)?)).collect()
    }
}
