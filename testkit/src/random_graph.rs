//! Random graphs of every node type, over native leaves that act by their random draws.

use std::cell::RefCell;
use std::sync::Arc;

use arbitree_agent::{Context, Leaf, LeafResult, Next, Ruling, Status, Value};
use arbitree_graph::kinds::KINDS;
use arbitree_graph::{Json, JsonMap, Kind};
use arbitree_run::{Dice, Registry};
use serde_json::json;

thread_local! {
    /// For each gain (true) and loss of control, whether the node had control before.
    pub static HANDOVERS: RefCell<Vec<(bool, bool)>> = const { RefCell::new(Vec::new()) };
}

/// A command is ten times its leaf's `salt`, plus a digit that verifiers judge.
struct Chance;

fn salt(ctx: &Context) -> i64 {
    ctx.param("salt").unwrap().as_int().unwrap()
}

/// A number below `sides` that the blackboard has a say in. One roll in 25 throws.
fn roll(ctx: &mut Context, sides: i64) -> LeafResult<i64> {
    let drawn = (ctx.random() * 1_000.0) as i64;
    if drawn < 40 { Err("unlucky".into()) } else { Ok((drawn + ctx.get("a").as_int().unwrap_or(0)) % sides) }
}

fn act(ctx: &mut Context) -> LeafResult<()> {
    match roll(ctx, 8)? {
        value @ 0..=2 => ctx.set("a", value)?,
        value @ 3..=4 => ctx.set("b", value - 2)?,
        _ => {}
    }
    Ok(())
}

fn command(ctx: &mut Context) -> LeafResult<Value> {
    Ok((10 * salt(ctx) + roll(ctx, 5)?).into())
}

fn hand_over(ctx: &mut Context, gains: bool) -> LeafResult<()> {
    HANDOVERS.with_borrow_mut(|log| log.push((gains, *ctx.memory() == Value::Bool(true))));
    ctx.remember(gains.into())?;
    act(ctx)
}

impl Leaf for Chance {
    fn applicable(&self, ctx: &mut Context) -> LeafResult<bool> {
        Ok(roll(ctx, 3)? > 0)
    }

    fn committed(&self, ctx: &mut Context) -> LeafResult<bool> {
        Ok(roll(ctx, 3)? > 0)
    }

    fn gain_control(&self, ctx: &mut Context) -> LeafResult<()> {
        hand_over(ctx, true)
    }

    fn lose_control(&self, ctx: &mut Context) -> LeafResult<()> {
        hand_over(ctx, false)
    }

    fn command(&self, ctx: &mut Context) -> LeafResult<Value> {
        act(ctx)?;
        command(ctx)
    }

    fn verify(&self, ctx: &mut Context, command: &Value) -> LeafResult<Ruling> {
        roll(ctx, 1)?;
        Ok((command.as_int().unwrap() % 10 != salt(ctx) % 5).into())
    }

    fn cost(&self, ctx: &mut Context, command: &Value, active: bool) -> LeafResult<f64> {
        Ok(((command.as_int().unwrap_or(3) + roll(ctx, 4)?) % 7) as f64 - if active { 1.5 } else { 0.0 })
    }

    fn check(&self, ctx: &mut Context) -> LeafResult<bool> {
        Ok(roll(ctx, 3)? > 0)
    }

    fn tick(&self, ctx: &mut Context) -> LeafResult<Status> {
        act(ctx)?;
        for _ in 0..roll(ctx, 3)? {
            let command = command(ctx)?;
            ctx.emit(command)?;
        }
        Ok([Status::Success, Status::Running, Status::Failure][roll(ctx, 5)? as usize % 3])
    }

    fn halt(&self, ctx: &mut Context) -> LeafResult<()> {
        act(ctx)?;
        let command = command(ctx)?;
        ctx.emit(command)
    }

    fn next(&self, ctx: &mut Context, last: Option<(usize, Status)>) -> LeafResult<Next> {
        let first = roll(ctx, 3)? as usize;
        Ok(match last {
            None => Next::Child(first),
            Some((index, Status::Success)) if index + 1 < ctx.children() => Next::Child(index + 1),
            Some((_, status)) => Next::Return(status),
        })
    }
}

/// The program's own registry, with a native leaf named after each type that has logic.
pub fn registry() -> Registry {
    static REGISTRY: std::sync::OnceLock<Registry> = std::sync::OnceLock::new();
    let with_logic = KINDS.iter().filter(|spec| spec.kind.has_logic());
    REGISTRY
        .get_or_init(|| {
            with_logic.fold(crate::support::usual_registry(), |registry, spec| {
                registry.native(spec.name, spec.kind, "", Arc::new(Chance))
            })
        })
        .clone()
}

struct Generator {
    dice: Dice,
    nodes: JsonMap,
    subtree_roots: Vec<String>,
}

pub fn random_graph(seed: u64) -> Json {
    random_graph_of_depth(seed, 4)
}

pub fn random_graph_of_depth(seed: u64, depth: usize) -> Json {
    let mut generator = Generator { dice: Dice::new(seed), nodes: JsonMap::new(), subtree_roots: Vec::new() };
    let top =
        [Kind::Priority, Kind::Cost, Kind::Random, Kind::ParallelAll, Kind::ReactiveFallback, Kind::Sequence]
            [seed as usize % 6];
    let root = generator.node(top, depth);
    generator.nodes[&root]["disabled"] = false.into();
    json!({ "version": 2, "root": root, "on_finish": "restart", "blackboard": { "a": 0, "b": 1 }, "nodes": generator.nodes })
}

impl Generator {
    fn any(&mut self, depth: usize) -> String {
        let kind = match self.dice.below(10) {
            0..=2 => [Kind::Behavior, Kind::Action][self.dice.below(2)],
            3 if depth > 0 => [Kind::Priority, Kind::Cost, Kind::Random][self.dice.below(3)],
            _ => KINDS[self.dice.below(KINDS.len())].kind,
        };
        let too_deep = depth == 0 && (kind.takes_children() || kind == Kind::Subtree);
        // Random machines have the events, and random picks the lists.
        if kind.is_helper() || too_deep || matches!(kind, Kind::WaitForEvent | Kind::BestOf) {
            self.any(depth)
        } else {
            self.node(kind, depth)
        }
    }

    fn or_board(&mut self, value: impl Into<Json>) -> Json {
        if self.dice.chance(0.25) { json!({ "$board": "b" }) } else { value.into() }
    }

    fn node(&mut self, kind: Kind, depth: usize) -> String {
        let (spec, salt) = (kind.spec(), self.nodes.len());
        let id = format!("{}_{salt}", spec.name);
        self.nodes.insert(id.clone(), Json::Null);
        let mut node = json!({ "type": spec.name, "disabled": depth < 4 && self.dice.chance(0.04) });
        let count = (1 + depth / 4 + self.dice.below(3)).clamp(spec.least_children, spec.most_children);
        if count > 0 {
            node["children"] = (0..count).map(|_| self.child(kind, depth - 1)).collect();
        }
        for state in (0..count).filter(|_| kind == Kind::StateMachine) {
            node["children"][state]["transitions"] = self.transitions(&node["children"]);
        }
        if kind.has_logic() {
            (node["native"], node["params"]) = (spec.name.into(), json!({ "salt": salt }));
        }
        if kind.takes_verifier() {
            node["verifier"] = (0..self.dice.below(3).max(usize::from(kind == Kind::Verify)))
                .map(|_| self.node(Kind::Verifier, 0))
                .collect();
        }
        if kind == Kind::Cost {
            node["estimator"] = self.node(Kind::Estimator, 0).into();
        }
        for setting in spec.settings.iter().filter(|setting| !setting.is_for_stub || setting.name == "result")
        {
            let small = self.dice.below(4);
            node[setting.name] = match setting.name {
                "times" if small > 0 => self.or_board(small),
                "successes" | "failures" if small > 0 => self.or_board(1 + small % count),
                "seconds" => self.or_board(small as f64 * 0.1),
                "variable" => json!({ "$board": "a" }),
                "cases" => (1..count).collect(),
                "then_skip" => (small > 1).into(),
                "require_command" | "at_once" => (small == 0).into(),
                "highest" | "allow_silence" => (small == 1).into(),
                "margin" => (small as f64 * 0.5).into(),
                "share_blackboard" => (small > 0).into(),
                "key" => "a".into(),
                "history" => (small == 0).into(),
                "for_seconds" | "release_seconds" if small == 0 && self.dice.chance(0.4) => {
                    self.or_board(0.2)
                }
                "value" => self.or_board(small),
                "root" if small > 2 && !self.subtree_roots.is_empty() => {
                    self.subtree_roots[self.dice.below(self.subtree_roots.len())].clone().into()
                }
                "root" => {
                    let root = self.any(depth - 1);
                    self.subtree_roots.push(root.clone());
                    root.into()
                }
                _ => continue,
            };
        }
        if node["share_blackboard"] == false {
            node["params"] = json!({ "a": { "$board": "b" }, "b": 2 });
        }
        self.nodes[&id] = node;
        id
    }

    fn transitions(&mut self, states: &Json) -> Json {
        let count = 1 + self.dice.below(2);
        let transition = |_| {
            let to = states[self.dice.below(states.as_array().unwrap().len())]["node"].clone();
            match self.dice.below(3) {
                0 => json!({ "to": to, "ended": "any" }),
                1 => json!({ "to": to, "after": 0.2 }),
                _ => json!({ "to": to, "when": self.node(Kind::Condition, 0) }),
            }
        };
        (0..count).map(transition).collect()
    }

    fn child(&mut self, parent: Kind, depth: usize) -> Json {
        let mut child = json!({ "node": self.any(depth) });
        if parent.is_arbitrator() {
            (child["interruptible"], child["last_resort"]) =
                (self.dice.chance(0.5).into(), self.dice.chance(0.15).into());
            for key in ["when", "start_when"] {
                if self.dice.chance(0.12) {
                    child[key] = self.node(Kind::Condition, 0).into();
                }
            }
        }
        let weight = self.dice.below(4);
        match parent {
            Kind::Random => child["weight"] = self.or_board(weight),
            Kind::Cost if weight == 0 => child["estimator"] = self.node(Kind::Estimator, 0).into(),
            _ => {}
        }
        child
    }
}

/// The same graph with an interface, and with a script in the place of each native leaf.
pub fn random_scripted_graph(seed: u64) -> arbitree_graph::Project {
    with_scripts(random_graph(seed), "(ctx.random() * 1000.0).to_int()")
}

/// `draw` is Rhai for a number below 1,000, by which the scripts act.
pub fn with_scripts(mut graph: Json, draw: &str) -> arbitree_graph::Project {
    const SCRIPT: &str = "fn roll(ctx, sides) {
            let drawn = DRAW;
            if drawn < 40 { throw \"unlucky\"; }
            (drawn + (ctx.get(\"a\") ?? 0) + ctx.world.noise) % sides
        }
        fn act(ctx) {
            let value = roll(ctx, 8);
            if value < 3 { ctx.set(\"a\", value); } else if value < 5 { ctx.set(\"b\", value - 2); }
            this.acts = (this.acts ?? 0) + 1;
        }
        fn order(ctx) { 10 * ctx.params.salt + (roll(ctx, 5) + (this.acts ?? 0)) % 5 }\n";
    let functions = |kind: &str| {
        match kind {
        "behavior" => "fn applicable(ctx) { roll(ctx, 3) > 0 } fn committed(ctx) { roll(ctx, 3) > 0 }
            fn gain_control(ctx) { this.act(ctx) } fn lose_control(ctx) { this.act(ctx) }
            fn command(ctx) { this.act(ctx); if roll(ctx, 9) == 0 { ctx.emit(1); return; } if roll(ctx, 9) > 0 { this.order(ctx) } }",
        "verifier" => "fn verify(ctx, command) { if command % 10 != ctx.params.salt % 5 + roll(ctx, 1) { true } else { `not ${command}` } }",
        "estimator" => "fn cost(ctx, command, active) { ((command ?? 3) + roll(ctx, 4)) % 7 - if active { 1.5 } else { 0 } }",
        "condition" => "fn check(ctx) { roll(ctx, 3) > 0 }",
        "action" => "fn tick(ctx) {
                this.act(ctx);
                for i in 0..min(roll(ctx, 3), 2) { ctx.emit(this.order(ctx)); }
                [Status::Success, Status::Running, Status::Failure][roll(ctx, 5) % 3]
            }
            fn halt(ctx) { this.act(ctx); ctx.emit(this.order(ctx)); ctx.set(\"b\", roll(ctx, 3)); }",
        _ => "fn next(ctx, last) {
            if last == () { roll(ctx, 4) - 1 }
            else if last.status == Status::Success && last.index + 1 < ctx.children { last.index + 1 } else { last.status }
        }",
    }
    };
    let mut files = Vec::new();
    graph["interface"] = json!({ "observation": { "noise": "int" }, "command": "int" });
    for node in graph["nodes"].as_object_mut().unwrap().values_mut() {
        if let Some(Json::String(kind)) = node.as_object_mut().unwrap().remove("native") {
            node["script"] = format!("{kind}.rhai").into();
            files.push((format!("{kind}.rhai"), SCRIPT.replace("DRAW", draw) + functions(&kind)));
        }
    }
    crate::support::project(&graph, &Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))))
}
