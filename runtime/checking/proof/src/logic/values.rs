//! The values of a program that runs on all inputs at once.
//!
//! A number is a list of alternatives, each with its condition. So a status or a node stays a constant, and the
//! same sum of the same inputs is the same term, by whichever way the program has come to it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::operator::{Constant, Operator};
use super::terms::{FALSE, Sort, TRUE, Term, Terms};
use super::valuation::Valuation;

/// Past these, alternatives are folded into one term.
const MOST_PAIRS: usize = 256;
const MOST_PAIRS_OF_CONSTANTS: usize = 4_096;
const MOST_LASTING: usize = 2;

/// Terms with their conditions, of which one holds. They are sorted by the term.
type Alternatives = Rc<[(Term, Term)]>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Value {
    /// It carries no information, or it is never read.
    #[default]
    Nothing,
    Flag(Term),
    Number(Alternatives),
    /// A position in the list of commands.
    Position(Alternatives),
    Parts(Rc<[Value]>),
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(parts: I) -> Self {
        Self::Parts(parts.into_iter().collect())
    }
}

impl Value {
    pub(crate) fn number(term: Term) -> Self {
        Self::Number([(term, TRUE)].into())
    }

    pub(crate) fn flag(&self) -> Term {
        if let Self::Flag(flag) = self { *flag } else { FALSE }
    }

    pub(crate) fn alternatives(&self) -> &[(Term, Term)] {
        if let Self::Number(all) | Self::Position(all) = self { all } else { &[] }
    }

    pub(crate) fn parts(&self) -> &[Self] {
        if let Self::Parts(parts) = self { parts } else { &[] }
    }

    pub(crate) fn part(&self, index: usize) -> Self {
        self.parts().get(index).cloned().unwrap_or_default()
    }

    pub(crate) fn with_part(&self, index: usize, part: Self) -> Self {
        let mut parts = self.parts().to_vec();
        parts.resize(parts.len().max(index + 1), Self::Nothing);
        parts[index] = part;
        Self::Parts(parts.into())
    }

    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Parts(one), Self::Parts(other)) => Rc::ptr_eq(one, other),
            _ => self == other,
        }
    }

    /// Of a flag or a number.
    pub(crate) fn under(&self, terms: &Terms, values: &mut Valuation) -> Constant {
        let taken = self.alternatives().iter().find(|(_, condition)| values.holds(terms, *condition));
        values.of(terms, taken.map_or(self.flag(), |(term, _)| *term))
    }
}

impl Terms {
    pub(crate) fn whole(&mut self, whole: i64) -> Value {
        Value::number(self.int(whole))
    }

    /// The whole numbers that it may be, with their conditions.
    pub(crate) fn wholes(&self, number: &Value) -> Vec<(i64, Term)> {
        let known = |&(term, condition): &(Term, Term)| Some((self.as_constant(term)?.int(), condition));
        number.alternatives().iter().filter_map(known).collect()
    }

    pub(crate) fn is(&mut self, number: &Value, whole: i64) -> Term {
        let whole = self.whole(whole);
        self.operate(Operator::Equal, number, &whole).flag()
    }

    pub(crate) fn is_below(&mut self, one: &Value, other: &Value) -> Term {
        self.operate(Operator::Less, one, other).flag()
    }

    /// One term for a flag or a number.
    pub(crate) fn folded(&mut self, value: &Value) -> Term {
        let Some((&(last, _), others)) = value.alternatives().split_last() else { return value.flag() };
        others.iter().fold(last, |rest, &(term, condition)| self.choose(condition, term, rest))
    }

    /// A part that is not in use may have no alternative that holds. It gets the one that [`Self::folded`] gives it.
    pub(crate) fn total(&mut self, value: &Value) -> Value {
        let Value::Number(all) = value else { return value.clone() };
        let Some((&(last, _), others)) = all.split_last() else { return value.clone() };
        let is_other = self.any(others.iter().map(|(_, condition)| *condition));
        Value::Number(others.iter().copied().chain([(last, !is_other)]).collect())
    }

    /// A value from terms with conditions that exclude each other.
    pub(crate) fn gather(&mut self, alternatives: Vec<(Term, Term)>) -> Value {
        if alternatives.first().is_some_and(|(term, _)| self.sort(*term) == Sort::Flag) {
            let each =
                Vec::from_iter(alternatives.iter().map(|&(flag, condition)| self.and(flag, condition)));
            let are_same = alternatives.iter().all(|(flag, _)| *flag == alternatives[0].0);
            return Value::Flag(if are_same { alternatives[0].0 } else { self.any(each) });
        }
        let mut by_term = BTreeMap::new();
        for (term, condition) in alternatives.into_iter().filter(|(_, condition)| *condition != FALSE) {
            let so_far = by_term.entry(term).or_insert(FALSE);
            *so_far = self.or(*so_far, condition);
        }
        match by_term.first_key_value() {
            None => Value::Nothing,
            Some((&only, _)) if by_term.len() == 1 => Value::number(only),
            Some(_) => Value::Number(by_term.into_iter().collect()),
        }
    }

    pub(crate) fn select(&mut self, test: Term, one: &Value, other: &Value) -> Value {
        match test {
            TRUE => one.clone(),
            FALSE => other.clone(),
            _ => self.merge(&[(test, one), (!test, other)]),
        }
    }

    /// Selects a value that is changed again and again, whose alternatives would otherwise multiply.
    pub(crate) fn overwrite(&mut self, test: Term, new: &Value, old: &Value) -> Value {
        let value = self.select(test, new, old);
        if value.is_same(old) { value } else { self.compact(&value) }
    }

    fn compact(&mut self, value: &Value) -> Value {
        let (mut constants, others): (Vec<_>, Vec<_>) =
            value.alternatives().iter().partition(|(term, _)| self.as_constant(*term).is_some());
        match value {
            Value::Parts(parts) => parts.iter().map(|part| self.compact(part)).collect(),
            _ if others.len() > MOST_LASTING => {
                let condition = self.any(others.iter().map(|(_, condition)| *condition));
                constants.push((self.folded(&Value::Number(others.into())), condition));
                self.gather(constants)
            }
            _ => value.clone(),
        }
    }

    /// The value of whichever way is taken. Their conditions exclude each other.
    pub(crate) fn merge(&mut self, ways: &[(Term, &Value)]) -> Value {
        let ways =
            Vec::from_iter(ways.iter().copied().filter(|way| way.0 != FALSE && *way.1 != Value::Nothing));
        let Some(&(_, first)) = ways.first() else { return Value::Nothing };
        match (first, &ways[..]) {
            _ if ways.iter().all(|(_, value)| value.is_same(first)) => first.clone(),
            (Value::Flag(one), &[(test, _), (opposite, other)]) if opposite == !test => {
                Value::Flag(self.choose(test, *one, other.flag()))
            }
            (Value::Flag(_), _) => {
                self.gather(ways.iter().map(|(condition, value)| (value.flag(), *condition)).collect())
            }
            (Value::Parts(_), _) => {
                let count = ways.iter().map(|(_, value)| value.parts().len()).max().unwrap_or(0);
                let at = |index: usize| {
                    Vec::from_iter(
                        ways.iter()
                            .filter_map(|(condition, value)| Some((*condition, value.parts().get(index)?))),
                    )
                };
                (0..count).map(|index| self.merge(&at(index))).collect()
            }
            _ => {
                let all = ways
                    .iter()
                    .flat_map(|(way, value)| value.alternatives().iter().map(move |each| (*way, each)));
                let all = all.map(|(way, &(term, condition))| (term, self.and(way, condition))).collect();
                match (first, self.gather(all)) {
                    (Value::Position(_), Value::Number(all)) => Value::Position(all),
                    (_, number) => number,
                }
            }
        }
    }

    /// Applies `operation` to each pair of alternatives.
    pub(crate) fn lift(
        &mut self,
        one: &Value,
        other: &Value,
        operation: impl Fn(&mut Self, Term, Term) -> Term,
    ) -> Value {
        let (mut xs, mut ys) = (one.alternatives().to_vec(), other.alternatives().to_vec());
        let are_constants = xs.iter().chain(&ys).all(|(term, _)| self.as_constant(*term).is_some());
        if xs.len() * ys.len() > if are_constants { MOST_PAIRS_OF_CONSTANTS } else { MOST_PAIRS } {
            (xs, ys) = (vec![(self.folded(one), TRUE)], vec![(self.folded(other), TRUE)]);
        }
        let (mut results, are_one) = (Vec::new(), one == other);
        for (x, condition) in xs {
            // A value has one alternative at a time, also where it is both operands.
            for &(y, other_condition) in ys.iter().filter(|(y, _)| !are_one || *y == x) {
                let result = operation(self, x, y);
                results.push((
                    result,
                    if result == FALSE { TRUE } else { self.and(condition, other_condition) },
                ));
            }
        }
        self.gather(results)
    }

    pub(crate) fn operate(&mut self, operator: Operator, one: &Value, other: &Value) -> Value {
        self.lift(one, other, |terms, x, y| terms.apply(operator, x, y))
    }

    /// Whether two values of one type are the same. For floats it may say no where they are.
    pub(crate) fn are_same(&mut self, one: &Value, other: &Value) -> Term {
        match (one, other) {
            (Value::Flag(one), Value::Flag(other)) => self.choose(*one, *other, !*other),
            (Value::Parts(one), Value::Parts(other)) => {
                let each = Vec::from_iter(
                    one.iter().zip(other.iter()).map(|(one, other)| self.are_same(one, other)),
                );
                self.all(each)
            }
            (Value::Number(_), Value::Number(_)) => {
                let is_same = |terms: &mut Self, x, y| {
                    if terms.sort(x) == Sort::Int {
                        terms.apply(Operator::Equal, x, y)
                    } else {
                        (x == y).into()
                    }
                };
                self.lift(one, other, is_same).flag()
            }
            // One of them is a part that is not in use.
            _ => TRUE,
        }
    }

    /// One of `count` conditions, of which exactly one holds, and the new flags that say which.
    /// The condition at some place is that just the flags before that place hold.
    pub(crate) fn one_of(&mut self, count: usize) -> (Vec<Term>, Vec<Term>) {
        let (flags, mut is_later) = (Vec::from_iter((1..count).map(|_| self.flag())), TRUE);
        let condition = |&flag: &Term| {
            let here = self.and(is_later, !flag);
            is_later = self.and(is_later, flag);
            here
        };
        let conditions = flags.iter().chain([&FALSE]).map(condition).collect();
        (conditions, flags)
    }

    /// Any one of these whole numbers.
    pub(crate) fn any_of(&mut self, wholes: impl IntoIterator<Item = i64>) -> Value {
        let wholes = Vec::from_iter(wholes.into_iter().map(|whole| self.int(whole)));
        let (conditions, _) = self.one_of(wholes.len());
        self.gather(wholes.into_iter().zip(conditions).collect())
    }
}
