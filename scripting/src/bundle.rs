//! Loading a bundle, whose scripts run as Rhai Grain bytecode.

use alloc::format;
use alloc::string::ToString;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem;

use arbitree_agent::{Compiled, Leaf};
use arbitree_stored::bundle::{Bundle, BundleError};
use rhai::grain::{Program, SharedProgram, Vm};
use rhai::{CallFnOptions, Dynamic, Engine, Module, Scope, Shared};

use crate::error::ScriptResult;
use crate::imports::Imports;
use crate::leaf::{Arguments, Callable, ScriptLeaf};
use crate::{api, budget, compare, library, sandbox};

/// How many times the usual operations a script of a version 1 bundle gets.
const VERSION_1_ALLOWANCE: u32 = 16;

struct Grain {
    engine: Arc<Engine>,
    program: SharedProgram,
    /// Where Rhai's own functions, such as `map`, find the program's closures.
    closures: Option<Shared<Module>>,
}

impl Callable for Grain {
    fn call(
        &self,
        name: &str,
        this: Option<&mut Dynamic>,
        arguments: Arguments<impl Iterator<Item = Dynamic>>,
    ) -> ScriptResult<Dynamic> {
        let mut global = self.engine.new_global_runtime_state();
        global.lib.extend(self.closures.clone());
        let mut options = CallFnOptions::new();
        options.this_ptr = this;
        Vm::with_global_state(&self.engine, global).call_fn_with_options(
            options,
            &mut Scope::new(),
            &self.program,
            name,
            arguments,
        )
    }
}

/// Loads what `arbitree export --to bundle` wrote, for any number of [`arbitree_agent::Agent`]s.
/// `native` gives the host's leaves by name.
pub fn load_bundle(
    bytes: &[u8],
    mut native: impl FnMut(&str) -> Option<Arc<dyn Leaf>>,
) -> Result<Arc<Compiled>, BundleError> {
    let mut bundle = Bundle::from_bytes(bytes)?;
    let (scripts, mut imports) = (mem::take(&mut bundle.scripts), Imports::default());
    let is_named = |name: &str| {
        scripts.iter().any(|script| script.code.windows(name.len()).any(|found| found == name.as_bytes()))
    };
    let mut engine = sandbox::engine(library::subset(is_named));
    if bundle.version == 1 {
        compare::replace_operators(&mut engine);
        // Each operator then counts as an operation, which it did not when the scripts were written.
        engine.on_progress(|_| budget::spend_against(VERSION_1_ALLOWANCE).map(Dynamic::from));
    }
    api::register(&mut engine, bundle.queries.drain(..).filter(|&(_, arguments)| arguments <= 32));
    imports.targets.extend(scripts.iter().map(|script| (script.path.clone(), script.imports.clone())));
    let mut programs = Vec::new();
    for script in &scripts {
        let mut program = Program::read(&script.code)
            .map_err(|error| BundleError::Script(format!("{}: {error}", script.path)))?;
        program.set_source(&*script.path);
        let program = program.into_shared();
        let is_imported = scripts.iter().any(|other| other.imports.values().any(|path| *path == script.path));
        let evaluate = |engine: &Engine| Module::eval_grain_as_new(Scope::new(), program.clone(), engine);
        let module = (is_imported || program.makes_fn_pointers())
            .then(|| imports.add(&mut engine, &script.path, evaluate));
        programs.push((program, module.transpose().map_err(|error| BundleError::Script(error.to_string()))?));
    }
    let engine = Arc::new(engine);
    let leaves = Vec::from_iter(scripts.into_iter().zip(programs).map(|(script, (program, closures))| {
        let code = Grain { engine: engine.clone(), program, closures };
        Arc::new(ScriptLeaf {
            code,
            file: script.path,
            lines: script.lines,
            uses_this: script.uses_this,
            ctx: Default::default(),
            #[cfg(feature = "std")]
            inspector: None,
        }) as Arc<dyn Leaf>
    }));
    let native = |name: &str| native(name).or_else(|| arbitree_btcpp::leaf(name));
    bundle.link(native, |place| leaves.get(place).cloned()).map(Arc::new)
}
