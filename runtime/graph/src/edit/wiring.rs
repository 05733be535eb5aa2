//! Making and cutting links between nodes.

use crate::settings::{FILE, FILTER, RELEASE_WHEN, REPLACE, ROOT};
use std::collections::HashSet;
use std::sync::Arc;

use super::{EditError, Edited};
use crate::document::{Child, Document, Id, JsonMap, Link, Node};
use crate::kinds::Kind;
use crate::transition::{Transition, TransitionAt};

/// A pin from which a wire starts. `When`, `StartWhen` and `OptionEstimator` are on the option, not on its arbitrator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Port {
    Children,
    Verifier,
    Estimator,
    When,
    StartWhen,
    OptionEstimator,
    SubtreeRoot,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Socket {
    pub node: Id,
    pub port: Port,
}

impl Port {
    fn link(self) -> Link {
        match self {
            Self::Children => Link::Child(0),
            Self::Verifier => Link::Verifier(0),
            Self::Estimator | Self::OptionEstimator => Link::Estimator,
            Self::When => Link::When(0),
            Self::StartWhen => Link::StartWhen(0),
            Self::SubtreeRoot => Link::SubtreeRoot,
        }
    }

    pub fn accepts(self, kind: Kind) -> bool {
        self.link().accepts(kind)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Children => "children",
            Self::Verifier => "verifier",
            Self::Estimator => "estimator",
            Self::When => "when",
            Self::StartWhen => "start when",
            Self::OptionEstimator => "own estimator",
            Self::SubtreeRoot => "root",
        }
    }
}

impl Node {
    fn change_replacements(&mut self, mut change: impl FnMut(usize, Id, Id) -> Option<(Id, Id)>) {
        if self.replacements().next().is_some() {
            let all = self.replacements().enumerate();
            let kept = all.filter_map(|(index, (branch, by))| change(index, branch.into(), by.into()));
            let kept = JsonMap::from_iter(kept.map(|(branch, by)| (branch.to_string(), (*by).into())));
            self.set(REPLACE, Some(&kept).filter(|kept| !kept.is_empty()));
        }
    }

    /// Gives each id that the node names to `map`, and drops the link where that returns `None`.
    pub(super) fn relink(&mut self, mut map: impl FnMut(Link, &Id) -> Option<Id>) {
        for option in self.children.iter_mut().chain(&mut self.as_option) {
            option.when = option.when.as_ref().and_then(|id| map(Link::When(0), id));
            option.start_when = option.start_when.as_ref().and_then(|id| map(Link::StartWhen(0), id));
            option.estimator = option.estimator.as_ref().and_then(|id| map(Link::OptionEstimator(0), id));
        }
        let place = TransitionAt { state: None, position: 0 };
        for list in self.transition_lists_mut() {
            // One that is left with nothing to wait for would fire at once.
            list.retain_mut(|it| {
                let had_condition = it.when.is_some();
                it.when = it.when.as_ref().and_then(|id| map(Link::TransitionWhen(place), id));
                !(had_condition && it.is_unconditional())
                    && map(Link::Target, &it.to).map(|id| it.to = id).is_some()
            });
        }
        for (setting, link) in [(RELEASE_WHEN, Link::ReleaseWhen), (FILTER, Link::Filter)] {
            if let Some(condition) = self.get(setting).map(|id| map(link, &id.into())) {
                self.set(setting, condition.as_deref());
            }
        }
        // A branch that is replaced has its id in the file of the subtree's root, and any use may name it.
        let is_local = self.local_subtree_root().is_some();
        self.change_replacements(|_, branch, by| {
            let branch = if is_local { map(Link::Replacement(0), &branch)? } else { branch };
            Some((branch, map(Link::Replacement(0), &by)?))
        });
        self.as_option.take_if(|option| !option.has_settings());
        self.children
            .retain_mut(|child| map(Link::Child(0), &child.node).map(|id| child.node = id).is_some());
        self.verifiers = self.verifiers.iter().filter_map(|id| map(Link::Verifier(0), id)).collect();
        self.estimator = self.estimator.as_ref().and_then(|id| map(Link::Estimator, id));
        if let Some(root) = self.local_subtree_root().map(|id| map(Link::SubtreeRoot, &id.into())) {
            self.set(ROOT, root.as_deref());
        }
    }
}

impl Document {
    /// Why `target` cannot be wired to `socket`, if it cannot.
    pub fn connection_error(&self, socket: &Socket, target: &str) -> Option<EditError> {
        let (node, far) = match (self.existing(&socket.node), self.existing(target)) {
            (Ok(node), Ok(far)) => (node, far),
            (Err(cause), _) | (_, Err(cause)) => return Some(cause),
        };
        let has_port = match socket.port {
            Port::Children => node.kind.takes_children(),
            Port::Verifier => node.kind.takes_verifier(),
            Port::Estimator => node.kind.takes_estimator(),
            Port::SubtreeRoot => node.kind == Kind::Subtree,
            Port::When | Port::StartWhen | Port::OptionEstimator => true,
        };
        let is_structural = |link: Link| matches!(link, Link::Child(_)) || link.instantiates();
        if !has_port {
            Some(EditError::NoSuchPort { kind: node.kind, port: socket.port.name() })
        } else if !socket.port.accepts(far.kind) {
            Some(EditError::WrongKind { kind: far.kind, role: socket.port.link().role() })
        } else if is_structural(socket.port.link())
            && self.reach([target], is_structural).contains(&socket.node)
        {
            Some(EditError::Cycle { from: target.into(), to: socket.node.clone() })
        } else if socket.port == Port::Verifier && node.verifiers.iter().any(|id| &**id == target) {
            Some(EditError::AlreadyVerifier(target.into()))
        } else if socket.port != Port::Children {
            None
        } else if let Some((parent, _)) = self.parent_of(target) {
            Some(EditError::HasParent { child: target.into(), parent: parent.clone() })
        } else {
            let spec = node.kind.spec();
            (node.children.len() >= spec.most_children).then_some(EditError::TooManyChildren(node.kind))
        }
    }

    pub(super) fn connect(&mut self, socket: &Socket, target: &Id) -> Result<(), EditError> {
        self.connection_error(socket, target).map_or(Ok(()), Err)?;
        let (id, target) = (&socket.node, target.clone());
        match socket.port {
            Port::Children => self.adopt(id, Child::new(target))?,
            Port::Verifier => self.node_mut(id)?.verifiers.push(target),
            Port::Estimator => self.node_mut(id)?.estimator = Some(target),
            Port::When => self.option_mut(id)?.when = Some(target),
            Port::StartWhen => self.option_mut(id)?.start_when = Some(target),
            Port::OptionEstimator => self.option_mut(id)?.estimator = Some(target),
            Port::SubtreeRoot => {
                let node = self.node_mut(id)?;
                node.set(FILE, None);
                node.set(ROOT, Some(&target));
            }
        }
        Ok(())
    }

    /// Adds a child at the end, but before last resorts, behind which it could never win.
    fn adopt(&mut self, parent: &Id, mut child: Child) -> Result<(), EditError> {
        let was_root = self.root.as_ref() == Some(&child.node);
        if let Some(settings) = self.take_option_settings(&child.node) {
            child = Child { node: child.node, ..settings };
        }
        let node = self.node_mut(parent)?;
        child.fit_to(node.kind);
        let last_resorts = node
            .children
            .iter()
            .rev()
            .take_while(|sibling| sibling.last_resort && !child.last_resort)
            .count();
        node.children.insert(node.children.len() - last_resorts, child);
        if was_root {
            let ancestors =
                std::iter::successors(Some(parent), |id| self.parent_of(id).map(|(parent, _)| parent));
            self.root = ancestors.take(crate::limits::MOST_LEVELS).last().cloned();
        }
        Ok(())
    }

    /// Has a child that loses its parent keep its settings as an option.
    fn keep_option_settings(&mut self, child: &Child) {
        if let Some((node, settings)) = self.nodes.get_mut(&child.node).zip(child.settings()) {
            Arc::make_mut(node).as_option = Some(settings);
        }
    }

    pub(super) fn take_option_settings(&mut self, id: &str) -> Option<Child> {
        Arc::make_mut(self.nodes.get_mut(id).filter(|node| node.as_option.is_some())?).as_option.take()
    }

    pub(super) fn disconnect(&mut self, mut links: Vec<(Id, Link)>) -> Result<(), EditError> {
        // From the back, so that each removal leaves the positions of the rest as they are.
        links.sort_by_key(|(id, link)| {
            (
                id.clone(),
                std::cmp::Reverse(
                    if let Link::Child(index) | Link::Verifier(index) | Link::Replacement(index) = link {
                        *index
                    } else {
                        usize::MAX
                    },
                ),
            )
        });
        links.dedup();
        for (id, link) in links {
            let node = self.node_mut(&id)?;
            if !node.links().any(|(found, _)| found == link) {
                continue;
            }
            match link {
                Link::Child(index) => {
                    let child = node.children.remove(index);
                    self.keep_option_settings(&child);
                    self.drop_transitions_into(&child.node);
                }
                Link::TransitionWhen(at) => {
                    node.transitions_mut(at.state).into_iter().for_each(|list| list[at.position].when = None)
                }
                Link::ReleaseWhen => node.set(RELEASE_WHEN, None),
                Link::Filter => node.set(FILTER, None),
                Link::Replacement(gone) => {
                    node.change_replacements(|index, branch, by| (index != gone).then_some((branch, by)))
                }
                Link::Target => {}
                Link::Verifier(index) => drop(node.verifiers.remove(index)),
                Link::Estimator => node.estimator = None,
                Link::When(index) => node.children[index].when = None,
                Link::StartWhen(index) => node.children[index].start_when = None,
                Link::OptionEstimator(index) => node.children[index].estimator = None,
                Link::SubtreeRoot => node.set(ROOT, None),
            }
        }
        Ok(())
    }

    pub(super) fn rewire(&mut self, child: &Id, parent: &Id) -> Result<(), EditError> {
        let mut taken = match self.place_of(child) {
            Ok((old, _)) if old == *parent => return Ok(()),
            Ok((old, position)) => self.node_mut(&old)?.children.remove(position),
            Err(_) => Child::new(child.clone()),
        };
        self.connection_error(&Socket { node: parent.clone(), port: Port::Children }, child)
            .map_or(Ok(()), Err)?;
        self.drop_transitions_into(child);
        taken.transitions.clear();
        self.adopt(parent, taken)
    }

    /// For a node that has left its parent. The transitions within its branch stay.
    fn drop_transitions_into(&mut self, id: &Id) {
        let branch = self.branch(id);
        self.change_transitions(
            |machine, it| !branch.contains(machine) && branch.contains(&it.to),
            |_| false,
        );
    }

    /// For a node that has taken a state's place.
    pub(super) fn retarget(&mut self, old: &Id, new: &Id) {
        self.change_transitions(|_, it| it.to == *old, |it| (it.to = new.clone(), true).1);
    }

    /// `change` gets each transition that is concerned, and says whether it stays.
    fn change_transitions(
        &mut self,
        is_concerned: impl Fn(&Id, &Transition) -> bool,
        change: impl Fn(&mut Transition) -> bool,
    ) {
        for (id, node) in self
            .nodes
            .iter_mut()
            .filter(|(id, node)| node.all_transitions().any(|(_, it)| is_concerned(id, it)))
        {
            Arc::make_mut(node)
                .transition_lists_mut()
                .for_each(|list| list.retain_mut(|it| !is_concerned(id, it) || change(it)));
        }
    }

    pub(super) fn set_transitions(
        &mut self,
        machine: &Id,
        state: Option<usize>,
        transitions: Vec<Transition>,
    ) -> Result<(), EditError> {
        let targets = self.targets_of(machine);
        if let Some(wrong) = transitions.iter().find(|it| !targets.contains(&&it.to)) {
            return Err(EditError::NoStateOf { state: wrong.to.clone(), machine: machine.clone() });
        }
        let node = self.node_mut(machine)?;
        let kind = node.kind;
        let list = node.transitions_mut(state).filter(|_| kind == Kind::StateMachine);
        *list.ok_or(EditError::NoSuchPort { kind, port: "transitions" })? = transitions;
        Ok(())
    }

    pub(super) fn insert(&mut self, node: &Id, child: &Id) -> Result<(), EditError> {
        let (parent, position) = self.place_of(child)?;
        let settings = self.node_mut(&parent)?.children.remove(position);
        self.connection_error(&Socket { node: parent.clone(), port: Port::Children }, node)
            .map_or(Ok(()), Err)?;
        self.take_option_settings(node);
        self.retarget(child, node);
        self.node_mut(&parent)?.children.insert(position, Child { node: node.clone(), ..settings });
        self.connect(&Socket { node: node.clone(), port: Port::Children }, child)
    }

    pub(super) fn reorder(&mut self, child: &Id, to: usize) -> Result<(), EditError> {
        let (parent, from) = self.place_of(child)?;
        let children = &mut self.node_mut(&parent)?.children;
        let moved = children.remove(from);
        children.insert(to.min(children.len()), moved);
        Ok(())
    }

    /// Changes the links and roots that name a node for which `affected` holds.
    fn redirect(&mut self, affected: impl Fn(&str) -> bool, to: Option<&Id>) {
        let map = |id: &Id| if affected(id) { to.cloned() } else { Some(id.clone()) };
        let is_concerned = |node: &Node| {
            node.links()
                .map(|(_, id)| id)
                .chain(node.as_option.iter().flat_map(Child::helpers))
                .chain(node.all_transitions().map(|(_, it)| &*it.to))
                .chain(node.replacements().map(|(branch, _)| branch))
                .any(&affected)
        };
        for node in self.nodes.values_mut().filter(|node| is_concerned(node)) {
            Arc::make_mut(node).relink(|_, id| map(id));
        }
        self.root = self.root.as_ref().and_then(map);
        self.roles = self.roles.iter().filter_map(|(role, id)| Some((role.clone(), map(id)?))).collect();
    }

    pub(super) fn delete(&mut self, ids: &HashSet<Id>) {
        let deleted = Vec::from_iter(self.nodes.extract_if(.., |id, _| ids.contains(id)));
        deleted
            .iter()
            .flat_map(|(_, node)| &node.children)
            .for_each(|child| self.keep_option_settings(child));
        self.layout.retain(|id, _| !ids.contains(id));
        self.unframe(ids);
        self.redirect(|id| ids.contains(id), None);
    }

    pub(super) fn rename(&mut self, id: &Id, to: Id) -> Edited {
        self.existing(id)?;
        if to.trim().is_empty() {
            return Err(EditError::EmptyId);
        }
        if to != *id && self.nodes.contains_key(&to) {
            return Err(EditError::IdTaken(to));
        }
        let renamed = |old: Id| if old == *id { to.clone() } else { old };
        self.nodes = self.nodes.drain(..).map(|(old, node)| (renamed(old), node)).collect();
        self.layout = self.layout.drain(..).map(|(old, position)| (renamed(old), position)).collect();
        self.frames.values_mut().flatten().for_each(|member| *member = renamed(member.clone()));
        crate::rules::rename_node(&mut self.rules, id, &to);
        self.redirect(|found| found == &**id, Some(&to));
        Ok(vec![to])
    }
}
