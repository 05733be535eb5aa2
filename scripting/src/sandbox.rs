//! An engine with every way out closed, and every size limited.

use rhai::module_resolvers::DummyModuleResolver;
use rhai::{Dynamic, Engine, Module, Shared};

use crate::{budget, closures, compare, replacements, sorting, thread};

pub(crate) const LONGEST_STRING: usize = 256 << 10;
pub(crate) use arbitree_agent::script::MOST_ITEMS;

pub(crate) fn engine(library: Shared<Module>) -> Engine {
    let mut engine = Engine::new_raw();
    engine.register_global_module(library);
    engine
        .set_max_call_levels(64)
        .set_max_variables(4_096)
        .set_max_functions(4_096)
        .set_max_modules(1_024)
        .set_max_string_size(LONGEST_STRING)
        .set_max_array_size(MOST_ITEMS)
        .set_max_map_size(MOST_ITEMS)
        // The interner is a lock that all threads would share.
        .set_max_strings_interned(0)
        .set_module_resolver(DummyModuleResolver::new())
        .on_progress(|_| budget::spend().map(Dynamic::from))
        .on_print(|text| thread::context(|ctx| ctx.print(text)))
        .on_debug(|text, _, _| thread::context(|ctx| ctx.print(text)));

    compare::register(&mut engine);
    closures::register(&mut engine);
    replacements::register(&mut engine);
    sorting::register(&mut engine);
    #[cfg(feature = "std")]
    crate::parse::configure(&mut engine);
    engine
}
