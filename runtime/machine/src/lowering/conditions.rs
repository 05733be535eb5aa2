//! Conditions as jumps.

use arbitree_ir::{Expr, Helper, Literal, Op, Operator, Type};

use super::{Callee, Lowering};
use crate::layout;
use crate::program::{Address, Instruction};

/// The answer of a script's comparison for a float that is far below the other, and for one that is far above it.
fn answers_when_apart(helper: Helper) -> Option<[bool; 2]> {
    match helper {
        Helper::IsEqual => Some([false, false]),
        Helper::IsLess | Helper::IsAtMost => Some([true, false]),
        Helper::IsGreater | Helper::IsAtLeast => Some([false, true]),
        _ => None,
    }
}

/// The machine stops at a failure, so no call that goes on has failed. It counts operations in place of rounds.
pub(super) fn known(condition: &Expr) -> Option<bool> {
    match condition {
        Expr::Literal(Literal::Bool(flag)) => Some(*flag),
        Expr::Helper(Helper::HasFailed, _) => Some(false),
        Expr::Helper(Helper::Spend, _) => Some(true),
        Expr::Not(inner) => known(inner).map(|flag| !flag),
        _ => None,
    }
}

/// Whether it is worked out by jumps.
pub(super) fn is_condition(expr: &Expr) -> bool {
    match expr {
        Expr::Not(_) | Expr::All(_) | Expr::Any(_) | Expr::OneOf(..) | Expr::Op(Op::Is(_), ..) => true,
        Expr::Binary(operator, ..) => operator.compares(),
        Expr::Helper(helper, _) => {
            answers_when_apart(*helper).is_some() || matches!(helper, Helper::HasFailed | Helper::Spend)
        }
        _ => false,
    }
}

impl Lowering<'_> {
    /// Jumps if the condition is `wanted`, and else goes on.
    pub(super) fn jump_if(&mut self, condition: &Expr, wanted: bool, to: Address) {
        if let Some(known) = known(condition) {
            return self.code.extend((known == wanted).then_some(Instruction::Jump(to)));
        }
        match condition {
            Expr::Not(inner) => self.jump_if(inner, !wanted, to),
            Expr::All(parts) | Expr::Any(parts) => {
                let (deciding, past) = (matches!(condition, Expr::Any(_)), self.label());
                match parts.split_last() {
                    Some((last, others)) => {
                        others.iter().for_each(|part| {
                            self.jump_if(part, deciding, if deciding == wanted { to } else { past })
                        });
                        self.jump_if(last, wanted, to);
                    }
                    None => self.jump_if(&(!deciding).into(), wanted, to),
                }
                self.place_label(past);
            }
            Expr::OneOf(value, labels) => self.jump_if(
                &arbitree_ir::any(labels.iter().map(|it| value.clone().equals(it.clone()))),
                wanted,
                to,
            ),
            Expr::Binary(operator, one, other) if operator.compares() => {
                self.compare(*operator, one, other, wanted, to)
            }
            Expr::Op(Op::Is(case), _, union) => {
                let (place, tag) =
                    (self.place(&union[0]), self.literal(layout::tag(&union[0].holds(), *case)));
                let found = self.register_at(place, 1);
                self.push(if wanted {
                    Instruction::JumpIfEqual(found, tag, to)
                } else {
                    Instruction::JumpIfNotEqual(found, tag, to)
                });
            }
            Expr::Helper(helper, operands) if let Some(answers) = answers_when_apart(*helper) => {
                let (one, other, past) =
                    (self.register(&operands[0]), self.register(&operands[1]), self.label());
                let [less, greater] = answers.map(|answer| if answer == wanted { to } else { past });
                self.push(Instruction::JumpIfApart { one, other, less, greater });
                let (answer, flag) =
                    (self.call(Callee::Helper(*helper), &[one, other]), self.literal(wanted.into()));
                self.push(Instruction::JumpIfEqual(answer, flag, to));
                self.place_label(past);
            }
            _ => {
                let (answer, flag) = (self.register(condition), self.literal(wanted.into()));
                self.push(Instruction::JumpIfEqual(answer, flag, to));
            }
        }
    }

    fn compare(&mut self, operator: Operator, left: &Expr, right: &Expr, wanted: bool, to: Address) {
        let (holds, first, second) = (left.holds(), self.register(left), self.register(right));
        let (operator, one, other, is) = match operator {
            Operator::Greater => (Operator::Less, second, first, wanted),
            Operator::AtLeast => (Operator::AtMost, second, first, wanted),
            Operator::NotEqual => (Operator::Equal, first, second, !wanted),
            _ => (operator, first, second, wanted),
        };
        self.push(match (holds, operator, is) {
            (Type::Float, Operator::Less, _) => Instruction::JumpIfFloatLess { one, other, is, to },
            (Type::Float, Operator::AtMost, _) => Instruction::JumpIfFloatAtMost { one, other, is, to },
            (Type::Float, ..) => Instruction::JumpIfFloatEqual { one, other, is, to },
            (Type::Text | Type::Data(_) | Type::Value | Type::Nothing, ..) => Instruction::Fail,
            (_, Operator::Less, true) => Instruction::JumpIfLess(one, other, to),
            (_, Operator::Less, false) => Instruction::JumpIfAtMost(other, one, to),
            (_, Operator::AtMost, true) => Instruction::JumpIfAtMost(one, other, to),
            (_, Operator::AtMost, false) => Instruction::JumpIfLess(other, one, to),
            (.., true) => Instruction::JumpIfEqual(one, other, to),
            (.., false) => Instruction::JumpIfNotEqual(one, other, to),
        });
    }
}
