//! The rule that rates each item of a list, and runs its child on the best.
//!
//! The node has no state of its own. Its present pick is the item in its key, so undoing a write undoes the pick.

use super::Engine;
use crate::blackboard::Slot;
use crate::leaves::{Call, Items, Leaves};
use crate::program::{Kind, Mode, NodeIndex};
use crate::state::Status;
use crate::trace::{Event, Tracer};

impl<L: Leaves, T: Tracer<L>> Engine<'_, L, T> {
    #[inline(never)]
    pub(super) fn best_of(&mut self, index: NodeIndex) -> Option<Status> {
        let Kind::BestOf { ranking, estimator, filter, to, once } = self.node(index).kind else {
            return None;
        };
        if once && self.state(index).running {
            return Some(self.tick_node(index + 1));
        }
        let Items { mut list, count, present } = self.items(index)?;
        let mut best: Option<(usize, f64)> = None;
        for position in 0..count {
            let (mark, is_present) = (self.board().mark(), present == Some(position));
            self.put_item(index, to, &list, position)?;
            let cost = self.cost_of_item(estimator, filter, is_present);
            let rated = |cost| Event::Rated { position: position as u32, cost, is_present };
            self.trace(index, cost.map_or(Event::LeftOut { position: position as u32 }, rated));
            self.board().undo(mark);
            self.end_round();
            if let Some(rank) = cost.map(|cost| ranking.rank(cost, is_present))
                && best.is_none_or(|(_, lowest)| rank < lowest)
            {
                best = Some((position, rank));
            }
        }
        let Some((position, _)) = best else { return Some(Status::Failure) };
        self.trace(index, Event::Picked { position: position as u32 });
        if present != Some(position) && self.state(index + 1).running {
            // The child's `halt` still finds the item that it has worked on, and may change a list on the blackboard.
            self.abandon(index + 1, index);
            list = self.items(index)?.list;
        }
        self.put_item(index, to, &list, position)?;
        self.trace(index, Event::Wrote(to));
        self.settle_writes();
        Some(self.tick_node(index + 1))
    }

    fn items(&mut self, index: NodeIndex) -> Option<Items<L::Value>> {
        let items = self.leaves.items(index);
        self.checked(index, Call::Rule, items)
    }

    fn put_item(&mut self, index: NodeIndex, to: Slot, list: &L::Value, position: usize) -> Option<()> {
        let item = self.leaves.item(index, list, position);
        let item = self.checked(index, Call::Rule, item)?;
        self.end_round();
        self.board().set(to, item).map_err(|_| self.trace(index, Event::BadValue(to))).ok()
    }

    /// `None` for an item that is left out.
    fn cost_of_item(&mut self, estimator: NodeIndex, filter: Option<NodeIndex>, active: bool) -> Option<f64> {
        if filter.is_some_and(|filter| !self.holds(filter, true)) {
            return None;
        }
        if self.node(estimator).mode == Mode::Disabled {
            return Some(0.0);
        }
        let cost = self.estimate(estimator, None, active)?;
        if cost.is_nan() {
            self.trace(estimator, Event::CostIsNan);
        }
        Some(cost).filter(|cost| !cost.is_nan())
    }
}
