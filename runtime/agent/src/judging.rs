//! Asking an expression about the decision that an agent has just made.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem;

use arbitree_core::{Call, NodeIndex, NodeState, Status};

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

/// An agent whose last decision is being asked about.
pub struct Judge<'a> {
    agent: &'a mut Agent,
    commands: Value,
    was_tracing: bool,
}

impl Judge<'_> {
    /// The leaf is asked as a verifier, of the list of the tick's commands.
    pub fn ask(&mut self, leaf: &dyn Leaf) -> LeafResult<bool> {
        let ctx = &mut self.agent.ctx;
        ctx.draws = 0;
        guarded(|| leaf.verify(ctx, &self.commands)).map(|ruling| ruling == Ruling::Pass)
    }

    /// What decides [`Self::ask`], with its values.
    pub fn reason_of(&mut self, leaf: &dyn Leaf) -> Option<String> {
        let other = self.agent.ctx.inspecting.take();
        self.agent.inspect(Inspection { wants_reasons: true, ..Inspection::default() });
        let _ = self.ask(leaf);
        let reason = self.agent.take_inspected_calls().pop().and_then(|call| call.details.reason);
        self.agent.ctx.inspecting = other;
        reason.map(|reason| reason.text)
    }

    pub fn has_commands(&self) -> bool {
        !self.agent.commands().is_empty()
    }

    /// If the tick has a trace.
    pub fn trace_broken_rule(&mut self, rule: Text, cause: Text) {
        if self.was_tracing {
            self.agent.ctx.record(0, Step::RuleBroken { rule, cause });
        }
    }
}

impl Drop for Judge<'_> {
    fn drop(&mut self) {
        let ctx = &mut self.agent.ctx;
        (ctx.world, ctx.call, ctx.tracing) = (None, None, self.was_tracing);
        if let Some(decided) = ctx.decided.take() {
            (self.agent.states, ctx.results) = (decided.states, decided.results);
        }
    }
}

impl Agent {
    /// Expressions see `world` as the observation.
    pub fn judge(&mut self, world: &Arc<dyn Observation>) -> Judge<'_> {
        let (commands, ctx) = (Value::List(self.commands().into()), &mut self.ctx);
        ctx.decided = Some(Decided { states: mem::take(&mut self.states), results: ctx.results.take() });
        ctx.world = Some(world.clone());
        ctx.view = 0;
        ctx.node = 0;
        ctx.call = Some(Call::Verify);
        Judge { was_tracing: mem::take(&mut ctx.tracing), commands, agent: self }
    }

    pub fn is_traced(&self) -> bool {
        self.ctx.tracing
    }
}

impl Context {
    /// Whether the call is that of a rule or an `expect`.
    pub fn is_judging(&self) -> bool {
        self.decided.is_some()
    }

    /// `Running` if a node with this id or key has control or is running, or else how it has ended in this tick.
    pub fn status_of(&self, name: &str) -> LeafResult<Option<Status>> {
        self.status_among(self.compiled.nodes_named(name))
    }

    #[doc(hidden)]
    pub fn status_among(&self, nodes: impl Iterator<Item = NodeIndex>) -> LeafResult<Option<Status>> {
        let decided = self.decided.as_ref().ok_or("only rules and tests can ask that of a node")?;

        let status = |node: NodeIndex| {
            let state = &decided.states[node as usize];
            if state.running || state.in_control {
                return Some(Status::Running);
            }
            let (tick, status) = decided.results.as_ref()?.returned(node)?;
            Some(status).filter(|status| tick == self.moment.tick as u32 && *status != Status::Running)
        };
        Ok(nodes.filter_map(status).max_by_key(|status| *status == Status::Running))
    }
}
