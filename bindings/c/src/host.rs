//! Opening and ticking a graph.

use std::ffi::c_char;
use std::ptr::{null, null_mut};
use std::sync::{Mutex, TryLockError};

use arbitree_agent::{LeafError, LeafResult};
use arbitree_binding::Binding;

use crate::boundary::{Found, Texts, exported, follow, items, text, value};
use crate::leaf::Native;

/// A graph with its agents.
pub struct Host(Mutex<State>);

struct State {
    binding: Binding,
    texts: Texts,
}

fn with<T>(host: Option<&Host>, failed: T, body: impl FnOnce(&mut State) -> LeafResult<T>) -> T {
    exported(failed, || match host.ok_or("the host is NULL")?.0.try_lock() {
        Ok(mut state) => body(&mut state),
        Err(TryLockError::WouldBlock) => Err("the host is in use, by a tick or by another thread".into()),
        Err(TryLockError::Poisoned(_)) => Err("the host has stopped after an internal error".into()),
    })
}

impl State {
    unsafe fn read<'a>(&self, agent: usize, path: *const c_char) -> LeafResult<Found<'a>> {
        let path = unsafe { text(path, "the path") }?;
        Ok(Found(path, follow(path, |name| Ok(self.binding.read(agent, name)?))?))
    }
}

/// Loads the graph at `path`. `options` is NULL, or a JSON object with any of `seed`, `roles`, `reload`, `serve`,
/// `token`, `allow_control`, `record` and `trace`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_open(
    path: *const c_char,
    options: *const c_char,
    natives: *const Native,
    native_count: usize,
) -> *mut Host {
    exported(null_mut(), || unsafe {
        let options = value(if options.is_null() { c"{}".as_ptr() } else { options }, "`options`")?;
        let natives = items(natives, native_count, "`natives`")?
            .iter()
            .map(|native| native.read())
            .collect::<LeafResult<_>>()?;
        let binding = Binding::open(text(path, "the path")?.as_ref(), &options, natives)?;
        Ok(Box::into_raw(Box::new(Host(Mutex::new(State { binding, texts: Texts::default() })))))
    })
}

/// Ends the recording, stops serving, and frees the host. It fails from within a callback. NULL does no harm.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_close(host: *mut Host) -> bool {
    exported(false, || {
        let Some(open) = (unsafe { host.as_ref() }) else { return Ok(true) };
        if matches!(open.0.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err("the host cannot be closed while it is in use".into());
        }
        drop(unsafe { Box::from_raw(host) });
        Ok(true)
    })
}

/// Decides for every agent. `observations` has JSON for each of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_tick(
    host: Option<&Host>,
    observations: *const *const c_char,
    count: usize,
) -> bool {
    with(host, false, |state| unsafe {
        let observations = items(observations, count, "`observations`")?.iter().enumerate();
        let observations = observations
            .map(|(agent, json)| value(*json, &format!("observation {agent}")))
            .collect::<LeafResult<_>>()?;
        state.texts = Texts::default();
        state.binding.tick(observations)?;
        Ok(true)
    })
}

/// A result of the latest tick, as JSON. `path` starts with `commands`, `status`, `board`, `trace`, `health`,
/// `trouble` or `address`, and may go on into that, as in `commands.0.speed`. What is not there is `null`.
/// `health` is that of all agents, and `health.ok` sums it up. `trouble` says why a reload or the recording failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_json(
    host: Option<&Host>,
    agent: usize,
    path: *const c_char,
) -> *const c_char {
    with(host, null(), |state| Ok(state.texts.json(&unsafe { state.read(agent, path) }?)))
}

/// As arbitree_json(), for a string, without its quotes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_text(
    host: Option<&Host>,
    agent: usize,
    path: *const c_char,
) -> *const c_char {
    with(host, null(), |state| state.texts.text(&unsafe { state.read(agent, path) }?))
}

/// As arbitree_json(), for a number. True is 1 and false is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_number(host: Option<&Host>, agent: usize, path: *const c_char) -> f64 {
    with(host, f64::NAN, |state| unsafe { state.read(agent, path) }?.number())
}

/// Writes an agent's blackboard between ticks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_set(
    host: Option<&Host>,
    agent: usize,
    key: *const c_char,
    json: *const c_char,
) -> bool {
    with(host, false, |state| unsafe {
        state
            .binding
            .host
            .set(agent, text(key, "the key")?, value(json, "the value")?)
            .map_err(LeafError::new)?;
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

/// Reads the files again. It fails if one has an error, and that one stays as it was.
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_reload(host: Option<&Host>) -> bool {
    with(host, false, |state| {
        state.binding.host.reload();
        state.binding.host.trouble_with_files().map_or(Ok(true), |trouble| Err(trouble.into()))
    })
}
