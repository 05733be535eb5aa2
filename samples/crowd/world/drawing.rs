//! The grid with each agent and its target.

use arbitree_run::{Color, Drawing, Point};

use super::Crowd;
use super::grid::{Cell, Grid};

const GROUND: Color = Color::hex(0x11151f);
const FLOOR: Color = Color::hex(0x1e2533);
const OBSTACLE: Color = Color::hex(0x55607a);
const REFERENCE: Color = Color::hex(0x6fb4ff);
const OTHER: Color = Color::hex(0xc9b8e8);

pub(super) fn centre(grid: &Grid, cell: Cell) -> Point {
    grid.xy(cell).map(|coordinate| coordinate as f32 + 0.5)
}

pub(super) fn draw(crowd: &Crowd) -> Drawing {
    let grid = &crowd.scenario.grid;
    let mut drawing = Drawing::new([grid.width as f32, grid.height() as f32], GROUND);
    drawing.rect([0.0; 2], drawing.size, 0.0, FLOOR);
    for (y, row) in grid.open.chunks(grid.width).enumerate() {
        let mut x = 0;
        for stretch in row.chunk_by(|one, other| one == other) {
            if !stretch[0] {
                drawing.rect([x as f32, y as f32], [stretch.len() as f32, 1.0], 0.0, OBSTACLE);
            }
            x += stretch.len();
        }
    }
    let walkers = || {
        crowd
            .scenario
            .walks
            .iter()
            .zip(&crowd.cells)
            .enumerate()
            .filter_map(|(agent, (walk, cell))| Some((agent, *walk.path.last()?, (*cell)?)))
    };
    let color = |agent: usize| if agent == 0 { REFERENCE } else { OTHER };
    for (agent, target, _) in walkers() {
        let [x, y] = centre(grid, target);
        drawing.rect([x - 0.42, y - 0.42], [0.84; 2], 0.1, color(agent).with_opacity(50));
        drawing.text([x, y], agent.to_string(), 0.6, color(agent));
    }
    for (agent, _, cell) in walkers() {
        drawing.circle(centre(grid, cell), 0.42, color(agent));
        drawing.text(centre(grid, cell), agent.to_string(), 0.6, GROUND);
    }
    drawing
}
