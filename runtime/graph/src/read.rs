//! From JSON text to a document. What cannot be kept whole is a problem, so that a save loses nothing.

use std::collections::HashSet;
use std::sync::Arc;

use arbitree_core::Ended;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::document::{Child, Direction, Document, Id, Json, JsonMap, Logic, Node, OnFinish, WorldSettings};
use crate::kinds::{KINDS, Kind};
use crate::limits::{FORMAT_VERSION, MOST_NODES};
use crate::locate::{self, offset};
use crate::problem::{Problem, choose_from};
use crate::text::Lines;
use crate::transition::Transition;

const TOP_KEYS: [&str; 16] = [
    "$schema",
    "version",
    "world",
    "interface",
    "root",
    "roles",
    "on_finish",
    "blackboard",
    "team",
    "nodes",
    "rules",
    "assumptions",
    "direction",
    "layout",
    "frames",
    "xml",
];
const WORLD_KEYS: [&str; 6] = ["type", "script", "command", "timeout", "dt", "params"];
const OPTION_KEYS: [&str; 9] = [
    "node",
    "interruptible",
    "last_resort",
    "weight",
    "when",
    "start_when",
    "estimator",
    "transitions",
    "final",
];
const TRANSITION_KEYS: [&str; 6] = ["to", "on", "when", "after", "ended", "data_to"];

/// As much of a file as could be read.
#[derive(Debug, Default)]
pub(crate) struct Reading {
    pub(crate) document: Option<Document>,
    pub(crate) problems: Vec<Problem>,
    /// Nodes that are in the file but could not be read. Links to them are not reported again.
    pub(crate) unread: HashSet<Id>,
}

pub(crate) fn read(file: &str, text: &str) -> Reading {
    let mut parser =
        Parser { file, text, lines: None, node: None, is_version_1: false, reading: Reading::default() };
    match serde_json::from_str::<&RawValue>(text) {
        Ok(top) => parser.reading.document = parser.document(top),
        Err(error) => parser.reading.problems.push(graph_syntax_problem(file, text, &error)),
    }
    parser.reading
}

/// Reads any of Arbitree's other JSON files, with the same words for a slip as a graph gets.
pub fn parse_json(file: &str, text: &str) -> Result<Json, Box<Problem>> {
    serde_json::from_str(text).map_err(|error| syntax_problem(file, text, &error).into())
}

fn graph_syntax_problem(file: &str, text: &str, error: &serde_json::Error) -> Problem {
    if text.trim().is_empty() {
        return Problem::error(file, "the file is empty", "a graph needs `version`, `root` and `nodes`")
            .at_line(1);
    }
    if text.trim_start().starts_with('<') && !text.starts_with("<<<") {
        return Problem::error(file, "this is XML, not a graph", "make one of it with `arbitree import`")
            .at_line(1);
    }
    syntax_problem(file, text, error)
}

fn syntax_problem(file: &str, text: &str, error: &serde_json::Error) -> Problem {
    if let Some(problem) = crate::versions::conflict_marks(file, text) {
        return problem;
    }
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let (before, after) =
        text.split_at(text.floor_char_boundary(line_start + error.column().saturating_sub(1)));
    let (message, fix) = if after.starts_with("//") || after.starts_with("/*") || after.starts_with('#') {
        ("JSON has no comments".into(), "remove the comment, or put it in a `note`")
    } else if after.starts_with([']', '}']) && before.trim_end().ends_with(',') {
        ("JSON allows no trailing comma".into(), "remove the comma before the closing bracket")
    } else {
        let cause = error.to_string();
        let cause = cause.split(" at line").next().unwrap_or_default();
        (
            format!("not valid JSON at column {}: {cause}", error.column()),
            "look for a missing comma, quote or bracket there or just before",
        )
    };
    Problem::error(file, message, fix).at_line(error.line().max(1))
}

struct Parser<'a> {
    file: &'a str,
    text: &'a str,
    lines: Option<Lines>,
    /// The node being read.
    node: Option<Id>,
    /// There an option is not interruptible unless it says so, and `when` is only asked to start it.
    is_version_1: bool,
    reading: Reading,
}

impl<'a> Parser<'a> {
    fn report(&mut self, at: &RawValue, message: impl Into<String>, fix: impl Into<String>) {
        let line = self.lines.get_or_insert_with(|| Lines::of(self.text)).line_at(offset(self.text, at));
        let problem =
            Problem { node: self.node.clone(), ..Problem::error(self.file, message, fix).at_line(line) };
        self.reading.problems.push(problem);
    }

    fn expected(&mut self, raw: &RawValue, key: &str, what: &str) {
        let found: String = raw.get().chars().take_while(|&character| character != '\n').take(40).collect();
        self.report(raw, format!("`{key}` must be {what}, but is {found}"), format!("make it {what}"));
    }

    fn value<T: DeserializeOwned>(&mut self, raw: &RawValue, key: &str, what: &str) -> Option<T> {
        match serde_json::from_str(raw.get()) {
            Ok(value) => return Some(value),
            Err(error) if error.is_data() => self.expected(raw, key, what),
            Err(error) => {
                let cause = error.to_string();
                let cause = cause.split(" at line").next().unwrap_or_default();
                self.report(
                    raw,
                    format!("`{key}` cannot be read: {cause}"),
                    "make the value smaller or less deeply nested",
                );
            }
        }
        None
    }

    fn text(&mut self, raw: &RawValue, key: &str) -> Option<String> {
        self.value(raw, key, "a string")
    }

    fn id(&mut self, raw: &RawValue, key: &str) -> Option<Id> {
        self.value(raw, key, "a node's id")
    }

    fn flag(&mut self, raw: &RawValue, key: &str) -> bool {
        self.value(raw, key, "true or false").unwrap_or(false)
    }

    fn choice<T: Copy + Default, const N: usize>(
        &mut self,
        raw: &RawValue,
        key: &str,
        choices: [(&str, T); N],
    ) -> T {
        let name = serde_json::from_str::<String>(raw.get()).unwrap_or_default();
        choices.iter().find(|choice| choice.0 == name).map_or_else(
            || {
                let names = choices.map(|(name, _)| format!("\"{name}\""));
                self.expected(raw, key, &format!("{} or {}", names[..N - 1].join(", "), names[N - 1]));
                T::default()
            },
            |choice| choice.1,
        )
    }

    /// An object's entries. A key that comes again is reported and left out.
    fn object(&mut self, raw: &'a RawValue, key: &str) -> Vec<(String, &'a RawValue)> {
        let Some(mut entries) = locate::entries(raw) else {
            self.expected(raw, key, "an object");
            return Vec::new();
        };
        let mut seen = HashSet::with_capacity(entries.len());
        let mut are_first =
            Vec::from_iter(entries.iter().map(|(name, _)| seen.insert(name.as_str()))).into_iter();
        entries.retain(|(name, value)| {
            let first = are_first.next() == Some(true);
            if !first && key == "nodes" {
                self.node = Some(name.as_str().into());
                self.report(value, format!("duplicate id `{name}`"), "rename or remove one of the two nodes");
                self.node = None;
            } else if !first {
                self.report(value, format!("duplicate key `{name}`"), "remove one of the two");
            }
            first
        });
        entries
    }

    fn json_map(&mut self, raw: &'a RawValue, key: &str) -> JsonMap {
        self.object(raw, key)
            .into_iter()
            .filter_map(|(name, raw)| Some((name.clone(), self.value(raw, &name, "JSON")?)))
            .collect()
    }

    /// Any JSON. A key that comes twice in one of its objects is reported, as a save would lose the first.
    fn unique(&mut self, raw: &'a RawValue, key: &str) -> Option<Json> {
        let value: Json = self.value(raw, key, "JSON")?;
        if value.is_object() {
            for (key, part) in self.object(raw, key) {
                self.unique(part, &key);
            }
        }
        Some(value)
    }

    fn unknown(&mut self, raw: &RawValue, key: &str, known: &[&str]) {
        self.report(raw, format!("unknown setting `{key}`"), choose_from(key, known));
    }

    fn document(&mut self, top: &'a RawValue) -> Option<Document> {
        if !top.get().starts_with('{') {
            self.report(
                top,
                "the file is not a graph",
                "a graph is an object with `version`, `root` and `nodes`",
            );
            return None;
        }
        let entries = self.object(top, "the file");
        let find = |key: &str| entries.iter().find(|entry| entry.0 == key).map(|entry| entry.1);
        // A newer file may be wrong by this version's rules in any number of ways; one message will do.
        if find("version").is_some_and(|raw| !self.is_readable_version(raw)) {
            return None;
        }
        for (key, example) in [("version", "2"), ("root", "\"the id of a node\""), ("nodes", "{}")] {
            if find(key).is_none() {
                self.report(top, format!("`{key}` is missing"), format!("add \"{key}\": {example}"));
            }
        }
        let mut document = Document::default();
        for (key, raw) in &entries {
            match key.as_str() {
                "version" => {}
                "$schema" => document.schema = self.text(raw, key),
                "world" => document.world = Some(self.world(raw)),
                "root" => document.root = self.value(raw, key, "a node's id").flatten(),
                "roles" => {
                    document.roles = self
                        .object(raw, key)
                        .into_iter()
                        .filter_map(|(role, raw)| Some((role, self.id(raw, key)?)))
                        .collect()
                }
                "on_finish" => {
                    document.on_finish =
                        self.choice(raw, key, [("stop", OnFinish::Stop), ("restart", OnFinish::Restart)])
                }
                "direction" => {
                    document.direction =
                        self.choice(raw, key, [("right", Direction::Right), ("down", Direction::Down)])
                }
                "interface" => document.interface = self.unique(raw, key),
                "xml" => document.xml = self.value(raw, key, "JSON"),
                "blackboard" => document.blackboard = self.json_map(raw, key),
                "team" => document.team = self.team(raw),
                "rules" => document.rules = self.json_map(raw, key),
                "assumptions" => document.assumptions = self.json_map(raw, key),
                "nodes" => self.nodes(raw, &mut document)?,
                "layout" => {
                    for (id, raw) in self.object(raw, key) {
                        document.layout.extend(
                            self.value(raw, &id, "a position, [x, y]").map(|position| (id.into(), position)),
                        );
                    }
                }
                "frames" => {
                    for (title, raw) in self.object(raw, key) {
                        document
                            .frames
                            .extend(self.value(raw, &title, "an array of ids").map(|ids| (title, ids)));
                    }
                }
                _ => self.unknown(raw, key, &TOP_KEYS),
            }
        }
        Some(document)
    }

    fn is_readable_version(&mut self, raw: &RawValue) -> bool {
        match serde_json::from_str::<f64>(raw.get()) {
            Ok(version) if version > FORMAT_VERSION as f64 => {
                let message = format!(
                    "the file has version {version}, which is newer than this Arbitree reads ({FORMAT_VERSION})"
                );
                self.report(raw, message, "open it with a newer Arbitree");
                return false;
            }
            Ok(1.0) => self.is_version_1 = true,
            Ok(2.0) => {}
            _ => self.expected(raw, "version", "the number 2"),
        }
        true
    }

    fn team(&mut self, raw: &'a RawValue) -> crate::Team {
        let mut team = crate::Team::default();
        for (key, raw) in self.object(raw, "team") {
            match key.as_str() {
                "by" => team.by = self.text(raw, &key),
                "keys" => {
                    for (key, raw) in self.object(raw, &key) {
                        let combine = self.choice(raw, &key, crate::Combine::ALL.map(|it| (it.name(), it)));
                        team.keys.insert(key.trim_start_matches('@').into(), combine);
                    }
                }
                _ => self.unknown(raw, &key, &["by", "keys"]),
            }
        }
        team
    }

    fn world(&mut self, raw: &'a RawValue) -> WorldSettings {
        let mut world = WorldSettings::default();
        for (key, raw) in self.object(raw, "world") {
            match key.as_str() {
                "type" => world.name = self.text(raw, &key),
                "script" => world.script = self.text(raw, &key),
                "command" => {
                    world.command =
                        self.value(raw, &key, "an array of strings, such as [\"python3\", \"sim.py\"]")
                }
                "timeout" => world.timeout = self.value(raw, &key, "a number of seconds"),
                "dt" => world.dt = self.value(raw, &key, "a number of seconds"),
                "params" => world.params = self.json_map(raw, &key),
                _ => self.unknown(raw, &key, &WORLD_KEYS),
            }
        }
        world
    }

    fn nodes(&mut self, raw: &'a RawValue, document: &mut Document) -> Option<()> {
        let entries = self.object(raw, "nodes");
        if entries.len() > MOST_NODES {
            self.report(
                raw,
                format!("the graph has {} nodes, past the limit of 100,000", entries.len()),
                "split it into smaller graphs",
            );
            return None;
        }
        document.nodes.reserve(entries.len());
        for (id, raw) in entries {
            let id = Id::from(id);
            self.node = Some(id.clone());
            match self.node(raw) {
                Some(node) => drop(document.nodes.insert(id, Arc::new(node))),
                None => drop(self.reading.unread.insert(id)),
            }
        }
        self.node = None;
        Some(())
    }

    fn node(&mut self, raw: &'a RawValue) -> Option<Node> {
        let entries = self.object(raw, "a node");
        let mut node = Node::new(self.kind(raw, &entries)?);
        for (key, raw) in entries {
            match key.as_str() {
                "type" => {}
                "name" => node.name = self.text(raw, &key),
                "xml" => node.xml = self.value(raw, &key, "JSON"),
                "note" => node.note = self.text(raw, &key),
                "disabled" => node.disabled = self.flag(raw, &key),
                "script" | "expr" if node.logic != Logic::Stub => {
                    self.report(
                        raw,
                        "a leaf has only one of `script` and `expr`",
                        format!("remove `{key}` or the other one"),
                    );
                }
                "script" => node.logic = self.text(raw, &key).map(Logic::Script).unwrap_or_default(),
                "expr" => node.logic = self.text(raw, &key).map(Logic::Expr).unwrap_or_default(),
                "native" => node.native = self.text(raw, &key),
                "as_option" => {
                    let entries = self.object(raw, &key);
                    node.as_option = self.option(entries, true).settings();
                }
                "params" => node.params = self.json_map(raw, &key),
                "declared_params" => node.declared_params = self.json_map(raw, &key),
                "estimator" => node.estimator = self.id(raw, &key),
                "transitions" => node.transitions = self.transitions(raw),
                "verifier" => {
                    let items = locate::items(raw).unwrap_or_else(|| vec![raw]);
                    node.verifiers = items.into_iter().filter_map(|raw| self.id(raw, &key)).collect();
                }
                "children" => match locate::items(raw) {
                    Some(items) => {
                        node.children = items
                            .into_iter()
                            .filter_map(|raw| self.child(raw, node.kind.is_arbitrator()))
                            .collect()
                    }
                    None => self.expected(raw, &key, "an array"),
                },
                _ => node.settings.extend(self.value::<Json>(raw, &key, "JSON").map(|value| (key, value))),
            }
        }
        Some(node)
    }

    fn kind(&mut self, node: &RawValue, entries: &[(String, &RawValue)]) -> Option<Kind> {
        let Some((_, raw)) = entries.iter().find(|entry| entry.0 == "type") else {
            if node.get().starts_with('{') {
                self.report(node, "`type` is missing", "add one, such as \"type\": \"sequence\"");
            }
            return None;
        };
        let name = self.text(raw, "type")?;
        let kind = Kind::from_name(&name);
        if kind.is_none() {
            self.report(
                raw,
                format!("unknown type `{name}`"),
                choose_from(&name, &Vec::from_iter(KINDS.iter().map(|spec| spec.name))),
            );
        }
        kind
    }

    fn child(&mut self, raw: &'a RawValue, is_option: bool) -> Option<Child> {
        if !raw.get().starts_with('{') {
            let node = self.value(raw, "a child", "an id, or an object with `node`")?;
            return Some(Child { node, ..self.option(Vec::new(), is_option) });
        }
        let entries = self.object(raw, "a child");
        if !entries.iter().any(|entry| entry.0 == "node") {
            self.report(raw, "a child has no `node`", "add \"node\" with the child's id");
        }
        let (node, settings): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.0 == "node");
        let node = node.first().and_then(|(key, raw)| self.id(raw, key));
        let settings = self.option(settings, is_option);
        Some(Child { node: node?, ..settings })
    }

    fn transitions(&mut self, raw: &'a RawValue) -> Vec<Transition> {
        let items = locate::items(raw).unwrap_or_else(|| {
            self.expected(raw, "transitions", "an array");
            Vec::new()
        });
        items.into_iter().map(|raw| self.transition(raw)).collect()
    }

    fn transition(&mut self, whole: &'a RawValue) -> Transition {
        let (entries, mut transition) = (self.object(whole, "a transition"), Transition::default());
        if whole.get().starts_with('{') && !entries.iter().any(|entry| entry.0 == "to") {
            self.report(whole, "a transition has no `to`", "add \"to\" with the id of a state");
        }
        for (key, raw) in entries {
            match key.as_str() {
                "to" => transition.to = self.id(raw, &key).unwrap_or_default(),
                "on" => transition.on = self.value(raw, &key, "an event's name"),
                "when" => transition.when = self.id(raw, &key),
                "after" => transition.after = self.value(raw, &key, "a number of seconds"),
                "data_to" => transition.data_to = self.value(raw, &key, "the name of a blackboard key"),
                "ended" => {
                    let name = serde_json::from_str::<String>(raw.get()).unwrap_or_default();
                    transition.ended = Ended::ALL.into_iter().find(|ended| ended.name() == name);
                    if transition.ended.is_none() {
                        self.expected(raw, &key, "\"success\", \"failure\" or \"any\"");
                    }
                }
                _ => self.unknown(raw, &key, &TRANSITION_KEYS),
            }
        }
        transition
    }

    fn option(&mut self, entries: Vec<(String, &'a RawValue)>, is_option: bool) -> Child {
        let mut child = Child { uninterruptible: self.is_version_1 && is_option, ..Child::default() };
        for (key, raw) in entries {
            match key.as_str() {
                "interruptible" => child.uninterruptible = !self.flag(raw, &key) && is_option,
                "last_resort" => child.last_resort = self.flag(raw, &key),
                "weight" => child.weight = self.value(raw, &key, "a number"),
                "when" if self.is_version_1 => child.start_when = self.id(raw, &key),
                "when" => child.when = self.id(raw, &key),
                "start_when" if self.is_version_1 => self.report(
                    raw,
                    "version 1 has no `start_when`; its `when` means that",
                    "write `when`, or first move the file to version 2 with `arbitree fmt`",
                ),
                "start_when" => child.start_when = self.id(raw, &key),
                "transitions" => child.transitions = self.transitions(raw),
                "final" => child.is_final = self.flag(raw, &key),
                "estimator" => child.estimator = self.id(raw, &key),
                _ => self.unknown(raw, &key, &OPTION_KEYS),
            }
        }
        child
    }
}
