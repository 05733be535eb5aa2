//! What a trace says about each node.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use arbitree_core::{Event, Firing, Kind, Loss, Mode, NodeIndex, OptionOutcome, Status, Verdict};

use crate::best_of::RatedItem;
use crate::compiled::Compiled;
use crate::error::LeafError;
use crate::trace::{Entry, Step};
use crate::undoing::{Undoing, undoings};
use crate::value::{Text, Value};

/// What came of verifying a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verification {
    Passed,
    Rejected,
    Error,
    /// A last resort that the verifier objected to.
    Waived,
}

impl Verification {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Rejected => "rejected",
            Self::Error => "error",
            Self::Waived => "waived",
        }
    }
}

/// One node in one tick. What did not happen to it is `None`, false or empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NodeReport {
    /// It was running, or had control, when the tick began.
    pub was_busy: bool,
    pub status: Option<Status>,
    pub halted_by: Option<NodeIndex>,
    /// It has been ticked again after that.
    pub is_restarted: bool,
    pub applicable: Option<bool>,
    pub committed: Option<bool>,
    pub asked: bool,
    pub active: bool,
    pub gained: bool,
    pub lost: Option<Loss>,
    pub cost: Option<f64>,
    pub outcome: Option<OptionOutcome>,
    /// It was asked as an option, and ran without a command. No verifier saw anything.
    pub silent: bool,
    /// On a verifier: the worst that it said.
    pub verification: Option<Verification>,
    /// The verifier that spoke last. A disabled one does not count.
    pub verifier: Option<NodeIndex>,
    /// A verifier has seen one of its commands, or it is that verifier.
    pub is_verified: bool,
    pub reason: Option<String>,
    pub fallback_taken: bool,
    /// On an arbitrator that decided: the winner, and whether it won by not being interruptible.
    pub decision: Option<(Option<NodeIndex>, bool)>,
    pub proposal: Vec<Value>,
    pub notes: Vec<Text>,
    /// An error in the node's own logic.
    pub error: Option<LeafError>,
    /// Of a wait, delay, timeout or cooldown whose clock runs.
    pub seconds_left: Option<f64>,
    /// It returned failure, though a `retry` may have started it again within the tick.
    pub has_failed: bool,
    /// On an arbitrator: the last resort that gave the command which its winner lacked.
    pub stand_in: Option<NodeIndex>,
    /// As an option, it has succeeded without a command. It may have been asked again.
    pub has_finished: bool,
    /// Why a write of this leaf was taken back.
    pub undone_write: Option<Undoing>,
    /// Why a command of this leaf was dropped, unless it is an option and has that as its own outcome.
    pub dropped_command: Option<Undoing>,
    /// On a machine: its state when the tick ends, and the seconds that it has been there.
    pub state: Option<(NodeIndex, f64)>,
    /// On a machine: each transition that it has looked at, by its index in the program, and what came of that.
    pub transitions: Vec<(u32, Firing)>,
    /// On a state: its machine has entered it in this tick.
    pub is_entered: bool,
    /// On a `best_of`: its items in the order of their list, and the position of its pick.
    pub items: Vec<RatedItem>,
    pub pick: Option<u32>,
}

impl NodeReport {
    /// On a machine: whether it has taken the transition with this index in the program.
    pub fn has_fired(&self, transition: u32) -> bool {
        self.transitions.contains(&(transition, Firing::Fired))
    }

    /// What of its work was taken back, and why.
    pub fn undone(&self, compiled: &Compiled) -> Option<String> {
        let what = match (self.undone_write, self.dropped_command) {
            (Some(_), Some(_)) => "write and command undone",
            (Some(_), None) => "write undone",
            (None, _) => "command dropped",
        };
        Some(format!("{what}: {}", self.undone_write.or(self.dropped_command)?.reason(compiled)))
    }

    /// Whether it is an option that did not pass although nothing objected to it: a tree that failed, or an
    /// arbitrator none of whose options passed. Its `verification` says rejected all the same.
    pub fn has_only_failed(&self) -> bool {
        self.outcome == Some(OptionOutcome::Failed)
    }

    /// Whether a verifier, a fault or `require_command` has objected to it.
    pub fn has_objection(&self) -> bool {
        matches!(self.verification, Some(Verification::Rejected | Verification::Waived))
            && !self.has_only_failed()
    }
}

/// A report for each node of `compiled`. The start of a trace gives the state up to that step.
pub fn reports(compiled: &Compiled, trace: &[Entry]) -> Vec<NodeReport> {
    let mut reports = vec![NodeReport::default(); compiled.nodes.len()];
    // The latest objection or error, which the next verdict is about.
    let mut cause: Option<String> = None;
    for (Entry { node, step }, undoing) in trace.iter().zip(undoings(compiled, trace)) {
        let (it, report) = (compiled.program().node(*node), &mut reports[*node as usize]);
        match step {
            Step::WasBusy => report.was_busy = true,
            Step::SecondsLeft(seconds) => report.seconds_left = Some(*seconds),
            Step::Command(command) => {
                report.proposal.push(command.clone());
                let is_own = |undoing: &Undoing| it.option.is_some() && undoing.node() == *node;
                if it.end == node + 1 {
                    report.dropped_command = undoing.filter(|undoing| !is_own(undoing));
                }
            }
            Step::Wrote { .. } => report.undone_write = undoing.or(report.undone_write),
            Step::Rated(rated) => {
                if rated.position == 0 {
                    (report.items, report.pick) = Default::default();
                }
                report.items.push(rated.clone());
                if let Kind::BestOf { estimator, .. } = it.kind {
                    reports[estimator as usize].asked |= rated.cost.is_some();
                }
            }
            Step::InState { state, seconds } => report.state = Some((*state, *seconds)),
            Step::Event(Event::Entered(state)) => reports[*state as usize].is_entered = true,
            Step::Event(Event::StoodIn) => reports[it.parent as usize].stand_in = Some(*node),
            Step::Reason(reason) => cause = (!reason.is_empty()).then(|| reason.to_string()),
            Step::Error { error, .. } => {
                cause = Some(error.to_string());
                report.reason.clone_from(&cause);
                report.error = Some(error.clone());
            }
            Step::Event(Event::Verified { verifier, verdict }) => {
                if compiled.program().node(*verifier).mode != Mode::Disabled {
                    (report.verifier, report.is_verified) = (Some(*verifier), true);
                    reports[*verifier as usize].is_verified = true;
                }
                if *verdict == Verdict::Passed {
                    cause = None;
                    reports[*verifier as usize].verification.get_or_insert(Verification::Passed);
                } else {
                    let cause =
                        cause.get_or_insert_with(|| format!("rejected by {}", compiled.key(*verifier)));
                    let report = &mut reports[*verifier as usize];
                    report.verification = Some(if *verdict == Verdict::Error {
                        Verification::Error
                    } else {
                        Verification::Rejected
                    });
                    report.reason = Some(cause.clone());
                }
            }
            Step::Event(Event::Judged(outcome)) => judge(compiled, *node, report, *outcome, cause.take()),
            Step::Event(Event::Cost { estimator, cost }) => {
                report.cost = Some(*cost);
                reports[*estimator as usize].asked = true;
            }
            Step::Event(event) => {
                if matches!(event, Event::Proposed { .. }) {
                    cause = None;
                }
                note_event(report, *event);
            }
            Step::Note(text) => report.notes.push(text.clone()),
            Step::Remembered(_)
            | Step::Print(_)
            | Step::Removed(_)
            | Step::RuleBroken { .. }
            | Step::Arrived { .. } => {}
        }
    }
    reports
}

fn note_event(report: &mut NodeReport, event: Event) {
    match event {
        Event::Applicable { answer, .. } => report.applicable = Some(answer),
        Event::Committed(answer) => report.committed = Some(answer),
        Event::Asked => {
            report.asked = true;
            report.proposal.clear();
        }
        Event::Gained => report.gained = true,
        Event::Lost(loss) => report.lost = Some(loss),
        Event::Proposed { .. } => report.proposal.clear(),
        Event::Decided { winner, kept } => report.decision = Some((winner, kept)),
        Event::FallbackTaken => report.fallback_taken = true,
        Event::Transition { index, firing } => report.transitions.push((index, firing)),
        Event::Picked { position } => report.pick = Some(position),
        Event::Active => report.active = true,
        Event::Returned(status) => {
            report.status = Some(status);
            report.is_restarted = report.halted_by.is_some();
            report.has_failed |= status == Status::Failure;
        }
        Event::Halted { by } => (report.halted_by, report.is_restarted) = (Some(by), false),
        _ => {}
    }
}

fn judge(
    compiled: &Compiled,
    node: NodeIndex,
    report: &mut NodeReport,
    outcome: OptionOutcome,
    cause: Option<String>,
) {
    report.outcome = Some(outcome);
    report.has_finished |= outcome == OptionOutcome::Finished;
    report.silent = report.asked
        && report.proposal.is_empty()
        && matches!(outcome, OptionOutcome::Passed | OptionOutcome::Waived | OptionOutcome::Rejected);
    let arbitrator = compiled.program().node(node).parent;
    report.verification = match outcome {
        OptionOutcome::Passed if report.silent => None,
        OptionOutcome::Passed => Some(Verification::Passed),
        OptionOutcome::Waived => Some(Verification::Waived),
        OptionOutcome::Rejected | OptionOutcome::Failed => Some(Verification::Rejected),
        OptionOutcome::Error => Some(Verification::Error),
        OptionOutcome::Empty | OptionOutcome::Finished => None,
    };
    report.reason = match outcome {
        OptionOutcome::Passed | OptionOutcome::Empty | OptionOutcome::Finished => report.reason.take(),
        OptionOutcome::Failed if compiled.program().arbitrates(node) => {
            Some("none of its options passed".into())
        }
        OptionOutcome::Failed => report.reason.take().or_else(|| Some("the tree failed".into())),
        OptionOutcome::Rejected
            if report.silent && compiled.program().node(arbitrator).kind.requires_command() =>
        {
            Some(format!("no command, and {} requires one", compiled.instances[arbitrator as usize].id))
        }
        OptionOutcome::Waived | OptionOutcome::Rejected | OptionOutcome::Error => {
            let mut branch = node..compiled.program().node(node).end;
            let is_injected =
                cause.is_none() && branch.any(|node| compiled.program().node(node).mode == Mode::Rejected);
            cause.or_else(|| is_injected.then(|| "rejected by an injected fault".into()))
        }
    };
}

/// For each node, whether it is on the path from the root to the leaves in control.
pub fn path_of_control(compiled: &Compiled, reports: &[NodeReport]) -> Vec<bool> {
    let program = compiled.program();
    let mut chosen = vec![false; reports.len()];
    for (index, report) in (0..program.node(0).end).zip(reports) {
        let has_won = |parent: NodeIndex| {
            let NodeReport { decision, stand_in, .. } = &reports[parent as usize];
            decision.is_some_and(|(winner, _)| winner == Some(index)) || *stand_in == Some(index)
        };
        let parent_allows = |parent: NodeIndex| {
            chosen[parent as usize] && (program.node(index).option.is_none() || has_won(parent))
        };
        let is_out = report.outcome.is_some_and(|outcome| !outcome.passes());
        chosen[index as usize] = program.parent(index).is_none_or(parent_allows) && !is_out;
    }
    let mut path = vec![false; reports.len()];
    for (index, report) in reports.iter().enumerate().rev().filter(|(index, _)| chosen[*index]) {
        let runs =
            report.status == Some(Status::Running) && (report.halted_by.is_none() || report.is_restarted);
        path[index] |= report.active || runs || !report.proposal.is_empty();
        path[program.nodes[index].parent as usize] |= path[index];
    }
    path
}
