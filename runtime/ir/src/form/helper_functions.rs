//! The helpers that are themselves written in the intermediate form. Exports print them, and proofs run them.

use std::sync::LazyLock;

use indexmap::IndexMap;

use super::{
    Block, Case, Expr, Function, Helper, Literal, Op, Operator, Origin, Stmt, Type, all, any, block, define,
    give, local, not, variant, when,
};

const M: Expr = local("m", Type::Int);
const N: Expr = local("n", Type::Int);
const X: Expr = local("x", Type::Float);
const Y: Expr = local("y", Type::Float);
const INDEX: Expr = local("index", Type::Int);
const LENGTH: Expr = local("length", Type::Int);
const COUNT: Expr = local("count", Type::U32);
const LEAST: Expr = local("least", Type::U32);
const UNLIMITED: Expr = local("unlimited", Type::U32);
const SUCCEEDED: Expr = local("succeeded", Type::Bool);
const TIME: Expr = local("micros", Type::Time);
const STATUS: Expr = local("status", Type::Status);
const VALUE: Expr = local("value", Type::Value);
const OTHER: Expr = local("other", Type::Value);
const SUCCESS: Expr = variant(Type::Status, "Success");
const FAILURE: Expr = variant(Type::Status, "Failure");

/// The limits of `int` and `float`.
struct Width {
    lowest: i64,
    largest: f64,
    epsilon: f64,
    /// What a difference from 0 is divided by, so that its tolerance is that of Rhai's 64 bits.
    scale_of_zero: f64,
}

const WIDTHS: [Width; 2] = [
    Width { lowest: i64::MIN, largest: f64::MAX, epsilon: f64::EPSILON, scale_of_zero: 1.0 },
    Width {
        lowest: i32::MIN as i64,
        largest: f32::MAX as f64,
        epsilon: f32::EPSILON as f64,
        scale_of_zero: f64::EPSILON / f32::EPSILON as f64,
    },
];

impl Helper {
    /// `None` for a helper that each language provides in its own way.
    pub fn function(self, is_32_bit: bool) -> Option<&'static Function> {
        static FUNCTIONS: LazyLock<[IndexMap<Helper, Function>; 2]> = LazyLock::new(|| {
            WIDTHS
                .map(|width| Helper::ALL.iter().filter_map(|&it| Some((it, function(it, &width)?))).collect())
        });
        FUNCTIONS[usize::from(is_32_bit)].get(&self)
    }
}

fn function(helper: Helper, width: &Width) -> Option<Function> {
    let (parameters, body) = parameters_and_body(helper, width)?;
    Some(Function {
        name: helper.name().into(),
        remark: String::new(),
        origin: Origin::Helper,
        parameters: parameters.into_iter().filter_map(Expr::into_local).collect(),
        result: helper.signature().1,
        body,
    })
}

fn int(whole: i64) -> Expr {
    Literal::Int(whole).into()
}

fn size(number: Expr) -> Expr {
    Op::Math("fabs").of(Type::Float, [number])
}

fn cast(number: Expr, to: Type) -> Expr {
    Op::Cast.of(to, [number])
}

/// Returns the value of the first condition that holds, or else `otherwise`.
fn first_of(cases: impl IntoIterator<Item = (Expr, Expr)>, otherwise: impl Into<Expr>) -> Block {
    block![cases.into_iter().map(|(condition, value)| when(condition, give(value))), give(otherwise)]
}

fn fail_if(condition: Expr, zero: Expr) -> Stmt {
    when(condition, [Helper::Fail.run([]), give(zero)])
}

fn parameters_and_body(helper: Helper, width: &Width) -> Option<(Vec<Expr>, Block)> {
    let difference = || Helper::Difference.of([X, Y]);
    let (lowest, epsilon) = (int(width.lowest), width.epsilon);
    Some(match helper {
        Helper::ToStatus => (vec![SUCCEEDED], first_of([(SUCCEEDED, SUCCESS)], FAILURE)),
        Helper::IsFinished => {
            (vec![STATUS], block![give(any([STATUS.equals(SUCCESS), STATUS.equals(FAILURE)]))])
        }
        Helper::ToCount => (
            vec![X, LEAST, UNLIMITED],
            block![
                when(X.below(0.0), give(UNLIMITED)),
                when(X.at_least(f64::from(u32::MAX)), give(u32::MAX)),
                define(COUNT, cast(X, Type::U32)),
                first_of([(COUNT.below(LEAST), LEAST)], COUNT),
            ],
        ),
        Helper::ToMicros => {
            let ends =
                [(X.below(0.0), Literal::U64(0).into()), (X.at_least(1.8e13), Literal::U64(u64::MAX).into())];
            (vec![X], first_of(ends, cast(X.times(1e6).plus(0.5), Type::U64)))
        }
        Helper::TimeToSeconds => (vec![TIME], block![give(cast(TIME, Type::Float).over(1e6))]),
        Helper::SecondsToTime => {
            // The fraction goes apart, as the product of the whole number would be rounded.
            let whole = cast(X, Type::Time);
            let fraction = X.minus(cast(whole.clone(), Type::Float)).times(1e6);
            let half = Op::Select.of(Type::Float, [X.below(0.0), (-0.5).into(), 0.5.into()]);
            (
                vec![X],
                block![give(
                    whole.times(Literal::Time(1_000_000)).plus(cast(fraction.plus(half), Type::Time))
                )],
            )
        }
        Helper::ToWeight => (vec![X], first_of([(X.above(0.0), X)], 0.0)),
        Helper::IsMatch => (vec![VALUE, OTHER], is_match()),
        Helper::Divide | Helper::Remainder => {
            let operator = if helper == Helper::Divide { Operator::Over } else { Operator::Remainder };
            let is_undefined = any([N.equals(int(0)), all([N.equals(int(-1)), M.equals(lowest)])]);
            (
                vec![M, N],
                block![fail_if(is_undefined, int(0)), give(Expr::Binary(operator, M.into(), N.into()))],
            )
        }
        Helper::Absolute => (
            vec![M],
            block![fail_if(M.equals(lowest), int(0)), first_of([(M.below(int(0)), int(0).minus(M))], M)],
        ),
        Helper::Sign => {
            let signs = [(X.above(0.0), int(1)), (X.below(0.0), int(-1))];
            (vec![X], block![fail_if(Helper::IsNan.of([X]), int(0)), first_of(signs, int(0))])
        }
        Helper::ToInt => {
            // C leaves the conversion of these two undefined.
            let limit = -(width.lowest as f64);
            let edges = [(X.equals(limit), int(!width.lowest)), (Helper::IsNan.of([X]), int(0))];
            (vec![X], block![fail_if(size(X).above(limit), int(0)), first_of(edges, cast(X, Type::Int))])
        }
        Helper::CheckedIndex => {
            let is_outside = any([INDEX.below(int(0).minus(LENGTH)), INDEX.at_least(LENGTH)]);
            let from_end = (INDEX.below(int(0)), cast(INDEX.plus(LENGTH), Type::Index));
            (
                vec![INDEX, LENGTH],
                block![
                    fail_if(is_outside, cast(int(0), Type::Index)),
                    first_of([from_end], cast(INDEX, Type::Index))
                ],
            )
        }
        Helper::ShiftLeft => {
            let by = |count| Helper::ShiftRight.of([M, count]);
            (vec![M, N], first_of([(N.below(int(-64)), by(int(64)))], by(int(0).minus(N))))
        }
        Helper::MinInt => (vec![M, N], first_of([(M.below(N), M)], N)),
        Helper::MaxInt => (vec![M, N], first_of([(M.above(N), M)], N)),
        Helper::MinFloat => (vec![X, Y], first_of([(X.at_most(Y), X)], Y)),
        Helper::MaxFloat => (vec![X, Y], first_of([(X.at_least(Y), X)], Y)),
        Helper::IsFinite => (vec![X], block![give(size(X).at_most(width.largest))]),
        Helper::Difference => {
            let is_endless = any([X, Y].map(|number| not(Helper::IsFinite.of([number]))));
            let from_zero = (X.times(Y).equals(0.0), X.minus(Y).over(width.scale_of_zero));
            let relative = X.minus(Y).over(Helper::MaxFloat.of([size(X), size(Y)]));
            (
                vec![X, Y],
                block![
                    when(is_endless, first_of([(X.equals(Y), 0.0.into())], X.minus(Y))),
                    first_of([from_zero], relative),
                ],
            )
        }
        Helper::IsEqual => (vec![X, Y], block![give(size(difference()).at_most(epsilon))]),
        Helper::IsLess => (vec![X, Y], block![give(difference().below(-epsilon))]),
        Helper::IsAtMost => (vec![X, Y], block![give(difference().below(epsilon))]),
        Helper::IsGreater => (vec![X, Y], block![give(difference().above(epsilon))]),
        Helper::IsAtLeast => (vec![X, Y], block![give(difference().above(-epsilon))]),
        _ => return None,
    })
}

/// A `switch` compares numbers of both kinds by their value, and all else only with its own kind.
fn is_match() -> Block {
    use Case::{Bool, Float, Int, Text, Unit};
    let are = |one, other| all([Op::Is(one).of(Type::Bool, [VALUE]), Op::Is(other).of(Type::Bool, [OTHER])]);
    let payload = |value, case| Op::As(case).of(Type::scalar(case), [value]);
    let same =
        [Bool, Int, Float].map(|case| (are(case, case), payload(VALUE, case).equals(payload(OTHER, case))));
    let others = [
        (are(Int, Float), cast(payload(VALUE, Int), Type::Float).equals(payload(OTHER, Float))),
        (are(Float, Int), payload(VALUE, Float).equals(cast(payload(OTHER, Int), Type::Float))),
        (are(Text, Text), Helper::IsSameText.of([payload(VALUE, Text), payload(OTHER, Text)])),
    ];
    first_of(same.into_iter().chain(others), are(Unit, Unit))
}

#[cfg(test)]
mod tests {
    use super::super::Module;
    use super::*;

    #[test]
    fn each_function_is_well_typed_and_has_its_helpers_parameters() {
        for (helper, function) in Helper::ALL.iter().filter_map(|it| Some((it, it.function(false)?))) {
            assert!(function.parameters.iter().map(|it| &it.holds).eq(&helper.signature().0), "{helper:?}");
            assert_eq!(Module { functions: vec![function.clone()], ..Module::default() }.ill_typed(), None);
        }
    }
}
