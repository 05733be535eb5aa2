//! The graph's interface, as the types that compiled scripts see.

use arbitree_agent::Text;
use arbitree_agent::types::{Interface as Declared, QueryType, Type as DeclaredType};
use arbitree_graph::{Problem, Project};

use super::layout::Layouts;
use super::ty::Ty;
use crate::form::{Case, Type};

/// A query whose types are all known.
pub(super) struct Query {
    pub(super) name: Text,
    pub(super) arguments: Vec<(Text, Ty)>,
    pub(super) result: Ty,
}

pub(super) struct Contract {
    pub(super) declared: Declared,
    /// `None` if it is not declared as a record.
    pub(super) observation: Option<Ty>,
    /// Whether scripts get the observation as a map. A world in Rust may give them a view of its own.
    pub(super) is_plain: bool,
    pub(super) command: Ty,
    pub(super) queries: Vec<Query>,
}

impl Contract {
    pub(super) fn of(project: &Project) -> Result<Self, Box<Problem>> {
        const FIX: &str = "declare it under `interface`, or let `arbitree interface --write` infer it";
        let lacks = |message: &str| Problem::error(&project.name, message, FIX).in_field("interface");
        let json = project
            .document
            .interface
            .as_ref()
            .ok_or_else(|| lacks("compiled scripts need the graph's interface"))?;
        let declared = arbitree_graph::interface::read(json).map_err(|error| error.problem(&project.name))?;
        Ok(Self::new(declared, project))
    }

    pub(super) fn new(mut declared: Declared, project: &Project) -> Self {
        let command = Ty::of_declared(&declared.command).filter(|command| !command.cases().is_empty());
        let is_record = matches!(declared.observation, DeclaredType::Record(_));
        if !is_record {
            declared.observation = DeclaredType::record(Vec::new());
        }
        Self {
            observation: Ty::of_observed(&declared.observation)
                .filter(|_| is_record || !declared.queries.is_empty()),
            is_plain: declared.queries.is_empty()
                && project.document.world.as_ref().is_none_or(|world| world.name.is_none()),
            // Without a type for commands, only leaves that send none are compiled.
            command: command.unwrap_or(Ty::record([])),
            queries: declared.queries.iter().filter_map(typed).collect(),
            declared,
        }
    }

    /// Lays its types out under their own names, and returns those of the observation and the command.
    pub(super) fn declare(&self, layouts: &mut Layouts) -> (Type, Type) {
        let declared = &self.declared;
        let world = layouts.declare(&declared.observation, Some("world".into()), "");
        let command = if self.command.has(Case::Record) && self.command.fields.is_empty() {
            layouts.declare(&DeclaredType::record(Vec::new()), Some("command".into()), "")
        } else {
            layouts.declare(&declared.command, Some("command".into()), "")
        };
        for query in &declared.queries {
            query
                .arguments
                .iter()
                .chain([&query.result])
                .for_each(|field| layouts.declare_part(&field.holds, &field.name));
        }
        (world.unwrap_or(Type::Nothing), command.unwrap_or(Type::Nothing))
    }

    /// Every type that the device and its user exchange.
    pub(super) fn types(&self) -> impl Iterator<Item = &Ty> {
        let of_queries = self
            .queries
            .iter()
            .flat_map(|query| query.arguments.iter().map(|argument| &argument.1).chain([&query.result]));
        [&self.command].into_iter().chain(&self.observation).chain(of_queries)
    }
}

fn typed(query: &QueryType) -> Option<Query> {
    let arguments =
        query.arguments.iter().map(|field| Some((field.name.clone(), Ty::of_declared(&field.holds)?)));
    Some(Query {
        name: query.result.name.clone(),
        arguments: arguments.collect::<Option<_>>()?,
        result: Ty::of_observed(&query.result.holds)?,
    })
}
