//! The observation and the answers of queries: anything that fits the interface.

use arbitree_agent::types::{Bounds, Field, Type as Declared};
use arbitree_agent::{Text, Value as Plain};
use arbitree_graph::JsonMap;
use arbitree_ir::{Case, Definitions, Form, Type};
use arbitree_run::overlay::key_of_query;
use arbitree_testing::written;
use indexmap::IndexSet;

use super::Executor;
use super::data::{Domain, cases_of};
use crate::logic::{Term, Terms, Valuation, Value};

/// A query is known to answer as it has before to the same arguments, for this many calls back.
const CALLS_COMPARED: usize = 12;

struct Call {
    query: usize,
    is_made: Term,
    arguments: Value,
    answer: Value,
}

#[derive(Default)]
pub(crate) struct Observation {
    pub(super) world: Value,
    calls: Vec<Call>,
    /// Whether it has a list without a bound.
    pub(crate) has_open_list: bool,
}

fn field_type(fields: &[Field], name: &str) -> Declared {
    fields.iter().find(|field| &*field.name == name).map_or(Declared::Unit, |field| field.holds.clone())
}

impl Executor<'_> {
    /// Any value of the declared type, in its layout.
    pub(super) fn observed(&mut self, declared: &Declared, holds: &Type) -> Value {
        let all = declared.alternatives();
        if let Some(cases) = cases_of(holds) {
            let union = Value::from_iter([self.terms.any_of(cases.iter().map(|(case, _)| *case as i64))]);
            return cases.iter().fold(union, |union, (case, inner)| {
                union.with_part(1 + *case as usize, self.observed(declared, inner))
            });
        }
        let bounds = Vec::from_iter(all.iter().filter_map(|each| match (each, holds) {
            // In a union with `int`, a whole number that only fits the `float` stays a whole number.
            (Declared::Int(bounds), Type::Int) | (Declared::Float(bounds), Type::Float | Type::Int) => {
                Some(*bounds)
            }
            _ => None,
        }));
        let hull = |one: Bounds, other: Bounds| Some([one?[0].min(other?[0]), one?[1].max(other?[1])]);
        let bounds = bounds.into_iter().reduce(hull).flatten().filter(|[low, high]| low <= high);
        let domain = match (holds, holds.form()) {
            (_, Some(Form::Record(members))) => {
                let member = |member: &arbitree_ir::Member| {
                    let of = |each: &Declared| {
                        if let Declared::Record(record) = each {
                            Some(field_type(&record.fields, &member.key))
                        } else {
                            None
                        }
                    };
                    self.observed(&Declared::either(all.iter().filter_map(of)), &member.holds)
                };
                return members.iter().map(member).collect();
            }
            (_, Some(Form::List(item, room))) => {
                let lists = || {
                    all.iter().filter_map(|each| {
                        if let Declared::List(item, most) = each { Some((item, *most)) } else { None }
                    })
                };
                let most = lists().map(|(_, most)| most.unwrap_or(*room)).max().unwrap_or(*room).min(*room);
                let (length, declared) = (
                    self.input(Domain::up_to(most)),
                    Declared::either(lists().map(|(item, _)| Declared::clone(item))),
                );
                self.observation.has_open_list |= lists().any(|(_, most)| most.is_none());
                return Value::from_iter([
                    length,
                    (0..most).map(|_| self.observed(&declared, item)).collect(),
                ]);
            }
            (Type::Choice, _) => {
                let choices = all.iter().flat_map(|each| {
                    if let Declared::Choice(choice) = each { &choice.values[..] } else { &[] }
                });
                Domain::Wholes(choices.map(|choice| self.text(choice)).collect())
            }
            // Past 2^53, several whole numbers pass for the end of a range.
            (Type::Int, _) => {
                let end = |end: f64, far: i64| if end.abs() < 2.0_f64.powi(53) { end as i64 } else { far };
                Domain::Int(
                    bounds
                        .map(|[low, high]| [end(low.ceil(), i64::MIN), end(high.floor(), i64::MAX)])
                        .filter(|[low, high]| low <= high),
                )
            }
            (Type::Float, _) => Domain::Float(bounds),
            _ => return self.build(holds, &mut Self::input),
        };
        self.input(domain)
    }

    pub(super) fn query(&mut self, index: usize, arguments: Vec<Value>) -> Value {
        let (query, arguments) = (&self.definitions.queries[index], Value::from_iter(arguments));
        let is_it = |declared: &&arbitree_agent::types::QueryType| {
            declared.result.name == query.key && declared.arguments.len() == query.arguments.len()
        };
        let declared = self
            .setting
            .interface
            .queries
            .iter()
            .find(is_it)
            .map(|declared| declared.result.holds.clone())
            .unwrap_or_default();
        let earlier = Vec::from_iter(
            self.observation
                .calls
                .iter()
                .filter(|call| call.query == index)
                .map(|call| (call.arguments.clone(), call.answer.clone())),
        );
        let answer = earlier.iter().find(|(known, _)| *known == arguments).map_or_else(
            || {
                let new = self.observed(&declared, &query.result);
                earlier.iter().rev().take(CALLS_COMPARED).fold(new, |otherwise, (known, answer)| {
                    let are_same = self.terms.are_same(known, &arguments);
                    self.terms.select(are_same, answer, &otherwise)
                })
            },
            |(_, answer)| answer.clone(),
        );
        let is_made = self.here();
        self.observation.calls.push(Call { query: index, is_made, arguments, answer: answer.clone() });
        answer
    }
}

/// Reads values out of a solution.
pub(super) struct Reader<'a> {
    pub(super) terms: &'a Terms,
    pub(super) texts: &'a IndexSet<Text>,
    pub(super) values: &'a mut Valuation,
}

impl Reader<'_> {
    fn plain(&mut self, value: &Value, holds: &Type) -> Plain {
        if let Some(cases) = cases_of(holds) {
            let case = value.part(0).under(self.terms, self.values).int();
            let taken = cases.iter().find(|(each, _)| *each as i64 == case && *each != Case::Unit);
            return taken
                .map_or(Plain::Unit, |(case, inner)| self.plain(&value.part(1 + *case as usize), inner));
        }
        let constant = value.under(self.terms, self.values);
        match (holds, holds.form()) {
            (_, Some(Form::Record(members))) => Plain::map(
                members
                    .iter()
                    .zip(value.parts())
                    .map(|(member, part)| (member.key.clone(), self.plain(part, &member.holds))),
            ),
            (_, Some(Form::List(item, _))) => {
                let length = value.part(0).under(self.terms, self.values).int() as usize;
                Plain::list(value.part(1).parts().iter().take(length).map(|part| self.plain(part, item)))
            }
            (Type::Bool, _) => constant.is_true().into(),
            (Type::Int, _) => constant.int().into(),
            (Type::Float, _) => constant.float().into(),
            (Type::Text | Type::Choice, _) => self
                .texts
                .get_index(constant.int() as usize)
                .cloned()
                .unwrap_or_else(|| format!("text {}", constant.int()).into())
                .into(),
            _ => Plain::Unit,
        }
    }

    /// What a test would have under `observe`.
    pub(super) fn observation(&mut self, observation: &Observation, definitions: &Definitions) -> JsonMap {
        let mut fields = written(&self.plain(&observation.world, &definitions.world))
            .as_object()
            .cloned()
            .unwrap_or_default();
        for call in &observation.calls {
            if self.values.holds(self.terms, call.is_made) {
                let query = &definitions.queries[call.query];
                let arguments = Vec::from_iter(
                    query
                        .arguments
                        .iter()
                        .zip(call.arguments.parts())
                        .map(|(argument, value)| self.plain(value, &argument.holds)),
                );
                fields.insert(
                    key_of_query(&query.key, &arguments),
                    written(&self.plain(&call.answer, &query.result)),
                );
            }
        }
        fields
    }
}
