//! The solvers that formulas are handed to.

mod sat;
mod smtlib;
mod z3;

pub use z3::has_z3;

use crate::limit::{Deadline, Limited};
use crate::logic::{Term, Terms, Valuation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SolverKind {
    /// It is built in. Of numbers, it only knows the order of the constants that each is compared with.
    Sat,
    /// It knows of costly arithmetic only the signs, NaNs and such.
    RoughZ3,
    Z3,
}

pub(crate) enum Answer {
    Satisfied(Valuation),
    /// With assumptions that suffice for that.
    Impossible(Vec<Term>),
}

pub(crate) trait Solver {
    /// From now on, one of these flags must hold.
    fn require(&mut self, terms: &Terms, clause: &[Term]);

    /// The valuation is right for the variables and the comparisons within `wanted`.
    fn check(&mut self, terms: &Terms, assumptions: &[Term], wanted: &[Term]) -> Limited<Answer>;
}

impl SolverKind {
    pub(crate) fn start(self, deadline: &Deadline) -> Limited<Box<dyn Solver>> {
        Ok(match self {
            Self::Sat => Box::new(sat::Sat::new(deadline.clone())),
            Self::RoughZ3 | Self::Z3 => Box::new(z3::Z3::start(deadline.clone(), self == Self::Z3)?),
        })
    }
}
