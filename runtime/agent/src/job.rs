//! Actions whose work goes on outside the graph, over many ticks.

use alloc::sync::Arc;

use arbitree_core::Status;

use crate::context::Context;
use crate::error::guarded;
use crate::leaf::{Leaf, LeafResult};
use crate::value::Value;

/// Work such as a path search, or a goal for a robot's navigation. [`job`] makes an action of it.
pub trait Job: Send + Sync {
    /// What the work will do, for verifiers to judge. It is asked once, and is the action's command in each of its
    /// ticks. With one, the work starts in the action's second tick, and so not at all while it is rejected.
    fn command(&self, _ctx: &mut Context) -> LeafResult<Value> {
        Ok(Value::Unit)
    }

    /// Returns a ticket by which the work is known, such as an id. A saved agent keeps it.
    fn start(&self, ctx: &mut Context, command: &Value) -> LeafResult<Value>;

    /// It is asked in each tick from the start on, until it no longer answers `Running`.
    fn poll(&self, ctx: &mut Context, ticket: &Value) -> LeafResult<Status>;

    /// It is called once for work that has started and not ended, also after an error of `poll`.
    fn cancel(&self, _ctx: &mut Context, _ticket: &Value) -> LeafResult<()> {
        Ok(())
    }
}

/// An action that starts, polls and cancels a [`Job`]. It keeps the command and the ticket in the node's memory.
pub fn job(job: impl Job + 'static) -> Arc<dyn Leaf> {
    Arc::new(Action(job))
}

struct Action<J>(J);

impl<J: Job> Action<J> {
    fn advance(&self, ctx: &mut Context) -> LeafResult<Status> {
        let known = ctx.memory().get("command").cloned();
        let command = known.clone().map_or_else(|| self.0.command(ctx), Ok)?;
        if !command.is_unit() {
            ctx.emit(command.clone())?;
            // A `repeat` may come back within the tick, before any verifier has seen the command.
            let tick = Value::Int(ctx.tick() as i64);
            if known.is_none() || ctx.memory().get("proposed") == Some(&tick) {
                ctx.remember(Value::map([("command", command), ("proposed", tick)]))?;
                return Ok(Status::Running);
            }
        }
        let ticket = match ctx.memory().get("ticket") {
            Some(ticket) => ticket.clone(),
            None => {
                let ticket = self.0.start(ctx, &command)?;
                ctx.remember(Value::map([("command", command), ("ticket", ticket.clone())]))?;
                ticket
            }
        };
        self.0.poll(ctx, &ticket)
    }
}

impl<J: Job> Leaf for Action<J> {
    fn tick(&self, ctx: &mut Context) -> LeafResult<Status> {
        match guarded(|| self.advance(ctx)) {
            Ok(Status::Running) => Ok(Status::Running),
            Ok(status) => ctx.remember(Value::Unit).map(|()| status),
            Err(error) => {
                // The first error says more than one from cancelling.
                let _ = self.halt(ctx);
                Err(error)
            }
        }
    }

    fn halt(&self, ctx: &mut Context) -> LeafResult<()> {
        let ticket = ctx.memory().get("ticket").cloned();
        ctx.remember(Value::Unit)?;
        ticket.map_or(Ok(()), |ticket| self.0.cancel(ctx, &ticket))
    }
}
