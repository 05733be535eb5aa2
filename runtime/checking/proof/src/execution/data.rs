//! Values of the types of the intermediate form.

use arbitree_ir::{Case, Form, Type};

use super::{Executor, SKIPPED};
use crate::logic::{FALSE, Sort, Value};

/// What a flag or a number within a value can be.
#[derive(Clone)]
pub(super) enum Domain {
    Flag,
    /// In rising order.
    Wholes(Vec<i64>),
    /// From the lowest to the highest, if those are known.
    Int(Option<[i64; 2]>),
    Float(Option<[f64; 2]>),
}

impl Domain {
    pub(super) fn up_to(highest: usize) -> Self {
        Self::Wholes((0..=highest as i64).collect())
    }

    /// Strings that the graph does not name have the numbers after those that it does.
    pub(super) const TEXT: Self = Self::Int(Some([0, i64::MAX]));
}

/// The cases of a type that has several, each with the case under which it is stored.
pub(super) fn cases_of(holds: &Type) -> Option<Vec<(Case, Type)>> {
    match holds.form() {
        Some(Form::Optional(inner)) => Some(vec![(Case::Unit, Type::Nothing), (Case::Record, inner.clone())]),
        Some(Form::Either(cases)) => Some(cases.clone()),
        _ => (*holds == Type::Value).then(|| Case::SCALARS.map(|case| (case, Type::scalar(case))).into()),
    }
}

impl Executor<'_> {
    pub(super) fn zero(&mut self, holds: &Type) -> Value {
        if let Some(cases) = cases_of(holds) {
            let payload = self.zero(&cases[0].1);
            return self.wrapped(cases[0].0, payload);
        }
        match (holds, holds.form()) {
            (_, Some(Form::Record(members))) => {
                members.iter().map(|member| self.zero(&member.holds)).collect()
            }
            (_, Some(_)) => Value::from_iter([self.terms.whole(0), Value::from_iter([])]),
            (Type::Bool, _) => Value::Flag(FALSE),
            (Type::Float, _) => Value::number(self.terms.float(0.0)),
            (Type::Next | Type::Step, _) => {
                Value::from_iter([Value::Flag(FALSE), self.terms.whole(0), self.terms.whole(SKIPPED)])
            }
            (Type::Unit | Type::Nothing | Type::Result(_), _) => Value::Nothing,
            _ => self.terms.whole(0),
        }
    }

    /// After an error, a script may read a part that was never given a value.
    pub(super) fn or_zero(&mut self, value: Value, holds: &Type) -> Value {
        if value == Value::Nothing { self.zero(holds) } else { value }
    }

    /// A value as a key without a type holds it. One with parts matches nothing, and is no number.
    pub(super) fn dynamic(&mut self, holds: &Type, value: Value) -> Value {
        match Case::SCALARS.into_iter().find(|case| case.has_payload() && Type::scalar(*case) == *holds) {
            Some(case) => self.wrapped(case, value),
            None if *holds == Type::Value => value,
            None => self.build(&Type::Value, &mut Self::input),
        }
    }

    /// Anything of its domain.
    pub(super) fn input(&mut self, domain: Domain) -> Value {
        let (sort, range) = match domain {
            Domain::Flag => return self.any_flag(),
            Domain::Wholes(wholes) => return self.terms.any_of(wholes),
            Domain::Int(range) => (Sort::Int, range.map(|ends| ends.map(|end| self.terms.int(end)))),
            Domain::Float(range) => (Sort::Float, range.map(|ends| ends.map(|end| self.terms.float(end)))),
        };
        Value::number(self.terms.variable(sort, range))
    }

    /// A value of the type, with what `make` gives for each flag and number in it.
    pub(super) fn build(&mut self, holds: &Type, make: &mut dyn FnMut(&mut Self, Domain) -> Value) -> Value {
        if let Some(cases) = cases_of(holds) {
            let union = Value::from_iter([make(
                self,
                Domain::Wholes(cases.iter().map(|(case, _)| *case as i64).collect()),
            )]);
            return cases.iter().fold(union, |union, (case, inner)| {
                union.with_part(1 + *case as usize, self.build(inner, make))
            });
        }
        let domain = match (holds, holds.form()) {
            (_, Some(Form::Record(members))) => {
                return members.iter().map(|member| self.build(&member.holds, make)).collect();
            }
            (_, Some(Form::List(item, room))) => {
                return Value::from_iter([
                    make(self, Domain::up_to(*room)),
                    (0..*room).map(|_| self.build(item, make)).collect(),
                ]);
            }
            (Type::Bool, _) => Domain::Flag,
            (Type::Int, _) => Domain::Int(None),
            (Type::Float, _) => Domain::Float(None),
            (Type::Text, _) => Domain::TEXT,
            (Type::Choice, _) => Domain::up_to(self.texts.len() - 1),
            (Type::Status, _) => Domain::up_to(3),
            (Type::Nothing, _) => return Value::Nothing,
            _ => unreachable!("nothing lasting is a {holds:?}"),
        };
        make(self, domain)
    }
}
