//! Inferring an interface from short runs.

use std::sync::Arc;

use arbitree_agent::types::{Choice, ExtraFields, Field, Interface, Type};
use arbitree_agent::{LeafError, Value, guarded};
use arbitree_graph::Json;
use arbitree_graph::interface::extended;

use crate::run::{Run, Tracing};
use crate::setup::Setup;

const SEEDS: u64 = 8;
/// For each seed, and for all of its agents together.
const DECISIONS: u64 = 1_000;
/// Past these, strings are free text and the keys of a map are data.
const MOST_CHOICES: usize = 64;
const MOST_FIELDS: usize = 200;
const DEEPEST: usize = 12;

#[derive(Debug, thiserror::Error)]
pub enum InferenceError {
    #[error("the graph has no world to learn from; give it one, or write the interface by hand")]
    NoWorld,
    #[error("the world cannot start: {0}")]
    World(#[from] LeafError),
}

/// The graph's interface, with all that its runs and scripts show and that it lacks.
pub fn infer(setup: &Arc<Setup>) -> Result<Json, InferenceError> {
    if setup.document.world.as_ref().is_none_or(|world| {
        world.script.is_none()
            && world.command.is_none()
            && world.name.as_deref().is_none_or(|name| name == crate::blank::NAME)
    }) {
        return Err(InferenceError::NoWorld);
    }
    if let Some(own) = setup.interface.of_world.as_ref().filter(|_| setup.document.interface.is_none()) {
        return Ok(own.clone());
    }
    let (mut observation, mut command) =
        (Type::never(), setup.commands.iter().fold(Type::never(), |all, one| union(&all, one)));
    let add = |all: &mut Type, value: &Value, has_choices| {
        if all.mismatch(value, ExtraFields::Refused).is_some() {
            *all = union(all, &type_of(value, has_choices, DEEPEST));
        }
    };
    for seed in 0..SEEDS {
        let mut run = Run::new(setup.clone(), seed, &[])?;
        if let Some(process) = run.process() {
            run.world().observe(0)?;
            if let Some(own) = process.interface().filter(|_| setup.document.interface.is_none()) {
                return Ok(own);
            }
        }
        let agents = run.agents().len();
        while run.ending().is_none() && run.tick() * (agents as u64) < DECISIONS.max(20 * agents as u64) {
            for seen in (0..agents).filter_map(|agent| guarded(|| run.world().observe(agent)).ok()) {
                // Strings that were not seen yet are likely in an observation, so they are no choice there.
                add(&mut observation, &setup.interface.plain(&*seen), false);
            }
            run.decide(Tracing::Off);
            run.agents()
                .iter()
                .flat_map(|agent| agent.commands())
                .for_each(|sent| add(&mut command, sent, true));
            run.apply();
        }
    }
    let found = Interface {
        observation: with_room(&observation),
        command: with_room(&command),
        ..Interface::clone(&setup.interface.known)
    };
    Ok(extended(setup.document.interface.as_ref(), &found))
}

fn type_of(value: &Value, has_choices: bool, levels: usize) -> Type {
    let inner = |part: &Value| type_of(part, has_choices, levels - 1);
    match value {
        Value::Unit => Type::Unit,
        Value::Bool(_) => Type::Bool,
        Value::Int(_) => Type::Int(None),
        Value::Float(_) => Type::Float(None),
        Value::Text(text) if has_choices => {
            Type::Choice(Arc::new(Choice { name: None, values: vec![text.clone()] }))
        }
        Value::Text(_) => Type::Text,
        Value::List(items) if levels > 0 => Type::List(
            items.iter().fold(Type::never(), |all, item| union(&all, &inner(item))).into(),
            Some(items.len()),
        ),
        Value::Map(map) if levels > 0 && map.len() <= MOST_FIELDS => {
            Type::record(map.iter().map(|(name, part)| Field::new(name.clone(), inner(part))).collect())
        }
        Value::List(_) | Value::Map(_) => Type::Any,
    }
}

fn union(one: &Type, other: &Type) -> Type {
    let mut all = one.alternatives().to_vec();
    for added in other.alternatives() {
        match all.iter_mut().find_map(|own| merged(own, added).map(|both| (own, both))) {
            Some((own, both)) => *own = both,
            None => all.push(added.clone()),
        }
    }
    Type::either(all)
}

/// One type for both, if they are of a kind.
fn merged(one: &Type, other: &Type) -> Option<Type> {
    Some(match (one, other) {
        _ if one == other => one.clone(),
        (Type::Int(_) | Type::Float(_), Type::Int(_) | Type::Float(_)) => Type::Float(None),
        (Type::Choice(one), Type::Choice(other)) if one.values.len() < MOST_CHOICES => {
            let mut values = [&one.values[..], &other.values].concat();
            values.sort();
            values.dedup();
            Type::Choice(Arc::new(Choice { name: None, values }))
        }
        (Type::Text | Type::Choice(_), Type::Text | Type::Choice(_)) => Type::Text,
        (Type::List(one, most), Type::List(other, other_most)) => {
            Type::List(union(one, other).into(), *most.max(other_most))
        }
        (Type::Record(one), Type::Record(other)) => {
            let names =
                one.fields.iter().chain(other.fields.iter().filter(|field| one.field(&field.name).is_none()));
            let fields = Vec::from_iter(names.map(|Field { name, .. }| {
                let [own, others] = [one, other]
                    .map(|record| record.field(name).map_or(Type::Unit, |field| field.holds.clone()));
                Field::new(name.clone(), union(&own, &others))
            }));
            if fields.len() > MOST_FIELDS { Type::Any } else { Type::record(fields) }
        }
        _ => return None,
    })
}

/// Leaves room for what short runs have not shown: longer arrays, and parts that never had a value.
fn with_room(seen: &Type) -> Type {
    match seen {
        _ if seen.without_unit() == Type::never() => Type::Any,
        Type::List(item, longest) => Type::List(
            with_room(item).into(),
            longest.filter(|longest| *longest > 0).map(|longest| (2 * longest).next_power_of_two().max(4)),
        ),
        Type::Record(record) => Type::record(
            record
                .fields
                .iter()
                .map(|field| Field::new(field.name.clone(), with_room(&field.holds)))
                .collect(),
        ),
        Type::Either(all) => Type::either(
            all.iter().map(|each| if *each == Type::Unit { Type::Unit } else { with_room(each) }),
        ),
        _ => seen.clone(),
    }
}
