//! Formulas over flags, 64-bit integers and 64-bit floats.

mod operator;
mod terms;
mod thresholds;
mod tolerance;
mod valuation;
mod values;

pub(crate) use operator::{Constant, Operator};
pub(crate) use terms::{FALSE, Node, Sort, TRUE, Term, Terms};
pub(crate) use valuation::Valuation;
pub(crate) use values::Value;
