//! An observation with some of its parts replaced.

use std::any::Any;
use std::sync::Arc;

use arbitree_agent::{Map, Observation, Value};

use crate::json::text_of;

pub(crate) struct Overlay {
    base: Arc<dyn Observation>,
    parts: Map,
}

/// How the answer of a query is named among the fields: `path([1,2])`.
pub fn key_of_query(name: &str, arguments: &[Value]) -> String {
    format!("{name}({})", Vec::from_iter(arguments.iter().map(text_of)).join(","))
}

impl Observation for Overlay {
    fn field(&self, name: &str) -> Option<Value> {
        self.parts.get(name).cloned().or_else(|| self.base.field(name))
    }

    fn query(&self, name: &str, arguments: &[Value]) -> Result<Value, String> {
        let answer =
            self.parts.get(&*key_of_query(name, arguments)).or(self.parts.get(&*format!("{name}(..)")));
        answer.map_or_else(|| self.base.query(name, arguments), |answer| Ok(answer.clone()))
    }
}

/// Plain data stays plain.
pub fn overlaid(base: &Arc<dyn Observation>, parts: Map) -> Arc<dyn Observation> {
    match (&**base as &dyn Any).downcast_ref::<Value>() {
        Some(plain) => {
            let mut fields = plain.as_map().cloned().unwrap_or_default();
            fields.extend(parts);
            Arc::new(Value::from(fields))
        }
        None => Arc::new(Overlay { base: base.clone(), parts }),
    }
}
