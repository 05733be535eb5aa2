//! The game's picture. A cell is one unit wide.

use std::f32::consts::{PI, TAU};

use arbitree_run::{Color, Drawing, Point};

use super::Game;
use super::ghost::Ghost;
use super::maze::{Cell, Direction, Maze, Tile};

const NIGHT: Color = Color::hex(0x0b0e1a);
const WALL_EDGE: Color = Color::hex(0x3d5be0);
const WALL: Color = Color::hex(0x141c48);
const DOOR: Color = Color::hex(0xf3b5d9);
const DOT: Color = Color::hex(0xf5dcc0);
const PACMAN: Color = Color::hex(0xffd93b);
const GHOSTS: [Color; 4] =
    [Color::hex(0xff5d5d), Color::hex(0xffa8dd), Color::hex(0x56dfee), Color::hex(0xffab4a)];
const SCARED: Color = Color::hex(0x5a6cff);
const WHITE: Color = Color::hex(0xffffff);

pub(super) fn centre(maze: &Maze, cell: Cell) -> Point {
    maze.xy(cell).map(|coordinate| coordinate as f32 + 0.5)
}

pub(super) fn draw(game: &Game) -> Drawing {
    let maze = &game.maze;
    let mut drawing = Drawing::new([maze.width as f32, maze.height as f32], NIGHT);
    draw_walls(&mut drawing, maze, 0.62, WALL_EDGE);
    draw_walls(&mut drawing, maze, 0.44, WALL);
    for cell in maze.cells() {
        let [x, y] = centre(maze, cell);
        match game.tiles[cell] {
            Tile::Dot => drawing.circle([x, y], 0.11, DOT),
            Tile::Pellet => drawing.circle([x, y], 0.3, DOT),
            Tile::Door => drawing.line([[x - 0.68, y], [x + 0.68, y]], 0.14, DOOR),
            Tile::Wall | Tile::Floor => {}
        }
    }
    draw_pacman(&mut drawing, game);
    for ghost in &game.ghosts {
        draw_ghost(&mut drawing, maze, ghost);
    }
    drawing
}

/// Each straight run of wall is one rounded bar.
fn draw_walls(drawing: &mut Drawing, maze: &Maze, thickness: f32, color: Color) {
    let is_wall = |x: i32, y: i32| {
        maze.cell_at([x.into(), y.into()]).is_some_and(|cell| maze.tiles[cell] == Tile::Wall)
    };
    for [x, y] in maze.cells().map(|cell| maze.xy(cell)).filter(|&[x, y]| is_wall(x, y)) {
        let corner = [x, y].map(|coordinate| coordinate as f32 + 0.5 - thickness / 2.0);
        for [dx, dy] in [[1, 0], [0, 1]].into_iter().filter(|[dx, dy]| !is_wall(x - dx, y - dy)) {
            let length = (1..).take_while(|step| is_wall(x + step * dx, y + step * dy)).count() as f32;
            drawing.rect(
                corner,
                [dx, dy].map(|along| thickness + length * along as f32),
                thickness / 2.0,
                color,
            );
        }
    }
}

fn draw_pacman(drawing: &mut Drawing, game: &Game) {
    let ([x, y], [dx, dy]) = (centre(&game.maze, game.pacman), game.heading.offset());
    let facing = (dy as f32).atan2(dx as f32);
    let mouth = if game.tick.is_multiple_of(2) { 0.75 } else { 0.3 };
    let rim = (0..=24).map(|step| facing + mouth + (TAU - 2.0 * mouth) * step as f32 / 24.0);
    drawing.polygon(
        [[x, y]].into_iter().chain(rim.map(|angle| [x + 0.56 * angle.cos(), y + 0.56 * angle.sin()])),
        PACMAN,
    );
}

fn draw_ghost(drawing: &mut Drawing, maze: &Maze, ghost: &Ghost) {
    let [x, y] = centre(maze, ghost.cell);
    let color = match ghost.scared_for {
        0 => GHOSTS[ghost.number % GHOSTS.len()],
        1..=10 if ghost.scared_for % 2 == 1 => DOT,
        _ => SCARED,
    };
    let dome = (0..=12)
        .map(|step| PI + PI * step as f32 / 12.0)
        .map(|angle| [x + 0.5 * angle.cos(), y + 0.52 * angle.sin()]);
    let hem = (0..=6).map(|step| [x + 0.5 - step as f32 / 6.0, y + if step % 2 == 0 { 0.52 } else { 0.36 }]);
    let outline = [[x, y - 0.4]].into_iter().chain(dome).chain(hem).chain([[x - 0.5, y]]);
    drawing.polygon(outline, if ghost.waiting > 0 { color.with_opacity(150) } else { color });
    let [dx, dy] = ghost.heading.offset().map(|offset| offset as f32 * 0.07);
    for eye in [x - 0.2, x + 0.2] {
        drawing.circle([eye, y - 0.08], 0.16, WHITE);
        drawing.circle([eye + dx, y - 0.08 + dy], 0.08, WALL);
    }
}

/// The line ends where the path enters the tunnel.
pub(super) fn path(game: &Game, directions: &[Direction]) -> Vec<Point> {
    let mut points = vec![centre(&game.maze, game.pacman)];
    for direction in directions {
        let ([x, y], [dx, dy]) = (points[points.len() - 1], direction.offset().map(|offset| offset as f32));
        let inside = (0.0..game.maze.width as f32).contains(&(x + dx))
            && (0.0..game.maze.height as f32).contains(&(y + dy));
        let reach = if inside { 1.0 } else { 0.5 };
        points.push([x + dx * reach, y + dy * reach]);
        if !inside {
            break;
        }
    }
    points
}
