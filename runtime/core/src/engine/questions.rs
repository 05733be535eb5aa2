//! Whether an option is applicable or committed.

use super::{Engine, runs};
use crate::leaves::{Call, Failed, Leaves};
use crate::program::{Kind, Mode, NodeIndex};
use crate::state::Status;
use crate::trace::{Event, Tracer};

impl<L: Leaves, T: Tracer<L>> Engine<'_, L, T> {
    /// Whether a node can be asked for a command, its conditions included.
    #[inline]
    pub(super) fn applicable(&mut self, index: NodeIndex) -> bool {
        let node = self.node(index);
        let answer = !matches!(node.mode, Mode::Disabled | Mode::Inapplicable)
            && self.may_start(index, true)
            && self.applicable_itself(index);
        runs::tell_applicable(self.leaves, self.tracer, index, answer)
    }

    #[inline]
    fn applicable_itself(&mut self, index: NodeIndex) -> bool {
        match self.node(index).kind {
            Kind::Behavior => return self.behavior_applicable(index),
            Kind::Arbitrator { .. } => {}
            Kind::Subtree => return self.applicable(index + 1),
            _ => return true,
        }
        if let Some(answer) = self.states[index as usize].answer_in(self.round) {
            return answer;
        }
        let end = self.node(index).end;
        let answer = self.first_applicable(index + 1, end) < end;
        self.states[index as usize].keep_answer(self.round, answer)
    }

    /// The first applicable of the siblings from `option` up to `end`, or `end`.
    #[inline(always)]
    pub(super) fn first_applicable(&mut self, mut option: NodeIndex, end: NodeIndex) -> NodeIndex {
        while option < end {
            let is_applicable;
            (option, is_applicable) = runs::first_applicable(
                self.leaves,
                self.tracer,
                self.states,
                self.plans,
                option..end,
                self.round,
            );
            if is_applicable || option == end || self.applicable(option) {
                break;
            }
            option = self.node(option).end;
        }
        option
    }

    #[inline(always)]
    pub(super) fn behavior_applicable(&mut self, index: NodeIndex) -> bool {
        runs::behavior_applicable(
            self.leaves,
            self.tracer,
            &mut self.states[index as usize],
            index,
            self.round,
        )
    }

    #[inline(always)]
    fn may_start(&mut self, index: NodeIndex, needed: bool) -> bool {
        self.node(index).option.is_none_or(|option| option.conditions().all(|it| self.holds(it, needed)))
    }

    /// Whether an option's condition holds. A disabled one is passed over.
    pub(super) fn holds(&mut self, condition: NodeIndex, needed: bool) -> bool {
        let is_timed = matches!(self.node(condition).kind, Kind::TimedCondition { .. });
        if let Some(answer) = self.states[condition as usize].answer_in(self.round).filter(|_| !is_timed) {
            return answer;
        }
        let status = match self.node(condition).mode {
            Mode::Disabled => Status::Skipped,
            Mode::Succeeds => Status::Success,
            Mode::Normal if is_timed => Status::from_success(self.state(condition).latch),
            Mode::Normal => {
                let result = self.leaves.check(condition);
                Status::from_success(self.answer(condition, Call::Check, result, needed))
            }
            Mode::Fails | Mode::Inapplicable | Mode::Rejected => Status::Failure,
        };
        self.trace(condition, Event::Returned(status));
        let holds = status != Status::Failure;
        if needed && !is_timed {
            self.states[condition as usize].keep_answer(self.round, holds);
        }
        holds
    }

    fn answer(&mut self, node: NodeIndex, call: Call, result: Result<bool, Failed>, needed: bool) -> bool {
        if result.is_err() {
            self.trace(node, Event::Failed { call, needed });
        }
        result.unwrap_or(false)
    }

    /// Whether a node in control wants to keep it, and may.
    pub(super) fn committed(&mut self, index: NodeIndex) -> bool {
        let node = self.node(index);
        let answer = match node.kind {
            _ if matches!(node.mode, Mode::Disabled | Mode::Inapplicable) => false,
            _ if node.option.and_then(|option| option.when).is_some_and(|when| !self.holds(when, true)) => {
                false
            }
            Kind::Behavior => {
                let result = self.leaves.committed(index);
                self.answer(index, Call::Committed, result, true)
            }
            Kind::Arbitrator { .. } => self
                .option_in_control(index)
                .is_some_and(|option| self.committed(option) || self.applicable_itself(index)),
            Kind::Subtree if self.program.arbitrates(index) => self.committed(index + 1),
            _ => self.state(index).running,
        };
        self.trace(index, Event::Committed(answer));
        answer
    }

    pub(super) fn option_in_control(&mut self, arbitrator: NodeIndex) -> Option<NodeIndex> {
        let option = self.state(arbitrator).cursor;
        (option != 0 && self.state(option).in_control).then_some(option)
    }

    /// Finds out, for the trace alone, whether a node and the options below it are applicable.
    /// It leaves no mark on the run state.
    pub(super) fn explain(&mut self, index: NodeIndex) -> bool {
        self.unnoticed(|this| this.explain_node(index))
    }

    fn explain_node(&mut self, index: NodeIndex) -> bool {
        let node = self.node(index);
        let known = self.tracer.applicability(index);
        let itself = match node.kind {
            _ if node.mode == Mode::Disabled => {
                self.explain_disabled(index);
                return false;
            }
            Kind::Arbitrator { .. } => !self.has_no_applicable_option(index) && self.explain_options(index),
            Kind::Subtree => self.explain(index + 1),
            Kind::Behavior if known.is_none() => {
                let result = self.leaves.applicable(index);
                self.answer(index, Call::Applicable, result, false)
            }
            _ => true,
        };
        known.unwrap_or_else(|| {
            let answer = node.mode != Mode::Inapplicable && self.may_start(index, false) && itself;
            self.trace(index, Event::Applicable { answer, needed: false });
            answer
        })
    }

    /// Whether the node is an arbitrator over one run, of which the trace says that none is applicable.
    #[inline(always)]
    fn has_no_applicable_option(&self, index: NodeIndex) -> bool {
        self.plan(index).children_end != 0 && self.tracer.applicability(index) == Some(false)
    }

    /// Explains a behavior in a run, of which the trace has no answer yet.
    #[inline(always)]
    fn explain_plain(&mut self, index: NodeIndex) -> bool {
        let result = self.leaves.applicable(index);
        let answer = self.answer(index, Call::Applicable, result, false);
        self.trace(index, Event::Applicable { answer, needed: false });
        answer
    }

    /// Returns whether any is applicable.
    fn explain_options(&mut self, arbitrator: NodeIndex) -> bool {
        let (mut option, end, mut any) = (arbitrator + 1, self.node(arbitrator).end, false);
        while option < end {
            let Some(run_end) = self.run_end(option) else {
                any |= self.explain(option);
                option = self.node(option).end;
                continue;
            };
            for option in option..run_end {
                any |= self.tracer.applicability(option).unwrap_or_else(|| self.explain_plain(option));
            }
            option = run_end;
        }
        any
    }

    fn explain_disabled(&mut self, disabled: NodeIndex) {
        for index in disabled..self.node(disabled).end {
            let asked = self.node(index).option.is_some() || self.program.arbitrates(index);
            if asked && self.tracer.applicability(index).is_none() {
                self.trace(index, Event::Applicable { answer: false, needed: false });
            }
        }
    }

    /// Explains the options in branches that the tick never reached, and tells who has control.
    pub(super) fn explain_the_rest(&mut self) {
        let mut index = 0;
        while index < self.node(0).end {
            let node = self.node(index);
            if let Some(run_end) = self.run_end(index) {
                // Conditions have neither an answer to give here nor control.
                for option in index..if node.option.is_some() { run_end } else { index } {
                    if self.tracer.applicability(option).is_none() {
                        self.explain(option);
                    }
                    if self.state(option).in_control {
                        self.trace(option, Event::Active);
                    }
                }
                index = run_end;
                continue;
            }
            if self.has_no_applicable_option(index) && !self.state(index).in_control {
                index = node.end;
                continue;
            }
            if node.mode == Mode::Disabled {
                self.explain_disabled(index);
                index = node.end;
                continue;
            }
            let asked = node.option.is_some() || self.program.arbitrates(index);
            if asked && self.tracer.applicability(index).is_none() {
                self.explain(index);
            }
            let state = *self.state(index);
            if state.in_control || (state.running && self.program.arbitrates(index)) {
                self.trace(index, Event::Active);
            }
            index += 1;
        }
    }
}
