//! `ctx` for leaves in Python.

use arbitree_agent::Context;
use pyo3::prelude::*;

use crate::error;
use crate::values::{to_python, to_value};

/// A host has one. The agent's own context is swapped into it for the length of each call.
#[pyclass(name = "Context", module = "arbitree")]
#[derive(Default)]
pub(crate) struct PyContext {
    pub(crate) inner: Context,
    pub(crate) is_in_call: bool,
    /// The objects that were passed to this tick, by agent.
    pub(crate) observations: Vec<Py<PyAny>>,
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
        Ok(self.observations.get(agent).map_or_else(|| py.None(), |observation| observation.clone_ref(py)))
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

    fn note(&mut self, text: &str) -> PyResult<()> {
        self.live().map(|ctx| ctx.note(text))
    }

    fn random(&mut self) -> PyResult<f64> {
        self.live().map(Context::random)
    }
}
