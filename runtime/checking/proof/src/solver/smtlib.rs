//! Terms in SMT-LIB, the language of solvers.
//!
//! A float is its 64 bits. Comparing those is cheap, and only arithmetic takes the theory of floats.

use crate::logic::{Constant, Node, Operator, Sort, Term, Terms};

pub(super) const PRELUDE: &str = include_str!("prelude.smt2");

fn bits(bits: u64) -> String {
    format!("#x{bits:016x}")
}

pub(super) fn literal(constant: Constant) -> String {
    match constant {
        Constant::Flag(flag) => flag.to_string(),
        Constant::Int(whole) => bits(whole as u64),
        Constant::Float(number) => bits(number),
    }
}

pub(super) fn name(term: Term) -> String {
    if term.is_negated() { format!("(not t{})", term.index()) } else { format!("t{}", term.index()) }
}

/// The formula of a term that is no large circuit.
fn cheap_formula(node: Node) -> Option<String> {
    let (operator, x, y) = match node {
        Node::Constant(constant) => return Some(literal(constant)),
        Node::Variable(_) => return None,
        Node::And(one, other) => return Some(format!("(and {} {})", name(one), name(other))),
        Node::If(test, one, other) => {
            return Some(format!("(ite {} {} {})", name(test), name(one), name(other)));
        }
        Node::Apply(operator, x, y) => (operator, name(x), name(y)),
    };
    let binary = |head: &str| format!("({head} {x} {y})");
    Some(match operator {
        Operator::Equal => binary("="),
        Operator::Less => binary("bvslt"),
        Operator::Add => binary("bvadd"),
        Operator::Subtract => binary("bvsub"),
        Operator::AddOverflows => overflows("bvadd", 1, &x, &y),
        Operator::SubtractOverflows => overflows("bvsub", 1, &x, &y),
        Operator::BitsAnd => binary("bvand"),
        Operator::BitsOr => binary("bvor"),
        Operator::BitsXor => binary("bvxor"),
        Operator::ShiftRight => format!("(ite (minus {y}) (bvshl {x} (bvneg {y})) (bvashr {x} {y}))"),
        Operator::FloatEqual => binary("equal"),
        Operator::FloatLess => binary("less"),
        Operator::FloatAtMost => binary("at_most"),
        Operator::AreApart => format!(
            "(bvugt (gap {x} {y}) (ite (is_power (ite (bvult {x} {y}) {y} {x})) {} {}))",
            bits(2),
            bits(1)
        ),
        Operator::AreClose => format!("(bvult (gap {x} {y}) {})", bits(2)),
        Operator::IsNan => format!("(nan {x})"),
        Operator::Negate => format!("(negated {x})"),
        Operator::Math("fabs") => format!("(size {x})"),
        _ => return None,
    })
}

fn overflows(head: &str, more_bits: u32, x: &str, y: &str) -> String {
    let wide = format!("(_ sign_extend {more_bits})");
    format!("(distinct ({wide} ({head} {x} {y})) ({head} ({wide} {x}) ({wide} {y})))")
}

/// Whether the solver gives the term its value: it is a variable, or costly.
pub(super) fn is_unknown(node: Node) -> bool {
    cheap_formula(node).is_none()
}

/// What makes the term called `own` right. `None` for a function that SMT-LIB lacks.
pub(super) fn definition(own: &str, node: Node) -> Option<String> {
    let (Node::Apply(operator, x, y), true) = (node, is_unknown(node)) else {
        return Some(format!("(= {own} {})", cheap_formula(node)?));
    };
    let (x, y, zero) = (name(x), name(y), bits(0));
    let (is, is_float) = (
        |formula: String| format!("(= {own} {formula})"),
        |formula: String| format!("(= (float {own}) {formula})"),
    );
    let (binary, unary) = (
        |head: &str| is_float(format!("({head} RNE (float {x}) (float {y}))")),
        |head: &str| is_float(format!("({head} (float {x}))")),
    );
    Some(match operator {
        Operator::Multiply => is(format!("(bvmul {x} {y})")),
        Operator::Divide => is(format!("(ite (= {y} {zero}) {zero} (bvsdiv {x} {y}))")),
        Operator::Remainder => is(format!("(ite (= {y} {zero}) {zero} (bvsrem {x} {y}))")),
        Operator::MultiplyOverflows => is(overflows("bvmul", 64, &x, &y)),
        Operator::ToFloat => is_float(format!("((_ to_fp 11 53) RNE {x})")),
        Operator::ToInt => is(format!(
            "(ite (nan {x}) {zero} (ite (bvult (size {x}) {}) ((_ fp.to_sbv 64) RTZ (float {x})) (ite (minus {x}) {} {})))",
            bits(2.0_f64.powi(63).to_bits()),
            bits(i64::MIN as u64),
            bits(i64::MAX as u64)
        )),
        Operator::FloatAdd => binary("fp.add"),
        Operator::FloatSubtract => binary("fp.sub"),
        Operator::FloatMultiply => binary("fp.mul"),
        Operator::FloatDivide => binary("fp.div"),
        Operator::Math("sqrt") => unary("fp.sqrt RNE"),
        Operator::Math("floor") => unary("fp.roundToIntegral RTN"),
        Operator::Math("ceil") => unary("fp.roundToIntegral RTP"),
        Operator::Math("round") => unary("fp.roundToIntegral RNA"),
        Operator::Math("trunc") => unary("fp.roundToIntegral RTZ"),
        _ => return None,
    })
}

/// What is cheap to say of a costly term called `own`.
pub(super) fn outline(own: &str, node: Node) -> Option<String> {
    let Node::Apply(operator, x, y) = node else { return None };
    let (x, y) = (name(x), name(y));
    let within = |low: f64, high: f64| {
        format!(
            "(or (nan {x}) (infinite {x}) (and (at_most {} {own}) (at_most {own} {})))",
            bits(low.to_bits()),
            bits(high.to_bits())
        )
    };
    Some(match operator {
        Operator::FloatAdd => format!("(sum_may_be {x} {y} {own})"),
        Operator::FloatSubtract => format!("(sum_may_be {x} (negated {y}) {own})"),
        Operator::FloatMultiply => format!("(product_may_be {x} {y} {own})"),
        Operator::FloatDivide => format!("(quotient_may_be {x} {y} {own})"),
        Operator::ToFloat => format!(
            "(and (bvule (size {own}) {}) (= (minus {own}) (minus {x})))",
            bits(2.0_f64.powi(63).to_bits())
        ),
        Operator::Math("sqrt") => format!("(ite (at_most {0} {x}) (at_most {0} {own}) (nan {own}))", bits(0)),
        Operator::Math("sin" | "cos" | "tanh") => within(-1.0, 1.0),
        Operator::Math("atan") => within(-std::f64::consts::FRAC_PI_2, std::f64::consts::FRAC_PI_2),
        Operator::Math("exp") => within(0.0, f64::INFINITY),
        _ => return None,
    })
}

/// Gives the term its name. Its operands must have theirs.
pub(super) fn declaration(terms: &Terms, term: Term) -> String {
    let (node, sort, own) = (terms.node(term), terms.sort(term), name(term));
    let known = match (cheap_formula(node), terms.range(term)) {
        // z3 takes quadratic time to read long chains of definitions.
        (Some(formula), _) if sort != Sort::Flag && !matches!(node, Node::If(..)) => {
            return format!("(define-fun {own} () Bits {formula})\n");
        }
        (Some(formula), _) => Some(format!("(= {own} {formula})")),
        (None, Some([low, high])) => {
            let at_most = if sort == Sort::Int { "bvsle" } else { "at_most" };
            Some(format!("(and ({at_most} {} {own}) ({at_most} {own} {}))", literal(low), literal(high)))
        }
        (None, None) => outline(&own, node),
    };
    let known = known.map(|known| format!("(assert {known})")).unwrap_or_default();
    format!("(declare-const {own} {}){known}\n", if sort == Sort::Flag { "Bool" } else { "Bits" })
}

/// Asserts a term's value. There are many NaNs.
pub(super) fn holding(term: Term, value: Constant) -> String {
    if value.float().is_nan() {
        format!("(assert (nan {}))\n", name(term))
    } else {
        format!("(assert (= {} {}))\n", name(term), literal(value))
    }
}

/// Reads the value of an unknown.
pub(super) fn constant(sort: Sort, word: &str) -> Option<Constant> {
    let bits = || u64::from_str_radix(word.strip_prefix("#x")?, 16).ok();
    Some(match sort {
        Sort::Flag => Constant::Flag(word.parse().ok()?),
        Sort::Int => Constant::Int(bits()? as i64),
        Sort::Float => Constant::of_float(f64::from_bits(bits()?)),
    })
}
