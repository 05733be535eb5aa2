//! Python's classes and objects as native leaves.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use arbitree_agent::{Call, Context, LeafError, LeafResult, Text, Value};
use arbitree_binding::{ForeignLeaf, Native, TYPES};
use pyo3::exceptions::{PyException, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};

use crate::context::PyContext;
use crate::values::{to_python, to_value};

struct PythonLeaf {
    /// A class, or one object for all nodes and agents.
    source: Py<PyAny>,
    /// The functions that it has, by call.
    functions: Vec<Option<Py<PyString>>>,
    /// The objects of a class, by agent and node.
    objects: Mutex<HashMap<(usize, Text), Py<PyAny>>>,
    context: Py<PyContext>,
}

/// The function that a leaf has says which type of node it is for.
pub(crate) fn native(name: String, source: &Bound<'_, PyAny>, context: Py<PyContext>) -> PyResult<Native> {
    let mut functions = Vec::new();
    for call in Call::ALL {
        let is_there = source.getattr_opt(call.name())?.is_some_and(|found| found.is_callable());
        functions.resize_with(functions.len().max(call as usize + 1), || None);
        functions[call as usize] = is_there.then(|| PyString::intern(source.py(), call.name()).unbind());
    }
    let found = Vec::from_iter(TYPES.into_iter().filter(|(_, call)| functions[*call as usize].is_some()));
    let [(kind, _)] = found[..] else {
        let names = TYPES.map(|(_, call)| format!("`{}`", call.name())).join(", ");
        return Err(PyTypeError::new_err(format!(
            "the native `{name}` needs exactly one of the methods {names}, and has {}",
            found.len()
        )));
    };
    let optional = [Call::Applicable, Call::Committed, Call::GainControl, Call::LoseControl];
    let lacking = Vec::from_iter(
        optional.into_iter().filter(|call| functions[*call as usize].is_none()).map(Call::name),
    );
    source
        .py()
        .import("arbitree._spelling")?
        .call_method1("warn_of_near_misses", (&name, source, lacking))?;
    let leaf = PythonLeaf { source: source.clone().unbind(), functions, objects: Mutex::default(), context };
    Ok(Native { name, kind, leaf: Box::new(leaf) })
}

impl PythonLeaf {
    fn objects(&self) -> MutexGuard<'_, HashMap<(usize, Text), Py<PyAny>>> {
        self.objects.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn object<'py>(&self, py: Python<'py>, ctx: &Context) -> PyResult<Bound<'py, PyAny>> {
        let source = self.source.bind(py);
        if !source.is_instance_of::<PyType>() {
            return Ok(source.clone());
        }
        let key = (ctx.agent(), ctx.key().clone());
        if let Some(object) = self.objects().get(&key) {
            return Ok(object.bind(py).clone());
        }
        let object = source.call0()?;
        self.objects().insert(key, object.clone().unbind());
        Ok(object)
    }

    fn run(&self, function: &Bound<'_, PyString>, ctx: &mut Context, arguments: &[Value]) -> PyResult<Value> {
        let py = function.py();
        let (object, context) = (self.object(py, ctx)?, self.context.bind(py));
        let arguments =
            arguments.iter().map(|argument| to_python(py, argument)).collect::<PyResult<Vec<_>>>()?;
        let mut swap = |is_in_call| {
            let mut context = context.try_borrow_mut()?;
            std::mem::swap(&mut context.inner, ctx);
            context.is_in_call = is_in_call;
            PyResult::Ok(())
        };
        swap(true)?;
        let answer = match &arguments[..] {
            [] => object.call_method1(function, (context,)),
            [first] => object.call_method1(function, (context, first)),
            [first, second, ..] => object.call_method1(function, (context, first, second)),
        };
        swap(false)?;
        to_value(&answer?, "the answer")
    }

    /// The exception's own line comes first, as lists show only that.
    fn error(&self, py: Python<'_>, error: PyErr) -> LeafError {
        let traceback = error.traceback(py).and_then(|traceback| traceback.format().ok()).unwrap_or_default();
        let message = LeafError::new(format!("{error}\n{traceback}").trim_end());
        if !error.is_instance_of::<PyException>(py)
            && let Ok(mut context) = self.context.try_borrow_mut(py)
        {
            context.interruption = Some(error);
        }
        message
    }
}

impl ForeignLeaf for PythonLeaf {
    fn call(&self, call: Call, ctx: &mut Context, arguments: &[Value]) -> LeafResult<Option<Value>> {
        let Some(Some(function)) = self.functions.get(call as usize) else { return Ok(None) };
        Python::attach(|py| {
            self.run(function.bind(py), ctx, arguments).map(Some).map_err(|error| self.error(py, error))
        })
    }
}
