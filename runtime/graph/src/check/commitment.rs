//! Finds options that are not interruptible, and can keep control while a better one is needed.

use std::collections::HashMap;

use arbitree_agent::Status;

use super::advice::KnownAnswers;
use super::{Findings, Library, NodeRef};
use crate::document::Link;
use crate::kinds::Kind;
use crate::settings::{SECONDS, STUB_SECONDS, STUB_TICKS, TIMES};

/// The graph must have no cycle.
pub(super) struct Lasting<'a> {
    library: &'a Library,
    answers: &'a KnownAnswers,
    /// Kept, since a subtree may be used any number of times.
    causes: HashMap<NodeRef, Option<NodeRef>>,
}

impl<'a> Lasting<'a> {
    pub(super) fn new(library: &'a Library, answers: &'a KnownAnswers) -> Self {
        Self { library, answers, causes: HashMap::new() }
    }

    pub(super) fn warn_of_options(&mut self, findings: &mut Findings<'_>, arbitrator: NodeRef) {
        let (library, node) = (self.library, self.library.node(arbitrator));
        let options = node.children.iter().enumerate().filter_map(|(position, child)| {
            let option = library.find(arbitrator.file, &child.node)?;
            (!library.node(option).disabled).then_some((position, child, option))
        });
        for (position, child, option) in options.clone().filter(|(_, child, _)| child.uninterruptible) {
            // No option of a `random` is better than another, so there a lock only harms if it never ends.
            let cause = self.stays_committed(option);
            let Some(cause) = cause.filter(|&it| node.kind != Kind::Random || self.is_endless(it)) else {
                continue;
            };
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
                Kind::Repeat | Kind::Retry => "has no limit on `times`",
                Kind::UntilFailure => "runs until it fails",
                Kind::Wait | Kind::Delay => "takes time",
                Kind::Behavior if cause == option => "can stay committed",
                Kind::Behavior | Kind::Priority | Kind::Cost | Kind::Random => {
                    "goes on while it is applicable"
                }
                _ => "can keep running",
            };
            let how_long = if self.is_endless(cause) { "for ever" } else { "when that is needed" };
            findings.warning(
                arbitrator,
                &Link::Child(position).field(),
                format!(
                    "the option `{name}` is not interruptible and `{cause_name}` {why}, so it can shut out `{}` {how_long}",
                    rival.node
                ),
                format!("make `{name}` interruptible, or say how long it may take with a `timeout` above it"),
            );
        }
    }

    fn is_endless(&self, cause: NodeRef) -> bool {
        let node = self.library.node(cause);
        matches!(node.kind, Kind::Repeat | Kind::Retry | Kind::UntilFailure)
            || self.answers.always_committed.contains(&cause)
            || (node.kind.has_logic() && node.is_stub() && node.stub_result() == Status::Running)
    }

    /// Whether a behavior may be committed, or an action may keep running.
    fn goes_on(&self, leaf: NodeRef) -> bool {
        let node = self.library.node(leaf);
        if node.is_stub() {
            node.stub().results.contains(&Status::Running) || node.has(STUB_SECONDS) || node.has(STUB_TICKS)
        } else {
            !self.answers.momentary.contains(&leaf)
        }
    }

    /// The node that can keep an option committed.
    fn stays_committed(&mut self, option: NodeRef) -> Option<NodeRef> {
        match self.library.node(option).kind {
            Kind::Behavior => self.goes_on(option).then_some(option),
            Kind::Subtree => self.stays_committed(self.library.subtree_root(option)?),
            _ => self.keeps_running(option),
        }
    }

    /// The node that can keep a tree running, other than under a `timeout`.
    fn keeps_running(&mut self, at: NodeRef) -> Option<NodeRef> {
        if let Some(&known) = self.causes.get(&at) {
            return known;
        }
        let (library, node) = (self.library, self.library.node(at));
        let cause = match node.kind {
            _ if node.disabled => None,
            Kind::Timeout => None,
            Kind::Repeat | Kind::Retry if !node.has(TIMES) => Some(at),
            Kind::Wait | Kind::Delay if node.get(SECONDS).is_some_and(|it| it.fixed() != Some(0.0)) => {
                Some(at)
            }
            Kind::UntilFailure | Kind::Priority | Kind::Cost | Kind::Random | Kind::Behavior => Some(at),
            Kind::Action => self.goes_on(at).then_some(at),
            _ => library.below(at).find_map(|below| self.keeps_running(below)),
        };
        *self.causes.entry(at).or_insert(cause)
    }
}
