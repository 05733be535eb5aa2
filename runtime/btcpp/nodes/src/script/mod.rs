//! The library's scripting language.

mod evaluate;
mod syntax;

use alloc::format;

use arbitree_agent::{LeafResult, Value};
pub use syntax::Script;

use crate::node::Node;

/// Runs the code in a port, and returns the value of its last statement.
pub(crate) fn run(node: &mut Node<'_>, port: &str) -> LeafResult<Value> {
    let code = node.text(port)?;
    let run = |script: Script<'_>| {
        script.statements.iter().try_fold(Value::Unit, |_, statement| evaluate::value(statement, node.ctx))
    };
    Script::parse(&code).and_then(run).map_err(|cause| format!("in {port}=\"{code:.80}\": {cause}").into())
}

pub(crate) fn test(node: &mut Node<'_>, port: &str) -> LeafResult<bool> {
    let value = run(node, port)?;
    crate::values::to_bool(&value)
        .ok_or_else(|| format!("`{port}` must give true or false, but gives {}", value.brief(40)).into())
}
