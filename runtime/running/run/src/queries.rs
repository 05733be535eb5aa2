//! The queries that a graph's interface declares, and that a host, a script or a simulator answers.

use std::sync::{Arc, Mutex, PoisonError};

use arbitree_agent::answers::Given;
use arbitree_agent::builtins::FUNCTIONS_OF_MAPS;
use arbitree_agent::script::WorldScript;
use arbitree_agent::types::{ExtraFields, Field, Interface, QueryType};
use arbitree_agent::{Observation, Query, Value};
use arbitree_graph::interface::converted;
use arbitree_graph::{Problem, Project};

/// Takes the agent's number, the query's name and its arguments.
pub type Answerer = Arc<dyn Fn(usize, &str, &[Value]) -> Result<Value, String> + Send + Sync>;

/// An observation whose queries go to an [`Answerer`], with the declared types.
pub(crate) struct Asking {
    pub(crate) base: Arc<dyn Observation>,
    pub(crate) agent: usize,
    pub(crate) interface: Arc<Interface>,
    pub(crate) answerer: Answerer,
}

fn as_declared(value: &Value, declared: &Field, what: &str) -> Result<Value, String> {
    if declared.holds.holds_exactly(value) {
        return Ok(value.clone());
    }
    match declared.holds.mismatch(value, ExtraFields::Allowed) {
        Some(wrong) => Err(format!("`{what}{}` {}", wrong.path, wrong.cause)),
        None => Ok(converted(value, &declared.holds).unwrap_or_else(|| value.clone())),
    }
}

impl Observation for Asking {
    fn field(&self, name: &str) -> Option<Value> {
        self.base.field(name)
    }

    fn query(&self, name: &str, arguments: &[Value]) -> Result<Value, String> {
        let Some(query) = self.interface.queries.iter().find(|query| &*query.result.name == name) else {
            return self.base.query(name, arguments);
        };
        let typed =
            arguments.iter().zip(&query.arguments).map(|(given, it)| as_declared(given, it, &it.name));
        let answer = (self.answerer)(self.agent, name, &typed.collect::<Result<Vec<_>, _>>()?)?;
        as_declared(&answer, &query.result, "the answer")
    }

    fn plain(&self) -> Option<&Value> {
        self.base.plain()
    }

    fn is_plain(&self) -> bool {
        self.base.is_plain()
    }

    fn natives(&self) -> Option<Given<'_>> {
        self.base.natives()
    }
}

/// The declared queries that the world in Rust does not list.
fn further<'a>(listed: &[Query], declared: &'a Interface) -> impl Iterator<Item = &'a QueryType> {
    declared.queries.iter().filter(|query| listed.iter().all(|own| own.name != &*query.result.name))
}

/// All that scripts may call. Each list is made once and kept, as the engines of scripts are.
pub(crate) fn with_declared(listed: &'static [Query], declared: &Interface) -> &'static [Query] {
    type Signatures = Vec<(String, Vec<String>)>;
    type Made = (&'static [Query], Signatures, &'static [Query]);
    static MADE: Mutex<Vec<Made>> = Mutex::new(Vec::new());

    let signature = |query: &QueryType| {
        (query.result.name.to_string(), query.arguments.iter().map(|it| it.name.to_string()).collect())
    };
    let signatures = Signatures::from_iter(further(listed, declared).map(signature));
    if signatures.is_empty() {
        return listed;
    }
    let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((.., all)) = made.iter().find(|made| (made.0, &made.1) == (listed, &signatures)) {
        return all;
    }
    let query = |(name, arguments): (String, Vec<String>)| {
        Query::call(name.leak(), Vec::from_iter(arguments.into_iter().map(|it| &*it.leak())).leak(), "")
    };
    let all = Vec::from_iter(listed.iter().copied().chain(signatures.clone().into_iter().map(query))).leak();
    made.push((listed, signatures, all));
    all
}

pub(crate) fn unanswered(project: &Project, world: &dyn WorldScript, declared: &Interface) -> Vec<Problem> {
    let warning = |query: &QueryType| {
        let (name, arguments) = (
            &query.result.name,
            String::from_iter(query.arguments.iter().map(|it| format!(", {}", it.name))),
        );
        let (message, fix) = (
            format!("the world does not answer the query `{name}`"),
            format!("add `fn {name}(agent{arguments})` to its script"),
        );
        Problem::warning(&project.name, message, fix).in_field("interface/queries")
    };
    declared
        .queries
        .iter()
        .filter(|query| !world.takes(&query.result.name, query.arguments.len() + 1))
        .map(warning)
        .collect()
}

pub(crate) fn hidden_by_rhai(project: &Project, listed: &[Query], declared: &Interface) -> Vec<Problem> {
    let names = further(listed, declared).map(|query| &*query.result.name);
    let warning = |name| {
        let message =
            format!("scripts cannot call the query `{name}`, as Rhai has that function for every map");
        Problem::warning(&project.name, message, "rename the query").in_field("interface/queries")
    };
    names.filter(|name| FUNCTIONS_OF_MAPS.contains(name)).map(warning).collect()
}
