//! Going through a run of plain leaves, as most nodes of most graphs are.
//!
//! These take the engine's parts one by one, so that the compiler can keep them in registers across calls.

use core::ops::Range;

use crate::leaves::{Call, Failed, Leaves};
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
    let answer = match state.answer_in(round) {
        Some(answer) => answer,
        None => {
            let answer =
                leaves.applicable(index).unwrap_or_else(|_| failed(leaves, tracer, index, Call::Applicable));
            state.keep_answer(round, answer)
        }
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
        && let Some(&Plan { run_end, children_end, .. }) = plans.get(option as usize)
    {
        if run_end != 0 {
            for state in &mut states[option as usize..run_end.min(options.end) as usize] {
                if behavior_applicable(leaves, tracer, state, option, round) {
                    return (option, true);
                }
                option += 1;
            }
        } else if children_end != 0 {
            if arbitrator_applicable(leaves, tracer, states, option, children_end, round) {
                return (option, true);
            }
            option = children_end;
        } else {
            break;
        }
    }
    (option, false)
}

/// Whether an arbitrator over one run of behaviors, which ends at `end`, is applicable.
#[inline(always)]
fn arbitrator_applicable<L: Leaves, T: Tracer<L>>(
    leaves: &mut L,
    tracer: &mut T,
    states: &mut [NodeState],
    index: NodeIndex,
    end: NodeIndex,
    round: u64,
) -> bool {
    if let Some(answer) = states[index as usize].answer_in(round) {
        return tell_applicable(leaves, tracer, index, answer);
    }
    let first = first_other_answer::<L, T, false>(
        leaves,
        tracer,
        Call::Applicable,
        index + 1..end,
        #[inline(always)]
        |leaves, tracer, asked, applicable| {
            for option in asked {
                tell_applicable(leaves, tracer, option, option == applicable);
            }
        },
    );
    // The options' answers are only needed again if the arbitrator is asked for a command.
    if first < end {
        for (option, state) in (index + 1..).zip(&mut states[index as usize + 1..=first as usize]) {
            state.keep_answer(round, option == first);
        }
    }
    tell_applicable(leaves, tracer, index, states[index as usize].keep_answer(round, first < end))
}

#[inline(always)]
pub(super) fn condition<L: Leaves, T: Tracer<L>>(leaves: &mut L, tracer: &mut T, index: NodeIndex) -> bool {
    leaves.check(index).unwrap_or_else(|_| failed(leaves, tracer, index, Call::Check))
}

/// Ticks a run of conditions while they answer `GO_ON`. Returns the first that does not, or the run's end.
/// With the child `second`, the fallback `parent` has fallen back.
#[inline(always)]
pub(super) fn conditions<L: Leaves, T: Tracer<L>, const GO_ON: bool>(
    leaves: &mut L,
    tracer: &mut T,
    run: Range<NodeIndex>,
    parent: NodeIndex,
    second: NodeIndex,
) -> NodeIndex {
    first_other_answer::<L, T, GO_ON>(
        leaves,
        tracer,
        Call::Check,
        run,
        #[inline(always)]
        |leaves, tracer, asked, other| {
            for index in asked.clone() {
                tracer.event(leaves, index, Event::Returned(Status::from_success((index == other) != GO_ON)));
            }
            if !GO_ON && asked.contains(&second) {
                tracer.event(leaves, parent, Event::FallbackTaken);
            }
        },
    )
}

/// Asks the leaves of a run while they answer `GO_ON`. Returns the first that does not, or the run's end.
/// `tell` hears which have been asked, and which has given the other answer, if that is among them.
#[inline(always)]
fn first_other_answer<L: Leaves, T: Tracer<L>, const GO_ON: bool>(
    leaves: &mut L,
    tracer: &mut T,
    call: Call,
    Range { mut start, end }: Range<NodeIndex>,
    tell: impl Fn(&mut L, &mut T, Range<NodeIndex>, NodeIndex),
) -> NodeIndex {
    // In a trace, what a leaf notes stands just before its answer. Without one, the host can ask them all.
    let mut has_failed = false;
    if !T::EXPLAINS {
        let (other, result) = leaves.ask_while::<GO_ON>(call, start..end);
        if result.is_ok() {
            tell(leaves, tracer, start..end.min(other + 1), other);
            return other;
        }
        tell(leaves, tracer, start..other, other);
        (start, has_failed) = (other, true);
    }
    for index in start..end {
        let result = match call {
            _ if core::mem::take(&mut has_failed) => Err(Failed),
            Call::Check => leaves.check(index),
            _ => leaves.applicable(index),
        };
        if result.unwrap_or_else(|_| failed(leaves, tracer, index, call)) != GO_ON {
            tell(leaves, tracer, index..index + 1, index);
            return index;
        }
        tell(leaves, tracer, index..index + 1, index + 1);
    }
    end
}

/// Records a question's error, which counts as false.
#[inline(always)]
fn failed<L, T: Tracer<L>>(leaves: &mut L, tracer: &mut T, index: NodeIndex, call: Call) -> bool {
    tracer.event(leaves, index, Event::Failed { call, needed: true });
    false
}
