//! The interface that holds for a run, and checking the run against it.

use std::any::Any;
use std::sync::Arc;

use arbitree_agent::script::WorldScript;
use arbitree_agent::types::{ExtraFields, Field, Interface, QueryType, Record, Type};
use arbitree_agent::{Observation, Query, Value, guarded};
use arbitree_graph::interface::{InterfaceError, converted, read};
use arbitree_graph::{Document, Json};

use crate::health::Severity;
use crate::overlay::{Overlay, with_plain};
use crate::queries::Asking;
use crate::world::World;
use crate::world_type::WorldType;

/// An observation that is not plain data works its fields out when they are read, so it is checked less often.
const TICKS_PER_CHECK_OF_FIELDS: u64 = 100;

#[derive(Clone, Default)]
pub struct RunInterface {
    /// All that is known, declared or not. Scripts are checked against this.
    pub known: Arc<Interface>,
    /// What runs are checked against, and how grave a mismatch is.
    declared: Option<(Arc<Interface>, Severity)>,
    /// What a world in Rust has said of itself.
    pub of_world: Option<Json>,
}

impl RunInterface {
    /// An error is in the world's interface. One in the file's is found by the graph's checks.
    pub(crate) fn new(
        document: &Document,
        world: Option<&WorldType>,
        script: Option<&dyn WorldScript>,
    ) -> Result<Self, InterfaceError> {
        let of_world = world.and_then(|world| world.interface.clone());
        let supplied = of_world.as_ref().map(read).transpose()?;
        let of_file = document.interface.as_ref().and_then(|json| read(json).ok());
        let declared = of_file
            .map(|own| (own, Severity::Degraded))
            .or(supplied.clone().map(|supplied| (supplied, Severity::Notice)));
        let mut known = declared.as_ref().map(|(interface, _)| interface.clone()).unwrap_or_default();
        let (supplied, listed) = (supplied.unwrap_or_default(), world.map_or(&[][..], |world| world.queries));
        let observations = [supplied.observation, undeclared_observation(listed, script)];
        if known.observation == Type::Any {
            known.observation = observations.into_iter().find(|each| *each != Type::Any).unwrap_or_default();
        }
        for query in supplied.queries.into_iter().chain(listed.iter().filter_map(untyped_query)) {
            if known.queries.iter().all(|own| own.result.name != query.result.name) {
                known.queries.push(query);
            }
        }
        Ok(Self {
            known: known.into(),
            declared: declared.map(|(interface, severity)| (interface.into(), severity)),
            of_world,
        })
    }

    /// That of a simulator, which is only known once that runs.
    pub(crate) fn supplied(json: Json) -> Result<Self, InterfaceError> {
        let known = Arc::new(read(&json)?);
        Ok(Self { declared: Some((known.clone(), Severity::Notice)), known, of_world: Some(json) })
    }

    /// An observation as plain data. Of one that is not, the fields that are known.
    pub fn plain(&self, observation: &dyn Observation) -> Value {
        let fields = || {
            let Type::Record(record) = &self.known.observation else { return Value::Unit };
            let read = |field: &Field| {
                Some((field.name.clone(), guarded(|| Ok(observation.field(&field.name))).ok()??))
            };
            Value::map(record.fields.iter().filter_map(read))
        };
        observation.plain().cloned().unwrap_or_else(fields)
    }

    /// Whether the observation surely needs neither [`Self::as_declared`] nor [`Self::check_observation`].
    pub(crate) fn takes_as_it_is(&self, observation: &dyn Observation) -> bool {
        self.declared.as_ref().is_none_or(|(interface, _)| observation.is_exactly(&interface.observation))
    }

    /// Gives the numbers in plain data their declared types, which exports and proofs count on.
    pub(crate) fn as_declared(&self, observation: Arc<dyn Observation>) -> Arc<dyn Observation> {
        let plain = self.declared.as_ref().zip(observation.plain());
        match plain.and_then(|((interface, _), plain)| converted(plain, &interface.observation)) {
            Some(changed) => with_plain(observation, changed),
            None => observation,
        }
    }

    /// Has `world` answer the declared queries of an agent's observation, if it does so itself.
    pub fn asking(
        &self,
        world: &dyn World,
        agent: usize,
        base: Arc<dyn Observation>,
    ) -> Arc<dyn Observation> {
        match (!self.known.queries.is_empty()).then(|| world.answerer()).flatten() {
            Some(answerer) => Arc::new(Asking { base, agent, interface: self.known.clone(), answerer }),
            None => base,
        }
    }

    pub(crate) fn check_observation(
        &self,
        observation: &dyn Observation,
        tick: u64,
    ) -> Option<(Severity, String)> {
        let is_due = observation.plain().is_some()
            || (observation as &dyn Any).is::<Overlay>()
            || tick.is_multiple_of(TICKS_PER_CHECK_OF_FIELDS);
        let (interface, severity) = self.declared.as_ref().filter(|_| is_due)?;
        let mismatch = interface.observation.mismatch(&self.plain(observation), ExtraFields::Allowed)?;
        Some((*severity, format!("`ctx.world{}` {}", mismatch.path, mismatch.cause)))
    }

    /// Against the world's interface. A command that does not fit the graph's own never gets this far.
    pub(crate) fn check_command(&self, command: &Value) -> Option<(Severity, String)> {
        let (interface, severity) =
            self.declared.as_ref().filter(|(_, severity)| *severity == Severity::Notice)?;
        let mismatch = interface.command.mismatch(command, ExtraFields::Refused)?;
        Some((*severity, format!("`command{}` {}", mismatch.path, mismatch.cause)))
    }
}

/// The fields that a world lists or writes out, without their types.
fn undeclared_observation(listed: &[Query], script: Option<&dyn WorldScript>) -> Type {
    if let Some(names) = script.and_then(WorldScript::observed_fields) {
        return Type::record(names.into_iter().map(|name| Field::new(name, Type::Any)).collect());
    }
    let fields = listed.iter().filter(|query| query.arguments.is_none());
    match Vec::from_iter(
        fields.map(|query| Field { help: query.help.into(), ..Field::new(query.name, Type::Any) }),
    ) {
        fields if fields.is_empty() => Type::Any,
        fields => Type::Record(Arc::new(Record { name: None, fields, is_open: true })),
    }
}

fn untyped_query(query: &Query) -> Option<QueryType> {
    let arguments = query.arguments?.iter().map(|name| Field::new(*name, Type::Any)).collect();
    Some(QueryType {
        arguments,
        result: Field { help: query.help.into(), ..Field::new(query.name, Type::Any) },
    })
}
