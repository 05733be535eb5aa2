//! The variables and constants that the rules are written with.

use std::borrow::Cow;

use crate::form::{Expr, Helper, Literal, Stmt, Type, Variable, local, variant};

pub(super) const ACTION: Expr = local("action", Type::Node);
pub(super) const CHILD: Expr = local("child", Type::Node);
pub(super) const OTHER: Expr = local("other", Type::Node);
pub(super) const OPTION: Expr = local("option", Type::Node);
pub(super) const INCUMBENT: Expr = local("incumbent", Type::Node);
pub(super) const LAST_WINNER: Expr = local("last_winner", Type::Node);
pub(super) const DISMISSED: Expr = local("dismissed", Type::Node);
pub(super) const WINNER: Expr = local("winner", Type::Node);
pub(super) const DRAWN: Expr = local("drawn", Type::U32);
pub(super) const STATUS: Expr = local("status", Type::Status);
pub(super) const RESULT: Expr = local("result", Type::Status);
pub(super) const TEST: Expr = local("test", Type::Status);
pub(super) const OUTCOME: Expr = local("outcome", Type::Outcome);
pub(super) const ACTIVE: Expr = local("active", Type::Bool);
pub(super) const RESUMED: Expr = local("resumed", Type::Bool);
pub(super) const ANY_REJECTED: Expr = local("rejected", Type::Bool);
pub(super) const ANY_EMPTY: Expr = local("empty", Type::Bool);
pub(super) const INCUMBENT_ASKED: Expr = local("incumbent_asked", Type::Bool);
pub(super) const IS_SILENT: Expr = local("silent", Type::Bool);
pub(super) const ANEW: Expr = local("anew", Type::Bool);
pub(super) const ANY_FINISHED: Expr = local("finished", Type::Bool);
pub(super) const FELL_BACK: Expr = local("fell_back", Type::Bool);
pub(super) const ELAPSED: Expr = local("elapsed", Type::Bool);
pub(super) const HAD_OBJECTED: Expr = local("had_objected", Type::Bool);
pub(super) const IS_PROVISIONAL: Expr = local("is_provisional", Type::Bool);
pub(super) const TURNS: Expr = local("turns", Type::Bool);
pub(super) const SEEN: Expr = local("seen", Type::U32);
pub(super) const POSITION: Expr = local("position", Type::U32);
pub(super) const MARK: Expr = local("mark", Type::U32);
pub(super) const START: Expr = local("start", Type::U32);
pub(super) const ROUND: Expr = local("round", Type::U32);
pub(super) const PASS: Expr = local("pass", Type::U32);
pub(super) const STEPS: Expr = local("steps", Type::U32);
pub(super) const TIMES: Expr = local("times", Type::U32);
pub(super) const SUCCESSES: Expr = local("successes", Type::U32);
pub(super) const FAILURES: Expr = local("failures", Type::U32);
pub(super) const NEEDED: Expr = local("needed", Type::U32);
pub(super) const SKIPS: Expr = local("skipped", Type::U32);
pub(super) const NUMBER: Expr = local("number", Type::Float);
pub(super) const COST: Expr = local("cost", Type::Float);
pub(super) const LOWEST: Expr = local("lowest", Type::Float);
pub(super) const TOTAL: Expr = local("total", Type::Float);
pub(super) const LEFT: Expr = local("left", Type::Float);
pub(super) const WEIGHT: Expr = local("weight", Type::Float);
pub(super) const LAST: Expr = local("last", Type::Step);
pub(super) const NEXT: Expr = local("next", Type::Step);
pub(super) const WRITES: Expr = local("writes", Type::Layer);

pub(super) const SKIPPED: Expr = variant(Type::Status, "Skipped");
pub(super) const SUCCESS: Expr = variant(Type::Status, "Success");
pub(super) const FAILURE: Expr = variant(Type::Status, "Failure");
pub(super) const RUNNING: Expr = variant(Type::Status, "Running");
pub(super) const PASSED: Expr = variant(Type::Outcome, "Passed");
pub(super) const REJECTED: Expr = variant(Type::Outcome, "Rejected");
pub(super) const EMPTY: Expr = variant(Type::Outcome, "Empty");
pub(super) const FINISHED: Expr = variant(Type::Outcome, "Finished");
pub(super) const NO_NODE: Expr = Expr::Literal(Literal::NoNode);
pub(super) const NO_STATUS: Literal = Literal::Named(Type::Status, Cow::Borrowed("Skipped"));
/// A count without a limit.
pub(super) const UNLIMITED: u32 = u32::MAX;

pub(super) const TICK: Expr = context("tick", Type::U64);
pub(super) const MICROS: Expr = context("micros", Type::U64);
pub(super) const CONTROL_STEPS: Expr = context("control_steps", Type::U32);
pub(super) const BOARD_NOW: Expr = context("now", Type::Layer);

const fn context(name: &'static str, holds: Type) -> Expr {
    Expr::Context(Variable { name: Cow::Borrowed(name), holds })
}

/// The end of the list of commands.
pub(super) fn mark() -> Expr {
    Helper::Mark.of([])
}

pub(super) fn trace(node: &Expr, event: &'static str) -> Stmt {
    Helper::Trace.run([node.clone(), variant(Type::Event, event)])
}
