//! A value as its differences from an earlier one.

use arbitree_agent::Value;
use serde::{Deserialize, Serialize};

/// The parts of the earlier value are counted depth first. Each part that is replaced has how many were passed since the last.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Patch(Vec<usize>, Vec<Value>);

impl Patch {
    pub(super) fn between(earlier: Option<&Value>, value: &Value) -> Self {
        let Some(earlier) = earlier else { return Self(vec![0], vec![value.clone()]) };
        let mut patch = Self::default();
        patch.compare(earlier, value, &mut 0);
        patch
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn compare(&mut self, earlier: &Value, value: &Value, passed: &mut usize) {
        match (earlier, value) {
            (Value::List(these), Value::List(those)) if these.len() == those.len() => {
                *passed += 1;
                these.iter().zip(those.iter()).for_each(|(one, other)| self.compare(one, other, passed));
            }
            (Value::Map(these), Value::Map(those)) if these.keys().eq(those.keys()) => {
                *passed += 1;
                these.values().zip(those.values()).for_each(|(one, other)| self.compare(one, other, passed));
            }
            _ if earlier.is_identical(value) => *passed += 1,
            _ => {
                self.0.push(std::mem::take(passed));
                self.1.push(value.clone());
            }
        }
    }

    pub(super) fn apply(mut self, earlier: &Value) -> Value {
        self.0.reverse();
        self.1.reverse();
        self.patched(earlier)
    }

    fn patched(&mut self, earlier: &Value) -> Value {
        match self.0.last_mut() {
            None => return earlier.clone(),
            Some(0) => return self.0.pop().and(self.1.pop()).unwrap_or_default(),
            Some(left) => *left -= 1,
        }
        match earlier {
            Value::List(items) => Value::list(items.iter().map(|item| self.patched(item))),
            Value::Map(map) => Value::map(map.iter().map(|(key, part)| (key.clone(), self.patched(part)))),
            _ => earlier.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_value_follows_from_every_other() {
        let values = [
            json!(null),
            json!(0.0),
            json!(-0.0),
            json!(0),
            json!([]),
            json!([1, [2, 3], 4]),
            json!([1, [2], 5]),
            json!([1, [2, 6], 4]),
            json!({ "a": [1, { "b": 2 }], "c": 3 }),
            json!({ "a": [1, { "d": 2 }], "c": 4 }),
            json!({ "a": [1, { "b": 7 }], "c": null }),
        ];
        let values = Vec::from_iter(values.iter().map(arbitree_graph::to_value).chain([f64::NAN.into()]));
        for earlier in &values {
            assert!(Patch::between(Some(earlier), earlier).is_empty());
            for value in &values {
                for known in [None, Some(earlier)] {
                    assert!(
                        Patch::between(known, value).apply(earlier).is_identical(value),
                        "{earlier} to {value}"
                    );
                }
            }
        }
    }
}
