//! What a simulator answers.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use arbitree_agent::{AgentEvent, Text, Value};
use arbitree_graph::{choose_from, nearest};

use crate::json;
use crate::world::{Metrics, WorldOutcome};

const KEYS: [&str; 13] = [
    "observations",
    "events",
    "outcome",
    "metrics",
    "drawing",
    "positions",
    "refusals",
    "added",
    "removed",
    "roles",
    "features",
    "interface",
    "takes",
];

#[derive(Default)]
pub(super) struct Answer {
    pub(super) observations: Vec<Arc<Value>>,
    /// By agent.
    pub(super) events: Vec<Vec<AgentEvent>>,
    pub(super) outcome: Option<WorldOutcome>,
    pub(super) added: Vec<(usize, Option<Text>)>,
    pub(super) removed: Vec<usize>,
    /// The whole answer.
    all: Value,
}

/// The error is the rest of a sentence that starts with the simulator.
pub(super) fn object(line: &str) -> Result<Value, String> {
    let not_json = |cause: &str| {
        let start = Value::from(line).brief(120);
        format!("printed {start}, which is no JSON object{cause}. Other text belongs on its standard error")
    };
    let all = json::parse(line).map_err(|cause| {
        not_json(&if line.starts_with('{') { format!(" ({cause})") } else { String::new() })
    })?;
    all.as_map().ok_or_else(|| not_json(""))?;
    match all.get("error").filter(|error| !error.is_unit()) {
        Some(error) => {
            Err(format!("has failed: {}", error.as_str().map_or_else(|| error.brief(500), Into::into)))
        }
        None => Ok(all),
    }
}

/// The error is what the answer has under this key.
fn list_of<'a, T>(
    all: &'a Value,
    key: &str,
    read: impl Fn(&Value) -> Option<T>,
) -> Result<Vec<T>, &'a Value> {
    match all.get(key).filter(|found| !found.is_unit()) {
        Some(found) => found.as_list().and_then(|items| items.iter().map(read).collect()).ok_or(found),
        None => Ok(Vec::new()),
    }
}

impl Answer {
    pub(super) fn parse(line: &str) -> Result<Self, String> {
        let all = object(line)?;
        let wrong = |key: &str, expected: &str, found: &Value| {
            format!("gave {} as `{key}`, which must be {expected}", found.brief(60))
        };
        // Other keys are ignored, but a run that loses one of these would look healthy.
        let unknown =
            || all.as_map().into_iter().flatten().map(|entry| entry.0).filter(|key| !KEYS.contains(&&***key));
        for meant in
            ["outcome", "metrics", "refusals", "events"].into_iter().filter(|key| all.get(key).is_none())
        {
            if let Some(key) = unknown().find(|key| nearest(key, [meant]).is_some()) {
                return Err(format!("answered with `{key}`; did you mean `{meant}`?"));
            }
        }
        let outcome = match all.get("outcome").unwrap_or(&Value::Unit) {
            Value::Unit => None,
            found if found.as_str() == Some("success") => Some(WorldOutcome::Success),
            found if found.as_str() == Some("failure") => Some(WorldOutcome::Failure),
            found => return Err(wrong("outcome", "\"success\", \"failure\" or null", found)),
        };
        let observations = match all.get("observations") {
            Some(Value::List(all)) => all.iter().cloned().map(Arc::new).collect(),
            Some(found) => return Err(wrong("observations", "a list with an item for each agent", found)),
            None if outcome.is_some() => Vec::new(),
            None => {
                let hint =
                    unknown().next().map(|key| format!(", but with `{key}`: {}", choose_from(key, &KEYS)));
                return Err(format!("answered without `observations`{}", hint.unwrap_or_default()));
            }
        };
        if let Some(found) = all.get("metrics").filter(|found| !found.is_unit() && found.as_map().is_none()) {
            return Err(wrong("metrics", "an object", found));
        }
        let number = |found: &Value| usize::try_from(found.as_int()?).ok();
        let joining = |found: &Value| {
            Some((number(found.get("agent")?)?, found.get("role").and_then(Value::as_str).map(Text::from)))
        };
        let added = list_of(&all, "added", joining)
            .map_err(|found| wrong("added", "a list such as [{\"agent\": 2, \"role\": \"guard\"}]", found))?;
        let removed = list_of(&all, "removed", number)
            .map_err(|found| wrong("removed", "a list of agents' numbers", found))?;
        let events = list_of(&all, "events", |found| AgentEvent::list_of(found).ok()).map_err(|found| {
            wrong("events", "a list for each agent, such as [[{\"name\": \"hit\", \"data\": 3}]]", found)
        })?;
        Ok(Self { events, observations, outcome, added, removed, all })
    }

    pub(super) fn part(&self, key: &str) -> &Value {
        self.all.get(key).unwrap_or(&Value::Unit)
    }

    pub(super) fn items(&self, key: &str) -> &[Value] {
        self.part(key).as_list().unwrap_or_default()
    }

    pub(super) fn figures(&self, key: &str) -> Metrics {
        self.part(key)
            .as_map()
            .into_iter()
            .flatten()
            .map(|(name, value): (&Text, _)| (name.to_string().into(), value.clone()))
            .collect()
    }

    /// The same for answers with the same observations, events and outcome.
    pub(super) fn fingerprint(&self) -> u64 {
        fn add(value: &Value, hasher: &mut DefaultHasher) {
            std::mem::discriminant(value).hash(hasher);
            match value {
                Value::Unit => {}
                Value::Bool(flag) => flag.hash(hasher),
                Value::Int(whole) => whole.hash(hasher),
                Value::Float(number) => number.to_bits().hash(hasher),
                Value::Text(text) => text.hash(hasher),
                Value::List(items) => items.iter().for_each(|item| add(item, hasher)),
                Value::Map(map) => map.values().for_each(|part| add(part, hasher)),
            }
        }
        let mut hasher = DefaultHasher::new();
        ["observations", "outcome"].into_iter().for_each(|key| add(self.part(key), &mut hasher));
        Some(self.part("events"))
            .filter(|_| !self.events.is_empty())
            .into_iter()
            .for_each(|events| add(events, &mut hasher));
        hasher.finish()
    }
}
