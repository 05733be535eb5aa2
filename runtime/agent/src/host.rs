//! Connects the engine to the leaves of a compiled graph.

use alloc::borrow::Cow;
use alloc::sync::Arc;

use arbitree_core::{Call, Effects, Failed, Heap, Leaves, Next, NodeIndex, Status};

use crate::context::Context;
use crate::error::{LeafError, guarded};
use crate::leaf::{Leaf, LeafResult, Ruling};
use crate::stored::Stored;
use crate::value::Value;

pub(crate) struct Host<'a> {
    leaves: &'a [Arc<dyn Leaf>],
    pub(crate) ctx: &'a mut Context,
    /// Of the last call that failed, until the tracer takes it.
    pub(crate) error: Option<LeafError>,
    /// Of the last rejection, likewise.
    pub(crate) reason: Cow<'static, str>,
}

impl<'a> Host<'a> {
    pub(crate) fn new(leaves: &'a [Arc<dyn Leaf>], ctx: &'a mut Context) -> Self {
        Self { leaves, ctx, error: None, reason: Cow::Borrowed("") }
    }

    /// Readies the context for a call of the node's leaf.
    #[inline(always)]
    fn enter(&mut self, node: NodeIndex, call: Call) -> &'a dyn Leaf {
        (self.ctx.node, self.ctx.call, self.ctx.draws) = (node, Some(call), 0);
        if !matches!(call, Call::Applicable | Call::Check) {
            self.ctx.calls = self.ctx.calls.wrapping_add(1);
        }
        &*self.leaves[node as usize]
    }

    #[inline(always)]
    fn call<T>(
        &mut self,
        node: NodeIndex,
        call: Call,
        run: impl FnOnce(&dyn Leaf, &mut Context) -> LeafResult<T>,
    ) -> Result<T, Failed> {
        let leaf = self.enter(node, call);
        // Only the answer leaves the guard: copying a whole result out of it stalls the processor.
        let mut answer = Err(Failed);
        if let Err(error) = guarded(|| run(leaf, self.ctx).map(|value| answer = Ok(value))) {
            self.error = Some(error);
            return Err(Failed);
        }
        answer
    }
}

impl Leaves for Host<'_> {
    type Command = Value;
    type Value = Stored;
    type Storage = Heap;

    #[inline]
    fn effects(&mut self) -> &mut Effects<Value, Stored, Heap> {
        &mut self.ctx.effects
    }

    #[inline(always)]
    fn applicable(&mut self, node: NodeIndex) -> Result<bool, Failed> {
        self.call(node, Call::Applicable, |leaf, ctx| leaf.applicable(ctx))
    }

    fn committed(&mut self, node: NodeIndex) -> Result<bool, Failed> {
        self.call(node, Call::Committed, |leaf, ctx| leaf.committed(ctx))
    }

    #[inline(always)]
    fn gain_control(&mut self, node: NodeIndex) -> Result<(), Failed> {
        self.call(node, Call::GainControl, |leaf, ctx| leaf.gain_control(ctx))
    }

    #[inline(always)]
    fn lose_control(&mut self, node: NodeIndex) -> Result<(), Failed> {
        self.call(node, Call::LoseControl, |leaf, ctx| leaf.lose_control(ctx))
    }

    #[inline(always)]
    fn command(&mut self, node: NodeIndex) -> Result<(), Failed> {
        let mark = self.ctx.effects.commands.mark();
        let leaf = self.enter(node, Call::Command);
        let ctx = &mut *self.ctx;
        let (mut whole, mut decimal) = (None, None);
        // Numbers are taken out and wrapped again: copying a value that was just written stalls the processor.
        let emitted = guarded(|| {
            match leaf.command(ctx) {
                Ok(Value::Int(number)) => whole = Some(number),
                Ok(Value::Float(number)) => decimal = Some(number),
                other => return emit(ctx, other, mark),
            }
            Ok(())
        });
        let emitted = match (whole, decimal) {
            (Some(number), _) => ctx.push_command(Value::Int(number)),
            (_, Some(number)) => ctx.push_command(Value::Float(number)),
            _ => emitted,
        };
        emitted.map_err(|error| {
            self.error = Some(error);
            Failed
        })
    }

    #[inline(always)]
    fn verify(&mut self, node: NodeIndex, command: &Value) -> Result<bool, Failed> {
        match self.call(node, Call::Verify, |leaf, ctx| leaf.verify(ctx, command))? {
            Ruling::Pass => Ok(true),
            Ruling::Reject(reason) => {
                self.reason = reason;
                Ok(false)
            }
        }
    }

    #[inline(always)]
    fn cost(&mut self, node: NodeIndex, command: Option<&Value>, active: bool) -> Result<f64, Failed> {
        self.call(node, Call::Cost, |leaf, ctx| leaf.cost(ctx, command.unwrap_or(&Value::Unit), active))
    }

    #[inline(always)]
    fn check(&mut self, node: NodeIndex) -> Result<bool, Failed> {
        self.call(node, Call::Check, |leaf, ctx| leaf.check(ctx))
    }

    fn tick(&mut self, node: NodeIndex) -> Result<Status, Failed> {
        self.call(node, Call::Tick, |leaf, ctx| leaf.tick(ctx))
    }

    fn halt(&mut self, node: NodeIndex) -> Result<(), Failed> {
        self.call(node, Call::Halt, |leaf, ctx| leaf.halt(ctx))
    }

    fn next(&mut self, node: NodeIndex, last: Option<(usize, Status)>) -> Result<Next, Failed> {
        self.call(node, Call::Next, |leaf, ctx| leaf.next(ctx, last))
    }

    fn take_child_to_halt(&mut self) -> Option<usize> {
        self.ctx.child_to_halt.take()
    }
}

/// Emits what `command` has returned. It may return nothing if it has emitted since `mark`.
#[inline(never)]
fn emit(ctx: &mut Context, command: LeafResult<Value>, mark: usize) -> LeafResult<()> {
    match command? {
        Value::Unit if ctx.effects.commands.mark() > mark => Ok(()),
        Value::Unit => Err(LeafError::new("`command` returned nothing")),
        command => ctx.push_command(command),
    }
}
