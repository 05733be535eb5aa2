//! The tree that a publisher or a log has sent, as a graph that can be drawn.

use std::sync::Arc;

use arbitree_agent::{Compiled, NodeIndex, Text};
use arbitree_formats::xml::{self, ServedNode};
use arbitree_graph::{Document, Kind};
use arbitree_run::Setup;

use crate::record::{FAILURE, Record};

const NO_NODE: u16 = u16::MAX;

/// When it counts as a recovery that a node starts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Recovery {
    Never,
    Always,
    AfterFailureOf(u16),
}

pub(crate) struct Node {
    pub(crate) uid: u16,

    pub(crate) tag: String,
    /// Where its descendants end.
    pub(crate) end: usize,
    pub(crate) is_action: bool,
    pub(crate) recovery: Recovery,
}

pub(crate) struct Tree {
    pub(crate) xml: Arc<str>,
    pub(crate) setup: Arc<Setup>,
    /// In the order of the program's.
    pub(crate) nodes: Vec<Node>,
    pub(crate) names: Arc<[Text]>,
    /// The names by which to ask for blackboards. The main tree's comes first.
    pub(crate) blackboards: Vec<String>,
    by_uid: Vec<u16>,
}

impl Tree {
    /// Trees that `like` has too get its layout.
    pub(crate) fn read(name: &str, xml: Arc<str>, like: Option<&Document>) -> Result<Self, String> {
        let xml::Served { project, mut nodes, blackboards } =
            xml::served(name, &xml, like).map_err(|refusal| refusal.0[0].message.clone())?;
        let setup =
            Setup::outline(&project).ok_or("a node has children or ports that do not fit its type")?;
        let (compiled, mut by_uid, mut names) = (setup.plans[0].compiled.clone(), Vec::new(), Vec::new());
        let mut tree = Self {
            xml,
            setup: setup.into(),
            nodes: Vec::new(),
            names: Arc::default(),
            blackboards,
            by_uid: Vec::new(),
        };
        for (index, instance) in (0..).zip(&compiled.instances) {
            let ServedNode { uid, name, tag } = nodes.remove(&instance.id).ok_or("a node is used twice")?;
            by_uid.resize(by_uid.len().max(usize::from(uid) + 1), NO_NODE);
            if std::mem::replace(&mut by_uid[usize::from(uid)], index as u16) != NO_NODE {
                return Err(format!("two nodes have the uid {uid}"));
            }
            let end = compiled.program().node(index).end as usize;
            let is_action = end == index as usize + 1 && !tree.is_condition(index);
            names.push(name.into());
            tree.nodes.push(Node { uid, tag, end, is_action, recovery: Recovery::Never });
        }
        (0..compiled.nodes.len() as NodeIndex).for_each(|node| tree.find_recoveries(node));
        Ok(Self { by_uid, names: names.into(), ..tree })
    }

    pub(crate) fn compiled(&self) -> &Arc<Compiled> {
        &self.setup.plans[0].compiled
    }

    fn is_condition(&self, node: NodeIndex) -> bool {
        let id = &self.compiled().instances[node as usize].id;
        self.setup.document.node(id).is_some_and(|node| node.kind == Kind::Condition)
    }

    fn find_recoveries(&mut self, parent: NodeIndex) {
        let children = Vec::from_iter(self.compiled().program().children(parent));
        for (index, &child) in children.iter().enumerate() {
            let before = index.checked_sub(1).map(|before| children[before]);
            self.nodes[child as usize].recovery = match (&*self.nodes[parent as usize].tag, before) {
                ("RecoveryNode" | "TryCatch", Some(_)) if index + 1 == children.len() => Recovery::Always,
                ("RetryUntilSuccessful", _) => Recovery::AfterFailureOf(child as u16),
                // A condition that is false is no trouble to recover from.
                (tag, Some(before)) if tag.ends_with("Fallback") && !self.is_condition(before) => {
                    Recovery::AfterFailureOf(before as u16)
                }
                _ => Recovery::Never,
            };
        }
    }

    pub(crate) fn node_with(&self, uid: u16) -> Option<usize> {
        self.by_uid.get(usize::from(uid)).filter(|&&node| node != NO_NODE).map(|&node| node.into())
    }

    /// `None` if the record is not one of this tree's.
    pub(crate) fn node_of(&self, record: Record) -> Option<usize> {
        self.node_with(record.uid).filter(|_| record.status <= FAILURE)
    }
}
