//! The compiled part of the Python package `arbitree`. `_native.pyi` has its types and its help.

mod context;
mod host;
mod leaf;
mod values;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;

pyo3::create_exception!(arbitree, Error, PyException, "Arbitree cannot do what was asked.");

fn error(cause: impl ToString) -> PyErr {
    Error::new_err(cause.to_string())
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<host::Host>()?;
    module.add_class::<context::PyContext>()?;
    module.add_function(wrap_pyfunction!(values::answer_line, module)?)?;
    module.add("Error", module.py().get_type::<Error>())
}
