//! Whether a program from a file is one that the engine can trust.

use arbitree_core::{Kind, NodeIndex, Setting, Slot, Span};

use crate::compiled::{Compiled, Param};

const MOST_LEVELS: usize = 256;

impl Compiled {
    pub(crate) fn is_sound(&self) -> bool {
        let count = self.nodes.len();
        let nests = |index: NodeIndex| {
            let node = &self.nodes[index as usize];
            let is_inside = node.parent < index && node.end <= self.nodes[node.parent as usize].end;
            index < node.end && node.end as usize <= count && (is_inside || node.parent == index)
        };
        let scope_is_sound = |(index, scope): (usize, &crate::compiled::Scope)| {
            scope.shares.is_none_or(|outer| outer < index)
                && scope.keys.values().all(|&slot| self.has_slot(slot))
        };
        (1..=1 << 20).contains(&count)
            && self.slots.len() <= 1 << 20
            && self.instances.len() == count
            && self
                .instances
                .iter()
                .all(|instance| instance.scope < self.scopes.len() && self.can_read(&instance.params))
            && self.scopes.iter().enumerate().all(scope_is_sound)
            && (0..count as NodeIndex).all(nests)
            && (0..count as NodeIndex).all(|index| self.node_is_sound(index))
    }

    fn has_slot(&self, slot: Slot) -> bool {
        (slot as usize) < self.slots.len()
    }

    fn can_read(&self, param: &Param) -> bool {
        match param {
            Param::Fixed(_) => true,
            Param::Board(slot) => self.has_slot(*slot),
            Param::List(items) => items.iter().all(|item| self.can_read(item)),
            Param::Map(entries) => entries.iter().all(|(_, item)| self.can_read(item)),
        }
    }

    fn node_is_sound(&self, index: NodeIndex) -> bool {
        let (program, node) = (self.program(), &self.nodes[index as usize]);
        let is_node = |index: u32| (index as usize) < self.nodes.len();
        let is_set = |setting: Setting| !matches!(setting, Setting::Board(slot) if !self.has_slot(slot));
        let all = |span: Span, test: &dyn Fn(u32) -> bool| {
            self.links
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
            Kind::Wait { seconds } => is_set(seconds),
            Kind::Set { from, to } => self.has_slot(from) && self.has_slot(to),
            Kind::Arbitrator { verifiers, .. } | Kind::Verify { verifiers } => {
                has_child && all(verifiers, &is_node)
            }
            Kind::Switch { variable, cases } => {
                self.has_slot(variable) && all(cases, &|slot| self.has_slot(slot))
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
            | Kind::SequenceWithMemory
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
                is_set(option.weight) && option.when.into_iter().chain(option.estimator).all(is_node)
            })
            && program.children(index).all(|child| program.node(child).parent == index)
            && core::iter::successors(Some(index), |&index| program.parent(index)).nth(MOST_LEVELS).is_none()
    }
}
