//! How an arbitrator decides. A policy only orders the candidates; the rest is common to all.

use super::{Engine, Marks};
use crate::extension::Extension;
use crate::leaves::{Call, Leaves};
use crate::program::{Kind, Mode, Node, NodeIndex, Policy, Span};

use crate::state::Status;
use crate::trace::{Event, Loss, OptionOutcome, Tracer};

/// One arbitrator's decision, while it is being made.
struct Decision {
    arbitrator: NodeIndex,
    verifiers: Span,
    start: Marks,
    /// The option still in control.
    incumbent: Option<NodeIndex>,
    /// An uninterruptible option that has had its turn.
    dismissed: Option<NodeIndex>,
    asked: u32,
    rejected: u32,
}

impl<L: Leaves, T: Tracer<L>> Engine<'_, L, T> {
    /// Leaves the winner's commands and writes in place, and all else undone.
    pub(super) fn decide(&mut self, arbitrator: NodeIndex, policy: Policy, verifiers: Span) -> OptionOutcome {
        let last_winner = self.option_in_control(arbitrator);
        let mut incumbent = last_winner;
        if let Some(option) = incumbent.take_if(|option| !self.committed(*option)) {
            self.release(option, Loss::NotCommitted);
        }
        let start = self.marks();
        let mut decision =
            Decision { arbitrator, verifiers, start, incumbent, dismissed: None, asked: 0, rejected: 0 };

        let mut winner = None;
        if let Some(option) = incumbent.filter(|&option| !self.is_interruptible(option)) {
            if self.ask(&mut decision, option) {
                winner = Some(option);
            } else {
                self.release(option, Loss::DidNotPass);
                decision.dismissed = decision.incumbent.take();
            }
        }
        let kept = winner.is_some();
        if !kept {
            winner = match policy {
                Policy::Priority => self.first_that_passes(&mut decision),
                Policy::Cost => self.cheapest_that_passes(&mut decision, last_winner),
                Policy::Random => self.drawn_that_passes(&mut decision),
            };
        }
        self.trace(arbitrator, Event::Decided { winner, kept });
        self.hand_over(&decision, winner);

        match winner {
            Some(_) => OptionOutcome::Passed,
            None if decision.asked > 0 && decision.rejected == decision.asked => OptionOutcome::Failed,
            None => OptionOutcome::Empty,
        }
    }

    fn is_interruptible(&self, option: NodeIndex) -> bool {
        self.node(option).option.is_some_and(|option| option.interruptible)
    }

    pub(super) fn is_last_resort(&self, option: NodeIndex) -> bool {
        self.node(option).option.is_some_and(|option| option.last_resort)
    }

    #[inline]
    fn is_candidate(&mut self, decision: &Decision, option: NodeIndex) -> bool {
        decision.incumbent == Some(option) || (decision.dismissed != Some(option) && self.applicable(option))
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
            if decision.dismissed != Some(option) && self.ask(decision, option) {
                return Some(option);
            }
            option = self.node(option).end;
        }
    }

    /// The margin is for the `last_winner`, committed or not.
    #[inline(never)]
    fn cheapest_that_passes(
        &mut self,
        decision: &mut Decision,
        last_winner: Option<NodeIndex>,
    ) -> Option<NodeIndex> {
        let start = decision.start;
        let Extension { highest, margin, .. } = self.extension(decision.arbitrator);
        let mut best: Option<(NodeIndex, f64)> = None;
        let (mut next, end) = (decision.arbitrator + 1, self.node(decision.arbitrator).end);
        while next < end {
            let (option, node) = (next, self.node(next));
            next = node.end;
            // What lies between `start` and `own` is the best proposal so far, its writes hidden.
            let own = self.marks();
            let passes = if self.run_end(option).is_some() {
                (decision.incumbent == Some(option)
                    || (decision.dismissed != Some(option) && self.behavior_applicable(option)))
                    && self.ask_as::<true>(decision, option)
            } else {
                self.is_candidate(decision, option) && self.ask(decision, option)
            };
            if !passes {
                continue;
            }
            let is_incumbent = decision.incumbent == Some(option);
            let ranked = |cost: f64| {
                (if highest { -cost } else { cost }) - if last_winner == Some(option) { margin } else { 0.0 }
            };
            match self.cost(option, node, own.commands, is_incumbent).map(ranked) {
                Some(cost) if best.is_none_or(|(_, lowest)| cost < lowest) => {
                    best = Some((option, cost));
                    let end = self.board().mark();
                    if end > start.writes {
                        self.board().hide(own.writes..end);
                        self.board().forget(start.writes..own.writes);
                    }
                    if own.commands > start.commands {
                        self.commands().drop_between(start.commands, own.commands);
                    }
                }
                Some(_) => self.undo(own),
                None => {
                    self.undo(own);
                    decision.rejected += 1;
                    self.trace(option, Event::Judged(OptionOutcome::Error));
                }
            }
        }
        let end = self.board().mark();
        self.board().reveal(start.writes..end);
        best.map(|(option, _)| option)
    }

    /// The summed cost of the commands since `mark`, or `None` on an error.
    #[inline(always)]
    fn cost(&mut self, option: NodeIndex, node: &Node, mark: usize, active: bool) -> Option<f64> {
        let estimator = node.option.and_then(|option| option.estimator);
        let Some(estimator) = estimator.filter(|&index| self.node(index).mode != Mode::Disabled) else {
            return Some(0.0);
        };
        let (mut cost, mut place) = (0.0, mark);
        while let Some(command) = self.commands().at(place) {
            let command = command.clone();
            place += 1;
            let result = self.leaves.cost(estimator, Some(&command), active);
            cost += self.checked(estimator, Call::Cost, result)?;
        }
        if place == mark {
            let result = self.leaves.cost(estimator, None, active);
            cost += self.checked(estimator, Call::Cost, result)?;
        }
        if cost.is_nan() {
            self.trace(estimator, Event::CostIsNan);
            return None;
        }
        self.trace(option, Event::Cost { estimator, cost });
        Some(cost)
    }

    fn drawn_that_passes(&mut self, decision: &mut Decision) -> Option<NodeIndex> {
        let arbitrator = decision.arbitrator;
        for option in self.program.children(arbitrator) {
            self.state(option).candidate = self.is_candidate(decision, option);
        }
        let mut draw = self.start_draw(arbitrator);
        loop {
            let option = self.draw_next(&mut draw)?;
            if self.ask(decision, option) {
                return Some(option);
            }
        }
    }

    /// Asks an option and has it verified. If it does not pass, its effects are undone.
    fn ask(&mut self, decision: &mut Decision, option: NodeIndex) -> bool {
        if self.run_end(option).is_some() {
            self.ask_as::<true>(decision, option)
        } else {
            self.ask_as::<false>(decision, option)
        }
    }

    /// `PLAIN` says that the option is a plain behavior.
    #[inline(always)]
    fn ask_as<const PLAIN: bool>(&mut self, decision: &mut Decision, option: NodeIndex) -> bool {
        // A command may change the answer, so it is found first. An arbitrator's follows from its options'.
        if T::EXPLAINS && self.tracer.applicability(option).is_none() {
            let node = self.node(option);
            let follows = matches!(node.kind, Kind::Arbitrator { .. })
                && node.option.is_some_and(|option| option.when.is_none());
            if !follows {
                self.explain(option);
            }
        }
        self.trace(option, Event::Asked);
        let marks = self.marks();
        let mut outcome = if PLAIN {
            self.propose_behavior(option)
        } else {
            self.asking += 1;
            let outcome = self.propose(option);
            self.asking -= 1;
            outcome
        };
        if outcome.passes() {
            self.trace(option, Event::Proposed { mark: marks.commands });
            outcome = self.judge::<PLAIN>(decision, option, marks.commands);
        }
        self.trace(option, Event::Judged(outcome));
        decision.asked += 1;
        decision.rejected += u32::from(outcome.is_rejection());
        if !outcome.passes() {
            self.undo(marks);
        }
        outcome.passes()
    }

    /// Judges the commands since `mark`, which `option` proposes.
    #[inline(always)]
    fn judge<const PLAIN: bool>(
        &mut self,
        decision: &Decision,
        option: NodeIndex,
        mark: usize,
    ) -> OptionOutcome {
        // A last resort is only exempt from verifiers.
        if self.commands().mark() == mark && self.extension(decision.arbitrator).require_command {
            return OptionOutcome::Rejected;
        }
        let outcome = if !PLAIN && self.is_made_to_be_rejected(option) {
            OptionOutcome::Rejected
        } else {
            self.verify(option, decision.verifiers, mark)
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
            Kind::Arbitrator { policy, verifiers } => self.decide(index, policy, verifiers),
            Kind::Subtree if self.program.arbitrates(index) => self.propose(index + 1),
            _ => {
                let mark = self.commands().mark();
                match self.tick_as_option(index) {
                    Status::Failure => OptionOutcome::Failed,
                    Status::Running => OptionOutcome::Passed,
                    _ if self.commands().mark() > mark => OptionOutcome::Passed,
                    _ => OptionOutcome::Empty,
                }
            }
        }
    }

    #[inline(always)]
    fn propose_behavior(&mut self, index: NodeIndex) -> OptionOutcome {
        if !self.gain_as_behavior(index) {
            return OptionOutcome::Error;
        }
        let result = self.leaves.command(index);
        self.checked(index, Call::Command, result).map_or(OptionOutcome::Error, |()| OptionOutcome::Passed)
    }

    /// Takes control from all but the winner, whose writes they must not see.
    fn hand_over(&mut self, decision: &Decision, winner: Option<NodeIndex>) {
        let arbitrator = decision.arbitrator;
        self.state(arbitrator).cursor = winner.unwrap_or(0);
        let winner_alone = winner.is_some()
            && decision.asked == 1
            && decision.incumbent.is_none_or(|option| Some(option) == winner);
        if T::EXPLAINS || !winner_alone {
            let writes = decision.start.writes..self.board().mark();
            self.board().hide(writes.clone());
            let loss = winner.map_or(Loss::DidNotPass, Loss::OutdoneBy);
            let (mut option, end) = (arbitrator + 1, self.node(arbitrator).end);
            while option < end {
                let is_plain = self.run_end(option).is_some();
                if Some(option) != winner {
                    match self.states[option as usize].in_control {
                        true if is_plain => self.release_behavior(option, loss),
                        true => self.release(option, loss),
                        false
                            if T::EXPLAINS && !(is_plain && self.tracer.applicability(option).is_some()) =>
                        {
                            self.explain(option);
                        }
                        false => {}
                    }
                }
                option = if is_plain { option + 1 } else { self.node(option).end };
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
}
