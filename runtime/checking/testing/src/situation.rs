//! The world of a test that says itself what is observed.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use arbitree_agent::types::Type;
use arbitree_agent::{AgentEvent, Observation, Value};
use arbitree_run::{Setup, Turn, World, WorldResult};

use arbitree_graph::{Logic, choose_from, to_value};

use crate::file::{Test, Tick};

#[derive(Clone)]
pub(crate) struct Situation {
    /// Each with the tick from which it holds. The first is of tick 0.
    pub(crate) observations: Arc<[(u64, Arc<dyn Observation>)]>,
    /// Each stretch of equal steps: its first tick, the time of that, and the step. Empty if the file's `dt` holds.
    pub(crate) times: Arc<[(u64, f64, f64)]>,
    /// Each list with the ticks in which it comes, which rise.
    pub(crate) events: Arc<[(Range<u64>, Vec<AgentEvent>)]>,
    pub(crate) role: Option<String>,
    pub(crate) tick: u64,
}

impl World for Situation {
    fn reset(&mut self, _: u64) -> WorldResult<()> {
        self.tick = 0;
        Ok(())
    }

    fn observe(&self, _: usize) -> WorldResult<Arc<dyn Observation>> {
        let index = self.observations.partition_point(|(from, _)| *from <= self.tick);
        Ok(self.observations[index - 1].1.clone())
    }

    fn events(&self, _: usize) -> Vec<AgentEvent> {
        let next = self.events.get(self.events.partition_point(|(ticks, _)| ticks.end <= self.tick));
        next.filter(|(ticks, _)| ticks.contains(&self.tick))
            .map(|(_, events)| events.clone())
            .unwrap_or_default()
    }

    fn step(&mut self, _: &mut Turn<'_>) -> WorldResult<()> {
        self.tick += 1;
        Ok(())
    }

    fn time(&self) -> Option<f64> {
        let (from, seconds, dt) =
            self.times[self.times.partition_point(|(from, ..)| *from <= self.tick).checked_sub(1)?];
        Some(seconds + (self.tick - from) as f64 * dt)
    }

    fn role(&self, _: usize) -> Option<Cow<'_, str>> {
        self.role.as_deref().map(Cow::Borrowed)
    }
}

/// The events of a tick. An error is a message and a fix.
pub(crate) fn events_of(tick: &Tick, setup: &Setup) -> Result<Vec<AgentEvent>, (String, String)> {
    let (list, compiled) = (Value::list(tick.events.iter().map(to_value)), &setup.plans[0].compiled);
    let shape = "write it as { \"name\": \"hit\", \"data\": 3 }";
    let events = AgentEvent::list_of(&list)
        .map_err(|wrong| (format!("{} is no event", wrong.brief(60)), shape.into()))?;
    let named =
        Vec::from_iter(setup.plans.iter().flat_map(|plan| &plan.compiled.events).map(|event| &*event.name));
    let is_in_a_script = |name: &str| {
        let (quoted, mut nodes) = (format!("{name:?}"), setup.plans.iter().flat_map(|plan| &plan.sources));
        setup.files.values().any(|text| text.contains(&quoted))
            || nodes.any(|it| {
                it.node.native.is_some()
                    || matches!(&it.node.logic, Logic::Expr(body) if body.contains(&quoted))
            })
    };
    let admit = |event: AgentEvent| match compiled.admit_event(event) {
        Ok(event) if named.contains(&&*event.name) || is_in_a_script(&event.name) => Ok(event),
        Ok(event) => Err((
            format!("nothing in the graph names the event `{}`", event.name),
            choose_from(&event.name, &named),
        )),
        Err(error) => Err((error.message().into(), "correct the event, or the interface".into())),
    };
    events.into_iter().map(admit).collect()
}

/// As [`Situation::times`] holds them.
pub(crate) fn times_of(test: &Test, dt: f64) -> Vec<(u64, f64, f64)> {
    let (mut times, mut tick) = (Vec::new(), 0);
    for each in test.ticks.iter().filter(|_| test.has_own_time()) {
        match (times.last(), each.dt) {
            (None, own) => times.push((0, test.start_time, own.unwrap_or(dt))),
            (Some(&(from, seconds, dt)), Some(own)) => {
                times.push((tick, seconds + (tick - 1 - from) as f64 * dt + own, own))
            }
            _ => {}
        }
        tick += each.repeat.unwrap_or(1);
    }
    times
}

/// Where a decimal belongs, by the type or by the value so far, a whole number becomes one. So do the texts
/// `inf`, `-inf` and `nan`, which JSON has no numbers for.
pub(crate) fn fitted(value: Value, holds: &Type, like: &Value) -> Value {
    let alternatives = if let Type::Either(all) = holds { &all[..] } else { std::slice::from_ref(holds) };
    let takes = |test: fn(&Type) -> bool| alternatives.iter().any(test);
    let is_decimal = (takes(|it| matches!(it, Type::Float(..))) || matches!(like, Value::Float(_)))
        && !takes(|it| matches!(it, Type::Int(..)));
    match &value {
        Value::Int(whole) if is_decimal => (*whole as f64).into(),
        Value::Text(text) if is_decimal => {
            text.parse::<f64>().ok().filter(|it| !it.is_finite()).map_or(value, Value::from)
        }
        Value::List(items) => {
            let item = alternatives
                .iter()
                .find_map(|it| if let Type::List(item, _) = it { Some(&**item) } else { None });
            let like = like.as_list().and_then(<[_]>::first).unwrap_or(&Value::Unit);
            Value::list(items.iter().map(|each| fitted(each.clone(), item.unwrap_or(&Type::Any), like)))
        }
        Value::Map(map) => Value::map(map.iter().map(|(name, part)| {
            let holds = alternatives.iter().find_map(|it| type_of_field(it, name));
            (
                name.clone(),
                fitted(part.clone(), holds.unwrap_or(&Type::Any), like.get(name).unwrap_or(&Value::Unit)),
            )
        })),
        _ => value,
    }
}

pub(crate) fn type_of_field<'a>(record: &'a Type, name: &str) -> Option<&'a Type> {
    let Type::Record(record) = record else { return None };
    record.fields.iter().find(|field| &*field.name == name).map(|field| &field.holds)
}
