//! Rhai's comparisons of floats, without the division that solvers are slow at.
//!
//! Rhai divides the difference by the larger size, or by 1 if the product is 0, and compares that with 2^-52.
//! That comes to counting the floats between the two.

use super::operator::Operator::{
    AreApart, AreClose, FloatAtMost, FloatEqual, FloatLess, FloatMultiply, FloatSubtract, IsNan, Math,
};
use super::terms::{Term, Terms};
use super::thresholds::last_where;

/// A product with a smaller factor may round to 0.
const TINY: f64 = 1e-150;

fn difference(x: f64, y: f64) -> f64 {
    match x.is_finite() && y.is_finite() {
        true => (x - y) / if x * y == 0.0 { 1.0 } else { x.abs().max(y.abs()) },
        false if x == y => 0.0,
        false => x - y,
    }
}

fn holds(x: f64, y: f64, is_strict: bool) -> bool {
    difference(x, y) < if is_strict { -f64::EPSILON } else { f64::EPSILON }
}

impl Terms {
    /// A script's `x < y` if `is_strict`, and else its `x <= y`.
    pub(crate) fn tolerant_less(&mut self, x: Term, y: Term, is_strict: bool) -> Term {
        let known = |term| self.as_constant(term).map(|constant| constant.float());
        // Against such a constant, the answer changes at one number.
        let is_plain = |number: f64| number == 0.0 || (1e-9..1e300).contains(&number.abs());
        match (known(x), known(y)) {
            (Some(x), Some(y)) => holds(x, y, is_strict).into(),
            (_, Some(y)) if is_plain(y) => {
                let last = self.float(last_where(|x| holds(x, y, is_strict)));
                self.apply(FloatAtMost, x, last)
            }
            (Some(x), _) if is_plain(x) => {
                let last = self.float(last_where(|y| !holds(x, y, is_strict)));
                self.apply(FloatLess, last, y)
            }
            _ => {
                let [is_apart, is_close] = self.distance(x.min(y), x.max(y));
                let exactly = self.apply(if is_strict { FloatLess } else { FloatAtMost }, x, y);
                if is_strict { self.and(exactly, is_apart) } else { self.or(exactly, is_close) }
            }
        }
    }

    pub(crate) fn tolerant_equal(&mut self, x: Term, y: Term) -> Term {
        let others = [
            self.tolerant_less(x, y, true),
            self.tolerant_less(y, x, true),
            self.unary(IsNan, x),
            self.unary(IsNan, y),
        ];
        !self.any(others)
    }

    pub(crate) fn is_finite(&mut self, number: Term) -> Term {
        let (size, largest) = (self.unary(Math("fabs"), number), self.float(f64::MAX));
        self.apply(FloatAtMost, size, largest)
    }

    /// Whether they differ by more than the tolerance, and whether by less.
    fn distance(&mut self, x: Term, y: Term) -> [Term; 2] {
        let [zero, tiny, tolerance] = [0.0, TINY, f64::EPSILON].map(|number| self.float(number));
        let sizes = [x, y].map(|number| self.unary(Math("fabs"), number));
        let (are_tiny, are_zero) = (
            sizes.map(|size| self.apply(FloatLess, size, tiny)),
            sizes.map(|size| self.apply(FloatAtMost, size, zero)),
        );
        let product = self.apply(FloatMultiply, x, y);
        let underflow = [self.any(are_tiny), self.apply(FloatEqual, product, zero)];
        let (underflows, has_zero) = (self.all(underflow), self.any(are_zero));
        let (difference, other) = (self.apply(FloatSubtract, x, y), self.choose(are_zero[0], y, x));
        let difference = self.choose(has_zero, other, difference);
        let (difference, is_absolute) = (self.unary(Math("fabs"), difference), self.or(has_zero, underflows));
        let absolute =
            [self.apply(FloatLess, tolerance, difference), self.apply(FloatLess, difference, tolerance)];
        let relative = [AreApart, AreClose].map(|operator| self.apply(operator, x, y));
        let [is_apart, is_close] =
            [0, 1].map(|index| self.choose(is_absolute, absolute[index], relative[index]));
        let finite = [x, y].map(|number| self.is_finite(number));
        let are_finite = self.all(finite);
        [self.or(!are_finite, is_apart), self.and(are_finite, is_close)]
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Constant, Sort, Valuation};
    use super::*;

    #[test]
    fn the_formulas_give_rhais_answers() {
        let sizes = [
            0.0,
            5e-324,
            1e-162,
            TINY,
            f64::EPSILON,
            1e-9,
            0.1,
            1.0,
            1e299,
            f64::MAX,
            f64::INFINITY,
            f64::NAN,
        ];
        let near = |size: f64| {
            std::iter::successors(Some(size.next_down().next_down().next_down()), |number| {
                Some(number.next_up())
            })
            .take(6)
        };
        let numbers = Vec::from_iter(sizes.into_iter().flat_map(near).flat_map(|size| [size, -size]));
        let mut terms = Terms::default();
        let variables = [(); 2].map(|()| terms.variable(Sort::Float, None));
        for (&x, &y) in numbers.iter().flat_map(|x| numbers.iter().map(move |y| (x, y))) {
            let mut values = Valuation::from_iter(variables.into_iter().zip([x, y].map(Constant::of_float)));
            for [one, other] in [variables, [terms.float(x), variables[1]], [variables[0], terms.float(y)]] {
                let formulas = [
                    terms.tolerant_less(one, other, true),
                    terms.tolerant_less(one, other, false),
                    terms.tolerant_equal(one, other),
                ];
                let wanted = [holds(x, y, true), holds(x, y, false), difference(x, y).abs() <= f64::EPSILON];
                assert_eq!(formulas.map(|formula| values.holds(&terms, formula)), wanted, "{x:e} and {y:e}");
            }
        }
    }
}
