//! The commands of the tick.
//!
//! Each statement that may send one has a slot of its own, which is filled on some condition. A place in the
//! list is the number of a slot, and so two places are equal if the slots between them are empty.

use arbitree_ir as ir;
use arbitree_ir::model::ITEMS;

use super::Executor;
use super::data::Domain;
use crate::logic::{FALSE, Operator, TRUE, Term, Value};

struct Slot {
    is_filled: Term,
    /// `None` if it may be anything.
    command: Option<Value>,
    /// It stands for several commands.
    has_more: Term,
}

#[derive(Default)]
pub(super) struct Commands {
    /// Those from a halt, which nothing drops.
    parting: Vec<Slot>,
    slots: Vec<Slot>,
    /// What the claim that is being judged sees.
    pub(super) list: Value,
}

impl Commands {
    pub(super) fn end(&self) -> usize {
        self.slots.len()
    }

    /// A loop can step past the end, and so all places there count as filled.
    pub(super) fn is_there(&self, index: usize) -> Term {
        self.slots.get(index).map_or(TRUE, |slot| slot.is_filled)
    }

    pub(super) fn at(&self, index: usize) -> Option<&Value> {
        self.slots.get(index)?.command.as_ref()
    }

    pub(super) fn is_unknown(&self, index: usize) -> bool {
        self.slots.get(index).is_some_and(|slot| slot.command.is_none())
    }

    fn all(&self) -> impl Iterator<Item = &Slot> {
        self.parting.iter().chain(&self.slots)
    }
}

impl Executor<'_> {
    pub(super) fn position(&mut self, index: usize) -> Value {
        Value::Position([(self.terms.int(index as i64), TRUE)].into())
    }

    pub(super) fn send(&mut self, condition: Term, command: Option<Value>, has_more: Term) {
        let here = self.here();
        self.commands.slots.push(Slot { is_filled: self.terms.and(here, condition), command, has_more });
    }

    pub(super) fn drop_between(&mut self, start: usize, end: usize) {
        let here = self.here();
        for slot in self.commands.slots.iter_mut().take(end).skip(start) {
            slot.is_filled = self.terms.and(slot.is_filled, !here);
        }
    }

    /// The slots since `mark` were all made on the present way.
    pub(super) fn put_first(&mut self, mark: usize) {
        self.commands.parting.extend(self.commands.slots.drain(mark..));
    }

    pub(super) fn of_positions(&mut self, operator: ir::Operator, one: &Value, other: &Value) -> Value {
        if operator == ir::Operator::Plus {
            return self.position(self.known(one) as usize + 1);
        }
        let (commands, is_less) = (&self.commands, operator == ir::Operator::Less);
        let mut answers = Vec::new();
        for (x, condition) in self.terms.wholes(one) {
            for (y, other_condition) in self.terms.wholes(other) {
                let differ =
                    self.terms.any((x.min(y)..x.max(y)).map(|index| commands.is_there(index as usize)));
                let answer = if !is_less {
                    !differ
                } else if x < y {
                    differ
                } else {
                    FALSE
                };
                answers.push((answer, self.terms.and(condition, other_condition)));
            }
        }
        self.terms.gather(answers)
    }

    pub(super) fn has_commands(&mut self) -> Term {
        self.terms.any(self.commands.all().map(|slot| slot.is_filled))
    }

    /// Makes the list for a claim, and returns the condition on which it does not show what the claim asks.
    pub(super) fn list_commands(&mut self, needs_items: bool) -> Term {
        let slots = Vec::from_iter(
            self.commands
                .all()
                .filter(|slot| slot.is_filled != FALSE)
                .map(|slot| (slot.is_filled, slot.command.clone(), slot.has_more)),
        );
        let (mut count, mut items, one) = (self.terms.whole(0), vec![Vec::new(); ITEMS], self.terms.whole(1));
        let (mut has_more, mut has_unknown) = (FALSE, FALSE);
        for (is_filled, command, is_several) in &slots {
            let is_full = self.terms.is(&count, ITEMS as i64);
            for (index, condition) in self.indices_in(&count, ITEMS) {
                items[index]
                    .extend(command.as_ref().map(|command| (self.terms.and(condition, *is_filled), command)));
            }
            let overflows = self.terms.or(is_full, *is_several);
            let overflows = self.terms.and(*is_filled, overflows);
            has_more = self.terms.or(has_more, overflows);
            has_unknown = self.terms.or(has_unknown, if command.is_none() { *is_filled } else { FALSE });
            let more = self.terms.operate(Operator::Add, &count, &one);
            let more = self
                .terms
                .wholes(&more)
                .into_iter()
                .map(|(count, condition)| (self.terms.int(count.min(ITEMS as i64)), condition))
                .collect();
            let more = self.terms.gather(more);
            count = self.terms.select(*is_filled, &more, &count);
        }
        if !needs_items {
            let any_count = self.input(Domain::Int(Some([1, i64::MAX])));
            count = self.terms.select(has_more, &any_count, &count);
        }
        self.commands.list =
            Value::from_iter([count, items.iter().map(|ways| self.terms.merge(ways)).collect()]);
        if needs_items { self.terms.or(has_more, has_unknown) } else { FALSE }
    }
}
