//! The program z3 as a solver.
//!
//! It is told what a costly term means only once a solution has depended on a wrong value of that term.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use arbitree_run::process::Guarded;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use rustc_hash::FxHashSet;

use super::{Answer, Solver, smtlib};
use crate::limit::{Deadline, Limit, Limited};
use crate::logic::{Constant, Node, Operator, Term, Terms, Valuation};

const PROGRAM: &str = "z3";
const MEGABYTES: &str = "-memory:2000";
const END: &str = "end of answer";
/// How often a solution is mended before the costly terms in it are defined.
const MOST_REPAIRS: usize = 8;

/// Whether z3 is on the path.
pub fn has_z3() -> bool {
    Command::new(PROGRAM)
        .arg("-version")
        .stdin(Stdio::null())
        .output()
        .is_ok_and(|output| output.status.success())
}

pub(super) struct Z3 {
    _process: Guarded,
    input: Sender<String>,
    lines: Receiver<String>,
    deadline: Deadline,
    unsent: String,
    /// Without it, a solution may rest on wrong values of costly terms.
    is_exact: bool,
    declared: FxHashSet<Term>,
    /// The variables, and the costly terms.
    unknowns: Vec<Term>,
    defined: FxHashSet<Term>,
    clauses: Vec<Vec<Term>>,
}

fn words(answer: &str) -> impl Iterator<Item = &str> {
    answer
        .split(|letter: char| letter.is_whitespace() || "()".contains(letter))
        .filter(|word| !word.is_empty())
}

impl Z3 {
    pub(super) fn start(deadline: Deadline, is_exact: bool) -> Limited<Self> {
        let mut command = Command::new(PROGRAM);
        command
            .args(["-in", "-smt2", MEGABYTES])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut guarded = Guarded::spawn(&mut command).map_err(|error| Limit::Solver(error.to_string()))?;
        let ((input, questions), (answers, lines)) = (unbounded::<String>(), unbounded());
        // With a thread for each pipe, a solver that hangs cannot hold up the deadline.
        if let Some((mut to, from)) = guarded.process.stdin.take().zip(guarded.process.stdout.take()) {
            std::thread::spawn(move || questions.iter().try_for_each(|text| to.write_all(text.as_bytes())));
            std::thread::spawn(move || {
                BufReader::new(from).lines().map_while(Result::ok).try_for_each(|line| answers.send(line))
            });
        }
        let (declared, unknowns, defined, clauses) = Default::default();
        let unsent = format!("(set-option :produce-unsat-cores true)\n{}", smtlib::PRELUDE);
        Ok(Self {
            _process: guarded,
            input,
            lines,
            deadline,
            is_exact,
            unsent,
            declared,
            unknowns,
            defined,
            clauses,
        })
    }

    fn declare(&mut self, terms: &Terms, roots: &[Term]) {
        for term in terms.parts(roots.iter().copied(), &mut self.declared) {
            let node = terms.node(term);
            self.unsent += &smtlib::declaration(terms, term);
            if smtlib::is_unknown(node) {
                self.unknowns.push(term);
            }
        }
    }

    fn ask(&mut self, question: &str) -> Limited<String> {
        // If it has ended, that shows below.
        let _ =
            self.input.send(format!("{}{question}\n(echo \"{END}\")\n", std::mem::take(&mut self.unsent)));
        let mut answer = String::new();
        loop {
            self.deadline.check()?;
            match self.lines.recv_timeout(Duration::from_millis(20)) {
                Ok(line) if line.contains(END) => return Ok(answer),
                Ok(line) if line.starts_with("(error") => return Err(Limit::Solver(line)),
                Ok(line) => answer += &(line + "\n"),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Limit::Solver("it has ended, perhaps for want of memory".into()));
                }
            }
        }
    }

    fn values(&mut self, terms: &Terms) -> Limited<Vec<(Term, Constant)>> {
        let names = Vec::from_iter(self.unknowns.iter().map(|&term| smtlib::name(term))).join(" ");
        let answer = if names.is_empty() { names } else { self.ask(&format!("(get-value ({names}))"))? };
        let mut given = words(&answer).skip(1).step_by(2);
        let read = |&term: &Term| Some((term, smtlib::constant(terms.sort(term), given.next()?)?));
        self.unknowns
            .iter()
            .map(read)
            .collect::<Option<_>>()
            .ok_or_else(|| Limit::Solver("its solution cannot be read".into()))
    }

    fn is_satisfied(&mut self, question: &str) -> Limited<bool> {
        match self.ask(question)?.trim() {
            "sat" => Ok(true),
            "unsat" => Ok(false),
            other => Err(Limit::Solver(format!("it answered `{other}`"))),
        }
    }

    /// The last solution, and the wrong terms that it rests on, oldest first.
    fn solution(&mut self, terms: &Terms, assumptions: &[Term]) -> Limited<(Valuation, Vec<Term>)> {
        let values = self.values(terms)?;
        let mut exact = values
            .iter()
            .copied()
            .filter(|(term, _)| matches!(terms.node(*term), Node::Variable(_)))
            .collect::<Valuation>();
        let mut claimed = Valuation::from_iter(values);
        if !self.is_exact {
            return Ok((claimed, Vec::new()));
        }
        let clauses = assumptions.chunks(1).chain(self.clauses.iter().map(Vec::as_slice));
        let unmet =
            Vec::from_iter(clauses.filter(|clause| !clause.iter().any(|&flag| exact.holds(terms, flag))));
        let roots = unmet
            .iter()
            .filter_map(|clause| clause.iter().copied().find(|&flag| claimed.holds(terms, flag)))
            .collect();
        let mut wrong = wrong_terms(terms, roots, &mut claimed);
        wrong.sort_unstable();
        Ok((if unmet.is_empty() { exact } else { claimed }, wrong))
    }

    /// Holds the operands of wrong terms where they are, gives those terms their right values, and asks again.
    fn repair(
        &mut self,
        terms: &Terms,
        assumptions: &[Term],
        question: &str,
        mut values: Valuation,
        mut wrong: Vec<Term>,
    ) -> Limited<Option<Valuation>> {
        self.unsent += "(push)\n";
        for _ in 0..MOST_REPAIRS {
            for &term in &wrong {
                let Node::Apply(operator, x, y) = terms.node(term) else { continue };
                if terms.parts([x, y], &mut FxHashSet::default()).iter().all(|part| !wrong.contains(part)) {
                    let [one, other] = [x, y].map(|operand| values.of(terms, operand));
                    let held = [(x, one), (y, other), (term, operator.of(one, other))];
                    self.unsent.extend(held.map(|(term, value)| smtlib::holding(term, value)));
                }
            }
            if wrong.is_empty() || !self.is_satisfied(question)? {
                break;
            }
            (values, wrong) = self.solution(terms, assumptions)?;
        }
        self.unsent += "(pop)\n";
        Ok(wrong.is_empty().then_some(values))
    }
}

/// The costly terms that the truth of `roots` rests on, and whose values do not follow from their operands'.
fn wrong_terms(terms: &Terms, roots: Vec<Term>, claimed: &mut Valuation) -> Vec<Term> {
    let (mut waiting, mut seen, mut wrong) = (roots, FxHashSet::default(), Vec::new());
    while let Some(term) = waiting.pop().map(Term::plain) {
        match terms.node(term) {
            _ if !seen.insert(term) => {}
            Node::And(one, other) if !claimed.holds(terms, term) => {
                waiting.push(if claimed.holds(terms, one) { other } else { one })
            }
            Node::If(test, one, other) => {
                waiting.extend([test, if claimed.holds(terms, test) { one } else { other }])
            }
            node => {
                if let Node::Apply(operator, x, y) = node
                    && operator.of(claimed.of(terms, x), claimed.of(terms, y)) != claimed.of(terms, term)
                {
                    wrong.push(term);
                }
                waiting.extend(node.operands());
            }
        }
    }
    wrong
}

impl Solver for Z3 {
    fn require(&mut self, terms: &Terms, clause: &[Term]) {
        self.declare(terms, clause);
        self.unsent += &format!(
            "(assert (or false {}))\n",
            Vec::from_iter(clause.iter().map(|&flag| smtlib::name(flag))).join(" ")
        );
        self.clauses.push(clause.into());
    }

    fn check(&mut self, terms: &Terms, assumptions: &[Term], wanted: &[Term]) -> Limited<Answer> {
        self.declare(terms, &[assumptions, wanted].concat());
        let question = format!(
            "(check-sat-assuming ({}))",
            Vec::from_iter(assumptions.iter().map(|&flag| smtlib::name(flag))).join(" ")
        );
        loop {
            if !self.is_satisfied(&question)? {
                let core = self.ask("(get-unsat-core)")?;
                let names = FxHashSet::from_iter(words(&core));
                let needed = assumptions.iter().filter(|flag| names.contains(&*smtlib::name(flag.plain())));
                return Ok(Answer::Impossible(needed.copied().collect()));
            }
            let (values, wrong) = self.solution(terms, assumptions)?;
            if wrong.is_empty() {
                return Ok(Answer::Satisfied(values));
            }
            if let Some(repaired) =
                self.repair(terms, assumptions, &question, values.clone(), wrong.clone())?
            {
                return Ok(Answer::Satisfied(repaired));
            }
            let is_sum = |term: &Term| {
                matches!(terms.node(*term), Node::Apply(Operator::FloatAdd | Operator::FloatSubtract, ..))
            };
            let (sums, others): (Vec<Term>, Vec<Term>) = wrong.into_iter().partition(is_sum);
            let defined =
                |term: Term| Some((term, smtlib::definition(&smtlib::name(term), terms.node(term))?));
            // Each costs seconds, and often one settles it.
            let Some((term, definition)) =
                sums.into_iter().chain(others).filter(|term| !self.defined.contains(term)).find_map(defined)
            else {
                // It rests on a function such as `sin`, of which z3 knows too little.
                return Ok(Answer::Satisfied(values));
            };
            self.defined.insert(term);
            self.unsent += &format!("(assert {definition})\n");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logic::Operator::*;

    #[test]
    fn z3_gives_each_operator_the_meaning_that_it_has_for_constants() {
        if !has_z3() {
            return eprintln!("skipped: z3 is not installed");
        }
        let wholes = [0, 1, -1, -7, 2, 63, -64, 64, (1 << 53) + 1, i64::MAX, i64::MIN].map(Constant::Int);
        let floats = [
            0.0,
            -0.0,
            0.1,
            0.5,
            0.5_f64.next_down(),
            0.5_f64.next_down().next_down(),
            1.0,
            -2.5,
            -3.0,
            f64::NEG_INFINITY,
            3.0,
            5e-324,
            2.0_f64.powi(63),
            -1e19,
            f64::MAX,
            f64::INFINITY,
            f64::NAN,
        ]
        .map(Constant::of_float);
        let of_wholes = [
            Equal,
            Less,
            Add,
            Subtract,
            Multiply,
            Divide,
            Remainder,
            AddOverflows,
            SubtractOverflows,
            MultiplyOverflows,
            BitsAnd,
            BitsOr,
            BitsXor,
            ShiftRight,
            ToFloat,
        ];
        let of_floats = [
            ToInt,
            FloatEqual,
            FloatLess,
            FloatAtMost,
            IsNan,
            AreApart,
            AreClose,
            FloatAdd,
            FloatSubtract,
            FloatMultiply,
            FloatDivide,
            Negate,
        ];
        let of_floats = Vec::from_iter(
            of_floats
                .into_iter()
                .chain(["fabs", "sqrt", "floor", "ceil", "round", "trunc", "sin", "atan", "exp"].map(Math)),
        );
        let (mut terms, mut z3) = (
            Terms::default(),
            Z3::start(Deadline::after(Duration::from_secs(600), &Default::default()), true).unwrap(),
        );
        let mut compare = |operator: Operator, x: Constant, y: Constant| {
            let [x_term, y_term] = [x, y].map(|constant| terms.constant(constant));
            z3.declare(&terms, &[x_term, y_term]);
            let (node, right) = (Node::Apply(operator, x_term, y_term), operator.of(x, y));
            // Negating a NaN gives another one.
            let own = smtlib::literal(if operator == Negate {
                Constant::Float(x.float().to_bits() ^ 1 << 63)
            } else {
                right
            });
            let known = [smtlib::definition(&own, node), smtlib::outline(&own, node)]
                .map(|known| known.unwrap_or("true".into()));
            let question = format!("(simplify (and {}))", known.join(" "));
            assert_eq!(z3.ask(&question).unwrap().trim(), "true", "{operator:?} of {x:?} and {y:?}");
        };
        for (operators, numbers) in [(&of_wholes[..], &wholes[..]), (&of_floats, &floats)] {
            operators.iter().for_each(|&operator| {
                numbers.iter().for_each(|&x| numbers.iter().for_each(|&y| compare(operator, x, y)))
            });
        }
    }
}
