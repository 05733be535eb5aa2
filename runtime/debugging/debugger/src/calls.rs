//! Which calls of scripts belong to a node, and to a step of the trace.

use arbitree_agent::inspection::InspectedCall;
use arbitree_agent::{Call, Entry, NodeIndex, Step};
use arbitree_core::Event;

use crate::frame::Frame;

impl Frame {
    /// The node whose command a verifier or estimator was asked about, or else the node that was called.
    pub fn subject_of(&self, call: &InspectedCall) -> NodeIndex {
        let mut after = self
            .trace
            .iter()
            .skip(call.position)
            .take_while(|_| matches!(call.call, Call::Verify | Call::Cost));
        // Only the call's own notes come before its answer.
        let answer = after.find(|entry| matches!(entry.step, Step::Event(_) | Step::Rated(_)));
        let is_own = |step: &Step| matches!(*step, Step::Event(Event::Verified { verifier: helper, .. } | Event::Cost { estimator: helper, .. }) if helper == call.node);
        let is_item = |entry: &Entry| matches!(entry.step, Step::Rated(_));
        answer.filter(|entry| is_own(&entry.step) || is_item(entry)).map_or(call.node, |entry| entry.node)
    }

    /// Whether a call is one of the node's, of its conditions, or about its command.
    pub fn concerns(&self, call: &InspectedCall, node: NodeIndex) -> bool {
        let option = self.compiled.program().node(node).option;
        call.node == node
            || option.is_some_and(|option| option.conditions().any(|it| it == call.node))
            || self.subject_of(call) == node
    }

    /// The one of `calls` that entry number `index` of the trace comes from.
    pub fn call_at(&self, calls: &[InspectedCall], index: usize) -> Option<usize> {
        let (entry, last) =
            (self.trace.get(index)?, calls.partition_point(|call| call.position <= index).checked_sub(1)?);
        let is_result = match &entry.step {
            Step::Event(event) => matches!(
                (event, calls[last].call),
                (Event::Applicable { .. }, Call::Applicable | Call::Check)
                    | (Event::Committed(_), Call::Committed)
                    | (Event::Verified { .. }, Call::Verify)
                    | (Event::Cost { .. }, Call::Cost)
                    | (Event::Returned(_), Call::Check | Call::Tick | Call::Next)
                    | (Event::Gained, Call::GainControl)
                    | (Event::Lost(_), Call::LoseControl)
                    | (Event::Halted { .. }, Call::Halt)
            ),
            _ => true,
        };
        (is_result && self.concerns(&calls[last], entry.node)).then_some(last)
    }
}
