//! A small city after an earthquake, in the manner of RoboCup Rescue.

mod city;
mod drawing;
mod senses;
mod simulators;

use std::borrow::Cow;
use std::sync::Arc;

use arbitree_agent::{Observation, Value};
use arbitree_run::{
    Dice, Drawing, Metrics, Point, Turn, World, WorldOutcome, WorldParams, WorldResult, WorldType,
};

use city::{CELLS, City, Civilian, Effect, FULL_HEALTH, Plot, Role, Unit, Whereabouts, distance, is_road};
use senses::{Memory, Senses, cell_of};

const LAST_TICK: u32 = 300;

pub(crate) fn world_type() -> WorldType {
    WorldType::new("rescue", Rescue::new)
        .help("A city after an earthquake. A command is #{ act, cell }; it can move, extinguish, clear, dig, load, unload, rest or say.")
        .param("ambulances", 3, "They dig civilians out, and take them to the refuge.")
        .param("fire_brigades", 3, "They put fires out.")
        .param("police", 3, "They clear blockades.")
        .param("civilians", 12, "How many are buried by the quake.")
        .param("messages", 4, "How many messages an agent hears in a tick, from 0 to 4.")
        .queries(senses::QUERIES)
}

#[derive(Clone)]
struct Rescue {
    roles: Arc<[Role]>,
    civilians: usize,
    most_heard: usize,
    dice: Dice,
    city: City,
    senses: Vec<Arc<Senses>>,
    dropped_commands: i64,
}

impl Rescue {
    fn new(params: &mut WorldParams<'_, '_>) -> WorldResult<Self> {
        let mut roles = Vec::new();
        for (name, role) in
            [("ambulances", Role::Ambulance), ("fire_brigades", Role::FireBrigade), ("police", Role::Police)]
        {
            roles.extend(std::iter::repeat_n(role, params.whole(name, 0..=200)? as usize));
        }
        Ok(Self {
            roles: roles.into(),
            civilians: params.whole("civilians", 1..=200)? as usize,
            most_heard: params.whole("messages", 0..=4)? as usize,
            dice: Dice::default(),
            city: City::default(),
            senses: Vec::new(),
            dropped_commands: 0,
        })
    }

    /// Every use of chance has its own dice, so that what agents do leaves the rest of a seed's disaster alone.
    fn dice_for(&self, purpose: usize) -> Dice {
        self.dice.fork(u64::from(self.city.tick) << 16 | purpose as u64)
    }

    fn sense(&mut self) {
        let memory =
            |unit: usize| self.senses.get(unit).map_or_else(Memory::default, |senses| senses.memory.clone());
        self.senses = (0..self.roles.len())
            .map(|unit| Senses::of(&self.city, unit, memory(unit), self.dice_for(1_000 + unit)))
            .collect();
    }

    /// Work that comes too late, or a drive into a blockade, does nothing and is no mistake.
    fn effect_of(&self, number: usize, act: &str, command: &Value) -> Result<Option<Effect>, String> {
        let (city, unit) = (&self.city, &self.city.units[number]);
        let cell = || {
            let cell = cell_of(command.get("cell").unwrap_or(&Value::Unit))?;
            if distance(unit.cell, cell) <= 1 {
                Ok(cell)
            } else {
                Err(format!("cell {cell} is out of reach"))
            }
        };
        let civilian = |is_buried: bool| {
            let at = Whereabouts::At(cell()?);
            Ok::<_, String>(city.civilians.iter().position(|found| {
                found.needs_help() && found.whereabouts == at && (found.buried > 0) == is_buried
            }))
        };
        Ok(match (act, unit.role) {
            ("rest", _) => None,
            ("move", _) if !is_road(cell()?) => return Err(format!("cell {} is no road", cell()?)),
            ("move", _) => (city.plots[cell()?].blockade == 0).then_some(Effect::Move(number, cell()?)),
            ("extinguish", Role::FireBrigade) => Some(Effect::Heat(cell()?, -4)),
            ("clear", Role::Police) => Some(Effect::Rubble(cell()?, -1)),
            ("dig", Role::Ambulance) => civilian(true)?.map(|civilian| Effect::Bury(civilian, -1)),
            ("load", Role::Ambulance) => civilian(false)?
                .filter(|_| city.passenger(number).is_none())
                .map(|civilian| Effect::Load { unit: number, civilian }),
            ("unload", Role::Ambulance) => Some(Effect::Unload(number)),
            _ => {
                return Err(format!(
                    "{} is nothing that the role {} can do",
                    command.brief(40),
                    unit.role.name()
                ));
            }
        })
    }

    /// Each unit hears a few of the others' messages, by chance.
    fn broadcast(&mut self, said: &[(usize, Value)]) {
        let mut dice = self.dice_for(simulators::ALL.len());
        for (number, unit) in self.city.units.iter_mut().enumerate() {
            let mut others = Vec::from_iter(
                said.iter().filter(|(speaker, _)| *speaker != number).map(|(_, message)| message),
            );
            unit.heard = (0..self.most_heard.min(others.len()))
                .map(|_| others.swap_remove(dice.below(others.len())).clone())
                .collect();
        }
    }

    fn saved(&self) -> usize {
        let alive = self.city.civilians.iter().filter(|civilian| civilian.health > 0);
        alive.filter(|civilian| civilian.whereabouts == Whereabouts::Saved).count()
    }
}

impl World for Rescue {
    fn reset(&mut self, seed: u64) -> WorldResult<()> {
        let mut dice = Dice::new(seed);
        let (homes, roads) = (
            Vec::from_iter(simulators::buildings()),
            Vec::from_iter((0..CELLS).filter(|&cell| is_road(cell))),
        );
        let civilian = |_| Civilian {
            whereabouts: Whereabouts::At(homes[dice.below(homes.len())]),
            buried: 0,
            health: 70 + dice.below(110) as i32,
        };
        let civilians = (0..self.civilians).map(civilian).collect();
        let units = self.roles.iter().map(|&role| Unit {
            role,
            cell: roads[dice.below(roads.len())],
            health: FULL_HEALTH,
            heard: Vec::new(),
        });
        self.city = City { tick: 0, plots: vec![Plot::default(); CELLS], civilians, units: units.collect() };
        self.dice = dice;
        self.senses = Vec::new();
        self.dropped_commands = 0;
        self.sense();
        Ok(())
    }

    fn observe(&self, agent: usize) -> WorldResult<Arc<dyn Observation>> {
        Ok(self.senses[agent].clone())
    }

    fn step(&mut self, turn: &mut Turn<'_>) -> WorldResult<()> {
        let (mut effects, mut said) = (Vec::new(), Vec::new());
        for unit in 0..self.roles.len() {
            let mut has_acted = false;
            for command in turn.commands(unit) {
                match command.get("act").and_then(Value::as_str).unwrap_or_default() {
                    _ if self.city.units[unit].health <= 0 => self.dropped_commands += 1,
                    "say" => said.push((unit, command.clone())),
                    _ if std::mem::replace(&mut has_acted, true) => {
                        turn.refuse(unit, "a unit does one thing a tick")
                    }
                    act => match self.effect_of(unit, act, command) {
                        Ok(effect) => effects.extend(effect),
                        Err(reason) => turn.refuse(unit, reason),
                    },
                }
            }
        }
        for (purpose, simulator) in simulators::ALL.into_iter().enumerate() {
            simulator(&self.city, &mut self.dice_for(purpose), &mut effects);
        }
        self.broadcast(&said);
        self.city.merge(&effects);
        self.sense();
        Ok(())
    }

    fn agents(&self) -> usize {
        self.roles.len()
    }

    fn role(&self, agent: usize) -> Option<Cow<'_, str>> {
        self.roles.get(agent).map(|role| role.name().into())
    }

    fn outcome(&self) -> Option<WorldOutcome> {
        let is_over = self.city.tick >= LAST_TICK || !self.city.civilians.iter().any(Civilian::needs_help);
        is_over.then(|| {
            if 2 * self.saved() >= self.civilians { WorldOutcome::Success } else { WorldOutcome::Failure }
        })
    }

    fn metrics(&self) -> Metrics {
        let city = &self.city;
        Metrics::from([
            ("saved".into(), self.saved().into()),
            ("dead".into(), city.civilians.iter().filter(|civilian| civilian.health <= 0).count().into()),
            ("fires".into(), city.plots.iter().filter(|plot| plot.fire > 0).count().into()),
            ("blockades".into(), city.plots.iter().filter(|plot| plot.blockade > 0).count().into()),
            ("agents_lost".into(), city.units.iter().filter(|unit| unit.health <= 0).count().into()),
            ("dropped_commands".into(), self.dropped_commands.into()),
        ])
    }

    fn snapshot_bytes(&self) -> usize {
        4_096 + 11_000 * self.roles.len()
    }

    fn draw(&self) -> Drawing {
        drawing::truth(&self.city)
    }

    fn draw_observed(&self, agent: usize) -> Option<Drawing> {
        Some(drawing::observed(&self.city, self.senses.get(agent)?))
    }

    fn positions(&self) -> Vec<Option<Point>> {
        self.city.units.iter().map(|unit| Some(drawing::centre(unit.cell))).collect()
    }

    fn path_of(&self, agent: usize, command: &Value) -> Vec<Point> {
        let goal = command
            .get("cell")
            .filter(|_| command.get("act").and_then(Value::as_str) != Some("say"))
            .and_then(|cell| cell_of(cell).ok());
        goal.map(|goal| vec![drawing::centre(self.city.units[agent].cell), drawing::centre(goal)])
            .unwrap_or_default()
    }
}
