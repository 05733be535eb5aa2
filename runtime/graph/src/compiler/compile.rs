//! From a checked document to a flat program.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arbitree_agent::Instance;
use arbitree_agent::stub::Stub;

use arbitree_agent::types::{Field, Type};
use arbitree_agent::{Leaf, Param, Status, Text, best_of};
use arbitree_core::{self as core, Mode, NodeIndex, OptionSettings, Policy, Ranking, Span, random};

use super::scopes::Scopes;
use super::{Plan, Source};
use crate::check::{Library, NodeRef};
use crate::document::{Child, Id, Json, Node};
use crate::kinds::Kind;
use crate::settings::*;

/// Caps on what a few lines of nested subtrees can multiply into.
const MOST_PARTS: usize = 1_000_000;
const MOST_NAME_BYTES: usize = 256 << 20;

struct Compiler<'a> {
    library: &'a Library,
    leaf_of: &'a dyn Fn(NodeRef) -> Option<Arc<dyn Leaf>>,
    scopes: Scopes,
    node_refs: Vec<NodeRef>,
    /// What each runs as. A branch that is replaced runs as a use of its replacement.
    nodes: Vec<Arc<Node>>,
    /// The replacement of a branch in a scope.
    replacements: HashMap<(usize, NodeRef), NodeRef>,
    /// Each node's instance in each scope.
    instances: HashMap<(usize, NodeRef), NodeIndex>,
    /// Each behind its role, where roles are joined.
    ids_seen: HashSet<(Text, Id)>,
    params_made: usize,
    /// All built-in nodes and most stubs share this one.
    succeeding_stub: Arc<Stub>,
}

/// `None` if the program would be too large.
pub(super) fn compile(
    library: &Library,
    root: NodeRef,
    leaf_of: &dyn Fn(NodeRef) -> Option<Arc<dyn Leaf>>,
) -> Option<Plan> {
    // Without subtrees and roles, this is the program's size.
    let count = library.document(0).nodes.len() / library.roots().count().max(1);
    let mut compiler = Compiler {
        library,
        leaf_of,
        scopes: Scopes::default(),
        node_refs: Vec::with_capacity(count),
        nodes: Vec::with_capacity(count),
        replacements: HashMap::new(),
        instances: HashMap::with_capacity(count),
        ids_seen: HashSet::with_capacity(count),
        params_made: 0,
        succeeding_stub: Arc::new(Status::Success.into()),
    };
    let compiled = &mut compiler.scopes.compiled;
    compiled.nodes.reserve(count);
    compiled.instances.reserve(count);
    compiled.leaves.reserve(count);
    let scope = compiler.scopes.open("".into(), None);
    let (document, interface) = (library.document(0), library.document(0).own_interface());
    compiler.scopes.declare(scope, document);
    compiler.scopes.compiled.declared_events = interface.events.len();
    compiler.scopes.compiled.events = interface.events;
    compiler.scopes.compiled.command = interface.command;
    compiler.scopes.compiled.stops = document.on_finish == crate::OnFinish::Stop;
    compiler.expand(root, scope, None, crate::MOST_LEVELS)?;
    // Helpers come behind the tree, so links to them can only be made now.
    let mut index = 0;
    while index < compiler.node_refs.len() as NodeIndex {
        compiler.link_helpers(index)?;
        index += 1;
    }
    compiler.scopes.compiled.index_nodes();
    let sources = compiler.node_refs.iter().zip(compiler.nodes);
    let sources = sources.map(|(&at, node)| Source { file: library.file_name(at).into(), node });
    Some(Plan { sources: sources.collect(), compiled: Arc::new(compiler.scopes.compiled) })
}

impl Compiler<'_> {
    /// Replacements add to a graph's depth in ways that the checks do not follow.
    fn expand(
        &mut self,
        at: NodeRef,
        scope: usize,
        parent: Option<NodeIndex>,
        levels_left: usize,
    ) -> Option<NodeIndex> {
        let (library, levels_left) = (self.library, levels_left.checked_sub(1)?);
        let index = if let Some(&by) = self.replacements.get(&(scope, at)) {
            let index = self.add(at, Node::new(Kind::Subtree).into(), scope, parent)?;
            let inner = self.open_scope(index, Some(scope), by.file);
            self.expand(by, inner, Some(index), levels_left)?;
            index
        } else {
            let index = self.add(at, library.node(at).clone(), scope, parent)?;
            let is_subtree = library.node(at).kind == Kind::Subtree;
            let inner = if is_subtree { self.open_subtree(at, index, scope)? } else { scope };
            for below in library.below(at) {
                self.expand(below, inner, Some(index), levels_left)?;
            }
            index
        };
        self.scopes.compiled.nodes[index as usize].end = self.node_refs.len() as NodeIndex;
        Some(index)
    }

    /// For the nodes of `file` below the node at `index`.
    fn open_scope(&mut self, index: NodeIndex, shares: Option<usize>, file: usize) -> usize {
        let prefix = format!("{}/", self.scopes.compiled.key(index));
        let inner = self.scopes.open(prefix.into(), shares);
        self.scopes.compiled.scopes[inner].file =
            (file != 0).then(|| self.library.files[file].name.as_str().into());
        inner
    }

    fn open_subtree(&mut self, at: NodeRef, index: NodeIndex, outer: usize) -> Option<usize> {
        let (node, file) = (self.library.node(at), self.library.subtree_file(at).ok()?);
        let inner = self.open_scope(index, node.get(SHARE_BLACKBOARD).then_some(outer), file);
        self.scopes.pass_params(outer, inner, &node.params);
        self.scopes.compiled.scopes[inner].has_private_keys = node.get(PRIVATE_KEYS);
        if node.has(FILE) {
            self.scopes.declare(inner, self.library.document(file));
        }
        self.replacements.extend(self.library.replacements(at).map(|(branch, by)| ((inner, branch), by)));
        Some(inner)
    }

    fn add(
        &mut self,
        at: NodeRef,
        runs_as: Arc<Node>,
        scope: usize,
        parent: Option<NodeIndex>,
    ) -> Option<NodeIndex> {
        let (id, node) = (self.library.id(at), &*runs_as);
        let index = self.node_refs.len() as NodeIndex;
        let key: Text = if scope == 0 {
            id.clone()
        } else {
            format!("{}{id}", self.scopes.compiled.scopes[scope].prefix).into()
        };
        self.scopes.name_bytes += key.len();
        self.params_made += node.params.len();
        let compiled = &self.scopes.compiled;
        let parts = [compiled.nodes.len(), compiled.links.len(), compiled.slots.len(), self.params_made / 4];
        if parts.iter().any(|&count| count > MOST_PARTS) || self.scopes.name_bytes > MOST_NAME_BYTES {
            return None;
        }
        // An id's first instance goes by the id alone, so that extracting a subtree keeps its draws.
        let joined = key.split_once('/').filter(|_| self.library.document(0).joins_roles);
        let (role, own_key) = joined.unwrap_or(("", &key));
        let stream =
            random::stream(if self.ids_seen.insert((role.into(), id.clone())) { id } else { own_key });
        let kind = self.rule(node, scope);
        let mode = if node.disabled { Mode::Disabled } else { Mode::Normal };
        let params = match node.get(ITEMS) {
            Some(items) => self.params_of_list(scope, items, node.get(SAME_BY)),
            None => self.scopes.params(scope, &node.params),
        };

        let compiled = &mut self.scopes.compiled;
        compiled.nodes.push(core::Node {
            kind,
            mode,
            parent: parent.unwrap_or(index),
            end: index + 1,
            option: None,
            stream,
        });
        compiled
            .natives
            .extend(node.native.as_deref().map(|name| (compiled.instances.len() as NodeIndex, name.into())));
        compiled.instances.push(Instance { id: id.clone(), key, scope, params });
        compiled.leaves.push((self.leaf_of)(at).unwrap_or_else(|| match node.stub() {
            stub if stub == *self.succeeding_stub => self.succeeding_stub.clone(),
            stub => Arc::new(stub),
        }));
        self.node_refs.push(at);
        self.nodes.push(runs_as);
        self.instances.insert((scope, at), index);
        Some(index)
    }

    fn params_of_list(&mut self, scope: usize, items: &Json, same_by: Option<&str>) -> Param {
        let name = if items.is_string() { best_of::OBSERVED } else { best_of::ITEMS };
        let same_by = same_by.map(|field| (best_of::SAME_BY.into(), Param::Fixed(field.into())));
        Param::Map([(name.into(), self.scopes.param(scope, items))].into_iter().chain(same_by).collect())
    }

    fn rule(&mut self, node: &Node, scope: usize) -> core::Kind {
        const UNLIMITED: f64 = -1.0;
        let scopes = &mut self.scopes;
        let mut number =
            |setting: NumberSetting, absent: f64| scopes.setting(scope, node.get(setting), absent);
        let verifiers = Span::default();
        let arbitrator = |policy| core::Kind::Arbitrator {
            policy,
            verifiers,
            require_command: node.get(REQUIRE_COMMAND),
            allow_silence: node.get(ALLOW_SILENCE),
        };
        let ranking = Ranking {
            highest: node.get(HIGHEST),
            margin: node.get(MARGIN).and_then(Number::fixed).unwrap_or(0.0),
        };
        match node.kind {
            Kind::Priority => arbitrator(Policy::Priority),
            Kind::Cost => arbitrator(Policy::Cost(ranking)),
            Kind::Random => arbitrator(Policy::Random),
            Kind::Behavior => core::Kind::Behavior,
            Kind::Verifier => core::Kind::Verifier,
            Kind::Estimator => core::Kind::Estimator,
            Kind::Sequence => core::Kind::Sequence,
            Kind::Fallback => core::Kind::Fallback,
            Kind::ReactiveSequence => core::Kind::ReactiveSequence,
            Kind::ReactiveFallback => core::Kind::ReactiveFallback,
            Kind::SequenceWithMemory => core::Kind::SequenceWithMemory { at_once: node.get(AT_ONCE) },
            Kind::Parallel => core::Kind::Parallel {
                successes: number(SUCCESSES, UNLIMITED),
                failures: number(FAILURES, 1.0),
            },
            Kind::ParallelAll => core::Kind::ParallelAll { failures: number(FAILURES, 1.0) },
            Kind::IfThenElse => core::Kind::IfThenElse,
            Kind::WhileDoElse => core::Kind::WhileDoElse,
            Kind::Switch => {
                let cases =
                    node.get(CASES).into_iter().flatten().map(|case| scopes.operand(scope, case)).collect();
                core::Kind::Switch {
                    variable: scopes.operand(scope, node.get(VARIABLE).unwrap_or(&Json::Null)),
                    cases: self.add_list(cases),
                }
            }
            Kind::Control => core::Kind::Control,
            Kind::Retry => core::Kind::Retry { times: number(TIMES, UNLIMITED) },
            Kind::Repeat => core::Kind::Repeat { times: number(TIMES, UNLIMITED) },
            Kind::Inverter => core::Kind::Inverter,
            Kind::ForceSuccess => core::Kind::ForceSuccess,
            Kind::ForceFailure => core::Kind::ForceFailure,
            Kind::UntilFailure => core::Kind::UntilFailure,
            Kind::Timeout => core::Kind::Timeout { seconds: number(SECONDS, 0.0) },
            Kind::Delay => core::Kind::Delay { seconds: number(SECONDS, 0.0) },
            Kind::Cooldown => core::Kind::Cooldown { seconds: number(SECONDS, 0.0) },
            Kind::RunOnce => core::Kind::RunOnce { then_skip: node.get(THEN_SKIP) },
            Kind::BestOf => core::Kind::BestOf {
                ranking,
                estimator: 0,
                filter: None,
                to: scopes.slot(scope, node.get(ITEM_TO).unwrap_or_default()),
                once: node.get(ONCE),
            },
            Kind::Verify => core::Kind::Verify { verifiers },
            Kind::Subtree => core::Kind::Subtree,
            Kind::Action => core::Kind::Action,
            Kind::Condition if node.is_timed_condition() => core::Kind::TimedCondition {
                for_seconds: number(FOR_SECONDS, 0.0),
                release_seconds: number(RELEASE_SECONDS, 0.0),
                release_when: None,
            },
            Kind::Condition => core::Kind::Condition,
            Kind::StateMachine => {
                core::Kind::StateMachine { transitions: Span::default(), history: node.get(HISTORY) }
            }
            Kind::WaitForEvent => core::Kind::WaitForEvent {
                data_to: node.get(DATA_TO).map(|key| scopes.slot(scope, key)),
                event: self.event(node.get(EVENT).unwrap_or_default()),
            },
            Kind::Wait => core::Kind::Wait { seconds: number(SECONDS, 0.0) },
            Kind::Set => core::Kind::Set {
                from: scopes.operand(scope, node.get(VALUE).unwrap_or(&Json::Null)),
                to: scopes.slot(scope, node.get(KEY).unwrap_or_default()),
            },
            Kind::Success => core::Kind::Success,
            Kind::Failure => core::Kind::Failure,
        }
    }

    fn add_list(&mut self, items: Vec<u32>) -> Span {
        let links = &mut self.scopes.compiled.links;
        let start = links.len() as u32;
        links.extend(items);
        Span { start, end: links.len() as u32 }
    }

    fn link_helpers(&mut self, index: NodeIndex) -> Option<()> {
        let node = &*self.nodes[index as usize].clone();
        let found = node.verifiers.iter().map(|id| self.helper(index, id)).collect::<Option<_>>()?;
        let list = self.add_list(found);
        if let core::Kind::Arbitrator { verifiers, .. } | core::Kind::Verify { verifiers } =
            &mut self.scopes.compiled.nodes[index as usize].kind
        {
            *verifiers = list;
        }
        if node.kind.is_arbitrator() {
            let options: Vec<NodeIndex> = self.scopes.compiled.program().children(index).collect();
            for (option, child) in options.into_iter().zip(&node.children) {
                self.scopes.compiled.nodes[option as usize].option = Some(self.option(index, node, child)?);
            }
        }
        let mut helper = |id: Option<&str>| id.map_or(Some(None), |id| self.helper(index, id).map(Some));
        let found = helper(node.get(RELEASE_WHEN).or(node.get(FILTER)))?;
        let of_items = helper(node.estimator.as_deref().filter(|_| node.kind == Kind::BestOf))?;
        let list = self.add_transitions(index, node)?;
        match &mut self.scopes.compiled.nodes[index as usize].kind {
            core::Kind::TimedCondition { release_when, .. } => *release_when = found,
            core::Kind::BestOf { estimator, filter, .. } => (*estimator, *filter) = (of_items?, found),
            core::Kind::StateMachine { transitions, .. } => *transitions = list,
            _ => {}
        }
        (self.scopes.compiled.links.len().max(list.end as usize) <= MOST_PARTS).then_some(())
    }

    fn add_transitions(&mut self, machine: NodeIndex, node: &Node) -> Option<Span> {
        let compiled = &self.scopes.compiled;
        let (start, scope) =
            (compiled.charts.transitions.len() as u32, compiled.instances[machine as usize].scope);
        let states =
            Vec::from_iter(compiled.program().children(machine).filter(|_| node.kind == Kind::StateMachine));
        for (place, transition) in node.all_transitions() {
            let compiled = core::Transition {
                from: place.state.map_or(machine, |state| states[state]),
                to: self.helper(machine, &transition.to)?,
                on: transition.on.as_deref().map(|name| self.event(name)),
                when: transition.when.as_ref().map_or(Some(None), |id| self.helper(machine, id).map(Some))?,
                after: transition
                    .after
                    .as_ref()
                    .map(|after| self.scopes.setting(scope, Number::of(after), 0.0)),
                ended: transition.ended,
                data_to: transition.data_to.as_deref().map(|key| self.scopes.slot(scope, key)),
            };
            self.scopes.compiled.charts.transitions.push(compiled);
        }
        Some(Span { start, end: self.scopes.compiled.charts.transitions.len() as u32 })
    }

    fn event(&mut self, name: &str) -> core::EventId {
        let events = &mut self.scopes.compiled.events;
        let known = events.iter().position(|event| event.name == name).unwrap_or(events.len());
        events.extend((known == events.len()).then(|| Field::new(name, Type::Any)));
        known as core::EventId
    }

    fn option(&mut self, index: NodeIndex, arbitrator: &Node, child: &Child) -> Option<OptionSettings> {
        let mut helper = |id: Option<&Id>| id.map_or(Some(None), |id| self.helper(index, id).map(Some));
        let (when, start_when) = (helper(child.when.as_ref())?, helper(child.start_when.as_ref())?);
        let estimator = helper(
            child
                .estimator
                .as_ref()
                .or(arbitrator.estimator.as_ref())
                .filter(|_| arbitrator.kind == Kind::Cost),
        )?;
        let scope = self.scopes.compiled.instances[index as usize].scope;
        let weight = self.scopes.setting(scope, child.weight.as_ref().and_then(Number::of), 1.0);
        Some(OptionSettings {
            interruptible: !child.uninterruptible,
            last_resort: child.last_resort,
            weight,
            when,
            start_when,
            estimator,
        })
    }

    /// The instance of `id` in the scope of `user`, made on first use.
    fn helper(&mut self, user: NodeIndex, id: &str) -> Option<NodeIndex> {
        let at = self.library.find(self.node_refs[user as usize].file, id)?;
        let scope = self.scopes.compiled.instances[user as usize].scope;
        self.instances
            .get(&(scope, at))
            .copied()
            .or_else(|| self.add(at, self.library.node(at).clone(), scope, None))
    }
}
