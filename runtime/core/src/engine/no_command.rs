//! Options without a command: those that have finished their work, and winners that are silent.

use super::arbitration::Decision;
use super::{Engine, Marks};
use crate::leaves::Leaves;
use crate::program::{NodeIndex, Silence};
use crate::trace::{Event, Loss, OptionOutcome, Tracer};

/// An option that has finished this often in a tick is passed over, so that the tick ends.
pub const MOST_FINISHES: u8 = 2;

impl<L: Leaves, T: Tracer<L>> Engine<'_, L, T> {
    /// Whether the node is a rival that a `cost` arbitrator is trying, and not its option in control.
    fn is_only_tried(&self, node: NodeIndex) -> bool {
        self.program.parent(node).is_some_and(|parent| {
            self.node(parent).kind.ranking().is_some() && self.states[parent as usize].cursor != node
        })
    }

    /// Settles the writes since `marks` of an option that has succeeded without a command.
    #[cold]
    pub(super) fn finish(
        &mut self,
        decision: &mut Decision,
        option: NodeIndex,
        marks: Marks,
    ) -> OptionOutcome {
        // An arbitrator has already decided anew, and found nothing.
        if self.is_only_tried(option) || self.program.arbitrates(option) {
            return OptionOutcome::Empty;
        }
        if !self.program.upwards(decision.arbitrator).any(|node| self.is_only_tried(node)) {
            self.board().keep(marks.writes);
            self.trace(option, Event::WritesKept);
        }
        let finished = &mut self.leaves.effects().finished;
        finished.insert(finished.partition_point(|&other| other < option), option);
        self.has_finishes = true;
        self.end_round();
        decision.finished = Some(option);
        OptionOutcome::Finished
    }

    #[inline(always)]
    pub(super) fn is_passed_over(&mut self, option: NodeIndex) -> bool {
        self.has_finishes && {
            let finished = &self.leaves.effects().finished;
            let first = finished.partition_point(|&other| other < option);
            finished.get(first + usize::from(MOST_FINISHES) - 1) == Some(&option)
        }
    }

    /// Takes control from the options that have been asked, so that none goes on from a step that was undone.
    #[cold]
    pub(super) fn begin_anew(&mut self, decision: &mut Decision, finished: NodeIndex) {
        self.release(finished, Loss::NotCommitted);
        let may_stand_in = self.program.silence_under(decision.arbitrator) == Silence::Unsafe;
        for option in self.program.children(decision.arbitrator) {
            if Some(option) != decision.incumbent && !(may_stand_in && self.is_last_resort(option)) {
                self.release(option, Loss::DidNotPass);
            }
        }
        decision.start = self.marks();
        decision.asked = 0;
        decision.rejected = 0;
    }

    /// A last resort that stood in has kept control beside the winner, and loses it unless it is committed.
    #[cold]
    pub(super) fn review_stand_in(&mut self, arbitrator: NodeIndex, winner: Option<NodeIndex>) {
        for option in self.program.children(arbitrator).filter(|&option| Some(option) != winner) {
            if self.state(option).in_control && !self.committed(option) {
                self.release(option, Loss::NotCommitted);
            }
        }
    }

    /// Has a last resort give the command that `winner` lacks, and takes control from the other last resorts.
    #[inline(never)]
    pub(super) fn stand_in_for(&mut self, decision: &mut Decision, winner: NodeIndex) {
        // The winner's writes may have changed the answers.
        self.end_round();
        let (mark, mut stand_in) = (self.commands().mark(), None);
        for option in self.program.children(decision.arbitrator).filter(|&option| option != winner) {
            if !self.is_last_resort(option) {
                continue;
            }
            if stand_in.is_none() && (self.state(option).in_control || self.applicable(option)) {
                self.ask(decision, option);
                if self.commands().mark() > mark {
                    self.trace(option, Event::StoodIn);
                    stand_in = Some(option);
                    continue;
                }
            }
            self.release(option, Loss::OutdoneBy(winner));
        }
        self.state(decision.arbitrator).latch = stand_in.is_some();
    }
}
