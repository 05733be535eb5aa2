//! The policy that asks every candidate, and takes the cheapest.

use super::Engine;
use super::arbitration::Decision;
use crate::leaves::{Call, Leaves};
use crate::program::{Mode, NodeIndex, Ranking};
use crate::trace::{Event, OptionOutcome, Tracer};

impl<L: Leaves, T: Tracer<L>> Engine<'_, L, T> {
    /// The margin is for the `last_winner`, committed or not.
    pub(super) fn cheapest_that_passes(
        &mut self,
        decision: &mut Decision,
        ranking: Ranking,
        last_winner: Option<NodeIndex>,
    ) -> Option<NodeIndex> {
        let end = self.node(decision.arbitrator).end;
        if self.run_end(decision.arbitrator + 1) == Some(end) {
            self.cheapest_as::<true>(decision, ranking, end, last_winner)
        } else {
            self.cheapest_as::<false>(decision, ranking, end, last_winner)
        }
    }

    /// `PLAIN` says that the options, up to `end`, are all plain behaviors.
    #[inline(never)]
    fn cheapest_as<const PLAIN: bool>(
        &mut self,
        decision: &mut Decision,
        ranking: Ranking,
        end: NodeIndex,
        last_winner: Option<NodeIndex>,
    ) -> Option<NodeIndex> {
        let start = decision.start;
        let mut best: Option<(NodeIndex, f64)> = None;
        let mut next = decision.arbitrator + 1;
        while next < end {
            let option = next;
            next = if PLAIN { option + 1 } else { self.node(option).end };
            let is_incumbent = decision.incumbent == Some(option);
            let is_candidate = if PLAIN {
                is_incumbent || (decision.dismissed != Some(option) && self.behavior_applicable(option))
            } else {
                self.is_candidate(decision, option)
            };
            if !is_candidate {
                continue;
            }
            // What lies between `start` and `own` is the best proposal so far, its writes hidden.
            let (own, mut held) = (self.marks(), None);
            let passes = if PLAIN {
                self.ask_as::<true>(decision, option, own, &mut held)
            } else {
                self.ask(decision, option)
            };
            if !PLAIN && decision.finished.is_some() {
                self.commands().drop_since(start.commands);
                self.board().forget(start.writes..own.writes);
                return None;
            }
            if !passes {
                continue;
            }
            let ranked = |cost: f64| ranking.rank(cost, last_winner == Some(option));
            match self.cost(option, own.commands, held.as_ref(), is_incumbent).map(ranked) {
                Some(cost) if best.is_none_or(|(_, lowest)| cost < lowest) => {
                    best = Some((option, cost));
                    self.commands().emit_held(&mut held);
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

    /// The summed cost of the commands since `mark` and the `held` one, or `None` on an error.
    #[inline(always)]
    fn cost(
        &mut self,
        option: NodeIndex,
        mark: usize,
        held: Option<&L::Command>,
        active: bool,
    ) -> Option<f64> {
        let estimator = self.node(option).option.and_then(|option| option.estimator);
        let Some(estimator) = estimator.filter(|&index| self.node(index).mode != Mode::Disabled) else {
            return Some(0.0);
        };
        let has_emitted = self.commands().mark() > mark;
        let mut cost = if has_emitted { self.cost_of_emitted(estimator, mark, active)? } else { 0.0 };
        if held.is_some() || !has_emitted {
            cost += self.estimate(estimator, held, active)?;
        }
        if cost.is_nan() {
            self.trace(estimator, Event::CostIsNan);
            return None;
        }
        self.trace(option, Event::Cost { estimator, cost });
        Some(cost)
    }

    #[inline(never)]
    fn cost_of_emitted(&mut self, estimator: NodeIndex, mut mark: usize, active: bool) -> Option<f64> {
        let mut cost = 0.0;
        while let Some(command) = self.commands().at(mark).cloned() {
            cost += self.estimate(estimator, Some(&command), active)?;
            mark += 1;
        }
        Some(cost)
    }

    #[inline(always)]
    pub(super) fn estimate(
        &mut self,
        estimator: NodeIndex,
        command: Option<&L::Command>,
        active: bool,
    ) -> Option<f64> {
        let result = self.leaves.cost(estimator, command, active);
        self.checked(estimator, Call::Cost, result)
    }
}
