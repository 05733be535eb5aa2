//! What a search looks for in a tick.

use arbitree_agent::{Compiled, NodeIndex, Text};

use crate::execution::{Fate, Formulas};
use crate::logic::{Term, Terms};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Goal {
    NoCommand,
    /// By its index among the rules.
    RuleBroken(usize),
    /// Its `when` holds.
    RuleApplies(usize),
    /// The goals from here on name a node by its key.
    Throws(Text),
    HasControl(Text),
    Rejects(Text),
}

/// A verifier that serves in several places has a node for each.
pub(crate) fn nodes_with_key(compiled: &Compiled, key: &str) -> Vec<NodeIndex> {
    (0..).zip(&compiled.instances).filter(|(_, it)| &*it.key == key).map(|(node, _)| node).collect()
}

impl Goal {
    pub(crate) fn event(&self, compiled: &Compiled, formulas: &Formulas, terms: &mut Terms) -> Term {
        let mut any = |key: &str, flag: &dyn Fn(usize, &Fate) -> Term| {
            terms.any(
                nodes_with_key(compiled, key)
                    .into_iter()
                    .map(|node| flag(node as usize, &formulas.fates[node as usize])),
            )
        };
        match self {
            Self::NoCommand => !formulas.has_commands,
            Self::RuleBroken(rule) => formulas.rules[*rule].is_broken,
            Self::RuleApplies(rule) => formulas.rules[*rule].applies,
            Self::Throws(key) => any(key, &|_, fate| fate.throws),
            Self::HasControl(key) => any(key, &|node, _| formulas.active[node]),
            Self::Rejects(key) => any(key, &|_, fate| fate.rejects),
        }
    }
}
