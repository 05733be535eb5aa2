//! Which keys the nodes read and write, and those that are read while nothing writes them.

use std::collections::{BTreeSet, HashMap, HashSet};

use arbitree_btcpp::script::Script;
use arbitree_graph::edit::KeyRename;
use arbitree_graph::{Document, Id, Kind, Logic, Node, Plan, Project, board_key};
use indexmap::IndexMap;

use super::builtins::{key_in, kind_of};
use super::models::{BUILT_IN, Direction, Models};
use super::origin::NodeOrigin;
use super::rules::{Head, Setting, is_condition, is_conditions, library_rule};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// A rule or a script reads it, and goes wrong without a value.
    Needs,
    /// An input port of the user's node.
    Reads,
    /// A port of the user's node that is, or may be, an output.
    MayWrite,
    Writes,
}

/// The attributes of an element that hold scripts.
pub(super) fn scripts<'a>(node: &Node, head: &'a Head) -> impl Iterator<Item = (&'a String, &'a String)> {
    let (all, rule) = (is_conditions(node), library_rule(node).unwrap_or_default());
    let port = [("Script", "code"), ("ScriptCondition", "code"), ("Precondition", "if")]
        .into_iter()
        .find(|found| found.0 == rule)
        .map(|found| found.1);
    head.attributes
        .iter()
        .filter(move |(name, code)| all || (Some(name.as_str()) == port && key_in(name, code).is_none()))
}

pub(super) fn accesses(node: &Node, head: &Head, models: &Models) -> Vec<(String, Access)> {
    let mut found = Vec::new();
    for script in scripts(node, head).filter_map(|(_, code)| Script::parse(code).ok()) {
        found.extend(script.reads.iter().map(|key| (key.to_string(), Access::Needs)));
        found.extend(script.writes.iter().map(|key| (key.to_string(), Access::Writes)));
    }
    let is_built_in =
        library_rule(node).is_some() || (!node.kind.has_logic() && kind_of(head.name()).is_some());
    let model =
        BUILT_IN.iter().find(|model| is_built_in && model.id == head.name()).or(models.own.get(head.name()));
    let mut ports = head.ports();
    ports.retain(|_, _| node.kind != Kind::Subtree);
    for port in
        model.iter().filter(|_| !is_built_in && node.kind != Kind::Subtree).flat_map(|model| &model.ports)
    {
        if let Some(default) = port.default.as_ref().filter(|_| port.direction != Direction::Input) {
            ports.entry(port.name.clone()).or_insert(default.clone());
        }
    }
    for (name, text) in &ports {
        let port = model.and_then(|model| model.port(name));
        let Some(key) = key_in(name, text)
            .or(port.filter(|port| is_built_in && port.holds == "key").map(|_| text.as_str()))
        else {
            continue;
        };
        let is_idle = model.is_some_and(|model| model.stand_in.is_some())
            || name.starts_with("goal")
            || port.is_some_and(|port| port.holds == "key");
        let access = match port.map(|port| port.direction) {
            Some(Direction::Output) if is_built_in => Access::Writes,
            _ if is_built_in && !is_idle => Access::Needs,
            Some(Direction::Input) => Access::Reads,
            _ if node.is_stub() => Access::MayWrite,
            _ => Access::Writes,
        };
        found.push((key.into(), access));
    }
    found.extend(node.stub().outputs.into_iter().map(|(key, _)| (key.to_string(), Access::Writes)));
    found
}

/// The keys that the nodes of a graph name, for completion.
pub fn keys(document: &Document, models: &Models) -> BTreeSet<String> {
    let of_node = |node: &Node| {
        let passed = node
            .params
            .iter()
            .filter(|_| node.kind == Kind::Subtree)
            .flat_map(|(port, value)| [Some(&**port), board_key(value)]);
        let named = accesses(node, &Head::of(&NodeOrigin::of(node)), models).into_iter().map(|(key, _)| key);
        Vec::from_iter(named.chain(passed.flatten().map(String::from)))
    };
    document
        .nodes
        .values()
        .flat_map(|node| of_node(node))
        .chain(document.blackboard.keys().cloned())
        .collect()
}

/// The keys that a node's element names, each with whether it may write it.
pub fn keys_of(node: &Node, models: &Models) -> Vec<(String, bool)> {
    let found = accesses(node, &Head::of(&NodeOrigin::of(node)), models).into_iter();
    found.map(|(key, access)| (key, matches!(access, Access::MayWrite | Access::Writes))).collect()
}

/// The element with a key renamed in its ports and scripts, if it has the key.
pub(super) fn with_key_renamed(
    node: &Node,
    head: &Head,
    setting: Setting<'_>,
    rename: &KeyRename,
) -> Option<Head> {
    let (mut renamed, model) = (head.clone(), setting.models.get(head.name(), setting.is_format_3));
    for (name, code) in
        scripts(node, head).chain(head.attributes.iter().filter(|(name, _)| is_condition(name)))
    {
        let (Ok(script), mut text) = (Script::parse(code), code.clone()) else { continue };
        let mut uses = Vec::from_iter(script.reads.iter().chain(&script.writes).filter_map(|key| {
            Some((key.as_ptr().addr() - code.as_ptr().addr(), key.len(), rename.of(key)?))
        }));
        uses.sort();
        uses.dedup();
        uses.into_iter()
            .rev()
            .for_each(|(start, length, key)| text.replace_range(start..start + length, &key));
        renamed.attributes.insert(name.clone(), text);
    }
    let mut ports = head.ports();
    // A node that relies on its model's default gets the port written out.
    for port in model.iter().flat_map(|model| &model.ports).filter(|_| !head.is_call()) {
        ports.extend(
            port.default
                .clone()
                .filter(|_| !ports.contains_key(&port.name))
                .map(|it| (port.name.clone(), it)),
        );
    }
    for (name, text) in &ports {
        let takes_bare_key = if head.is_call() {
            setting.sharing_attribute(&head.tag) == "__shared_blackboard"
        } else {
            setting.built_in(head).and_then(|model| model.port(name)).is_some_and(|port| port.holds == "key")
        };
        let new = match key_in(name, text) {
            // A call's port is renamed too, so `{=}` still means the same.
            Some(_) if head.is_call() && text.contains('=') => None,
            Some(key) => rename.of(key).map(|key| format!("{{{key}}}")),
            None => rename.of(text).filter(|_| takes_bare_key),
        };
        renamed.attributes.extend(new.map(|text| (name.clone(), text)));
    }
    if let Some(index) = renamed
        .attributes
        .get_index_of(&rename.old)
        .filter(|_| head.is_call() && ports.contains_key(&rename.old))
    {
        renamed.attributes.replace_index(index, rename.new.clone()).ok()?;
    }
    (renamed != *head).then_some(renamed)
}

/// A key that has no value when it is read.
pub(super) struct Unwritten {
    pub(super) readers: Vec<Id>,
    pub(super) is_needed: bool,
    /// A stub that would write it if it were the real node.
    pub(super) stub: Option<Id>,
}

/// By the keys' names. It follows the root's calls, as each has its own blackboard.
pub(super) fn unwritten(project: &Project, plan: &Plan, models: &Models) -> IndexMap<String, Unwritten> {
    let compiled = &plan.compiled;
    let mut of_node: HashMap<&Id, Vec<(String, Access)>> = HashMap::new();
    let (mut reads, mut written, mut stubs, mut own_scripts) =
        (Vec::new(), HashSet::new(), HashMap::new(), String::new());
    for (instance, source) in compiled.instances.iter().zip(&plan.sources) {
        let accesses = of_node.entry(&instance.id).or_insert_with(|| {
            match &source.node.logic {
                Logic::Expr(body) => own_scripts += body,
                Logic::Script(path) => own_scripts += &project.folder.read(path).unwrap_or_default(),
                _ => {}
            }
            let node = project.document.node(&instance.id).unwrap_or(&source.node);
            accesses(node, &Head::of(&NodeOrigin::of(node)), models)
        });
        for (name, access) in accesses.iter() {
            let (scope, key) = name.strip_prefix('@').map_or((instance.scope, &**name), |key| (0, key));
            let entry = compiled.resolve(scope, key).map_err(|(owner, key)| (owner, key.to_owned()));
            match access {
                Access::Writes => drop(written.insert(entry)),
                Access::MayWrite => drop(stubs.entry(entry).or_insert(&instance.id)),
                _ => reads.push((entry, key.to_owned(), *access == Access::Needs, &instance.id)),
            }
        }
    }
    let mut found = IndexMap::<String, Unwritten>::new();
    for (entry, key, is_needed, reader) in reads {
        let has_first = entry.as_ref().is_ok_and(|slot| !compiled.slots[*slot as usize].first.is_unit());
        let stub = stubs.get(&entry).map(|&stub| stub.clone());
        if !has_first
            && !written.contains(&entry)
            && (is_needed || stub.is_none())
            && !own_scripts.contains(&format!("\"{key}\""))
        {
            let unwritten = found.entry(key).or_insert(Unwritten { readers: Vec::new(), is_needed, stub });
            unwritten.is_needed |= is_needed;
            unwritten.readers.push(reader.clone());
        }
    }
    found
}
