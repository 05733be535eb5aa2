//! Whether a program from a file is one that the engine can trust.

use arbitree_agent::{Compiled, Param, Scope};
use arbitree_core::{Kind, NodeIndex, Setting, Slot, Span, Transition};

const MOST_LEVELS: usize = 256;

pub(super) fn is_sound(compiled: &Compiled) -> bool {
    let count = compiled.nodes.len();
    let nests = |index: NodeIndex| {
        let node = &compiled.nodes[index as usize];
        let is_inside = node.parent < index && node.end <= compiled.nodes[node.parent as usize].end;
        index < node.end && node.end as usize <= count && (is_inside || node.parent == index)
    };
    let scope_is_sound = |(index, scope): (usize, &Scope)| {
        scope.shares.is_none_or(|outer| outer < index)
            && scope.keys.values().all(|&slot| has_slot(compiled, slot))
    };
    (1..=1 << 20).contains(&count)
        && compiled.slots.len() <= 1 << 20
        && compiled.declared_events <= compiled.events.len()
        && compiled.instances.len() == count
        && compiled
            .instances
            .iter()
            .all(|instance| instance.scope < compiled.scopes.len() && can_read(compiled, &instance.params))
        && compiled.scopes.iter().enumerate().all(scope_is_sound)
        && (0..count as NodeIndex).all(nests)
        && (0..count as NodeIndex).all(|index| node_is_sound(compiled, index))
}

fn has_slot(compiled: &Compiled, slot: Slot) -> bool {
    (slot as usize) < compiled.slots.len()
}

fn can_read(compiled: &Compiled, param: &Param) -> bool {
    match param {
        Param::Fixed(_) => true,
        Param::Board(slot) => has_slot(compiled, *slot),
        Param::List(items) => items.iter().all(|item| can_read(compiled, item)),
        Param::Map(entries) => entries.iter().all(|(_, item)| can_read(compiled, item)),
    }
}

fn node_is_sound(compiled: &Compiled, index: NodeIndex) -> bool {
    let (program, node) = (compiled.program(), &compiled.nodes[index as usize]);
    let is_node = |index: u32| (index as usize) < compiled.nodes.len();
    let is_set = |setting: Setting| !matches!(setting, Setting::Board(slot) if !has_slot(compiled, slot));
    let all = |span: Span, test: &dyn Fn(u32) -> bool| {
        compiled
            .links
            .get(span.start as usize..span.end as usize)
            .is_some_and(|list| list.iter().copied().all(test))
    };
    let has_child = node.end > index + 1;
    let has_parts = match node.kind {
        Kind::Behavior
        | Kind::Verifier
        | Kind::Estimator
        | Kind::Action
        | Kind::Condition
        | Kind::Success
        | Kind::Failure => true,
        Kind::TimedCondition { for_seconds, release_seconds, release_when } => {
            is_set(for_seconds) && is_set(release_seconds) && release_when.is_none_or(is_node)
        }
        Kind::WaitForEvent { data_to, .. } => data_to.is_none_or(|slot| has_slot(compiled, slot)),
        Kind::StateMachine { transitions, .. } => {
            let is_inside = |state: NodeIndex| {
                is_node(state) && program.upwards(state).take(MOST_LEVELS).skip(1).any(|it| it == index)
            };
            let is_sound = |it: &Transition| {
                is_inside(it.to)
                    && it.when.is_none_or(is_node)
                    && it.after.is_none_or(is_set)
                    && it.data_to.is_none_or(|slot| has_slot(compiled, slot))
            };
            compiled
                .charts
                .transitions
                .get(transitions.start as usize..transitions.end as usize)
                .is_some_and(|all| all.iter().all(is_sound))
        }
        Kind::BestOf { estimator, filter, to, .. } => {
            has_child && is_node(estimator) && filter.is_none_or(is_node) && has_slot(compiled, to)
        }
        Kind::Wait { seconds } => is_set(seconds),
        Kind::Set { from, to } => has_slot(compiled, from) && has_slot(compiled, to),
        Kind::Arbitrator { verifiers, .. } | Kind::Verify { verifiers } => {
            has_child && all(verifiers, &is_node)
        }
        Kind::Switch { variable, cases } => {
            has_slot(compiled, variable) && all(cases, &|slot| has_slot(compiled, slot))
        }
        Kind::Parallel { successes, failures } => is_set(successes) && is_set(failures),
        Kind::ParallelAll { failures: number }
        | Kind::Retry { times: number }
        | Kind::Repeat { times: number }
        | Kind::Timeout { seconds: number }
        | Kind::Delay { seconds: number }
        | Kind::Cooldown { seconds: number } => has_child && is_set(number),
        Kind::Sequence
        | Kind::Fallback
        | Kind::ReactiveSequence
        | Kind::ReactiveFallback
        | Kind::SequenceWithMemory { .. }
        | Kind::IfThenElse
        | Kind::WhileDoElse
        | Kind::Control
        | Kind::Inverter
        | Kind::ForceSuccess
        | Kind::ForceFailure
        | Kind::UntilFailure
        | Kind::RunOnce { .. }
        | Kind::Subtree => has_child,
    };
    has_parts
        && node.option.is_none_or(|option| {
            is_set(option.weight) && option.conditions().chain(option.estimator).all(is_node)
        })
        && program.children(index).all(|child| program.node(child).parent == index)
        && program.upwards(index).nth(MOST_LEVELS).is_none()
}
