//! `arbitree.Host`

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use arbitree_binding::{Binding, Part};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyMapping, PyTuple};

use crate::context::PyContext;
use crate::values::{to_list, to_python, to_value};
use crate::{error, leaf};

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);

/// A tick of one agent takes no heap for these.
type Few<T> = smallvec::SmallVec<[T; 1]>;

/// A graph that is ticked from a program's own loop.
#[pyclass(module = "arbitree")]
pub(crate) struct Host {
    /// `None` once it is closed. The mutex is never locked: it only lets Python pass the host to other threads.
    binding: Mutex<Option<Binding>>,
    context: Py<PyContext>,
}

/// Closing calls leaves, which must not meet an exception that is on its way up.
impl Drop for Host {
    fn drop(&mut self) {
        Python::attach(|py| {
            let pending = PyErr::take(py);
            self.binding = None.into();
            pending.into_iter().for_each(|error| error.restore(py));
        });
    }
}

impl Host {
    fn binding(&mut self) -> PyResult<&mut Binding> {
        self.binding
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .as_mut()
            .ok_or_else(|| error("the host is closed"))
    }

    fn read<'py>(&mut self, py: Python<'py>, agent: usize, part: Part) -> PyResult<Bound<'py, PyAny>> {
        match part {
            Part::Commands => to_list(py, self.binding()?.commands(agent).map_err(error)?),
            _ => to_python(py, &self.binding()?.read(agent, part).map_err(error)?),
        }
    }

    /// The host's only agent, unless one is named.
    fn agent_or_only(&mut self, agent: Option<usize>) -> PyResult<usize> {
        agent.map_or_else(|| self.binding()?.host.only_agent().map_err(error), Ok)
    }

    fn raise_interruption(&self, py: Python<'_>) -> PyResult<()> {
        self.context.try_borrow_mut(py)?.interruption.take().map_or(Ok(()), Err)
    }

    fn decide(&mut self, py: Python<'_>, ticks: Few<(usize, Bound<'_, PyAny>, Option<f64>)>) -> PyResult<()> {
        let value = |(agent, seen, dt): &(usize, Bound<'_, PyAny>, Option<f64>)| {
            Ok((*agent, std::sync::Arc::new(to_value(seen, "observation")?) as _, *dt))
        };
        let mut values = Few::with_capacity(ticks.len());
        ticks.iter().map(value).try_for_each(|value: PyResult<_>| value.map(|value| values.push(value)))?;
        let host = &mut self.binding()?.host;
        ticks.iter().try_for_each(|(agent, ..)| host.check_agent(*agent)).map_err(error)?;
        // While an editor has the host paused, Python's other threads go on, and Ctrl+C is handled.
        while host.address().is_some() && !py.detach(|| host.wait_for_turn(BETWEEN_SIGNAL_CHECKS)) {
            py.check_signals()?;
        }
        for (agent, seen, _) in ticks {
            // The earlier one may run Python code as it goes, so that waits until the context is free.
            let earlier = self
                .context
                .try_borrow_mut(py)?
                .agents
                .entry(agent)
                .or_default()
                .observation
                .replace(seen.unbind());
            drop(earlier);
        }
        let result = self.binding()?.tick(values);
        self.raise_interruption(py).and(result.map_err(error))
    }

    fn halt<'py>(&mut self, py: Python<'py>, agent: usize, removes: bool) -> PyResult<Bound<'py, PyAny>> {
        self.binding()?.halt(agent, removes).map_err(error)?;
        let objects = self.context.try_borrow_mut(py)?.agents.remove(&agent);
        drop(objects);
        self.raise_interruption(py)?;
        self.read(py, agent, Part::Commands)
    }
}

/// One number for all, or one for each in a list or a dict that is like the observations'.
fn dt_of(dt: Option<&Bound<'_, PyAny>>, key: usize) -> PyResult<Option<f64>> {
    dt.map(|dt| if dt.len().is_ok() { dt.get_item(key)?.extract() } else { dt.extract() }).transpose()
}

#[pymethods]
impl Host {
    #[new]
    #[pyo3(signature = (path, natives = None, *, queries = None, **options))]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        natives: Option<&Bound<'_, PyDict>>,
        queries: Option<&Bound<'_, PyDict>>,
        options: Option<Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let context = Py::new(py, PyContext::default())?;
        let natives = natives
            .into_iter()
            .flatten()
            .map(|(name, source)| leaf::native(&name.extract::<String>()?, &source, context.clone_ref(py)));
        let queries = queries.into_iter().flatten().map(|(name, function)| {
            let name: String = name.extract()?;
            leaf::query(&name, &function, context.clone_ref(py)).map(|query| (name, query))
        });
        let options = to_value(&options.unwrap_or_else(|| PyDict::new(py)), "options")?;
        if options.get("thread_safe").is_some() {
            return Err(error("`thread_safe` is not for Python, whose functions run one at a time"));
        }
        let binding = Binding::open(
            &path,
            &options,
            natives.collect::<PyResult<_>>()?,
            queries.collect::<PyResult<_>>()?,
        )
        .map_err(error)?;
        Ok(Self { binding: Some(binding).into(), context })
    }

    #[pyo3(signature = (observation, dt = None, agent = None))]
    fn tick<'py>(
        &mut self,
        py: Python<'py>,
        observation: Bound<'py, PyAny>,
        dt: Option<f64>,
        agent: Option<usize>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let agent = self.agent_or_only(agent)?;
        self.decide(py, [(agent, observation, dt)].into())?;
        self.read(py, agent, Part::Commands)
    }

    #[pyo3(signature = (observations, dt = None))]
    fn tick_agents<'py>(
        &mut self,
        py: Python<'py>,
        observations: &Bound<'py, PyAny>,
        dt: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if let Ok(by_agent) = observations.cast::<PyMapping>() {
            let (agents, commands): (Vec<usize>, _) = (by_agent.keys()?.extract()?, PyDict::new(py));
            let tick = |&agent: &usize| Ok((agent, by_agent.get_item(agent)?, dt_of(dt, agent)?));
            self.decide(py, agents.iter().map(tick).collect::<PyResult<_>>()?)?;
            agents
                .into_iter()
                .try_for_each(|agent| commands.set_item(agent, self.read(py, agent, Part::Commands)?))?;
            return Ok(commands.into_any());
        }
        let observations: Vec<Bound<'py, PyAny>> = observations.extract()?;
        let agents = self.binding()?.host.numbers_for(observations.len()).map_err(error)?;
        let tick = |(index, seen)| Ok((agents[index], seen, dt_of(dt, index)?));
        self.decide(py, observations.into_iter().enumerate().map(tick).collect::<PyResult<_>>()?)?;
        let commands = agents.into_iter().map(|agent| self.read(py, agent, Part::Commands));
        Ok(PyList::new(py, commands.collect::<PyResult<Vec<_>>>()?)?.into_any())
    }

    #[pyo3(signature = (role = None, *, name = None, state = None))]
    fn add_agent(
        &mut self,
        role: Option<&str>,
        name: Option<&str>,
        state: Option<Cow<'_, [u8]>>,
    ) -> PyResult<usize> {
        self.binding()?.add(role, name, state.as_deref()).map_err(error)
    }

    fn remove_agent<'py>(&mut self, py: Python<'py>, agent: usize) -> PyResult<Bound<'py, PyAny>> {
        self.halt(py, agent, true)
    }

    #[pyo3(signature = (agent = None))]
    fn reset_agent<'py>(&mut self, py: Python<'py>, agent: Option<usize>) -> PyResult<Bound<'py, PyAny>> {
        let agent = self.agent_or_only(agent)?;
        self.halt(py, agent, false)
    }

    #[pyo3(signature = (agent = None))]
    fn save<'py>(&mut self, py: Python<'py>, agent: Option<usize>) -> PyResult<Bound<'py, PyBytes>> {
        let agent = self.agent_or_only(agent)?;
        Ok(PyBytes::new(py, &self.binding()?.host.save(agent).map_err(error)?))
    }

    fn agents<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.read(py, 0, Part::Agents)
    }

    #[pyo3(signature = (agent = 0))]
    fn severity<'py>(&mut self, py: Python<'py>, agent: usize) -> PyResult<Bound<'py, PyAny>> {
        self.read(py, agent, Part::Severity)
    }

    #[pyo3(signature = (agent = 0))]
    fn status<'py>(&mut self, py: Python<'py>, agent: usize) -> PyResult<Bound<'py, PyAny>> {
        self.read(py, agent, Part::Status)
    }

    #[pyo3(signature = (agent = 0))]
    fn board<'py>(&mut self, py: Python<'py>, agent: usize) -> PyResult<Bound<'py, PyAny>> {
        self.read(py, agent, Part::Board)
    }

    #[pyo3(signature = (agent = 0))]
    fn trace<'py>(&mut self, py: Python<'py>, agent: usize) -> PyResult<Bound<'py, PyAny>> {
        self.read(py, agent, Part::Trace)
    }

    fn health<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.read(py, 0, Part::Health)
    }

    fn trouble<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.read(py, 0, Part::Trouble)
    }

    fn address<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.read(py, 0, Part::Address)
    }

    #[pyo3(signature = (key, value, agent = 0))]
    fn set(&mut self, key: &str, value: &Bound<'_, PyAny>, agent: usize) -> PyResult<()> {
        self.binding()?.host.set(agent, key, to_value(value, key)?).map_err(error)
    }

    #[pyo3(signature = (name, data = None, agent = None))]
    fn send(&mut self, name: &str, data: Option<&Bound<'_, PyAny>>, agent: Option<usize>) -> PyResult<()> {
        let (agent, data) =
            (self.agent_or_only(agent)?, data.map(|data| to_value(data, "data")).transpose()?);
        self.binding()?.host.send(agent, name, &data).map_err(error)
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

    fn write_recording(&mut self, path: PathBuf) -> PyResult<()> {
        self.binding()?.host.write_recording(path).map_err(error)
    }

    fn close(&mut self, py: Python<'_>) -> PyResult<()> {
        self.binding = None.into();
        let agents = std::mem::take(&mut self.context.try_borrow_mut(py)?.agents);
        drop(agents);
        self.raise_interruption(py)
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&mut self, py: Python<'_>, _exception: &Bound<'_, PyTuple>) -> PyResult<()> {
        self.close(py)
    }
}
