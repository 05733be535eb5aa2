//! The operations on numbers, and what each gives for constants.

use super::terms::Sort;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    Flag(bool),
    Int(i64),
    /// Its bits. All NaNs have the same.
    Float(u64),
}

impl Constant {
    pub(crate) fn of_float(number: f64) -> Self {
        Self::Float(if number.is_nan() { f64::NAN } else { number }.to_bits())
    }

    pub(crate) fn is_true(self) -> bool {
        self == Self::Flag(true)
    }

    pub(crate) fn int(self) -> i64 {
        if let Self::Int(whole) = self { whole } else { 0 }
    }

    pub(crate) fn float(self) -> f64 {
        if let Self::Float(bits) = self { f64::from_bits(bits) } else { 0.0 }
    }
}

/// One that takes a single operand is given it twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Equal,
    Less,
    /// `Add`, `Subtract` and `Multiply` wrap around.
    Add,
    Subtract,
    Multiply,
    /// For a divisor of 0, `Divide` and `Remainder` give 0.
    Divide,
    Remainder,
    AddOverflows,
    SubtractOverflows,
    MultiplyOverflows,
    BitsAnd,
    BitsOr,
    BitsXor,
    /// To the left for a negative count.
    ShiftRight,
    ToFloat,
    /// As Rust's `as` does.
    ToInt,
    FloatEqual,
    FloatLess,
    FloatAtMost,
    IsNan,
    /// Of finite floats that are not tiny: whether they differ by more than 2^-52 of the larger, and whether by less.
    AreApart,
    AreClose,
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    Negate,
    /// A function of floats, by its name in C.
    Math(&'static str),
}

impl Operator {
    pub(crate) fn result(self) -> Sort {
        use Operator::*;
        match self {
            Equal | Less | AddOverflows | SubtractOverflows | MultiplyOverflows | FloatEqual | FloatLess
            | FloatAtMost | IsNan | AreApart | AreClose => Sort::Flag,
            Add | Subtract | Multiply | Divide | Remainder | BitsAnd | BitsOr | BitsXor | ShiftRight
            | ToInt => Sort::Int,
            ToFloat | FloatAdd | FloatSubtract | FloatMultiply | FloatDivide | Negate | Math(_) => {
                Sort::Float
            }
        }
    }

    pub(crate) fn commutes(self) -> bool {
        use Operator::*;
        matches!(
            self,
            Equal
                | Add
                | Multiply
                | AddOverflows
                | MultiplyOverflows
                | FloatEqual
                | FloatAdd
                | FloatMultiply
                | AreApart
                | AreClose
        )
    }

    pub(crate) fn of(self, one: Constant, other: Constant) -> Constant {
        use Constant::{Flag, Int};
        let (m, n, x, y, float) = (one.int(), other.int(), one.float(), other.float(), Constant::of_float);
        match self {
            Self::Equal => Flag(m == n),
            Self::Less => Flag(m < n),
            Self::Add => Int(m.wrapping_add(n)),
            Self::Subtract => Int(m.wrapping_sub(n)),
            Self::Multiply => Int(m.wrapping_mul(n)),
            Self::Divide => Int(if n == 0 { 0 } else { m.wrapping_div(n) }),
            Self::Remainder => Int(if n == 0 { 0 } else { m.wrapping_rem(n) }),
            Self::AddOverflows => Flag(m.checked_add(n).is_none()),
            Self::SubtractOverflows => Flag(m.checked_sub(n).is_none()),
            Self::MultiplyOverflows => Flag(m.checked_mul(n).is_none()),
            Self::BitsAnd => Int(m & n),
            Self::BitsOr => Int(m | n),
            Self::BitsXor => Int(m ^ n),
            Self::ShiftRight => Int(match n {
                0.. => m >> n.min(63),
                -63.. => m << -n,
                _ => 0,
            }),
            Self::ToFloat => float(m as f64),
            Self::ToInt => Int(x as i64),
            Self::FloatEqual => Flag(x == y),
            Self::FloatLess => Flag(x < y),
            Self::FloatAtMost => Flag(x <= y),
            Self::IsNan => Flag(x.is_nan()),
            // Below a power of two, floats are half as far apart.
            Self::AreApart => Flag(
                x.to_bits().abs_diff(y.to_bits()) > 1 + u64::from(x.to_bits().max(y.to_bits()) << 12 == 0),
            ),
            Self::AreClose => Flag(x.to_bits().abs_diff(y.to_bits()) < 2),
            Self::FloatAdd => float(x + y),
            Self::FloatSubtract => float(x - y),
            Self::FloatMultiply => float(x * y),
            Self::FloatDivide => float(x / y),
            Self::Negate => float(-x),
            Self::Math(name) => float(math(name, x, y)),
        }
    }
}

fn math(name: &str, x: f64, y: f64) -> f64 {
    match name {
        "fabs" => x.abs(),
        "sqrt" => x.sqrt(),
        "floor" => x.floor(),
        "ceil" => x.ceil(),
        "round" => x.round(),
        "trunc" => x.trunc(),
        "fmod" => x % y,
        "pow" => x.powf(y),
        "hypot" => x.hypot(y),
        "exp" => x.exp(),
        "log" => x.ln(),
        "log10" => x.log10(),
        "sin" => x.sin(),
        "cos" => x.cos(),
        "tan" => x.tan(),
        "asin" => x.asin(),
        "acos" => x.acos(),
        "atan" => x.atan(),
        "atan2" => x.atan2(y),
        "sinh" => x.sinh(),
        "cosh" => x.cosh(),
        "tanh" => x.tanh(),
        "asinh" => x.asinh(),
        "acosh" => x.acosh(),
        "atanh" => x.atanh(),
        _ => unreachable!("compiled scripts have no function `{name}`"),
    }
}
