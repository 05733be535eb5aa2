//! Whether a state machine's transitions can run, and advice on states and transitions that are of no use.

use std::collections::{HashMap, HashSet};

use arbitree_agent::Status;
use arbitree_core::Ended;

use super::advice::KnownAnswers;
use super::settings::{brief, fits};
use super::{Findings, Library, NodeRef};
use crate::document::{Id, Link};
use crate::kinds::Kind;
use crate::problem::choose_from;
use crate::settings::{Number, SettingType, TIMES};
use crate::transition::Transition;

/// Comparing transitions takes time in the square of their number.
const MOST_COMPARED: usize = 200;

pub(super) fn check_node(findings: &mut Findings<'_>, at: NodeRef) {
    let (library, node) = (findings.library, findings.library.node(at));
    if node.kind != Kind::StateMachine {
        return;
    }
    let targets = library.document(at.file).targets_of(library.id(at));
    let known = HashSet::<&Id>::from_iter(targets.iter().copied());
    for (place, Transition { to, on, after, data_to, .. }) in node.all_transitions() {
        if !known.contains(to) {
            let fix = if library.find(at.file, to).is_some() {
                "name one of its states; to leave the machine, put the transition on the machine around it"
                    .into()
            } else {
                choose_from(to, &Vec::from_iter(targets.iter().take(200).map(|id| &***id)))
            };
            findings.error(
                at,
                &place.field(),
                format!(
                    "a transition leads to `{to}`, which is no state of this machine or of one inside it"
                ),
                fix,
            );
        }
        if let Some(after) = after.as_ref().filter(|after| !fits(SettingType::Seconds, after)) {
            findings.error(
                at,
                &place.field(),
                format!("`after` must be a number of seconds, 0 or more, but is {}", brief(after)),
                "correct it",
            );
        }
        if [on, data_to].iter().any(|name| name.as_ref().is_some_and(|name| name.trim().is_empty())) {
            findings.error(
                at,
                &place.field(),
                "a transition has an empty `on` or `data_to`",
                "give a name, or remove it",
            );
        }
        if data_to.is_some() && on.is_none() {
            findings.error(
                at,
                &place.field(),
                "`data_to` is for an event's data, and the transition has no `on`",
                "name an event, or remove `data_to`",
            );
        }
    }
}

/// The graph must have no cycle.
pub(super) fn advise(findings: &mut Findings<'_>, answers: &KnownAnswers) {
    let library = findings.library;
    let machines = Vec::from_iter(
        findings
            .node_refs()
            .into_iter()
            .filter(|at| findings.is_reached(*at) && library.node(*at).kind == Kind::StateMachine),
    );
    if machines.is_empty() {
        return;
    }
    let parents =
        HashMap::from_iter(library.node_refs().flat_map(|at| {
            library.below(at).enumerate().map(move |(position, child)| (child, (at, position)))
        }));
    let chart = Chart { library, answers, parents };
    for &machine in machines.iter().filter(|at| !library.node(**at).disabled) {
        let outer = chart.transitions_around(machine);
        chart.warn_of_unreachable(findings, machine);
        chart.warn_of_dead_ends(findings, machine, &outer);
        warn_of_shadowed(findings, machine, &outer);
    }
}

struct Chart<'a> {
    library: &'a Library,
    answers: &'a KnownAnswers,
    /// Each with the node's position under it. A subtree's root has one of its uses.
    parents: HashMap<NodeRef, (NodeRef, usize)>,
}

impl<'a> Chart<'a> {
    /// The node's ancestors, each with the position of the child that leads to it.
    fn above(&self, node: NodeRef) -> impl Iterator<Item = (NodeRef, usize)> {
        std::iter::successors(self.parents.get(&node).copied(), |(parent, _)| {
            self.parents.get(parent).copied()
        })
    }

    /// Those that leave a state which holds the machine, each with whether it stands in the same use of a subtree.
    fn transitions_around(&self, machine: NodeRef) -> Vec<(&'a Transition, bool)> {
        let (mut found, mut is_near) = (Vec::new(), true);
        for (at, position) in self.above(machine) {
            let node = self.library.node(at);
            is_near &= node.kind != Kind::Subtree;
            let of_state = node.children.get(position).into_iter().flat_map(|child| &child.transitions);
            found.extend(node.transitions.iter().chain(of_state).map(|transition| (transition, is_near)));
        }
        found
    }

    /// The position of the machine's state that is the target, or holds it.
    fn state_with(&self, machine: NodeRef, target: &str) -> Option<usize> {
        self.above(self.library.find(machine.file, target)?)
            .find(|(at, _)| *at == machine)
            .map(|(_, position)| position)
    }

    fn warn_of_unreachable(&self, findings: &mut Findings<'_>, machine: NodeRef) {
        let (node, states) = (self.library.node(machine), Vec::from_iter(self.library.below(machine)));
        let first = states.iter().position(|state| !self.library.node(*state).disabled);
        let outer = self
            .above(machine)
            .filter(|(at, _)| at.file == machine.file)
            .flat_map(|(at, _)| self.library.node(at).all_transitions());
        let from_anywhere = node.transitions.iter().chain(outer.map(|(_, transition)| transition));
        let mut waiting = Vec::from_iter(
            first.into_iter().chain(from_anywhere.filter_map(|it| self.state_with(machine, &it.to))),
        );
        let mut is_reached = vec![false; states.len()];
        while let Some(state) = waiting.pop() {
            if !std::mem::replace(&mut is_reached[state], true) {
                waiting.extend(
                    node.children[state].transitions.iter().filter_map(|it| self.state_with(machine, &it.to)),
                );
            }
        }
        for (position, &state) in states
            .iter()
            .enumerate()
            .filter(|(position, state)| !is_reached[*position] && !self.library.node(**state).disabled)
        {
            let message = format!("the state `{}` cannot be reached", self.library.id(state));
            findings.warning(
                machine,
                &Link::Child(position).field(),
                message,
                "add a transition to it, or remove it",
            );
        }
    }

    fn warn_of_dead_ends(
        &self,
        findings: &mut Findings<'_>,
        machine: NodeRef,
        outer: &[(&Transition, bool)],
    ) {
        let node = self.library.node(machine);
        if node.children.len() < 2 || outer.iter().any(|(transition, _)| transition.ended.is_none()) {
            return;
        }
        for (position, (child, state)) in node.children.iter().zip(self.library.below(machine)).enumerate() {
            let leaves =
                |it: &Transition| it.ended.is_none() && self.state_with(machine, &it.to) != Some(position);
            if !child.is_final
                && self.never_ends(state)
                && !child.transitions.iter().chain(&node.transitions).any(leaves)
            {
                let message = format!("the state `{}` never ends, and no transition leaves it", child.node);
                findings.warning(
                    machine,
                    &Link::Child(position).field(),
                    message,
                    "add a transition, or give the state `\"final\": true`",
                );
            }
        }
    }

    /// Whether it is known to keep running, errors aside.
    fn never_ends(&self, at: NodeRef) -> bool {
        let node = self.library.node(at);
        let mut below = self.library.below(at);
        !node.disabled
            && match node.kind {
                Kind::Action if node.is_stub() => {
                    node.stub().results.iter().all(|result| *result == Status::Running)
                }
                Kind::Action => self.answers.endless.contains(&at),
                Kind::Behavior => self.answers.always_applicable.contains(&at),
                Kind::Priority | Kind::Cost | Kind::Random => {
                    node.children.iter().any(|child| child.last_resort)
                }
                Kind::StateMachine | Kind::Parallel | Kind::Subtree => {
                    below.all(|child| self.never_ends(child))
                }
                Kind::Repeat if !node.has(TIMES) => below.all(|child| {
                    self.never_ends(child) || self.library.node(child).kind == Kind::ForceSuccess
                }),
                Kind::Sequence | Kind::ReactiveSequence | Kind::Fallback | Kind::ReactiveFallback => {
                    below.next().is_some_and(|first| self.never_ends(first))
                }
                _ => false,
            }
    }
}

/// Whether `earlier` fires whenever `later` would.
fn covers(earlier: &Transition, later: &Transition) -> bool {
    let seconds = |it: &Transition| it.after.as_ref().map_or(Some(0.0), |after| Number::of(after)?.fixed());
    let is_no_later = earlier.after == later.after
        || seconds(earlier).zip(seconds(later)).is_some_and(|(one, other)| one <= other);
    (earlier.on.is_none() || earlier.on == later.on)
        && (earlier.when.is_none() || earlier.when == later.when)
        && (earlier.ended == later.ended || (earlier.ended == Some(Ended::Any) && later.ended.is_some()))
        && is_no_later
}

fn warn_of_shadowed(findings: &mut Findings<'_>, machine: NodeRef, outer: &[(&Transition, bool)]) {
    let (library, node) = (findings.library, findings.library.node(machine));
    // An outer machine's clock, and how its state has ended, are not this one's.
    let is_event_alone = |it: &&Transition| it.on.is_some() && it.after.is_none() && it.ended.is_none();
    let outer = Vec::from_iter(
        outer
            .iter()
            .filter(|(_, is_near)| *is_near)
            .map(|it| it.0)
            .filter(is_event_alone)
            .take(MOST_COMPARED),
    );
    for (place, transition) in node.all_transitions() {
        let siblings = place.state.map_or(&node.transitions, |state| &node.children[state].transitions);
        // One of the machine's own that has no event does not apply in its target.
        let applies = |own: &&Transition| {
            own.on.is_some()
                || place.state.is_some_and(|state| {
                    node.children.iter().any(|it| it.node == own.to) && node.children[state].node != own.to
                })
        };
        let (own, before) = match place.state {
            Some(_) => (&node.transitions[..], &siblings[..place.position]),
            None => (&siblings[..place.position], &[][..]),
        };
        let earlier = own.iter().take(MOST_COMPARED).filter(applies).chain(before.iter().take(MOST_COMPARED));
        let is_enabled =
            |id: &Id| library.find(machine.file, id).is_some_and(|at| !library.node(at).disabled);
        let mut can_fire =
            outer.iter().copied().chain(earlier).filter(|it| it.when.iter().chain([&it.to]).all(is_enabled));
        if let Some(first) = can_fire.find(|earlier| covers(earlier, transition)) {
            let message = format!(
                "the transition to `{}` ({}) never fires: the one to `{}` ({}) always comes first",
                transition.to,
                transition.label(),
                first.to,
                first.label()
            );
            findings.warning(
                machine,
                &place.field(),
                message,
                "remove it, or make the first one ask for more",
            );
        }
    }
}
