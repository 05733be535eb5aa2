//! A graph's rules, as its file has them.

use std::ops::Range;

use serde::Deserialize;

use crate::document::{Json, JsonMap};
use crate::problem::{Problem, choose_from};

const KEYS: [&str; 5] = ["always", "when", "then", "within", "note"];
const MOST_TICKS: u64 = 1_000_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub when: Option<String>,
    /// It is the file's `always` if there is no `when`.
    pub then: String,
    /// In ticks. For `seconds`, as many whole ticks of the file's `dt` as fit into those.
    pub within: u64,
    /// The `within`, if it is written in seconds.
    pub seconds: Option<f64>,
}

impl Rule {
    /// `field` is where the rule stands in `file`.
    pub fn read(file: &str, field: &str, name: &str, json: &Json, dt: f64) -> Result<Self, Box<Problem>> {
        let refuse = |key: &str, message: &str, fix: &str| {
            let problem = Problem::error(file, format!("the rule `{name}` {message}"), fix);
            Box::new(problem.in_field(format!("{field}/{key}")))
        };
        let shape = "write { \"always\": \"…\" }, or { \"when\": \"…\", \"then\": \"…\" }";
        let entries = json.as_object().ok_or_else(|| refuse("", "must be an object", shape))?;
        if let Some(key) = entries.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(refuse(key, &format!("has the unknown key `{key}`"), &choose_from(key, &KEYS)));
        }
        let text = |key: &str| {
            let wrong =
                |_| refuse(key, &format!("must have Rhai in quotes as its `{key}`"), "put it in quotes");
            entries.get(key).map(String::deserialize).transpose().map_err(wrong)
        };
        let seconds = entries.get("within").and_then(seconds_in);
        let of_seconds = seconds.map(|seconds| (seconds / dt + 1e-6) as u64);
        let within = of_seconds.or(entries.get("within").map_or(Some(0), Json::as_u64));
        let within = within.filter(|ticks| *ticks <= MOST_TICKS).ok_or_else(|| {
            refuse(
                "within",
                "has a wrong `within`",
                "give from 0 to 1,000,000 ticks, or seconds as in \"1.5 s\"",
            )
        })?;
        match (text("always")?, text("when")?, text("then")?) {
            (Some(then), None, None) if within == 0 && seconds.is_none() => {
                Ok(Self { when: None, then, within, seconds })
            }
            (None, when @ Some(_), Some(then)) => Ok(Self { when, then, within, seconds }),
            (Some(_), None, None) => Err(refuse(
                "within",
                "has `within` beside `always`",
                "write `when` and `then`, or leave `within` out",
            )),
            _ => Err(refuse("", "needs either `always`, or `when` and `then`", shape)),
        }
    }

    pub fn key_of_then(&self) -> &'static str {
        if self.when.is_some() { "then" } else { "always" }
    }
}

/// The number in `"1.5 s"`.
pub fn seconds_in(within: &Json) -> Option<f64> {
    within
        .as_str()?
        .trim()
        .strip_suffix('s')?
        .trim()
        .parse()
        .ok()
        .filter(|seconds| (0.0..1e9).contains(seconds))
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.when, self.within) {
            (None, _) => write!(f, "always {}", self.then),
            (Some(when), _) if let Some(seconds) = self.seconds => {
                write!(f, "when {when}, then within {seconds} s: {}", self.then)
            }
            (Some(when), 0) => write!(f, "when {when}, then {}", self.then),
            (Some(when), ticks) => write!(
                f,
                "when {when}, then within {}: {}",
                crate::display::counted(ticks as usize, "tick"),
                self.then
            ),
        }
    }
}

/// Where an expression names nodes, in `active("…")` and `status("…")`.
pub fn named_nodes(expression: &str) -> Vec<Range<usize>> {
    let calls = ["active", "status"].into_iter().flat_map(|function| expression.match_indices(function));
    let argument = |(at, function): (usize, &str)| {
        let rest = expression[at + function.len()..]
            .trim_start()
            .strip_prefix('(')?
            .trim_start()
            .strip_prefix('"')?;
        let (start, length) = (expression.len() - rest.len(), rest.find('"')?);
        let is_whole = rest[length + 1..].trim_start().starts_with(')') && !rest[..length].contains('\\');
        let is_own =
            !expression[..at].ends_with(|before: char| before.is_alphanumeric() || "_.".contains(before));
        (is_whole && is_own).then_some(start..start + length)
    };
    let mut found = Vec::from_iter(calls.filter_map(argument));
    found.sort_by_key(|range| range.start);
    found
}

/// The Rhai of each part of each rule, and of each assumption.
pub fn texts_of_claims(document: &crate::Document) -> impl Iterator<Item = &str> {
    let of_rules = document.rules.values().filter_map(Json::as_object).flat_map(|rule| rule.values());
    of_rules.chain(document.assumptions.values()).filter_map(Json::as_str)
}

pub(crate) fn rename_node(rules: &mut JsonMap, old: &str, new: &str) {
    let parts = rules.values_mut().filter_map(Json::as_object_mut).flat_map(JsonMap::values_mut);
    for text in parts.filter_map(|part| if let Json::String(text) = part { Some(text) } else { None }) {
        for range in named_nodes(text).into_iter().rev() {
            let key =
                Vec::from_iter(text[range.clone()].split('/').map(|id| if id == old { new } else { id }))
                    .join("/");
            text.replace_range(range, &key.replace('\\', "\\\\").replace('"', "\\\""));
        }
    }
}
