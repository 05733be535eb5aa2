//! The calls that the engine makes of a leaf.
//!
//! They are compiled anew for each type of leaf, with its own function inlined, so that an answer comes
//! back in a register. The details of an error or a rejection stay in the context.

use arbitree_core::{Call, Failed, Next, NodeIndex, Status};

use crate::context::Context;
use crate::error::{LeafError, guarded};
use crate::leaf::{Leaf, LeafResult, Ruling};
use crate::value::Value;

type Answer<T> = Result<T, Failed>;

/// Every [`Leaf`] has this already.
pub trait Dispatch {
    fn dispatch_applicable(&self, ctx: &mut Context, node: NodeIndex) -> Answer<bool>;
    fn dispatch_committed(&self, ctx: &mut Context, node: NodeIndex) -> Answer<bool>;
    fn dispatch_gain_control(&self, ctx: &mut Context, node: NodeIndex) -> Answer<()>;
    fn dispatch_lose_control(&self, ctx: &mut Context, node: NodeIndex) -> Answer<()>;
    /// See `Leaves::gain_and_command`.
    fn dispatch_command(
        &self,
        ctx: &mut Context,
        node: NodeIndex,
        gains: bool,
        held: &mut Option<Value>,
    ) -> Result<(), Call>;
    fn dispatch_verify(&self, ctx: &mut Context, node: NodeIndex, command: &Value) -> Answer<bool>;
    fn dispatch_cost(&self, ctx: &mut Context, node: NodeIndex, command: &Value, active: bool)
    -> Answer<f64>;
    fn dispatch_check(&self, ctx: &mut Context, node: NodeIndex) -> Answer<bool>;
    fn dispatch_tick(&self, ctx: &mut Context, node: NodeIndex) -> Answer<Status>;
    fn dispatch_halt(&self, ctx: &mut Context, node: NodeIndex) -> Answer<()>;
    fn dispatch_next(
        &self,
        ctx: &mut Context,
        node: NodeIndex,
        last: Option<(usize, Status)>,
    ) -> Answer<Next>;
}

impl<L: Leaf + ?Sized> Dispatch for L {
    fn dispatch_applicable(&self, ctx: &mut Context, node: NodeIndex) -> Answer<bool> {
        call(ctx, node, Call::Applicable, |ctx| self.applicable(ctx))
    }

    fn dispatch_committed(&self, ctx: &mut Context, node: NodeIndex) -> Answer<bool> {
        call(ctx, node, Call::Committed, |ctx| self.committed(ctx))
    }

    #[inline]
    fn dispatch_gain_control(&self, ctx: &mut Context, node: NodeIndex) -> Answer<()> {
        call(ctx, node, Call::GainControl, |ctx| self.gain_control(ctx))
    }

    fn dispatch_lose_control(&self, ctx: &mut Context, node: NodeIndex) -> Answer<()> {
        call(ctx, node, Call::LoseControl, |ctx| self.lose_control(ctx))
    }

    fn dispatch_command(
        &self,
        ctx: &mut Context,
        node: NodeIndex,
        gains: bool,
        held: &mut Option<Value>,
    ) -> Result<(), Call> {
        if gains {
            self.dispatch_gain_control(ctx, node).map_err(|Failed| Call::GainControl)?;
        }
        let emitted = ctx.emitted();
        let command = |ctx: &mut Context| match self.command(ctx)? {
            Value::Unit if ctx.emitted() > emitted => Ok(()),
            Value::Unit => Err(LeafError::new("`command` returned nothing")),
            command => {
                ctx.admit(&command)?;
                // It is empty. Without a drop in between, the command is built in its place.
                core::mem::forget(held.replace(command));
                Ok(())
            }
        };
        call(ctx, node, Call::Command, command).map_err(|Failed| Call::Command)
    }

    fn dispatch_verify(&self, ctx: &mut Context, node: NodeIndex, command: &Value) -> Answer<bool> {
        call(ctx, node, Call::Verify, |ctx| match self.verify(ctx, command)? {
            Ruling::Pass => Ok(true),
            Ruling::Reject(reason) => {
                ctx.reason = reason;
                Ok(false)
            }
        })
    }

    fn dispatch_cost(
        &self,
        ctx: &mut Context,
        node: NodeIndex,
        command: &Value,
        active: bool,
    ) -> Answer<f64> {
        call(ctx, node, Call::Cost, |ctx| self.cost(ctx, command, active))
    }

    fn dispatch_check(&self, ctx: &mut Context, node: NodeIndex) -> Answer<bool> {
        call(ctx, node, Call::Check, |ctx| self.check(ctx))
    }

    fn dispatch_tick(&self, ctx: &mut Context, node: NodeIndex) -> Answer<Status> {
        call(ctx, node, Call::Tick, |ctx| self.tick(ctx))
    }

    fn dispatch_halt(&self, ctx: &mut Context, node: NodeIndex) -> Answer<()> {
        call(ctx, node, Call::Halt, |ctx| self.halt(ctx))
    }

    fn dispatch_next(
        &self,
        ctx: &mut Context,
        node: NodeIndex,
        last: Option<(usize, Status)>,
    ) -> Answer<Next> {
        call(ctx, node, Call::Next, |ctx| self.next(ctx, last))
    }
}

/// Readies the context for one function of the node's leaf, and runs it.
#[inline(always)]
fn call<T>(
    ctx: &mut Context,
    node: NodeIndex,
    call: Call,
    run: impl FnOnce(&mut Context) -> LeafResult<T>,
) -> Answer<T> {
    ctx.node = node;
    ctx.call = Some(call);
    ctx.draws = 0;
    if !matches!(call, Call::Applicable | Call::Check) {
        ctx.calls = ctx.calls.wrapping_add(1);
    }
    // Only the answer leaves the guard: copying a whole result out of it stalls the processor.
    let mut answer = Err(Failed);
    if let Err(error) = guarded(|| run(ctx).map(|value| answer = Ok(value))) {
        return Err(keep(ctx, error));
    }
    answer
}

#[cold]
pub(crate) fn keep(ctx: &mut Context, error: LeafError) -> Failed {
    ctx.error = Some(error);
    Failed
}
