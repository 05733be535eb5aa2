//! What a callback can see and do.

use std::ffi::{c_char, c_void};
use std::ptr::null;

use arbitree_agent::{Call, Context, LeafError, LeafResult, Value};
use arbitree_binding::Function;
use arbitree_graph::choose_from;

use crate::boundary::{Texts, event_data, exported, text, value};
use crate::data::{converted, value_at, write_value};
use crate::path::Path;
use crate::types::{DOUBLE, JSON, TEXT, Type, given};

/// One call of a leaf or a query. It is valid until the callback returns.
pub struct LeafCall<'a> {
    /// `None` in a query.
    leaf: Option<(&'a mut Context, Function)>,
    agent: usize,
    arguments: &'a [Value],
    pub(crate) answer: LeafResult<Option<Value>>,
    texts: Texts,
}

impl<'a> LeafCall<'a> {
    #[inline(always)]
    pub(crate) fn of_leaf(ctx: &'a mut Context, function: Function, arguments: &'a [Value]) -> Self {
        Self {
            agent: ctx.agent(),
            leaf: Some((ctx, function)),
            arguments,
            answer: Ok(None),
            texts: Texts::default(),
        }
    }

    pub(crate) fn of_query(agent: usize, arguments: &'a [Value]) -> Self {
        Self { leaf: None, agent, arguments, answer: Ok(None), texts: Texts::default() }
    }

    #[inline(always)]
    pub(crate) fn is_untouched(&self) -> bool {
        matches!(self.answer, Ok(None)) && self.texts.is_empty()
    }

    fn ctx(&mut self) -> LeafResult<&mut Context> {
        Ok(self.leaf.as_mut().ok_or("a query can only give its answer")?.0)
    }

    /// What the path names, if that is the command which the function is about, or a part of it.
    #[inline(always)]
    fn command(&self, path: &Path) -> Option<&'a Value> {
        let has_one =
            matches!(self.leaf, Some((_, Function::OfScript(Call::Verify | Call::Cost) | Function::Start)));
        self.arguments.first().filter(|_| has_one && path.is_of_command).map(|command| path.follow(command))
    }

    fn read(&mut self, path: &Path) -> LeafResult<Value> {
        use Function::OfScript;
        const NAMES: [&str; 13] = [
            "event", "world", "params", "board", "this", "command", "active", "last", "node", "agent",
            "tick", "time", "children",
        ];
        let within = |start: &Value| Ok(path.follow(start).clone());
        if let Some(command) = self.command(path) {
            return Ok(command.clone());
        }
        if let ("event", Some((ctx, _))) = (&*path.root, &mut self.leaf) {
            return within(&ctx.event(path.key.as_ref().ok_or("name an event, as in `event.hit`")?));
        }
        let start = match (&*path.root, &self.leaf) {
            ("agent", _) => self.agent.into(),
            ("arguments", None) => Value::List(self.arguments.into()),
            (name, None) => {
                return Err(format!("a query has `agent` and `arguments`, and no `{name}`").into());
            }
            ("world", Some((ctx, _))) => {
                return within(ctx.observation().and_then(|world| world.plain()).unwrap_or(&Value::Unit));
            }
            ("params", Some((ctx, _))) => ctx.params(),
            ("board", Some((ctx, _))) => {
                return within(ctx.get(path.key.as_ref().ok_or("name a key, as in `board.goal`")?));
            }
            ("this", Some((ctx, _))) => return within(ctx.memory()),
            ("last", Some((_, OfScript(Call::Next)))) => return within(&self.arguments[0]),
            ("active", Some((_, OfScript(Call::Cost)))) => self.arguments[1].clone(),
            ("node", Some((ctx, _))) => ctx.key().clone().into(),
            ("tick", Some((ctx, _))) => Value::Int(ctx.tick() as i64),
            ("time", Some((ctx, _))) => ctx.time().into(),
            ("children", Some((ctx, _))) => ctx.children().into(),
            (name, Some((_, function))) if NAMES.contains(&name) => {
                return Err(format!("`{}` has no `{name}`", function.name()).into());
            }
            (name, _) => return Err(format!("a call has no `{name}`; {}", choose_from(name, &NAMES)).into()),
        };
        within(&start)
    }
}

#[inline(always)]
fn with<T>(call: Option<&mut LeafCall>, failed: T, body: impl FnOnce(&mut LeafCall) -> LeafResult<T>) -> T {
    exported(failed, || body(call.ok_or("the call is NULL")?))
}

/// A failed read is the leaf's error, or else a misspelt path would let a verifier pass.
#[inline(always)]
fn reading<T>(
    call: Option<&mut LeafCall>,
    failed: T,
    body: impl FnOnce(&mut LeafCall) -> LeafResult<T>,
) -> T {
    with(call, failed, |call| {
        body(call).inspect_err(|error| call.answer = call.answer.clone().and(Err(error.clone())))
    })
}

unsafe fn read<T: Copy>(call: Option<&mut LeafCall>, path: *const c_char, holds: &Type, failed: T) -> T {
    reading(call, failed, |call| unsafe {
        let path = Path::parse(path)?;
        converted(&call.read(&path)?, holds, failed, &path.text, &mut call.texts)
    })
}

/// An error is the leaf's too, as it would be in a script.
#[inline(always)]
fn act(call: Option<&mut LeafCall>, body: impl FnOnce(&mut LeafCall) -> LeafResult<()>) -> bool {
    reading(call, false, |call| {
        call.answer.as_ref().map_err(Clone::clone)?;
        body(call).map(|()| true)
    })
}

/// The number of the agent that the call is for.
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_call_agent(call: Option<&mut LeafCall>) -> usize {
    with(call, usize::MAX, |call| Ok(call.agent))
}

/// What the leaf sees, as JSON. `path` starts with `world`, `params`, `board.KEY`, `event.NAME`, `this`, `node`, `agent`, `tick`, `time` or
/// `children`, or with an argument of the function: `command`, `active` or `last`. A query has `arguments.0` and so on.
/// What is not there is `null`. If a read fails, so does the leaf, so read a field that may be missing with this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_json(
    call: Option<&mut LeafCall>,
    path: *const c_char,
) -> *const c_char {
    unsafe { read(call, path, &JSON, null()) }
}

/// As arbitree_call_json(), for a string, without its quotes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_text(
    call: Option<&mut LeafCall>,
    path: *const c_char,
) -> *const c_char {
    unsafe { read(call, path, &TEXT, null()) }
}

/// As arbitree_call_json(), for a number. True is 1 and false is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_number(call: Option<&mut LeafCall>, path: *const c_char) -> f64 {
    unsafe { read(call, path, &DOUBLE, f64::NAN) }
}

/// Whether there is a value at `path`. `this` has none at first.
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_call_has(call: Option<&mut LeafCall>, path: Option<&Path>) -> bool {
    reading(call, false, |call| Ok(!call.read(Path::given(path)?)?.is_unit()))
}

/// As arbitree_call_json(), into data of the type `holds`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_get(
    call: Option<&mut LeafCall>,
    path: Option<&Path>,
    holds: Option<&'static Type>,
    data: *mut c_void,
) -> bool {
    reading(call, false, |call| {
        let path = Path::given(path)?;
        let read;
        let value = match call.command(path) {
            Some(command) => command,
            None => {
                read = call.read(path)?;
                &read
            }
        };
        unsafe { write_value(value, given(holds)?, data, &path.text, &mut call.texts) }.map(|()| true)
    })
}

/// Writes `board.KEY`, or `this`: the node's own state, which a saved agent holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_put(
    call: Option<&mut LeafCall>,
    path: Option<&Path>,
    holds: Option<&'static Type>,
    data: *const c_void,
) -> bool {
    act(call, |call| {
        let path = Path::given(path)?;
        let value = unsafe { value_at(data, given(holds)?, &path.text) }?;
        if path.text == "this" {
            call.ctx()?.remember(value)
        } else {
            call.ctx()?.set(path.whole_key()?, value)
        }
    })
}

/// As arbitree_call_return(), with data of the type `holds`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_answer(
    call: Option<&mut LeafCall>,
    holds: Option<&'static Type>,
    data: *const c_void,
) -> bool {
    act(call, |call| {
        call.answer = Ok(Some(unsafe { value_at(data, given(holds)?, "answer") }?));
        Ok(())
    })
}

/// As arbitree_call_emit(), with data of the type `holds`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_send(
    call: Option<&mut LeafCall>,
    holds: Option<&'static Type>,
    data: *const c_void,
) -> bool {
    act(call, |call| call.ctx()?.emit(unsafe { value_at(data, given(holds)?, "command") }?))
}

/// Gives the function's answer: what a script would return, as JSON. A status needs its quotes: "\"running\"".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_return(call: Option<&mut LeafCall>, json: *const c_char) -> bool {
    act(call, |call| {
        call.answer = Ok(Some(unsafe { value(json, "the answer") }?));
        Ok(())
    })
}

/// Makes the call an error, which costs the leaf's option this tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_fail(call: Option<&mut LeafCall>, message: *const c_char) {
    act(call, |_| Err(LeafError::new(unsafe { text(message, "the message") }?)));
}

/// Adds a command. If this or any other write or answer fails, so does the leaf.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_emit(call: Option<&mut LeafCall>, json: *const c_char) -> bool {
    act(call, |call| call.ctx()?.emit(unsafe { value(json, "the command") }?))
}

/// Makes an event for the agent's next tick. `json` is its data, or NULL for none. It is undone if the option loses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_raise(
    call: Option<&mut LeafCall>,
    name: *const c_char,
    json: *const c_char,
) -> bool {
    act(call, |call| unsafe {
        let data = event_data(json)?;
        call.ctx()?.raise(text(name, "the event's name")?, data)
    })
}

/// Writes the blackboard. It is undone if the option loses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_set(
    call: Option<&mut LeafCall>,
    key: *const c_char,
    json: *const c_char,
) -> bool {
    act(call, |call| unsafe { call.ctx()?.set(text(key, "the key")?, value(json, "the value")?) })
}

/// Explains the call's result in the debugger.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_note(call: Option<&mut LeafCall>, note: *const c_char) -> bool {
    with(call, false, |call| {
        call.ctx()?.note(unsafe { text(note, "the note") }?);
        Ok(true)
    })
}

/// A number from 0 to below 1, which the same seed gives again.
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_call_random(call: Option<&mut LeafCall>) -> f64 {
    with(call, f64::NAN, |call| Ok(call.ctx()?.random()))
}
