//! Terms, each of which is stored once, and simplified as it is made.

use std::ops::Not;

use rustc_hash::{FxHashMap, FxHashSet};

use super::operator::{Constant, Operator};

/// Its lowest bit negates a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Term(u32);

pub(crate) const TRUE: Term = Term(0);
pub(crate) const FALSE: Term = Term(1);

impl Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<bool> for Term {
    fn from(flag: bool) -> Self {
        if flag { TRUE } else { FALSE }
    }
}

impl Term {
    pub(crate) fn index(self) -> usize {
        self.0 as usize >> 1
    }

    pub(crate) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub(crate) fn plain(self) -> Self {
        Self(self.0 & !1)
    }

    pub(crate) fn negated_if(self, negates: bool) -> Self {
        Self(self.0 ^ u32::from(negates))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Flag,
    Int,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Constant(Constant),
    /// With its lowest and its highest value, if it has such.
    Variable(Option<[Term; 2]>),
    And(Term, Term),
    /// Of numbers only.
    If(Term, Term, Term),
    Apply(Operator, Term, Term),
}

impl Node {
    pub(crate) fn operands(self) -> impl Iterator<Item = Term> {
        let (all, count) = match self {
            Self::Constant(_) | Self::Variable(_) => ([TRUE; 3], 0),
            Self::And(one, other) | Self::Apply(_, one, other) => ([one, other, TRUE], 2),
            Self::If(test, one, other) => ([test, one, other], 3),
        };
        all.into_iter().take(count)
    }
}

#[derive(Clone)]
pub(crate) struct Terms {
    nodes: Vec<(Node, Sort)>,
    known: FxHashMap<Node, Term>,
}

impl Default for Terms {
    fn default() -> Self {
        Self { nodes: vec![(Node::Constant(Constant::Flag(true)), Sort::Flag)], known: FxHashMap::default() }
    }
}

impl Terms {
    /// Past this size, memory runs short, and no solver would finish.
    pub(crate) fn is_full(&self) -> bool {
        self.nodes.len() > 2_000_000
    }

    /// That of the term without its negation.
    pub(crate) fn node(&self, term: Term) -> Node {
        self.nodes[term.index()].0
    }

    pub(crate) fn sort(&self, term: Term) -> Sort {
        self.nodes[term.index()].1
    }

    fn add(&mut self, node: Node, sort: Sort) -> Term {
        *self.known.entry(node).or_insert_with(|| {
            self.nodes.push((node, sort));
            Term((self.nodes.len() as u32 - 1) << 1)
        })
    }

    pub(crate) fn constant(&mut self, constant: Constant) -> Term {
        match constant {
            Constant::Flag(flag) => flag.into(),
            Constant::Int(_) => self.add(Node::Constant(constant), Sort::Int),
            Constant::Float(_) => self.add(Node::Constant(constant), Sort::Float),
        }
    }

    pub(crate) fn int(&mut self, whole: i64) -> Term {
        self.constant(Constant::Int(whole))
    }

    pub(crate) fn float(&mut self, number: f64) -> Term {
        self.constant(Constant::of_float(number))
    }

    pub(crate) fn as_constant(&self, term: Term) -> Option<Constant> {
        match self.node(term) {
            _ if term == FALSE => Some(Constant::Flag(false)),
            Node::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    pub(crate) fn variable(&mut self, sort: Sort, range: Option<[Term; 2]>) -> Term {
        self.nodes.push((Node::Variable(range), sort));
        Term((self.nodes.len() as u32 - 1) << 1)
    }

    pub(crate) fn flag(&mut self) -> Term {
        self.variable(Sort::Flag, None)
    }

    pub(crate) fn and(&mut self, one: Term, other: Term) -> Term {
        let (one, other) = (one.min(other), one.max(other));
        if one == TRUE || one == other {
            return other;
        }
        if one == FALSE || one == !other {
            return FALSE;
        }
        if let Node::And(a, b) = self.node(other) {
            match other.is_negated() {
                false if one == a || one == b => return other,
                false if one == !a || one == !b => return FALSE,
                true if one == !a || one == !b => return one,
                true if one == a => return self.and(one, !b),
                true if one == b => return self.and(one, !a),
                // Two ways that have parted at one test come together again.
                true if one.is_negated()
                    && let Node::And(c, d) = self.node(one) =>
                {
                    let pairs = [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)];
                    if let Some((shared, ..)) = pairs.into_iter().find(|&(a, b, c, d)| a == c && b == !d) {
                        return !shared;
                    }
                }
                _ => {}
            }
        }
        self.add(Node::And(one, other), Sort::Flag)
    }

    pub(crate) fn or(&mut self, one: Term, other: Term) -> Term {
        !self.and(!one, !other)
    }

    pub(crate) fn all(&mut self, flags: impl IntoIterator<Item = Term>) -> Term {
        flags.into_iter().fold(TRUE, |all, flag| self.and(all, flag))
    }

    pub(crate) fn any(&mut self, flags: impl IntoIterator<Item = Term>) -> Term {
        flags.into_iter().fold(FALSE, |any, flag| self.or(any, flag))
    }

    pub(crate) fn choose(&mut self, test: Term, one: Term, other: Term) -> Term {
        match test {
            TRUE => one,
            _ if test == FALSE || one == other => other,
            _ if self.sort(one) != Sort::Flag => self.add(Node::If(test, one, other), self.sort(one)),
            _ if one == TRUE => self.or(test, other),
            _ if other == TRUE => self.or(!test, one),
            _ => {
                let sides = [self.and(test, one), self.and(!test, other)];
                self.any(sides)
            }
        }
    }

    /// The lowest and the highest value of a number that is never NaN, if they are known.
    pub(crate) fn range(&self, term: Term) -> Option<[Constant; 2]> {
        match self.node(term) {
            Node::Constant(constant) => (!constant.float().is_nan()).then_some([constant; 2]),
            Node::Variable(Some([low, high])) => Some([self.as_constant(low)?, self.as_constant(high)?]),
            _ => None,
        }
    }

    /// The answer of a comparison that the ranges of its operands settle.
    fn settled(&self, operator: Operator, one: Term, other: Term) -> Option<bool> {
        let is_nan = |term| self.as_constant(term).is_some_and(|constant| constant.float().is_nan());
        let holds = |operator: Operator, x, y| operator.of(x, y).is_true();
        match operator {
            Operator::Equal | Operator::Less if one == other => return Some(operator == Operator::Equal),
            Operator::FloatLess | Operator::FloatAtMost | Operator::FloatEqual
                if is_nan(one) || is_nan(other) =>
            {
                return Some(false);
            }
            _ => {}
        }
        let ([low, high], [other_low, other_high]) = (self.range(one)?, self.range(other)?);
        match operator {
            Operator::IsNan => Some(false),
            Operator::Equal => {
                (high.int() < other_low.int() || other_high.int() < low.int()).then_some(false)
            }
            Operator::Less | Operator::FloatLess | Operator::FloatAtMost => {
                let (always, ever) = (holds(operator, high, other_low), holds(operator, low, other_high));
                (always == ever).then_some(always)
            }
            _ => None,
        }
    }

    /// A comparison with a constant in terms of `x < c` for whole numbers, and of `x <= c` for floats. What NaN
    /// does to it is said apart. So a solver that only knows flags can tell much of it.
    fn in_plain_form(&mut self, operator: Operator, one: Term, other: Term) -> Option<Term> {
        use Operator::{Equal, FloatAtMost, FloatLess, IsNan, Less};
        Some(match (operator, self.as_constant(one), self.as_constant(other)) {
            (Equal, Some(_), _) => self.in_plain_form(Equal, other, one)?,
            (Equal, _, Some(_)) => {
                let sides = [self.apply(Less, one, other), self.apply(Less, other, one)];
                !self.any(sides)
            }
            (Less, Some(Constant::Int(i64::MAX)), _) | (Less, _, Some(Constant::Int(i64::MIN))) => FALSE,
            (Less, Some(bound), _) => {
                let above = self.int(bound.int() + 1);
                !self.apply(Less, other, above)
            }
            (FloatLess, _, Some(bound)) if bound.float() == f64::NEG_INFINITY => FALSE,
            (FloatLess, _, Some(bound)) => {
                let below = self.float(bound.float().next_down());
                self.apply(FloatAtMost, one, below)
            }
            (FloatLess | FloatAtMost, Some(_), _) => {
                let others = [
                    self.apply(if operator == FloatLess { FloatAtMost } else { FloatLess }, other, one),
                    self.unary(IsNan, other),
                ];
                !self.any(others)
            }
            (FloatLess | FloatAtMost, ..) => {
                let parts = [
                    self.add(Node::Apply(operator, one, other), Sort::Flag),
                    !self.unary(IsNan, one),
                    !self.unary(IsNan, other),
                ];
                self.all(parts)
            }
            _ => return None,
        })
    }

    pub(crate) fn apply(&mut self, operator: Operator, one: Term, other: Term) -> Term {
        let (one, other) = if operator.commutes() { (one.max(other), one.min(other)) } else { (one, other) };
        let (x, y) = (self.as_constant(one), self.as_constant(other));
        if let Some((x, y)) = x.zip(y) {
            return self.constant(operator.of(x, y));
        }
        let unity = Some(Constant::of_float(1.0));
        match operator {
            Operator::FloatMultiply | Operator::FloatDivide if y == unity => one,
            Operator::FloatMultiply if x == unity => other,
            Operator::FloatDivide
                if let Some(divisor) = y
                    .map(Constant::float)
                    .filter(|y| y.to_bits() << 12 == 0 && y.is_normal() && y.recip().is_normal()) =>
            {
                // For a power of two, this is exact.
                let factor = self.float(divisor.recip());
                self.apply(Operator::FloatMultiply, one, factor)
            }
            _ if let Some(answer) = self.settled(operator, one, other) => answer.into(),
            _ if let Some(simpler) = self.without_arithmetic(operator, one, other) => simpler,
            _ if let Some(plain) = self.in_plain_form(operator, one, other) => plain,
            _ => self.add(Node::Apply(operator, one, other), operator.result()),
        }
    }

    pub(crate) fn unary(&mut self, operator: Operator, operand: Term) -> Term {
        self.apply(operator, operand, operand)
    }

    /// The term with other terms for its variables. One that `replaced` lacks gets a new variable there.
    pub(crate) fn substitute(&mut self, term: Term, replaced: &mut FxHashMap<Term, Term>) -> Term {
        let plain = term.plain();
        let new = match (replaced.get(&plain), self.node(plain)) {
            (Some(&known), _) => return known.negated_if(term.is_negated()),
            (_, Node::Constant(_)) => return term,
            (_, Node::Variable(range)) => self.variable(self.sort(plain), range),
            (_, Node::And(one, other)) => match self.substitute(one, replaced) {
                FALSE => FALSE,
                one => {
                    let other = self.substitute(other, replaced);
                    self.and(one, other)
                }
            },
            (_, Node::If(test, one, other)) => {
                let [test, one, other] = [test, one, other].map(|part| self.substitute(part, replaced));
                self.choose(test, one, other)
            }
            (_, Node::Apply(operator, one, other)) => {
                let [one, other] = [one, other].map(|part| self.substitute(part, replaced));
                self.apply(operator, one, other)
            }
        };
        replaced.insert(plain, new);
        new.negated_if(term.is_negated())
    }

    /// The terms that are not in `seen`, of those that `roots` are made of. They are added to it.
    pub(crate) fn parts(
        &self,
        roots: impl IntoIterator<Item = Term>,
        seen: &mut FxHashSet<Term>,
    ) -> Vec<Term> {
        let (mut waiting, mut found) = (Vec::from_iter(roots), Vec::new());
        while let Some(term) = waiting.pop().map(Term::plain) {
            if seen.insert(term) {
                found.push(term);
                waiting.extend(self.node(term).operands());
            }
        }
        // Each term is younger than its operands.
        found.sort_unstable();
        found
    }
}
