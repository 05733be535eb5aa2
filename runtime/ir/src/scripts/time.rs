//! Times with 32 bits. Such a float steps by 8 ms after a day, so `ctx.time` and the deadlines that are made from it
//! stay whole microseconds until a script does something else with them.

use super::operators::as_float;
use super::values::Val;
use super::{Outcome, Translator};
use crate::form::{Case, Expr, Helper, Literal, Op, Operator, Type, all};

/// Past so many seconds, a sum might overflow as microseconds, and a float does as well.
const LONGEST: f64 = 1e11;

impl Translator<'_> {
    /// A value in which any time is a float.
    pub(super) fn in_seconds(&mut self, value: Val) -> Outcome<Val> {
        if !value.ty.has(Case::Time) {
            return Ok(value);
        }
        self.split(value, &mut |_, one| {
            Ok(if one.case() == Case::Time {
                Val::new(Case::Float, Helper::TimeToSeconds.of([one.expr]))
            } else {
                one
            })
        })
    }

    pub(super) fn note_rounded_time(&mut self) {
        self.note(
            "with 32 bits, a time is rounded here: by 8 ms after a day".into(),
            "first subtract another time, or take `%` of a period",
        );
    }

    /// The least or the greatest of the two. The time stays one if it is taken.
    fn time_or_number(&mut self, function: &str, time: &Val, number: &Val) -> Outcome<Option<Val>> {
        let (time, number) = (self.stable(time.clone()), self.stable(number.clone()));
        let (seconds, other) = (Helper::TimeToSeconds.of([time.expr.clone()]), number.expr.clone());
        let is_number = if function == "min" { other.below(seconds) } else { other.above(seconds) };
        self.choose(is_number, &mut |_, is_number| Ok(if is_number { &number } else { &time }.clone()))
            .map(Some)
    }

    /// `None` unless the operator keeps the precision of a time among its operands.
    pub(super) fn of_times(&mut self, operator: &str, left: &Val, right: &Val) -> Outcome<Option<Val>> {
        let apply = |operator, one: &Expr, other: &Expr| {
            Expr::Binary(operator, one.clone().into(), other.clone().into())
        };
        let (time, span, operator) = match (left.case(), operator, right.case()) {
            (Case::Time, "-", Case::Time) => {
                let difference = apply(Operator::Minus, &left.expr, &right.expr);
                return Ok(Some(Val::new(Case::Float, Helper::TimeToSeconds.of([difference]))));
            }
            (Case::Time, "min" | "max", Case::Time) => {
                let (one, other) = (self.stable(left.clone()).expr, self.stable(right.clone()).expr);
                let is_first =
                    apply(if operator == "min" { Operator::Less } else { Operator::Greater }, &one, &other);
                return Ok(Some(Val::new(Case::Time, Op::Select.of(Type::Time, [is_first, one, other]))));
            }
            (Case::Time, "min" | "max", Case::Float) => return self.time_or_number(operator, left, right),
            (Case::Float, "min" | "max", Case::Time) => return self.time_or_number(operator, right, left),
            (Case::Time, "+", Case::Int | Case::Float) => (left, right, Operator::Plus),
            (Case::Int | Case::Float, "+", Case::Time) => (right, left, Operator::Plus),
            (Case::Time, "-", Case::Int | Case::Float) => (left, right, Operator::Minus),
            (Case::Time, "%", Case::Int | Case::Float) => (left, right, Operator::Remainder),
            (Case::Time, "*" | "/" | "**", _) | (_, "*" | "/" | "**", Case::Time) => {
                self.note_rounded_time();
                return Ok(None);
            }
            _ => return Ok(None),
        };
        let (time, span) = (self.stable(time.clone()), self.stable(span.clone()));
        let seconds = as_float(&span).unwrap_or(span.expr);
        let least = if operator == Operator::Remainder { 1e-3 } else { -LONGEST };
        let fits = match seconds {
            Expr::Literal(Literal::Float(bits)) => (least..LONGEST).contains(&f64::from_bits(bits)).into(),
            _ => all([seconds.clone().at_least(least), seconds.clone().below(LONGEST)]),
        };
        let result = self.choose(fits, &mut |this, fits| {
            if fits {
                let span = Helper::SecondsToTime.of([seconds.clone()]);
                let result = Val::new(Case::Time, apply(operator, &time.expr, &span));
                // A remainder does not grow with the run, so it is a number like any other.
                return if operator == Operator::Remainder { this.in_seconds(result) } else { Ok(result) };
            }
            let operands = vec![this.in_seconds(time.clone())?, Val::new(Case::Float, seconds.clone())];
            this.binary(operator.symbol(), operands)
        });
        result.map(Some)
    }
}
