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
const FUNCTIONS: [(&str, &str); 5] = [
    ("step", "this.step(ctx.world.given);"),
    ("observe", "for agent in ctx.world.given { ctx.emit(#{ result: this.observe(agent) }); }"),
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
    Arc::new(FastWorld { script, path: path.into(), files, language, functions: Default::default() })
}

struct FastWorld {
    script: Arc<dyn WorldScript>,
    path: String,
    files: Folder,
    language: Arc<dyn ScriptLanguage>,
    functions: [Function; FUNCTIONS.len()],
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
        let graph = Graph { project, language: self.language.clone(), interface: interface().into() };
        let root = speed_up(&mut plan, None, &graph.into())?;
        root.prepare_with_memory(&plan.compiled, arguments, 0, state);
        Some((plan.compiled, root))
    }

    /// The context after the call. `None` if that is for the interpreter to make.
    fn attempt(
        &self,
        name: &str,
        state: &Value,
        given: impl FnOnce() -> Value,
        around: &mut Surroundings,
    ) -> Option<Context> {
        // A leaf's `this` starts as an empty map in place of nothing.
        let index = FUNCTIONS.iter().position(|(own, _)| *own == name).filter(|_| !state.is_unit())?;
        let Function { calls, graph } = &self.functions[index];
        if graph.get().is_none() && calls.fetch_add(1, Ordering::Relaxed) < FEWEST_CALLS {
            return None;
        }
        let arguments = Arc::new(Arguments {
            fields: Value::map([("given", given())]),
            around: around.for_trial().into(),
        });
        let (graph, _) =
            graph.get_or_init(|| self.graph_for(FUNCTIONS[index].1, &arguments, state)).as_ref()?;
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
        let reasons = FUNCTIONS.iter().zip(&self.functions).filter_map(|((name, _), function)| {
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
        let is_usual =
            name != "step" && calls.iter().all(|call| call.len() == usize::from(name == "observe"));
        let agents = || Value::list(calls.iter().flatten().cloned());
        match is_usual.then(|| self.attempt(name, state, agents, around)).flatten() {
            Some(ctx) => {
                Ok(ctx.commands().iter().map(|it| it.get("result").cloned().unwrap_or_default()).collect())
            }
            None => self.script.ask(name, state, calls, around),
        }
    }
}
