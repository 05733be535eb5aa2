//! Looking for a run in which an event happens, one tick longer each time.

use rustc_hash::FxHashMap;

use super::{Latch, Question};
use crate::limit::{Limit, Limited};
use crate::logic::{Constant, Node, Operator, Sort, TRUE, Term, Terms, Valuation};
use crate::solver::{Answer, Solver};

/// For each tick, the values of its variables and comparisons.
pub(crate) type Trace = Vec<Vec<(Term, Constant)>>;

pub(super) struct Unrolling<'a> {
    question: &'a Question<'a>,
    latches: Vec<Latch>,
    solver: Box<dyn Solver>,
    has_numbers: bool,
    state: Vec<Term>,
    /// For each tick, its own copy of each variable and comparison.
    copies: Vec<Vec<(Term, Term)>>,
    /// Whether the formulas have been true to the engine in all ticks so far.
    is_exact: Term,
    /// The event cannot happen within so many ticks.
    pub(super) safe_ticks: u64,
    /// In the tick after those, the formulas allow it or may be wrong.
    is_in_doubt: bool,
}

impl<'a> Unrolling<'a> {
    pub(super) fn new(
        question: &'a Question<'a>,
        terms: &mut Terms,
        solver: Box<dyn Solver>,
        has_numbers: bool,
    ) -> Self {
        let (latches, _) = question.cone(terms);
        let state = latches.iter().map(|latch| latch.first).collect();
        Self {
            question,
            latches,
            solver,
            has_numbers,
            state,
            copies: Vec::new(),
            is_exact: TRUE,
            safe_ticks: 0,
            is_in_doubt: false,
        }
    }

    fn solve(&mut self, terms: &Terms, assumptions: &[Term]) -> Limited<Option<Valuation>> {
        Ok(match self.solver.check(terms, assumptions, &[])? {
            Answer::Satisfied(values) => Some(values),
            Answer::Impossible(_) => None,
        })
    }

    /// Whether all floats are of a size that a sensor may give.
    fn is_ordinary(&self, terms: &mut Terms) -> Term {
        let (mut all, [zero, smallest, largest]) = (TRUE, [0.0, 1e-3, 1e4].map(|size| terms.float(size)));
        for &(_, copy) in self.copies.iter().flatten() {
            if matches!(terms.node(copy), Node::Variable(_)) && terms.sort(copy) == Sort::Float {
                let size = terms.unary(Operator::Math("fabs"), copy);
                let [is_zero, is_tiny, is_small] =
                    [zero, smallest, largest].map(|bound| terms.apply(Operator::FloatAtMost, size, bound));
                let is_plain = terms.or(is_zero, !is_tiny);
                all = terms.all([all, is_small, is_plain]);
            }
        }
        all
    }

    /// Adds a tick, and returns a run with the event in that tick if there is one.
    pub(super) fn step(&mut self, terms: &mut Terms) -> Limited<Option<Trace>> {
        if terms.is_full() {
            return Err(Limit::Size);
        }
        let mut copy = FxHashMap::from_iter(
            self.latches.iter().map(|latch| latch.variable).zip(self.state.iter().copied()),
        );
        let Question { given, event, is_past_model, is_loose, .. } = *self.question;
        let [given, event, is_past_model, is_loose] =
            [given, event, is_past_model, is_loose].map(|term| terms.substitute(term, &mut copy));
        for (latch, state) in self.latches.iter().zip(&mut self.state) {
            let next = terms.folded(&latch.next);
            *state = terms.substitute(next, &mut copy);
        }
        let is_reported = |term: Term| match terms.node(term) {
            Node::Variable(_) => true,
            node => !self.has_numbers && matches!(node, Node::Apply(..)) && terms.sort(term) == Sort::Flag,
        };
        let mut copies = Vec::from_iter(copy.into_iter().filter(|(term, _)| is_reported(*term)));
        copies.sort_unstable();
        self.solver.require(terms, &[given]);
        self.is_exact = terms.all([self.is_exact, !is_past_model, !is_loose]);
        let is_in_doubt = terms.or(event, is_past_model);
        self.copies.push(copies);
        let (is_ordinary, happens) =
            (if self.has_numbers { self.is_ordinary(terms) } else { TRUE }, terms.and(event, self.is_exact));
        let mut found = self.solve(terms, &[happens, is_ordinary])?;
        if found.is_none() {
            self.is_in_doubt = self.is_in_doubt || self.solve(terms, &[is_in_doubt])?.is_some();
            if self.is_in_doubt { found = self.solve(terms, &[happens])? } else { self.safe_ticks += 1 }
        }
        Ok(found.map(|mut values| {
            let tick = |copies: &Vec<(Term, Term)>| {
                copies.iter().map(|&(term, copy)| (term, values.of(terms, copy))).collect()
            };
            self.copies.iter().map(tick).collect()
        }))
    }
}
