//! From a document to JSON text, always the same for the same document.

use std::fmt::Write;

use serde_json::json;

use crate::document::{Child, Direction, Document, Json, JsonMap, Logic, Node, OnFinish, WorldSettings};
use crate::limits::FORMAT_VERSION;
use crate::transition::Transition;

const LINE_WIDTH: usize = 110;

impl Document {
    /// The text of the file.
    pub fn to_text(&self) -> String {
        text_of(&self.to_json())
    }

    pub fn to_json(&self) -> Json {
        let layout = self
            .layout
            .iter()
            .map(|(id, position)| (id.to_string(), Json::from_iter(position.map(coordinate))));
        object([
            ("$schema", self.schema.clone().map(Json::from)),
            ("version", Some(FORMAT_VERSION.into())),
            ("world", self.world.as_ref().map(world)),
            ("interface", self.interface.clone()),
            ("root", Some(json!(self.root))),
            ("roles", filled(self.roles.iter().map(|(role, id)| (role.clone(), json!(id))).collect())),
            ("on_finish", (self.on_finish == OnFinish::Restart).then(|| "restart".into())),
            ("blackboard", filled(self.blackboard.clone())),
            ("team", (self.team != Default::default()).then(|| team(&self.team))),
            ("nodes", Some(self.nodes.iter().map(|(id, each)| (id.to_string(), node(each))).collect())),
            ("rules", filled(self.rules.clone())),
            ("assumptions", filled(self.assumptions.clone())),
            ("direction", (self.direction == Direction::Down).then(|| "down".into())),
            ("layout", filled(layout.collect())),
            ("frames", filled(self.frames.iter().map(|(title, ids)| (title.clone(), json!(ids))).collect())),
            ("xml", self.xml.clone()),
        ])
    }
}

pub(crate) fn text_of(graph: &Json) -> String {
    let mut text = String::new();
    write_broken(&mut text, graph, 0, |key| {
        matches!(key, "interface" | "nodes" | "rules" | "assumptions" | "layout" | "frames" | "blackboard")
    });
    text + "\n"
}

fn object<'a>(entries: impl IntoIterator<Item = (&'a str, Option<Json>)>) -> Json {
    entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

fn filled(map: JsonMap) -> Option<Json> {
    (!map.is_empty()).then_some(Json::Object(map))
}

fn flag(set: bool) -> Option<Json> {
    set.then_some(Json::Bool(true))
}

fn coordinate(value: f64) -> Json {
    if value == (value as i64) as f64 { (value as i64).into() } else { value.into() }
}

fn team(team: &crate::Team) -> Json {
    let keys = team.keys.iter().map(|(key, combine)| (&**key, combine.name()));
    object([("by", team.by.clone().map(Json::from)), ("keys", Some(keys.collect()))])
}

fn world(world: &WorldSettings) -> Json {
    object([
        ("type", world.name.clone().map(Json::from)),
        ("script", world.script.clone().map(Json::from)),
        ("command", world.command.clone().map(Json::from)),
        ("timeout", world.timeout.clone().map(Json::from)),
        ("dt", world.dt.clone().map(Json::from)),
        ("params", filled(world.params.clone())),
    ])
}

fn node(node: &Node) -> Json {
    let logic = match &node.logic {
        Logic::Stub => ("", None),
        Logic::Script(path) => ("script", Some(json!(path))),
        Logic::Expr(body) => ("expr", Some(json!(body))),
    };
    let verifiers = match node.verifiers.as_slice() {
        [] => None,
        [one] => Some(json!(one)),
        many => Some(json!(many)),
    };
    let head = [
        ("type", Some(node.kind.name().into())),
        ("name", node.name.clone().map(Json::from)),
        ("note", node.note.clone().map(Json::from)),
        ("disabled", flag(node.disabled)),
        ("native", node.native.clone().map(Json::from)),
        logic,
    ];
    let settings = node.settings.iter().map(|(key, value)| (key.as_str(), Some(value.clone())));
    let tail = [
        ("params", filled(node.params.clone())),
        ("declared_params", filled(node.declared_params.clone())),
        ("verifier", verifiers),
        ("estimator", node.estimator.as_ref().map(|id| json!(id))),
        ("children", (!node.children.is_empty()).then(|| node.children.iter().map(child).collect())),
        ("transitions", transitions(&node.transitions)),
        ("as_option", node.as_option.as_ref().map(|settings| option(None, settings))),
        ("xml", node.xml.clone()),
    ];
    object(head.into_iter().chain(settings).chain(tail))
}

fn child(child: &Child) -> Json {
    if child.has_settings() || child.is_final || !child.transitions.is_empty() {
        option(Some(json!(child.node)), child)
    } else {
        json!(child.node)
    }
}

fn option(node: Option<Json>, child: &Child) -> Json {
    object([
        ("node", node),
        ("interruptible", child.uninterruptible.then_some(Json::Bool(false))),
        ("last_resort", flag(child.last_resort)),
        ("weight", child.weight.clone()),
        ("when", child.when.as_ref().map(|id| json!(id))),
        ("start_when", child.start_when.as_ref().map(|id| json!(id))),
        ("estimator", child.estimator.as_ref().map(|id| json!(id))),
        ("final", flag(child.is_final)),
        ("transitions", transitions(&child.transitions)),
    ])
}

fn transitions(all: &[Transition]) -> Option<Json> {
    let transition = |it: &Transition| {
        object([
            ("on", it.on.clone().map(Json::from)),
            ("when", it.when.as_ref().map(|id| json!(id))),
            ("after", it.after.clone()),
            ("ended", it.ended.map(|ended| ended.name().into())),
            ("data_to", it.data_to.clone().map(Json::from)),
            ("to", Some(json!(it.to))),
        ])
    };
    (!all.is_empty()).then(|| all.iter().map(transition).collect())
}

/// Writes a value on the present line if it fits there, and else with a line for each part.
fn write_value(text: &mut String, value: &Json, depth: usize) {
    let start = text.len();
    let line_start = text.rfind('\n').unwrap_or(0);
    if !write_inline(text, value, line_start + LINE_WIDTH) && (value.is_array() || value.is_object()) {
        text.truncate(start);
        write_broken(text, value, depth, |_| false);
    }
}

fn write_broken(text: &mut String, value: &Json, depth: usize, always_breaks: fn(&str) -> bool) {
    let (brackets, parts) = parts(value);
    text.push_str(brackets[0]);
    let mut empty = true;
    for (key, part) in parts {
        text.push_str(if std::mem::take(&mut empty) { "\n" } else { ",\n" });
        text.push_str(&"  ".repeat(depth + 1));
        write_key(text, key);
        if key.is_some_and(always_breaks) {
            write_broken(text, part, depth + 1, |_| false);
        } else {
            write_value(text, part, depth + 1);
        }
    }
    if !empty {
        text.push('\n');
        text.push_str(&"  ".repeat(depth));
    }
    text.push_str(brackets[1]);
}

/// Gives up, returning false, once the text is longer than `limit`.
fn write_inline(text: &mut String, value: &Json, limit: usize) -> bool {
    let padding = match value {
        Json::Object(entries) if !entries.is_empty() => " ",
        Json::Object(_) | Json::Array(_) => "",
        scalar => return write!(text, "{scalar}").is_ok() && text.len() <= limit,
    };
    let (brackets, parts) = parts(value);
    text.push_str(brackets[0]);
    for (index, (key, part)) in parts.enumerate() {
        text.push_str(if index == 0 { padding } else { ", " });
        write_key(text, key);
        if !write_inline(text, part, limit) {
            return false;
        }
    }
    text.push_str(padding);
    text.push_str(brackets[1]);
    text.len() <= limit
}

fn write_key(text: &mut String, key: Option<&str>) {
    if let Some(key) = key {
        text.push_str(&format!("{}: ", json!(key)));
    }
}

fn parts(value: &Json) -> ([&'static str; 2], impl Iterator<Item = (Option<&str>, &Json)>) {
    let entries = value.as_object().into_iter().flatten().map(|(key, part)| (Some(key.as_str()), part));
    let items = value.as_array().into_iter().flatten().map(|part| (None, part));
    (if value.is_object() { ["{", "}"] } else { ["[", "]"] }, entries.chain(items))
}
