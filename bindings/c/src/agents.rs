//! Ticking, adding, removing, saving and loading agents.

use std::ffi::{c_char, c_void};
use std::ptr::null;
use std::sync::Arc;

use arbitree_agent::{LeafError, LeafResult, Observation, Value};

use crate::boundary::{Texts, event_data, items, text, value};
use crate::data::value_at;
use crate::host::{Host, State, with};
use crate::observation::observation_at;
use crate::types::{Type, given};

/// In place of a `dt`: the option `dt` holds. Without that, a graph that uses time refuses to tick.
pub const ARBITREE_NO_DT: f64 = -1.0;
/// The header defines it as ARBITREE_NO_AGENT.
const NO_AGENT: usize = usize::MAX;

impl State {
    /// `observe` gives an agent's observation and `dt` by its index. An agent for which it fails sits the tick out.
    fn tick(
        &mut self,
        agents: &[usize],
        observe: impl Fn(usize) -> LeafResult<(Arc<dyn Observation>, f64)>,
    ) -> LeafResult<bool> {
        if !self.texts.is_empty() {
            self.texts = Texts::default();
        }
        let (mut failed, mut first_error) = (Vec::new(), None);
        let ticks = agents.iter().enumerate().filter_map(|(index, &agent)| match observe(index) {
            Ok((seen, dt)) => Some((agent, seen, (dt != ARBITREE_NO_DT).then_some(dt))),
            Err(error) => {
                failed.push(agent);
                first_error.get_or_insert(error);
                None
            }
        });
        let result = self.binding.tick(ticks);
        self.binding.refuse(if result.is_ok() { &failed } else { agents }.iter().copied());
        first_error.map_or(result.map(|()| true).map_err(LeafError::new), Err)
    }
}

/// Decides for every agent, with the option `dt`. `observations` has JSON for each, in the order of their numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_tick(
    host: Option<&Host>,
    observations: *const *const c_char,
    count: usize,
) -> bool {
    with(host, false, |state| unsafe {
        let (agents, all) = (
            state.binding.host.numbers_for(count).map_err(LeafError::new)?,
            items(observations, count, "`observations`")?,
        );
        state.tick(&agents, |index| {
            Ok((Arc::new(value(all[index], &format!("observation {index}"))?), ARBITREE_NO_DT))
        })
    })
}

/// Decides for one agent, `dt` seconds after its last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_tick_json(
    host: Option<&Host>,
    agent: usize,
    dt: f64,
    observation: *const c_char,
) -> bool {
    with(host, false, |state| {
        state.tick(&[agent], |_| Ok((Arc::new(unsafe { value(observation, "the observation") }?), dt)))
    })
}

/// As arbitree_tick_json(), with an observation of the type `holds`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_tick_agent(
    host: Option<&Host>,
    agent: usize,
    dt: f64,
    holds: Option<&'static Type>,
    observation: *const c_void,
) -> bool {
    with(host, false, |state| {
        state.tick(&[agent], |_| Ok((unsafe { observation_at(observation, given(holds)?) }?, dt)))
    })
}

/// Decides for `count` agents. `agents`, `dts` and `observations` are arrays with an item for each. `dts` may be NULL.
/// If an observation is wrong, this fails, that agent has no commands, and the others decide all the same.
/// Many agents decide on all cores, unless there are leaves or queries of yours and the option `thread_safe` is not set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_tick_agents(
    host: Option<&Host>,
    count: usize,
    agents: *const usize,
    dts: *const f64,
    holds: Option<&'static Type>,
    observations: *const c_void,
) -> bool {
    with(host, false, |state| unsafe {
        let (holds, dts) = (given(holds)?, items(dts, if dts.is_null() { 0 } else { count }, "`dts`")?);
        let agents = items(agents, count, "`agents`")?;
        state.tick(agents, |index| {
            let seen = observation_at(observations.wrapping_byte_add(index * holds.size), holds);
            Ok((
                seen.map_err(|error| format!("for agent {}, {error}", agents[index]))?,
                dts.get(index).copied().unwrap_or(ARBITREE_NO_DT),
            ))
        })
    })
}

/// Returns the new agent's number, which is the lowest that is free. The editor finds it by `role` and `name`, which may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_add_agent(
    host: Option<&Host>,
    role: *const c_char,
    name: *const c_char,
) -> usize {
    let optional =
        |given: *const c_char, what| (!given.is_null()).then(|| unsafe { text(given, what) }).transpose();
    with(host, NO_AGENT, |state| {
        Ok(state.binding.add(optional(role, "the role")?, optional(name, "the name")?, None)?)
    })
}

/// Halts what runs in the agent, and frees its number. Until the next tick, removal or reset, its commands are those of its halting.
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_remove_agent(host: Option<&Host>, agent: usize) -> bool {
    with(host, false, |state| Ok(state.binding.halt(agent, true).map(|()| true)?))
}

/// As arbitree_remove_agent(), but the agent starts anew.
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_reset_agent(host: Option<&Host>, agent: usize) -> bool {
    with(host, false, |state| Ok(state.binding.halt(agent, false).map(|()| true)?))
}

/// The agent's whole state, as `*size` bytes. They are valid until the next call of this function.
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_save(
    host: Option<&Host>,
    agent: usize,
    size: Option<&mut usize>,
) -> *const c_void {
    with(host, null(), |state| {
        state.saved = state.binding.host.save(agent).map_err(LeafError::new)?;
        *size.ok_or("`size` is NULL")? = state.saved.len();
        Ok(state.saved.as_ptr().cast())
    })
}

/// Adds an agent that goes on from what arbitree_save() has given. Returns its number: the one that it had, if that is free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_load(host: Option<&Host>, bytes: *const c_void, size: usize) -> usize {
    with(host, NO_AGENT, |state| {
        Ok(state.binding.add(None, None, Some(unsafe { items(bytes.cast(), size, "`bytes`") }?))?)
    })
}

/// Gives an agent an event for its next tick. `json` is its data, or NULL for none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_send_json(
    host: Option<&Host>,
    agent: usize,
    name: *const c_char,
    json: *const c_char,
) -> bool {
    with(host, false, |state| unsafe { send(state, agent, name, &event_data(json)?) })
}

/// As arbitree_send_json(), with data of the type `holds`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_send(
    host: Option<&Host>,
    agent: usize,
    name: *const c_char,
    holds: Option<&'static Type>,
    data: *const c_void,
) -> bool {
    with(host, false, |state| unsafe { send(state, agent, name, &value_at(data, given(holds)?, "data")?) })
}

unsafe fn send(state: &mut State, agent: usize, name: *const c_char, data: &Value) -> LeafResult<bool> {
    let name = unsafe { text(name, "the event's name") }?;
    state.binding.host.send(agent, name, data).map_err(LeafError::new).map(|()| true)
}
