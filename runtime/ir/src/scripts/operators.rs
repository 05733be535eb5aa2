//! Rhai's operators, for each combination of cases.

use arbitree_agent::cases::Cases;
use arbitree_agent::syntax::{Expr as Syntax, Kind};

use super::convert::{to_float, whole};
use super::cost::CALL;
use super::flow::within;
use super::texts::as_text;
use super::ty::Ty;
use super::values::Val;
use super::{Outcome, This, Translator};
use crate::form::{Case, Expr, Helper, Literal, Op, Operator, Stmt, Type, all, any, assign, not};

const COMPARISONS: [(&str, Operator, Helper); 5] = [
    ("==", Operator::Equal, Helper::IsEqual),
    ("<", Operator::Less, Helper::IsLess),
    ("<=", Operator::AtMost, Helper::IsAtMost),
    (">", Operator::Greater, Helper::IsGreater),
    (">=", Operator::AtLeast, Helper::IsAtLeast),
];

pub(super) fn is_text(case: Case) -> bool {
    Cases::STRING.has(case)
}

fn has_letters(case: Case) -> bool {
    is_text(case) || case == Case::Letter
}

/// A number of either kind as a float.
pub(super) fn as_float(number: &Val) -> Option<Expr> {
    match number.case() {
        Case::Int => Some(to_float(number.expr.clone())),
        Case::Float => Some(number.expr.clone()),
        _ => None,
    }
}

/// Whether the interpreter may have only whole numbers here.
pub(super) fn may_be_whole(numbers: &[Val]) -> bool {
    numbers.iter().all(|number| number.case() == Case::Int || number.ty.may_be_whole)
}

impl Translator<'_> {
    pub(super) fn unary(&mut self, operator: &str, operand: Val) -> Outcome<Val> {
        let expr = match (operator, operand.case()) {
            ("+", Case::Int | Case::Float) => operand.expr,
            ("-", Case::Int) => Helper::Subtract.of([whole(0), operand.expr]),
            ("-", Case::Float) => Op::Negate.of(Type::Float, [operand.expr]),
            ("!", Case::Bool) => not(operand.expr),
            _ => return self.fail(),
        };
        Ok(Val { ty: operand.ty, expr })
    }

    pub(super) fn binary(&mut self, operator: &str, operands: Vec<Val>) -> Outcome<Val> {
        if operator == "!=" {
            return self.binary("==", operands).map(|is_equal| Val::flag(not(is_equal.expr)));
        }
        if operator.starts_with("..") {
            return self.refuse(
                "it uses a range as a value",
                "write it after `in`, or give a start and a length, as in `extract(1, 2)`",
            );
        }
        self.split_all(operands, &mut |this, mut operands| {
            if operands.iter().all(|operand| Cases::MAP.has(operand.case())) {
                operands = operands.into_iter().map(|operand| this.data(operand)).collect::<Outcome<_>>()?;
            }
            if let Some(result) = this.of_times(operator, &operands[0], &operands[1])? {
                return Ok(result);
            }
            let comparison = COMPARISONS.into_iter().find(|comparison| comparison.0 == operator);
            if comparison.is_none() || operands.iter().any(|operand| operand.case() != Case::Time) {
                operands =
                    operands.into_iter().map(|operand| this.in_seconds(operand)).collect::<Outcome<_>>()?;
            }
            match comparison {
                Some((_, exact, tolerant)) => {
                    this.compare(exact, tolerant, &operands[0], &operands[1]).map(Val::flag)
                }
                None => this.arithmetic(operator, operands),
            }
        })
    }

    fn compare(&mut self, exact: Operator, tolerant: Helper, left: &Val, right: &Val) -> Outcome<Expr> {
        let (one, other, is_equality) = (left.expr.clone(), right.expr.clone(), exact == Operator::Equal);
        Ok(match (left.case(), right.case()) {
            // C compilers warn of this.
            (Case::Int | Case::Bool | Case::Choice | Case::Letter | Case::Time, case)
                if case == left.case() && one == other && !one.has_effects() =>
            {
                (!matches!(exact, Operator::Less | Operator::Greater)).into()
            }
            (Case::Int, Case::Int) | (Case::Letter, Case::Letter) | (Case::Time, Case::Time) => {
                Expr::Binary(exact, one.into(), other.into())
            }
            (Case::Choice | Case::Text, Case::Letter) if is_equality => self.is_letter(left, right)?,
            (Case::Letter, Case::Choice | Case::Text) if is_equality => self.is_letter(right, left)?,
            _ if let (Some(one), Some(other)) = (as_float(left), as_float(right)) => {
                tolerant.of([one, other])
            }
            (Case::Bool, Case::Bool) | (Case::Choice, Case::Choice) if is_equality => {
                if one.is_literal() && other.is_literal() { false.into() } else { one.equals(other) }
            }
            (Case::Choice | Case::Text, Case::Choice | Case::Text) if is_equality => {
                Helper::IsSameText.of([as_text(left), as_text(right)])
            }
            (Case::Record, Case::Record) if is_equality => self.same_maps(left, right)?,
            (Case::List, Case::List) if is_equality => self.same_lists(left, right)?,
            (one, other) if has_letters(one) && has_letters(other) && is_equality => {
                return self.refuse_message();
            }
            (one, other)
                if !matches!(one, Case::Unit | Case::Cleared)
                    && (one == other || (has_letters(one) && has_letters(other))) =>
            {
                return self.refuse(
                    format!("it compares {} with another by `{}`", one.in_words(), exact.symbol()),
                    "compare numbers",
                );
            }
            // Rhai has no `==` for a value of Arbitree's own.
            (Case::Context | Case::World, other) | (other, Case::Context | Case::World)
                if other != Case::Unit =>
            {
                return self
                    .refuse("it compares `ctx` or `ctx.world` with another value", "compare their fields");
            }
            (one, other) => {
                self.discard(left.clone());
                self.discard(right.clone());
                if !is_equality {
                    return self.fail();
                }
                (one == other).into()
            }
        })
    }

    fn same_lists(&mut self, left: &Val, right: &Val) -> Outcome<Expr> {
        let (left, right) = (self.stable(left.clone()), self.stable(right.clone()));
        let (length, other_length) = (self.length(&left), self.length(&right));
        let is_same = self.new_local(
            "is_same",
            if length == other_length { true.into() } else { length.clone().equals(other_length.clone()) },
        );
        let end = Helper::MinInt.of([length, other_length]);
        let most = self.most_items(&left).into_iter().chain(self.most_items(&right)).min();
        self.each_index(whole(0), end, most, |this, index| {
            this.charge(CALL);
            let items = vec![this.item(&left, index.clone()), this.item(&right, index)];
            let is_equal = this.binary("==", items)?.expr;
            this.push(crate::form::when(not(is_equal), [assign(is_same.clone(), false), Stmt::Break]));
            Ok(Val::unit())
        })?;
        Ok(is_same)
    }

    fn arithmetic(&mut self, operator: &str, operands: Vec<Val>) -> Outcome<Val> {
        let (left, right) = (&operands[0], &operands[1]);
        match (left.case(), right.case()) {
            (Case::Int, Case::Int) => {
                let helper = match operator {
                    "+" => Helper::Add,
                    "-" => Helper::Subtract,
                    "*" => Helper::Multiply,
                    "/" => Helper::Divide,
                    "%" => Helper::Remainder,
                    "**" => Helper::Power,
                    "<<" => Helper::ShiftLeft,
                    ">>" => Helper::ShiftRight,
                    "&" => Helper::BitsAnd,
                    "|" => Helper::BitsOr,
                    "^" => Helper::BitsXor,
                    _ => return self.fail(),
                };
                Ok(Val::new(Case::Int, helper.of([left.expr.clone(), right.expr.clone()])))
            }
            _ if let (Some(one), Some(other)) = (as_float(left), as_float(right)) => {
                let may_be_whole = may_be_whole(&operands);
                let expr = match operator {
                    "+" => one.plus(other),
                    "-" => one.minus(other),
                    "*" => one.times(other),
                    _ if may_be_whole => return self.refuse_whole(),
                    "/" => one.over(other),
                    "%" => Op::Math("fmod").of(Type::Float, [one, other]),
                    "**" => Op::Math("pow").of(Type::Float, [one, other]),
                    _ => return self.fail(),
                };
                Ok(Val { ty: Ty::float(may_be_whole), expr })
            }
            (Case::Bool, Case::Bool) => {
                let (one, other) = (self.stable(left.clone()).expr, self.stable(right.clone()).expr);
                Ok(Val::flag(match operator {
                    "&" => all([one, other]),
                    "|" => any([one, other]),
                    "^" => return self.binary("!=", vec![Val::flag(one), Val::flag(other)]),
                    _ => return self.fail(),
                }))
            }
            (Case::List, Case::List) if operator == "+" => self.joined_lists(left, right),
            (Case::Record, Case::Record) if operator == "+" => self.merged_maps(left, right),
            (Case::Letter, other) | (other, Case::Letter) if operator != "+" || !is_text(other) => {
                self.refuse(format!("it uses `{operator}` on a character"), "use `to_int` first")
            }
            (one, other)
                if (operator == "+" && (is_text(one) || is_text(other)))
                    || (operator == "-" && is_text(one) && is_text(other)) =>
            {
                operands.into_iter().for_each(|part| self.print(part));
                Ok(Val::empty(Case::Message))
            }
            _ => self.fail(),
        }
    }

    pub(super) fn is_in(&mut self, call: &Syntax, item: &Syntax, all: &Syntax) -> Outcome<Val> {
        self.charge(CALL);
        if let Some(callee) = self.callee(call)? {
            let arguments = self.arguments([all, item])?;
            return self.call_script(callee, This::Unbound, arguments);
        }
        match &all.kind {
            Kind::Binary(operator, first, last) if operator.starts_with("..") => {
                let mut numbers = Vec::new();
                // A range that cannot be made fails before the item is worked out.
                for end in self.range_ends(first, last)? {
                    let end = self.expect(end, Case::Int)?;
                    numbers.push(self.stable(end).expr);
                }
                let item = self.value(item)?;
                let item = self.expect(item, Case::Int)?;
                numbers.push(self.stable(item).expr);
                let is_inclusive = &**operator == "..=";
                // A literal in place of the number keeps C compilers from warning of `x < x`.
                if numbers[..2].contains(&numbers[2]) && !matches!(numbers[2], Expr::Literal(Literal::Int(_)))
                {
                    numbers[2] = self.new_local("number", numbers[2].clone());
                }
                Ok(Val::flag(within(
                    numbers[2].clone(),
                    numbers[0].clone(),
                    numbers[1].clone(),
                    is_inclusive,
                )))
            }
            _ => {
                let arguments = self.arguments([all, item])?;
                self.call_library("contains", arguments)
            }
        }
    }
}
