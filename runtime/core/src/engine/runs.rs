//! Going through a run of plain leaves, as most nodes of most graphs are.
//!
//! These take the engine's parts one by one, so that the compiler can keep them in registers across calls.

use core::ops::Range;

use crate::leaves::{Call, Leaves};
use crate::plan::Plan;
use crate::program::NodeIndex;
use crate::state::{NodeState, Status};
use crate::trace::{Event, Tracer};

/// Whether a behavior is applicable. It is asked once in a round.
#[inline(always)]
pub(super) fn behavior_applicable<L: Leaves, T: Tracer<L>>(
    leaves: &mut L,
    tracer: &mut T,
    state: &mut NodeState,
    index: NodeIndex,
    round: u64,
) -> bool {
    let answer = if state.stamp == round {
        state.applicable
    } else {
        let answer =
            leaves.applicable(index).unwrap_or_else(|_| failed(leaves, tracer, index, Call::Applicable));
        (state.stamp, state.applicable) = (round, answer);
        answer
    };
    tell_applicable(leaves, tracer, index, answer)
}

#[inline(always)]
pub(super) fn tell_applicable<L, T: Tracer<L>>(
    leaves: &mut L,
    tracer: &mut T,
    index: NodeIndex,
    answer: bool,
) -> bool {
    if T::EXPLAINS && tracer.applicability(index) != Some(answer) {
        tracer.event(leaves, index, Event::Applicable { answer, needed: true });
    }
    answer
}

/// Goes through `options` while their plans say enough. Returns where it stopped, and whether that one is applicable.
#[inline(never)]
pub(super) fn first_applicable<L: Leaves, T: Tracer<L>>(
    leaves: &mut L,
    tracer: &mut T,
    states: &mut [NodeState],
    plans: &[Plan],
    options: Range<NodeIndex>,
    round: u64,
) -> (NodeIndex, bool) {
    let mut option = options.start;
    while option < options.end
        && let Some(&Plan { run_end, options_end }) = plans.get(option as usize)
    {
        if run_end != 0 {
            let end = run_end.min(options.end);
            option = first_in_run(leaves, tracer, states, option..end, round);
            if option < end {
                return (option, true);
            }
        } else if options_end != 0 {
            if states[option as usize].stamp != round {
                let answer =
                    first_in_run(leaves, tracer, states, option + 1..options_end, round) < options_end;
                let state = &mut states[option as usize];
                (state.stamp, state.applicable) = (round, answer);
            }
            if tell_applicable(leaves, tracer, option, states[option as usize].applicable) {
                return (option, true);
            }
            option = options_end;
        } else {
            break;
        }
    }
    (option, false)
}

/// The first applicable of a run of behaviors, or its end.
#[inline(always)]
fn first_in_run<L: Leaves, T: Tracer<L>>(
    leaves: &mut L,
    tracer: &mut T,
    states: &mut [NodeState],
    run: Range<NodeIndex>,
    round: u64,
) -> NodeIndex {
    let mut index = run.start;
    for state in &mut states[run.start as usize..run.end as usize] {
        if behavior_applicable(leaves, tracer, state, index, round) {
            break;
        }
        index += 1;
    }
    index
}

#[inline(always)]
pub(super) fn condition<L: Leaves, T: Tracer<L>>(leaves: &mut L, tracer: &mut T, index: NodeIndex) -> bool {
    leaves.check(index).unwrap_or_else(|_| failed(leaves, tracer, index, Call::Check))
}

/// Ticks a run of conditions while they answer `GO_ON`. Returns the first that does not, or the run's end.
/// With the child `second`, the fallback `parent` has fallen back.
#[inline(never)]
pub(super) fn first_other_answer<L: Leaves, T: Tracer<L>, const GO_ON: bool>(
    leaves: &mut L,
    tracer: &mut T,
    run: Range<NodeIndex>,
    parent: NodeIndex,
    second: NodeIndex,
) -> NodeIndex {
    let tell = |leaves: &mut L, tracer: &mut T, index, answer| {
        tracer.event(leaves, index, Event::Returned(Status::from_success(answer)));
        if !GO_ON && index == second {
            fell_back(leaves, tracer, parent);
        }
    };
    for index in run.clone() {
        if condition(leaves, tracer, index) != GO_ON {
            tell(leaves, tracer, index, !GO_ON);
            return index;
        }
        tell(leaves, tracer, index, GO_ON);
    }
    run.end
}

#[inline(never)]
fn fell_back<L, T: Tracer<L>>(leaves: &mut L, tracer: &mut T, fallback: NodeIndex) {
    tracer.event(leaves, fallback, Event::FallbackTaken);
}

/// Records a question's error, which counts as false.
#[inline(always)]
fn failed<L, T: Tracer<L>>(leaves: &mut L, tracer: &mut T, index: NodeIndex, call: Call) -> bool {
    tracer.event(leaves, index, Event::Failed { call, needed: true });
    false
}
