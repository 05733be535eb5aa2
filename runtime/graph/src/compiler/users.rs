//! Which nodes use a node, and what has run before it does.

use std::collections::{HashMap, HashSet};

use crate::check::{Library, NodeRef};
use crate::document::Link;

/// The links of a graph, backwards.
pub(super) struct Users<'a> {
    library: &'a Library,
    of: HashMap<NodeRef, Vec<(NodeRef, Link)>>,
}

impl<'a> Users<'a> {
    pub(super) fn new(library: &'a Library) -> Self {
        let mut of: HashMap<NodeRef, Vec<(NodeRef, Link)>> = HashMap::new();
        for user in library.node_refs() {
            let links = library.node(user).links().filter(|(link, _)| !link.instantiates());
            let targets = links.filter_map(|(link, id)| Some((library.target(user, link, id)?, link)));
            for (target, link) in
                targets.chain(library.subtree_root(user).map(|root| (root, Link::SubtreeRoot)))
            {
                of.entry(target).or_default().push((user, link));
            }
            // A replacement sees the keys that its branch would, and runs when that would.
            for (branch, by) in library.replacements(user) {
                let users = of.entry(by).or_default();
                users.extend(Some((branch, Link::Replacement(0))).filter(|it| !users.contains(it)));
            }
        }
        Self { library, of }
    }

    fn of(&self, at: NodeRef) -> &[(NodeRef, Link)] {
        self.of.get(&at).map_or(&[], Vec::as_slice)
    }

    pub(super) fn is_subtree_root(&self, at: NodeRef) -> bool {
        self.of(at).iter().any(|(_, link)| *link == Link::SubtreeRoot)
    }

    /// The `subtree` nodes that have this root.
    pub(super) fn uses_of(&self, root: NodeRef) -> impl Iterator<Item = NodeRef> {
        self.of(root).iter().filter(|(_, link)| *link == Link::SubtreeRoot).map(|(user, _)| *user)
    }

    /// The root whose blackboard a node sees. `None` if it has several users.
    pub(super) fn scope_root(&self, mut at: NodeRef) -> Option<NodeRef> {
        for _ in 0..crate::MOST_LEVELS {
            match self.of(at) {
                users if users.iter().all(|(_, link)| *link == Link::SubtreeRoot) => return Some(at),
                [(user, _)] => at = *user,
                _ => return None,
            }
        }
        None
    }

    /// The roots of subtrees whose blackboards a node sees. A branch of a tree can be such a root as well.
    pub(super) fn roots_above(&self, at: NodeRef) -> impl Iterator<Item = NodeRef> {
        let parent = |at: &NodeRef| {
            let mut users = self.of(*at).iter().filter(|(_, link)| *link != Link::SubtreeRoot);
            users.next().filter(|_| users.next().is_none()).map(|(user, _)| *user)
        };
        std::iter::successors(Some(at), parent)
            .take(crate::MOST_LEVELS)
            .filter(|at| self.is_subtree_root(*at))
    }

    /// These nodes, and all that use them directly or not.
    pub(super) fn with_users(&self, node_refs: impl Iterator<Item = NodeRef>) -> HashSet<NodeRef> {
        let (mut found, mut waiting) = (HashSet::new(), Vec::from_iter(node_refs));
        while let Some(at) = waiting.pop() {
            if found.insert(at) {
                waiting.extend(self.of(at).iter().map(|(user, _)| *user));
            }
        }
        found
    }

    /// Whether one of `branches` may decide if `at` runs: a `when` or an earlier sibling on the way to
    /// it, or the option that it judges.
    pub(super) fn runs_after(&self, at: NodeRef, branches: &HashSet<NodeRef>) -> bool {
        let mut links = self.with_users([at].into_iter()).into_iter().flat_map(|above| self.of(above));
        links.any(|&(user, link)| {
            let has =
                |id: &str| self.library.find(user.file, id).is_some_and(|found| branches.contains(&found));
            let children = &self.library.node(user).children;
            let (siblings, options) = match link {
                Link::Child(position) => (&children[..position], &children[position..=position]),
                Link::When(position) | Link::StartWhen(position) => (&children[..position], &[][..]),
                Link::OptionEstimator(position) => {
                    (&children[position..=position], &children[position..=position])
                }
                Link::Verifier(_) | Link::Estimator | Link::Filter => (&children[..], &children[..]),
                Link::SubtreeRoot
                | Link::Replacement(_)
                | Link::TransitionWhen(_)
                | Link::ReleaseWhen
                | Link::Target => {
                    return false;
                }
            };
            siblings.iter().any(|child| has(&child.node))
                || options.iter().any(|option| option.conditions().any(|id| has(id)))
        })
    }
}
