//! Reading what a tick has led to, and writing the blackboard between ticks.

use std::ffi::{c_char, c_void};
use std::ptr::null;

use arbitree_agent::{LeafError, LeafResult, Value};
use arbitree_binding::Part;

use crate::boundary::{text, value};
use crate::data::{converted, value_at, write_value};
use crate::host::{Host, State, with};
use crate::path::Path;
use crate::types::{DOUBLE, JSON, TEXT, Type, given};

impl State {
    fn read(&self, agent: usize, path: &Path) -> LeafResult<Value> {
        let start = match &path.key {
            Some(key) => self.binding.agent(agent)?.get(key).clone(),
            None => self.binding.read(agent, Part::named(&path.root)?)?,
        };
        Ok(path.follow(&start).clone())
    }
}

unsafe fn read<T: Copy>(
    host: Option<&Host>,
    agent: usize,
    path: *const c_char,
    holds: &Type,
    failed: T,
) -> T {
    with(host, failed, |state| unsafe {
        let path = Path::parse(path)?;
        converted(&state.read(agent, &path)?, holds, failed, &path.text, &mut state.texts)
    })
}

/// A result of the latest tick, as JSON. `path` starts with `commands`, `status`, `board`, `trace` or `severity`, which are
/// the agent's, or with `health`, `agents`, `trouble` or `address`. It may go on into that, as in `commands.0.speed`. What is
/// not there is `null`. `health.ok` sums up all agents. `trouble` says why a reload or the recording failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_json(
    host: Option<&Host>,
    agent: usize,
    path: *const c_char,
) -> *const c_char {
    unsafe { read(host, agent, path, &JSON, null()) }
}

/// As arbitree_json(), for a string, without its quotes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_text(
    host: Option<&Host>,
    agent: usize,
    path: *const c_char,
) -> *const c_char {
    unsafe { read(host, agent, path, &TEXT, null()) }
}

/// As arbitree_json(), for a number. True is 1 and false is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_number(host: Option<&Host>, agent: usize, path: *const c_char) -> f64 {
    unsafe { read(host, agent, path, &DOUBLE, f64::NAN) }
}

/// As arbitree_json(), into data of the type `holds`. A member of a struct becomes zero if the value lacks that field. A
/// field that the struct lacks is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_get(
    host: Option<&Host>,
    agent: usize,
    path: Option<&Path>,
    holds: Option<&'static Type>,
    data: *mut c_void,
) -> bool {
    with(host, false, |state| {
        let path = Path::given(path)?;
        unsafe { write_value(&state.read(agent, path)?, given(holds)?, data, &path.text, &mut state.texts) }
            .map(|()| true)
    })
}

/// How many commands the agent's latest tick has given. It is 0 if that tick has failed.
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_command_count(host: Option<&Host>, agent: usize) -> usize {
    with(host, 0, |state| Ok(state.binding.commands(agent)?.len()))
}

/// One of those commands, as arbitree_get() would give it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_command(
    host: Option<&Host>,
    agent: usize,
    index: usize,
    holds: Option<&'static Type>,
    data: *mut c_void,
) -> bool {
    with(host, false, |state| {
        let command = state
            .binding
            .commands(agent)?
            .get(index)
            .ok_or_else(|| format!("agent {agent} has no command {index}"))?;
        unsafe { write_value(command, given(holds)?, data, "command", &mut state.texts) }.map(|()| true)
    })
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
            .map_err(LeafError::new)
            .map(|()| true)
    })
}

/// As arbitree_set(), with a path such as `board.goal`, and data of the type `holds`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_put(
    host: Option<&Host>,
    agent: usize,
    path: Option<&Path>,
    holds: Option<&'static Type>,
    data: *const c_void,
) -> bool {
    with(host, false, |state| {
        let path = Path::given(path)?;
        let value = unsafe { value_at(data, given(holds)?, &path.text) }?;
        state.binding.host.set(agent, path.whole_key()?, value).map_err(LeafError::new).map(|()| true)
    })
}
