//! What generated code and its user agree on: the leaves' functions, their arguments, and the keys.

use std::collections::{BTreeMap, HashMap, HashSet};

use arbitree_agent::script::ScriptLanguage;
use arbitree_agent::types::Type as Declared;
use arbitree_agent::{Call, Compiled, NodeIndex, Param, SlotInfo, Text, Value};
use arbitree_core::{Kind, Slot};
use arbitree_graph::display::identifier;
use arbitree_graph::refusal::{Refusal, refuse_if_any};
use arbitree_graph::{Plan, Problem, Project, Reader};
use indexmap::{IndexMap, IndexSet};

use crate::form::{Expr, Helper, Literal, Type, Variable};
use crate::model::{Powers, Request};
use crate::names::{Names, public_prefix, remark};
use crate::options::Options;
use crate::program::{plan, with_code};
use crate::scripts::Scripts;
use crate::sends::Sends;

/// C99 promises 127.
const MOST_ARGUMENTS: usize = 60;

/// A list or a map, which no key or argument holds whole, counts as [`Type::Value`].
fn type_of_value(value: &Value) -> Type {
    Literal::of(value).holds()
}

pub(crate) fn is_scalar(value: &Value) -> bool {
    !matches!(value, Value::List(_) | Value::Map(_))
}

pub struct Key {
    pub name: String,
    pub holds: Type,
    pub first: Expr,
    /// The range or the choices that the graph's interface allows.
    pub declared: Declared,
    /// False if only compiled scripts write it, and none of them a string.
    pub takes_text: bool,
}

impl Key {
    pub fn constant(&self) -> Literal {
        Literal::Named(Type::Key, self.name.to_uppercase().into())
    }
}

#[derive(Clone)]
pub enum Argument {
    Constant(Value),
    List(Vec<Value>),
    /// The value in a slot.
    Read(Slot),
    /// The slot that a key of the leaf's subtree stands for.
    Key(Slot),
}

pub struct Parameter {
    pub name: String,
    pub holds: Type,
    /// For a list, the name that its length has in C.
    pub length: Option<String>,
}

impl Parameter {
    pub fn whole_type(&self) -> Type {
        if self.length.is_some() { Type::List(Box::new(self.holds.clone())) } else { self.holds.clone() }
    }
}

/// A leaf of a document, with all its instances.
pub struct Leaf {
    pub name: String,
    pub remark: String,
    pub calls: Vec<Call>,
    /// Its script is compiled, so the user writes nothing for it.
    pub is_compiled: bool,
    pub powers: Powers,
    /// `None` for a leaf without a script.
    pub sends: Option<Sends>,
    pub parameters: Vec<Parameter>,
    /// An argument for each parameter.
    pub instances: IndexMap<NodeIndex, Vec<Argument>>,
}

impl Leaf {
    /// Parameters go in the order of their names. If two have one type, a rename could swap them in code that
    /// still compiles, so they go as the members of a struct.
    pub fn takes_struct(&self) -> bool {
        HashSet::<Type>::from_iter(self.parameters.iter().map(Parameter::whole_type)).len()
            < self.parameters.len()
    }
}

pub struct Interface {
    pub name: String,
    pub plan: Plan,
    pub live: Vec<bool>,
    /// An identifier for each node.
    pub nodes: Vec<String>,
    pub keys: BTreeMap<Slot, Key>,
    key_names: Names,
    pub leaves: Vec<Leaf>,
    leaf_of: HashMap<NodeIndex, usize>,
    pub tick_micros: u64,
    /// How many events of one name the rules allow for in a tick.
    pub events_per_name: usize,
}

impl Interface {
    pub fn of(
        project: &Project,
        language: &dyn ScriptLanguage,
        options: &Options<'_>,
    ) -> Result<(Self, Option<Scripts>), Refusal> {
        Self::with(project, language, options, None)
    }

    /// With a request, it is for a proof.
    pub fn with(
        project: &Project,
        language: &dyn ScriptLanguage,
        options: &Options<'_>,
        request: Option<&Request<'_>>,
    ) -> Result<(Self, Option<Scripts>), Refusal> {
        let mut reader = Reader::new(&project.folder);
        let mut interface = Self::without_leaves(project, &mut reader, options.role)?;
        interface.events_per_name =
            request.map_or(interface.events_per_name, |_| crate::model::EVENTS_PER_NAME);
        let groups = interface.instances_by_leaf();
        let ports = Vec::from_iter(groups.iter().map(|instances| interface.open_ports(instances)));
        interface.name_keys();
        let compile = || {
            crate::scripts::compile(project, &mut interface, &groups, language, &mut reader, options, request)
        };
        let scripts = options.scripts.then(compile).transpose().map_err(|problem| *problem)?;
        let mut problems = if options.scripts {
            interface.cases_too_rich()
        } else {
            interface.values_too_rich(&project.name)
        };
        problems.extend(interface.events_not_followed(request.is_some()));
        let mut names = Names::default();
        interface.leaves.reserve_exact(groups.len());
        for (instances, ports) in groups.iter().zip(ports) {
            let (first, compiled) = (instances[0], interface.compiled());
            let (source, id) =
                (&interface.plan.sources[first as usize], &compiled.instances[first as usize].id);
            let mut leaf = interface.leaf(names.fragment(id, "leaf"), instances, &ports);
            let script = with_code(source, id, &mut problems, |code, folder| {
                language.compile(code, folder, &[], &mut reader)
            });
            if let Some(script) = script {
                leaf.calls.retain(|call| script.functions.iter().any(|(name, _)| name == call.name()));
                leaf.powers = request.map_or(Powers::ALL, |_| Powers::of(&script.syntax));
                let rounds = scripts.as_ref().filter(|it| it.leaves.contains(&first)).map(|it| &it.rounds);
                leaf.sends = Some(Sends::of(&script.syntax, &leaf.calls, instances, rounds));
            }
            if let Some(scripts) = scripts.as_ref().filter(|scripts| scripts.leaves.contains(&first)) {
                leaf.calls.retain(|&call| scripts.entries.contains_key(&(first, call)));
                leaf.is_compiled = true;
            } else if leaf.parameters.len() > MOST_ARGUMENTS && request.is_none() {
                let message = format!("it would take more than {MOST_ARGUMENTS} arguments");
                problems.push(interface.problem(
                    first,
                    message,
                    "keep the data in your own code, or export a bundle",
                ));
            }
            interface.leaf_of.extend(instances.iter().map(|&node| (node, interface.leaves.len())));
            interface.leaves.push(leaf);
        }
        refuse_if_any(project, problems).map(|()| (interface, scripts))
    }

    pub(crate) fn without_leaves(
        project: &Project,
        reader: &mut Reader<'_>,
        role: Option<&str>,
    ) -> Result<Self, Refusal> {
        let (plan, mut names) = (plan(project, reader, role)?, Names::default());
        let stem = role.unwrap_or(project.name.rsplit_once('.').map_or(&project.name, |split| split.0));
        Ok(Self {
            name: public_prefix(identifier(stem, "graph")),
            live: plan.compiled.program().live_nodes(),
            nodes: plan
                .compiled
                .instances
                .iter()
                .map(|instance| names.fragment(&instance.key, "node"))
                .collect(),
            keys: BTreeMap::new(),
            key_names: Names::default(),
            leaves: Vec::new(),
            leaf_of: HashMap::new(),
            tick_micros: (project.document.dt() * 1e6).round() as u64,
            events_per_name: arbitree_core::MOST_EVENTS,
            plan,
        })
    }

    pub(crate) fn name_keys(&mut self) {
        (0..self.compiled().slots.len() as Slot).for_each(|slot| self.name_key(slot));
    }

    pub fn compiled(&self) -> &Compiled {
        &self.plan.compiled
    }

    pub fn node(&self, node: NodeIndex) -> Literal {
        Literal::Named(Type::Node, self.nodes[node as usize].to_uppercase().into())
    }

    pub fn leaf_at(&self, node: NodeIndex) -> Option<&Leaf> {
        self.leaf_of.get(&node).map(|&leaf| &self.leaves[leaf])
    }

    /// The arguments of a leaf's instance.
    pub fn arguments(&self, leaf: &Leaf, node: NodeIndex) -> impl Iterator<Item = Expr> {
        leaf.parameters.iter().zip(&leaf.instances[&node]).map(|(Parameter { holds, .. }, argument)| {
            match argument {
                Argument::Constant(value) => Expr::constant(holds, value),
                Argument::List(items) => {
                    Expr::List(holds.clone(), items.iter().map(|item| Expr::constant(holds, item)).collect())
                }
                Argument::Read(slot) if *holds == Type::Value => {
                    Helper::Get.of([self.keys[slot].constant().into()])
                }
                Argument::Read(slot) => {
                    Expr::Board(Variable { name: self.keys[slot].name.clone().into(), holds: holds.clone() })
                }
                Argument::Key(slot) => self.keys[slot].constant().into(),
            }
        })
    }

    /// The keys that hold no record and no list.
    pub fn plain_keys(&self) -> impl Iterator<Item = &Key> {
        self.keys.values().filter(|key| key.holds.form().is_none())
    }

    /// The leaves that the user writes.
    pub fn own_leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.leaves.iter().filter(|leaf| !leaf.is_compiled)
    }

    /// Every function that the user writes.
    pub fn methods(&self) -> impl Iterator<Item = (&Leaf, Call)> {
        self.own_leaves().flat_map(|leaf| leaf.calls.iter().map(move |&call| (leaf, call)))
    }

    /// Which of its leaf's instances each node is.
    pub fn instance_numbers(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len() as NodeIndex)
            .map(|node| self.leaf_at(node).and_then(|leaf| leaf.instances.get_index_of(&node)).unwrap_or(0))
    }

    pub fn child_counts(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len() as NodeIndex).map(|node| self.compiled().program().children(node).count())
    }

    /// A node's type, key and note, for a comment.
    pub fn remark(&self, node: NodeIndex, key: &str) -> String {
        let source = &self.plan.sources[node as usize].node;
        let note = source.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        remark(&format!("{} `{key}`{note}", source.kind.name()))
    }

    pub fn problem(&self, node: NodeIndex, message: impl Into<String>, fix: &str) -> Problem {
        Problem::error(&self.plan.sources[node as usize].file, message, fix)
            .on_node(&self.compiled().instances[node as usize].id)
    }

    pub fn live_nodes(&self) -> impl Iterator<Item = NodeIndex> {
        (0..).zip(&self.live).filter(|(_, live)| **live).map(|(node, _)| node)
    }

    pub(crate) fn instances_by_leaf(&self) -> Vec<Vec<NodeIndex>> {
        let mut groups: IndexMap<(&str, &str), Vec<NodeIndex>> = IndexMap::new();
        for node in self.live_nodes().filter(|&node| self.plan.sources[node as usize].node.kind.has_logic()) {
            let leaf =
                (&*self.plan.sources[node as usize].file, &*self.compiled().instances[node as usize].id);
            groups.entry(leaf).or_default().push(node);
        }
        groups.into_values().collect()
    }

    /// The keys that a leaf's subtrees give it. An instance that lacks one gets it unset, as a script would.
    fn open_ports(&mut self, instances: &[NodeIndex]) -> IndexSet<Text> {
        let scopes =
            Vec::from_iter(instances.iter().map(|&node| self.compiled().instances[node as usize].scope));
        let all = &self.compiled().scopes;
        let visible =
            scopes.iter().flat_map(|&scope| std::iter::successors(Some(scope), |&scope| all[scope].shares));
        let ports: IndexSet<Text> =
            visible.filter(|&scope| scope != 0).flat_map(|scope| all[scope].keys.keys().cloned()).collect();
        for (&scope, key) in scopes.iter().flat_map(|scope| ports.iter().map(move |key| (scope, key))) {
            self.open_slot(scope, key);
        }
        ports
    }

    fn open_slot(&mut self, scope: usize, key: &Text) -> Slot {
        self.compiled().resolve(scope, key).unwrap_or_else(|(owner, key)| {
            let compiled = std::sync::Arc::make_mut(&mut self.plan.compiled);
            let (name, slot) = (
                Some(format!("{}{key}", compiled.scopes[owner].prefix).into()),
                compiled.slots.len() as Slot,
            );
            compiled.scopes[owner].keys.insert(key.into(), slot);
            compiled.slots.push(SlotInfo { name, first: Value::Unit, typed: false, holds: Declared::Any });
            slot
        })
    }

    /// The slot of a key that a node's script names. It is added if the graph does not name the key.
    pub fn open_key(&mut self, node: NodeIndex, key: &Text) -> Slot {
        let slot = self.open_slot(self.compiled().instances[node as usize].scope, key);
        self.name_key(slot);
        slot
    }

    fn name_key(&mut self, slot: Slot) {
        let SlotInfo { name, first, typed, holds: declared } = &self.plan.compiled.slots[slot as usize];
        if let Some(name) = name.as_ref().filter(|_| !self.keys.contains_key(&slot)) {
            let holds = if *typed { type_of_value(first) } else { Type::Value };
            let first = if is_scalar(first) && !first.is_unit() {
                Expr::constant(&holds, first)
            } else {
                Literal::Unset.into()
            };
            self.keys.insert(
                slot,
                Key {
                    name: self.key_names.whole(name, "key"),
                    holds,
                    first,
                    declared: declared.clone(),
                    takes_text: true,
                },
            );
        }
    }

    /// The slots that a built-in node compares or copies.
    pub fn operands(&self, node: NodeIndex) -> Vec<Slot> {
        let program = self.compiled().program();
        match program.node(node).kind {
            Kind::Switch { variable, cases } => [&[variable], program.list(cases)].concat(),
            Kind::Set { from, .. } => vec![from],
            _ => Vec::new(),
        }
    }

    /// The function that firmware sends each event with, by the event's id.
    pub fn senders(&self) -> Vec<String> {
        let mut names = Names::default();
        self.compiled()
            .events
            .iter()
            .map(|event| format!("send_{}", names.fragment(&event.name, "event")))
            .collect()
    }

    fn leaf(&self, name: String, nodes: &[NodeIndex], ports: &IndexSet<Text>) -> Leaf {
        let compiled = self.compiled();
        let arguments_of = |node: NodeIndex| {
            let (instance, mut found) = (&compiled.instances[node as usize], Vec::new());
            flatten(&instance.params, String::new(), &mut found);
            let port = |key: &Text| {
                Some((key.to_string(), Argument::Key(compiled.resolve(instance.scope, key).ok()?)))
            };
            found.extend(ports.iter().filter_map(port));
            found
        };
        let instances: IndexMap<NodeIndex, Vec<Argument>> = nodes
            .iter()
            .map(|&node| (node, arguments_of(node).into_iter().map(|found| found.1).collect()))
            .collect();
        let mut names = Names::default();
        let parameters = arguments_of(nodes[0]).into_iter().enumerate().map(|(index, (name, argument))| {
            let name = names.variable(&name, "param");
            Parameter {
                holds: common(instances.values().map(|arguments| self.type_of(&arguments[index]))),
                length: matches!(argument, Argument::List(_))
                    .then(|| names.whole(&format!("{name}_length"), "param")),
                name,
            }
        });
        Leaf {
            name,
            remark: self.remark(nodes[0], &compiled.instances[nodes[0] as usize].id),
            is_compiled: false,
            powers: Powers::ALL,
            sends: None,
            calls: self.plan.sources[nodes[0] as usize].node.kind.spec().functions.to_vec(),
            parameters: parameters.collect(),
            instances,
        }
    }

    fn type_of(&self, argument: &Argument) -> Type {
        match argument {
            Argument::Constant(value) => type_of_value(value),
            Argument::List(items) => common(items.iter().map(type_of_value)),
            Argument::Read(slot) => self.keys[slot].holds.clone(),
            Argument::Key(_) => Type::Key,
        }
    }
}

fn common(types: impl Iterator<Item = Type>) -> Type {
    types.reduce(|one, other| if one == other { one } else { Type::Value }).unwrap_or(Type::Value)
}

/// A list of plain values is one argument; each part of anything else is one of its own.
fn flatten(param: &Param, name: String, found: &mut Vec<(String, Argument)>) {
    let fixed = |value: &Value| Param::Fixed(value.clone());
    let parts: Vec<(String, Param)> = match param {
        Param::Board(slot) => return found.push((name, Argument::Read(*slot))),
        Param::Fixed(Value::List(items)) if items.iter().all(is_scalar) => {
            return found.push((name, Argument::List(items.to_vec())));
        }
        Param::Fixed(Value::List(items)) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), fixed(item))).collect()
        }
        Param::Fixed(Value::Map(map)) => {
            map.iter().map(|(key, item)| (key.to_string(), fixed(item))).collect()
        }
        Param::Fixed(value) => return found.push((name, Argument::Constant(value.clone()))),
        Param::List(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item.clone())).collect()
        }
        Param::Map(entries) => {
            // Sorted as a map of constants is, so that tying a parameter to a key moves no argument.
            let sorted: BTreeMap<String, Param> =
                entries.iter().map(|(key, item)| (key.to_string(), item.clone())).collect();
            sorted.into_iter().collect()
        }
    };
    parts.iter().for_each(|(part, param)| flatten(param, format!("{name}_{part}"), found));
}
