//! The engine's state from what an export remembers.

use arbitree_agent::types::Field;
use arbitree_agent::{AgentEvent, Compiled, MOST_EVENTS, NodeIndex, Status, Value};
use arbitree_core::{Kind, NodeState, Program, StateVariable};
use arbitree_exchange::stream::status_of;

/// Returns each node's state and its `this`. An export leaves out what never matters, which stays at its default.
pub(crate) fn restored(
    program: Program<'_>,
    state: &[(NodeIndex, StateVariable, Value)],
) -> (Vec<NodeState>, Vec<Value>) {
    let count = program.nodes.len();
    let (mut states, mut memories) = (vec![NodeState::default(); count], vec![Value::Unit; count]);
    for (node, variable, value) in state {
        let (flag, number) = (value.as_bool() == Some(true), value.as_int().unwrap_or(0));
        let (own, is_finished) =
            (&mut states[*node as usize], status_of(number).is_some_and(Status::is_finished));
        let child = |index: i64| program.children(*node).nth(index as usize).unwrap_or(0);
        match variable {
            StateVariable::This => memories[*node as usize] = value.clone(),
            StateVariable::Running => own.running = flag,
            StateVariable::Control => own.in_control = flag,
            StateVariable::Holder => {
                own.cursor = program.children(*node).find(|child| i64::from(*child) == number).unwrap_or(0);
                // The engine then looks for a last resort that stands in.
                own.latch = true;
            }
            StateVariable::State => {
                own.cursor = program.children(*node).find(|child| i64::from(*child) == number).unwrap_or(0)
            }
            StateVariable::Entered | StateVariable::Answer => own.latch = flag,
            StateVariable::Changing => own.count = flag.into(),
            StateVariable::Waits => {
                let ending = state
                    .iter()
                    .find(|(other, variable, _)| other == node && *variable == StateVariable::Ending);
                let cursor = own.cursor as usize;
                states[cursor].ended = ending
                    .and_then(|(.., ending)| status_of(ending.as_int()?))
                    .filter(|_| flag)
                    .or(states[cursor].ended);
            }
            // The first goes with `Waits`, and the second is for [`sent_events`].
            StateVariable::Ending | StateVariable::Sent => {}
            StateVariable::Cursor => own.cursor = child(number),
            StateVariable::Test => {
                let branch = if status_of(number) == Some(Status::Success) { 1 } else { 2 };
                if is_finished {
                    own.cursor = child(branch);
                }
            }
            StateVariable::Result => {
                (own.latch, own.count) = (is_finished, u32::from(status_of(number) == Some(Status::Success)))
            }
            StateVariable::Over | StateVariable::Cooling | StateVariable::AnySucceeded => own.latch = flag,
            StateVariable::Attempts => own.count = number as u32,
            StateVariable::Since => own.stamp = number as u64,
            StateVariable::Started => own.started = number as u32,
            // Only the number of successes matters, and not which children had them.
            StateVariable::Ended => {
                let counted = state
                    .iter()
                    .find(|(other, variable, _)| other == node && *variable == StateVariable::Successes);
                let successes = counted.and_then(|(.., count)| count.as_int()).unwrap_or(0);
                let ended = program
                    .children(*node)
                    .zip(value.as_list().unwrap_or_default())
                    .filter(|(_, flag)| **flag == true.into());
                for (index, (child, _)) in (0..).zip(ended) {
                    states[child as usize].ended = Some(Status::from_success(index < successes));
                }
            }
            // The engine counts these from how each child has ended.
            StateVariable::Successes | StateVariable::Failures => {}
            // These are not streamed.
            StateVariable::Finishes
            | StateVariable::Stopped
            | StateVariable::Outcome
            | StateVariable::Visited
            | StateVariable::Retreat
            | StateVariable::Taken
            | StateVariable::Objected => {}
        }
    }
    // An export halts whichever other child runs, and the engine remembers which that is.
    for node in 0..count as NodeIndex {
        let first_branch = match program.node(node).kind {
            Kind::ReactiveSequence | Kind::ReactiveFallback | Kind::Switch { .. } => 0,
            Kind::WhileDoElse => 1,
            _ => continue,
        };
        let running = program.children(node).skip(first_branch).find(|child| states[*child as usize].running);
        states[node as usize].cursor = running.unwrap_or(0);
    }
    (states, memories)
}

/// The events that wait for the tick. A device's have no data, so each gets any that fits.
pub(crate) fn sent_events(
    compiled: &Compiled,
    state: &[(NodeIndex, StateVariable, Value)],
) -> Vec<AgentEvent> {
    let counts = state
        .iter()
        .filter(|(_, variable, _)| *variable == StateVariable::Sent)
        .filter_map(|(.., counts)| counts.as_list())
        .flatten();
    let each = |(event, count): (&Field, &Value)| {
        std::iter::repeat_n(
            AgentEvent::new(event.name.clone(), event.holds.example()),
            count.as_int().unwrap_or(0).clamp(0, MOST_EVENTS as i64) as usize,
        )
    };
    compiled.events.iter().zip(counts).flat_map(each).collect()
}
