//! Proving that something never happens, by finding an invariant that rules it out.
//!
//! This is property-directed reachability (Bradley 2011; Eén, Mishchenko and Brayton 2011). Level `n` holds lemmas
//! that are true of all states within `n` ticks. Lemmas speak of facts: flags of the state, and comparisons of its
//! numbers.

use rustc_hash::FxHashMap;

use super::Latch;
use crate::limit::{Limit, Limited};
use crate::logic::{Node, Operator, Sort, TRUE, Term, Terms, Valuation, Value};
use crate::solver::{Answer, Solver};

/// Something that is true or false of a state.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Fact {
    pub(crate) now: Term,
    pub(crate) next: Term,
    is_true_at_first: bool,
}

impl Fact {
    fn negated_if(self, negates: bool) -> Self {
        Self {
            now: self.now.negated_if(negates),
            next: self.next.negated_if(negates),
            is_true_at_first: self.is_true_at_first != negates,
        }
    }
}

/// The states of which all these facts are true.
type Cube = Vec<Fact>;

fn has_first_state(cube: &[Fact]) -> bool {
    cube.iter().all(|fact| fact.is_true_at_first)
}

/// The term after a tick, unless it depends on more than the numbers of the state.
fn after_tick(
    terms: &mut Terms,
    term: Term,
    latches: &FxHashMap<Term, &Latch>,
    depth: usize,
) -> Option<Value> {
    match terms.node(term) {
        Node::Constant(_) => Some(Value::number(term)),
        Node::Variable(_) => Some(latches.get(&term)?.next.clone()),
        Node::Apply(operator, x, y) if depth > 0 => {
            let (x, y) =
                (after_tick(terms, x, latches, depth - 1)?, after_tick(terms, y, latches, depth - 1)?);
            Some(terms.operate(operator, &x, &y))
        }
        _ => None,
    }
}

/// Within a group, each fact implies those before it.
pub(crate) fn facts(terms: &mut Terms, latches: &[Latch], comparisons: &[Term]) -> Vec<Vec<Fact>> {
    let (mut groups, mut comparisons) = (Vec::new(), comparisons.to_vec());
    for group in latches.chunk_by(|one, other| one.group == other.group) {
        let Latch { variable, first, .. } = group[0];
        let compare = match terms.sort(variable) {
            Sort::Int => Operator::Less,
            Sort::Float => Operator::FloatAtMost,
            Sort::Flag => {
                let mut so_far = Fact { now: TRUE, next: TRUE, is_true_at_first: true };
                groups.push(Vec::from_iter(group.iter().map(|latch| {
                    let (now, next) =
                        (terms.and(so_far.now, latch.variable), terms.and(so_far.next, latch.next.flag()));
                    so_far =
                        Fact { now, next, is_true_at_first: so_far.is_true_at_first && latch.first == TRUE };
                    so_far
                })));
                continue;
            }
        };
        comparisons.extend([terms.apply(compare, variable, first), terms.apply(compare, first, variable)]);
    }
    let by_variable = FxHashMap::from_iter(latches.iter().map(|latch| (latch.variable, latch)));
    let mut at_first: Valuation =
        latches.iter().filter_map(|latch| Some((latch.variable, terms.as_constant(latch.first)?))).collect();
    // None of these parts is negated.
    for now in terms.parts(comparisons, &mut Default::default()) {
        if terms.sort(now) == Sort::Flag
            && matches!(terms.node(now), Node::Apply(..))
            && let Some(Value::Flag(next)) = after_tick(terms, now, &by_variable, 4)
        {
            groups.push(vec![Fact { now, next, is_true_at_first: at_first.holds(terms, now) }]);
        }
    }
    groups
}

struct Search<'a> {
    terms: &'a mut Terms,
    solver: &'a mut dyn Solver,
    groups: Vec<Vec<Fact>>,
    wanted: Vec<Term>,
    /// Each level has a flag that switches its lemmas on, and the cubes that those exclude.
    levels: Vec<(Term, Vec<Cube>)>,
}

impl Search<'_> {
    /// A state of the level in which all of `flags` hold, or else those flags that suffice to have none.
    fn find(&mut self, level: usize, flags: &[Term]) -> Limited<Result<Cube, Vec<Term>>> {
        if self.terms.is_full() {
            return Err(Limit::Size);
        }
        let assumptions = Vec::from_iter(
            self.levels[level..].iter().map(|(switch, _)| *switch).chain(flags.iter().copied()),
        );
        let mut values = match self.solver.check(self.terms, &assumptions, &self.wanted)? {
            Answer::Satisfied(values) => values,
            Answer::Impossible(needed) => return Ok(Err(needed)),
        };
        let mut cube = Cube::new();
        for group in &self.groups {
            let true_ones = group.iter().take_while(|fact| values.holds(self.terms, fact.now)).count();
            cube.extend(
                group[..true_ones]
                    .last()
                    .copied()
                    .into_iter()
                    .chain(group.get(true_ones).map(|fact| fact.negated_if(true))),
            );
        }
        Ok(Ok(cube))
    }

    /// A state of the level before that leads into the cube, or else a part of the cube that none leads into.
    fn predecessor(&mut self, level: usize, cube: &[Fact]) -> Limited<Result<Cube, Cube>> {
        let is_outside = !self.terms.all(cube.iter().map(|fact| fact.now));
        let flags = Vec::from_iter([is_outside].into_iter().chain(cube.iter().map(|fact| fact.next)));
        Ok(self.find(level - 1, &flags)?.map_err(|needed| {
            let mut part = Vec::from_iter(cube.iter().copied().filter(|fact| needed.contains(&fact.next)));
            part.extend(cube.iter().find(|fact| !fact.is_true_at_first).filter(|_| has_first_state(&part)));
            part
        }))
    }

    fn exclude(&mut self, level: usize, cube: Cube) {
        let clause = Vec::from_iter(cube.iter().map(|fact| !fact.now).chain([!self.levels[level].0]));
        self.solver.require(self.terms, &clause);
        for (_, cubes) in &mut self.levels[..=level] {
            cubes.retain(|other| !cube.iter().all(|fact| other.contains(fact)));
        }
        self.levels[level].1.push(cube);
    }

    /// Drops the facts that the cube does not need in order to be out of the level's reach.
    fn widened(&mut self, level: usize, mut cube: Cube) -> Limited<Cube> {
        for fact in cube.clone() {
            let rest = Vec::from_iter(cube.iter().copied().filter(|other| *other != fact));
            if rest.len() < cube.len()
                && !has_first_state(&rest)
                && let Err(wider) = self.predecessor(level, &rest)?
            {
                cube = wider;
            }
        }
        Ok(cube)
    }

    /// Excludes the cube from the last level. Returns false if the first state may lead into it.
    fn block(&mut self, cube: Cube) -> Limited<bool> {
        let last = self.levels.len() - 1;
        let mut waiting = vec![(last, cube)];
        while let Some((mut level, cube)) = waiting.last().cloned() {
            if level == 0 || has_first_state(&cube) {
                return Ok(false);
            }
            match self.predecessor(level, &cube)? {
                Ok(earlier) => waiting.push((level - 1, earlier)),
                Err(part) => {
                    let lemma = self.widened(level, part)?;
                    while level < last && self.predecessor(level + 1, &lemma)?.is_err() {
                        level += 1;
                    }
                    self.exclude(level, lemma);
                    waiting.pop();
                }
            }
        }
        Ok(true)
    }

    /// Moves lemmas up as far as they hold. Returns a level that no tick leads out of, if there is one.
    fn closed_level(&mut self) -> Limited<Option<usize>> {
        for level in 1..self.levels.len() - 1 {
            for cube in self.levels[level].1.clone() {
                if self.predecessor(level + 1, &cube)?.is_err() {
                    self.exclude(level + 1, cube);
                }
            }
            if self.levels[level].1.is_empty() {
                return Ok(Some(level + 1));
            }
        }
        Ok(None)
    }

    /// Checks the invariant on its own, so that no slip in finding it can make a false proof.
    fn is_invariant(&mut self, level: usize, bad: Term) -> Limited<bool> {
        let cubes = Vec::from_iter(self.levels[level..].iter().flat_map(|(_, cubes)| cubes));
        let [is_outside, goes_outside] =
            [|fact: &Fact| fact.now, |fact: &Fact| fact.next].map(|term_of: fn(&Fact) -> Term| {
                let each = Vec::from_iter(cubes.iter().map(|cube| self.terms.all(cube.iter().map(term_of))));
                self.terms.any(each)
            });
        let goes_wrong = self.terms.or(goes_outside, bad);
        Ok(!cubes.iter().any(|cube| has_first_state(cube))
            && matches!(
                self.solver.check(self.terms, &[!is_outside, goes_wrong], &[])?,
                Answer::Impossible(_)
            ))
    }
}

/// Whether `bad` is false in every tick of every run in whose ticks `given` holds. False says only that the facts
/// do not show it.
pub(super) fn never(
    terms: &mut Terms,
    solver: &mut dyn Solver,
    latches: &[Latch],
    comparisons: &[Term],
    given: Term,
    bad: Term,
) -> Limited<bool> {
    solver.require(terms, &[given]);
    if let Answer::Impossible(_) = solver.check(terms, &[bad], &[])? {
        return Ok(true);
    }
    let (groups, first) = (facts(terms, latches, comparisons), terms.flag());
    for fact in groups.iter().flatten() {
        solver.require(terms, &[!first, fact.negated_if(!fact.is_true_at_first).now]);
    }
    let wanted = groups.iter().flatten().map(|fact| fact.now).collect();
    let mut search = Search { terms, solver, groups, wanted, levels: vec![(first, Vec::new())] };
    loop {
        while let Ok(cube) = search.find(search.levels.len() - 1, &[bad])? {
            if !search.block(cube)? {
                return Ok(false);
            }
        }
        search.levels.push((search.terms.flag(), Vec::new()));
        if let Some(level) = search.closed_level()? {
            return search.is_invariant(level, bad);
        }
    }
}
