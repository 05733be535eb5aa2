//! Drawing observations from an interface, with the values at which decisions are likely to change.

use arbitree_agent::types::{Bounds, ExtraFields, Field, Interface, Type};
use arbitree_agent::{AgentEvent, Value};
use arbitree_graph::JsonMap;
use arbitree_ir::model::ITEMS;
use arbitree_run::Dice;
use arbitree_testing::written;

/// A longer list seldom shows more, and slows every run.
const MOST_ITEMS: usize = 64;

pub(super) struct Drawing<'a> {
    /// Those that stand in the graph and its scripts.
    pub(super) numbers: &'a [f64],
    pub(super) texts: &'a [&'a str],
    pub(super) dice: &'a mut Dice,
}

impl Drawing<'_> {
    /// What a test would have under `observe`. A field without a type stays as the world has it.
    pub(super) fn observation(&mut self, interface: &Interface) -> JsonMap {
        let fields = if let Type::Record(record) = &interface.observation { &record.fields[..] } else { &[] };
        let fields = fields.iter().map(|field| (field.name.to_string(), &field.holds));
        let queries =
            interface.queries.iter().map(|query| (format!("{}(..)", query.result.name), &query.result.holds));
        let typed = fields.chain(queries).filter(|(_, holds)| **holds != Type::Any);
        typed.map(|(name, holds)| (name, written(&self.value(holds)))).collect()
    }

    /// Those of one tick.
    pub(super) fn events(&mut self, all: &[Field]) -> Vec<AgentEvent> {
        let count = self.pick(&[0, 0, 0, 1, 1, 1, 2, 3]);
        let event = |_| {
            let Field { name, holds, .. } = &all[self.dice.below(all.len())];
            let data = self.value(holds);
            let fits = data.is_finite() && holds.mismatch(&data, ExtraFields::Refused).is_none();
            AgentEvent::new(name.clone(), if fits { data } else { holds.example() })
        };
        (0..count).map(event).collect()
    }

    fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.dice.below(all.len())].clone()
    }

    fn number(&mut self, bounds: Bounds, step: f64) -> f64 {
        let [low, high] = bounds.unwrap_or([-100.0, 100.0]).map(|end| end.clamp(-1e300, 1e300));
        let number = match self.dice.below(8) {
            0 => self.pick(&[low, high, 0.0, -0.0]),
            1 | 2 => low + (high - low) * self.dice.unit(),
            3 if bounds.is_none() => self.pick(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300, -1e18]),
            _ => {
                self.pick(self.numbers) * self.pick(&[1.0, 1.0, 1.0, -1.0])
                    + self.pick(&[0.0, 0.0, step, -step])
            }
        };
        bounds.map_or(number, |[low, high]| number.max(low).min(high))
    }

    fn value(&mut self, holds: &Type) -> Value {
        match holds {
            Type::Unit => Value::Unit,
            Type::Bool => self.dice.chance(0.5).into(),
            Type::Int(bounds) => {
                (self.number(bounds.map(|[low, high]| [low.ceil(), high.floor()]), 1.0) as i64).into()
            }
            Type::Float(bounds) => self.number(*bounds, 0.01).into(),
            Type::Text => self.pick(self.texts).into(),
            Type::Choice(choice) if !choice.values.is_empty() => self.pick(&choice.values).into(),
            Type::Record(record) => {
                // A world may give fields that nobody has declared.
                let further = (record.field("undeclared").is_none() && self.dice.chance(0.1))
                    .then(|| ("undeclared".into(), true.into()));
                Value::map(
                    record.fields.iter().map(|it| (it.name.clone(), self.value(&it.holds))).chain(further),
                )
            }
            Type::List(item, most) => {
                let most = most.unwrap_or(ITEMS).min(MOST_ITEMS);
                let length = self.dice.below(most + 1);
                let length = self.pick(&[0, most.min(1), length, length, most]);
                Value::list(Vec::from_iter((0..length).map(|_| self.value(item))))
            }
            Type::Either(all) if !all.is_empty() => {
                let one = self.pick(all);
                self.value(&one)
            }
            Type::Any => {
                let one = self.pick(&[Type::Unit, Type::Bool, Type::Int(None), Type::Text]);
                self.value(&one)
            }
            Type::Choice(_) | Type::Either(_) => Value::Unit,
        }
    }
}
