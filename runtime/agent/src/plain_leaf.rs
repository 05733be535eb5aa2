//! Leaves that answer with the plain values that a script does, as those in other languages and in recordings.

use alloc::format;
use alloc::string::ToString;

use arbitree_core::{Call, Next, Status};

use crate::context::Context;
use crate::error::LeafError;
use crate::leaf::{Leaf, LeafResult, Ruling};
use crate::value::Value;

pub trait PlainLeaf: Send + Sync {
    /// `arguments` are those that a script's function has after `ctx`. `None` if the leaf gives no answer.
    fn call(&self, call: Call, ctx: &mut Context, arguments: &[Value]) -> LeafResult<Option<Value>>;
}

/// Makes a [`Leaf`] of it.
pub struct Adapter<L>(pub L);

#[cold]
fn wrong(call: Call, expected: &str, answer: Option<&Value>) -> LeafError {
    let given = answer.filter(|answer| !answer.is_unit()).map_or("nothing".into(), |answer| answer.brief(60));
    LeafError::new(format!("`{}` must return {expected}, and gave {given}", call.name()))
}

fn status_of(answer: &Value) -> Option<Status> {
    Status::from_name(answer.as_str()?)
}

impl<L: PlainLeaf> Adapter<L> {
    #[inline(always)]
    fn ask<T>(
        &self,
        call: Call,
        ctx: &mut Context,
        arguments: &[Value],
        expected: &str,
        read: impl FnOnce(Option<&Value>) -> Option<T>,
    ) -> LeafResult<T> {
        // With their own branches, a flag and a number are spared the call that drops a value.
        let refuse = |answer: Option<&Value>| wrong(call, expected, answer);
        match self.0.call(call, ctx, arguments)? {
            Some(plain @ (Value::Bool(_) | Value::Float(_))) => {
                let plain = core::mem::ManuallyDrop::new(plain);
                read(Some(&plain)).ok_or_else(|| refuse(Some(&plain)))
            }
            answer => read(answer.as_ref()).ok_or_else(|| refuse(answer.as_ref())),
        }
    }

    #[inline(always)]
    fn notify(&self, call: Call, ctx: &mut Context) -> LeafResult<()> {
        self.0.call(call, ctx, &[]).map(drop)
    }

    #[inline(always)]
    fn flag(&self, call: Call, ctx: &mut Context, default: Option<bool>) -> LeafResult<bool> {
        self.ask(call, ctx, &[], "true or false", |answer| answer.map_or(default, Value::as_bool))
    }
}

impl<L: PlainLeaf> Leaf for Adapter<L> {
    #[inline(always)]
    fn applicable(&self, ctx: &mut Context) -> LeafResult<bool> {
        self.flag(Call::Applicable, ctx, Some(true))
    }

    #[inline(always)]
    fn committed(&self, ctx: &mut Context) -> LeafResult<bool> {
        self.flag(Call::Committed, ctx, Some(false))
    }

    #[inline(always)]
    fn check(&self, ctx: &mut Context) -> LeafResult<bool> {
        self.flag(Call::Check, ctx, None)
    }

    #[inline(always)]
    fn gain_control(&self, ctx: &mut Context) -> LeafResult<()> {
        self.notify(Call::GainControl, ctx)
    }

    #[inline(always)]
    fn lose_control(&self, ctx: &mut Context) -> LeafResult<()> {
        self.notify(Call::LoseControl, ctx)
    }

    fn halt(&self, ctx: &mut Context) -> LeafResult<()> {
        self.notify(Call::Halt, ctx)
    }

    #[inline(always)]
    fn command(&self, ctx: &mut Context) -> LeafResult<Value> {
        let before = ctx.emitted();
        let command = self.0.call(Call::Command, ctx, &[])?.unwrap_or_default();
        if command.is_unit() && ctx.emitted() == before {
            return Err(wrong(Call::Command, "a command, unless it emits one", None));
        }
        Ok(command)
    }

    #[inline(always)]
    fn verify(&self, ctx: &mut Context, command: &Value) -> LeafResult<Ruling> {
        self.ask(Call::Verify, ctx, core::slice::from_ref(command), "true, false or a reason", |answer| {
            match answer? {
                Value::Text(reason) => Some(Ruling::reject(reason.to_string())),
                answer => answer.as_bool().map(Ruling::from),
            }
        })
    }

    #[inline(always)]
    fn cost(&self, ctx: &mut Context, command: &Value, active: bool) -> LeafResult<f64> {
        self.ask(Call::Cost, ctx, &[command.clone(), active.into()], "a number", |answer| answer?.as_float())
    }

    #[inline(always)]
    fn tick(&self, ctx: &mut Context) -> LeafResult<Status> {
        self.ask(Call::Tick, ctx, &[], "\"success\", \"failure\" or \"running\"", |answer| status_of(answer?))
    }

    fn next(&self, ctx: &mut Context, last: Option<(usize, Status)>) -> LeafResult<Next> {
        let last = last
            .map(|(index, status)| Value::map([("index", index.into()), ("status", status.name().into())]));
        self.ask(Call::Next, ctx, &[last.into()], "a child's index or a status", |answer| match answer? {
            Value::Int(index) => usize::try_from(*index).ok().map(Next::Child),
            answer => status_of(answer).map(Next::Return),
        })
    }
}

/// Calls one of a leaf's functions as [`PlainLeaf::call`] does.
pub(crate) fn call_plainly(
    leaf: &dyn Leaf,
    call: Call,
    ctx: &mut Context,
    arguments: &[Value],
) -> LeafResult<Value> {
    let argument = |index: usize| arguments.get(index).unwrap_or(&Value::Unit);
    Ok(match call {
        Call::Applicable => leaf.applicable(ctx)?.into(),
        Call::Committed => leaf.committed(ctx)?.into(),
        Call::GainControl => leaf.gain_control(ctx)?.into(),
        Call::LoseControl => leaf.lose_control(ctx)?.into(),
        Call::Command => leaf.command(ctx)?,
        Call::Verify => match leaf.verify(ctx, argument(0))? {
            Ruling::Pass => true.into(),
            Ruling::Reject(reason) => Value::from(&*reason),
        },
        Call::Cost => leaf.cost(ctx, argument(0), *argument(1) == true.into())?.into(),
        Call::Check => leaf.check(ctx)?.into(),
        Call::Tick => leaf.tick(ctx)?.name().into(),
        Call::Halt => leaf.halt(ctx)?.into(),
        Call::Next => {
            let index = argument(0).get("index").and_then(Value::as_int).map(|index| index as usize);
            match leaf.next(ctx, index.zip(argument(0).get("status").and_then(status_of)))? {
                Next::Child(index) => index.into(),
                Next::Return(status) => status.name().into(),
            }
        }
        Call::Rule => Value::Unit,
    })
}
