//! Shared values, with the undo log that keeps rival options apart.

use core::mem;
use core::ops::Range;

use crate::list::{Full, List};

/// The index of a value on the blackboard. Keys and scopes are resolved to slots on compiling.
pub type Slot = u32;

/// What the built-in nodes need to know of a value.
pub trait BoardValue: Clone {
    fn as_number(&self) -> Option<f64>;
    /// Whether a `switch` on this value takes `case`.
    fn matches(&self, case: &Self) -> bool;
}

#[derive(Clone)]
struct Write<V> {
    slot: Slot,
    /// The value before the write or, while it is hidden, the value written.
    other: V,
    hidden: bool,
}

/// One agent's blackboard, all scopes together.
#[derive(Clone)]
pub struct Blackboard<V: Clone> {
    cells: List<V>,
    log: List<Write<V>>,
}

impl<V: Clone> Default for Blackboard<V> {
    fn default() -> Self {
        Self { cells: Default::default(), log: Default::default() }
    }
}

impl<V: BoardValue> Blackboard<V> {
    /// Makes room for just so many more slots.
    pub fn reserve(&mut self, slots: usize) {
        self.cells.reserve(slots);
    }

    /// Adds a slot.
    pub fn declare(&mut self, first: V) -> Result<Slot, Full> {
        self.cells.try_push(first)?;
        Ok(self.cells.len() as Slot - 1)
    }

    /// # Panics
    /// If the slot was never declared.
    pub fn get(&self, slot: Slot) -> &V {
        &self.cells[slot as usize]
    }

    /// # Panics
    /// If the slot was never declared.
    #[inline]
    pub fn set(&mut self, slot: Slot, value: V) -> Result<(), Full> {
        self.log.try_push(Write { slot, other: value, hidden: false })?;
        if let Some(write) = self.log.last_mut() {
            mem::swap(&mut write.other, &mut self.cells[slot as usize]);
        }
        Ok(())
    }

    /// The present end of the undo log.
    pub fn mark(&self) -> usize {
        self.log.len()
    }

    /// Takes back the writes after `mark`.
    #[inline(always)]
    pub fn undo(&mut self, mark: usize) {
        if mark != self.log.len() {
            self.undo_some(mark);
        }
    }

    #[inline(never)]
    fn undo_some(&mut self, mark: usize) {
        self.hide(mark..self.log.len());
        self.log.truncate(mark);
    }

    /// Makes all writes final.
    #[inline]
    pub fn commit(&mut self) {
        if !self.log.is_empty() {
            self.log.truncate(0);
        }
    }

    /// Takes back writes in such a way that [`Self::reveal`] can apply them again.
    pub(crate) fn hide(&mut self, writes: Range<usize>) {
        for write in self.log[writes].iter_mut().rev() {
            mem::swap(&mut write.other, &mut self.cells[write.slot as usize]);
            write.hidden = true;
        }
    }

    pub(crate) fn reveal(&mut self, writes: Range<usize>) {
        for write in &mut self.log[writes] {
            mem::swap(&mut write.other, &mut self.cells[write.slot as usize]);
            write.hidden = false;
        }
    }

    /// Drops hidden writes for good.
    pub(crate) fn forget(&mut self, writes: Range<usize>) {
        self.log.remove_range(writes.start, writes.end);
    }

    /// Makes the writes after `mark` outlast any undo of earlier ones.
    pub(crate) fn keep(&mut self, mark: usize) {
        let (earlier, kept) = self.log.split_at_mut(mark);
        for &Write { slot, .. } in &*kept {
            for write in earlier.iter_mut().filter(|write| write.slot == slot && !write.hidden) {
                write.other = self.cells[slot as usize].clone();
            }
        }
        self.log.truncate(mark);
    }
}
