//! Running the top levels of a script's files, so that the compiler takes their constants from Rhai itself.

use std::sync::mpsc;

use arbitree_agent::script::TopLevel;
use arbitree_agent::{Deadline, LeafError, Text, Value, guarded};
use rhai::{ASTFlags, Dynamic, Scope, Stmt};

use crate::budget::{self, LEAF_OPERATIONS};
use crate::compile::{Unit, Units};
use crate::convert::to_value;
use crate::engines;
use crate::error::explain;

/// `None` for what is not plain data. A character would pass for a string.
fn entry(name: &str, mut value: Dynamic) -> Option<(Text, Value)> {
    let mut has_letter = false;
    value.deep_scan(|part| has_letter |= part.is_char());
    Some((name.into(), to_value(&value).ok().filter(|_| !has_letter)?))
}

/// A function that reads each constant as the file's own functions would.
fn reader_of_constants(unit: &Unit) -> String {
    let reads = unit.ast.statements().iter().filter_map(|statement| match statement {
        Stmt::Var(variable, flags, _) if flags.contains(ASTFlags::CONSTANT) => {
            Some(format!("try {{ arbitree_constant(\"{0}\", global::{0}); }} catch {{}}\n", variable.0.name))
        }
        _ => None,
    });
    format!("fn arbitree_read_constants() {{ {} }}", String::from_iter(reads))
}

pub(crate) fn run(units: &Units) -> Result<Vec<TopLevel>, LeafError> {
    let (mut engine, (sender, constants)) = (engines::for_leaves(&[]), mpsc::channel());
    engine.register_fn("arbitree_constant", move |name: &str, value: Dynamic| {
        // The receiver outlives the engine.
        let _ = sender.send(entry(name, value));
    });
    let modules = units.import_into(&mut engine)?;
    let top_level = |(index, unit): (usize, &Unit)| {
        let mut ast = unit.ast.merge(&engine.compile(reader_of_constants(unit)).map_err(LeafError::new)?);
        ast.set_source(&*unit.path);
        let call = || {
            let result = engine.call_fn::<Dynamic>(&mut Scope::new(), &ast, "arbitree_read_constants", ());
            result.map(|_| budget::used()).map_err(|error| explain(*error, &unit.path, Some(1)))
        };
        let operations = budget::within(LEAF_OPERATIONS, Deadline::Applies, || guarded(call))?;
        let exported = modules.get(index).into_iter().flat_map(|module| module.iter_var());
        Ok(TopLevel {
            constants: constants.try_iter().flatten().collect(),
            exports: exported.filter_map(|(name, value)| entry(name, value.clone())).collect(),
            operations,
        })
    };
    units.imported.iter().chain([&units.main]).enumerate().map(top_level).collect()
}
