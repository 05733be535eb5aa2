//! The city's picture, and what one unit sees of it.

use arbitree_run::{Color, Drawing, Point};

use super::city::{CELLS, Cell, City, HEIGHT, REFUGE, Role, WIDTH, Whereabouts, distance, is_road, xy};
use super::senses::{SIGHT, Senses};

const ASPHALT: Color = Color::hex(0x171b24);
const HOUSE: Color = Color::hex(0x4a566e);
const RUIN: Color = Color::hex(0x3a3530);
const ASH: Color = Color::hex(0x0b0c0f);
const RUBBLE: Color = Color::hex(0x9c8468);
const FLAME: Color = Color::hex(0xff8a2b);
const GLOW: Color = Color::hex(0xffe066);
const SKIN: Color = Color::hex(0xf5d7b8);
const WHITE: Color = Color::hex(0xf2f4f8);
const RED: Color = Color::hex(0xe5484d);
const BLUE: Color = Color::hex(0x4c8dff);
const GREY: Color = Color::hex(0x6b7280);

pub(super) fn centre(cell: Cell) -> Point {
    xy(cell).map(|coordinate| coordinate as f32 + 0.5)
}

fn square(drawing: &mut Drawing, cell: Cell, side: f32, color: Color) {
    drawing.rect(centre(cell).map(|middle| middle - side / 2.0), [side; 2], 0.08, color);
}

fn cross(drawing: &mut Drawing, [x, y]: Point, arm: f32, color: Color) {
    drawing.line([[x - arm, y], [x + arm, y]], arm * 0.7, color);
    drawing.line([[x, y - arm], [x, y + arm]], arm * 0.7, color);
}

fn streets(city: &City, is_shown: impl Fn(Cell) -> bool) -> Drawing {
    let mut drawing = Drawing::new([WIDTH as f32, HEIGHT as f32], ASPHALT);
    for (cell, plot) in city.plots.iter().enumerate().filter(|&(cell, _)| !is_road(cell) && is_shown(cell)) {
        square(
            &mut drawing,
            cell,
            0.9,
            if plot.is_burnt_out() {
                ASH
            } else if plot.collapsed {
                RUIN
            } else {
                HOUSE
            },
        );
    }
    square(&mut drawing, REFUGE, 0.95, Color::hex(0x2f9e6e));
    cross(&mut drawing, centre(REFUGE), 0.3, WHITE);
    drawing
}

fn flame(drawing: &mut Drawing, cell: Cell) {
    let [x, y] = centre(cell);
    drawing.polygon(
        [
            [x, y + 0.45],
            [x - 0.4, y + 0.2],
            [x - 0.25, y - 0.2],
            [x - 0.1, y],
            [x + 0.08, y - 0.5],
            [x + 0.4, y + 0.2],
        ],
        FLAME,
    );
    drawing.circle([x, y + 0.2], 0.16, GLOW);
}

fn rubble(drawing: &mut Drawing, cell: Cell) {
    let [x, y] = centre(cell);
    drawing.polygon(
        [[x - 0.42, y + 0.3], [x - 0.2, y - 0.15], [x + 0.05, y - 0.32], [x + 0.42, y + 0.3]],
        RUBBLE,
    );
}

fn person(drawing: &mut Drawing, cell: Cell, color: Color) {
    let [x, y] = centre(cell);
    drawing.circle([x, y - 0.18], 0.17, color);
    drawing.rect([x - 0.24, y + 0.02], [0.48, 0.34], 0.14, color);
}

fn units(drawing: &mut Drawing, city: &City, is_shown: impl Fn(Cell) -> bool) {
    for (number, unit) in city.units.iter().enumerate().filter(|(_, unit)| is_shown(unit.cell)) {
        let body = match unit.role {
            _ if unit.health <= 0 => GREY,
            Role::Ambulance => WHITE,
            Role::FireBrigade => RED,
            Role::Police => BLUE,
        };
        drawing.circle(centre(unit.cell), 0.46, body);
        match unit.role {
            Role::Ambulance if city.passenger(number).is_some() => person(drawing, unit.cell, RED),
            Role::Ambulance => cross(drawing, centre(unit.cell), 0.26, RED),
            role => drawing.text(centre(unit.cell), if role == Role::Police { "P" } else { "F" }, 0.7, WHITE),
        }
    }
}

pub(super) fn truth(city: &City) -> Drawing {
    let mut drawing = streets(city, |_| true);
    (0..CELLS).filter(|&cell| city.plots[cell].blockade > 0).for_each(|cell| rubble(&mut drawing, cell));
    (0..CELLS).filter(|&cell| city.plots[cell].fire > 0).for_each(|cell| flame(&mut drawing, cell));
    for civilian in &city.civilians {
        if let Whereabouts::At(cell) = civilian.whereabouts {
            person(&mut drawing, cell, if civilian.needs_help() { SKIN } else { GREY });
        }
    }
    units(&mut drawing, city, |_| true);
    drawing
}

pub(super) fn observed(city: &City, senses: &Senses) -> Drawing {
    let is_near = |cell: Cell| distance(senses.cell, cell) <= SIGHT;
    let mut drawing = streets(city, is_near);
    senses.blockades.iter().for_each(|&(cell, _)| rubble(&mut drawing, cell));
    senses.fires.iter().for_each(|&(cell, _)| flame(&mut drawing, cell));
    senses.civilians.iter().for_each(|&(cell, _)| person(&mut drawing, cell, SKIN));
    units(&mut drawing, city, |cell| cell == senses.cell);
    drawing
}
