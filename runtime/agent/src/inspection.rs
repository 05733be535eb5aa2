//! Looking inside the calls of scripts. The debugger repeats a tick with an [`Inspection`] to get this.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::mem;

use arbitree_core::{Call, NodeIndex};

use crate::agent::Agent;
use crate::context::Context;
use crate::value::Text;

/// What is wanted of a tick's calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inspection {
    /// Every question gets a [`Reason`].
    pub wants_reasons: bool,
    /// The node whose calls get their [`Lines`].
    pub focus: Option<NodeIndex>,
    /// Files and lines to look out for.
    pub breakpoints: Vec<(Text, u32)>,
}

/// One call of a script's function.
#[derive(Clone, Debug, PartialEq)]
pub struct InspectedCall {
    pub node: NodeIndex,
    pub call: Call,
    /// How long the trace was when the call began.
    pub position: usize,
    pub details: CallDetails,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallDetails {
    pub reason: Option<Reason>,
    pub lines: Option<Lines>,
    /// The first breakpoint that it reached, by its index in the list, and in which step.
    pub hit: Option<(usize, usize)>,
    /// The places of all that it reached.
    pub reached: Vec<usize>,
}

/// The expression that decided an answer, with its values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub text: String,
    /// Short enough for a card.
    pub short: String,
    pub file: Text,
    pub line: u32,
}

/// What ran in a call, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lines {
    pub steps: Vec<LineStep>,
    pub values: Vec<LineValue>,
    /// The call went on after the last of the steps.
    pub is_cut: bool,
}

/// A statement that is about to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineStep {
    pub file: Text,
    pub line: u32,
    /// `this` and the local variables, with their values as text.
    pub locals: Vec<(String, String)>,
    /// How many of the call's values came before it.
    pub values_before: usize,
}

/// A value to show beside a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineValue {
    pub file: Text,
    pub line: u32,
    /// Empty for the result of the line's condition or of its function.
    pub label: Text,
    pub value: String,
}

#[derive(Clone)]
pub(crate) struct Inspecting {
    wanted: Inspection,
    /// How many more values may be looked at for reasons, so that a heavy tick stays quick to show.
    allowance: usize,
    calls: Vec<InspectedCall>,
}

const VALUES_FOR_REASONS: usize = 200_000;

impl Agent {
    /// Has the next tick look inside its calls.
    pub fn inspect(&mut self, wanted: Inspection) {
        self.ctx.inspecting =
            Some(Box::new(Inspecting { wanted, allowance: VALUES_FOR_REASONS, calls: Vec::new() }));
    }

    pub fn take_inspected_calls(&mut self) -> Vec<InspectedCall> {
        self.ctx.inspecting.take().map(|inspecting| inspecting.calls).unwrap_or_default()
    }
}

impl Context {
    #[inline]
    pub fn is_inspected(&self) -> bool {
        self.inspecting.is_some()
    }

    /// Lists the present call. `look` gets what is wanted, the node, and the allowance of values.
    pub fn inspect_call(
        &mut self,
        look: impl FnOnce(&mut Self, &Inspection, NodeIndex, &mut usize) -> CallDetails,
    ) {
        let Some((mut inspecting, call)) = self.inspecting.take().zip(self.call) else { return };
        let (node, position) = (self.node, self.trace.len());
        let details = look(self, &inspecting.wanted, node, &mut inspecting.allowance);
        inspecting.calls.push(InspectedCall { node, call, position, details });
        self.inspecting = Some(inspecting);
    }

    /// Runs `call` so that nothing of it lasts.
    pub fn without_effects(&mut self, call: impl FnOnce(&mut Self)) {
        let (trace, results, noted) = (mem::take(&mut self.trace), self.results.take(), self.noted.take());
        let (tracing, draws) = (mem::take(&mut self.tracing), self.draws);
        // A question can change nothing else, which spares the copy.
        if self.call.is_some_and(Call::is_question) {
            call(self)
        } else {
            call(&mut self.clone())
        }
        self.trace = trace;
        self.results = results;
        self.noted = noted;
        self.tracing = tracing;
        self.draws = draws;
    }
}
