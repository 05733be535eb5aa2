//! Native leaves as callbacks.

use std::any::Any;
use std::ffi::{CString, c_char, c_void};
use std::ptr::null;

use arbitree_agent::{Call, Context, LeafError, LeafResult, Value};
use arbitree_binding::{ForeignLeaf, TYPES};
use arbitree_graph::choose_from;

use crate::boundary::{Found, Texts, c_string, exported, follow, text, value};

/// `function` is that of a script: `applicable`, `command`, `tick` and so on. For one that the leaf does not need,
/// return without an answer.
pub type Callback =
    Option<unsafe extern "C" fn(call: *mut LeafCall, function: *const c_char, user: *mut c_void)>;

/// A leaf for the nodes that say `"native": name`.
#[repr(C)]
pub struct Native {
    pub name: *const c_char,
    /// `behavior`, `verifier`, `estimator`, `condition`, `action` or `control`
    pub node_type: *const c_char,
    pub callback: Callback,
    /// It is passed to the callback, and must be valid until the host is closed.
    pub user: *mut c_void,
}

/// One call of a leaf. It is valid until the callback returns.
pub struct LeafCall<'a> {
    ctx: &'a mut Context,
    call: Call,
    arguments: &'a [Value],
    answer: LeafResult<Option<Value>>,
    texts: Texts,
}

struct CLeaf {
    callback: unsafe extern "C" fn(*mut LeafCall, *const c_char, *mut c_void),
    user: *mut c_void,
    /// By call.
    names: Vec<(Call, CString)>,
}

// Callbacks only run within `arbitree_tick`, on the thread that has called that.
unsafe impl Send for CLeaf {}
unsafe impl Sync for CLeaf {}

impl Native {
    pub(crate) unsafe fn read(&self) -> LeafResult<arbitree_binding::Native> {
        let (name, given) =
            unsafe { (text(self.name, "a native's name")?, text(self.node_type, "a native's type")?) };
        let kinds = TYPES.map(|(kind, _)| kind);
        let kind = kinds.into_iter().find(|kind| kind.name() == given).ok_or_else(|| {
            format!(
                "the native `{name}` has the type `{given}`; {}",
                choose_from(given, &kinds.map(|kind| kind.name()))
            )
        })?;
        let callback = self.callback.ok_or_else(|| format!("the native `{name}` has no callback"))?;
        let names = Call::ALL.into_iter().map(|call| (call, c_string(call.name()))).collect();
        Ok(arbitree_binding::Native {
            name: name.into(),
            kind,
            leaf: Box::new(CLeaf { callback, user: self.user, names }),
        })
    }
}

impl ForeignLeaf for CLeaf {
    fn call(&self, call: Call, ctx: &mut Context, arguments: &[Value]) -> LeafResult<Option<Value>> {
        let name = self.names.iter().find(|named| named.0 == call).map_or(c"", |named| &named.1);
        let mut call = LeafCall { ctx, call, arguments, answer: Ok(None), texts: Texts::default() };
        unsafe { (self.callback)(&mut call, name.as_ptr(), self.user) };
        call.answer
    }
}

impl LeafCall<'_> {
    fn read(&self, path: &str) -> LeafResult<Value> {
        const NAMES: [&str; 11] = [
            "world", "params", "board", "command", "active", "last", "node", "agent", "tick", "time",
            "children",
        ];
        let ctx = &*self.ctx;
        if let Some(key) = path.strip_prefix("board.") {
            return follow(key, |key| Ok(ctx.get(key).clone()));
        }
        follow(path, |name| {
            Ok(match (name, self.call) {
                ("world", _) => ctx
                    .observation()
                    .and_then(|world| (&**world as &dyn Any).downcast_ref().cloned())
                    .unwrap_or_default(),
                ("params", _) => ctx.params(),
                ("command", Call::Verify | Call::Cost) | ("last", Call::Next) => self.arguments[0].clone(),
                ("active", Call::Cost) => self.arguments[1].clone(),
                ("node", _) => ctx.key().clone().into(),
                ("agent", _) => ctx.agent().into(),
                ("tick", _) => Value::Int(ctx.tick() as i64),
                ("time", _) => ctx.time().into(),
                ("children", _) => ctx.children().into(),
                ("board", _) => return Err("name a key, as in `board.goal`".into()),
                _ if NAMES.contains(&name) => {
                    return Err(format!("`{}` has no `{name}`", self.call.name()).into());
                }
                _ => return Err(format!("a call has no `{name}`; {}", choose_from(name, &NAMES)).into()),
            })
        })
    }
}

fn with<T>(call: Option<&mut LeafCall>, failed: T, body: impl FnOnce(&mut LeafCall) -> LeafResult<T>) -> T {
    exported(failed, || body(call.ok_or("the call is NULL")?))
}

/// A failed read is the leaf's error, or else a misspelt path would let a verifier pass.
unsafe fn read<T>(
    call: Option<&mut LeafCall>,
    path: *const c_char,
    failed: T,
    convert: impl FnOnce(&mut Texts, &Found) -> LeafResult<T>,
) -> T {
    with(call, failed, |call| {
        let found = unsafe { text(path, "the path") }.and_then(|path| Ok(Found(path, call.read(path)?)));
        let result = found.and_then(|found| convert(&mut call.texts, &found));
        if let (Err(error), Ok(_)) = (&result, &call.answer) {
            call.answer = Err(error.clone());
        }
        result
    })
}

/// An error is the leaf's too, as it would be in a script.
fn act(call: Option<&mut LeafCall>, body: impl FnOnce(&mut LeafCall) -> LeafResult<()>) -> bool {
    with(call, false, |call| {
        call.answer.clone()?;
        body(call).inspect_err(|error| call.answer = Err(error.clone())).map(|()| true)
    })
}

/// What the leaf sees, as JSON. `path` starts with `world`, `params`, `board.KEY`, `node`, `agent`, `tick`, `time` or
/// `children`, or with an argument of the function: `command`, `active` or `last`. What is not there is `null`.
/// If a read fails, so does the leaf, so read a field that may be missing with this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_json(
    call: Option<&mut LeafCall>,
    path: *const c_char,
) -> *const c_char {
    unsafe { read(call, path, null(), |texts, found| Ok(texts.json(found))) }
}

/// As arbitree_call_json(), for a string, without its quotes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_text(
    call: Option<&mut LeafCall>,
    path: *const c_char,
) -> *const c_char {
    unsafe { read(call, path, null(), Texts::text) }
}

/// As arbitree_call_json(), for a number. True is 1 and false is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_number(call: Option<&mut LeafCall>, path: *const c_char) -> f64 {
    unsafe { read(call, path, f64::NAN, |_, found| found.number()) }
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

/// Adds a command. If this, arbitree_call_set() or arbitree_call_return() fails, so does the leaf.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_emit(call: Option<&mut LeafCall>, json: *const c_char) -> bool {
    act(call, |call| call.ctx.emit(unsafe { value(json, "the command") }?))
}

/// Writes the blackboard. It is undone if the option loses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_set(
    call: Option<&mut LeafCall>,
    key: *const c_char,
    json: *const c_char,
) -> bool {
    act(call, |call| unsafe { call.ctx.set(text(key, "the key")?, value(json, "the value")?) })
}

/// Explains the call's result in the debugger.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_call_note(call: Option<&mut LeafCall>, note: *const c_char) -> bool {
    with(call, false, |call| {
        call.ctx.note(unsafe { text(note, "the note") }?);
        Ok(true)
    })
}

/// A number from 0 to below 1, which the same seed gives again.
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_call_random(call: Option<&mut LeafCall>) -> f64 {
    with(call, f64::NAN, |call| Ok(call.ctx.random()))
}
