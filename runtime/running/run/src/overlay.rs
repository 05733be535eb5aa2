//! An observation with some of its parts replaced.

use std::any::Any;
use std::sync::Arc;

use arbitree_agent::answers::{Given, NativeAnswer};
use arbitree_agent::{Map, Observation, Value};

use crate::json::text_of;

pub(crate) struct Overlay {
    base: Arc<dyn Observation>,
    /// Fields, and the answers of queries.
    parts: Map,
    /// All its fields, if the base has them as one value and some are replaced.
    plain: Option<Value>,
    natives: Option<Vec<NativeAnswer>>,
}

/// How the answer of a query is named among the fields: `path([1,2])`.
pub fn key_of_query(name: &str, arguments: &[Value]) -> String {
    format!("{name}({})", Vec::from_iter(arguments.iter().map(text_of)).join(","))
}

fn is_of_query(key: &str) -> bool {
    key.ends_with(')') && key.contains('(') && !key.contains(" (")
}

impl Observation for Overlay {
    fn field(&self, name: &str) -> Option<Value> {
        match &self.plain {
            Some(plain) => plain.field(name),
            None => self.parts.get(name).cloned().or_else(|| self.base.field(name)),
        }
    }

    fn query(&self, name: &str, arguments: &[Value]) -> Result<Value, String> {
        if self.parts.is_empty() {
            return self.base.query(name, arguments);
        }
        let answer =
            self.parts.get(&key_of_query(name, arguments)).or(self.parts.get(&format!("{name}(..)")));
        answer.map_or_else(|| self.base.query(name, arguments), |answer| Ok(answer.clone()))
    }

    fn plain(&self) -> Option<&Value> {
        self.plain.as_ref().or_else(|| self.base.plain())
    }

    fn natives(&self) -> Option<Given<'_>> {
        let own = self.natives.as_deref().map(|answers| Given { answers, are_all: false });
        own.or_else(|| self.base.natives())
    }
}

/// `base`, which is plain data, with other fields.
pub(crate) fn with_plain(base: Arc<dyn Observation>, plain: Value) -> Arc<dyn Observation> {
    if (&*base as &dyn Any).is::<Value>() {
        return Arc::new(plain);
    }
    Arc::new(Overlay { base, parts: Map::new(), plain: Some(plain), natives: None })
}

/// Plain data stays plain.
pub fn overlaid(base: &Arc<dyn Observation>, parts: Map) -> Arc<dyn Observation> {
    let Some(plain) = base.plain() else {
        return Arc::new(Overlay { base: base.clone(), parts, plain: None, natives: None });
    };
    let (answers, given): (Map, Map) = parts.into_iter().partition(|(key, _)| is_of_query(key));
    let mut fields = plain.as_map().cloned().unwrap_or_default();
    fields.extend(given);
    if answers.is_empty() {
        return with_plain(base.clone(), fields.into());
    }
    Arc::new(Overlay { base: base.clone(), parts: answers, plain: Some(fields.into()), natives: None })
}

/// `base`, in which native leaves give these answers in place of their stand-ins'.
pub fn with_natives(base: &Arc<dyn Observation>, natives: Vec<NativeAnswer>) -> Arc<dyn Observation> {
    Arc::new(Overlay { base: base.clone(), parts: Map::new(), plain: None, natives: Some(natives) })
}
