//! A program with all that it takes to run it and to name its parts.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;

use arbitree_core::{Charts, Kind, Node, NodeIndex, Plan, Program, Slot};

use crate::leaf::Leaf;
use crate::types::{Field, Type};
use crate::value::{Text, Value};

/// A compiled graph. It never changes, and agents share it.
#[derive(Clone, Default)]
pub struct Compiled {
    pub nodes: Vec<Node>,
    pub links: Vec<u32>,
    pub charts: Charts,
    /// By their ids: the events that the interface declares, and then those that only nodes name.
    pub events: Vec<Field>,
    /// If the interface declares any, no other can be sent.
    pub declared_events: usize,
    /// One for each node, or none if no node has been renamed. See [`Self::identity`].
    pub identities: Vec<Text>,
    /// The name of each node's native leaf. What one native has begun, no other can go on with.
    pub natives: BTreeMap<NodeIndex, Text>,
    /// One for each node.
    pub instances: Vec<Instance>,
    /// One for each node; built-in nodes have a stub that is never called.
    pub leaves: Vec<Arc<dyn Leaf>>,
    /// The root's scope, then one for each use of a subtree.
    pub scopes: Vec<Scope>,
    pub slots: Vec<SlotInfo>,
    /// What each command must be, by the graph's own interface.
    pub command: Type,
    /// A root that has finished is not ticked again.
    pub stops: bool,
    /// Parameters were changed after it was compiled, so a script that was translated with the file's must not run.
    pub is_calibrated: bool,
    pub shortcuts: Shortcuts,
}

/// What is worked out from the nodes before they run. Without it, a tick decides the same, only slower.
#[derive(Clone, Default)]
pub struct Shortcuts {
    pub(crate) plans: Vec<Plan>,
    pub(crate) lacks_clocks: bool,
    pub(crate) asks_rows: bool,
}

impl Compiled {
    /// Works out what follows from the nodes. It must be called after each change to the kind, mode, place or leaf of one.
    pub fn index_nodes(&mut self) {
        let is_machine = |kind: Kind| matches!(kind, Kind::StateMachine { .. });
        let is_timed = |kind: Kind| matches!(kind, Kind::TimedCondition { .. });
        if self.nodes.iter().any(|node| is_machine(node.kind) || is_timed(node.kind)) {
            let live = self.program().live_nodes();
            let all = |test: fn(Kind) -> bool| {
                Vec::from_iter(
                    (0..).zip(&self.nodes).filter(|it| live[it.0 as usize] && test(it.1.kind)).map(|it| it.0),
                )
            };
            (self.charts.machines, self.charts.timed_conditions) = (all(is_machine), all(is_timed));
        }
        let mut plans = vec![Plan::default(); self.nodes.len()];
        Plan::fill(&mut plans, self.program());
        let lacks_clocks = self.nodes.iter().all(|node| node.kind.retention().clock.is_none());
        self.shortcuts =
            Shortcuts { plans, lacks_clocks, asks_rows: self.leaves.iter().any(|leaf| leaf.asks_rows()) };
    }

    /// The nodes, as the engine runs them.
    #[inline]
    pub fn program(&self) -> Program<'_> {
        Program { nodes: &self.nodes, links: &self.links, charts: &self.charts }
    }

    /// A node's id, behind those of the subtree uses that lead to it: `use/inner`.
    pub fn key(&self, node: NodeIndex) -> &Text {
        &self.instances[node as usize].key
    }

    /// The node with this [`key`](Self::key).
    pub fn find(&self, key: &str) -> Option<NodeIndex> {
        self.instances.iter().position(|instance| &*instance.key == key).map(|index| index as NodeIndex)
    }

    /// The nodes with this id or key.
    pub fn nodes_named(&self, name: &str) -> impl Iterator<Item = NodeIndex> {
        (0..)
            .zip(&self.instances)
            .filter(move |(_, it)| it.id == name || it.key == name)
            .map(|(node, _)| node)
    }

    /// What stands for a node from one reload to the next: its key, as it was before any renaming.
    pub fn identity(&self, node: NodeIndex) -> &Text {
        self.identities.get(node as usize).unwrap_or_else(|| self.key(node))
    }

    /// For each node, the same node in `edited`, if it is still there.
    pub fn counterparts_in(&self, edited: &Self) -> Vec<Option<NodeIndex>> {
        let nodes = |compiled: &Self| 0..compiled.nodes.len() as NodeIndex;
        let by_identity = BTreeMap::from_iter(nodes(edited).map(|node| (edited.identity(node), node)));
        nodes(self).map(|node| by_identity.get(self.identity(node)).copied()).collect()
    }

    /// What the estimators of an arbitrator or a `best_of` give.
    pub fn name_of_cost(&self, arbitrator: NodeIndex) -> &'static str {
        let kind = self.program().node(arbitrator).kind;
        if kind.ranking().or(kind.item_ranking()).is_some_and(|ranking| ranking.highest) {
            "score"
        } else {
            "cost"
        }
    }

    /// The scope and the name of a key that is written with its scope's prefix.
    pub fn scope_of<'k>(&self, key: &'k str) -> (usize, &'k str) {
        let scopes = self.scopes.iter().enumerate().filter(|(_, scope)| key.starts_with(&*scope.prefix));
        let longest = scopes.max_by_key(|(_, scope)| scope.prefix.len());
        longest.map_or((0, key), |(index, scope)| (index, &key[scope.prefix.len()..]))
    }

    /// The slot of a key that the graph names, or else the scope and the name that a new key would get.
    /// A key that starts with `@` is the root's.
    pub fn resolve<'k>(&self, scope: usize, key: &'k str) -> Result<Slot, (usize, &'k str)> {
        let (mut scope, key) = key.strip_prefix('@').map_or((scope, key), |key| (0, key));
        loop {
            if let Some(&slot) = self.scopes[scope].keys.get(key) {
                return Ok(slot);
            }
            let is_private = self.scopes[scope].has_private_keys && key.starts_with('_');
            scope = self.scopes[scope].shares.filter(|_| !is_private).ok_or((scope, key))?;
        }
    }
}

/// Ties a node of the program to the node of the document that it came from.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    pub id: Text,
    /// The id behind those of the subtree uses that lead to it: `use/inner`.
    pub key: Text,
    pub scope: usize,
    pub params: Param,
}

/// A leaf's parameters, with the places where the blackboard is read.
#[derive(Clone, Debug, PartialEq)]
pub enum Param {
    Fixed(Value),
    Board(Slot),
    List(Vec<Param>),
    Map(Vec<(Text, Param)>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// What the keys of its nodes start with: empty, or `use/`.
    pub prefix: Text,
    pub keys: BTreeMap<Text, Slot>,
    /// The scope that holds every key not in `keys`.
    pub shares: Option<usize>,
    /// It does not share the keys that start with `_`.
    pub has_private_keys: bool,
    /// The graph file of its nodes, unless that is the main one.
    pub file: Option<Text>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SlotInfo {
    /// The key behind its scope's prefix. Constants of the program have none.
    pub name: Option<Text>,
    pub first: Value,
    pub typed: bool,
    /// The range or the choices that the interface allows.
    pub holds: Type,
}
