//! Rhai's operations on numbers, with their errors.

use arbitree_ir::Helper;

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

    pub(super) fn of_numbers(&mut self, helper: Helper, x: &Value, y: &Value) -> Value {
        let [zero, one] = [0, 1].map(|whole| self.terms.whole(whole));
        match helper {
            Helper::Add => self.checked(Operator::Add, Operator::AddOverflows, x, y),
            Helper::Subtract => self.checked(Operator::Subtract, Operator::SubtractOverflows, x, y),
            Helper::Multiply => self.checked(Operator::Multiply, Operator::MultiplyOverflows, x, y),
            Helper::Power => match self.terms.wholes(y)[..] {
                [(power @ 0..=16, TRUE)] => {
                    (0..power).fold(one, |product, _| self.of_numbers(Helper::Multiply, &product, x))
                }
                _ => {
                    self.past_model(TRUE);
                    zero
                }
            },
            Helper::ToChoice => {
                // Elsewhere, the string is known to be one of the choices.
                if self.entered.is_fitting {
                    self.past_model(TRUE);
                }
                x.clone()
            }
            Helper::ShiftRight => self.terms.operate(Operator::ShiftRight, x, y),
            Helper::BitsAnd => self.terms.operate(Operator::BitsAnd, x, y),
            Helper::BitsOr => self.terms.operate(Operator::BitsOr, x, y),
            Helper::BitsXor => self.terms.operate(Operator::BitsXor, x, y),
            Helper::IsSameText => self.terms.operate(Operator::Equal, x, y),
            Helper::IsNan => self.terms.operate(Operator::IsNan, x, x),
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
