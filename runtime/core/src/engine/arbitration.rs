//! How an arbitrator decides. A policy only orders the candidates; the rest is common to all.

use core::ops::Range;

use super::{Engine, Marks};
use crate::leaves::Leaves;
use crate::program::{Kind, Mode, NodeIndex, Policy, Silence, Span};
use crate::state::Status;
use crate::trace::{Event, Loss, OptionOutcome, Tracer};

/// One arbitrator's decision, while it is being made.
pub(super) struct Decision<'a> {
    pub(super) arbitrator: NodeIndex,
    verifiers: &'a [NodeIndex],
    pub(super) start: Marks,
    /// The option still in control, until it is asked and does not pass.
    pub(super) incumbent: Option<NodeIndex>,
    /// An uninterruptible option that has had its turn.
    pub(super) dismissed: Option<NodeIndex>,
    /// The option that has just finished its work, which ends this pass over the options.
    pub(super) finished: Option<NodeIndex>,
    pub(super) asked: u32,
    pub(super) rejected: u32,
}

impl<L: Leaves, T: Tracer<L>> Engine<'_, L, T> {
    /// Leaves the winner's commands and writes in place, and all else undone.
    pub(super) fn decide(&mut self, arbitrator: NodeIndex, policy: Policy, verifiers: Span) -> OptionOutcome {
        let last_winner = self.option_in_control(arbitrator);
        let had_stand_in = core::mem::take(&mut self.state(arbitrator).latch);
        if had_stand_in {
            self.review_stand_in(arbitrator, last_winner);
        }
        let (start, verifiers) = (self.marks(), self.program.list(verifiers));
        let mut decision = Decision {
            arbitrator,
            verifiers,
            start,
            incumbent: last_winner,
            dismissed: None,
            finished: None,
            asked: 0,
            rejected: 0,
        };
        let mut has_done_work = false;
        let (winner, kept) = loop {
            let choice = self.choose(&mut decision, policy, last_winner);
            let Some(finished) = decision.finished.take() else { break choice };
            self.begin_anew(&mut decision, finished);
            has_done_work = true;
        };
        self.trace(arbitrator, Event::Decided { winner, kept });
        let needs_stand_in = winner.is_some()
            && self.commands().mark() == start.commands
            && self.program.silence_under(arbitrator) == Silence::Unsafe;
        self.hand_over(&decision, winner, had_stand_in || has_done_work, needs_stand_in);

        match winner {
            Some(winner) => {
                if needs_stand_in {
                    self.stand_in_for(&mut decision, winner);
                }
                OptionOutcome::Passed
            }
            None if decision.asked > 0 && decision.rejected == decision.asked => OptionOutcome::Failed,
            None if has_done_work => OptionOutcome::Finished,
            None => OptionOutcome::Empty,
        }
    }

    /// One pass over the options. Returns the winner, and whether it has won by not being interruptible.
    #[inline(always)]
    fn choose(
        &mut self,
        decision: &mut Decision,
        policy: Policy,
        last_winner: Option<NodeIndex>,
    ) -> (Option<NodeIndex>, bool) {
        if let Some(option) = decision.incumbent.take_if(|option| !self.committed(*option)) {
            self.release(option, Loss::NotCommitted);
        }
        self.state(decision.arbitrator).cursor = decision.incumbent.unwrap_or(0);
        if let Some(option) = decision.incumbent.filter(|&option| !self.is_interruptible(option)) {
            if self.ask(decision, option) {
                return (Some(option), true);
            }
            if decision.finished.is_some() {
                return (None, false);
            }
            self.release(option, Loss::DidNotPass);
            decision.dismissed = Some(option);
        }
        let winner = match policy {
            Policy::Priority => self.first_that_passes(decision),
            Policy::Cost(ranking) => self.cheapest_that_passes(decision, ranking, last_winner),
            Policy::Random => self.drawn_that_passes(decision),
        };
        (winner, false)
    }

    fn is_interruptible(&self, option: NodeIndex) -> bool {
        self.node(option).option.is_some_and(|option| option.interruptible)
    }

    pub(super) fn is_last_resort(&self, option: NodeIndex) -> bool {
        self.node(option).option.is_some_and(|option| option.last_resort)
    }

    #[inline]
    pub(super) fn is_candidate(&mut self, decision: &Decision, option: NodeIndex) -> bool {
        decision.incumbent == Some(option)
            || (decision.dismissed != Some(option) && self.applicable(option) && !self.is_passed_over(option))
    }

    fn first_that_passes(&mut self, decision: &mut Decision) -> Option<NodeIndex> {
        let (mut option, end) = (decision.arbitrator + 1, self.node(decision.arbitrator).end);
        // This one is not asked whether it is applicable.
        let known = decision.incumbent.or(decision.dismissed);
        loop {
            option = self.first_applicable(option, known.filter(|&known| known >= option).unwrap_or(end));
            if option == end {
                return None;
            }
            if decision.dismissed != Some(option)
                && !self.is_passed_over(option)
                && self.ask(decision, option)
            {
                return Some(option);
            }
            if decision.finished.is_some() {
                return None;
            }
            option = self.node(option).end;
        }
    }

    fn drawn_that_passes(&mut self, decision: &mut Decision) -> Option<NodeIndex> {
        let (mut draw, mut winner) = (self.start_draw(decision), None);
        while winner.is_none()
            && decision.finished.is_none()
            && let Some(option) = self.draw_next(&mut draw)
        {
            winner = self.ask(decision, option).then_some(option);
        }
        self.end_draw(draw);
        winner
    }

    /// Asks an option and has it verified. Unless it passes or finishes, its effects are undone.
    pub(super) fn ask(&mut self, decision: &mut Decision, option: NodeIndex) -> bool {
        let (marks, mut held) = (self.marks(), None);
        if self.run_end(option).is_none() {
            return self.ask_as::<false>(decision, option, marks, &mut held);
        }
        let passes = self.ask_as::<true>(decision, option, marks, &mut held);
        if passes {
            self.commands().emit_held(&mut held);
        }
        passes
    }

    /// `PLAIN` says that the option is a plain behavior. Its last command may then be left in `held`.
    #[inline(always)]
    pub(super) fn ask_as<const PLAIN: bool>(
        &mut self,
        decision: &mut Decision,
        option: NodeIndex,
        marks: Marks,
        held: &mut Option<L::Command>,
    ) -> bool {
        // A command may change the answer, so it is found first. An arbitrator's follows from its options'.
        if T::EXPLAINS && self.tracer.applicability(option).is_none() {
            let node = self.node(option);
            let follows = matches!(node.kind, Kind::Arbitrator { .. }) && !node.has_conditions();
            if !follows {
                self.explain(option);
            }
        }
        self.trace(option, Event::Asked);
        let mut outcome = if PLAIN {
            self.gain_and_command(option, held)
        } else {
            self.asking += 1;
            let outcome = self.propose(option);
            self.asking -= 1;
            if outcome == OptionOutcome::Finished { self.finish(decision, option, marks) } else { outcome }
        };
        if outcome.passes() {
            self.trace(option, Event::Proposed { mark: marks.commands });
            if let Some(command) = held {
                self.tracer.held_command(self.leaves, option, command);
            }
            outcome = self.judge::<PLAIN>(decision, option, marks.commands, held.as_ref());
        }
        self.trace(option, Event::Judged(outcome));
        decision.asked += 1;
        decision.rejected += u32::from(outcome.is_rejection());
        if !outcome.passes() {
            decision.incumbent.take_if(|incumbent| *incumbent == option);
            if outcome != OptionOutcome::Finished {
                self.undo(marks);
            }
        }
        outcome.passes()
    }

    /// Judges the commands since `mark` and the `held` one, which `option` proposes.
    #[inline(always)]
    fn judge<const PLAIN: bool>(
        &mut self,
        decision: &Decision,
        option: NodeIndex,
        mark: usize,
        held: Option<&L::Command>,
    ) -> OptionOutcome {
        // A last resort is only exempt from verifiers.
        if held.is_none()
            && self.commands().mark() == mark
            && self.node(decision.arbitrator).kind.requires_command()
        {
            return OptionOutcome::Rejected;
        }
        let outcome = if !PLAIN && self.is_made_to_be_rejected(option) {
            self.note_objection();
            OptionOutcome::Rejected
        } else {
            self.verify(option, decision.verifiers, mark, held)
        };
        if !outcome.passes() && self.is_last_resort(option) { OptionOutcome::Waived } else { outcome }
    }

    fn is_made_to_be_rejected(&self, index: NodeIndex) -> bool {
        let node = self.node(index);
        node.mode == Mode::Rejected
            || (matches!(node.kind, Kind::Subtree) && self.is_made_to_be_rejected(index + 1))
    }

    /// Gives a node control and has it emit its commands.
    pub(super) fn propose(&mut self, index: NodeIndex) -> OptionOutcome {
        let kind = self.node(index).kind;
        if !matches!(kind, Kind::Behavior) {
            self.gain(index);
        }
        match kind {
            Kind::Behavior => self.propose_behavior(index),
            Kind::Arbitrator { policy, verifiers, .. } => self.decide(index, policy, verifiers),
            Kind::Subtree if self.program.arbitrates(index) => self.propose(index + 1),
            _ => {
                let mark = self.commands().mark();
                match self.tick_as_option(index) {
                    Status::Failure => OptionOutcome::Failed,
                    Status::Running => OptionOutcome::Passed,
                    _ if self.commands().mark() > mark => OptionOutcome::Passed,
                    Status::Success => OptionOutcome::Finished,
                    Status::Skipped => OptionOutcome::Empty,
                }
            }
        }
    }

    #[inline(never)]
    fn propose_behavior(&mut self, index: NodeIndex) -> OptionOutcome {
        let mut held = None;
        let outcome = self.gain_and_command(index, &mut held);
        self.commands().emit_held(&mut held);
        outcome
    }

    /// Takes control from all but the winner, whose writes they must not see. `has_others` says that an option
    /// may have control which was not asked in the last pass. With `needs_stand_in`, last resorts are left for later.
    fn hand_over(
        &mut self,
        decision: &Decision,
        winner: Option<NodeIndex>,
        has_others: bool,
        needs_stand_in: bool,
    ) {
        let arbitrator = decision.arbitrator;
        self.state(arbitrator).cursor = winner.unwrap_or(0);
        let winner_alone = winner.is_some()
            && !has_others
            && decision.asked == 1
            && decision.incumbent.is_none_or(|option| Some(option) == winner);
        if T::EXPLAINS || !winner_alone {
            let writes = decision.start.writes..self.board().mark();
            self.board().hide(writes.clone());
            let loss = winner.map_or(Loss::DidNotPass, Loss::OutdoneBy);
            let (mut option, end) = (arbitrator + 1, self.node(arbitrator).end);
            while option < end {
                if let Some(run_end) = self.run_end(option).filter(|_| !needs_stand_in) {
                    self.release_losers(option..run_end, winner, loss);
                    option = run_end;
                    continue;
                }
                if Some(option) != winner && !(needs_stand_in && self.is_last_resort(option)) {
                    if self.state(option).in_control {
                        self.release(option, loss);
                    } else if T::EXPLAINS {
                        self.explain(option);
                    }
                }
                option = self.node(option).end;
            }
            self.board().reveal(writes);
        }
        if let Some(winner) = winner {
            if decision.rejected > 0 || self.is_last_resort(winner) {
                self.trace(arbitrator, Event::FallbackTaken);
            }
            if self.is_last_resort(winner) {
                self.trace(arbitrator, Event::LastResortWon);
            }
        }
    }

    /// Takes control from the behaviors of a run, but for the winner.
    #[inline(never)]
    fn release_losers(&mut self, run: Range<NodeIndex>, winner: Option<NodeIndex>, loss: Loss) {
        let winner = winner.unwrap_or(0);
        for option in run.filter(|&option| option != winner) {
            if self.state(option).in_control {
                self.release_behavior(option, loss);
            } else if T::EXPLAINS && self.tracer.applicability(option).is_none() {
                self.explain(option);
            }
        }
    }
}
