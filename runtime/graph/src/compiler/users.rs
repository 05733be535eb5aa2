//! Which nodes use a node, and what has run before it does.

use std::collections::{HashMap, HashSet};

use crate::check::{Library, Place};
use crate::document::Link;

/// The links of a graph, backwards.
pub(super) struct Users<'a> {
    library: &'a Library,
    of: HashMap<Place, Vec<(Place, Link)>>,
}

impl<'a> Users<'a> {
    pub(super) fn new(library: &'a Library) -> Self {
        let mut of: HashMap<Place, Vec<(Place, Link)>> = HashMap::new();
        for user in library.places() {
            let links = library.node(user).links().filter(|(link, _)| *link != Link::SubtreeRoot);
            let targets = links.filter_map(|(link, id)| Some((library.target(user, link, id)?, link)));
            for (target, link) in
                targets.chain(library.subtree_root(user).map(|root| (root, Link::SubtreeRoot)))
            {
                of.entry(target).or_default().push((user, link));
            }
        }
        Self { library, of }
    }

    fn of(&self, place: Place) -> &[(Place, Link)] {
        self.of.get(&place).map_or(&[], Vec::as_slice)
    }

    pub(super) fn is_subtree_root(&self, place: Place) -> bool {
        self.of(place).iter().any(|(_, link)| *link == Link::SubtreeRoot)
    }

    /// The root whose blackboard a node sees. `None` if it has several users.
    pub(super) fn scope_root(&self, mut place: Place) -> Option<Place> {
        for _ in 0..crate::MOST_LEVELS {
            match self.of(place) {
                users if users.iter().all(|(_, link)| *link == Link::SubtreeRoot) => return Some(place),
                [(user, _)] => place = *user,
                _ => return None,
            }
        }
        None
    }

    /// These nodes, and all that use them directly or not.
    pub(super) fn with_users(&self, places: impl Iterator<Item = Place>) -> HashSet<Place> {
        let (mut found, mut waiting) = (HashSet::new(), Vec::from_iter(places));
        while let Some(place) = waiting.pop() {
            if found.insert(place) {
                waiting.extend(self.of(place).iter().map(|(user, _)| *user));
            }
        }
        found
    }

    /// Whether one of `branches` may decide if `place` runs: a `when` or an earlier sibling on the way to
    /// it, or the option that it judges.
    pub(super) fn runs_after(&self, place: Place, branches: &HashSet<Place>) -> bool {
        let mut links = self.with_users([place].into_iter()).into_iter().flat_map(|above| self.of(above));
        links.any(|&(user, link)| {
            let has =
                |id: &str| self.library.find(user.file, id).is_some_and(|found| branches.contains(&found));
            let children = &self.library.node(user).children;
            let (siblings, options) = match link {
                Link::Child(position) => (&children[..position], &children[position..=position]),
                Link::When(position) => (&children[..position], &[][..]),
                Link::OptionEstimator(position) => {
                    (&children[position..=position], &children[position..=position])
                }
                Link::Verifier(_) | Link::Estimator => (&children[..], &children[..]),
                Link::SubtreeRoot => return false,
            };
            siblings.iter().any(|child| has(&child.node))
                || options.iter().any(|option| option.when.as_deref().is_some_and(has))
        })
    }
}
