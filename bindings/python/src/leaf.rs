//! Python's classes and objects as native leaves, and its functions as queries.

use arbitree_agent::{Call, Context, LeafResult, Text, Value};
use arbitree_binding::{ForeignLeaf, Function, Native, Query};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};

use crate::context::{PyContext, message_of};
use crate::values::{to_python, to_value};

struct PythonLeaf {
    name: Text,
    /// A class, or one object for all nodes and agents.
    source: Py<PyAny>,
    methods: Vec<(Function, Py<PyString>)>,
    context: Py<PyContext>,
}

pub(crate) fn native(name: &str, source: &Bound<'_, PyAny>, context: Py<PyContext>) -> PyResult<Native> {
    let py = source.py();
    let source = py.import("arbitree._jobs")?.call_method1("as_leaf", (source,))?;
    let mut functions = Vec::new();
    for function in Function::all() {
        functions.extend(
            source.getattr_opt(function.name())?.filter(|found| found.is_callable()).map(|_| function),
        );
    }
    let methods = functions.iter().map(|&it| (it, PyString::intern(py, it.name()).unbind())).collect();
    let leaf = PythonLeaf { name: name.into(), source: source.clone().unbind(), methods, context };
    let native = Native::with_functions(name, &functions, leaf).map_err(PyTypeError::new_err)?;
    let optional = [Call::Applicable, Call::Committed, Call::GainControl, Call::LoseControl];
    let lacking = Vec::from_iter(
        optional.into_iter().filter(|&call| !functions.contains(&Function::OfScript(call))).map(Call::name),
    );
    py.import("arbitree._spelling")?.call_method1("warn_of_near_misses", (name, source, lacking))?;
    Ok(native)
}

pub(crate) fn query(name: &str, function: &Bound<'_, PyAny>, context: Py<PyContext>) -> PyResult<Query> {
    let ask = function.py().import("arbitree._queries")?.call_method1("asker", (name, function))?.unbind();
    Ok(Box::new(move |agent, arguments| {
        Python::attach(|py| {
            let answer = || {
                to_value(
                    &ask.bind(py).call1((agent, to_python(py, &Value::List(arguments.into()))?))?,
                    "the answer",
                )
            };
            answer().map_err(|error| message_of(context.bind(py), error))
        })
    }))
}

impl PythonLeaf {
    fn object<'py>(&self, py: Python<'py>, ctx: &Context) -> PyResult<Bound<'py, PyAny>> {
        let source = self.source.bind(py);
        if !source.is_instance_of::<PyType>() {
            return Ok(source.clone());
        }
        let key = (self.name.clone(), ctx.key().clone());
        if let Some(object) =
            self.context.try_borrow(py)?.agents.get(&ctx.agent()).and_then(|it| it.leaves.get(&key))
        {
            return Ok(object.bind(py).clone());
        }
        let object = source.call0()?;
        self.context
            .try_borrow_mut(py)?
            .agents
            .entry(ctx.agent())
            .or_default()
            .leaves
            .insert(key, object.clone().unbind());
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
}

impl ForeignLeaf for PythonLeaf {
    fn call(&self, function: Function, ctx: &mut Context, arguments: &[Value]) -> LeafResult<Option<Value>> {
        let Some((_, method)) = self.methods.iter().find(|(own, _)| *own == function) else {
            return Ok(None);
        };
        Python::attach(|py| {
            self.run(method.bind(py), ctx, arguments)
                .map(Some)
                .map_err(|error| message_of(self.context.bind(py), error).into())
        })
    }
}
