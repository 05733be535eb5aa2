//! Finds options that are not interruptible, and that may never give up control.

use crate::settings::TIMES;
use std::collections::HashMap;

use arbitree_agent::Status;

use super::advice::KnownAnswers;
use super::{Findings, Library, NodeRef};
use crate::document::{Link, Logic};
use crate::kinds::Kind;

/// The graph must have no cycle.
pub(super) struct Endless<'a> {
    library: &'a Library,
    answers: &'a KnownAnswers,
    /// Kept, since a subtree may be used any number of times.
    running: HashMap<NodeRef, Option<NodeRef>>,
    applicable: HashMap<NodeRef, Option<NodeRef>>,
}

impl<'a> Endless<'a> {
    pub(super) fn new(library: &'a Library, answers: &'a KnownAnswers) -> Self {
        Self { library, answers, running: HashMap::new(), applicable: HashMap::new() }
    }

    pub(super) fn warn_of_options(&mut self, findings: &mut Findings<'_>, arbitrator: NodeRef) {
        let (library, node) = (self.library, self.library.node(arbitrator));
        let options = node.children.iter().enumerate().filter_map(|(position, child)| {
            let option = library.find(arbitrator.file, &child.node)?;
            (!library.node(option).disabled).then_some((position, child, option))
        });
        for (position, child, option) in options.clone().filter(|(_, child, _)| !child.interruptible) {
            let Some(cause) = self.stays_committed(option) else { continue };
            let is_rival = |other: usize, last_resort: bool| match node.kind {
                Kind::Priority => other < position,
                _ => other != position && !last_resort,
            };
            let Some((_, rival, _)) =
                options.clone().find(|(other, rival, _)| is_rival(*other, rival.last_resort))
            else {
                continue;
            };
            let (name, cause_name) = (&child.node, library.id(cause));
            let why = match library.node(cause).kind {
                Kind::Repeat | Kind::Retry => format!("`{cause_name}` has no limit on `times`"),
                Kind::UntilFailure => format!("`{cause_name}` runs until it fails"),
                Kind::Behavior if cause != option => format!("`{cause_name}` is always applicable"),
                Kind::Behavior => "it is always committed".into(),
                _ => format!("`{cause_name}` is a stub that keeps running"),
            };
            findings.warning(
                arbitrator,
                &Link::Child(position).field(),
                format!(
                    "the option `{name}` is not interruptible and {why}, so it can shut out `{}` for ever",
                    rival.node
                ),
                format!("set `interruptible` on `{name}`, or make it end"),
            );
        }
    }

    /// The node that can keep an option committed for ever.
    fn stays_committed(&mut self, option: NodeRef) -> Option<NodeRef> {
        let node = self.library.node(option);
        match node.kind {
            Kind::Behavior => {
                let is_running_stub = node.logic == Logic::Stub && node.stub_result() == Status::Running;
                (is_running_stub || self.answers.always_committed.contains(&option)).then_some(option)
            }
            Kind::Subtree => self.stays_committed(self.library.subtree_root(option)?),
            _ => self.keeps_running(option),
        }
    }

    /// The node that can keep a tree running for ever. A parent that can halt it is taken to be its end.
    fn keeps_running(&mut self, at: NodeRef) -> Option<NodeRef> {
        if let Some(&known) = self.running.get(&at) {
            return known;
        }
        let node = self.library.node(at);
        let cause = match node.kind {
            _ if node.disabled => None,
            Kind::Repeat | Kind::Retry if !node.has(TIMES) => Some(at),
            Kind::UntilFailure => Some(at),
            Kind::Action => {
                (node.logic == Logic::Stub && node.stub_result() == Status::Running).then_some(at)
            }
            Kind::Priority | Kind::Cost | Kind::Random | Kind::Behavior => self.always_applies(at),
            Kind::Timeout
            | Kind::ReactiveSequence
            | Kind::ReactiveFallback
            | Kind::WhileDoElse
            | Kind::Parallel
            | Kind::Switch
            | Kind::Control => None,
            _ => self.library.below(at).find_map(|below| self.keeps_running(below)),
        };
        *self.running.entry(at).or_insert(cause)
    }

    /// The behavior that makes an arbitrator, or itself, always applicable.
    fn always_applies(&mut self, at: NodeRef) -> Option<NodeRef> {
        if let Some(&known) = self.applicable.get(&at) {
            return known;
        }
        let (library, node) = (self.library, self.library.node(at));
        let cause = match node.kind {
            _ if node.disabled => None,
            Kind::Behavior => self.answers.always_applicable.contains(&at).then_some(at),
            Kind::Subtree => self.always_applies(library.subtree_root(at)?),
            Kind::Priority | Kind::Cost | Kind::Random => (node.children.iter())
                .filter(|child| child.when.is_none())
                .find_map(|child| self.always_applies(library.find(at.file, &child.node)?)),
            _ => None,
        };
        *self.applicable.entry(at).or_insert(cause)
    }
}
