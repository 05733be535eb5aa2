//! One tick of one agent.

mod arbitration;
mod best_of;
mod composites;
mod cost;
mod decorators;
mod handover;
mod machines;
mod no_command;
mod questions;
mod runs;
mod timed_conditions;
mod tree;
mod verification;
mod weighted_draw;

pub use composites::{STEPS_OF_ALL_CONTROLS, STEPS_OF_ONE_CONTROL};
pub use no_command::MOST_FINISHES;
pub(crate) use weighted_draw::Weight;

use crate::blackboard::{Blackboard, BoardValue};
use crate::commands::Commands;
use crate::leaves::{Call, Failed, Leaves};
use crate::plan::Plan;
use crate::program::{Node, NodeIndex, Program, Setting};
use crate::state::{Moment, NodeState, Status};
use crate::trace::{Event, Loss, Tracer};

/// Borrows all that one tick needs.
pub struct Engine<'a, L, T> {
    program: Program<'a>,
    plans: &'a [Plan],
    states: &'a mut [NodeState],
    leaves: &'a mut L,
    tracer: &'a mut T,
    moment: Moment,
    /// Answers to `applicable` hold for one round, which ends when they may have changed.
    round: u64,
    /// How many options are being asked, and so may still have their writes undone.
    asking: u32,
    control_steps: u32,
    has_finishes: bool,
    /// How often a verifier has not passed a command in this tick.
    objections: u32,
}

/// The ends of the command list and the undo log at some point of the tick.
#[derive(Clone, Copy)]
struct Marks {
    commands: usize,
    writes: usize,
}

impl<'a, L: Leaves, T: Tracer<L>> Engine<'a, L, T> {
    /// `states` has one entry for each node of `program`.
    pub fn new(
        program: Program<'a>,
        states: &'a mut [NodeState],
        leaves: &'a mut L,
        tracer: &'a mut T,
        moment: Moment,
    ) -> Self {
        // Rounds are numbered apart from tick to tick, so that no answer needs clearing.
        let round = moment.tick.wrapping_add(1) << 32;
        Self {
            program,
            plans: &[],
            states,
            leaves,
            tracer,
            moment,
            round,
            asking: 0,
            control_steps: 0,
            has_finishes: false,
            objections: 0,
        }
    }

    /// Ticks faster, with the same decisions and events. A tracer that does not explain hears of a run's answers
    /// once all are in. The plans must be those of this very program.
    pub fn with_plans(self, plans: &'a [Plan]) -> Self {
        Self { plans, ..self }
    }

    /// Ticks the root, adding to the commands in the leaves' effects.
    /// A root that arbitrates is always running.
    pub fn tick(mut self) -> Status {
        for &condition in &self.program.charts.timed_conditions {
            self.look_at_timed_condition(condition);
        }
        let mut status = self.tick_node(0);
        if self
            .leaves
            .effects()
            .events
            .as_ref()
            .is_some_and(|events| !events.is_empty() || !events.entered.is_empty())
        {
            self.settle_suspended_machines();
        }
        if self.program.arbitrates(0) && status != Status::Running {
            self.trace(0, Event::NoCommand);
            status = Status::Running;
        }
        self.board().commit();
        if self.has_finishes {
            self.leaves.effects().finished.clear();
        }
        if T::EXPLAINS {
            self.unnoticed(Self::explain_the_rest);
        }
        status
    }

    /// Takes control from a node and halts it between ticks, as before removing it.
    pub fn stop(&mut self, node: NodeIndex) {
        self.release(node, Loss::Above(node));
        self.halt(node, node);
    }

    #[inline(always)]
    fn node(&self, index: NodeIndex) -> &'a Node {
        self.program.node(index)
    }

    #[inline(always)]
    fn plan(&self, index: NodeIndex) -> Plan {
        self.plans.get(index as usize).copied().unwrap_or_default()
    }

    /// The end of the run of plain leaves that starts at this node, if it is one.
    #[inline(always)]
    fn run_end(&self, index: NodeIndex) -> Option<NodeIndex> {
        Some(self.plan(index).run_end).filter(|&end| end != 0)
    }

    #[inline(always)]
    fn state(&mut self, index: NodeIndex) -> &mut NodeState {
        &mut self.states[index as usize]
    }

    #[inline(always)]
    fn end_round(&mut self) {
        self.round += 2;
    }

    #[inline(always)]
    fn trace(&mut self, node: NodeIndex, event: Event) {
        self.tracer.event(self.leaves, node, event);
    }

    #[inline(always)]
    fn commands(&mut self) -> &mut Commands<L::Command> {
        &mut self.leaves.effects().commands
    }

    #[inline(always)]
    fn board(&mut self) -> &mut Blackboard<L::Value> {
        &mut self.leaves.effects().board
    }

    #[inline(always)]
    fn marks(&mut self) -> Marks {
        Marks { commands: self.commands().mark(), writes: self.board().mark() }
    }

    #[inline(always)]
    fn undo(&mut self, marks: Marks) {
        self.commands().drop_since(marks.commands);
        self.board().undo(marks.writes);
    }

    /// Records a leaf's failure, if it is one.
    #[inline(always)]
    fn checked<R>(&mut self, node: NodeIndex, call: Call, result: Result<R, Failed>) -> Option<R> {
        if result.is_err() {
            self.trace(node, Event::Failed { call, needed: true });
        }
        result.ok()
    }

    /// A setting's value now, or `None`, recorded, if the blackboard holds no number for it.
    fn number(&mut self, node: NodeIndex, setting: Setting) -> Option<f64> {
        match setting {
            Setting::Fixed(number) => Some(number),
            Setting::Board(slot) => {
                let number = self.board().get(slot).as_number().filter(|number| number.is_finite());
                if number.is_none() {
                    self.trace(node, Event::BadValue(slot));
                }
                number
            }
        }
    }

    /// A count, where a negative one stands for `unlimited`.
    fn count(&mut self, node: NodeIndex, setting: Setting, unlimited: u32) -> Option<u32> {
        self.number(node, setting).map(|count| if count < 0.0 { unlimited } else { count as u32 })
    }
}
