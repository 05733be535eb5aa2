//! The values of terms, given those of some.

use rustc_hash::FxHashMap;

use super::operator::Constant;
use super::terms::{Node, Sort, Term, Terms};

/// A variable without a value has the one nearest to zero.
#[derive(Clone, Default)]
pub(crate) struct Valuation(FxHashMap<Term, Constant>);

impl FromIterator<(Term, Constant)> for Valuation {
    fn from_iter<I: IntoIterator<Item = (Term, Constant)>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

impl Valuation {
    pub(crate) fn holds(&mut self, terms: &Terms, flag: Term) -> bool {
        self.of(terms, flag).is_true()
    }

    pub(crate) fn of(&mut self, terms: &Terms, term: Term) -> Constant {
        if term.is_negated() {
            return Constant::Flag(!self.holds(terms, !term));
        }
        let value = match (self.0.get(&term), terms.node(term)) {
            (Some(&value), _) | (_, Node::Constant(value)) => return value,
            (_, Node::Variable(_)) => match (terms.sort(term), terms.range(term)) {
                (Sort::Flag, _) => Constant::Flag(false),
                (Sort::Int, range) => {
                    Constant::Int(range.map_or(0, |[low, high]| low.int().max(0).min(high.int())))
                }
                (Sort::Float, range) => Constant::of_float(
                    range.map_or(0.0, |[low, high]| low.float().max(0.0).min(high.float())),
                ),
            },
            (_, Node::And(one, other)) => Constant::Flag(self.holds(terms, one) && self.holds(terms, other)),
            (_, Node::If(test, one, other)) => {
                let taken = if self.holds(terms, test) { one } else { other };
                self.of(terms, taken)
            }
            (_, Node::Apply(operator, one, other)) => operator.of(self.of(terms, one), self.of(terms, other)),
        };
        self.0.insert(term, value);
        value
    }
}
