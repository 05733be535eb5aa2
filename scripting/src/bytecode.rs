//! Runs a script without imports as bytecode, on a VM that each thread keeps.
//!
//! The VM remembers which function a call resolves to, which Rhai would look up anew in every call.

use std::cell::Cell;

use rhai::grain::{Compiler, Program, Vm};
use rhai::{AST, CallFnOptions, Dynamic, Engine, Scope};

use crate::error::ScriptResult;
use crate::leaf::{Arguments, Callable};

struct Machine {
    engine: &'static Engine,
    vm: Vm<'static>,
    scope: Scope<'static>,
}

thread_local! {
    /// A call takes it out and puts it back, so that a panic leaves none in a broken state.
    static MACHINE: Cell<Option<Box<Machine>>> = const { Cell::new(None) };
}

pub(crate) struct BytecodeScript {
    engine: &'static Engine,
    program: Program<'static>,
}

impl BytecodeScript {
    /// `None` for a script with a top level or with closures, which would leave traces in the VM.
    pub(crate) fn of(engine: &'static Engine, ast: &AST) -> Option<Self> {
        // Rhai's own functions do not find one that bytecode passes by its name.
        let is_plain = ast.statements().is_empty() && crate::analysis::functions_as_values(ast).is_empty();
        let program = is_plain.then(|| Compiler::new().compile(ast))?;
        // What can be written out needs no syntax tree, whose functions the VM would remember.
        (program.write().is_ok() && !program.makes_fn_pointers()).then_some(Self { engine, program })
    }
}

impl Callable for BytecodeScript {
    #[inline(always)]
    fn call(
        &self,
        name: &str,
        this: Option<&mut Dynamic>,
        arguments: Arguments<impl Iterator<Item = Dynamic>>,
    ) -> ScriptResult<Dynamic> {
        let kept = MACHINE.take().filter(|machine| std::ptr::eq(machine.engine, self.engine));
        let mut machine = kept.unwrap_or_else(|| {
            // `Vm::new` would lock and clear its record of errors in every call.
            let vm = Vm::with_global_state(self.engine, self.engine.new_global_runtime_state());
            Box::new(Machine { engine: self.engine, vm, scope: Scope::new() })
        });
        let mut options = CallFnOptions::new().eval_ast(false);
        options.this_ptr = this;
        let result =
            machine.vm.call_fn_with_options(options, &mut machine.scope, &self.program, name, arguments);
        // After an error, it may still hold what the script was working on. Its record of caught errors
        // is never cleared, and would grow.
        let is_clean = result.is_ok() && machine.vm.fault_trace().is_empty();
        MACHINE.set(is_clean.then_some(machine));
        result
    }
}
