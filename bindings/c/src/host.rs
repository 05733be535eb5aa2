//! Opening and closing a graph, and what concerns all its agents.

use std::ffi::c_char;
use std::ptr::null_mut;
use std::sync::{Mutex, TryLockError};

use arbitree_agent::{LeafError, LeafResult};
use arbitree_binding::{Binding, Query as Answer};

use crate::boundary::{Texts, exported, items, text, value};
use crate::leaf::{Leaf, Native, Query};

/// A graph with its agents.
pub struct Host(Mutex<Option<State>>);

pub(crate) struct State {
    pub(crate) binding: Binding,
    pub(crate) texts: Texts,
    pub(crate) saved: Vec<u8>,
}

pub(crate) fn with<T>(host: Option<&Host>, failed: T, body: impl FnOnce(&mut State) -> LeafResult<T>) -> T {
    exported(failed, || match host.ok_or("the host is NULL")?.0.try_lock() {
        Ok(mut state) => body(state.as_mut().ok_or("the host is closed")?),
        Err(TryLockError::WouldBlock) => Err("the host is in use, by a tick or by another thread".into()),
        Err(TryLockError::Poisoned(_)) => Err("the host has stopped after an internal error".into()),
    })
}

unsafe fn open(
    path: *const c_char,
    options: *const c_char,
    natives: Vec<arbitree_binding::Native>,
    queries: Vec<(String, Answer)>,
) -> LeafResult<*mut Host> {
    let options = unsafe { value(if options.is_null() { c"{}".as_ptr() } else { options }, "`options`") }?;
    let binding = Binding::open(unsafe { text(path, "the path") }?.as_ref(), &options, natives, queries)?;
    Ok(Box::into_raw(Box::new(Host(Mutex::new(Some(State {
        binding,
        texts: Texts::default(),
        saved: Vec::new(),
    }))))))
}

/// Loads the graph at `path`. `options` is NULL, or a JSON object with any of `seed`, `roles`, `dt`, `reload`, `serve`,
/// `token`, `allow_control`, `record`, `record_last`, `trace` and `thread_safe`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_open(
    path: *const c_char,
    options: *const c_char,
    natives: *const Native,
    native_count: usize,
) -> *mut Host {
    exported(null_mut(), || unsafe {
        let natives = items(natives, native_count, "`natives`")?.iter().map(|native| native.read());
        open(path, options, natives.collect::<LeafResult<_>>()?, Vec::new())
    })
}

/// As arbitree_open(), with leaves that have a function for each question, and with the queries of the graph's interface.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_open_with(
    path: *const c_char,
    options: *const c_char,
    leaves: *const Leaf,
    leaf_count: usize,
    queries: *const Query,
    query_count: usize,
) -> *mut Host {
    exported(null_mut(), || unsafe {
        let natives = items(leaves, leaf_count, "`leaves`")?.iter().map(|leaf| leaf.read());
        let queries = items(queries, query_count, "`queries`")?.iter().map(|query| query.read());
        open(path, options, natives.collect::<LeafResult<_>>()?, queries.collect::<LeafResult<_>>()?)
    })
}

/// Halts what runs, ends the recording, stops serving, and frees the host. It fails from within a callback. NULL does no harm.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_close(host: *mut Host) -> bool {
    exported(false, || {
        let Some(open) = (unsafe { host.as_ref() }) else { return Ok(true) };
        // Halting calls leaves, and one that uses the host must find it in use, not freed.
        match open.0.try_lock() {
            Err(TryLockError::WouldBlock) => {
                return Err("the host cannot be closed while it is in use".into());
            }
            Err(TryLockError::Poisoned(_)) => {}
            Ok(mut state) => *state = None,
        }
        drop(unsafe { Box::from_raw(host) });
        Ok(true)
    })
}

/// Sets a figure for the editor to show and plot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_metric(host: Option<&Host>, name: *const c_char, number: f64) -> bool {
    with(host, false, |state| {
        state.binding.host.set_metric(unsafe { text(name, "the name") }?.to_owned().into(), number.into());
        Ok(true)
    })
}

/// Sets the picture for the next ticks. `json` is a drawing, as a simulator sends one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_draw(host: Option<&Host>, json: *const c_char) -> bool {
    with(host, false, |state| {
        state.binding.draw(&unsafe { value(json, "the drawing") }?)?;
        Ok(true)
    })
}

/// Reads the files again. It fails if one has an error or a new warning, and then none is taken.
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_reload(host: Option<&Host>) -> bool {
    with(host, false, |state| {
        state.binding.host.reload();
        state.binding.host.trouble_with_files().map_or(Ok(true), |trouble| Err(trouble.into()))
    })
}

/// Writes the seconds that the option `record_last` keeps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_write_recording(host: Option<&Host>, path: *const c_char) -> bool {
    with(host, false, |state| {
        state.binding.host.write_recording(unsafe { text(path, "the path") }?).map_err(LeafError::new)?;
        Ok(true)
    })
}
