//! Whether something can ever happen in a machine that takes a step in each tick.

pub(crate) mod induction;
mod unrolling;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::limit::{Deadline, Limit, Limited};
use crate::logic::{Node, Term, Terms, Valuation, Value};
use crate::solver::SolverKind;
pub(crate) use unrolling::Trace;
use unrolling::Unrolling;

/// Most runs that break a claim are this short, and finding those is cheaper than failing to prove it.
const TICKS_TRIED_FIRST: u64 = 3;
const MOST_TICKS: u64 = 1_000;

/// A flag or a number that lasts from tick to tick.
#[derive(Clone)]
pub(crate) struct Latch {
    pub(crate) variable: Term,
    pub(crate) first: Term,
    pub(crate) next: Value,
    /// The flags of one status, counter or node share this. Each counts only if those before it hold.
    pub(crate) group: usize,
}

pub(crate) struct Question<'a> {
    pub(crate) latches: &'a [Latch],
    /// It holds in every tick that counts.
    pub(crate) given: Term,
    pub(crate) event: Term,
    /// In such a tick, the formulas may be wrong.
    pub(crate) is_past_model: Term,
    /// In such a tick, they allow more than the engine does.
    pub(crate) is_loose: Term,
}

pub(crate) enum Outcome {
    Never,
    Happens(Trace),
    /// It does not happen within so many ticks. Without a limit, it is the model that ends there.
    Open {
        ticks: u64,
        limit: Option<Limit>,
    },
}

impl Question<'_> {
    /// The latches that it depends on, however indirectly, and all the terms that it does.
    pub(crate) fn cone(&self, terms: &mut Terms) -> (Vec<Latch>, FxHashSet<Term>) {
        let by_variable = FxHashMap::from_iter(self.latches.iter().map(|latch| (latch.variable, latch)));
        let mut by_group = FxHashMap::<usize, Vec<&Latch>>::default();
        self.latches.iter().for_each(|latch| by_group.entry(latch.group).or_default().push(latch));
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        let mut roots = vec![self.given, self.event, self.is_past_model, self.is_loose];
        while !roots.is_empty() {
            let parts = terms.parts(std::mem::take(&mut roots), &mut seen);
            for latch in
                parts.iter().filter_map(|part| by_group.remove(&by_variable.get(part)?.group)).flatten()
            {
                roots.push(terms.folded(&latch.next));
                found.push(latch.clone());
            }
        }
        (found, seen)
    }

    /// Only tries for a proof.
    pub(crate) fn never_happens(
        &self,
        terms: &mut Terms,
        solver: SolverKind,
        deadline: &Deadline,
    ) -> Limited<bool> {
        let ((latches, cone), bad) = (self.cone(terms), terms.or(self.event, self.is_past_model));
        let mut comparisons = Vec::from_iter(cone);
        comparisons.retain(|&term| matches!(terms.node(term), Node::Apply(operator, ..) if operator.result() == crate::logic::Sort::Flag));
        comparisons.sort_unstable();
        induction::never(terms, &mut *solver.start(deadline)?, &latches, &comparisons, self.given, bad)
    }

    /// A run in which it happens is a shortest one.
    pub(crate) fn answer(&self, terms: &mut Terms, solver: SolverKind, deadline: &Deadline) -> Outcome {
        let mut unrolling = match solver.start(deadline) {
            Ok(started) => Unrolling::new(self, terms, started, solver == SolverKind::Z3),
            Err(limit) => return Outcome::Open { ticks: 0, limit: Some(limit) },
        };
        let mut search = || {
            for tick in 0..MOST_TICKS {
                // With numbers, a rough proof is cheaper than one exact tick.
                let proof = match tick {
                    0 if solver == SolverKind::Z3 => Some((SolverKind::RoughZ3, 0.3)),
                    TICKS_TRIED_FIRST if unrolling.safe_ticks == tick => Some((solver, 0.6)),
                    _ => None,
                };
                if proof.is_some_and(|(solver, share)| {
                    self.never_happens(terms, solver, &deadline.share(share)) == Ok(true)
                }) {
                    return Ok(Some(Outcome::Never));
                }
                if let Some(trace) = unrolling.step(terms)? {
                    return Ok(Some(Outcome::Happens(trace)));
                }
                if unrolling.safe_ticks + TICKS_TRIED_FIRST < tick {
                    return Ok(None);
                }
            }
            Err(Limit::Size)
        };
        let (outcome, limit) = search().map_or_else(|limit| (None, Some(limit)), |outcome| (outcome, None));

        outcome.unwrap_or(Outcome::Open { ticks: unrolling.safe_ticks, limit })
    }
}

/// The values of all terms in each tick of a run.
pub(crate) fn replay(terms: &Terms, latches: &[Latch], trace: &Trace) -> Vec<Valuation> {
    let mut state = Vec::from_iter(
        latches.iter().map(|latch| (latch.variable, Valuation::default().of(terms, latch.first))),
    );
    let tick = |inputs: &Vec<_>| {
        let mut values = Valuation::from_iter(state.iter().chain(inputs).copied());
        state = latches.iter().map(|latch| (latch.variable, latch.next.under(terms, &mut values))).collect();
        values
    };
    trace.iter().map(tick).collect()
}
