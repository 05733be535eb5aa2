//! An agent's events: those that wait for its next tick, those of this one, and those that leaves raise.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::mem;

use arbitree_core::{MOST_EVENTS, Slot, Status};

use crate::agent::Agent;
use crate::answers::Effect;
use crate::compiled::Compiled;
use crate::context::Context;
use crate::error::{ErrorKind, LeafError};
use crate::incident::IncidentKind;
use crate::leaf::LeafResult;
use crate::map::Map;
use crate::numbers::as_declared;
use crate::trace::{Entry, Step};
use crate::types::{ExtraFields, Type};
use crate::value::{Text, Value};

/// Something that has happened. An agent has it for one tick.
#[derive(Clone, Debug, PartialEq)]
pub struct AgentEvent {
    pub name: Text,
    /// [`Value::Unit`] if it has none.
    pub data: Value,
}

impl AgentEvent {
    pub fn new(name: impl Into<Text>, data: impl Into<Value>) -> Self {
        Self { name: name.into(), data: data.into() }
    }

    /// Reads a list of `{"name", "data"}`. Nothing stands for an empty one. An error is the part that is wrong.
    pub fn list_of(list: &Value) -> Result<Vec<Self>, &Value> {
        fn read(item: &Value) -> Option<AgentEvent> {
            let is_whole = item.as_map()?.keys().all(|key| ["name", "data"].contains(&&**key));
            is_whole.then_some(AgentEvent::new(item.get("name")?.as_str()?, item.get("data").cloned()))
        }
        match list {
            Value::Unit => Ok(Vec::new()),
            Value::List(items) => items.iter().map(|item| read(item).ok_or(item)).collect(),
            other => Err(other),
        }
    }

    /// As [`Self::list_of`] reads it.
    pub fn to_value(&self) -> Value {
        let data = Some(("data", self.data.clone())).filter(|_| !self.data.is_unit());
        Value::map([("name", self.name.clone().into())].into_iter().chain(data))
    }

    /// Those that a trace shows to have come from outside.
    pub fn received_in(trace: &[Entry]) -> Vec<Self> {
        let received = |entry: &Entry| match &entry.step {
            Step::Arrived { name, data, is_raised: false, .. } => Some(Self::new(name.clone(), data.clone())),
            _ => None,
        };
        trace.iter().filter_map(received).collect()
    }

    /// What a script or a key gets of it.
    fn payload(&self) -> Value {
        if self.data.is_unit() { true.into() } else { self.data.clone() }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Mail {
    /// For the next tick. The first so many have been raised by leaves.
    pub(crate) waiting: Vec<AgentEvent>,
    pub(crate) raised: usize,
    /// The same of this tick.
    present: Vec<AgentEvent>,
    present_raised: usize,
    /// Slots without a key. Each event that is raised in a tick gets its own, so that it is undone as a write is.
    slots: Vec<Slot>,
    used_slots: usize,
}

fn too_many(name: &str) -> LeafError {
    LeafError::new(format!("the event `{name}` is past the limit of {MOST_EVENTS} events in one tick"))
        .of_kind(ErrorKind::OverBudget)
}

impl Compiled {
    /// The event with its numbers as the interface declares them, unless it does not fit that.
    pub fn admit_event(&self, AgentEvent { name, data }: AgentEvent) -> LeafResult<AgentEvent> {
        let misfit = |message: String| Err(LeafError::new(message).of_kind(ErrorKind::Misfit));
        let declared = &self.events[..self.declared_events];
        if !data.is_finite() {
            return misfit(format!(
                "the data of the event `{name}` holds a NaN or an infinity: {}",
                data.brief(80)
            ));
        }
        match declared.iter().find(|event| event.name == name).map(|event| &event.holds) {
            None if declared.is_empty() => Ok(AgentEvent { name, data }),
            None => {
                let names = Vec::from_iter(declared.iter().take(12).map(|event| format!("`{}`", event.name)));
                misfit(format!("the interface declares no event `{name}`; it has {}", names.join(", ")))
            }
            Some(Type::Unit) if data.as_map().is_some_and(Map::is_empty) => Ok(AgentEvent::new(name, ())),
            Some(holds) => match holds.mismatch(&data, ExtraFields::Refused) {
                Some(wrong) => misfit(format!("in the event `{name}`, `data{}` {}", wrong.path, wrong.cause)),
                None => Ok(AgentEvent { name, data: as_declared(data, holds) }),
            },
        }
    }
}

impl Context {
    /// The data of each event of this name that the tick has, but for those that a machine around the node has taken. That of an
    /// event without data is `true`.
    pub fn events<'a>(&'a mut self, name: &'a str) -> impl Iterator<Item = Value> + 'a {
        let (present, effects) = (self.mail.iter().flat_map(|mail| &mail.present), &mut self.effects);
        let named = present.enumerate().filter(move |(_, event)| event.name == name);
        named.filter(move |(position, _)| effects.events().read(*position)).map(|(_, event)| event.payload())
    }

    /// The first of [`events`](Self::events), or [`Value::Unit`].
    pub fn event(&mut self, name: &str) -> Value {
        self.events(name).next().unwrap_or_default()
    }

    /// Makes an event for this agent's next tick. It is undone as a write is; in a question it is an error.
    pub fn raise(&mut self, name: &str, data: impl Into<Value>) -> LeafResult<()> {
        self.may_change("the events")?;
        let event = self.compiled.admit_event(AgentEvent::new(name, data))?;
        if self.raised_events().nth(MOST_EVENTS - 1).is_some() {
            return Err(too_many(name));
        }
        self.spend_tick_bytes(event.data.bytes())?;
        self.note_effect(|_| Effect::Raise { name: event.name.clone(), data: event.data.clone() });
        let mail = self.mail.get_or_insert_default();
        let slot = match mail.slots.get(mail.used_slots) {
            Some(&slot) => slot,
            None => self.add_slot(Text::new())?,
        };
        let mail = self.mail.get_or_insert_default();
        mail.slots.extend((mail.used_slots == mail.slots.len()).then_some(slot));
        mail.used_slots += 1;
        self.effects.board.set(slot, event.to_value().into()).map_err(|_| too_many(name))
    }

    fn raised_events(&self) -> impl Iterator<Item = AgentEvent> {
        let slots = self.mail.iter().flat_map(|mail| &mail.slots[..mail.used_slots]);
        slots
            .map(|&slot| self.value(slot))
            .filter_map(|it| Some(AgentEvent::new(it.get("name")?.as_str()?, it.get("data").cloned())))
    }

    /// Moves the events that have been raised, and not undone, among those that wait.
    pub(crate) fn collect_raised(&mut self) {
        let raised = Vec::from_iter(self.raised_events());
        let Some(mail) = &mut self.mail else { return };
        for &slot in &mail.slots[..mem::take(&mut mail.used_slots)] {
            let _ = self.effects.board.set(slot, Value::Unit.into());
        }
        self.effects.board.commit();
        let (at, count) = (mail.raised, raised.len());
        mail.waiting.splice(at..at, raised);
        mail.raised += count;
    }

    /// For a blackboard that is about to be replaced.
    pub(crate) fn give_up_event_slots(&mut self) {
        self.collect_raised();
        self.mail.iter_mut().for_each(|mail| mail.slots.clear());
    }

    pub(crate) fn event_data(&self, position: usize) -> Value {
        self.mail
            .as_ref()
            .and_then(|mail| mail.present.get(position))
            .map(AgentEvent::payload)
            .unwrap_or_default()
    }
}

impl Agent {
    /// Gives the agent an event for its next tick.
    pub fn send(&mut self, event: AgentEvent) -> LeafResult<()> {
        if self.status != Status::Running && self.compiled.stops {
            return Err(format!("the event `{}` comes after the agent's tree has ended", event.name).into());
        }
        let event = self.successor.as_ref().unwrap_or(&self.compiled).admit_event(event)?;
        let mail = self.ctx.mail.get_or_insert_default();
        if mail.waiting.len() >= MOST_EVENTS {
            return Err(too_many(&event.name));
        }
        mail.waiting.push(event);
        Ok(())
    }

    /// All that the last tick has had.
    pub fn present_events(&self) -> &[AgentEvent] {
        self.ctx.mail.as_ref().map_or(&[], |mail| &mail.present)
    }

    /// The events that the last tick has got from outside.
    pub fn received_events(&self) -> &[AgentEvent] {
        self.ctx
            .mail
            .as_ref()
            .map_or(&[], |mail| &mail.present[mail.present_raised.min(mail.present.len())..])
    }

    /// Makes the events that wait those of the tick that begins.
    #[inline]
    pub(crate) fn deliver_events(&mut self) {
        if self.ctx.mail.is_some() || self.ctx.effects.uses_events() {
            let mail = self.ctx.mail.get_or_insert_default();
            mail.present.clear();
            mem::swap(&mut mail.present, &mut mail.waiting);
            mail.present_raised = mem::take(&mut mail.raised);
            // Halts may raise some while others are hidden, or on top of those that a host has sent.
            let refused = mail.present.drain(mail.present.len().min(MOST_EVENTS)..).next();
            self.watch.incidents.extend(refused.map(|event| (0, IncidentKind::Error(too_many(&event.name)))));
            let id = |event: &AgentEvent| {
                (0..).zip(&self.compiled.events).find(|it| it.1.name == event.name).map(|it| it.0)
            };
            self.ctx.effects.events().begin(mail.present.iter().map(id));
        }
    }

    /// Says what has become of the tick's events.
    #[cold]
    pub(crate) fn settle_events(&mut self) {
        let ctx = &mut self.ctx;
        let Some(mail) = ctx.mail.take() else { return };
        for (position, AgentEvent { name, data }) in mail.present.iter().enumerate() {
            let is_taken = ctx.effects.events().is_noticed(position);
            if !is_taken {
                self.watch.incidents.push((0, IncidentKind::EventNotTaken(name.clone())));
            }
            if ctx.tracing {
                let is_raised = position < mail.present_raised;
                ctx.record(0, Step::Arrived { name: name.clone(), data: data.clone(), is_raised, is_taken });
            }
        }
        ctx.mail = Some(mail);
    }
}
