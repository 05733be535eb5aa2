//! Rhai's operations on numbers, with their errors.

use arbitree_exchange::ir::Helper;

use super::Executor;
use crate::logic::{Operator, TRUE, Value};

impl Executor<'_> {
    fn test(&mut self, operator: Operator, one: &Value, other: &Value) -> crate::logic::Term {
        self.terms.operate(operator, one, other).flag()
    }

    /// Fails on an overflow.
    fn checked(&mut self, operator: Operator, overflow: Operator, one: &Value, other: &Value) -> Value {
        let overflows = self.test(overflow, one, other);
        self.fail(overflows);
        self.terms.operate(operator, one, other)
    }

    pub(super) fn extreme(&mut self, helper: Helper, one: &Value, other: &Value) -> Value {
        let is_first = match helper {
            Helper::MinInt => self.test(Operator::Less, one, other),
            Helper::MaxInt => self.test(Operator::Less, other, one),
            Helper::MinFloat => self.test(Operator::FloatAtMost, one, other),
            _ => self.test(Operator::FloatAtMost, other, one),
        };
        self.terms.select(is_first, one, other)
    }

    pub(super) fn of_numbers(&mut self, helper: Helper, x: &Value, y: &Value) -> Value {
        let [zero, one, minus_one] = [0, 1, -1].map(|whole| self.terms.whole(whole));
        match helper {
            Helper::Add => self.checked(Operator::Add, Operator::AddOverflows, x, y),
            Helper::Subtract => self.checked(Operator::Subtract, Operator::SubtractOverflows, x, y),
            Helper::Multiply => self.checked(Operator::Multiply, Operator::MultiplyOverflows, x, y),
            Helper::Divide | Helper::Remainder => {
                let overflow = [self.terms.is(x, i64::MIN), self.terms.is(y, -1)];
                let errors = [self.terms.is(y, 0), self.terms.all(overflow)];
                errors.into_iter().for_each(|error| self.fail(error));
                self.terms.operate(
                    if helper == Helper::Divide { Operator::Divide } else { Operator::Remainder },
                    x,
                    y,
                )
            }
            Helper::Power => match self.terms.wholes(y)[..] {
                [(power @ 0..=16, TRUE)] => {
                    (0..power).fold(one, |product, _| self.of_numbers(Helper::Multiply, &product, x))
                }
                _ => {
                    self.past_model(TRUE);
                    zero
                }
            },
            Helper::Absolute => {
                let (overflows, opposite) =
                    (self.terms.is(x, i64::MIN), self.terms.operate(Operator::Subtract, &zero, x));
                self.fail(overflows);
                let is_negative = self.terms.is_below(x, &zero);
                self.terms.select(is_negative, &opposite, x)
            }
            Helper::Sign => {
                let (none, is_nan) = (self.float(0.0), self.test(Operator::IsNan, x, x));
                self.fail(is_nan);
                let (is_negative, is_positive) =
                    (self.test(Operator::FloatLess, x, &none), self.test(Operator::FloatLess, &none, x));
                let otherwise = self.terms.select(is_positive, &one, &zero);
                self.terms.select(is_negative, &minus_one, &otherwise)
            }
            Helper::ToInt => {
                let (largest, size) =
                    (self.float(i64::MAX as f64), self.terms.operate(Operator::Math("fabs"), x, x));
                let overflows = self.test(Operator::FloatLess, &largest, &size);
                self.fail(overflows);
                self.terms.operate(Operator::ToInt, x, x)
            }
            Helper::Place => {
                let (is_negative, from_end) =
                    (self.terms.is_below(x, &zero), self.terms.operate(Operator::Add, x, y));
                let place = self.terms.select(is_negative, &from_end, x);
                let errors = [self.terms.is_below(&place, &zero), !self.terms.is_below(x, y)];
                errors.into_iter().for_each(|error| self.fail(error));
                place
            }
            Helper::ToChoice => {
                // Elsewhere, the string is known to be one of the choices.
                if self.entered.is_fitting {
                    self.past_model(TRUE);
                }
                x.clone()
            }
            Helper::ShiftLeft => {
                let lowest = self.terms.whole(-64);
                let count = self.extreme(Helper::MaxInt, y, &lowest);
                let count = self.terms.operate(Operator::Subtract, &zero, &count);
                self.terms.operate(Operator::ShiftRight, x, &count)
            }
            Helper::ShiftRight => self.terms.operate(Operator::ShiftRight, x, y),
            Helper::BitsAnd => self.terms.operate(Operator::BitsAnd, x, y),
            Helper::BitsOr => self.terms.operate(Operator::BitsOr, x, y),
            Helper::BitsXor => self.terms.operate(Operator::BitsXor, x, y),
            Helper::MinInt | Helper::MaxInt | Helper::MinFloat | Helper::MaxFloat => {
                self.extreme(helper, x, y)
            }
            Helper::IsSameText => self.terms.operate(Operator::Equal, x, y),
            Helper::IsNan => self.terms.operate(Operator::IsNan, x, x),
            Helper::IsFinite => self.terms.lift(x, x, |terms, x, _| terms.is_finite(x)),
            Helper::IsEqual => self.terms.lift(x, y, |terms, x, y| terms.tolerant_equal(x, y)),
            Helper::IsLess | Helper::IsAtMost => {
                self.terms.lift(x, y, |terms, x, y| terms.tolerant_less(x, y, helper == Helper::IsLess))
            }
            Helper::IsGreater | Helper::IsAtLeast => {
                self.terms.lift(y, x, |terms, y, x| terms.tolerant_less(y, x, helper == Helper::IsGreater))
            }
            other => unreachable!("the rules of a proof do not use {other:?}"),
        }
    }
}
