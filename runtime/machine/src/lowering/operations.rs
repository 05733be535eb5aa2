//! Arithmetic, and the helpers that each target of the intermediate form provides itself.

use arbitree_ir::{Expr, Helper, Op, Operator, Type};

use super::expressions::is_place;
use super::{Callee, Lowering};
use crate::layout::Register;
use crate::program::{Instruction, OfTexts, Question};

type Function = fn(u64, u64) -> Option<u64>;

macro_rules! of_floats {
    (|$one:ident, $other:pat_param| $result:expr) => {
        |one, other| {
            let ($one, $other) = (f64::from_bits(one), f64::from_bits(other));
            Some(f64::to_bits($result))
        }
    };
}

macro_rules! of_ints {
    (|$one:ident, $other:pat_param| $result:expr) => {
        |one, other| {
            let ($one, $other) = (one as i64, other as i64);
            Some($result as u64)
        }
    };
}

/// By its name in C.
fn maths(name: &str) -> Option<Function> {
    macro_rules! by_name {
        ($($unary:literal: $of_one:ident),*; $($binary:literal: $of_two:ident),*) => {
            match name {
                $($unary => of_floats!(|x, _| x.$of_one()),)*
                $($binary => of_floats!(|x, y| x.$of_two(y)),)*
                "fmod" => of_floats!(|x, y| x % y),
                _ => return None,
            }
        };
    }
    Some(by_name!(
        "fabs": abs, "sqrt": sqrt, "exp": exp, "log": ln, "log10": log10, "floor": floor, "ceil": ceil, "round": round,
        "trunc": trunc, "sin": sin, "cos": cos, "tan": tan, "sinh": sinh, "cosh": cosh, "tanh": tanh, "asin": asin,
        "acos": acos, "atan": atan, "asinh": asinh, "acosh": acosh, "atanh": atanh;
        "pow": powf, "hypot": hypot, "atan2": atan2
    ))
}

/// A negative count shifts to the left.
fn shifted_right(bits: i64, count: i64) -> i64 {
    match count {
        ..=-64 => 0,
        -63..0 => bits << -count,
        _ => bits >> count.min(63),
    }
}

impl Lowering<'_> {
    /// The registers of the first operand, and of the last.
    fn two(&mut self, operands: &[Expr]) -> (Register, Register) {
        let one = self.register(&operands[0]);
        (one, operands.get(1).map_or(one, |other| self.register(other)))
    }

    fn apply(&mut self, to: Register, operands: &[Expr], function: Function) {
        let (one, other) = self.two(operands);
        self.push(Instruction::Apply(to, one, other, function));
    }

    /// Anything that the machine has no instruction for leaves the call to the interpreter.
    pub(super) fn write_arithmetic(&mut self, to: Register, expr: &Expr) {
        match expr {
            Expr::Binary(Operator::Plus, product, added)
                if let Expr::Binary(Operator::Times, one, other) = &**product
                    && one.holds() == Type::Float
                    && is_place(added)
                    && !added.has_effects() =>
            {
                let (one, other, added) = (self.register(one), self.register(other), self.register(added));
                self.push(Instruction::MultiplyAndAddFloats { to, one, other, added });
            }
            Expr::Binary(operator, left, right) => {
                let (one, other) = (self.register(left), self.register(right));
                self.push(match (left.holds(), operator) {
                    (Type::Float, Operator::Plus) => Instruction::AddFloats(to, one, other),
                    (Type::Float, Operator::Minus) => Instruction::SubtractFloats(to, one, other),
                    (Type::Float, Operator::Times) => Instruction::MultiplyFloats(to, one, other),
                    (Type::Float, Operator::Over) => Instruction::DivideFloats(to, one, other),
                    (Type::Float, _) => Instruction::Fail,
                    (_, Operator::Plus) => Instruction::Add(to, one, other),
                    (_, Operator::Minus) => Instruction::Subtract(to, one, other),
                    (_, Operator::Times) => Instruction::Multiply(to, one, other),
                    (_, Operator::Over) => {
                        Instruction::Apply(to, one, other, of_ints!(|m, n| m.checked_div(n)?))
                    }
                    (_, Operator::Remainder) => {
                        Instruction::Apply(to, one, other, of_ints!(|m, n| m.checked_rem(n)?))
                    }
                    (_, Operator::Or) => Instruction::Apply(to, one, other, of_ints!(|m, n| m | n)),
                    _ => Instruction::Fail,
                });
            }
            Expr::Op(Op::Cast, Type::Float, from) => {
                let from = self.register(&from[0]);
                self.push(Instruction::ToFloat(to, from));
            }
            Expr::Op(Op::Cast, _, from) => {
                self.apply(to, from, |bits, _| Some(f64::from_bits(bits) as i64 as u64))
            }
            Expr::Op(Op::Negate, Type::Float, operands) => self.apply(to, operands, of_floats!(|x, _| -x)),
            Expr::Op(Op::Negate, _, operands) => self.apply(to, operands, of_ints!(|m, _| m.checked_neg()?)),
            Expr::Op(Op::Math(name), _, operands) if let Some(function) = maths(name) => {
                self.apply(to, operands, function)
            }
            _ => self.push(Instruction::Fail),
        }
    }

    pub(super) fn write_helper(&mut self, to: Register, helper: Helper, operands: &[Expr]) {
        let mut with = |instruction: &dyn Fn(Register, Register) -> Instruction| {
            let (one, other) = self.two(operands);
            self.push(instruction(one, other));
        };
        let of_texts = |function| move |one, other| Instruction::OfTexts(to, one, other, function);
        match helper {
            Helper::Add => with(&|one, other| Instruction::Add(to, one, other)),
            Helper::Subtract => with(&|one, other| Instruction::Subtract(to, one, other)),
            Helper::Multiply => with(&|one, other| Instruction::Multiply(to, one, other)),
            Helper::IsSameText => with(&of_texts(OfTexts::AreSame)),
            Helper::TextLength => with(&of_texts(OfTexts::Length)),
            Helper::LetterAt => with(&of_texts(OfTexts::LetterAt)),
            Helper::StartsWith => with(&of_texts(OfTexts::StartsWith)),
            Helper::EndsWith => with(&of_texts(OfTexts::EndsWith)),
            Helper::HasText => with(&of_texts(OfTexts::Contains)),
            Helper::ToChoice => with(&of_texts(OfTexts::ToChoice)),
            Helper::ToText => self.write(to, &operands[0]),
            Helper::Power => {
                self.apply(to, operands, of_ints!(|m, n| m.checked_pow(u32::try_from(n).ok()?)?))
            }
            Helper::ShiftRight => self.apply(to, operands, of_ints!(|m, n| shifted_right(m, n))),
            Helper::BitsAnd => self.apply(to, operands, of_ints!(|m, n| m & n)),
            Helper::BitsOr => self.apply(to, operands, of_ints!(|m, n| m | n)),
            Helper::BitsXor => self.apply(to, operands, of_ints!(|m, n| m ^ n)),
            Helper::IsNan => self.apply(to, operands, |bits, _| Some(f64::from_bits(bits).is_nan().into())),
            // A control node's answer is a child's index, or the complement of a status.
            Helper::ToChild => self.apply(to, operands, of_ints!(|child, _| u64::try_from(child).ok()?)),
            Helper::ToReturn => self.apply(to, operands, |status, _| Some(!status)),
            Helper::Time => self.push(Instruction::Ask(to, Question::Time)),
            Helper::Random => self.push(Instruction::Ask(to, Question::Random)),
            Helper::Mark => self.push(Instruction::Ask(to, Question::Mark)),
            // An index within its list is itself, which spares most the call.
            Helper::CheckedIndex => {
                let ((index, length), then) = (self.two(operands), self.label());
                self.push(Instruction::TakeIndex { to, index, length, then });
                let result = self.call(Callee::Helper(helper), &[index, length]);
                self.push(Instruction::Move(to, result));
                self.place_label(then);
            }
            _ if helper.function(false).is_some() => self.write_call(to, Callee::Helper(helper), operands),
            _ => self.push(Instruction::Fail),
        }
    }
}
