//! The full record of one tick of one agent.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::mem;

use arbitree_core::{Call, Event, Kind, Leaves, NodeIndex, Setting, Tracer, Verdict};

use crate::best_of::RatedItem;
use crate::context::Context;
use crate::error::LeafError;
use crate::host::Host;
use crate::incident::Watch;
use crate::lists::push;
use crate::value::{Text, Value};

/// One step of a trace, and the node that it is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub node: NodeIndex,
    pub step: Step,
}

impl Entry {
    pub fn new(node: NodeIndex, step: Step) -> Self {
        Self { node, step }
    }
}

/// An [`Event`] of the engine, or one with the details that the engine does not hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Event(Event),
    /// The node was running, or had control, when the tick began.
    WasBusy,
    /// One command of the proposal that [`Event::Proposed`] has just opened.
    Command(Value),
    /// Why the verifier in the next entry rejects.
    Reason(Cow<'static, str>),
    Error {
        call: Call,
        needed: bool,
        error: LeafError,
    },
    /// `lasting` writes, those of `halt` and `lose_control`, are never undone.
    Wrote {
        key: Text,
        value: Value,
        lasting: bool,
    },
    /// The node's `this` has become this.
    Remembered(Value),
    Note(Text),
    Print(Text),
    /// The node with this key was stopped because an edit removed or moved it.
    Removed(Text),
    /// What is left on the node's clock when the tick ends.
    SecondsLeft(f64),
    /// One of the graph's rules does not hold after the decision.
    RuleBroken {
        rule: Text,
        cause: Text,
    },
    /// Where the machine is when the tick ends, and for how long it has been there.
    InState {
        state: NodeIndex,
        seconds: f64,
    },
    /// One of the tick's events. It counts as taken if a node has taken it or a leaf has read it.
    Arrived {
        name: Text,
        data: Value,
        is_raised: bool,
        is_taken: bool,
    },
    /// One of the items of a `best_of`.
    Rated(RatedItem),
}

impl Context {
    #[cold]
    fn trace_item(&mut self, node: NodeIndex, position: u32, cost: Option<f64>, is_present: bool) {
        if let Kind::BestOf { to, .. } = self.compiled.nodes[node as usize].kind
            && self.has_room_for_remark()
        {
            let item = self.value(to).clone();
            self.record(node, Step::Rated(RatedItem { position, item, cost, is_present }));
        }
    }

    pub(crate) fn seconds_since(&self, micros: u64) -> f64 {
        self.moment.micros.saturating_sub(micros) as f64 / 1e6
    }

    /// For a clock that has started at `start`, and counts to `length`.
    pub(crate) fn trace_seconds_left(&mut self, node: NodeIndex, length: Setting, start: u64) {
        let length = match length {
            Setting::Fixed(seconds) => seconds,
            Setting::Board(slot) => self.value(slot).as_float().unwrap_or(0.0),
        };
        let left = length - self.seconds_since(start);
        if left >= 1e-6 {
            self.record(node, Step::SecondsLeft(left));
        }
    }
}

pub(crate) struct Recorder<'a> {
    pub(crate) watch: &'a mut Watch,
    pub(crate) applicability: &'a mut Vec<Option<bool>>,
}

impl<'h> Tracer<Host<'h>> for Recorder<'_> {
    const EXPLAINS: bool = true;

    #[inline(always)]
    fn event(&mut self, host: &mut Host<'_>, node: NodeIndex, event: Event) {
        if let Some(error) = self.watch.observe(host.ctx, node, event) {
            let (call, needed) = match event {
                Event::Failed { call, needed } => (call, needed),
                _ => (Call::Rule, true),
            };
            return host.ctx.record(node, Step::Error { call, needed, error });
        }
        let ctx = &mut *host.ctx;
        match event {
            Event::Applicable { answer, .. } => self.applicability[node as usize] = Some(answer),
            Event::Verified { verdict: Verdict::Rejected, .. } | Event::PartingCommandDropped { .. } => {
                let reason = mem::take(&mut ctx.reason);
                ctx.record(node, Step::Reason(reason));
            }
            Event::Rated { position, cost, is_present } => {
                return ctx.trace_item(node, position, Some(cost), is_present);
            }
            Event::LeftOut { position } => return ctx.trace_item(node, position, None, false),
            Event::Wrote(slot) | Event::WroteForGood(slot) => {
                let (key, value) = (ctx.slot_name(slot), ctx.value(slot).clone());
                return ctx.record(node, Step::Wrote { key, value, lasting: event != Event::Wrote(slot) });
            }
            _ => {}
        }
        push(&mut ctx.trace, || Entry { node, step: Step::Event(event) });
        if let Event::Proposed { mark } = event {
            for command in ctx.effects.commands.since(mark) {
                push(&mut ctx.trace, || Entry { node, step: Step::Command(command.clone()) });
            }
        }
    }

    #[inline(always)]
    fn held_command(
        &mut self,
        host: &mut Host<'h>,
        node: NodeIndex,
        command: &<Host<'h> as Leaves>::Command,
    ) {
        push(&mut host.ctx.trace, || Entry { node, step: Step::Command(command.clone()) });
    }

    #[inline]
    fn applicability(&self, node: NodeIndex) -> Option<bool> {
        self.applicability[node as usize]
    }
}
