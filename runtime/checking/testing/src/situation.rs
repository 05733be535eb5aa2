//! The world of a test that says itself what is observed.

use std::borrow::Cow;
use std::sync::Arc;

use arbitree_agent::types::Type;
use arbitree_agent::{Observation, Value};
use arbitree_run::{Turn, World, WorldResult};

#[derive(Clone)]
pub(crate) struct Situation {
    /// Each with the tick from which it holds. The first is of tick 0.
    pub(crate) observations: Arc<[(u64, Arc<dyn Observation>)]>,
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

    fn step(&mut self, _: &mut Turn<'_>) -> WorldResult<()> {
        self.tick += 1;
        Ok(())
    }

    fn role(&self, _: usize) -> Option<Cow<'_, str>> {
        self.role.as_deref().map(Cow::Borrowed)
    }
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
