//! Worlds in Rhai.

use std::cell::RefCell;
use std::sync::Arc;

use arbitree_agent::script::{CastChanges, Surroundings, WorldScript};
use arbitree_agent::{Deadline, LeafError, LeafResult, Text, Value};
use rhai::{Array, Dynamic, Engine, INT, Map};

use crate::budget::{self, WORLD_OPERATIONS};
use crate::compile::{Tree, Units};
use crate::convert::{to_dynamic, to_value};
use crate::error::{ScriptResult, explain};
use crate::leaf::{Arguments, Callable, unfit};

thread_local! {
    static SURROUNDINGS: RefCell<Surroundings> = RefCell::default();
}

struct ScriptedWorld {
    code: Tree,
    file: Text,
    /// Each function's name, number of arguments and line.
    functions: Vec<(String, usize, u32)>,
    params_read: Option<Vec<String>>,
    observed_fields: Option<Vec<Text>>,
    warnings: Vec<(LeafError, String)>,
}

fn change_cast<T>(change: impl FnOnce(&mut CastChanges) -> Result<T, String>) -> ScriptResult<T> {
    SURROUNDINGS.with_borrow_mut(|around| {
        let cast = around.changes_of_cast.as_mut().ok_or("only `step` can add and remove agents")?;
        Ok(change(cast)?)
    })
}

fn add_agent(role: Option<Text>) -> ScriptResult<INT> {
    change_cast(|cast| cast.add(role)).map(|agent| agent as INT)
}

pub(crate) fn engine() -> Engine {
    let mut engine = crate::sandbox::engine(crate::library::whole());
    let refuse = |agent: INT, reason: &str| {
        let refusal = (usize::try_from(agent).unwrap_or(0), reason.chars().take(500).collect());
        SURROUNDINGS.with_borrow_mut(|around| {
            if around.refusals.len() < 100_000 {
                around.refusals.push(refusal);
            }
        });
    };
    let shape = |kind: &str, parts: &[(&str, Dynamic)]| -> Map {
        parts
            .iter()
            .cloned()
            .chain([("shape", kind.into())])
            .map(|(name, part)| (name.into(), part))
            .collect()
    };
    type D = Dynamic;
    engine
        .register_fn("random", || SURROUNDINGS.with_borrow_mut(Surroundings::random))
        .register_fn("dt", || SURROUNDINGS.with_borrow(|around| around.dt))
        .register_fn("add_agent", || add_agent(None))
        .register_fn("add_agent", |role: &str| add_agent(Some(role.into())))
        .register_fn("remove_agent", |agent: INT| change_cast(|cast| cast.remove(agent)))
        .register_fn("refuse", refuse)
        .register_fn("refuse", move |reason: &str| refuse(0, reason))
        .register_fn("rect", move |x: D, y: D, width: D, height: D, color: D| {
            shape("rect", &[("x", x), ("y", y), ("width", width), ("height", height), ("color", color)])
        })
        .register_fn("circle", move |x: D, y: D, radius: D, color: D| {
            shape("circle", &[("x", x), ("y", y), ("radius", radius), ("color", color)])
        })
        .register_fn("line", move |points: Array, width: D, color: D| {
            shape("line", &[("points", points.into()), ("width", width), ("color", color)])
        })
        .register_fn("polygon", move |points: Array, color: D| {
            shape("polygon", &[("points", points.into()), ("color", color)])
        })
        .register_fn("text", move |x: D, y: D, text: D, height: D, color: D| {
            shape(
                "text",
                &[
                    ("x", x),
                    ("y", y),
                    ("text", text.to_string().into()),
                    ("height", height),
                    ("color", color),
                ],
            )
        });
    engine
}

pub(crate) fn link(units: Units) -> LeafResult<Arc<dyn WorldScript>> {
    let main = &units.main;
    let functions = main.functions().into_iter().map(|(name, count)| (main.line_of(&name), name, count));
    let (file, functions) =
        (main.path.clone(), functions.map(|(line, name, count)| (name, count, line)).collect());
    let (params_read, warnings) = (crate::analysis::fields_read(&main.written, "init", 2), units.warnings());
    let observed_fields = crate::typing::observed_fields(&units.program()?);
    Ok(Arc::new(ScriptedWorld {
        code: units.link(engine())?,
        file,
        functions,
        params_read,
        observed_fields,
        warnings,
    }))
}

impl ScriptedWorld {
    fn place(&self, name: &str, error: LeafError) -> LeafError {
        error.at(self.file.clone(), self.line_of(name))
    }

    /// Runs `work` on `this`. The budget also provides the stack on which its values are dropped.
    fn with_state<T>(
        &self,
        state: &Value,
        around: &mut Surroundings,
        work: impl FnOnce(&mut Dynamic) -> LeafResult<T>,
    ) -> LeafResult<T> {
        SURROUNDINGS.set(std::mem::take(around));
        // A run cannot note where a world timed out, so only the long deadline applies.
        let result = crate::thread::apart(|| {
            budget::within(WORLD_OPERATIONS, Deadline::WasMet, || work(&mut to_dynamic(state)))
        });
        *around = SURROUNDINGS.take();
        result
    }

    fn call(&self, name: &str, this: &mut Dynamic, arguments: &[Value]) -> LeafResult<Dynamic> {
        let result = self.code.call(name, Some(this), Arguments(arguments.iter().map(to_dynamic)));
        result.map_err(|error| explain(*error, &self.file, self.line_of(name)))
    }
}

impl WorldScript for ScriptedWorld {
    fn line_of(&self, name: &str) -> Option<u32> {
        self.functions.iter().find(|function| function.0 == name).map(|function| function.2)
    }

    fn takes(&self, name: &str, arguments: usize) -> bool {
        self.functions.iter().any(|function| function.0 == name && function.1 == arguments)
    }

    fn params_read(&self) -> Option<&[String]> {
        self.params_read.as_deref()
    }

    fn observed_fields(&self) -> Option<Vec<Text>> {
        self.observed_fields.clone()
    }

    fn warnings(&self) -> &[(LeafError, String)] {
        &self.warnings
    }

    fn change(
        &self,
        name: &str,
        state: &Value,
        arguments: &[Value],
        around: &mut Surroundings,
    ) -> LeafResult<Value> {
        self.with_state(state, around, |this| {
            drop(self.call(name, this, arguments)?);
            to_value(this).map_err(|cause| self.place(name, unfit("`this`", &cause)))
        })
    }

    fn ask(
        &self,
        name: &str,
        state: &Value,
        calls: &[Vec<Value>],
        around: &mut Surroundings,
    ) -> LeafResult<Vec<Value>> {
        self.with_state(state, around, |this| {
            let answer = |arguments: &Vec<Value>| {
                to_value(&self.call(name, this, arguments)?)
                    .map_err(|cause| self.place(name, unfit(&format!("what `{name}` returns"), &cause)))
            };
            calls.iter().map(answer).collect()
        })
    }
}
