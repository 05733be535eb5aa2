//! The rules of nodes with several children.

use arbitree_agent::{Call, NodeIndex};
use arbitree_core::{Kind, STEPS_OF_ALL_CONTROLS, STEPS_OF_ONE_CONTROL, Setting, StateVariable};

use super::vocabulary::*;
use super::{Job, Subject, Writer};
use crate::form::Operator::{Or, Plus};
use crate::form::{
    Block, Expr, Helper, Literal, Stmt, Type, all, any, assign, block, define, either, give, not, update,
    when,
};

/// Up to this many children that never keep running are ticked without a loop, which is faster.
const MOST_UNROLLED: usize = 16;

impl Writer<'_> {
    /// The table of a node's children, and how many there are.
    fn children(&mut self, it: &Subject) -> (Expr, u32) {
        let children = Vec::from_iter(self.program.children(it.index));
        (self.table("children", it.index, &children), children.len() as u32)
    }

    /// Sequences and fallbacks: goes on while children return `go_on`. One that `resumes` is not reactive.
    pub(super) fn in_order(&mut self, it: &Subject, go_on: Expr, resumes: bool) -> Block {
        let (can_run, (children, count)) = (self.can_run[it.index as usize], self.children(it));
        let result = if resumes && can_run {
            self.field_until_end(it, StateVariable::Result, NO_STATUS)
        } else {
            RESULT
        };
        let step = |tick: Expr, may_fall_back: bool, before_return: Option<Stmt>| {
            let falls_back =
                all([result.clone().equals(FAILURE), STATUS.differs_from(SKIPPED), not(FELL_BACK)]);
            let stop = when(STATUS.differs_from(SKIPPED), block![before_return, give(STATUS)]);
            block![
                define(STATUS, tick),
                (may_fall_back && go_on == FAILURE)
                    .then(|| when(falls_back, [assign(FELL_BACK, true), trace(&it.name, "FallbackTaken")])),
                either(STATUS.equals(go_on.clone()), assign(result.clone(), STATUS), stop),
            ]
        };
        let steps = if resumes && can_run {
            let cursor = self.field_until_end(it, StateVariable::Cursor, Literal::U32(0));
            let tick = self.call(Job::ChildTick, it, [children.at(cursor.clone())]);
            block![Stmt::While(
                cursor.clone().below(count),
                block![step(tick, count > 1, None), update(cursor, Plus, 1)]
            )]
        } else if can_run || count as usize > MOST_UNROLLED {
            let halt_others = when(STATUS.equals(RUNNING), self.run(Job::KeepOnly, it, [CHILD]));
            block![Stmt::ForEach(
                CHILD,
                children,
                step(self.call(Job::ChildTick, it, [CHILD]), count > 1, Some(halt_others))
            )]
        } else {
            let children = self.live_children(it.index).into_iter().enumerate();
            children
                .flat_map(|(index, child)| step(self.tick(&self.subject(child)), index > 0, None))
                .collect()
        };
        block![define(RESULT, SKIPPED), define(FELL_BACK, false), steps, give(result)]
    }

    pub(super) fn sequence_with_memory(&mut self, it: &Subject, pauses: bool) -> Block {
        let (children, count) = self.children(it);
        let (cursor, succeeded) = (
            self.field(it, StateVariable::Cursor, Literal::U32(0)),
            self.field(it, StateVariable::AnySucceeded, Literal::Bool(false)),
        );
        let has_more = cursor.clone().below(count);
        let step = block![
            define(CHILD, children.at(cursor.clone())),
            pauses.then(|| define(RESUMED, self.call(Job::ChildIsRunning, it, [CHILD]))),
            define(STATUS, self.call(Job::ChildTick, it, [CHILD])),
            when(any([STATUS.equals(RUNNING), STATUS.equals(FAILURE)]), give(STATUS)),
            update(succeeded.clone(), Or, STATUS.equals(SUCCESS)),
            update(cursor.clone(), Plus, 1),
            pauses
                .then(|| when(all([STATUS.equals(SUCCESS), not(RESUMED), has_more.clone()]), give(RUNNING))),
        ];
        block![
            Stmt::While(has_more, step),
            assign(cursor, 0),
            when(not(succeeded.clone()), give(SKIPPED)),
            assign(succeeded, false),
            give(SUCCESS),
        ]
    }

    /// Ticks the child of a parallel node at [`POSITION`] unless it has ended, and counts what it returns.
    /// Also returns the fields with the numbers of children that have succeeded and failed.
    fn tick_unfinished(&mut self, it: &Subject) -> (Stmt, [Expr; 2]) {
        let (children, count) = self.children(it);
        let [succeeded, failed] = [StateVariable::Successes, StateVariable::Failures]
            .map(|count| self.field_until_end(it, count, Literal::U32(0)));
        let ended = self
            .field_until_end(it, StateVariable::Ended, Literal::Zeros(Type::Bool, count as usize))
            .at(POSITION);
        let count_if = |status: Expr, counter: &Expr, otherwise: Option<Stmt>| {
            either(STATUS.equals(status), update(counter.clone(), Plus, 1), otherwise)
        };
        let tick = block![
            define(STATUS, self.call(Job::ChildTick, it, [children.at(POSITION)])),
            assign(ended.clone(), Helper::IsFinished.of([STATUS])),
            count_if(
                SUCCESS,
                &succeeded,
                Some(count_if(FAILURE, &failed, Some(count_if(SKIPPED, &SKIPS, None))))
            ),
        ];
        (when(not(ended), tick), [succeeded, failed])
    }

    pub(super) fn parallel(&mut self, it: &Subject, successes: Setting, failures: Setting) -> Block {
        let ((_, count), (tick, [succeeded, failed])) = (self.children(it), self.tick_unfinished(it));
        let unskipped = Expr::from(count).minus(SKIPS);
        let needed = match successes {
            Setting::Fixed(fixed) => block![define(
                NEEDED,
                if fixed < 0.0 || fixed as u32 == UNLIMITED { unskipped.clone() } else { SUCCESSES }
            )],
            Setting::Board(_) => block![
                define(NEEDED, SUCCESSES),
                when(NEEDED.equals(UNLIMITED), assign(NEEDED, unskipped.clone()))
            ],
        };
        let judge = block![
            needed,
            when(succeeded.at_least(NEEDED), give(SUCCESS)),
            when(
                any([failed.clone().at_least(FAILURES), unskipped.minus(failed).below(NEEDED)]),
                give(FAILURE)
            ),
        ];
        block![
            self.count(it, SUCCESSES, successes, 0, UNLIMITED),
            self.count(it, FAILURES, failures, 1, count),
            define(SKIPS, 0),
            // Nothing is judged while the node may yet turn out to be skipped as a whole.
            Stmt::For(POSITION, count, block![tick, when(POSITION.at_least(SKIPS), judge)]),
            when(SKIPS.equals(count), give(SKIPPED)),
            give(RUNNING),
        ]
    }

    pub(super) fn parallel_all(&mut self, it: &Subject, failures: Setting) -> Block {
        let ((_, count), (tick, [succeeded, failed])) = (self.children(it), self.tick_unfinished(it));
        block![
            define(SKIPS, 0),
            Stmt::For(POSITION, count, block![tick]),
            self.count(it, FAILURES, failures, 1, count),
            when(succeeded.plus(failed.clone()).plus(SKIPS).below(count), give(RUNNING)),
            when(SKIPS.equals(count), give(SKIPPED)),
            give(Helper::ToStatus.of([failed.below(FAILURES)])),
        ]
    }

    /// Ticks the branch that `test` leads to, or else returns `test`.
    fn take_branch(&mut self, it: &Subject, test: Expr, halts_other: bool) -> Block {
        let branches =
            Vec::from_iter(self.program.children(it.index).skip(1).map(|branch| self.subject(branch)));
        let mut code = Block::new();
        for (branch, status) in branches.iter().zip([SUCCESS, FAILURE]) {
            let other = branches.iter().find(|other| halts_other && other.index != branch.index);
            code.push(when(
                test.clone().equals(status),
                block![other.and_then(|other| self.abandon(other)), give(self.tick(branch))],
            ));
        }
        block![code, give(test)]
    }

    pub(super) fn if_then_else(&mut self, it: &Subject) -> Block {
        if !self.can_run[it.index as usize] {
            return self.while_do_else(it);
        }
        let test = self.field_until_end(it, StateVariable::Test, NO_STATUS);
        block![
            when(not(Helper::IsFinished.of([test.clone()])), assign(test.clone(), self.tick_child(it))),
            self.take_branch(it, test, false)
        ]
    }

    pub(super) fn while_do_else(&mut self, it: &Subject) -> Block {
        block![define(TEST, self.tick_child(it)), self.take_branch(it, TEST, true)]
    }

    /// A switch has one child more than cases.
    pub(super) fn write_pick(&mut self, node: NodeIndex) -> Block {
        let Kind::Switch { variable, cases } = self.node(node).kind else { return Vec::new() };
        let cases = self
            .program
            .list(cases)
            .iter()
            .map(|&case| Helper::IsMatch.of([self.operand(variable), self.operand(case)]));
        let tests = cases.chain([true.into()]).zip(self.program.children(node));
        block![tests.map(|(test, child)| when(test, give(self.interface.node(child)))), give(NO_NODE)]
    }

    pub(super) fn control(&mut self, it: &Subject) -> Block {
        let (children, count) = self.children(it);
        let (of_one, of_all) =
            (STEPS_OF_ONE_CONTROL as u32 + count, STEPS_OF_ALL_CONTROLS + 2 * self.node(0).end);
        let ((called, result), child) = (self.act_or_fail(it, Call::Next), NEXT.member("child", Type::U32));
        let step = block![
            update(STEPS, Plus, 1),
            update(CONTROL_STEPS, Plus, 1),
            called,
            define(NEXT, Helper::StepOf.of([result])),
            when(NEXT.member("has_status", Type::Bool), give(NEXT.member("status", Type::Status))),
            when(child.clone().at_least(count), Stmt::Break),
            assign(
                LAST,
                Helper::ToStep.of([
                    true.into(),
                    child.clone(),
                    self.call(Job::ChildTick, it, [children.at(child)])
                ])
            ),
        ];
        block![
            self.note_start(it),
            define(LAST, Helper::ToStep.of([false.into(), 0.into(), SKIPPED])),
            define(STEPS, 0),
            Stmt::While(all([STEPS.below(of_one), CONTROL_STEPS.below(of_all)]), step),
            Helper::Blame.run([it.name.clone()]),
            give(FAILURE),
        ]
    }
}
