//! Every run of the real engine on a small graph, with leaves that give every answer.

use std::collections::HashSet;

use arbitree_agent::{Compiled, NodeIndex, Value};
use arbitree_core::{Effects, Engine, Event, Failed, Kind, Leaves, Moment, Next, NodeState, Status, Tracer};
use arbitree_ir::model::EVENTS_PER_NAME;

const MOST_TICKS: usize = 5_000;
/// No timer of the graphs is longer.
const LONGEST_MICROS: u64 = 2_000_000;
/// The same for states and timed conditions.
const LONGEST_IN_CHARTS: u64 = 1_000_000;

/// The answers of one tick so far, each with the number that there was to choose from.
#[derive(Default)]
struct Choices {
    made: Vec<(usize, usize)>,
    used: usize,
}

impl Choices {
    fn pick(&mut self, count: usize) -> usize {
        if self.used == self.made.len() {
            self.made.push((0, count));
        }
        self.used += 1;
        self.made[self.used - 1].0
    }

    /// Goes on to the next combination, if there is one.
    fn advance(&mut self) -> bool {
        while self.made.pop_if(|(choice, count)| *choice + 1 == *count).is_some() {}
        self.used = 0;
        self.made.last_mut().map(|(choice, _)| *choice += 1).is_some()
    }
}

pub(super) struct Powers<'a> {
    pub(super) spared: &'a [NodeIndex],
    /// Whether behaviors have more than `command`, and actions `halt`.
    pub(super) has_all_functions: &'a dyn Fn(NodeIndex) -> bool,
}

struct AnyLeaves<'a> {
    effects: Effects<Value, Value>,
    choices: &'a mut Choices,
    powers: &'a Powers<'a>,
    compiled: &'a Compiled,
    steps: usize,
}

impl AnyLeaves<'_> {
    fn may_throw(&mut self, node: NodeIndex) -> Result<(), Failed> {
        if !self.powers.spared.contains(&node) && self.choices.pick(2) == 1 { Err(Failed) } else { Ok(()) }
    }

    fn flag(&mut self) -> bool {
        self.choices.pick(2) == 1
    }

    fn may_emit(&mut self) {
        if self.flag() {
            self.effects.commands.emit(Value::Unit).unwrap();
        }
    }

    fn stop(&mut self, node: NodeIndex) -> Result<(), Failed> {
        if (self.powers.has_all_functions)(node) {
            self.may_emit();
        }
        Ok(())
    }
}

/// To the engine, a question that throws is one that says no.
impl Leaves for AnyLeaves<'_> {
    type Command = Value;
    type Value = Value;

    fn effects(&mut self) -> &mut Effects<Value, Value> {
        &mut self.effects
    }

    fn event_data(&self, _: usize) -> Value {
        true.into()
    }

    fn fitted(&self, to: u32, mut value: Value) -> Option<Value> {
        self.compiled.slots[to as usize].fit("", &mut value).ok().map(|()| value)
    }

    fn applicable(&mut self, node: NodeIndex) -> Result<bool, Failed> {
        Ok(!(self.powers.has_all_functions)(node) || self.flag())
    }

    fn committed(&mut self, node: NodeIndex) -> Result<bool, Failed> {
        Ok((self.powers.has_all_functions)(node) && self.flag())
    }

    fn gain_control(&mut self, node: NodeIndex) -> Result<(), Failed> {
        if (self.powers.has_all_functions)(node) { self.may_throw(node) } else { Ok(()) }
    }

    fn lose_control(&mut self, node: NodeIndex) -> Result<(), Failed> {
        self.stop(node)
    }

    fn command(&mut self, node: NodeIndex) -> Result<(), Failed> {
        self.may_throw(node).map(|()| self.effects.commands.emit(Value::Unit).unwrap())
    }

    fn verify(&mut self, _: NodeIndex, _: &Value) -> Result<bool, Failed> {
        Ok(self.flag())
    }

    fn cost(&mut self, _: NodeIndex, _: Option<&Value>, _: bool) -> Result<f64, Failed> {
        Ok([0.0, 9.0, f64::NAN][self.choices.pick(3)])
    }

    fn check(&mut self, _: NodeIndex) -> Result<bool, Failed> {
        Ok(self.flag())
    }

    fn tick(&mut self, _: NodeIndex) -> Result<Status, Failed> {
        self.may_emit();
        Ok(Status::ALL[self.choices.pick(4)])
    }

    fn halt(&mut self, node: NodeIndex) -> Result<(), Failed> {
        self.stop(node)
    }

    fn next(&mut self, node: NodeIndex, _: Option<(usize, Status)>) -> Result<Next, Failed> {
        self.steps += 1;
        let children = if self.steps > 2 { 0 } else { self.compiled.program().children(node).count() };
        let choice = self.choices.pick(3 + children);
        Ok(choice.checked_sub(3).map_or_else(|| Next::Return(Status::ALL[choice]), Next::Child))
    }
}

/// What a tick has come to.
#[derive(Default)]
pub(super) struct Tick {
    pub(super) commands: usize,
    pub(super) active: Vec<bool>,
    pub(super) statuses: Vec<Option<Status>>,
    pub(super) ran: Vec<NodeIndex>,
    pub(super) won: Vec<NodeIndex>,
}

impl<L> Tracer<L> for Tick {
    fn event(&mut self, _: &mut L, node: NodeIndex, event: Event) {
        match event {
            Event::Returned(status) => self.statuses[node as usize] = Some(status),
            Event::Judged(outcome) if outcome.is_rejection() => {
                self.statuses[node as usize] = Some(Status::Failure)
            }
            Event::Decided { winner, .. } => self.won.extend(winner),
            _ => {}
        }
        if matches!(event, Event::Returned(_) | Event::Gained) {
            self.ran.push(node);
        }
    }
}

/// The part of a state that later ticks depend on.
fn essence(compiled: &Compiled, states: &[NodeState], micros: u64) -> String {
    let of_node = |(state, node): (&NodeState, &arbitree_core::Node)| {
        let (start, longest) = if node.kind.retention().keeps_time {
            (Some(state.stamp), LONGEST_IN_CHARTS)
        } else {
            (state.clock_start(node.kind), LONGEST_MICROS)
        };
        let (text, age) =
            (format!("{state:?}"), start.map(|start| micros.saturating_sub(start).min(longest)));
        let is_lasting = |field: &&str| !["stamp", "started"].iter().any(|name| field.starts_with(name));
        format!("{}{age:?}", String::from_iter(text.split(", ").filter(is_lasting)))
    };
    states.iter().zip(&compiled.nodes).map(of_node).collect()
}

/// Shows `watch` every tick of every run, with what it has returned for the tick before.
/// Returns false if there are too many.
pub(super) fn explore(
    compiled: &Compiled,
    powers: &Powers<'_>,
    watch: &mut dyn FnMut(&Tick, &[u64]) -> Vec<u64>,
) -> bool {
    let mut effects = Effects::default();
    compiled.slots.iter().for_each(|slot| assert!(effects.board.declare(slot.first.clone()).is_ok()));
    let seeds = if compiled
        .nodes
        .iter()
        .any(|node| matches!(node.kind, Kind::Arbitrator { policy: arbitree_core::Policy::Random, .. }))
    {
        6
    } else {
        1
    };
    let (mut waiting, mut seen, mut ticks) =
        (vec![(0, vec![NodeState::default(); compiled.nodes.len()], effects, Vec::new())], HashSet::new(), 0);
    while let Some((number, states, effects, memory)) = waiting.pop() {
        let mut choices = Choices::default();
        loop {
            let moment = Moment { tick: number, micros: number * 100_000, seed: choices.pick(seeds) as u64 };
            let (mut states, mut tick) =
                (states.clone(), Tick { statuses: vec![None; compiled.nodes.len()], ..Tick::default() });
            let mut effects = effects.clone();
            let events = (0..compiled.events.len() as u32)
                .flat_map(|event| std::iter::repeat_n(Some(event), choices.pick(1 + EVENTS_PER_NAME)));
            effects.events().begin(events);
            let mut leaves = AnyLeaves { effects, choices: &mut choices, powers, compiled, steps: 0 };
            Engine::new(compiled.program(), &mut states, &mut leaves, &mut tick, moment).tick();
            let mut effects = leaves.effects;
            (tick.commands, tick.active) = (
                effects.commands.as_slice().len(),
                states.iter().map(|state| state.running || state.in_control).collect(),
            );
            effects.commands.clear();
            let (memory, board) = (
                watch(&tick, &memory),
                Vec::from_iter((0..compiled.slots.len() as u32).map(|slot| effects.board.get(slot).as_int())),
            );
            if seen.insert((essence(compiled, &states, moment.micros), board, memory.clone())) {
                waiting.push((number + 1, states, effects, memory));
            }
            ticks += 1;
            if ticks > MOST_TICKS || !choices.advance() {
                break;
            }
        }
        if ticks > MOST_TICKS {
            return false;
        }
    }
    true
}
