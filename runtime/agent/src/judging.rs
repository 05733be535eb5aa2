//! Asking an expression about the decision that an agent has just made.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem;

use arbitree_core::{Call, NodeState, Status};

use crate::agent::Agent;
use crate::context::Context;
use crate::error::guarded;
use crate::inspection::Inspection;
use crate::leaf::{Leaf, LeafResult, Ruling};
use crate::observation::Observation;
use crate::results::ResultLog;
use crate::trace::Step;
use crate::value::{Text, Value};

/// What the expression may ask of the nodes.
#[derive(Clone)]
pub(crate) struct Decided {
    states: Vec<NodeState>,
    results: Option<Box<ResultLog>>,
}

impl Agent {
    /// The leaf is asked as a verifier, of the list of the tick's commands.
    pub fn judge(&mut self, leaf: &dyn Leaf, world: &Arc<dyn Observation>) -> LeafResult<bool> {
        let (commands, ctx) = (Value::from(self.commands().to_vec()), &mut self.ctx);
        ctx.decided = Some(Decided { states: mem::take(&mut self.states), results: ctx.results.take() });
        ctx.world = Some(world.clone());
        ctx.node = 0;
        ctx.call = Some(Call::Verify);
        ctx.draws = 0;
        let tracing = mem::take(&mut ctx.tracing);
        let ruling = guarded(|| leaf.verify(ctx, &commands));
        ctx.world = None;
        ctx.call = None;
        ctx.tracing = tracing;
        if let Some(decided) = ctx.decided.take() {
            (self.states, ctx.results) = (decided.states, decided.results);
        }
        ruling.map(|ruling| ruling == Ruling::Pass)
    }

    /// What decides [`Self::judge`], with its values.
    pub fn reason_of(&mut self, leaf: &dyn Leaf, world: &Arc<dyn Observation>) -> Option<String> {
        let other = self.ctx.inspecting.take();
        self.inspect(Inspection { wants_reasons: true, ..Inspection::default() });
        let _ = self.judge(leaf, world);
        let reason = self.take_inspected_calls().pop().and_then(|call| call.details.reason);
        self.ctx.inspecting = other;
        reason.map(|reason| reason.text)
    }

    pub fn is_traced(&self) -> bool {
        self.ctx.tracing
    }

    pub fn trace_broken_rule(&mut self, rule: Text, cause: Text) {
        self.ctx.record(0, Step::RuleBroken { rule, cause });
    }
}

impl Context {
    /// Whether the call is that of a rule or an `expect`.
    pub fn is_judging(&self) -> bool {
        self.decided.is_some()
    }

    /// `Running` if a node with this id or key has control or is running, or else how it has ended in this tick.
    pub fn status_of(&self, name: &str) -> LeafResult<Option<Status>> {
        let decided = self.decided.as_ref().ok_or("only rules and tests can ask that of a node")?;
        let named = (0..).zip(&self.compiled.instances).filter(|(_, it)| &*it.id == name || &*it.key == name);
        let status = |(node, _): (u32, _)| {
            let state = &decided.states[node as usize];
            if state.running || state.in_control {
                return Some(Status::Running);
            }
            let (tick, status) = decided.results.as_ref()?.returned(node)?;
            Some(status).filter(|status| tick == self.moment.tick as u32 && *status != Status::Running)
        };
        Ok(named.filter_map(status).max_by_key(|status| *status == Status::Running))
    }
}
