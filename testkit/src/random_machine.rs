//! Random graphs of state machines, among arbitrators and trees. Their scripts compile for a device.

use arbitree_graph::{Json, JsonMap, Project};
use arbitree_run::Dice;
use serde_json::json;

use crate::support::project;

const EVENTS: [&str; 3] = ["a", "b", "c"];

struct Maker {
    dice: Dice,
    nodes: JsonMap,
    has_events: bool,
}

/// Each command is the number of the action that has sent it, or from `halt`, that number negated. Scripts go by `ctx.world.noise`.
pub fn random_machine(seed: u64, has_events: bool) -> Project {
    random_machine_of_depth(seed, has_events, 3)
}

pub fn random_machine_of_depth(seed: u64, has_events: bool, depth: usize) -> Project {
    let mut maker = Maker { dice: Dice::new(seed), nodes: JsonMap::new(), has_events };
    let root = if seed.is_multiple_of(2) { maker.machine(depth).0 } else { maker.node(depth).0 };
    let on_finish = if seed.is_multiple_of(8) { "stop" } else { "restart" };
    let graph = json!({
        "version": 2,
        "interface": { "observation": { "noise": "int in 0..7" }, "command": "int" },
        "root": root,
        "on_finish": on_finish,
        "blackboard": { "seconds": 0.2 },
        "nodes": maker.nodes,
    });
    let action = "fn tick(ctx) {
        ctx.emit(ctx.params.number);
        if ctx.world.noise < ctx.params.ends { if ctx.world.noise % 2 == 0 { Status::Success } else { Status::Failure } } else { Status::Running }
    }
    fn halt(ctx) { ctx.emit(-ctx.params.number); }";
    project(&graph, &[("action.rhai", action)])
}

impl Maker {
    fn add(&mut self, node: Json) -> String {
        let id = format!("n{}", self.nodes.len());
        self.nodes.insert(id.clone(), node);
        id
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.dice.below(items.len())].clone()
    }

    fn seconds(&mut self) -> Json {
        self.pick(&[json!(0), json!(0.1), json!(0.3), json!({ "$board": "seconds" })])
    }

    fn condition(&mut self, may_be_timed: bool) -> String {
        let test = self.pick(&["< 4", "> 5", "% 2 == 0", "!= 3"]);
        let mut node = json!({ "type": "condition", "expr": format!("ctx.world.noise {test}"), "disabled": self.dice.chance(0.03) });
        for setting in ["for_seconds", "release_seconds", "release_when"] {
            if may_be_timed && self.dice.chance(0.2) {
                node[setting] =
                    if setting == "release_when" { self.condition(false).into() } else { self.seconds() };
            }
        }
        self.add(node)
    }

    /// With the states that are inside it.
    fn node(&mut self, depth: usize) -> (String, Vec<String>) {
        let kind = match self.dice.below(if depth == 0 { 8 } else { 20 }) {
            0 => return (self.condition(true), Vec::new()),
            1 if self.has_events => {
                let event = self.pick(&EVENTS);
                return (self.add(json!({ "type": "wait_for_event", "event": event })), Vec::new());
            }
            1..8 => {
                let params = json!({ "number": self.nodes.len() + 1, "ends": self.pick(&[0, 0, 1, 3, 8]) });
                let is_disabled = self.dice.chance(0.03);
                return (self.add(json!({ "type": "action", "script": "action.rhai", "params": params, "disabled": is_disabled })), Vec::new());
            }
            8..13 => return self.machine(depth),
            _ => self.pick(&[
                "priority",
                "priority",
                "parallel",
                "parallel",
                "sequence",
                "reactive_sequence",
                "reactive_fallback",
                "while_do_else",
                "verify",
                "timeout",
                "retry",
            ]),
        };
        let count = if ["verify", "timeout", "retry"].contains(&kind) { 1 } else { 2 };
        let (children, inside): (Vec<_>, Vec<_>) = (0..count).map(|_| self.node(depth - 1)).unzip();
        let mut node = json!({ "type": kind, "children": children });
        match kind {
            "timeout" => node["seconds"] = 0.5.into(),
            "retry" => node["times"] = 2.into(),
            "priority" => node["children"][0] = json!({ "node": children[0], "when": self.condition(true) }),
            _ => {}
        }
        if kind == "verify" || (kind == "priority" && self.dice.chance(0.6)) {
            node["verifier"] = self
                .add(json!({ "type": "verifier", "expr": "(command + ctx.world.noise) % 5 != 0" }))
                .into();
        }
        (self.add(node), inside.concat())
    }

    fn machine(&mut self, depth: usize) -> (String, Vec<String>) {
        let (states, inside): (Vec<_>, Vec<_>) =
            (0..2 + self.dice.below(2)).map(|_| self.node(depth - 1)).unzip();
        let targets = [states.clone(), states.clone(), inside.concat()].concat();
        let children = Vec::from_iter(
            states.iter().map(|state| json!({ "node": state, "transitions": self.transitions(3, &targets) })),
        );
        let (transitions, history) = (self.transitions(1, &targets), self.dice.chance(0.3));
        (self.add(json!({ "type": "state_machine", "history": history, "children": children, "transitions": transitions })), targets)
    }

    fn transitions(&mut self, most: usize, targets: &[String]) -> Vec<Json> {
        let count = self.dice.below(most + 1);
        let transition = |_| {
            let mut transition = json!({ "to": self.pick(targets) });
            for _ in 0..1 + self.dice.below(2) {
                match self.dice.below(if self.has_events { 6 } else { 3 }) {
                    0 => transition["when"] = self.condition(true).into(),
                    1 => transition["after"] = self.seconds(),
                    2 => transition["ended"] = self.pick(&["success", "failure", "any"]).into(),
                    _ => transition["on"] = self.pick(&EVENTS).into(),
                }
            }
            transition
        };
        (0..count).map(transition).collect()
    }
}
