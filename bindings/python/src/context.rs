//! `ctx` for leaves in Python.

use std::collections::BTreeMap;

use arbitree_agent::{Context, Text};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use crate::error;
use crate::values::{to_python, to_value};

/// Python's side of an agent.
#[derive(Default)]
pub(crate) struct AgentObjects {
    /// What was passed to its last tick.
    pub(crate) observation: Option<Py<PyAny>>,
    /// The objects of classes, by the native's name and the node's key.
    pub(crate) leaves: BTreeMap<(Text, Text), Py<PyAny>>,
}

/// The exception's own line comes first, as lists show only that.
pub(crate) fn message_of(context: &Bound<'_, PyContext>, error: PyErr) -> String {
    let py = context.py();
    let traceback = error.traceback(py).and_then(|traceback| traceback.format().ok()).unwrap_or_default();
    let message = format!("{error}\n{traceback}").trim_end().to_owned();
    if !error.is_instance_of::<PyException>(py)
        && let Ok(mut context) = context.try_borrow_mut()
    {
        context.interruption = Some(error);
    }
    message
}

/// A host has one. The agent's own context is swapped into it for the length of each call.
#[pyclass(name = "Context", module = "arbitree")]
#[derive(Default)]
pub(crate) struct PyContext {
    pub(crate) inner: Context,
    pub(crate) is_in_call: bool,
    pub(crate) agents: BTreeMap<usize, AgentObjects>,
    /// A `KeyboardInterrupt` or `SystemExit`, which the tick raises when it is over.
    pub(crate) interruption: Option<PyErr>,
}

impl PyContext {
    fn live(&mut self) -> PyResult<&mut Context> {
        if self.is_in_call {
            Ok(&mut self.inner)
        } else {
            Err(error("`ctx` is only valid until the leaf's function returns"))
        }
    }
}

#[pymethods]
impl PyContext {
    #[getter]
    fn world(&mut self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let agent = self.live()?.agent();
        match self.agents.get(&agent).and_then(|objects| objects.observation.as_ref()) {
            Some(observation) => Ok(observation.clone_ref(py)),
            // A loaded agent that is halted before its first tick has only what was saved.
            None => self
                .inner
                .observation()
                .and_then(|seen| seen.plain())
                .map_or(Ok(py.None()), |seen| Ok(to_python(py, seen)?.unbind())),
        }
    }

    #[getter]
    fn this<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, self.live()?.memory())
    }

    #[setter]
    fn set_this(&mut self, value: &Bound<'_, PyAny>) -> PyResult<()> {
        self.live()?.remember(to_value(value, "this")?).map_err(error)
    }

    #[getter]
    fn params<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.live()?.params())
    }

    #[getter]
    fn node(&mut self) -> PyResult<String> {
        Ok(self.live()?.key().to_string())
    }

    #[getter]
    fn agent(&mut self) -> PyResult<usize> {
        Ok(self.live()?.agent())
    }

    #[getter]
    fn tick(&mut self) -> PyResult<u64> {
        Ok(self.live()?.tick())
    }

    #[getter]
    fn time(&mut self) -> PyResult<f64> {
        Ok(self.live()?.time())
    }

    #[getter]
    fn children(&mut self) -> PyResult<usize> {
        Ok(self.live()?.children())
    }

    fn get<'py>(&mut self, py: Python<'py>, key: &str) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, self.live()?.get(key))
    }

    fn set(&mut self, key: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
        self.live()?.set(key, to_value(value, key)?).map_err(error)
    }

    fn emit(&mut self, command: &Bound<'_, PyAny>) -> PyResult<()> {
        self.live()?.emit(to_value(command, "command")?).map_err(error)
    }

    fn event<'py>(&mut self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.live()?.event(name))
    }

    fn events<'py>(&mut self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &arbitree_agent::Value::list(self.live()?.events(name)))
    }

    #[pyo3(signature = (name, data = None))]
    fn raise_event(&mut self, name: &str, data: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
        let data = data.map(|data| to_value(data, "data")).transpose()?;
        self.live()?.raise(name, data).map_err(error)
    }

    fn note(&mut self, text: &str) -> PyResult<()> {
        self.live().map(|ctx| ctx.note(text))
    }

    fn random(&mut self) -> PyResult<f64> {
        self.live().map(Context::random)
    }
}
