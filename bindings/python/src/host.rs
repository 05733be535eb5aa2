//! `arbitree.Host`

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use arbitree_binding::Binding;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::context::PyContext;
use crate::values::{to_python, to_value};
use crate::{error, leaf};

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);

/// A graph that is ticked from a program's own loop.
#[pyclass(module = "arbitree")]
pub(crate) struct Host {
    /// `None` once it is closed. The mutex is never locked: it only lets Python pass the host to other threads.
    binding: Mutex<Option<Binding>>,
    context: Py<PyContext>,
}

impl Host {
    fn binding(&mut self) -> PyResult<&mut Binding> {
        self.binding
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .as_mut()
            .ok_or_else(|| error("the host is closed"))
    }

    fn read<'py>(&mut self, py: Python<'py>, agent: usize, name: &str) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.binding()?.read(agent, name).map_err(error)?)
    }

    fn decide(&mut self, py: Python<'_>, observations: Vec<Bound<'_, PyAny>>) -> PyResult<()> {
        let values =
            observations.iter().map(|each| to_value(each, "observation")).collect::<PyResult<_>>()?;
        let host = &mut self.binding()?.host;
        // While an editor has the host paused, Python's other threads go on, and Ctrl+C is handled.
        while host.address().is_some() && !py.detach(|| host.wait_for_turn(BETWEEN_SIGNAL_CHECKS)) {
            py.check_signals()?;
        }
        self.context.try_borrow_mut(py)?.observations = observations.into_iter().map(Bound::unbind).collect();
        let result = self.binding()?.tick(values);
        let mut context = self.context.try_borrow_mut(py)?;
        let (observations, interruption) =
            (std::mem::take(&mut context.observations), context.interruption.take());
        drop((context, observations));
        interruption.map_or(result.map_err(error), Err)
    }
}

#[pymethods]
impl Host {
    #[new]
    #[pyo3(signature = (path, natives = None, **options))]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        natives: Option<&Bound<'_, PyDict>>,
        options: Option<Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let context = Py::new(py, PyContext::default())?;
        let natives = natives
            .into_iter()
            .flatten()
            .map(|(name, source)| leaf::native(name.extract()?, &source, context.clone_ref(py)));
        let options = to_value(&options.unwrap_or_else(|| PyDict::new(py)), "options")?;
        let binding = Binding::open(&path, &options, natives.collect::<PyResult<_>>()?).map_err(error)?;
        Ok(Self { binding: Some(binding).into(), context })
    }

    fn tick<'py>(&mut self, py: Python<'py>, observation: Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.decide(py, vec![observation])?;
        self.read(py, 0, "commands")
    }

    fn tick_agents<'py>(
        &mut self,
        py: Python<'py>,
        observations: Vec<Bound<'py, PyAny>>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let agents = observations.len();
        self.decide(py, observations)?;
        (0..agents).map(|agent| self.read(py, agent, "commands")).collect()
    }

    #[pyo3(signature = (agent = 0))]
    fn status<'py>(&mut self, py: Python<'py>, agent: usize) -> PyResult<Bound<'py, PyAny>> {
        self.read(py, agent, "status")
    }

    #[pyo3(signature = (agent = 0))]
    fn board<'py>(&mut self, py: Python<'py>, agent: usize) -> PyResult<Bound<'py, PyAny>> {
        self.read(py, agent, "board")
    }

    #[pyo3(signature = (agent = 0))]
    fn trace<'py>(&mut self, py: Python<'py>, agent: usize) -> PyResult<Bound<'py, PyAny>> {
        self.read(py, agent, "trace")
    }

    fn health<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.read(py, 0, "health")
    }

    fn trouble<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.read(py, 0, "trouble")
    }

    fn address<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.read(py, 0, "address")
    }

    #[pyo3(signature = (key, value, agent = 0))]
    fn set(&mut self, key: &str, value: &Bound<'_, PyAny>, agent: usize) -> PyResult<()> {
        self.binding()?.host.set(agent, key, to_value(value, key)?).map_err(error)
    }

    fn metric(&mut self, name: String, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let value = to_value(value, &name)?;
        self.binding().map(|binding| binding.host.set_metric(name.into(), value))
    }

    fn draw(&mut self, drawing: &Bound<'_, PyAny>) -> PyResult<()> {
        self.binding()?.draw(&to_value(drawing, "drawing")?).map_err(error)
    }

    fn reload(&mut self) -> PyResult<()> {
        self.binding().map(|binding| binding.host.reload())
    }

    fn close(&mut self) {
        self.binding = None.into();
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&mut self, _exception: &Bound<'_, PyTuple>) {
        self.close();
    }
}
