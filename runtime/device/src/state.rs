//! The engine's state from what an export remembers.

use arbitree_agent::{NodeIndex, Status, Value};
use arbitree_core::{Kind, NodeState, Program, StateParts};
use arbitree_exchange::stream::status_of;

/// Returns each node's state and its `this`. An export leaves out what never matters, which stays at its default.
pub(crate) fn restored(
    program: Program<'_>,
    state: &[(NodeIndex, &'static str, Value)],
) -> (Vec<NodeState>, Vec<Value>) {
    let count = program.nodes.len();
    let (mut parts, mut memories) = (vec![StateParts::default(); count], vec![Value::Unit; count]);
    for (node, word, value) in state {
        let (flag, number) = (value.as_bool() == Some(true), value.as_int().unwrap_or(0));
        let (own, is_finished) =
            (&mut parts[*node as usize], status_of(number).is_some_and(Status::is_finished));
        let child = |place: i64| program.children(*node).nth(place as usize).unwrap_or(0);
        match *word {
            "this" => memories[*node as usize] = value.clone(),
            "running" => own.is_running = flag,
            "control" => own.has_control = flag,
            "holder" => {
                own.cursor = program.children(*node).find(|child| i64::from(*child) == number).unwrap_or(0)
            }
            "cursor" => own.cursor = child(number),
            "test" if is_finished => {
                own.cursor = child(if status_of(number) == Some(Status::Success) { 1 } else { 2 })
            }
            "result" => {
                (own.latch, own.count) = (is_finished, u32::from(status_of(number) == Some(Status::Success)))
            }
            "over" | "cooling" => own.latch = flag,
            "succeeded" if value.as_bool().is_some() => own.latch = flag,
            "attempts" => own.count = number as u32,
            "since" => own.stamp = number as u64,
            "started" => own.started = number as u32,
            // Only the number of successes matters, and not which children had them.
            "ended" => {
                let counted = state.iter().find(|(other, word, _)| other == node && *word == "succeeded");
                let successes = counted.and_then(|(.., count)| count.as_int()).unwrap_or(0);
                let ended = program
                    .children(*node)
                    .zip(value.as_list().unwrap_or_default())
                    .filter(|(_, flag)| **flag == true.into());
                for (place, (child, _)) in (0..).zip(ended) {
                    parts[child as usize].ended = Some(Status::from_success(place < successes));
                }
            }
            _ => {}
        }
    }
    // An export halts whichever other child runs, and the engine remembers which that is.
    for node in 0..count as NodeIndex {
        let first_branch = match program.node(node).kind {
            Kind::ReactiveSequence | Kind::ReactiveFallback | Kind::Switch { .. } => 0,
            Kind::WhileDoElse => 1,
            _ => continue,
        };
        let running =
            program.children(node).skip(first_branch).find(|child| parts[*child as usize].is_running);
        parts[node as usize].cursor = running.unwrap_or(0);
    }
    (parts.into_iter().map(NodeState::from).collect(), memories)
}
