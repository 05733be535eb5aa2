//! Making a run short, and its numbers round.

use arbitree_graph::{Json, JsonMap};
use arbitree_testing::written;

use super::Example;
use crate::goal::Goal;
use crate::limit::Deadline;
use crate::root::Root;

const MOST_TRIES: usize = 400;

/// The pointers to all parts of a value, each before its own parts.
fn pointers(json: &Json, own: String, found: &mut Vec<String>) {
    found.push(own.clone());
    match json {
        Json::Object(fields) => fields.iter().for_each(|(name, part)| {
            pointers(part, format!("{own}/{}", name.replace('~', "~0").replace('/', "~1")), found)
        }),
        Json::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| pointers(item, format!("{own}/{index}"), found))
        }
        _ => {}
    }
}

/// It tells 0 from -0.
fn text_of(json: &Json) -> String {
    json.to_string()
}

/// Values to try in the place of this one, the plainest first.
fn plainer(json: &Json) -> Vec<Json> {
    let rounded = |number: f64| {
        [1.0, 10.0, 100.0, 1e3, 1e6].into_iter().flat_map(move |scale| {
            [f64::round, f64::floor, f64::ceil].map(|round| round(number * scale) / scale + 0.0)
        })
    };
    match json {
        Json::Number(number) if number.is_f64() => [0.0, 1.0, -1.0, 10.0, 100.0]
            .into_iter()
            .chain(number.as_f64().into_iter().flat_map(rounded))
            .map(Json::from)
            .collect(),
        Json::Number(_) => [0, 1, -1, 2, 10, 100, 1_000].map(Json::from).into(),
        Json::String(text) if text.parse::<f64>().is_ok_and(|number| !number.is_finite()) => {
            [0.0, 1.0, -1.0, 100.0].map(Json::from).into()
        }
        Json::Array(items) => (0..items.len().min(3)).map(|length| items[..length].into()).collect(),
        _ => Vec::new(),
    }
}

impl Root<'_> {
    /// What the world shows this root at its start.
    fn first_observation(&self, seed: u64) -> Option<Json> {
        let world = self.setup.first_world(seed)?;
        let agent = (0..world.agents())
            .find(|&agent| arbitree_run::plan_of(self.setup, world.role(agent).as_deref()) == self.plan)?;
        Some(written(&self.setup.interface().plain(&*arbitree_agent::guarded(|| world.observe(agent)).ok()?)))
    }

    /// `None` unless the observations take the engine to the goal.
    pub(super) fn shortened(
        &self,
        goal: &Goal,
        mut ticks: Vec<JsonMap>,
        seed: u64,
        deadline: &Deadline,
    ) -> Option<Example> {
        let (mut sighting, mut tries) = (self.sighting(goal, &ticks, seed, deadline)?, 0);
        ticks.truncate(sighting.tick as usize + 1);
        let mut adopt = |ticks: &mut Vec<JsonMap>, mut tried: Vec<JsonMap>| {
            tries += 1;
            let Some(seen) =
                (tries <= MOST_TRIES).then(|| self.sighting(goal, &tried, seed, deadline)).flatten()
            else {
                return false;
            };
            tried.truncate(seen.tick as usize + 1);
            (*ticks, sighting) = (tried, seen);
            true
        };
        // The same observation throughout takes one line.
        if let [first, .., last] = &ticks[..] {
            let same = [first, last].map(|one| vec![one.clone(); ticks.len()]);
            same.into_iter().any(|tried| adopt(&mut ticks, tried));
        }
        for length in
            std::iter::successors(Some(ticks.len().next_power_of_two() / 2), |length| Some(length / 2))
                .take_while(|length| *length > 0)
        {
            let mut start = 0;
            while start + length < ticks.len() {
                let tried = [&ticks[..start], &ticks[start + length..]].concat();
                start += if adopt(&mut ticks, tried) { 0 } else { length };
            }
        }
        let (mut before, mut start) = (self.first_observation(seed).unwrap_or_default(), 0);
        while start < ticks.len() {
            let (mut own, mut indices) = (Json::from(ticks[start].clone()), Vec::new());
            pointers(&own, String::new(), &mut indices);
            for index in indices {
                let Some(value) = own.pointer(&index).cloned() else { continue };
                for plain in before
                    .pointer(&index)
                    .cloned()
                    .into_iter()
                    .chain(plainer(&value))
                    .take_while(|plain| *plain != value || text_of(plain) != text_of(&value))
                {
                    let mut changed = own.clone();
                    changed.pointer_mut(&index).into_iter().for_each(|part| part.clone_from(&plain));
                    let (mut tried, fields) =
                        (ticks.clone(), changed.as_object().cloned().unwrap_or_default());
                    tried
                        .iter_mut()
                        .skip(start)
                        .take_while(|tick| Some(&**tick) == own.as_object())
                        .for_each(|tick| tick.clone_from(&fields));
                    if adopt(&mut ticks, tried) {
                        own = changed;
                        break;
                    }
                }
            }
            start +=
                ticks.iter().skip(start).take_while(|tick| Some(*tick) == own.as_object()).count().max(1);
            before = own;
        }
        Some(Example { test: self.situation(&ticks, seed), sighting })
    }
}
