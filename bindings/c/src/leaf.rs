//! Native leaves and queries as callbacks.

use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::LazyLock;

use arbitree_agent::{Call, Context, LeafResult, Status, Value};
use arbitree_binding::{ForeignLeaf, Function, TYPES};
use arbitree_graph::choose_from;

use crate::boundary::{c_string, text};
use crate::call::LeafCall;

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

pub const ARBITREE_SUCCESS: c_int = 1;
pub const ARBITREE_FAILURE: c_int = 2;
pub const ARBITREE_RUNNING: c_int = 3;

/// A leaf with one function for each question, as a script has them. The others are NULL. It has one of `command`, `verify`,
/// `cost`, `check`, `tick` and `next`, which says its type, or it is a job: an action with `start` and `poll`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Leaf {
    pub name: *const c_char,
    /// It is passed to each function, and must be valid until the host is closed.
    pub user: *mut c_void,
    pub applicable: Option<unsafe extern "C" fn(call: *mut LeafCall, user: *mut c_void) -> bool>,
    pub committed: Option<unsafe extern "C" fn(call: *mut LeafCall, user: *mut c_void) -> bool>,
    pub gain_control: Option<unsafe extern "C" fn(call: *mut LeafCall, user: *mut c_void)>,
    pub lose_control: Option<unsafe extern "C" fn(call: *mut LeafCall, user: *mut c_void)>,
    /// It gives the command with arbitree_call_answer(). That of a job is what verifiers judge before it starts.
    pub command: Option<unsafe extern "C" fn(call: *mut LeafCall, user: *mut c_void)>,
    /// Before it returns false, it may give a reason as its answer.
    pub verify: Option<unsafe extern "C" fn(call: *mut LeafCall, user: *mut c_void) -> bool>,
    pub cost: Option<unsafe extern "C" fn(call: *mut LeafCall, user: *mut c_void) -> f64>,
    pub check: Option<unsafe extern "C" fn(call: *mut LeafCall, user: *mut c_void) -> bool>,
    /// It returns ARBITREE_SUCCESS, ARBITREE_FAILURE or ARBITREE_RUNNING.
    pub tick: Option<unsafe extern "C" fn(call: *mut LeafCall, user: *mut c_void) -> c_int>,
    pub halt: Option<unsafe extern "C" fn(call: *mut LeafCall, user: *mut c_void)>,
    /// It gives a child's index or a status's name as its answer.
    pub next: Option<unsafe extern "C" fn(call: *mut LeafCall, user: *mut c_void)>,
    /// It starts the work, and returns a ticket of your choice, which a saved agent holds.
    pub start: Option<unsafe extern "C" fn(call: *mut LeafCall, user: *mut c_void) -> i64>,
    /// It is asked in each tick from the start on, and returns a status.
    pub poll: Option<unsafe extern "C" fn(call: *mut LeafCall, ticket: i64, user: *mut c_void) -> c_int>,
    /// It is called once for work that has started and not ended.
    pub cancel: Option<unsafe extern "C" fn(call: *mut LeafCall, ticket: i64, user: *mut c_void)>,
}

/// The function behind `ctx.world.NAME(…)`. It reads `arguments.0` and so on, and gives an answer.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Query {
    pub name: *const c_char,
    pub answer: Option<unsafe extern "C" fn(call: *mut LeafCall, user: *mut c_void)>,
    pub user: *mut c_void,
}

struct WithCallback {
    callback: unsafe extern "C" fn(*mut LeafCall, *const c_char, *mut c_void),
    user: *mut c_void,
    names: Vec<(Function, CString)>,
}

/// Callbacks run on the thread that has called the host, unless the program has said that they are `thread_safe`.
struct Callbacks<T>(T);

unsafe impl Send for Callbacks<WithCallback> {}
unsafe impl Sync for Callbacks<WithCallback> {}
unsafe impl Send for Callbacks<Leaf> {}
unsafe impl Sync for Callbacks<Leaf> {}
unsafe impl Send for Callbacks<Query> {}
unsafe impl Sync for Callbacks<Query> {}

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
        let names = Function::all().map(|function| (function, c_string(function.name()))).collect();
        Ok(arbitree_binding::Native::of_kind(
            name,
            kind,
            Callbacks(WithCallback { callback, user: self.user, names }),
        ))
    }
}

impl ForeignLeaf for Callbacks<WithCallback> {
    fn call(&self, function: Function, ctx: &mut Context, arguments: &[Value]) -> LeafResult<Option<Value>> {
        let name = self.0.names.iter().find(|named| named.0 == function).map_or(c"", |named| &named.1);
        let mut call = LeafCall::of_leaf(ctx, function, arguments);
        unsafe { (self.0.callback)(&mut call, name.as_ptr(), self.0.user) };
        call.answer
    }
}

impl Leaf {
    pub(crate) unsafe fn read(&self) -> LeafResult<arbitree_binding::Native> {
        use Function::OfScript;
        let telling = [
            (OfScript(Call::Command), self.command.is_some()),
            (OfScript(Call::Verify), self.verify.is_some()),
            (OfScript(Call::Cost), self.cost.is_some()),
            (OfScript(Call::Check), self.check.is_some()),
            (OfScript(Call::Tick), self.tick.is_some()),
            (OfScript(Call::Next), self.next.is_some()),
            (Function::Start, self.start.is_some()),
            (Function::Poll, self.poll.is_some()),
        ];
        let functions = Vec::from_iter(
            telling.into_iter().filter(|(_, is_there)| *is_there).map(|(function, _)| function),
        );
        Ok(arbitree_binding::Native::with_functions(
            unsafe { text(self.name, "a leaf's name") }?,
            &functions,
            Callbacks(*self),
        )?)
    }
}

/// Any other number stays one, so that the error shows it.
fn status_of(code: c_int) -> Value {
    static NAMES: LazyLock<[Value; 3]> = LazyLock::new(|| {
        [Status::Success, Status::Failure, Status::Running].map(|status| status.name().into())
    });
    match code {
        ARBITREE_SUCCESS => NAMES[0].clone(),
        ARBITREE_FAILURE => NAMES[1].clone(),
        ARBITREE_RUNNING => NAMES[2].clone(),
        _ => code.into(),
    }
}

impl ForeignLeaf for Callbacks<Leaf> {
    // Inlined, each function of the leaf keeps only its own branch.
    #[inline(always)]
    fn call(&self, function: Function, ctx: &mut Context, arguments: &[Value]) -> LeafResult<Option<Value>> {
        let mut state = LeafCall::of_leaf(ctx, function, arguments);
        let (leaf, call, user) = (&self.0, &raw mut state, self.0.user);
        let ticket = || arguments[0].as_int().ok_or("the saved ticket is no whole number");
        let returned: Option<Value> = unsafe {
            match function {
                Function::OfScript(Call::Applicable) => leaf.applicable.map(|it| it(call, user).into()),
                Function::OfScript(Call::Committed) => leaf.committed.map(|it| it(call, user).into()),
                Function::OfScript(Call::GainControl) => {
                    leaf.gain_control.map(|it| it(call, user)).map(Value::from)
                }
                Function::OfScript(Call::LoseControl) => {
                    leaf.lose_control.map(|it| it(call, user)).map(Value::from)
                }
                Function::OfScript(Call::Command) => leaf.command.map(|it| it(call, user)).map(Value::from),
                Function::OfScript(Call::Verify) => leaf.verify.map(|it| it(call, user).into()),
                Function::OfScript(Call::Cost) => leaf.cost.map(|it| it(call, user).into()),
                Function::OfScript(Call::Check) => leaf.check.map(|it| it(call, user).into()),
                Function::OfScript(Call::Tick) => leaf.tick.map(|it| status_of(it(call, user))),
                Function::OfScript(Call::Halt) => leaf.halt.map(|it| it(call, user)).map(Value::from),
                Function::OfScript(Call::Next) => leaf.next.map(|it| it(call, user)).map(Value::from),
                Function::OfScript(Call::Rule) => None,
                Function::Start => leaf.start.map(|it| it(call, user).into()),
                Function::Poll => {
                    leaf.poll.zip(Some(ticket()?)).map(|(it, ticket)| status_of(it(call, ticket, user)))
                }
                Function::Cancel => leaf
                    .cancel
                    .zip(Some(ticket()?))
                    .map(|(it, ticket)| it(call, ticket, user))
                    .map(Value::from),
            }
        };
        // Most calls use nothing of their state, and are spared dropping it.
        if state.is_untouched() {
            std::mem::forget(state);
            return Ok(returned);
        }
        Ok(match (returned, state.answer?) {
            (Some(Value::Unit), Some(given)) => Some(given),
            (Some(Value::Bool(false)), Some(reason @ Value::Text(_)))
                if function == Function::OfScript(Call::Verify) =>
            {
                Some(reason)
            }
            (returned, _) => returned,
        })
    }
}

impl Query {
    pub(crate) unsafe fn read(&self) -> LeafResult<(String, arbitree_binding::Query)> {
        let name = unsafe { text(self.name, "a query's name") }?;
        self.answer.ok_or_else(|| format!("the query `{name}` has no function"))?;
        let query = Callbacks(*self);
        Ok((name.into(), Box::new(move |agent, arguments| query.ask(agent, arguments))))
    }
}

impl Callbacks<Query> {
    fn ask(&self, agent: usize, arguments: &[Value]) -> Result<Value, String> {
        let mut call = LeafCall::of_query(agent, arguments);
        self.0.answer.into_iter().for_each(|answer| unsafe { answer(&mut call, self.0.user) });
        call.answer.map(Option::unwrap_or_default).map_err(|error| error.to_string())
    }
}
