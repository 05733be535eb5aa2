//! A test file as it is written.

use arbitree_graph::{Json, JsonMap, Problem, parse_json, whole_number};
use arbitree_run::{Ending, FlagKind};
use serde::{Deserialize, Serialize};

/// How the names of test files end.
pub const ENDING: &str = ".test.json";
const VERSION: u64 = 1;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestFile {
    #[serde(deserialize_with = "whole_number::required")]
    version: u64,
    /// From the test file's folder.
    pub graph: String,
    pub tests: Vec<Test>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Test {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub note: String,
    #[serde(skip_serializing_if = "is_default", deserialize_with = "whole_number::required")]
    pub seed: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub seeds: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub params: JsonMap,
    #[serde(skip_serializing_if = "is_default")]
    pub stubs: JsonMap,
    #[serde(skip_serializing_if = "is_default")]
    pub blackboard: JsonMap,
    /// `ctx.time` in its first tick.
    #[serde(skip_serializing_if = "is_default")]
    pub start_time: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub faults: Vec<String>,
    /// Flags that do not fail it.
    #[serde(skip_serializing_if = "is_default")]
    pub allow: Vec<FlagKind>,
    /// Rules that may still wait for their `then` when it ends.
    #[serde(skip_serializing_if = "is_default")]
    pub open_rules: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub outcome: Option<Ending>,
    #[serde(skip_serializing_if = "is_default")]
    pub success_rate: Option<f64>,
    #[serde(skip_serializing_if = "is_default", deserialize_with = "whole_number::optional")]
    pub max_ticks: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub ticks: Vec<Tick>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tick {
    #[serde(skip_serializing_if = "is_default")]
    pub observe: Option<JsonMap>,
    /// Each as `{"name", "data"}`.
    #[serde(skip_serializing_if = "is_default")]
    pub events: Vec<Json>,
    /// The seconds since the tick before, from here on.
    #[serde(skip_serializing_if = "is_default")]
    pub dt: Option<f64>,
    /// What native leaves answer from here on, in place of their stand-ins.
    #[serde(skip_serializing_if = "is_default")]
    pub natives: JsonMap,
    #[serde(skip_serializing_if = "is_default")]
    pub blackboard: JsonMap,
    #[serde(skip_serializing_if = "is_default")]
    pub expect: Option<String>,
    /// How many ticks it stands for, if not one.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "whole_number::optional")]
    pub repeat: Option<u64>,
}

impl TestFile {
    pub fn new(graph: &str, tests: Vec<Test>) -> Self {
        Self { version: VERSION, graph: graph.into(), tests }
    }

    pub fn parse(name: &str, text: &str) -> Result<Self, Box<Problem>> {
        let refuse = |error: serde_json::Error| {
            let message = error.to_string();
            let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
            let shape = "a test file is { \"version\": 1, \"graph\": \"FILE\", \"tests\": [ … ] }";
            let mut names = message.split('`').skip(1).step_by(2);
            let fix = match names.next().filter(|_| message.starts_with("unknown")) {
                Some(wrong) => arbitree_graph::choose_from(wrong, &Vec::from_iter(names)),
                None if message.starts_with("missing") => shape.into(),
                None if message.ends_with("expected a string") => {
                    "put it in quotes; seeds are a range such as \"0..50\"".into()
                }
                None => "correct the JSON there".into(),
            };
            let message = message.split(", expected one of").next().unwrap_or(message);
            Box::new(Problem::error(name, message, fix).at_line(error.line()))
        };
        let version = whole_number::of(&parse_json(name, text)?["version"]);
        match version.filter(|version| *version > VERSION) {
            Some(newer) => {
                let message = format!("it has version {newer}, which is newer than this Arbitree reads");
                Err(Problem::error(name, message, "use a later Arbitree").at_line(1).into())
            }
            None => serde_json::from_str(text).map_err(refuse),
        }
    }

    /// Each tick has a line of its own.
    pub fn to_text(&self) -> String {
        let tests = Vec::from_iter(self.tests.iter().map(Test::to_text)).join(",\n");
        format!(
            "{{\n  \"version\": {VERSION},\n  \"graph\": {},\n  \"tests\": [\n{tests}\n  ]\n}}\n",
            Json::from(&*self.graph)
        )
    }

    /// The text of a file with one more test. What is there stays as it is written.
    pub fn with_test(name: &str, text: &str, test: &Test) -> Result<String, Box<Problem>> {
        let mut file = Self::parse(name, text)?;
        let comma = if file.tests.is_empty() { "" } else { "," };
        file.tests.push(test.clone());
        let (before, after) = text.rsplit_once(']').unwrap_or_default();
        let added = format!("{}{comma}\n{}\n  ]{after}", before.trim_end(), test.to_text());
        Ok(Some(added)
            .filter(|added| Self::parse(name, added).is_ok_and(|read| read == file))
            .unwrap_or_else(|| file.to_text()))
    }
}

fn spaced(json: &Json) -> String {
    match json {
        Json::Object(entries) if !entries.is_empty() => {
            let entries =
                entries.iter().map(|(key, part)| format!("{}: {}", Json::from(&**key), spaced(part)));
            format!("{{ {} }}", Vec::from_iter(entries).join(", "))
        }
        Json::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(spaced)).join(", ")),
        _ => json.to_string(),
    }
}

impl Test {
    pub(crate) fn has_natives(&self) -> bool {
        self.ticks.iter().any(|tick| !tick.natives.is_empty())
    }

    /// Whether it has natives, times or events. Those need the test to stand in for the world.
    pub(crate) fn needs_situation(&self) -> bool {
        self.has_natives() || self.has_own_time() || self.ticks.iter().any(|tick| !tick.events.is_empty())
    }

    pub(crate) fn has_own_time(&self) -> bool {
        self.start_time != 0.0 || self.ticks.iter().any(|tick| tick.dt.is_some())
    }

    fn to_text(&self) -> String {
        let head = spaced(&serde_json::json!(Self { ticks: Vec::new(), ..self.clone() }));
        let ticks = Vec::from_iter(
            self.ticks.iter().map(|tick| format!("      {}", spaced(&serde_json::json!(tick)))),
        );
        match head.strip_suffix(" }").filter(|_| !ticks.is_empty()) {
            Some(head) => format!("    {head}, \"ticks\": [\n{}\n    ] }}", ticks.join(",\n")),
            None => format!("    {head}"),
        }
    }
}
