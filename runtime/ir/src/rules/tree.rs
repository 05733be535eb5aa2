//! What surrounds every rule of a tree, and the rules of leaves and decorators.

use arbitree_agent::Call;
use arbitree_core::{Kind, Setting, StateVariable};

use super::vocabulary::*;
use super::{Job, Subject, Writer};
use crate::form::Operator::Plus;
use crate::form::{Block, Expr, Helper, Literal, Stmt, all, assign, block, define, give, not, update, when};

impl Writer<'_> {
    /// A root that arbitrates is always running.
    pub(super) fn write_root(&mut self) -> Block {
        let (root, arbitrates) = (self.subject(0), self.program.arbitrates(0));
        match (self.is_live(0), arbitrates) {
            (true, true) => block![
                self.begin_charts(),
                Stmt::Do(self.tick(&root)),
                self.end_charts(),
                self.forget_finishes(),
                give(RUNNING)
            ],
            (true, false) if self.interface.compiled().stops => {
                let stopped = self.field_of_graph(StateVariable::Stopped, Literal::Bool(false));
                let outcome = self.field_of_graph(StateVariable::Outcome, NO_STATUS);
                let tick = block![
                    self.begin_charts(),
                    define(STATUS, self.tick(&root)),
                    self.end_charts(),
                    self.forget_finishes(),
                    assign(outcome.clone(), STATUS),
                    assign(stopped.clone(), STATUS.differs_from(RUNNING)),
                ];
                block![when(not(stopped), tick), give(outcome)]
            }
            (true, false) => block![
                self.begin_charts(),
                define(STATUS, self.tick(&root)),
                self.end_charts(),
                self.forget_finishes(),
                give(STATUS)
            ],
            (false, true) => block![trace(&root.name, "Running"), give(RUNNING)],
            (false, false) => block![trace(&root.name, "Skipped"), give(SKIPPED)],
        }
    }

    pub(super) fn tick(&mut self, it: &Subject) -> Expr {
        if self.is_live(it.index) { self.call(Job::Tick, it, []) } else { SKIPPED }
    }

    pub(super) fn write_tick(&mut self, it: &Subject) -> Block {
        let mut code = match self.node(it.index).kind {
            Kind::Condition => {
                let (enter, answer) = self.question(it, Call::Check);
                block![enter, define(STATUS, Helper::ToStatus.of([answer]))]
            }
            _ => {
                let tick = block![define(STATUS, self.call(Job::Rule, it, []))];
                self.ending_modes(it, tick)
            }
        };
        if self.can_run[it.index as usize] {
            code.push(assign(self.running(it), STATUS.equals(RUNNING)));
            code.push(when(STATUS.differs_from(RUNNING), self.run(Job::End, it, [])));
        }
        let shown = if it.index == 0 && self.program.arbitrates(0) { RUNNING } else { STATUS };
        block![code, Helper::Trace.run([it.name.clone(), Helper::ToEvent.of([shown])]), give(STATUS)]
    }

    pub(super) fn write_rule(&mut self, it: &Subject) -> Block {
        match self.node(it.index).kind {
            Kind::Arbitrator { .. } => self.arbitrate_in_tree(it),
            Kind::Behavior => self.lone_behavior(it),
            Kind::Sequence => self.in_order(it, SUCCESS, true),
            Kind::Fallback => self.in_order(it, FAILURE, true),
            Kind::ReactiveSequence => self.in_order(it, SUCCESS, false),
            Kind::ReactiveFallback => self.in_order(it, FAILURE, false),
            Kind::SequenceWithMemory { at_once } => self.sequence_with_memory(it, !at_once),
            Kind::Parallel { successes, failures } => self.parallel(it, successes, failures),
            Kind::ParallelAll { failures } => self.parallel_all(it, failures),
            Kind::IfThenElse => self.if_then_else(it),
            Kind::WhileDoElse => self.while_do_else(it),
            Kind::Switch { .. } => block![
                define(CHILD, self.call(Job::MatchingCase, it, [])),
                self.run(Job::KeepOnly, it, [CHILD]),
                give(self.call(Job::ChildTick, it, [CHILD])),
            ],
            Kind::Control => self.control(it),
            Kind::StateMachine { .. } => self.state_machine(it),
            Kind::TimedCondition { .. } => block![give(Helper::ToStatus.of([self.timed_answer(it.index)]))],
            Kind::WaitForEvent { event, .. } => self.wait_for_event(it, event),
            Kind::Retry { times } => self.again(it, times, FAILURE),
            Kind::Repeat { times } => self.again(it, times, SUCCESS),
            Kind::Inverter => self.map_result(it, FAILURE, SUCCESS),
            Kind::ForceSuccess => self.map_result(it, SUCCESS, SUCCESS),
            Kind::ForceFailure => self.map_result(it, FAILURE, FAILURE),
            Kind::UntilFailure => self.map_result(it, RUNNING, FAILURE),
            Kind::Timeout { seconds } => block![
                self.clock(it, seconds),
                when(all([ELAPSED, self.running(it)]), give(FAILURE)),
                give(self.tick_child(it)),
            ],
            Kind::Delay { seconds } => {
                let over = self.field_until_end(it, StateVariable::Over, Literal::Bool(false));
                let wait = block![self.clock(it, seconds), when(not(ELAPSED), give(RUNNING))];
                block![when(not(over.clone()), wait), assign(over, true), give(self.tick_child(it))]
            }
            Kind::Wait { seconds } => {
                block![self.clock(it, seconds), when(ELAPSED, give(SUCCESS)), give(RUNNING)]
            }
            Kind::Cooldown { seconds } => self.cooldown(it, seconds),
            Kind::RunOnce { then_skip } => {
                let result = self.field(it, StateVariable::Result, NO_STATUS);
                block![
                    when(
                        Helper::IsFinished.of([result.clone()]),
                        give(if then_skip { SKIPPED } else { result.clone() })
                    ),
                    assign(result.clone(), self.tick_child(it)),
                    give(result),
                ]
            }
            Kind::BestOf { .. } => self.best_of(it),
            Kind::Verify { .. } => block![
                define(MARK, mark()),
                define(STATUS, self.tick_child(it)),
                when(self.verified(it), give(STATUS)),
                trace(&it.name, "Rejected"),
                Helper::DropSince.run([MARK]),
                give(FAILURE),
            ],
            Kind::Action => {
                let (start, (called, result)) = (self.note_start(it), self.act_or_fail(it, Call::Tick));
                block![start, called, give(Helper::StatusOf.of([result]))]
            }
            Kind::Set { .. } if let Some((called, has_succeeded)) = self.run_compiled(it, Call::Rule) => {
                block![called, give(Helper::ToStatus.of([has_succeeded]))]
            }
            Kind::Set { from, to } => block![
                when(
                    Helper::Put.of([self.interface.keys[&to].constant().into(), self.operand(from)]),
                    give(SUCCESS)
                ),
                Helper::Blame.run([it.name.clone()]),
                give(FAILURE),
            ],
            Kind::Subtree => block![give(self.tick_child(it))],
            Kind::Success => block![give(SUCCESS)],
            // A condition has no function for its rule, and the others are never ticked.
            Kind::Failure | Kind::Condition | Kind::Verifier | Kind::Estimator => block![give(FAILURE)],
        }
    }

    pub(super) fn tick_child(&mut self, parent: &Subject) -> Expr {
        self.tick(&self.first_child(parent))
    }

    fn map_result(&mut self, it: &Subject, on_success: Expr, on_failure: Expr) -> Block {
        let map = |from: Expr, to: Expr| (from != to).then(|| when(STATUS.equals(from), give(to)));
        block![
            define(STATUS, self.tick_child(it)),
            map(SUCCESS, on_success),
            map(FAILURE, on_failure),
            give(STATUS)
        ]
    }

    /// `retry` and `repeat`: starts the child again while it returns `go_on`.
    fn again(&mut self, it: &Subject, times: Setting, go_on: Expr) -> Block {
        let is_endless = matches!(times, Setting::Fixed(times) if times < 0.0 || times as u32 == UNLIMITED);
        let attempts = self.field_until_end(it, StateVariable::Attempts, Literal::U32(0));
        let has_more = if is_endless { true.into() } else { attempts.clone().below(TIMES) };
        let attempt = block![
            define(RESUMED, self.running(&self.first_child(it))),
            define(STATUS, self.tick_child(it)),
            when(STATUS.differs_from(go_on.clone()), give(STATUS)),
            when(TIMES.differs_from(UNLIMITED), update(attempts, Plus, 1)),
            when(all([not(RESUMED), has_more.clone()]), give(RUNNING)),
        ];
        block![self.count(it, TIMES, times, 0, UNLIMITED), Stmt::While(has_more, attempt), give(go_on)]
    }

    /// Defines [`ELAPSED`].
    fn elapsed(&mut self, it: &Subject, seconds: Setting) -> Block {
        let (read, micros) = match seconds {
            Setting::Fixed(seconds) => (Vec::new(), Literal::U64((seconds * 1e6 + 0.5) as u64).into()),
            Setting::Board(slot) => (self.read_or_fail(it, NUMBER, slot), Helper::ToMicros.of([NUMBER])),
        };
        block![
            read,
            define(
                ELAPSED,
                Helper::HasElapsed.of([self.field(it, StateVariable::Since, Literal::U64(0)), micros])
            )
        ]
    }

    /// The same for the time since the node started.
    fn clock(&mut self, it: &Subject, seconds: Setting) -> Block {
        block![
            when(
                not(self.running(it)),
                assign(self.field(it, StateVariable::Since, Literal::U64(0)), MICROS)
            ),
            self.elapsed(it, seconds)
        ]
    }

    fn cooldown(&mut self, it: &Subject, seconds: Setting) -> Block {
        let cooling = self.field(it, StateVariable::Cooling, Literal::Bool(false));
        block![
            self.elapsed(it, seconds),
            when(all([not(ELAPSED), cooling.clone()]), give(FAILURE)),
            define(STATUS, self.tick_child(it)),
            assign(cooling, Helper::IsFinished.of([STATUS])),
            assign(self.field(it, StateVariable::Since, Literal::U64(0)), MICROS),
            give(STATUS),
        ]
    }
}
