//! The engine's rules, spelled out for one graph as a few small functions for each node.
//!
//! They are written in the subset of Rust that [`super::translate`] knows: one statement a line, every
//! `let` with its type, and no casts. A function or a field exists only if something uses it.

mod arbitration;
mod composites;
mod tree;

use std::collections::{BTreeMap, BTreeSet};

use arbitree_agent::{Call, NodeIndex, Value};
use arbitree_core::{Kind, Node, Program, Setting, Slot};

use super::interface::{Interface, Key, Leaf};

/// What a function does for its node. Its name is this in lower case, then the node's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Job {
    Tick,
    Rule,
    /// Ticks the child at a position.
    Child,
    Decide,
    /// Whether any option is applicable.
    Any,
    /// These five take the number of an option, from 1.
    Applies,
    Commits,
    Weighs,
    Asks,
    Releases,
    Ask,
    Propose,
    Costs,
    /// Whether the commands since a mark pass the verifiers.
    Verified,
    Release,
    /// Halts every child but the one at a position.
    Only,
    Halt,
    /// Calls `halt` or `lose_control`.
    Part,
    /// Winds the node up. It comes last, when all fields to reset are known.
    End,
}

/// A graph's name, changed if its public functions could otherwise clash with those made here.
pub(super) fn apart_from_functions(name: String) -> String {
    const WORDS: &str = "tick rule child decide any applies commits weighs asks releases ask propose costs \
        verified release only halt part end call ctx to is int uint size";
    let first = name.split('_').next().unwrap_or_default();
    if WORDS.split_whitespace().any(|word| word == first) { format!("graph_{name}") } else { name }
}

pub(super) struct Function {
    pub(super) name: String,
    /// Such as `(mark: u32) -> bool`.
    pub(super) signature: &'static str,
    pub(super) body: String,
}

pub(super) struct Field {
    pub(super) name: String,
    pub(super) holds: &'static str,
    /// It goes back to its first value when the node ends.
    fleeting: bool,
}

pub(super) fn bytes_of(holds: &str) -> usize {
    match holds {
        "bool" => 1,
        "u64" => 8,
        _ => 4,
    }
}

#[derive(Default)]
pub(super) struct Logic {
    functions: BTreeMap<(NodeIndex, Job), Function>,
    pub(super) fields: BTreeMap<(NodeIndex, String), Field>,
    /// The leaves' functions that are called, each through a wrapper with the name that [`wrapper`] gives.
    calls: BTreeSet<(NodeIndex, Call)>,
    /// How many layers of writes to the blackboard can be open at once.
    pub(super) layers: usize,
    /// The body of the function that ticks the whole graph.
    pub(super) root: String,
}

pub(super) fn wrapper(interface: &Interface, node: NodeIndex, call: Call) -> String {
    format!("call_{}_{}", interface.nodes[node as usize], call.name())
}

pub(super) fn wrapper_signature(call: Call) -> &'static str {
    match call {
        Call::Applicable | Call::Committed | Call::Check => "() -> bool",
        Call::Verify => "(place: u32) -> bool",
        Call::Cost => "(place: u32, active: bool) -> f64",
        Call::Tick => "() -> Status",
        Call::Next => "(last: Step) -> Step",
        _ => "()",
    }
}

impl Logic {
    /// `value` writes a constant in the language concerned.
    pub(super) fn of(interface: &Interface, value: fn(&Value) -> String) -> Self {
        let program = interface.compiled().program();
        let can_run = can_run(interface);
        let mut writer =
            Writer { interface, program, value, can_run, logic: Self::default(), waiting: BTreeSet::new() };
        let tick = writer.tick(0);
        writer.logic.root = if program.arbitrates(0) && interface.live[0] {
            format!("{tick};\nreturn Status::Running;")
        } else {
            format!("return {};", if program.arbitrates(0) { "Status::Running" } else { &tick })
        };
        while let Some((job, node)) = writer.waiting.pop_first() {
            let (signature, body) = writer.write(job, node);
            writer
                .logic
                .functions
                .insert((node, job), Function { name: writer.name(job, node), signature, body });
        }
        let above = |node| std::iter::successors(Some(node), |&node| program.parent(node));
        let depth = |node| above(node).filter(|&node| program.node(node).option.is_some()).count();
        let deepest = interface.live_nodes().map(depth).max().unwrap_or(0);
        Self { layers: if interface.keys.is_empty() { 1 } else { deepest + 1 }, ..writer.logic }
    }

    pub(super) fn calls<'a>(
        &'a self,
        interface: &'a Interface,
    ) -> impl Iterator<Item = (&'a Leaf, NodeIndex, Call)> {
        self.calls.iter().filter_map(|&(node, call)| Some((interface.leaf_at(node)?, node, call)))
    }

    /// Each function, the first of each node with a remark on that node.
    pub(super) fn functions<'a>(
        &'a self,
        interface: &'a Interface,
    ) -> impl Iterator<Item = (Option<String>, &'a Function)> {
        let mut last = None;
        self.functions.iter().map(move |(&(node, _), function)| {
            let is_first = last.replace(node) != Some(node);
            (is_first.then(|| interface.remark(node, interface.compiled().key(node))), function)
        })
    }
}

/// Whether each node can ever return `running`. Those that cannot need no state, and no halting.
fn can_run(interface: &Interface) -> Vec<bool> {
    let program = interface.compiled().program();
    let mut can_run = vec![false; program.nodes.len()];
    for (index, node) in program.nodes.iter().enumerate().rev().filter(|(index, _)| interface.live[*index]) {
        can_run[index] |= matches!(
            node.kind,
            Kind::Arbitrator { .. }
                | Kind::Behavior
                | Kind::Action
                | Kind::Control
                | Kind::SequenceWithMemory
                | Kind::Parallel { .. }
                | Kind::ParallelAll { .. }
                | Kind::Retry { .. }
                | Kind::Repeat { .. }
                | Kind::UntilFailure
                | Kind::Delay { .. }
                | Kind::Wait { .. }
                | Kind::Timeout { .. }
        );
        can_run[node.parent as usize] |= can_run[index];
    }
    can_run
}

struct Writer<'a> {
    interface: &'a Interface,
    program: Program<'a>,
    value: fn(&Value) -> String,
    can_run: Vec<bool>,
    logic: Logic,
    waiting: BTreeSet<(Job, NodeIndex)>,
}

impl<'a> Writer<'a> {
    fn write(&mut self, job: Job, node: NodeIndex) -> (&'static str, String) {
        let (signature, body) = match job {
            Job::Tick => ("() -> Status", self.write_tick(node)),
            Job::Rule => ("() -> Status", self.write_rule(node)),
            Job::Child => {
                ("(which: u32) -> Status", self.dispatch(node, 0, Some("Status::Skipped"), Self::tick))
            }
            Job::Decide => ("() -> Outcome", self.write_decide(node)),
            Job::Any => ("() -> bool", self.write_any(node)),
            Job::Applies => ("(which: u32) -> bool", self.dispatch(node, 1, Some("false"), Self::applicable)),
            Job::Commits => ("(which: u32) -> bool", self.dispatch(node, 1, Some("false"), Self::committed)),
            Job::Weighs => ("(which: u32) -> f64", self.dispatch(node, 1, Some("0.0"), Self::weight)),
            Job::Asks => (
                "(which: u32) -> Outcome",
                self.dispatch(node, 1, Some("Outcome::Empty"), |this, option| this.run(Job::Ask, option, "")),
            ),
            Job::Releases => (
                "(which: u32)",
                self.dispatch(node, 1, None, |this, option| this.run(Job::Release, option, "")),
            ),
            Job::Ask => ("() -> Outcome", self.write_ask(node)),
            Job::Propose => ("() -> Outcome", self.write_propose(node)),
            Job::Costs => ("(which: u32, mark: u32, active: bool) -> f64", self.write_costs(node)),
            Job::Verified => ("(mark: u32) -> bool", self.write_verified(node)),
            Job::Release => ("()", self.write_release(node)),
            Job::Only => ("(which: u32)", self.write_only(node)),
            Job::Halt => ("()", self.write_halt(node)),
            Job::Part => ("()", self.write_part(node)),
            Job::End => ("()", self.write_end(node)),
        };
        (
            signature,
            body.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"),
        )
    }

    fn node(&self, node: NodeIndex) -> &'a Node {
        self.program.node(node)
    }

    fn is_live(&self, node: NodeIndex) -> bool {
        self.interface.live[node as usize]
    }

    /// The children that are not disabled, with their positions from 0.
    fn live_children(&self, node: NodeIndex) -> Vec<(u32, NodeIndex)> {
        (0..).zip(self.program.children(node)).filter(|&(_, child)| self.is_live(child)).collect()
    }

    fn name(&self, job: Job, node: NodeIndex) -> String {
        format!("{}_{}", format!("{job:?}").to_lowercase(), self.interface.nodes[node as usize])
    }

    /// A call of one of a node's functions, which will then be written.
    fn run(&mut self, job: Job, node: NodeIndex, arguments: &str) -> String {
        if !self.logic.functions.contains_key(&(node, job)) {
            self.waiting.insert((job, node));
        }
        format!("self.{}({arguments})", self.name(job, node))
    }

    fn has(&self, node: NodeIndex, call: Call) -> bool {
        self.interface.leaf_at(node).is_some_and(|leaf| leaf.calls.contains(&call))
    }

    /// A call of a leaf. After an error it gives false or failure, and `self.ctx.failed` is set.
    fn call(&mut self, node: NodeIndex, call: Call, arguments: &str) -> String {
        self.logic.calls.insert((node, call));
        format!("self.{}({arguments})", wrapper(self.interface, node, call))
    }

    fn field_of(&mut self, node: NodeIndex, word: &str, holds: &'static str, fleeting: bool) -> String {
        let name = format!("{word}_{}", self.interface.nodes[node as usize]);
        self.logic.fields.insert((node, word.into()), Field { name: name.clone(), holds, fleeting });
        format!("self.state.{name}")
    }

    fn field(&mut self, node: NodeIndex, word: &str, holds: &'static str) -> String {
        self.field_of(node, word, holds, false)
    }

    fn fleeting(&mut self, node: NodeIndex, word: &str, holds: &'static str) -> String {
        self.field_of(node, word, holds, true)
    }

    fn running(&mut self, node: NodeIndex) -> String {
        if self.can_run[node as usize] { self.field(node, "running", "bool") } else { "false".into() }
    }

    fn constant(&self, node: NodeIndex) -> String {
        self.interface.constant(node)
    }

    fn trace(&self, node: NodeIndex, event: &str) -> String {
        format!("self.trace({}, Event::{event});", self.constant(node))
    }

    /// `code`, unless there is no blackboard whose writes might have to be undone.
    fn with_board(&self, code: &'static str) -> &'static str {
        if self.interface.keys.is_empty() { "" } else { code }
    }

    fn key(&self, slot: Slot) -> Option<String> {
        self.interface.keys.get(&slot).map(Key::constant)
    }

    fn operand(&self, slot: Slot) -> String {
        match self.key(slot) {
            Some(key) => format!("self.ctx.get({key})"),
            None => (self.value)(&self.interface.compiled().slots[slot as usize].first),
        }
    }

    /// A number from the blackboard. If there is none, that is the node's error, and it is NaN.
    fn number(&self, node: NodeIndex, slot: Slot) -> String {
        format!("self.to_number({}, {})", self.constant(node), self.operand(slot))
    }

    fn read_or_fail(&self, node: NodeIndex, name: &str, slot: Slot) -> String {
        format!(
            "let {name}_read: f64 = {};\nif is_nan({name}_read) {{\nreturn Status::Failure;\n}}\n",
            self.number(node, slot)
        )
    }

    /// Declares a count, for which a negative number stands for `unlimited`.
    fn count(&self, node: NodeIndex, name: &str, setting: Setting, least: u32, unlimited: &str) -> String {
        match setting {
            Setting::Fixed(count) if count < 0.0 => format!("let {name}: u32 = {unlimited};"),
            Setting::Fixed(count) => format!("let {name}: u32 = {};", (count as u32).max(least)),
            Setting::Board(slot) => {
                format!(
                    "{}let {name}: u32 = to_count({name}_read, {least}, {unlimited});",
                    self.read_or_fail(node, name, slot)
                )
            }
        }
    }

    /// Picks a child by `which`, where the first has the number `first`.
    fn dispatch(
        &mut self,
        node: NodeIndex,
        first: u32,
        otherwise: Option<&str>,
        mut arm: impl FnMut(&mut Self, NodeIndex) -> String,
    ) -> String {
        let lead = if otherwise.is_some() { "return " } else { "" };
        let arms = super::lines(
            Vec::from_iter(
                self.live_children(node).into_iter().map(|(place, child)| (place + first, arm(self, child))),
            ),
            |(number, code)| format!("{number} => {lead}{code},"),
        );
        format!(
            "match which {{\n{arms}_ => {{}}\n}}\n{}",
            otherwise.map(|value| format!("return {value};")).unwrap_or_default()
        )
    }
}
