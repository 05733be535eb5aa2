//! Faults of observations.

use std::collections::VecDeque;
use std::sync::Arc;

use arbitree_agent::{Map, Observation, Value};

use crate::dice::Dice;
use crate::fault::{Fault, FaultKind};
use crate::overlay::overlaid;

const STALE_TICKS: f64 = 5.0;
const NOISE: f64 = 0.1;

/// What one agent's faulty fields have been.
#[derive(Clone, Default)]
pub(crate) struct Sensors {
    /// By fault.
    earlier: Vec<VecDeque<Value>>,
    /// What the agent gets in this tick, if that is not what the world gives.
    pub(crate) altered: Option<Arc<dyn Observation>>,
    /// By fault: it has changed a value in some tick.
    pub(crate) have_counted: Vec<bool>,
}

fn each_number(value: &Value, change: &mut impl FnMut(&Value) -> Value) -> Value {
    match value {
        Value::Int(_) | Value::Float(_) => change(value),
        Value::List(items) => Value::list(items.iter().map(|item| each_number(item, change))),
        Value::Map(map) => Value::map(map.iter().map(|(key, part)| (key.clone(), each_number(part, change)))),
        other => other.clone(),
    }
}

pub(crate) fn part_of(observation: &dyn Observation, path: &str) -> Option<Value> {
    let mut names = path.split('.');
    names
        .next()
        .and_then(|first| observation.field(first))
        .and_then(|field| names.try_fold(field, |part, name| part.get(name).cloned()))
}

fn replaced(whole: &Value, path: &[&str], new: Value) -> Value {
    let (Some((name, rest)), Some(mut map)) = (path.split_first(), whole.as_map().cloned()) else {
        return new;
    };
    let part = replaced(whole.get(name).unwrap_or(&Value::Unit), rest, new);
    map.insert((*name).into(), part);
    map.into()
}

impl Sensors {
    pub(crate) fn observe(&mut self, truth: &Arc<dyn Observation>, faults: &[Fault], tick: u64, dice: &Dice) {
        self.earlier.resize(faults.len(), VecDeque::new());
        self.have_counted.resize(faults.len(), false);
        self.altered = None;
        for (index, fault) in faults.iter().enumerate() {
            let seen = self.altered.as_ref().unwrap_or(truth);
            let Some((path, value)) = fault.field().and_then(|path| Some((path, part_of(&**seen, path)?)))
            else {
                continue;
            };
            let (earlier, is_active) = (&mut self.earlier[index], fault.is_active(tick));
            let kept = if fault.kind == FaultKind::Stale {
                fault.amount().unwrap_or(STALE_TICKS) as usize + 1
            } else {
                1
            };
            if fault.kind != FaultKind::Stuck || !is_active || earlier.is_empty() {
                earlier.push_back(value.clone());
                earlier.drain(..earlier.len().saturating_sub(kept));
            }
            let mut dice = dice.fork(tick).fork(index as u64);
            let mut noisy = |number: &Value| {
                let normal =
                    (-2.0 * (1.0 - dice.unit()).ln()).sqrt() * (std::f64::consts::TAU * dice.unit()).cos();
                let sum = number.as_float().unwrap_or_default() + normal * fault.amount().unwrap_or(NOISE);
                if matches!(number, Value::Int(_)) { Value::Int(sum.round() as i64) } else { sum.into() }
            };
            let new = match fault.kind {
                _ if !is_active => continue,
                FaultKind::Stale | FaultKind::Stuck => earlier[0].clone(),
                FaultKind::Noisy => each_number(&value, &mut noisy),
                FaultKind::Nan => each_number(&value, &mut |_| f64::NAN.into()),
                _ => Value::Unit,
            };
            self.have_counted[index] |= new != value;
            let names = Vec::from_iter(path.split('.'));
            let field = replaced(&seen.field(names[0]).unwrap_or_default(), &names[1..], new);
            self.altered = Some(overlaid(seen, Map::from([(names[0].into(), field)])));
        }
    }
}
