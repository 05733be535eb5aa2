//! Python's plain data as values, and back.

use arbitree_agent::{Map, Text, Value};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use pyo3::{IntoPyObjectExt, intern};

/// It also stops at data that holds itself.
const DEEPEST: usize = 64;

/// `what` names the object in an error.
pub(crate) fn to_value(object: &Bound<'_, PyAny>, what: &str) -> PyResult<Value> {
    let mut path = Vec::new();
    convert(object, 0, &mut path).map_err(|error| {
        if !error.is_instance_of::<PyTypeError>(object.py()) {
            return error;
        }
        let path = String::from_iter(path.into_iter().rev().take(8));
        PyTypeError::new_err(format!("{what}{path}: {}", error.value(object.py())))
    })
}

/// After an error, `path` has the way to it from the inside out.
fn convert(object: &Bound<'_, PyAny>, depth: usize, path: &mut Vec<String>) -> PyResult<Value> {
    if object.is_none() {
        Ok(Value::Unit)
    } else if let Ok(flag) = object.cast::<PyBool>() {
        Ok(flag.is_true().into())
    } else if let Ok(number) = object.cast::<PyFloat>() {
        Ok(number.value().into())
    } else if object.is_instance_of::<PyInt>() {
        object.extract().map(Value::Int).or_else(|_| object.extract().map(Value::Float))
    } else if let Ok(text) = object.cast::<PyString>() {
        Ok(text.to_str()?.into())
    } else if depth == DEEPEST {
        Err(PyTypeError::new_err(format!("it is nested more than {DEEPEST} deep, or holds itself")))
    } else if let Ok(entries) = object.cast::<PyDict>() {
        let entry = |(key, part): (Bound<'_, PyAny>, Bound<'_, PyAny>)| {
            let key = match key.cast_exact::<PyString>() {
                Ok(key) => Text::from(key.to_str()?),
                Err(_) => Text::from(key.str()?.to_str()?),
            };
            let part = convert(&part, depth + 1, path).inspect_err(|_| path.push(format!(".{key}")))?;
            Ok((key, part))
        };
        let mut all = Vec::with_capacity(entries.len());
        entries.iter().map(entry).try_for_each(|entry: PyResult<_>| entry.map(|entry| all.push(entry)))?;
        Ok(Map::from(all).into())
    } else if object.is_exact_instance_of::<PyList>() || object.is_exact_instance_of::<PyTuple>() {
        let item = |(index, item): (usize, PyResult<Bound<'_, PyAny>>)| {
            convert(&item?, depth + 1, path).inspect_err(|_| path.push(format!("[{index}]")))
        };
        Ok(Value::List(object.try_iter()?.enumerate().map(item).collect::<PyResult<_>>()?))
    } else {
        let py = object.py();
        convert(
            &py.import(intern!(py, "arbitree._plain"))?.call_method1(intern!(py, "plainer"), (object,))?,
            depth + 1,
            path,
        )
    }
}

pub(crate) fn to_list<'py>(py: Python<'py>, items: &[Value]) -> PyResult<Bound<'py, PyAny>> {
    let list = PyList::empty(py);
    items.iter().try_for_each(|item| list.append(to_python(py, item)?))?;
    Ok(list.into_any())
}

pub(crate) fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Unit => Ok(py.None().into_bound(py)),
        Value::Bool(flag) => flag.into_bound_py_any(py),
        Value::Int(whole) => whole.into_bound_py_any(py),
        Value::Float(number) => number.into_bound_py_any(py),
        Value::Text(text) => (&**text).into_bound_py_any(py),
        Value::List(items) => to_list(py, items),
        Value::Map(map) => {
            let entries = PyDict::new(py);
            map.iter().try_for_each(|(key, part)| entries.set_item(&**key, to_python(py, part)?))?;
            Ok(entries.into_any())
        }
    }
}

/// A simulator's answer as a line of JSON. Its data is read as a host reads it.
#[pyfunction]
pub(crate) fn answer_line<'py>(answer: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
    let line = arbitree_run::json::text_with_nan(&to_value(answer, "answer")?, "NaN") + "\n";
    Ok(PyBytes::new(answer.py(), line.as_bytes()))
}
