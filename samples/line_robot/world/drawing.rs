//! The line's picture, which has the same size however many cells there are.

use arbitree_run::{Color, Drawing, Point};

use super::Line;

const SIZE: Point = [120.0, 62.0];
const MARGIN: f32 = 11.0;
const FLOOR: f32 = 44.0;

const NIGHT: Color = Color::hex(0x11151f);
const RULE: Color = Color::hex(0x8b96ad);
const ROBOT: Color = Color::hex(0x6fb4ff);
const WHEEL: Color = Color::hex(0xd5dbe8);
const LOAD: Color = Color::hex(0xd9a05b);
const STRAP: Color = Color::hex(0x8c6030);
const TARGET: Color = Color::hex(0xc792ea);
const POWER: Color = Color::hex(0xffe066);

fn x_of(line: &Line, cell: i64) -> f32 {
    MARGIN + (SIZE[0] - 2.0 * MARGIN) * cell as f32 / (line.size - 1).max(1) as f32
}

pub(super) fn robot(line: &Line) -> Point {
    [x_of(line, line.now.robot), FLOOR - 6.5]
}

pub(super) fn draw(line: &Line) -> Drawing {
    let mut drawing = Drawing::new(SIZE, NIGHT);
    draw_ruler(&mut drawing, line);
    let target = x_of(line, line.target);
    drawing.line([[target, FLOOR], [target, FLOOR - 27.0]], 0.6, TARGET);
    drawing.polygon([[target, FLOOR - 27.0], [target + 7.0, FLOOR - 24.5], [target, FLOOR - 22.0]], TARGET);
    drawing.text([target, FLOOR - 30.5], "target", 4.0, TARGET);
    if line.battery > 0 {
        draw_power(&mut drawing, line);
    }
    draw_robot(&mut drawing, robot(line));
    let load = [x_of(line, line.now.load), if line.now.carrying { FLOOR - 17.4 } else { FLOOR - 7.3 }];
    drawing.rect([load[0] - 3.5, load[1]], [7.0, 7.0], 0.6, LOAD);
    drawing.rect([load[0] - 0.6, load[1]], [1.2, 7.0], 0.0, STRAP);
    if !line.now.carrying && !line.now.delivered {
        drawing.text([load[0], FLOOR - 14.0], "load", 4.0, LOAD);
    }
    drawing
}

fn draw_ruler(drawing: &mut Drawing, line: &Line) {
    drawing.line([[MARGIN, FLOOR], [SIZE[0] - MARGIN, FLOOR]], 0.6, RULE);
    let round_steps = (0..7).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
    let step = round_steps.into_iter().find(|step| line.size / step <= 20).unwrap_or(line.size);
    for cell in (0..line.size).step_by(step as usize) {
        let (x, labelled) = (x_of(line, cell), line.size <= 10 || (cell / step) % 4 == 0);
        drawing.line([[x, FLOOR], [x, FLOOR + if labelled { 3.0 } else { 1.6 }]], 0.4, RULE);
        if labelled {
            drawing.text([x, FLOOR + 6.5], cell.to_string(), 4.0, RULE);
        }
    }
}

fn draw_robot(drawing: &mut Drawing, [x, y]: Point) {
    drawing.rect([x - 5.5, y - 3.8], [11.0, 7.4], 1.8, ROBOT);
    for side in [-1.0, 1.0] {
        drawing.circle([x + 3.2 * side, y + 4.3], 2.0, WHEEL);
        drawing.circle([x + 3.2 * side, y + 4.3], 0.8, NIGHT);
        drawing.circle([x + 2.0 * side, y - 0.8], 0.9, NIGHT);
    }
}

fn draw_power(drawing: &mut Drawing, line: &Line) {
    let (x, y) = (x_of(line, line.charger), FLOOR - 23.0);
    drawing.line([[x, FLOOR], [x, y + 4.0]], 0.4, POWER.with_opacity(110));
    drawing.polygon([[x + 1.4, y - 4.0], [x - 2.4, y + 0.7], [x + 0.4, y + 0.7]], POWER);
    drawing.polygon([[x - 1.4, y + 4.0], [x + 2.4, y - 0.7], [x - 0.4, y - 0.7]], POWER);
    drawing.text([x, FLOOR - 30.5], "charger", 4.0, POWER);
    drawing.rect([96.0, 4.0], [17.0, 6.0], 1.0, RULE);
    drawing.rect([113.0, 5.8], [1.2, 2.4], 0.3, RULE);
    drawing.rect([96.6, 4.6], [15.8, 4.8], 0.6, NIGHT);
    drawing.rect([97.2, 5.2], [14.6 * line.now.charge as f32 / line.battery as f32, 3.6], 0.3, POWER);
}

pub(super) fn arrow(line: &Line, command: &str) -> Vec<Point> {
    let [x, y] = robot(line);
    match command {
        "left" => vec![[x - 6.5, y], [x - 10.5, y]],
        "right" => vec![[x + 6.5, y], [x + 10.5, y]],
        _ => Vec::new(),
    }
}
