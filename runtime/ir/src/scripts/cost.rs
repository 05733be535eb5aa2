//! An upper bound of what the interpreter spends on a call, so that nothing is compiled which it would cut short.

use arbitree_agent::script::MOST_OPERATIONS;

use super::values::{Branch, Val};
use super::{Outcome, Translator};
use crate::form::{Expr, Form, Helper, Literal, Op, Operator, Stmt};

/// How many expressions one leaf may have, with its functions written out for each use.
const MOST_WORK: usize = 200_000;
/// Rhai's limit is 64, and it takes some levels for the leaf's own function and for a last call of its own.
const MOST_LEVELS: usize = 56;
/// What a call takes besides its arguments. Reading a field of `ctx` is a call too.
pub(super) const CALL: usize = 2;

#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    /// A loop without a known bound counts once.
    pub(super) operations: usize,
    /// Of nested calls.
    pub(super) levels: usize,
}

impl Translator<'_> {
    /// Counts a step of the translation itself.
    pub(super) fn count_work(&mut self) -> Outcome<()> {
        self.pass.work += 1;
        if self.pass.work > MOST_WORK {
            self.refuse("the script is too large to compile", "split it up")
        } else {
            Ok(())
        }
    }

    pub(super) fn charge(&mut self, operations: usize) {
        self.frame.cost.operations = self.frame.cost.operations.saturating_add(operations);
    }

    /// For a function that takes so many `levels` itself.
    pub(super) fn charge_call(&mut self, callee: Cost, levels: usize) {
        self.charge(callee.operations.saturating_add(2 * levels));
        self.frame.cost.levels = self.frame.cost.levels.max(callee.levels + levels);
    }

    /// Writes the body of a loop that has at most so many rounds.
    pub(super) fn rounds(
        &mut self,
        most: Option<usize>,
        round: impl FnOnce(&mut Self) -> Outcome<Val>,
    ) -> Outcome<Branch> {
        let before = std::mem::replace(&mut self.frame.cost.operations, 1);
        self.frame.loops.push(most);
        let body = self.branch(round);
        self.frame.loops.pop();
        let (each, mut body) = (std::mem::replace(&mut self.frame.cost.operations, before), body?);
        // A live run counts the rounds that there are, as a bound would often be too high.
        let most = most.filter(|_| !self.is_live());
        self.charge(each.saturating_mul(most.unwrap_or(1)));
        if (self.is_for_proof || self.is_live()) && most.is_none() {
            body.code.insert(0, Stmt::Do(Op::Operations(each).of(crate::form::Type::Unit, [])));
        }
        Ok(body)
    }

    /// Notes the most rounds of the loop, or the most calls of the closure, with this id.
    pub(super) fn note_rounds(&mut self, id: usize, most: Option<usize>) {
        let known = self.pass.rounds.entry((self.frame.node, id)).or_default();
        *known = most.unwrap_or(usize::MAX).max(*known);
    }

    /// To be called at the end of the function that the rules call.
    pub(super) fn check_cost(&mut self) -> Outcome<()> {
        let Cost { operations, levels } = self.frame.cost;
        if operations > MOST_OPERATIONS as usize {
            return self.refuse(
                "a call may take more than the 250,000 operations at which the interpreter gives up",
                "shorten its loops, or spread the work over ticks",
            );
        }
        if levels > MOST_LEVELS {
            return self
                .refuse("its calls may be nested deeper than the interpreter allows", "nest them less");
        }
        if self.is_for_proof || self.is_live() {
            self.frame.code.insert(0, Stmt::Do(Op::Operations(operations).of(crate::form::Type::Unit, [])));
        }
        Ok(())
    }

    /// The lowest and the highest value of a whole number, as far as its expression shows them.
    pub(super) fn range_of(&self, number: &Expr) -> [Option<i64>; 2] {
        let both = |one: &Expr, other: &Expr| [self.range_of(one), self.range_of(other)];
        let with = |one: Option<i64>, other: Option<i64>, combine: fn(i64, i64) -> Option<i64>| {
            combine(one?, other?)
        };
        let (operator, [[low, high], [other_low, other_high]]) = match number {
            Expr::Literal(Literal::Int(known)) => return [Some(*known); 2],
            // A rule may see more commands than its list has room for.
            Expr::Op(Op::Length, _, list) if self.frame.claim.is_none() => {
                let holds = list[0].holds();
                let Some(Form::List(_, room)) = holds.form() else { return [Some(0), None] };
                return [Some(0), Some(*room as i64)];
            }
            Expr::Helper(helper, operands) if operands.len() == 2 => {
                (*helper, both(&operands[0], &operands[1]))
            }
            Expr::Binary(Operator::Minus, one, other) => (Helper::Subtract, both(one, other)),
            other => return self.frame.ranges.get(other).copied().unwrap_or_default(),
        };
        match operator {
            Helper::Add => [with(low, other_low, i64::checked_add), with(high, other_high, i64::checked_add)],
            Helper::Subtract => {
                [with(low, other_high, i64::checked_sub), with(high, other_low, i64::checked_sub)]
            }
            Helper::Multiply if low >= Some(0) && other_low >= Some(0) => {
                [Some(0), with(high, other_high, i64::checked_mul)]
            }
            Helper::Divide if low >= Some(0) && other_low > Some(0) => [Some(0), high],
            Helper::MinInt => [low.min(other_low), high.into_iter().chain(other_high).min()],
            Helper::MaxInt => [low.max(other_low), high.zip(other_high).map(|(one, other)| one.max(other))],
            _ => [None; 2],
        }
    }
}
