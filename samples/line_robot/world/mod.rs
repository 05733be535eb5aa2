//! A robot on a line, which fetches a load and puts it on a target.

mod drawing;

use std::sync::Arc;

use arbitree_agent::{Observation, Query, Value};
use arbitree_run::{Drawing, Metrics, Point, Turn, World, WorldOutcome, WorldParams, WorldResult, WorldType};

const CHARGE_PER_TICK: i64 = 5;

const QUERIES: &[Query] = &[
    Query::field("size", "The number of cells; they count from 0."),
    Query::field("robot", "The robot's cell."),
    Query::field("load", "The load's cell."),
    Query::field("target", "The cell on which the load belongs."),
    Query::field("carrying", "Whether the robot has the load."),
    Query::field("battery", "The steps that a full battery lasts; 0 if none is needed."),
    Query::field("charge", "The steps left in it."),
    Query::field("charger", "The charger's cell."),
];

pub(crate) fn world_type() -> WorldType {
    WorldType::new("line_robot", Line::new)
        .help("A robot on a line. Its commands are left, right, pick, place, charge and wait.")
        .param("size", 100, "The number of cells; they count from 0.")
        .param("robot", 10, "Where the robot starts.")
        .param("load", 80, "Where the load lies.")
        .param("target", 0, "Where it belongs.")
        .param("battery", 0, "The steps that a full battery lasts; 0 for no limit.")
        .param("charge", 70, "The steps in the battery at the start.")
        .param("charger", 40, "Where the charger is.")
        .queries(QUERIES)
}

#[derive(Clone)]
struct Line {
    size: i64,
    target: i64,
    battery: i64,
    charger: i64,
    start: State,
    now: State,
}

#[derive(Clone, Copy, Default)]
struct State {
    robot: i64,
    load: i64,
    charge: i64,
    carrying: bool,
    delivered: bool,
    moves: i64,
    refused: i64,
}

impl Line {
    fn new(params: &mut WorldParams<'_, '_>) -> WorldResult<Self> {
        let size = params.whole("size", 1..=1_000_000)?;
        let cell = |name| params.whole(name, 0..=size - 1);
        let battery = params.whole("battery", 0..=1_000_000_000)?;
        let charge = params.whole("charge", 0..=1_000_000_000)?.min(battery);
        let start = State { robot: cell("robot")?, load: cell("load")?, charge, ..State::default() };
        let charger = if battery > 0 { cell("charger")? } else { 0 };
        Ok(Self { size, target: cell("target")?, battery, charger, start, now: start })
    }

    fn carry_out(&mut self, command: &Value) -> Result<(), String> {
        let now = &mut self.now;
        match command.as_str().unwrap_or_default() {
            "left" => return self.drive(-1),
            "right" => return self.drive(1),
            "pick" if now.carrying => return Err("the robot already has the load".into()),
            "pick" if now.robot != now.load => {
                return Err(format!("there is no load to pick at {}", now.robot));
            }
            "pick" => now.carrying = true,
            "place" if !now.carrying => return Err("the robot has no load to place".into()),
            "place" => (now.carrying, now.delivered) = (false, now.robot == self.target),
            "charge" if self.battery == 0 || now.robot != self.charger => {
                return Err(format!("there is no charger at {}", now.robot));
            }
            "charge" => now.charge = self.battery.min(now.charge + CHARGE_PER_TICK),
            "wait" => {}
            _ => {
                return Err(format!(
                    "{} is none of left, right, pick, place, charge and wait",
                    command.brief(40)
                ));
            }
        }
        Ok(())
    }

    fn drive(&mut self, step: i64) -> Result<(), String> {
        let now = &mut self.now;
        if !(0..self.size).contains(&(now.robot + step)) {
            return Err(format!(
                "a step to {} would leave the line, which runs from 0 to {}",
                now.robot + step,
                self.size - 1
            ));
        }
        if self.battery > 0 && now.charge == 0 {
            return Err("the battery is empty".into());
        }
        now.robot += step;
        now.moves += 1;
        now.charge -= i64::from(self.battery > 0);
        if now.carrying {
            now.load = now.robot;
        }
        Ok(())
    }
}

impl World for Line {
    fn reset(&mut self, _: u64) -> WorldResult<()> {
        self.now = self.start;
        Ok(())
    }

    fn observe(&self, _: usize) -> WorldResult<Arc<dyn Observation>> {
        Ok(Arc::new(Value::map([
            ("size", self.size.into()),
            ("robot", self.now.robot.into()),
            ("load", self.now.load.into()),
            ("target", self.target.into()),
            ("carrying", self.now.carrying.into()),
            ("battery", self.battery.into()),
            ("charge", self.now.charge.into()),
            ("charger", self.charger.into()),
        ])))
    }

    fn step(&mut self, turn: &mut Turn<'_>) -> WorldResult<()> {
        for command in turn.commands(0) {
            if let Err(reason) = self.carry_out(command) {
                self.now.refused += 1;
                turn.refuse(0, reason);
            }
        }
        Ok(())
    }

    fn outcome(&self) -> Option<WorldOutcome> {
        let stranded = self.battery > 0
            && self.now.charge == 0
            && ![self.charger, self.target].contains(&self.now.robot);
        self.now.delivered.then_some(WorldOutcome::Success).or(stranded.then_some(WorldOutcome::Failure))
    }

    fn metrics(&self) -> Metrics {
        let mut metrics = Metrics::from([
            ("moves".into(), self.now.moves.into()),
            ("position".into(), self.now.robot.into()),
            ("refused".into(), self.now.refused.into()),
        ]);
        if self.battery > 0 {
            metrics.insert("charge".into(), self.now.charge.into());
        }
        metrics
    }

    fn draw(&self) -> Drawing {
        drawing::draw(self)
    }

    fn positions(&self) -> Vec<Option<Point>> {
        vec![Some(drawing::robot(self))]
    }

    fn path_of(&self, _: usize, command: &Value) -> Vec<Point> {
        drawing::arrow(self, command.as_str().unwrap_or_default())
    }
}
