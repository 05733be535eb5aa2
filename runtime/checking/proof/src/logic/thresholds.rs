//! Turning a comparison of `x + 3.0` with a constant into one of `x`, which spares the solver the arithmetic.
//!
//! Rounding keeps the order of numbers. So the answer changes at one float, which a bisection finds.

use super::operator::{Constant, Operator};
use super::terms::{FALSE, Node, Term, Terms};

/// The last float for which `test` is true, where it is true of minus infinity and false of infinity.
pub(super) fn last_where(test: impl Fn(f64) -> bool) -> f64 {
    let to_float = |rank: i64| f64::from_bits(rank.unsigned_abs()).copysign(rank as f64);
    let mut high = f64::INFINITY.to_bits() as i64;
    let mut low = -high;
    while low.abs_diff(high) > 1 {
        let middle = low.midpoint(high);
        *(if test(to_float(middle)) { &mut low } else { &mut high }) = middle;
    }
    to_float(low)
}

impl Terms {
    /// The operand of a term that only rises or only falls with it, and that is NaN just when it is.
    fn as_monotonic(&mut self, term: Term) -> Option<(Term, impl Fn(f64) -> Constant + use<>)> {
        use Operator::{FloatAdd, FloatDivide, FloatMultiply, FloatSubtract, Math, Negate};
        let Node::Apply(operator, x, y) = self.node(term) else { return None };
        let [one, other] =
            [x, y].map(|part| self.as_constant(part).filter(|constant| constant.float().is_normal()));
        let operand = match (operator, one, other) {
            (Negate, ..) | (FloatAdd | FloatSubtract | FloatMultiply | FloatDivide, _, Some(_)) => x,
            (FloatAdd | FloatSubtract | FloatMultiply, Some(_), _) => y,
            (FloatMultiply, ..) if x == y => self.unary(Math("fabs"), x),
            _ => return None,
        };
        let is_square = operator == FloatMultiply && x == y;
        Some((operand, move |number: f64| {
            let number = Constant::of_float(if is_square { number.max(0.0) } else { number });
            operator.of(one.unwrap_or(number), other.unwrap_or(number))
        }))
    }

    /// Whether `test` holds of a number, where its answer changes at most once. It is false of NaN.
    fn passes(&mut self, number: Term, test: impl Fn(f64) -> bool) -> Term {
        match (test(f64::NEG_INFINITY), test(f64::INFINITY)) {
            (false, false) => FALSE,
            (true, true) => !self.unary(Operator::IsNan, number),
            (true, false) => {
                let last = self.float(last_where(test));
                self.apply(Operator::FloatAtMost, number, last)
            }
            (false, true) => {
                let last = self.float(last_where(|number| !test(number)));
                self.apply(Operator::FloatLess, last, number)
            }
        }
    }

    /// The same comparison with one operation less in it, if there is one.
    pub(super) fn without_arithmetic(&mut self, operator: Operator, one: Term, other: Term) -> Option<Term> {
        let (number, bound, is_first) = match (operator, self.as_constant(one), self.as_constant(other)) {
            (Operator::IsNan, ..) => {
                let size_of = if let Node::Apply(Operator::Math("fabs"), x, _) = self.node(one) {
                    Some(x)
                } else {
                    None
                };
                let operand = size_of.or_else(|| Some(self.as_monotonic(one)?.0))?;
                return Some(self.unary(operator, operand));
            }
            (Operator::FloatLess | Operator::FloatAtMost, _, Some(bound)) => (one, bound, true),
            (Operator::FloatLess | Operator::FloatAtMost, Some(bound), _) => (other, bound, false),
            _ => return None,
        };
        let test = |value: Constant| {
            if is_first { operator.of(value, bound) } else { operator.of(bound, value) }.is_true()
        };
        if let Node::Apply(Operator::Math("fabs"), x, _) = self.node(number) {
            let sides = [1.0, -1.0].map(|sign| self.passes(x, |x| test(Constant::of_float(sign * x))));
            return Some(if is_first { self.all(sides) } else { self.any(sides) });
        }
        let (operand, function) = self.as_monotonic(number)?;
        Some(self.passes(operand, |number| test(function(number))))
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Sort, Valuation};
    use super::Operator::*;
    use super::*;

    #[test]
    fn a_comparison_keeps_its_answers() {
        let sizes = [0.0, 5e-324, 1e-17, 0.1, 0.3, 0.5, 1.5, 2.0, 28.0, 1e308, f64::INFINITY, f64::NAN];
        let constants =
            Vec::from_iter(sizes.into_iter().flat_map(|size| [size, -size]).map(Constant::of_float));
        let mut terms = Terms::default();
        let variable = terms.variable(Sort::Float, None);
        for operator in [FloatAdd, FloatSubtract, FloatMultiply, FloatDivide, Negate, Math("fabs")] {
            for (&constant, &bound) in
                constants.iter().flat_map(|one| constants.iter().map(move |other| (one, other)))
            {
                let (c, b) = (constant.float(), bound.float());
                let near = [
                    b,
                    -b,
                    b - c,
                    b + c,
                    c - b,
                    b / c,
                    b * c,
                    b.sqrt(),
                    0.0,
                    f64::INFINITY,
                    f64::NEG_INFINITY,
                ];
                for shape in [[None, Some(constant)], [Some(constant), None], [None, None]] {
                    let ([x, y], limit) = (
                        shape.map(|part| part.map_or(variable, |part| terms.constant(part))),
                        terms.constant(bound),
                    );
                    let result = terms.apply(operator, x, y);
                    let formulas = [
                        terms.apply(FloatLess, result, limit),
                        terms.apply(FloatAtMost, result, limit),
                        terms.apply(FloatLess, limit, result),
                        terms.apply(FloatAtMost, limit, result),
                        terms.unary(IsNan, result),
                    ];
                    for number in near
                        .into_iter()
                        .flat_map(|number| [number.next_down(), number, number.next_up()])
                        .map(Constant::of_float)
                    {
                        let (r, mut values) = (
                            operator.of(shape[0].unwrap_or(number), shape[1].unwrap_or(number)).float(),
                            Valuation::from_iter([(variable, number)]),
                        );
                        assert_eq!(
                            formulas.map(|formula| values.holds(&terms, formula)),
                            [r < b, r <= b, b < r, b <= r, r.is_nan()],
                            "{operator:?} {shape:?} of {number:?} against {b}"
                        );
                    }
                }
            }
        }
    }
}
