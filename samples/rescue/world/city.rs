//! The city's state, and the effects that change it.

use arbitree_agent::Value;

/// A cell's number, row by row.
pub(super) type Cell = usize;

pub(super) const WIDTH: usize = 22;
pub(super) const HEIGHT: usize = 16;
pub(super) const CELLS: usize = WIDTH * HEIGHT;
pub(super) const REFUGE: Cell = 7 * WIDTH + 10;
pub(super) const FULL_HEALTH: i32 = 200;
/// The ticks that a building burns for.
const FUEL: u8 = 60;

pub(super) fn xy(cell: Cell) -> [usize; 2] {
    [cell % WIDTH, cell / WIDTH]
}

/// Roads run between blocks of two by two buildings.
pub(super) fn is_road(cell: Cell) -> bool {
    xy(cell).iter().any(|coordinate| coordinate % 3 == 0)
}

pub(super) fn distance(one: Cell, other: Cell) -> usize {
    xy(one).into_iter().zip(xy(other)).map(|(one, other)| one.abs_diff(other)).sum()
}

pub(super) fn neighbours(cell: Cell) -> impl Iterator<Item = Cell> {
    [cell.wrapping_sub(WIDTH), cell.wrapping_sub(1), cell + 1, cell + WIDTH]
        .into_iter()
        .filter(move |&next| next < CELLS && distance(cell, next) == 1)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Ambulance,
    FireBrigade,
    Police,
}

impl Role {
    pub(super) fn name(self) -> &'static str {
        ["ambulance", "fire_brigade", "police"][self as usize]
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Plot {
    pub(super) collapsed: bool,
    /// Rubble still to clear from a road.
    pub(super) blockade: u8,
    pub(super) fire: u8,
    burnt_for: u8,
}

impl Plot {
    pub(super) fn is_burnt_out(self) -> bool {
        self.burnt_for >= FUEL
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Whereabouts {
    At(Cell),
    Carried(usize),
    Saved,
}

#[derive(Clone, Copy)]
pub(super) struct Civilian {
    pub(super) whereabouts: Whereabouts,
    /// Ticks of digging still needed.
    pub(super) buried: u8,
    pub(super) health: i32,
}

impl Civilian {
    pub(super) fn needs_help(&self) -> bool {
        self.health > 0 && self.whereabouts != Whereabouts::Saved
    }
}

#[derive(Clone)]
pub(super) struct Unit {
    pub(super) role: Role,
    pub(super) cell: Cell,
    pub(super) health: i32,
    pub(super) heard: Vec<Value>,
}

#[derive(Clone, Default)]
pub(super) struct City {
    pub(super) tick: u32,
    pub(super) plots: Vec<Plot>,
    pub(super) civilians: Vec<Civilian>,
    pub(super) units: Vec<Unit>,
}

/// What a simulator or a command does. Numbers that are no cells are those of civilians or units.
#[derive(Clone, Copy)]
pub(super) enum Effect {
    Collapse(Cell),
    Rubble(Cell, i32),
    Heat(Cell, i32),
    Burn(Cell),
    Bury(usize, i32),
    Hurt(usize, i32),
    HurtUnit(usize, i32),
    Move(usize, Cell),
    Load { unit: usize, civilian: usize },
    Unload(usize),
}

impl City {
    pub(super) fn passenger(&self, unit: usize) -> Option<usize> {
        self.civilians.iter().position(|civilian| civilian.whereabouts == Whereabouts::Carried(unit))
    }

    /// Applies a tick's effects together. Those on one amount add up, so their order does not matter;
    /// of two ambulances that load one civilian, the first gets them.
    pub(super) fn merge(&mut self, effects: &[Effect]) {
        let (mut rubble, mut heat, mut earth) =
            (vec![0; CELLS], vec![0; CELLS], vec![0; self.civilians.len()]);
        for &effect in effects {
            match effect {
                Effect::Collapse(cell) => self.plots[cell].collapsed = true,
                Effect::Rubble(cell, amount) => rubble[cell] += amount,
                Effect::Heat(cell, amount) => heat[cell] += amount,
                Effect::Burn(cell) => self.plots[cell].burnt_for += 1,
                Effect::Bury(civilian, amount) => earth[civilian] += amount,
                Effect::Hurt(civilian, amount) => self.civilians[civilian].health -= amount,
                Effect::HurtUnit(unit, amount) => self.units[unit].health -= amount,
                Effect::Move(unit, cell) => self.units[unit].cell = cell,
                Effect::Load { unit, civilian } => {
                    if let whereabouts @ Whereabouts::At(_) = &mut self.civilians[civilian].whereabouts {
                        *whereabouts = Whereabouts::Carried(unit);
                    }
                }
                Effect::Unload(unit) => {
                    let cell = self.units[unit].cell;
                    if let Some(civilian) = self.passenger(unit) {
                        self.civilians[civilian].whereabouts = if distance(cell, REFUGE) <= 1 {
                            Whereabouts::Saved
                        } else {
                            Whereabouts::At(cell)
                        };
                    }
                }
            }
        }
        let changed = |amount: u8, change: i32| (i32::from(amount) + change).clamp(0, 20) as u8;
        for ((plot, rubble), heat) in self.plots.iter_mut().zip(rubble).zip(heat) {
            plot.blockade = changed(plot.blockade, rubble);
            plot.fire = if plot.is_burnt_out() { 0 } else { changed(plot.fire, heat) };
        }
        self.civilians
            .iter_mut()
            .zip(earth)
            .for_each(|(civilian, earth)| civilian.buried = changed(civilian.buried, earth));
        self.tick += 1;
    }
}
