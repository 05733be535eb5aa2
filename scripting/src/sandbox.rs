//! An engine with every way out closed, and every size limited.

use alloc::string::ToString;

use rhai::module_resolvers::DummyModuleResolver;

use rhai::{Dynamic, Engine, EvalAltResult, ImmutableString, Module, Position, Shared};

use crate::error::Outcome;
use crate::{budget, thread};

pub(crate) const LONGEST_STRING: usize = 256 << 10;
pub(crate) const MOST_ITEMS: usize = 50_000;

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

    // Curried values escape the size limits, and can double with each step.
    #[cfg(feature = "std")]
    engine.set_max_expr_depths(128, 128).disable_symbol("eval").disable_symbol("curry");
    engine.register_fn("sleep", |_: rhai::INT| no_sleep());
    engine.register_fn("sleep", |_: rhai::FLOAT| no_sleep());
    engine.register_fn("replace", replace);
    engine.register_fn("replace", |text: &mut ImmutableString, old: char, new: &str| {
        replace(text, &old.to_string(), new)
    });
    engine
}

fn no_sleep() -> Outcome<()> {
    Err("`sleep` is not available: time passes between ticks".into())
}

/// Rhai's own `replace` builds its result before it checks the size, which may be gigabytes.
fn replace(text: &mut ImmutableString, old: &str, new: &str) -> Outcome<()> {
    if text.matches(old).count().saturating_mul(new.len()) > LONGEST_STRING {
        return Err(EvalAltResult::ErrorDataTooLarge("Length of string".into(), Position::NONE).into());
    }
    if !text.is_empty() {
        *text = text.as_str().replace(old, new).into();
    }
    Ok(())
}
