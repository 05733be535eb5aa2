//! The functions that a scripted world runs in each tick.
//!
//! Each becomes the only leaf of a graph of its own: the world's script, with a `tick` that calls the function and emits its
//! result. The world's state is that leaf's `this`.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use arbitree_agent::script::{ScriptLanguage, Surroundings, WorldScript};
use arbitree_agent::types::{Field, Interface, QueryType, Type};
use arbitree_agent::{Compiled, Context, LeafError, LeafResult, Observation, Text, Value, leaf};
use arbitree_graph::{Folder, Project, Reader};
use arbitree_ir::live::GLOBAL;

use crate::learning::{Graph, Root};
use crate::speed_up;

/// Each with the statement that calls it.
const FUNCTIONS: [(&str, &str); 6] = [
    ("step", "this.step(ctx.world.given);"),
    ("observe", "for agent in ctx.world.given { ctx.emit(#{ result: this.observe(agent) }); }"),
    ("events", "for agent in ctx.world.given { ctx.emit(#{ result: this.events(agent) }); }"),
    ("outcome", "ctx.emit(#{ result: this.outcome() });"),
    ("metrics", "ctx.emit(#{ result: this.metrics() });"),
    ("check", "ctx.emit(#{ result: this.check() });"),
];
/// The machine answers these.
const FUNCTIONS_OF_NUMBERS: [&str; 2] = ["dt", "random"];
/// A call that comes to one of these is left to the interpreter.
const FUNCTIONS_WITH_EFFECTS: [&str; 3] = ["refuse", "add_agent", "remove_agent"];
/// Translating a function takes about as long as interpreting it so many times.
const FEWEST_CALLS: usize = 100;

/// Puts the machine in front of a world's script. `files` has that script at `path`, and its imports.
pub fn speed_up_world(
    script: Arc<dyn WorldScript>,
    path: &str,
    files: Folder,
    language: Arc<dyn ScriptLanguage>,
) -> Arc<dyn WorldScript> {
    // A script's own `emit` would take the place of that of `ctx`.
    if script.line_of("emit").is_some() {
        return script;
    }
    Arc::new(FastWorld {
        script,
        path: path.into(),
        files,
        language,
        functions: Default::default(),
        queries: Mutex::default(),
    })
}

struct FastWorld {
    script: Arc<dyn WorldScript>,
    path: String,
    files: Folder,
    language: Arc<dyn ScriptLanguage>,
    functions: [Function; FUNCTIONS.len()],
    /// Each with its name and the number of its arguments.
    queries: Mutex<Vec<(String, usize, Arc<Function>)>>,
}

#[derive(Default)]
struct Function {
    calls: AtomicUsize,
    graph: OnceLock<Option<(Arc<Compiled>, Arc<Root>)>>,
}

/// What the leaf sees as `ctx.world`.
struct Arguments {
    fields: Value,
    /// The draws of a call count only if it succeeds.
    around: Mutex<Surroundings>,
}

impl Observation for Arguments {
    fn field(&self, name: &str) -> Option<Value> {
        self.fields.field(name)
    }

    fn plain(&self) -> Option<&Value> {
        Some(&self.fields)
    }

    fn query(&self, name: &str, _: &[Value]) -> Result<Value, String> {
        let mut around = self.around.lock().map_err(|error| error.to_string())?;
        Ok(if name.ends_with("dt") { around.dt } else { around.random() }.into())
    }
}

fn interface() -> Interface {
    let query = |name: &str, holds| QueryType {
        arguments: Vec::new(),
        result: Field::new(format!("{GLOBAL}{name}"), holds),
    };
    let numbers = FUNCTIONS_OF_NUMBERS.map(|name| query(name, Type::Float(None)));
    let effects = FUNCTIONS_WITH_EFFECTS.map(|name| query(name, Type::Unit));
    Interface { queries: numbers.into_iter().chain(effects).collect(), ..Interface::default() }
}

impl FastWorld {
    fn graph_for(
        &self,
        statement: &str,
        arguments: &Arguments,
        state: &Value,
    ) -> Option<(Arc<Compiled>, Arc<Root>)> {
        let mut files = self.files.clone();
        let script = format!("fn tick(ctx) {{ {statement} \"success\" }} {}", files.memory.get(&self.path)?);
        files.memory.insert(self.path.clone(), script.into());
        let nodes = serde_json::json!({ "world": { "type": "action", "script": self.path } });
        let text = serde_json::json!({ "version": 2, "root": "world", "nodes": nodes }).to_string();
        let project = Project::parse("world.json", text.into(), files).ok()?;
        let mut plan = arbitree_graph::plan(&project, &mut Reader::new(&project.folder)).plans.pop()?;
        Arc::make_mut(&mut plan.compiled).leaves[0] = leaf::action(|_| Err(LeafError::new("")));
        let graph = Graph {
            project,
            language: self.language.clone(),
            interface: interface().into(),
            claims: Vec::new(),
        };
        let root = speed_up(&mut plan, None, &graph.into())?;
        root.prepare_with_memory(&plan.compiled, arguments, 0, state);
        Some((plan.compiled, root))
    }

    /// As [`Self::call`], for one of the [`FUNCTIONS`].
    fn attempt(
        &self,
        name: &str,
        state: &Value,
        given: impl FnOnce() -> Value,
        around: &mut Surroundings,
    ) -> Option<Context> {
        let index = FUNCTIONS.iter().position(|(own, _)| *own == name)?;
        self.call(
            (&self.functions[index], || FUNCTIONS[index].1.into()),
            state,
            || Value::map([("given", given())]),
            around,
        )
    }

    /// As [`Self::call`], for a query of the graph.
    fn attempt_query(
        &self,
        name: &str,
        state: &Value,
        arguments: &[Value],
        around: &mut Surroundings,
    ) -> Option<Context> {
        let mut queries = self.queries.lock().ok()?;
        let known = queries
            .iter()
            .find(|query| query.0 == name && query.1 == arguments.len())
            .map(|query| query.2.clone());
        let function = known
            .unwrap_or_else(|| queries.push_mut((name.into(), arguments.len(), Arc::default())).2.clone());
        drop(queries);
        // Each argument is a field of its own, as the items of a list would share one type.
        let fields = || ('a'..='z').take(arguments.len());
        let statement = || {
            let given = Vec::from_iter(fields().map(|field| format!("ctx.world.{field}")));
            format!("ctx.emit(#{{ result: this.{name}({}) }});", given.join(", "))
        };
        self.call(
            (&function, statement),
            state,
            || Value::map(fields().zip(arguments.iter().cloned())),
            around,
        )
    }

    /// The context after the statement that calls the function. `None` if that call is for the interpreter to make.
    fn call(
        &self,
        (Function { calls, graph }, statement): (&Function, impl FnOnce() -> String),
        state: &Value,
        fields: impl FnOnce() -> Value,
        around: &mut Surroundings,
    ) -> Option<Context> {
        // A leaf's `this` starts as an empty map in place of nothing.
        if state.is_unit() {
            return None;
        }
        if graph.get().is_none() && calls.fetch_add(1, Ordering::Relaxed) < FEWEST_CALLS {
            return None;
        }
        let arguments = Arc::new(Arguments { fields: fields(), around: around.for_trial().into() });
        let (graph, _) = graph.get_or_init(|| self.graph_for(&statement(), &arguments, state)).as_ref()?;
        let mut ctx = Context::for_only_leaf(graph.clone(), arguments.clone(), state.clone());
        graph.leaves[0].tick(&mut ctx).ok()?;
        around.keep_draws_of(&*arguments.around.lock().ok()?);
        Some(ctx)
    }
}

impl WorldScript for FastWorld {
    fn line_of(&self, function: &str) -> Option<u32> {
        self.script.line_of(function)
    }

    fn takes(&self, function: &str, arguments: usize) -> bool {
        self.script.takes(function, arguments)
    }

    fn params_read(&self) -> Option<&[String]> {
        self.script.params_read()
    }

    fn observed_fields(&self) -> Option<Vec<Text>> {
        self.script.observed_fields()
    }

    fn warnings(&self) -> &[(LeafError, String)] {
        self.script.warnings()
    }

    fn why_slow(&self) -> Option<String> {
        let queries = self.queries.lock().ok()?;
        let usual = FUNCTIONS.iter().map(|(name, _)| *name).zip(&self.functions);
        let reasons = usual
            .chain(queries.iter().map(|(name, _, function)| (&**name, &**function)))
            .filter_map(|(name, function)| {
                let (graph, root) = function.graph.get()?.as_ref()?;
                root.pace(graph, 0)?.why_slow_in_world(name)
            });
        Some(Vec::from_iter(reasons).join(". ")).filter(|text| !text.is_empty())
    }

    fn change(
        &self,
        name: &str,
        state: &Value,
        arguments: &[Value],
        around: &mut Surroundings,
    ) -> LeafResult<Value> {
        match self.attempt(name, state, || arguments[0].clone(), around) {
            Some(ctx) => Ok(ctx.memory().clone()),
            None => self.script.change(name, state, arguments, around),
        }
    }

    fn ask(
        &self,
        name: &str,
        state: &Value,
        calls: &[Vec<Value>],
        around: &mut Surroundings,
    ) -> LeafResult<Vec<Value>> {
        // A query of the graph's may have one of the names, with other arguments.
        let is_usual = name != "step"
            && FUNCTIONS.iter().any(|(own, _)| *own == name)
            && calls.iter().all(|call| call.len() == usize::from(matches!(name, "observe" | "events")));
        let agents = || Value::list(calls.iter().flatten().cloned());
        let ended = match calls {
            _ if is_usual => self.attempt(name, state, agents, around),
            [arguments] => self.attempt_query(name, state, arguments, around),
            _ => None,
        };
        match ended {
            Some(ctx) => {
                Ok(ctx.commands().iter().map(|it| it.get("result").cloned().unwrap_or_default()).collect())
            }
            None => self.script.ask(name, state, calls, around),
        }
    }
}
