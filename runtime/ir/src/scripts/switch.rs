//! `switch`, which matches a value with a case of its own kind, or a number with a range.

use arbitree_agent::Value;
use arbitree_agent::syntax::{Arm, Expr as Syntax, Label};

use super::convert::to_float;
use super::flow::{Use, within};
use super::values::Val;
use super::{Outcome, Translator};
use crate::form::{Case, Expr, all, any};

const MOST_ARMS: usize = 256;

impl Translator<'_> {
    /// As in Rhai, ranges are tried after all other cases.
    pub(super) fn switch(&mut self, value: &Syntax, arms: &[Arm], usage: Use) -> Outcome<Val> {
        if arms.len() > MOST_ARMS {
            return self.refuse(
                format!("the `switch` has more than {MOST_ARMS} arms"),
                "look the value up in an array",
            );
        }
        let value = self.value(value)?;
        let value = self.in_seconds(value)?;
        let has_guards = arms.iter().any(|arm| arm.guard.is_some());
        let value = if has_guards { self.copied("value", value) } else { self.stable(value) };
        let (mut exact, mut ranges) = (Vec::new(), Vec::new());
        for arm in arms {
            for (tests, wants_ranges) in [(&mut exact, false), (&mut ranges, true)] {
                let labels =
                    arm.cases.iter().filter(|label| matches!(label, Label::Range(..)) == wants_ranges);
                let matches = labels.map(|label| self.matches(&value, label)).collect::<Outcome<Vec<_>>>()?;
                let possible = Vec::from_iter(matches.into_iter().filter(|test| *test != false.into()));
                if !possible.is_empty() {
                    tests.push((any(possible), arm));
                }
            }
        }
        let default = arms.iter().find(|arm| arm.cases.is_empty()).map(|arm| (true.into(), arm));
        self.arms(&Vec::from_iter(exact.into_iter().chain(ranges).chain(default)), usage)
    }

    fn arms(&mut self, arms: &[(Expr, &Arm)], usage: Use) -> Outcome<Val> {
        let Some(((test, arm), others)) = arms.split_first() else { return self.finish(Val::unit(), usage) };
        let is_taken =
            self.choose(test.clone(), &mut |this, matches| match arm.guard.as_ref().filter(|_| matches) {
                Some(guard) => this.condition(guard).map(Val::flag),
                None => Ok(Val::flag(matches)),
            })?;
        self.choose(is_taken.expr, &mut |this, is_taken| {
            if is_taken { this.translate(&arm.body, usage) } else { this.arms(others, usage) }
        })
    }

    fn matches(&mut self, value: &Val, label: &Label) -> Outcome<Expr> {
        let test = self.split(value.clone(), &mut |this, value| {
            Ok(Val::flag(match (label, value.case()) {
                (Label::Value(Value::List(_) | Value::Map(_)), _) => {
                    return this.refuse("a `switch` has an array or a map as a case", "use `if`");
                }
                (_, Case::Float) if value.ty.may_be_whole => return this.refuse_whole(),
                (Label::Value(Value::Text(text)), Case::Choice | Case::Text | Case::Message) => {
                    let label = this.constant(&text.clone().into())?;
                    this.binary("==", vec![value, label])?.expr
                }
                (&Label::Char(letter), Case::Letter) => value.expr.equals(Val::letter(letter).expr),
                // Rhai matches the bits, and so tells -0.0 from 0.0.
                (&Label::Value(Value::Float(zero @ 0.0)), Case::Float) => {
                    let inverse = Expr::from(1.0).over(value.expr.clone());
                    all([
                        value.expr.equals(0.0),
                        if zero.is_sign_negative() { inverse.below(0.0) } else { inverse.above(0.0) },
                    ])
                }
                (Label::Value(label), case) => match this.constant(label)? {
                    label if label.case() != case => false.into(),
                    _ if case == Case::Unit => true.into(),
                    label => value.expr.equals(label.expr),
                },
                (&Label::Range(first, last, is_inclusive), case @ (Case::Int | Case::Float)) => {
                    let (first, last) =
                        (this.constant(&first.into())?.expr, this.constant(&last.into())?.expr);
                    let [first, last] =
                        [first, last].map(|end| if case == Case::Float { to_float(end) } else { end });
                    within(value.expr, first, last, is_inclusive)
                }
                _ => false.into(),
            }))
        });
        Ok(test?.expr)
    }
}
