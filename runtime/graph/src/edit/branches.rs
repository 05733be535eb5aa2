//! Edits that restructure a branch: wrapping it, extracting it to a subtree, and inlining one.

use crate::settings::{ROOT, SHARE_BLACKBOARD};
use std::collections::HashSet;
use std::sync::Arc;

use super::{EditError, Edited};
use crate::document::{Child, Direction, Document, Id, Json, Link, Node, Position, board_key};
use crate::kinds::Kind;
use crate::params;
use crate::transition::Transition;

impl Document {
    /// A node, and all its descendants.
    pub fn branch(&self, id: &str) -> HashSet<Id> {
        self.reach([id], |link| matches!(link, Link::Child(_)))
    }

    fn shift(&mut self, ids: &HashSet<Id>, [dx, dy]: Position) {
        for (_, [x, y]) in self.layout.iter_mut().filter(|(id, _)| ids.contains(*id)) {
            (*x, *y) = (*x + dx, *y + dy);
        }
    }

    /// Makes `new` the child or root that `old` was, and gives it its position.
    fn substitute(&mut self, old: &Id, new: &Id) -> Result<(), EditError> {
        if let Ok((parent, position)) = self.place_of(old) {
            self.node_mut(&parent)?.children[position].node = new.clone();
            self.take_option_settings(new);
            self.retarget(old, new);
        }
        for root in self.root.iter_mut().chain(self.roles.values_mut()).filter(|root| *root == old) {
            *root = new.clone();
        }
        self.layout.extend(self.layout.get(old).map(|&at| (new.clone(), at)));
        Ok(())
    }

    pub(super) fn wrap(&mut self, ids: &[Id], kind: Kind) -> Edited {
        let ids = self.outermost_siblings(ids)?;
        if ids.len() > kind.spec().most_children {
            return Err(EditError::TooManyChildren(kind));
        }
        let wrapper = self.free_id(kind.name());
        let (mut node, mut leaving) = (Node::with_defaults(kind), Vec::new());
        for (index, id) in ids.iter().enumerate() {
            let mut child = Child::new(id.clone());
            if let Ok((parent, position)) = self.place_of(id) {
                let siblings = &mut self.node_mut(&parent)?.children;
                child = if index == 0 { siblings[position].clone() } else { siblings.remove(position) };
            }
            // Transitions between the states go into a machine with them. All others become the wrapper's.
            let stays_inside = |it: &Transition| {
                kind == Kind::StateMachine && ids.iter().any(|id| self.branch(id).contains(&it.to))
            };
            leaving.extend(child.transitions.extract_if(.., |it| !stays_inside(it)));
            child.fit_to(kind);
            node.children.push(child);
        }
        if let Ok((parent, position)) = self.place_of(&ids[0]) {
            leaving.dedup();
            self.node_mut(&parent)?.children[position].transitions = leaving;
        }
        self.substitute(&ids[0], &wrapper)?;
        ids.iter().filter(|_| kind != Kind::StateMachine).for_each(|id| self.retarget(id, &wrapper));
        self.redirect_subtrees(&ids[0], &wrapper);
        node.declared_params = std::mem::take(&mut self.node_mut(&ids[0])?.declared_params);
        self.nodes.insert(wrapper.clone(), Arc::new(node));
        let mut moved = self.branch(&wrapper);
        moved.remove(&wrapper);
        self.shift(&moved, if self.direction == Direction::Right { [260.0, 0.0] } else { [0.0, 130.0] });
        Ok(vec![wrapper])
    }

    fn redirect_subtrees(&mut self, old: &Id, new: &Id) {
        for node in self.nodes.values_mut().filter(|node| node.local_trees().any(|top| top == &**old)) {
            let node = Arc::make_mut(node);
            let ids = node.settings.iter_mut().flat_map(|(name, value)| match value {
                Json::Object(replacements) => Vec::from_iter(replacements.values_mut()),
                root => Vec::from_iter((name == ROOT.spec.name).then_some(root)),
            });
            ids.filter(|id| **id == **old).for_each(|id| *id = (**new).into());
        }
    }

    /// Those of `ids` that are not children of the others, in their parent's order.
    fn outermost_siblings(&self, ids: &[Id]) -> Result<Vec<Id>, EditError> {
        let nodes = ids.iter().map(|id| self.existing(id)).collect::<Result<Vec<_>, _>>()?;
        let inner: HashSet<&Id> =
            nodes.iter().flat_map(|node| &node.children).map(|child| &child.node).collect();
        let outer = ids.iter().zip(nodes).filter(|(id, node)| !inner.contains(id) && !node.kind.is_helper());
        let mut outer: Vec<_> = outer.map(|(id, _)| (self.parent_of(id), id)).collect();
        outer.sort();
        outer.dedup();
        let parents: HashSet<_> = outer.iter().map(|(above, _)| above.map(|(parent, _)| parent)).collect();
        match parents.len() {
            0 => Err(EditError::NothingToWrap),
            1 => Ok(outer.into_iter().map(|(_, id)| id.clone()).collect()),
            _ => Err(EditError::NotSiblings),
        }
    }

    /// The subtree shares the blackboard, so that no decision changes.
    pub(super) fn extract(&mut self, id: &Id) -> Edited {
        self.runnable(id.clone())?;
        let user = self.free_id(&format!("use_{id}"));
        let mut node = Node::new(Kind::Subtree);
        node.set(ROOT, Some(id));
        node.set(SHARE_BLACKBOARD, true);
        self.substitute(id, &user)?;
        self.nodes.insert(user.clone(), Arc::new(node));
        let branch = self.branch(id);
        let lowest = self.layout.values().map(|at| at[1]).fold(f64::MIN, f64::max);
        let highest =
            branch.iter().filter_map(|id| self.layout.get(id)).map(|at| at[1]).fold(lowest, f64::min);
        self.shift(&branch, [0.0, lowest - highest + 150.0]);
        Ok(vec![user])
    }

    /// Puts the subtree's branch in its place: a copy, if the branch is used elsewhere too.
    pub(super) fn inline(&mut self, id: &Id) -> Edited {
        let mut user = self.existing(id)?.clone();
        let root: Id = user.local_subtree_root().ok_or(EditError::NotALocalSubtree)?.into();
        if user.replacements().next().is_some() {
            return Err(EditError::HasReplacements);
        }
        user.params =
            params::filled(&user.params, &params::loosely(&params::of_subtree(self.existing(&root)?)));
        if self.reach([&*root], |_| true).contains(id) {
            return Err(EditError::InOwnSubtree(id.clone()));
        }
        let uses =
            self.nodes.values().flat_map(|node| node.links()).filter(|(_, target)| *target == &*root).count();
        let offset = self
            .layout
            .get(id)
            .zip(self.layout.get(&root))
            .map_or([0.0; 2], |(to, from)| [to[0] - from[0], to[1] - from[1]]);
        let mut branch = self.branch(&root);
        let mut inlined = root.clone();
        if uses > 1 || self.roots().any(|found| *found == root) {
            let fragment = self.fragment(&branch);
            let copies = self.paste(&fragment, offset);
            inlined = fragment.nodes.get_index_of(&root).map_or(inlined, |index| copies[index].clone());
            branch = copies.into_iter().collect();
        } else {
            self.shift(&branch, offset);
        }
        self.substitute(id, &inlined)?;
        self.redirect_subtrees(id, &inlined);
        self.delete(&HashSet::from([id.clone()]));
        self.node_mut(&inlined)?.disabled |= user.disabled;
        self.node_mut(&inlined)?.declared_params.clear();
        self.pass_params(&user, &branch)?;
        Ok(vec![inlined])
    }

    /// Writes the values of a subtree's `params` into the references to them.
    fn pass_params(&mut self, user: &Node, branch: &HashSet<Id>) -> Result<(), EditError> {
        fn replace(value: &mut Json, user: &Node) {
            match board_key(value).and_then(|key| user.params.get(key)) {
                Some(given) => *value = given.clone(),
                None => match value {
                    Json::Array(items) => items.iter_mut().for_each(|item| replace(item, user)),
                    Json::Object(entries) => entries.values_mut().for_each(|entry| replace(entry, user)),
                    _ => {}
                },
            }
        }
        let Some((key, _)) = user.params.iter().find(|(key, given)| board_key(given) != Some(key)) else {
            return Ok(());
        };
        for (id, node) in self.nodes.iter_mut().filter(|(id, _)| branch.contains(*id)) {
            // Which keys a script uses cannot be seen from here.
            if !node.is_stub() || node.written_keys().next().is_some() || node.get(SHARE_BLACKBOARD) {
                return Err(EditError::MayUseParam { id: id.clone(), key: key.clone() });
            }
            let node = Arc::make_mut(node);
            node.transition_lists_mut()
                .flatten()
                .filter_map(|it| it.after.as_mut())
                .for_each(|after| replace(after, user));
            let Node { settings, params, children, .. } = node;
            let weights = children.iter_mut().filter_map(|child| child.weight.as_mut());
            settings
                .values_mut()
                .chain(params.values_mut())
                .chain(weights)
                .for_each(|value| replace(value, user));
        }
        Ok(())
    }
}
