//! Rhai's functions for numbers.

use super::convert::whole;
use super::operators::{as_float, is_text, may_be_whole};
use super::ty::Ty;
use super::values::Val;
use super::{Outcome, Translator};
use crate::ir::{Case, Expr, Helper, Op, Type, not};
use crate::names::lists;

/// Functions of floats by their names in Rhai and in C, with their numbers of arguments.
const MATHS: [(&str, &str, usize); 22] = [
    ("sin", "sin", 1),
    ("cos", "cos", 1),
    ("tan", "tan", 1),
    ("sinh", "sinh", 1),
    ("cosh", "cosh", 1),
    ("tanh", "tanh", 1),
    ("asin", "asin", 1),
    ("acos", "acos", 1),
    ("atan", "atan", 1),
    ("atan", "atan2", 2),
    ("asinh", "asinh", 1),
    ("acosh", "acosh", 1),
    ("atanh", "atanh", 1),
    ("hypot", "hypot", 2),
    ("sqrt", "sqrt", 1),
    ("exp", "exp", 1),
    ("ln", "log", 1),
    ("log", "log10", 1),
    ("floor", "floor", 1),
    ("ceiling", "ceil", 1),
    ("round", "round", 1),
    ("int", "trunc", 1),
];
const OF_NUMBERS: &str = "abs sign min max to_float to_int to_degrees to_radians fraction is_zero is_odd is_even \
    is_nan is_finite is_infinite E PI";
/// Those that can be written without brackets.
const PROPERTIES: &str =
    "len is_empty floor ceiling round int fraction is_zero is_odd is_even is_nan is_finite is_infinite";

/// Whether a variable of this name would hide a function of C's maths library.
pub(super) fn is_maths(name: &str) -> bool {
    let is_known =
        |name: &str| MATHS.iter().any(|row| row.1 == name) || ["fabs", "fmod", "pow"].contains(&name);
    is_known(name) || name.strip_suffix('f').is_some_and(is_known)
}

impl Translator<'_> {
    pub(super) fn property(&mut self, name: &str, owner: Val) -> Outcome<Val> {
        match () {
            () if lists(PROPERTIES, name) => self.call_library(name, vec![owner]),
            () if lists("tag bits bytes chars", name) => self.refuse_function(name),
            () => self.fail(),
        }
    }

    /// A call of a function that the script does not define. A method's owner is the first argument.
    pub(super) fn call_library(&mut self, name: &str, mut arguments: Vec<Val>) -> Outcome<Val> {
        match (name, arguments.first().and_then(|first| first.ty.case())) {
            (_, Some(Case::Context)) => return self.context_method(name, arguments.split_off(1)),
            (_, Some(Case::World)) if self.has_query(name) => {
                return self.query(name, arguments.split_off(1));
            }
            ("active" | "status", _) if self.frame.claim.is_some() && arguments.len() == 1 => {
                return self.ask_of_node(name, arguments.remove(0));
            }
            ("print" | "debug" | "to_string" | "to_debug", _) if arguments.len() == 1 => {
                arguments.into_iter().for_each(|argument| self.discard(argument));
                return Ok(if name.starts_with("to_") { Val::empty(Case::Message) } else { Val::unit() });
            }
            _ => {}
        }
        let is_of_numbers = lists(OF_NUMBERS, name) || MATHS.iter().any(|row| row.0 == name);
        self.split_all(arguments, &mut |this, arguments| match arguments.first().map(Val::case) {
            Some(Case::List | Case::Record | Case::World | Case::Params) if !is_of_numbers => {
                this.read_collection(name, arguments)
            }
            Some(Case::Unit | Case::Bool | Case::Int | Case::Float)
                if lists("len is_empty contains get index_of", name) =>
            {
                this.fail()
            }
            Some(case) if is_text(case) => this.refuse_function(name),
            _ if is_of_numbers => this.of_numbers(name, &arguments),
            _ => this.refuse_function(name),
        })
    }

    pub(super) fn refuse_function<T>(&self, name: &str) -> Outcome<T> {
        self.refuse(
            format!("`{name}` is not compiled for this kind of value"),
            "write it as a function of the script",
        )
    }

    fn of_numbers(&mut self, name: &str, arguments: &[Val]) -> Outcome<Val> {
        use Case::{Float, Int};
        let cases = Vec::from_iter(arguments.iter().map(Val::case));
        let exprs = Vec::from_iter(arguments.iter().map(|argument| argument.expr.clone()));
        let first = || exprs.first().cloned().unwrap_or(whole(0));
        let maths = |name, operands: Vec<Expr>| Op::Math(name).of(Type::Float, operands);
        let (int, float) = (|expr| Val::new(Int, expr), |expr| Val::new(Float, expr));
        let is_odd = || Helper::BitsAnd.of([first(), whole(1)]).equals(whole(1));
        Ok(match (name, &cases[..]) {
            ("abs", [Int]) => int(Helper::Absolute.of(exprs)),
            ("abs", [Float]) => Val { ty: arguments[0].ty.clone(), expr: maths("fabs", exprs) },
            ("sign", [Int | Float]) => int(Helper::Sign.of(as_float(&arguments[0]))),
            ("min", [Int, Int]) => int(Helper::MinInt.of(exprs)),
            ("max", [Int, Int]) => int(Helper::MaxInt.of(exprs)),
            ("min" | "max", [Int | Float, Int | Float]) => {
                let helper = if name == "min" { Helper::MinFloat } else { Helper::MaxFloat };
                Val {
                    ty: Ty::float(may_be_whole(arguments)),
                    expr: helper.of(arguments.iter().filter_map(as_float)),
                }
            }
            ("to_float", [Int | Float]) => float(as_float(&arguments[0]).unwrap_or_else(first)),
            ("to_int", [Int]) => int(first()),
            ("to_int", [Float]) => int(Helper::ToInt.of(exprs)),
            ("is_zero", [Int]) => Val::flag(first().equals(whole(0))),
            ("is_zero", [Float]) => Val::flag(first().equals(0.0)),
            ("is_odd", [Int]) => Val::flag(is_odd()),
            ("is_even", [Int]) => Val::flag(not(is_odd())),
            ("E", []) => float(std::f64::consts::E.into()),
            ("PI", []) => float(std::f64::consts::PI.into()),
            // The rest take no whole numbers.
            _ if arguments.iter().any(|argument| argument.ty.may_be_whole) => return self.refuse_whole(),
            ("to_degrees", [Float]) => float(first().times(180.0 / std::f64::consts::PI)),
            ("to_radians", [Float]) => float(first().times(std::f64::consts::PI / 180.0)),
            ("log", [Float, Float]) => {
                float(maths("log", vec![first()]).over(maths("log", vec![exprs[1].clone()])))
            }
            ("is_nan", [Float]) => Val::flag(Helper::IsNan.of([first()])),
            ("is_finite", [Float]) => Val::flag(Helper::IsFinite.of(exprs)),
            ("is_infinite", [Float]) => Val::flag(maths("fabs", exprs).equals(Expr::from(1.0).over(0.0))),
            ("fraction", [Float]) => {
                let number = self.stable(arguments[0].clone()).expr;
                float(number.clone().minus(maths("trunc", vec![number])))
            }
            _ => match MATHS.iter().find(|row| row.0 == name && row.2 == cases.len()) {
                Some(row) if cases.iter().all(|case| *case == Float) => float(maths(row.1, exprs)),
                _ => return self.fail(),
            },
        })
    }
}
