//! The flags of a formula as clauses for BatSat.

use batsat::{Callbacks, Lit, SolverInterface, SolverOpts, lbool};
use rustc_hash::FxHashMap;

use super::{Answer, Solver};
use crate::limit::{Deadline, Limit, Limited};
use crate::logic::{Constant, Node, Operator, Term, Terms};

struct Stop(Deadline);

impl Callbacks for Stop {
    fn stop(&self) -> bool {
        self.0.check().is_err()
    }
}

pub(super) struct Sat {
    solver: batsat::Solver<Stop>,
    literals: FxHashMap<Term, Lit>,
    /// The variables and comparisons.
    atoms: Vec<(Term, Lit)>,
    /// For each number, its comparisons with constants, in their order.
    bounds: FxHashMap<Term, Vec<(Constant, Lit)>>,
    deadline: Deadline,
}

impl Sat {
    pub(super) fn new(deadline: Deadline) -> Self {
        let solver = batsat::Solver::new(SolverOpts::default(), Stop(deadline.clone()));
        Self {
            solver,
            literals: FxHashMap::default(),
            atoms: Vec::new(),
            bounds: FxHashMap::default(),
            deadline,
        }
    }

    /// A number that is below one constant is below the next too.
    fn clauses_of_order(&mut self, terms: &Terms, flag: Term, own: Lit) -> Vec<Vec<Lit>> {
        let Node::Apply(Operator::Less | Operator::FloatAtMost, number, bound) = terms.node(flag) else {
            return Vec::new();
        };
        let Some(bound) = terms.as_constant(bound) else { return Vec::new() };
        let bounds = self.bounds.entry(number).or_default();
        let index =
            bounds.partition_point(|(other, _)| other.int() < bound.int() || other.float() < bound.float());
        bounds.insert(index, (bound, own));
        bounds[index.saturating_sub(1)..].windows(2).take(2).map(|pair| vec![!pair[0].1, pair[1].1]).collect()
    }

    fn literal(&mut self, terms: &Terms, flag: Term) -> Lit {
        if flag.is_negated() {
            return !self.literal(terms, !flag);
        }
        if let Some(&known) = self.literals.get(&flag) {
            return known;
        }
        let own = Lit::new(self.solver.new_var_default(), true);
        let clauses = match terms.node(flag) {
            Node::Constant(_) => vec![vec![own]],
            Node::And(one, other) => {
                let [one, other] = [one, other].map(|operand| self.literal(terms, operand));
                vec![vec![!own, one], vec![!own, other], vec![own, !one, !other]]
            }
            _ => {
                self.atoms.push((flag, own));
                self.clauses_of_order(terms, flag, own)
            }
        };
        for mut clause in clauses {
            self.solver.add_clause_reuse(&mut clause);
        }
        self.literals.insert(flag, own);
        own
    }
}

impl Solver for Sat {
    fn require(&mut self, terms: &Terms, clause: &[Term]) {
        let mut clause = clause.iter().map(|&flag| self.literal(terms, flag)).collect();
        self.solver.add_clause_reuse(&mut clause);
    }

    fn check(&mut self, terms: &Terms, assumptions: &[Term], wanted: &[Term]) -> Limited<Answer> {
        self.deadline.check()?;
        for &flag in wanted {
            self.literal(terms, flag);
        }
        let literals = Vec::from_iter(assumptions.iter().map(|&flag| self.literal(terms, flag)));
        match self.solver.solve_limited(&literals) {
            answer if answer == lbool::TRUE => {
                let value = |&(atom, literal): &(Term, Lit)| {
                    (atom, Constant::Flag(self.solver.value_lit(literal) == lbool::TRUE))
                };
                Ok(Answer::Satisfied(self.atoms.iter().map(value).collect()))
            }
            answer if answer == lbool::FALSE => {
                let needed = assumptions
                    .iter()
                    .zip(literals)
                    .filter(|(_, literal)| self.solver.unsat_core_contains_var(literal.var()));
                Ok(Answer::Impossible(needed.map(|(flag, _)| *flag).collect()))
            }
            _ => Err(Limit::Time),
        }
    }
}
