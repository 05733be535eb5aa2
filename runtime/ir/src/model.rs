//! A graph in the intermediate form, with all that a proof needs to know of it.

use std::collections::HashMap;

use arbitree_agent::builtins::ContextMethod;
use arbitree_agent::script::ScriptLanguage;
use arbitree_agent::syntax::{Kind as Syntax, Program};
use arbitree_agent::types::Interface as Declared;
use arbitree_agent::{Call, NodeIndex};
use arbitree_graph::refusal::Refusal;
use arbitree_graph::{Plan, Problem, Project};

use crate::form::{Expr, Module, Type};
use crate::interface::Interface;
use crate::options::Options;
pub use crate::rules::Job;
use crate::rules::Rules;

/// The room of a list without a bound, and of the commands that a claim sees.
pub const ITEMS: usize = 8;
/// How many events of one name a proof allows for in a tick.
pub const EVENTS_PER_NAME: usize = 2;

pub struct Request<'a> {
    pub role: Option<&'a str>,
    /// It stands in for the file's.
    pub interface: &'a Declared,
    /// Whether to try to compile the leaf that this node is an instance of.
    pub compiles: &'a dyn Fn(NodeIndex) -> bool,
    /// Bodies of verifiers, whose command is the list of a tick's commands.
    pub claims: &'a [String],
}

/// What a leaf's text shows it to be able to do. Without a text, that is all.
#[derive(Clone, Copy)]
pub struct Powers {
    pub emits: bool,
    pub writes: bool,
}

impl Powers {
    pub const ALL: Self = Self { emits: true, writes: true };

    pub fn of(program: &Program) -> Self {
        let mut powers = Self { emits: false, writes: false };
        for code in program.files.iter().flat_map(|file| file.code()) {
            code.walk(&mut |part| {
                if let Syntax::Method { name, .. } | Syntax::Call { name, .. } = &part.kind {
                    let may_call_any = ["Fn", "call", "eval"].contains(&&*name.text);
                    let method = ContextMethod::named(&name.text);
                    powers.emits |= may_call_any || method == Some(ContextMethod::Emit);
                    powers.writes |= may_call_any || method == Some(ContextMethod::Set);
                }
                true
            });
        }
        powers
    }
}

#[derive(Clone)]
pub struct Leaf {
    pub calls: Vec<Call>,
    pub is_compiled: bool,
    pub powers: Powers,
}

#[derive(Clone, Copy)]
pub struct Claim {
    pub function: usize,
    /// It looks at the commands themselves, and not just at their number.
    pub reads_items: bool,
}

pub struct Key {
    pub name: String,
    /// As the graph names it.
    pub label: String,
    pub holds: Type,
    pub first: Expr,
    /// Whether it keeps its type, whoever writes to it.
    pub is_typed: bool,
    /// The agent's team may change it between ticks.
    pub is_shared: bool,
}

pub struct Model {
    /// It is not simplified, so each node has all its functions.
    pub module: Module,
    pub plan: Plan,
    pub live: Vec<bool>,
    /// By the names of their constants.
    pub nodes: HashMap<String, NodeIndex>,
    /// By node.
    pub leaves: Vec<Option<Leaf>>,
    /// The actions that are not disabled, in order. The first owns the functions that they share.
    pub actions: Vec<NodeIndex>,
    /// What each function of the rules does, and for which node.
    pub jobs: HashMap<usize, (Job, NodeIndex)>,
    /// The function for each call of a compiled node.
    pub entries: HashMap<(NodeIndex, Call), usize>,
    pub keys: Vec<Key>,
    /// For each claim its function, or why it has none.
    pub claims: Vec<Result<Claim, String>>,
    /// One for each leaf that was to be compiled, and is not.
    pub refusals: Vec<Problem>,
    /// Where a script's answer depends on what the interface leaves open.
    pub notes: Vec<Problem>,
}

impl Model {
    pub fn of(
        project: &Project,
        language: &dyn ScriptLanguage,
        request: &Request<'_>,
    ) -> Result<Self, Refusal> {
        let options = Options { role: request.role, scripts: true, items: ITEMS, is_32_bit: false };
        let (mut interface, mut scripts) = Interface::with(project, language, &options, Some(request))?;
        // A proof ends the run itself when the root has finished.
        std::sync::Arc::make_mut(&mut interface.plan.compiled).stops = false;
        let taken = scripts.as_mut().map(|it| {
            (
                std::mem::take(&mut it.claims),
                std::mem::take(&mut it.refusals),
                std::mem::take(&mut it.notes),
                it.entries.clone(),
            )
        });
        let ((claims, refusals, notes, entries), Rules { module, actions, jobs, .. }) =
            (taken.unwrap_or_default(), Rules::unsimplified(&interface, scripts));
        let leaf = |node| {
            interface.leaf_at(node).map(|leaf| Leaf {
                calls: leaf.calls.clone(),
                is_compiled: leaf.is_compiled,
                powers: leaf.powers,
            })
        };
        let keys = interface.keys.iter().map(|(&slot, key)| {
            let info = &interface.compiled().slots[slot as usize];
            let (label, is_typed) =
                (info.name.as_deref().unwrap_or_default().into(), info.typed && key.holds.form().is_none());
            Key {
                is_shared: info
                    .name
                    .as_ref()
                    .is_some_and(|name| project.document.team.keys.contains_key(name)),
                name: key.name.clone(),
                label,
                holds: key.holds.clone(),
                first: key.first.clone(),
                is_typed,
            }
        });
        Ok(Self {
            nodes: interface.nodes.iter().map(|name| name.to_uppercase()).zip(0..).collect(),
            leaves: (0..interface.nodes.len() as NodeIndex).map(leaf).collect(),
            keys: keys.collect(),
            plan: interface.plan,
            live: interface.live,
            module,
            actions,
            jobs,
            entries,
            claims,
            refusals,
            notes,
        })
    }
}
