//! Freeing closures that capture themselves.
//!
//! Rhai counts references to captured variables, so a closure that is stored in a variable which it
//! captures is never freed. The parser puts `!` before each closure that captures something. That operator
//! notes the variables, and the cycles among them are cut when the call ends.

use alloc::format;
use alloc::vec::Vec;

use rhai::{Dynamic, Engine, FnPtr};

use crate::error::ScriptResult;
use crate::{budget, thread};

/// The function that the parser puts before a call which would wait for its own lock.
pub(crate) const LOCKED: &str = "arbitree_locked";

pub(crate) fn register(engine: &mut Engine) {
    engine.register_fn(LOCKED, |name: &str| -> ScriptResult<()> {
        Err(format!("a closure uses `{name}` while a method of `{name}` runs; let it use a copy, or `this`")
            .into())
    });
    engine.register_fn("!", |closure: FnPtr| {
        budget::refund();
        thread::captured(|captured| captured.extend(closure.iter_curry().cloned()));
        closure
    });
}

/// No closure outlives its call, as only data can be kept.
pub(crate) fn cut_cycles() {
    while let Some(mut variable) = thread::captured(Vec::pop) {
        if let Some(mut value) = variable.write_lock::<Dynamic>() {
            value.deep_scan(|part| {
                if let Some(mut closure) = part.write_lock::<FnPtr>() {
                    closure.set_curry([]);
                }
            });
        }
    }
}

/// For the top level of an import, whose closures last as long as its module.
pub(crate) fn keep() {
    thread::captured(Vec::clear);
}
