//! A script as a leaf: calls its functions and checks what they return.

use alloc::format;
use alloc::string::String;

use arbitree_agent::{
    Call, Context, Deadline, ErrorKind, Leaf, LeafError, LeafResult, Next, Ruling, Status, Text, Value,
};
use rhai::{Dynamic, INT};

use crate::api::Ctx;
use crate::budget::{self, LEAF_OPERATIONS};
use crate::convert::{Unfit, describe, to_dynamic, to_value};
use crate::error::{ScriptResult, explain, out_of_time};
use crate::thread;

/// A compiled script, as a syntax tree or as bytecode.
pub(crate) trait Callable: Send + Sync {
    fn call(
        &self,
        name: &str,
        this: Option<&mut Dynamic>,
        arguments: Arguments<impl Iterator<Item = Dynamic>>,
    ) -> ScriptResult<Dynamic>;
}

/// Spares each call a list on the heap.
pub(crate) struct Arguments<I>(pub(crate) I);

impl<I: Iterator<Item = Dynamic>> rhai::FuncArgs for Arguments<I> {
    #[inline(always)]
    fn parse<C: Extend<Dynamic>>(self, arguments: &mut C) {
        arguments.extend(self.0);
    }
}

pub(crate) struct ScriptLeaf<C> {
    pub(crate) code: C,
    pub(crate) file: Text,
    /// The line of each function that the script has, by [`Call`].
    pub(crate) lines: [Option<u32>; Call::ALL.len()],
    /// Most scripts keep no state, and are spared its conversion.
    pub(crate) uses_this: bool,
    pub(crate) ctx: Ctx,
    /// A bundle has none.
    #[cfg(feature = "std")]
    pub(crate) inspector: Option<crate::inspect::Inspector>,
}

pub(crate) fn unfit(what: &str, unfit: &Unfit) -> LeafError {
    let kind = if matches!(unfit, Unfit::TooLarge) { ErrorKind::OverBudget } else { ErrorKind::Thrown };
    LeafError::new(format!("{what} {unfit}")).of_kind(kind)
}

impl<C: Callable> ScriptLeaf<C> {
    fn has(&self, call: Call) -> bool {
        self.lines[call as usize].is_some()
    }

    fn place(&self, call: Call, error: LeafError) -> LeafError {
        error.at(self.file.clone(), self.lines[call as usize])
    }

    fn wrong(&self, call: Call, expected: &str, result: &Dynamic) -> LeafError {
        self.place(
            call,
            LeafError::new(format!(
                "`{}` must return {expected}, but returned {}",
                call.name(),
                describe(result)
            )),
        )
    }

    /// Calls a function, and has `read` make sense of its result.
    fn call<T, const N: usize>(
        &self,
        ctx: &mut Context,
        call: Call,
        extra: [Dynamic; N],
        read: impl FnOnce(&Dynamic) -> LeafResult<T>,
    ) -> LeafResult<T> {
        #[cfg(feature = "std")]
        if ctx.is_inspected()
            && let Some(inspector) = &self.inspector
        {
            inspector.inspect(ctx, call, &extra);
        }
        let deadline = ctx.deadline();
        // How far a call got by its deadline is chance, so its error names only the function.
        let timed_out = || self.place(call, out_of_time());
        if deadline == Deadline::WasMissed {
            return Err(timed_out());
        }
        let arguments = Arguments(core::iter::once(Dynamic::from(self.ctx.clone())).chain(extra));
        // The script's values are read and dropped within the budget too, as it provides the stack.
        budget::within(LEAF_OPERATIONS, deadline, || {
            ctx.undoing_timeouts(|ctx| {
                let mut this = self.uses_this.then(|| this_of(ctx));
                let result = thread::lend(ctx, || self.code.call(call.name(), this.as_mut(), arguments));
                let mut keep = || this.as_ref().map_or(Ok(()), |this| self.keep(ctx, call, this));
                match result {
                    // Moving it would stall the processor, which has just written it piece by piece.
                    Ok(ref result) => keep().and_then(|()| read(result)),
                    Err(error) => {
                        let error = explain(*error, &self.file, self.lines[call as usize]);
                        if error.kind() == ErrorKind::Deadline {
                            return Err(timed_out());
                        }
                        // The call's own error matters more than one about `this`.
                        let _ = keep();
                        Err(error)
                    }
                }
            })
        })
    }

    /// Keeps what the call has made of `this`. In a question, a change is an error.
    fn keep(&self, ctx: &mut Context, call: Call, this: &Dynamic) -> LeafResult<()> {
        let this = to_value(this).map_err(|cause| self.place(call, unfit("`this`", &cause)))?;
        ctx.keep_this(this).map_err(|error| self.place(call, error))
    }

    fn ask(&self, ctx: &mut Context, call: Call) -> LeafResult<bool> {
        self.call(ctx, call, [], |result| {
            result.as_bool().map_err(|_| self.wrong(call, "true or false", result))
        })
    }

    fn notify(&self, ctx: &mut Context, call: Call) -> LeafResult<()> {
        if self.has(call) { self.call(ctx, call, [], |_| Ok(())) } else { Ok(()) }
    }
}

pub(crate) fn this_of(ctx: &Context) -> Dynamic {
    if ctx.memory().is_unit() { Dynamic::from_map(rhai::Map::new()) } else { to_dynamic(ctx.memory()) }
}

fn status(result: &Dynamic) -> Option<Status> {
    Status::from_name(&result.as_immutable_string_ref().ok()?)
}

impl<C: Callable> Leaf for ScriptLeaf<C> {
    fn applicable(&self, ctx: &mut Context) -> LeafResult<bool> {
        Ok(!self.has(Call::Applicable) || self.ask(ctx, Call::Applicable)?)
    }

    fn committed(&self, ctx: &mut Context) -> LeafResult<bool> {
        Ok(self.has(Call::Committed) && self.ask(ctx, Call::Committed)?)
    }

    fn gain_control(&self, ctx: &mut Context) -> LeafResult<()> {
        self.notify(ctx, Call::GainControl)
    }

    fn lose_control(&self, ctx: &mut Context) -> LeafResult<()> {
        self.notify(ctx, Call::LoseControl)
    }

    fn command(&self, ctx: &mut Context) -> LeafResult<Value> {
        let before = ctx.emitted();
        let command = self.call(ctx, Call::Command, [], |result| {
            to_value(result).map_err(|cause| self.place(Call::Command, unfit("the command", &cause)))
        })?;
        if command.is_unit() && ctx.emitted() == before {
            return Err(self.wrong(Call::Command, "a command", &Dynamic::UNIT));
        }
        Ok(command)
    }

    fn verify(&self, ctx: &mut Context, command: &Value) -> LeafResult<Ruling> {
        #[cfg(feature = "std")]
        if ctx.is_judging() {
            return self.call(ctx, Call::Verify, [to_dynamic(command)], |result| {
                let wrong =
                    |_| LeafError::new(format!("it must be true or false, but is {}", describe(result)));
                result.as_bool().map(Ruling::from).map_err(wrong)
            });
        }
        self.call(ctx, Call::Verify, [to_dynamic(command)], |result| match result.as_immutable_string_ref() {
            Ok(reason) => Ok(Ruling::reject(
                reason.chars().take(arbitree_agent::script::LONGEST_REASON).collect::<String>(),
            )),
            Err(_) => result
                .as_bool()
                .map(Ruling::from)
                .map_err(|_| self.wrong(Call::Verify, "true, false or a reason", result)),
        })
    }

    fn cost(&self, ctx: &mut Context, command: &Value, active: bool) -> LeafResult<f64> {
        self.call(ctx, Call::Cost, [to_dynamic(command), active.into()], |result| {
            match result.as_float().or_else(|_| result.as_int().map(|cost| cost as f64)) {
                Ok(cost) if !cost.is_nan() => Ok(cost),
                _ => Err(self.wrong(Call::Cost, "a number", result)),
            }
        })
    }

    fn check(&self, ctx: &mut Context) -> LeafResult<bool> {
        self.ask(ctx, Call::Check)
    }

    fn tick(&self, ctx: &mut Context) -> LeafResult<Status> {
        self.call(ctx, Call::Tick, [], |result| {
            status(result).ok_or_else(|| {
                self.wrong(Call::Tick, "Status::Success, Status::Failure or Status::Running", result)
            })
        })
    }

    fn halt(&self, ctx: &mut Context) -> LeafResult<()> {
        self.notify(ctx, Call::Halt)
    }

    fn next(&self, ctx: &mut Context, last: Option<(usize, Status)>) -> LeafResult<Next> {
        let last = last.map_or(Dynamic::UNIT, |(index, status)| {
            Dynamic::from_map(
                [("index".into(), Dynamic::from_int(index as INT)), ("status".into(), status.name().into())]
                    .into(),
            )
        });
        self.call(ctx, Call::Next, [last], |result| {
            let child = result.as_int().ok().and_then(|index| usize::try_from(index).ok()).map(Next::Child);
            child
                .or_else(|| status(result).map(Next::Return))
                .ok_or_else(|| self.wrong(Call::Next, "a child's index or a Status", result))
        })
    }
}
