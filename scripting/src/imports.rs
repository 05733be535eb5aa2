//! Finding the module that an `import` stands for. All were loaded before any script runs.

use alloc::collections::BTreeMap;
use alloc::string::String;

use arbitree_agent::{Deadline, LeafError, Text, guarded};
use rhai::{Engine, EvalAltResult, Module, ModuleResolver, Position, Shared};

use crate::budget::{self, LEAF_OPERATIONS};
use crate::error::{ScriptResult, explain};

#[derive(Clone, Default)]
pub(crate) struct Imports {
    /// For each file, where its imports lead.
    pub(crate) targets: BTreeMap<Text, BTreeMap<String, Text>>,
    modules: BTreeMap<Text, Shared<Module>>,
}

impl ModuleResolver for Imports {
    fn resolve(
        &self,
        _: &Engine,
        source: Option<&str>,
        name: &str,
        position: Position,
    ) -> ScriptResult<Shared<Module>> {
        let own = source.and_then(|source| self.targets.get(source)?.get(name));
        let target = own.or_else(|| self.targets.values().find_map(|targets| targets.get(name)));
        target
            .and_then(|path| self.modules.get(path))
            .cloned()
            .ok_or_else(|| EvalAltResult::ErrorModuleNotFound(name.into(), position).into())
    }
}

impl Imports {
    /// Has `evaluate` run a file's top level, and gives `engine` the module that comes of it.
    pub(crate) fn add(
        &mut self,
        engine: &mut Engine,
        path: &Text,
        evaluate: impl FnOnce(&Engine) -> ScriptResult<Module>,
    ) -> Result<Shared<Module>, LeafError> {
        let run = || {
            evaluate(engine)
                .inspect(|_| crate::closures::keep())
                .map_err(|error| explain(*error, path, Some(1)))
        };
        let mut module = budget::within(LEAF_OPERATIONS, Deadline::Applies, || guarded(run))?;
        module.build_index();
        let module = Shared::new(module);
        self.modules.insert(path.clone(), module.clone());
        engine.set_module_resolver(self.clone());
        Ok(module)
    }
}
