//! Connects the engine to the leaves of a compiled graph.

use alloc::sync::Arc;
use core::ops::Range;

use arbitree_core::{Call, Effects, Failed, Items, Leaves, Next, NodeIndex, Slot, Status};

use crate::context::Context;
use crate::dispatch::keep;
use crate::error::guarded;
use crate::leaf::Leaf;
use crate::stored::Stored;
use crate::value::Value;

pub(crate) struct Host<'a> {
    leaves: &'a [Arc<dyn Leaf>],
    pub(crate) ctx: &'a mut Context,
}

impl<'a> Host<'a> {
    pub(crate) fn new(leaves: &'a [Arc<dyn Leaf>], ctx: &'a mut Context) -> Self {
        Self { leaves, ctx }
    }

    #[inline(always)]
    fn leaf(&self, node: NodeIndex) -> &'a dyn Leaf {
        &*self.leaves[node as usize]
    }
}

#[inline(never)]
fn ask_row(ctx: &mut Context, call: Call, row: &[Arc<dyn Leaf>], go_on: bool) -> (usize, bool) {
    // After a panic, each leaf is asked alone, and the error is its own.
    guarded(|| Ok(row[0].ask_row(ctx, call, row, go_on))).unwrap_or_default()
}

impl Leaves for Host<'_> {
    type Command = Value;
    type Value = Stored;

    #[inline(always)]
    fn effects(&mut self) -> &mut Effects<Value, Stored> {
        &mut self.ctx.effects
    }

    #[inline(always)]
    fn applicable(&mut self, node: NodeIndex) -> Result<bool, Failed> {
        self.leaf(node).dispatch_applicable(self.ctx, node)
    }

    #[inline(always)]
    fn committed(&mut self, node: NodeIndex) -> Result<bool, Failed> {
        self.leaf(node).dispatch_committed(self.ctx, node)
    }

    fn gain_control(&mut self, node: NodeIndex) -> Result<(), Failed> {
        self.leaf(node).dispatch_gain_control(self.ctx, node)
    }

    #[inline(always)]
    fn lose_control(&mut self, node: NodeIndex) -> Result<(), Failed> {
        self.leaf(node).dispatch_lose_control(self.ctx, node)
    }

    fn command(&mut self, node: NodeIndex) -> Result<(), Failed> {
        let mut held = None;
        self.gain_and_command(node, false, &mut held).map_err(|_| Failed)?;
        self.ctx.effects.commands.emit_held(&mut held);
        Ok(())
    }

    #[inline(always)]
    fn gain_and_command(
        &mut self,
        node: NodeIndex,
        gains: bool,
        held: &mut Option<Value>,
    ) -> Result<(), Call> {
        self.leaf(node).dispatch_command(self.ctx, node, gains, held)
    }

    #[inline(always)]
    fn verify(&mut self, node: NodeIndex, command: &Value) -> Result<bool, Failed> {
        self.leaf(node).dispatch_verify(self.ctx, node, command)
    }

    #[inline(always)]
    fn cost(&mut self, node: NodeIndex, command: Option<&Value>, active: bool) -> Result<f64, Failed> {
        self.leaf(node).dispatch_cost(self.ctx, node, command.unwrap_or(&Value::Unit), active)
    }

    #[inline(always)]
    fn check(&mut self, node: NodeIndex) -> Result<bool, Failed> {
        self.leaf(node).dispatch_check(self.ctx, node)
    }

    #[inline(always)]
    fn ask_while<const GO_ON: bool>(
        &mut self,
        call: Call,
        run: Range<NodeIndex>,
    ) -> (NodeIndex, Result<(), Failed>) {
        let (ctx, mut node) = (&mut *self.ctx, run.start);
        if ctx.compiled.shortcuts.asks_rows && run.len() > 1 {
            let (count, has_ended) = ask_row(ctx, call, &self.leaves[node as usize..run.end as usize], GO_ON);
            node += count as NodeIndex;
            if has_ended {
                return (node, Ok(()));
            }
        }
        let mut leaves = self.leaves[node as usize..run.end as usize].iter();
        loop {
            // The compiler unrolls this, which makes a run of quick leaves about a fifth faster.
            for _ in 0..4 {
                let Some(leaf) = leaves.next() else { return (node, Ok(())) };
                let answer = match call {
                    Call::Check => leaf.dispatch_check(ctx, node),
                    _ => leaf.dispatch_applicable(ctx, node),
                };
                if answer != Ok(GO_ON) {
                    return (node, answer.map(drop));
                }
                node += 1;
            }
        }
    }

    #[inline(always)]
    fn tick(&mut self, node: NodeIndex) -> Result<Status, Failed> {
        self.leaf(node).dispatch_tick(self.ctx, node)
    }

    fn halt(&mut self, node: NodeIndex) -> Result<(), Failed> {
        self.leaf(node).dispatch_halt(self.ctx, node)
    }

    fn next(&mut self, node: NodeIndex, last: Option<(usize, Status)>) -> Result<Next, Failed> {
        self.leaf(node).dispatch_next(self.ctx, node, last)
    }

    fn fitted(&self, to: Slot, mut value: Stored) -> Option<Stored> {
        self.ctx.compiled.slots[to as usize].fit("", &mut value.value).ok().map(|()| value)
    }

    fn items(&mut self, node: NodeIndex) -> Result<Items<Stored>, Failed> {
        self.ctx.items(node).map_err(|error| keep(self.ctx, error))
    }

    fn item(&mut self, node: NodeIndex, list: &Stored, position: usize) -> Result<Stored, Failed> {
        self.ctx.item(node, &list.value, position).map_err(|error| keep(self.ctx, error))
    }

    fn event_data(&self, position: usize) -> Stored {
        self.ctx.event_data(position).into()
    }

    fn take_child_to_halt(&mut self) -> Option<usize> {
        self.ctx.child_to_halt.take()
    }
}
