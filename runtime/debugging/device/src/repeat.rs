//! A device's tick as a frame of the debugger. The engine repeats the tick, which gives its reasons.

use std::sync::Arc;

use arbitree_agent::inspection::{InspectedCall, Inspection};
use arbitree_agent::types::Type;
use arbitree_agent::{Agent, Clock, Compiled, Entry, NodeIndex, Observation, Param, Step, Value, reports};
use arbitree_debugger::{AgentMark, Frame};
use arbitree_exchange::Answer;
use arbitree_exchange::stream::{Before, DeviceTick, Firmware, NO_CHOICE, ZERO_CHOICE};
use arbitree_host::Unpack;
use arbitree_run::{Member, Setup, Summary};

use crate::{state, steps};

const DIFFERS: &str = "The graph here decides this tick otherwise, so only the device's own steps are shown.";

pub(crate) struct Repeater {
    pub(crate) firmware: Firmware,
    pub(crate) setup: Arc<Setup>,
    /// That of the device's root.
    pub(crate) compiled: Arc<Compiled>,
}

/// What the device saw, with the answers that its queries got.
struct Seen {
    observation: Value,
    answers: Vec<Answer>,
    tolerance: f64,
}

impl Observation for Seen {
    fn field(&self, name: &str) -> Option<Value> {
        Some(self.observation.get(name).cloned().unwrap_or_default())
    }

    fn query(&self, name: &str, arguments: &[Value]) -> Result<Value, String> {
        let answer = self
            .answers
            .iter()
            .find(|answer| &*answer.query == name && are_near(&answer.arguments, arguments, self.tolerance));
        answer
            .ok_or("the device did not ask this")?
            .result
            .clone()
            .ok_or_else(|| "it had no answer on the device".into())
    }

    fn plain(&self) -> Option<&Value> {
        Some(&self.observation)
    }
}

/// An observation as compiled scripts read it: a choice that is left at zero is `none`, if it may be.
fn as_read(observed: &Value, declared: &Type) -> Value {
    let read = |declared: &Type| match (observed, declared) {
        (Value::Text(text), Type::Choice(choice))
            if &**text == ZERO_CHOICE && !choice.values.contains(text) =>
        {
            choice.values.iter().find(|it| &***it == NO_CHOICE).cloned().map(Value::from)
        }
        (Value::Map(fields), Type::Record(record)) => Some(Value::map(fields.iter().map(|(name, part)| {
            (name.clone(), record.field(name).map_or(part.clone(), |field| as_read(part, &field.holds)))
        }))),
        (Value::List(items), Type::List(item, _)) => {
            Some(Value::list(items.iter().map(|it| as_read(it, item))))
        }
        _ => None,
    };
    declared.alternatives().iter().find_map(read).unwrap_or_else(|| observed.clone())
}

fn are_near(these: &[Value], those: &[Value], tolerance: f64) -> bool {
    these.len() == those.len() && these.iter().zip(those).all(|(one, other)| is_near(one, other, tolerance))
}

/// A device has floats for some whole numbers, and no fields that hold `()`.
fn is_near(one: &Value, other: &Value, tolerance: f64) -> bool {
    match (one, other, one.as_float().zip(other.as_float())) {
        (Value::List(these), Value::List(those), _) => are_near(these, those, tolerance),
        (Value::Map(these), Value::Map(those), _) => these.keys().chain(those.keys()).all(|key| {
            is_near(one.get(key).unwrap_or(&Value::Unit), other.get(key).unwrap_or(&Value::Unit), tolerance)
        }),
        (Value::Int(_), Value::Int(_), _) | (.., None) => one == other,
        (.., Some((x, y))) => {
            x == y
                || (x.is_nan() && y.is_nan())
                || (x.is_finite() && (x - y).abs() <= tolerance * (1.0 + x.abs()))
        }
    }
}

impl Repeater {
    fn tolerance(&self) -> f64 {
        if self.firmware.is_32_bit() { 1e-4 } else { 1e-9 }
    }

    /// An agent as the device was before the tick.
    fn agent(&self, before: &Before) -> Agent {
        let mut compiled = self.compiled.clone();
        for (node, params) in &before.params {
            calibrate(Arc::make_mut(&mut compiled), *node, params);
        }
        let (states, memories) = state::restored(compiled.program(), &before.state);
        let mut agent = Agent::new(compiled, 0, before.agent);
        agent.resume(before.seed, states, memories);
        state::sent_events(agent.compiled(), &before.state)
            .into_iter()
            .for_each(|event| drop(agent.send(event)));
        for (key, value) in &before.board {
            // The device's types are the graph's, so each key takes its value.
            let _ = agent.set(key, value.clone());
        }
        agent
    }

    fn clock(&self, tick: &DeviceTick) -> Clock {
        Some(Clock::at(tick.tick, self.setup.document.dt()))
            .filter(|clock| (clock.seconds * 1e6 + 0.5) as u64 == tick.micros)
            .unwrap_or(Clock { tick: tick.tick, seconds: tick.micros as f64 / 1e6 })
    }

    /// Returns whether the agent has decided as the device did.
    fn repeat(&self, agent: &mut Agent, tick: &DeviceTick) -> bool {
        let (observation, tolerance) =
            (as_read(&tick.observation, &self.setup.interface().known.observation), self.tolerance());
        let observation = Arc::new(Seen { observation, answers: tick.answers.clone(), tolerance });
        agent.tick_traced(observation, self.clock(tick));
        steps::has_same_course(agent.compiled(), agent.trace(), tick)
            && are_near(agent.commands(), &tick.commands, tolerance)
    }

    /// Also returns whether the engine has decided as the device did, if the frame says enough to try.
    /// `summary` is that of the run so far, and takes in this tick.
    pub(crate) fn show(&self, message: &[u8], summary: &mut Summary) -> Option<(Frame, Option<bool>)> {
        let (tick, setup) = (self.firmware.read(message).filter(|tick| tick.tick < 1 << 53)?, &self.setup);
        let mut agent = self.agent(tick.before.as_ref().unwrap_or(&Before::default()));
        let (board_before, memories_before) =
            (if tick.before.is_some() { agent.board() } else { Vec::new() }, agent.memories());
        // A tick without steps is one after the root has finished.
        let agrees =
            (tick.before.is_some() && !tick.steps.is_empty()).then(|| self.repeat(&mut agent, &tick));
        let (mut trace, board, memories) = match agrees {
            Some(true) => (agent.trace().to_vec(), agent.board(), agent.memories()),
            _ => (steps::trace_of(agent.compiled(), &tick), board_before.clone(), memories_before.clone()),
        };
        if agrees == Some(false) {
            trace.push(Entry::new(0, Step::Note(DIFFERS.into())));
        }
        summary.ticks = tick.tick;
        if agrees == Some(true) {
            summary.note_incidents(tick.tick, &agent);
        }
        let frame = Frame {
            clock: self.clock(&tick),
            compiled: self.compiled.clone(),
            reports: reports(&self.compiled, &trace),
            trace,
            commander: (agrees == Some(true) && !tick.commands.is_empty())
                .then(|| agent.last_to_command().clone()),
            commands: tick.commands,
            observation: tick.observation,
            board_before,
            board,
            memories_before,
            memories,
            agents: vec![AgentMark::of(&Member::new(None, None), None)],
            summary: summary.clone(),
            ..Frame::blank(setup, tick.tick)
        };
        Some((frame, agrees))
    }
}

impl Unpack for Repeater {
    fn frame(&self, message: &[u8], _: usize, _: &Arc<Setup>) -> Option<Frame> {
        Some(self.show(message, &mut Summary::of_unknown_world())?.0)
    }

    fn calls(&self, message: &[u8], _: &Setup, wanted: &Inspection) -> Option<Vec<InspectedCall>> {
        let tick = self.firmware.read(message)?;
        let mut agent = self.agent(tick.before.as_ref()?);
        agent.inspect(wanted.clone());
        self.repeat(&mut agent, &tick).then(|| agent.take_inspected_calls())
    }
}

/// Gives a node the parameters that it has on the device. Those that are not in the device's struct stay.
fn calibrate(compiled: &mut Compiled, node: NodeIndex, params: &Value) {
    compiled.is_calibrated = true;
    let params = params.as_map().into_iter().flatten().map(|(name, value)| (name.clone(), value.clone()));
    match &mut compiled.instances[node as usize].params {
        Param::Map(entries) => params.for_each(|(name, value)| {
            entries
                .iter_mut()
                .filter(|entry| entry.0 == name)
                .for_each(|entry| entry.1 = Param::Fixed(value.clone()));
        }),
        Param::Fixed(own) => *own = Value::map(own.as_map().cloned().into_iter().flatten().chain(params)),
        Param::Board(_) | Param::List(_) => {}
    }
}
