//! The disaster. Each simulator reads the same state, and only says what it would change.

use arbitree_run::Dice;

use super::city::{CELLS, Cell, City, Effect, REFUGE, Whereabouts, distance, is_road, neighbours};

type Simulator = fn(&City, &mut Dice, &mut Vec<Effect>);

pub(super) const ALL: [Simulator; 4] = [collapse, blockades, fire, injury];

const AFTERSHOCK: u32 = 60;

pub(super) fn buildings() -> impl Iterator<Item = Cell> {
    (0..CELLS).filter(|&cell| !is_road(cell) && cell != REFUGE)
}

/// The quake brings down every building with somebody in it, and some others; an aftershock a few more.
fn collapse(city: &City, dice: &mut Dice, effects: &mut Vec<Effect>) {
    let chance = match city.tick {
        0 => 0.1,
        AFTERSHOCK => 0.04,
        _ => return,
    };
    for cell in buildings().filter(|&cell| !city.plots[cell].collapsed) {
        let inside = Vec::from_iter(
            (0..city.civilians.len())
                .filter(|&number| city.civilians[number].whereabouts == Whereabouts::At(cell)),
        );
        if dice.chance(chance) || !inside.is_empty() {
            effects.push(Effect::Collapse(cell));
            effects
                .extend(inside.into_iter().map(|civilian| Effect::Bury(civilian, 2 + dice.below(4) as i32)));
        }
    }
}

/// Just after a shock, ruins slide into the roads.
fn blockades(city: &City, dice: &mut Dice, effects: &mut Vec<Effect>) {
    let chance = match city.tick.wrapping_sub(1) {
        0 => 0.3,
        AFTERSHOCK => 0.08,
        _ => return,
    };
    let roads = buildings()
        .filter(|&cell| city.plots[cell].collapsed)
        .flat_map(neighbours)
        .filter(|&cell| is_road(cell));
    effects.extend(roads.filter(|_| dice.chance(chance)).map(|cell| Effect::Rubble(cell, 4)));
}

/// Ruins catch fire now and then. A fire grows, spreads within its block and, once hot, across a road.
fn fire(city: &City, dice: &mut Dice, effects: &mut Vec<Effect>) {
    for cell in buildings() {
        let plot = city.plots[cell];
        if plot.fire == 0 {
            if plot.collapsed && dice.chance(0.0015) {
                effects.push(Effect::Heat(cell, 2));
            }
            continue;
        }
        effects.extend([Effect::Burn(cell), Effect::Heat(cell, i32::from(dice.chance(0.5)))]);
        let reach = [6, 14].into_iter().filter(|&heat| plot.fire > heat).count();
        let near = buildings().filter(|&other| city.plots[other].fire == 0 && distance(cell, other) <= reach);
        effects.extend(near.filter(|_| dice.chance(0.025)).map(|other| Effect::Heat(other, 2)));
    }
}

fn injury(city: &City, _: &mut Dice, effects: &mut Vec<Effect>) {
    for (number, civilian) in city.civilians.iter().enumerate().filter(|(_, civilian)| civilian.needs_help())
    {
        if let Whereabouts::At(cell) = civilian.whereabouts {
            effects.push(Effect::Hurt(number, 1 + i32::from(city.plots[cell].fire / 4)));
        }
    }
    for (number, unit) in city.units.iter().enumerate() {
        let blazes = neighbours(unit.cell).filter(|&cell| city.plots[cell].fire > 14).count();
        effects.push(Effect::HurtUnit(number, 12 * blazes as i32));
    }
}
