//! A node that can be added.

use arbitree_graph::settings::Setting;
use arbitree_graph::{Id, Kind, Logic, Node};

#[derive(Clone)]
pub struct Template {
    pub id: Id,
    pub node: Node,
    pub help: String,
    /// Whether a new file is made for it.
    pub with_new_script: bool,
}

impl Template {
    pub(crate) fn new(id: &str, node: Node, help: impl Into<String>) -> Self {
        Self { id: id.into(), node, help: help.into(), with_new_script: false }
    }

    pub(crate) fn with_logic(id: &str, kind: Kind, logic: Logic, help: &str) -> Self {
        let mut node = Node::new(kind);
        node.logic = logic;
        Self::new(id, node, help)
    }

    pub(crate) fn subtree(name: &str, setting: Setting<String>, target: &str, help: String) -> Self {
        let mut node = Node::new(Kind::Subtree);
        node.set(setting, Some(target));
        Self::new(&format!("use_{name}"), node, help)
    }

    /// A leaf that the user has named.
    pub fn named(name: &str, kind: Kind, with_new_script: bool) -> Self {
        let help = if with_new_script {
            "With a new script that works at once."
        } else {
            "Without logic; its result is set in the inspector."
        };
        Self { with_new_script, ..Self::new(name, Node::new(kind), help) }
    }
}
