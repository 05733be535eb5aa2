//! What is known at one point of a function.

use arbitree_agent::Text;
use arbitree_agent::typing::covers;

use super::ty::{Facts, Ty, Unit};

/// The default is the state of code that cannot be reached.
#[derive(Clone, Default, PartialEq)]
pub(super) struct State {
    pub(super) is_reachable: bool,
    /// The innermost comes last.
    pub(super) variables: Vec<(Text, Ty)>,
    pub(super) facts: Facts,
}

impl State {
    pub(super) fn variable(&mut self, name: &str) -> Option<&mut Ty> {
        self.variables.iter_mut().rev().find(|(known, _)| &**known == name).map(|(_, holds)| holds)
    }

    /// `value` without `()`, if the facts rule that out.
    pub(super) fn narrowed(&self, mut value: Ty) -> Ty {
        if value.unit != Unit::Never && value.path.as_ref().is_some_and(|path| covers(&self.facts, path)) {
            value.unit = Unit::Never;
        }
        value
    }

    /// `value` as it leaves a branch: it takes along what is known there.
    pub(super) fn result(&self, value: Ty) -> Ty {
        let mut value = if self.is_reachable { self.narrowed(value) } else { Ty::default() };
        value.truth.iter_mut().flatten().for_each(|facts| facts.extend(self.facts.iter().cloned()));
        value
    }

    /// Goes on from either this state or `other`. Variables that only one has are out of scope.
    pub(super) fn merge(&mut self, other: Self) {
        if !self.is_reachable {
            *self = other;
        } else if other.is_reachable {
            let mut renewed = Vec::new();
            let merged = self.variables.iter().zip(&other.variables).map(|((name, own), (_, others))| {
                if own == others {
                    return (name.clone(), own.clone());
                }
                let mut holds = self.narrowed(own.clone()).or(other.narrowed(others.clone()));
                // A variable with two origins needs a path of its own, so that tests of it are remembered.
                holds
                    .path
                    .get_or_insert_with(|| renewed.push_mut(Text::from(format!("#merged:{name}"))).clone());
                (name.clone(), holds)
            });
            self.variables = merged.collect();
            self.facts.retain(|fact| renewed.iter().all(|path| !fact.starts_with(&**path)));
            self.facts.retain(|fact| other.facts.contains(fact));
        }
    }
}
