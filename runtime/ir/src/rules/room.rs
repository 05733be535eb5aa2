//! How many commands a tick can hold at once, rival proposals included.

use arbitree_agent::NodeIndex;
use arbitree_core::{Kind, Policy};

use super::Writer;
use crate::sends::{NO_BOUND, Sends, sum};

impl Writer<'_> {
    /// A leaf without a script is taken to send one command. The error is a node that sets no bound.
    pub(super) fn most_commands(&self) -> Result<usize, NodeIndex> {
        let (program, count) = (self.program, self.program.node(0).end as usize);
        let sends = |node: NodeIndex| {
            let acting = usize::from(matches!(program.node(node).kind, Kind::Behavior | Kind::Action));
            self.interface
                .leaf_at(node)
                .map(|leaf| leaf.sends.unwrap_or(Sends { acting, handing_over: 0 }))
                .unwrap_or_default()
        };
        let live = Vec::from_iter(self.interface.live_nodes().filter(|&node| (node as usize) < count));
        // How often each node ticks a child. `retry` and `repeat` only go round again after one that was running.
        let rounds = |node: NodeIndex| match program.node(node).kind {
            Kind::Retry { .. } | Kind::Repeat { .. } => 2,
            Kind::StateMachine { .. } => self.most_states_run(node) as usize,
            Kind::Control if self.interface.leaf_at(node).is_some_and(|leaf| leaf.sends.is_some()) => {
                NO_BOUND
            }
            _ => 1,
        };
        let (mut held, mut ticks, mut of_handovers) = (vec![0; count], vec![1_usize; count], 0);
        for &node in live.iter().rev() {
            let mut below = Vec::from_iter(program.children(node).map(|child| held[child as usize]));
            below.sort_unstable_by(|one, other| other.cmp(one));
            below.truncate(match program.node(node).kind {
                Kind::Arbitrator { policy: Policy::Cost(_), .. } => 2,
                Kind::Arbitrator { .. } | Kind::Switch { .. } | Kind::StateMachine { .. } => 1,
                _ => below.len(),
            });
            held[node as usize] =
                sum(below.into_iter().chain([sends(node).acting])).saturating_mul(rounds(node));
            if held[node as usize] == NO_BOUND {
                return Err(node);
            }
        }
        // No rejection drops what a halt sends, and a node can be halted before each time that it is ticked, and after.
        for &node in &live {
            let is_arbitrator = matches!(program.node(node).kind, Kind::Arbitrator { .. });
            let (own, each) = (
                ticks[node as usize],
                if is_arbitrator { self.most_passes(node) as usize } else { rounds(node) },
            );
            program.children(node).for_each(|child| ticks[child as usize] = own.saturating_mul(each));
            of_handovers =
                sum([of_handovers, sends(node).handing_over.saturating_mul(own.saturating_add(1))]);
            if of_handovers == NO_BOUND {
                return Err(node);
            }
        }
        Ok(sum([held[0], of_handovers]))
    }
}
